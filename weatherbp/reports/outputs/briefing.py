"""One forecast, with the facts that the outputs for people have in common."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.models.forecast import quantile_suffix
from weatherbp.products import freshness, thresholds
from weatherbp.products.days import Outlook
from weatherbp.products.issuing import Issued
from weatherbp.products.windows import DAY, Windows
from weatherbp.reports.outputs.frames import by_step, with_comfort
from weatherbp.reports.outputs.wording import Words
from weatherbp.settings import Language
from weatherbp.text import printable
from weatherbp.variables import MAXIMUM, MINIMUM, TEMPERATURE

MORNING = pd.Timedelta(hours=7)  # from then on, the coming night is the next one
USUAL_BAND = (0.1, 0.9)


@dataclass(frozen=True)
class Night:
    """From the evening before `date` to its morning. `lows` are the median and the band's two ends, in °C."""

    date: date
    frost: float
    lows: np.ndarray


class Briefing:
    """Tables are in metric units, with the quantiles of `band`, whose columns end in `suffixes`."""

    def __init__(self, issued: Issued, language: Language | None = None) -> None:
        levels = issued.settings.quantiles
        self.band = (min(levels), max(levels)) if min(levels) < 0.5 < max(levels) else USUAL_BAND
        self.suffixes = [quantile_suffix(level) for level in self.band]
        self.share = f"{100 * (self.band[1] - self.band[0]):.3g}%"
        self.settings = structs.replace(issued.settings, quantiles=list(self.band))
        self.issued = replace(issued, settings=self.settings)
        self.forecast, self.record, self.time = issued.forecast, issued.record, issued.forecast.issued[-1]
        self.words = Words(language or self.settings.language, self.settings.units)
        self.outlook = Outlook(self.forecast[-1:], self.record)
        # The time at the station, which may be on a later date than the issue. None unless the data is known to be new.
        self.now = pd.Timestamp(freshness.clock(), unit="s", tz=self.time.tz) if issued.current else None

    @cached_property
    def steps(self) -> pd.DataFrame:
        return by_step(self.issued)

    @cached_property
    def days(self) -> pd.DataFrame:
        """Indexed by position in `outlook`. Where the data is current, days that have ended are left out."""
        days = self.outlook.frame(self.settings, self.issued.model.wet_from)
        days["date"] = [date.fromisoformat(day) for day in days["date"]]
        return days if self.now is None else days[days["date"] >= self.now.date()]

    @property
    def day_columns(self) -> list[str]:
        """What tells a day's temperature: its extremes, or failing those its one reading."""
        extremes = [column for column in (MINIMUM, MAXIMUM) if column in self.days]
        return extremes or ([TEMPERATURE] if TEMPERATURE in self.days else [])

    @cached_property
    def latest(self) -> dict[str, float]:
        """The readings at the issue time."""
        return dict(with_comfort(self.record.table.iloc[-1:].copy()).iloc[0].dropna())

    @cached_property
    def night(self) -> Night | None:
        """The night that is under way or comes next, if the forecast covers it."""
        outlook = self.outlook
        morning = ((self.now or self.time).tz_localize(None) + DAY - MORNING).date()
        rows = np.flatnonzero(outlook.dates == np.datetime64(morning))
        if outlook.daily or TEMPERATURE not in self.forecast.variables or not len(rows):
            return None
        lows = outlook.extremes(TEMPERATURE, Windows.on(outlook.dates, self.record, thresholds.NIGHT), lowest=True)
        frost = thresholds.crosses(thresholds.frosts(self.settings)[1], lows[rows[0]]).mean()
        quantiles = np.quantile(lows[rows[0]], [0.5, *self.band])
        return None if np.isnan(quantiles[0]) else Night(morning, float(frost), quantiles)

    @property
    def station(self) -> str:
        return printable(self.record.name)

    @property
    def title(self) -> str:
        return self.words("title", station=self.station)

    @property
    def dateline(self) -> str:
        return self.words("issued", moment=self.words.moment(self.time, self.record.step))

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting it, with old data first."""
        words, issued = self.words, self.issued
        silent = [words("silent", label=words.label(column)) for column in issued.silent]
        silent += [words("unusual", label=words.label(column)) for column in issued.unusual]
        if not issued.stale:
            return silent if issued.current else [words("undated" if issued.live else "replay"), *silent]
        age, last = "", self.record.table.filter(self.forecast.variables).last_valid_index() or self.time
        if issued.age is not None:
            count, unit = freshness.words(issued.age).split()
            age = words("age", count=count, unit=words.phrases["spans"][unit])
        return [words("old", moment=words.moment(last, self.record.step), age=age), *silent]

    def day_name(self, day: date) -> str:
        """Only a current forecast says today and tomorrow."""
        key = None if self.now is None else {0: "today", 1: "tomorrow"}.get((day - self.now.date()).days)
        return self.words(key, date=self.words.day(day)) if key else self.words.day(day)

    def night_name(self, night: Night) -> str:
        return self.words("night", date=self.words.day(night.date)) if self.now is None else self.words("tonight")

    def spread(self, row: pd.Series, column: str) -> list[float]:
        """The median and the band's two ends, from a row of `steps` or `days`."""
        return [row[column + suffix] for suffix in ("", *self.suffixes)]
