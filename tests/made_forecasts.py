"""Records and forecasts made by hand, with no model behind them."""

import numpy as np
import pandas as pd

from weatherbp.models.forecast import LEVELS, ErrorShape, Forecast
from weatherbp.stations import Origin, Record


def record_of(*, start="2024-01-01", step="1h", zone="Europe/Berlin", **columns):
    table = pd.DataFrame(columns, dtype=float)
    table.index = pd.date_range(start, periods=len(table), freq=step, tz=zone, name="time")
    return Record(table, Origin(int(pd.Timedelta(step).total_seconds())), reported=np.ones(len(table), bool))


def flat(rows, **options):
    return record_of(temperature_c=[5.0] * rows, **options)


def made(record, *, rows=None, median=5.0, width=1.0, leads=72, persistent=True, rain=None):
    """Of the record's first column, with logistic errors and 10 and 90% quantiles `width` from the median."""
    rows = np.array([len(record.table) - 1] if rows is None else rows)
    ranks = np.tile(np.arange(200)[:, None, None], (1, leads, 1))
    ranks = ranks if persistent else np.random.default_rng(0).permuted(ranks, axis=0)
    shape = ErrorShape(np.log(LEVELS / (1 - LEVELS))[:, None] / np.log(9), ranks)
    grid = np.ones((len(rows), leads))
    return Forecast(
        issued=record.table.index[rows],
        rows=rows,
        step=record.step,
        variables=[record.table.columns[0]],
        median=(grid * median)[..., None],
        below=grid[..., None] * width,
        above=grid[..., None] * width,
        shape=shape,
        rain=None if rain is None else grid * rain,
    )
