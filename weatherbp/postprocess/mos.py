"""Updateable model output statistics: what the bias filter leaves is regressed by lead, and so is its size.

Both regressions start from no effect, so a new station gets the filter's forecast, with a width from a prior. Arrays
are (origin, lead), in each variable's `Scale` until they are returned.
"""

from typing import NamedTuple

import numpy as np

from weatherbp.features.guidance import Outlook, Window, decaying_mean
from weatherbp.features.history import lagged
from weatherbp.models.model import StationBias
from weatherbp.models.spread import LEAST_WIDTH, shrinkage
from weatherbp.postprocess.bias import SCALES, SETTLING_DAYS, UNTRAINED, BiasFilter, Corrected
from weatherbp.postprocess.learning import Replay, design_of
from weatherbp.variables import VARIABLES

MEDIAN_PRIOR_DAYS = 45.0  # The days of errors that the prior of no effect counts for.
DAILY_PRIOR_DAYS = 20.0  # The same on daily steps.
SECOND_ROUND_DAYS = 730  # With fewer days of errors, a second round of reweighting mostly fits their noise.
WIDTH_PRIOR_DAYS = 10.0
SIZE_PRIOR_DAYS = 3.0
SIZE_HALF_LIFE = 480  # In steps.
HUBER_THRESHOLD = 0.5  # In mean absolute errors. Beyond it, an error counts by its size and not by its square.
# The 90% quantile in mean absolute errors. It is 1.61 for both the normal and the Laplace distribution.
SIDE = 1.61
WIDTH_FACTORS = (0.4, 2.5)  # How far the weather may move a width from the usual one.
# The prior of the mean absolute error: it nears FIRST_SIZE within hours, and grows by that much again in GROWTH_HOURS
# since the run came, as ECMWF's does at Hannover. A filter that has seen only NOVICE_DAYS has twice the variance.
FIRST_SIZE = 0.65
RISE_HOURS = 4
GROWTH_HOURS = 120
NOVICE_DAYS = 1.0
CLIMATE_DAYS = 7  # The half-life of the station's mean at each hour.
CLIMATE_SIZE = 2.0  # The prior of that mean's absolute error.
FIRST_GUESSES = (0.4, 1.3)  # How far that error may scale the prior of the runs' error.
SPREAD_FLOOR = 0.05


class Band(NamedTuple):
    """A median, and the distances from it to the 10 and 90% quantiles, each (issue, lead) in metric units."""

    median: np.ndarray
    below: np.ndarray
    above: np.ndarray

    @classmethod
    def of(cls, variable: str, value: np.ndarray, size: np.ndarray) -> "Band":
        """From a value and its mean absolute error on the variable's scale."""
        low, median, high = (SCALES[variable].invert(value + side * size) for side in (-SIDE, 0, SIDE))
        median = median.clip(*VARIABLES[variable].bounds)
        return cls(median, np.maximum(median - low, LEAST_WIDTH), np.maximum(high - median, LEAST_WIDTH))


class _Cells(NamedTuple):
    """The filter's forecast, the prior of its error, and the designs of the two regressions."""

    value: np.ndarray
    prior_size: np.ndarray
    median_design: np.ndarray
    width_design: np.ndarray
    experience: np.ndarray  # (origin, 1), from 0 to 1 as the filter settles


class _Station:
    """One variable's readings and running statistics, by position."""

    def __init__(self, bias: BiasFilter, variable: str, trained: StationBias) -> None:
        window = bias.window
        period = window.period
        self.window = window
        self.variable = variable
        self.observed = bias.observed[variable]
        self.error = bias.errors[variable]
        self.innovation = bias.innovations[variable]
        self.days_verified = bias.days_verified[variable]
        self.climate = window.hourly_mean(self.observed, CLIMATE_DAYS)
        self.anomaly = self.observed - lagged(self.climate, period)
        self.level = decaying_mean(self.observed, 10 * period)
        self.day_level = decaying_mean(self.observed, max(period / 2, 2))
        size = np.where(np.isnan(self.innovation), np.nan, np.abs(self.error))
        self.size = decaying_mean(size, 240) + SPREAD_FLOOR
        self.recent_size = decaying_mean(size, 24) + SPREAD_FLOOR
        self.hourly_size = window.hourly_mean(size, 10)
        # Until runs are verified, they are taken to err less where the weather varies less.
        guess = ((_climate_size(window, self.observed, self.climate) / CLIMATE_SIZE) ** 0.7).clip(*FIRST_GUESSES)
        if SCALES[variable].wind:
            guess[:] = 1  # A sheltered anemometer varies little, and is the furthest from the runs.
        self.first_guess = guess + shrinkage(trained.days, SIZE_PRIOR_DAYS) * (trained.size - guess)

    def cells(self, outlook: Outlook, corrected: Corrected) -> _Cells:
        window = self.window
        scale = SCALES[self.variable]
        now = outlook.origins[:, None]
        value = corrected.value.clip(*scale.apply(np.array(VARIABLES[self.variable].bounds)))
        found = outlook.found(self.variable)
        sine, cosine = outlook.waves[:2]

        def same_hour(values: np.ndarray) -> np.ndarray:
            return window.same_hour(values, outlook.origins, outlook.leads)

        error = self.error[now]
        size = self.size[now]
        parts = corrected.parts
        climate = same_hour(self.climate) - value
        revision = scale.apply(outlook.run_before(self.variable)) - corrected.run
        hour_factor = np.log((same_hour(self.hourly_size) + 0.3 * size) / (1.3 * size))
        course = scale.apply(outlook.course(self.variable))
        persistence = self.observed[now] - value
        anomaly = value - self.level[now]
        before, after = (course[:, outlook.columns + steps] - corrected.run for steps in (-1, 1))
        log_spread = np.log(found.spread + SPREAD_FLOOR)
        # Inputs are scaled to about the size of an error, so that one penalty suits them all.
        median_inputs: list[np.ndarray] = [
            # The filter's parts, which may deserve more or less weight at this lead.
            parts["passing"],
            parts["lasting"],
            np.sum([part for name, part in parts.items() if "weather" in name], axis=0),
            parts["day's anomaly"] + parts["within the day"],
            np.sum([part for name, part in parts.items() if name != "offset"], axis=0),
            # The station's own forecasts.
            persistence,
            climate,
            climate + self.anomaly[now],
            (self.day_level - self.level)[now],
            # The run's shape.
            anomaly,
            np.abs(anomaly) / 2,
            before,
            after,
            2 * (outlook.mean_over(course, -3, 3) - corrected.run),
            corrected.inputs["within the day"],
            revision,
            size * log_spread,
            # How the error now lasts.
            self.innovation[now],
            same_hour(self.error),
            size * np.tanh(error / size / 1.5),
            error * np.cos(2 * np.pi * outlook.leads / window.period),
            error * hour_factor,
            *(error * wave for wave in window.harmonics(now, 1)),
            # What depends on the hour, or on the season.
            size,
            *(part * wave for part in (size, error, before, persistence / 2) for wave in (sine, cosine)),
        ]
        # These are bounded and lie about zero, and each stretches the usual width by a share.
        width_inputs = [
            np.ones(1),
            *(wave / 2 for wave in outlook.waves[:4]),
            hour_factor,
            np.log(self.recent_size[now] / size),
            np.minimum(np.abs(error) / size, 4) / 3 - 0.3,
            np.tanh(climate / size / 4),
            np.tanh(np.abs(climate) / size / 4) - 0.4,
            np.tanh(anomaly / size / 6),
            np.tanh(np.abs(revision) / size) - 0.4,
            log_spread,
        ]
        hours = outlook.leads * window.hours
        prior_size = FIRST_SIZE * np.sqrt(1 - np.exp(-hours / RISE_HOURS))
        prior_size = prior_size * (1 + (hours + found.age * window.hours) / GROWTH_HOURS)
        prior_size *= np.sqrt(1 + NOVICE_DAYS / (self.days_verified[now] + NOVICE_DAYS / 2))
        experience = self.days_verified[now] / (self.days_verified[now] + SETTLING_DAYS)
        shape = value.shape
        return _Cells(value, prior_size, design_of(median_inputs, shape), design_of(width_inputs, shape), experience)

    def climatology(self, outlook: Outlook) -> Band:
        """The recent mean at each hour. That of the runs stands in where the station has no readings."""
        window = self.window
        known = np.where(np.isnan(self.level), SCALES[self.variable].apply(window.latest(self.variable)), self.observed)
        hourly = window.hourly_mean(known, CLIMATE_DAYS)
        mean = window.same_hour(hourly, outlook.origins, outlook.leads)
        mean = np.where(np.isnan(mean), decaying_mean(known, window.period)[outlook.origins, None], mean)
        # Before there is any past, the newest run's other days stand in for the leads that it lacks.
        run = SCALES[self.variable].apply(outlook.found(self.variable).value)
        has_run = ~np.isnan(run)
        same_hour = outlook.leads[:, None] % window.period == outlook.leads % window.period
        weights = same_hour + 1e-6
        totals = has_run @ weights
        mean = np.where(np.isnan(mean), np.nan_to_num(run) @ weights / np.where(totals > 0, totals, np.nan), mean)
        return Band.of(self.variable, mean, _climate_size(window, known, hourly)[outlook.origins, None])


def _climate_size(window: Window, values: np.ndarray, hourly_mean: np.ndarray) -> np.ndarray:
    """By position, the mean absolute error so far of the mean at each hour, as a forecast for two days on."""
    misses = np.abs(values - lagged(hourly_mean, 2 * window.period))
    prior = SIZE_PRIOR_DAYS * window.period
    return (np.nancumsum(misses) + prior * CLIMATE_SIZE) / (np.cumsum(~np.isnan(misses)) + prior)


def correct(replay: Replay, variables: list[str], trained: dict[str, StationBias]) -> dict[str, tuple[Band, Band]]:
    """By variable, the corrected runs, with NaN where there is none, and a recent climatology to fall back on."""
    bias = BiasFilter(replay.window, variables, trained)
    past_runs = bias.correct(replay.past)
    wanted_runs = bias.correct(replay.wanted)
    bands = {}
    for variable in variables:
        station = _Station(bias, variable, trained.get(variable, UNTRAINED))
        past = station.cells(replay.past, past_runs[variable])
        wanted = station.cells(replay.wanted, wanted_runs[variable])
        errors = replay.past.observed(station.observed) - past.value
        bands[variable] = (
            Band.of(variable, *_regress(replay, past, errors, wanted, station.first_guess)),
            station.climatology(replay.wanted),
        )
    return bands


def station_biases(replay: Replay, variables: list[str]) -> dict[str, StationBias]:
    """What the filter finds over a long window, for each variable that was verified in it."""
    bias = BiasFilter(replay.window, variables, {})
    past_runs = bias.correct(replay.past)
    biases = {}
    for variable in variables:
        station = _Station(bias, variable, UNTRAINED)
        past = station.cells(replay.past, past_runs[variable])
        relative = np.abs(replay.past.observed(station.observed) - past.value) / past.prior_size
        if not np.isnan(relative).all():
            size = float(np.nanmean(relative))
            biases[variable] = StationBias(bias.mean_coefficients(variable), size, float(station.days_verified[-1]))
    return biases


def _regress(
    replay: Replay, past: _Cells, errors: np.ndarray, wanted: _Cells, first_guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The wanted medians and their mean absolute errors, from the `errors` of the past cells."""
    median = wanted.value.astype(float)
    size = wanted.prior_size.copy()
    known = ~np.isnan(errors)
    errors = np.nan_to_num(errors)
    prior_days = MEDIAN_PRIOR_DAYS if replay.window.period > 1 else DAILY_PRIOR_DAYS

    def sizes(errors: np.ndarray, days: np.ndarray, guess: float) -> tuple[np.ndarray, np.ndarray]:
        """The factor on the prior size at each knot, and each error over the size that results."""
        relative = np.abs(errors) / past.prior_size
        totals = replay.pooled((days * relative).sum(0))
        counts = replay.pooled(days.sum(0))
        overall = (totals.mean() + guess * SIZE_PRIOR_DAYS / 2) / (counts.mean() + SIZE_PRIOR_DAYS / 2)
        factor = (totals + SIZE_PRIOR_DAYS * overall) / (counts + SIZE_PRIOR_DAYS)
        return factor, relative / factor

    for issues, days, age, start in replay.lessons(known):
        recent = days * 0.5 ** (age / SIZE_HALF_LIFE)
        days_known = days.sum(0).max()
        fitted = np.zeros_like(errors)
        # With these weights, each round of least squares is a step towards the least absolute error.
        for _ in range(1 if days_known < SECOND_ROUND_DAYS else 2):
            factor, ratio = sizes(errors - fitted, recent, first_guess[start])
            weights = days * past.experience / np.maximum(ratio, HUBER_THRESHOLD) / (past.prior_size * factor) ** 2
            coefficients = replay.ridge(past.median_design, errors, weights, prior_days)
            fitted = (coefficients[:, None].astype(np.float32) @ past.median_design)[:, 0].T
        median[issues] += replay.predict(wanted.median_design, coefficients, issues)

        # The regression flatters itself on the errors that it was fitted to, and the more so the fewer they are.
        gain = shrinkage(days_known, prior_days) * fitted
        factor, ratio = sizes(errors - gain, recent, first_guess[start])
        coefficients = replay.ridge(past.width_design, ratio - 1, recent, WIDTH_PRIOR_DAYS)
        weather = 1 + replay.predict(wanted.width_design, coefficients, issues)
        size[issues] *= replay.at_leads(factor) * weather.clip(*WIDTH_FACTORS)
    return median, size
