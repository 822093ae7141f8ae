"""The settings that each function takes as keywords. Editors and type checkers read the same classes that refuse.

A config may hold any setting, since one file serves every function and command. A keyword is given to one call, so one
that would do nothing there is a mistake.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

import pandas as pd

from weatherbp import config
from weatherbp.errors import UsageError
from weatherbp.models.model import Model
from weatherbp.settings import Language, Settings, Units

Source: TypeAlias = pd.DataFrame | str | Path
Data: TypeAlias = Source | pd.Series | Sequence[str | Path]
Span: TypeAlias = str | timedelta  # such as "72h"
Group: TypeAlias = Mapping[str, Any]  # Its keys are in configs/default.yaml.


class ReadKeywords(TypedDict, total=False):
    station: str | None
    timezone: str | None
    latitude: float | None
    longitude: float | None
    elevation: float | None
    places: str | Path | None
    step: Span | None
    targets: str | Sequence[str]
    inputs: str | Sequence[str]
    read: Group


class FetchKeywords(ReadKeywords, total=False):
    provider: Literal["open-meteo", "met-norway", "nws"] | None
    provider_url: str | None
    provider_contact: str | None
    store: str | Path | None


class _Forecasting(FetchKeywords, total=False):
    guidance: Source | None
    guidance_delay: Span | None
    quantiles: Sequence[float]
    rain_at_least: float | str
    units: Units
    language: Language


class _Events(TypedDict, total=False):
    frost_below: float | str
    heavy_rain_at_least: float | str
    events: Sequence[Group]


class _Fitting(TypedDict, total=False):
    method: str
    seed: int
    jobs: int | None
    features: Group
    network: Group
    training: Group
    recurrent: Group
    som: Group
    hopfield: Group


class TrainKeywords(_Forecasting, _Fitting, total=False):
    horizon: Span | None
    nearby: Source | Sequence[Source] | None


class ForecastKeywords(_Forecasting, _Events, total=False):
    horizon: Span | None
    nearby: Source | Sequence[Source] | None
    max_age: Span | None


class CrossvalKeywords(TrainKeywords, _Events, total=False):
    crossval: Group


class TuneKeywords(CrossvalKeywords, total=False):
    tune: Group


class VerifyKeywords(_Forecasting, _Events, total=False):
    alerts: Sequence[Group]  # They are scored, and not sent.
    seed: int


TAKEN: dict[str, Any] = {
    "read": ReadKeywords,
    "fetch": FetchKeywords,
    "train": TrainKeywords,
    "forecast": ForecastKeywords,
    "crossval": CrossvalKeywords,
    "compare": CrossvalKeywords,
    "tune": TuneKeywords,
    "verify": VerifyKeywords,
}
# The settings that are for the commands, each with what to do instead.
INSTEAD = {
    "data": "give the data as the first argument",
    "model": "forecast and verify take a model, and save_model writes one",
    "report": "nothing is written, so use the result's to_csv and weatherbp.figures",
    "figures": "nothing is written, so use savefig on what weatherbp.figures gives",
    "outputs": "nothing is written, so use the forecast's to_csv or weatherbp.plot",
    "archive": "nothing is written, so keep the forecasts and give them to weatherbp.verify",
    "alerts": "only the forecast command sends alerts",
    "alert_state": "only the forecast command sends alerts",
    "scheduler": "it serves the commands on many stations, and jobs sets the cores for one",
}
METHOD_GROUPS = ("recurrent", "som", "hopfield")  # Only the method of the same name reads each of these.


def refuse_unused(function: str, keywords: Mapping[str, Any], model: Model | None = None) -> None:
    """Raise for a setting that `function` would ignore. One that `model` was trained with holds, and so passes."""
    for key, value in keywords.items():
        name = key.partition(".")[0]
        users = [other for other, taken in TAKEN.items() if name in taken.__annotations__]
        if function in users or not (users or name in INSTEAD):  # `config` explains a key that is no setting.
            continue
        if name in INSTEAD:
            remedy = INSTEAD[name]
        elif model and name in _Fitting.__annotations__:
            if _was_trained_with(model, key, value):
                continue
            remedy = "the model is trained already, so give it to train"
        else:
            remedy = f"leave it out, or give it to {' or '.join(users)}"
        raise UsageError(f"{key}= would do nothing in {function}; {remedy}.")


def refuse_other_methods(keywords: Mapping[str, Any], settings: Settings) -> None:
    """Raise for the settings of a method that is neither the chosen one nor one that `tune` is to try."""
    chosen = (settings.method, *settings.tune.search.get("method", ()))
    for name in (key.partition(".")[0] for key in keywords):
        if name in METHOD_GROUPS and name not in chosen:
            raise UsageError(f"{name}= would do nothing with the method {settings.method}; add config={name!r}.")


def _was_trained_with(model: Model, key: str, value: Any) -> bool:
    known = {name: model.settings[name] for name in _Fitting.__annotations__ if name in model.settings}
    trained = config.override(config.defaults(), known)
    return model.origin is not None and config.override(trained, {key: value}) == trained
