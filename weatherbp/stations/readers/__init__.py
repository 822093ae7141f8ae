"""The registry of readers. Observations, guidance and archives of forecasts all come in through it.

A reader is a module with two functions:

    recognises(source) -> bool              whether a `File` or a DataFrame is of its kind
    read(source, reading) -> RawTable       its header, and a way to fetch its columns

To add one, write the module and list it in READERS. One that can make a DataFrame ends with `frame.as_table`.
No library's exception may escape. A reader raises DataError, with the file's name and a remedy, for a source that is
damaged, and NoTableError for one that is sound but holds no table, which a folder then passes over.
"""

from collections.abc import Iterator

import pandas as pd

from weatherbp.settings import Reading
from weatherbp.stations.readers import database, frame, home_assistant, json_rows, parquet, text, weewx, workbook
from weatherbp.stations.readers.table import LINE, Layout, RawTable
from weatherbp.stations.sources import File, unpack

__all__ = ["LINE", "Layout", "RawTable", "contents", "read_table"]

# The first that recognises a source reads it. Text has no signature, so it is not listed and takes what is left.
READERS = [frame, weewx, home_assistant, database, parquet, json_rows]


def contents(source: File | pd.DataFrame) -> Iterator[File | pd.DataFrame]:
    """The source itself, or the files that are packed in it. Each sheet of a workbook counts as a file."""
    if any(reader.recognises(source) for reader in READERS):
        yield source
        return
    for file in [source] if workbook.recognises(source) else unpack(source):
        yield from workbook.sheets(file) if workbook.recognises(file) else [file]


def read_table(source: File | pd.DataFrame, reading: Reading) -> RawTable:
    """The table in one item of `contents`. NoTableError means that it holds none."""
    reader = next((reader for reader in READERS if reader.recognises(source)), text)
    return reader.read(source, reading)
