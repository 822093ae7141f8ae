"""Fitting and applying the two corrections in turn."""

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.guidance import has_run
from weatherbp.features.neighbours import has_reading
from weatherbp.models.fitting import CrossFit
from weatherbp.models.forecast import Forecast
from weatherbp.models.model import Model
from weatherbp.postprocess import ExtendedRecord, guided
from weatherbp.postprocess.folds import is_enough
from weatherbp.splits import subsample

# The held-out forecasts that each source is learnt from. A neighbour's signal is faint beside that of guidance.
GUIDANCE_CASES = 2500
NEIGHBOUR_CASES = 12_000


def correct(model: Model, record: ExtendedRecord, forecast: Forecast, leads: int | None) -> Forecast:
    """`forecast` corrected as far as the model and `record` allow, with a notice of whatever either lacks.

    `leads` is as in `pipeline.forecast`.
    """
    spec = model.forecaster.spec
    if model.neighbour_correction:
        from weatherbp.postprocess import neighbours

        forecast = neighbours.correct(model.neighbour_correction, forecast, record.table, record.nearby, spec)
    elif record.nearby:
        notice = "The model was trained without nearby stations, so they are not used; train it with --nearby."
        forecast = forecast.with_notices([notice])

    if model.guidance_origin and not record.guidance:
        notice = (
            "The model was trained with guidance and has none now, so the forecast falls back on history, with wider "
            "intervals; give it with --guidance."
        )
        forecast = forecast.with_notices([notice])
    if model.mos and record.guidance:
        from weatherbp.postprocess import stored_mos

        return stored_mos.correct(model.mos, forecast, record.table, record.guidance, spec)
    return guided.correct(forecast, record.table, record.guidance, model.guidance_fit, model.wet_from, leads)


def fit_corrections(
    model: Model, record: ExtendedRecord, crossfit: CrossFit, held_out: Forecast, rows: np.ndarray
) -> tuple[Model, Forecast]:
    """`model` with the corrections that `record` has data for, and `held_out` corrected out of sample.

    `rows` are all the issue times that may be learnt from.
    """
    from weatherbp.postprocess import neighbours

    table = record.table
    spec = model.forecaster.spec
    reporting = [has_reading(neighbour.table, table, spec) for neighbour in record.nearby]
    with_run = has_run(record.guidance.runs if record.guidance else {}, table, spec)
    needs = [*((covered, NEIGHBOUR_CASES) for covered in reporting), (with_run, GUIDANCE_CASES)]
    forecast = _with_more_cases(crossfit, held_out, table, rows, needs)

    def is_learnable(covered: np.ndarray) -> bool:
        return is_enough(forecast.rows[covered[forecast.rows]], spec)

    nearby = []
    unused = []
    for neighbour, covered in zip(record.nearby, reporting, strict=True):
        if is_learnable(covered):
            nearby.append(neighbour)
        else:
            unused.append(neighbour.name)
    if nearby:
        correction, forecast = neighbours.fit(forecast, table, nearby, spec)
        model = structs.replace(model, neighbour_correction=correction)
    if record.guidance:
        # This correction learns only from the past, so it is out of sample as it is. What is fitted is not scored.
        history = forecast
        forecast = guided.correct(history, table, record.guidance, None, model.wet_from)
        fit = guided.fit(history, forecast, table, record.guidance)
        model = structs.replace(model, guidance_fit=fit)
    notices = [f"{name} is not used, since it covers too little of the training data." for name in unused]
    return model, forecast[np.searchsorted(forecast.rows, held_out.rows)].with_notices(notices)


def _with_more_cases(
    crossfit: CrossFit, held_out: Forecast, table: pd.DataFrame, rows: np.ndarray, needs: list[tuple[np.ndarray, int]]
) -> Forecast:
    """`held_out`, with more of `rows` where a source covers too few of its cases.

    Each of `needs` is a mask of the table's rows that a source covers, and the cases that it needs. `held_out` is
    spread over the whole record, of which guidance may cover only the last months.
    """
    known = held_out.rows
    rows = np.setdiff1d(rows[(rows > known[0]) & (rows < known[-1])], known)
    # A row that lies between two close cases of one fold is in that fold too.
    following = np.searchsorted(known, rows)
    gaps = np.diff(known)
    in_fold = crossfit.sample.folds[following] == crossfit.sample.folds[following - 1]
    in_fold &= gaps[following - 1] <= 3 * np.median(gaps)
    rows = rows[in_fold]
    following = following[in_fold]

    wanted = np.zeros(len(rows), bool)
    for covered, count in needs:
        lacking = count - covered[known].sum() - covered[rows[wanted]].sum()
        if lacking > 0:
            wanted[subsample(np.flatnonzero(covered[rows]), lacking)] = True
    if not wanted.any():
        return held_out
    cases = crossfit.forecaster.cases(table, rows[wanted], np.float32)
    like = following[wanted]
    return Forecast.join(
        [held_out, crossfit.held_out(cases, crossfit.sample.folds[like], crossfit.sample.halves[like])]
    )
