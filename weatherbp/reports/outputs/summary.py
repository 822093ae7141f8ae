"""One station's part of an output that shows many. It is small and already in words, so a worker can send it back."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from weatherbp.products import freshness
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, WET
from weatherbp.reports.language import Phrases
from weatherbp.reports.outputs import bulletin
from weatherbp.reports.outputs.frames import require_days
from weatherbp.reports.outputs.terminal import day_tables
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import rounded_chance
from weatherbp.reports.tables import Column
from weatherbp.settings import Format
from weatherbp.text import percent
from weatherbp.variables import RAIN, TEMPERATURE

OVERVIEW_DAYS = {"table": 3, "html": 7}  # So many days fit across a terminal, and across a page.
OVERVIEW_LEADS = 4  # Where there are no days to show, the overview has so many leads, evenly spread.
LEAST_RISK = 0.1  # With smaller chances, the lists of a large network would name nearly every station.


class Risk(NamedTuple):
    """An event's chance on the `day`, which people know by the name `when`. `share` is the chance as they read it."""

    day: date
    when: str
    chance: float
    share: str


class Summary(Struct, frozen=True):
    """All text is in the output's language and units.

    - `issued` is in seconds since 1970.
    - `warnings` are those of the view, and `notes` the same without that on old data.
    - `risks` are by an event's title. Its list is empty where the event is forecast but its chance is small.
    - Stations with the same `layout` share a table, since their `columns` are for the same days.
    - `row_names` are the days of a table by day. An overview has one row for each station, and no such names.
    - `paragraphs` and `footnotes` are those of the bulletin. `chart` is SVG, and `legend` has each label's CSS.
    """

    station: str
    issued: float
    dateline: str
    stale: bool
    urgent: bool
    untrained: bool
    warnings: list[str]
    notes: list[str]
    risks: dict[str, list[Risk]]
    footnotes: list[str]
    layout: str = ""
    columns: list[Column] = []
    row_names: list[str] = []
    paragraphs: list[list[str]] = []
    chart: str = ""
    legend: list[tuple[str, str]] = []


def summarise(view: ForecastView, format: Format, *, daily: bool, untrained: bool) -> Summary:
    """What the format needs of a station. It is `untrained` if the built-in model stands in for one of its own."""
    summary = Summary(
        station=view.station,
        issued=view.time.timestamp(),
        dateline=view.dateline,
        stale=view.issued.stale,
        urgent=view.urgent,
        untrained=untrained,
        warnings=view.warnings,
        notes=view.warnings[int(view.issued.stale) :],
        risks=dict(_risks(view)),
        footnotes=[*_definitions(view, format), *view.credits],
    )
    if format == "table" and daily:
        require_days(view.issued, view.days)
        tables = day_tables(view)
        columns = [column for table in tables for column in table.columns[1:]]
        footnotes = [*tables[-1].notes, *summary.footnotes]
        return structs.replace(
            summary, columns=columns, row_names=list(tables[0].columns[0].cells), footnotes=footnotes
        )
    if format in OVERVIEW_DAYS:
        layout, columns = _overview_row(view, OVERVIEW_DAYS[format])
        summary = structs.replace(summary, layout=layout, columns=columns)
    if format == "text" or (format == "html" and view.has_days):
        paragraphs = [[bulletin.past_sentence(view)], bulletin.coming_lines(view)]
        summary = structs.replace(summary, paragraphs=[lines for lines in paragraphs if any(lines)])
    return _with_chart(summary, view) if format == "html" else summary


def _definitions(view: ForecastView, format: Format) -> list[str]:
    """A table has no ranges to explain."""
    events = [bulletin.definition(view, event) for event in view.events]
    band = [] if format == "table" else [view.words("band", share=view.coverage)]
    return list(filter(None, [*events, bulletin.frost_definition(view), *band]))


def _risks(view: ForecastView) -> Iterator[tuple[str, list[Risk]]]:
    """Frost, heavy rain and the user's events, as far as they are still to come. Old data may leave nothing that is."""
    words = view.words
    today = pd.Timestamp(freshness.clock(), unit="s", tz=view.time.tz).date() if view.issued.stale else date.min
    days = view.days[view.outlook.pending(view.outlook.days)[view.days.index]]
    days = days[days["date"] >= today] if len(days) else days
    if days.empty:
        return

    def notable(chances: list[tuple[date, str, float]]) -> list[Risk]:
        return [
            Risk(day, when, rounded_chance(chance), words.share(chance))
            for day, when, chance in chances
            if chance >= LEAST_RISK and day >= today
        ]

    def by_day(name: str, rows: pd.DataFrame) -> list[tuple[date, str, float]]:
        chances = zip(rows["date"], rows[f"{name}_probability"], strict=True)
        return [(day, bulletin.day_name(view, day), chance) for day, chance in chances]

    if view.has_frost_risk:
        night = view.night
        # Up to the coming morning it is the night that counts, since today's own frost may be long over.
        tonight = [(night.date, bulletin.night_name(view, night), night.frost_probability)] if night else []
        later = days[days["date"] > night.date] if night else days
        yield words(FROST), notable(tonight + by_day(FROST, later))
    if view.has_heavy_rain:
        title = words(HEAVY_RAIN, amount=words.amount(RAIN, view.settings.heavy_rain_at_least))
        yield title, notable(by_day(HEAVY_RAIN, days))
    for event in view.events:
        chances = [(one.date, bulletin.day_name(view, one.date), one.probability) for one in view.prospects(event)]
        yield event.name.replace("_", " "), notable(chances)


def _overview_row(view: ForecastView, most_days: int) -> tuple[str, list[Column]]:
    """The coming night and the first days. A station that has neither temperature nor rain by day gives its leads."""
    words = view.words
    phrases = Phrases(view.settings.language, "network")
    columns = []
    if view.night:
        title = phrases("night") if view.now is None else words("tonight")
        low = words.number(TEMPERATURE, view.night.minimum[0], whole=True)
        columns.append(Column(phrases("low", unit=words.symbol(TEMPERATURE)), [low], title))
        columns.append(Column(phrases("frost_chance"), [percent(view.night.frost_probability)], title))
    for day in view.days[:most_days].to_dict("records"):
        title = words.day(day["date"])
        temperatures = [words.number(TEMPERATURE, day[one], whole=True) for one in reversed(view.day_temperatures)]
        if temperatures:
            columns.append(Column(words.symbol(TEMPERATURE), ["/".join(temperatures)], title))
        if f"{WET}_probability" in day:
            columns.append(Column(phrases("rain_chance"), [percent(day[f"{WET}_probability"])], title))
    if not columns:
        return "", _by_lead(view, phrases)
    first_days = [*view.days["date"][:1], view.night.date if view.night else None]
    return f"{first_days} {columns[0].group}", columns


def _by_lead(view: ForecastView, phrases: Phrases) -> list[Column]:
    """The first variable's median."""
    forecast = view.forecast
    if not forecast.variables:
        return []
    variable = forecast.variables[0]
    title = f"{view.words.heading(variable)} ({view.words.symbol(variable)})".removesuffix(" ()")
    leads = np.unique(np.ceil(len(forecast.leads) * np.arange(1, OVERVIEW_LEADS + 1) / OVERVIEW_LEADS).astype(int)) - 1
    return [
        Column(
            phrases("ahead", lead=phrases.lead(forecast.lead_hours[lead], not view.outlook.daily)),
            [view.words.number(variable, forecast.median[-1, lead, 0])],
            title,
        )
        for lead in leads
    ]


def _with_chart(summary: Summary, view: ForecastView) -> Summary:
    from weatherbp.reports.outputs.meteogram import BRIEF, meteogram
    from weatherbp.reports.painters import PAGE_COLOURS, stroke_css, svg

    figure = meteogram(view, BRIEF, with_heading=False)
    legend = [(label, stroke_css(style)) for label, style in figure.legend]
    return structs.replace(summary, chart=svg(figure._replace(legend=()), PAGE_COLOURS), legend=legend)
