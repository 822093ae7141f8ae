"""The cases and leads that are scored, and each source's forecasts laid out on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.features.spec import MAX_LEADS
from weatherbp.products.windows import is_daily, local_dates, steps_per_day
from weatherbp.settings import Duration
from weatherbp.stations import Record
from weatherbp.variables import HOUR, MAXIMUM, MINIMUM, RAIN
from weatherbp.verification.verify.days import by_day, summaries
from weatherbp.verification.verify.forecasts import Forecasts

STEP_TOLERANCE = 0.05  # Of a step. It allows for a day of 23 or 25 hours, and for rounded leads.

# Takes the names of columns and a number of the record's steps, and gives forecasts (case, step, column).
BySteps = Callable[[list[str], int], np.ndarray]


class _Places(NamedTuple):
    """Lines of a table of forecasts, each with its case and its lead in the grid."""

    lines: np.ndarray
    case: np.ndarray
    lead: np.ndarray


@dataclass(frozen=True)
class Grid:
    """Cases in order of issue, each with so many `leads`.

    `record` has the station's readings. `scored` is the same, or its days if those are scored from finer readings.
    `issued` are the issue times on the record's clock, and `steps` their rows in `record`, which may lie outside it.
    """

    record: Record
    scored: Record
    issued: pd.DatetimeIndex
    steps: np.ndarray
    leads: int

    def __getitem__(self, cases: np.ndarray | slice) -> Self:
        return replace(self, issued=self.issued[cases], steps=self.steps[cases])

    @property
    def is_summarised(self) -> bool:
        return self.scored is not self.record

    @cached_property
    def dates(self) -> np.ndarray:
        """The local date of each issue time."""
        return local_dates(self.issued)

    @cached_property
    def rows(self) -> np.ndarray:
        """The issue times' rows in `scored`."""
        return (self.dates - local_dates(self.scored.table.index[:1])).astype(int) if self.is_summarised else self.steps

    @property
    def lead_dates(self) -> np.ndarray:
        """The date (case, lead) that each value is for, where leads are days."""
        return self.dates[:, None] + np.arange(1, self.leads + 1)

    def from_steps(self, source: BySteps, columns: Sequence[str], names: list[str]) -> np.ndarray:
        """The values (case, lead, name) from a `source` that has these `columns` at the record's steps."""
        if not self.is_summarised:
            return source(names, self.leads)
        cube = np.full((len(self.steps), self.leads, len(names)), np.nan, np.float32)
        steps = (self.leads + 1) * steps_per_day(self.record.step) + steps_per_day(self.record.step) // 2
        possible = summaries(columns)
        for index, name in enumerate(names):
            if summary := possible.get(name):
                values = source([summary.column], steps)[..., 0]
                cube[..., index] = by_day(values, summary, self.steps, self.lead_dates, self.record)
        return cube


@dataclass(frozen=True)
class Placed:
    """Forecasts on a grid. `issues` has for each case its row in their table of issues, or −1 if they have none."""

    forecasts: Forecasts
    grid: Grid
    issues: np.ndarray

    @classmethod
    def as_subject(cls, forecasts: Forecasts, record: Record, scored: Record) -> Self:
        """The forecasts on a grid of their own, which has every lead and each issue time that is out of sample."""
        issued = on_clock(forecasts.issues.issued, record)
        issues = np.flatnonzero(~forecasts.issues.in_sample.to_numpy())
        issues = issues[np.unique(issued[issues].asi8, return_index=True)[1]]
        issued = issued[issues]
        positions = _positions(issued, record)
        if forecasts.is_own and len(forecasts.steps):
            _require_steps(forecasts, positions, record)
        steps = np.floor(positions + STEP_TOLERANCE).astype(int)
        if is_daily(record.step):
            steps = (local_dates(issued) - local_dates(record.table.index[:1])).astype(int)
        placed = cls(forecasts, Grid(record, scored, issued, steps, 0), issues)
        return replace(placed, grid=replace(placed.grid, leads=placed._most_leads()))

    @classmethod
    def as_rival(cls, forecasts: Forecasts, grid: Grid) -> Self:
        """Each of the forecasts beside the case of the same date that is the latest up to it, or else the first after.

        A case that several fall to has the nearest.
        """
        issued = on_clock(forecasts.issues.issued, grid.record)
        theirs, ours = issued.as_unit("s").asi8, grid.issued.as_unit("s").asi8
        dates = local_dates(issued)
        before = np.maximum(np.searchsorted(ours, theirs, "right") - 1, 0)
        case = np.where(grid.dates[before] == dates, before, np.minimum(before + 1, len(ours) - 1))
        usable = np.flatnonzero((grid.dates[case] == dates) & ~forecasts.issues.in_sample.to_numpy())
        nearest_first = usable[np.argsort(np.abs(theirs - ours[case])[usable], kind="stable")]
        cases, first = np.unique(case[nearest_first], return_index=True)
        issues = np.full(len(ours), -1)
        issues[cases] = nearest_first[first]
        return cls(forecasts, grid, issues)

    def __getitem__(self, cases: np.ndarray | slice) -> Self:
        return replace(self, grid=self.grid[cases], issues=self.issues[cases])

    def hours_later(self) -> float:
        """By how long these forecasts were usually issued after their cases."""
        paired = self.issues >= 0
        issued = on_clock(self.forecasts.issues.issued, self.grid.record)[self.issues[paired]]
        return float(np.median((issued - self.grid.issued[paired]) / pd.Timedelta(hours=1)))

    def values(self, names: list[str]) -> np.ndarray:
        """(case, lead, name), with NaN for what was not forecast. A value given for a day beats one made from steps."""
        grid = self.grid
        cube = grid.from_steps(self.by_steps, list(self.forecasts.steps), names)
        if is_daily(grid.scored.step) and len(self.forecasts.days):
            given = _scatter(self.forecasts.days, names, self._of_days, cube.shape)
            np.copyto(cube, given, where=~np.isnan(given))
        return cube

    def by_steps(self, names: list[str], steps: int) -> np.ndarray:
        """(case, step, name) at the record's steps."""
        cube = _scatter(self.forecasts.steps, names, self._of_steps, (len(self.issues), steps, len(names)))
        if RAIN in names and not self._has_every_step:
            cube[..., names.index(RAIN)] = np.nan
        return cube

    @property
    def _has_every_step(self) -> bool:
        """Whether their amounts of rain are those of the record's steps, and not of longer or shorter spans."""
        if "time" not in self.forecasts.steps:
            return True
        spans = self.forecasts.steps.time.diff()
        return bool((spans[spans > pd.Timedelta(0)] == self.grid.record.step).mean() > 0.9)

    def _lines(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The case and the position of each of a table's lines that belongs to one."""
        issue = table.issue.to_numpy()
        wanted = self.issues.astype(issue.dtype)  # With another type, NumPy would copy the whole column to search it.
        first = np.searchsorted(issue, wanted)
        counts = np.searchsorted(issue, wanted, "right") - first
        case = np.arange(len(counts)).repeat(counts)
        return case, np.arange(len(case)) + (first - np.cumsum(counts) + counts)[case]

    @cached_property
    def _of_days(self) -> _Places:
        table = self.forecasts.days
        case, lines = self._lines(table)
        dates = table.date.to_numpy()[lines].astype("M8[D]")
        return _Places(lines, case, (dates - self.grid.dates[case]).astype(int))

    @cached_property
    def _of_steps(self) -> _Places:
        """A line that falls between two of the record's steps has the lead zero."""
        table = self.forecasts.steps
        record = self.grid.record
        case, lines = self._lines(table)
        if not len(lines):
            return _Places(lines, case, lines)
        if "time" in table:
            positions = _positions(on_clock(table.time.iloc[lines], record), record)
        else:
            issued = on_clock(self.forecasts.issues.issued.iloc[np.maximum(self.issues, 0)], record)
            positions = _positions(issued, record)[case] + table.lead_hours.to_numpy()[lines] * _steps_an_hour(record)
        is_on_step = np.abs(positions - positions.round()) <= STEP_TOLERANCE
        return _Places(lines, case, np.where(is_on_step, positions.round() - self.grid.steps[case], 0).astype(int))

    def _most_leads(self) -> int:
        forecasts, grid = self.forecasts, self.grid
        if "lead_hours" in forecasts.steps:
            leads = round(float(forecasts.steps.lead_hours.to_numpy().max(initial=0)) * _steps_an_hour(grid.record))
        else:
            leads = int(self._of_steps.lead.max(initial=0))
        if grid.is_summarised:
            leads = -(-leads // steps_per_day(grid.record.step))
        if is_daily(grid.scored.step) and len(forecasts.days):
            leads = max(leads, int(self._of_days.lead.max(initial=0)))
        if leads > MAX_LEADS:
            raise DataError(
                f"{forecasts.name} has a lead of {leads:,} steps, which is over {MAX_LEADS:,} steps; check its times."
            )
        return max(leads, 1)


def on_clock(times: pd.Series, record: Record) -> pd.DatetimeIndex:
    """Times in the record's zone. Those with none are on its clock, and a daily record needs only their dates."""
    index = pd.DatetimeIndex(times)
    zone = record.table.index.tz
    if index.tz is None:
        return index.tz_localize(zone, ambiguous=np.ones(len(index), bool), nonexistent="shift_forward")
    if zone is None and not is_daily(record.step):
        raise DataError(f"The forecasts' times have an offset, and the zone of {record.name} is unknown; set timezone.")
    return index.tz_convert(zone) if zone else index.tz_localize(None)


def _positions(times: pd.DatetimeIndex, record: Record) -> np.ndarray:
    """Where times lie among the record's rows, as fractions."""
    return np.asarray((times - record.table.index[0]) / record.step)


def _steps_an_hour(record: Record) -> np.float64:
    return np.float64(HOUR / record.origin.step_seconds)


def _require_steps(forecasts: Forecasts, issue_positions: np.ndarray, record: Record) -> None:
    leads = pd.unique(forecasts.steps.lead_hours.to_numpy()) * _steps_an_hour(record)
    steps = np.append(issue_positions, leads)
    whole_days = (MINIMUM in forecasts.steps or MAXIMUM in forecasts.steps) and not is_daily(record.step)
    if whole_days or np.abs(steps - steps.round()).max() > STEP_TOLERANCE or leads.min() < 0.5:
        raise DataError(
            f"The forecasts do not fall on the steps of {Duration.parse(record.step)} that {record.name} was read in; "
            "name the model that made them with --model, or set its step and timezone."
        )


def _scatter(table: pd.DataFrame, names: list[str], places: _Places, shape: tuple[int, ...]) -> np.ndarray:
    """A cube (case, lead, name) of some lines of a table, less those whose lead it has no room for."""
    cube = np.full(shape, np.nan, np.float32)
    fits = (places.lead >= 1) & (places.lead <= shape[1])
    cells = (places.case * shape[1] + places.lead - 1)[fits]
    lines = places.lines[fits]
    for index, name in enumerate(names):
        if name in table:
            cube.reshape(-1, len(names))[cells, index] = np.asarray(table[name].array[lines])
    return cube
