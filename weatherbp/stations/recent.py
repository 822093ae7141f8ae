"""Reading only the end of a long record, which is all that a live forecast needs."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import sources
from weatherbp.stations.observations import Observations
from weatherbp.stations.reading import read_merged, read_record, to_record
from weatherbp.stations.record import Origin, Record
from weatherbp.stations.selection import input_paths
from weatherbp.variables import DAY

# The first rows of an excerpt may be judged otherwise than in the whole: quality control looks back a week for its
# forecast, and a week more for what it believed.
_WARM_UP = 15 * DAY
_FIRST_BYTES = 1 << 17  # This much of a text file shows how many bytes a day takes.
_SPARE = 1.1
_ATTEMPTS = 3


def read_recent(source: Any, settings: Settings, seconds: int, *, like: Origin | None = None) -> Record:
    """A record whose last `seconds` are those of `read_record`, and which may lack what came before.

    The whole is read wherever the end alone leaves a doubt: rows out of order, a sensor of the model's that has
    fallen silent, or any error.
    """
    paths = input_paths(source)
    if len(paths) == 1 and paths[0].is_file():
        with suppress(DataError):
            if rows := _last_rows(paths[0], settings, seconds + _WARM_UP, like):
                record = to_record(rows, settings, like)
                if not (rows.is_partial and like) or like.columns.keys() <= {*record.table}:
                    return record
    return read_record(source, settings, like=like)


def _last_rows(path: Path, settings: Settings, seconds: int, like: Origin | None) -> Observations | None:
    size = _FIRST_BYTES
    for attempt in range(1, _ATTEMPTS + 1):
        rows = read_merged(sources.open_file(path, end=size, recent=attempt * seconds + DAY), settings, like)
        span = int(rows.seconds[-1] - rows.seconds[0])
        if span >= seconds or not rows.is_partial:
            return rows
        size = int(size * _SPARE * seconds / max(span, 1))
    return None
