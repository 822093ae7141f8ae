"""The Python interface: what the commands do, from DataFrames or files to DataFrames.

`data` is a DataFrame, a named Series, or whatever the commands take as DATA. `config` is a YAML file, and other
keywords are settings that beat it, such as `horizon="48h"` or `network={"hidden": [64]}`. `guidance` and `nearby` may
be DataFrames too. Nothing is printed: what a command would say is in a result's `attrs["notices"]`.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import BUILTIN, changes, defaults, override
from weatherbp.errors import UsageError
from weatherbp.models import storage
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.products.issuing import issue
from weatherbp.reports.outputs import forecast_frame
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification import holdout
from weatherbp.verification.crossval import crossval as cross_validate
from weatherbp.workflows import overwrite
from weatherbp.workflows.run import Console, Run, check_methods

Data: TypeAlias = pd.DataFrame | pd.Series | str | Path | list[str] | list[Path]


def read(data: Data, *, config: str | Path | None = None, **settings: Any) -> pd.DataFrame:
    """The checked, regular table that a model sees: metric, indexed by time, with NaN for what is missing."""
    record, _ = _gather(data, config, settings)
    return _with_notices(record.table, record.notices)


def train(data: Data, *, until: object = None, config: str | Path | None = None, **settings: Any) -> Model:
    """A model fitted to `data`, or to its rows up to and including the time `until`."""
    record, resolved = _gather(data, config, settings, until=until)
    return holdout.train_and_score(record, resolved).model


def scores(model: Model | str | Path) -> pd.DataFrame:
    """The model's held-out MAE, RMSE, bias and Q², in metric units, with a row for each variable and lead."""
    model = _as_model(model)
    spec = model.forecaster.spec
    levels = {"variable": holdout.scored_targets(model), "lead_hours": spec.leads * spec.step_seconds / 3600}
    table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
    for name in ("mae", "rmse", "bias", "q2"):
        table[name] = model.skill[name].T.ravel() if model.skill else np.nan
    return table


def forecast(
    data: Data,
    model: Model | str | Path | None = None,
    *,
    daily: bool = False,
    at: object = None,
    start: object = None,
    end: object = None,
    every: str | timedelta | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The rows that `weatherbp forecast` writes, from the latest observation or from an earlier time `at`.

    With `start` and `every` it is a hindcast, up to `end` or the last observation. Without `model`, it is the one
    that the command would use with this config, or else the built-in one.
    """
    model = _as_model(_configured_model(config, settings.get("station")) if model is None else model)
    record, resolved = _gather(data, config, settings, model, live=at is None and start is None)
    issued = issue(model, record, resolved, at=at, start=start, end=end, every=every)
    return _with_notices(forecast_frame(issued, daily=daily), issued.notices)


def crossval(data: Data, *, config: str | Path | None = None, **settings: Any) -> pd.DataFrame:
    """The rows of `scores.csv`: each fold's scores and the pooled ones, by method, variable and lead."""
    record, resolved = _gather(data, config, settings)
    evaluation = cross_validate(record, resolved)
    return _with_notices(evaluation.frame(), (*record.notices, *evaluation.notices))


def fetch(data: Data | None = None, *, past: bool = False, config: str | Path | None = None, **settings: Any) -> int:
    """Store the provider's newest run if it is due, and with `past` those that cover `data`. Gives how many are new."""
    from weatherbp.workflows.fetch import fetch_runs

    return fetch_runs(override(defaults(), changes(config, settings)), data, past=past).added


def save_model(model: Model, path: str | Path) -> None:
    """Write a model, but never over a file that is no model, or over the model of a station with another id."""
    overwrite.check_model(path, model.origin)
    storage.save_model(model, path)


def _configured_model(config: str | Path | None, station: str | None) -> str:
    if not isinstance(config, str | Path):
        return BUILTIN
    configured = changes(config)
    changed = configured | ({"station": station} if station else {})
    run = Run(override(defaults(), changed), changed, str(config), configured, console=cast(Console, None))
    path = run.find_model()
    return BUILTIN if not run.home or run.is_untrained(path) else path


def _as_model(model: object) -> Model:
    if not isinstance(model, Model | str | Path):
        raise UsageError(f"The model cannot be of type {type(model).__name__}; give one from train, or its path.")
    return model if isinstance(model, Model) else load_model(model)


def _gather(
    data: Data,
    config: str | Path | None,
    keywords: dict[str, Any],
    model: Model | None = None,
    until: object = None,
    *,
    live: bool = False,
) -> tuple[Record, Settings]:
    """The record, and the settings that the model's or the defaults, the config and the keywords add up to."""
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if isinstance(data, np.ndarray | Mapping | Model):
        raise UsageError(f"The data cannot be of type {type(data).__name__}; give a DataFrame with times, or a path.")
    if not isinstance(config, str | Path | None):
        raise UsageError("config is the path of a YAML file; give other settings as keywords, such as horizon='48h'.")
    # These two may be DataFrames, which settings cannot hold.
    guidance = keywords.pop("guidance", None)
    nearby = keywords.pop("nearby", None)
    if not isinstance(nearby, list | tuple):
        nearby = [] if nearby is None else [nearby]
    changed = changes(config, keywords)
    settings = model.settings_with(changed) if model else override(defaults(), changed)
    check_methods(settings)
    record = pipeline.gather(data, settings, model, guidance=guidance, nearby=nearby, until=until, live=live)
    return record, settings


def _with_notices(table: pd.DataFrame, notices: Iterable[str]) -> pd.DataFrame:
    table.attrs["notices"] = list(notices)
    return table
