"""The `places` file, which says where each of several stations is."""

from pathlib import Path
from typing import Any

from weatherbp.config import defaults, override
from weatherbp.errors import ConfigError, DataError
from weatherbp.stations.readers.header import MAX_PREAMBLE, SEPARATORS, split
from weatherbp.stations.readers.text import as_utf8
from weatherbp.stations.selection import station_key
from weatherbp.stations.sources import load_file

_NEEDED = ("station", "latitude", "longitude")
_NUMBERS = ("latitude", "longitude", "elevation")
_AS_PYTHON = str.maketrans(",−", ".-")


def read_places(path: str) -> dict[str, dict[str, Any]]:
    """By `station_key`, the settings latitude and longitude, and elevation and timezone where the file has them."""
    text = as_utf8(load_file(Path(path)), None).decode("utf-8-sig", "replace")
    lines = text.splitlines()
    start, separator, header = _find_header(path, lines)
    places: dict[str, dict[str, Any]] = {}
    for number, line in enumerate(lines[start:], start + 1):
        cells = split(line, separator)
        if not any(cells):
            continue
        row = dict(zip(header, cells, strict=False))
        if not all(map(row.get, _NEEDED)) or any(cells[len(header) :]):
            raise DataError(f"{path} has {line[:60]!r} at line {number}; give a station, a latitude and a longitude.")
        key = station_key(row["station"])
        place = _checked(row, f"{path}, line {number}")
        if places.setdefault(key, place) != place:
            raise DataError(f"{path} has a second place for {row['station']!r} at line {number}; keep one.")
    return places


def with_place(configured: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A config's changes, then the named station's row of `places` if there is one, and then the changes `given`."""
    changes = configured | given
    station = changes.get("station")
    if not (station and changes.get("places")) or station == "all":
        return changes
    path = override(defaults(), changes).places
    place = read_places(str(path)).get(station_key(str(station)), {})
    # In a config for all stations, a latitude is no one station's own.
    if not place and changes.get("provider") and configured.get("station") == "all" and "latitude" not in given:
        raise ConfigError(f"{path} has no row for {station!r}, which the provider needs; add one.")
    return configured | place | given


def _find_header(path: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its names. A title may stand above it."""
    for number, line in enumerate(lines[:MAX_PREAMBLE], 1):
        for separator in SEPARATORS:
            names = split(line.lower(), separator)
            if set(_NEEDED) <= set(names):
                return number, separator, names
    raise DataError(f"{path} has no header with station, latitude and longitude; add one as its first line.")


def _checked(row: dict[str, str], where: str) -> dict[str, Any]:
    given: dict[str, Any] = {"timezone": row["timezone"]} if row.get("timezone") else {}
    try:
        given |= {name: float(row[name].translate(_AS_PYTHON)) for name in _NUMBERS if row.get(name)}
        override(defaults(), given)
    except ValueError as error:
        raise DataError(f"{where}: {error}; give degrees and metres as plain numbers, such as -33.9.") from None
    except ConfigError as error:
        raise DataError(f"{where}: {error}") from None
    return given
