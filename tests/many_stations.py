"""A few made-up stations, for the tests of `--station all`."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.backyard import TINY, save, weather

SETTINGS = " ".join(f"--set '{key}={value}'" for key, value in (TINY | {"horizon": "6h"}).items())
TRAIN = f"train data --station all --report out {SETTINGS}"
FORECAST = "forecast data --station all --set jobs=1"


def station(noise, days=20):
    """The noisier a station is, the less there is to forecast."""
    table = weather(days)
    return (table + noise * np.random.default_rng(round(10 * noise)).normal(size=table.shape)).round(1)


def folder(days=20, **noises):
    Path("data").mkdir(exist_ok=True)
    for name, noise in noises.items():
        save(station(noise, days), f"data/{name}.csv")


def one_file(tables, column="station"):
    Path("data").mkdir(exist_ok=True)
    save(pd.concat([table.assign(**{column: name}) for name, table in tables.items()]), "data/all.csv")


def read(path):
    return pd.read_csv(path, dtype={"station": str}, keep_default_na=False, na_values=[""])


def stamps():
    """What changes when a model is written again, by station."""
    return {path.stem: (path.stat().st_ino, path.stat().st_mtime_ns) for path in Path("models").glob("*.npz")}
