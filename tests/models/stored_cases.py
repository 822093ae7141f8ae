"""What each stored model forecasts from: the packaged records, with made-up guidance where a model needs it."""

from functools import cache

import numpy as np
import pandas as pd

import weatherbp
from weatherbp.config import packaged

ZONE = "America/New_York"
HINDCAST = {"start": "2013-11-04 07:00", "end": "2013-11-08 12:00", "every": "50h"}


@cache
def airport(station, **settings):
    """Unchecked, so that a change to quality control does not change what the models are given."""
    table = pd.read_csv(packaged("data/new_york_airports.csv.gz"))
    return weatherbp.read(table, station=station, read={"checks": False}, **settings)


def with_outage(table):
    """The second forecast of the hindcast comes after five hours without humidity."""
    table = table.copy()
    table.loc["2013-11-06 05:00":"2013-11-06 12:00", "humidity_pct"] = np.nan
    return table


def runs(table, leads, columns):
    """A run every six hours. It is the truth, three hours late and one unit too high."""
    starts = np.arange(6, len(table) - leads, 6).repeat(leads)
    valid = starts + np.resize(np.arange(1, leads + 1), len(starts))
    values = {name: table[column].array[valid - 3] + 1 for name, column in columns.items()}
    return pd.DataFrame({"issued": table.index[starts], "time": table.index[valid]} | values)


def inputs(name):
    """The keywords of `weatherbp.forecast` for the stored model of this name."""
    if name in ("blended", "textbook"):
        return {"data": packaged("data/beijing.csv.gz"), "at": "2014-03-05 07:00"}
    if name == "corrected":
        table = pd.read_csv(packaged("data/new_york_airports.csv.gz"))
        own, other = (weatherbp.read(table, station=station) for station in ("JFK", "LGA"))
        guidance = runs(own, 12, {"temperature": "temperature_c"})
        return {"data": own, "nearby": other, "guidance": guidance, "at": "2013-11-05 07:00"}
    if name in ("daily", "finetuned"):
        days = airport("JFK", timezone=ZONE, step="1d")
        return {"data": days, "timezone": ZONE, "start": "2013-11-04", "end": "2013-11-08", "every": "2d"}
    own = airport("JFK", timezone=ZONE)
    keywords = {"data": with_outage(own), "timezone": ZONE, "read": {"checks": False}} | HINDCAST
    if name == "guided":
        return keywords | {"guidance": runs(own, 18, {"temperature": "temperature_c", "pressure": "pressure_hpa"})}
    if name == "neighbours":
        return keywords | {"nearby": [airport("LGA", timezone=ZONE)]}
    return keywords
