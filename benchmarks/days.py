"""How well the daily extremes are forecast: train on all but each record's last year, and forecast that year.

Usage: python benchmarks/days.py RECORD...
"""

import sys

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import defaults
from weatherbp.products.days import daily_frame
from weatherbp.products.windows import Windows
from weatherbp.stations import Record, read_record
from weatherbp.variables import MAXIMUM, MINIMUM, TEMPERATURE

EVERY = pd.Timedelta(hours=7)  # which gives every hour of the day its turn


def scores(record: Record) -> dict[str, float]:
    """Of the next day's minimum and maximum: the MAE in °C, and the share inside the 80% interval."""
    settings, index = defaults(), record.table.index
    earlier = record.until(index[-1] - pd.Timedelta(days=365))
    rows = np.arange(len(earlier.table), len(index), max(EVERY // record.step, 1))
    forecast = pipeline.forecast(pipeline.train(earlier, settings).model, record, rows[record.reported[rows]])
    days = daily_frame(forecast, record, settings).query("lead_days == 1")
    windows, found = Windows.on(days["date"].to_numpy().astype("M8[D]"), record), {}
    for column in (MINIMUM, MAXIMUM):
        source = column if column in forecast.variables else TEMPERATURE
        observed, enough = windows.extreme(record, source, lowest=column == MINIMUM)
        found[f"{column} mae"] = (days[column] - observed)[enough].abs().mean()
        found[f"{column} inside"] = ((days[f"{column}_q10"] <= observed) & (observed <= days[f"{column}_q90"]))[
            enough
        ].mean()
    return found


if __name__ == "__main__":
    records = [read_record(path, defaults()) for path in sys.argv[1:]]
    print(pd.DataFrame({record.name: scores(record) for record in records}).T.round(2).to_string())
