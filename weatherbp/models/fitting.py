"""Cross-fitting an ensemble, which gives a forecaster and out-of-sample forecasts from one round of training.

Each member is fitted without one fold of the record, and then forecasts it. So every row trains most members, and has
a forecast from one that never saw it. The errors of those forecasts set the blend and train the spread.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.forecaster import BATCH, Forecaster
from weatherbp.models.methods import Method, Split, method_named
from weatherbp.models.methods.references import Climatology
from weatherbp.models.rain import RainProbability
from weatherbp.models.spread import Spread, Width, shrinkage
from weatherbp.parallel import Mapper, threads
from weatherbp.settings import Settings
from weatherbp.splits import assign_folds, purge, subsample
from weatherbp.variables import RAIN

LEAST_CASES = 16  # With fewer, a fold would have too few to measure an error on.
BLOCK_DAYS = 26  # This is long beside a spell of weather, short beside a season, and out of step with the year.
LEAST_FOLDS = 4  # A smaller ensemble still leaves out only a quarter for each member.

# The pretrained model's weight in the blend is shrunk towards what a record of that length usually gives it. These four
# were tuned on the benchmark stations' training years, cut to several lengths.
LEAST_USUAL_SHARE = 0.12  # Its usual weight beside a very long record.
HALF_SHARE_DAYS = 170  # With so long a record, its usual weight has fallen half-way from 1 to that.
SHARE_PRIOR_DAYS = 510  # The days of errors that the usual weight counts for.
ENSEMBLE_DISCOUNT = 0.75  # The errors are single members', and the ensemble's mean leaves it less to add.
SMOOTHING_KNOTS = 5  # The weight is smoothed over about this many knots.

Progress = Callable[[int, int], None]  # It is told the epochs done, and the most that there can be.


@dataclass(frozen=True)
class Recipe:
    """What differs between fitting one station and a pool of them.

    The numbers are the most cases that each stage takes, spread over the record, which bounds time and memory.
    """

    member_cases: int = 150_000
    error_cases: int = 16_384
    small_network_cases: int = 8192
    calibration_cases: int = 6000
    shrink_spread: bool = True
    keep_climatology: bool = True


ONE_STATION = Recipe()


@dataclass(frozen=True)
class CrossFit:
    """A forecaster, with a sample of `cases` and which of its parts were fitted without each.

    `folds` give the number of that member, and of the one of `climatologies` that was fitted like it. `halves` give
    the number of the one of `without_half` whose blend, spread and rain were fitted on the other half.
    """

    forecaster: Forecaster
    without_half: list[Forecaster]
    climatologies: list[Climatology]
    cases: Cases
    folds: np.ndarray
    halves: np.ndarray

    def held_out(self, cases: Cases, folds: np.ndarray, halves: np.ndarray) -> Forecast:
        """Out-of-sample forecasts, each from the parts of the forecaster that its fold and half name."""
        parts = []
        for fold, half in np.unique(np.column_stack([folds, halves]), axis=0):
            forecaster = structs.replace(
                self.without_half[half], members=[self.forecaster.members[fold]], climatology=self.climatologies[fold]
            )
            parts.append(forecaster.forecast(cases[(folds == fold) & (halves == half)]))
        # A forecast has one shape of errors. Its 10 and 90% quantiles do not depend on it.
        return replace(Forecast.join(parts), shape=self.forecaster.spread.shape)

    def held_out_climatology(self) -> np.ndarray:
        """Climatology's out-of-sample medians (case, lead, variable) for `cases`."""
        spec = self.forecaster.spec
        predictors = [partial(climatology.predict, leads=spec.leads) for climatology in self.climatologies]
        return bounded(_by_fold(self.cases, self.folds, predictors), spec.variables)


def cross_fit(
    table: pd.DataFrame,
    spec: FeatureSpec,
    settings: Settings,
    pretrained: Forecaster | None = None,
    *,
    rows: np.ndarray | None = None,
    blocks: np.ndarray | None = None,
    recipe: Recipe = ONE_STATION,
    progress: Progress | None = None,
) -> CrossFit:
    """Fit to forecasts issued at `rows`, or at every observation. `blocks` can number the block of each table row."""
    rows = issue_rows(table, spec) if rows is None else rows
    if len(rows) < LEAST_CASES:
        raise DataError(f"Only {len(rows)} observations are left to fit on; give more data or use fewer folds.")
    rows = subsample(rows, recipe.member_cases)
    cases = Cases.at(table, rows, spec)
    days = cases.days
    ensemble_size = settings.network.members
    fold_count = max(ensemble_size, LEAST_FOLDS)
    folds = assign_folds(len(cases), fold_count, days / BLOCK_DAYS) if blocks is None else blocks[rows] % fold_count

    with threads(settings.jobs) as mapper:
        members, climatologies, errors = _fit_members(cases, folds, settings, progress, mapper)
        sample = subsample(np.flatnonzero(folds < ensemble_size), recipe.error_cases)
        cases = cases[sample]
        errors = errors[sample]
        folds = folds[sample]

        halves = folds % 2 if ensemble_size > 1 else assign_folds(len(cases), 2)
        others = [_purged(cases, halves == half) for half in range(2)]

        shares: list[np.ndarray | None] = [None] * 3  # without the first half, without the second, and with both
        if pretrained:
            cases = pretrained.annotate(cases, mapper)
            their_median = bounded(cases.baseline(spec.knots) + cases.pretrained_correction, spec.variables)
            their_errors = cases.outcomes(spec.knots) - their_median
            found = [pretrained_share(errors[part], their_errors[part], days) for part in (*others, slice(None))]
            errors += np.array(found)[halves] * (their_errors - errors)
            shares = list(found)
        widths, rain = _fit_small_networks(cases, errors, others, settings, recipe, mapper)

    sample = subsample(np.arange(len(cases)), recipe.calibration_cases)
    cases = cases[sample]
    errors = errors[sample]
    halves = halves[sample]
    held_out_widths = _by_fold(cases, halves, [width.predict for width in widths])
    climatology = replace(climatologies[0], weights=np.mean([one.weights for one in climatologies], axis=0))

    def assemble(networks: slice, calibration: np.ndarray | slice, share: np.ndarray | None) -> Forecaster:
        spread = Spread.calibrated(
            widths[networks], cases[calibration], errors[calibration], held_out_widths[calibration]
        )
        kept = climatology if recipe.keep_climatology else None
        return Forecaster(spec, members, spread, kept, rain[networks], pretrained, share)

    without_half = [assemble(slice(half, half + 1), halves != half, shares[half]) for half in range(2)]
    whole = assemble(slice(None), slice(None), shares[2])
    return CrossFit(whole, without_half, climatologies, cases, folds[sample], halves)


def pretrained_share(own: np.ndarray, theirs: np.ndarray, days: float) -> np.ndarray:
    """The pretrained model's weight (knot, variable) in the blend, from each model's errors (case, knot, variable).

    It is the least-squares weight, smoothed over leads and shrunk towards the usual one for so many days of record.
    """
    difference = np.nan_to_num(own - theirs)
    found = (np.nan_to_num(own) * difference).sum(0) / (np.square(difference).sum(0) + 1e-9)
    places = np.arange(len(found))
    kernel = np.exp(-np.square((places[:, None] - places) / SMOOTHING_KNOTS))
    found = (kernel @ found / kernel.sum(1, keepdims=True)).clip(0, 1)
    found *= ENSEMBLE_DISCOUNT + (1 - ENSEMBLE_DISCOUNT) * found
    usual = LEAST_USUAL_SHARE + (1 - LEAST_USUAL_SHARE) * HALF_SHARE_DAYS / (HALF_SHARE_DAYS + days)
    return (usual + shrinkage(days, SHARE_PRIOR_DAYS) * (found - usual)).astype(np.float32)


def _fit_members(
    cases: Cases, folds: np.ndarray, settings: Settings, progress: Progress | None, mapper: Mapper
) -> tuple[list[Method], list[Climatology], np.ndarray]:
    """The members, a climatology fitted like each, and each case's error at the knots by the one that left it out."""
    spec = cases.spec
    fit_member = method_named(settings.method).fitter(cases, settings)
    fit_climatology = Climatology.fitter(cases, settings)
    errors = cases.outcomes(spec.knots)
    epochs = count(1)

    def on_epoch() -> None:
        if progress:
            progress(next(epochs), settings.network.members * settings.training.epochs)

    def fit(number: int) -> tuple[Method, Climatology]:
        held_out = folds == number
        split = Split(_purged(cases, held_out), np.flatnonzero(held_out), (settings.seed, 0, number), on_epoch)
        member = fit_member(split)
        for batch in np.array_split(split.held_out, len(split.held_out) // BATCH + 1):
            errors[batch] -= bounded(member.predict(cases[batch], spec.knots), spec.variables)
        return member, fit_climatology(split)

    members, climatologies = zip(*mapper(fit, range(settings.network.members)), strict=True)
    return list(members), list(climatologies), errors


def _fit_small_networks(
    cases: Cases, errors: np.ndarray, others: list[np.ndarray], settings: Settings, recipe: Recipe, mapper: Mapper
) -> tuple[list[Width], list[RainProbability]]:
    """The networks for width and rain, each fitted twice without one half, so that they too have held-out cases."""
    splits = [
        Split(subsample(fitted, recipe.small_network_cases), fitted[:0], (settings.seed, 1, half))
        for half, fitted in enumerate(others)
    ]
    fitters: list[Callable[[Split], Any]] = [Width.fitter(cases, errors, shrink=recipe.shrink_spread)]
    if RAIN in cases.spec.covariates:
        fitters.append(RainProbability.fitter(cases, settings.rain_at_least))
    networks = list(mapper(lambda job: job(), [partial(fit, split) for fit in fitters for split in splits]))
    return networks[:2], networks[2:]


def _purged(cases: Cases, held_out: np.ndarray) -> np.ndarray:
    """The positions of the cases that share no target with a held-out one."""
    return np.flatnonzero(purge(cases.rows, held_out, cases.spec.horizon, keep_half=True))


def _by_fold(cases: Cases, folds: np.ndarray, predictors: Sequence[Callable[[Cases], np.ndarray]]) -> np.ndarray:
    """For each case, the result of the predictor that has its fold's number."""
    results = {fold: predictors[fold](cases[folds == fold]) for fold in np.unique(folds)}
    whole = np.empty((len(cases), *results[folds[0]].shape[1:]), np.float32)
    for fold, result in results.items():
        whole[folds == fold] = result
    return whole
