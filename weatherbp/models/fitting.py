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

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, Outputs, issue_rows
from weatherbp.features.spec import FeatureSpec
from weatherbp.models import rain
from weatherbp.models.direction import DirectionNetwork
from weatherbp.models.finetuning import fine_tune
from weatherbp.models.forecast import Forecast, RainShape, bounded
from weatherbp.models.forecaster import BATCH, Forecaster
from weatherbp.models.methods import Method, Split, method_named
from weatherbp.models.methods.references import Climatology
from weatherbp.models.spread import Spread, Width, knot_kernel, scenario_cases, shrinkage
from weatherbp.parallel import Mapper, threads, together
from weatherbp.settings import Settings
from weatherbp.splits import assign_folds, purge, subsample
from weatherbp.variables import RAIN, WIND_DIRECTION

LEAST_CASES = 16  # With fewer, a fold would have too few to measure an error on.
BLOCK_DAYS = 26  # This is long beside a spell of weather, short beside a season, and out of step with the year.
# The most cases that each stage takes, spread over the record. They bound time and memory.
MEMBER_CASES = 48_000
ERROR_CASES = 10_240
WIDTH_CASES = 8192
CALIBRATION_CASES = 6000
LONG_RECORD = 200_000  # With more rows, making the inputs takes more memory than fitting the members does.
LEAST_FOLDS = 4  # A smaller ensemble still leaves out only a quarter for each member.

# The pretrained model's weight in the blend is shrunk towards what a record of that length usually gives it. These
# were tuned on the benchmark stations' training years, cut to several lengths.
LEAST_USUAL_SHARE = 0.25  # Its usual weight beside a very long record.
HALF_SHARE_DAYS = 450  # With so long a record, its usual weight has fallen half-way from 1 to that.
SHARE_PRIOR_DAYS = 510  # The days of errors that the usual weight counts for.
ENSEMBLE_DISCOUNT = 0.85  # The errors are single members', and the ensemble's mean leaves it less to add.
SMOOTHING_KNOTS = 5  # The weight is smoothed over about this many knots.

Progress = Callable[[int, int], None]  # It is told the epochs done, and the most that there can be.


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
        return _purged(self.cases.rows, self.halves == half, self.cases.spec)


@dataclass(frozen=True)
class CrossFit:
    """A forecaster, the parts that it was made from, and a `sample` of the cases that those parts left out.

    Each of `without_half` has its blend and its spread from the other half of the cases.
    """

    forecaster: Forecaster
    members: list[_Member]
    without_half: list[Forecaster]
    sample: HeldOut

    def held_out(self, cases: Cases, folds: np.ndarray, halves: np.ndarray, mapper: Mapper = map) -> Forecast:
        """Out-of-sample forecasts, each from the parts of the forecaster that its fold and half name."""

        def forecast(fold_and_half: np.ndarray) -> Forecast:
            fold, half = fold_and_half
            method, climatology, rain_networks, direction = self.members[fold]
            forecaster = structs.replace(
                self.without_half[half],
                members=[method],
                climatology=climatology,
                rain=rain_networks,
                direction=direction,
            )
            return forecaster.forecast(cases[(folds == fold) & (halves == half)])

        parts = list(mapper(forecast, np.unique(np.column_stack([folds, halves]), axis=0)))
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
    progress: Progress | None = None,
) -> CrossFit:
    """Fit to forecasts issued at `rows`, or at every observation."""
    rows = issue_rows(table, spec) if rows is None else rows
    if len(rows) < LEAST_CASES:
        raise DataError(f"Only {len(rows)} observations are left to fit on; give more data or use fewer folds.")
    rows = subsample(rows, MEMBER_CASES)
    days = spec.days_spanned(rows)
    member_count = settings.network.members
    folds = assign_folds(len(rows), max(member_count, LEAST_FOLDS), days / BLOCK_DAYS)
    chosen = subsample(np.flatnonzero(folds < member_count), ERROR_CASES)
    halves = folds[chosen] % 2 if member_count > 1 else assign_folds(len(chosen), 2)

    with threads(settings.jobs) as mapper:

        def prepare_members() -> tuple[Cases, Callable[[int], _Member]]:
            cases = Cases.at(table, rows, spec)
            return cases[chosen], _member_fitter(cases, folds, settings, progress, direction=not pretrained)

        def adapt_pretrained() -> tuple[Forecaster, Outputs] | None:
            if not pretrained:
                return None
            others = [_purged(rows[chosen], halves == half, spec) for half in range(2)]
            own_columns = table.reindex(columns=spec.columns)
            return fine_tune(pretrained, own_columns, rows[chosen], halves, others, settings.rain_at_least, mapper)

        # Preparing takes one core, so fine-tuning has the others meanwhile, unless the record fills memory.
        cores = settings.jobs if len(table) <= LONG_RECORD else 1
        adapted, (cases, fit_member) = together(cores, adapt_pretrained, prepare_members)
        members = list(mapper(fit_member, range(member_count)))
        del fit_member  # It holds every case.
        predictors = [partial(member.method.predict, leads=spec.knots) for member in members]
        medians = bounded(_by_fold(cases, folds[chosen], predictors, mapper), spec.variables)
        held_out = HeldOut(cases, folds[chosen], halves, cases.outcomes(spec.knots) - medians)
        rain_networks = [network for member in members for network in member.rain]
        if rain_networks:
            links = _by_fold(held_out.cases, held_out.folds, [network.links for network in rain_networks])
            usual = _by_fold(held_out.cases, held_out.folds, [network.usual for network in rain_networks])
            targets = rain.rain_targets(held_out.cases, settings.rain_at_least)
            rain_networks = rain.calibrated(rain_networks, links, usual, targets, held_out.cases)
        shares: list[dict[str, np.ndarray]] = [{}, {}, {}]
        if adapted:
            pretrained = adapted[0]
            held_out = replace(held_out, cases=adapted[0].attach(held_out.cases, adapted[1]))
            del adapted
            held_out, shares = _blend(held_out, rain_networks, days, settings.rain_at_least)
        widths = _fit_widths(held_out, settings.seed, mapper)

        sample = held_out[subsample(np.arange(len(held_out.cases)), CALIBRATION_CASES)]
        spread, *half_spreads = _calibrate_spreads(widths, sample, mapper)

    climatology = replace(members[0].climatology, weights=np.mean([one.climatology.weights for one in members], axis=0))
    whole = Forecaster(
        spec=spec,
        members=[member.method for member in members],
        spread=spread,
        climatology=climatology,
        rain=rain_networks,
        direction=[network for member in members for network in member.direction],
        pretrained=pretrained,
        pretrained_shares=shares[2],
    )
    if whole.rain:
        whole = whole.with_shape(rain=_rain_shape(whole, sample, settings))
    without_half = [
        structs.replace(whole, spread=half_spreads[half], pretrained_shares=shares[half]) for half in range(2)
    ]
    return CrossFit(whole, members, without_half, sample)


def pretrained_share(own: np.ndarray, theirs: np.ndarray, days: float) -> np.ndarray:
    """The pretrained model's weight (knot, variable) in the blend, from each model's errors (case, knot, variable).

    It is the least-squares weight, smoothed over leads and shrunk towards the usual one for so many days of record.
    """
    difference = np.nan_to_num(own - theirs)
    found = (np.nan_to_num(own) * difference).sum(0) / (np.square(difference).sum(0) + 1e-9)
    kernel = knot_kernel(len(found), SMOOTHING_KNOTS)
    found = (kernel @ found / kernel.sum(1, keepdims=True)).clip(0, 1)
    found *= ENSEMBLE_DISCOUNT + (1 - ENSEMBLE_DISCOUNT) * found
    usual = LEAST_USUAL_SHARE + (1 - LEAST_USUAL_SHARE) * HALF_SHARE_DAYS / (HALF_SHARE_DAYS + days)
    return (usual + shrinkage(days, SHARE_PRIOR_DAYS) * (found - usual)).astype(np.float32)


def _member_fitter(
    cases: Cases, folds: np.ndarray, settings: Settings, progress: Progress | None, *, direction: bool
) -> Callable[[int], _Member]:
    """The function that fits the member which leaves out the fold of a given number.

    Members learn the wind's `direction` only if asked, since a fine-tuned pretrained model does as well alone.
    """
    spec = cases.spec
    fit_method = method_named(settings.method).fitter(cases, settings)
    fit_climatology = Climatology.fitter(cases, settings)
    fit_rain = fit_direction = None
    if RAIN in spec.other_targets:
        fit_rain = rain.RainNetwork.fitter(cases, settings)
    if direction and WIND_DIRECTION in spec.other_targets:
        fit_direction = DirectionNetwork.fitter(cases, settings)
    epochs = count(1)

    def on_epoch() -> None:
        if progress:
            progress(next(epochs), settings.network.members * settings.training.epochs)

    def fit(number: int) -> _Member:
        held_out = folds == number
        split = Split(
            _purged(cases.rows, held_out, spec), np.flatnonzero(held_out), (settings.seed, 0, number), on_epoch
        )
        return _Member(
            fit_method(split),
            fit_climatology(split),
            rain=[fit_rain(split)] if fit_rain else [],
            direction=[fit_direction(split)] if fit_direction else [],
        )

    return fit


def _blend(
    held_out: HeldOut,
    rain_networks: list[rain.RainNetwork],
    days: int,
    threshold: float,
) -> tuple[HeldOut, list[dict[str, np.ndarray]]]:
    """`held_out` with the errors of the blend, and the pretrained model's shares without each half and with both."""
    cases = held_out.cases
    spec = cases.spec
    assert cases.pretrained_width is not None
    their_median = bounded(cases.baseline(spec.knots) + cases.pretrained_correction, spec.variables)
    own = held_out.errors
    theirs = cases.outcomes(spec.knots) - their_median
    errors = {"correction": (own, theirs)}
    # The pretrained model has learnt the chance of the default amount of rain, and of no other.
    if rain_networks and threshold == defaults().rain_at_least:
        targets = rain.rain_targets(cases, threshold)
        errors["rain"] = (targets - _held_out_rain(held_out, rain_networks), targets - cases.pretrained_rain)

    shares = []
    for part in (held_out.without_half(0), held_out.without_half(1), slice(None)):
        shares.append({field: pretrained_share(a[part], b[part], days) for field, (a, b) in errors.items()})
        shares[-1]["correction"] *= ~np.isnan(cases.pretrained_width[0, :, :, 0])
    by_half = np.array([share["correction"] for share in shares])
    return replace(held_out, errors=own + by_half[held_out.halves] * (theirs - own)), shares


def _held_out_rain(held_out: HeldOut, networks: list[rain.RainNetwork]) -> np.ndarray:
    return rain.expected_targets(_by_fold(held_out.cases, held_out.folds, [network.links for network in networks]))


def _fit_widths(held_out: HeldOut, seed: int, mapper: Mapper) -> list[Width]:
    """The network for the width, fitted twice without one half, so that it too has held-out cases."""
    if not held_out.cases.spec.variables:
        return []
    fit = Width.fitter(held_out.cases, held_out.errors)
    rows = [subsample(held_out.without_half(half), WIDTH_CASES) for half in range(2)]
    return list(mapper(fit, [Split(fitted, fitted[:0], (seed, 1, half)) for half, fitted in enumerate(rows)]))


def _calibrate_spreads(widths: list[Width], sample: HeldOut, mapper: Mapper) -> list[Spread]:
    """The spread that all of the sample calibrates, and those that are calibrated without each half."""
    spec = sample.cases.spec
    predicted = np.empty((*sample.errors.shape, 2), np.float32)
    if widths:
        predicted = _by_fold(sample.cases, sample.halves, [width.predict for width in widths], mapper)

    def calibrate(left_out: int | None) -> Spread:
        kept = sample.halves != left_out
        networks = widths if left_out is None else widths[left_out : left_out + 1]
        days = spec.days_spanned(sample.cases.rows[kept])
        return Spread.calibrated(networks, spec, days, sample.errors[kept], predicted[kept])

    return list(mapper(calibrate, [None, 0, 1]))


def _rain_shape(forecaster: Forecaster, sample: HeldOut, settings: Settings) -> RainShape:
    spec = forecaster.spec
    outputs = rain.at_leads(_held_out_rain(sample, forecaster.rain), spec)
    amounts = rain.observed_amounts(sample.cases)
    rng = np.random.default_rng(settings.seed)
    return rain.rain_shape(outputs, amounts, spec, scenario_cases(sample.errors), settings.rain_at_least, rng)


def _purged(rows: np.ndarray, held_out: np.ndarray, spec: FeatureSpec) -> np.ndarray:
    """The positions of the cases that share no target with a held-out one."""
    return np.flatnonzero(purge(rows, held_out, spec.horizon, keep_half=True))


def _by_fold(
    cases: Cases, folds: np.ndarray, predictors: Sequence[Callable[[Cases], np.ndarray]], mapper: Mapper = map
) -> np.ndarray:
    """For each case, the result of the predictor that has its fold's number."""
    by_fold = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    batches = [batch for own in by_fold for batch in np.array_split(own, -(-len(own) // BATCH))]
    results = list(mapper(lambda batch: predictors[folds[batch[0]]](cases[batch]), batches))
    whole = np.empty((len(cases), *results[0].shape[1:]), np.float32)
    for batch, result in zip(batches, results, strict=True):
        whole[batch] = result
    return whole
