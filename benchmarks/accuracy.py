"""Errors of weatherbp beside scikit-learn and LightGBM, on the packaged Beijing record or any station's files.

    python benchmarks/accuracy.py [DATA ...] [--lengths]

All are trained before the last 365 days, and forecast 72 hours ahead every 25 hours through them. The station needs
over two years of hourly or finer temperature, humidity and pressure. With --lengths, it compares the built-in model
with models trained on records of several lengths instead, each scored on the 30 days that follow its record.
"""

import argparse
import time

import numpy as np
import pandas as pd
import peers
from peers import BANDS, LEADS, VARIABLES

import weatherbp
from weatherbp.config import packaged

EVERY, YEAR, MONTH = 25, 365 * 24, 30 * 24
LENGTHS = {"one week": 7, "one month": 30, "three months": 91, "one year": 365, "all": 10**5}  # in days


def hindcast(table: pd.DataFrame, model: object, issues: np.ndarray) -> np.ndarray:
    """(quantile, issue, lead, variable): the median, then the 10 and 90% quantiles."""
    times = table.index[issues]
    rows = weatherbp.forecast(table, model, start=times[0], end=times[-1], every=f"{EVERY}h")
    rows = rows[rows.issued.isin(times)]
    columns = [[variable + suffix for variable in VARIABLES] for suffix in ("", "_q10", "_q90")]
    return np.array([rows[names].to_numpy().reshape(len(issues), len(LEADS), -1) for names in columns])


def issue_rows(table: pd.DataFrame, start: int, stop: int) -> np.ndarray:
    rows = np.arange(start, min(stop, len(table) - len(LEADS)), EVERY)
    return rows[table[VARIABLES].notna().all(axis=1).to_numpy()[rows]]


def truth(table: pd.DataFrame, issues: np.ndarray) -> np.ndarray:
    return table[VARIABLES].to_numpy()[issues[:, None] + LEADS]


def errors(median: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """(variable, band): the MAE."""
    return np.array([np.nanmean(np.abs(median - observed)[:, band - 1], axis=(0, 1)) for band in BANDS.values()]).T


def ratio(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.exp(np.log(ours / theirs).mean()))


def coverage(quantiles: np.ndarray, observed: np.ndarray) -> float:
    return float(((quantiles[1] <= observed) & (observed <= quantiles[2])).sum() / np.isfinite(observed).sum())


def against_peers(table: pd.DataFrame) -> None:
    cut = len(table) - YEAR
    issues = issue_rows(table, cut, len(table))
    observed, start = truth(table, issues), time.perf_counter()
    quantiles = hindcast(table, weatherbp.train(table[:cut]), issues)
    found = {"weatherbp": (quantiles[0], time.perf_counter() - start)}
    for name in peers.PEERS:
        start = time.perf_counter()
        found[name] = peers.forecast(name, table, cut, issues), time.perf_counter() - start
    ours, seconds = found["weatherbp"]
    print("| Method |", *(f"°C, {band} |" for band in BANDS), "MAE over ours | Time over ours |")
    print("|---|" + "--:|" * 5)
    for name, (median, took) in found.items():
        mae = errors(median, observed)
        relative = ratio(mae, errors(ours, observed))
        print(f"| {name} |", *(f"{value:.2f} |" for value in mae[0]), f"{relative:.3f} | {took / seconds:.1f} |")
    print(f"\nweatherbp's 80% bands held {coverage(quantiles, observed):.1%} of the observations.")


def by_length(table: pd.DataFrame) -> None:
    """Records end at six times of the last year. A week is too short to train on, and is all that is then seen."""
    ends, whole = range(len(table) - YEAR, len(table) - MONTH, 2 * MONTH), None
    issues = [issue_rows(table, end, end + MONTH) for end in ends]
    observed = truth(table, np.concatenate(issues))
    print("| Record | Built-in: MAE | Held | Trained: MAE | Held |\n|---|" + "--:|" * 4)
    for label, days in reversed(LENGTHS.items()):
        builtin, trained = [], []
        for end, rows in zip(ends, issues, strict=True):
            if days < 14:
                builtin += [hindcast(table[: row + 1][-24 * days :], "builtin", np.array([-1])) for row in rows]
            elif len(rows):
                start = max(end - 24 * days, 0)
                builtin.append(hindcast(table[start:], "builtin", rows - start))
                trained.append(hindcast(table[start:], weatherbp.train(table[start:end]), rows - start))
        found = [np.concatenate(parts, axis=1) for parts in (builtin, trained) if parts]
        whole = errors(found[0][0], observed) if whole is None else whole
        cells = [f"{ratio(errors(one[0], observed), whole):.3f} | {coverage(one, observed):.0%} |" for one in found]
        print(f"| {label} |", *cells, "| |" * (not trained), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", default=[packaged("data/beijing.csv.gz")])
    parser.add_argument("--lengths", action="store_true")
    options = parser.parse_args()
    (by_length if options.lengths else against_peers)(weatherbp.read(options.data))
