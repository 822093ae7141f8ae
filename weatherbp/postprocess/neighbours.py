"""Weather arrives from elsewhere: correcting a forecast by what other stations see and this one does not.

A neighbour's innovations are the part of its recent weather that the station's own does not predict. A ridge regression
and a small network each turn them into a correction. Without innovations, the forecast is that from history.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.calendar import YEAR, harmonics, standard_seconds, waves
from weatherbp.features.history import values_at
from weatherbp.features.neighbours import neighbour_inputs, recent_weather, usable_columns
from weatherbp.features.spec import FeatureSpec, covers_year, interpolate
from weatherbp.models.forecast import Forecast, bounded
from weatherbp.models.model import KnownNeighbour, NeighbourCorrection, NeighbourMember
from weatherbp.models.spread import small_network
from weatherbp.nn.losses import LOSSES
from weatherbp.nn.regressor import Problem, fit_regressor
from weatherbp.nn.ridge import ridge
from weatherbp.nn.scaling import Scaling
from weatherbp.postprocess.folds import FOLDS, Folds, smoothed
from weatherbp.settings import Duration
from weatherbp.stations import Neighbour
from weatherbp.variables import DAY

ERROR_UNIT = 1 / 3  # Errors are measured in this share of the 80% interval, which is about one mean absolute error.
ERROR_LIMIT = 3  # In those units. Larger errors are clipped, so that a few fronts do not decide the fit.
COMPONENTS = 96  # The principal components that are kept, which bounds the fit however many neighbours there are.
COVARIANCE_SHRINKAGE = 0.05  # This share of each variance is added to it, since close neighbours are nearly collinear.
EXPECTATION_PENALTY = 10.0  # In cases' worth. It only steadies the regression of their inputs on ours.
MOST_NARROWING = 0.8  # Even a neighbour that seems to tell all leaves a fifth of the width.

# These were tuned on the training years of Shenyang and Beijing. The share of the correction to apply goes by the slope
# of the held-out errors on it, since chance alone gives a small slope.
PENALTY_DAYS = 130.0
LEAD_WEIGHT = 0.7
SLOPES = (0.25, 0.8, 1, 2)
SHARES = (0, 1, 1, 2)

# A neighbour is known again by a fingerprint of so many readings. One is the same if it differs by no more than
# rounding to a tenth. With the same name half of them must be, and with another name most.
FINGERPRINT_READINGS = 100
LEAST_COMMON_READINGS = 5
SAME_READING = 0.06
LIKENESS_WITH_NAME = 0.5
LIKENESS_WITHOUT_NAME = 0.8


class _Inputs(NamedTuple):
    """Arrays (case, input): the innovations, the station's own recent weather, and the waves of hour and season."""

    innovations: np.ndarray
    own: np.ndarray
    cycles: np.ndarray

    def take(self, cases: np.ndarray) -> "_Inputs":
        return _Inputs(*(part[cases] for part in self))

    def design(self) -> np.ndarray:
        """The regression's inputs. What an innovation means changes with the hour and the season."""
        return np.hstack([self.innovations, *(self.innovations * wave[:, None] / 2 for wave in self.cycles.T)])

    def change(self, member: NeighbourMember) -> np.ndarray:
        """The mean of the regression's and the network's correction (case, knot, variable), in ERROR_UNITs."""
        informed = member.network.predict(np.hstack(self))
        uninformed = member.network.predict(np.hstack([np.zeros_like(self.innovations), self.own, self.cycles]))
        return (np.tensordot(self.design(), member.coefficients, 1) + informed - uninformed) / 2


def correct(
    correction: NeighbourCorrection,
    forecast: Forecast,
    table: pd.DataFrame,
    nearby: Sequence[Neighbour],
    spec: FeatureSpec,
) -> Forecast:
    """`forecast` with whatever of its neighbours are there at each issue time, and notices of the rest."""
    rows = forecast.rows
    matches, notices = _match(correction.neighbours, nearby)
    ours = table.reindex(columns=correction.columns)
    own = _own_inputs(ours, rows, spec, correction.scaling)
    parts = []
    for known, neighbour in zip(correction.neighbours, matches, strict=True):
        theirs = (neighbour.table if neighbour else table[[]]).reindex(table.index, columns=known.columns)
        standardised = _standardised(neighbour_inputs(ours, theirs, rows, spec), known.scaling, spec)
        parts.append(standardised - own @ known.expected)
        if neighbour:
            notices += _lateness(known.name, theirs, rows, spec)
    innovations = np.hstack(parts)
    components = _imputed(innovations, correction.precision) @ correction.components
    inputs = _Inputs(components, own, _cycles(forecast, spec, correction.seasonal))
    change = correction.share * np.mean([inputs.change(member) for member in correction.members], axis=0)
    presence = np.mean(~np.isnan(innovations), 1)
    return _apply(forecast, change, presence[:, None, None] * correction.narrowing, spec).with_notices(notices)


def fit(
    held_out: Forecast, table: pd.DataFrame, nearby: Sequence[Neighbour], spec: FeatureSpec
) -> tuple[NeighbourCorrection, Forecast]:
    """The correction, from out-of-sample forecasts, and those forecasts corrected out of sample."""
    rows = held_out.rows
    knots = spec.knots
    ours = table[usable_columns(table, spec) or spec.variables]
    scaling = Scaling.standard(recent_weather(ours, rows, spec))
    own = _own_inputs(ours, rows, spec, scaling)
    known, parts = zip(*(_learn_neighbour(neighbour, ours, rows, own, spec) for neighbour in nearby), strict=True)
    innovations = np.hstack(parts)
    presence = np.mean(~np.isnan(innovations), 1)
    usable = presence > 0

    filled = np.nan_to_num(innovations[usable])
    covariance = filled.T @ filled / len(filled)
    loading = np.diag(COVARIANCE_SHRINKAGE * np.diag(covariance) + 1e-4)
    precision = np.linalg.inv(covariance + loading).astype(np.float32)
    components = np.linalg.eigh(covariance).eigenvectors[:, -COMPONENTS:].astype(np.float32)
    seasonal = covers_year(held_out.issued[usable])
    projected = (_imputed(innovations, precision) @ components).astype(np.float32)
    inputs = _Inputs(projected, own, _cycles(held_out, spec, seasonal))

    errors = values_at(table[spec.variables].to_numpy(), rows, knots) - held_out.median[:, knots - 1]
    errors /= ERROR_UNIT * (held_out.below + held_out.above)[:, knots - 1]
    errors = errors.clip(-ERROR_LIMIT, ERROR_LIMIT).astype(np.float32)
    folds = Folds.of(rows, usable, spec)
    change = np.zeros_like(errors)
    members = []
    for fold in range(FOLDS):
        fitted = folds.fitted[fold]
        members.append(_fit_member(inputs.take(fitted), errors[fitted], rows[fitted], spec, seed=fold))
        change[folds.held_out[fold]] = inputs.take(folds.held_out[fold]).change(members[-1])

    # Each knot takes the share that the other folds bear out, so a station with nothing to tell gets no weight.
    verified = change * ~np.isnan(errors)
    agreement = smoothed(folds.fitted_sums(verified * np.nan_to_num(errors)), knots, 1)
    size = smoothed(folds.fitted_sums(verified * verified), knots, 1)
    share = np.interp(agreement / np.maximum(size, 1e-9), SLOPES, SHARES).astype(np.float32)
    change *= share[folds.held_out.argmax(0)]

    # The interval narrows as much as the errors, measured in it, were found to shrink.
    before = np.nansum(np.abs(errors[usable]), 0)
    after = np.nansum(np.abs((errors - change)[usable]), 0)
    gain = smoothed(before - after, knots, 0) / np.maximum(smoothed(before, knots, 0), 1e-9)
    narrowing = np.clip(gain / presence[usable].mean(), 0, MOST_NARROWING).astype(np.float32)
    correction = NeighbourCorrection(
        list(ours), scaling, seasonal, list(known), precision, components, members, share[FOLDS], narrowing
    )
    return correction, _apply(held_out, change, presence[:, None, None] * narrowing, spec)


def _learn_neighbour(
    neighbour: Neighbour, ours: pd.DataFrame, rows: np.ndarray, own: np.ndarray, spec: FeatureSpec
) -> tuple[KnownNeighbour, np.ndarray]:
    """What the model keeps of a neighbour, and its innovations."""
    theirs = neighbour.table.reindex(ours.index)
    theirs = theirs[usable_columns(theirs, spec)]
    inputs = neighbour_inputs(ours, theirs, rows, spec)
    present = ~np.isnan(inputs).all(1)
    scaling = Scaling.standard(inputs[present])
    inputs = _standardised(inputs, scaling, spec)
    expected = ridge(own[present], inputs[present, None], np.array([EXPECTATION_PENALTY]))[:, 0]

    # The fingerprint is densest towards the end, which a later file is the most likely to overlap.
    readings = theirs.iloc[:, 0].dropna()
    sample = readings.iloc[-np.unique(np.geomspace(1, len(readings), FINGERPRINT_READINGS).astype(int))]
    fingerprint = np.array([sample.index.as_unit("s").asi8, sample.to_numpy()])
    known = KnownNeighbour(neighbour.name, neighbour.origin, list(theirs), fingerprint, scaling, expected)
    return known, inputs - own @ expected


def _fit_member(inputs: _Inputs, errors: np.ndarray, rows: np.ndarray, spec: FeatureSpec, seed: int) -> NeighbourMember:
    penalty = PENALTY_DAYS * len(rows) / spec.days_spanned(rows)
    coefficients = ridge(inputs.design(), errors, np.full(len(spec.knots), penalty))
    # The signal is faint, so this network is regularised more than the other small ones, and has 32 updates an epoch.
    architecture, training = small_network()
    architecture = structs.replace(architecture, hidden=[128], dropout=0.2)
    training = structs.replace(training, epochs=10, weight_decay=2.0, batch=min(max(len(rows) // 32, 16), 256))
    problem = Problem(np.hstack(inputs), errors, spec.knots**-LEAD_WEIGHT, loss=LOSSES["huber"])
    network = fit_regressor(problem, np.arange(len(rows)), architecture, training, np.random.default_rng(seed))
    return NeighbourMember(coefficients, network)


def _own_inputs(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec, scaling: Scaling) -> np.ndarray:
    weather = np.nan_to_num(_standardised(recent_weather(table, rows, spec), scaling, spec))
    calendar = spec.constants["neighbour_harmonic_gain"] * harmonics(standard_seconds(table.index[rows], spec), spec)
    return np.hstack([weather, calendar], dtype=np.float32)


def _cycles(forecast: Forecast, spec: FeatureSpec, seasonal: bool) -> np.ndarray:
    seconds = standard_seconds(forecast.issued, spec)
    return np.hstack([waves(seconds, YEAR, 1 if seasonal else 0), waves(seconds, DAY, 1 if spec.period > 2 else 0)])


def _standardised(inputs: np.ndarray, scaling: Scaling, spec: FeatureSpec) -> np.ndarray:
    limit = spec.constants["neighbour_limit"]
    return scaling.apply(inputs, np.nan).clip(-limit, limit).astype(np.float64)


def _imputed(innovations: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Each missing innovation as its expected value given the others, were they jointly Gaussian."""
    missing = np.isnan(innovations)
    whole = np.nan_to_num(innovations)
    weighted = whole @ precision
    same_gaps: dict[bytes, list[int]] = {}
    for case in np.flatnonzero(missing.any(1) & ~missing.all(1)).tolist():
        same_gaps.setdefault(missing[case].tobytes(), []).append(case)
    for cases in same_gaps.values():
        gaps = np.flatnonzero(missing[cases[0]])
        cells = np.ix_(np.array(cases), gaps)
        whole[cells] = -np.linalg.solve(precision[np.ix_(gaps, gaps)], weighted[cells].T).T
    return whole


def _apply(forecast: Forecast, change: np.ndarray, narrowing: np.ndarray, spec: FeatureSpec) -> Forecast:
    """`change`, in ERROR_UNITs, and `narrowing` are (case, knot, variable)."""
    change = interpolate(change.astype(np.float32), spec.knots, spec.leads)
    kept = interpolate((1 - narrowing).astype(np.float32), spec.knots, spec.leads)
    median = bounded(forecast.median + change * ERROR_UNIT * (forecast.below + forecast.above), spec.variables)
    return replace(forecast, median=median, below=forecast.below * kept, above=forecast.above * kept)


def _match(known: list[KnownNeighbour], nearby: Sequence[Neighbour]) -> tuple[list[Neighbour | None], list[str]]:
    """The given station that is each known one: by its readings where the times overlap, and otherwise by its name."""
    names = [one.name for one in known]
    candidates = []
    for place, old in enumerate(known):
        for given, new in enumerate(nearby):
            likeness = _likeness(old, new)
            same_name = old.name == new.name and names.count(old.name) == 1
            if likeness is None:
                ids = {old.origin.station, new.origin.station} - {None}
                only_choice = len(known) == len(nearby) == 1 and len(ids) <= 1
                is_candidate = same_name or only_choice
            else:
                is_candidate = likeness >= (LIKENESS_WITH_NAME if same_name else LIKENESS_WITHOUT_NAME)
            if is_candidate:
                candidates.append((likeness or 0, same_name, place, given))
    chosen: dict[int, int] = {}
    for *_, place, given in sorted(candidates, reverse=True):
        if place not in chosen and given not in chosen.values():
            chosen[place] = given

    notices = [
        f"The model was trained with the nearby station {name}, which is not given, so the forecast does "
        "without it and is less sure; give it with --nearby."
        for place, name in enumerate(names)
        if place not in chosen
    ]
    notices += [
        f"Took {nearby[given].name} for the nearby station that was {names[place]} in training."
        for place, given in chosen.items()
        if nearby[given].name != names[place]
    ]
    notices += [
        f"{neighbour.name} is not used, since its readings are not those of a station that the model was trained "
        "with; train again with it."
        for given, neighbour in enumerate(nearby)
        if given not in chosen.values()
    ]
    return [nearby[chosen[place]] if place in chosen else None for place in range(len(known))], notices


def _likeness(known: KnownNeighbour, neighbour: Neighbour) -> float | None:
    """The share of the fingerprint that `neighbour` repeats, or None if it has too few of its times."""
    seconds, readings = known.fingerprint
    series = neighbour.table.reindex(columns=known.columns[:1]).iloc[:, 0]
    theirs = series.set_axis(series.index.as_unit("s").asi8).reindex(seconds.astype(np.int64))
    difference = (theirs - readings).abs().dropna()
    return float((difference < SAME_READING).mean()) if len(difference) >= LEAST_COMMON_READINGS else None


def _lateness(name: str, table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> list[str]:
    """A notice, if a neighbour has no reading at some of the issue times."""
    seen = table.notna().to_numpy().any(axis=1)
    late = np.count_nonzero(~seen[rows])
    if not late:
        return []
    if len(rows) > 1:
        return [f"The nearby station {name} was late or absent for {late:,} of {len(rows):,} forecasts."]
    earlier = np.flatnonzero(seen[: rows[0]])
    state = f"{Duration(seconds=int(rows[0] - earlier[-1]) * spec.step_seconds)} late" if len(earlier) else "absent"
    return [f"The nearby station {name} is {state}, so the forecast rests more on history and is less sure."]
