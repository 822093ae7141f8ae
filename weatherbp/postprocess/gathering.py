"""Reading guidance and nearby stations for a record. Training insists on them; a forecast does without."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from weatherbp.errors import DataError, NotFoundError, UsageError
from weatherbp.features.nearby import present
from weatherbp.features.spec import plan
from weatherbp.guidance.reading import read_guidance
from weatherbp.models.fitting import issue_rows
from weatherbp.models.model import Model
from weatherbp.postprocess.crossfit import LEAST_CASES, LEAST_DAYS, enough
from weatherbp.postprocess.mos_inputs import covered
from weatherbp.postprocess.sources import Surrounded
from weatherbp.settings import Settings
from weatherbp.stations import Neighbour, NoTableError, Record, shortfall
from weatherbp.stations.nearby import clock_notice, read_neighbours
from weatherbp.variables import VARIABLES

MOST_NEIGHBOURS = 20


def surround(
    record: Record, guidance: Any, nearby: Sequence[Any], settings: Settings, model: Model | None
) -> Surrounded:
    """`record` with the runs in the source `guidance`, if it is not None, and the stations in the sources `nearby`."""
    notices, runs, neighbours = list(record.notices), None, list[Neighbour]()
    if guidance is not None:
        try:
            runs = read_guidance(
                guidance, record, settings, model.numerical.origin if model and model.numerical else None
            )
            notices += runs.notices
        except (NotFoundError, NoTableError) as error:
            if model is None:
                raise
            notices.append(f"The guidance is left out. {error}")
    likes = {link.name: link.origin for link in model.synoptic.links} if model and model.synoptic else {}
    for source in nearby:
        try:
            found = read_neighbours(source, record, settings, likes)
        except (NotFoundError, DataError) as error:
            if model is None:
                raise
            notices.append(f"A nearby station is left out. {error}")
            continue
        neighbours += [new for new in found if not any(new.table.equals(old.table) for old in neighbours)]
    if nearby and not neighbours and model is None:
        notices.append(f"The nearby data holds no station but {record.name} itself, so it is not used.")
    if len(neighbours) > MOST_NEIGHBOURS:
        raise UsageError(
            f"{len(neighbours)} nearby stations are given, and the limit is {MOST_NEIGHBOURS}; keep the nearest."
        )
    whole = replace(Surrounded.of(record), guidance=runs, nearby=tuple(neighbours))
    if model is None and not shortfall(record):
        notices += _coverage(whole, settings)
    return replace(whole, notices=tuple(notices))


def _coverage(record: Surrounded, settings: Settings) -> list[str]:
    """What each source covers of the record. One that covers too little to learn from is refused."""
    table, lines = record.table, []
    spec = plan(table, record.origin.step_seconds, settings)
    rows = issue_rows(table, spec)
    spans = [(f"The nearby station {one.name}", present(one.table, table, spec), "its times") for one in record.nearby]
    if record.guidance:
        labels = ", ".join(VARIABLES[column].label for column in spec.variables if column in record.guidance.runs)
        title = f"The guidance in {record.guidance.name} ({labels or 'none of the variables that are forecast'})"
        spans.append((title, covered(record.guidance.runs, table, spec), "its times and leads, and guidance_delay"))
    for title, span, suspects in spans:
        shared = rows[span[rows]]
        if not enough(shared, spec):
            days = max(LEAST_CASES // spec.period, LEAST_DAYS)
            raise DataError(
                f"{title} covers {len(shared):,} steps of {record.name}, which runs from {table.index[0]:%Y-%m-%d} to "
                f"{table.index[-1]:%Y-%m-%d}, and learning from it needs {days} days; check {suspects}."
            )
        first, last = table.index[shared[[0, -1]]]
        lines.append(
            f"{title} covers {len(shared) / len(rows):.0%} of the record, {first:%Y-%m-%d} to {last:%Y-%m-%d}."
        )
    return lines + [notice for one in record.nearby if (notice := clock_notice(one, record))]
