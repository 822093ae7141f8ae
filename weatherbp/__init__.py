"""Forecast the weather at one station from its own records.

    read                                the checked, regular table that a model sees
    train, scores                       a model, and its held-out errors
    save_model, load_model              the file that the commands use
    forecast, fetch                     a forecast or a hindcast, and a provider's runs to correct it
    crossval, compare, tune, verify     experiments, and the scores of past forecasts
    plot, figures                       any of those results as matplotlib figures
    PerceptronRegressor                 the network alone, as a scikit-learn regressor

Data is a DataFrame or a path, and settings are keywords, as in `train(table, horizon="48h", network={"hidden": [64]})`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from weatherbp.errors import WeatherbpError

# No module or package beside this file may have one of these names, since importing it would replace the function.
__all__ = [
    "Model",
    "PerceptronRegressor",
    "WeatherbpError",
    "compare",
    "crossval",
    "fetch",
    "figures",
    "forecast",
    "load_model",
    "plot",
    "read",
    "save_model",
    "scores",
    "train",
    "tune",
    "verify",
]

if TYPE_CHECKING:
    from weatherbp.api import (
        Model,
        compare,
        crossval,
        fetch,
        figures,
        forecast,
        load_model,
        plot,
        read,
        save_model,
        scores,
        train,
        tune,
        verify,
    )
    from weatherbp.estimator import PerceptronRegressor
else:

    def __getattr__(name: str) -> object:
        """Each name is imported on first use, so that the command line loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "weatherbp.estimator" if name == "PerceptronRegressor" else "weatherbp.api"
        return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return __all__
