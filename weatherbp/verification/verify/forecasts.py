"""Forecasts as they were read from a file, whoever made them."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.stations import same_station
from weatherbp.text import first_few


class ReadAs(NamedTuple):
    """Where a variable came from in someone else's file. `unit` is a key of UNITS, or else "chance"."""

    header: str
    unit: str
    is_guess: bool


@dataclass(frozen=True)
class Forecasts:
    """Three tables, of which the last two may be empty. Values are in metric units, as float32 or Categoricals of it.

    - `issues` has a row for each forecast, in order of `station` and `issued`, with `in_sample`. A station may be "".
    - `steps` has the values for valid times, with `issue` and `lead_hours`.
    - `days` has the values for whole local days, with `issue` and `date`.

    `issue` is a row of `issues`, and rises. A probability stands under its header. `read_as` is by column, and only for
    a file that weatherbp did not write, whose `steps` also have the valid `time`.
    """

    name: str
    issues: pd.DataFrame
    steps: pd.DataFrame
    days: pd.DataFrame
    read_as: dict[str, ReadAs] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @property
    def is_own(self) -> bool:
        """Whether weatherbp made them."""
        return not self.read_as

    @property
    def stations(self) -> list[str]:
        return [station for station in self.issues.station.unique() if station]

    @property
    def columns(self) -> list[str]:
        """The names of the values, by step and then by day."""
        keys = ("issue", "lead_hours", "time", "date")
        return [column for column in dict.fromkeys([*self.steps, *self.days]) if column not in keys]

    def of_station(self, name: str, *, has_id: bool) -> Self:
        """One station's, where the file says whose they are. Data that `has_id` needs forecasts with that id."""
        stations = self.stations
        if not stations or (len(stations) == 1 and not has_id):
            return self._of_issues(np.ones(len(self.issues), bool))
        wanted = [station for station in stations if same_station(station, name)]
        if not wanted:
            raise DataError(
                f"{self.name} has no forecasts for {name}; give --station one of {first_few(stations, 10)}."
            )
        if len(stations) == 1:
            wanted.append("")  # Rows with no id can only be this station's.
        return self._of_issues(self.issues.station.isin(wanted).to_numpy())

    def _of_issues(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        new_number = (np.cumsum(kept) - 1).astype(np.int32)

        def rows(table: pd.DataFrame) -> pd.DataFrame:
            lines = np.flatnonzero(kept[table.issue.to_numpy()])
            is_one_run = len(lines) and lines[-1] - lines[0] == len(lines) - 1
            part = table.iloc[lines[0] : lines[-1] + 1] if is_one_run else table.iloc[lines]  # A slice is no copy.
            return part.assign(issue=new_number[part.issue.to_numpy()]).reset_index(drop=True)

        issues = self.issues[kept].reset_index(drop=True)
        return replace(self, issues=issues, steps=rows(self.steps), days=rows(self.days))


def number_issues(found: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """`Forecasts.issues` from a table in which they may repeat, and the `issue` of each of its rows."""
    groups = found.groupby(["station", "issued"])
    return groups.in_sample.first().reset_index(), groups.ngroup().to_numpy(np.int32)


def in_order(columns: dict[str, Any], within: str) -> pd.DataFrame:
    """The rows by `issue` and then by the column `within`, with the first of any that have the same two.

    An archive takes most of a small computer's memory, so `columns` are reordered one by one, and only if need be.
    """
    if not _ascends(columns["issue"], columns[within]):
        order = np.lexsort((columns[within], columns["issue"]))
        issue, inner = columns["issue"][order], columns[within][order]
        order = order[np.append(True, (issue[1:] != issue[:-1]) | (inner[1:] != inner[:-1]))]
        for name, values in columns.items():
            columns[name] = values[order]
    return pd.DataFrame(columns, copy=False)


def _ascends(outer: np.ndarray, inner: np.ndarray) -> bool:
    return bool(((outer[1:] > outer[:-1]) | ((outer[1:] == outer[:-1]) & (inner[1:] > inner[:-1]))).all())
