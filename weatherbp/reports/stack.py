"""Many stations' outputs as one: CSV tables with `station` first, or a list of JSON documents."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from weatherbp.files import writing
from weatherbp.products.archive import STATION
from weatherbp.text import aligned_parts, csv_lines, inert


class Stack:
    """They may come in any order and with different columns, and wait on disk, so that memory holds only one."""

    def __enter__(self) -> Self:
        with writing("a temporary file"):
            self.spool = tempfile.TemporaryFile()
        self.places: dict[str, tuple[int, int]] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self.spool.close()

    def add(self, station: str, content: bytes) -> None:
        with writing("a temporary file"):
            self.places[station] = self.spool.seek(0, io.SEEK_END), len(content)
            self.spool.write(content)
            self.spool.flush()

    def tables(self) -> Iterator[list[list[str]]]:
        """The header, then each station's rows in the order of their ids, blank in the columns that it lacks."""
        headers = {tuple(next(_rows(content.partition(b"\n")[0]))) for _, content in self._contents()}
        header = _union(sorted(headers, key=lambda names: (-len(names), names)))
        yield [[STATION, *header]]
        for station, content in self._contents():
            names, *rows = _rows(content)
            cell, order = inert(station), [names.index(name) if name in names else None for name in header]
            yield [[cell, *("" if index is None else row[index] for index in order)] for row in rows]

    def csv(self) -> Iterator[bytes]:
        return (csv_lines(rows).encode("utf-8", "replace") for rows in self.tables())

    def aligned(self) -> Iterator[bytes]:
        """The same table for a terminal."""
        return aligned_parts(self.tables)

    def json(self) -> Iterator[bytes]:
        """A list of the stations' documents, one to a line."""
        for index, (_, content) in enumerate(self._contents()):
            document = json.dumps(json.loads(content), ensure_ascii=False)
            yield f"{',' if index else '['}\n{document}".encode("utf-8", "replace")
        yield b"\n]\n"

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        for station, (start, size) in sorted(self.places.items()):
            self.spool.seek(start)
            yield station, self.spool.read(size)


def _rows(content: bytes) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(content.decode("utf-8", "replace"), newline=""))


def _union(headers: Iterable[Sequence[str]]) -> list[str]:
    """Every name but the station's. One that the first header lacks goes after the name that it follows in its own."""
    union: list[str] = []
    for header in headers:
        place = 0
        for name in header:
            if name != STATION:
                place = union.index(name) if name in union else place
                union[place:place] = [] if name in union else [name]
                place += 1
    return union
