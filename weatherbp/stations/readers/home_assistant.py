"""The reader of Home Assistant's SQLite database, as a long table with an entry for each sensor.

The recorder keeps each change of state for ten days by default, and hourly statistics for good. A sensor's statistics
serve for the time before its first state.
"""

import time
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.names import COLUMNS, role_of, unit_of
from weatherbp.stations.readers import database
from weatherbp.stations.readers.table import LINE, RawTable
from weatherbp.stations.sources import File, NoTableError
from weatherbp.variables import HOUR, UNITS, VARIABLES

_HEADER = ["entity_id", "state", "last_changed"]
_UNIT = "json_extract(shared_attrs, '$.unit_of_measurement')"
_LATEST_UNITS = f"""
    SELECT statistic_id, unit_of_measurement FROM statistics_meta UNION ALL
    SELECT entity_id, (
        SELECT {_UNIT} FROM states LEFT JOIN state_attributes USING (attributes_id)
        WHERE states.metadata_id = states_meta.metadata_id ORDER BY last_updated_ts DESC LIMIT 1
    ) FROM states_meta WHERE entity_id LIKE 'sensor.%'"""
_STATES = f"""
    SELECT last_updated_ts, state, {_UNIT} FROM states LEFT JOIN state_attributes USING (attributes_id)
    WHERE metadata_id = (SELECT metadata_id FROM states_meta WHERE entity_id = ?) AND last_updated_ts > ?
    ORDER BY last_updated_ts LIMIT ?"""
# A statistic is dated by the end of its hour, when it became known.
_STATISTICS = f"""
    SELECT start_ts + {HOUR}, {{}}, unit_of_measurement
    FROM statistics JOIN statistics_meta ON statistics_meta.id = metadata_id
    WHERE statistic_id = ? AND start_ts > ? - {HOUR} ORDER BY start_ts LIMIT ?"""


def recognises(source: object) -> bool:
    return database.has_columns(source, "states_meta", "entity_id")


def read(file: File, reading: Reading) -> RawTable:
    units: dict[str, str] = {}
    with database.opened(file) as query:
        for sensor, unit in query(_LATEST_UNITS):
            units[sensor] = unit or units.get(sensor, "")
        latest = query("SELECT max(last_updated_ts) FROM states WHERE last_updated_ts <= ?", time.time())[0][0]
        earliest = query("SELECT min(start_ts) FROM statistics")[0][0]
    is_partial = bool(file.recent and latest and earliest and earliest < latest - file.recent)
    sensors = {f"{sensor} [{unit}]" if unit else sensor: (sensor, unit) for sensor, unit in units.items()}
    return RawTable(
        name=file.name,
        header=_HEADER,
        sample=[["sensor", "0", "1970-01-01T00:00:01Z"]],
        format=formats.named("home_assistant"),
        fetch=partial(_fetch, file, sensors, latest - file.recent if is_partial else 0),
        entries=list(sensors),
        unbroken_from=1 if is_partial else 0,
    )


def _fetch(
    file: File,
    sensors: dict[str, tuple[str, str]],
    since: float,
    table: RawTable,
    numbers: Collection[int],
    times: Collection[int],
    labels: Collection[int],
) -> dict[int, Any]:
    with database.opened(file) as query:
        histories = [_history(query, *sensors[entry], since) for entry in table.entries]
    if not any(map(len, histories)):
        raise NoTableError(f"{file.name} has no readings of {table.entries[0]}; check the recorder's filters.")
    rows = pd.concat(histories)
    codes = np.repeat([list(sensors).index(entry) for entry in table.entries], list(map(len, histories)))
    return {
        0: pd.Categorical.from_codes(codes, list(sensors)),
        1: rows.to_numpy(float),
        2: pd.DatetimeIndex(np.floor(rows.index.to_numpy(float)).astype(np.int64).view("M8[s]"), tz="UTC"),
        LINE: np.arange(len(rows)) + 1,
    }


def _history(query: database.Query, sensor: str, unit: str, since: float) -> pd.Series:
    """A sensor's values in `unit` by Unix time, with NaN where it was unavailable."""
    variable = VARIABLES[COLUMNS.get(role_of(sensor) or "", sensor)]
    # Of a total, the statistics keep the last state and no mean.
    statistic = "state" if variable.accumulates else "max" if variable.peaks else "coalesce(state, mean)"
    states = _all_rows(query, _STATES, sensor, since)
    statistics = _all_rows(query, _STATISTICS.format(statistic), sensor, since)
    earlier = [row for row in statistics if not states or row[0] < states[0][0]]
    rows = pd.DataFrame(earlier + states, columns=["time", "value", "unit"]).set_index("time")
    values = pd.to_numeric(rows["value"], errors="coerce").astype(float)
    for written in rows["unit"].dropna().unique():
        old = UNITS.get(unit_of(written) or "")
        new = UNITS.get(unit_of(unit) or "")
        if old and new and old != new:
            values = values.where(rows["unit"] != written, new.from_metric(old.to_metric(values)))
    return values


def _all_rows(query: database.Query, sql: str, sensor: str, since: float) -> list[Any]:
    rows: list[Any] = []
    while block := query(sql, sensor, rows[-1][0] if rows else since, database.ROWS_A_QUERY):
        rows += block
    return rows
