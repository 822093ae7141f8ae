"""Reading an SQLite database while another program writes it. As a reader, it refuses those that no other knows."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from weatherbp.errors import DataError, NotFoundError, RetryError
from weatherbp.settings import Reading
from weatherbp.stations.readers.table import RawTable
from weatherbp.stations.sources import SQLITE, File, NoTableError
from weatherbp.text import first_few

# A query keeps a writer from committing until it ends, unless the database has a write-ahead log. One of this many
# rows takes milliseconds, and WeeWX waits five seconds.
ROWS_A_QUERY = 2000
PATIENCE = 3  # Seconds to wait for a writer.
_WRITE_AHEAD = b"\2\2"  # Bytes 18 and 19 of the header, by sqlite.org/fileformat.html.
Query = Callable[..., list[Any]]


def recognises(source: object) -> bool:
    return isinstance(source, File) and source.data.startswith(SQLITE)


def read(file: File, reading: Reading) -> RawTable:
    raise NoTableError(
        f"{file.name} is a database of neither WeeWX nor Home Assistant 2023.4 or later (its tables are "
        f"{first_few(tables(file), 8) or 'none'}); export its readings as CSV."
    )


def tables(file: File) -> list[str]:
    with opened(file) as query:
        return [name for (name,) in query("SELECT name FROM sqlite_master WHERE type = 'table'")]


def has_columns(source: object, table: str, *columns: str) -> bool:
    """Whether a source is a database with such a table."""
    if not isinstance(source, File) or not recognises(source):
        return False
    with opened(source) as query:
        return {*columns} <= {name for (name,) in query("SELECT name FROM pragma_table_info(?)", table)}


@contextmanager
def opened(file: File) -> Iterator[Query]:
    """A function that runs a query with its parameters and gives all its rows. No lock is held between queries."""
    import sqlite3

    try:
        with closing(sqlite3.connect(_address(file), timeout=PATIENCE, uri=True)) as connection:
            if file.path is None:  # It came out of an archive. A database in memory can have no write-ahead log.
                connection.deserialize(file.data[:18] + b"\1\1" + file.data[20:])
            connection.text_factory = lambda text: text.decode("utf-8", "replace")
            yield lambda sql, *parameters: connection.execute(sql, parameters).fetchall()
    except (sqlite3.Error, UnicodeDecodeError) as error:  # A damaged name cannot be decoded.
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise RetryError(f"{file.name} is locked by another program; try again when it has finished.") from None
        if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise NotFoundError(
                f"Cannot read {file.name} ({error}); let this user read it and the files beside it, and if its "
                "program crashed, start that again first."
            ) from None
        raise DataError(f"{file.name} is a damaged database ({error}); restore it, or copy it again.") from None


def _address(file: File) -> str:
    if file.path is None:
        return ":memory:"
    path = Path(file.path).resolve()
    # With no log beside it, such a database has no writer. Opening it in the usual way would make a log that belongs
    # to this user, which could shut its own program out.
    is_at_rest = file.data[18:20] == _WRITE_AHEAD and not Path(f"{path}-wal").exists()
    return f"{path.as_uri()}?mode=ro{'&immutable=1' if is_at_rest else ''}"
