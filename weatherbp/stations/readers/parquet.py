"""The reader of Parquet files, which needs the extra `parquet`."""

import io

from weatherbp.errors import DataError
from weatherbp.settings import Reading
from weatherbp.stations.readers.frame import as_table
from weatherbp.stations.readers.table import RawTable
from weatherbp.stations.sources import File, NoTableError, refuse_oversize

_BYTES_A_CELL = 8


def recognises(source: object) -> bool:
    return isinstance(source, File) and source.data.startswith(b"PAR1\x15")  # The magic, then a page's header.


def read(file: File, reading: Reading) -> RawTable:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise NoTableError(f"{file.name} is a Parquet file; to read it, pip install 'weatherbp[parquet]'.") from None
    try:
        stored = parquet.ParquetFile(io.BytesIO(file.data))
        refuse_oversize(stored.metadata.num_rows * stored.metadata.num_columns * _BYTES_A_CELL, file.name)
        frame = stored.read().to_pandas()
    except (ArrowException, OSError, ValueError) as error:
        raise DataError(f"{file.name} is a damaged Parquet file ({error}); download or copy it again.") from None
    if not len(frame):
        raise NoTableError(f"{file.name} is empty; give a file with rows of readings.")
    return as_table(file.name, frame)
