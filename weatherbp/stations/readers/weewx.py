"""The reader of WeeWX's SQLite database, whose table `archive` has a row for each interval."""

import time
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.readers import database
from weatherbp.stations.readers.table import LINE, SAMPLE_ROWS, RawTable
from weatherbp.stations.sources import File, NoTableError

_LAST_UP_TO = "SELECT max(dateTime) FROM archive WHERE dateTime <= ?"


def recognises(source: object) -> bool:
    return database.has_columns(source, "archive", "dateTime", "usUnits")


def read(file: File, reading: Reading) -> RawTable:
    with database.opened(file) as query:
        header = [name for (name,) in query("SELECT name FROM pragma_table_info('archive')")]
        rows = query("SELECT * FROM archive ORDER BY dateTime DESC LIMIT ?", SAMPLE_ROWS)
        since = None
        if file.recent and (latest := query(_LAST_UP_TO, time.time())[0][0]):
            since = query(_LAST_UP_TO, latest - file.recent)[0][0]
    if not rows:
        raise NoTableError(f"{file.name} has no readings yet; wait for WeeWX to write its first.")
    sample = [["" if cell is None else str(cell) for cell in row] for row in reversed(rows)]
    fetch = partial(_fetch, file, since or 0)
    return RawTable(file.name, header, sample, formats.named("weewx"), fetch, unbroken_from=1 if since else 0)


def _fetch(
    file: File, since: int, table: RawTable, numbers: Collection[int], times: Collection[int], labels: Collection[int]
) -> dict[int, Any]:
    wanted = [*numbers, *labels]
    names = ['"' + table.header[index].replace('"', '""') + '"' for index in wanted]
    # Some imports leave empty text among the numbers.
    columns = "".join(f", CASE WHEN typeof({name}) IN ('real', 'integer') THEN {name} END" for name in names)
    sql = f"SELECT dateTime{columns} FROM archive WHERE dateTime > ? AND dateTime < 1e11 ORDER BY dateTime LIMIT ?"
    blocks = [np.zeros((0, 1 + len(wanted)))]
    with database.opened(file) as query:
        after = since - 1
        while rows := query(sql, after, database.ROWS_A_QUERY):
            blocks.append(np.array(rows, float))
            after = rows[-1][0]
    seconds, *values = (np.concatenate([block[:, place] for block in blocks]) for place in range(1 + len(wanted)))
    if not len(seconds):
        raise NoTableError(f"{file.name} has no Unix times in its column dateTime; export its readings as CSV.")
    cells: dict[int, Any] = dict(zip(wanted, values, strict=True))
    cells |= {index: pd.Categorical(cells[index]) for index in labels}
    cells |= dict.fromkeys(times, pd.DatetimeIndex(seconds.astype(np.int64).view("M8[s]"), tz="UTC"))
    return cells | {LINE: np.arange(len(seconds)) + 1}
