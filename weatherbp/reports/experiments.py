"""What the reports of `compare` and `tune` share: sections of charts and tables, as a page and as files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from weatherbp.reports import export, fill_template
from weatherbp.reports.charts import Figure, Font
from weatherbp.reports.language import Phrases
from weatherbp.reports.records import describe_with_notices
from weatherbp.reports.scorecard import PAGE
from weatherbp.reports.scorecard.section import Section
from weatherbp.reports.scorecard.tables import ScoredVariable
from weatherbp.reports.tables import Table
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.text import inert
from weatherbp.variables import OWN_UNIT


class Part(NamedTuple):
    """A section's charts with its tables, which are by the names of their files. `folded` tables open on a click."""

    section: Section
    tables: Mapping[str, Table] = {}
    folded: bool = False


@dataclass(frozen=True)
class Report:
    """`kind` says what sort of report it is. `frames` become CSV files, by their names.

    A `footnote` goes on each figure, which must be understood without the page.
    """

    kind: str
    record: Record
    settings: Settings
    words: Phrases
    verdicts: list[str]
    design: str
    notices: list[str]
    parts: list[Part]
    frames: dict[str, pd.DataFrame]
    footnote: str = ""
    optimistic: bool = False

    def figures(self) -> dict[str, Figure]:
        """Each chart as a figure that stands alone, by the name of its file."""
        sections = [part.section._replace(title=self.marked(part.section.title)) for part in self.parts]
        figures = {name: figure for section in sections for name, figure in section.figures().items()}
        if self.footnote:
            figures = {
                name: one._replace(heading=[*one.heading, (self.footnote, Font())]) for name, one in figures.items()
            }
        return export.by_file_name(figures)

    def files(self) -> export.Files:
        data = describe_with_notices(self.record, self.words.language)
        page = fill_template("experiment.html", report=self, words=self.words, data=data)
        tables = {name: table for part in self.parts for name, table in part.tables.items()}
        files: dict[str, str | bytes] = {name: _csv(frame) for name, frame in self.frames.items()}
        return files | {PAGE: page} | export.exported(self.figures(), tables, self.settings)

    def marked(self, title: str) -> str:
        """A title that says so where random folds flatter the scores."""
        return self.words("random_title", title=title) if self.optimistic else title


def error_text(metric: float, variable: ScoredVariable, sign: str = "") -> str:
    """An error in the variable's unit, with two decimals more than a reading has, since rivals are often close."""
    digits = "#.4g" if variable.unit is OWN_UNIT else f".{variable.unit.decimals + 2}f"
    words = variable.words
    return words.number(metric / variable.unit.factor, f"{sign}z{digits}").removesuffix(words("decimal"))


def _csv(frame: pd.DataFrame) -> str:
    """Numbers have six figures, and no text is left that a spreadsheet would take for a formula."""

    def cell(value: object) -> object:
        return f"{value:.6g}" if isinstance(value, float) else inert(value) if isinstance(value, str) else value

    mixed = {name: frame[name].map(cell, na_action="ignore") for name in frame.select_dtypes(["object", "string"])}
    plain = frame.assign(**mixed).rename(columns=inert)
    return plain.to_csv(index=False, lineterminator="\n", float_format="%.6g")
