"""A guidance file's times on the station's clock."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from weatherbp.errors import DataError
from weatherbp.guidance.runs import Guidance, step_numbers
from weatherbp.settings import Settings
from weatherbp.stations import clocks, sheets
from weatherbp.stations.alignment import hours_behind
from weatherbp.stations.record import Record
from weatherbp.stations.times import DAY, NONE, Times, as_written, parse_times
from weatherbp.variables import TEMPERATURE


@dataclass
class Clock:
    """A station's clock. Where only it or only a file states a zone, the other is `assumed` to share that."""

    record: Record
    settings: Settings
    assumed: str | None = None

    def seconds(
        self, sheet: sheets.Sheet, cells: dict[int, Any], place: list[int], order: str | None = None
    ) -> tuple[np.ndarray, str | None]:
        """A time column's seconds on the station's scale, and the order of day and month that it was read in."""
        times = parse_times(
            [cells[index] for index in place], sheet.name, prefer=order or self.record.origin.date_order
        )
        if len(bad := np.flatnonzero(times.wall == NONE)):
            raise DataError(
                f"{sheet.name} has {as_written(cells[place[0]][bad[0]])!r} as {sheet.header[place[0]]!r} at line "
                f"{cells[sheets.LINE][bad[0]]}, which is no time; write it as 2024-03-01T06:00Z."
            )
        if times.offsets is None and (offset := sheet.stated_offset(place)) is not None:
            times = Times(times.wall, np.full(len(times.wall), offset))
        return self._placed(sheet.name, times), times.order

    def _placed(self, name: str, times: Times) -> np.ndarray:
        """Times with no offset are on the station's clock. Where only one side knows its zone, that is noted."""
        home, daily = self.record.origin.timezone, self.record.origin.step_seconds >= DAY
        wall, offsets = times.wall, times.offsets
        if offsets is not None and (offsets == NONE).any():
            example = np.datetime64(int(wall[offsets == NONE][0]), "s")
            raise DataError(
                f"{name} has times with an offset and times with none, such as {example}; give each its offset."
            )
        if daily:
            dates = offsets is None or home is None or not (wall % DAY).any()
            return wall if dates else clocks.to_wall(wall - offsets, home)
        if offsets is not None:
            if home is None:
                self.assumed = clocks.fixed(int(offsets.min()))
            return wall - offsets if home else wall
        if home is None:
            return wall
        if not self.settings.timezone or self.settings.read.timezone:
            self.assumed = home
        # In the hour that happens twice, the later reading of the clock cannot leak.
        index = clocks.to_index(wall, None)
        return index.tz_localize(clocks.zone(home), ambiguous=False, nonexistent="shift_forward").asi8


def checked_clock(guidance: Guidance, record: Record) -> str:
    """A notice that two clocks were taken to be one, if the temperatures bear that out."""
    step, zone, behind = record.origin.step_seconds, guidance.origin.assumed, None
    if TEMPERATURE in guidance.runs and TEMPERATURE in record.table:
        theirs = guidance.runs[TEMPERATURE].at(step_numbers(record.table.index, step) - 1, 1).value
        behind = hours_behind(record.table[TEMPERATURE].to_numpy(), theirs, step)
    if record.origin.timezone:
        facts = f"{guidance.name} has times with no offset, and {record.name} is in {zone}"
        remedy = "write each time's offset, as in 2024-03-01T06:00Z"
    else:
        facts, remedy = f"{guidance.name} is in {zone}, and the zone of {record.name} is unknown", "set timezone"
    if behind is None or abs(behind) > 1:
        found = "" if behind is None else f", and their temperatures are {abs(behind)} hours apart"
        raise DataError(f"{facts}{found}; {remedy}.")
    return f"{facts}. Their temperatures keep time, so they are taken to share a clock; to be sure, {remedy}."
