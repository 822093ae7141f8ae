"""The events that get a probability: frost, and those that the settings name."""

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.models.forecast import Forecast
from weatherbp.products.windows import DAY, WHOLE_DAY
from weatherbp.settings import Event, Settings
from weatherbp.variables import MAXIMUM, MINIMUM, VARIABLES

FROST, NIGHT_FROST, WET = "frost", "night_frost", "rain"
NIGHT = ("18:00", "09:00")  # late enough for a winter dawn
COLUMNS = {variable.name: column for column, variable in VARIABLES.items()}
_ROUNDING = 1e-6  # so that 32 °F is not below 0 °C


def frosts(settings: Settings) -> tuple[Event, Event]:
    """Frost at any time of a day, and in the night that ends on it."""
    frost = Event(FROST, below=settings.frost_below)
    return frost, structs.replace(frost, name=NIGHT_FROST, start=NIGHT[0], end=NIGHT[1])


def events(forecast: Forecast, settings: Settings) -> list[Event]:
    """Those that `forecast` can speak of."""
    return [
        event
        for event in (*frosts(settings), *settings.events)
        if column_of(event, forecast.step) in forecast.variables
    ]


def notices(forecast: Forecast, settings: Settings, learnt_rain: float) -> list[str]:
    """What the settings ask for that this forecast cannot give. `learnt_rain` is the model's threshold in mm."""
    told, possible = [], events(forecast, settings)
    for event in (event for event in settings.events if event not in possible):
        needs = "several readings a day" if column_of(event, forecast.step) is None else f"{event.variable} readings"
        told.append(f"The event {event.name} is left out, since it needs {needs}.")
    if forecast.rain is not None and settings.rain_at_least != learnt_rain:
        told.append(f"The model learnt the chance of {learnt_rain:g} mm of rain; train again to change rain_at_least.")
    return told


def column_of(event: Event, step: pd.Timedelta) -> str | None:
    """What decides an event. Daily rows hold the extremes only of temperature, and only of whole days."""
    if step < DAY:
        return COLUMNS[event.variable]
    if event.variable != "temperature" or not all_day(event):
        return None
    return MAXIMUM if event.below is None else MINIMUM


def all_day(event: Event) -> bool:
    return event.start.zfill(5) == WHOLE_DAY[0] and event.end.zfill(5) in WHOLE_DAY


def limit(event: Event) -> float:
    return float(event.below if event.below is not None else event.above or 0)


def crosses(event: Event, values: np.ndarray) -> np.ndarray:
    """False where a value is missing."""
    return values > limit(event) + _ROUNDING if event.below is None else values < limit(event) - _ROUNDING


def is_wet(amounts: np.ndarray, threshold: float) -> np.ndarray:
    """Whether the rain of each row of steps comes to `threshold` mm."""
    return np.nansum(amounts, axis=1) >= threshold - _ROUNDING
