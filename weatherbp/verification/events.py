"""Probabilities of frost, rain and other thresholds, beside what then happened.

Only days after the day of issue are scored, since that one is partly observed. A day with too few readings is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast
from weatherbp.products import thresholds
from weatherbp.products.days import outlooks
from weatherbp.products.windows import Windows, local_dates, observed
from weatherbp.settings import Event, Settings
from weatherbp.stations import Record
from weatherbp.variables import RAIN

BINS = 10
_ARRAYS = ("days_ahead", "probability", "outcome", "climatology")


@dataclass(frozen=True)
class EventPairs:
    """One event's forecasts, a value for each issue time and day. `event` is None for rain."""

    name: str
    event: Event | None
    days_ahead: np.ndarray
    probability: np.ndarray
    outcome: np.ndarray  # 1 or 0
    climatology: np.ndarray  # how often it happened in that month of the year, in the data that was fitted on

    def by_day(self) -> pd.DataFrame:
        """`days_ahead`, `n`, `frequency`, `brier`, `brier_climatology` and `skill`.

        The Brier score is the mean of (probability − outcome)², from 0 at best to 1. Skill is 1 − its ratio to
        climatology's, and NaN where the event always or never happened.
        """
        cases = {
            "frequency": self.outcome,
            "brier": (self.probability - self.outcome) ** 2,
            "brier_climatology": (self.climatology - self.outcome) ** 2,
        }
        groups = pd.DataFrame(cases).groupby(pd.Index(self.days_ahead, name="days_ahead"))
        table = groups.mean()
        table.insert(0, "n", groups.size())
        table["skill"] = (1 - table.brier / table.brier_climatology).where(table.frequency % 1 > 0)
        return table.reset_index()

    def reliability(self, days_ahead: int = 1) -> pd.DataFrame:
        """For each tenth of the probability scale that was used: `n`, the mean `probability` and the `frequency`."""
        cases = pd.DataFrame({"probability": self.probability, "frequency": self.outcome})[
            self.days_ahead == days_ahead
        ]
        groups = cases.groupby(np.minimum(cases.probability * BINS, BINS - 1).astype(int))
        return groups.mean().assign(n=groups.size()).reset_index(drop=True)


def trials(forecast: Forecast, record: Record, fitted: Record, settings: Settings) -> list[EventPairs]:
    """Each event's pairs for forecasts from `record`. `fitted` is that record, blank where the model did not see it."""
    events: dict[str, Event | None] = {event.name: event for event in thresholds.events(forecast, settings)}
    events |= {thresholds.WET: None} if forecast.rain is not None else {}
    parts = [
        (outlook.dates, outlook.days_ahead, outlook.chances(settings, settings.rain_at_least))
        for outlook in outlooks(forecast, record)
    ]
    dates, ahead = (np.concatenate([part[place] for part in parts]) for place in (0, 1))
    calendar = np.arange(local_dates(record.table.index[:1])[0], local_dates(record.table.index[-1:])[0] + 2)
    day = np.minimum((dates - calendar[0]).astype(int), len(calendar) - 1)  # the last has no readings
    months, found = calendar.astype("M8[M]").astype(int) % 12, []
    for name, event in events.items():
        probability = np.concatenate([chances[name] for *_, chances in parts])
        outcome = outcomes(event, calendar, record, settings)[day]
        usual = _monthly(outcomes(event, calendar, fitted, settings), months)[months[day]]
        kept = (ahead > 0) & ~np.isnan(outcome + probability + usual)
        found.append(EventPairs(name, event, ahead[kept], probability[kept], outcome[kept], usual[kept]))
    return found


def join(folds: Sequence[Sequence[EventPairs]]) -> list[EventPairs]:
    """One pairs for each event that had a day to score, from those of all the folds."""
    by_name: dict[str, list[EventPairs]] = {}
    for pairs in (pairs for fold in folds for pairs in fold if len(pairs.outcome)):
        by_name.setdefault(pairs.name, []).append(pairs)
    return [
        EventPairs(name, parts[0].event, *(np.concatenate([getattr(one, key) for one in parts]) for key in _ARRAYS))
        for name, parts in by_name.items()
    ]


def outcomes(event: Event | None, dates: np.ndarray, record: Record, settings: Settings) -> np.ndarray:
    """By date, 1 if it happened, 0 if not, and NaN if there are too few readings. None stands for rain."""
    if event is None:
        amounts, enough = Windows.of_rain(dates, record).readings(observed(record, RAIN))
        return np.where(enough, thresholds.is_wet(amounts, settings.rain_at_least), np.nan)
    windows, column = Windows.on(dates, record, (event.start, event.end)), thresholds.column_of(event, record.step)
    extreme, enough = windows.extreme(record, str(column), lowest=event.below is not None)
    return np.where(enough, thresholds.crosses(event, extreme), np.nan)


def _monthly(happened: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Each month's frequency. The whole record's counts as one more day, and so stands in for a month with none."""
    known = ~np.isnan(happened)
    overall = happened[known].mean() if known.any() else np.nan
    return (np.bincount(months[known], happened[known], 12) + overall) / (np.bincount(months[known], minlength=12) + 1)
