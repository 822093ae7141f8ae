"""Small station files for the tests of reading."""

from pathlib import Path

import numpy as np
import pandas as pd

from weatherbp.config import load_settings
from weatherbp.stations.reading import read_merged, read_record

HEADER = "time,temperature_c,humidity_pct,pressure_hpa"


def weather(rows=72, start="2023-03-11", every="1h", seed=0):
    """A daily cycle with a little noise, rounded as a logger would."""
    index = pd.date_range(start, periods=rows, freq=every, name="time", unit="s")
    cycle, noise = np.sin(2 * np.pi * index.asi8 / 86400), np.random.default_rng(seed).normal(size=(rows, 3))
    columns = {
        "temperature_c": (4 + 6 * cycle + 0.4 * noise[:, 0]).round(1),
        "humidity_pct": (65 - 15 * cycle + noise[:, 1]).round(),
        "pressure_hpa": (1003 + 6 * np.sin(index.asi8 / 70_000) + 0.1 * noise[:, 2]).round(1),
    }
    return pd.DataFrame(columns, index) + 0.0


def write(content, name="log.csv"):
    """Write a DataFrame, bytes or text into the current folder."""
    content = content.to_csv(lineterminator="\n") if isinstance(content, pd.DataFrame) else content
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def hourly(header, *cells):
    """A file whose rows are an hour apart from 2024-01-01, with these cells after the time."""
    times = pd.date_range("2024-01-01", periods=len(cells), freq="h")
    return lines(f"time,{header}", *(f"{time},{cell}" for time, cell in zip(times, cells, strict=True)))


def read(content, like=None, **settings):
    """The record of a file. Settings are nested, as in `read={"rain": "total"}`."""
    return read_record(write(content), load_settings(None, settings), like=like)


def native(content, **settings):
    """The rows of a file before checks and resampling."""
    return read_merged(write(content), load_settings(None, settings)).frame()


def told(record):
    return " ".join(record.notices)


def same(found, expected, tolerance=1e-6):
    np.testing.assert_allclose(np.asarray(found, float), np.asarray(expected, float), atol=tolerance)
