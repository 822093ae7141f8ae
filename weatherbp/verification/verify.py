"""Scoring forecasts that were issued, or a hindcast, against what was then observed."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import LEAST_DAYS, MAX_LEADS, FeatureSpec, plan
from weatherbp.models.forecast import bounded, in_hours
from weatherbp.models.model import Model
from weatherbp.postprocess import ExtendedRecord
from weatherbp.products.archive import read_forecasts
from weatherbp.products.checks import require_own
from weatherbp.products.probabilities import RAIN_24H, STEP_RAIN, Probability
from weatherbp.products.thresholds import WET
from weatherbp.products.windows import Windows, has_local_days, local_dates, local_record
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record, station_key
from weatherbp.stations.columns import own_names
from weatherbp.text import first_few
from weatherbp.variables import DAY, HOUR, MAXIMUM, MINIMUM, RAIN, VARIABLES
from weatherbp.verification import bootstrap, drift, events, references
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.holdout import scored_targets
from weatherbp.verification.pairs import GUIDANCE, OURS, MatchedPairs, References, outcomes, readings, select

STEP_TOLERANCE = 0.05  # Of a step. It allows for a day of 23 or 25 hours, and for rounded leads.


def evaluate(
    forecasts: Any, data: Any, settings: Settings, model: Model | None = None, *, guidance: Any = None
) -> tuple[Evaluation, Record]:
    """Score `forecasts` on the observations in `data`, and write nothing. Each source is a path or a DataFrame."""
    model_timezone = model.origin.timezone if model and model.origin else None
    table = read_forecasts(forecasts, settings.timezone or model_timezone, own_names(settings))
    record = _gather_for(table, data, settings, model, guidance)
    if model:
        require_own(model, record, settings)
    name = "the DataFrame" if isinstance(forecasts, pd.DataFrame) else str(forecasts)
    return _score(_rows_of_station(table, record, name), record, settings, model), record


def _gather_for(forecasts: pd.DataFrame, data: Any, settings: Settings, model: Model | None, guidance: Any) -> Record:
    """The station's record, with the user's own columns that the forecasts have, unless the data lacks one."""
    banded = {column.rpartition("_q")[0] for column in forecasts}
    unnamed = [one for one in forecasts if one in banded and one not in VARIABLES and one not in own_names(settings)]
    if unnamed:
        with suppress(DataError):
            return pipeline.gather(
                data, structs.replace(settings, inputs=[*settings.inputs, *unnamed]), model, guidance=guidance
            )
    return pipeline.gather(data, settings, model, guidance=guidance)


def _rows_of_station(forecasts: pd.DataFrame, record: Record, source: str) -> pd.DataFrame:
    """The forecasts for the station of `record`, where the file says whose they are."""
    stations = [station for station in forecasts.station.unique() if station] if "station" in forecasts else []
    if not stations or (len(stations) == 1 and record.origin.station is None):
        return forecasts
    wanted = [station for station in stations if station_key(station) == station_key(record.name)]
    if not wanted:
        raise DataError(
            f"{source} has no forecasts for {record.name}; give --station one of {first_few(stations, 10)}."
        )
    if len(stations) == 1:
        wanted.append("")  # rows with no id can only be this station's
    return forecasts[forecasts.station.isin(wanted)]


def _score(forecasts: pd.DataFrame, record: Record, settings: Settings, model: Model | None = None) -> Evaluation:
    """Score `forecasts`, a table as `read_forecasts` gives it, without the rows marked in-sample.

    `model` holds the expected MAE that errors are compared with. Its training need not have ended before the forecasts,
    since an archive outlives many models.
    """
    notices: list[str] = []
    forecasts = _out_of_sample(forecasts, notices)
    variables = [column for column in forecasts if column in record.table]
    unread = [one for one in forecasts if one not in (*variables, *VARIABLES) and _levels(forecasts, [one])]
    if unread:
        notices.append(f"Not scored, since the data has no such column: {', '.join(unread)}.")
    row, lead = _positions(forecasts, record)
    inside = (row >= 0) & (row + lead < len(record.table))
    seen = ~np.isnan(readings(record.table, variables))[np.where(inside, row + lead, 0)]
    due = inside & (seen & forecasts[variables].notna().to_numpy()).any(axis=1)
    if not due.any():
        first, last = forecasts.issued.agg(["min", "max"])
        raise DataError(
            f"The forecasts were issued from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}, and {record.name} "
            f"({record.table.index[0]:%Y-%m-%d %H:%M} to {record.table.index[-1]:%Y-%m-%d %H:%M}) has no observation "
            "to score them on; give data that covers that period, or wait for more."
        )
    rows, case = np.unique(row[due], return_inverse=True)
    waiting = len(np.unique(row)) - len(rows)
    if waiting:
        notices.append(f"{_count(waiting)} not scored, since the data does not cover the time.")
    leads = int(lead[due].max())
    wet_from = model.wet_from if model else settings.rain_at_least
    chances = {header: one for header in forecasts if (one := Probability.of_header(header, wet_from))}
    step_header = _newest(forecasts, [header for header, one in chances.items() if one.is_rain(STEP_RAIN)])
    if step_header:
        settings = structs.replace(settings, rain_at_least=chances[step_header].definition)
    others = _references(record, rows, leads, variables, settings, model, notices)
    variables = [column for column in variables if column in others.variables]

    def cube(names: list[str]) -> np.ndarray:
        values = np.full((len(rows), leads, len(names)), np.nan, np.float32)
        values[case, lead[due] - 1] = forecasts.reindex(columns=names).to_numpy(np.float32)[due]
        return values

    wet_chances = {}
    if step_header and RAIN in variables:
        wet_chances = {OURS: cube([step_header])[..., 0]} | others.wet_chances
    cubes = {OURS: cube(variables)}
    cubes |= {name: select(values, others.variables, variables) for name, values in others.forecasts.items()}
    if model and ExtendedRecord.of(record).guidance:
        made = pipeline.forecast(model, record, rows, leads)
        if made.guidance is not None and len(made.leads) == leads:
            cubes[GUIDANCE] = select(made.guidance, made.variables, variables)
    pairs = MatchedPairs(
        issued=record.table.index[rows],
        rows=rows,
        folds=np.zeros(len(rows), int),
        step=record.step,
        lead_hours=in_hours(np.arange(1, leads + 1), record.step),
        variables=variables,
        observed=outcomes(record.table, variables, rows, cubes[OURS]),
        forecasts=cubes,
        quantiles={level: cube([one + suffix for one in variables]) for level, suffix in _levels(forecasts, variables)},
        wet_chances=wet_chances,
        wet_from=settings.rain_at_least,
    )

    drifts = []
    if model and model.origin and "mae" in model.skill:
        drifts = drift.measure(pairs, model.skill, scored_targets(model), settings.seed)
    else:
        notices.append("Drift was not judged, since that needs the station's trained model; name it with --model.")
    skill, by_lead = bootstrap.skill_intervals(pairs, settings.seed)
    event_pairs = []
    if has_local_days(record, settings):
        by_event = [(one, forecasts[header].to_numpy()[inside]) for header, one in chances.items()]
        event_pairs = _events(by_event, row[inside], lead[inside], local_record(record, settings))
    return Evaluation(
        "verify", pairs, notices=tuple(notices), skill=skill, skill_by_lead=by_lead, events=event_pairs, drift=drifts
    )


def _newest(forecasts: pd.DataFrame, headers: list[str]) -> str | None:
    """Of some columns, the one with the latest value."""
    filled = [header for header in headers if forecasts[header].notna().any()]
    return max(filled, key=lambda header: forecasts.issued[forecasts[header].notna()].max(), default=None)


def _events(
    chances: list[tuple[Probability, np.ndarray]], row: np.ndarray, lead: np.ndarray, record: Record
) -> list[events.EventPairs]:
    """The pairs of the probabilities by day, each judged as it was defined when it was issued.

    A hindcast has none, but its chance of rain in the 24 hours up to a day's end is that day's.
    """
    dates = local_dates(record.table.index)
    before = replace(record, table=record.table.iloc[: row.min() + 1].reindex(record.table.index))
    by_day = [
        (one, values, dates[row + lead]) for one, values in chances if not any(map(one.is_rain, (STEP_RAIN, RAIN_24H)))
    ]
    if not any(one.is_rain(WET) for one, _ in chances):
        calendar = np.unique(dates)
        ends = Windows.of_rain(calendar, record).stop - 1
        day = np.minimum(np.searchsorted(ends, row + lead), len(ends) - 1)
        by_day += [
            (one._replace(name=WET), np.where(ends[day] == row + lead, values, np.nan), calendar[day])
            for one, values in chances
            if one.is_rain(RAIN_24H)
        ]
    found = []
    for event, values, on in by_day:
        given = ~np.isnan(values)
        days_ahead = (on[given] - dates[row[given]]).astype(int)
        found.append(events.pair(event, values[given], on[given], days_ahead, record, before))
    return events.join([found])


def _out_of_sample(forecasts: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    if "in_sample" not in forecasts or not forecasts.in_sample.any():
        return forecasts
    if forecasts.in_sample.all():
        raise DataError(
            "Every forecast is in-sample, so the model has seen what followed and its errors would flatter it; "
            "train with --until, and make the hindcast from after that time."
        )
    notices.append(f"{_count(forecasts.issued[forecasts.in_sample].nunique())} in-sample, and left out.")
    return forecasts[~forecasts.in_sample]


def _count(number: int) -> str:
    return "1 forecast is" if number == 1 else f"{number:,} forecasts are"


def _positions(forecasts: pd.DataFrame, record: Record) -> tuple[np.ndarray, np.ndarray]:
    """For each line, its issue time's row in the record's table, which may lie outside it, and its lead in steps."""
    issued = pd.DatetimeIndex(forecasts.issued)
    index = record.table.index
    if issued.tz is None:
        issued = issued.tz_localize(index.tz, ambiguous=np.ones(len(issued), bool), nonexistent="shift_forward")
    elif index.tz is None:
        raise DataError(f"The forecasts' times have an offset, and the zone of {record.name} is unknown; set timezone.")
    steps = np.array([(issued - index[0]) / record.step, forecasts.lead_hours * HOUR / record.origin.step_seconds])
    whole_days = (MINIMUM in forecasts or MAXIMUM in forecasts) and not record.step.days
    if whole_days or np.abs(steps - steps.round()).max() > STEP_TOLERANCE or steps[1].min() < 0.5:
        raise DataError(
            f"The forecasts do not fall on the steps of {Duration.parse(record.step)} that {record.name} was read in; "
            "name the model that made them with --model, or set its step and timezone."
        )
    if steps[1].max() > MAX_LEADS:
        raise DataError(f"A lead of {forecasts.lead_hours.max():g} hours is over {MAX_LEADS:,} steps; check the file.")
    row, lead = steps.round().astype(int)
    return row, lead


def _levels(forecasts: pd.DataFrame, variables: list[str]) -> list[tuple[float, str]]:
    """The level of each quantile that the table has, rising, with its columns' suffix."""
    found = (
        re.fullmatch(rf"(?:{'|'.join(map(re.escape, variables))})(_q(\d\d?(?:\.\d+)?))", column) for column in forecasts
    )
    return sorted({(float(match[2]) / 100, match[1]) for match in found if match})


def _references(
    record: Record,
    rows: np.ndarray,
    leads: int,
    variables: list[str],
    settings: Settings,
    model: Model | None,
    notices: list[str],
) -> References:
    """The reference forecasts, fitted on what came before the first of `rows` if that knows the seasons.

    Otherwise climatology is the model's, or else the whole record's, and the other fitted references are left out.
    """
    table = record.table
    step = record.origin.step_seconds
    known = model.forecaster if model and model.forecaster.climatology else None
    plannable = [column for column in variables if table[column].count() * step >= LEAST_DAYS * DAY]
    settings = structs.replace(settings, horizon=Duration(seconds=leads * step), targets=plannable, inputs=[])

    def fitted_on(seen: pd.DataFrame, spec: FeatureSpec, names: list[str]) -> References:
        fitted = issue_rows(seen, spec)
        medians = references.medians(names, Cases.at(seen, fitted, spec), Cases.at(table, rows, spec), settings)
        return references.of_all_targets(medians, table, spec, rows, [(fitted, slice(None))], settings.rain_at_least)

    before = table.iloc[: rows[0] + 1]
    with suppress(DataError):
        spec = plan(before, step, settings)
        if spec.annual_harmonics and set(variables) <= set(spec.targets):
            return fitted_on(before, spec, references.applicable(spec))

    if known and set(plannable) <= set(known.spec.targets):
        spec = structs.replace(known.spec, horizon=leads)
    else:
        spec = plan(table, step, settings)
    found = fitted_on(table, spec, references.applicable(spec, sees_scored_period=True))
    in_sample = [column for column in variables if column in spec.targets]
    if model and known and known.climatology:
        own = known.spec.variables
        usual = bounded(known.climatology.predict(Cases.at(table, rows, known.spec), spec.leads), own)
        usual = select(usual, own, spec.targets)
        np.copyto(found.forecasts["climatology"], usual, where=~np.isnan(usual))
        if pd.Timestamp(str(model.end)).tz_localize(None) <= table.index[rows[0]].tz_localize(None):
            in_sample = [column for column in in_sample if column not in own]
    if in_sample:
        labels = ", ".join(VARIABLES[column].label for column in in_sample)
        subject = "climatology" if in_sample == variables else f"the climatology of {labels}"
        notices.append(
            f"There is under a year of data before the first forecast, so {subject} was fitted on data "
            "that includes the scored period. That makes it harder to beat."
        )
    return found
