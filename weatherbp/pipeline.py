"""The one path from data to a model, and from a model and data to forecasts.

Training, a live forecast, a hindcast and every fold of a cross-validation come through here, so what is scored is what
users get. The code of the corrections is imported only where it has work, since every forecast pays for each import.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from weatherbp.config import BUILTIN, to_plain
from weatherbp.errors import DataError, NotFoundError
from weatherbp.features.cases import issue_rows
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.fitting import CrossFit, Progress, cross_fit
from weatherbp.models.forecast import Forecast
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods import method_named
from weatherbp.models.minima import minimum_shift
from weatherbp.models.model import Model
from weatherbp.models.selection import with_helpful_inputs
from weatherbp.models.storage import load_model
from weatherbp.parallel import threads
from weatherbp.postprocess import ExtendedRecord
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths, read_recent, read_record, too_little_data

SELF_CHECK_DAYS = 28  # The longest time over which `products.self_check` judges a model's hindcasts.


@dataclass(frozen=True)
class Trained:
    """A model, and its out-of-sample forecasts for the cases of `crossfit`."""

    model: Model
    held_out: Forecast
    crossfit: CrossFit


def gather(
    source: Any,
    settings: Settings,
    model: Model | None = None,
    *,
    guidance: Any = None,
    nearby: Sequence[Any] = (),
    until: object = None,
    live: bool = False,
) -> Record:
    """Read all that a run takes in, as `model` read its training data where there is one.

    `guidance` and `nearby` are sources, such as DataFrames, to take in place of the files that the settings name.
    The record ends at the time `until`, if one is given. Only for a `live` forecast is the provider asked, and
    only the end of a long record read.
    """
    guidance = settings.guidance if guidance is None else guidance
    if live and model:
        seconds = _lookback(model, settings, is_guided=guidance is not None or bool(settings.provider))
        record = read_recent(source, settings, seconds, like=model.origin)
    else:
        record = read_record(source, settings, like=model.origin if model else None)
    if until is not None:
        record = record.until(until)
    nearby = nearby or settings.nearby
    if guidance is None and not nearby and not settings.provider:
        return record
    from weatherbp.postprocess.sources import extend

    return extend(record, guidance, nearby, settings, model, live=live)


def input_files(settings: Settings) -> list[Path]:
    """Every existing file that `gather` would read for these settings, none of which an output may replace."""
    found: list[Path] = []
    for source in (*settings.data, *filter(None, [settings.guidance]), *settings.nearby):
        with suppress(NotFoundError):
            found += input_paths(source)
    return found


def require_enough(record: Record) -> None:
    """Raise if the record is too short for a user's model. A fold of it may be shorter."""
    if problem := too_little_data(record):
        raise DataError(problem)


def train(
    record: Record, settings: Settings, *, rows: np.ndarray | None = None, progress: Progress | None = None
) -> Trained:
    """Fit a model to all that `record` holds, or only to the forecasts issued at `rows`."""
    table = record.table
    spec = plan(table, record.origin.step_seconds, settings)
    rows = issue_rows(table, spec) if rows is None else rows
    if not settings.inputs:
        spec = with_helpful_inputs(table, rows, spec)
    crossfit = cross_fit(table, spec, settings, _pretrained(spec, settings), rows=rows, progress=progress)
    with threads(settings.jobs) as mapper:
        held_out = crossfit.held_out(crossfit.sample.cases, crossfit.sample.folds, crossfit.sample.halves, mapper)
    model = Model(
        forecaster=crossfit.forecaster.with_shape(minimum_shift=minimum_shift(held_out, table)),
        name=record.name,
        settings={key: value for key, value in to_plain(settings).items() if not key.startswith("provider")},
        origin=record.origin,
        start=table.index[0].isoformat(),
        end=table.index[-1].isoformat(),
        ranges={name: (float(table[name].min()), float(table[name].max())) for name in spec.variables},
    )
    if isinstance(record, ExtendedRecord):
        from weatherbp.postprocess.corrections import fit_corrections

        model, held_out = fit_corrections(model, record, crossfit, held_out, rows)
    return Trained(model, held_out, crossfit)


def forecast(model: Model, record: Record, rows: np.ndarray, leads: int | None = None) -> Forecast:
    """Forecasts issued at these positions in the record's table, each from nothing later than its own row.

    They have the model's variables and leads. Given `leads`, they have that many, and all that guidance can add.
    """
    forecaster = model.forecaster
    if forecaster.spec.step_seconds == record.origin.step_seconds:
        result = forecaster.forecast(forecaster.cases(record.table, rows))
    else:
        # Guidance serves a record of any step, even where the built-in model has nothing to say.
        median = np.zeros((len(rows), forecaster.spec.horizon, len(forecaster.spec.variables)))
        issued = record.table.index[rows]
        shape = forecaster.spread.shape
        result = Forecast(issued, rows, record.step, forecaster.spec.variables, median, median, median, shape).only([])
    if model.guidance_origin or model.neighbour_correction or isinstance(record, ExtendedRecord):
        from weatherbp.postprocess.corrections import correct

        result = correct(model, ExtendedRecord.of(record), result, leads)
    return result.up_to(leads) if leads else result


def _lookback(model: Model, settings: Settings, *, is_guided: bool) -> int:
    """The seconds of the record on which a live forecast can depend."""
    spec = model.forecaster.spec
    steps = spec.memory + spec.horizon + SELF_CHECK_DAYS * spec.period
    seconds = steps * spec.step_seconds
    if is_guided:
        from weatherbp.postprocess import guided

        step = int(settings.step.total_seconds()) if settings.step else spec.step_seconds
        seconds = max(seconds, guided.lookback(step))
    return seconds


def _pretrained(spec: FeatureSpec, settings: Settings) -> Forecaster | None:
    """The built-in forecaster, where the method and the specification can be blended with it."""
    if not (settings.features.builtin and spec.anomalies and method_named(settings.method).capabilities.pretrainable):
        return None
    builtin = load_model(BUILTIN).for_station(spec.step_seconds, settings.latitude).forecaster
    shares_targets = set(builtin.spec.targets) & set(spec.targets)
    return builtin if shares_targets and builtin.spec.step_seconds == spec.step_seconds else None
