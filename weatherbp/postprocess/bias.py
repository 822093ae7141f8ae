"""The first stage of the correction by guidance: a Kalman filter tracks how the station differs from the runs.

The difference is a sum of terms with drifting coefficients: errors that pass in hours, days or weeks, a daily cycle,
the run's own shape, and its other weather. All values here are in each variable's `Scale`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weatherbp.features.guidance import AHEAD, Outlook, Window, decaying_mean
from weatherbp.models.model import StationBias
from weatherbp.postprocess import kalman
from weatherbp.variables import (
    CLOUD,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    SOLAR_RADIATION,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

NOISE = 0.15  # The deviation of a reading's own error.
CENTRE_DAYS = 5  # An anomaly is taken from a mean with this half-life.
DAILY_CENTRE_DAYS = 20
PRESSURE_CHANGE = 0.5  # In an hour of brisk weather: 0.4 hPa, on its scale.
CALM = 0.1  # m/s. It keeps the slope of the square root finite.
USUAL_WIND = 3.0  # About 0.7 m/s, on its scale. The station's wind is stretched about it.


class Term(NamedTuple):
    """The deviation of a coefficient, and the hours in which its correlation with its past falls to 1/e."""

    deviation: float
    hours: float


# These round figures were chosen on the archives in docs/guidance.md, which also says how little they matter.
AIR = {
    "passing": Term(0.6, 4),
    "lasting": Term(0.45, 16),
    "slow": Term(0.2, 300),
    "offset": Term(0.6, 1e6),
    "first harmonic": Term(0.25, 2000),
    "second harmonic": Term(0.2, 1000),
    "higher harmonics": Term(0.08, 1000),
    "passing cycle": Term(0.14, 48),
    "day's anomaly": Term(0.1, 3000),
    "within the day": Term(0.1, 1500),
    "near slope": Term(0.15, 3000),
    "far slope": Term(0.15, 3000),
    "anomaly by hour": Term(0.025, 1500),
    "passing anomaly": Term(0.05, 48),
    "weather": Term(0.2, 6000),
    "weather by hour": Term(0.07, 1500),
    "weather before": Term(0.15, 6000),
    "day's weather": Term(0.12, 6000),
}
# The wind's errors pass sooner, and shelter scales it, so its own anomaly has far more freedom.
WIND = AIR | {
    "passing": Term(0.6, 1),
    "lasting": Term(0.15, 8),
    "slow": Term(0.4, 2000),
    "offset": Term(1.0, 1e6),
    "first harmonic": Term(0.2, 4000),
    "second harmonic": Term(0.11, 2000),
    "higher harmonics": Term(0.045, 1000),
    "passing cycle": Term(0.08, 48),
    "day's anomaly": Term(0.3, 15_000),
    "within the day": Term(0.3, 8000),
    "near slope": Term(0.1, 3000),
    "far slope": Term(0.04, 3000),
    "passing anomaly": Term(0.0, 48),
    "weather": Term(0.08, 4000),
    "weather before": Term(0.07, 6000),
    "day's weather": Term(0.07, 6000),
}
# Pressure errs with whole weather systems and by their timing, and has a tide twice a day.
BAROMETER = AIR | {
    "lasting": Term(0.7, 24),
    "second harmonic": Term(0.3, 2000),
    "day's anomaly": Term(0.04, 3000),
    "within the day": Term(0.06, 1500),
    "near slope": Term(0.25, 3000),
    "far slope": Term(0.25, 3000),
    "passing anomaly": Term(0.0, 48),
}
# On daily steps the harmonics are those of the year, and a coefficient has a twenty-fourth as much to learn from.
DAILY = {name: Term(term.deviation, 1e5) for name, term in AIR.items()} | {
    "passing": Term(1.0, 10),
    "lasting": Term(0.3, 100),
    "slow": Term(0.2, 2000),
    "first harmonic": Term(0.3, 1e4),
    "second harmonic": Term(0.12, 1e5),
    "higher harmonics": Term(0.02, 1e5),
    "passing cycle": Term(0.0, 48),
    "day's anomaly": Term(0.15, 1e5),
    "near slope": Term(0.1, 1e5),
    "far slope": Term(0.0, 1e5),
    "anomaly by hour": Term(0.06, 1e5),
    "passing anomaly": Term(0.0, 48),
}
ERRORS = ("passing", "lasting")
SETTLING_DAYS = 5  # After so many verified days, what has been learnt of the weather's effect is half believed.
OWN = "own"  # The source of the inputs that need no other variable of the runs.
UNTRAINED = StationBias({}, size=1.0, days=0.0)
# Training remembers the coefficients that last at least so many hours. They then stray this share as far from it.
REMEMBERED_HOURS = 1000
TRAINED_DEVIATION = 0.7


@dataclass(frozen=True)
class Scale:
    """A variable in multiples of `unit`, which is about a run's usual error, after a square root if it is a `wind`."""

    unit: float
    wind: bool = False

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (np.sqrt(np.maximum(values, 0) + CALM) if self.wind else values) / self.unit

    def invert(self, values: np.ndarray) -> np.ndarray:
        """A wind may come out up to CALM below zero, so that an interval which reaches a calm includes it."""
        values = values * self.unit
        return np.maximum(values, 0) ** 2 - CALM if self.wind else values


SCALES = {
    TEMPERATURE: Scale(1.5),
    HUMIDITY: Scale(7.0),
    PRESSURE: Scale(0.8),
    MINIMUM: Scale(1.5),
    MAXIMUM: Scale(1.5),
    WIND_SPEED: Scale(0.3, wind=True),
    WIND_GUST: Scale(0.35, wind=True),
}
# The weather that may explain another variable's error, each in about its own standard deviation.
WEATHER = {
    TEMPERATURE: lambda values: values / 5,
    HUMIDITY: lambda values: values / 20,
    WIND_SPEED: lambda values: np.sqrt(np.maximum(values, 0)) / 0.5,
    CLOUD: lambda values: values / 35,
    SOLAR_RADIATION: lambda values: values / 250,
    RAIN: lambda values: np.sqrt(values.clip(0, 2)) / 0.5,
}
WIND_COMPONENT = 1.3  # The same for a component of the wind, whose length is the square root of the speed.

Inputs = list[tuple[str, str, np.ndarray]]  # each input's source, term and values


class Corrected(NamedTuple):
    """Arrays (origin, lead): the run, the run with its bias taken out, and what each term added."""

    run: np.ndarray
    value: np.ndarray
    parts: dict[str, np.ndarray]
    inputs: dict[str, np.ndarray]


class BiasFilter:
    """The filter, run through a window. Its public attributes hold arrays by variable and position."""

    def __init__(self, window: Window, variables: list[str], trained: dict[str, StationBias]) -> None:
        self.window = window
        self.variables = variables
        self.observed = {name: SCALES[name].apply(window.observed(name)) for name in variables}
        latest = {name: SCALES[name].apply(window.latest(name)) for name in variables}
        self._centres = {name: self._centre(values) for name, values in latest.items()}
        weather = _weather({name: window.latest(name) for name in (*WEATHER, WIND_DIRECTION) if name in window.runs})
        self._weather_centres = {name: self._centre(values) for name, values in weather.items()}

        inputs = self._inputs(Outlook(window, np.arange(len(window) - 1), np.array([1])))
        self._sources, self._names = np.array([entry[:2] for entry in inputs[variables[0]]]).T
        terms = np.array([[self._terms(variable)[name] for name in self._names] for variable in variables])
        deviations, hours = np.moveaxis(terms, 2, 0)
        self._persistence = np.exp(-window.hours / hours)
        self._is_remembered = hours >= REMEMBERED_HOURS
        self._usual = np.zeros(hours.shape, np.float32)
        for index, variable in enumerate(variables):
            for source, coefficients in trained.get(variable, UNTRAINED).coefficients.items():
                if source in self._sources:
                    self._usual[index, self._sources == source] = coefficients
        deviations = np.where(self._usual == 0, deviations, TRAINED_DEVIATION * deviations).astype(np.float32)

        design = np.stack([_stacked(inputs[name])[..., 0].T for name in variables], 1)
        differences = np.column_stack([self.observed[name] - latest[name] for name in variables])
        differences[1:] -= np.vecdot(design, self._usual)
        # Pressure may differ by hundreds of hPa, so the filter starts from the first difference that is seen.
        if PRESSURE in variables:
            column = differences[:, variables.index(PRESSURE)]
            seen = np.cumsum(~np.isnan(column)) > 0
            self._level = np.where(seen, column[seen.argmax()], np.nan)
            column -= self._level
        robust = np.array([SCALES[name].wind or window.period == 1 for name in variables])
        means, innovations = kalman.filtered(design * deviations, differences[1:], self._persistence, NOISE, robust)
        self._departures = np.pad(means * deviations, ((1, 0), (0, 0), (0, 0)))
        innovations = np.pad(innovations, ((1, 0), (0, 0)), constant_values=np.nan)
        self.innovations = dict(zip(variables, innovations.T, strict=True))
        self.days_verified = {
            name: trained.get(name, UNTRAINED).days + np.cumsum(~np.isnan(self.innovations[name])) / window.period
            for name in variables
        }
        self.errors = dict(zip(variables, self._departures[..., np.isin(self._names, ERRORS)].sum(2).T, strict=True))

    def correct(self, outlook: Outlook) -> dict[str, Corrected]:
        """Each variable's runs, corrected by what was known at each origin. They are NaN where there is no run."""
        corrected = {}
        for index, (variable, inputs) in enumerate(self._inputs(outlook).items()):
            fading = (self._persistence[index, :, None, None] ** outlook.leads).astype(np.float32)
            coefficients = self._departures[outlook.origins, index].T[..., None] * fading
            terms = _stacked(inputs) * (coefficients + self._usual[index, :, None, None])
            parts = {name: terms[self._names == name].sum(0) for name in dict.fromkeys(self._names)}
            days = self.days_verified[variable][outlook.origins, None]
            parts |= {name: part * days / (days + SETTLING_DAYS) for name, part in parts.items() if "weather" in name}
            run = SCALES[variable].apply(outlook.found(variable).value)
            value = run + sum(parts.values())
            if variable == PRESSURE:
                value = value + self._pressure_level(outlook, run)[:, None]
            corrected[variable] = Corrected(run, value, parts, {name: values for _, name, values in inputs})
        return corrected

    def mean_coefficients(self, variable: str) -> dict[str, np.ndarray]:
        """By source, the lasting coefficients' means. The first quarter, in which they are learnt, is left out."""
        index = self.variables.index(variable)
        verified = np.flatnonzero(~np.isnan(self.innovations[variable]))
        if not len(verified):
            return {}
        means = self._departures[verified[len(verified) // 4 :], index].mean(0) * self._is_remembered[index]
        if variable == PRESSURE:
            means[self._names == "offset"] = 0
        return {str(source): means[self._sources == source] for source in dict.fromkeys(self._sources)}

    def _pressure_level(self, outlook: Outlook, run: np.ndarray) -> np.ndarray:
        """By origin. Until a run is verified, it is the gap from the run's first value to the last reading.

        That gap counts as far as the weather cannot explain it in the time between the two.
        """
        level = self._level[outlook.origins]
        if np.isnan(level).any():
            first = np.isnan(run).argmin(1)
            gap = decaying_mean(self.observed[PRESSURE], 1)[outlook.origins] - run[np.arange(len(run)), first]
            explained = PRESSURE_CHANGE * outlook.leads[first] * self.window.hours
            level = np.where(np.isnan(level), gap**3 / (gap**2 + explained**2), level)
        return np.nan_to_num(level)

    def _terms(self, variable: str) -> dict[str, Term]:
        if self.window.period == 1:
            return DAILY
        if variable == PRESSURE:
            return BAROMETER
        return WIND if SCALES[variable].wind else AIR

    def _centre(self, values: np.ndarray) -> np.ndarray:
        period = self.window.period
        return decaying_mean(values, CENTRE_DAYS * period if period > 1 else DAILY_CENTRE_DAYS).astype(np.float32)

    def _inputs(self, outlook: Outlook) -> dict[str, Inputs]:
        """Each variable's inputs (origin, lead), of which all variables have the same kinds."""
        period = self.window.period
        waves = outlook.waves
        ones = np.ones_like(waves[0])
        cycles = ["first harmonic"] * 2 + ["second harmonic"] * 2 + ["higher harmonics"] * 6
        common = [(name, ones) for name in (*ERRORS, "slow", "offset")]
        common += [*zip(cycles, waves, strict=True), *(("passing cycle", wave) for wave in waves[:2])]

        weather = {}
        courses = {name: outlook.course(name) for name in (*WEATHER, WIND_DIRECTION) if name in self.window.runs}
        for name, course in _weather(courses).items():
            course = course - self._weather_centres[name][outlook.origins, None]
            anomaly = course[:, outlook.columns]
            weather[name] = [("weather", anomaly), *(("weather by hour", anomaly * wave) for wave in waves[:2])]
            if period > 1:
                before = outlook.mean_over(course, -max(period // 4, 1), -max(period // 12, 1))
                day = outlook.mean_over(course, 1 - period, 0)
                weather[name] += [("weather before", before - anomaly), ("day's weather", day)]

        inputs: dict[str, Inputs] = {}
        for variable in self.variables:
            course = SCALES[variable].apply(outlook.course(variable))
            value = course[:, outlook.columns]
            centre = self._centres[variable][outlook.origins, None]
            anomaly = value - centre
            within_day = outlook.mean_over(course, 1 - period, 0) - value
            level = value - USUAL_WIND if SCALES[variable].wind else anomaly
            own = [("day's anomaly", level + within_day), ("within the day", within_day), ("passing anomaly", anomaly)]
            for name, steps in (("near slope", 1), ("far slope", AHEAD)):
                for sign in (-1, 1):
                    own.append((name, course[:, np.maximum(outlook.columns + sign * steps, 0)] - value))
            own += [("anomaly by hour", anomaly * wave) for wave in waves[:2]]
            inputs[variable] = [(OWN, name, part) for name, part in common + own]
            for source, entries in weather.items():
                inputs[variable] += [(source, name, 0 * ones if source == variable else part) for name, part in entries]
        return inputs


def _weather(runs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The variables of WEATHER among `runs`, scaled, and the wind's components."""
    weather = {name: scaled(runs[name]) for name, scaled in WEATHER.items() if name in runs}
    if WIND_DIRECTION in runs and WIND_SPEED in runs:
        length = np.sqrt(np.maximum(runs[WIND_SPEED], 0)) / WIND_COMPONENT
        angle = np.radians(runs[WIND_DIRECTION])
        weather |= {"east": length * np.sin(angle), "north": length * np.cos(angle)}
    return weather


def _stacked(inputs: Inputs) -> np.ndarray:
    """As (input, origin, lead), with zero for what is unknown."""
    stacked = np.array([values for *_, values in inputs], np.float32)
    stacked[np.isnan(stacked)] = 0
    return stacked
