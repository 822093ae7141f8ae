"""A report's figures and tables as files of their own, and the writing of a report's folder.

They go in the folders `figures` and `tables`. Each of those has a list of the files that weatherbp put there. So the
next report can remove what it does not write again, and leave the user's own files alone.
"""

import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from weatherbp.files import replacing, write_text, writing
from weatherbp.reports.charts import Chart, Figure, Font, Style
from weatherbp.reports.language import Phrases
from weatherbp.reports.painters import picture
from weatherbp.reports.tables import Table
from weatherbp.settings import Settings
from weatherbp.stations.names import fold
from weatherbp.text import ABSENT, csv_lines, inert

FIGURES = "figures"
TABLES = "tables"
LIST = ".weatherbp-files"
PRINT_DPI = 300  # the usual demand of printers and journals
FIGURE_WIDTH = 630  # At 100 pixels to the inch this is 16 cm, the text width of an A4 page with margins of 2.5 cm.
_HEADING_FONT = Font(15, "ink", bold=True)
_LONGEST_NAME = 80  # This keeps a whole path well within the 260 characters that Windows allows.

T = TypeVar("T")
Files = Mapping[str, str | bytes]  # the content of each file, by its path within the report's folder


def print_figure(
    title: str, charts: Sequence[Chart], legend: Sequence[tuple[str, Style]] = (), width: float = FIGURE_WIDTH
) -> Figure:
    """Charts as a figure that stands alone on a printed page."""
    room = int((width - 30) / (1.15 * _HEADING_FONT.width_of("x")))  # Bold letters are wider.
    heading = [(line, _HEADING_FONT) for line in textwrap.wrap(title, room, max_lines=3, placeholder="…")]
    framed = [
        replace(chart, top_margin=chart.top_margin + 6, right_margin=chart.right_margin + 10, axis_lines=chart.grid)
        for chart in charts
    ]
    return Figure(framed, width, title, heading, legend)


def exported(figures: Mapping[str, Figure], tables: Mapping[str, Table], settings: Settings) -> dict[str, bytes]:
    """Each figure in each format of the `figures` setting, and each table as CSV. Without a format there are none.

    The keys, such as `error-by-lead-temperature_c`, become the files' names, and may hold a user's text.
    """
    if not settings.figures:
        return {}
    words = Phrases(settings.language)
    files = {}
    for name, figure in by_file_name(figures).items():
        marked = figure._replace(charts=[words.chart(chart) for chart in figure.charts])
        for format in dict.fromkeys(settings.figures):
            files[f"{FIGURES}/{name}.{format}"] = picture(marked, format, PRINT_DPI)
    for name, table in by_file_name(tables).items():
        # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
        files[f"{TABLES}/{name}.csv"] = _csv(table, words).encode("utf-8-sig", "replace")
    return files


def write_files(folder: str | Path, files: Files) -> None:
    """Write a report, and remove the figures and tables of an earlier one that are not among its `files`."""
    for name, content in files.items():
        if Path(name).parent.name not in (FIGURES, TABLES):
            _write(Path(folder, name), content)
    for part in (FIGURES, TABLES):
        own = {Path(name).name: content for name, content in files.items() if Path(name).parent.name == part}
        _replace_listed(Path(folder, part), own)


def saved_files(folder: Path) -> list[Path]:
    """The figures and tables that a report left in its folder."""
    return [path for part in (FIGURES, TABLES) for path in _listed(folder / part)]


def _listed(folder: Path) -> list[Path]:
    """The files that are both in the folder and on its list."""
    with suppress(OSError):
        names = (folder / LIST).read_text("utf-8", "replace").split()
        return sorted(path for path in folder.iterdir() if path.name in names)
    return []


def _replace_listed(folder: Path, files: Files) -> None:
    with writing(folder):
        for path in _listed(folder):
            if path.name not in files:
                path.unlink()
        if files:
            # The list is written first, so that a run that is killed leaves no file that is not on it.
            write_text(folder / LIST, "".join(f"{name}\n" for name in files))
            for name, content in files.items():
                _write(folder / name, content)
        elif os.path.lexists(folder / LIST):
            (folder / LIST).unlink()
            with suppress(OSError):  # It stays if the user has files in it.
                folder.rmdir()


def _write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)


def by_file_name(items: Mapping[str, T]) -> dict[str, T]:
    """The items under distinct names of small ASCII letters, digits, - and _, which any system and LaTeX accept."""
    named: dict[str, T] = {}
    for key, item in items.items():
        stem = "-".join(re.findall(r"\w+", fold(key).lower()))[:_LONGEST_NAME] or "unnamed"
        name = stem
        copies = 1
        while name in named:
            copies += 1
            name = f"{stem}-{copies}"
        named[name] = item
    return named


def _csv(table: Table, words: Phrases) -> str:
    """One row of headers, each after its group's title. Numbers have a decimal point in every language."""

    def cell(text: str) -> str:
        return "" if text == ABSENT else words.plain_number(text) or inert(text)

    header = [inert(": ".join(filter(None, (column.group, column.header)))) for column in table.columns]
    names = table.text_columns
    return csv_lines([header, *([*map(inert, row[:names]), *map(cell, row[names:])] for row in table.rows)])
