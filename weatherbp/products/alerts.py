"""The risks that alerts watch, and when one is worth a message."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import numpy as np
import pandas as pd

from weatherbp.products import thresholds
from weatherbp.products.issuing import Issued
from weatherbp.products.outlook import Outlook
from weatherbp.products.thresholds import FROST, NIGHT_FROST, WET
from weatherbp.products.windows import WHOLE_DAY, is_daily
from weatherbp.settings import Event

# A chance wavers by some points from one hour's forecast to the next. These margins keep that from making messages.
MUCH_HIGHER = 0.25  # A risk is told again when its chance has risen by this much.
PASSED_BELOW = 0.5  # It has passed when its chance is under this share of the alert's.

Change = Literal["new", "risen", "passed"]


@dataclass(frozen=True)
class Risk:
    """The chance of an event in one window. `row` is the window's in the outlook.

    `event` is None for a day's rain, which is decided by `rain_from` mm and not by limits on readings.
    """

    event: Event | None
    rain_from: float
    row: int
    start: pd.Timestamp
    end: pd.Timestamp
    chance: float
    happened: bool


def event_name(alert_event: str, issued: Issued) -> str:
    """The event whose chance an alert watches. Frost is told by night, since one night's would fall on two dates."""
    return NIGHT_FROST if alert_event == FROST and not is_daily(issued.forecast.step) else alert_event


def risks(name: str, chances: np.ndarray, outlook: Outlook, issued: Issued) -> Iterator[Risk]:
    """An event's risk in each window that the forecast reaches and that has a step still to come."""
    event = next((one for one in thresholds.events(issued.forecast, issued.settings) if one.name == name), None)
    rain_from = issued.settings.rain_at_least if name == WET else issued.settings.heavy_rain_at_least
    happened = outlook.has_happened(event) if event else outlook.already_wet(rain_from)
    pending = outlook.pending(outlook.windows(event) if event else outlook.days)
    for row in np.flatnonzero(pending & ~np.isnan(chances)).tolist():
        start, end = _window(event, pd.Timestamp(outlook.dates[row]), issued)
        yield Risk(event, rain_from, row, start, end, float(chances[row]), bool(happened[row]))


def change(chance: float, told: float | None, least: float) -> Change | None:
    """What is news of a window, if anything. `told` is the chance in the standing warning, `least` the alert's."""
    if told is None:
        return "new" if chance >= least else None
    if chance < PASSED_BELOW * least:
        return "passed"
    return "risen" if round(chance - told, 6) >= MUCH_HIGHER else None


def _window(event: Event | None, day: pd.Timestamp, issued: Issued) -> tuple[pd.Timestamp, pd.Timestamp]:
    """When the window of a date starts and ends on the station's clock."""
    first, last = (event.start, event.end) if event else WHOLE_DAY
    start = day + pd.Timedelta(f"{first}:00") - timedelta(days=1 if event and event.passes_midnight else 0)
    end = day + (pd.Timedelta(f"{last}:00") or timedelta(days=1))
    zone = issued.forecast.issued.tz
    return (
        start.tz_localize(zone, ambiguous=True, nonexistent="shift_forward"),
        end.tz_localize(zone, ambiguous=False, nonexistent="shift_forward"),
    )
