"""Files to one checked, regular table."""

from weatherbp.stations.reading import input_paths, read_record, split_stations
from weatherbp.stations.record import Origin, Record, shortfall

__all__ = ["Origin", "Record", "input_paths", "read_record", "shortfall", "split_stations"]
