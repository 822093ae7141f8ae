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

from weatherbp.stations.reading import read_record
from weatherbp.stations.record import Origin, Record, shortfall
from weatherbp.stations.selection import input_paths, split_stations

__all__ = ["Origin", "Record", "input_paths", "read_record", "shortfall", "split_stations"]
