"""CSV, fast enough for a hindcast's hundreds of thousands of rows.

A column holds few distinct values, so each is written once and the rows are gathered from those bytes.
"""

import numpy as np
import pandas as pd

from weatherbp.forecasting.issuing import Issued
from weatherbp.reports.outputs.frames import forecast_frame
from weatherbp.stations.clocks import iso

CHUNK = 1 << 15  # rows put together at a time


def csv(issued: Issued, daily: bool) -> bytes:
    return to_csv(forecast_frame(issued, daily=daily))


def to_csv(frame: pd.DataFrame) -> bytes:
    """Rounded values and ISO 8601 times, with a blank for what is missing. No cell is a user's text or needs quotes."""
    columns = []
    for name, end in zip(frame, [","] * (frame.shape[1] - 1) + ["\n"], strict=True):
        codes, values = pd.factorize(frame[name])
        texts = np.array([(cell + end).encode("utf-8", "replace") for cell in [*_cells(values), ""]])
        columns.append((codes.astype(np.int32), texts))  # a missing value's code is −1, which is the blank
    layout = np.dtype([("", texts.dtype) for _, texts in columns])
    parts = [",".join(frame).encode() + b"\n"]
    for first in range(0, len(frame), CHUNK):
        rows = np.empty(min(CHUNK, len(frame) - first), layout)
        for field, (codes, texts) in zip(layout.names or (), columns, strict=True):
            rows[field] = texts[codes[first : first + CHUNK]]
        parts.append(rows.tobytes().translate(None, b"\0"))
    return b"".join(parts)


def _cells(values: pd.Index) -> list[str]:
    if isinstance(values, pd.DatetimeIndex):
        return iso(values).tolist()
    if values.dtype.kind == "b":
        return [str(value).lower() for value in values]
    if values.dtype.kind in "iuf":
        return [f"{value:z.10g}" for value in values.tolist()]
    return values.tolist()  # dates
