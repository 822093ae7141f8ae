"""From a function's arguments to the settings and the record that a command would have."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.api.keywords import Data, refuse_other_methods, refuse_unused
from weatherbp.config import changes, defaults, override
from weatherbp.errors import UsageError
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.stations.places import with_place
from weatherbp.workflows.run import Console, Run, check_methods

Time: TypeAlias = str | date | np.datetime64  # With no offset, it is on the station's clock.
Config: TypeAlias = str | Path | None


class Call:
    """One call's sources and settings.

    `given` holds the keywords by dotted key. `changes` are the config's with those over them, and they in turn beat the
    model's settings or the defaults.
    """

    def __init__(
        self, function: str, data: Data | None, config: Config, keywords: Mapping[str, Any], model: Model | None = None
    ) -> None:
        refuse_unused(function, keywords, model)
        if not isinstance(config, str | Path | None):
            raise UsageError(
                "config is the path of a YAML file; give other settings as keywords, such as horizon='48h'."
            )
        self.data = None if data is None else as_source(data)
        self.model = model
        # These two may be DataFrames, which settings cannot hold.
        others = dict(keywords)
        self.guidance = others.pop("guidance", None)
        self.nearby = as_list(others.pop("nearby", None))
        self.given = changes(None, others)
        self.changes = with_place(changes(config), self.given)
        self.settings = model.settings_with(self.changes) if model else override(defaults(), self.changes)
        check_methods(self.settings)
        if function in ("train", "crossval", "tune"):
            refuse_other_methods(keywords, self.settings)

    def source(self, settings: Settings) -> Data:
        """The data that was given, or else the config's."""
        return settings.data if self.data is None else self.data

    def gather(self, settings: Settings | None = None, *, until: Time | None = None, live: bool = False) -> Record:
        """All that the call takes in, read by its own settings or by others."""
        settings = settings or self.settings
        extras = {"guidance": self.guidance, "nearby": self.nearby}
        return pipeline.gather(self.source(settings), settings, self.model, until=until, live=live, **extras)


def as_list(value: Any) -> list[Any]:
    """One value stands for a list of one, and None for an empty list."""
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None else [value]


def as_source(data: Data) -> Data:
    if isinstance(data, np.ndarray | Mapping | Model):
        raise UsageError(f"The data cannot be of type {type(data).__name__}; give a DataFrame with times, or a path.")
    return data.to_frame() if isinstance(data, pd.Series) else data


def as_model(model: object) -> Model:
    if not isinstance(model, Model | str | Path):
        raise UsageError(f"The model cannot be of type {type(model).__name__}; give one from train, or its path.")
    return model if isinstance(model, Model) else load_model(model)


def configured_model(config: Config, station: str | None) -> str | None:
    """The path of the model that a command would find with this config, if it would find one."""
    if not isinstance(config, str | Path):
        return None
    configured = changes(config)
    changed = configured | ({"station": station} if station else {})
    run = Run(override(defaults(), changed), changed, str(config), configured, console=cast(Console, None))
    path = run.find_model()
    return None if not run.home or run.is_untrained(path) else path
