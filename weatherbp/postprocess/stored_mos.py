"""The correction by guidance that models of format 1 were trained with. Such models are applied, and no longer made.

For each variable and lead, one regression gives what the guidance adds to the forecast from history, and a log-linear
one the size of the error that is left. There is such a pair of equations for each set of inputs that may be at hand.
Arrays are (case, lead) or (case, lead, input), and a cell is one case and lead.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features.calendar import YEAR, standard_seconds, waves
from weatherbp.features.history import lagged, trailing_mean
from weatherbp.features.spec import FeatureSpec
from weatherbp.guidance.runs import Guidance, Runs, RunValues, step_numbers
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.model import LeadRegression, Mos, MosEquations, RunStatistics
from weatherbp.models.spread import LEAST_WIDTH
from weatherbp.postprocess import screening
from weatherbp.settings import Duration
from weatherbp.variables import DAY, VARIABLES

# The sets of inputs, by the names that model files give them.
FULL = "full"  # the latest run, and the errors of earlier ones
FRESH = "fresh"  # the latest run alone
INDIRECT = "indirect"  # only other variables and leads

BATCH_CELLS = 50_000  # So many cells are corrected at a time. That bounds memory.
LOG_WIDTH_BOUNDS = (-5, 2)  # The error may be from under 1% to over 7 times the width from history.
_NO_RUNS = Runs(np.array([np.iinfo(np.int64).min // 2]), np.zeros((4, 1), np.float32))
_FAR = 10**6  # A lead beyond any horizon, which stands for "there is none".


@dataclass(frozen=True)
class GuidanceInputs:
    """Lists of arrays that broadcast to (case, lead), with NaN for what is unknown.

    - `run` needs only the latest run, and starts with its departure from the forecast from history.
    - `errors` needs earlier runs too, and `has_errors` (case, 1) says where there were some.
    - `indirect` comes from other variables and leads, for where no run has this one.
    - `width` predicts the size of the error.
    """

    run: list[np.ndarray]
    errors: list[np.ndarray]
    indirect: list[np.ndarray]
    width: list[np.ndarray]
    has_errors: np.ndarray


class _RecentErrors(NamedTuple):
    """The errors of one variable's shortest forecasts, by row.

    `means` (row, span) are trailing means, the last of them a week's. `same_hour` (2, period + row) holds the error and
    its recent mean at the row's hour, after a day of NaN. `size` (row,) is their mean absolute deviation.
    """

    means: np.ndarray
    same_hour: np.ndarray
    size: np.ndarray


class GuidedHistory:
    """A station's table beside the runs, for forecasts issued at positions `rows` of the table.

    `offsets` is what to add to each guided variable to bring it to the station's level on average. `seasonal` allows
    an annual cycle.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        rows: np.ndarray,
        runs: dict[str, Runs],
        spec: FeatureSpec,
        offsets: dict[str, float],
        seasonal: bool,
    ) -> None:
        self.spec = spec
        self.runs = runs
        self.offsets = offsets
        self.seasonal = seasonal
        self.start = spec.first_row(rows)
        table = table.iloc[self.start : rows.max() + 1]
        self.steps = step_numbers(table.index, spec.step_seconds)
        self.seconds = standard_seconds(table.index, spec)
        self.observed = table.reindex(columns=spec.variables).to_numpy(np.float32)
        self._week_mean = trailing_mean(self.observed, spec.days("guidance_week_days")).astype(np.float32)
        self._errors = {variable: self._recent_errors(variable) for variable in offsets}

    def lookup(self, variable: str, rows: np.ndarray, steps_before: int = 0) -> RunValues:
        """What the runs said of each lead (case, lead), as they stood so many steps before the issue time."""
        issued = self.steps[rows - self.start, None] - steps_before
        return self.runs.get(variable, _NO_RUNS).at(issued, self.spec.leads + steps_before)

    def inputs(
        self, variable: str, rows: np.ndarray, median: np.ndarray, found: dict[str, RunValues]
    ) -> GuidanceInputs:
        """`median` (case, lead, variable) is the forecast from history, and `found` is `lookup` by variable."""
        spec = self.spec
        period = spec.period
        index = spec.variables.index(variable)
        places = rows - self.start
        year, day = self._waves(places)
        departures = {
            name: found[name].value + np.float32(offset) - median[..., spec.variables.index(name)]
            for name, offset in self.offsets.items()
        }
        others = [departure for name, departure in departures.items() if name != variable]
        indirect = others + [part for departure in departures.values() for part in _extrapolated(departure, spec)]
        first_waves = [*year[:2], *day[:2]]
        if variable not in self.offsets:
            return GuidanceInputs([], [], indirect, first_waves, np.zeros((len(rows), 1), bool))

        floor = spec.constants["guidance_spread_floor"]
        short = spec.hours("guidance_short_hours")
        departure = departures[variable]
        value = found[variable].value
        log_spread = np.log(found[variable].spread + np.float32(floor))
        debiased = value + np.float32(self.offsets[variable])
        change = debiased - self.observed[places, index, None]
        anomaly = debiased - self._week_mean[places, index, None]
        # For the first leads, the last reading stands in for the run's earlier values.
        last_reading = np.repeat(debiased[:, :1] - change[:, :1], short, 1)
        tendency = np.hstack([last_reading, debiased])[:, : spec.horizon] - debiased

        run = [departure, change, anomaly, log_spread, *year, *day, *others]
        run += [_shifted(value, steps * sign) - value for steps in sorted({1, short}) for sign in (-1, 1)]
        run += [departure * wave for wave in first_waves]
        run += [annual * daily for annual in year[:2] for daily in day[:2]]
        run += [part * wave for part in (tendency, anomaly) for wave in year[:2]]
        if self.seasonal:
            run.append(value)
        if period > 1:
            lost = _interpolation_error(median[..., index], found[variable], period)
            run += [lost, departure[:, :1], _day_mean(departure, period)]

        recent = self._errors[variable]
        revision = self.lookup(variable, rows, period).value - value
        errors = [*recent.means[places].T[..., None], revision]
        if period > 1:
            errors += list(recent.same_hour[:, places[:, None] + period - (-spec.leads) % period])
        width = [*first_waves, log_spread, np.log(recent.size[places, None] + floor)]
        return GuidanceInputs(run, errors, indirect, width, ~np.isnan(recent.means[places, -1:]))

    def _waves(self, places: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The annual and the daily harmonics of the valid times, each (case, lead)."""
        spec = self.spec
        valid = self.seconds[places, None] + spec.leads * spec.step_seconds
        annual_order = spec.constants["guidance_annual_harmonics"] if self.seasonal else 0
        daily_order = min(spec.period // 3, spec.constants["guidance_daily_harmonics"])
        year = waves(valid.ravel(), YEAR, annual_order).T.reshape(2 * annual_order, *valid.shape)
        day = waves(valid.ravel(), DAY, daily_order).T.reshape(2 * daily_order, *valid.shape)
        return list(year), list(day)

    def _recent_errors(self, variable: str) -> _RecentErrors:
        spec = self.spec
        period = spec.period
        forecast = self.runs.get(variable, _NO_RUNS).at(self.steps - 1, 1).value
        error = self.observed[:, spec.variables.index(variable)] - forecast - self.offsets[variable]

        week = spec.days("guidance_week_days")
        long_spans = [days * period for days in spec.constants["guidance_error_days"]]
        spans = [*sorted({1, spec.hours("guidance_short_hours"), *long_spans}), week]
        means = np.hstack([trailing_mean(error, span) for span in spans])
        # The last day's errors alone make no weekly mean.
        before_last_day = trailing_mean(lagged(error, period), week - period)[:, 0]
        means[np.isnan(before_last_day), -1] = np.nan

        days = spec.constants["guidance_same_hour_days"] if period > 1 else 1
        by_day = np.array([lagged(error, day * period) for day in range(days)])
        hour_mean = np.nansum(by_day, 0) / ((~np.isnan(by_day)).sum(0) + 1)
        same_hour = np.pad([error, hour_mean], ((0, 0), (period, 0)), constant_values=np.nan)

        window = spec.days("guidance_error_size_days")
        size = trailing_mean(np.abs(error - trailing_mean(error, window)[:, 0]), window)[:, 0]
        return _RecentErrors(means.astype(np.float32), same_hour.astype(np.float32), size.astype(np.float32))


class _Group(NamedTuple):
    """The cells that one set of inputs serves, and the width of their 80% interval from history."""

    kind: str
    cells: np.ndarray
    median_inputs: np.ndarray
    width_inputs: np.ndarray
    width: np.ndarray


def correct(mos: Mos, forecast: Forecast, table: pd.DataFrame, guidance: Guidance, spec: FeatureSpec) -> Forecast:
    """`forecast` with the runs that were available at each issue time, and notices of late and missing ones."""
    offsets = {variable: runs.offset for variable, runs in mos.runs.items()}
    runs = screening.screen(guidance, table, spec.step_seconds, spec.first_row(forecast.rows), offsets)
    history = GuidedHistory(table, forecast.rows, dict(runs), spec, offsets, mos.seasonal)
    corrected, ages = _apply(mos, forecast, history)
    issued = step_numbers(table.index, spec.step_seconds)[forecast.rows]
    rejected = screening.passed_over(runs, issued, spec.leads)
    notices = [] if rejected.any() else _notices(mos, guidance.name, corrected, ages)
    return replace(corrected, run_rejected=rejected).with_notices(notices)


def _apply(mos: Mos, forecast: Forecast, history: GuidedHistory) -> tuple[Forecast, np.ndarray]:
    """The corrected forecast, and the age of each case's run if it was late."""
    spec = history.spec
    median = forecast.median.copy()
    sides = [forecast.below.copy(), forecast.above.copy()]
    raw = np.full(median.shape, np.nan, np.float32)
    ages = np.zeros(len(forecast), int)
    size = max(BATCH_CELLS // spec.horizon, 1)
    for start in range(0, len(forecast), size):
        batch = slice(start, start + size)
        found = {variable: history.lookup(variable, forecast.rows[batch]) for variable in mos.runs}
        ages[batch] = _late_ages(found, mos.runs)
        for index, variable in enumerate(forecast.variables):
            if variable in found:
                raw[batch, :, index] = found[variable].value
            for group in _groups(history, variable, forecast[batch], found, mos.runs):
                equations = mos.equations[variable].get(group.kind)
                if equations is None:
                    continue
                share = group.cells * equations.used
                if group.kind != INDIRECT:
                    share = share * _late_run_share(equations, found[variable].age, mos.runs[variable])
                median[batch, :, index] += share * _predict(equations.median, group.median_inputs, spec)
                log_error = _predict(equations.width, group.width_inputs, spec).clip(*LOG_WIDTH_BOUNDS)
                for side, factor in zip(sides, equations.sides, strict=True):
                    guided = np.maximum(group.width * np.exp(log_error) * factor, LEAST_WIDTH)
                    side[batch, :, index] = np.sqrt(share * guided**2 + (1 - share) * side[batch, :, index] ** 2)
    median = bounded(median, forecast.variables)
    return replace(forecast, median=median, below=sides[0], above=sides[1], guidance=raw), ages


def _groups(
    history: GuidedHistory,
    variable: str,
    forecast: Forecast,
    found: dict[str, RunValues],
    runs: dict[str, RunStatistics],
) -> Iterator[_Group]:
    """Each set of inputs that has any cells."""
    index = forecast.variables.index(variable)
    inputs = history.inputs(variable, forecast.rows, forecast.median.astype(np.float32), found)
    width = (forecast.below[..., index] + forecast.above[..., index]).astype(np.float32)

    def stacked(parts: list[np.ndarray]) -> np.ndarray:
        # Each lead's inputs lie together in memory, since each has a regression of its own.
        by_lead = np.stack([np.broadcast_to(part, width.shape).T for part in parts], 1, dtype=np.float32)
        return by_lead.transpose(2, 0, 1)

    direct = ~np.isnan(found[variable].value) if variable in found else np.zeros(width.shape, bool)
    any_run = np.any([~np.isnan(values.value).all(1) for values in found.values()], 0)
    timely = any_run & (_late_ages(found, runs) == 0)
    kinds = {INDIRECT: (~direct & timely[:, None], inputs.indirect)}
    if variable in found:
        kinds[FULL] = (direct & inputs.has_errors, inputs.run + inputs.errors)
        kinds[FRESH] = (direct & ~inputs.has_errors, inputs.run)
    width_inputs = stacked([np.log(width), *inputs.width])
    for kind, (cells, parts) in kinds.items():
        if cells.any():
            yield _Group(kind, cells, stacked(parts), width_inputs, width)


def _late_ages(found: dict[str, RunValues], runs: dict[str, RunStatistics]) -> np.ndarray:
    """For each case, the age of the newest run that is late, or zero."""
    late = [np.where(found[name].age > usual.oldest, found[name].age, np.inf) for name, usual in runs.items()]
    return np.nan_to_num(np.hstack(late).min(1), posinf=0).astype(int)


def _late_run_share(equations: MosEquations, age: np.ndarray, runs: RunStatistics) -> np.ndarray:
    """The share of the correction to apply in each cell. It is all of it, unless the run is late.

    A late run errs as a timely one does that many leads further on, and by at least a tenth more variance. It is
    weighed against history by that variance. Where training saw no such lead, it is not used.
    """
    horizon = age.shape[1]
    effective_lead = np.arange(horizon) + age - runs.usual_age
    place = effective_lead.clip(0, horizon - 1)
    guided, unguided = np.maximum(equations.mae, 1e-6) ** 2
    added_variance = np.maximum(guided[place] - guided, 0.1 * guided) / unguided
    gain = np.maximum(1 - guided / unguided, 0)
    share = (equations.used[place] & (effective_lead < horizon)) / (1 + gain * added_variance)
    return np.where(age > runs.oldest, share, 1)


def _notices(mos: Mos, name: str, forecast: Forecast, ages: np.ndarray) -> list[str]:
    assert forecast.guidance is not None
    absent = np.isnan(forecast.guidance)
    lacking = np.zeros_like(absent)
    for variable, runs in mos.runs.items():
        index = forecast.variables.index(variable)
        lacking[..., index] = absent[..., index] & runs.expected
    count = np.count_nonzero(~absent.all((1, 2)) & (lacking.any((1, 2)) | (ages > 0)))
    if not count:
        return []
    if len(forecast) > 1:
        cause = f"A run of {name} was late or short for {count:,} of {len(forecast):,} forecasts"
        return [f"{cause}, which fall back on history with wider intervals."]
    if ages[0]:
        age = Duration(seconds=int(ages[0]) * forecast.step.total_seconds())
        cause = f"The guidance is late: the run taken from {name} is {age} old"
        extent = " in part"
    else:
        labels = ", ".join(VARIABLES[forecast.variables[i]].label for i in np.flatnonzero(lacking[0].any(0)))
        first = forecast.lead_hours[lacking[0].any(1)][0]
        cause = f"The guidance in {name} lacks {labels}, first at {first:g} hours ahead"
        extent = " there"
    return [f"{cause}, so the forecast falls back on history{extent}, with wider intervals; update the guidance."]


def _predict(regression: LeadRegression, inputs: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """The inputs are standardised, and all but the first are clipped."""
    scaled = regression.scaling.apply(inputs)
    limit = spec.constants["guidance_limit"]
    scaled[..., 1:] = scaled[..., 1:].clip(-limit, limit)
    return regression.coefficients[:, 0] + np.vecdot(scaled, regression.coefficients[:, 1:])


def _shifted(values: np.ndarray, steps: int) -> np.ndarray:
    """The value (case, lead) so many leads on, or that at the nearest end."""
    return values[:, np.clip(np.arange(values.shape[1]) + steps, 0, values.shape[1] - 1)]


def _day_mean(values: np.ndarray, period: int) -> np.ndarray:
    """The mean (case, lead) of what is known within half a day of each lead."""
    known = ~np.isnan(values)
    leads = np.arange(values.shape[1])
    first = np.maximum(leads - period // 2, 0)
    stop = np.minimum(leads + period // 2 + 1, len(leads))

    def window_sum(terms: np.ndarray) -> np.ndarray:
        running = np.pad(np.cumsum(terms, 1), ((0, 0), (1, 0)))
        return running[:, stop] - running[:, first]

    return (window_sum(np.where(known, values, 0)) / np.maximum(window_sum(known), 1)).astype(values.dtype)


def _extrapolated(departure: np.ndarray, spec: FeatureSpec) -> list[np.ndarray]:
    """The departure around the nearest leads that have one, before and after each lead, fading with distance."""
    leads = np.arange(departure.shape[1])
    known = ~np.isnan(departure)
    mean = _day_mean(departure, spec.period)
    previous = np.maximum.accumulate(np.where(known, leads, -_FAR), 1)
    following = np.minimum.accumulate(np.where(known, leads, _FAR)[:, ::-1], 1)[:, ::-1]
    parts = []
    for nearest in (previous, following):
        fade = np.exp(-np.abs(nearest - leads) / spec.days("guidance_fade_days"), dtype=np.float32)
        parts.append(np.take_along_axis(mean, nearest.clip(0, len(leads) - 1), 1) * fade)
    return parts


def _interpolation_error(median: np.ndarray, found: RunValues, period: int) -> np.ndarray:
    """What interpolating between a coarse run's times loses of the daily cycle, as `median` has that cycle."""
    leads = np.arange(median.shape[1])

    def at(places: np.ndarray) -> np.ndarray:
        """Beyond either end of the horizon, the same hour of the nearest day stands in."""
        places = np.where(places < 0, places + period, np.where(places >= len(leads), places - period, places))
        return np.take_along_axis(median, places.clip(0, len(leads) - 1), 1)

    share = (found.before / np.maximum(found.before + found.after, 1)).astype(median.dtype)
    return median - at(leads - found.before) * (1 - share) - at(leads + found.after) * share
