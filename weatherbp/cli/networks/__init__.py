"""`--station all`: a command for every station in the data.

This process does all the reading and writing of files. A worker gets one station's data and gives back its results.
"""

from weatherbp.cli.networks.forecasts import forecast_all
from weatherbp.cli.networks.learning import crossval_all, train_all

__all__ = ["crossval_all", "forecast_all", "train_all"]
