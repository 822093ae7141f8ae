"""The Python interface: what the commands do, from DataFrames or files to DataFrames. Nothing is printed.

forecasting   `read`, `train`, `forecast` and their like
experiments   `crossval`, `compare`, `tune` and `verify`
plotting      `plot` and `figures`
call          from a function's arguments to settings and a record
keywords      the settings that each function takes
results       the tables that they return
advice        messages in Python's terms
"""

from weatherbp.api.experiments import compare, crossval, tune, verify
from weatherbp.api.forecasting import fetch, forecast, load_model, read, save_model, scores, train
from weatherbp.api.plotting import figures, plot
from weatherbp.models.model import Model

__all__ = [
    "Model",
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
