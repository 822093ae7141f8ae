"""One forecast, with the facts and phrases that its outputs have in common."""

from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.products import freshness, thresholds
from weatherbp.products.caveats import Caveat
from weatherbp.products.days import day_rows, extreme_variable, summarised, with_quantiles
from weatherbp.products.issuing import Issued
from weatherbp.products.outlook import Outlook
from weatherbp.products.windows import has_local_days, require_local_days
from weatherbp.reports.outputs.frames import by_step, with_comfort
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.reports.outputs.wording import NEGLIGIBLE, Words
from weatherbp.settings import Event, Language
from weatherbp.text import printable
from weatherbp.variables import MAXIMUM, MINIMUM, TEMPERATURE

MORNING_HOUR = 7  # From this hour on, "the coming night" is the next one and not the one that is ending.
NEAR_FROST = 5.0  # °C above the threshold. On a warmer night it goes without saying that no frost is expected.
DEFAULT_BAND = (0.1, 0.9)  # It is used where the quantiles in the settings do not lie on both sides of the median.


class Night(NamedTuple):
    """From the evening before `date` to its morning. `minimum` is the median and the band's two ends, in °C."""

    date: date
    frost_probability: float
    frost_start: pd.Timestamp
    minimum: np.ndarray


class Prospect(NamedTuple):
    """An event on a day whose window is still open. `start` is the likeliest, or NaT."""

    date: date
    probability: float
    start: pd.Timestamp
    has_happened: bool


class ForecastView:
    """The last forecast of `issued`. Its tables are in metric units, and their only quantiles are the band's ends."""

    def __init__(self, issued: Issued, language: Language | None = None) -> None:
        low, high = min(issued.settings.quantiles), max(issued.settings.quantiles)
        self.band = (low, high) if low < 0.5 < high else DEFAULT_BAND
        self.coverage = f"{100 * (self.band[1] - self.band[0]):.3g}%"
        self.settings = structs.replace(issued.settings, quantiles=list(self.band))
        self.issued = replace(issued, settings=self.settings)
        self.forecast = issued.forecast
        self.record = issued.record
        self.time = issued.forecast.issued[-1]
        self.outlook = Outlook(self.forecast[-1:], self.record)
        self.units = OutputUnits.of(issued)
        self.words = Words(language or self.settings.language, self.units)
        self.station = printable(self.record.name)
        self.title = self.words("title", station=self.station)
        self.dateline = self.words("issued", moment=self.words.moment(self.time, self.record.step))
        self.caveats = [caveat for caveat in issued.caveats if caveat.holds(self.forecast.issued[-1:])[0]]
        self.credits = [issued.credit] if issued.credit else []  # as lines of text
        self.urgent = any(caveat.urgent for caveat in self.caveats)  # whether the warnings should stand out
        self.has_days = has_local_days(self.record, self.settings)
        # The time at the station, which may be on a later date than the issue. None unless the data is known to be new.
        self.now = pd.Timestamp(freshness.clock(), unit="s", tz=self.time.tz) if issued.current else None

    def with_band(self, column: str) -> list[str]:
        """The names of a variable's median and of its band's two ends, in `steps` or `days`."""
        return with_quantiles(column, self.band)

    @cached_property
    def steps(self) -> pd.DataFrame:
        return by_step(self.issued)

    @cached_property
    def days(self) -> pd.DataFrame:
        """The index is the row in `outlook`. Where the data is current, days that have ended are left out.

        It is empty if the station's days are not known.
        """
        if self.settings.events:
            require_local_days(self.record, self.settings, "the setting events")
        days = day_rows(self.outlook, self.settings)
        days["date"] = [date.fromisoformat(day) for day in days["date"]]
        if not self.has_days:
            return days[:0]
        return days if self.now is None else days[days["date"] >= self.now.date()]

    @property
    def day_temperatures(self) -> list[str]:
        """The columns of `days` that tell a day's temperature: its extremes, or failing those its one reading."""
        extremes = [column for column in (MINIMUM, MAXIMUM) if column in self.days]
        return extremes or ([TEMPERATURE] if TEMPERATURE in self.days else [])

    @cached_property
    def day_others(self) -> dict[str, list[str]]:
        """For each variable but the temperatures, the columns of `days` that have its extremes, total or value."""
        found = {}
        for variable in summarised(self.forecast):
            extremes = [extreme_variable(variable, lowest=lowest).column for lowest in (True, False)]
            if variable not in (TEMPERATURE, MINIMUM, MAXIMUM):
                found[variable] = [variable] if variable in self.days else [one for one in extremes if one in self.days]
        return found

    @cached_property
    def events(self) -> list[Event]:
        """Those of the user's events that the forecast gives."""
        return [event for event in self.settings.events if f"{event.name}_start" in self.days]

    @property
    def has_heavy_rain(self) -> bool:
        """Whether `days` has its chance. An event of the user's may have taken that name."""
        return f"{thresholds.HEAVY_RAIN}_probability" in self.days and f"{thresholds.HEAVY_RAIN}_start" not in self.days

    def prospects(self, event: Event) -> list[Prospect]:
        """One of `events` on each day for which it is still to be decided or under way."""
        pending = self.outlook.pending(self.outlook.windows(event))
        happened = self.outlook.has_happened(event)
        days = self.days[["date", f"{event.name}_probability", f"{event.name}_start"]]
        return [
            Prospect(day, probability, start, bool(happened[row]))
            for row, day, probability, start in days.itertuples()
            if pending[row] and not np.isnan(probability)
        ]

    @cached_property
    def latest(self) -> dict[str, float]:
        """The readings at the issue time."""
        return dict(with_comfort(self.record.table.iloc[-1:].copy()).iloc[0].dropna())

    @cached_property
    def night(self) -> Night | None:
        """The night that is under way or comes next, if the forecast covers it."""
        clock = (self.now or self.time).tz_localize(None)
        morning = (clock + pd.Timedelta(hours=24 - MORNING_HOUR)).date()
        rows = np.flatnonzero(self.outlook.dates == np.datetime64(morning))
        if self.outlook.daily or not self.has_days or TEMPERATURE not in self.forecast.variables or not len(rows):
            return None
        frost = thresholds.night_frost(self.settings)
        minima = self.outlook.extremes(TEMPERATURE, self.outlook.windows(frost), lowest=True)[rows[0]]
        quantiles = np.quantile(minima, [0.5, *self.band])
        if np.isnan(quantiles[0]):
            return None
        return Night(morning, float(self.outlook.chance(frost)[rows[0]]), self.outlook.start(frost)[rows[0]], quantiles)

    @property
    def is_frosty_night(self) -> bool:
        """Whether the coming night is cold enough for its chance of frost to be worth a mention."""
        night = self.night
        if night is None:
            return False
        return night.frost_probability >= NEGLIGIBLE or night.minimum[0] < self.settings.frost_below + NEAR_FROST

    @property
    def has_frost_risk(self) -> bool:
        """Whether frost is worth a mention at all. It is not in summer, nor ever in the tropical lowlands."""
        chances = self.days.get(f"{thresholds.FROST}_probability", ())
        return self.is_frosty_night or any(chance >= NEGLIGIBLE for chance in chances)

    def has_frozen(self, row: int) -> bool:
        """Whether frost has been observed on the day in this row of `outlook`."""
        return bool(self.outlook.has_happened(thresholds.frost(self.settings))[row])

    @cached_property
    def held_out_scores(self) -> dict[str, dict[str, np.ndarray]]:
        """By variable, the `mae` and `q2` at each lead. A pooled model has none for this station."""
        model = self.issued.model
        if model.origin is None or "mae" not in model.skill:
            return {}
        scored = model.forecaster.spec.variables
        by_lead = {name: pd.DataFrame(model.skill[name][:, : len(scored)], columns=scored) for name in ("mae", "q2")}
        leads = range(len(self.forecast.leads))  # Guidance may add leads and variables that the model has no score for.
        return {
            column: {name: table[column].reindex(leads).to_numpy() for name, table in by_lead.items()}
            for column in self.forecast.variables
            if column in scored
        }

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the forecast, with the age of the data first."""
        warnings = []
        if not (self.issued.stale or self.issued.current):
            warnings.append(self.words("undated" if self.issued.live else "replay"))
        warnings += [self._sentence(caveat) for caveat in self.caveats if caveat.kind != "from_guidance"]
        if unmeasured := [self.words.label(one.subject) for one in self.caveats if one.kind == "from_guidance"]:
            warnings.append(self.words("from_guidance", subject=self.words.listed(unmeasured)))
        if not self.has_days:
            warnings.append(self.words("no_days"))
        return warnings

    def _sentence(self, caveat: Caveat) -> str:
        if caveat.kind == "old_data":
            return self._old_data_warning()
        subject = caveat.subject if caveat.kind == "no_event" else self.words.label(caveat.subject)
        return self.words(caveat.kind, subject=subject)

    def _old_data_warning(self) -> str:
        age = ""
        if self.issued.age is not None:
            count, unit = freshness.count_and_unit(self.issued.age)
            age = self.words("age", count=count, unit=self.words.phrases["spans"][unit])
        last_reading = freshness.latest_time(self.record, self.forecast.columns) or self.time
        return self.words("old_data", moment=self.words.moment(last_reading, self.record.step), age=age)
