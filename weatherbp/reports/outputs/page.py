"""The forecast as a web page."""

from weatherbp.reports import fill_template
from weatherbp.reports.outputs.bulletin import night_sentence, past_sentence
from weatherbp.reports.outputs.meteogram import meteogram
from weatherbp.reports.outputs.terminal import day_tables
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.painters import PAGE_COLOURS, svg


def html_page(view: ForecastView) -> str:
    """One page that needs no other file."""
    return fill_template(
        "forecast.html",
        view=view,
        night=night_sentence(view),
        past=past_sentence(view),
        meteogram=svg(meteogram(view, with_heading=False), PAGE_COLOURS),
        tables=day_tables(view),
    )
