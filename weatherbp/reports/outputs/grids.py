"""A forecast's steps and days as cells of text, for the terminal and the page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.forecasting.outlook.thresholds import FROST, WET
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.frames import FEELS_LIKE, skill_of
from weatherbp.reports.outputs.wording import ABSENT, capital, percent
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
    notes: list[str]


def step_grid(briefing: Briefing) -> Grid:
    """The first steps, and then one every few hours, with the model's held-out scores at each lead."""
    words, steps, forecast = briefing.words, briefing.steps, briefing.forecast
    clock = steps["time"].dt.tz_localize(None)
    due = (clock == clock.dt.floor(THEN_EVERY)) | (forecast.step >= THEN_EVERY)
    rows = steps[due | (steps.index < FIRST_STEPS) | (steps.index == len(steps) - 1)]
    days = [words.day(time) for time in rows["time"]]
    when = {"": [day if day != before else "" for day, before in zip(days, ["", *days], strict=False)]}
    when |= {} if briefing.outlook.daily else {"time": [f"{time:%H:%M}" for time in rows["time"]]}
    groups, skill = [Group("", when)], skill_of(briefing.issued)
    for column in forecast.variables:
        ranged = column == forecast.variables[0] or not skill
        group = _values(briefing, rows, column, ranged=ranged)
        groups.append(group)
        if column in skill:
            errors, q2 = (scores[rows.index] for scores in skill[column])
            group.columns["error"] = [words.number(column, error, change=True) for error in errors]
            group.columns["Q²"] = [f"{score:z.2f}" if np.isfinite(score) else ABSENT for score in q2]
    if DEWPOINT in rows:
        felt = (rows[FEELS_LIKE] - rows[TEMPERATURE]).abs().max() >= NOTICEABLE
        for column, title in [(DEWPOINT, "Dew"), *[(FEELS_LIKE, "Feels")] * int(felt)]:
            groups.append(Group(title, _values(briefing, rows, column, ranged=False).columns))
    scored = [
        "Error is the mean absolute error at that lead, on data left out of training.",
        "Q² is 1 for a perfect forecast, and 0 for one no better than the mean.",
    ]
    return Grid(groups, scored if skill else ["The model has no scores at this station; 'weatherbp train' gives them."])


def day_grid(briefing: Briefing) -> Grid:
    words, days = briefing.words, briefing.days
    names = [words.day(day) + "*" * (not whole) for day, whole in zip(days["date"], days["complete"], strict=True)]
    columns = [column for column in (MINIMUM, MAXIMUM) if column in days] or [TEMPERATURE] * (TEMPERATURE in days)
    groups = [Group("", {"": names}), *(_values(briefing, days, column, ranged=True) for column in columns)]
    events = [event for event in briefing.settings.events if f"{event.name}_probability" in days]
    for name in (FROST, WET, *(event.name for event in events)):
        if f"{name}_probability" in days:
            title = words(name) if name in (FROST, WET) else name
            groups.append(Group(title, {"%": [percent(share).rstrip("%") for share in days[f"{name}_probability"]]}))
    notes = [f"{event.name}: {words.event(event)}." for event in events]
    return Grid(groups, notes + [f"* {words('incomplete')}"] * (not days["complete"].all()))


def _values(briefing: Briefing, rows: pd.DataFrame, column: str, *, ranged: bool) -> Group:
    words = briefing.words
    columns = {words.symbol(column): [words.number(column, value) for value in rows[column]]}
    if ranged:
        ends = zip(*(rows[column + suffix] for suffix in briefing.suffixes), strict=True)
        columns[words("interval", share=briefing.share)] = [words.range(column, low, high) for low, high in ends]
    return Group(capital(words.label(column)), columns)
