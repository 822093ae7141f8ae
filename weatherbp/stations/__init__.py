"""Files to one checked, regular table."""

from weatherbp.stations.reading import read_record
from weatherbp.stations.record import Origin, Record, shortfall
from weatherbp.stations.selection import input_paths, split_stations

__all__ = ["Origin", "Record", "input_paths", "read_record", "shortfall", "split_stations"]
