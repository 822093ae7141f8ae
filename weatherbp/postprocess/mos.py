"""Model output statistics (Glahn and Lowry 1972): a numerical model's forecast, corrected for this station.

For each variable and lead, one regression gives what the guidance adds to the forecast from history, and a log-linear
one the size of the error that is left. There is such a pair of equations for each set of inputs that may be at hand.
Arrays are (case, lead) or (case, lead, input), and a cell is one case and lead.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.guidance import GuidedHistory, has_run
from weatherbp.features.history import values_at
from weatherbp.features.spec import FeatureSpec, covers_year
from weatherbp.guidance.runs import Guidance, RunValues, step_numbers
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.model import LeadRegression, Mos, MosEquations, RunStatistics
from weatherbp.models.spread import LEAST_WIDTH
from weatherbp.nn.losses import UPPER_LEVEL
from weatherbp.nn.ridge import NormalEquations
from weatherbp.nn.scaling import Scaling
from weatherbp.postprocess import screening
from weatherbp.postprocess.crossfit import FOLDS, Folds, is_enough, smoothed
from weatherbp.settings import Duration
from weatherbp.splits import subsample
from weatherbp.variables import VARIABLES

# The sets of inputs, by the names that model files give them.
FULL = "full"  # the latest run, and the errors of earlier ones
FRESH = "fresh"  # the latest run alone
INDIRECT = "indirect"  # only other variables and leads

# So many cells are corrected at a time, and fitted on in all. That bounds memory.
BATCH_CELLS = 50_000
FITTED_CELLS = 200_000
SCALING_CASES = 500  # These are enough to measure each lead's scaling.
LOG_WIDTH_BOUNDS = (-5, 2)  # The error may be from under 1% to over 7 times the width from history.

# Each lead blends ridge penalties, in cases' worth of an input's variance, by their held-out errors. A penalty whose
# error is 1% above the best has 1/e of its weight.
PENALTIES = np.array([1.0, 10.0, 100.0, 1000.0])
BLEND_SHARPNESS = 100
LEADING_PENALTIES = (0.01, 0.1)  # The intercept and the run itself are hardly shrunk.
WIDTH_PENALTY_DAYS = 30.0  # What the usual error counts for, against a regression on a month or less.
HUBER_THRESHOLD = 1.3  # In mean absolute errors. Beyond it, an error counts by its size and not by its square.
EXPECTED_SHARE = 0.9  # A lead that this share of training's runs reached is missed when a run does not reach it.
# A run is late once it is a quarter, and two hours, older than four in five were in training.
LATE_QUANTILE = 0.8
LATE_FACTOR = 1.25
LATE_HOURS = 2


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
    rejections = screening.notices(guidance.name, runs, issued, spec.leads)
    return corrected.with_notices(rejections or _notices(mos, guidance.name, corrected, ages))


def fit(held_out: Forecast, table: pd.DataFrame, guidance: Guidance, spec: FeatureSpec) -> tuple[Mos | None, Forecast]:
    """The statistics, from out-of-sample forecasts, and those forecasts corrected out of sample."""
    usable = has_run(guidance.runs, table, spec)[held_out.rows]
    folds = Folds.of(held_out.rows, usable, spec)
    chosen = subsample(np.flatnonzero(usable), FITTED_CELLS // spec.horizon)
    sample = held_out[chosen]
    outcomes = values_at(table[spec.variables].to_numpy(np.float32), sample.rows, spec.leads)
    steps = step_numbers(table.index, spec.step_seconds)[sample.rows, None]
    found = {}
    runs = {}
    for index, variable in enumerate(spec.variables):
        if variable in guidance.runs:
            values = guidance.runs[variable].at(steps, spec.leads)
            verified = ~np.isnan(values.value + outcomes[..., index]).all(1)
            if is_enough(sample.rows[verified], spec):
                found[variable] = values
                runs[variable] = _run_statistics(values, outcomes[..., index], spec)
    if not runs:
        return None, held_out

    unfitted = Mos(guidance.origin, covers_year(sample.issued), runs, {})
    history = _history(unfitted, table, held_out.rows, guidance, spec)
    by_fold = [structs.replace(unfitted, equations={name: {} for name in spec.variables}) for _ in range(FOLDS + 1)]
    for index, variable in enumerate(spec.variables):
        errors = (outcomes[..., index] - sample.median[..., index]).astype(np.float32)
        for group in _groups(history, variable, sample, found, runs, fitting=True):
            cells = group.cells & ~np.isnan(errors)
            cells &= [is_enough(sample.rows[of_lead], spec) for of_lead in cells.T]
            if cells.any():
                fits = _fit(group._replace(cells=cells), np.where(cells, errors, 0), folds[chosen], sample.rows, spec)
                for mos, equations in zip(by_fold, fits, strict=True):
                    mos.equations[variable][group.kind] = equations
    corrected = [_apply(by_fold[fold], held_out[folds.held_out[fold]], history)[0] for fold in range(FOLDS)]
    return by_fold[FOLDS], Forecast.join(corrected)


def _history(mos: Mos, table: pd.DataFrame, rows: np.ndarray, guidance: Guidance, spec: FeatureSpec) -> GuidedHistory:
    offsets = {variable: runs.offset for variable, runs in mos.runs.items()}
    return GuidedHistory(table, rows, guidance.runs, spec, offsets, mos.seasonal)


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
            for group in _groups(history, variable, forecast[batch], found, mos.runs, fitting=False):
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
    *,
    fitting: bool,
) -> Iterator[_Group]:
    """Each set of inputs that has any cells. In `fitting`, late runs are left out and FRESH takes every other."""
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
        if fitting:
            direct &= found[variable].age <= runs[variable].oldest
        kinds[FULL] = (direct & inputs.has_errors, inputs.run + inputs.errors)
        kinds[FRESH] = (direct if fitting else direct & ~inputs.has_errors, inputs.run)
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
    count = np.count_nonzero(absent.all((1, 2)) | lacking.any((1, 2)) | (ages > 0))
    if not count:
        return []
    if len(forecast) > 1:
        cause = f"A run of {name} was late, short or missing for {count:,} of {len(forecast):,} forecasts"
        return [f"{cause}, which fall back on history with wider intervals."]
    if absent.all():
        cause = f"The guidance is missing: no run in {name} was available at the issue time and reaches past it"
        extent = ""
    elif ages[0]:
        age = Duration(seconds=int(ages[0]) * forecast.step.total_seconds())
        cause = f"The guidance is late: the run taken from {name} is {age} old"
        extent = " in part"
    else:
        labels = ", ".join(VARIABLES[forecast.variables[i]].label for i in np.flatnonzero(lacking[0].any(0)))
        first = forecast.lead_hours[lacking[0].any(1)][0]
        cause = f"The guidance in {name} lacks {labels}, first at {first:g} hours ahead"
        extent = " there"
    return [f"{cause}, so the forecast falls back on history{extent}, with wider intervals; update the guidance."]


def _run_statistics(found: RunValues, outcomes: np.ndarray, spec: FeatureSpec) -> RunStatistics:
    known = ~np.isnan(found.value)
    usual_age, high_age = _quantiles(found.age, known, [0.5, LATE_QUANTILE])
    oldest = np.ceil(LATE_FACTOR * high_age) + LATE_HOURS * spec.period // 24
    offset = float(np.nanmedian(outcomes - found.value))
    expected = known[known.any(1)].mean(0) >= EXPECTED_SHARE
    return RunStatistics(offset, usual_age.astype(np.int32), oldest.astype(np.int32), expected)


def _fit(group: _Group, errors: np.ndarray, folds: Folds, rows: np.ndarray, spec: FeatureSpec) -> list[MosEquations]:
    """The equations of each fold, and last those from all cases. `errors` are those of the forecast from history.

    Each lead blends the penalties that a fold's own cases bear out, and is used only if it beats history on them.
    """
    cells = group.cells

    def fold_sums(values: np.ndarray) -> np.ndarray:
        """Sums (fold, lead) over the cells that each fold is fitted on, and over nearby leads."""
        return smoothed(folds.fitted_sums(values * cells), spec.leads, -1)

    scaling = _scaling(group.median_inputs, cells)
    design = _design(group.median_inputs, scaling, spec)
    penalties = PENALTIES[:, None] * np.ones(design.shape[2])
    penalties[:, :2] = LEADING_PENALTIES
    equations = _fold_equations(design, errors, _huber_weights(design, errors, cells, penalties[1]), folds)
    candidates = np.array([_solve(equations, penalty) for penalty in penalties])
    losses = np.array([fold_sums(np.abs(errors - _held_out(design, one, folds))) for one in candidates]) + 1e-9
    merit = (losses.min(0) / losses) ** BLEND_SHARPNESS
    coefficients = (candidates * (merit / merit.sum(0))[..., None]).sum(0, dtype=np.float32)

    residuals = errors - _held_out(design, coefficients, folds)
    counts = fold_sums(np.ones_like(errors)) + 1e-9
    mae = np.stack([fold_sums(np.abs(residuals)) / counts, fold_sums(np.abs(errors)) / counts], 1).astype(np.float32)
    used = (mae[:, 0] < mae[:, 1]) & cells.any(0)
    widths, sides = _fit_width(group, residuals, folds, WIDTH_PENALTY_DAYS * len(rows) / spec.days_spanned(rows), spec)
    return [
        MosEquations(LeadRegression(scaling, coefficients[fold]), widths[fold], sides, mae[fold], used[fold])
        for fold in range(FOLDS + 1)
    ]


def _huber_weights(design: np.ndarray, errors: np.ndarray, cells: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """What each cell must count for, for least squares to give Huber's estimate, after two rounds of reweighting."""
    weights = cells.astype(np.float32)
    for _ in range(2):
        size = np.abs(errors - _combine(design, _solve([_equations(design, errors, weights)], penalty)[0]))
        weights = cells / (np.maximum(size, HUBER_THRESHOLD * _lead_means(size, cells)) + 1e-6)
        weights /= _lead_means(weights, cells) + 1e-9
    return weights


def _fit_width(
    group: _Group, residuals: np.ndarray, folds: Folds, penalty: float, spec: FeatureSpec
) -> tuple[list[LeadRegression], np.ndarray]:
    """Each fold's gamma regression of the size of the residuals, by three steps of Fisher scoring, and the sides."""
    cells = group.cells
    scaling = _scaling(group.width_inputs, cells)
    design = _design(group.width_inputs, scaling, spec)
    penalties = np.array([1e-3] + [penalty] * group.width_inputs.shape[2])
    size = np.abs(residuals) / group.width
    log_mean = np.log(_lead_means(size, cells) + 1e-4)
    logs = log_mean
    for _ in range(3):
        # The cap keeps one wild error from throwing a step off.
        working_response = logs - log_mean + np.minimum(size / np.exp(logs), 5) - 1
        coefficients = _solve(_fold_equations(design, working_response, cells, folds), penalties)
        coefficients[..., 0] += log_mean
        logs = _combine(design, coefficients[FOLDS]).clip(*LOG_WIDTH_BOUNDS)

    expected_size = group.width * np.exp(_held_out(design, coefficients, folds).clip(*LOG_WIDTH_BOUNDS))
    quantiles = np.abs(_quantiles(residuals / expected_size, cells, [1 - UPPER_LEVEL, UPPER_LEVEL]))
    counts = cells.sum(0).astype(float)
    sides = smoothed(quantiles * counts, spec.leads, 1) / (smoothed(counts, spec.leads, 0) + 1e-9)
    return [LeadRegression(scaling, of_fold) for of_fold in coefficients], sides.astype(np.float32)


def _predict(regression: LeadRegression, inputs: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    return _combine(_design(inputs, regression.scaling, spec), regression.coefficients)


def _scaling(inputs: np.ndarray, cells: np.ndarray) -> Scaling:
    """Each lead's scaling over its cells. An input that varies by under a thousandth is only rounding error."""
    counts = cells.sum(0)
    stride = max(int(counts[counts > 0].min()) // SCALING_CASES, 1)
    return Scaling.standard(np.where(cells[::stride, :, None], inputs[::stride], np.nan), least_size=1e-3)


def _design(inputs: np.ndarray, scaling: Scaling, spec: FeatureSpec) -> np.ndarray:
    """A constant and the standardised inputs, as (lead, case, 1 + input). All but the first input are clipped."""
    cases, leads, count = inputs.shape
    design = np.ones((leads, 1 + count, cases), np.float32).swapaxes(1, 2)
    design[..., 1:] = scaling.apply(inputs).swapaxes(0, 1)
    limit = spec.constants["guidance_limit"]
    np.clip(design[..., 2:], -limit, limit, out=design[..., 2:])
    return design


def _combine(design: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The predictions (case, lead) of coefficients (lead, input)."""
    return (design @ coefficients[..., None])[..., 0].T


def _held_out(design: np.ndarray, coefficients: np.ndarray, folds: Folds) -> np.ndarray:
    """Each case's prediction by the coefficients (fold, lead, input) of the fold that holds it out."""
    by_fold = design @ coefficients.transpose(1, 2, 0)
    return by_fold[:, np.arange(design.shape[1]), folds.held_out.argmax(0)].T


def _equations(design: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> NormalEquations:
    return NormalEquations.of(design, targets.T[..., None], weights.T)


def _fold_equations(
    design: np.ndarray, targets: np.ndarray, weights: np.ndarray, folds: Folds
) -> list[NormalEquations]:
    whole = _equations(design, targets, weights)
    left_out = folds.fitted[FOLDS] & ~folds.fitted
    return [whole - _equations(design[:, cases], targets[cases], weights[cases]) for cases in left_out]


def _solve(equations: list[NormalEquations], penalty: np.ndarray) -> np.ndarray:
    """Coefficients (fold, lead, input)."""
    return np.array([of_fold.solve(penalty)[..., 0] for of_fold in equations])


def _lead_means(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return ((values * cells).sum(0) / np.maximum(cells.sum(0), 1)).astype(np.float32)


def _quantiles(values: np.ndarray, cells: np.ndarray, levels: list[float]) -> np.ndarray:
    """Quantiles (level, lead) over each lead's cells, or zero where it has none."""
    return pd.DataFrame(np.where(cells, values, np.nan)).quantile(levels).fillna(0).to_numpy()
