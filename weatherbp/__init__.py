"""Forecast the weather at one station from its own records. The functions are described in `weatherbp.api`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from weatherbp.errors import WeatherbpError

if TYPE_CHECKING:
    from weatherbp.api import crossval, fetch, forecast, read, save_model, scores, train
    from weatherbp.models.storage import load_model

__all__ = ["WeatherbpError", "crossval", "fetch", "forecast", "load_model", "read", "save_model", "scores", "train"]


def __getattr__(name: str) -> Any:
    """The functions are imported on first use, so that the command line loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "weatherbp.models.storage" if name == "load_model" else "weatherbp.api"
    return getattr(import_module(module), name)
