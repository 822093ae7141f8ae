"""The reader of pandas DataFrames."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.readers.table import LINE, SAMPLE_ROWS, RawTable, as_cells
from weatherbp.stations.sources import NoTableError


def recognises(source: object) -> bool:
    return isinstance(source, pd.DataFrame)


def read(frame: pd.DataFrame, reading: Reading) -> RawTable:
    if not len(frame) or (frame.empty and not _has_own_index(frame)):
        raise NoTableError("The DataFrame is empty; give one with times and readings.")
    return as_table("the DataFrame", frame)


def as_table(name: str, frame: pd.DataFrame) -> RawTable:
    """A DataFrame as a table. Its index counts as columns, unless it merely numbers the rows."""
    if _has_own_index(frame):
        frame = frame.reset_index(allow_duplicates=True, names=[level or "time" for level in frame.index.names])

    def fetch(_: RawTable, numbers: Collection[int], times: Collection[int], labels: Collection[int]) -> dict[int, Any]:
        cells = {LINE: np.arange(len(frame)) + 1}
        for index in (*numbers, *times, *labels):
            cells[index] = as_cells(frame.iloc[:, index], time=index in times, label=index in labels)
        return cells

    header = [str(column) for column in frame.columns]
    sample = [["" if pd.isna(cell) else str(cell) for cell in row] for row in frame.head(SAMPLE_ROWS).to_numpy(object)]
    return RawTable(name, header, sample, formats.identify(header, ""), fetch)


def _has_own_index(frame: pd.DataFrame) -> bool:
    return frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index)
