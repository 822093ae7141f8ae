"""From a source to a record."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from weatherbp.errors import DataError, NotFoundError
from weatherbp.settings import Settings
from weatherbp.stations.record import Origin, Record
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, UNITS, VARIABLES, dewpoint


def input_paths(source: Any) -> list[Path]:
    if isinstance(source, pd.DataFrame):
        return []
    paths = [Path(item) for item in ([source] if isinstance(source, str | Path) else source)]
    for path in paths:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist; check the path.")
    return [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]


def _rows(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source if "time" in source else source.rename_axis("time").reset_index()
    return pd.concat(map(pd.read_csv, input_paths(source)))


def split_stations(source: Any, settings: Settings) -> Iterator[tuple[str, Any]]:
    for path in input_paths(source):
        rows = _rows(path)
        yield from rows.groupby("station") if "station" in rows else [(path.name.split(".")[0], rows)]


def read_record(source: Any, settings: Settings, *, like: Origin | None = None) -> Record:
    rows, paths, station = _rows(source), input_paths(source), settings.station or (like and like.station)
    if "station" in rows:
        rows = rows[rows.station == station] if station and station != "all" else rows
        if rows.station.nunique() != 1:
            raise DataError("Choose one station with --station.")
        station = rows.station.iloc[0]
    table = pd.DataFrame(index=pd.DatetimeIndex(pd.to_datetime(rows.time), name="time").as_unit("s"))
    for column, variable in VARIABLES.items():
        for suffix in ("", *(f"_{key}" for key in UNITS)):
            if variable.name + suffix in rows and rows[variable.name + suffix].notna().any():
                table[column] = UNITS[suffix[1:] or variable.metric].to_metric(
                    rows[variable.name + suffix].to_numpy(float)
                )
    if DEWPOINT not in table and HUMIDITY in table and TEMPERATURE in table:
        table[DEWPOINT] = dewpoint(table[TEMPERATURE], table[HUMIDITY])
    table = table.dropna(how="all").sort_index()
    step = table.index.to_series().diff().median()
    table = table[[column for column in VARIABLES if column in table]].asfreq(step)
    origin = Origin(int(step.total_seconds()), station=station, timezone=table.index.tz and str(table.index.tz))
    name = station or (paths[0].name.split(".")[0] if paths else "station")
    return Record(table, origin, name, tuple(paths), reported=table.notna().any(axis=1).to_numpy())
