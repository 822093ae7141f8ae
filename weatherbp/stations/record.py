"""What reading a station's files gives."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from msgspec import Struct


class Origin(Struct, frozen=True):
    """How a record was read. A model keeps it, to read later files alike and to know data that is not its own."""

    step_seconds: int
    format: str = "generic"
    station: str | None = None
    timezone: str | None = None  # an IANA name or a fixed offset; None where the clock's zone is unknown
    pressure: str | None = None  # station, sea_level or altimeter; None where the file does not say
    columns: dict[str, str] = {}  # the file's header for each of our columns
    units: dict[str, str] = {}  # the file's unit for each of our columns, as a key of variables.UNITS


@dataclass(frozen=True)
class Record:
    """One station's checked observations.

    `table` has a row for every step from the first observation to the last, in an index named `time` that
    carries the zone where it is known. Its columns are keys of `variables.VARIABLES`, as float64 with NaN
    for what is missing or masked. No value depends on a reading later than its row.
    """

    table: pd.DataFrame
    origin: Origin
    name: str = "station"
    paths: tuple[Path, ...] = ()
    masked: dict[str, dict[str, int]] = field(default_factory=dict)  # counts by column, then by reason
    notices: tuple[str, ...] = ()

    @property
    def step(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.origin.step_seconds)
