"""The registry of readers. Observations, guidance and archives of forecasts all come in through it.

A reader is a module with two functions:

    recognises(source) -> bool              whether a `File` or a DataFrame is of its kind
    read(source, reading) -> RawTable       its header, and a way to fetch its columns

To add one, write the module and list it in READERS. One that can make a DataFrame ends with `frame.as_table`.
"""

from collections.abc import Iterable

import pandas as pd

from weatherbp.settings import Reading
from weatherbp.stations.readers import frame, text
from weatherbp.stations.readers.table import LINE, Layout, RawTable
from weatherbp.stations.sources import File, unpack

__all__ = ["LINE", "Layout", "RawTable", "contents", "read_table"]

# The first that recognises a source reads it. Text has no signature, so it is not listed and takes what is left.
READERS = [frame]


def contents(source: File | pd.DataFrame) -> Iterable[File | pd.DataFrame]:
    """The source itself, or the files that are packed in it. Readers are asked first, since a workbook is a zip."""
    return [source] if any(reader.recognises(source) for reader in READERS) else unpack(source)


def read_table(source: File | pd.DataFrame, reading: Reading) -> RawTable:
    """The table in one item of `contents`. NoTableError means that it holds none."""
    reader = next((reader for reader in READERS if reader.recognises(source)), text)
    return reader.read(source, reading)
