"""What guidance gave a forecast, and what the outputs must say where it was wrong, missing or short."""

from dataclasses import replace

import numpy as np

from weatherbp.guidance.runs import Guidance, step_numbers
from weatherbp.models.forecast import FIELDS_BY_COLUMN, Forecast
from weatherbp.postprocess import ExtendedRecord
from weatherbp.products.caveats import Caveat
from weatherbp.settings import Duration
from weatherbp.stations import Record

LATE = Duration(hours=26)  # Every provider has a run a day at least, and a daily download may slip a little.


def guided_columns(forecast: Forecast, record: Record) -> list[str]:
    """The columns of `forecast` that the record's guidance has a part in."""
    guidance = ExtendedRecord.of(record).guidance
    if guidance is None or forecast.guidance is None:
        return []
    with_run = {
        name for name, run in zip(forecast.variables, forecast.guidance.T, strict=True) if np.isfinite(run).any()
    }
    added = {*forecast.from_guidance, *FIELDS_BY_COLUMN} & guidance.runs.keys()
    return [column for column in forecast.columns if column in with_run or column in added]


def caveats(forecast: Forecast, record: Record, silences: list[Caveat]) -> list[Caveat]:
    """`silences`, reworded where guidance stands in for the sensor, and the caveats on the guidance itself."""
    extended = ExtendedRecord.of(record)
    guided = guided_columns(forecast, record)
    found = [replace(one, kind="silent_guided") if one.subject in guided else one for one in silences]
    if extended.fetch_failed:
        found.append(Caveat("fetch_failed"))
    if extended.guidance is None or forecast.guidance is None or forecast.run_rejected is None:
        return found

    name = extended.guidance.name
    rejected = forecast.run_rejected
    missing = (
        np.isnan(forecast.guidance).all((1, 2))
        & ~rejected
        & bool(extended.guidance.runs.keys() & set(forecast.variables))
    )

    def extent(which: np.ndarray) -> str:
        return f" for {which.sum():,} of {len(which):,} forecasts" if len(which) > 1 else ""

    if rejected.any():
        notice = (
            f"A run of {name} is passed over{extent(rejected)}, since it does not fit this station's readings. "
            "An older run or history takes its place; check the guidance's units and its place."
        )
        found.append(Caveat("run_rejected", notice=notice, urgent=True, times=forecast.issued[rejected]))
    if missing.any():
        notice = (
            f"The guidance is missing{extent(missing)}: no run in {name} was available at the issue time and reaches "
            "past it, so the forecast falls back on history, with wider intervals; update the guidance."
        )
        found.append(Caveat("no_run", notice=notice, times=forecast.issued[missing]))
    elif len(forecast) == 1 and not rejected.any():
        found += _late_or_short(forecast, record, extended.guidance)
    return found


def _late_or_short(forecast: Forecast, record: Record, guidance: Guidance) -> list[Caveat]:
    """For one forecast, by the first of its variables that has a run."""
    assert forecast.guidance is not None
    known = ~np.isnan(forecast.guidance[0])
    if not known.any():
        return []
    index = known.any(0).argmax()
    step = record.origin.step_seconds
    issued = step_numbers(record.table.index, step)[forecast.rows]
    ages = guidance.runs[forecast.variables[index]].at(issued, forecast.leads).age[known[:, index]]
    age = Duration(seconds=int(ages.min()) * step)
    if age > LATE:
        notice = f"The guidance is late: the newest run in {guidance.name} is {age} old, so intervals are wider."
        return [Caveat("late_run", notice=notice)]
    if not known[-1, index]:
        reach = forecast.lead_hours[known[:, index]][-1]
        notice = (
            f"The runs in {guidance.name} end {reach:g} hours ahead. The rest is from history, with wider intervals."
        )
        return [Caveat("short_run", notice=notice)]
    return []
