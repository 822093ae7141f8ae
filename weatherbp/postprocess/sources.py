"""Reading guidance and nearby stations for a record. Training insists on them, and a forecast does without."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from weatherbp.errors import DataError, NotFoundError, RetryError, UsageError, WriteError
from weatherbp.features.cases import issue_rows
from weatherbp.features.guidance import has_run
from weatherbp.features.neighbours import has_reading
from weatherbp.features.spec import plan
from weatherbp.guidance.runs import Guidance
from weatherbp.models.model import Model
from weatherbp.postprocess import ExtendedRecord
from weatherbp.postprocess.folds import LEAST_CASES, LEAST_DAYS, is_enough
from weatherbp.settings import Settings
from weatherbp.stations import Neighbour, NoTableError, Record, too_little_data
from weatherbp.stations.nearby import clock_notice, read_neighbours
from weatherbp.variables import VARIABLES

MOST_NEIGHBOURS = 20  # The covariance of their inputs grows with the square of their number.


def extend(
    record: Record, guidance: Any, nearby: Sequence[Any], settings: Settings, model: Model | None, *, live: bool = False
) -> ExtendedRecord:
    """`record` with the runs in the source `guidance`, or else the provider's, and the stations in `nearby`.

    Only for a `live` forecast is anything fetched, or any run used that came after the last observation.
    """
    notices = list(record.notices)
    horizon = _horizon(record, settings, model) if live and model else None
    runs = None
    fetch_failed = False
    if guidance is None and settings.provider:
        runs, fetch_failed = _from_provider(record, settings, horizon, notices)
    elif guidance is not None:
        from weatherbp.guidance.reading import read_guidance

        try:
            runs = read_guidance(guidance, record, settings, model.guidance_origin if model else None, horizon)
            notices += runs.notices
        except (NotFoundError, NoTableError) as error:
            if model is None:
                raise
            notices.append(f"The guidance is left out. {error}")
    neighbours = _neighbours(record, nearby, settings, model, notices)
    extended = replace(ExtendedRecord.of(record), guidance=runs, nearby=tuple(neighbours), fetch_failed=fetch_failed)
    if model is None and not too_little_data(record):
        if runs and guidance is None and not _can_learn_from(runs, record, settings):
            notices.append(f"{runs.name} has too few runs to train on. {_more_runs(settings)}")
            extended = replace(extended, guidance=None)
        notices += _coverage(extended, settings)
    return replace(extended, notices=tuple(notices))


def _horizon(record: Record, settings: Settings, model: Model) -> int:
    """The seconds that a forecast reaches."""
    if settings.horizon:
        return int(settings.horizon.total_seconds())
    return model.forecaster.spec.horizon * record.origin.step_seconds


def _from_provider(
    record: Record, settings: Settings, live_horizon: int | None, notices: list[str]
) -> tuple[Guidance | None, bool]:
    """The stored runs, and whether a fetch failed. Neither the provider nor the store can stop a live forecast."""
    from weatherbp.guidance.fetching import fetch_newest
    from weatherbp.guidance.stored import require_zone, stored_guidance

    require_zone(record, settings)
    if live_horizon is None:
        runs = stored_guidance(record, settings, None)
        if runs is None:
            notices.append(f"No stored run covers {record.name}, so the provider is not used. {_more_runs(settings)}")
        return runs, False
    failures = []
    runs = None
    try:
        notices += fetch_newest(settings).notices
    except (RetryError, WriteError, DataError) as error:
        failures.append(str(error))
    try:
        runs = stored_guidance(record, settings, live_horizon)
    except DataError as error:
        failures.append(str(error))
    notices += dict.fromkeys(failures)
    return runs, bool(failures)


def _more_runs(settings: Settings) -> str:
    if settings.provider == "open-meteo":
        return "'weatherbp fetch --past' gets those of the record."
    return "They gather with each live forecast."


def _can_learn_from(guidance: Guidance, record: Record, settings: Settings) -> bool:
    spec = plan(record.table, record.origin.step_seconds, settings)
    rows = issue_rows(record.table, spec)
    return is_enough(rows[has_run(guidance.runs, record.table, spec)[rows]], spec)


def _neighbours(
    record: Record, sources: Sequence[Any], settings: Settings, model: Model | None, notices: list[str]
) -> list[Neighbour]:
    """Each station in `sources` once. What the user should know is added to `notices`."""
    known = model.neighbour_correction.neighbours if model and model.neighbour_correction else []
    neighbours: list[Neighbour] = []
    for source in sources:
        try:
            found = read_neighbours(source, record, settings, {one.name: one.origin for one in known})
        except (NotFoundError, DataError) as error:
            if model is None:
                raise
            notices.append(f"A nearby station is left out. {error}")
            continue
        neighbours += [new for new in found if not any(new.table.equals(old.table) for old in neighbours)]
    if sources and not neighbours and model is None:
        notices.append(f"The nearby data holds no station but {record.name} itself, so it is not used.")
    if len(neighbours) > MOST_NEIGHBOURS:
        raise UsageError(
            f"{len(neighbours)} nearby stations are given, and the limit is {MOST_NEIGHBOURS}; keep the nearest."
        )
    return neighbours


def _coverage(record: ExtendedRecord, settings: Settings) -> list[str]:
    """What each source covers of the record. One that covers too little to learn from is refused."""
    table = record.table
    spec = plan(table, record.origin.step_seconds, settings)
    rows = issue_rows(table, spec)

    def describe(title: str, covered: np.ndarray, suspects: str) -> str:
        shared = rows[covered[rows]]
        if not is_enough(shared, spec):
            days = max(LEAST_CASES // spec.period, LEAST_DAYS)
            raise DataError(
                f"{title} covers {len(shared):,} steps of {record.name}, which runs from {table.index[0]:%Y-%m-%d} to "
                f"{table.index[-1]:%Y-%m-%d}, and learning from it needs {days} days; check {suspects}."
            )
        first, last = table.index[shared[[0, -1]]]
        return f"{title} covers {len(shared) / len(rows):.0%} of the record, {first:%Y-%m-%d} to {last:%Y-%m-%d}."

    lines = [
        describe(f"The nearby station {neighbour.name}", has_reading(neighbour.table, table, spec), "its times")
        for neighbour in record.nearby
    ]
    if record.guidance:
        runs = record.guidance.runs
        labels = ", ".join(VARIABLES[column].label for column in spec.variables if column in runs)
        title = f"The guidance in {record.guidance.name} ({labels or 'none of the variables that are forecast'})"
        lines.append(describe(title, has_run(runs, table, spec), "its times and leads, and guidance_delay"))
    clock_notices = [clock_notice(neighbour, record) for neighbour in record.nearby]
    return lines + [notice for notice in clock_notices if notice]
