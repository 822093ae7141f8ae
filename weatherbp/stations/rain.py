"""Rain as it is logged, to the amount since the reading before."""

import numpy as np

from weatherbp.variables import HOUR

_ENOUGH_CHANGES = 20  # After this many changes, a column's values outweigh its name.


def kind(values: np.ndarray, named: str | None) -> str:
    """`amount`, `total` or `hourly`. A running total rises far more often than it falls, or stands still when wet."""
    if named in ("amount", "hourly"):
        return named
    wet = values[~np.isnan(values)]
    changes = np.diff(wet)[wet[:-1] > 0]
    rises = np.sum(changes > 0)
    falls = np.sum(changes < 0)
    if named == "total":
        return "amount" if falls >= _ENOUGH_CHANGES and falls > max(rises, len(changes) / 3) else "total"
    return (
        "total" if len(changes) >= _ENOUGH_CHANGES and rises >= 1.5 * falls and falls < len(changes) / 6 else "amount"
    )


def amounts(seconds: np.ndarray, values: np.ndarray, logged: str) -> np.ndarray:
    """The mm since the reading before, from values of a `kind`. NaN stays NaN, and a total's first reading is NaN."""
    seen = np.flatnonzero(~np.isnan(values))
    if logged == "amount" or not len(seen):
        return values
    found = np.full(len(values), np.nan)
    found[seen] = (_from_total if logged == "total" else _from_hourly)(seconds[seen], values[seen]).round(6)
    return found


def _from_total(seconds: np.ndarray, total: np.ndarray) -> np.ndarray:
    """A fall to under half is a reset. A total that comes back from zero to where it was had dropped out."""
    change = np.diff(total, prepend=np.nan)
    falls = np.flatnonzero(change < 0)
    is_reset = total[falls] < np.minimum(total[falls - 1] / 2, 50)
    change[falls] = np.where(is_reset, total[falls], 0)
    wet = np.flatnonzero(total > 0)
    zeros_follow = np.diff(wet) > 1
    before = wet[:-1][zeros_follow]
    after = wet[1:][zeros_follow]
    # A small total could have been rained again since a true reset, the more so the longer it stood at zero.
    least_mm = np.where(seconds[after] - seconds[before] <= 2 * HOUR, 2, 30)
    back = (total[after] >= total[before]) & (total[before] >= least_mm)
    change[after[back]] = (total[after] - total[before])[back]
    return change


def _from_hourly(seconds: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each report repeats the rain of its hour so far, so an hour's rain is its largest report."""
    hours = np.cumsum(np.diff(-(-seconds // HOUR), prepend=0) != 0)
    # Lifting each hour above all earlier ones makes one running maximum start afresh every hour.
    sums = np.clip(sums, -1, 9000)
    highest = np.maximum.accumulate(sums + hours * 1e4) - hours * 1e4
    return np.where(np.diff(hours, prepend=-1) != 0, highest, np.diff(highest, prepend=0))
