"""Dates, amounts and events as people read them, in one language and one system of units."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from weatherbp.config import parse_yaml
from weatherbp.products import thresholds
from weatherbp.products.windows import DAY
from weatherbp.reports.outputs.frames import SHOWN, unit_of
from weatherbp.settings import Event, Language, Units
from weatherbp.text import number, with_symbol


@cache
def phrases() -> dict[str, dict[str, Any]]:
    return dict(parse_yaml(Path(__file__).with_name("phrases.yaml").read_bytes(), "phrases.yaml"))


class Words:
    """Amounts are given to it in metric units."""

    def __init__(self, language: Language, units: Units) -> None:
        self.phrases, self.units = phrases()[language], units

    def __call__(self, key: str, /, **fields: object) -> str:
        return str(self.phrases[key].format(**fields))

    def label(self, column: str) -> str:
        return str(self.phrases["labels"][SHOWN[column].name])

    def day(self, day: date) -> str:
        weekday, month = self.phrases["weekdays"][day.weekday()], self.phrases["months"][day.month - 1]
        return self("date", weekday=weekday, day=day.day, month=month)

    def moment(self, time: pd.Timestamp, step: pd.Timedelta) -> str:
        """With the year, and unless steps are days, the time and its offset."""
        day, offset = self("full_date", date=self.day(time), year=time.year), f"{time:%z}"
        zone = f" (UTC{offset[:3]}:{offset[3:5]})" if offset else ""
        return day if step >= DAY else self("moment", date=day, time=f"{time:%H:%M}{zone}")

    def symbol(self, column: str) -> str:
        return unit_of(column, self.units).symbol

    def number(self, column: str, value: float, *, rough: bool = False, change: bool = False) -> str:
        """A `rough` one is whole where the unit is fine enough, and a `change` is a difference of two values."""
        unit = unit_of(column, self.units)
        shown = value / unit.factor if change else unit.from_metric(value)
        return self.decimal(shown, 0 if rough and unit.decimals < 2 else unit.decimals)

    def decimal(self, value: float, decimals: int) -> str:
        return number(value, f"z.{decimals}f").replace(".", self.phrases["decimal"])

    def amount(self, column: str, value: float, **style: bool) -> str:
        return self.with_unit(column, self.number(column, value, **style))

    def with_unit(self, column: str, text: str) -> str:
        return with_symbol(text, self.symbol(column))

    def range(self, column: str, low: float, high: float, *, rough: bool = False) -> str:
        return self("range", low=self.number(column, low, rough=rough), high=self.number(column, high, rough=rough))

    def event(self, event: Event) -> str:
        """Such as `temperature below 2.0 °C between 21:00 the day before and 08:00`."""
        column = thresholds.COLUMNS[event.variable]
        value = self.amount(column, thresholds.limit(event))
        text = self("above" if event.below is None else "below", label=self.label(column), value=value)
        if thresholds.all_day(event):
            return text
        overnight = event.start.zfill(5) >= event.end.zfill(5) > "00:00"
        return self("overnight" if overnight else "window", event=text, start=event.start, end=event.end)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
