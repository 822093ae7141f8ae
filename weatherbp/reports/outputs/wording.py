"""Dates, amounts, chances and events as people read them, in one language and one system of units."""

from bisect import bisect
from datetime import date, timedelta

import pandas as pd

from weatherbp.events import Limit, limits
from weatherbp.products.freshness import TIME_UNITS
from weatherbp.products.windows import is_daily
from weatherbp.reports.language import Phrasebook
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.settings import Event, Language
from weatherbp.text import ABSENT, capitalised, number, percent, printable, with_symbol

NEGLIGIBLE = 0.05  # Chances are rounded to 5%, so a smaller one has no figure of its own.
LIKELIHOOD_STEPS = (0.3, 0.6)  # Here "unlikely" gives way to "possible", and that to "likely".


def rounded_chance(probability: float) -> float:
    return round(probability * 20) / 20


class Words(Phrasebook):
    """The wording of a forecast. Its methods take values in metric units."""

    def __init__(self, language: Language, units: OutputUnits) -> None:
        super().__init__(language, "forecast")
        self.units = units

    def label(self, column: str) -> str:
        """What a column is called in a sentence. One that has no phrase goes by its variable's own label."""
        variable = self.units.variable(column)
        if column not in self.units.own and variable.name in self.phrases["labels"]:
            return str(self.phrases["labels"][variable.name])
        if column in self.units.extremes:
            base, lowest = self.units.extremes[column]
            return self("lowest" if lowest else "highest", label=self.label(base))
        return printable(variable.label)

    def heading(self, column: str) -> str:
        """`label` for the start of a line. The user's own header stays as it is, since `pH` is not `PH`."""
        return self.label(column) if column in self.units.own else capitalised(self.label(column))

    def compass(self, degrees: float) -> str:
        """Where the wind comes from, to the nearest of the language's points."""
        points = self.phrases["compass"]
        return ABSENT if pd.isna(degrees) else str(points[round(degrees / 360 * len(points)) % len(points)])

    def condition(self, name: object) -> str:
        """Home Assistant's name in words. It is empty for a missing one."""
        return str(self.phrases["conditions"].get(name, ""))

    def symbol(self, column: str) -> str:
        return self.units.unit(column).symbol

    def weekday(self, day: date) -> str:
        return str(self.phrases["weekdays"][day.weekday()])

    def day(self, day: date) -> str:
        return self("date", weekday=self.weekday(day), day=day.day, month=self.phrases["months"][day.month - 1])

    def moment(self, time: pd.Timestamp, step: pd.Timedelta) -> str:
        """The date with its year and, unless the steps are days, the time with its offset."""
        day = self("full_date", date=self.day(time), year=time.year)
        if is_daily(step):
            return day
        offset = f"{time:%z}"
        zone = f" (UTC{offset[:3]}:{offset[3:5]})" if offset else ""
        return self("moment", date=day, time=f"{time:%H:%M}{zone}")

    def decimal(self, value: float, decimals: int) -> str:
        return number(value, f"z.{decimals}f").replace(".", self.phrases["decimal"])

    def number(self, column: str, value: float, *, whole: bool = False, difference: bool = False) -> str:
        """`whole` drops the decimal, unless the unit is as coarse as inHg. A `difference` is scaled but not shifted."""
        unit = self.units.unit(column)
        converted = value / unit.factor if difference else unit.from_metric(value)
        return self.decimal(converted, 0 if whole and unit.decimals < 2 else unit.decimals)

    def amount(self, column: str, value: float, **options: bool) -> str:
        """`number` with the unit's symbol."""
        return with_symbol(self.number(column, value, **options), self.symbol(column)).rstrip()

    def range(self, column: str, low: float, high: float, *, whole: bool = False) -> str:
        return self("range", low=self.number(column, low, whole=whole), high=self.number(column, high, whole=whole))

    def estimate(self, column: str, median: float, low: float, high: float) -> str:
        """Such as `low 1 °C (0 to 2)`. The range is left out once it has closed, as after the day's extreme."""
        whole = not self.units.variable(column).accumulates  # A day's total is often under one unit.
        closed = self.number(column, low, whole=whole) == self.number(column, high, whole=whole)
        return self(
            "value" if closed else "ranged",
            label=self.label(column),
            value=self.amount(column, median, whole=whole),
            range=self.range(column, low, high, whole=whole),
        )

    def chance(self, subject: str, probability: float, start: str = "") -> str:
        """Such as `Frost is likely (60%), from about 03:00.`"""
        lowest, *middle, highest = self.phrases["likelihood"]
        if probability < NEGLIGIBLE:
            likelihood = lowest
        elif probability > 1 - NEGLIGIBLE:
            likelihood = highest
        else:
            likelihood = middle[bisect(LIKELIHOOD_STEPS, rounded_chance(probability))]
        share = self.share(probability)
        phrase = "chance_from" if start and probability >= NEGLIGIBLE else "chance"
        return self(phrase, subject=capitalised(subject), likelihood=likelihood, share=share, start=start)

    def share(self, probability: float) -> str:
        """A chance to the nearest 5%, which is never a certainty."""
        if probability < NEGLIGIBLE:
            return self("under", share=percent(NEGLIGIBLE))
        if probability > 1 - NEGLIGIBLE:
            return self("over", share=percent(1 - NEGLIGIBLE))
        return percent(rounded_chance(probability))

    def start(self, time: pd.Timestamp, day: date, step: pd.Timedelta) -> str:
        """When an event of `day` starts, with the weekday if that is another. It is empty where it says nothing."""
        if pd.isna(time):
            return ""
        weekday = "" if time.date() == day else self.weekday(time)
        return weekday if is_daily(step) else f"{weekday} {time:%H:%M}".strip()

    def event(self, event: Event) -> str:
        """Such as `temperature below 2.0 °C for 3 hours between 21:00 the day before and 08:00`."""
        text = self.listed([self._limit(limit) for limit in limits(event)])
        if event.lasting:
            text = self("lasting", event=text, span=self._span(event.lasting))
        if event.all_day:
            return text
        return self("overnight" if event.passes_midnight else "window", event=text, start=event.start, end=event.end)

    def _limit(self, limit: Limit) -> str:
        unit = self.units.unit(limit.column)
        value = self.amount(limit.column, limit.value)
        if not unit.symbol:  # The user's own threshold may have any number of digits.
            value = f"{limit.value:.10g}".replace(".", self.phrases["decimal"])
        return self("below" if limit.below else "above", label=self.label(limit.column), value=value)

    def _span(self, span: timedelta) -> str:
        unit = next((unit for unit in ("days", "hours", "minutes") if not span % TIME_UNITS[unit]), "seconds")
        count = span // TIME_UNITS[unit]
        return f"{count} {self.phrases['span' if count == 1 else 'spans'][unit]}"
