"""The analog forecast: what followed the most similar past situations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.cases import Cases
from weatherbp.features.history import fading, values_at
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.methods import Capabilities, Method, Parameters, Split
from weatherbp.nn.scaling import Scaling
from weatherbp.settings import Settings
from weatherbp.variables import TRANSFORMS, WIND_DIRECTION, WIND_SPEED

MOST_ANALOGS = 16  # A small library gives the square root of its days, the usual rule for nearest neighbours.
MOST_DISTANCES = 1_000_000  # So many are computed at a time, which bounds memory.
# What each standardised feature counts for in the distance. Changes and wind are noisier than readings, and an analog
# from another season has the wrong daily cycle.
READING_WEIGHT = 1.0
CHANGE_WEIGHT = 0.5
WIND_WEIGHT = 0.5
SEASON_WEIGHT = 2.0


@dataclass(frozen=True)
class Analog(Method):
    """A library of past situations, and the readings that followed them.

    A forecast is the mean course of the nearest situations at the same time of day, moved to start from the
    present reading. A situation is passed over if its course overlaps the period forecast.

    `situations` (situation, feature) are scaled. `seconds` are their standard times, and `rows` their positions in
    `readings` (time, variable), which is NaN outside their courses.
    """

    name = "analog"
    capabilities = Capabilities(reference=True)

    scaling: Scaling
    situations: np.ndarray
    seconds: np.ndarray
    rows: np.ndarray
    readings: np.ndarray

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], "Analog"]:
        history = cases.history
        situations, weights = _situations(cases)
        observed = history.observed[:, : history.count].astype(np.float32)

        def fit(split: Split) -> Analog:
            rows = cases.rows[split.fitted]
            standard = Scaling.standard(situations[split.fitted])
            scaling = Scaling(standard.centre, standard.size / weights)
            # Half precision halves the model file, and the clip keeps values within its range.
            scaled = scaling.apply(situations[split.fitted]).clip(-100, 100).astype(np.float16)
            starts = np.bincount(rows, minlength=len(observed))
            in_course = np.convolve(starts, np.ones(cases.spec.horizon + 1))[: len(observed), None] > 0
            return cls(scaling, scaled, history.seconds[rows], rows, np.where(in_course, observed, np.nan))

        return fit

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        dtype = cases.inputs.dtype
        steps = np.append(0, leads)
        total = np.zeros((len(cases), len(steps), cases.history.count), dtype)
        count = np.zeros(total.shape, np.uint8)
        for analogs in self.nearest(cases)[0].T:
            starts = np.where(analogs < 0, len(self.readings), self.rows[analogs])
            course = values_at(self.readings, starts, steps)
            seen = ~np.isnan(course)
            np.add(total, course, out=total, where=seen)
            count += seen
        mean = total / np.where(count, count, np.nan).astype(dtype)
        offset = np.nan_to_num(_reading(cases, 0).astype(dtype) - mean[:, 0])
        forecast = mean[:, 1:] + offset[:, None] * fading(leads, cases.spec).astype(dtype)[:, None]

        lacking = np.flatnonzero(np.isnan(forecast).any((1, 2)))
        if len(lacking):
            baseline = cases.history.baseline(cases.rows[lacking], leads)
            forecast[lacking] = np.where(count[lacking, 1:], forecast[lacking], baseline)
        return forecast

    def nearest(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the library (case, analog), with −1 where there are too few, and their squared distances.

        What is unknown about a case is left out of its distances.
        """
        spec = cases.spec
        seconds = cases.history.seconds[cases.rows]
        present = self.scaling.apply(_situations(cases)[0], np.nan)
        known = ~np.isnan(present)
        present = np.nan_to_num(present)
        size = int(np.clip(np.sqrt(len(self.rows) / spec.period), 1, MOST_ANALOGS))
        chosen = np.full((len(cases), size), -1)
        distances = np.full((len(cases), size), np.inf)

        hours = seconds // spec.step_seconds % spec.period
        past_hours = self.seconds // spec.step_seconds % spec.period
        overlap = (spec.horizon + 0.5) * spec.step_seconds
        for hour in np.intersect1d(hours, past_hours):
            these = np.flatnonzero(hours == hour)
            candidates = np.flatnonzero(past_hours == hour)
            past = self.situations[candidates].astype(np.float64)
            for part in np.array_split(these, len(these) * len(candidates) // MOST_DISTANCES + 1):
                squares = known[part] @ (past**2).T - 2 * present[part] @ past.T + (present[part] ** 2).sum(1)[:, None]
                squares[np.abs(self.seconds[candidates] - seconds[part, None]) < overlap] = np.inf
                best = np.argpartition(squares, min(size, len(candidates)) - 1)[:, :size]
                chosen[part, : best.shape[1]] = candidates[best]
                distances[part, : best.shape[1]] = np.take_along_axis(squares, best, 1)
        return np.where(np.isinf(distances), -1, chosen), distances

    @classmethod
    def explain(cls, members: Sequence[Self], table: pd.DataFrame, spec: FeatureSpec) -> list[str]:
        """The local dates of the analogs."""
        case = Cases.at(table, np.array([len(table) - 1]), spec)
        found: list[tuple[float, int]] = []
        for member in members:
            (chosen,), (distances,) = member.nearest(case)
            seconds_ago = case.history.seconds[-1] - member.seconds[chosen]
            found += zip(distances[chosen >= 0], seconds_ago[chosen >= 0], strict=True)
        times = [table.index[-1] - pd.Timedelta(seconds=ago) for _, ago in sorted(found)]
        dates = ", ".join(dict.fromkeys(f"{time:%Y-%m-%d}" for time in times))
        return [f"The forecast is what followed these dates, the most similar first: {dates}."] if dates else []

    @property
    def parameters(self) -> Parameters:
        arrays = {"centre": self.scaling.centre, "size": self.scaling.size, "situations": self.situations}
        return Parameters(arrays=arrays | {"seconds": self.seconds, "rows": self.rows, "readings": self.readings})

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        arrays = parameters.arrays
        scaling = Scaling(arrays["centre"], arrays["size"])
        return cls(scaling, arrays["situations"], arrays["seconds"], arrays["rows"], arrays["readings"])


def _reading(cases: Cases, steps_before: int) -> np.ndarray:
    """The reading (case, variable) so many steps before each case, or failing that up to two steps earlier."""
    history = cases.history
    candidates = values_at(history.observed[:, : history.count], cases.rows, -steps_before - np.arange(3))
    first_known = np.isnan(candidates).argmin(1, keepdims=True)
    return np.take_along_axis(candidates, first_known, 1)[:, 0]


def _situations(cases: Cases) -> tuple[np.ndarray, np.ndarray]:
    """The readings, their changes, the wind and the season, as (case, feature), and each feature's weight."""
    spec = cases.spec
    table = cases.history.table
    now = _reading(cases, 0)
    spans = np.union1d(spec.hours("analog_change_hours"), [max(spec.period, 2)])
    parts = [(now, READING_WEIGHT)]
    parts += [(now - _reading(cases, span), CHANGE_WEIGHT) for span in spans]
    if WIND_SPEED in spec.covariates and WIND_DIRECTION in spec.covariates:
        speed = TRANSFORMS[spec.covariates[WIND_SPEED]](table[WIND_SPEED].to_numpy()[cases.rows])
        angle = np.deg2rad(table[WIND_DIRECTION].to_numpy()[cases.rows])
        parts.append((speed[:, None] * np.column_stack([np.sin(angle), np.cos(angle)]), WIND_WEIGHT))
    season = waves(cases.history.seconds[cases.rows], YEAR, 1)
    parts.append((season, SEASON_WEIGHT if spec.annual_harmonics else CHANGE_WEIGHT))
    weights = np.array([weight for part, weight in parts for _ in part.T], np.float32)
    return np.hstack([part for part, _ in parts]), weights
