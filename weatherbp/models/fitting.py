"""Fitting a forecaster, and the held-out forecasts that come with it.

The record is cut into blocks, dealt in turn to the members. Each member is fitted without its own blocks and then
forecasts them. So every row trains most members, and has a forecast from one that never saw it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models import rain, references, uncertainty
from weatherbp.models.blending import parent_share
from weatherbp.models.forecast import Forecast
from weatherbp.models.forecaster import BATCH, Forecaster, bounded, prepare
from weatherbp.models.method import Split
from weatherbp.models.methods import FITTERS
from weatherbp.models.rain import Rain
from weatherbp.models.references import Climatology
from weatherbp.models.splits import apart, by_part, deal, thin
from weatherbp.models.uncertainty import Width
from weatherbp.parallel import Mapper, threads
from weatherbp.settings import Settings
from weatherbp.variables import RAIN

LEAST_CASES = 16
MOST_CASES = 150_000  # spread over a longer record, which bounds time and memory
HELD_OUT_CASES = 6000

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


def issue_rows(table: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """The positions at which at least one forecast variable was observed."""
    return np.flatnonzero(table.reindex(columns=spec.variables).notna().to_numpy().any(axis=1))


def fit_forecaster(
    table: pd.DataFrame,
    spec: FeatureSpec,
    settings: Settings,
    parent: Forecaster | None = None,
    *,
    rows: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Fitting:
    """Fit to forecasts issued at `rows`, or at every observation. `blocks` numbers each row's block."""
    rows = issue_rows(table, spec) if rows is None else rows
    if len(rows) < LEAST_CASES:
        raise DataError(f"Only {len(rows)} observations are left to fit on; give more data or use fewer folds.")
    rows = rows if spec.pooled else thin(rows, MOST_CASES)
    cases, members = prepare(table, rows, spec), settings.network.members
    offset, days, folds = rows[0] - cases.rows[0], cases.days, deal(cases, members, blocks)
    with threads(settings.jobs) as mapper:
        methods, normals, errors = _fit_members(cases, folds, settings, progress, mapper)

        # A sample of the members' held-out errors sets the parent's share, and then trains the width.
        known = np.flatnonzero(folds < members)
        known = known if spec.pooled else thin(known, 2 * uncertainty.MOST_CASES)
        cases, errors, folds, share = cases[known], errors[known], folds[known], None
        if parent:
            cases = parent.advise(cases, mapper)
            advised = bounded(cases.baseline(spec.knots) + cases.shift, spec.variables)
            theirs = cases.outcomes(spec.knots) - advised
            share = parent_share(errors, theirs, days)
            errors += share * (theirs - errors)
        halves = folds % 2 if members > 1 else np.arange(len(cases)) * 2 // len(cases)
        widths, rains = _fit_halves(cases, errors, halves, settings, mapper)

    scored = thin(np.arange(len(cases)), HELD_OUT_CASES * (10 if spec.pooled else 1))
    cases, errors, folds, halves = cases[scored], errors[scored], folds[scored], halves[scored]
    width = by_part(cases, halves, [half.predict for half in widths])
    spread = uncertainty.calibrate(widths, cases, errors, width)
    climatology = None if spec.pooled else Climatology(np.mean([normal.weights for normal in normals], axis=0))
    forecaster = Forecaster(spec, methods, spread, climatology, rains, parent, share)

    def at_leads(parts: np.ndarray, models: Sequence[Any]) -> np.ndarray:
        return by_part(cases, parts, [partial(model.predict, leads=spec.leads) for model in models])

    alone = [structs.replace(forecaster, members=[method]).median for method in methods]
    width = interpolate(np.maximum(width * spread.factor, uncertainty.LEAST_WIDTH), spec.knots, spec.leads)
    held_out = Forecast(
        issued=cases.history.times[cases.rows],
        rows=cases.rows + offset,
        step=pd.Timedelta(seconds=spec.step_seconds),
        variables=spec.variables,
        median=bounded(by_part(cases, folds, alone), spec.variables),
        below=width[..., 0],
        above=width[..., 1],
        shape=spread.shape,
        rain=at_leads(halves, rains) if rains else None,
    )
    return Fitting(forecaster, held_out, folds, bounded(at_leads(folds, normals), spec.variables), cases)


def _fit_members(
    cases: Cases, folds: np.ndarray, settings: Settings, progress: Progress | None, mapper: Mapper
) -> tuple[list[Any], list[Climatology], np.ndarray]:
    """The members, a climatology fitted like each, and each case's error at the knots by the one that left it out."""
    spec, members, epochs = cases.spec, settings.network.members, count(1)
    tick = (lambda: progress(next(epochs), members * settings.training.epochs)) if progress else None
    fit, fit_normal = FITTERS[settings.method](cases, settings), references.climatology(cases, settings)
    errors = cases.outcomes(spec.knots)

    def member(number: int) -> tuple[Any, Climatology]:
        split = Split(*apart(cases, folds == number), (settings.seed, 0, number), tick)
        method = fit(split)
        for part in np.array_split(split.held_out, len(split.held_out) // BATCH + 1):
            errors[part] -= bounded(method.predict(cases[part], spec.knots), spec.variables)
        return method, fit_normal(split)

    methods, normals = map(list, zip(*mapper(member, range(members)), strict=True))
    return methods, normals, errors


def _fit_halves(
    cases: Cases, errors: np.ndarray, halves: np.ndarray, settings: Settings, mapper: Mapper
) -> tuple[list[Width], list[Rain]]:
    """The small networks, each fitted twice without one half, so that they too have held-out forecasts."""
    sides = [Split(*apart(cases, halves == k), (settings.seed, 1, k)) for k in range(2)]
    fitters: list[Any] = [uncertainty.fitter(cases, errors)]
    if RAIN in cases.spec.drivers:
        fitters.append(rain.fitter(cases, settings.rain_at_least))
    small = list(mapper(lambda job: job(), [partial(fit, side) for fit in fitters for side in sides]))
    return small[:2], small[2:]
