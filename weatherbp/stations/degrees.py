"""Telling °F from °C where the size of the values allows both, and a change of unit from a change of weather."""

from itertools import permutations

import numpy as np

from weatherbp.errors import DataError
from weatherbp.stations import quality, zones
from weatherbp.stations.names import units_for
from weatherbp.variables import DAY, HOUR, HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, TEMPERATURE, UNITS, VARIABLES

_F = UNITS["f"]
# What a week of weather is like at each mean temperature in °C: round medians and spreads of real hourly records.
_MEANS = (-25, -5, 6, 15, 24, 28)
_DRYING = (0.0, 0.02, 0.043, 0.052, 0.06, 0.063)  # The fall in ln RH for each degree of warming within a day.
_DRYING_SPREAD = (0.012, 0.03, 0.03, 0.017, 0.013, 0.012)
_DAY_TO_DAY = (4.3, 3.1, 2.4, 2.3, 1.7, 1.3)  # The mean absolute change in 24 hours.
_DAY_TO_DAY_SPREAD = 0.45  # Of its logarithm.
_PRESSURE_CHANGE = (5.0, 5.0, 5.0, 3.9, 1.6, 1.2)  # The same for pressure, in hPa.
_PRESSURE_CHANGE_SPREAD = 0.6
# Cold air is dense, so a week whose pressure is mostly over this many hPa is seldom hot. The chances are estimates.
_HIGH_PRESSURE = 1021
_CHANCE_OF_HIGH = (0.2, 0.2, 0.2, 0.1, 0.01, 0.003)
# How common each weekly mean is among the world's stations, as a share for each degree.
_WORLD = ((-50, -20, -5, 5, 28, 33, 38, 45), (0.001, 0.003, 0.015, 0.03, 0.03, 0.004, 0.0003, 0.00001))
# A week's departure from `_normal`. Height and distance from the sea make it far colder more often than far warmer.
_COLDER_SPREAD = 8
_WARMER_SPREAD = 4.5
_ARCTIC = 65  # Further north the sea keeps stations about as warm as at this latitude.
# The log odds of °F before the values are seen: with no hint, in a zone of the US, and with imperial units about.
_NO_HINT = -3
_US_ZONE = -1
_IMPERIAL = 2
_LATEST_ROWS = 100_000  # This is ten weeks of minutes, and bounds the time taken.
_BEYOND_BOTH = 135  # No air is this far from zero in either unit.

_LEVEL_DAYS = 14  # The levels on each side of a change of unit are medians over this many days.
_OUTAGE = 6 * HOUR  # Across a longer gap, the readings next to it say little, and only the levels are compared.
_SEASONAL_DRIFT = 0.25  # °C a day, which is about the fastest that a continental spring warms.
_LEVEL_MATCH = 0.4  # Weather may add or take this share of the shift that a new unit makes.
_LARGER_CHANGES = 1.34  # Changes are 1.8 times as large in °F, and this is the geometric middle of 1 and 1.8.
_LEAST_HOURS = 6  # The size of changes is not judged from fewer hours.
_MOST_JUMPS = 2000  # This bounds the time spent on a sensor that jumps all the time.


def refuse_wrong_guess(
    name: str,
    seconds: np.ndarray,
    values: dict[str, np.ndarray],
    unit: str,
    zone: str | None,
    latitude: float | None,
    *,
    is_imperial: bool,
) -> None:
    """Raise if temperatures that were taken to be in `unit`, for want of one, are more likely in the other degrees."""
    country, zone_latitude = zones.place(zone) or (None, None)
    latitude = zone_latitude if latitude is None else latitude
    columns = [TEMPERATURE] if TEMPERATURE in values else sorted(values.keys() & {MINIMUM, MAXIMUM})
    temperature = np.mean([values[column][-_LATEST_ROWS:] for column in columns], axis=0)
    temperature = UNITS[unit].from_metric(temperature)
    seconds = seconds[-len(temperature) :]
    rows = _hourly_rows(seconds, np.abs(temperature) < _BEYOND_BOTH)
    if not len(rows):
        return
    blank = np.full(len(temperature), np.nan)
    humidity, pressure = (values.get(column, blank)[-len(temperature) :][rows] for column in (HUMIDITY, PRESSURE))
    evidence = fahrenheit_evidence(seconds[rows], temperature[rows], humidity, pressure, latitude)
    if is_imperial or unit == "f":
        evidence["other units are imperial"] = _IMPERIAL - _NO_HINT
    elif country == "US":
        evidence["the zone is in the US"] = _US_ZONE - _NO_HINT
    log_odds = _NO_HINT + sum(evidence.values())
    if (log_odds > 0) == (unit == "f"):
        return
    doubt = "°C, though other columns are imperial"
    if unit != "f":
        least = min(1, max(evidence.values()))
        doubt = "°F, since " + " and ".join(reason for reason, weight in evidence.items() if weight >= least)
    raise DataError(
        f"{name} states no unit for its temperatures of about {np.median(temperature[rows]):.0f}, which may be in "
        f"{doubt}; say which with --set read.units.temperature=F or --set read.units.temperature=C."
    )


def fahrenheit_evidence(
    seconds: np.ndarray, written: np.ndarray, humidity: np.ndarray, pressure: np.ndarray, latitude: float | None
) -> dict[str, float]:
    """The log likelihood ratio of °F to °C that each trait of some readings gives, keyed by what speaks for °F."""
    drying = _drying(seconds, written, humidity)
    day_to_day = _day_to_day(seconds, written)
    pressure_change = _day_to_day(seconds, pressure)
    is_high = np.sum(pressure > _HIGH_PRESSURE) > np.sum(pressure <= _HIGH_PRESSURE)

    def log_likelihoods(mean: float, degree: float) -> np.ndarray:
        """Of the level, drying, changes and pressure, given the mean and a written degree's size in °C."""
        found = np.zeros(4)
        if latitude is None:
            found[0] = np.interp(mean, _WORLD[0], np.log(_WORLD[1]))
        else:
            departure = mean - _normal(seconds, latitude)
            found[0] = _log_density(departure / (_WARMER_SPREAD if departure > 0 else _COLDER_SPREAD), freedom=10)
        found[0] += np.log(degree)
        if drying is not None:
            spread = np.interp(mean, _MEANS, _DRYING_SPREAD) * degree
            found[1] = _log_density((drying - np.interp(mean, _MEANS, _DRYING) * degree) / spread) - np.log(spread)
        if day_to_day:
            ratio = day_to_day * degree / np.interp(mean, _MEANS, _DAY_TO_DAY)
            found[2] = _log_density(np.log(ratio) / _DAY_TO_DAY_SPREAD, freedom=10)
        if pressure_change:
            ratio = pressure_change / np.interp(mean, _MEANS, _PRESSURE_CHANGE)
            found[3] = _log_density(np.log(ratio) / _PRESSURE_CHANGE_SPREAD)
        if is_high:
            found[3] += np.interp(mean, _MEANS, np.log(_CHANCE_OF_HIGH))
        return found

    ratios = log_likelihoods(_F.to_metric(written.mean()), _F.factor) - log_likelihoods(written.mean(), 1)
    reasons = (
        "in °C they are too warm" + ("" if latitude is None else f" for the date at latitude {latitude:.0f}"),
        "humidity swings too little with them",
        "they change too much from day to day",
        "the pressure is that of colder weather",
    )
    return dict(zip(reasons, ratios.tolist(), strict=True))


def _day_to_day(seconds: np.ndarray, values: np.ndarray) -> float | None:
    """The mean absolute change in 24 hours. None with under three days of readings."""
    next_day = np.minimum(np.searchsorted(seconds, seconds + DAY - HOUR // 2), len(seconds) - 1)
    changes = np.abs(values[next_day] - values)
    pairs = (np.abs(seconds[next_day] - seconds - DAY) <= HOUR) & ~np.isnan(changes)
    return float(changes[pairs].mean()) if pairs.any() and np.ptp(seconds[pairs]) >= 2 * DAY else None


def _log_density(deviation: float, freedom: int = 3) -> float:
    """That of Student's t, less a constant. Its long tails keep one odd trait from outweighing the others."""
    return float(-(freedom + 1) / 2 * np.log1p(deviation**2 / freedom))


def _normal(seconds: np.ndarray, latitude: float) -> float:
    """A rough mean temperature of lowland at these times. Seasons are weaker in the oceanic south."""
    latitude = min(latitude, _ARCTIC)
    winter = np.cos(2 * np.pi * (seconds / DAY - 20) / 365.25).mean()  # The north is coldest about 20 January.
    return float(27 - 0.0068 * latitude**2 - winter * latitude * (0.25 if latitude > 0 else 0.15))


def _hourly_rows(seconds: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The first usable row of each hour."""
    rows = np.flatnonzero(usable)
    return rows[np.diff(seconds[rows] // HOUR, prepend=-np.inf) != 0]


def _drying(seconds: np.ndarray, temperature: np.ndarray, humidity: np.ndarray) -> float | None:
    """The fall in ln RH for each degree, by regression within days. None with under a day of varying readings."""
    rows = (humidity > 1) & ~VARIABLES[HUMIDITY].limits.excludes(humidity)
    _, day, sizes = np.unique(seconds[rows] // DAY, return_inverse=True, return_counts=True)
    if rows.sum() - len(sizes) < DAY // HOUR or np.ptp(humidity[rows]) == 0:
        return None
    warmth, dampness = (x - (np.bincount(day, x) / sizes)[day] for x in (temperature[rows], np.log(humidity[rows])))
    return float(-(warmth @ dampness) / (warmth @ warmth)) if warmth.any() else None


def refuse_unit_change(
    name: str, column: str, seconds: np.ndarray, table: dict[str, np.ndarray], zone: str | None
) -> None:
    """Raise if a variable's level shifts as a new unit would shift it, at a jump or across an outage."""
    variable = VARIABLES[column]
    if variable.limits.unit_change is None:
        return
    least, tolerance = variable.limits.unit_change
    values = table[column]
    humidity = table.get(HUMIDITY)
    present = ~np.isnan(values)
    if not present.all():
        seconds = seconds[present]
        values = values[present]
        humidity = None if humidity is None else humidity[present]
    # The daily cycle can hide half of a shift from the two readings next to an outage.
    for at in quality.jumps_over(values, least / 2)[::-1][:_MOST_JUMPS]:
        gap = seconds[at] - seconds[at - 1]
        is_outage = gap > _OUTAGE and at > 1 and gap > 3 * (seconds[at - 1] - seconds[at - 2])
        if not is_outage and abs(values[at] - values[at - 1]) < least + gap / HOUR / 2:
            continue
        first, last = np.searchsorted(seconds, seconds[[at - 1, at]] + np.array([-1, 1]) * _LEVEL_DAYS * DAY)
        if at - first < 3 or last - at < (1 if is_outage else 3):
            continue
        sides = (slice(first, at), slice(at, last))
        is_flat = np.ptp(values[at - 3 : at]) == 0 or (last - at > 1 and np.ptp(values[at : at + 3]) == 0)
        if is_flat and quality.is_dead_value(variable.limits, values[at - 1 : at + 1]).any():
            continue  # A dead sensor is left to quality control.
        levels = np.array([np.median(values[side]) for side in sides])
        shift = abs(levels[1] - levels[0]) - _SEASONAL_DRIFT * gap / DAY
        edges = values[at - 1 : at + 1]
        for old, new in permutations(units_for(variable.name), 2):
            for source, target in ((0, 1), (1, 0)):
                level, edge = UNITS[new].from_metric(UNITS[old].to_metric(np.array([levels[source], edges[source]])))
                if abs(level - levels[target]) >= _LEVEL_MATCH * abs(level - levels[source]):
                    continue
                if shift < least if is_outage else abs(edge - edges[target]) >= tolerance + gap / HOUR / 4:
                    continue
                size = shift if is_outage else abs(edges[1] - edges[0])
                if (
                    column == TEMPERATURE
                    and size <= quality.FOEHN
                    and _is_weather(seconds, values, humidity, sides, is_outage)
                ):
                    continue
                time = zones.to_time(seconds[at], zone)
                raise DataError(
                    f"{name} seems to change its unit of {variable.label} at {time:%Y-%m-%d %H:%M} "
                    f"({zone or 'its own clock'}), from about {levels[0]:.1f} to {levels[1]:.1f}; split the data "
                    "there into files whose headers name their units, or if the change is real, set read.checks=false."
                )


def _is_weather(
    seconds: np.ndarray, values: np.ndarray, humidity: np.ndarray | None, sides: tuple[slice, slice], is_outage: bool
) -> bool:
    """Whether a shift of temperature moved humidity with it, or left the size of the changes as it was."""
    at = sides[1].start
    if not is_outage and quality.borne_out(TEMPERATURE, values, humidity, np.array([at]))[0]:
        return True
    sizes = []
    swings = []
    for side in sorted(sides, key=lambda side: np.median(values[side])):
        rows = side.start + _hourly_rows(seconds[side], ~np.isnan(values[side]))
        if len(rows) <= _LEAST_HOURS:
            # With little to go on, only an outage that ends far beyond the recent range speaks against weather.
            beyond = np.abs(values[sides[0]] - np.median(values[sides[1]])).min()
            return not is_outage or beyond < 3 * VARIABLES[TEMPERATURE].limits.tolerance
        sizes.append(np.abs(np.diff(values[rows])).mean())
        changes = np.abs(np.diff(np.log(humidity[rows].clip(1)))) if humidity is not None else np.zeros(0)
        swings.append(np.nanmean(changes) if (changes > 0).any() else np.nan)
    # Livelier weather also makes humidity livelier, and a new unit does not.
    liveliness = np.nan_to_num(np.sqrt(swings[1] / swings[0]), nan=1)
    return bool(sizes[1] < _LARGER_CHANGES * liveliness * sizes[0])
