"""Forecasts in every format. A format's module is imported only when it is asked for."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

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
# The module and function that write each format, from the forecasts and whether they are wanted by day.
# They give text, bytes, or pieces of bytes where a hindcast could be long.
_WRITERS: dict[Format, tuple[str, str]] = {
    "csv": ("delimited", "csv"),
    "json": ("document", "document"),
    "table": ("table", "table"),
    "text": ("bulletin", "bulletin"),
    "home-assistant": ("home_assistant", "home_assistant"),
    "png": ("meteogram", "png"),
    "svg": ("meteogram", "svg"),
    "html": ("page", "page"),
}
_FOR_MANY = ("csv", "json", "table")


def format_for(path: str | Path) -> Format:
    """The format that a file's extension names."""
    if form := EXTENSIONS.get(Path(path).suffix.lower()):
        return form
    raise UsageError(f"The name {path} does not say its format; end it in {', '.join(EXTENSIONS)}, or give --format.")


def render(issued: Issued, format: Format, *, daily: bool = False) -> Iterable[bytes]:
    """The content of an output, in pieces. `daily` gives a row for each day where there are rows; text is UTF-8."""
    if len(issued.forecast) > 1 and format not in _FOR_MANY:
        raise UsageError(f"The {format} format shows one forecast; use --at, or write a hindcast as csv or json.")
    module, name = _WRITERS[format]
    content = getattr(import_module(f"{__name__}.{module}"), name)(issued, daily)
    if isinstance(content, str):
        content = content.encode("utf-8", "replace")
    return [content] if isinstance(content, bytes) else content
