"""Rain, whose distribution has a mass at zero: a network learns its chances and its expected amount."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from weatherbp.config import defaults
from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.cases import Cases
from weatherbp.features.history import values_at
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models.forecast import RainShape
from weatherbp.models.methods import Method, Split, method_named
from weatherbp.models.methods.departures import DepartureMethod
from weatherbp.models.methods.network import lead_weights
from weatherbp.models.spread import knot_kernel, shrinkage, small_network
from weatherbp.nn.activations import sigmoid
from weatherbp.nn.losses import Loss
from weatherbp.nn.regressor import Problem, Regressor, fit_regressor
from weatherbp.nn.ridge import blocks
from weatherbp.nn.trainer import Log
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.variables import HOUR, RAIN

# The network has three outputs at each knot, on the scale of their link functions. The last two are for the steps
# since the knot before.
DAY_ODDS = 0  # the log odds that the 24 hours up to the knot are wet
STEP_ODDS = 1  # the log odds that a step is wet
LOG_AMOUNT = 2  # the logarithm of a step's expected amount

LEAST_COVERAGE = 0.8  # With less of a window observed, a dry total may only mean that the rain was missed.
MOST_RELATIVE_AMOUNT = 100  # In mean amounts. A cloudburst counts as no more, so that it cannot decide the fit.
MOST_AMOUNT = 50  # In mm. No history can lead one to expect more of a step, so more is a network far from its data.
LEAST_OF_USUAL = 0.1  # Least squares can overshoot zero, so rain and dry weather keep this share of their usual value.
SMOOTHING_KNOTS = 3  # The shrinkage is smoothed over about this many knots of an hourly model.
SHAPE_PRIOR_CASES = 100  # The wet cases that the usual shape of the amounts counts for.
DRY_KERNEL_HOURS = 6  # A dry hour is the likelier to turn wet in a scenario, the more it rained within about this time.
SEASON_CASES = 2000  # A few to a week of the longest record. Each covers the whole horizon.
SEASON_STEPS = 3  # Newton's method has converged by then, for seasons as strong as a monsoon's.

# These were tuned at eight hourly stations and De Bilt, on years before those that the benchmarks score.
LEAD_WEIGHT = 0.5
AMOUNT_WEIGHT = 0.03  # Of the Poisson loss, beside the two logistic ones.
RATE = 0.008
WEIGHT_DECAY = 4.0
LEAST_UPDATES = 300  # A short or a daily record gets more epochs, up to MOST_EPOCHS.
MOST_EPOCHS = 12
PRIOR_DAYS = 100  # A few wet spells make the network overconfident.
SEASON_PRIOR_DAYS = 150  # The prior that there are no seasons. It is stronger for each further harmonic.
ENSEMBLE_RELIEF = 0.3  # The mean of the members needs this share less shrinkage than each does alone.


class RainOutputs(NamedTuple):
    """The fields of a `Forecast`, each (case, lead). A model of format 1 gives only the first."""

    rain: np.ndarray
    rain_step_chance: np.ndarray | None
    rain_amount: np.ndarray | None


class RainNetwork(Struct, frozen=True):
    """Its outputs (knot, output) are the station's `usual` ones, plus a share `shrinkage` of what it has learnt.

    The usual ones are the record's `base` values, plus on daily data annual harmonics with the weights `seasons` (term,
    output). The seasons stand apart since they hold at any lead, whereas what is learnt fades within days.

    It has one of two learners. The `regressor` is rain's own small network, which learns the outputs themselves. The
    `method` is the configured one. It learns Pearson residuals, which are the targets' departures from their usual
    values in standard deviations, so that it serves the dry season and the wet alike.
    """

    base: np.ndarray
    seasons: np.ndarray | None
    regressor: Regressor | None
    method: Method | None
    shrinkage: np.ndarray

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "RainNetwork"]:
        targets = rain_targets(cases, settings.rain_at_least)
        prior = np.full(targets.shape[1:], shrinkage(cases.days, PRIOR_DAYS), np.float32)
        # Within hours, humidity and recent rain say all that the season would, and adding it made forecasts worse.
        terms = _annual_terms(cases, cases.spec.annual_harmonics if cases.spec.period == 1 else 0)
        chosen = chosen_method(settings)
        fit_method = chosen.rain_fitter(cases, settings) if chosen else None

        def fit(split: Split) -> RainNetwork:
            base = base_outputs(targets[split.fitted])
            seasons = None
            if terms.size:
                sample = subsample(split.fitted, SEASON_CASES)
                seasons = _fit_seasons(terms[sample], targets[sample], base, cases.days)
            seasonal = cls(base, seasons, None, None, prior)
            if cases.spec.variables:  # Their network reports the progress.
                split = replace(split, on_epoch=None)
            if fit_method:
                residuals = _pearson_residuals(targets, expected_targets(seasonal.usual(cases)))
                return structs.replace(seasonal, method=fit_method(split, residuals))
            left = targets if seasons is None else _without_seasons(targets, base, terms @ seasons)
            return structs.replace(seasonal, regressor=_fit_own_network(cases, left, base, split))

        return fit

    @property
    def log(self) -> Log | None:
        """How training went. Rain's own network has a curve of held-out loss only where no other variable has one."""
        if self.method:
            return self.method.log
        log = self.regressor.log if self.regressor else None
        return log if log and log.held_out_error else None

    def links(self, cases: Cases) -> np.ndarray:
        """The outputs, as (case, knot, output)."""
        usual = self.usual(cases)
        if self.regressor:
            return usual + self.shrinkage * self.regressor.predict(cases.inputs)
        assert isinstance(self.method, DepartureMethod)
        mean = expected_targets(usual.astype(cases.inputs.dtype))
        expected = np.maximum(mean + np.sqrt(variance(mean)) * self.method.departures(cases), LEAST_OF_USUAL * mean)
        chances = np.s_[..., :LOG_AMOUNT]
        expected[chances] = np.minimum(expected[chances], 1 - LEAST_OF_USUAL * (1 - mean[chances]))
        return usual + self.shrinkage * (_to_links(expected) - usual)

    def usual(self, cases: Cases) -> np.ndarray:
        """The outputs that the time of year alone gives, as (case, knot, output)."""
        base = self.base.reshape(len(cases.spec.knots), -1)
        if self.seasons is None:
            return np.broadcast_to(base, (len(cases), *base.shape))
        return base + (_annual_terms(cases, len(self.seasons) // 2) @ self.seasons)[:, None]


def chosen_method(settings: Settings) -> type[DepartureMethod] | None:
    """The method that is to learn rain, or None for rain's own network.

    That serves the default perceptron, whose settings were not tuned for rain, and the methods that cannot learn it.
    """
    default = defaults()
    architecture = structs.replace(settings.network, members=default.network.members)
    if (settings.method, architecture, settings.training) == (default.method, default.network, default.training):
        return None
    method = method_named(settings.method)
    return method if issubclass(method, DepartureMethod) else None


def _fit_own_network(cases: Cases, targets: np.ndarray, base: np.ndarray, split: Split) -> Regressor:
    weights = lead_weights(cases.spec, LEAD_WEIGHT)
    architecture, training = small_network()
    epochs = int(np.clip(LEAST_UPDATES * training.batch / len(cases), training.epochs, MOST_EPOCHS))
    training = structs.replace(training, rate=RATE, weight_decay=WEIGHT_DECAY, epochs=epochs)
    problem = Problem(cases.inputs, targets, weights, loss=rain_loss(base))
    held_out = None if cases.spec.variables else split.held_out
    rng = np.random.default_rng(split.seed)
    return fit_regressor(problem, split.fitted, architecture, training, rng, held_out=held_out)


def _pearson_residuals(targets: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The targets' departures from their `mean`, in Bernoulli and Poisson standard deviations."""
    limited = targets.copy()
    limited[..., LOG_AMOUNT] = np.minimum(targets[..., LOG_AMOUNT], MOST_RELATIVE_AMOUNT * mean[..., LOG_AMOUNT])
    return (limited - mean) / np.sqrt(variance(mean) + 1e-9)


def _annual_terms(cases: Cases, order: int) -> np.ndarray:
    return waves(cases.history.seconds[cases.rows], YEAR, order)


def _fit_seasons(terms: np.ndarray, targets: np.ndarray, base: np.ndarray, days: int) -> np.ndarray:
    """The weights (term, output) of penalised logistic and Poisson regressions on `terms`, by Newton's method."""
    known = ~np.isnan(targets)
    totals = np.nansum(targets, 1)
    harmonic = np.arange(terms.shape[1]) // 2 + 1
    per_day = (known * variance(expected_targets(base))).sum((0, 1)) / days
    penalties = np.outer(SEASON_PRIOR_DAYS * harmonic**2, per_day) + 1e-9
    weights = np.zeros_like(penalties)
    for _ in range(SEASON_STEPS):
        expected = expected_targets(base + (terms @ weights).astype(np.float32)[:, None]) * known
        gradient = terms.T @ (totals - expected.sum(1)) - penalties * weights
        curvatures = variance(expected).sum(1)
        for output in range(targets.shape[2]):
            hessian = (terms.T * curvatures[:, output]) @ terms + np.diag(penalties[:, output])
            weights[:, output] += np.linalg.solve(hessian, gradient[:, output])
    return weights.astype(np.float32)


def _without_seasons(targets: np.ndarray, base: np.ndarray, seasonal: np.ndarray) -> np.ndarray:
    """The targets as they would be in an average season, given the `seasonal` part (case, output) of the outputs."""
    left = targets + expected_targets(base)
    left -= expected_targets(base + seasonal[:, None])
    left[..., LOG_AMOUNT] = targets[..., LOG_AMOUNT] / np.exp(seasonal[:, None, LOG_AMOUNT])
    return left


def rain_targets(cases: Cases, threshold: float) -> np.ndarray:
    """What the three outputs forecast, as (case, knot, output), with NaN where too little was observed."""
    spec = cases.spec
    rain = cases.history.table[RAIN].to_numpy()
    knots = spec.knots
    previous = np.append(0, knots[:-1])
    amounts = _running_totals(rain)
    wet_counts = _running_totals(wet_steps(rain, threshold))
    targets = np.empty((len(cases), len(knots), 3), np.float32)
    for block in blocks(len(cases)):
        rows = cases.rows[block]
        day_total = _window_means(amounts, rows, np.maximum(knots - spec.period, 0), knots)[1]
        targets[block, :, DAY_ODDS] = wet_steps(day_total, threshold)
        targets[block, :, STEP_ODDS] = _window_means(wet_counts, rows, previous, knots)[0]
        targets[block, :, LOG_AMOUNT] = _window_means(amounts, rows, previous, knots)[0]
    return targets


def observed_amounts(cases: Cases) -> np.ndarray:
    """The rain (case, lead) that fell in each step after the cases."""
    return values_at(cases.history.table[RAIN].to_numpy(np.float32), cases.rows, cases.spec.leads)


def is_wet(amounts: np.ndarray, threshold: float) -> np.ndarray:
    return amounts >= threshold - 1e-6  # Sums and converted units carry rounding errors.


def wet_steps(amounts: np.ndarray, threshold: float) -> np.ndarray:
    """1 for a wet step, 0 for a dry one, and NaN for one that was not observed."""
    return np.where(np.isnan(amounts), amounts, is_wet(amounts, threshold))


def base_outputs(targets: np.ndarray) -> np.ndarray:
    """The outputs (knot, output) that suit all of these targets, with Jeffreys' prior of half a case."""
    mean = (np.nansum(targets, 0) + 0.5) / ((~np.isnan(targets)).sum(0) + 1)
    mean[:, STEP_ODDS:] = mean[:, STEP_ODDS:].mean(0)  # A step is as wet at any lead.
    return _to_links(mean).astype(np.float32)


def rain_loss(base: np.ndarray) -> Loss:
    """The logistic loss of the two chances and the Poisson loss of the amount, for outputs that are added to `base`."""
    offset = base.ravel()
    amounts = np.s_[:, LOG_AMOUNT::3]
    mean_amount = np.exp(offset[LOG_AMOUNT::3])
    most_output = np.log(np.float32(MOST_RELATIVE_AMOUNT))

    def relative(target: np.ndarray) -> np.ndarray:
        return np.minimum(target[amounts] / mean_amount, MOST_RELATIVE_AMOUNT)

    def value(output: np.ndarray, target: np.ndarray) -> np.ndarray:
        loss = np.logaddexp(0, output + offset) - target * (output + offset)
        limited = np.minimum(output[amounts], most_output)
        loss[amounts] = AMOUNT_WEIGHT * (
            np.exp(limited) * (1 + output[amounts] - limited) - relative(target) * output[amounts]
        )
        return loss

    def derivative(output: np.ndarray, target: np.ndarray) -> np.ndarray:
        slope = sigmoid(output + offset) - target
        slope[amounts] = AMOUNT_WEIGHT * (np.exp(np.minimum(output[amounts], most_output)) - relative(target))
        return slope

    return Loss(value, derivative)


def expected_targets(links: np.ndarray) -> np.ndarray:
    """The chances and the amount (..., output) that outputs stand for."""
    expected = sigmoid(links)
    expected[..., LOG_AMOUNT:] = np.exp(np.minimum(links[..., LOG_AMOUNT:], np.log(MOST_AMOUNT)))
    return expected


def variance(expected: np.ndarray) -> np.ndarray:
    """The Bernoulli and Poisson variances of targets with these means, which are the curvatures of their losses."""
    result = expected * (1 - expected)
    result[..., LOG_AMOUNT] = expected[..., LOG_AMOUNT]
    return result


def _to_links(expected: np.ndarray) -> np.ndarray:
    odds = expected.clip(1e-7, None)
    odds[..., :LOG_AMOUNT] /= np.maximum(1 - odds[..., :LOG_AMOUNT], 1e-7)
    return np.log(odds)


def at_leads(expected: np.ndarray, spec: FeatureSpec) -> RainOutputs:
    """`expected_targets` (case, knot, output) at every lead, made to agree with one another."""
    day_chance = interpolate(expected[..., DAY_ODDS], spec.knots, spec.leads)
    if expected.shape[2] == 1:
        return RainOutputs(day_chance, None, None)
    by_lead = expected[:, np.searchsorted(spec.knots, spec.leads)]
    # Within the first day, each window holds the one before it.
    day_chance[:, : spec.period] = np.maximum.accumulate(day_chance[:, : spec.period], axis=1)
    step_chance = np.minimum(by_lead[..., STEP_ODDS], day_chance) if spec.period > 1 else day_chance
    return RainOutputs(day_chance, step_chance, by_lead[..., LOG_AMOUNT])


def calibrated(
    networks: list[RainNetwork], links: np.ndarray, usual: np.ndarray, targets: np.ndarray, cases: Cases
) -> list[RainNetwork]:
    """The networks, shrunk at each knot as far as their held-out `links` call for.

    The factor is one Newton step of a regression of the targets on the departures from the `usual` ones.
    """
    spec = cases.spec
    departures = np.where(np.isnan(targets), 0, links - usual)
    expected = expected_targets(links)
    kernel = knot_kernel(len(spec.knots), max(SMOOTHING_KNOTS * spec.period / 24, 0.5))
    gradient = kernel @ np.nansum(departures * (targets - expected), 0)
    curvature = kernel @ (variance(expected) * departures**2).sum(0)
    step = (1 - ENSEMBLE_RELIEF) * gradient / np.maximum(curvature, 1e-9)
    factor = np.clip(1 + shrinkage(cases.days, PRIOR_DAYS) * step, 0, 1.5).astype(np.float32)
    return [structs.replace(network, shrinkage=network.shrinkage * factor) for network in networks]


def rain_shape(
    held_out: RainOutputs,
    observed: np.ndarray,
    spec: FeatureSpec,
    scenario_cases: np.ndarray,
    threshold: float,
    rng: np.random.Generator,
) -> RainShape:
    """The shape of the `observed` amounts about these held-out forecasts, and their ranks at `scenario_cases`."""
    assert held_out.rain_step_chance is not None and held_out.rain_amount is not None
    day = min(spec.period, spec.horizon)
    step_shape = _weibull_shape(observed, held_out.rain_step_chance, held_out.rain_amount, threshold)
    day_shape = _weibull_shape(
        observed[:, :day].sum(1), held_out.rain[:, day - 1], held_out.rain_amount[:, :day].sum(1), threshold
    )

    # Wet steps rank above dry ones, and the more so the less they were expected. Dry steps rank by the rain around
    # them, and then by one draw for the whole scenario, so that a higher chance lengthens spells of rain.
    amounts = np.nan_to_num(observed[scenario_cases])
    wet = is_wet(amounts, threshold)
    hours_apart = np.abs(spec.leads[:, None] - spec.leads) * spec.step_seconds / HOUR
    nearby = (
        wet @ np.exp(-hours_apart / max(DRY_KERNEL_HOURS, spec.step_seconds / HOUR)) + rng.random((len(wet), 1)) / 10
    )
    surprise = amounts / np.maximum(held_out.rain_amount[scenario_cases], 1e-6)
    order = np.where(wet, surprise, -1 / (1 + nearby))
    return RainShape(threshold, step_shape, day_shape, order.argsort(0).argsort(0).astype(np.uint8))


def _weibull_shape(observed: np.ndarray, chance: np.ndarray, amount: np.ndarray, threshold: float) -> float:
    """The shape of the wet amounts over their forecast mean, from their coefficient of variation (Justus 1978)."""
    wet = is_wet(observed, threshold)
    relative = (observed[wet] - threshold) / RainShape.mean_excess(chance[wet], amount[wet], threshold)
    if len(relative) < 2 or not relative.std():
        return RainShape.USUAL_SHAPE
    found = float(relative.std() / relative.mean()) ** -1.086
    return RainShape.USUAL_SHAPE + shrinkage(len(relative), SHAPE_PRIOR_CASES) * (found - RainShape.USUAL_SHAPE)


def _running_totals(values: np.ndarray) -> np.ndarray:
    """The sum and the number of the values up to each row, as (time, 2)."""
    return np.column_stack([np.nancumsum(values), np.cumsum(~np.isnan(values))])


def _window_means(
    running: np.ndarray, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the sum (row, window) of the steps after each start, up to and including its stop."""
    total, count = np.moveaxis(values_at(running, rows, stops) - values_at(running, rows, starts), 2, 0)
    total[~(count >= LEAST_COVERAGE * (stops - starts))] = np.nan
    return total / np.maximum(count, 1), total
