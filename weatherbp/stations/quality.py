"""Checks that mask impossible values, spikes and stuck sensors. Each reading is judged by earlier ones alone."""

from typing import NamedTuple

import numpy as np

from weatherbp.variables import (
    DEWPOINT,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    UNITS,
    WIND_DIRECTION,
    WIND_SPEED,
)


class Limits(NamedTuple):
    """What a variable can do, in its own unit.

    `jump` is the largest believable change at once, in an hour, and in twelve hours or more.
    `stuck` is the hours that one value may last, for a sensor that reports fractions and for one that does not.
    """

    possible: tuple[float, float]
    jump: tuple[float, float, float] | None = None
    stuck: tuple[float, float] | None = None


# The ranges lie just outside the world's records, and reach up to about 6,000 m.
LIMITS = {
    TEMPERATURE: Limits((-92, 60), (12.5, 16, 40), (12, 22)),
    HUMIDITY: Limits((0.1, 105), None, (30, 30)),
    PRESSURE: Limits((450, 1090), (10, 15, 60), (18, 30)),
    DEWPOINT: Limits((-100, 40), None, (30, 30)),
    MINIMUM: Limits((-92, 60), (40, 40, 40), (12, 22)),
    MAXIMUM: Limits((-92, 60), (40, 40, 40), (12, 22)),
    WIND_SPEED: Limits((0, 90)),
    WIND_DIRECTION: Limits((0, 360)),
    RAIN: Limits((0, 900)),
}
_SETTLED = 6 * 3600  # after this long, a level that was reached by a jump is believed


def check(column: str, seconds: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
    """The positions of the readings to mask, by reason. `seconds` increase, and NaN values are passed over."""
    limits = LIMITS[column]
    low, high = limits.possible
    faults = {"impossible": np.flatnonzero((values < low) | (values > high))}
    if limits.stuck:
        possible = (values >= low) & (values <= high)
        places = None if possible.all() else np.flatnonzero(possible)
        seconds, values = (seconds, values) if places is None else (seconds[places], values[places])
        spikes = _spikes(seconds, values, limits.jump) if limits.jump else np.zeros(0, int)
        stuck = _stuck(column, seconds, values, limits.stuck)
        for reason, found in (("spike", spikes), ("stuck", stuck[~np.isin(stuck, spikes)])):
            faults[reason] = found if places is None else places[found]
    return {reason: found for reason, found in faults.items() if len(found)}


def jumps_over(values: np.ndarray, size: float) -> np.ndarray:
    """The positions of the values that differ from the one before by more than `size`."""
    changes = np.diff(values)
    return np.flatnonzero((changes > size) | (changes < -size)) + 1


def _spikes(seconds: np.ndarray, values: np.ndarray, jump: tuple[float, float, float]) -> np.ndarray:
    """Readings from a jump until they come back, or until they have lasted long enough to be believed.

    The first reading has nothing to back it, so a jump from it is believed.
    """
    jumps = jumps_over(values, jump[0])
    limits = np.interp(seconds[jumps] - seconds[jumps - 1], (0, 3600, 12 * 3600), jump)
    real = (np.abs(values[jumps] - values[jumps - 1]) > limits) & (seconds[jumps] - seconds[jumps - 1] <= 2 * 86400)
    masked, judged, left = np.zeros(len(values), bool), 1, (0, np.inf)
    for at, limit in zip(jumps[real].tolist(), limits[real].tolist(), strict=True):
        if at <= judged:
            continue
        recent = values[max(0, at - 3) : at][~masked[max(0, at - 3) : at]]
        returns = seconds[at] < left[0] and abs(values[at] - left[1]) < limit / 2
        if returns or (len(recent) == 3 and abs(values[at] - np.median(recent)) <= limit / 2):
            continue
        run = values[at : np.searchsorted(seconds, seconds[at] + _SETTLED)]
        back = np.abs(run - values[at - 1]) <= np.maximum(limit / 2, np.abs(run - values[at]))
        judged = at + (int(back.argmax()) if back.any() else len(run))
        masked[at:judged] = True
        if judged < len(values) and abs(values[judged] - values[at - 1]) > limit:
            left = (seconds[at] + 7 * 86400, values[at - 1])
    return np.flatnonzero(masked)


def _stuck(column: str, seconds: np.ndarray, values: np.ndarray, hours: tuple[float, float]) -> np.ndarray:
    """The part of each run of one value that lasts too long. Saturated and very dry air may last any time."""
    same = np.pad(values[1:] == values[:-1], 1)
    starts, ends = np.flatnonzero(same[1:] & ~same[:-1]), np.flatnonzero(same[:-1] & ~same[1:]) + 1
    long = np.flatnonzero(ends - starts >= 8)
    long = long[seconds[ends[long] - 1] - seconds[starts[long]] >= hours[0] * 3600]
    found = [np.zeros(0, int)]
    for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
        value = values[start]
        if column == HUMIDITY and not 10 < value < 90:
            continue
        forms = (value, UNITS["f"].from_metric(value)) if column != PRESSURE else (value,)
        coarse = any(abs(form - round(form)) < 0.02 for form in forms)
        due = int(np.searchsorted(seconds, seconds[start] + hours[coarse] * 3600))
        found.append(np.arange(max(due, start + (15 if coarse else 7)), end))
    return np.concatenate(found)
