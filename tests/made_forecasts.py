"""Records and forecasts made by hand, with no model behind them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.models.forecast import LEVELS, ErrorShape, Forecast, RainShape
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


def joint(record, medians, *, width=1.0, opposed=(), rows=None):
    """Of several columns, whose errors persist and rise together, or against the rest for those `opposed`."""
    parts = [made(record, rows=rows, median=median, width=width) for median in medians.values()]
    ranks = [
        199 - one.shape.ranks if name in opposed else one.shape.ranks for name, one in zip(medians, parts, strict=True)
    ]
    arrays = {name: np.dstack([getattr(one, name) for one in parts]) for name in ("median", "below", "above")}
    shape = ErrorShape(np.hstack([one.shape.quantiles for one in parts]), np.dstack(ranks))
    return replace(parts[0], variables=list(medians), shape=shape, **arrays)


def with_rain(forecast, *, day_chance, step_chance, amount):
    """With exponential amounts beyond 0.2 mm, and rain in the scenarios in which the first variable is highest."""
    grid = np.ones(forecast.median.shape[:2])
    shape = structs.replace(forecast.shape, rain=RainShape(0.2, 1.0, 1.0, forecast.shape.ranks[..., 0]))
    return replace(
        forecast, shape=shape, rain=grid * day_chance, rain_step_chance=grid * step_chance, rain_amount=grid * amount
    )
