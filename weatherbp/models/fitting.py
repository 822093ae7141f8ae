"""Cross-fitting an ensemble, which gives a forecaster and out-of-sample forecasts from one round of training.

Each member is fitted without one fold of the record, and then forecasts it. So every row trains most members, and has
a forecast from one that never saw it. The errors of those forecasts set the blend and train the spread.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import FeatureSpec
from weatherbp.models import rain
from weatherbp.models.direction import DirectionNetwork
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.forecaster import BATCH, Forecaster
from weatherbp.models.methods import Method, Split, method_named
from weatherbp.models.methods.references import Climatology
from weatherbp.models.spread import Spread, Width, scenario_cases, shrinkage
from weatherbp.parallel import Mapper, threads
from weatherbp.settings import Settings
from weatherbp.splits import assign_folds, purge, subsample
from weatherbp.variables import RAIN, WIND_DIRECTION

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


class _Member(NamedTuple):
    """All that is fitted without one fold. Rain and direction are lists of one network, or of none."""

    method: Method
    climatology: Climatology
    rain: list[rain.RainNetwork]
    direction: list[DirectionNetwork]


@dataclass(frozen=True)
class HeldOut:
    """Cases, each with the number of the member that left it out, and the half of the calibration that it lies in.

    `errors` (case, knot, variable) are that member's, observed minus forecast.
    """

    cases: Cases
    folds: np.ndarray
    halves: np.ndarray
    errors: np.ndarray

    def __getitem__(self, which: np.ndarray) -> "HeldOut":
        return HeldOut(self.cases[which], self.folds[which], self.halves[which], self.errors[which])

    def without_half(self, half: int) -> np.ndarray:
        return _purged(self.cases, self.halves == half)


@dataclass(frozen=True)
class CrossFit:
    """A forecaster, the parts that it was made from, and a `sample` of the cases that those parts left out.

    Each of `without_half` has its blend and its spread from the other half of the cases.
    """

    forecaster: Forecaster
    members: list[_Member]
    without_half: list[Forecaster]
    sample: HeldOut

    def held_out(self, cases: Cases, folds: np.ndarray, halves: np.ndarray) -> Forecast:
        """Out-of-sample forecasts, each from the parts of the forecaster that its fold and half name."""
        parts = []
        for fold, half in np.unique(np.column_stack([folds, halves]), axis=0):
            method, climatology, rain_networks, direction = self.members[fold]
            forecaster = structs.replace(
                self.without_half[half],
                members=[method],
                climatology=climatology,
                rain=rain_networks,
                direction=direction,
            )
            parts.append(forecaster.forecast(cases[(folds == fold) & (halves == half)]))
        # A forecast has one shape of errors. Its 10 and 90% quantiles do not depend on it.
        return replace(Forecast.join(parts), shape=self.forecaster.spread.shape)

    def held_out_climatology(self) -> np.ndarray:
        """Climatology's out-of-sample medians (case, lead, variable) for the sample."""
        spec = self.forecaster.spec
        predictors = [partial(member.climatology.predict, leads=spec.leads) for member in self.members]
        return bounded(_by_fold(self.sample.cases, self.sample.folds, predictors), spec.variables)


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
    fold_count = max(settings.network.members, LEAST_FOLDS)
    folds = assign_folds(len(cases), fold_count, days / BLOCK_DAYS) if blocks is None else blocks[rows] % fold_count

    with threads(settings.jobs) as mapper:
        members, errors = _fit_members(cases, folds, settings, progress, mapper)
        chosen = subsample(np.flatnonzero(folds < len(members)), recipe.error_cases)
        halves = folds[chosen] % 2 if len(members) > 1 else assign_folds(len(chosen), 2)
        held_out = HeldOut(cases[chosen], folds[chosen], halves, errors[chosen])
        del cases, errors
        shares: Sequence[np.ndarray | None] = [None] * 3
        if pretrained:
            held_out, shares = _blend(held_out, pretrained, days, mapper)
        widths = _fit_widths(held_out, settings.seed, recipe, mapper)

    sample = held_out[subsample(np.arange(len(held_out.cases)), recipe.calibration_cases)]
    sample_widths = np.empty((*sample.errors.shape, 2), np.float32)
    if widths:
        sample_widths = _by_fold(sample.cases, sample.halves, [width.predict for width in widths])
    climatology = replace(members[0].climatology, weights=np.mean([one.climatology.weights for one in members], axis=0))
    whole = Forecaster(
        spec=spec,
        members=[member.method for member in members],
        spread=Spread.calibrated(widths, sample.cases, sample.errors, sample_widths),
        climatology=climatology if recipe.keep_climatology else None,
        rain=[network for member in members for network in member.rain],
        direction=[network for member in members for network in member.direction],
        pretrained=pretrained,
        pretrained_share=shares[2],
    )
    if whole.rain:
        whole = _with_calibrated_rain(whole, sample, settings)
    without_half = []
    for half in range(2):
        other = sample.halves != half
        spread = Spread.calibrated(
            widths[half : half + 1], sample.cases[other], sample.errors[other], sample_widths[other]
        )
        without_half.append(structs.replace(whole, spread=spread, pretrained_share=shares[half]))
    return CrossFit(whole, members, without_half, sample)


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
) -> tuple[list[_Member], np.ndarray]:
    """The members, and each case's error at the knots by the one that left it out."""
    spec = cases.spec
    fit_method = method_named(settings.method).fitter(cases, settings)
    fit_climatology = Climatology.fitter(cases, settings)
    fit_rain = fit_direction = None
    if RAIN in spec.other_targets:
        fit_rain = rain.RainNetwork.fitter(cases, rain.rain_targets(cases, settings.rain_at_least))
    if WIND_DIRECTION in spec.other_targets:
        fit_direction = DirectionNetwork.fitter(cases, settings)
    errors = cases.outcomes(spec.knots)
    epochs = count(1)

    def on_epoch() -> None:
        if progress:
            progress(next(epochs), settings.network.members * settings.training.epochs)

    def fit(number: int) -> _Member:
        held_out = folds == number
        split = Split(_purged(cases, held_out), np.flatnonzero(held_out), (settings.seed, 0, number), on_epoch)
        method = fit_method(split)
        for batch in np.array_split(split.held_out, len(split.held_out) // BATCH + 1):
            errors[batch] -= bounded(method.predict(cases[batch], spec.knots), spec.variables)
        return _Member(
            method,
            fit_climatology(split),
            rain=[fit_rain(split)] if fit_rain else [],
            direction=[fit_direction(split)] if fit_direction else [],
        )

    return list(mapper(fit, range(settings.network.members))), errors


def _blend(held_out: HeldOut, pretrained: Forecaster, days: int, mapper: Mapper) -> tuple[HeldOut, list[np.ndarray]]:
    """`held_out` with the errors of the blend, and the pretrained model's share without each half and with both."""
    cases = pretrained.annotate(held_out.cases, mapper)
    spec = cases.spec
    known = [variable in pretrained.spec.variables for variable in spec.variables]
    their_median = bounded(cases.baseline(spec.knots) + cases.pretrained_correction, spec.variables)
    theirs = cases.outcomes(spec.knots) - their_median
    own = held_out.errors
    parts = (held_out.without_half(0), held_out.without_half(1), slice(None))
    shares = [pretrained_share(own[part], theirs[part], days) * known for part in parts]
    return replace(held_out, cases=cases, errors=own + np.array(shares)[held_out.halves] * (theirs - own)), shares


def _fit_widths(held_out: HeldOut, seed: int, recipe: Recipe, mapper: Mapper) -> list[Width]:
    """The network for the width, fitted twice without one half, so that it too has held-out cases."""
    if not held_out.cases.spec.variables:
        return []
    fit = Width.fitter(held_out.cases, held_out.errors, shrink=recipe.shrink_spread)
    rows = [subsample(held_out.without_half(half), recipe.small_network_cases) for half in range(2)]
    return list(mapper(fit, [Split(fitted, fitted[:0], (seed, 1, half)) for half, fitted in enumerate(rows)]))


def _with_calibrated_rain(forecaster: Forecaster, sample: HeldOut, settings: Settings) -> Forecaster:
    """`forecaster` with its rain networks shrunk, and the shape of the rain, from their held-out outputs."""
    cases = sample.cases
    threshold = settings.rain_at_least
    links = _by_fold(cases, sample.folds, [network.links for network in forecaster.rain])
    networks = rain.calibrated(forecaster.rain, links, rain.rain_targets(cases, threshold), cases)
    outputs = rain.at_leads(rain.expected_targets(links), cases.spec)
    rng = np.random.default_rng(settings.seed)
    shape = rain.rain_shape(outputs, cases, scenario_cases(sample.errors), threshold, rng)
    return structs.replace(forecaster.with_shape(rain=shape), rain=networks)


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
