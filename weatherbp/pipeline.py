"""The one path from a record to a model, and from a model and a record to forecasts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from weatherbp.config import BUILTIN, to_plain
from weatherbp.errors import DataError, NotFoundError
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.fitting import Fitting, Progress, fit_forecaster
from weatherbp.models.forecast import Forecast
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.learner import Learner
from weatherbp.models.model import Model
from weatherbp.models.resolution import to_resolution
from weatherbp.models.storage import load_model
from weatherbp.postprocess import correct, fit_corrections
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths, read_record, shortfall


@dataclass(frozen=True)
class Fit:
    model: Model
    fitting: Fitting


def gather(
    source: Any,
    settings: Settings,
    model: Model | None = None,
    *,
    guidance: Any = None,
    nearby: Sequence[Any] = (),
    until: object = None,
) -> Record:
    """Read all that a run takes in, as `model` read its training data where there is one.

    `guidance` and `nearby` are sources, such as DataFrames, to take in place of the files that the settings name.
    The record ends at the time `until`, if one is given.
    """
    record = read_record(source, settings, like=model.origin if model else None)
    record = record if until is None else record.until(until)
    guidance, nearby = settings.guidance if guidance is None else guidance, nearby or settings.nearby
    if guidance is None and not nearby:
        return record
    from weatherbp.postprocess.gathering import surround

    return surround(record, guidance, nearby, settings, model)


def input_files(settings: Settings) -> list[Path]:
    """Every existing file that `gather` would read for these settings, none of which an output may replace."""
    found: list[Path] = []
    for source in (*settings.data, *filter(None, [settings.guidance]), *settings.nearby):
        with suppress(NotFoundError):
            found += input_paths(source)
    return found


def require_enough(record: Record) -> None:
    if problem := shortfall(record):
        raise DataError(problem)


def train(
    record: Record, settings: Settings, *, rows: np.ndarray | None = None, progress: Progress | None = None
) -> Fit:
    """Fit a model to all that `record` holds, or only to the forecasts issued at `rows`."""
    table = record.table
    spec = plan(table, record.origin.step_seconds, settings)
    fitting = fit_forecaster(table, spec, settings, _parent(spec, settings), rows=rows, progress=progress)
    fitting, synoptic, numerical = fit_corrections(fitting, record, rows)
    model = Model(
        forecaster=fitting.forecaster,
        name=record.name,
        settings=to_plain(settings),
        origin=record.origin,
        start=table.index[0].isoformat(),
        end=table.index[-1].isoformat(),
        ranges={name: (float(table[name].min()), float(table[name].max())) for name in spec.variables},
        synoptic=synoptic,
        numerical=numerical,
    )
    return Fit(model, replace(fitting, held_out=_finish(fitting.held_out, fitting.forecaster, record)))


def forecast(model: Model, record: Record, rows: np.ndarray) -> Forecast:
    """Forecasts issued at these positions in the record's table, each from nothing later than its own row."""
    forecaster = model.forecaster
    forecast = forecaster.predict(record.table, rows)
    forecast = correct(forecast, record, forecaster.spec, model.synoptic, model.numerical)
    return _finish(forecast, forecaster, record)


def _finish(forecast: Forecast, forecaster: Forecaster, record: Record) -> Forecast:
    """The reference forecasts and the textbook network are left as their formulas give them."""
    learnt = isinstance(forecaster.members[0], Learner) and forecaster.spec.anomalies
    return to_resolution(forecast, record.table) if learnt else forecast


def _parent(spec: FeatureSpec, settings: Settings) -> Forecaster | None:
    """The built-in forecaster, where a network of this spec can build on it."""
    if not (settings.features.builtin and spec.anomalies and settings.method == "network"):
        return None
    builtin = load_model(BUILTIN).forecaster
    return builtin if builtin.spec.step_seconds == spec.step_seconds else None
