"""What reading a station's files gives."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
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
    reported: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # by step: a reading came, even if masked

    @property
    def step(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.origin.step_seconds)


def shortfall(record: Record) -> str | None:
    """A sentence saying how much data is needed, if the record has too little to train on."""
    per_day = 86400 / record.origin.step_seconds
    needed = 14 if per_day > 1 else 89
    days = record.table.count().max() / per_day
    if days >= 0.9 * needed:
        return None
    return f"{record.name} has {days:.1f} days of readings, and training needs {needed}."
