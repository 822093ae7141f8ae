"""Files to one checked, regular table. `reading` takes the steps in order, and `selection` picks the station.

    bytes           sources
    cells           lines, headers, sheets, with the known sources of formats.yaml
    meanings        columns, time_columns, tables, with the words of names.yaml
    times           shapes, times, clocks, parts
    numbers         values, series, rain
    one log         joining, ordering
    a record        quality, grid, record

`guidance` and `nearby` read what is known from outside the station, and `surroundings` holds it beside a record.
"""

from weatherbp.stations.clocks import iso, parse_time
from weatherbp.stations.columns import given, some
from weatherbp.stations.names import recognise
from weatherbp.stations.reading import read_record, read_rows, to_record
from weatherbp.stations.record import Neighbour, Origin, Record, shortfall, zone_notices
from weatherbp.stations.selection import Bundle, find_stations, input_paths, split_stations
from weatherbp.stations.sources import File, NoTableError, load_file, stem, would_list
from weatherbp.stations.tables import station_key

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
