"""Scoring forecasts that were issued, or a hindcast, against what was then observed."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import MAX_LEADS, FeatureSpec, plan
from weatherbp.models.forecast import bounded, in_hours
from weatherbp.models.model import Model
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record
from weatherbp.variables import HOUR, MAXIMUM, MINIMUM, TARGETS
from weatherbp.verification import bootstrap, drift, references
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import GUIDANCE, OURS, MatchedPairs, outcomes, with_fallback

STEP_TOLERANCE = 0.05  # Of a step. It allows for a day of 23 or 25 hours, and for rounded leads.


def verify(forecasts: pd.DataFrame, record: Record, settings: Settings, model: Model | None = None) -> Evaluation:
    """Score `forecasts`, a table as `read_forecasts` gives it, without the rows marked in-sample.

    `model` holds the expected MAE that errors are compared with. Its training need not have ended before the forecasts,
    since an archive outlives many models.
    """
    notices: list[str] = []
    forecasts = _out_of_sample(forecasts, notices)
    variables = [column for column in TARGETS if column in forecasts and column in record.table]
    row, lead = _positions(forecasts, record)
    inside = (row >= 0) & (row + lead < len(record.table))
    seen = record.table[variables].notna().to_numpy()[np.where(inside, row + lead, 0)]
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
    spec, others = _references(record, rows, leads, variables, settings, model, notices)
    variables = [column for column in variables if column in spec.variables]

    def cube(suffix: str) -> np.ndarray:
        values = np.full((len(rows), leads, len(variables)), np.nan, np.float32)
        columns = forecasts.reindex(columns=[column + suffix for column in variables])
        values[case, lead[due] - 1] = columns.to_numpy(np.float32)[due]
        return values

    medians = {OURS: cube("")} | with_fallback(
        {name: _select(v, spec.variables, variables) for name, v in others.items()}
    )
    if model and (settings.guidance or settings.provider):
        made = pipeline.forecast(model, record, rows).up_to(leads)
        if made.guidance is not None and len(made.leads) == leads and set(variables) <= set(made.variables):
            medians[GUIDANCE] = _select(made.guidance, made.variables, variables)
    pairs = MatchedPairs(
        issued=record.table.index[rows],
        rows=rows,
        folds=np.zeros(len(rows), int),
        step=record.step,
        lead_hours=in_hours(np.arange(1, leads + 1), record.step),
        variables=variables,
        observed=outcomes(record.table, variables, rows, medians[OURS]),
        medians=medians,
        quantiles={level: cube(suffix) for level, suffix in _levels(forecasts)},
    )

    drifts = []
    if model and model.origin and "mae" in model.skill:
        drifts = drift.measure(pairs, model.skill, model.forecaster.spec.variables, settings.seed)
    else:
        notices.append("Drift was not judged, since that needs the station's trained model; name it with --model.")
    skill, by_lead = bootstrap.skill_intervals(pairs, settings.seed)
    return Evaluation("verify", pairs, notices=tuple(notices), skill=skill, skill_by_lead=by_lead, drift=drifts)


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


def _levels(forecasts: pd.DataFrame) -> list[tuple[float, str]]:
    """The level of each quantile that the table has, rising, with its columns' suffix."""
    found = (re.fullmatch(rf"(?:{'|'.join(TARGETS)})(_q(\d\d?(?:\.\d+)?))", column) for column in forecasts)
    return sorted({(float(match[2]) / 100, match[1]) for match in found if match})


def _select(cube: np.ndarray, variables: list[str], wanted: list[str]) -> np.ndarray:
    return cube[..., [variables.index(column) for column in wanted]].astype(np.float32, copy=False)


def _references(
    record: Record,
    rows: np.ndarray,
    leads: int,
    variables: list[str],
    settings: Settings,
    model: Model | None,
    notices: list[str],
) -> tuple[FeatureSpec, dict[str, np.ndarray]]:
    """The reference forecasts, fitted on what came before the first of `rows` if that knows the seasons.

    Otherwise climatology is the model's, or else the whole record's, and the other fitted references are left out.
    """
    table = record.table
    step = record.origin.step_seconds
    settings = structs.replace(settings, horizon=Duration(seconds=leads * step))

    def fitted_on(known: pd.DataFrame, spec: FeatureSpec, names: list[str]) -> dict[str, np.ndarray]:
        fitted = Cases.at(known, issue_rows(known, spec), spec)
        return references.forecasts(names, fitted, Cases.at(table, rows, spec), settings)

    before = table.iloc[: rows[0] + 1]
    with suppress(DataError):
        spec = plan(before, step, settings)
        if spec.annual_harmonics and set(variables) <= set(spec.variables):
            return spec, fitted_on(before, spec, references.applicable(spec))

    usual = model.forecaster.climatology if model else None
    spec = structs.replace(model.forecaster.spec, horizon=leads) if model and usual else plan(table, step, settings)
    found = fitted_on(table, spec, references.applicable(spec, sees_scored_period=True))
    if model and usual:
        cases = Cases.at(table, rows, spec)
        found["climatology"] = bounded(usual.predict(cases, spec.leads), spec.variables)
        if pd.Timestamp(str(model.end)).tz_localize(None) <= table.index[rows[0]].tz_localize(None):
            return spec, found
    notices.append(
        "There is under a year of data before the first forecast, so climatology was fitted on data that includes "
        "the scored period. That makes it harder to beat."
    )
    return spec, found
