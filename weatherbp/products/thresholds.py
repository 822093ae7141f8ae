"""The events that get a probability, and the rule by which one happens, in a scenario or in the observations."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from weatherbp.config import unknown_choice
from weatherbp.errors import ConfigError
from weatherbp.events import FEELS_LIKE, Limit, limits, variable_of
from weatherbp.models.forecast import Forecast
from weatherbp.models.rain import is_wet
from weatherbp.products.caveats import Caveat
from weatherbp.products.comfort import feels_like
from weatherbp.products.windows import Windows, is_daily, observed
from weatherbp.settings import Event, Settings
from weatherbp.stations import Record
from weatherbp.variables import (
    DEWPOINT,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    RAIN,
    TEMPERATURE,
    WIND_SPEED,
    dewpoint,
)

FROST = "frost"
NIGHT_FROST = "night_frost"
WET = "rain"
HEAVY_RAIN = "heavy_rain"
NIGHT = ("18:00", "09:00")  # It ends late enough for a winter dawn.
NEVER = -1  # the start of a spell that does not happen
_ROUNDING = 1e-6  # This margin keeps 32 °F from counting as below 0 °C.


def frost(settings: Settings) -> Event:
    """Frost at any time of a day."""
    return Event(FROST, below=settings.frost_below)


def night_frost(settings: Settings) -> Event:
    """Frost in the night that ends on a day."""
    return Event(NIGHT_FROST, below=settings.frost_below, start=NIGHT[0], end=NIGHT[1])


def events(forecast: Forecast, settings: Settings) -> list[Event]:
    """The frosts and the user's events, as far as `forecast` has the variables that decide them."""
    wanted = [frost(settings), night_frost(settings), *settings.events]
    return [event for event in wanted if not _lacking(event, forecast)]


def left_out(forecast: Forecast, settings: Settings) -> list[Caveat]:
    """The user's events that this forecast cannot give. Raises for one on a name that is no variable or target."""
    found = []
    for event in settings.events:
        for column, *_ in limits(event):
            if variable_of(column).use == "own" and column not in (*forecast.variables, *settings.targets):
                names = [variable_of(one).name for one in _with_scenarios(forecast)]
                raise ConfigError(unknown_choice(f"variable of the event {event.name}", column, names or ["rain"]))
        if needs := _lacking(event, forecast):
            found.append(Caveat("no_event", event.name, f"The event {event.name} is left out, since it needs {needs}."))
    return found


def limits_at(event: Event, step: pd.Timedelta) -> list[Limit]:
    """An event's limits on rows of this step. In a daily row, the temperature is the day's extreme on that side."""
    return [
        limit._replace(column=MINIMUM if limit.below else MAXIMUM)
        if is_daily(step) and limit.column == TEMPERATURE
        else limit
        for limit in limits(event)
    ]


def steps_of(event: Event, step: pd.Timedelta) -> int:
    """How many readings in a row must meet the limits. Each counts for one step."""
    return max(math.ceil((event.lasting or timedelta()) / step), 1)


def is_on_extreme(event: Event, step: pd.Timedelta) -> bool:
    """Whether the lowest or highest temperature alone decides it, so that what lies between two steps counts too."""
    columns = [limit.column for limit in limits_at(event, step)]
    return columns in ([TEMPERATURE], [MINIMUM], [MAXIMUM]) and steps_of(event, step) == 1


def windows_of(event: Event, dates: np.ndarray, record: Record) -> Windows:
    """The steps in which it may happen for each date. With no hours of its own, a spell may start on an earlier day."""
    summed = all(variable_of(limit.column).accumulates for limit in limits(event))
    windows = Windows.on(dates, record, (event.start, event.end), summed=summed)
    return replace(windows, first=windows.first - steps_of(event, record.step) + 1) if event.all_day else windows


def crosses(limit: Limit, values: np.ndarray) -> np.ndarray:
    """Whether each value is beyond the limit. A missing value is not."""
    margin = _ROUNDING * abs(limit.value) if variable_of(limit.column).use == "own" else _ROUNDING
    return values < limit.value - margin if limit.below else values > limit.value + margin


def values_of(column: str, source: Callable[[str], np.ndarray], columns: Container[str]) -> np.ndarray:
    """A column from a `source` that has `columns`. Feels-like and a dew point that it lacks are worked out."""
    if column == FEELS_LIKE:
        humidity, wind = (source(name) if name in columns else None for name in (HUMIDITY, WIND_SPEED))
        return feels_like(source(TEMPERATURE), humidity, wind)
    if column == DEWPOINT and column not in columns:
        return np.asarray(dewpoint(source(TEMPERATURE), source(HUMIDITY)))
    return source(column)


def observed_steps(
    event: Event, windows: Windows, record: Record, until: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each window and step up to a row: whether the readings met all the limits, and whether they are all known."""
    met = []
    known = []
    for limit in limits_at(event, record.step):
        if is_on_extreme(event, record.step):
            values, _ = windows.step_extremes(record, limit.column, until, lowest=limit.below)
        else:
            values, _ = windows.readings(_observed(record, limit.column), until)
        met.append(crosses(limit, values))
        known.append(~np.isnan(values))
    return np.all(met, axis=0), np.all(known, axis=0)


def spell_starts(met: Sequence[np.ndarray] | np.ndarray, steps: int) -> np.ndarray:
    """Where `met` (step, ...) is first true for so many steps in a row, as a position along its steps, or NEVER."""
    run = np.zeros(met[0].shape, np.int16)
    starts = np.full(run.shape, NEVER, np.int16)
    for step, holds in enumerate(met):
        run = (run + 1) * holds
        starts[(run == steps) & (starts == NEVER)] = step - steps + 1
    return starts


def outcomes(event: Event | float, dates: np.ndarray, record: Record) -> np.ndarray:
    """By local date, whether an event was observed: 1, 0, or NaN for unknown. A number stands for a day's rain in mm.

    It is unknown where too many readings are missing, or where a missing one would decide whether a spell lasted.
    """
    if not isinstance(event, Event):
        amounts, enough = Windows.of_rain(dates, record).readings(observed(record, RAIN))
        return np.where(enough, is_wet(np.nansum(amounts, axis=1), event), np.nan)
    if _needs_finer_steps(event, record.step):
        return np.full(len(dates), np.nan)
    windows = windows_of(event, dates, record)
    met, known = observed_steps(event, windows, record)
    steps = steps_of(event, record.step)
    happened = spell_starts(met.T, steps) != NEVER
    lengths = windows.stop - windows.first
    decided = windows.has_enough(lengths - known.sum(1))
    if steps > 1:
        gaps = ~known & (np.arange(known.shape[1]) < lengths[:, None])
        decided &= happened == (spell_starts((met | gaps).T, steps) != NEVER)
    return np.where(decided, happened, np.nan)


def _observed(record: Record, column: str) -> np.ndarray:
    return values_of(column, lambda name: observed(record, name), record.table)


def _with_scenarios(forecast: Forecast) -> list[str]:
    """The columns whose courses `forecast` can draw, or work out from those."""
    columns = [*forecast.variables, *([] if forecast.rain_step_chance is None else [RAIN])]
    if TEMPERATURE in columns and HUMIDITY in columns:
        columns.append(DEWPOINT)
    if TEMPERATURE in columns and (HUMIDITY in columns or WIND_SPEED in columns):
        columns.append(FEELS_LIKE)
    return list(dict.fromkeys(columns))


def _needs_finer_steps(event: Event, step: pd.Timedelta) -> bool:
    """A daily row tells nothing of hours, and how its means feel is not how any hour felt."""
    in_hours = not event.all_day or bool(event.lasting and event.lasting < step)
    return is_daily(step) and (in_hours or any(limit.column == FEELS_LIKE for limit in limits(event)))


def _lacking(event: Event, forecast: Forecast) -> str:
    """What an event needs that `forecast` does not have, in words. It is empty if nothing is lacking."""
    if _needs_finer_steps(event, forecast.step):
        return "several readings a day"
    available = _with_scenarios(forecast)
    columns = dict.fromkeys(limit.column for limit in limits_at(event, forecast.step))
    labels = [variable_of(column).label for column in columns if column not in available]
    return f"a forecast of {' and '.join(labels)}" if labels else ""
