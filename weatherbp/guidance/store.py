"""The fetched runs of one provider and place, in an SQLite file.

SQLite makes each write whole or absent, whatever kills it and whoever else writes, and its index finds the recent runs
however many there are. A run is never changed once it is stored.
"""

import copy
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import numpy as np

from weatherbp.config import DEFAULT_STORE
from weatherbp.errors import DataError, WriteError
from weatherbp.files import writing
from weatherbp.guidance.providers.client import Session
from weatherbp.guidance.providers.reply import Place, Run
from weatherbp.settings import Settings

_APPLICATION_ID = int.from_bytes(b"wbp1")  # SQLite keeps this in a file's header, to say whose format it is in.
_BUSY_SECONDS = 1.0  # How long to wait for another's write, which takes milliseconds.
# `leads` are the seconds from `issued` as int32, and `data` is (column, lead) as float32, both little-endian. They are
# NULL for a run that the provider lacks, so that it is not asked for again.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    issued INTEGER PRIMARY KEY, available INTEGER, fetched INTEGER NOT NULL, columns TEXT, leads BLOB, data BLOB
);
CREATE INDEX IF NOT EXISTS runs_by_arrival ON runs (available);
CREATE TABLE IF NOT EXISTS session (id INTEGER PRIMARY KEY, json BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
COMMIT;
"""


class Store:
    """Reading creates nothing. It raises DataError where the file is damaged or another program's."""

    def __init__(self, settings: Settings) -> None:
        place = str(Place.of(settings)).replace(",", "_")
        self.path = Path(settings.store or DEFAULT_STORE, f"{settings.provider}_{place}.sqlite")

    def __contains__(self, issued: object) -> bool:
        return bool(self._select("SELECT 1 FROM runs WHERE issued = ?", issued))

    def of_every_place(self) -> Iterator["Store"]:
        """The provider's stores in this folder. Its limits count them all together."""
        provider = self.path.name.partition("_")[0]
        for path in self.path.parent.glob(f"{provider}_*.sqlite"):
            store = copy.copy(self)
            store.path = path
            yield store

    def runs(self, first: int, last: int) -> list[Run]:
        """The runs that became available between two times, in that order."""
        query = "SELECT issued, available, columns, leads, data FROM runs WHERE available BETWEEN ? AND ? ORDER BY 2, 1"
        runs = []
        for issued, available, columns, leads, data in self._select(query, first, last):
            valid = np.frombuffer(leads, "<i4").astype(np.int64) + issued
            values = np.frombuffer(data, "<f4").reshape(-1, len(valid))
            runs.append(Run(issued, available, valid, dict(zip(columns.split(), values, strict=True))))
        return runs

    def newest(self) -> int | None:
        """When the newest run became available."""
        return next((row[0] for row in self._select("SELECT MAX(available) FROM runs")), None)

    def issue_times(self) -> set[int]:
        return {issued for (issued,) in self._select("SELECT issued FROM runs")}

    def count_fetched(self, since: float) -> int:
        return sum(count for (count,) in self._select("SELECT COUNT(*) FROM runs WHERE fetched > ?", since))

    def session(self) -> Session:
        rows = self._select("SELECT json FROM session")
        return msgspec.json.decode(rows[0][0], type=Session) if rows else Session()

    def save(self, session: Session, run: Run | None, now: float) -> None:
        """Keep both or neither, so that a run which was lost is asked for again."""
        with self._transaction() as database:
            database.execute("INSERT OR REPLACE INTO session VALUES (1, ?)", [msgspec.json.encode(session)])
            if run:
                _insert(database, run, now)

    def add(self, issued: int, run: Run | None, now: float) -> None:
        """Keep a past run, or the fact that the provider lacks it."""
        with self._transaction() as database:
            if run:
                _insert(database, run, now)
            else:
                database.execute("INSERT OR IGNORE INTO runs (issued, fetched) VALUES (?, ?)", [issued, int(now)])

    def _select(self, query: str, *parameters: object) -> list[tuple]:
        if not os.path.exists(self.path):  # noqa: PTH110
            return []
        try:
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as database:
                return database.execute(query, parameters).fetchall() if self._is_set_up(database) else []
        except sqlite3.OperationalError as error:
            raise DataError(f"Cannot read {self.path}: {error}. Check its permissions.") from None
        except sqlite3.Error as error:
            raise DataError(f"{self.path} is damaged ({error}); move it away, and a new one is begun.") from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as database:
                if not self._is_set_up(database):
                    database.executescript(_SCHEMA)
                with database:
                    yield database
        except sqlite3.Error as error:
            raise WriteError(f"Cannot write {self.path}: {error}. Check the path, permissions and space.") from None

    def _is_set_up(self, database: sqlite3.Connection) -> bool:
        """False for an empty file. One that holds anything else is refused, and so is never written to."""
        owner, tables = database.execute(
            "SELECT application_id, (SELECT COUNT(*) FROM sqlite_master) FROM pragma_application_id"
        ).fetchone()
        if owner != _APPLICATION_ID and tables:
            raise DataError(f"{self.path} is not a store of runs; move it away, or set store to another folder.")
        return bool(tables)


def _insert(database: sqlite3.Connection, run: Run, now: float) -> None:
    """A run that is here now was available by now, whatever was assumed of it."""
    assert run.available is not None
    leads = (run.valid - run.issued).astype("<i4").tobytes()
    data = np.array(list(run.values.values()), "<f4").tobytes()
    row = [run.issued, min(run.available, int(now)), int(now), " ".join(run.values), leads, data]
    database.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)
