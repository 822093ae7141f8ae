"""A record together with what is known from outside the station: guidance, and other stations."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from msgspec import Struct

from weatherbp.stations.record import Origin, Record
from weatherbp.stations.runs import Runs


class GuidanceOrigin(Struct, frozen=True):
    """How guidance was read. A model keeps it, to read later files alike."""

    units: dict[str, str]  # the file's unit for each of our columns
    pressure: str | None  # station or sea_level; None where the file does not say
    assumed: str | None  # the zone of the one side that stated it, where the other was taken to share it


class Guidance(Struct, frozen=True):
    name: str
    runs: dict[str, Runs]  # by column
    origin: GuidanceOrigin
    notices: tuple[str, ...] = ()


class Neighbour(Struct, frozen=True):
    """Another station's observations on this station's steps. No value is from later than its row."""

    name: str
    table: pd.DataFrame
    origin: Origin
    paths: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Surrounded(Record):
    """Guidance and neighbours are looked up by time, so they stay right when the table is cut or masked."""

    guidance: Guidance | None = None
    nearby: tuple[Neighbour, ...] = ()

    @classmethod
    def of(cls, record: Record) -> "Surrounded":
        return record if isinstance(record, cls) else cls(**vars(record))
