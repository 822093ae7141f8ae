"""Names, numbers and rows of cells as plain text."""

import csv
import io
import math
import re
from collections.abc import Iterable
from typing import SupportsInt

ABSENT = "–"


def number(value: float, spec: str = "z.2f") -> str:
    """`value` in a format of Python's, or a dash if it is not finite."""
    return format(float(value), spec) if math.isfinite(value) else ABSENT


def percent(share: float, sign: str = "", decimals: int = 0) -> str:
    """A fraction as a percentage. A `sign` of "+" shows the sign of positive values too."""
    return number(share, f"{sign}z.{decimals}%")


def with_symbol(amount: str, symbol: str) -> str:
    return f"{amount}%" if symbol == "%" else f"{amount} {symbol}"


def capitalised(text: str) -> str:
    """`text` with a capital first letter. Unlike str.capitalize, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def printable(name: str) -> str:
    """A user's text on one line, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def without_urls(text: str) -> str:
    """A user's text with all that follows a URL's scheme hidden, since it may be the destination of an alert."""
    return re.sub(r"(?s)://.*", "://...", text)


def inert(name: str) -> str:
    """A user's text on one line, in a form that no spreadsheet takes for a formula."""
    return re.sub(r"^(?=[=+\-@])", "'", " ".join(name.split()))


def files_named(names: list[str]) -> str:
    """What a message calls some files."""
    others = len(set(names)) - 1
    if not others:
        return names[0]
    return f"{names[0]} with {others} more {'file' if others == 1 else 'files'}"


def first_few(names: list[str], most: int) -> str:
    """The first few names, for a message."""
    listed = ", ".join(name[:60] for name in names[:most])
    return f"{listed} and {len(names) - most} more" if len(names) > most else listed


def n_rows(count: SupportsInt) -> str:
    return "1 row" if count == 1 else f"{int(count):,} rows"


def as_paragraphs(paragraphs: Iterable[list[str]]) -> str:
    """Groups of lines as text, with a blank line between those that are not empty."""
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
