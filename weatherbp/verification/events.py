"""Probabilities of frost, rain and other thresholds, beside what then happened.

Only days after the day of issue are scored, since that one is partly observed. A day with too few readings is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from weatherbp.models.forecast import Forecast
from weatherbp.products import probabilities, thresholds
from weatherbp.products.probabilities import Probability
from weatherbp.products.windows import has_local_days, local_dates, local_record, on_local_clock
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.scores import brier_loss, ratio

BINS = 10  # Reliability is given for each tenth of the probability scale, as is usual.
LEAST_MONTH_DAYS = 10  # A month's frequency is not taken from fewer days.
RECENT_DAYS = 30  # These stand in for the month.
_ARRAYS = ("days_ahead", "probability", "outcome", "climatology")


@dataclass(frozen=True)
class EventPairs:
    """One event's forecasts, a value for each issue time and day.

    `outcome` is 1 or 0. `climatology` is how often it happened in that month of the year, in the data fitted on.
    Where that has too little of the month, it is how often it happened in the days before the day of issue, since a
    reference that does not know the season is too easy to beat.
    """

    name: str
    days_ahead: np.ndarray
    probability: np.ndarray
    outcome: np.ndarray
    climatology: np.ndarray

    def by_day(self) -> pd.DataFrame:
        """`days_ahead`, `n`, `frequency`, `brier`, `brier_climatology` and `skill`.

        The Brier score is the mean of (probability − outcome)², from 0 at best to 1. Skill is 1 − its ratio to
        climatology's, and NaN where the event always or never happened.
        """
        cases = {
            "frequency": self.outcome,
            "brier": brier_loss(self.probability, self.outcome),
            "brier_climatology": brier_loss(self.climatology, self.outcome),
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


@dataclass(frozen=True)
class AlertScore:
    """A contingency table with one entry for each day or night: whether it was warned of, and whether it happened.

    It is warned of if a forecast that was issued `within` so long before its start gave it at least this `chance`.
    `is_configured` says whether those are the settings of one of the user's alerts, and not the defaults.
    """

    event: str
    chance: float
    within: timedelta
    is_configured: bool
    hits: int
    misses: int
    false_alarms: int
    correct_negatives: int

    @property
    def probability_of_detection(self) -> float:
        """The share of the events that were warned of."""
        return float(ratio(np.array(self.hits), np.array(self.hits + self.misses)))

    @property
    def false_alarm_ratio(self) -> float:
        """The share of the warnings that nothing followed."""
        return float(ratio(np.array(self.false_alarms), np.array(self.hits + self.false_alarms)))


def match(
    forecast: Forecast, record: Record, fitted: Record, settings: Settings, folds: np.ndarray | None = None
) -> list[EventPairs]:
    """Each event's pairs for forecasts from `record`. `fitted` is that record, blank where the model did not see it.

    Where the forecasts have `folds`, each fold's climatology is also without the days that the fold is scored on.
    """
    if not has_local_days(record, settings):
        return []
    fitted = local_record(fitted, settings)
    forecast, record = on_local_clock(forecast, record, settings)
    days = probabilities.of_days(forecast, record, settings)
    day_folds = None if folds is None else folds[days.case]
    return [pair(one, values, days.dates, days.days_ahead, record, fitted, day_folds) for one, values in days.values]


def pair(
    event: Probability,
    probability: np.ndarray,
    dates: np.ndarray,
    days_ahead: np.ndarray,
    record: Record,
    fitted: Record,
    folds: np.ndarray | None = None,
) -> EventPairs:
    """One event's probabilities for these dates, beside what happened. The records are on the local clock."""
    # The calendar runs one day past the record. That day has no readings, and stands for all later ones.
    first, last = local_dates(record.table.index[[0, -1]])
    calendar = np.arange(first, last + 2)
    months = calendar.astype("M8[M]").astype(int) % 12
    day = np.minimum((dates - first).astype(int), len(calendar) - 1)
    happened = thresholds.outcomes(event.definition, calendar, record)
    seen = happened if fitted is record else thresholds.outcomes(event.definition, calendar, fitted)

    usual = _monthly(seen, months)[months[day]]
    for fold in () if folds is None else np.unique(folds):
        scored = day[folds == fold]
        elsewhere = np.where(np.isin(np.arange(len(calendar)), scored), np.nan, seen)
        usual[folds == fold] = _monthly(elsewhere, months)[months[scored]]
    recent = pd.Series(happened).shift().rolling(RECENT_DAYS, min_periods=1).mean().to_numpy()
    recent = np.where(np.isnan(recent), pd.Series(seen).mean(), recent)
    usual = np.where(np.isnan(usual), recent[np.maximum(day - days_ahead, 0)], usual)
    outcome = happened[day]
    kept = (days_ahead > 0) & ~np.isnan(outcome + probability + usual)
    return EventPairs(event.name, days_ahead[kept], probability[kept], outcome[kept], usual[kept])


def join(folds: Sequence[Sequence[EventPairs]]) -> list[EventPairs]:
    """The pairs of all the folds, for each event that had a day to score."""
    by_name: dict[str, list[EventPairs]] = {}
    for fold in folds:
        for pairs in fold:
            if len(pairs.outcome):
                by_name.setdefault(pairs.name, []).append(pairs)
    return [
        EventPairs(name, *(np.concatenate([getattr(one, key) for one in parts]) for key in _ARRAYS))
        for name, parts in by_name.items()
    ]


def _monthly(happened: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Each month's frequency, or NaN from too few days. The whole record's counts as one more day."""
    known = ~np.isnan(happened)
    overall = happened[known].mean() if known.any() else np.nan
    days = np.bincount(months[known], minlength=12)
    frequency = (np.bincount(months[known], happened[known], 12) + overall) / (days + 1)
    return np.where(days >= LEAST_MONTH_DAYS, frequency, np.nan)
