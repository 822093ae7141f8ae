"""Forecasts in every format."""

from collections.abc import Callable, Iterable
from pathlib import Path

from weatherbp.errors import UsageError
from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs.bulletin import bulletin
from weatherbp.reports.outputs.documents import forecast_json, home_assistant_json
from weatherbp.reports.outputs.frames import forecast_csv, forecast_frame
from weatherbp.reports.outputs.meteogram import meteogram
from weatherbp.reports.outputs.pages import html_page, terminal_page
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.painters import picture
from weatherbp.settings import Format

__all__ = ["forecast_frame", "format_for", "render"]

EXTENSIONS: dict[str, Format] = {
    ".csv": "csv",
    ".json": "json",
    ".txt": "text",
    ".png": "png",
    ".svg": "svg",
    ".html": "html",
    ".htm": "html",
}
# These formats have rows, by step or by day. They can hold a hindcast, so they are written in pieces.
_ROW_WRITERS: dict[Format, Callable[[Issued, bool], Iterable[bytes]]] = {
    "csv": forecast_csv,
    "json": forecast_json,
    "table": terminal_page,
}
# These formats show one forecast.
_VIEW_WRITERS: dict[Format, Callable[[ForecastView], str | bytes]] = {
    "text": bulletin,
    "home-assistant": home_assistant_json,
    "png": lambda view: picture(meteogram(view), "png"),
    "svg": lambda view: picture(meteogram(view), "svg"),
    "html": html_page,
}


def format_for(path: str | Path) -> Format:
    """The format that a file's extension names."""
    extension = Path(path).suffix.lower()
    if extension in EXTENSIONS:
        return EXTENSIONS[extension]
    raise UsageError(f"The name {path} does not say its format; end it in {', '.join(EXTENSIONS)}, or give --format.")


def render(issued: Issued, format: Format, *, daily: bool = False) -> Iterable[bytes]:
    """The content of an output, in pieces. `daily` gives a row for each day where there are rows. Text is UTF-8."""
    if format in _ROW_WRITERS:
        return _ROW_WRITERS[format](issued, daily)
    if len(issued.forecast) > 1:
        raise UsageError(f"The {format} format shows one forecast; use --at, or write a hindcast as csv or json.")
    content = _VIEW_WRITERS[format](ForecastView(issued))
    return [content.encode("utf-8", "replace") if isinstance(content, str) else content]
