"""A made-up station whose weather comes from upwind, with constructed runs of a numerical model for it."""

from functools import cache

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.features.history import values_at

TINY = {"network.hidden": [4], "network.members": 4, "training.epochs": 1, "features.builtin": False, "jobs": 1}
SETTINGS = TINY | {"horizon": "24h"}
FLAGS = [f"--set={key}={value}" for key, value in SETTINGS.items()]
DAYS, TRAINED = 130, 90 * 24
TRAVEL = 8  # hours that the weather takes from upwind
BIAS = 3.0  # °C, of the runs


def weather(seed=0, later=0, days=DAYS):
    """Hourly readings in UTC. `later` gives the place that has each change so many hours sooner."""
    times = pd.date_range("2024-03-01", periods=days * 24, freq="h", tz="UTC", name="time")
    noise = np.random.default_rng(seed).normal(size=(len(times) + 200, 2))
    slow = pd.DataFrame(noise).ewm(halflife=24).mean().ewm(halflife=2).mean().to_numpy()[100 + later :][: len(times)]
    day = np.sin((times.hour.to_numpy() - 9) * np.pi / 12)
    columns = {"temperature_c": 12 + 4 * day + 25 * slow[:, 0], "pressure_hpa": 1012 + 40 * slow[:, 1]}
    return pd.DataFrame(columns, times).round(2)


def runs(table, every=12, leads=range(1, 49)):
    """Runs of temperature that are too warm, miss a part of the daily cycle, and err more with lead."""
    rng, leads = np.random.default_rng(1), np.array(leads)
    starts = np.arange(0, len(table) - leads[-1], every)
    places = (starts[:, None] + leads).ravel()
    error = (rng.normal(size=(len(starts), 1)) * (0.15 + leads / 80)).ravel() + rng.normal(0, 0.1, len(places))
    valid = table.index[places]
    values = table["temperature_c"].to_numpy()[places] + BIAS + np.cos(valid.hour.to_numpy() * np.pi / 12) + error
    return pd.DataFrame(
        {"issued": table.index[starts].repeat(len(leads)), "time": valid, "temperature": values.round(2)}
    )


def previous_runs(table, offset=0):
    """The text of an Open-Meteo Previous Runs download, in the zone `offset` hours from UTC."""
    rng, truth = np.random.default_rng(2), table["temperature_c"].to_numpy() + BIAS
    names = ["temperature_2m (°C)", *(f"temperature_2m_previous_day{day} (°C)" for day in (1, 2))]
    body = pd.DataFrame({name: truth + rng.normal(0, 0.3 * day, len(truth)) for day, name in enumerate(names)})
    body.insert(0, "time", (table.index + pd.Timedelta(hours=offset)).strftime("%Y-%m-%dT%H:%M"))
    top = (
        f"latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n52.5,9.7,55.0,{offset * 3600}"
    )
    return f"{top},GMT,GMT\n\n{body.round(1).to_csv(index=False)}"


def gather(table, model=None, *, guidance=None, nearby=(), **changes):
    settings = load_settings(overrides=SETTINGS | changes)
    return pipeline.gather(table, settings, model, guidance=guidance, nearby=nearby)


def fit(record, rows=TRAINED, **changes):
    settings = load_settings(overrides=SETTINGS | changes)
    return pipeline.train(record.until(record.table.index[rows - 1]), settings).model


@cache
def guided_model():
    return fit(gather(weather(), guidance=runs(weather())))


@cache
def neighboured_model():
    return fit(gather(weather(), nearby=[weather(later=TRAVEL)]))


def later_rows():
    return np.arange(TRAINED, (DAYS - 5) * 24, 5)


def errors(forecast, record):
    """Observed less forecast, (case, lead, variable)."""
    return values_at(record.table[forecast.variables].to_numpy(), forecast.rows, forecast.leads) - forecast.median


def coverage(forecast, record):
    """Of temperature's 80% interval."""
    missed = errors(forecast, record)
    return np.mean(((missed >= -forecast.below) & (missed <= forecast.above))[..., 0])


def width(forecast):
    return (forecast.below + forecast.above)[..., 0]


def cubes(forecast):
    return np.array([forecast.median, forecast.below, forecast.above])
