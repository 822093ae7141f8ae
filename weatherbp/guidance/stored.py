"""The runs in the store as guidance for a record."""

import math

import numpy as np

from weatherbp.errors import ConfigError
from weatherbp.guidance.providers import PROVIDERS
from weatherbp.guidance.providers.reply import LONGEST_RUN
from weatherbp.guidance.runs import Guidance, GuidanceOrigin, LateRuns, Points, on_steps, seconds_late
from weatherbp.guidance.store import Store
from weatherbp.settings import Settings
from weatherbp.stations import zones
from weatherbp.stations.record import Record
from weatherbp.variables import DAY, VARIABLES

LIVE_DAYS = 60  # A live forecast learns from the runs of this many days, so its cost does not grow with the store.
# Four runs a day stay under this number. Of hourly ones, which differ little, all but the newest are thinned to it.
_MOST_LIVE_RUNS = 300
_NEWEST_RUNS = 24


def span(record: Record) -> tuple[int, int]:
    """The record's first and last times as seconds since 1970, with a day to spare for an unknown zone."""
    first, last = record.table.index[[0, -1]].as_unit("s").asi8
    return int(first) - DAY, int(last) + 2 * DAY


def require_zone(record: Record, settings: Settings) -> None:
    """Runs are in UTC, and nothing else says how a station's clock stands to that."""
    if record.origin.timezone is None and record.origin.step_seconds < DAY:
        raise ConfigError(
            f"The provider {settings.provider} needs the zone of {record.name}, which the data does not state; "
            "set timezone to a name such as Europe/Berlin."
        )


def stored_guidance(
    record: Record, settings: Settings, live_horizon: int | None, late: LateRuns | None = None
) -> Guidance | None:
    """The stored runs that bear on `record`, or None if there are none. The last two are as in `on_steps`."""
    first, last = span(record)
    first = max(first - LONGEST_RUN, last - (LIVE_DAYS + 2) * DAY if live_horizon else 0)
    store = Store(settings)
    runs = store.runs(first, last + (live_horizon or 0))
    if live_horizon and len(runs) > _MOST_LIVE_RUNS:
        stride = math.ceil(len(runs) / _MOST_LIVE_RUNS)
        runs = runs[:-_NEWEST_RUNS:stride] + runs[-_NEWEST_RUNS:]
    points = {}
    for column in dict.fromkeys(column for run in runs for column in run.values):
        having = [run for run in runs if column in run.values]
        lengths = [len(run.valid) for run in having]
        value = np.concatenate([run.values[column] for run in having], dtype=float)
        points[column] = Points(
            run=np.repeat(np.arange(len(having)), lengths),
            available=np.repeat(_on_clock(np.array([run.available for run in having]), record, settings), lengths),
            valid=_on_clock(np.concatenate([run.valid for run in having]), record, settings),
            value=value,
            spread=np.full(len(value), np.nan),
        )
    on_record = on_steps(points, record, live_horizon, late)
    if not on_record:
        return None
    provider = PROVIDERS[str(settings.provider)]
    units = {column: VARIABLES[column].metric for column in points if column in VARIABLES}
    origin = GuidanceOrigin(units, None, None)
    lateness = seconds_late(points, record, live_horizon)
    return Guidance(store.path.name, on_record, origin, credit=provider.CREDIT, seconds_late=lateness)


def _on_clock(instants: np.ndarray, record: Record, settings: Settings) -> np.ndarray:
    """Daily rows are dated by the station's clock. Where its zone is unknown, the sun's hour stands in."""
    if record.origin.step_seconds < DAY:
        return instants
    zone = record.origin.timezone or zones.solar(settings.longitude or 0)
    return zones.to_wall(instants, zone)
