"""The forecast as tables of plain text, which read the same in a terminal, in a file or in cron's mail."""

import csv
from collections.abc import Iterable, Iterator

import pandas as pd

from weatherbp.events import FEELS_LIKE
from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import FROST, WET
from weatherbp.reports.outputs.bulletin import night_sentence
from weatherbp.reports.outputs.frames import forecast_csv, require_days
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.tables import Column, Rows, Table, long_table
from weatherbp.text import capitalised, percent
from weatherbp.variables import DEWPOINT, MAXIMUM, MINIMUM, TEMPERATURE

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
    tables = [table for table in (None if daily else _step_table(view), day_table(view)) if table]
    paragraphs = [[f"{view.title}. {view.dateline}", *view.warnings], *(table.lines() for table in tables)]
    if view.night:
        paragraphs.append([night_sentence(view)])
    if not view.held_out_scores:
        paragraphs.append(["The model has no scores at this station; 'weatherbp train' makes one that has."])
    elif any("MAE" in table.header for table in tables):
        paragraphs.append(SCORES_NOTE)
    paragraphs.append(view.credits)
    text = "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"
    return [text.encode("utf-8", "replace")]


def _hindcast_rows(issued: Issued, daily: bool) -> Iterator[Rows]:
    """A hindcast is too long to read forecast by forecast, so it is shown as the cells of its CSV."""
    for piece in forecast_csv(issued, daily):
        yield list(csv.reader(piece.decode().splitlines()))


def _step_table(view: ForecastView) -> Table | None:
    steps = view.steps
    clock = steps["time"].dt.tz_localize(None) - pd.Timedelta(seconds=view.record.origin.delay_seconds)
    on_interval = (clock == clock.dt.floor(LATER_INTERVAL)) | (view.forecast.step >= LATER_INTERVAL)
    rows = steps[on_interval | (steps.index < FIRST_STEPS) | (steps.index == len(steps) - 1)]
    variables = [column for column in view.forecast.variables if column not in (MINIMUM, MAXIMUM)]
    if not variables:
        return None

    days = [view.words.day(time) for time in rows["time"]]
    columns = [Column("", days if view.outlook.daily else [f"{time:%H:%M}" for time in rows["time"]])]
    for column in variables:
        # Beside the scores there is room only for the first variable's band.
        columns += _variable_columns(view, rows, column, with_band=column == variables[0] or not view.held_out_scores)
    if DEWPOINT in rows:
        columns += _variable_columns(view, rows, DEWPOINT, title="Dew")
        if (rows[FEELS_LIKE] - rows[TEMPERATURE]).abs().max() >= NOTICEABLE:
            columns += _variable_columns(view, rows, FEELS_LIKE, title="Feels")
    return Table(columns, subheadings={} if view.outlook.daily else {days.index(day): day for day in days})


def day_table(view: ForecastView) -> Table | None:
    words = view.words
    days = view.days
    names = [words.day(day.date) + ("" if day.complete else "*") for day in days.itertuples()]
    columns = [Column("", names)]
    for column in view.day_temperatures:
        columns += _variable_columns(view, days, column, with_band=True)
    events = [event for event in view.settings.events if f"{event.name}_probability" in days]
    titles = {FROST: words(FROST), WET: words(WET)} | {event.name: event.name for event in events}
    for name, title in titles.items():
        if f"{name}_probability" in days:
            columns.append(Column("%", [percent(chance).rstrip("%") for chance in days[f"{name}_probability"]], title))
    notes = [f"{event.name}: {words.event(event)}." for event in events]
    if not days["complete"].all():
        notes.append(f"* {words('incomplete')}")
    return Table(columns, notes=notes) if names and len(columns) > 1 else None


def _variable_columns(
    view: ForecastView, rows: pd.DataFrame, column: str, *, with_band: bool = False, title: str = ""
) -> list[Column]:
    """A variable's median, and the model's held-out scores if it has any. For those, `rows` is indexed by lead."""
    words = view.words
    cells = {words.symbol(column): [words.number(column, value) for value in rows[column]]}
    if with_band:
        band = rows[view.with_band(column)].to_numpy()
        cells[words("interval", share=view.coverage)] = [words.range(column, low, high) for _, low, high in band]
    if column in view.held_out_scores:
        scores = view.held_out_scores[column]
        cells["MAE"] = [words.number(column, mae, difference=True) for mae in scores["mae"][rows.index]]
        cells["Q²"] = [words.decimal(q2, 2) for q2 in scores["q2"][rows.index]]
    return [Column(header, values, title or capitalised(words.label(column))) for header, values in cells.items()]
