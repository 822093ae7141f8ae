"""Quality control: range, step, forecast and persistence tests, by the limits in `variables.VARIABLES`.

The range and step tests are those that NOAA's MADIS calls validity and temporal consistency. The forecast test
compares a reading with the one before plus the usual change at that time of day. Each reading is judged by earlier
ones and those made with it, so a hindcast sees what a live forecast saw.
"""

import numpy as np

from weatherbp.variables import DAY, DEWPOINT, HOUR, HUMIDITY, TEMPERATURE, UNITS, VARIABLES, Limits, Variable

_NEW_LEVEL_AFTER = 6 * HOUR  # A level that was reached by a jump is believed once it has lasted this long.
_BORNE_OUT_AFTER = 0.75 * HOUR  # One that is merely unexpected is believed at the next hourly report, even if early.
_OLD_LEVEL_FOR = 7 * DAY  # For this long, a jump back to the level before it is believed at once.
_LONGEST_GAP = 2 * DAY  # Across a longer gap, any change is believed.
_LONGEST_FORECAST = 6 * HOUR  # Across a longer gap, the last reading says too little for the forecast test.
_RECENT_DAYS = 7  # The forecast takes its daily cycle and the size of its errors from this many days.
_STORM_HOURS = 3  # Errors in this many hours widen the tolerance at once, so that a deepening storm passes.
# A reading is unexpected when it misses the forecast by this many mean absolute errors. The errors of real weather
# have long tails. A value that dead sensors write has less benefit of the doubt.
_UNEXPECTED_ERRORS = 12
_DEAD_ERRORS = 4
_DEAD_TOLERANCE = 0.75  # The least miss for such a value, as a share of `Limits.tolerance`.
# Fronts, showers and foehn move temperature and humidity in opposite ways. One bears the other out if it moves by this
# share as much, each measured in its own `Limits.tolerance`.
_PARTNERS = {TEMPERATURE: HUMIDITY, HUMIDITY: TEMPERATURE}
_PARTNER_SHARE = {TEMPERATURE: 0.2, HUMIDITY: 0.1}  # A dry front changes the temperature little.
FOEHN = 27  # °C. The chinook at Spearfish in 1943, the fastest warming on record, was of this size.
# A value is not stuck until it has come this many times. A whole number repeats more readily.
_REPEATS = 8
_WHOLE_REPEATS = 16
# Fog can last for weeks, but it holds the temperature steady. A wet or failed sensor stays at saturation regardless.
_SATURATED = 98  # %
_FOG_LIFTS_BY = 50  # %, which is the most that MADIS allows in an hour.
_FOG_DAYS = 4
_FOG_DAILY_RANGE = 6  # °C

_Values = dict[str, np.ndarray]


def mask_faults(seconds: np.ndarray, values: _Values, notices: list[str]) -> tuple[_Values, dict[str, dict[str, int]]]:
    """The values with NaN for what fails a test, and counts of that by column and reason."""
    checked = dict(values)
    counts: dict[str, dict[str, int]] = {}
    for column, series in values.items():
        # Dew point is masked with humidity, or it would give the masked humidity back.
        affected = [column, DEWPOINT] if column == HUMIDITY and DEWPOINT in values else [column]
        for reason, rows in check(column, seconds, series, values.get(_PARTNERS.get(column, ""))).items():
            counts.setdefault(column, {})[reason] = len(rows)
            for name in affected:
                checked[name] = checked[name].copy()
                checked[name][rows] = np.nan
            if np.isnan(series[rows[-1] + 1 :]).all():
                variable = VARIABLES[column]
                latest = f"The latest {variable.label}, {series[rows[-1]]:g} {variable.unit.symbol}"
                notices.append(f"{latest}, is masked ({reason}); check the sensor and read.units.")
    return checked, counts


def check(column: str, seconds: np.ndarray, values: np.ndarray, partner: np.ndarray | None = None) -> _Values:
    """The positions of the readings to mask, by reason. `seconds` increase, and NaN values are passed over.

    `partner` is the humidity beside a temperature, or the temperature beside a humidity.
    """
    variable = VARIABLES[column]
    impossible = variable.limits.excludes(values)
    faults = {"impossible": np.flatnonzero(impossible)}
    if variable.limits.jump or variable.limits.stuck_hours:
        skipped = impossible | np.isnan(values)
        rows = np.flatnonzero(~skipped) if skipped.any() else None
        if rows is not None:
            seconds = seconds[rows]
            values = values[rows]
            partner = None if partner is None else partner[rows]
        spikes = _spikes(variable, seconds, values, partner)
        stuck = _stuck(variable, seconds, values)
        if column == HUMIDITY and partner is not None:
            stuck = np.union1d(stuck, _stuck_at_saturation(seconds, values, partner))
        for reason, found in (("spike", spikes), ("stuck", stuck[~np.isin(stuck, spikes)])):
            faults[reason] = found if rows is None else rows[found]
    return {reason: found for reason, found in faults.items() if len(found)}


def jumps_over(values: np.ndarray, size: float) -> np.ndarray:
    """The positions of the values that differ from the one before by more than `size`."""
    changes = np.diff(values)
    return np.flatnonzero((changes > size) | (changes < -size)) + 1


def borne_out(column: str, values: np.ndarray, partner: np.ndarray | None, jumps: np.ndarray) -> np.ndarray:
    """Which jumps of temperature or humidity came with a fitting change of the other, to a sound value."""
    if partner is None:
        return np.zeros(len(jumps), bool)
    own = VARIABLES[column].limits
    other = VARIABLES[_PARTNERS[column]].limits
    change = values[jumps] - values[jumps - 1]
    pairs = partner[[jumps - 1, jumps]]
    is_sound = ~(other.excludes(pairs) | is_dead_value(other, pairs)).any(axis=0)
    opposite = (pairs[0] - pairs[1]) * np.sign(change)
    is_fitting = opposite * own.tolerance >= _PARTNER_SHARE[column] * np.abs(change) * other.tolerance
    return is_sound & is_fitting & (np.abs(change if column == TEMPERATURE else opposite) <= FOEHN)


def is_dead_value(limits: Limits, values: np.ndarray) -> np.ndarray:
    return np.isin(values.round(2), limits.dead)


def _trailing_sums(values: np.ndarray, length: int) -> np.ndarray:
    """The sum of each row and those before it, `length` in all."""
    sums = np.cumsum(values, axis=0, dtype=float)
    sums[length:] = sums[length:] - sums[:-length]
    return sums


def _forecast(
    limits: Limits, seconds: np.ndarray, values: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The forecast of some readings, and its mean absolute error an hour over the last days and the last hours.

    The error over the last days is NaN until there is a day of them.
    """
    # Each hour since a midnight of UTC takes its last reading, so it does not matter where the record starts.
    origin = seconds[0] // DAY * DAY
    ticks = origin + HOUR * np.arange(1, ((seconds[-1] - origin) // DAY + 2) * 24 + 1) - 1
    latest = np.searchsorted(seconds, ticks, "right") - 1
    hourly = values[latest]
    is_sound = (latest >= 0) & (ticks - seconds[latest] < _LONGEST_FORECAST) & ~is_dead_value(limits, hourly)
    known = np.append(False, is_sound[1:] & is_sound[:-1])
    # Clipping keeps a fault from spoiling the forecasts that follow it.
    changes = np.diff(hourly, prepend=hourly[0]).clip(-2 * limits.tolerance, 2 * limits.tolerance) * known
    days = _trailing_sums(known.reshape(-1, 24), _RECENT_DAYS)
    cycle = _trailing_sums(changes.reshape(-1, 24), _RECENT_DAYS) / np.maximum(days, 1)
    usual = np.append(np.zeros(24), cycle[:-1])
    errors = np.abs(changes - usual) * known

    start = (seconds[rows - 1] - origin) // HOUR
    end = (seconds[rows] - origin) // HOUR
    past = np.minimum(start, end - 1)  # The hour of the reading itself is not over.
    course = np.cumsum(usual)
    hours = np.where(past < 0, 0, _trailing_sums(known, 24 * _RECENT_DAYS)[past])
    typical = _trailing_sums(errors, 24 * _RECENT_DAYS)[past] / np.where(hours < 24, np.nan, hours)
    lately = np.where(past < 0, 0, _trailing_sums(errors, _STORM_HOURS)[past] / _STORM_HOURS)
    return values[rows - 1] + course[end] - course[start], typical, lately


def _suspects(
    variable: Variable, seconds: np.ndarray, values: np.ndarray, partner: np.ndarray | None
) -> list[tuple[int, float, float]]:
    """Each reading that fails the step or the forecast test, the limit that it broke, and the seconds to hold it."""
    limits = variable.limits
    at = jumps_over(values, min(_DEAD_TOLERANCE * limits.tolerance, limits.jump[0] if limits.jump else np.inf))
    gaps = seconds[at] - seconds[at - 1]
    sizes = np.abs(values[at] - values[at - 1])
    largest = np.interp(gaps, (0, HOUR, 12 * HOUR), limits.jump) if limits.jump else np.full(len(at), np.inf)
    largest[gaps > _LONGEST_GAP] = np.inf
    is_dead = is_dead_value(limits, values[at])
    is_near = gaps <= _LONGEST_FORECAST
    tolerance = np.full(len(at), np.inf)
    misses = sizes
    if is_near.any() and np.isfinite(limits.tolerance):
        expected, typical, lately = _forecast(limits, seconds, values, at)
        misses = np.minimum(sizes, np.abs(values[at] - expected))
        hours = np.maximum(gaps / HOUR, 1)
        live = np.maximum(limits.tolerance, _UNEXPECTED_ERRORS * np.maximum(typical, lately / 2)) * hours
        # A thermometer that reports whole degrees lands on zero ten times as often.
        is_round_zero = (values[at] == 0) & (values[at - 1] % 1 == 0) & (values[np.maximum(at - 2, 0)] % 1 == 0)
        dead = (
            np.fmax(np.where(is_round_zero, 2, 1) * _DEAD_TOLERANCE * limits.tolerance, _DEAD_ERRORS * typical) * hours
        )
        tolerance = np.where(is_near, np.where(is_dead, dead, live), np.inf)
        if variable.unit.quantity == "pressure":  # Near a typhoon's eye, one steep hour follows another.
            largest[lately > limits.tolerance] *= 3
    for index in np.flatnonzero(is_dead & ~is_near):
        # After a gap, the range of the readings before it stands in for the forecast.
        earlier = values[np.searchsorted(seconds, seconds[at[index] - 1] - _RECENT_DAYS * DAY) : at[index]]
        if np.abs(earlier - values[at[index]]).min() > 2 * limits.tolerance:
            tolerance[index] = limits.tolerance
    is_jump = sizes > largest
    # Humidity does not vouch for a dead sensor's value, except where a sharp warming happens to end on it.
    may_be_weather = ~is_dead | (values[at] - values[at - 1] >= 2 * limits.tolerance)
    fails = (is_jump | (misses > tolerance)) & ~(may_be_weather & borne_out(variable.column, values, partner, at))
    if variable.column == HUMIDITY:  # Fog can roll in or lift at once, with no change of temperature.
        has_lifted = (values[at - 1] >= _SATURATED) & (sizes <= _FOG_LIFTS_BY)
        fails &= (values[at] < _SATURATED) & ~has_lifted
    broken = np.where(is_jump, largest, tolerance)
    holds = np.where(is_jump, _NEW_LEVEL_AFTER, _BORNE_OUT_AFTER)
    return list(zip(at[fails].tolist(), broken[fails].tolist(), holds[fails].tolist(), strict=True))


def _spikes(variable: Variable, seconds: np.ndarray, values: np.ndarray, partner: np.ndarray | None) -> np.ndarray:
    """Readings from a suspect one until they come back, or have lasted and varied enough to be believed."""
    limits = variable.limits
    if not limits.jump and np.isinf(limits.tolerance):
        return np.zeros(0, int)
    masked = np.zeros(len(values), bool)
    judged_to = 1  # The first reading has nothing to back it, so a jump from it is believed.
    old_level = np.inf
    old_level_until = 0
    for at, limit, hold in _suspects(variable, seconds, values, partner):
        is_dead = is_dead_value(limits, values[at])
        if at < judged_to or (at == judged_to and not is_dead):
            continue
        last_three = slice(max(0, at - 3), at)
        recent = values[last_three][~masked[last_three]]
        is_back_to_old = seconds[at] < old_level_until and abs(values[at] - old_level) < limit / 2
        is_back_to_recent = len(recent) == 3 and abs(values[at] - np.median(recent)) <= limit / 2
        if is_back_to_recent or (is_back_to_old and not is_dead):
            continue
        before = values[at - 1]
        end = int(np.searchsorted(seconds, seconds[at] + int(hold)))
        if is_dead or limits.stuck_between[0] < values[at] < limits.stuck_between[1]:
            end = max(end, _end_of_run(values, at))  # A sensor that repeats itself bears nothing out.
        following = values[at:end]
        returned = np.abs(following - before) <= np.maximum(limit / 2, np.abs(following - values[at]))
        judged_to = at + (int(returned.argmax()) if returned.any() else len(following))
        masked[at:judged_to] = True
        if judged_to < len(values) and abs(values[judged_to] - before) > limit:
            old_level = before
            old_level_until = seconds[at] + _OLD_LEVEL_FOR
    return np.flatnonzero(masked)


def _end_of_run(values: np.ndarray, start: int) -> int:
    end = start + 1
    while end < len(values) and values[end] == values[start]:
        end += 1
    return end


def _stuck_at_saturation(seconds: np.ndarray, humidity: np.ndarray, temperature: np.ndarray) -> np.ndarray:
    """The rest of each saturated spell, once it has had several days with a range of temperature too wide for fog."""
    found = [np.zeros(0, int)]
    edges = np.flatnonzero(np.diff(humidity >= _SATURATED, prepend=False, append=False)).reshape(-1, 2)
    for start, end in edges[seconds[edges[:, 1] - 1] - seconds[edges[:, 0]] >= _FOG_DAYS * DAY]:
        days = np.flatnonzero(np.diff((seconds[start:end] - seconds[start]) // DAY, prepend=-1))
        ranges = np.fmax.reduceat(temperature[start:end], days) - np.fmin.reduceat(temperature[start:end], days)
        clear = np.flatnonzero(ranges[:-1] > _FOG_DAILY_RANGE)
        if len(clear) >= _FOG_DAYS:
            found.append(np.arange(start + days[clear[_FOG_DAYS - 1] + 1], end))
    return np.concatenate(found)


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
