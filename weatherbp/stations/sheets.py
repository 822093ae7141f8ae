"""A file or a DataFrame as a header and columns of cells."""

import io
import re
from collections.abc import Collection
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Reading
from weatherbp.stations import clocks, formats, headers
from weatherbp.stations.formats import Format
from weatherbp.stations.lines import HEAD, SAMPLE, as_utf8, split, table_end, unwrapped, whole_lines
from weatherbp.stations.names import recognise, squash
from weatherbp.stations.record import n_rows
from weatherbp.stations.shapes import has_date
from weatherbp.stations.sources import File, NoTableError

LINE = -1  # the key of the line numbers among a sheet's cells
_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?")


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
    plain_times: bool = False  # whether times that look like ISO 8601 may be taken as such

    def without(self, columns: Collection[int | None]) -> "Sheet":
        """The header and the sample with some columns blank, so that a search passes over them."""
        header, *sample = (
            ["" if index in columns else cell for index, cell in enumerate(row)] for row in (self.header, *self.sample)
        )
        return replace(self, header=header, sample=sample)

    def stated_offset(self, times: Collection[int]) -> int | None:
        """The seconds east of UTC that Open-Meteo gives above its table, or that the headers of `times` give."""
        rows = filter(any, (split(line, self.separator) for line in self.top.splitlines()))
        for names in ([*map(squash, row)] for row in rows):
            if "utcoffsetseconds" in names:
                at, places = names.index("utcoffsetseconds"), takewhile(lambda row: not row[0][:1].isalpha(), rows)
                stated = ", ".join(sorted({"".join(row[at : at + 1]) for row in places}))
                if found := re.fullmatch(r"([-+]?\d{1,5})([.,]0+)?", stated):
                    return int(found[1])
                raise DataError(f"{self.name} has {stated!r} as its utc_offset_seconds; download it in one zone.")
        return clocks.stated_offset(" ".join(self.header[index] for index in times))

    def cells(
        self, numbers: Collection[int], times: Collection[int] = (), labels: Collection[int] = ()
    ) -> dict[int, Any]:
        """Some columns by position, and the line numbers under LINE.

        `times` are arrays of bytes or DatetimeIndexes, and `labels` are Categoricals. `numbers` are arrays where every
        cell is a number or blank (NaN), and Categoricals otherwise. A lone row with too many cells is left out.
        """
        if isinstance(self.body, pd.DataFrame):
            found = {index: self.body.iloc[:, index] for index in (*numbers, *times, *labels)}
            return {LINE: np.arange(len(self.body)) + 1} | {
                index: _from_series(series, index in times, index in labels) for index, series in found.items()
            }
        spare = len(self.header)
        widths = {index: min(60, max(len(row[index].encode()) for row in self.sample)) + 13 for index in times}
        kinds = {index: f"S{width}" for index, width in widths.items()} | dict.fromkeys(labels, "object")
        # pandas parses plain ISO times as it reads them. A cell of another kind or offset means starting again.
        plain = [i for i in times if self.plain_times and all(_ISO.fullmatch(row[i]) for row in self.sample)]
        plain = plain if len(times) == 1 else []
        parts: dict[int, list[Any]] = {index: [] for index in (*numbers, *times, *labels, spare)}
        parsed: set[Any] = set()
        for block in self.body:
            chunk = self._parse(block, list(parts), kinds, plain)
            parsed |= {chunk[str(index)].dtype for index in plain}
            if len(parsed) > 1 or any(kind.kind != "M" for kind in parsed):
                return replace(self, plain_times=False).cells(numbers, times, labels)
            for index, pieces in parts.items():
                series = chunk[str(index)]
                pieces.append(series.notna().to_numpy() if index == spare else _from_series(series, index in times))
        cells = {index: _joined(parts.pop(index)) for index in list(parts)}
        long = np.pad(cells.pop(spare), 1)
        lone = long[1:-1] & ~long[:-2] & ~long[2:] & (not self.format.header)
        cells[LINE] = np.arange(self.line, self.line + len(lone), dtype=np.int32)
        if lone.any():
            self.notices.append(
                f"{self.name}: left out {n_rows(lone.sum())} with too many cells, first at line {cells[LINE][lone][0]}."
            )
            return {index: column[~lone] for index, column in cells.items()}
        return cells

    def _parse(self, block: memoryview, wanted: list[int], kinds: dict[int, str], iso: list[int]) -> pd.DataFrame:
        """Some columns of a block, named by their positions. There is one more than the header has."""
        numbering = self.separator.join(map(str, range(len(self.header) + 1))).encode() + b"\n"
        try:
            return pd.read_csv(
                io.BytesIO(numbering + block + b"\n" * (block[-1:] != b"\n")),
                sep=r"\s+" if self.separator == " " else self.separator,
                decimal=self.decimal if self.decimal != self.separator else ".",
                usecols=wanted,
                dtype={str(index): kind for index, kind in kinds.items() if index not in iso},
                parse_dates=[str(index) for index in iso],
                date_format="ISO8601",
                index_col=False,
                skipinitialspace=f"{self.separator} " in self.top,
                skip_blank_lines=False,
                encoding_errors="replace",
                low_memory=False,
            )
        except ValueError as error:
            raise DataError(f"{self.name} is not a readable table ({str(error).strip()}); mend its quotes.") from None


def from_frame(frame: pd.DataFrame) -> Sheet:
    """A DataFrame as a sheet. Its index counts as columns, unless it merely numbers the rows."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, names=[name or "time" for name in frame.index.names])
    if frame.empty:
        raise NoTableError("The DataFrame is empty; give one with times and readings.")
    header = [str(name) for name in frame.columns]
    sample = [["" if pd.isna(cell) else str(cell) for cell in row] for row in frame.head(SAMPLE).to_numpy(object)]
    return Sheet("the DataFrame", header, sample, formats.identify(header, ""), frame)


def from_file(file: File, reading: Reading) -> Sheet:
    """The table in a plain text file. A half-written last line is left out."""
    name, data = file.name, unwrapped(as_utf8(file, reading.encoding))
    head, most = data[:HEAD].replace(b"\0", b"").decode("utf-8", "replace"), headers.MAX_PREAMBLE + SAMPLE
    if not head.strip():
        raise NoTableError(f"{name} is empty; give a file with a header and rows of readings.")
    lines = head.split("\n", most)[:most]
    (at, start, separator, header), known = headers.find(name, lines, reading)
    rows = [split(line, separator) for line in lines[start : start + SAMPLE] if line.strip()]
    begin, cut = 0, list[str]()
    for _ in range(start):
        begin = data.index(b"\n", begin) + 1
    end = table_end(name, data, begin, lines[at], first_only=known.first_table) if at >= 0 else len(data)
    reads_last = bool(known.columns or reading.columns or recognise(header[-1]) or has_date(rows[0][-1]))
    body = list(whole_lines(data, begin, end, separator, len(header), cut, reads_last=reads_last))
    if not body:
        raise NoTableError(f"{name} has a header but no whole row of readings; wait for the logger, or export again.")
    sample = [(row + [""] * len(header))[: len(header)] for row in rows]
    top, decimal = "\n".join(lines[: start + 1]), reading.decimal or _decimal(rows)
    notices = [f"{name}: left out the half-written line {line[:60]!r}." for line in cut[-5:]]
    return Sheet(
        name, header, sample, known, body, top, start + 1, separator, decimal, notices, not reading.time_format
    )


def _decimal(rows: list[list[str]]) -> str:
    marks = re.findall(r"^(?!1[.,]\d{3}$)-?\d*([.,])\d+$", "\n".join(cell for row in rows for cell in row), re.M)
    return "," if marks.count(",") > marks.count(".") else "."


def _from_series(series: pd.Series, time: bool, label: bool = False) -> Any:
    if time and series.dtype.kind == "M":
        return pd.DatetimeIndex(series)
    if time:
        text = series.to_numpy()
        if series.dtype.kind != "S":
            text = np.array([cell.encode() for cell in series.astype(str).to_numpy(object, na_value="")], "S")
        return text.astype(f"S{max(1, np.char.str_len(text).max(initial=1))}")
    if series.dtype.kind in "fiu" and not label:
        return series.to_numpy(float, na_value=np.nan)
    return pd.Categorical(series)


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], pd.DatetimeIndex):
        return parts[0].as_unit("s").append([part.as_unit("s") for part in parts[1:]])
    if not any(isinstance(part, pd.Categorical) for part in parts):
        return np.concatenate(parts)
    coded = [part.rename_categories(part.categories.astype(object)) for part in map(pd.Categorical, parts)]
    return pd.api.types.union_categoricals(coded)
