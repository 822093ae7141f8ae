"""Rain as it is logged, to the amount since the reading before."""

import numpy as np

from weatherbp.variables import DAY, HOUR

_ENOUGH_CHANGES = 20  # After this many changes, a column's values outweigh its name.
# Even the wettest climates are dry on a fifth of their days, so fewer blanks than this are lost readings.
_DRY_SHARE = 0.2
_LEAST_BLANKS = 5
_LONGEST_DROUGHT = 180 * DAY  # Blanks further than a dry season from the last rain mean that there is no gauge.
_LONGEST_WET_SPELL = 14 * DAY  # A gauge that has no dry reading in this long a record is not measuring amounts.
# A total that leaps by more than these mm, and these an hour, waits for the next reading. Rain seldom falls so hard.
_BURST = 10
_DOWNPOUR = 15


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


def zeros_are_traces(seconds: np.ndarray, values: np.ndarray, dashed: np.ndarray) -> bool:
    """Whether this is an observer's table of days, with a dash for no rain and 0.0 for too little to measure.

    Dashes then outnumber the zeros, and so do their spells. The dashes of an outage come in a few long spells.
    """

    def spells(rows: np.ndarray) -> int:
        return int(np.count_nonzero(rows[1:] & ~rows[:-1]))

    zero = values == 0
    is_daily = len(np.unique(seconds[dashed | zero] % DAY)) == 1
    return bool(is_daily and dashed.sum() > zero.sum() and spells(dashed) > spells(zero))


def with_dry_blanks(seconds: np.ndarray, values: np.ndarray, blank: np.ndarray, named: str | None) -> np.ndarray:
    """A column with zeros for its `blank` rows if they are common enough to be the dry ones."""
    seen = ~np.isnan(values)
    changes = np.diff(values[seen])
    never_resets = kind(values, named) == "total" and ((changes >= 0).all() or (changes <= 0).all())
    if never_resets or blank.sum() < max(_LEAST_BLANKS, _DRY_SHARE * (seen | blank).sum()):
        return values
    wet = np.sort(seconds[seen])
    last_wet = wet[np.maximum(np.searchsorted(wet, seconds) - 1, 0)]
    return np.where(blank & (np.abs(seconds - last_wet) <= _LONGEST_DROUGHT), 0, values)


def is_never_dry(seconds: np.ndarray, amounts: np.ndarray) -> bool:
    """Whether weeks of amounts have no zero among them."""
    wet = seconds[amounts > 0]
    return len(wet) > _LEAST_BLANKS and wet[-1] - wet[0] >= _LONGEST_WET_SPELL and not (amounts == 0).any()


def amounts(seconds: np.ndarray, values: np.ndarray, logged: str) -> np.ndarray:
    """The mm since the reading before, from values of a `kind`. NaN stays NaN, and a total's first reading is NaN."""
    seen = np.flatnonzero(~np.isnan(values))
    if logged == "amount" or not len(seen):
        return values
    if logged == "total":
        seen = seen[~_glitches(seconds[seen], values[seen])]
    found = np.full(len(values), np.nan)
    found[seen] = (_from_total if logged == "total" else _from_hourly)(seconds[seen], values[seen]).round(6)
    return found


def _glitches(seconds: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Which totals leap, or fall to a value that no reset explains. If the next agrees, it counts the rain of both."""
    held = np.zeros(len(total), bool)
    change = np.diff(total, prepend=np.nan)
    most = _BURST + _DOWNPOUR * np.diff(seconds, prepend=seconds[0]) / HOUR
    for at in np.flatnonzero((change > most) | ((change < 0) & (total > _BURST / 2))).tolist():
        is_back_from_zero = total[at - 1] == 0 and _resumes(total, at, most[at])
        held[at] = not held[at - 1] and not is_back_from_zero
    return held


def _resumes(total: np.ndarray, at: int, most: float) -> bool:
    """Whether a total has come back from zero to about where it was."""
    before = at - 1
    while before and total[before] == 0:
        before -= 1
    return bool(0 <= total[at] - total[before] <= most)


def _from_total(seconds: np.ndarray, total: np.ndarray) -> np.ndarray:
    """A fall to under half is a reset. A total that comes back from zero to where it was had dropped out."""
    change = np.diff(total, prepend=np.nan)
    falls = np.flatnonzero(change < 0)
    is_reset = total[falls] < np.minimum(total[falls - 1] / 2, 50)
    change[falls] = np.where(is_reset, total[falls], 0)
    dips = falls[(falls < len(total) - 1) & (total[falls] > 0)]
    dips = dips[(total[dips + 1] >= total[dips - 1]) & (total[dips - 1] - total[dips] > _BURST)]
    change[dips + 1] = total[dips + 1] - total[dips - 1]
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
