"""The reader of delimited text. It leaves out the lines that a power cut or a busy logger did not finish."""

import codecs
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.settings import Reading
from weatherbp.stations.names import known_words, recognise
from weatherbp.stations.readers import registers
from weatherbp.stations.readers.header import MAX_PREAMBLE, find_header, split
from weatherbp.stations.readers.table import LINE, SAMPLE_ROWS, RawTable, as_cells
from weatherbp.stations.sources import File, NoTableError
from weatherbp.stations.times import has_date
from weatherbp.text import n_rows

_HEAD_BYTES = 1 << 17  # The preamble, the header and the sample must lie within this.
_ENCODING_BYTES = 1 << 14  # Only these tell the encoding, so that a byte damaged later cannot garble the header.
_BLOCK_BYTES = 1 << 21  # Rows are parsed in blocks that fit the processor's cache.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1258", "latin_1"]
_ENCODINGS += ["cp1250", "cp1251", "cp932", "cp949", "gb18030", "cp950"]
_ALL_BUT_QUOTES = bytes(set(range(256)) - set(b'"\n'))
# These leave a column of numbers on the fast path. In a column of labels they are names like any other.
_NO_NUMBER = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"]
_IS_CONTENT = np.array([byte not in b" \t\r\n,;|" for byte in range(256)])
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?")


def read(file: File, reading: Reading) -> RawTable:
    data = _unwrapped(as_utf8(file, reading.encoding))
    lines = _first_lines(data)
    if not any(map(str.strip, lines)):
        raise NoTableError(f"{file.name} is empty; give a file with a header and rows of readings.")
    notices: list[str] = []
    chosen = [str(name) for names in reading.columns.values() for name in np.atleast_1d(names)]
    if unfolded := registers.unfolded(file.name, data, lines, chosen, notices):
        data = unfolded
        lines = _first_lines(data)
        reading = structs.replace(reading, separator=",")
    header, known = find_header(file.name, lines, reading)
    width = len(header.names)
    rows = header.sample(lines)

    begin = 0
    for _ in range(header.first_row):
        begin = data.index(b"\n", begin) + 1
    end = len(data)
    if header.line is not None:
        end = _table_end(file.name, data, begin, lines[header.line], first_only=known.first_table)
        if file.unbroken_from:
            _refuse_new_header(file, lines[header.line])
    last_is_read = bool(known.columns or reading.columns or recognise(header.names[-1]) or has_date(rows[0][-1]))
    cleaner = _Cleaner(header.separator, width, last_is_read, left_out=[])
    blocks = list(cleaner.blocks(data, begin, end))
    if not blocks:
        raise NoTableError(
            f"{file.name} has a header but no whole row of readings; wait for the logger, or export again."
        )

    notices += [f"{file.name}: left out the half-written line {line[:60]!r}." for line in cleaner.left_out[-5:]]
    top = "\n".join(lines[: header.first_row + 1])
    heading = re.search(known.heading, top)
    parser = _Parser(blocks, header.separator, padded=f"{header.separator} " in top, try_iso=not reading.time_format)
    return RawTable(
        name=file.name,
        header=header.names,
        sample=[(row + [""] * width)[:width] for row in rows],
        format=known,
        fetch=parser.fetch,
        preamble=[split(line, header.separator) for line in top.splitlines()],
        heading=heading.groupdict() if heading else {},
        first_line=header.first_row + 1,
        unbroken_from=file.unbroken_from,
        decimal=reading.decimal or _decimal_mark(rows),
        notices=notices,
    )


def as_utf8(file: File, encoding: str | None) -> bytes:
    from charset_normalizer import from_bytes

    if not encoding:
        size = file.data.rfind(b"\n", 0, _ENCODING_BYTES) + 1 or _ENCODING_BYTES
        opening = file.data[: size - size % 2]  # UTF-16 needs an even number of bytes.
        guesses = list(from_bytes(opening, cp_isolation=_ENCODINGS, preemptive_behaviour=False))
        if not guesses:
            raise NoTableError(f"{file.name} is not a text file; export the readings as CSV, or set read.encoding.")
        # Text in another encoding is hardly ever valid UTF-8, though the library may find a few accents unlikely.
        encoding = next((guess for guess in guesses if guess.encoding == "utf_8"), guesses[0]).encoding
        if not encoding.startswith("utf"):
            # A header is too short for the library to rank code pages by language, so our own words rank them.
            guesses.sort(key=lambda guess: (-known_words(str(guess)[:2000]), _ENCODINGS.index(guess.encoding)))
            encoding = guesses[0].encoding
    return file.data if encoding == "utf_8" else file.data.decode(encoding, "replace").encode("utf-8", "replace")


def _first_lines(data: bytes) -> list[str]:
    head = data[:_HEAD_BYTES].replace(b"\0", b"").decode("utf-8", "replace")
    return head.split("\n", MAX_PREAMBLE + SAMPLE_ROWS)[: MAX_PREAMBLE + SAMPLE_ROWS]


def _unwrapped(data: bytes) -> bytes:
    """Text with line feeds, and without the wrapping that a spreadsheet or a web page gave it."""
    data = data.removeprefix(codecs.BOM_UTF8)
    head = data[:_HEAD_BYTES]
    if re.search(rb"\r[^\n]", head):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    # A spreadsheet that expects semicolons takes each line of a CSV for one cell, and quotes or pads it.
    lines = [line for line in data[:_HEAD_BYTES].split(b"\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if line.strip(b";\r")]
    one_cell_each = all(re.fullmatch(rb'"(?:[^"]|"")*+";*\r?|[^";]*;*\r?', line) for line in lines)
    if lines and one_cell_each and lines[-1].rstrip().endswith((b'"', b";")):
        data = re.sub(rb";;+", b";", data)
        data = re.sub(rb'(?m)^"|"?;*+\r?$', b"", data).replace(b'""', b'"')
    return re.sub(rb"<br ?/?>", b"", data) if b"<br" in head else data


def _decimal_mark(rows: list[list[str]]) -> str:
    """The commoner mark. A number such as 1,013 has no say, since it may be a pressure with a mark for thousands."""
    marks = re.findall(r"^(?!1[.,]\d{3}$)-?\d*([.,])\d+$", "\n".join(cell for row in rows for cell in row), re.M)
    return "," if marks.count(",") > marks.count(".") else "."


def _table_end(name: str, data: bytes, begin: int, header: str, *, first_only: bool) -> int:
    """Where the table ends. The header may recur, as in files pasted together, but only unchanged."""
    opening = re.match(r"\W*\w+.", header)
    mark = b"\n" + (opening[0] if opening else header).encode()
    letter = mark[-2:-1]  # One byte is sought far faster than several, and most letters occur in no row.
    if data.startswith(mark, begin - 1):
        return len(data)
    position = begin
    while data.find(letter, position) >= 0 and (start := data.find(mark, position) + 1):
        line_end = data.find(b"\n", start)
        position = len(data) if line_end < 0 else line_end
        line = data[start:position].decode("utf-8", "replace").strip()
        if header.strip().startswith(line):
            continue
        if first_only:
            return start
        number = data.count(b"\n", 0, start) + 1
        raise DataError(f"{name} has a new header at line {number}, {line[:60]!r}; split the file there.")
    return len(data)


def _refuse_new_header(excerpt: File, header: str) -> None:
    """Search all of an excerpt's file for a changed header, after which its last rows would mean something else."""
    with io.BytesIO(excerpt.whole) if excerpt.whole else Path(excerpt.name).open("rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_HEAD_BYTES):
            if _table_end(excerpt.name, b"\n\n" + block, 1, header, first_only=True) < len(block):
                raise DataError(f"{excerpt.name} has a new header; split the file there.")


@dataclass
class _Cleaner:
    """Takes NULs and unfinished lines out of rows of `width` cells, and lists those lines in `left_out`."""

    separator: str
    width: int
    last_is_read: bool  # Digits that the last cell lacks matter only if that column is used.
    left_out: list[str]

    def blocks(self, data: bytes, begin: int, end: int) -> Iterator[memoryview]:
        if data.find(b"\0", begin, end) >= 0:
            # A power cut leaves a run of NULs after the line that it broke. A lone NUL is padding.
            pieces = [piece.replace(b"\0", b"") for piece in re.split(b"\0\0+", data[begin:end])]
            pieces = [piece[: self._sound_end(piece, 0, len(piece))].removesuffix(b"\n") for piece in pieces]
            data = b"".join(piece + b"\n" for piece in pieces if piece)
            begin = 0
            end = len(data)
        end = self._sound_end(data, begin, end)
        while begin < end:
            cut = data.find(b"\n", begin + _BLOCK_BYTES, end) + 1 or end
            if data.find(b'"', begin, cut) < 0:
                yield memoryview(data)[begin:cut]
            else:
                if data.count(b'"', begin, cut) % 2:  # A quoted cell may span two lines.
                    cut = data.find(b"\n", cut, end) + 1 or end
                yield memoryview(self._without_open_quotes(data[begin:cut]))
            begin = cut

    def _sound_end(self, data: bytes, begin: int, end: int) -> int:
        """`end`, or the start of the last line if that is unfinished."""
        start = max(begin, data.rfind(b"\n", begin, end) + 1)
        last = data[start:end][:_HEAD_BYTES].decode("utf-8", "replace").strip(" ")
        if not last.strip():
            return end
        window = max(begin, start - 4000)  # This holds a sample of rows, of which the first may be cut.
        earlier = data[window:start].decode("utf-8", "replace").split("\n")
        if not self._is_unfinished(last, earlier[1:] if window > begin else earlier):
            return end
        self.left_out.append(last.strip())
        return start

    def _is_unfinished(self, line: str, earlier: list[str]) -> bool:
        """Whether a line with no line end lacks cells, or its last cell lacks digits, by the lines before it."""
        row = split(line, self.separator)
        rows = [split(other, self.separator) for other in earlier[-SAMPLE_ROWS:] if other.strip()]
        if line.count('"') % 2 or len(row) < (len(rows[-1]) if rows else self.width):
            return True
        above = [cells[len(row) - 1].replace(",", ".") for cells in rows if len(cells) >= len(row)]
        if not self.last_is_read or line.endswith(("\r", '"')) or not above:
            return False
        return _lacks_digits(row[-1].replace(",", "."), above)

    def _without_open_quotes(self, block: bytes) -> bytes:
        """A block with each line blank that opens a quote which neither it nor the next line closes."""
        if b'"' not in block.translate(None, _ALL_BUT_QUOTES).replace(b'""', b""):
            return block
        lines = [*block.split(b"\n"), b""]
        opening = re.compile(rb'(?:^|%b)"[^"]*$' % re.escape(self.separator.encode()))
        unbalanced = (index for index, line in enumerate(lines) if line.count(b'"') % 2)
        for index in unbalanced:
            if lines[index + 1].count(b'"') % 2:
                next(unbalanced)
            elif opening.search(lines[index]):
                self.left_out.append(lines[index].decode("utf-8", "replace").strip())
                lines[index] = b""
        return b"\n".join(lines[:-1])


def _lacks_digits(cell: str, above: list[str]) -> bool:
    """Whether a number has fewer decimals than those above it, or is nearer a tenth of the last one."""
    if not re.fullmatch(r"[-+]?\d*\.?\d*", cell):
        return False
    if not cell.strip("+-") or cell.endswith("."):
        return all(above) and cell not in above
    numbers = [other for other in above if re.fullmatch(r"[-+]?\d*\.?\d+", other)] or [cell]
    if len(cell.partition(".")[2]) < min(len(other.partition(".")[2]) for other in numbers):
        return True
    previous = float(numbers[-1])
    return "." not in cell and abs(10 * float(cell) - previous) < abs(float(cell) - previous)


@dataclass
class _Parser:
    """Parses blocks of whole rows with pandas."""

    blocks: list[memoryview]
    separator: str
    padded: bool  # Whether spaces follow the separator.
    try_iso: bool  # Whether pandas may parse times that look like ISO 8601 as it reads them, which is fastest.

    def fetch(
        self, table: RawTable, numbers: Collection[int], times: Collection[int], labels: Collection[int]
    ) -> dict[int, Any]:
        surplus = len(table.header)  # One more column than the header has shows the rows that are too long.
        iso = []
        if self.try_iso and len(times) == 1:
            iso = [index for index in times if all(_ISO_TIME.fullmatch(row[index]) for row in table.sample)]
        dtypes = {index: _bytes_dtype(table, index) for index in times} | dict.fromkeys(labels, "object")
        pieces: dict[int, list[Any]] = {index: [] for index in (*numbers, *times, *labels, surplus)}
        iso_dtypes: set[Any] = set()
        lines: list[np.ndarray] = []
        next_line = table.first_line
        for whole in self.blocks:
            block, filled = _without_blank_lines(whole)
            if not block and (lines or whole is not self.blocks[-1]):
                next_line += len(filled)
                continue
            chunk = self._parse(table, block or whole[:1], list(pieces), dtypes, iso)
            offsets = np.flatnonzero(filled)[: len(chunk)] if filled.any() else np.arange(len(chunk))
            lines.append((next_line + offsets).astype(np.int32))
            next_line += len(filled) or len(chunk)
            iso_dtypes |= {chunk[str(index)].dtype for index in iso}
            if len(iso_dtypes) > 1 or any(dtype.kind != "M" for dtype in iso_dtypes):
                # A time of another form or offset has turned up.
                return replace(self, try_iso=False).fetch(table, numbers, times, labels)
            for index, column in pieces.items():
                series = chunk[str(index)]
                column.append(series.notna().to_numpy() if index == surplus else as_cells(series, time=index in times))
        cells = {index: _concatenated(pieces.pop(index)) for index in list(pieces)}
        too_long = cells.pop(surplus)
        cells[LINE] = np.concatenate(lines)
        return _without_lone_long_rows(table, cells, too_long)

    def _parse(
        self, table: RawTable, block: memoryview, wanted: list[int], dtypes: dict[int, str], iso: list[int]
    ) -> pd.DataFrame:
        """Some columns of a block, named by their positions."""
        numbering = self.separator.join(map(str, range(len(table.header) + 1))).encode() + b"\n"
        line_end = b"" if block[-1:] == b"\n" else b"\n"
        try:
            return pd.read_csv(
                io.BytesIO(numbering + block + line_end),
                sep=r"\s+" if self.separator == " " else self.separator,
                decimal=table.decimal if table.decimal != self.separator else ".",
                usecols=wanted,
                dtype={str(index): dtype for index, dtype in dtypes.items() if index not in iso},
                keep_default_na=False,
                na_values={str(index): [""] if dtypes.get(index) == "object" else _NO_NUMBER for index in wanted},
                parse_dates=[str(index) for index in iso],
                date_format="ISO8601",
                index_col=False,
                skipinitialspace=self.padded,
                skip_blank_lines=False,
                encoding_errors="replace",
                low_memory=False,
            )
        except ValueError as error:
            raise DataError(f"{table.name} is not a readable table ({str(error).strip()}); mend its quotes.") from None


def _without_blank_lines(block: memoryview) -> tuple[memoryview, np.ndarray]:
    """A block without its lines of nothing but separators, and which of its lines are kept.

    A block that is mostly content comes back whole, with an empty array, since its blank rows cost little.
    """
    data = np.frombuffer(block, np.uint8)
    if len(data) < _HEAD_BYTES or _IS_CONTENT[data[::101]].mean() > 0.25:
        return block, np.zeros(0, bool)
    is_end = data == ord("\n")
    is_content = _IS_CONTENT[data]
    if not is_content.any():
        return block[:0], np.zeros(np.count_nonzero(is_end), bool)
    starts = np.append(0, np.flatnonzero(is_end[:-1]) + 1)
    filled = np.logical_or.reduceat(is_content, starts)
    return data[np.repeat(filled, np.diff(starts, append=len(data)).astype(np.intp))].data, filled


def _bytes_dtype(table: RawTable, index: int) -> str:
    """A fixed width for a column of times, with room for cells that are longer than those of the sample."""
    longest = max(len(row[index].encode()) for row in table.sample)
    return f"S{min(longest, 60) + 13}"


def _concatenated(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], pd.DatetimeIndex):
        return pieces[0].as_unit("s").append([piece.as_unit("s") for piece in pieces[1:]])
    if not any(isinstance(piece, pd.Categorical) for piece in pieces):
        return np.concatenate(pieces)
    coded = [piece.rename_categories(piece.categories.astype(object)) for piece in map(pd.Categorical, pieces)]
    return pd.api.types.union_categoricals(coded)


def _without_lone_long_rows(table: RawTable, cells: dict[int, Any], too_long: np.ndarray) -> dict[int, Any]:
    """One row with too many cells is two lines run together. In a format with no header, rows may vary in length."""
    padded = np.pad(too_long, 1)
    lone = too_long & ~padded[:-2] & ~padded[2:]
    if table.format.header or not lone.any():
        return cells
    table.notices.append(
        f"{table.name}: left out {n_rows(lone.sum())} with too many cells{table.at(cells[LINE][lone][0], ', first')}."
    )
    return {index: column[~lone] for index, column in cells.items()}
