"""Files to the tables of one station, or of each station in turn."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from msgspec import Struct

from weatherbp.errors import DataError, NotFoundError, WeatherbpError
from weatherbp.settings import Settings
from weatherbp.stations import sheets, sources
from weatherbp.stations.columns import some
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.tables import Table, read_table, same_station, station_key


class Bundle(Struct):
    """One station's share of a source, held in memory so that it can be sent to another machine."""

    name: str
    items: list[File | Table | WeatherbpError]


def input_paths(source: Any) -> list[Path]:
    """The files that a source stands for; none for data in memory."""
    return [] if isinstance(source, pd.DataFrame | Bundle) else list(sources.listing(source))


def split_stations(source: Any, settings: Settings) -> Iterator[tuple[str, Any]]:
    """Each station's name and a source for `read_record`, which holds its data and can be pickled."""
    return ((name, load()) for name, load in find_stations(source, settings).items())


def find_stations(source: Any, settings: Settings) -> dict[str, Callable[[], Bundle]]:
    """What loads each station's data, in the order of their names.

    A file that names no station is a station of its own, named after the file. A file of one station is held in
    memory only when its turn comes, and one that cannot be read fails when its own source is read.
    """
    found: dict[str, tuple[str, list[Any]]] = {}
    files = {Path("station"): False} if isinstance(source, pd.DataFrame) else sources.listing(source)
    for path, member in files.items():
        given = source if isinstance(source, pd.DataFrame) else Bundle("", [_load(path, member)])
        shares: list[tuple[str, Any]] = []
        try:
            for table in _tables(given, settings, []):
                own = sources.stem(table.sheet.name if len(files) == 1 and given is not source else path)
                shares += [(name, table.take(rows)) for name, rows in (table.stations() or {own: None}).items()]
        except (DataError, NotFoundError) as error:
            shares = [(sources.stem(path), error)]
        if given is not source and len({name for name, _ in shares}) == 1:
            shares = [(shares[0][0], (path, member))]
        for name, share in shares:
            found.setdefault(station_key(name), (name, []))[1].append(share)
    return {name: partial(_bundle, name, items) for name, items in sorted(found.values())}


def merged(bundles: list[Bundle]) -> Bundle:
    """Several files' data as one station's, named after their folder or archive."""
    items = [item for bundle in bundles for item in bundle.items]
    first = next(item for item in items if isinstance(item, File | Table))
    path = Path(first.name if isinstance(first, File) else first.sheet.name)
    return Bundle(sources.stem(path.absolute().parent), items)


def one_station(
    source: Any, settings: Settings, usual: str | None, notices: list[str]
) -> tuple[str, str | None, list[Table]]:
    """The name, the id if the data has one, and the tables of the station that is set, or else of the `usual` one."""
    tables = _tables(source, settings, notices)
    asked = None if settings.station == "all" or isinstance(source, Bundle) else settings.station
    shares = [{station_key(name): (name, rows) for name, rows in table.stations().items()} for table in tables]
    if asked and not any(station_key(asked) in share for share in shares):  # it may be a file's name, and not an id
        named = [index for index, table in enumerate(tables) if same_station(sources.stem(table.sheet.name), asked)]
        if named:
            tables, shares, asked = [tables[index] for index in named], [shares[index] for index in named], None
    ids = {key: name for share in shares for key, (name, _) in share.items()}
    if not ids:
        return asked or _title(source, tables), None, tables
    key = next(iter(ids)) if len(ids) == 1 and not asked else station_key(asked or usual or "")
    if key not in ids:
        problem = f"has no station {asked!r}" if asked else f"holds {len(ids)} stations"
        place = sources.together([table.sheet.name for table in tables])
        choices = some(sorted(ids.values()), 100) + ", or all" * (len(ids) > 1)
        raise DataError(f"{place} {problem}; choose with --station from {choices}.")
    pairs = zip(tables, shares, strict=True)
    own = [table.take(share[key][1]) if share else table for table, share in pairs if key in share or not share]
    return ids[key], ids[key], own


def _title(source: Any, tables: list[Table]) -> str:
    """A name for a station that its data does not name: that of its file, or of its files' folder."""
    if isinstance(source, Bundle | pd.DataFrame):
        return source.name if isinstance(source, Bundle) else "station"
    first = Path(tables[0].sheet.name)
    return sources.stem(first.absolute().parent if len(tables) > 1 else first)


def _bundle(name: str, items: list[Any]) -> Bundle:
    return Bundle(name, [_load(*item) if isinstance(item, tuple) else item for item in items])


def _load(path: Path, member: bool) -> File | WeatherbpError:
    try:
        return sources.load_file(path, member)
    except WeatherbpError as error:
        return error


def _tables(source: Any, settings: Settings, notices: list[str]) -> list[Table]:
    """The table of every file. Members of a folder or an archive that hold no observations are passed over."""
    if isinstance(source, pd.DataFrame):
        return [read_table(sheets.from_frame(source), settings.read)]
    tables, passed = [], []
    for item in source.items if isinstance(source, Bundle) else (_load(*e) for e in sources.listing(source).items()):
        if isinstance(item, WeatherbpError):
            raise item
        if isinstance(item, Table):
            tables.append(item)
            continue
        for file in sources.unpack(item):
            try:
                tables.append(read_table(sheets.from_file(file, settings.read), settings.read, member=file.member))
            except NoTableError as error:
                if not file.member:
                    raise
                passed.append((len(file.data), Path(file.name).name, error))
    if not tables:
        raise max(passed, key=lambda entry: entry[0])[2]
    if passed:
        notices.append(f"Passed over files with no observations: {some([name for _, name, _ in passed], 5)}.")
    return tables
