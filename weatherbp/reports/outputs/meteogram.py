"""The meteogram: recent observations, then the forecast with its band, in a panel for each variable."""

import math
import textwrap
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from weatherbp.products.condition import CONDITION
from weatherbp.products.thresholds import FROST, WET
from weatherbp.products.windows import Windows, local_dates, observed, steps_per_day
from weatherbp.reports.charts import EDGE_TO_EDGE, GRID, Arrow, Axis, Chart, Figure, Font, Style, Text
from weatherbp.reports.outputs.bulletin import LEAST_MENTIONED
from weatherbp.reports.outputs.frames import STEP_CHANCE
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import NEGLIGIBLE
from weatherbp.reports.painters import picture
from weatherbp.text import percent
from weatherbp.variables import (
    CLOUD,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

ROOMY_DAYS = 4  # With more days than this, their figures need smaller type.
LEAST_RAIN_AXIS = 1.0  # mm. On a shorter axis, a dry spell's expected amounts would look like a downpour.
VARIABLE_COLOURS = {
    TEMPERATURE: "orange",
    MAXIMUM: "orange",
    MINIMUM: "blue",
    HUMIDITY: "green",
    PRESSURE: "violet",
    RAIN: "blue",
    WIND_GUST: "amber",
    CLOUD: "grey",
}
OBSERVED = Style("ink", 1.8)
OBSERVED_GUST = Style("grey", 1.1)
ISSUE_LINE = Style("soft", 1.1)
FROST_LINE = Style("blue", 1.1, dashes=(4, 4))
RAIN_CHANCE = Style("pink", 2, dashes=(5, 4))


class Size(NamedTuple):
    """What fits across a meteogram. Only a wide one has whole dates, and each day's extremes and chances."""

    width: int  # pixels
    past: float  # how far back it shows, as a share of the horizon
    least_past_days: int
    dates: int
    arrows: int
    tick_hours: int
    brief: bool = False  # A brief one has low panels, for only the first variable and rain.


WIDE = Size(width=1000, past=2 / 3, least_past_days=1, dates=8, arrows=42, tick_hours=6)
PHONE = Size(width=370, past=1 / 8, least_past_days=0, dates=4, arrows=14, tick_hours=12)
BRIEF = PHONE._replace(brief=True)
BRIEF_HEIGHTS = (120, 60)  # of the first panel and the second


def png(view: ForecastView) -> str | bytes:
    return picture(meteogram(view), "png")


def svg(view: ForecastView) -> str | bytes:
    return picture(meteogram(view), "svg")


def meteogram(view: ForecastView, size: Size = WIDE, *, with_heading: bool = True) -> Figure:
    words = view.words
    columns = view.forecast.columns
    extremes = [column for column in (MAXIMUM, MINIMUM) if column in columns]
    temperatures = extremes or [column for column in columns if column == TEMPERATURE]
    if size.brief:
        columns = temperatures or columns[:1]
    winds = [column for column in (WIND_GUST, WIND_SPEED) if column in columns]
    others = [column for column in columns if column not in (TEMPERATURE, *extremes, *winds, WIND_DIRECTION, RAIN)]

    timeline = _Timeline(view, size)
    panels = [_temperature_panel(view, timeline, temperatures)] if temperatures else []
    if RAIN in view.steps:
        panels.append(_rain_panel(view, timeline))
    if winds or WIND_DIRECTION in columns:
        panels.append(_wind_panel(view, timeline, winds))
    for column in others:
        panels.append(_panel(view, timeline, [column], words.heading(column), height=110 if panels else 260))
    if view.events and timeline.has_room:
        panels.append(_event_panel(view, timeline))
    panels = panels or [timeline.panel(words(WET), Axis(0, 1), 60)]  # A model of format 1 gives no amounts.
    for panel, height in zip(panels, BRIEF_HEIGHTS if size.brief else (), strict=False):
        panel.height = height
    timeline.label_dates(panels[0])
    # A phone's screen does not show the first panel and the last at once.
    for panel in (panels[0], panels[-1]) if size is PHONE else panels[-1:]:
        panel.x = panel.x._replace(ticks=timeline.ticks())

    legend = [(words("observed"), OBSERVED)]
    for first in [*temperatures, *winds[-1:], *others][:1]:
        legend.append((words("forecast"), _median_style(first)))
        legend.append((words("interval", share=view.coverage), _median_style(first)._replace(width=11, opacity=0.18)))
    if len(winds) > 1:
        legend.append((words.label(WIND_GUST), _median_style(WIND_GUST)))
    if STEP_CHANCE in view.steps:
        legend.append((words("rain_chance"), RAIN_CHANCE))
    description = " ".join([f"{view.title}.", f"{view.dateline}.", *view.warnings])
    return Figure(panels, size.width, description, _heading(view) if with_heading else [], legend)


def _heading(view: ForecastView) -> list[tuple[str, Font]]:
    warning_font = Font(14, "red", bold=True) if view.urgent else Font(13)
    return [
        (textwrap.shorten(view.title, 70, placeholder="…"), Font(21, "ink", bold=True)),
        (view.dateline, Font(13)),
        *((line, warning_font) for warning in view.warnings for line in textwrap.wrap(warning, 105)),
        *((line, Font(11)) for credit in view.credits for line in textwrap.wrap(credit, 150)),
    ]


class _Timeline:
    """The shared x axis. Positions are in steps from the issue time, so a change of the clocks leaves no kink."""

    def __init__(self, view: ForecastView, size: Size) -> None:
        self.view = view
        self.size = size
        per_day = steps_per_day(view.record.step)
        leads = len(view.forecast.leads)
        self.past_steps = max(int(leads * size.past), size.least_past_days * per_day, 1)
        half_day = 0.5 if view.outlook.daily else 0  # A daily value stands in the middle of its day.
        self.axis = Axis(-self.past_steps - half_day, leads + half_day)

        offsets = np.arange(-(self.past_steps // per_day) - 1, leads // per_day + 3)
        dates = local_dates(view.record.table.index[-1:]) + offsets
        self.dates = pd.DatetimeIndex(dates)
        self.midnights = Windows.on(dates, view.record).first - (len(view.record.table) - 1) - half_day
        # The middle of each day's visible part, for the days of which at least half is visible.
        edges = self.midnights.clip(self.axis.low, self.axis.high)
        self.middles = {
            day.date(): (start + end) / 2
            for day, start, end in zip(self.dates, edges, edges[1:], strict=False)
            if end - start >= per_day / 2
        }
        self.has_room = size is WIDE and len(view.days) <= size.dates  # for each day's figures
        self.font_size = 13 if len(view.days) <= ROOMY_DAYS else 10

    def middle_of(self, day: date) -> float:
        index = self.dates.get_loc(pd.Timestamp(day))
        return float(self.midnights[index : index + 2].mean())

    def labelled_days(self) -> list[tuple[float, dict[str, Any]]]:
        """The middle and the row of each day whose figures are shown."""
        days = self.view.days[self.view.days["complete"]].to_dict("records") if self.has_room else []
        return [(self.middle_of(day["date"]), day) for day in days]

    def panel(self, title: str, y: Axis, height: float) -> Chart:
        """An empty panel, with the past shaded and a line at each midnight and at the issue time."""
        panel = Chart(title, self.axis, y, height=height)
        panel.bar((self.axis.low, 0), EDGE_TO_EDGE, "grey", opacity=0.08)
        for midnight in self.midnights:
            panel.vertical(midnight, GRID)
        if y.ticks:  # A panel with no scale holds only marks and text, which the line would cross.
            panel.line([0, 0], [y.low, y.high], ISSUE_LINE)  # It stops short of any room that is added for labels.
        return panel

    def label_dates(self, panel: Chart) -> None:
        """Write the dates above a panel's title, and each day's condition under its date."""
        panel.top_margin += 26
        stride = math.ceil(len(self.middles) / self.size.dates) or 1
        for day, middle in list(self.middles.items())[::stride]:
            name = self.view.words.day(day) if self.size is WIDE else self.view.words.weekday(day)
            panel.texts.append(Text(middle, panel.y.high, name, Font(13), dy=-36))
        for middle, day in self.labelled_days():
            condition = self.view.words.condition(day.get(CONDITION))
            panel.texts.append(Text(middle, panel.y.high, condition, Font(self.font_size, "ink"), dy=-18))

    def ticks(self) -> list[tuple[float, str]]:
        """Every few hours where there is room, or for daily data the days of the month."""
        if self.view.outlook.daily:
            return [(middle, str(day.day)) for day, middle in self.middles.items()]
        if len(self.middles) > self.size.dates:
            return []
        clock = pd.date_range(self.dates[0], self.dates[-1], freq=f"{self.size.tick_hours}h")
        times = clock.tz_localize(self.view.time.tz, ambiguous="NaT", nonexistent="NaT")
        positions = (times - self.view.time) / self.view.record.step
        ticks = zip(positions, clock.strftime("%H"), strict=True)
        return [(at, hour) for at, hour in ticks if self.axis.low <= at <= self.axis.high]


def _median_style(column: str) -> Style:
    return Style(VARIABLE_COLOURS.get(column, "teal"), 2.7)


def _title(view: ForecastView, heading: str, column: str) -> str:
    symbol = view.words.symbol(column)
    return f"{heading} ({symbol})" if symbol else textwrap.shorten(heading, 60, placeholder="…")


def _panel(
    view: ForecastView, timeline: _Timeline, columns: list[str], heading: str, *, height: float, most_steps: int = 4
) -> Chart:
    """The observations and forecasts of some variables that share a unit."""
    unit = view.units.unit(columns[0])
    past = {}
    future = {}  # (step, 3): the median and the band's ends, which all start from the last observation
    for column in columns:
        past[column] = unit.from_metric(observed(view.record, column)[-1 - timeline.past_steps :])
        forecast = unit.from_metric(view.steps.reindex(columns=view.with_band(column)).to_numpy(float))
        future[column] = np.vstack([np.full(3, past[column][-1]), forecast])

    y = Axis.tight([*past.values(), *future.values()], most_steps=most_steps)
    panel = timeline.panel(_title(view, heading, columns[0]), y, height)
    for column in columns:
        behind = np.arange(1 - len(past[column]), 1)
        ahead = np.arange(len(future[column]))
        median, low, high = future[column].T
        style = OBSERVED_GUST if column == WIND_GUST and len(columns) > 1 else OBSERVED
        panel.area(ahead, low, high, _median_style(column).colour, opacity=0.18)
        panel.line(behind, past[column], style)
        panel.line(ahead, median, _median_style(column))
        if view.outlook.daily:
            for x, value in zip(behind.tolist(), past[column], strict=True):
                panel.dot(x, value, 3, style.colour)
    return panel


def _temperature_panel(view: ForecastView, timeline: _Timeline, columns: list[str]) -> Chart:
    """A panel with the frost threshold, each day's high and low along the top, and its chances along the bottom."""
    words = view.words
    panel = _panel(
        view, timeline, columns, words.heading(TEMPERATURE), height=290, most_steps=5 if timeline.size.brief else 7
    )
    frost = view.units.unit(TEMPERATURE).from_metric(view.settings.frost_below)
    if panel.y.low < frost < panel.y.high:
        panel.horizontal(frost, FROST_LINE)
    if not timeline.has_room:
        return panel

    span = panel.y.high - panel.y.low
    panel.y = panel.y._replace(low=panel.y.low - 0.19 * span, high=panel.y.high + 0.12 * span)
    size = timeline.font_size
    names = [FROST] if RAIN in view.steps else [FROST, WET]  # A panel of rain gives its own chance.
    for middle, day in timeline.labelled_days():
        if MAXIMUM in day and MINIMUM in day:
            extremes = " / ".join(words.number(column, day[column], whole=True) + "°" for column in (MAXIMUM, MINIMUM))
            panel.texts.append(Text(middle, panel.y.high, extremes, Font(size + 1.5, "ink", bold=True), dy=20))
        mentioned = [name for name in names if day.get(f"{name}_probability", np.nan) >= LEAST_MENTIONED[name]]
        for line, name in enumerate(reversed(mentioned)):
            chance = f"{words(name)} {percent(day[f'{name}_probability'])}"
            panel.texts.append(Text(middle, panel.y.low, chance, Font(size, "blue"), dy=-9 - 1.25 * size * line))
    return panel


def _rain_panel(view: ForecastView, timeline: _Timeline) -> Chart:
    """Bars of what fell and what is expected, and a line of each step's chance, with 100% at the top tick."""
    words = view.words
    unit = view.units.unit(RAIN)
    fallen = observed(view.record, RAIN)[-1 - timeline.past_steps :]
    amounts = unit.from_metric(np.append(fallen, view.steps[RAIN]))
    y = Axis.around([amounts, [0, unit.from_metric(LEAST_RAIN_AXIS)]], most_steps=4)
    panel = timeline.panel(_title(view, words(WET), RAIN), y, 125)
    # A step's rain fell before its time, and a daily row's stands in the middle of its day.
    ends = np.arange(len(amounts)) + 1 - len(fallen) + (0.5 if view.outlook.daily else 0)
    for index in np.flatnonzero(amounts > 0):
        colour = OBSERVED.colour if index < len(fallen) else VARIABLE_COLOURS[RAIN]
        panel.bar((ends[index] - 0.88, ends[index] - 0.12), (0, amounts[index]), colour, opacity=0.75)
    if STEP_CHANCE in view.steps:
        panel.line(ends[len(fallen) :] - 0.5, y.high * view.steps[STEP_CHANCE], RAIN_CHANCE)
    if timeline.has_room:
        panel.y = y._replace(high=1.25 * y.high)
    for middle, day in timeline.labelled_days():
        chance = [percent(day[f"{WET}_probability"])] if f"{WET}_probability" in day else []
        text = " · ".join([*chance, words.amount(RAIN, day[RAIN])])
        panel.texts.append(Text(middle, panel.y.high, text, Font(timeline.font_size, "blue"), dy=15))
    return panel


def _wind_panel(view: ForecastView, timeline: _Timeline, columns: list[str]) -> Chart:
    """The speed and the gusts, under a row of arrows that fly with the wind."""
    heading = view.words("wind")
    panel = _panel(view, timeline, columns, heading, height=150) if columns else timeline.panel(heading, Axis(0, 1), 40)
    if WIND_DIRECTION not in view.steps:
        return panel
    past = observed(view.record, WIND_DIRECTION)[-1 - timeline.past_steps :]
    calm = observed(view.record, WIND_SPEED)[-1 - timeline.past_steps :] == 0
    directions = np.append(np.where(calm, np.nan, past), view.steps[WIND_DIRECTION])
    positions = np.arange(len(directions)) + 1 - len(past)
    room = 0.24 * (panel.y.high - panel.y.low)
    level = panel.y.high + room / 2 if columns else 0.5
    panel.y = panel.y._replace(high=panel.y.high + room)
    stride = math.ceil((timeline.axis.high - timeline.axis.low) / timeline.size.arrows)
    inside = (positions > timeline.axis.low) & (positions < timeline.axis.high)
    for index in np.flatnonzero(inside & (positions % stride == stride // 2) & ~np.isnan(directions)):
        colour = OBSERVED.colour if index < len(past) else _median_style(WIND_SPEED).colour
        panel.arrows.append(Arrow(positions[index], level, directions[index] + 180, Style(colour, 1.5)))
    return panel


def _event_panel(view: ForecastView, timeline: _Timeline) -> Chart:
    """A line for each of the user's events, with each day's chance and likeliest start."""
    words = view.words
    font = Font(timeline.font_size, "ink")
    is_narrow = len(view.days) > ROOMY_DAYS  # The start then goes under the chance.
    panel = timeline.panel(words("events"), Axis(0, len(view.events)), (32 if is_narrow else 24) * len(view.events))
    for line, event in enumerate(reversed(view.events)):
        name = textwrap.shorten(event.name.replace("_", " "), 30, placeholder="…")
        panel.texts.append(Text(timeline.axis.low, line + 0.5, name, Font(13, "ink"), "left", dx=6, dy=4))
        for day, probability, time, _ in view.prospects(event):
            start = words.start(time, day, view.record.step) if probability >= NEGLIGIBLE else ""
            parts = list(filter(None, [percent(probability), start]))
            for index, text in enumerate(parts if is_narrow else [" · ".join(parts)]):
                below = 11 * index - 1 if is_narrow else 4
                panel.texts.append(Text(timeline.middle_of(day), line + 0.5, text, font, dy=below))
    return panel
