"""CSV, fast enough for a hindcast's hundreds of thousands of rows.

A column holds few distinct values, so each is written once and the rows are gathered from those bytes.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs.frames import forecast_parts
from weatherbp.stations import iso


def csv(issued: Issued, daily: bool) -> Iterator[bytes]:
    for index, frame in enumerate(forecast_parts(issued, daily=daily)):
        if index == 0:
            yield ",".join(frame).encode() + b"\n"
        yield csv_rows(frame)


def csv_rows(frame: pd.DataFrame) -> bytes:
    """Rounded values and ISO 8601 times, with a blank for what is missing. No cell is a user's text or needs quotes."""
    columns = []
    for name, end in zip(frame, [","] * (frame.shape[1] - 1) + ["\n"], strict=True):
        codes, values = pd.factorize(frame[name])
        texts = np.array([cell + end for cell in [*_cells(values), ""]], bytes)
        columns.append(texts[codes])  # a missing value's code is −1, which is the blank
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")  # NumPy pads each cell with NULs


def _cells(values: pd.Index) -> list[str]:
    if isinstance(values, pd.DatetimeIndex):
        return iso(values).tolist()
    if values.dtype.kind == "b":
        return [str(value).lower() for value in values]
    if values.dtype.kind in "iuf":
        return [f"{value:z.10g}" for value in values.tolist()]
    return values.tolist()  # dates
