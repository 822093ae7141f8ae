"""A network's stations in order of skill, as lines for a terminal and as the files of a report."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from statistics import fmean, median
from typing import Any, Self
from urllib.parse import quote

from weatherbp.errors import WeatherbpError
from weatherbp.reports.scorecard.contents import PAGE, SUMMARY
from weatherbp.reports.scorecard.measures import measures
from weatherbp.reports.templates import fill
from weatherbp.settings import Units
from weatherbp.text import aligned, csv_lines, inert, percent
from weatherbp.variables import VARIABLES

TABLE = "ranking.csv"
_FIGURES = ("mae", "skill_climatology", "skill_persistence", "coverage")


@dataclass(frozen=True)
class Entry:
    """The little that a ranking keeps of a station's summary. `scores` are by variable, as means over the leads."""

    station: str
    page: str
    command: str
    optimistic: bool
    forecasts: int
    scores: dict[str, dict[str, float | None]]

    @classmethod
    def of(cls, station: str, page: PurePath, summary: bytes) -> Self:
        whole = json.loads(summary)
        scores = {
            column: {name: own["methods"]["weatherbp"].get(name) for name in _FIGURES}
            for column, own in whole["variables"].items()
        }
        return cls(station, page.as_posix(), whole["command"], whole["optimistic"], whole["forecasts"], scores)

    def score(self, column: str, name: str) -> float:
        value = self.scores.get(column, {}).get(name)
        return math.nan if value is None else value

    def mean(self, columns: list[str], name: str = "skill_climatology") -> float:
        known = [value for column in columns if not math.isnan(value := self.score(column, name))]
        return fmean(known) if known else math.nan


@dataclass(frozen=True)
class Ranking:
    """`entries` run from the most skilful. Errors would favour mild climates, so the order is by skill.

    Some variables are easier than others, so skill is the mean over `basis`: those that every station has, if any.
    """

    name: str
    entries: list[Entry]
    failures: dict[str, WeatherbpError]
    columns: list[str]
    basis: list[str]
    units: Units

    @classmethod
    def of(cls, name: str, entries: list[Entry], failures: Mapping[str, WeatherbpError], units: Units) -> Self:
        columns = [column for column in VARIABLES if any(column in entry.scores for entry in entries)]
        basis = [column for column in columns if all(column in entry.scores for entry in entries)] or columns

        def place(entry: Entry) -> tuple[float, str]:
            return math.inf if math.isnan(skill := entry.mean(basis)) else -skill, entry.station

        return cls(name, sorted(entries, key=place), dict(sorted(failures.items())), columns, basis, units)

    def lines(self) -> list[str]:
        return [self._caption(), "", *aligned(self._cells()), "", self._verdict()]

    def files(self) -> dict[str, str]:
        """The text of each file, by its name. Only the page follows the `units` setting."""
        stations = [self._record(rank, entry) for rank, entry in enumerate(self.entries, 1)]
        failed = [
            {"station": name, "exit_code": error.exit_code, "error": str(error)}
            for name, error in self.failures.items()
        ]
        header = [*stations[0], "error"]
        rows = [
            [inert(cell) if isinstance(cell := row.get(key), str) else cell for key in header]
            for row in (*stations, *failed)
        ]
        first = self.entries[0]
        summary = {"command": first.command, "network": self.name, "optimistic": first.optimistic}
        summary |= {"verdict": self._verdict(), "ranked_on": self.basis, "stations": stations, "failed": failed}
        return {
            TABLE: csv_lines([header, *rows]),
            SUMMARY: json.dumps(summary, indent=2, ensure_ascii=False) + "\n",
            PAGE: self._page(),
        }

    def _record(self, rank: int, entry: Entry) -> dict[str, Any]:
        figures = {name: entry.mean(self.basis, name) for name in _FIGURES[1:]}
        figures |= {f"{column}_mae": entry.score(column, "mae") for column in self.columns}
        known = {name: None if math.isnan(value) else round(value, 6) for name, value in figures.items()}
        return {"station": entry.station, "rank": rank, **known, "forecasts": entry.forecasts, "report": entry.page}

    def _cells(self) -> list[list[str]]:
        shown = measures(self.columns, self.units)
        header = ["station", "rank", "skill", "over persistence", "in band", *(measure.title for measure in shown)]
        return [header] + [
            [
                entry.station,
                str(rank),
                *(percent(entry.mean(self.basis, name), "+", 1) for name in _FIGURES[1:3]),
                percent(entry.mean(self.basis, "coverage")),
                *(measure.cell(entry.score(measure.column, "mae") / measure.unit.factor) for measure in shown),
            ]
            for rank, entry in enumerate(self.entries, 1)
        ]

    def _caption(self) -> str:
        labels = ", ".join(VARIABLES[column].label for column in self.basis)
        warning = " The folds are random, so every figure is optimistic." if self.entries[0].optimistic else ""
        return (
            f"Skill is the share of climatology's error that a station's model removes ({labels}). "
            f"Errors are mean absolute errors. All are out of sample, and means over the leads.{warning}"
        )

    def _verdict(self) -> str:
        skills = [skill for entry in self.entries if not math.isnan(skill := entry.mean(self.basis))]
        failed = f" Another {len(self.failures):,} failed." if self.failures else ""
        return (
            f"{sum(skill > 0 for skill in skills):,} of {len(self.entries):,} stations beat "
            f"climatology, and the median skill is {percent(median(skills or [math.nan]), '+', 1)}.{failed}"
        )

    def _page(self) -> str:
        header, *rows = self._cells()
        skills = [0 if math.isnan(skill := entry.mean(self.basis)) else skill for entry in self.entries]
        low, high = min(0, *skills), max(1e-9, *skills)
        bars = [[round(100 * part / (high - low), 1) for part in (min(one, 0) - low, abs(one))] for one in skills]
        return fill(
            "ranking.html",
            ranking=self,
            verdict=self._verdict(),
            caption=self._caption(),
            header=header,
            rows=zip(rows, [quote(entry.page) for entry in self.entries], bars, strict=True),
        )
