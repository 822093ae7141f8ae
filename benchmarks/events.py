"""How well combined and lasting events are calibrated: train on all but each record's last year, and forecast that.

Usage: python benchmarks/events.py RECORD...
"""

import sys

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.stations import Record, read_record
from weatherbp.verification import events

EVERY = pd.Timedelta(hours=7)  # which gives every hour of the day its turn
SPRAYING = [
    {"variable": "wind", "below": 4},
    {"variable": "rain", "below": 0.2},
    {"variable": "temperature", "below": 28},
]
EVENTS = [
    {"name": "spraying", "start": "06:00", "end": "18:00", "lasting": "3h", "when": SPRAYING},
    {"name": "leaf_wetness", "variable": "humidity", "above": 90, "lasting": "6h"},
]
SETTINGS = load_settings(None, {"events": EVENTS})
THIRDS = [0, 1 / 3, 2 / 3, 1]


def scores(record: Record) -> dict[tuple[str, str], dict[str, str]]:
    """Of the next day: the Brier skill, and the mean probability beside the frequency, overall and in each third."""
    index = record.table.index
    earlier = record.until(index[-1] - pd.Timedelta(days=365))
    rows = np.arange(len(earlier.table), len(index), max(EVERY // record.step, 1))
    forecast = pipeline.forecast(pipeline.train(earlier, SETTINGS).model, record, rows[record.reported[rows]])
    found = {}
    for pairs in events.match(forecast, record, earlier, SETTINGS):
        if pairs.name not in [event.name for event in SETTINGS.events]:
            continue
        cases = pd.DataFrame({"forecast": pairs.probability, "observed": pairs.outcome})[pairs.days_ahead == 1]
        groups = [("all", cases), *cases.groupby(pd.cut(cases.forecast, THIRDS, include_lowest=True, precision=2))]
        found[pairs.name, record.name] = {"skill": f"{pairs.by_day().skill[0]:+.0%}"} | {
            str(name): f"{group.forecast.mean():.0%} / {group.observed.mean():.0%} ({len(group)})"
            for name, group in groups
        }
    return found


if __name__ == "__main__":
    table = {key: row for path in sys.argv[1:] for key, row in scores(read_record(path, SETTINGS)).items()}
    print(pd.DataFrame(table).T.sort_index().to_string())
