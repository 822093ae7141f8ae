"""Reading only the end of a long record, which is all that a live forecast needs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from weatherbp.errors import DataError
from weatherbp.settings import Settings
from weatherbp.stations import sources
from weatherbp.stations.observations import Observations
from weatherbp.stations.readers import RawTable
from weatherbp.stations.reading import read_merged, read_record, to_record
from weatherbp.stations.record import Origin, Record
from weatherbp.stations.selection import StationSource, input_paths
from weatherbp.stations.sources import File
from weatherbp.variables import DAY

# The first rows of an excerpt may be judged otherwise than in the whole: quality control looks back a week for its
# forecast, and a week more for what it believed.
_WARM_UP = 15 * DAY
_FIRST_BYTES = 1 << 17  # This much of a text file shows how many bytes a day takes.
_ROW_BYTES = 48  # A row of a loaded table counts as so many bytes, which is about a time and six readings as text.
_SPARE = 1.1
_ATTEMPTS = 3


def read_recent(source: Any, settings: Settings, seconds: int, *, like: Origin | None = None) -> Record:
    """A record whose last `seconds` are those of `read_record`, and which may lack what came before.

    The whole is read wherever the end alone leaves a doubt: rows out of order, a sensor that has fallen
    silent, or any error.
    """
    if excerpt := _excerpts(source):
        with suppress(DataError):
            if rows := _last_rows(excerpt, settings, seconds + _WARM_UP, like):
                record = to_record(rows, settings, like)
                if not (rows.is_partial and like) or like.columns.keys() <= {*record.table}:
                    return record
    return read_record(source, settings, like=like)


def _excerpts(source: Any) -> Callable[[int, int], Any] | None:
    """For one file or table, a function that gives its last bytes, or of a database its last seconds."""
    match source:
        case StationSource(name, [File() as file]):
            return lambda size, _: StationSource(name, [sources.excerpt(file, size)])
        case StationSource(name, [RawTable() as table]):
            return lambda size, _: StationSource(name, [table.excerpt(size // _ROW_BYTES)])
    paths = input_paths(source)
    if len(paths) == 1 and paths[0].is_file():
        return lambda size, seconds: sources.open_file(paths[0], end=size, recent=seconds)
    return None


def _last_rows(
    excerpt: Callable[[int, int], Any], settings: Settings, seconds: int, like: Origin | None
) -> Observations | None:
    size = _FIRST_BYTES
    for attempt in range(1, _ATTEMPTS + 1):
        rows = read_merged(excerpt(size, attempt * seconds + DAY), settings, like)
        span = int(rows.seconds[-1] - rows.seconds[0])
        if span >= seconds or not rows.is_partial:
            return rows
        size = int(size * _SPARE * seconds / max(span, 1))
    return None
