"""The events that get a probability: frost, and those that the settings name."""

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast
from weatherbp.products.caveats import Caveat
from weatherbp.products.windows import WHOLE_DAY, is_daily
from weatherbp.settings import Event, Settings
from weatherbp.variables import MAXIMUM, MINIMUM, VARIABLES

FROST = "frost"
NIGHT_FROST = "night_frost"
WET = "rain"
NIGHT = ("18:00", "09:00")  # It ends late enough for a winter dawn.
COLUMNS = {variable.name: column for column, variable in VARIABLES.items()}
_ROUNDING = 1e-6  # This margin keeps 32 °F from counting as below 0 °C.


def frost(settings: Settings) -> Event:
    """Frost at any time of a day."""
    return Event(FROST, below=settings.frost_below)


def night_frost(settings: Settings) -> Event:
    """Frost in the night that ends on a day."""
    return Event(NIGHT_FROST, below=settings.frost_below, start=NIGHT[0], end=NIGHT[1])


def events(forecast: Forecast, settings: Settings) -> list[Event]:
    """The frosts and the user's events, as far as `forecast` has the variable that decides them."""
    wanted = [frost(settings), night_frost(settings), *settings.events]
    return [event for event in wanted if column_of(event, forecast.step) in forecast.variables]


def left_out(forecast: Forecast, settings: Settings) -> list[Caveat]:
    """The user's events that this forecast cannot give."""
    found = []
    for event in settings.events:
        column = column_of(event, forecast.step)
        if column not in forecast.variables:
            needs = "several readings a day" if column is None else f"{event.variable} readings"
            notice = f"The event {event.name} is left out, since it needs {needs}."
            found.append(Caveat("no_event", event.name, notice))
    return found


def column_of(event: Event, step: pd.Timedelta) -> str | None:
    """The column that decides an event. Daily rows hold the extremes only of temperature, and only of whole days."""
    if not is_daily(step):
        return COLUMNS[event.variable]
    if event.variable != "temperature" or not all_day(event):
        return None
    return MAXIMUM if event.below is None else MINIMUM


def all_day(event: Event) -> bool:
    return event.start.zfill(5) == WHOLE_DAY[0] and event.end.zfill(5) in WHOLE_DAY


def passes_midnight(event: Event) -> bool:
    end = event.end.zfill(5)
    return end != "00:00" and event.start.zfill(5) >= end


def limit(event: Event) -> float:
    """The threshold, in the metric unit of the event's variable."""
    return float(event.below if event.below is not None else event.above or 0)


def crosses(event: Event, values: np.ndarray) -> np.ndarray:
    """Whether each value is beyond the threshold. A missing value is not."""
    if event.below is None:
        return values > limit(event) + _ROUNDING
    return values < limit(event) - _ROUNDING


def is_wet(amounts: np.ndarray, threshold: float) -> np.ndarray:
    """Whether the rain of each row of steps comes to `threshold` mm."""
    return np.nansum(amounts, axis=1) >= threshold - _ROUNDING
