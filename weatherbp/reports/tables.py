"""Tables of text. `Table.lines` lays one out for a terminal, and the macro in templates/table.html for a page.

The cells are aligned here and not by rich, whose import alone would add over 5% to the time of `forecast`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, Self

from weatherbp.text import printable

GAP = "  "
Rows = Sequence[Sequence[str]]


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    group: str = ""  # a title over the header, which neighbouring columns may share


@dataclass(frozen=True)
class Table:
    """The first column names the rows. In a terminal, `text_columns` are aligned left and the rest right."""

    columns: Sequence[Column]
    title: str = ""
    notes: Sequence[str] = ()
    text_columns: int = 1
    subheadings: dict[int, str] = field(default_factory=dict)  # by the row that each stands above

    @classmethod
    def from_rows(cls, header: Sequence[str], rows: Rows, text_columns: int = 1) -> Self:
        columns = [Column(name, [row[index] for row in rows]) for index, name in enumerate(header)]
        return cls(columns, text_columns=text_columns)

    @property
    def header(self) -> list[str]:
        return [column.header for column in self.columns]

    @property
    def rows(self) -> Rows:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group's title and number of columns. The list is empty if no column is in a group."""
        titles = [column.group for column in self.columns]
        return [(title, len(list(run))) for title, run in groupby(titles)] if any(titles) else []

    def lines(self) -> list[str]:
        widths = _widths([self.header, *self.rows])
        group_titles = []
        first = 0
        for title, count in self.groups:
            span = sum(widths[first : first + count]) + len(GAP) * (count - 1)
            widths[first] += max(len(title) - span, 0)
            has_room_for_rule = title and span >= len(title) + 4
            group_titles.append(f" {title} ".center(span, "─") if has_room_for_rule else title.rjust(span))
            first += count
        header, *rows = _aligned([self.header, *self.rows], widths, self.text_columns)
        for row, subheading in sorted(self.subheadings.items(), reverse=True):
            rows.insert(row, subheading)
        top = [line for line in (self.title, GAP.join(group_titles)) if line]
        return [*top, header, *rows, *self.notes]


def long_table(parts: Callable[[], Iterable[Rows]], text_columns: int) -> Iterator[bytes]:
    """Aligned rows as UTF-8, for a table too long to hold. `parts` is called twice: to measure it and to write it."""
    widths = [max(column) for column in zip(*map(_widths, parts()), strict=True)]
    for rows in parts():
        yield "".join(line + "\n" for line in _aligned(rows, widths, text_columns)).encode("utf-8", "replace")


def _widths(rows: Rows) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def _aligned(rows: Rows, widths: Sequence[int], text_columns: int) -> list[str]:
    fields = [f"{{:<{width}}}" for width in widths[:text_columns]]
    fields += [f"{{:>{width}}}" for width in widths[text_columns:]]
    template = GAP.join(fields)
    return [template.format(*map(printable, row[:text_columns]), *row[text_columns:]).rstrip() for row in rows]
