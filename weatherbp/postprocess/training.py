"""Fitting the two corrections in turn, on as many held-out forecasts as each needs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.nearby import present
from weatherbp.models.fitting import Fitting, issue_rows
from weatherbp.models.forecast import Forecast
from weatherbp.models.splits import thin
from weatherbp.postprocess.crossfit import enough
from weatherbp.postprocess.learnt import Numerical, Synoptic
from weatherbp.postprocess.mos_inputs import covered
from weatherbp.postprocess.numerical_fitting import fit_numerical
from weatherbp.postprocess.sources import Surrounded
from weatherbp.postprocess.synoptic_fitting import fit_synoptic

# A neighbour's signal is faint beside that of guidance, and takes more cases to learn.
GUIDED_CASES, NEIGHBOURED_CASES = 2500, 12_000


def fit_both(
    fitting: Fitting, record: Surrounded, rows: np.ndarray | None
) -> tuple[Fitting, Synoptic | None, Numerical | None]:
    table, spec, guidance = record.table, fitting.forecaster.spec, record.guidance
    spans = [present(neighbour.table, table, spec) for neighbour in record.nearby]
    guided = covered(guidance.runs if guidance else {}, table, spec)
    wants = [*((span, NEIGHBOURED_CASES) for span in spans), (guided, GUIDED_CASES)]
    forecast = _with_more_cases(fitting, table, issue_rows(table, spec) if rows is None else rows, wants)

    def learnable(span: np.ndarray) -> bool:
        return enough(forecast.rows[span[forecast.rows]], spec)

    nearby = [one for one, span in zip(record.nearby, spans, strict=True) if learnable(span)]
    unused = [one.name for one, span in zip(record.nearby, spans, strict=True) if not learnable(span)]
    synoptic = numerical = None
    if nearby:
        synoptic, forecast = fit_synoptic(forecast, table, nearby, spec)
    if guidance and learnable(guided):
        numerical, forecast = fit_numerical(forecast, table, guidance, spec)
    unused += [guidance.name] if guidance and not numerical else []
    notices = tuple(f"{name} is not used, since it covers too little of the training data." for name in unused)
    held_out = forecast[np.searchsorted(forecast.rows, fitting.held_out.rows)]
    return replace(fitting, held_out=replace(held_out, notices=notices)), synoptic, numerical


def _with_more_cases(
    fitting: Fitting, table: pd.DataFrame, rows: np.ndarray, wants: list[tuple[np.ndarray, int]]
) -> Forecast:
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
    for span, count in wants:
        if (lack := count - span[held_out.rows].sum() - span[rows[wanted]].sum()) > 0:
            wanted[thin(np.flatnonzero(span[rows]), lack)] = True
    parts = [held_out]
    for k in np.unique(folds[wanted]):
        member = structs.replace(forecaster, members=[forecaster.members[k]])
        parts.append(member.predict(table, rows[wanted & (folds == k)]))
    whole = Forecast.join(parts)
    return whole[np.argsort(whole.rows)]
