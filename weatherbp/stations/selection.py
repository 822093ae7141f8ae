"""Files to the tables of one station, or of each station in turn."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError, NotFoundError, RetryError, WeatherbpError
from weatherbp.parallel import Mapper
from weatherbp.settings import Reading, Settings
from weatherbp.stations import columns, readers, sources
from weatherbp.stations.readers import RawTable
from weatherbp.stations.sources import File, NoTableError, stem
from weatherbp.stations.times import as_written, has_date
from weatherbp.text import files_named, first_few

_UNNAMED = "station"  # What a DataFrame's station is called if it names none.


class StationSource(Struct):
    """One station's share of a source, held in memory so that it can be sent to another machine.

    An item that is an error is raised when the station is read, so that it fails that station alone.
    """

    name: str
    items: list[File | RawTable | WeatherbpError]


def station_key(name: str) -> str:
    """A station's id without what spreadsheets and typists change: case, spaces and leading zeros."""
    return re.sub(r"^0+(?=.)", "", unicodedata.normalize("NFKC", name).strip("# \t").casefold())


def same_station(name: str, other: str) -> bool:
    return station_key(name) == station_key(other)


def input_paths(source: Any) -> list[Path]:
    """The files that a source stands for; none for data in memory."""
    if isinstance(source, File):
        return [Path(source.name)]
    return [] if isinstance(source, pd.DataFrame | StationSource) else list(sources.listing(source))


def split_stations(source: Any, settings: Settings) -> Iterator[tuple[str, Any]]:
    """Each station's name and a source for `read_record`, which holds its data and can be pickled."""
    return ((name, load()) for name, load in find_stations(source, settings).items())


def find_stations(source: Any, settings: Settings, mapper: Mapper = map) -> dict[str, Callable[[], StationSource]]:
    """What loads each station's data, in the order of their names. Each can be pickled.

    A file that names no station is a station of its own, named after the file. A file of one station is held in
    memory only when its turn comes. `mapper` may look into the files side by side.
    """
    if isinstance(source, pd.DataFrame):
        shares = _shares(source, settings, _UNNAMED, by_inner_name=False)
    else:
        files = sources.listing(source)
        look_into = partial(_file_shares, settings=settings, is_only_file=len(files) == 1)
        shares = [share for of_file in mapper(look_into, files.items()) for share in of_file]
    stations: dict[str, tuple[str, list[Any]]] = {}
    for name, share in shares:
        _, items = stations.setdefault(station_key(name), (name, []))
        items.append(share)
    return {name: partial(_bundle, name, items) for name, items in sorted(stations.values())}


def _file_shares(listed: tuple[Path, bool], settings: Settings, *, is_only_file: bool) -> list[tuple[str, Any]]:
    """The stations in a file, each with its rows or, if it has the file to itself, with a function that loads it."""
    path, member = listed
    load = partial(_load, path, member)
    file = load()
    is_database = isinstance(file, File) and file.path  # Another machine could not open it.
    if isinstance(file, File) and not (is_only_file or is_database or _may_name_stations(file, settings)):
        return [(stem(path), load)]
    shares = _shares(file, settings, stem(path), by_inner_name=is_only_file)
    names = {name for name, _ in shares}
    return [(names.pop(), load)] if len(names) == 1 and not is_database else shares


def _may_name_stations(file: File, settings: Settings) -> bool:
    """Judged by headers and first rows, which spares parsing the rest. An error leaves it open."""
    try:
        tables = (readers.read_table(content, _reading(settings)) for content in readers.contents(file))
        return any(columns.may_name_stations(table, settings) for table in tables)
    except WeatherbpError:
        return True


def _reading(settings: Settings) -> Reading:
    """The `read` settings, by which a reader also looks for the columns that the user has named."""
    own = {header: header for header in columns.own_names(settings)}
    return replace(settings.read, columns={**own, **settings.read.columns})


def _shares(item: Any, settings: Settings, name: str, *, by_inner_name: bool) -> list[tuple[str, Any]]:
    """Each station's rows in one file. Rows of no station take `name`, or that of their file within an archive."""
    shares = []
    try:
        tables = _tables([item], settings, [])
        for table in tables:
            is_lone_sheet = len(tables) == 1 and _in_workbook(table)
            stations = _station_rows(table) or {stem(table.name) if by_inner_name and not is_lone_sheet else name: None}
            shares += [(station, table.take(rows)) for station, rows in stations.items()]
    except (DataError, NotFoundError, RetryError) as error:
        return [(name, error)]
    return shares


def _bundle(name: str, items: list[Any]) -> StationSource:
    return StationSource(name, [item() if callable(item) else item for item in items])


def as_one_station(bundles: list[StationSource]) -> StationSource:
    """Several files' data as one station's, named after their folder or archive."""
    items = [item for bundle in bundles for item in bundle.items]
    first = next(item for item in items if isinstance(item, File | RawTable))
    return StationSource(stem(Path(first.name).absolute().parent), items)


def one_station(
    source: Any, settings: Settings, usual: str | None, notices: list[str]
) -> tuple[str, str | None, list[RawTable]]:
    """The name, the id if the data has one, and the tables of the station that is set, or else of the `usual` one."""
    tables = _tables(_items(source), settings, notices)
    asked = None if settings.station == "all" or isinstance(source, StationSource) else settings.station
    contents = [(table, _station_rows(table)) for table in tables]
    if asked and not any(same_station(name, asked) for _, stations in contents for name in stations):
        # The user may have given a file's name, and not an id.
        named = [(table, stations) for table, stations in contents if same_station(stem(table.name), asked)]
        if named:
            contents = named
            tables = [table for table, _ in named]
            asked = None
    ids = {station_key(name): name for _, stations in contents for name in stations}
    if not ids:
        return asked or _title(source, tables), None, tables
    key = next(iter(ids)) if len(ids) == 1 and not asked else station_key(asked or usual or "")
    if key not in ids:
        problem = f"has no station {asked!r}" if asked else f"holds {len(ids)} stations"
        place = files_named([table.name for table in tables])
        choices = first_few(sorted(ids.values()), 100) + (", or all" if len(ids) > 1 else "")
        raise DataError(f"{place} {problem}; choose with --station from {choices}.")
    own = []
    for table, stations in contents:
        own += (
            [table.take(rows) for name, rows in stations.items() if station_key(name) == key] if stations else [table]
        )
    return ids[key], ids[key], own


def _title(source: Any, tables: list[RawTable]) -> str:
    """A name for a station that its data does not name: that of its file, or of its files' folder."""
    if isinstance(source, StationSource | pd.DataFrame):
        return source.name if isinstance(source, StationSource) else _UNNAMED
    first = Path(tables[0].name)
    return stem(first.absolute().parent if len(tables) > 1 or _in_workbook(tables[0]) else first)


def _in_workbook(table: RawTable) -> bool:
    return Path(table.name).parent.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def _station_rows(table: RawTable) -> dict[str, Any]:
    """The rows of each station that a table names. None stands for all rows, where it names just one."""
    layout = table.layout
    if "station" not in layout.labels:
        return {table.heading["station"].strip(): None} if table.heading.get("station") else {}
    ids = table.cells[layout.labels["station"]]
    run_starts = np.flatnonzero(np.diff(ids.codes, prepend=-1))
    codes, first_runs = np.unique(ids.codes[run_starts], return_index=True)
    # A line of totals or of a repeated preamble names no station. Such lines are few, and have no time.
    has_time = np.array([_is_time(table.cells[layout.time[0]][row]) for row in run_starts[first_runs]], bool)
    if has_time.any():
        row_counts = np.bincount(ids.codes + np.int32(1))[codes + np.int32(1)]
        codes = codes[has_time | (row_counts > 9)]
    spellings: dict[str, list[int]] = {}
    for code in codes[codes >= 0]:
        spellings.setdefault(station_key(str(ids.categories[code])), []).append(code)
    for key in ("", station_key(table.header[layout.labels["station"]])):
        spellings.pop(key, None)
    names = [str(ids.categories[own[0]]).strip() for own in spellings.values()]
    if len(names) <= 1:
        return dict.fromkeys(names)
    # One sort serves all stations. Rows of no station come last, as does the code -1 of an empty cell.
    station_of_code = np.full(len(ids.categories) + 1, len(names), np.min_scalar_type(len(names)))
    for number, own in enumerate(spellings.values()):
        station_of_code[own] = number
    stations = station_of_code[ids.codes]
    ends = np.cumsum(np.bincount(stations))
    return dict(zip(names, np.split(np.argsort(stations, kind="stable"), ends), strict=False))


def _is_time(cell: bytes | pd.Timestamp) -> bool:
    if not isinstance(cell, bytes):
        return cell is not pd.NaT
    return (len(cell) > 3 and cell.strip().isdigit()) or has_date(as_written(cell))


def _items(source: Any) -> Iterable[Any]:
    if isinstance(source, StationSource | pd.DataFrame | File):
        return source.items if isinstance(source, StationSource) else [source]
    return (_load(path, member) for path, member in sources.listing(source).items())


def _load(path: Path, member: bool) -> File | WeatherbpError:
    try:
        return sources.open_file(path, member)
    except WeatherbpError as error:
        return error


def _is_member(source: Any) -> bool:
    return isinstance(source, File) and source.member


def _tables(items: Iterable[Any], settings: Settings, notices: list[str]) -> list[RawTable]:
    """The loaded table of every item. Members of a folder or an archive that hold no observations are passed over."""
    tables = []
    passed_over = []
    reading = _reading(settings)

    @contextmanager
    def unless_member(source: Any) -> Iterator[None]:
        try:
            yield
        except NoTableError as error:
            if not _is_member(source):
                raise
            passed_over.append((len(source.data), Path(source.name).name, error))

    for item in items:
        if isinstance(item, WeatherbpError):
            raise item
        if isinstance(item, RawTable):
            tables.append(item)
            continue
        with unless_member(item):
            for content in readers.contents(item):
                with unless_member(content):
                    table = readers.read_table(content, reading)
                    tables.append(columns.load_observations(table, settings, member=_is_member(content)))
    if not tables:
        _, _, error_of_largest = max(passed_over, key=lambda entry: entry[0])
        raise error_of_largest
    if passed_over:
        notices.append(f"Passed over files with no observations: {first_few([name for _, name, _ in passed_over], 5)}.")
    return tables
