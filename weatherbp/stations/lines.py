"""A file's bytes to the lines of its table, without those that a power cut or a busy logger left unfinished."""

import codecs
import csv
import re
from collections.abc import Iterator

from weatherbp.errors import DataError
from weatherbp.stations.sources import File, NoTableError

HEAD, SAMPLE = 1 << 17, 30  # the bytes and the rows that a file is judged by
_OPENING, _BLOCK = 1 << 14, 1 << 21
_UNQUOTED = bytes(set(range(256)) - set(b'"\n'))
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1258", "latin_1"]


def as_utf8(file: File, encoding: str | None) -> bytes:
    """A file's text as UTF-8. Its first lines tell its encoding, so a byte damaged later cannot garble its header."""
    from charset_normalizer import from_bytes

    if not encoding:
        opening = file.data[: (file.data.rfind(b"\n", 0, _OPENING) + 1 or _OPENING) // 2 * 2]
        if (text := from_bytes(opening, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()) is None:
            raise NoTableError(f"{file.name} is not a text file; export the readings as CSV, or set read.encoding.")
        encoding = text.encoding
    return file.data if encoding == "utf_8" else file.data.decode(encoding, "replace").encode("utf-8", "replace")


def unwrapped(data: bytes) -> bytes:
    """Text with line feeds, and without the wrapping that a spreadsheet or a web page gave it."""
    data = data.removeprefix(codecs.BOM_UTF8)
    head = data[:HEAD]
    if head.count(b"\r") > head.count(b"\r\n") + head.endswith(b"\r"):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    # A spreadsheet that expects semicolons takes each line of a CSV for one cell, and quotes or pads it.
    lines = [line for line in data[:HEAD].split(b"\n", SAMPLE)[:SAMPLE] if line.strip(b";\r")]
    wrapped = [re.fullmatch(rb'"(?:[^"]|"")*+";*\r?|[^";]*;*\r?', line) for line in lines]
    if lines and all(wrapped) and lines[-1].rstrip().endswith((b'"', b";")):
        data = re.sub(rb'(?m)^"|"?;*+\r?$', b"", re.sub(rb";;+", b";", data)).replace(b'""', b'"')
    return data.replace(b"<br>", b"") if b"<br>" in head else data


def split(line: str, separator: str) -> list[str]:
    """A line's cells, without padding. A space as separator stands for any run of spaces."""
    if '"' not in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    rows = csv.reader([line.replace("\r", "")[:100_000]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(rows)]


def table_end(name: str, data: bytes, begin: int, header: str, *, first_only: bool) -> int:
    """Where the table ends. The header may recur, as in files pasted together, but only unchanged."""
    opening = re.match(r"\W*\w+.", header)
    mark, found = b"\n" + (opening[0] if opening else header).encode(), begin
    # One byte is sought far faster than several, and most letters occur in no row.
    if data.find(mark[-2:-1], begin) < 0 or data.startswith(mark, begin - 1):
        return len(data)
    while (found := data.find(mark, found) + 1) > 0:
        line = data[found : data.find(b"\n", found) + 1 or None].decode("utf-8", "replace").strip()
        if not header.strip().startswith(line):
            if first_only:
                return found
            number = data.count(b"\n", 0, found) + 1
            raise DataError(f"{name} has a new header at line {number}, {line[:60]!r}; split the file there.")
    return len(data)


def whole_lines(
    data: bytes, begin: int, end: int, separator: str, width: int, left_out: list[str], *, reads_last: bool
) -> Iterator[memoryview]:
    """Rows of `width` cells in blocks that fit the processor's cache, without NULs and unfinished lines.

    Those lines are added to `left_out`. Digits that the last cell may lack matter only if anything `reads_last`.
    """

    def finished(text: bytes, low: int, high: int) -> int:
        ended = max(low, text.rfind(b"\n", low, high) + 1)
        last = text[ended:high][:HEAD].decode("utf-8", "replace").strip(" ")
        recent = text[max(low, ended - 4000) : ended].decode("utf-8", "replace").split("\n") if last else []
        if last.strip() and _unfinished(last, recent[ended - 4000 > low :], separator, width, reads_last):
            left_out.append(last.strip())
            return ended
        return high

    if data.find(b"\0", begin, end) >= 0:  # a power cut leaves a run of NULs, and a lone one is padding
        pieces = [piece.replace(b"\0", b"") for piece in re.split(b"\0\0+", data[begin:end])]
        pieces = [piece[: finished(piece, 0, len(piece))].removesuffix(b"\n") for piece in pieces]
        data = b"".join(piece + b"\n" for piece in pieces if piece)
        begin, end = 0, len(data)
    end = finished(data, begin, end)
    while begin < end:
        cut = data.find(b"\n", begin + _BLOCK, end) + 1 or end
        quoted = data.find(b'"', begin, cut) >= 0
        if quoted and data.count(b'"', begin, cut) % 2:
            cut = data.find(b"\n", cut, end) + 1 or end
        yield _closed_quotes(data[begin:cut], separator, left_out) if quoted else memoryview(data)[begin:cut]
        begin = cut


def _closed_quotes(block: bytes, separator: str, left_out: list[str]) -> memoryview:
    """A block with each line blank that opens a quote which neither it nor the next line closes."""
    if b'"' in block.translate(None, _UNQUOTED).replace(b'""', b""):
        lines, opening = [*block.split(b"\n"), b""], re.compile(rb'(?:^|%b)"[^"]*$' % re.escape(separator.encode()))
        odd = (index for index, line in enumerate(lines) if line.count(b'"') % 2)
        for index in odd:
            if lines[index + 1].count(b'"') % 2:
                next(odd)
            elif opening.search(lines[index]):
                left_out.append(lines[index].decode("utf-8", "replace").strip())
                lines[index] = b""
        block = b"\n".join(lines[:-1])
    return memoryview(block)


def _unfinished(line: str, recent: list[str], separator: str, width: int, reads_last: bool) -> bool:
    """Whether a line with no line end lacks cells, or its last cell lacks digits, by the lines before it."""
    row = split(line, separator)
    rows = [split(other, separator) for other in recent[-SAMPLE:] if other.strip()]
    if line.count('"') % 2 or len(row) < (len(rows[-1]) if rows else width):
        return True
    cell, *others = [cells[len(row) - 1].replace(",", ".") for cells in (row, *rows) if len(cells) >= len(row)]
    if not reads_last or line.endswith(("\r", '"')) or not others or not re.fullmatch(r"[-+]?\d*\.?\d*", cell):
        return False
    if not cell.strip("+-") or cell.endswith("."):
        return all(others) and cell not in others
    others = [other for other in others if re.fullmatch(r"[-+]?\d*\.?\d+", other)] or [cell]
    if len(cell.partition(".")[2]) < min(len(other.partition(".")[2]) for other in others):
        return True
    before, value = float(others[-1]), float(cell)
    return "." not in cell and abs(10 * value - before) < abs(value - before)
