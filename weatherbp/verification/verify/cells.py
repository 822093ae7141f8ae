"""The numbers, times and ids in a table of forecasts, with an error that names any cell that cannot be read."""

import re
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.stations import units, zones
from weatherbp.stations.columns import Column
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.times import NONE, AmbiguousDatesError, Times, as_written, parse_times


def numbers(table: RawTable, index: int, role: str = units.PLAIN_ROLE) -> np.ndarray:
    """A column with NaN for a blank or a word. A cell with digits that is no number is an error."""
    cells = table.cells[index]
    values, _, counts = units.parse_numbers(cells, Column(index, table.header[index], role), table.decimal, [])
    bad = np.isinf(values)
    if counts["suspect"]:
        with_digits = {cell for cell in cells.categories if re.search(r"\d", str(cell))}
        bad |= np.isnan(values) & cells.isin(with_digits - {table.header[index]})
    refuse(table, index, bad, "a number")
    return values


def times(columns: list[Any], name: str, prefer: str | None = None) -> Times:
    """As `parse_times`, but there are always offsets, and an error names no setting, since those are the station's."""
    try:
        found = parse_times(columns, name, prefer=prefer)
    except AmbiguousDatesError:
        raise AmbiguousDatesError(
            f"{name} has dates whose day and month can be told apart in no row; write them as 2024-03-01T06:00."
        ) from None
    offsets = np.full(len(found.wall), NONE) if found.offsets is None else found.offsets
    return Times(found.wall, offsets, found.zone, found.date_order)


def in_zone(wall: np.ndarray, offsets: np.ndarray, timezone: str | None, name: str) -> pd.DatetimeIndex:
    """Times in `timezone`, which is also the clock of those with no offset.

    Without it they are in a zone that has their offsets, or in none if they have none.
    """
    naive = offsets == NONE
    if timezone is None and naive.all():
        return zones.to_index(wall, None)
    if timezone is None and naive.any():
        raise DataError(f"{name} has times with an offset and times with none; set timezone to the station's zone.")
    zone = timezone or zones.zone_of_offsets(wall, offsets)
    instants = wall - np.where(naive, 0, offsets)
    instants[naive] = zones.localise(wall[naive], zone)
    return zones.to_index(instants, zone)


def station_ids(table: RawTable, index: int | None) -> np.ndarray:
    """Each row's station, which is empty where there is none. `index` is that of the column of ids, if any."""
    if index is None:
        return np.full(len(table.cells[LINE]), "", object)
    cells = table.cells[index]
    ids = [str(cell).strip().removeprefix("'") for cell in cells.categories]
    return np.array([*ids, ""], object)[cells.codes]  # A missing cell's code is −1, which picks the blank.


def refuse(table: RawTable, index: int, bad: np.ndarray, wanted: str) -> None:
    """Raise about the first of a column's `bad` cells, if there is one."""
    if not bad.any():
        return
    row = int(bad.argmax())
    cell = table.cells[index][row]
    text = "" if pd.isna(cell) else as_written(cell)
    raise DataError(
        f"{table.name} has {text.strip()[:40]!r} as {table.header[index]} at line {table.cells[LINE][row]}; "
        f"write {wanted} there, or delete the line."
    )
