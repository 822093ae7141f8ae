"""Telling that a table holds several sensors, where no column has a known name for the station."""

import re

import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.stations.formats import positions
from weatherbp.stations.names import fold, recognise
from weatherbp.stations.readers import RawTable
from weatherbp.variables import HOUR, VARIABLES

_ID_WORD = re.compile(
    r"(?<![a-z])(id|ch|mac|wmo|icao|name|code)(?![a-z])|chan|kanal|canal|sensor|device|node|serial|logger|probe|id$"
)
_MOST_SENSORS = 8  # Turns of up to this many sensors are sought where no column tells them apart.
_LEAST_ROWS = 24  # Fewer rows can take turns by chance.
_TURNS = 2  # Ids that each come back this often are several sensors, and not one whose id has changed.
_ROWS_JUDGED = 20_000
_LONGEST_TURN = 3 * HOUR  # Over longer times, the daily cycle itself swings back and forth.
_SMOOTHER = 0.4  # Each sensor's own changes are under this share of the changes from one sensor to the next.


def possible_id_columns(table: RawTable, taken: set[int]) -> list[int]:
    """The columns of unknown meaning that are named like an id, or whose few values take turns in the sample."""
    found = []
    for index, header in enumerate(table.header):
        cells = [row[index] for row in table.sample]
        if index in taken or recognise(header) or not all(cells):
            continue
        changes = sum(map(str.__ne__, cells, cells[1:]))
        is_counter = len(set(cells)) == len(cells) and all(map(str.isdigit, cells))
        is_measure = any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in cells)
        takes_turns = len(set(cells)) <= len(cells) / 2 and changes > len(cells) / 3
        if not is_measure and not is_counter and (takes_turns or _ID_WORD.search(fold(header).lower())):
            found.append(index)
    return found


def tells_sensors_apart(table: RawTable, index: int, time: list[int], numbers: set[int]) -> bool:
    """Whether a loaded column's values split the rows into series that share their times, or are far smoother."""
    ids = table.cells[index].codes
    if not 1 < len(table.cells[index].categories) <= len(ids) / 3:
        return False
    if index in positions(table.format.sensor, table.header):
        return bool(np.count_nonzero(np.diff(ids[ids >= 0])) > _TURNS * len(table.cells[index].categories))
    rows = pd.DataFrame({column: table.cells[column] for column in time})
    shared = rows.duplicated().sum() - rows.assign(id=ids).duplicated().sum()
    if shared > len(ids) / 4:
        return True
    for column in numbers if len(ids) >= _LEAST_ROWS else ():
        values = pd.to_numeric(pd.Series(np.asarray(table.cells[column][:_ROWS_JUDGED])), errors="coerce").dropna()
        own_changes = values.groupby(ids[values.index]).diff().abs()
        changes = values.diff().abs()
        if changes.median() > 0 and own_changes.mean() < _SMOOTHER * changes.mean():
            return True
    return False


def refuse_turns(name: str, column: str, seconds: np.ndarray, values: np.ndarray) -> None:
    """Raise if sorted readings swing between levels as those of several sensors do."""
    variable = VARIABLES[column]
    present = ~np.isnan(values[-_ROWS_JUDGED:])
    seconds = seconds[-_ROWS_JUDGED:][present]
    values = values[-_ROWS_JUDGED:][present]
    if len(values) < 2 * _LEAST_ROWS:
        return
    changes = np.abs(np.diff(values))
    if np.median(changes) < variable.limits.tolerance / 4:
        return
    for sensors in range(2, _MOST_SENSORS + 1):
        is_quick = np.median(seconds[sensors:] - seconds[:-sensors]) <= _LONGEST_TURN
        if is_quick and np.median(np.abs(values[sensors:] - values[:-sensors])) < _SMOOTHER * np.median(changes):
            example = ", ".join(f"{value:.1f}" for value in values[-2 * sensors :])
            raise DataError(
                f"{name} seems to hold several sensors, since its {variable.label} takes turns ({example}); name "
                "the column that tells them apart with --set read.columns.station=NAME, or give one sensor's file."
            )
