"""The correction by guidance on hourly archives, with the built-in model and no training.

python benchmarks/guidance_hourly.py SITE_FOLDER...             errors beside the raw runs'
python benchmarks/guidance_hourly.py --rain SITE_FOLDER...      the chance of rain, beside the raw runs and history
python benchmarks/guidance_hourly.py --vary 12 SITE_FOLDER...   how much the bias filter's constants matter

A folder holds observations.csv.gz and guidance.csv.gz in UTC. Its name up to the first underscore is its family.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import BUILTIN, load_settings
from weatherbp.features.history import values_at
from weatherbp.guidance.runs import step_numbers
from weatherbp.models.rain import is_wet
from weatherbp.models.storage import load_model
from weatherbp.postprocess import ExtendedRecord, bias
from weatherbp.variables import RAIN

FIRST, EVERY, LEADS = 72, 11, 72  # hours
EARLY = 14 * 24
TRAINED = 30 * 24  # The hours that the model of rain from history is trained on.
VARIED_DAYS = 100  # Longer records are cut to this for --vary, so that each family has about as much say.
TABLES = (bias.AIR, bias.WIND, bias.BAROMETER)


def read(folder: Path) -> ExtendedRecord:
    settings = load_settings(None, {"timezone": "UTC", "guidance": str(folder / "guidance.csv.gz")})
    return ExtendedRecord.of(pipeline.gather([folder / "observations.csv.gz"], settings, load_model(BUILTIN)))


def issue_rows(record: ExtendedRecord, first: int = FIRST) -> np.ndarray:
    rows = np.arange(first, len(record.table) - 1, EVERY)
    return rows[record.reported[rows]]


def scores(record: ExtendedRecord) -> pd.DataFrame:
    """By variable and period: the MAE of the raw runs and of weatherbp on the same values, and the coverage."""
    forecast = pipeline.forecast(load_model(BUILTIN), record, issue_rows(record), LEADS)
    assert forecast.guidance is not None
    observed = values_at(record.table.reindex(columns=forecast.variables).to_numpy(), forecast.rows, forecast.leads)
    inside = (forecast.quantile(0.1) <= observed) & (observed <= forecast.quantile(0.9))
    cubes = np.array([np.abs(forecast.guidance - observed), np.abs(forecast.median - observed), inside])
    found = {}
    for index, variable in enumerate(forecast.variables):
        for period, issues in {"first 14 days": forecast.rows < EARLY, "later": forecast.rows >= EARLY}.items():
            cells = ~np.isnan(cubes[0, ..., index]) & issues[:, None]
            if cells.any():
                found[variable, period] = cubes[..., index][:, cells].mean(1)
    return pd.DataFrame(found, ["raw", "weatherbp", "coverage"]).T


def rain_scores(record: ExtendedRecord) -> pd.Series:
    """Brier scores for a wet 24 hours, at leads of 24 to 72 hours after the first 30 days."""
    assert record.guidance
    table = record.table
    rows = issue_rows(record, TRAINED)
    alone = replace(record, guidance=None)
    model = pipeline.train(alone.head(TRAINED), load_settings()).model
    leads = np.arange(1, LEADS + 1)

    def wet_days(amounts: np.ndarray) -> np.ndarray:
        totals = np.lib.stride_tricks.sliding_window_view(amounts, 24, 1).sum(2)
        return np.where(np.isnan(totals), np.nan, is_wet(totals, model.wet_from))

    observed = wet_days(values_at(table[RAIN].to_numpy(), rows, leads))
    run = record.guidance.runs[RAIN].at(step_numbers(table.index, 3600)[rows, None], leads).value
    chances = {"raw": wet_days(run)}
    for name, one, source in (
        ("history", model, alone),
        ("untrained", load_model(BUILTIN), record),
        ("trained", model, record),
    ):
        rain = pipeline.forecast(one, source, rows, LEADS).rain
        assert rain is not None
        chances[name] = rain[:, 23:]
    cells = ~np.isnan(observed + chances["raw"])
    return pd.Series({name: np.square(chance - observed)[cells].mean() for name, chance in chances.items()})


def vary(records: dict[str, ExtendedRecord], count: int) -> pd.DataFrame:
    """Each family's MAE over that with the shipped constants, for so many tables of constants drawn at random.

    Every deviation and every time is multiplied by its own factor between a half and two. The last row gives each
    family the table that did best on the other families, from among the drawn ones alone.
    """
    records = {name: record.head(min(VARIED_DAYS * 24, len(record.table))) for name, record in records.items()}

    def log_errors() -> pd.Series:
        by_site = pd.Series({name: np.log(scores(record)["weatherbp"]).mean() for name, record in records.items()})
        return by_site.groupby(lambda name: name.partition("_")[0]).mean()

    shipped = log_errors()
    originals = [dict(table) for table in TABLES]
    rng = np.random.default_rng(0)
    trials = []
    for _ in range(count):
        for table, original in zip(TABLES, originals, strict=True):
            table |= {name: bias.Term(*(term * 2 ** rng.uniform(-1, 1, 2))) for name, term in original.items()}
        trials.append(log_errors() - shipped)
    found = pd.DataFrame(trials)
    chosen = {family: found[family][found.drop(columns=family).mean(axis=1).idxmin()] for family in found}
    found.loc["family left out"] = pd.Series(chosen)
    return np.exp(found.assign(all=found.mean(axis=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--rain", action="store_true")
    parser.add_argument("--vary", type=int, metavar="N")
    arguments = parser.parse_args()
    records = {folder.name: read(folder) for folder in arguments.sites}
    if arguments.vary:
        found = vary(records, arguments.vary)
    elif arguments.rain:
        found = pd.DataFrame({name: rain_scores(record) for name, record in records.items()}).T
    else:
        found = pd.concat({name: scores(record) for name, record in records.items()}).unstack()
    print(found.round(3).to_string())


if __name__ == "__main__":
    main()
