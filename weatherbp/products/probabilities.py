"""A forecast's probabilities with what each is the chance of, so that they can be scored at once or years later."""

import json
import re
from typing import NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd

from weatherbp import config
from weatherbp.errors import DataError
from weatherbp.models.forecast import Forecast
from weatherbp.products import thresholds
from weatherbp.products.outlook import outlooks
from weatherbp.settings import Duration, Event, Settings
from weatherbp.stations import Record

# The two chances of rain that every lead has: in its step, and in the 24 hours up to it.
STEP_RAIN = "rain_step"
RAIN_24H = "rain_24h"
_HEADER = re.compile(r"(?P<name>\w+)_probability(?: (?P<definition>\{.*\}))?")
_AMOUNT = "at_least_mm"


class Probability(NamedTuple):
    """What has a probability: an event, or at least so many mm of rain."""

    name: str
    definition: Event | float

    def is_rain(self, name: str) -> bool:
        """Whether it is the chance of rain with this name, and not an event that a user has named alike."""
        return self.name == name and not isinstance(self.definition, Event)

    @property
    def header(self) -> str:
        """Its column in an archive, such as `rain_probability {"at_least_mm": 0.2}`."""
        if isinstance(self.definition, Event):
            fields = config.to_plain(self.definition)
            plain = {key: value for key, value in fields.items() if key != "name" and value not in (None, [])}
        else:
            plain = {_AMOUNT: self.definition}
        return f"{self.name}_probability {json.dumps(plain, sort_keys=True)}"

    @classmethod
    def of_header(cls, header: str, wet_from: float) -> Self | None:
        """The reverse of `header`, or None for another column. A hindcast's two chances are of `wet_from` mm."""
        match = _HEADER.fullmatch(header)
        if not match:
            return None
        name = match["name"]
        if not match["definition"]:
            return cls(name, wet_from) if name in (STEP_RAIN, RAIN_24H) else None
        try:
            plain = json.loads(match["definition"])
            if _AMOUNT in plain:
                return cls(name, float(plain[_AMOUNT]))
            event = msgspec.convert(plain | {"name": name}, Event, dec_hook=lambda _, text: Duration.parse(text))
        except (ValueError, TypeError, msgspec.ValidationError):
            raise DataError(f"The forecasts' column {header!r} defines no event; restore it or delete it.") from None
        return cls(name, event)


class DayProbabilities(NamedTuple):
    """A value for each issue time and local day. `case` is the issue time's position in the forecast."""

    case: np.ndarray
    dates: np.ndarray
    days_ahead: np.ndarray
    values: list[tuple[Probability, np.ndarray]]


def of_days(forecast: Forecast, record: Record, settings: Settings) -> DayProbabilities:
    """The probabilities of frost, rain and the user's events. `forecast` and `record` are on the local clock."""
    definitions: dict[str, Event | float] = {
        thresholds.WET: settings.rain_at_least,
        thresholds.HEAVY_RAIN: settings.heavy_rain_at_least,
    }
    definitions |= {event.name: event for event in thresholds.events(forecast, settings)}
    batches = []
    for outlook in outlooks(forecast, record):
        days = [np.searchsorted(forecast.rows, outlook.issue_rows), outlook.dates, outlook.days_ahead]
        batches.append(pd.DataFrame(outlook.chances(settings), days))
    table = pd.concat(batches)
    case, dates, days_ahead = (table.index.get_level_values(level).to_numpy() for level in range(3))
    values = [(Probability(name, definitions[name]), table[name].to_numpy()) for name in table]
    return DayProbabilities(case, dates.astype("M8[D]"), days_ahead, values)
