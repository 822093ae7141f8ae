"""The functions that lead from data to a model and a forecast.

What `forecast` does not need is imported where it is used, so that a forecast starts sooner.
"""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from weatherbp.api.advice import with_python_advice
from weatherbp.api.call import Call, Config, Time, as_model, configured_model
from weatherbp.api.keywords import Data, FetchKeywords, ForecastKeywords, ReadKeywords, Span, TrainKeywords
from weatherbp.api.results import Forecast, with_notices
from weatherbp.config import BUILTIN
from weatherbp.errors import UsageError
from weatherbp.models import storage
from weatherbp.models.model import Model
from weatherbp.products.issuing import check_request, issue
from weatherbp.variables import HOUR


@with_python_advice
def read(data: Data | None = None, *, config: Config = None, **settings: Unpack[ReadKeywords]) -> pd.DataFrame:
    """The checked, regular table that a model sees: metric, indexed by time, with NaN for what is missing."""
    record = Call("read", data, config, settings).gather()
    return with_notices(record.table, record.notices)


@with_python_advice
def train(
    data: Data | None = None, *, until: Time | None = None, config: Config = None, **settings: Unpack[TrainKeywords]
) -> Model:
    """A model fitted to `data`, or to its rows up to and including the time `until`."""
    from weatherbp.verification.holdout import train_and_score

    call = Call("train", data, config, settings)
    return train_and_score(call.gather(until=until), call.settings).model


@with_python_advice
def scores(model: Model | str | Path) -> pd.DataFrame:
    """The model's held-out MAE, RMSE, bias and Q², in metric units, with a row for each variable and lead."""
    from weatherbp.verification.holdout import scored_targets

    model = as_model(model)
    spec = model.forecaster.spec
    levels = {"variable": scored_targets(model), "lead_hours": spec.leads * spec.step_seconds / HOUR}
    table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
    for name in ("mae", "rmse", "bias", "q2"):
        table[name] = model.skill[name].T.ravel() if model.skill else np.nan
    return table


@with_python_advice
def forecast(
    data: Data | None = None,
    model: Model | str | Path | None = None,
    *,
    daily: bool = False,
    at: Time | None = None,
    start: Time | None = None,
    end: Time | None = None,
    every: Span | None = None,
    config: Config = None,
    **settings: Unpack[ForecastKeywords],
) -> Forecast:
    """The rows that `weatherbp forecast` writes, from the latest observation or from an earlier time `at`.

    With `start` and `every` it is a hindcast, up to `end` or the last observation. Without `model`, it is the one
    that the command would use with this config, or else the built-in one.
    """
    check_request(at, start, end, every)
    live = at is None and start is None
    if settings.get("max_age") and not live:
        raise UsageError("max_age= would do nothing in a forecast from an earlier time; leave it out.")
    model = as_model((configured_model(config, settings.get("station")) or BUILTIN) if model is None else model)
    call = Call("forecast", data, config, settings, model)
    issued = issue(model, call.gather(live=live), call.settings, at=at, start=start, end=end, every=every)
    return Forecast.of(issued, daily=daily)


@with_python_advice
def fetch(
    data: Data | None = None, *, past: bool = False, config: Config = None, **settings: Unpack[FetchKeywords]
) -> int:
    """Store the provider's newest run if it is due, and with `past` those that cover `data`. Gives how many are new."""
    from weatherbp.workflows.fetch import fetch_runs

    call = Call("fetch", data, config, settings)
    return fetch_runs(call.settings, call.data, past=past).added


@with_python_advice
def save_model(model: Model, path: str | Path) -> None:
    """Write a model, but never over a file that is no model, or over the model of a station with another id."""
    from weatherbp.workflows import overwrite

    if not isinstance(model, Model):
        raise UsageError(f"Cannot save a {type(model).__name__} as a model; call save_model(model, path).")
    overwrite.check_model(path, model.origin)
    storage.save_model(model, path)


@with_python_advice
def load_model(path: str | Path) -> Model:
    """The model in a file, or the built-in one for the word `builtin`."""
    return storage.load_model(path)
