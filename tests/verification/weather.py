"""Made-up weather, and settings that fit it in a blink."""

import numpy as np
import pandas as pd

from weatherbp.config import load_settings
from weatherbp.stations import read_record

SMALL = {"network.hidden": [4], "training.epochs": 2, "features.builtin": False, "jobs": 1}
FLAGS = "--set network.hidden=4 --set training.epochs=2 --set features.builtin=false --set jobs=1"
COLUMNS = ("temperature_c", "humidity_pct", "pressure_hpa")


def weather(
    days, hours=1, columns=COLUMNS, seed=0, memory=0.98, cycles=True, start="2021-01-01", tz=None, yearly=8, spell=1.0
):
    """A daily and a yearly cycle, plus spells of which `memory` is left after a step and which `spell` scales."""
    time = pd.date_range(start, periods=days * 24 // hours, freq=f"{hours}h", tz=tz)
    noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(time) + 200, 3)))
    spells = noise.ewm(alpha=1 - memory).mean().to_numpy()[200:] * spell * np.sqrt((1 + memory) / (1 - memory))
    day, year = np.cos((time.hour - 15) * np.pi / 12) * cycles, -np.cos(time.day_of_year * 2 * np.pi / 365) * cycles
    values = {
        "temperature_c": 12 + 4 * day + yearly * year + 3 * spells[:, 0],
        "humidity_pct": 60 - 10 * day + 6 * spells[:, 1],
        "pressure_hpa": 1010 + 4 * spells[:, 2],
    }
    return pd.DataFrame({"time": time} | {column: np.round(values[column], 2) for column in columns})


def farm(days, hours=3, seed=0):
    """`weather` with wind that turns about north and is sometimes calm, spells of rain, and a column of one's own."""
    frame = weather(days, hours, seed=seed, memory=0.9)
    wind, turn, wet = (weather(days, hours, seed=seed + n, memory=0.9).pressure_hpa / 4 - 252.5 for n in (1, 2, 3))
    return frame.assign(
        wind_speed_ms=(2.5 + 1.5 * wind).clip(0).round(1),
        wind_gust_ms=(4.5 + 2 * wind).clip(0).round(1),
        wind_direction_deg=(40 * turn).round() % 360,
        precipitation_mm=(3 * (wet - 0.8)).clip(0).round(1),
        **{"Tank, level": (0.5 + 0.01 * frame.temperature_c).round(4)},
    )


def small(**changes):
    return load_settings(None, SMALL | {key.replace("__", "."): value for key, value in changes.items()})


def record_of(frame):
    return read_record(frame, small(read__checks=False))
