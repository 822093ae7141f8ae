"""Reading other stations' records, and putting them on this station's steps."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.settings import Duration, Settings
from weatherbp.stations.reading import read_merged, to_record
from weatherbp.stations.record import Neighbour, Origin, Record
from weatherbp.stations.selection import StationSource, as_one_station, input_paths, split_stations
from weatherbp.stations.zones import hours_behind
from weatherbp.variables import DAY, TEMPERATURE


def nearby_stations(source: Any, settings: Settings) -> list[StationSource]:
    """The stations in one `--nearby` source, held in memory so that they can be sent to another machine."""
    return [bundle for _, bundle in split_stations(source, _own_settings(settings))]


def read_neighbours(source: Any, record: Record, settings: Settings, likes: dict[str, Origin]) -> list[Neighbour]:
    """The stations in a path, folder, glob, DataFrame or list of `nearby_stations`, other than `record`'s own.

    Files that name no station and follow each other in time are one station. `likes` is how a model's
    neighbours were read, by name.
    """
    step = record.origin.step_seconds
    settings = replace(_own_settings(settings), step=Duration(seconds=step) if step >= DAY else None)
    bundles = source if isinstance(source, list) else nearby_stations(source, settings)
    others = [_read(bundle, settings, likes) for bundle in bundles]
    if len(others) > 1 and not any(other.origin.station for other in others) and not _concurrent(others):
        others = [_read(as_one_station(bundles), settings, likes)]
    paths = () if isinstance(source, list) else tuple(input_paths(source))
    found = [Neighbour(other.name, _aligned(other, record), other.origin, paths) for other in others]
    return [neighbour for neighbour in found if not _is_itself(neighbour, record)]


def clock_notice(neighbour: Neighbour, record: Record) -> str | None:
    """A warning, if the two daily cycles are further apart than those of stations near each other can be."""
    if TEMPERATURE not in neighbour.table or TEMPERATURE not in record.table:
        return None
    theirs = neighbour.table[TEMPERATURE].reindex(record.table.index).to_numpy()
    behind = hours_behind(record.table[TEMPERATURE].to_numpy(), theirs, record.origin.step_seconds)
    if behind is None or abs(behind) <= 2:
        return None
    return (
        f"The daily cycle of {neighbour.name} is {abs(behind)} hours from that of {record.name}; "
        "if their files keep different clocks, write each time's offset."
    )


def _own_settings(settings: Settings) -> Settings:
    """The `read` settings describe the station's own files, so they do not apply."""
    return replace(defaults(), timezone=settings.timezone, longitude=settings.longitude)


def _read(bundle: StationSource, settings: Settings, likes: dict[str, Origin]) -> Record:
    """A neighbour's last step counts even if unfinished, as it does in a hindcast where no further reading came."""
    # A zone that was stated in training says nothing about a file that now states none.
    like = replace(likes[bundle.name], timezone=None) if bundle.name in likes else None
    return to_record(read_merged(bundle, settings, like), settings, like, unfinished=True)


def _concurrent(records: list[Record]) -> bool:
    """Whether any two overlap for more than half of the shorter one."""
    spans = [one.table.index[[0, -1]].tz_localize(None) for one in records]
    return any(min(a[1], b[1]) - max(a[0], b[0]) > min(a[1] - a[0], b[1] - b[0]) / 2 for a, b in combinations(spans, 2))


def _is_itself(neighbour: Neighbour, record: Record) -> bool:
    """Whether the two agree wherever both have a reading."""
    shared = neighbour.table.columns.intersection(record.table.columns)[:3]
    difference = (neighbour.table[shared] - record.table[shared]).to_numpy()
    return bool((difference == 0).any() and not (np.abs(difference) > 1e-6).any())


def _aligned(other: Record, record: Record) -> pd.DataFrame:
    """At each of the station's steps, the other's last row that was complete by then and is still current."""
    ours = record.table.index
    theirs = other.table.index
    if record.step >= pd.Timedelta(days=1):
        ours, theirs = (index[0].tz_localize(None).normalize() + (index - index[0]) for index in (ours, theirs))
    elif other.step >= pd.Timedelta(days=1):
        # A day is complete when it ends on the wall clock, and an hour is added to allow for summer time.
        ours = ours.tz_localize(None)
        theirs = theirs[0].tz_localize(None) + (theirs - theirs[0]) + other.step + pd.Timedelta(hours=1)
    elif (ours.tz is None) != (theirs.tz is None):
        known, unknown = (other, record) if ours.tz is None else (record, other)
        raise DataError(
            f"{known.name} is in {known.origin.timezone} and the zone of {unknown.name} is unknown, so their times "
            f"cannot be aligned; set timezone to the zone that the times of {unknown.name} are written in."
        )
    wanted = ours.as_unit("s").asi8
    have = theirs.as_unit("s").asi8
    place = np.searchsorted(have, wanted, "right") - 1
    current = (place >= 0) & (wanted - have[place] < other.origin.step_seconds)
    table = np.where(current[:, None], other.table.to_numpy()[place], np.nan)
    return pd.DataFrame(table, record.table.index, other.table.columns)
