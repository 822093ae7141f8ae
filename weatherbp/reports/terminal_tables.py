"""Making tables fit a terminal."""

import textwrap
from collections.abc import Iterable

from weatherbp.reports.tables import Column, Table

WIDTH = 80  # characters
_LONGEST_NAME = 32  # This leaves more than half a line for the figures.


def fitted(names: Column, groups: list[list[Column]]) -> list[Table]:
    """Tables that each start with `names` and are at most WIDTH wide. A group of columns is never split."""
    tables: list[Table] = []
    for group in filter(None, groups):
        if tables and max(map(len, Table([*tables[-1].columns, *group]).lines())) <= WIDTH:
            tables[-1] = Table([*tables[-1].columns, *group])
        else:
            tables.append(Table([names, *group]))
    return tables


def shortened(name: str) -> str:
    """A long name without its middle, since names tend to differ at either end."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def wrapped(lines: Iterable[str], indent: str = "") -> list[str]:
    """Lines of text, each broken between words. The parts after the first have the `indent`."""
    return [
        part for line in lines for part in textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    ]
