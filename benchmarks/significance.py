"""How often the test of `compare` finds a difference where there is none.

    python benchmarks/significance.py [DATA]

First on made-up errors of two equally good methods, beside the same test on single days. Then on a daily record,
between runs of one config that differ only in their seed. The default record is Beijing's.
"""

import sys

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import packaged
from weatherbp.verification import bootstrap, comparison
from weatherbp.verification.entries import Entry, labelled_settings
from weatherbp.verification.significance import LEVEL, difference

TRIALS = 4000
SEEDS = 8


def spells(rng: np.random.Generator, days: int, memory: float) -> np.ndarray:
    """Errors (day, trial) of unit variance, of which `memory` is left after a day."""
    smooth = pd.DataFrame(rng.normal(size=(days + 100, TRIALS))).ewm(alpha=1 - memory, adjust=False).mean()
    return smooth.to_numpy()[100:] * np.sqrt((1 + memory) / (1 - memory))


def false_alarms(days: int, memory: float) -> list[float]:
    """The share of significant trials: for the MAE, for the RMSE of skewed errors, and for the MAE without blocks."""
    rng = np.random.default_rng(0)
    shared = spells(rng, days, memory)
    errors = [shared + spells(rng, days, memory) for _ in range(2)]
    starts = bootstrap.block_starts(np.arange(days), horizon=1, period=1)
    shares = []
    for losses, root in ((np.abs(errors), False), (np.maximum(errors, 0) ** 4, True)):
        sums = (bootstrap.by_block(values[..., None], starts) for values in (*losses, np.ones_like(shared)))
        shares.append((difference(*sums, root=root).p < LEVEL).mean())
    gaps = np.abs(errors[0]) - np.abs(errors[1])
    return [*shares, (np.abs(gaps.mean(0)) > 1.96 * gaps.std(0) / np.sqrt(days)).mean()]


def main() -> None:
    print("| Days | Day-to-day correlation | MAE | RMSE, skewed as rain is | MAE, days taken as independent |")
    print("|--:|--:|--:|--:|--:|")
    for days in (90, 365, 1826):
        for memory in (0.5, 0.9):
            print(f"| {days} | {memory} | " + " | ".join(f"{share:.1%}" for share in false_alarms(days, memory)) + " |")

    shared = {"data": sys.argv[1:] or str(packaged("data/beijing.csv.gz")), "step": "1d", "horizon": "1d"}
    for name in ("default", "textbook"):
        entries = labelled_settings([Entry(name, {"seed": seed}) for seed in range(SEEDS)], shared)
        found = comparison.compare(entries, comparison.gather_each(entries, lambda one: pipeline.gather(one.data, one)))
        tests = found.differences.query("lead_hours == 'all' and against in @entries")
        print(
            f"{name}: of {len(tests)} tests between seeds, p is significant in {(tests.p < LEVEL).mean():.1%}", end=""
        )
        print(f", and the adjusted p in {(tests.p_holm < LEVEL).mean():.1%}")


if __name__ == "__main__":
    main()
