"""The inputs with which guidance corrects a forecast from history: the run, its shape, and its recent errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.features.calendar import YEAR, clock, waves
from weatherbp.features.history import earlier, trailing
from weatherbp.features.spec import DAY, MEMORY_DAYS, FeatureSpec
from weatherbp.guidance.runs import Found, Runs, step_numbers

SAME_HOUR_DAYS = 14
LEAST_SPREAD = 0.05  # in any variable's unit, so that a logarithm can be taken
_NO_RUNS = Runs(np.array([np.iinfo(np.int64).min // 2]), np.zeros((4, 1), np.float32))


@dataclass(frozen=True)
class Inputs:
    """Lists of arrays that broadcast to (case, lead), with NaN for what is unknown.

    `run` needs only the latest run, and starts with its departure from the forecast from history. `past` needs
    earlier runs too. `context` is all that is left where no run has this variable and lead. `doubt` is for the width.
    """

    run: list[np.ndarray]
    past: list[np.ndarray]
    context: list[np.ndarray]
    doubt: list[np.ndarray]
    has_past: np.ndarray  # (case, 1)


class GuidedHistory:
    """A station's table beside the runs, for forecasts issued at positions `rows` of the table.

    `offsets` is what to add to each guided variable to bring it to the station's level on average. `seasons` allows
    an annual cycle.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        rows: np.ndarray,
        runs: dict[str, Runs],
        spec: FeatureSpec,
        offsets: dict[str, float],
        seasons: bool,
    ) -> None:
        self.spec, self.runs, self.offsets, self.seasons = spec, runs, offsets, seasons
        self.start = max(int(rows.min()) + 1 - spec.memory, 0)
        table = table.iloc[self.start : rows.max() + 1]
        self.steps, self.seconds = step_numbers(table.index, spec.step_seconds), clock(table.index, spec)
        self.observed = table.reindex(columns=spec.variables).to_numpy(np.float32)
        self._week = trailing(self.observed, 7 * spec.period).astype(np.float32)
        self._errors = {variable: self._recent_errors(variable) for variable in offsets}

    def found(self, variable: str, rows: np.ndarray, back: int = 0) -> Found:
        """(case, lead): what the runs said of each lead, as they stood `back` steps before the issue time."""
        issued, leads = self.steps[rows - self.start, None] - back, self.spec.leads + back
        return self.runs.get(variable, _NO_RUNS).at(issued, leads)

    def inputs(self, variable: str, rows: np.ndarray, median: np.ndarray, found: dict[str, Found]) -> Inputs:
        """`median` (case, lead, variable) is the forecast from history."""
        spec, period, own = self.spec, self.spec.period, self.spec.variables.index(variable)
        at, base = rows - self.start, median[..., own]
        valid = (self.seconds[at, None] + spec.leads * spec.step_seconds).ravel()
        year, day = (
            list(waves(valid, cycle, order)[:, 1:].T.reshape(2 * order, *base.shape))
            for cycle, order in ((YEAR, 2 * self.seasons), (DAY, min(period // 3, 3)))
        )
        departures = {
            name: found[name].value + np.float32(offset) - median[..., spec.variables.index(name)]
            for name, offset in self.offsets.items()
        }
        others = [departure for name, departure in departures.items() if name != variable]
        context = others + [part for departure in departures.values() for part in _carried(departure, period)]
        if variable not in self.offsets:
            return Inputs([], [], context, [*year[:2], *day[:2]], np.zeros((len(rows), 1), bool))

        departure, value, now = departures[variable], found[variable].value, self.observed[at, own, None]
        spread = np.log(found[variable].spread + np.float32(LEAST_SPREAD))
        near = sorted({1, max(period // 8, 1)})
        level = value + np.float32(self.offsets[variable])
        change, swing = level - now, level - self._week[at, own, None]
        start = np.repeat(level[:, :1] - change[:, :1], near[-1], 1)  # the last reading, ahead of the first lead
        before = np.hstack([start, level])[:, : level.shape[1]] - level
        run = [departure, change, swing, spread, *year, *day, *others]
        run += [_shifted(value, steps * sign) - value for steps in near for sign in (-1, 1)]
        run += [departure * wave for wave in (*year[:2], *day[:2])] + [a * b for a in year[:2] for b in day[:2]]
        run += [part * wave for part in (before, swing) for wave in year[:2]]
        run += [value] * self.seasons
        if period > 1:
            run += [_bow(base, found[variable], period), departure[:, :1], _day_mean(departure, period)]
        recent, same_hour, size = self._errors[variable]
        past = [*recent[at].T[..., None], self.found(variable, rows, period).value - value]
        if period > 1:
            past += list(same_hour[:, at[:, None] + period - -spec.leads % period])
        doubt = [*year[:2], *day[:2], spread, np.log(size[at, None] + LEAST_SPREAD)]
        return Inputs(run, past, context, doubt, ~np.isnan(recent[at, -1:]))

    def _recent_errors(self, variable: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By row, the shortest forecasts' errors: their trailing means, those at the row's hour, and their size.

        The second is (2, period + row), padded with a day of NaN.
        """
        period, observed = self.spec.period, self.observed[:, self.spec.variables.index(variable)]
        forecast = self.runs.get(variable, _NO_RUNS).at(self.steps - 1, 1).value
        error = observed - forecast - self.offsets[variable]
        spans = sorted({1, max(period // 8, 1), period, 3 * period, MEMORY_DAYS * period})
        recent = np.hstack([trailing(error, span) for span in spans] + [trailing(error, 7 * period)])
        recent[np.isnan(trailing(earlier(error, period), 6 * period)[:, 0]), -1] = np.nan
        days = np.array([earlier(error, day * period) for day in range(SAME_HOUR_DAYS if period > 1 else 1)])
        usual = np.nansum(days, 0) / ((~np.isnan(days)).sum(0) + 1)
        same_hour = np.pad([error, usual], ((0, 0), (period, 0)), constant_values=np.nan)
        size = trailing(np.abs(error - trailing(error, 14 * period)[:, 0]), 14 * period)[:, 0]
        return recent.astype(np.float32), same_hour.astype(np.float32), size.astype(np.float32)


def covered(runs: dict[str, Runs], table: pd.DataFrame, spec: FeatureSpec) -> np.ndarray:
    """For each row of `table`, whether a run then available says anything of the leads that are forecast."""
    steps, found = step_numbers(table.index, spec.step_seconds), np.zeros(len(table), bool)
    for variable in runs.keys() & set(spec.variables):
        for lead in spec.knots:
            found |= ~np.isnan(runs[variable].at(steps, lead).value)
    return found


def _shifted(values: np.ndarray, steps: int) -> np.ndarray:
    """(case, lead): the value so many leads on, or that at the nearest end."""
    return values[:, np.clip(np.arange(values.shape[1]) + steps, 0, values.shape[1] - 1)]


def _day_mean(values: np.ndarray, period: int) -> np.ndarray:
    """(case, lead): the mean of what is known within half a day of each lead."""
    known, leads = ~np.isnan(values), np.arange(values.shape[1])
    sums, counts = (np.pad(np.cumsum(part, 1), ((0, 0), (1, 0))) for part in (np.where(known, values, 0), known))
    first, last = np.maximum(leads - period // 2, 0), np.minimum(leads + period // 2 + 1, len(leads))
    return ((sums[:, last] - sums[:, first]) / np.maximum(counts[:, last] - counts[:, first], 1)).astype(values.dtype)


def _carried(departure: np.ndarray, period: int) -> list[np.ndarray]:
    """The departure around the nearest leads that have one, before and after each lead, fading with distance."""
    leads, known, parts = np.arange(departure.shape[1]), ~np.isnan(departure), []
    mean = _day_mean(departure, period)
    last = np.maximum.accumulate(np.where(known, leads, -(10**6)), 1)
    following = np.minimum.accumulate(np.where(known, leads, 10**6)[:, ::-1], 1)[:, ::-1]
    for place in (last, following):
        fade = np.exp(-np.abs(place - leads) / (2 * period), dtype=np.float32)
        parts.append(np.take_along_axis(mean, place.clip(0, len(leads) - 1), 1) * fade)
    return parts


def _bow(base: np.ndarray, found: Found, period: int) -> np.ndarray:
    """What interpolating between a coarse run's times leaves out of the daily cycle, as `base` has that cycle."""
    leads = np.arange(base.shape[1])

    def at(place: np.ndarray) -> np.ndarray:
        place = place + period * (place < 0) - period * (place >= len(leads))
        return np.take_along_axis(base, place.clip(0, len(leads) - 1), 1)

    share = (found.before / np.maximum(found.before + found.after, 1)).astype(base.dtype)
    return base - at(leads - found.before) * (1 - share) - at(leads + found.after) * share
