"""The reader of JSON and JSON lines. The table is the longest in the document, and nested names join with dots."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.readers.frame import as_table
from weatherbp.stations.readers.header import MAX_COLUMNS
from weatherbp.stations.readers.table import RawTable
from weatherbp.stations.readers.text import as_utf8
from weatherbp.stations.sources import File, NoTableError, refuse_oversize
from weatherbp.text import n_rows

MAX_BYTES = 1 << 27  # Parsed JSON takes about ten times its size in memory.
_OPENING = re.compile(rb'[\xef\xbb\xbf\xfe\xff\s]*(\[\s*)?\{\s*"')


def recognises(source: object) -> bool:
    return isinstance(source, File) and bool(_OPENING.match(source.data[:200].replace(b"\0", b"")))


def read(file: File, reading: Reading) -> RawTable:
    refuse_oversize(len(file.data), file.name, MAX_BYTES)
    notices: list[str] = []
    try:
        text = as_utf8(file, reading.encoding).decode("utf-8-sig", "replace").replace("\0", "\n")
        document = _parse(file.name, text, notices)
        frame = max(_frames(document), key=len, default=pd.DataFrame())
    except RecursionError:
        raise DataError(f"{file.name} is nested too deeply to be a table; export its readings as CSV.") from None
    top = document if isinstance(document, dict) else {}
    if frame.empty or len(frame.columns) > MAX_COLUMNS or any(key.startswith("forecast") for key in top):
        raise NoTableError(f"{file.name} holds no list of observations; give an object for each row, with its time.")
    table = as_table(file.name, frame)
    # Values beside the table, such as an offset from UTC, count as a table above it.
    beside = {key: str(value) for key, value in top.items() if isinstance(value, int | float)}
    known = formats.named(reading.format) if reading.format else formats.identify(table.header, ",".join(beside))
    preamble = [list(beside), list(beside.values())]
    return replace(table, format=known, preamble=preamble, notices=notices, unbroken_from=file.unbroken_from)


def _parse(name: str, text: str, notices: list[str]) -> Any:
    """The document, or else the objects of its lines. A logger may have left some of those unfinished."""
    try:
        return json.loads(text)
    except ValueError as error:
        problem = error
    lines = [line for line in re.split("[\r\n]", text) if line.strip()]
    rows = []
    for line in lines:
        with suppress(ValueError):
            rows.append(json.loads(line.rstrip(", ")))
    if len(rows) <= len(lines) / 2:
        raise DataError(f"{name} is not valid JSON ({problem}); mend it, or export it again.")
    if len(rows) < len(lines):
        notices.append(f"{name}: left out {n_rows(len(lines) - len(rows))} of broken JSON.")
    return rows


def _frames(node: Any, units: Any = None) -> Iterator[pd.DataFrame]:
    """Each table in a node: a list of rows, an object of columns, or an object of rows or columns with keys."""
    if isinstance(node, list):
        yield _of_rows([row for row in node if isinstance(row, dict)])
    if not isinstance(node, dict) or not node:
        return
    values = list(node.values())
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and len(node) > 1:
        units = units if isinstance(units, dict) else {}
        yield _plain(pd.DataFrame(node)).rename(columns=lambda key: f"{key} [{units[key]}]" if key in units else key)
    if all(isinstance(value, dict) and value.keys() & values[0].keys() for value in values) and len(node) > 1:
        is_by_column = all(key[:1].isdigit() for key in values[0])
        yield _plain(pd.DataFrame(node)) if is_by_column else _of_rows(values).set_axis(list(node))
        return
    for key, child in node.items():
        yield from _frames(child, node.get(f"{key}_units"))


def _of_rows(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return _plain(pd.json_normalize(rows))


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """A table in which lists and other mixed cells are text."""
    mixed = frame.columns[frame.dtypes == object]  # noqa: E721
    return frame.astype(dict.fromkeys(mixed, str))
