"""The analog forecast: what followed the most similar past situations."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.cases import Cases, ahead
from weatherbp.features.history import History, fading
from weatherbp.models.method import Split
from weatherbp.nn.regressor import Scaling
from weatherbp.settings import Settings
from weatherbp.variables import WIND_DIRECTION, WIND_SPEED

if TYPE_CHECKING:
    from weatherbp.models.forecaster import Forecaster

NEIGHBOURS = 16  # the most analogs of one forecast; a small archive gives the square root of its days
# What each part of a situation counts for in the distance, once it is standardised.
READING, CHANGE, WIND, SEASON = 1.0, 0.5, 0.5, 2.0


class Analog(Struct, frozen=True, tag="analog"):
    """An archive of situations, and the readings that followed them.

    A forecast is the mean course of the nearest situations at the same time of day, moved to start from the
    present reading. A situation is passed over if its course overlaps the period forecast.
    """

    scaling: Scaling
    situations: np.ndarray  # (situation, feature), scaled
    seconds: np.ndarray  # (situation,): its time, on the history's clock
    rows: np.ndarray  # (situation,): its position in `readings`
    readings: np.ndarray  # (time, variable); NaN outside the situations' courses

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        spec, steps = cases.spec, np.concatenate([[0], leads])
        chosen, _ = self.nearest(cases)
        total = np.zeros((len(cases), len(steps), len(spec.variables)), cases.inputs.dtype)
        count = np.zeros(total.shape, np.uint8)
        for column in chosen.T:
            course = ahead(self.readings, np.where(column < 0, len(self.readings), self.rows[column]), steps)
            seen = ~np.isnan(course)
            np.add(total, course, out=total, where=seen)
            count += seen
        mean = total / np.where(count, count, np.nan).astype(total.dtype)
        offset = np.nan_to_num(_before(cases, 0).astype(total.dtype) - mean[:, 0])
        fade = fading(leads, spec).astype(total.dtype)
        forecast = mean[:, 1:] + offset[:, None] * fade[:, None]
        lacking = np.flatnonzero(np.isnan(forecast).any((1, 2)))
        if len(lacking):
            guess = cases.history.baseline(cases.rows[lacking], leads)
            forecast[lacking] = np.where(count[lacking, 1:], forecast[lacking], guess)
        return forecast

    def nearest(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the archive (case, analog), −1 where there are too few, and their squared distances.

        What is unknown about a case is left out of its distances.
        """
        spec, seconds = cases.spec, cases.history.seconds[cases.rows]
        wanted = self.scaling.apply(_situations(cases)[0], np.nan)
        known, wanted = ~np.isnan(wanted), np.nan_to_num(wanted)
        size = int(np.clip(np.sqrt(len(self.rows) / spec.period), 1, NEIGHBOURS))
        chosen, distances = np.full((len(cases), size), -1), np.full((len(cases), size), np.inf)
        hours, archive_hours = (times // spec.step_seconds % spec.period for times in (seconds, self.seconds))
        overlap = (spec.horizon + 0.5) * spec.step_seconds
        for hour in np.intersect1d(hours, archive_hours):
            these, candidates = np.flatnonzero(hours == hour), np.flatnonzero(archive_hours == hour)
            past, times = self.situations[candidates].astype(np.float64), self.seconds[candidates]
            for part in np.array_split(these, len(these) * len(candidates) // 1_000_000 + 1):
                squares = known[part] @ (past**2).T - 2 * wanted[part] @ past.T + (wanted[part] ** 2).sum(1)[:, None]
                squares[np.abs(times - seconds[part, None]) < overlap] = np.inf
                best = np.argpartition(squares, min(size, len(candidates)) - 1)[:, :size]
                chosen[part, : best.shape[1]] = candidates[best]
                distances[part, : best.shape[1]] = np.take_along_axis(squares, best, 1)
        return np.where(np.isinf(distances), -1, chosen), distances


def fitter(cases: Cases, settings: Settings) -> Callable[[Split], Analog]:
    history, horizon = cases.history, cases.spec.horizon
    situations, importance = _situations(cases)
    observed = history.observed[:, : history.count].astype(np.float32)

    def fit(split: Split) -> Analog:
        rows, standard = cases.rows[split.fitted], Scaling.standard(situations[split.fitted])
        scaling = Scaling(standard.centre, standard.size / importance)
        starts = np.bincount(rows, minlength=len(observed))
        followed = np.convolve(starts, np.ones(horizon + 1))[: len(observed), None] > 0
        scaled = scaling.apply(situations[split.fitted]).clip(-100, 100).astype(np.float16)
        return Analog(scaling, scaled, history.seconds[rows], rows, np.where(followed, observed, np.nan))

    return fit


def dates(forecaster: "Forecaster", table: pd.DataFrame, row: int) -> list[str]:
    """The local dates of the analogs behind the forecast issued at `row`, the most similar first.

    There are none for another method.
    """
    members = [member for member in forecaster.members if isinstance(member, Analog)]
    if not members:
        return []
    recent = table.iloc[: row + 1].tail(forecaster.spec.memory)
    case = Cases.at(History(recent, forecaster.spec), np.array([len(recent) - 1]))
    found: list[tuple[float, int]] = []
    for member in members:
        (chosen,), (distances,) = member.nearest(case)
        apart = member.seconds[chosen] - case.history.seconds[-1]
        found += zip(distances[chosen >= 0], apart[chosen >= 0], strict=True)
    times = (recent.index[-1] + pd.Timedelta(seconds=apart) for _, apart in sorted(found))
    return list(dict.fromkeys(f"{time:%Y-%m-%d}" for time in times))


def notices(forecaster: "Forecaster", table: pd.DataFrame, row: int) -> tuple[str, ...]:
    """A sentence that names those dates, if there are any."""
    found = dates(forecaster, table, row)
    return (f"The forecast is what followed these dates, the most similar first: {', '.join(found)}.",) if found else ()


def _before(cases: Cases, steps: int) -> np.ndarray:
    """(case, variable): the reading so many steps before each case, or failing that up to two steps earlier."""
    history = cases.history
    found = np.full((len(cases), history.count), np.nan)
    for rows in cases.rows - steps - np.arange(3)[:, None]:
        usable = np.isnan(found) & (rows >= 0)[:, None]
        found[usable] = history.observed[rows.clip(0), : history.count][usable]
    return found


def _situations(cases: Cases) -> tuple[np.ndarray, np.ndarray]:
    """Features (case, feature): the readings, their changes, the wind and the season. Then each one's importance."""
    spec, table, now = cases.spec, cases.history.table, _before(cases, 0)
    spans = sorted({max(spec.period // 8, 1), max(spec.period // 2, 1), max(spec.period, 2)})
    parts = [(now, READING), *((now - _before(cases, span), CHANGE) for span in spans)]
    if WIND_SPEED in table and WIND_DIRECTION in table:
        speed, direction = (table[column].to_numpy()[cases.rows] for column in (WIND_SPEED, WIND_DIRECTION))
        angle = np.deg2rad(direction)
        parts.append((np.sqrt(speed.clip(0))[:, None] * np.column_stack([np.sin(angle), np.cos(angle)]), WIND))
    season = waves(cases.history.seconds[cases.rows], YEAR, 1)[:, 1:]
    parts.append((season, SEASON if spec.annual_harmonics else CHANGE))
    importance = np.array([weight for part, weight in parts for _ in part.T], np.float32)
    return np.hstack([part for part, _ in parts]), importance
