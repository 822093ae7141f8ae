"""Fitting a forecaster, and the held-out forecasts that come with it.

The record is cut into blocks, dealt in turn to the members. Each member is fitted without its own blocks and then
forecasts them. So every row trains most members, and has a forecast from one that never saw it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases
from weatherbp.features.layout import Layout, interpolate
from weatherbp.forecasting import rain, references, uncertainty
from weatherbp.forecasting.forecast import Forecast
from weatherbp.forecasting.forecaster import BATCH, Forecaster, bounded, prepare
from weatherbp.forecasting.method import Split
from weatherbp.forecasting.methods import FITTERS
from weatherbp.forecasting.uncertainty import thin
from weatherbp.parallel import in_threads
from weatherbp.settings import Settings
from weatherbp.variables import RAIN

BLOCK_DAYS = 26  # long beside a spell of weather, short beside a season, and out of step with the year
LEAST_FOLDS = 4  # a smaller ensemble still leaves out only a quarter each
LEAST_CASES = 16
HELD_OUT_CASES = 6000
LEAST_SHARE = 0.15  # that the parent usually earns beside a long record
SHARE_DAYS = 170  # of record, by which its usual share has fallen half-way to that

Progress = Callable[[int, int], None]  # epochs done, and the most that there can be


@dataclass(frozen=True)
class Fitting:
    """`held_out` has forecasts for some of the cases, each from the one member that was not fitted on it.

    `folds` gives that member's number for each, `climatology` that reference's forecast fitted in the same way,
    and `cases` what they were made from.
    """

    forecaster: Forecaster
    held_out: Forecast
    folds: np.ndarray
    climatology: np.ndarray
    cases: Cases


def issue_rows(table: pd.DataFrame, layout: Layout) -> np.ndarray:
    """The positions at which at least one forecast variable was observed."""
    return np.flatnonzero(table.reindex(columns=layout.variables).notna().to_numpy().any(axis=1))


def fit_forecaster(
    table: pd.DataFrame,
    layout: Layout,
    settings: Settings,
    parent: Forecaster | None = None,
    *,
    rows: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Fitting:
    """Fit to forecasts issued at `rows`, or at every observation. `blocks` numbers each row's block."""
    rows = issue_rows(table, layout) if rows is None else rows
    if len(rows) < LEAST_CASES:
        raise DataError(f"Only {len(rows)} observations are left to fit on; give more data or use fewer folds.")
    cases, knots = prepare(table, rows, layout, None), layout.knots
    members, fold_count = settings.network.members, max(settings.network.members, LEAST_FOLDS)
    if blocks is None:
        rounds = max(round(len(rows) / (BLOCK_DAYS * layout.period * fold_count)), 1)
        blocks = np.arange(len(rows)) * (rounds * fold_count) // len(rows)
    folds = blocks % fold_count

    epochs = count(1)
    tick = (lambda: progress(next(epochs), members * settings.training.epochs)) if progress else None
    splits = [Split(*_apart(cases, folds == k), (settings.seed, 0, k), tick) for k in range(members)]
    fit, fit_normal = FITTERS[settings.method](cases, settings), references.climatology(cases, settings)
    errors = cases.outcomes(knots)

    def member(split: Split) -> Any:
        method = fit(split)
        for part in np.array_split(split.held_out, len(split.held_out) // BATCH + 1):
            errors[part] -= bounded(method.predict(cases[part], knots), layout.variables)
        return method, fit_normal(split)

    methods, normals = zip(*in_threads(member, splits, settings.jobs), strict=True)

    # The members' errors now train the width, in two halves so that it too is calibrated out of sample.
    known = np.flatnonzero(folds < members)
    known = known if layout.pooled else thin(known, 2 * uncertainty.MOST_CASES)
    cases, errors, folds = cases[known], errors[known], folds[known]
    share = None
    if parent:
        cases = parent.advise(cases)
        theirs = cases.outcomes(knots) - bounded(cases.baseline(knots) + cases.shift, layout.variables)
        share = parent_share(errors, theirs, len(rows) / layout.period)
        errors += share * (theirs - errors)
    halves = folds % 2 if members > 1 else np.arange(len(cases)) * 2 // len(cases)
    sides = [Split(*_apart(cases, halves == k), (settings.seed, 1, k)) for k in range(2)]
    fitters: list[Any] = [uncertainty.fitter(cases, errors)]
    if RAIN in layout.drivers:
        fitters.append(rain.fitter(cases, settings.rain_at_least))
    small = in_threads(lambda job: job(), [partial(f, side) for f in fitters for side in sides], settings.jobs)
    widths, rains = small[:2], small[2:]

    scored = thin(np.arange(len(cases)), HELD_OUT_CASES * (10 if layout.pooled else 1))
    everything = Split(np.arange(len(rows)), rows[:0])
    cases, errors, folds, halves = cases[scored], errors[scored], folds[scored], halves[scored]
    width = _by_part(cases, halves, [model.predict for model in widths])
    spread = uncertainty.calibrate(widths, cases, errors, width)
    climatology = None if layout.pooled else fit_normal(everything)
    forecaster = Forecaster(layout, list(methods), spread, climatology, rains, parent, share)

    def at_leads(parts: np.ndarray, models: Any) -> np.ndarray:
        return _by_part(cases, parts, [partial(model.predict, leads=layout.leads) for model in models])

    alone = [structs.replace(forecaster, members=[method]) for method in methods]
    width = interpolate(np.maximum(width * spread.factor, uncertainty.LEAST_WIDTH), knots, layout.leads)
    held_out = Forecast(
        issued=cases.history.times[cases.rows],
        rows=rows[known][scored],
        step=pd.Timedelta(seconds=layout.step_seconds),
        variables=layout.variables,
        median=bounded(_by_part(cases, folds, [one.median for one in alone]), layout.variables),
        below=width[..., 0],
        above=width[..., 1],
        shape=spread.shape,
        rain=at_leads(halves, rains) if rains else None,
    )
    return Fitting(forecaster, held_out, folds, bounded(at_leads(folds, normals), layout.variables), cases)


def parent_share(own: np.ndarray, theirs: np.ndarray, days: float) -> np.ndarray:
    """(knot, variable): the parent's weight in the blend, from both one's held-out errors (case, knot, variable).

    It is the least-squares weight, smoothed over leads and drawn towards what a record of this length usually earns.
    """
    usual = LEAST_SHARE + (1 - LEAST_SHARE) * SHARE_DAYS / (SHARE_DAYS + days)
    apart = np.nan_to_num(own - theirs)
    found = (np.nan_to_num(own) * apart).sum(0) / (np.square(apart).sum(0) + 1e-9)
    places = np.arange(len(found))
    near = np.exp(-np.square((places[:, None] - places) / 5))
    trust = days / (days + 3 * SHARE_DAYS)
    return (usual + trust * (near @ found / near.sum(1, keepdims=True) - usual)).clip(0, 1).astype(np.float32)


def _apart(cases: Cases, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the cases that share no target with a held one, and those of the held ones.

    Where the horizon is so long beside the record that too few are left, the gap shrinks.
    """
    rows, held_rows = cases.rows, np.concatenate([[-np.inf], cases.rows[held], [np.inf]])
    after = np.searchsorted(held_rows, rows)
    distance = np.minimum(held_rows[after] - rows, rows - held_rows[after - 1])
    gap = min(cases.layout.horizon, max(np.median(distance[~held]), 1))
    return np.flatnonzero(distance >= gap), np.flatnonzero(held)


def _by_part(cases: Cases, parts: np.ndarray, functions: list[Callable[[Cases], np.ndarray]]) -> np.ndarray:
    """For each case, the result of the function that `parts` names for it."""
    results = {k: functions[k](cases[parts == k]) for k in np.unique(parts)}
    whole = np.empty((len(cases), *results[parts[0]].shape[1:]), np.float32)
    for k, result in results.items():
        whole[parts == k] = result
    return whole
