"""Learning how a station differs from a numerical model's runs."""

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.cases import ahead
from weatherbp.features.spec import FeatureSpec
from weatherbp.guidance.runs import Found, Guidance, step_numbers
from weatherbp.models.forecast import Forecast
from weatherbp.models.splits import thin
from weatherbp.nn.losses import SPREAD_LEVEL
from weatherbp.postprocess import leadwise
from weatherbp.postprocess.crossfit import FOLDS, Parts, days_of, enough, has_seasons, over_leads
from weatherbp.postprocess.learnt import Correction, Habit, Linear, Numerical
from weatherbp.postprocess.mos_inputs import covered
from weatherbp.postprocess.numerical import LOG_WIDTHS, Group, apply, groups, history_of

PENALTIES = np.array([1.0, 10.0, 100.0, 1000.0])  # in cases' worth of each input's variance
KEENNESS = 100  # a penalty whose held-out error is 1% above the best has 1/e of its weight
WIDTH_PENALTY = 30.0  # in days' worth
HUBER = 1.3  # of the mean absolute error, beyond which an error counts by its size and not by its square
FITTED_CELLS = 200_000  # cases × leads
EXPECTED = 0.9  # a lead that this share of training's runs reached is missed when a run does not


def fit_numerical(
    held_out: Forecast, table: pd.DataFrame, guidance: Guidance, spec: FeatureSpec
) -> tuple[Numerical | None, Forecast]:
    """From forecasts that were not fitted on their own cases; and those forecasts, corrected in the same way."""
    usable = covered(guidance.runs, table, spec)[held_out.rows]
    parts = Parts.of(held_out.rows, usable, spec)
    chosen = thin(np.flatnonzero(usable), FITTED_CELLS // spec.horizon)
    some = held_out[chosen]
    outcomes = ahead(table[spec.variables].to_numpy(np.float32), some.rows, spec.leads)
    steps = step_numbers(table.index, spec.step_seconds)[some.rows, None]
    found, habits = {}, {}
    for index, variable in enumerate(spec.variables):
        if variable in guidance.runs:
            runs = guidance.runs[variable].at(steps, spec.leads)
            if enough(some.rows[~np.isnan(runs.value + outcomes[..., index]).all(1)], spec):
                found[variable], habits[variable] = runs, _habit(runs, outcomes[..., index], spec)
    if not habits:
        return None, held_out
    blank = Numerical(guidance.origin, has_seasons(some.issued), habits, {})
    history = history_of(blank, table, held_out.rows, guidance, spec)

    models = [structs.replace(blank, corrections={name: {} for name in spec.variables}) for _ in range(FOLDS + 1)]
    for index, variable in enumerate(spec.variables):
        errors = (outcomes[..., index] - some.median[..., index]).T.astype(np.float32)
        for group in groups(history, variable, some, found, habits, fitting=True):
            cells = group.cells & ~np.isnan(errors)
            cells &= np.array([enough(some.rows[own], spec) for own in cells])[:, None]
            if cells.any():
                fits = _fit(group._replace(cells=cells), np.where(cells, errors, 0), parts[chosen], some.rows, spec)
                for model, correction in zip(models, fits, strict=True):
                    model.corrections[variable][group.kind] = correction
    joined = Forecast.join([apply(models[k], held_out[parts.scored[k]], history)[0] for k in range(FOLDS)])
    return models[FOLDS], joined[np.argsort(joined.rows)]


def _habit(found: Found, outcomes: np.ndarray, spec: FeatureSpec) -> Habit:
    known = ~np.isnan(found.value)
    ages = pd.DataFrame(np.where(known, found.age, np.nan)).quantile([0.5, 0.8]).fillna(0).to_numpy()
    oldest = np.ceil(1.25 * ages[1]) + spec.period // 12
    offset = float(np.nanmedian(outcomes - found.value))
    return Habit(offset, ages[0].astype(np.int32), oldest.astype(np.int32), known[known.any(1)].mean(0) >= EXPECTED)


def _fit(group: Group, errors: np.ndarray, parts: Parts, rows: np.ndarray, spec: FeatureSpec) -> list[Correction]:
    """A correction for each fold, then one from all cases. `errors` (lead, case) are those from history.

    Each lead blends the penalties that the other folds bear out, and is used only if it beats history there.
    """
    cells = group.cells

    def per_fold(values: np.ndarray) -> np.ndarray:
        """(fold, ..., lead) sums over the other folds' cells, and over nearby leads."""
        return over_leads(parts.from_others(np.moveaxis(values * cells, -1, 0)), spec.leads, -1)

    centre, size = leadwise.scales(group.inputs, cells)
    design = leadwise.standardise(group.inputs, centre, size)
    penalties = PENALTIES[:, None] * np.ones(design.shape[1])
    penalties[:, :2] = 0.01, 0.1  # the intercept and the run are hardly shrunk
    fits = leadwise.ridges(design, errors, _huber_counts(design, errors, cells, penalties[1]), parts, penalties)
    tried = per_fold(np.abs(errors - leadwise.crossed(design, fits, parts))) + 1e-9
    merit = (tried.min(1, keepdims=True) / tried) ** KEENNESS
    weights = (fits * (merit / merit.sum(1, keepdims=True))[..., None]).sum(1, keepdims=True, dtype=np.float32)
    left = errors - leadwise.crossed(design, weights, parts)[0]
    miss = np.stack([per_fold(np.abs(part)) for part in (left, errors)], 1) / (per_fold(cells * 1.0)[:, None] + 1e-9)
    used = (miss[:, 0] < miss[:, 1]) & cells.any(1)
    widths, sides = _fit_width(group, left, parts, WIDTH_PENALTY * len(rows) / days_of(rows, spec), spec)
    return [
        Correction(Linear(centre, size, weights[k, 0]), widths[k], sides, miss[k].astype(np.float32), used[k])
        for k in range(FOLDS + 1)
    ]


def _huber_counts(design: np.ndarray, errors: np.ndarray, cells: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """What each cell must count for, for least squares to give Huber's estimate: two rounds of reweighting."""
    counts = cells * np.float32(1)
    for _ in range(2):
        size = np.abs(errors - leadwise.combine(leadwise.ridge(design, errors, counts, penalty), design))
        counts = cells / (np.maximum(size, HUBER * _mean(size, cells)) + 1e-6)
        counts /= _mean(counts, cells) + 1e-9
    return counts


def _fit_width(
    group: Group, left: np.ndarray, parts: Parts, penalty: float, spec: FeatureSpec
) -> tuple[list[Linear], np.ndarray]:
    """Each fold's gamma regression of the size of the errors that are `left`, by Fisher scoring; and the sides."""
    cells, (centre, size) = group.cells, leadwise.scales(group.doubt, group.cells)
    design, relative = leadwise.standardise(group.doubt, centre, size), np.abs(left) / group.width
    penalties = np.array([[1e-3] + [penalty] * group.doubt.shape[1]])
    logs = level = np.log(_mean(relative, cells) + 1e-4)
    for _ in range(3):
        targets = logs - level + np.minimum(relative / np.exp(logs), 5) - 1
        slopes = leadwise.ridges(design, targets, cells, parts, penalties)
        slopes[..., 0] += level[:, 0]
        logs = leadwise.combine(slopes[FOLDS, 0], design).clip(*LOG_WIDTHS)
    standard = left / group.width / np.exp(leadwise.crossed(design, slopes, parts)[0].clip(*LOG_WIDTHS))
    found = pd.DataFrame(np.where(cells, standard, np.nan).T).quantile([1 - SPREAD_LEVEL, SPREAD_LEVEL])
    count = cells.sum(1).astype(float)
    sides = over_leads(found.fillna(0).abs().to_numpy() * count, spec.leads, 1)
    sides /= over_leads(count, spec.leads, 0) + 1e-9
    return [Linear(centre, size, own[0]) for own in slopes], sides.astype(np.float32)


def _mean(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """(lead, 1): over each lead's cells."""
    return ((values * cells).sum(1, keepdims=True) / np.maximum(cells.sum(1, keepdims=True), 1)).astype(np.float32)
