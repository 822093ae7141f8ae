"""Many stations' outputs as one: a CSV table with `station` first, or a list of JSON documents."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self, TypeVar

from weatherbp.files import writing
from weatherbp.products.archive import STATION
from weatherbp.reports.tables import Rows, long_table
from weatherbp.text import csv_lines, inert

Name = TypeVar("Name", str, tuple[str, str])


class Stack:
    """Outputs may come in any order and with different columns. They wait on disk, so memory holds only one."""

    def __enter__(self) -> Self:
        with writing("a temporary file"):
            self._folder = tempfile.TemporaryDirectory(prefix="weatherbp-")
        self.places: dict[str, Path] = {}  # each station's temporary file
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def add(self, station: str, content: bytes) -> None:
        path = self.places.setdefault(station, Path(self._folder.name, str(len(self.places))))
        with writing("a temporary file"):
            path.write_bytes(content)

    def contents(self) -> Iterator[bytes]:
        """The outputs in the order of their stations' ids."""
        return (path.read_bytes() for _, path in sorted(self.places.items()))

    def csv(self) -> Iterator[bytes]:
        header = self._header()
        plain_header = _encoded([header])
        yield _encoded([[STATION, *header]])
        for station, path in sorted(self.places.items()):
            content = path.read_bytes()
            if content.startswith(plain_header) and b'"' not in content:  # Its rows then need not be parsed.
                label = _encoded([[inert(station), ""]]).removesuffix(b"\n")
                yield b"".join(label + line for line in content[len(plain_header) :].splitlines(keepends=True))
            else:
                yield _encoded(self._rows(station, header))

    def aligned(self) -> Iterator[bytes]:
        """The table of `csv`, for a terminal."""
        return long_table(self._parts, text_columns=1)

    def json(self) -> Iterator[bytes]:
        """A list of the stations' documents, one to a line."""
        separator = "["
        for content in self.contents():
            document = json.dumps(json.loads(content), ensure_ascii=False)
            yield f"{separator}\n{document}".encode("utf-8", "replace")
            separator = ","
        yield b"\n]\n"

    def _parts(self) -> Iterator[Rows]:
        """The header, then each station's rows in the order of their ids."""
        header = self._header()
        yield [[STATION, *header]]
        yield from (self._rows(station, header) for station in sorted(self.places))

    def _header(self) -> list[str]:
        headers = (tuple(next(_read_csv(path))) for path in self.places.values())
        return [name for name in merged_order(headers) if name != STATION]

    def _rows(self, station: str, header: list[str]) -> Rows:
        """A station's rows, blank in the columns that it lacks."""
        names, *rows = _read_csv(self.places[station])
        label = inert(station)
        positions = [names.index(name) if name in names else None for name in header]
        return [[label, *("" if index is None else row[index] for index in positions)] for row in rows]


def _read_csv(path: Path) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(path.read_bytes().decode("utf-8", "replace"), newline=""))


def _encoded(rows: Rows) -> bytes:
    return csv_lines(rows).encode("utf-8", "replace")


def merged_order(headers: Iterable[tuple[Name, ...]]) -> list[Name]:
    """Every name. One that the longest header lacks goes after the name that it follows in its own."""
    merged: list[Name] = []
    for header in sorted(set(headers), key=lambda names: (-len(names), names)):
        position = 0
        for name in header:
            if name not in merged:
                merged.insert(position, name)
            position = merged.index(name) + 1
    return merged
