"""A made-up station for the tests of `forecast`, with a small model of it."""

from functools import cache
from pathlib import Path

import pandas as pd

from tests.verification.weather import SMALL
from tests.verification.weather import weather as made_up
from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.models.storage import save_model
from weatherbp.products import freshness
from weatherbp.stations import read_record

ZONE = "Europe/Berlin"
TRAINED = 24 * 24  # rows that the model has seen
TINY = SMALL | {"network.members": 2, "training.epochs": 1}


def weather(days=40, start="2023-09-15", zone=ZONE):
    """Hourly readings with a daily cycle and slow swings. By default they end before summer time does."""
    return made_up(days, start=start, tz=zone, yearly=0, spell=0.6).set_index("time").round(1)


def save(table, path="station.csv"):
    table.set_axis(table.index.map(pd.Timestamp.isoformat)).to_csv(path, index_label="time")


def fit(table, **changes):
    settings = load_settings(overrides=TINY | changes)
    return pipeline.train(read_record(table, settings), settings).model


@cache
def model():
    return fit(weather()[:TRAINED])


def install(table=None):
    """Put station.csv and model.npz in the current folder."""
    table = weather() if table is None else table
    save(table)
    save_model(model(), "model.npz")
    return table


def set_clock(monkeypatch, time):
    monkeypatch.setattr(freshness, "clock", pd.Timestamp(time).timestamp)


def contents(folder="."):
    """The bytes of every file that is not hidden."""
    return {str(path): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}
