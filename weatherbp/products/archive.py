"""The archive of issued forecasts: a CSV file that only grows, and keeps each forecast once.

Every later release must open it, so its layout is fixed here and does not follow the outputs: `station` where the data
has an id, `issued`, `time`, `lead_hours`, each variable's median and quantiles in metric units, and last `in_sample`.
Years of hourly forecasts are too many to rewrite every hour, so rows are appended. Since the last cell holds no
reading, a line that a kill or a power cut has torn either lacks cells or lacks nothing that matters.
"""

import csv
import mmap
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from weatherbp.errors import DataError
from weatherbp.files import PATIENCE, append, locked, replacing, writing
from weatherbp.products.issuing import Issued
from weatherbp.stations import iso
from weatherbp.text import csv_lines, inert

STATION, LAST = "station", "in_sample"
_LINE = 1 << 16  # no line is longer
LOOK_BACK = 1 << 22  # bytes before a station's last row in which a repeat is looked for: weeks of hourly forecasts
_Row = dict[str, str]


def keep(path: str | Path, issued: Issued, station: str | None = None) -> None:
    """Add a forecast to the archive. Of two with the same station and issue time, the first stays."""
    rows, target = _rows(issued, station or issued.record.origin.station), Path(path)
    with locked(path, wait=PATIENCE), writing(path):
        if not target.exists() or not target.stat().st_size:
            with replacing(path) as file:
                file.write(_lines([list(rows[0])]) + _cells(rows, list(rows[0])))
            return
        header = _ready(target, list(rows[0]))
        with target.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            size, addition = _addition(text, _cells(rows, header), rows[0]["issued"], len(header))
        if addition:
            append(path, addition, size)


def _addition(text: mmap.mmap, new: bytes, issued: str, width: int) -> tuple[int, bytes]:
    """How much of the archive's `text` is sound, and what of the `new` rows, of `width` cells, it still lacks."""
    ended = text.rfind(b"\n") + 1
    lacks_only_end = text[ended:].count(b",") >= width - 1 and b"\0" not in text[ended:]
    size = len(text) if lacks_only_end else ended
    station, stamp, _ = new.partition(issued.encode() + b",")  # the station's cell, or nothing
    latest = text.rfind(b"\n" + station, 0, size)
    found = text.find(b"\n" + station + stamp, max(latest - LOOK_BACK, 0), size) + 1
    if not found:
        return size, b"\n" + new if lacks_only_end else new
    cut_short = size - found < len(new) and new.startswith(text[found:size])
    return size, new[size - found :] if cut_short else b""


def _rows(issued: Issued, station: str | None) -> list[_Row]:
    frame = issued.forecast.frame(issued.settings.quantiles)
    columns = {STATION: [inert(station)] * len(frame)} if station else {}
    columns |= {name: iso(frame[name]).tolist() for name in ("issued", "time")}
    columns["lead_hours"] = [f"{hours:g}" for hours in frame["lead_hours"]]
    columns |= {
        name: ["" if np.isnan(value) else f"{value:.2f}" for value in frame[name]] for name in frame.columns[3:]
    }
    columns[LAST] = [str(flag).lower() for flag in issued.in_sample.repeat(len(issued.forecast.leads))]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    return csv_lines(rows).encode("utf-8", "surrogateescape")


def _cells(rows: Iterable[_Row], header: list[str]) -> bytes:
    return _lines([row.get(name) or "" for name in header] for row in rows)


def _ready(path: Path, wanted: list[str]) -> list[str]:
    """The archive's header, once the file has been rewritten if it lacked a column or a spreadsheet had saved it."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as source:
        first = source.readline(_LINE)
        start = re.match(r'\ufeff?(?:"?station"?[,;\t])?"?issued"?([,;\t])"?time"?\1"?lead_hours\b', first)
        if not start:
            raise DataError(
                f"{path} is not an archive of forecasts, since it starts {first.strip()[:40]!r}, and was left alone; "
                "move it, or set archive to another file."
            )
        names = next(csv.reader([first.lstrip("\ufeff")], delimiter=start[1]))
        added = [name for name in wanted if name not in names]
        header = sorted([*names, *added], key=lambda name: (name != STATION, name == LAST))
        if first.encode("utf-8", "surrogateescape") != _lines([header]):
            _rewrite(path, source, start[1], names, header)
    return header


def _rewrite(path: Path, source: IO[str], separator: str, names: list[str], header: list[str]) -> None:
    """Put every row under the new header, with any columns of the user's own. Only a torn last line is dropped."""
    places = {name: [index for index, own in enumerate(names) if own == name] for name in header}
    order = [places[name].pop(0) if places[name] else None for name in header]
    lines = (line for line in source if line[-1] in "\r\n" or line.count(separator) >= len(names) - 1)
    with replacing(path) as file:
        file.write(_lines([header]))
        try:
            for row in filter(any, csv.reader(lines, delimiter=separator)):
                cells = [cell.replace(",", ".") if re.fullmatch(r"-?\d+,\d+", cell) else cell for cell in row]
                cells += [""] * (len(names) - len(cells))
                file.write(_lines([["" if index is None else cells[index] for index in order] + cells[len(names) :]]))
        except csv.Error as error:
            raise DataError(f"The archive {path} is damaged ({error}); mend it or move it.") from None
