"""Names, numbers and rows of cells as plain text."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

ABSENT = "–"


def number(value: float, spec: str = "z.2f") -> str:
    return format(float(value), spec) if math.isfinite(value) else ABSENT


def percent(share: float, sign: str = "", decimals: int = 0) -> str:
    return number(share, f"{sign}z.{decimals}%")


def with_symbol(amount: str, symbol: str) -> str:
    return f"{amount}%" if symbol == "%" else f"{amount} {symbol}"


def printable(name: str) -> str:
    """A user's text on one line, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def inert(name: str) -> str:
    """A user's text on one line, in a form that no spreadsheet takes for a formula."""
    return re.sub(r"^(?=[=+\-@])", "'", " ".join(name.split()))


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def aligned(rows: Sequence[Sequence[str]], widths: Sequence[int] | None = None, *, left: int = 1) -> list[str]:
    """Rows as lines for a terminal. The first `left` columns are set to the left, and the others to the right."""
    sizes = widths or column_widths(rows)
    layout = "  ".join(f"{{:{'<' if place < left else '>'}{size}}}" for place, size in enumerate(sizes))
    return [layout.format(*map(printable, row[:left]), *row[left:]).rstrip() for row in rows]


def aligned_parts(parts: Callable[[], Iterable[Sequence[Sequence[str]]]], *, left: int = 1) -> Iterator[bytes]:
    """`aligned` as UTF-8, for a table too long to hold. `parts` is called twice: to measure it, and to write it."""
    widths = [max(column) for column in zip(*map(column_widths, parts()), strict=True)]
    for rows in parts():
        yield "".join(line + "\n" for line in aligned(rows, widths, left=left)).encode("utf-8", "replace")
