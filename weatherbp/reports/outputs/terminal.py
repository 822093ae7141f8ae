"""The forecast as tables of plain text, which read the same in a terminal, in a file or in cron's mail."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from weatherbp.events import FEELS_LIKE
from weatherbp.products.condition import CONDITION
from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, WET
from weatherbp.reports.outputs.bulletin import definition, night_sentence
from weatherbp.reports.outputs.frames import STEP_CHANCE, forecast_csv, require_days
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import NEGLIGIBLE
from weatherbp.reports.tables import Column, Rows, Table, long_table
from weatherbp.reports.terminal_tables import fitted
from weatherbp.text import as_paragraphs, percent
from weatherbp.variables import (
    CLOUD,
    DEWPOINT,
    MAXIMUM,
    MINIMUM,
    PRIMARY,
    RAIN,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

# The terminal shows the first steps and then one every few hours, so that three days fit on a screen.
FIRST_STEPS = 6
LATER_INTERVAL = pd.Timedelta(hours=3)
NOTICEABLE = 1.0  # °C. Feels-like gets a column only if it differs from the temperature by this much.
SCORES_NOTE = [
    "MAE is the model's typical error at that lead, on data left out of training.",
    "Q² is 1 for a perfect forecast, and 0 for one no better than the mean.",
]


def terminal_page(issued: Issued, daily: bool) -> Iterable[bytes]:
    """The `table` format. It is plain text, so it reads the same in a file or in cron's mail."""
    if issued.hindcast:
        return long_table(lambda: _hindcast_rows(issued, daily), text_columns=0)
    view = ForecastView(issued, "en")
    if daily:
        require_days(issued, view.days)
    tables = [*([] if daily else _step_tables(view)), *day_tables(view)]
    paragraphs = [[f"{view.title}. {view.dateline}", *view.warnings], *(table.lines() for table in tables)]
    if view.night:
        paragraphs.append([night_sentence(view)])
    if issued.model.origin is None or not issued.model.skill:
        paragraphs.append(["The model has no scores at this station; 'weatherbp train' makes one that has."])
    elif any("MAE" in table.header for table in tables):
        paragraphs.append(SCORES_NOTE)
    paragraphs.append(view.credits)
    return [as_paragraphs(paragraphs).encode("utf-8", "replace")]


def _hindcast_rows(issued: Issued, daily: bool) -> Iterator[Rows]:
    """A hindcast is too long to read forecast by forecast, so it is shown as the cells of its CSV."""
    for piece in forecast_csv(issued, daily):
        yield list(csv.reader(piece.decode().splitlines()))


def _step_tables(view: ForecastView) -> list[Table]:
    """The air, and then wind, rain and all else. Where steps are days, the tables by day have those."""
    steps = view.steps
    clock = steps["time"].dt.tz_localize(None) - pd.Timedelta(seconds=view.record.origin.delay_seconds)
    on_interval = (clock == clock.dt.floor(LATER_INTERVAL)) | (view.forecast.step >= LATER_INTERVAL)
    rows = steps[on_interval | (steps.index < FIRST_STEPS) | (steps.index == len(steps) - 1)]
    variables = [column for column in view.forecast.variables if column not in (MINIMUM, MAXIMUM)]
    if view.outlook.daily:
        variables = [column for column in variables if column not in view.day_others]

    def columns_of(column: str) -> list[Column]:
        # Beside the scores there is room only for the band of the first variable, and for that of the wind.
        with_band = column in (variables[0], WIND_SPEED) or not view.held_out_scores
        return _variable_columns(view, rows, column, with_band=with_band, with_scores=True)

    air = [columns_of(column) for column in variables if column in PRIMARY]
    if DEWPOINT in rows and DEWPOINT not in variables:
        air.append(_variable_columns(view, rows, DEWPOINT, title="Dew"))
    if FEELS_LIKE in rows and (rows[FEELS_LIKE] - rows[TEMPERATURE]).abs().max() >= NOTICEABLE:
        air.append(_variable_columns(view, rows, FEELS_LIKE, title="Feels"))
    others = [columns_of(column) for column in variables if column in (WIND_SPEED, WIND_GUST)]
    if not view.outlook.daily:
        others += [_direction_columns(view, rows), _rain_columns(view, rows, STEP_CHANCE), _sky_columns(view, rows)]
    others += [columns_of(column) for column in variables if column not in (*PRIMARY, WIND_SPEED, WIND_GUST)]

    days = [view.words.day(time) for time in rows["time"]]
    names = Column("", days if view.outlook.daily else [f"{time:%H:%M}" for time in rows["time"]])
    subheadings = {} if view.outlook.daily else {days.index(day): day for day in days}
    return [replace(table, subheadings=subheadings) for table in fitted(names, air + others)]


def day_tables(view: ForecastView, *, with_frost: bool = True) -> list[Table]:
    """The days, in as many tables as they need. The notes are under the last."""
    words = view.words
    days = view.days
    if days.empty:
        return []
    names = Column(
        "", [words.day(day) + ("" if whole else "*") for day, whole in days[["date", "complete"]].to_numpy()]
    )
    groups = [_day_columns(view, column) for column in view.day_temperatures]
    if with_frost and f"{FROST}_probability" in days:
        groups.append([Column("%", _percentages(days[f"{FROST}_probability"]), words(FROST))])
    groups.append(_rain_columns(view, days, f"{WET}_probability"))
    for variable, columns in view.day_others.items():
        groups += [_day_columns(view, column) for column in columns]
        groups += [_direction_columns(view, days)] if variable == WIND_SPEED else []
    groups += [[] if WIND_SPEED in view.day_others else _direction_columns(view, days), _sky_columns(view, days)]
    for event in view.events:
        likely_enough = days[f"{event.name}_probability"] >= NEGLIGIBLE
        times = zip(days[f"{event.name}_start"].where(likely_enough), days["date"], strict=True)
        starts = [words.start(time, day, view.record.step) for time, day in times]
        chances = Column("%", _percentages(days[f"{event.name}_probability"]), event.name)
        groups.append([chances, Column(words("from"), starts, event.name)] if any(starts) else [chances])
    notes = [definition(view, event) for event in view.events]
    if not days["complete"].all():
        notes.append(f"* {words('incomplete')}")
    tables = fitted(names, groups)
    return [*tables[:-1], *(replace(table, notes=notes) for table in tables[-1:])]


def _day_columns(view: ForecastView, column: str) -> list[Column]:
    return _variable_columns(view, view.days, column, with_band=True, with_scores=view.outlook.daily)


def _variable_columns(
    view: ForecastView,
    rows: pd.DataFrame,
    column: str,
    *,
    with_band: bool = False,
    with_scores: bool = False,
    title: str = "",
) -> list[Column]:
    """A variable's value, and the model's held-out scores if it has any. For those, `rows` is indexed by lead."""
    words = view.words
    cells = {words.symbol(column): [words.number(column, value) for value in rows[column]]}
    if with_band:
        band = rows[view.with_band(column)].to_numpy()
        cells[words("interval", share=view.coverage)] = [words.range(column, low, high) for _, low, high in band]
    if with_scores and column in view.held_out_scores:
        scores = view.held_out_scores[column]
        cells["MAE"] = [words.number(column, mae, difference=True) for mae in scores["mae"][rows.index]]
        cells["Q²"] = [words.decimal(q2, 2) for q2 in scores["q2"][rows.index]]
    return [Column(header, values, title or words.heading(column)) for header, values in cells.items()]


def _rain_columns(view: ForecastView, rows: pd.DataFrame, chance: str) -> list[Column]:
    """As far as the rows have them: the chance, the expected amount with its band, and the chance of heavy rain."""
    words = view.words
    title = words(WET)
    columns = [Column("%", _percentages(rows[chance]), title)] if chance in rows else []
    if RAIN in rows:
        columns += _variable_columns(view, rows, RAIN, with_band=view.with_band(RAIN)[-1] in rows, title=title)
    if f"{HEAVY_RAIN}_probability" in rows and view.has_heavy_rain:
        header = f"% ≥ {words.amount(RAIN, view.settings.heavy_rain_at_least)}"
        columns.append(Column(header, _percentages(rows[f"{HEAVY_RAIN}_probability"]), title))
    return columns


def _direction_columns(view: ForecastView, rows: pd.DataFrame) -> list[Column]:
    if WIND_DIRECTION not in rows:
        return []
    return [Column(view.words("from"), list(map(view.words.compass, rows[WIND_DIRECTION])), view.words("wind"))]


def _sky_columns(view: ForecastView, rows: pd.DataFrame) -> list[Column]:
    """The cloud that has no band of its own, and the condition where any row has one."""
    words = view.words
    has_band = view.with_band(CLOUD)[-1] in rows
    columns = _variable_columns(view, rows, CLOUD) if CLOUD in rows and not has_band else []
    conditions = [words.condition(name) for name in rows.get(CONDITION, ())]
    return [*columns, Column("", conditions, words("weather"))] if any(conditions) else columns


def _percentages(chances: pd.Series) -> list[str]:
    return [percent(chance).rstrip("%") for chance in chances]
