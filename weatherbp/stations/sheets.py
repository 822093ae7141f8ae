"""Bytes to cells: the encoding, the header under a preamble, the separator and the decimal mark."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.formats import Format
from weatherbp.stations.names import COLUMNS, TIME_PARTS, recognise, squash, unit_of
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.times import has_date

MAX_COLUMNS, MAX_PREAMBLE = 2000, 500
LINE = -1  # the key of the line numbers among a sheet's cells
_HEAD, _SAMPLE, _BLOCK = 1 << 17, 30, 1 << 21
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1258"]
_SEPARATORS = ("\t", ";", ",", "|", " ")


class Sheet(Struct):
    """A table whose header is known, and whose cells are read on demand.

    `top` is the text down to the first row, and `sample` the first rows. `body` is a DataFrame, or blocks of
    bytes that hold every row from line `line` on.
    """

    name: str
    header: list[str]
    sample: list[list[str]]
    format: Format
    body: Any = None
    top: str = ""
    line: int = 1
    separator: str = ","
    decimal: str = "."
    notices: list[str] = []

    def cells(
        self, numbers: Collection[int], times: Collection[int] = (), labels: Collection[int] = ()
    ) -> dict[int, Any]:
        """Some columns by position, and the line numbers under LINE.

        `times` are arrays of bytes and `labels` are Categoricals. `numbers` are arrays where every cell is a number
        or blank (NaN), and Categoricals otherwise. A lone row with too many cells is left out, with a notice.
        """
        if isinstance(self.body, pd.DataFrame):
            found = {index: self.body.iloc[:, index] for index in (*numbers, *times, *labels)}
            return {LINE: np.arange(len(self.body)) + 1} | {
                index: _from_series(series, index in times, index in labels) for index, series in found.items()
            }
        spare, size = len(self.header), sum(len(block) for block in self.body)
        widths = {index: min(60, max(len(row[index].encode()) for row in self.sample)) + 13 for index in times}
        kinds = {index: f"S{width}" for index, width in widths.items()} | dict.fromkeys(labels, "object")
        stores = {index: _Store() for index in (*numbers, *times, *labels, spare)}
        numbering = self.separator.join(map(str, range(spare + 1))).encode() + b"\n"
        for block in self.body:
            try:
                chunk = pd.read_csv(
                    io.BytesIO(numbering + block + b"\n" * (block[-1:] != b"\n")),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    decimal=self.decimal if self.decimal != self.separator else ".",
                    usecols=list(stores),
                    dtype={str(index): kind for index, kind in kinds.items()},
                    index_col=False,
                    skipinitialspace=f"{self.separator} " in self.top,
                    skip_blank_lines=False,
                    encoding_errors="replace",
                    low_memory=False,
                )
            except ValueError as error:
                raise DataError(
                    f"{self.name} is not a readable table ({str(error).strip()}); mend its quotes."
                ) from None
            for index, store in stores.items():
                series = chunk[str(index)]
                part = series.notna().to_numpy() if index == spare else _from_series(series, index in times)
                store.add(part, len(chunk) * size // len(block))
        cells = {index: store.whole() for index, store in stores.items()}
        long = np.pad(cells.pop(spare), 1)
        lone = long[1:-1] & ~long[:-2] & ~long[2:] & (not self.format.header)
        cells[LINE] = np.arange(self.line, self.line + len(lone), dtype=np.int32)
        if lone.any():
            self.notices.append(
                f"{self.name}: left out {lone.sum():,} rows with too many cells, first at line {cells[LINE][lone][0]}."
            )
            return {index: column[~lone] for index, column in cells.items()}
        return cells


def from_frame(frame: pd.DataFrame) -> Sheet:
    """A DataFrame as a sheet. Its index counts as columns, unless it merely numbers the rows."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, names=[name or "time" for name in frame.index.names])
    if frame.empty:
        raise NoTableError("The DataFrame is empty; give one with times and readings.")
    header = [str(name) for name in frame.columns]
    sample = [["" if pd.isna(cell) else str(cell) for cell in row] for row in frame.head(_SAMPLE).to_numpy(object)]
    return Sheet("the DataFrame", header, sample, formats.identify(header, ""), frame)


def from_file(file: File, reading: Reading) -> Sheet:
    """The table in a plain text file. A half-written last line is left out."""
    name, data = file.name, _utf8(file, reading.encoding)
    head = data[:_HEAD].replace(b"\0", b"").decode("utf-8", "replace")
    if not head.strip():
        raise NoTableError(f"{name} is empty; give a file with a header and rows of readings.")
    lines = head.split("\n", MAX_PREAMBLE + _SAMPLE)[: MAX_PREAMBLE + _SAMPLE]
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(reading.separator or "", reading.separator)
    if separator and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise ConfigError(f"The setting read.separator cannot be {separator!r}; give one character, tab or space.")
    separators = (separator,) if separator else _SEPARATORS
    known = formats.named(reading.format) if reading.format else None
    at, start, separator, header = _find_header(lines, separators, reading)
    if not header:
        known = known or formats.identify([], head.lstrip()[:2000])
        start, separator, header = _headless(name, lines, separators, known, reading)
    if len(header) > MAX_COLUMNS:
        raise DataError(
            f"{name} has {len(header):,} columns, over the limit of {MAX_COLUMNS:,}; keep only the weather."
        )
    top = "\n".join(lines[: start + 1])
    known = known or formats.identify(header, top)
    rows = [_split(line, separator) for line in lines[start : start + _SAMPLE] if line.strip()]
    if at >= 0:
        if sum(any(row[len(header) :]) for row in rows) > len(rows) / 2:
            raise DataError(
                f"{name} has {len(header)} names at line {at + 1} but {len(rows[0])} cells at line {start + 1}; "
                "name every column, and quote decimal commas or separate the cells with semicolons."
            )
        header = _with_units(header, [_split(line, separator) for line in lines[at + 1 : start]])
    sample = [(row + [""] * len(header))[: len(header)] for row in rows]
    sheet = Sheet(name, header, sample, known, None, top, start + 1, separator, reading.decimal or _decimal(rows))
    begin = 0
    for _ in range(start):
        begin = data.index(b"\n", begin) + 1
    end = _table_end(sheet, data, begin, lines[at]) if at >= 0 else len(data)
    sheet.body = [block for low, high in _whole_lines(sheet, data, begin, end) for block in _blocks(data, low, high)]
    if not sheet.body:
        raise NoTableError(f"{name} has a header but no whole row of readings; wait for the logger, or export again.")
    return sheet


def _utf8(file: File, encoding: str | None) -> bytes:
    """A file's text as UTF-8, with a line feed after each line."""
    from charset_normalizer import from_bytes

    data = file.data
    if encoding is None:
        head = data if len(data) <= _HEAD else data[: (data.rfind(b"\n", 0, _HEAD) + 1 or _HEAD) // 2 * 2]
        guess = from_bytes(head, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        encoding = guess.encoding if guess else None
    try:
        if encoding not in ("utf_8", None):
            data = data.decode(encoding, "replace").encode()
    except LookupError:
        raise ConfigError(f"The setting read.encoding cannot be {encoding!r}; give one such as cp1252.") from None
    head = data[:_HEAD]
    if encoding is None or len(head.translate(None, bytes([*range(1, 9), *range(14, 26)]))) < 0.99 * len(head):
        raise NoTableError(f"{file.name} is not a text file; export the readings as CSV, or set read.encoding.")
    data = data.removeprefix(b"\xef\xbb\xbf")
    if b"\r\r\n" in head:
        data = data.replace(b"\r\r\n", b"\n")
    if head.count(b"\r") > head.count(b"\r\n") + head.endswith(b"\r"):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"<br>", b"") if b"<br>" in head else data


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    return [
        cell.strip()
        for cell in next(csv.reader([line.strip("\r")[:100_000]], delimiter=separator, skipinitialspace=True))
    ]


def _find_header(lines: list[str], separators: tuple[str, ...], reading: Reading) -> tuple[int, int, str, list[str]]:
    """The line of the header, that of the first row, the separator and the names; no names if there is no header.

    A header names a time or a variable, and a row with a time follows it closely.
    """
    given = {squash(name): key for key, names in reading.columns.items() for name in np.atleast_1d(names)}
    best: tuple[int, int, str, list[str]] = (-1, 0, "", [])
    best_score, worded = (False, False, 0), list[tuple[int, str, list[str]]]()
    for start, line in enumerate(lines[:MAX_PREAMBLE]):
        for at, separator, header in worded[-12:] if re.search(r"\d", line) else ():
            row = _split(line, separator)
            prose = separator == " " and sum(cell[:1].isalpha() or cell[-1:] in ",;|" for cell in row) > len(row) / 2
            if not max(2, len(header) // 2) <= len(row) <= 2 * len(header) + 5 or prose or line.startswith("#"):
                continue
            roles = [given.get(squash(cell)) or getattr(recognise(cell), "role", None) for cell in header[:MAX_COLUMNS]]
            times = [cell for cell, role in zip(row, roles, strict=False) if role in ("time", *TIME_PARTS)]
            timed = any(re.fullmatch(r"\d[\d:.,]*( ?[aApP]\.?[mM]?\.?)?", cell) for cell in times)
            if not timed and not any(map(has_date, row[:20])):
                continue
            weather = sum(
                role in COLUMNS or role == "value" or role in reading.columns.keys() - {"time"} for role in roles
            )
            signed = bool(formats.identify(header, "").signature)
            score = (signed or bool(weather and times), signed or bool(weather or times), weather + len(times))
            if score[1] and score > best_score:
                best, best_score = (at, start, separator, header), score
        if best_score[0] or (best_score[1] and start > best[1] + 50):
            break
        if re.search(r"[^\W\d_]", line):
            splits = [
                (separator, _split(line.lstrip("# "), separator)) for separator in separators if separator in line
            ]
            splits = splits[:-1] if len(splits) > 1 and splits[-1][0] == " " else splits
            if " " in separators and re.match(r"\W*Date\s+Time\s+Out\b", line) and start:
                splits = [_stacked(lines[start - 1], line)]
            worded += [(start, *split) for split in splits if not any(map(has_date, split[1][:20]))]
    return best


def _stacked(upper: str, lower: str) -> tuple[str, list[str]]:
    """The names of a Davis export, which span two lines, either tabbed or aligned on their right ends."""
    if "\t" in lower:
        pairs = zip(_split(upper, "\t") + [""] * len(lower), _split(lower, "\t"), strict=False)
        return "\t", [" ".join(pair).strip() for pair in pairs]
    names = {word.end(): word[0] for word in re.finditer(r"\S+", lower)}
    for word in reversed(list(re.finditer(r"\S+", upper))):
        end = min((abs(end - word.end()), end) for end in names)[1]
        names[end] = f"{word[0]} {names[end]}"
    return " ", list(names.values())


def _headless(
    name: str, lines: list[str], separators: tuple[str, ...], known: Format, reading: Reading
) -> tuple[int, str, list[str]]:
    """The first row, the separator and the names of a file with no header: its format's, or the columns' numbers."""
    first = next(index for index, line in enumerate([*lines, "."]) if line.strip()) % len(lines)
    given = [str(cell) for names in reading.columns.values() for cell in np.atleast_1d(names)]
    if not known.header and not any(map(str.strip, lines[first + 1 :])):
        raise NoTableError(
            f"{name} has only the line {lines[first].strip()[:60]!r}; give a header and rows of readings."
        )
    if not known.header and not (given and all(map(str.isdigit, given))):
        raise NoTableError(
            f"{name} has no table of times and weather readings (it starts {lines[first].strip()[:60]!r}); "
            "give it a header such as time,temperature and some rows, or set read.columns."
        )
    separator = next((separator for separator in separators if separator in lines[first]), ",")
    numbers = [str(index + 1) for index in range(len(_split(lines[first], separator)))]
    return first, separator, known.header.split() + numbers[len(known.header.split()) :]


def _with_units(header: list[str], below: list[list[str]]) -> list[str]:
    """The header with the units of a line under it, if there is such a line."""
    units = next((row for row in below if any(map(unit_of, row))), []) + [""] * len(header)
    return [f"{name} [{unit}]" if unit_of(unit) else name for name, unit in zip(header, units, strict=False)]


def _decimal(rows: list[list[str]]) -> str:
    marks = re.findall(r"^(?!1[.,]\d{3}$)-?\d*([.,])\d+$", "\n".join(cell for row in rows for cell in row), re.M)
    return "," if marks.count(",") > marks.count(".") else "."


def _table_end(sheet: Sheet, data: bytes, begin: int, header: str) -> int:
    """Where the table ends. The header may recur, as in files pasted together, but only unchanged."""
    opening = re.match(r"\W*\w+.", header)
    mark, found = b"\n" + (opening[0] if opening else header).encode(), begin
    if data.find(mark[-2:-1], begin) < 0:  # one byte is sought far faster, and most letters occur in no row
        return len(data)
    while (found := data.find(mark, found) + 1) > 0:
        line = data[found : found + _HEAD].partition(b"\n")[0].decode("utf-8", "replace")
        if not header.strip().startswith(line.strip()):
            if sheet.format.first_table:
                return found
            number = data.count(b"\n", 0, found) + 1
            raise DataError(
                f"{sheet.name} has a new header at line {number}, {line.strip()[:60]!r}; split the file there."
            )
    return len(data)


def _blocks(data: bytes, low: int, high: int) -> Iterator[memoryview]:
    """A stretch of rows in pieces small enough to parse in the processor's cache."""
    while low < high:
        cut = data.find(b"\n", low + _BLOCK, high) + 1 or high
        if data.find(b'"', low, cut) >= 0 and data.count(b'"', low, cut) % 2:
            cut = data.find(b"\n", data.find(b'"', cut, high) + 1 or high, high) + 1 or high
        yield memoryview(data)[low:cut]
        low = cut


def _whole_lines(sheet: Sheet, data: bytes, begin: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretches of the rows, without NULs, and without the lines that NULs or the file's end cut short."""
    holes = re.finditer(b"\0+", data[:end]) if data.find(b"\0", begin, end) >= 0 else ()
    edges = [begin, *(edge for hole in holes if hole.start() >= begin for edge in hole.span()), end]
    for low, high in list(pairwise(edges))[::2]:
        cut = max(low, data.rfind(b"\n", low, high) + 1)
        *recent, last = data[max(low, cut - 4000) : high].decode("utf-8", "replace").split("\n")
        if last.strip() and _unfinished(sheet, last, recent[1:] if cut - 4000 > low else recent):
            sheet.notices.append(f"{sheet.name}: left out the half-written line {last.strip()[:60]!r}.")
            high = cut
        yield low, high


def _unfinished(sheet: Sheet, line: str, recent: list[str]) -> bool:
    """Whether a line with no line end lacks cells, or its last cell lacks digits, by the lines before it."""
    row = _split(line, sheet.separator)
    rows = [_split(other, sheet.separator) for other in recent[-_SAMPLE:] if other.strip()]
    if line.count('"') % 2 or len(row) < (len(rows[-1]) if rows else len(sheet.header)):
        return True
    cell, *others = [cells[len(row) - 1].replace(",", ".") for cells in (row, *rows) if len(cells) >= len(row)]
    if line.endswith(("\r", '"')) or not others or not re.fullmatch(r"[-+]?\d*\.?\d*", cell):
        return False
    if not cell.strip("+-") or cell.endswith("."):
        return all(others) and cell not in others
    others = [other for other in others if re.fullmatch(r"[-+]?\d*\.?\d+", other)] or [cell]
    if len(cell.partition(".")[2]) < min(len(other.partition(".")[2]) for other in others):
        return True
    before, value = float(others[-1]), float(cell)
    return "." not in cell and abs(10 * value - before) < abs(value - before)


def _from_series(series: pd.Series, time: bool, label: bool = False) -> Any:
    if time and series.dtype.kind == "M":
        return pd.DatetimeIndex(series)
    if time:
        text = series.to_numpy() if series.dtype.kind == "S" else np.char.encode(series.to_numpy(str, na_value=""))
        return text.astype(f"S{max(1, np.char.str_len(text).max(initial=1))}")
    if series.dtype.kind in "fiu" and not label:
        return series.to_numpy(float, na_value=np.nan)
    return pd.Categorical(series)


class _Store:
    """A column that arrives in parts. Arrays go straight to their place, since joining them would double the memory."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self.room, self.used = np.empty(0), 0

    def add(self, part: Any, expected: int) -> None:
        if not self.parts and isinstance(part, np.ndarray) and expected > 1.5 * len(part):
            self.room = np.empty(expected * 3 // 2, part.dtype)
        place = self.room[self.used : self.used + len(part)]
        if len(self.parts) <= bool(self.used) and len(place) == len(part) > 0 and part.dtype == place.dtype:
            place[:] = part
            self.used += len(part)
            self.parts = [self.room[: self.used]]
        else:
            self.parts.append(part)

    def whole(self) -> Any:
        if not any(isinstance(part, pd.Categorical) for part in self.parts):
            return np.concatenate(self.parts) if len(self.parts) > 1 else self.parts[0]
        coded = [part.rename_categories(part.categories.astype(object)) for part in map(pd.Categorical, self.parts)]
        return pd.api.types.union_categoricals(coded)
