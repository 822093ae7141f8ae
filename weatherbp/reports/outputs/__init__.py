"""Forecasts in every format. A writer is named by its module and function, and imported only when it is used."""

from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name

from weatherbp.errors import UsageError
from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs.frames import forecast_frame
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
_ROW_WRITERS: dict[Format, str] = {
    "csv": "frames:forecast_csv",
    "json": "documents:forecast_json",
    "table": "terminal:terminal_page",
}
# These formats show one forecast, from a `ForecastView`.
_VIEW_WRITERS: dict[Format, str] = {
    "text": "bulletin:bulletin",
    "home-assistant": "home_assistant:home_assistant_json",
    "png": "meteogram:png",
    "svg": "meteogram:svg",
    "html": "page:html_page",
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
        return resolve_name(f"{__name__}.{_ROW_WRITERS[format]}")(issued, daily)
    if len(issued.forecast) > 1:
        raise UsageError(f"The {format} format shows one forecast; use --at, or write a hindcast as csv or json.")
    from weatherbp.reports.outputs.view import ForecastView

    content = resolve_name(f"{__name__}.{_VIEW_WRITERS[format]}")(ForecastView(issued))
    return [content.encode("utf-8", "replace") if isinstance(content, str) else content]
