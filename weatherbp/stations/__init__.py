"""Any source of observations to one checked, regular table. `reading` takes these steps in order.

    sources, readers    paths to files, and each file or DataFrame to a RawTable
    selection           the tables of one station
    columns             what each column holds, by `names` and the known `formats`
    observations        a RawTable to Observations, by `units`, `evidence`, `times` and `zones`
    identity, degrees   whether rows are of several sensors, or in another unit than they seem
    merge               several tables' Observations to one, with `rain` as amounts
    quality, resample   Observations to a Record, which `record` defines

`recent` takes those steps on the end of a long record, and `nearby` reads other stations' records onto this
station's steps.
"""

from weatherbp.stations.columns import settings_by_role
from weatherbp.stations.names import recognise
from weatherbp.stations.reading import read_merged, read_record, to_record
from weatherbp.stations.recent import read_recent
from weatherbp.stations.record import Neighbour, Origin, Record, too_little_data, zone_notices
from weatherbp.stations.selection import (
    StationSource,
    find_stations,
    input_paths,
    same_station,
    split_stations,
    station_key,
)
from weatherbp.stations.sources import File, NoTableError, load_file, stem, would_list
from weatherbp.stations.zones import iso, parse_time

__all__ = [
    "File",
    "Neighbour",
    "NoTableError",
    "Origin",
    "Record",
    "StationSource",
    "find_stations",
    "input_paths",
    "iso",
    "load_file",
    "parse_time",
    "read_merged",
    "read_recent",
    "read_record",
    "recognise",
    "same_station",
    "settings_by_role",
    "split_stations",
    "station_key",
    "stem",
    "to_record",
    "too_little_data",
    "would_list",
    "zone_notices",
]
