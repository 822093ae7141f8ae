"""Any source of observations to one checked, regular table. `reading` takes these steps in order.

    sources, readers    paths to files, and each file or DataFrame to a RawTable
    selection           the tables of one station
    columns             what each column holds, by `names` and the known `formats`
    observations        a RawTable to Observations, by `units`, `times` and `zones`
    merge               several tables' Observations to one, with `rain` as amounts
    quality, resample   Observations to a Record, which `record` defines

`nearby` reads other stations' records onto this station's steps.
"""

from weatherbp.stations.columns import given
from weatherbp.stations.names import recognise
from weatherbp.stations.reading import read_record, read_rows, to_record
from weatherbp.stations.record import Neighbour, Origin, Record, shortfall, zone_notices
from weatherbp.stations.selection import Bundle, find_stations, input_paths, split_stations, station_key
from weatherbp.stations.sources import File, NoTableError, load_file, some, stem, would_list
from weatherbp.stations.zones import iso, parse_time

__all__ = [
    "Bundle",
    "File",
    "Neighbour",
    "NoTableError",
    "Origin",
    "Record",
    "find_stations",
    "given",
    "input_paths",
    "iso",
    "load_file",
    "parse_time",
    "read_record",
    "read_rows",
    "recognise",
    "shortfall",
    "some",
    "split_stations",
    "station_key",
    "stem",
    "to_record",
    "would_list",
    "zone_notices",
]
