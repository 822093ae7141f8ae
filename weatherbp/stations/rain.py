"""Rain as it is logged, to the amount since the reading before."""

import numpy as np

_SURE = 20  # changes in a column after which its values outweigh its name


def kind(values: np.ndarray, named: str | None) -> str:
    """`amount`, `total` or `hourly`. A running total rises far more often than it falls, or stands still when wet."""
    if named in ("amount", "hourly"):
        return named
    wet = values[~np.isnan(values)]
    changes = np.diff(wet)[wet[:-1] > 0]
    rises, falls = np.sum(changes > 0), np.sum(changes < 0)
    if named == "total":
        return "amount" if falls >= _SURE and falls > max(rises, len(changes) / 3) else "total"
    return "total" if len(changes) >= _SURE and rises >= 1.5 * falls and falls < len(changes) / 6 else "amount"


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
    change[falls] = np.where(total[falls] < np.minimum(total[falls - 1] / 2, 50), total[falls], 0)
    wet = np.flatnonzero(total > 0)
    before, after = wet[:-1][np.diff(wet) > 1], wet[1:][np.diff(wet) > 1]
    brief = seconds[after] - seconds[before] <= 2 * 3600
    back = (total[after] >= total[before]) & (total[before] >= np.where(brief, 2, 30))
    change[after[back]] = (total[after] - total[before])[back]
    return change


def _from_hourly(seconds: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each report repeats the rain of its hour so far, so an hour's rain is its largest report."""
    hours = np.cumsum(np.diff(-(-seconds // 3600), prepend=0) != 0)
    sums = np.clip(sums, -1, 9000)
    highest = np.maximum.accumulate(sums + hours * 1e4) - hours * 1e4
    return np.where(np.diff(hours, prepend=-1) != 0, highest, np.diff(highest, prepend=0))
