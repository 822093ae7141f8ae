"""What every reader gives: a header and raw columns, with no meaning attached to them yet."""

import re
from collections.abc import Callable, Collection
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.stations import zones
from weatherbp.stations.formats import Format, positions

LINE = -1  # The key of the line numbers among a table's cells.
SAMPLE_ROWS = 30  # A table's layout is judged by this many rows.
# An excerpt has so many runs of a day's hourly rows from before its end, much as an excerpt of a file has.
_EXCERPT_RUNS = 64
_RUN_ROWS = 24


class Layout(NamedTuple):
    """The columns that say what a row is about.

    `labels` may have `station`, `issued`, a format's `unit_code`, and a long table's `variable`, `value` and `unit`.
    """

    time: list[int]
    local_time: list[int]  # The station's own clock, where `time` is in UTC.
    labels: dict[str, int]


class RawTable(Struct):
    """A table as its source wrote it. Columns are known by position, and only those that are asked for are read."""

    name: str
    header: list[str]
    sample: list[list[str]]  # The first rows, as text.
    format: Format
    fetch: Callable[..., dict[int, Any]] | None  # Takes the table and the arguments of `load`, and gives the cells.
    cells: dict[int, Any] = {}
    layout: Layout = Layout([], [], {})  # Readers leave this empty, and `columns.load_observations` sets it.
    preamble: list[list[str]] = []  # The lines down to the first row, split into cells.
    heading: dict[str, str] = {}  # What the format's `heading` pattern found in those lines.
    first_line: int = 1
    unbroken_from: int = 0  # As in `File`. It is 1 where earlier rows are simply absent.
    # A database lists the entries of its long table here, and fetches only those that are left when it is loaded.
    entries: list[str] = []
    decimal: str = "."
    notices: list[str] = []

    def load(self, numbers: Collection[int], times: Collection[int] = (), labels: Collection[int] = ()) -> "RawTable":
        """The table with these columns, and the line numbers, in `cells`. It lets go of the source and can be pickled.

        `times` become arrays of bytes or DatetimeIndexes, and `labels` become Categoricals. `numbers` become float
        arrays where every cell is a number or blank (NaN), and Categoricals otherwise.
        """
        assert self.fetch, "A table is loaded once."
        return replace(self, cells=self.fetch(self, numbers, times, labels), fetch=None)

    def take(self, rows: np.ndarray | None) -> "RawTable":
        """Some rows of a loaded table. None stands for all."""
        if rows is None:
            return self
        return replace(self, cells={index: column[rows] for index, column in self.cells.items()})

    def excerpt(self, end: int) -> "RawTable":
        """Samples of a long, loaded table and its last `end` rows, or else the table itself."""
        lines = self.cells[LINE]
        start = len(lines) - end
        if self.unbroken_from or start < 2 * _EXCERPT_RUNS * _RUN_ROWS:
            return self
        samples = np.arange(_EXCERPT_RUNS)[:, None] * (start // _EXCERPT_RUNS) + np.arange(_RUN_ROWS)
        rows = np.append(samples, np.arange(start, len(lines)))
        return replace(self.take(rows), unbroken_from=int(lines[start]))

    def without(self, columns: Collection[int | None]) -> "RawTable":
        """The table with some columns blank in its header and sample, so that a search passes over them."""

        def blanked(row: list[str]) -> list[str]:
            return ["" if index in columns else cell for index, cell in enumerate(row)]

        return replace(self, header=blanked(self.header), sample=[blanked(row) for row in self.sample])

    def at(self, line: int, lead: str = "") -> str:
        """Words that place a line in a message. An excerpt's lines have no known numbers."""
        return "" if self.unbroken_from else f"{lead} at line {line}"

    def stated_offset(self, times: Collection[int]) -> int | None:
        """The seconds east of UTC that a table above this one gives, or else the headers of `times`."""
        name = self.format.offset_column
        rows = filter(any, self.preamble)
        for row in rows:
            for column in positions(name, row):
                below = takewhile(lambda row: not row[0][:1].isalpha(), rows)
                stated = ", ".join(sorted({"".join(cells[column : column + 1]) for cells in below}))
                if found := re.fullmatch(r"([-+]?\d{1,5})([.,]0+)?", stated):
                    return int(found[1])
                raise DataError(f"{self.name} has {stated!r} as its {name}; download it in one zone.")
        return zones.stated_offset(" ".join(self.header[index] for index in times))


def as_cells(series: pd.Series, *, time: bool = False, label: bool = False) -> Any:
    """A pandas column in the form that `RawTable.load` promises."""
    if time and series.dtype.kind == "M":
        return pd.DatetimeIndex(series)
    if time:
        text = series.to_numpy()
        if series.dtype.kind != "S":
            text = np.array([cell.encode() for cell in series.astype(str).to_numpy(object, na_value="")], "S")
        return text.astype(f"S{np.char.str_len(text).max(initial=1)}")
    if series.dtype.kind in "fiu" and not label:
        return series.to_numpy(float, na_value=np.nan)
    return pd.Categorical(series)
