"""The cells of a sheet that matter, and the stations that they belong to."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.settings import Reading
from weatherbp.stations import columns
from weatherbp.stations.formats import positions
from weatherbp.stations.shapes import has_date
from weatherbp.stations.sheets import Sheet
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.time_columns import local_columns, time_columns


class Table(Struct):
    """Cells by position, as `Sheet.cells` gives them.

    `time` are the columns of the time, and `local` those of the station's own clock where `time` is in UTC.
    `labels` are other columns by role. `heading` is what the format's pattern found above the rows.
    """

    sheet: Sheet
    cells: dict[int, Any]
    time: list[int]
    local: list[int]
    labels: dict[str, int]
    heading: dict[str, str]

    def stations(self) -> dict[str, Any]:
        """The rows of each station that the table names; None for all rows, if it names just one."""
        if "station" not in self.labels:
            return {self.heading["station"].strip(): None} if self.heading.get("station") else {}
        cells, times = self.cells[self.labels["station"]], self.cells[self.time[0]]
        # The lines of a preamble or of totals name no station. Their first cell of the time is no number or date.
        starts = np.flatnonzero(np.diff(cells.codes, prepend=-1))
        used, firsts = np.unique(cells.codes[starts], return_index=True)
        timed = [_is_time(times[row]) for row in starts[firsts]]
        many = np.bincount(cells.codes + np.int32(1))[used + np.int32(1)] > 9
        codes: dict[str, list[int]] = {}
        for code in used[(used >= 0) & (many | timed if any(timed) else True)]:
            codes.setdefault(station_key(str(cells.categories[code])), []).append(code)
        for key in ("", station_key(self.sheet.header[self.labels["station"]])):
            codes.pop(key, None)
        return {
            str(cells.categories[own[0]]).strip(): np.flatnonzero(np.isin(cells.codes, own)) if len(codes) > 1 else None
            for own in codes.values()
        }

    def names(self) -> list[str]:
        """What the values are called: the header, or the entries of a long table with their units."""
        if "variable" not in self.labels:
            return self.sheet.header
        entries, units = self.cells[self.labels["variable"]], self.cells.get(self.labels.get("unit", -2))
        names = [str(name).strip() for name in entries.categories]
        if units is None:
            return names
        return [f"{name} [{units[np.argmax(entries.codes == code)]}]" for code, name in enumerate(names)]

    def take(self, rows: Any) -> "Table":
        return self if rows is None else replace(self, cells={index: cell[rows] for index, cell in self.cells.items()})


def _is_time(cell: bytes | pd.Timestamp) -> bool:
    if not isinstance(cell, bytes):
        return cell is not pd.NaT
    return (len(cell) > 3 and cell.strip().isdigit()) or has_date(cell.decode("utf-8", "replace").strip())


def station_key(name: str) -> str:
    """A station's id without what spreadsheets and typists change: case, spaces and leading zeros."""
    return re.sub(r"^0+(?=.)", "", unicodedata.normalize("NFKC", name).strip("# \t").casefold())


def same_station(name: str, other: str) -> bool:
    return station_key(name) == station_key(other)


def read_table(sheet: Sheet, reading: Reading, *, member: bool = False) -> Table:
    """Read the columns that may be needed. Forecasts are refused, but for a single one that is no folder's `member`."""
    roles = {role: columns.labelled(sheet, role) for role in ("issued", "variable", "value", "unit")}
    roles["station"] = columns.station_column(sheet, reading)
    roles["codes"] = next(iter(positions("".join(sheet.format.unit_codes[:1]), sheet.header)), None)
    found = columns.variable_columns(sheet, sheet.header, reading, None)
    if roles["variable"] is None or roles["value"] is None:
        roles |= dict.fromkeys(("variable", "value", "unit"))
        if not found:
            raise columns.no_weather(sheet.name, sheet.header)
    time = time_columns(sheet, reading)
    local = local_columns(sheet, reading, time)
    labels = {role: index for role, index in roles.items() if index is not None and index not in time}
    numbers = {labels["value"]} if "value" in labels else {column.index for column in found} - {*time, *labels.values()}
    cells = sheet.cells(numbers, time + local, set(labels.values()) - numbers)
    if "issued" in labels and (member or len(cells[labels["issued"]].categories) > 1):
        raise NoTableError(f"{sheet.name} holds forecasts, not observations; give it to --guidance or to verify.")
    heading = re.search(sheet.format.heading, sheet.top)
    return Table(replace(sheet, body=None), cells, time, local, labels, heading.groupdict() if heading else {})
