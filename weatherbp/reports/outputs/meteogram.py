"""The meteogram: recent observations, then the forecast with its band, in a panel for each variable."""

import math
import textwrap

import numpy as np
import pandas as pd

from weatherbp.products.windows import Windows, local_dates, observed, steps_per_day
from weatherbp.reports.charts import EDGE_TO_EDGE, GRID, Axis, Chart, Figure, Font, Style, Text
from weatherbp.reports.outputs.bulletin import LEAST_MENTIONED
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.painters import picture
from weatherbp.text import capitalised, percent
from weatherbp.variables import HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, TEMPERATURE

WIDTH = 1000  # pixels
MOST_LABELLED_DAYS = 8  # More dates than this do not fit across.
VARIABLE_COLOURS = {TEMPERATURE: "orange", MAXIMUM: "orange", MINIMUM: "blue", HUMIDITY: "green", PRESSURE: "violet"}
OBSERVED = Style("ink", 1.8)
ISSUE_LINE = Style("soft", 1.1)
FROST_LINE = Style("blue", 1.1, dashes=(4, 4))


def png(view: ForecastView) -> str | bytes:
    return picture(meteogram(view), "png")


def svg(view: ForecastView) -> str | bytes:
    return picture(meteogram(view), "svg")


def meteogram(view: ForecastView, *, with_heading: bool = True) -> Figure:
    variables = view.forecast.variables
    extremes = [column for column in (MAXIMUM, MINIMUM) if column in variables]
    temperatures = extremes or [column for column in variables if column == TEMPERATURE]
    others = [column for column in variables if column not in (TEMPERATURE, MAXIMUM, MINIMUM)]

    timeline = _Timeline(view)
    panels = [_temperature_panel(view, timeline, temperatures)] if temperatures else []
    for column in others:
        panels.append(_panel(view, timeline, [column], view.words.label(column), height=125, most_steps=4))
    timeline.label_dates(panels[0])
    panels[-1].x = panels[-1].x._replace(ticks=timeline.ticks())

    first = (temperatures + others)[0]
    legend = [
        (view.words("observed"), OBSERVED),
        (view.words("forecast"), _median_style(first)),
        (view.words("interval", share=view.coverage), _median_style(first)._replace(width=11, opacity=0.18)),
    ]
    description = " ".join([f"{view.title}.", f"{view.dateline}.", *view.warnings])
    return Figure(panels, WIDTH, description, _heading(view) if with_heading else [], legend)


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

    def __init__(self, view: ForecastView) -> None:
        self.view = view
        per_day = steps_per_day(view.record.step)
        leads = len(view.forecast.leads)
        self.past_steps = max(leads * 2 // 3, per_day)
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

    def label_dates(self, panel: Chart) -> None:
        """Write the dates above a panel's title."""
        panel.top_margin += 26
        stride = math.ceil(len(self.middles) / MOST_LABELLED_DAYS) or 1
        for day, middle in list(self.middles.items())[::stride]:
            panel.texts.append(Text(middle, panel.y.high, self.view.words.day(day), Font(13), dy=-36))

    def ticks(self) -> list[tuple[float, str]]:
        """Every sixth hour where there is room, or for daily data the days of the month."""
        if self.view.outlook.daily:
            return [(middle, str(day.day)) for day, middle in self.middles.items()]
        if len(self.middles) > MOST_LABELLED_DAYS:
            return []
        clock = pd.date_range(self.dates[0], self.dates[-1], freq="6h")
        times = clock.tz_localize(self.view.time.tz, ambiguous="NaT", nonexistent="NaT")
        positions = (times - self.view.time) / self.view.record.step
        ticks = zip(positions, clock.strftime("%H"), strict=True)
        return [(at, hour) for at, hour in ticks if self.axis.low <= at <= self.axis.high]


def _median_style(column: str) -> Style:
    return Style(VARIABLE_COLOURS.get(column, "teal"), 2.7)


def _panel(
    view: ForecastView, timeline: _Timeline, columns: list[str], label: str, *, height: float, most_steps: int
) -> Chart:
    """The observations and forecasts of some variables that share a unit."""
    unit = view.units.unit(columns[0])
    past = {}
    future = {}  # (step, 3): the median and the band's ends, which all start from the last observation
    for column in columns:
        past[column] = unit.from_metric(observed(view.record, column)[-1 - timeline.past_steps :])
        forecast = unit.from_metric(view.steps[view.with_band(column)].to_numpy())
        future[column] = np.vstack([np.full(3, past[column][-1]), forecast])

    y = Axis.tight([*past.values(), *future.values()], most_steps=most_steps)
    panel = Chart(f"{capitalised(label)} ({unit.symbol})", timeline.axis, y, height=height)
    panel.bar((timeline.axis.low, 0), EDGE_TO_EDGE, "grey", opacity=0.08)
    for midnight in timeline.midnights:
        panel.vertical(midnight, GRID)
    panel.line([0, 0], [y.low, y.high], ISSUE_LINE)  # It stops short of any room that is added for labels.
    for column in columns:
        behind = np.arange(1 - len(past[column]), 1)
        ahead = np.arange(len(future[column]))
        median, low, high = future[column].T
        panel.area(ahead, low, high, _median_style(column).colour, opacity=0.18)
        panel.line(behind, past[column], OBSERVED)
        panel.line(ahead, median, _median_style(column))
        if view.outlook.daily:
            for x, value in zip(behind.tolist(), past[column], strict=True):
                panel.dot(x, value, 3, OBSERVED.colour)
    return panel


def _temperature_panel(view: ForecastView, timeline: _Timeline, columns: list[str]) -> Chart:
    """A panel with the frost threshold, each day's high and low along the top, and its chances along the bottom."""
    words = view.words
    panel = _panel(view, timeline, columns, words.label(TEMPERATURE), height=290, most_steps=7)
    frost = view.units.unit(TEMPERATURE).from_metric(view.settings.frost_below)
    if panel.y.low < frost < panel.y.high:
        panel.horizontal(frost, FROST_LINE)
    if len(view.days) > MOST_LABELLED_DAYS:
        return panel

    span = panel.y.high - panel.y.low
    panel.y = panel.y._replace(low=panel.y.low - 0.19 * span, high=panel.y.high + 0.12 * span)
    size = 13 if len(view.days) <= 4 else 10
    for day in view.days[view.days["complete"]].to_dict("records"):
        index = timeline.dates.get_loc(pd.Timestamp(day["date"]))
        middle = timeline.midnights[index : index + 2].mean()
        if MAXIMUM in day and MINIMUM in day:
            extremes = " / ".join(words.number(column, day[column], whole=True) + "°" for column in (MAXIMUM, MINIMUM))
            panel.texts.append(Text(middle, panel.y.high, extremes, Font(size + 1.5, "ink", bold=True), dy=20))
        mentioned = [name for name, least in LEAST_MENTIONED.items() if day.get(f"{name}_probability", np.nan) >= least]
        for line, name in enumerate(reversed(mentioned)):
            chance = f"{words(name)} {percent(day[f'{name}_probability'])}"
            panel.texts.append(Text(middle, panel.y.low, chance, Font(size, "blue"), dy=-9 - 1.25 * size * line))
    return panel
