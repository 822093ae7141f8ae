"""Learning what nearby stations add to a forecast from history."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.cases import ahead
from weatherbp.features.nearby import recent_weather, seen_from, usable_columns
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.forecast import Forecast
from weatherbp.models.uncertainty import small_network
from weatherbp.nn.losses import LOSSES
from weatherbp.nn.regressor import Problem, Regressor, Scaling, fit_regressor
from weatherbp.nn.ridge import ridge
from weatherbp.postprocess import synoptic
from weatherbp.postprocess.crossfit import FOLDS, Parts, days_of, has_seasons, over_leads
from weatherbp.postprocess.learnt import Link, Synoptic
from weatherbp.postprocess.matching import marks_of
from weatherbp.postprocess.synoptic import UNIT, Situation
from weatherbp.stations import Neighbour

PENALTY = 130.0  # in days' worth of cases
COMPONENTS = 96  # of the news, however many neighbours there are
# The share of the correction to apply, by the slope of held-out errors on it. Chance alone gives a small slope.
SLOPES, SHARES = (0.25, 0.8, 1, 2), (0, 1, 1, 2)


def fit_synoptic(
    held_out: Forecast, table: pd.DataFrame, nearby: Sequence[Neighbour], spec: FeatureSpec
) -> tuple[Synoptic, Forecast]:
    """From forecasts that were not fitted on their own cases; and those forecasts, corrected in the same way."""
    rows, knots, ours = held_out.rows, spec.knots, table[usable_columns(table, spec) or spec.variables]
    scaling = Scaling.standard(recent_weather(ours, rows, spec))
    own = synoptic.own_inputs(ours, rows, spec, scaling)
    links, pieces = zip(*(_link(neighbour, ours, rows, own, spec) for neighbour in nearby), strict=True)
    news = np.hstack(pieces)
    presence = np.mean(~np.isnan(news), 1)
    usable = presence > 0
    known = np.nan_to_num(news[usable])
    covariance = known.T @ known / len(known)
    precision = np.linalg.inv(covariance + np.diag(0.05 * np.diag(covariance) + 1e-4)).astype(np.float32)
    basis = np.linalg.eigh(covariance)[1][:, -COMPONENTS:].astype(np.float32)
    seasons = has_seasons(held_out.issued[usable])
    news = (synoptic.filled(news, precision) @ basis).astype(np.float32)
    situation = Situation(news, own, synoptic.cycles(held_out, spec, seasons))

    errors = ahead(table[spec.variables].to_numpy(), rows, knots) - held_out.median[:, knots - 1]
    errors = (errors / (UNIT * (held_out.below + held_out.above)[:, knots - 1])).clip(-3, 3).astype(np.float32)
    parts, change = Parts.of(rows, usable, spec), np.zeros_like(errors)
    members: list[tuple[np.ndarray, Regressor]] = []
    for scored, fitted in zip(parts.scored[:FOLDS], parts.fitted, strict=False):
        members.append(_member(situation.take(fitted), errors[fitted], rows[fitted], spec, len(members)))
        change[scored] = situation.take(scored).change(*members[-1])

    # Each knot takes the share that the other folds bear out, so a station with nothing to tell gets no weight.
    seen = change * ~np.isnan(errors)
    agreed, size = (over_leads(parts.from_others(seen * x), knots, 1) for x in (np.nan_to_num(errors), seen))
    share = np.interp(agreed / np.maximum(size, 1e-9), SLOPES, SHARES).astype(np.float32)
    change *= share[parts.scored.argmax(0)]

    # The interval narrows as much as the errors, measured in it, were found to shrink.
    before, after = (np.nansum(np.abs(part[usable]), 0) for part in (errors, errors - change))
    gain = over_leads(before - after, knots, 0) / np.maximum(over_leads(before, knots, 0), 1e-9)
    narrowing = np.clip(gain / presence[usable].mean(), 0, 0.8).astype(np.float32)
    model = Synoptic(list(ours), scaling, seasons, list(links), precision, basis, members, share[FOLDS], narrowing)
    return model, synoptic.applied(held_out, change, presence[:, None, None] * narrowing, spec)


def _member(
    situation: Situation, errors: np.ndarray, rows: np.ndarray, spec: FeatureSpec, seed: int
) -> tuple[np.ndarray, Regressor]:
    weights = ridge(situation.terms(), errors, np.full(len(spec.knots), PENALTY * len(rows) / days_of(rows, spec)))
    architecture, training = small_network()
    architecture = structs.replace(architecture, hidden=[128], dropout=0.2)
    training = structs.replace(training, epochs=10, weight_decay=2.0, batch=min(max(len(rows) // 32, 16), 256))
    problem = Problem(np.hstack(situation), errors, spec.knots**-0.7, loss=LOSSES["huber"])
    cases = np.arange(len(rows))
    return weights, fit_regressor(problem, cases, cases[:0], architecture, training, np.random.default_rng(seed))


def _link(
    neighbour: Neighbour, ours: pd.DataFrame, rows: np.ndarray, own: np.ndarray, spec: FeatureSpec
) -> tuple[Link, np.ndarray]:
    """A neighbour's link, and its news."""
    theirs = neighbour.table.reindex(ours.index)
    theirs = theirs[usable_columns(theirs, spec)]
    inputs = seen_from(ours, theirs, rows, spec)
    there = ~np.isnan(inputs).all(1)
    scaling = Scaling.standard(inputs[there])
    inputs = synoptic.standard(inputs, scaling)
    expected = ridge(own[there], inputs[there, None], np.array([10.0]))[:, 0]
    link = Link(neighbour.name, neighbour.origin, list(theirs), marks_of(theirs.iloc[:, 0]), scaling, expected)
    return link, inputs - own @ expected
