"""The second stage: a forecast from history is corrected by nearby stations, and then by guidance.

Both learn from the first stage's held-out forecasts, so they serve any method and leave its own forecast to fall
back on.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.forecasting.crossfit import enough
from weatherbp.forecasting.fitting import Fitting, issue_rows
from weatherbp.forecasting.forecast import Forecast
from weatherbp.forecasting.model import Model
from weatherbp.forecasting.numerical import Numerical, covered, fit_numerical
from weatherbp.forecasting.synoptic import Synoptic, fit_synoptic, present
from weatherbp.forecasting.uncertainty import thin
from weatherbp.stations.record import Record
from weatherbp.stations.surroundings import Surrounded

WANTED_CASES = 2500  # for each source to learn from


def fit_corrections(
    fitting: Fitting, record: Record, rows: np.ndarray | None
) -> tuple[Fitting, Synoptic | None, Numerical | None]:
    """The corrections that `record` has data for, and `fitting` with its held-out forecasts corrected out of sample."""
    if not isinstance(record, Surrounded):
        return fitting, None, None
    table, layout, guidance = record.table, fitting.forecaster.layout, record.guidance
    spans = [present(neighbour, table, layout) for neighbour in record.nearby]
    guided = covered(guidance, table, layout) if guidance else np.zeros(len(table), bool)
    forecast = _with_more_cases(fitting, table, issue_rows(table, layout) if rows is None else rows, [*spans, guided])
    nearby = [
        one
        for one, span in zip(record.nearby, spans, strict=True)
        if enough(forecast.rows[span[forecast.rows]], layout)
    ]
    synoptic = numerical = None
    if nearby:
        synoptic, forecast = fit_synoptic(forecast, table, nearby, layout)
    if guidance and enough(forecast.rows[guided[forecast.rows]], layout):
        numerical, forecast = fit_numerical(forecast, table, guidance, layout)
    unused = [one.name for one in record.nearby if not any(one is used for used in nearby)]
    unused += [guidance.name] if guidance and not numerical else []
    notices = tuple(f"{name} is not used, since it covers too little of the training data." for name in unused)
    held_out = forecast[np.searchsorted(forecast.rows, fitting.held_out.rows)]
    return replace(fitting, held_out=replace(held_out, notices=notices)), synoptic, numerical


def correct(forecast: Forecast, model: Model, record: Record) -> Forecast:
    """`forecast` corrected as far as `model` and `record` allow, with a notice of whatever either lacks."""
    record, layout = Surrounded.of(record), model.forecaster.layout
    if model.synoptic:
        forecast = model.synoptic.correct(forecast, record.table, record.nearby, layout)
    elif record.nearby:
        notice = "The model was trained without nearby stations, so they are not used; train it with --nearby."
        forecast = replace(forecast, notices=(*forecast.notices, notice))
    if model.numerical:
        return model.numerical.correct(forecast, record.table, record.guidance, layout)
    if record.guidance:
        notice = (
            f"The model was trained without guidance, so {record.guidance.name} is not used; train it with --guidance."
        )
        return replace(forecast, guidance=np.full_like(forecast.median, np.nan), notices=(*forecast.notices, notice))
    return forecast


def _with_more_cases(fitting: Fitting, table: pd.DataFrame, rows: np.ndarray, spans: list[np.ndarray]) -> Forecast:
    """The held-out forecasts, and more of `rows` where a source spans too few of them, in order of time.

    They are spread over the whole record, of which guidance may cover a last few months. A row between two that
    one member left out was left out by it too.
    """
    held_out, forecaster = fitting.held_out, fitting.forecaster
    rows = np.setdiff1d(rows[(rows > held_out.rows[0]) & (rows < held_out.rows[-1])], held_out.rows)
    after, gaps = np.searchsorted(held_out.rows, rows), np.diff(held_out.rows)
    inside = (fitting.folds[after] == fitting.folds[after - 1]) & (gaps[after - 1] <= 3 * np.median(gaps))
    rows, folds = rows[inside], fitting.folds[after[inside]]
    wanted = np.zeros(len(rows), bool)
    for span in spans:
        if (lack := WANTED_CASES - span[held_out.rows].sum() - span[rows[wanted]].sum()) > 0:
            wanted[thin(np.flatnonzero(span[rows]), lack)] = True
    parts = [held_out]
    for k in np.unique(folds[wanted]):
        member = structs.replace(forecaster, members=[forecaster.members[k]])
        parts.append(member.predict(table, rows[wanted & (folds == k)]))
    whole = Forecast.join(parts)
    return whole[np.argsort(whole.rows)]
