"""A forecast's steps and days as cells of text, for the terminal and the page."""

from dataclasses import dataclass

import pandas as pd

from weatherbp.products.thresholds import FROST, WET
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.frames import FEELS_LIKE, skill_of
from weatherbp.reports.outputs.wording import capital
from weatherbp.text import percent
from weatherbp.variables import DEWPOINT, MAXIMUM, MINIMUM, TEMPERATURE

FIRST_STEPS, THEN_EVERY = 6, pd.Timedelta(hours=3)
NOTICEABLE = 1.0  # °C, between the temperature and how it feels


@dataclass(frozen=True)
class Group:
    """Columns under one title, as their cells by their headings."""

    title: str
    columns: dict[str, list[str]]


@dataclass(frozen=True)
class Grid:
    groups: list[Group]  # the first names the rows
    headings: dict[int, str]  # by the row that they stand above
    notes: list[str]

    @property
    def filled(self) -> bool:
        return len(self.groups) > 1 and bool(self.groups[0].columns[""])


def step_grid(briefing: Briefing) -> Grid:
    """The first steps, and then one every few hours."""
    words, steps, forecast = briefing.words, briefing.steps, briefing.forecast
    clock = steps["time"].dt.tz_localize(None) - pd.Timedelta(seconds=briefing.record.origin.delay_seconds)
    due = (clock == clock.dt.floor(THEN_EVERY)) | (forecast.step >= THEN_EVERY)
    rows = steps[due | (steps.index < FIRST_STEPS) | (steps.index == len(steps) - 1)]
    days, daily = [words.day(time) for time in rows["time"]], briefing.outlook.daily
    groups = [Group("", {"": days if daily else [f"{time:%H:%M}" for time in rows["time"]]})]
    for column in (column for column in forecast.variables if column not in (MINIMUM, MAXIMUM)):
        groups.append(_values(briefing, rows, column, ranged=len(groups) == 1 or not skill_of(briefing.issued)))
    if DEWPOINT in rows:
        groups.append(Group("Dew", _values(briefing, rows, DEWPOINT, ranged=False).columns))
        if (rows[FEELS_LIKE] - rows[TEMPERATURE]).abs().max() >= NOTICEABLE:
            groups.append(Group("Feels", _values(briefing, rows, FEELS_LIKE, ranged=False).columns))
    starts = [] if daily else [days.index(day) for day in dict.fromkeys(days)]
    return Grid(groups, {row: days[row] for row in starts}, [])


def day_grid(briefing: Briefing) -> Grid:
    words, days = briefing.words, briefing.days
    names = [words.day(day) + ("" if whole else "*") for day, whole in days[["date", "complete"]].to_numpy()]
    groups = [
        Group("", {"": names}),
        *(_values(briefing, days, column, ranged=True) for column in briefing.day_columns),
    ]
    events = [event for event in briefing.settings.events if f"{event.name}_probability" in days]
    for name in (FROST, WET, *(event.name for event in events)):
        if f"{name}_probability" in days:
            title = words(name) if name in (FROST, WET) else name
            groups.append(Group(title, {"%": [percent(share).rstrip("%") for share in days[f"{name}_probability"]]}))
    notes = [f"{event.name}: {words.event(event)}." for event in events]
    if not days["complete"].all():
        notes.append(f"* {words('incomplete')}")
    return Grid(groups, {}, notes)


def _values(briefing: Briefing, rows: pd.DataFrame, column: str, *, ranged: bool) -> Group:
    """With the model's held-out scores, if it has them for this column. `rows` is then indexed by lead."""
    words, skill = briefing.words, skill_of(briefing.issued)
    columns = {words.symbol(column): [words.number(column, value) for value in rows[column]]}
    if ranged:
        ends = zip(*(rows[column + suffix] for suffix in briefing.suffixes), strict=True)
        columns[words("interval", share=briefing.share)] = [words.range(column, low, high) for low, high in ends]
    if column in skill:
        errors, q2 = (scores[rows.index] for scores in skill[column])
        columns["MAE"] = [words.number(column, error, change=True) for error in errors]
        columns["Q²"] = [words.decimal(score, 2) for score in q2]
    return Group(capital(words.label(column)), columns)
