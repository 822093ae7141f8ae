"""Quality control: range, step and persistence tests, by the limits in `variables.VARIABLES`.

Each reading is judged by earlier ones alone, so a hindcast sees what a live forecast saw.
"""

from itertools import permutations

import numpy as np

from weatherbp.errors import DataError
from weatherbp.stations.names import units_for
from weatherbp.variables import DAY, DEWPOINT, HOUR, HUMIDITY, UNITS, VARIABLES, Variable

_NEW_LEVEL_AFTER = 6 * HOUR  # A level that was reached by a jump is believed once it has lasted this long.
_OLD_LEVEL_FOR = 7 * DAY  # For this long, a jump back to the level before it is believed at once.
_LONGEST_GAP = 2 * DAY  # Across a longer gap, any change is believed.
# A value is not stuck until it has come this many times. A whole number repeats more readily.
_REPEATS = 8
_WHOLE_REPEATS = 16


def mask_faults(
    seconds: np.ndarray, values: dict[str, np.ndarray], notices: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, dict[str, int]]]:
    """The values with NaN for what fails a test, and counts of that by column and reason."""
    checked = dict(values)
    counts: dict[str, dict[str, int]] = {}
    for column, series in values.items():
        # Dew point is masked with humidity, or it would give the masked humidity back.
        affected = [column, DEWPOINT] if column == HUMIDITY and DEWPOINT in values else [column]
        for reason, rows in check(column, seconds, series).items():
            counts.setdefault(column, {})[reason] = len(rows)
            for name in affected:
                checked[name] = checked[name].copy()
                checked[name][rows] = np.nan
            if np.isnan(series[rows[-1] + 1 :]).all():
                variable = VARIABLES[column]
                latest = f"The latest {variable.label}, {series[rows[-1]]:g} {variable.unit.symbol}"
                notices.append(f"{latest}, is masked ({reason}); check the sensor and read.units.")
    return checked, counts


def check(column: str, seconds: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
    """The positions of the readings to mask, by reason. `seconds` increase, and NaN values are passed over."""
    variable = VARIABLES[column]
    impossible = variable.limits.excludes(values)
    faults = {"impossible": np.flatnonzero(impossible)}
    if variable.limits.jump or variable.limits.stuck_hours:
        skipped = impossible | np.isnan(values)
        rows = np.flatnonzero(~skipped) if skipped.any() else None
        if rows is not None:
            seconds = seconds[rows]
            values = values[rows]
        spikes = _spikes(variable, seconds, values)
        stuck = _stuck(variable, seconds, values)
        for reason, found in (("spike", spikes), ("stuck", stuck[~np.isin(stuck, spikes)])):
            faults[reason] = found if rows is None else rows[found]
    return {reason: found for reason, found in faults.items() if len(found)}


def _jumps_over(values: np.ndarray, size: float) -> np.ndarray:
    """The positions of the values that differ from the one before by more than `size`."""
    changes = np.diff(values)
    return np.flatnonzero((changes > size) | (changes < -size)) + 1


def _spikes(variable: Variable, seconds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The step test: readings from a jump until they come back, or have lasted long enough to be believed."""
    if variable.limits.jump is None:
        return np.zeros(0, int)
    jumps = _jumps_over(values, variable.limits.jump[0])
    gaps = seconds[jumps] - seconds[jumps - 1]
    limits = np.interp(gaps, (0, HOUR, 12 * HOUR), variable.limits.jump)
    too_large = (np.abs(values[jumps] - values[jumps - 1]) > limits) & (gaps <= _LONGEST_GAP)
    masked = np.zeros(len(values), bool)
    judged_to = 1  # The first reading has nothing to back it, so a jump from it is believed.
    old_level = np.inf
    old_level_until = 0
    for at, limit in zip(jumps[too_large].tolist(), limits[too_large].tolist(), strict=True):
        if at <= judged_to:
            continue
        last_three = slice(max(0, at - 3), at)
        recent = values[last_three][~masked[last_three]]
        is_back_to_old = seconds[at] < old_level_until and abs(values[at] - old_level) < limit / 2
        is_back_to_recent = len(recent) == 3 and abs(values[at] - np.median(recent)) <= limit / 2
        if is_back_to_old or is_back_to_recent:
            continue
        before = values[at - 1]
        following = values[at : np.searchsorted(seconds, seconds[at] + _NEW_LEVEL_AFTER)]
        returned = np.abs(following - before) <= np.maximum(limit / 2, np.abs(following - values[at]))
        judged_to = at + (int(returned.argmax()) if returned.any() else len(following))
        masked[at:judged_to] = True
        if judged_to < len(values) and abs(values[judged_to] - before) > limit:
            old_level = before
            old_level_until = seconds[at] + _OLD_LEVEL_FOR
    return np.flatnonzero(masked)


def _stuck(variable: Variable, seconds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The persistence test: the part of each run of one value that lasts too long."""
    found = [np.zeros(0, int)]
    if variable.limits.stuck_hours is None:
        return found[0]
    hours, whole_hours = variable.limits.stuck_hours
    low, high = variable.limits.stuck_between
    same = np.pad(values[1:] == values[:-1], 1)
    starts = np.flatnonzero(same[1:] & ~same[:-1])
    ends = np.flatnonzero(same[:-1] & ~same[1:]) + 1
    long = np.flatnonzero(ends - starts >= _REPEATS)
    long = long[seconds[ends[long] - 1] - seconds[starts[long]] >= hours * HOUR]
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        value = values[start]
        if not low < value < high:
            continue
        # The sensor may report whole °F.
        forms = [value] if variable.unit.quantity == "pressure" else [value, UNITS["f"].from_metric(value)]
        is_whole = any(abs(form - round(form)) < 0.02 for form in forms)
        by_time = int(np.searchsorted(seconds, seconds[start] + (whole_hours if is_whole else hours) * HOUR))
        by_count = start + (_WHOLE_REPEATS if is_whole else _REPEATS) - 1
        found.append(np.arange(max(by_time, by_count), end))
    return np.concatenate(found)


def refuse_unit_change(name: str, column: str, seconds: np.ndarray, values: np.ndarray) -> None:
    """Raise if a variable jumps as a change of unit would make it, and its median over two weeks does too."""
    variable = VARIABLES[column]
    if variable.limits.unit_change is None:
        return
    least, tolerance = variable.limits.unit_change
    present = ~np.isnan(values)
    if not present.all():
        seconds = seconds[present]
        values = values[present]
    for at in _jumps_over(values, least)[:200]:
        hours = (seconds[at] - seconds[at - 1]) / HOUR
        first, last = np.searchsorted(seconds, seconds[at] + np.array([-14, 14]) * DAY)
        if min(at - first, last - at) < 3 or abs(values[at] - values[at - 1]) < least + hours / 2:
            continue
        # Each side is the reading next to the jump, and the median.
        before = np.array([values[at - 1], np.median(values[first:at])])
        after = np.array([values[at], np.median(values[at:last])])
        allowed = np.array([tolerance + hours / 4, abs(after[1] - before[1]) / 3])
        for old, new in permutations(units_for(variable.name), 2):
            for side, other in ((before, after), (after, before)):
                if (np.abs(UNITS[new].from_metric(UNITS[old].to_metric(side)) - other) < allowed).all():
                    raise DataError(
                        f"{name} seems to change its unit of {variable.label} at "
                        f"{np.datetime64(int(seconds[at]), 's')} (from {values[at - 1]:.1f} to {values[at]:.1f}); "
                        "split the data there into files whose headers name their units, or set read.units."
                    )
