"""How a station's forecasts stood against raw guidance when its archive was last verified.

`verify` leaves that in a small hidden file beside the archive, so that the forecast page can say it at no cost.
"""

import json
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from weatherbp.files import PATIENCE, locked, write_text
from weatherbp.stations import Record, station_key
from weatherbp.verification.rivals import HeadToHead


class Standing(msgspec.Struct, frozen=True):
    """`reading` is the station's at the time `read_at`. It tells the station from another of the same name."""

    head_to_head: HeadToHead
    provider: str | None
    read_at: str
    reading: float

    @classmethod
    def of(cls, head_to_head: HeadToHead, provider: str | None, record: Record) -> "Standing":
        readings = record.table[head_to_head.variable].dropna()
        readings = readings.iloc[:-1] if len(readings) > 1 else readings  # The last step may still be filling.
        return cls(head_to_head, provider, readings.index[-1].isoformat(), float(readings.iloc[-1]))

    def contradicts(self, record: Record) -> bool:
        """Whether the record has another reading at that time."""
        with suppress(KeyError, TypeError, ValueError):
            return bool(np.abs(record.table[self.head_to_head.variable].loc[self.read_at] - self.reading) > 1e-3)
        return False


def save(archive: str | Path, standings: dict[str, Standing]) -> None:
    """Keep these stations' standings, with those of the others that share the archive."""
    path = _path(archive)
    with locked(path, wait=PATIENCE):
        kept = _read(path) | {station_key(station): one for station, one in standings.items()}
        write_text(path, json.dumps(msgspec.to_builtins(kept), indent=2) + "\n")  # Unlike msgspec, json keeps NaN.


def load(archive: str | Path, record: Record) -> Standing | None:
    """The standing of the record's station, if it has one."""
    standing = _read(_path(archive)).get(station_key(record.name))
    return None if standing is None or standing.contradicts(record) else standing


def _path(archive: str | Path) -> Path:
    return Path(archive).with_name(f".{Path(archive).name}.standing.json")


def _read(path: Path) -> dict[str, Standing]:
    """A file that is missing or damaged holds none, and the next `verify` makes it anew."""
    with suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads(path.read_bytes()), dict[str, Standing])
    return {}
