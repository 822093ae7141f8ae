"""Weather arrives from elsewhere: correcting a forecast by what other stations see and this one does not.

A neighbour's news is the part of its recent weather that the station's own does not predict. A ridge regression
turns the news into a correction. With no neighbour there is no news, and the forecast is that from history.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.features.calendar import clock, harmonics
from weatherbp.features.cases import ahead
from weatherbp.features.layout import Layout, interpolate
from weatherbp.features.nearby import COLUMNS, recent_weather
from weatherbp.forecasting.crossfit import FOLDS, LEAST_CASES, LEAST_DAYS, Parts, over_leads
from weatherbp.forecasting.forecast import Forecast
from weatherbp.forecasting.forecaster import bounded
from weatherbp.network.regressor import Scaling
from weatherbp.network.ridge import ridge
from weatherbp.settings import Duration
from weatherbp.stations.record import Origin
from weatherbp.stations.surroundings import Neighbour

LIMIT = 4.0  # standard deviations that an input can reach
PENALTIES = (0.01, 0.1, 1.0)  # for each case
MARKS = 100  # readings kept of a neighbour, to know it again under another name


class Link(Struct, frozen=True):
    """What a model knows of one neighbour. `marks` is (2, n): some of its times in seconds, and its readings then."""

    name: str
    origin: Origin
    columns: list[str]
    marks: np.ndarray
    scaling: Scaling
    expected: np.ndarray  # (own input, its input): its inputs as the station's own predict them

    def likeness(self, neighbour: Neighbour) -> float | None:
        """The share of the marks that `neighbour` repeats, or None if it has too few of their times."""
        series = neighbour.table.reindex(columns=self.columns[:1]).iloc[:, 0]
        place = pd.Index(series.index.as_unit("s").asi8).get_indexer(self.marks[0].astype(np.int64))
        difference = np.abs(series.to_numpy()[place] - self.marks[1])[place >= 0]
        difference = difference[~np.isnan(difference)]
        return float(np.mean(difference < 0.06)) if len(difference) >= 5 else None


class Synoptic(Struct, frozen=True):
    columns: list[str]  # of the station's own table
    scaling: Scaling
    links: list[Link]
    precision: np.ndarray  # of the news, to fill in what is late from what has come
    weights: np.ndarray  # (news, knot, variable)
    narrowing: np.ndarray  # (knot, variable): the share of the width that is lost with every neighbour present

    def correct(self, forecast: Forecast, table: pd.DataFrame, nearby: Sequence[Neighbour], layout: Layout) -> Forecast:
        """`forecast` with whatever of its neighbours are there at each issue time, and notices of the rest."""
        matched, notices = _matched(self.links, nearby)
        own, parts = _own(table, forecast.rows, layout, self.columns, self.scaling), []
        for link, neighbour in zip(self.links, matched, strict=True):
            theirs = (neighbour.table if neighbour else table[[]]).reindex(table.index, columns=link.columns)
            parts.append(_standard(recent_weather(theirs, forecast.rows, layout), link.scaling) - own @ link.expected)
            notices += _lateness(link.name, theirs, forecast.rows, layout) if neighbour else []
        news = np.hstack(parts)
        change = np.tensordot(_filled(news, self.precision), self.weights, 1)
        corrected = _applied(forecast, change, np.mean(~np.isnan(news), 1)[:, None, None] * self.narrowing, layout)
        return replace(corrected, notices=(*forecast.notices, *notices))


def usable_columns(table: pd.DataFrame, layout: Layout) -> list[str]:
    """The columns of a neighbour's table that have readings enough to learn from."""
    counts = table.count()
    return [column for column in COLUMNS if counts.get(column, 0) >= max(LEAST_DAYS * layout.period, LEAST_CASES)]


def present(neighbour: Neighbour, table: pd.DataFrame, layout: Layout) -> np.ndarray:
    """For each row of `table`, whether the neighbour has a reading."""
    theirs = neighbour.table.reindex(table.index)
    return theirs[usable_columns(theirs, layout)].notna().to_numpy().any(axis=1)


def fit_synoptic(
    held_out: Forecast, table: pd.DataFrame, nearby: Sequence[Neighbour], layout: Layout
) -> tuple[Synoptic, Forecast]:
    """From forecasts that were not fitted on their own cases; and those forecasts, corrected in the same way."""
    rows, knots, columns = held_out.rows, layout.knots, usable_columns(table, layout) or layout.variables
    scaling = Scaling.standard(recent_weather(table[columns], rows, layout))
    own = _own(table, rows, layout, columns, scaling)
    links, parts = zip(*(_link(neighbour, table, rows, own, layout) for neighbour in nearby), strict=True)
    news = np.hstack(parts)
    presence = np.mean(~np.isnan(news), 1)
    usable = presence > 0
    known = np.nan_to_num(news[usable]).astype(np.float64)
    covariance = known.T @ known / len(known)
    precision = np.linalg.inv(covariance + np.diag(0.05 * np.diag(covariance) + 1e-4)).astype(np.float32)
    news = _filled(news, precision)

    errors = ahead(table[layout.variables].to_numpy(np.float32), rows, knots) - held_out.median[:, knots - 1]
    width = (held_out.below + held_out.above)[:, knots - 1].astype(np.float32)
    weights, change = _regression(
        news, np.clip(errors, -width, width).astype(np.float32), Parts.of(rows, usable, layout), knots
    )

    # The interval narrows as much as the errors, measured in it, were found to shrink.
    before, after = (np.nansum(np.abs(e / width)[usable], 0) for e in (errors, errors - change))
    gain = over_leads(before - after, knots, 0) / np.maximum(over_leads(before, knots, 0), 1e-9)
    narrowing = np.clip(gain / presence[usable].mean(), 0, 0.8).astype(np.float32)
    corrected = _applied(held_out, change, presence[:, None, None] * narrowing, layout)
    return Synoptic(columns, scaling, list(links), precision, weights, narrowing), corrected


def _regression(news: np.ndarray, errors: np.ndarray, parts: Parts, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights fitted on all cases, and each case's correction from weights that were fitted without its fold.

    Each knot takes the penalty, and the share of the correction, that the other folds bear out. So a station that
    has nothing to tell gets no weight.
    """
    fits = np.array(
        [[ridge(news[f], errors[f], np.full(len(knots), p * f.sum())) for p in PENALTIES] for f in parts.fitted]
    )
    changes = np.zeros((len(news), len(PENALTIES), *errors.shape[1:]), np.float32)
    for scored, weights in zip(parts.scored, fits, strict=True):
        changes[scored] = np.tensordot(news[scored], weights, (1, 1))
    seen = changes * ~np.isnan(errors[:, None])
    agreed, size = (over_leads(parts.from_others(seen * x), knots, 2) for x in (np.nan_to_num(errors[:, None]), seen))
    share = np.clip(agreed / np.maximum(size, 1e-9), 0, 1)
    best = (share * (2 * agreed - share * size)).argmax(1)[:, None]
    share *= np.arange(len(PENALTIES))[:, None, None] == best
    return (fits[FOLDS] * share[FOLDS, :, None]).sum(0), (changes * share[parts.scored.argmax(0)]).sum(1)


def _link(
    neighbour: Neighbour, table: pd.DataFrame, rows: np.ndarray, own: np.ndarray, layout: Layout
) -> tuple[Link, np.ndarray]:
    theirs = neighbour.table.reindex(table.index)
    theirs = theirs[usable_columns(theirs, layout)]
    inputs = recent_weather(theirs, rows, layout)
    there = ~np.isnan(inputs).all(1)
    scaling = Scaling.standard(inputs[there])
    inputs = _standard(inputs, scaling)
    expected = ridge(own[there], inputs[there, None], np.array([10.0]))[:, 0]
    series = theirs.iloc[:, 0].dropna()
    marked = series.iloc[-np.unique(np.geomspace(1, len(series), MARKS).astype(int))]
    marks = np.array([marked.index.as_unit("s").asi8, marked.to_numpy()])
    return Link(neighbour.name, neighbour.origin, list(theirs), marks, scaling, expected), inputs - own @ expected


def _own(table: pd.DataFrame, rows: np.ndarray, layout: Layout, columns: list[str], scaling: Scaling) -> np.ndarray:
    inputs = np.nan_to_num(_standard(recent_weather(table.reindex(columns=columns), rows, layout), scaling))
    return np.hstack([inputs, 3 * harmonics(clock(table.index[rows], layout), layout)], dtype=np.float32)


def _standard(inputs: np.ndarray, scaling: Scaling) -> np.ndarray:
    return scaling.apply(inputs, np.nan).clip(-LIMIT, LIMIT)


def _filled(news: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Each missing input as its expected value given the others, were they jointly Gaussian."""
    missing, filled = np.isnan(news), np.nan_to_num(news)
    pull, groups = filled @ precision, dict[bytes, list[int]]()
    for case in np.flatnonzero(missing.any(1) & ~missing.all(1)):
        groups.setdefault(missing[case].tobytes(), []).append(case)
    for cases in groups.values():
        gaps = np.flatnonzero(missing[cases[0]])
        filled[np.ix_(cases, gaps)] = -np.linalg.solve(precision[np.ix_(gaps, gaps)], pull[np.ix_(cases, gaps)].T).T
    return filled


def _applied(forecast: Forecast, change: np.ndarray, narrowing: np.ndarray, layout: Layout) -> Forecast:
    change, kept = (
        interpolate(part.astype(np.float32), layout.knots, layout.leads) for part in (change, 1 - narrowing)
    )
    median = bounded(forecast.median + change, layout.variables)
    return replace(forecast, median=median, below=forecast.below * kept, above=forecast.above * kept)


def _matched(links: list[Link], nearby: Sequence[Neighbour]) -> tuple[list[Neighbour | None], list[str]]:
    """The neighbour that is each link's: by its readings where the times overlap, and otherwise by its name."""
    claims = []
    for i, link in enumerate(links):
        for j, neighbour in enumerate(nearby):
            likeness, ids = link.likeness(neighbour), {link.origin.station, neighbour.origin.station}
            named = link.name == neighbour.name and sum(other.name == link.name for other in links) == 1
            alone = len(links) == len(nearby) == 1 and (None in ids or len(ids) == 1)
            if (named or alone) if likeness is None else likeness >= (0.5 if named else 0.8):
                claims.append((likeness or 0, named, i, j))
    taken: dict[int, int] = {}
    for *_, i, j in sorted(claims, reverse=True):
        if i not in taken and j not in taken.values():
            taken[i] = j
    notices = [
        f"The model was trained with the nearby station {link.name}, which is not given, so the forecast does "
        "without it and is less sure; give it with --nearby."
        for i, link in enumerate(links)
        if i not in taken
    ]
    notices += [
        f"Took {nearby[j].name} for the nearby station that was {links[i].name} in training."
        for i, j in taken.items()
        if nearby[j].name != links[i].name
    ]
    notices += [
        f"{neighbour.name} is not used, since its readings are not those of a station that the model was trained "
        "with; train again with it."
        for j, neighbour in enumerate(nearby)
        if j not in taken.values()
    ]
    return [nearby[taken[i]] if i in taken else None for i in range(len(links))], notices


def _lateness(name: str, table: pd.DataFrame, rows: np.ndarray, layout: Layout) -> list[str]:
    seen = table.notna().to_numpy().any(axis=1)
    late = np.count_nonzero(~seen[rows])
    if not late:
        return []
    if len(rows) > 1:
        return [f"The nearby station {name} was late or absent for {late:,} of {len(rows):,} forecasts."]
    before = np.flatnonzero(seen[: rows[0]])
    delay = (
        f"is {Duration(seconds=int(rows[0] - before[-1]) * layout.step_seconds)} late" if len(before) else "is absent"
    )
    return [f"The nearby station {name} {delay}, so the forecast rests more on history and is less sure."]
