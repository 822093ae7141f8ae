"""Rows as they were logged, to one row for each believable time, in order."""

import time

import numpy as np

from weatherbp.errors import DataError
from weatherbp.stations import clocks
from weatherbp.stations.record import n_rows
from weatherbp.stations.times import DAY, HOUR


def in_order(
    name: str, seconds: np.ndarray, values: dict[str, np.ndarray], zone: str | None, notices: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Strictly increasing times and their values, without blank rows."""
    seconds, values = _take(seconds, values, np.logical_or.reduce([~np.isnan(column) for column in values.values()]))
    if (seconds[1:] <= seconds[:-1]).any():
        seconds, values = _merge(name, seconds, values, zone, notices)
    return _take(seconds, values, _believable(name, seconds, zone, notices))


def _take(
    seconds: np.ndarray, values: dict[str, np.ndarray], rows: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    if rows.all():
        return seconds, values
    return seconds[rows], {column: series[rows] for column, series in values.items()}


def _merge(
    name: str, seconds: np.ndarray, values: dict[str, np.ndarray], zone: str | None, notices: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """At a repeated time each column takes its last reading. Many that differ in the first column are an error."""
    order = np.argsort(seconds, kind="stable")
    seconds = seconds[order]
    new = np.concatenate([[True], seconds[1:] != seconds[:-1]])
    slots, merged, twice = np.cumsum(new) - 1, {}, np.zeros(len(seconds), bool)
    for column, series in values.items():
        seen = ~np.isnan(series[order])
        readings, places = series[order[seen]], slots[seen]
        last = np.append(places[1:] != places[:-1], True)[: len(places)]
        merged[column] = np.full(slots[-1] + 1, np.nan)
        merged[column][places[last]] = readings[last]
        twice[np.flatnonzero(seen)[~last]] = True
        clashes = np.flatnonzero(~last[:-1] & (np.abs(np.diff(readings)) > 1))
        if len(merged) == 1 and len(clashes) > max(12, 0.2 * np.sum(~last), 0.02 * np.sum(last)):
            at = clashes[0]
            raise DataError(
                f"{name} has {len(clashes):,} repeated times whose readings differ, such as {readings[at]:g} and "
                f"{readings[at + 1]:g} at {clocks.to_index(seconds[seen][[at]], zone)[0]}; if these are several "
                "stations, choose one with --station or set read.columns.station, or else check read.columns.time."
            )
    repeated = seconds[twice]
    if len(repeated):
        nightly = zone is None and (repeated % DAY <= 4 * HOUR).all()
        hint = " If the clock went back at the end of summer time, set timezone." if nightly else ""
        first = clocks.to_index(repeated[:1], zone)[0]
        notices.append(f"Merged {n_rows(len(repeated))} with a repeated time, first at {first:%Y-%m-%d %H:%M}.{hint}")
    return seconds[new], merged


def _believable(name: str, seconds: np.ndarray, zone: str | None, notices: list[str]) -> np.ndarray:
    """Which rows are neither in the future nor a few strays far from the rest, such as those of a reset clock."""
    keep = seconds <= time.time() + (600 if zone else 14 * HOUR)
    if not len(seconds):
        raise DataError(f"{name} has no rows with both a time and a reading; check read.columns.")
    if not keep.all():
        first = f"{clocks.to_index(seconds[~keep][:1], zone)[0]:%Y-%m-%d %H:%M}"
        if not keep.any():
            raise DataError(f"{name} starts in the future, at {first}; check the clock, timezone and read.time_format.")
        notices.append(f"Left out {n_rows(np.sum(~keep))} dated in the future, from {first} on.")
    past = seconds[: np.count_nonzero(keep)]
    runs = np.split(past, np.flatnonzero(np.diff(past) > 300 * DAY) + 1)
    main = max(reversed(runs), key=len)
    for run in runs:
        early = run[-1] - run[0] < (main[0] - run[-1]) / 200
        if early or (run[0] > main[-1] and len(run) <= 2 < len(main)):
            keep[np.searchsorted(seconds, run[0]) : np.searchsorted(seconds, run[-1], "right")] = False
            date = f"{clocks.to_index(run[:1], zone)[0]:%Y-%m-%d}"
            notices.append(f"Left out {n_rows(len(run))} dated {date}, far from all the others.")
    return keep
