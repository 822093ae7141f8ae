"""Many stations in order of skill, as lines for a terminal and as the files of a report."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from statistics import fmean, median
from typing import Any, Self
from urllib.parse import quote

from weatherbp.errors import WeatherbpError
from weatherbp.reports import fill_template
from weatherbp.reports.charts import Axis, Chart
from weatherbp.reports.painters import fluid_svg
from weatherbp.reports.scorecard import PAGE, SUMMARY
from weatherbp.reports.scorecard.tables import scored_variables
from weatherbp.reports.tables import Column, Table
from weatherbp.settings import Units
from weatherbp.text import csv_lines, inert, percent
from weatherbp.variables import VARIABLES
from weatherbp.verification.pairs import OURS, main_score

TABLE = "ranking.csv"
_UNITLESS_SCORES = ("skill_climatology", "skill_persistence", "coverage")  # These can be averaged over variables.


@dataclass(frozen=True)
class Entry:
    """What a ranking keeps of a station's summary.json. `scores` are by variable, as means over the leads."""

    station: str
    page: str
    command: str
    optimistic: bool
    forecasts: int
    scores: dict[str, dict[str, float | None]]

    @classmethod
    def of(cls, station: str, page: PurePath, summary: bytes) -> Self:
        content = json.loads(summary)
        scores = {column: variable["methods"][OURS] for column, variable in content["variables"].items()}
        return cls(station, page.as_posix(), content["command"], content["optimistic"], content["forecasts"], scores)

    def mean(self, columns: list[str], score: str = "skill_climatology") -> float:
        """A score's mean over those of the variables that have it, or NaN if none has."""
        values = [self.scores.get(column, {}).get(score) for column in columns]
        return fmean([value for value in values if value is not None] or [math.nan])


@dataclass(frozen=True)
class Ranking:
    """`entries` run from the most skilful. Errors would favour mild climates, so the order is by skill.

    Some variables are easier than others, so a station is `ranked_on` those that every station has, if there are any.
    """

    name: str
    entries: list[Entry]
    failures: dict[str, WeatherbpError]
    columns: list[str]
    ranked_on: list[str]
    units: Units

    @classmethod
    def of(cls, name: str, entries: list[Entry], failures: Mapping[str, WeatherbpError], units: Units) -> Self:
        scored = {column for entry in entries for column in entry.scores}
        columns = [column for column in VARIABLES if column in scored] + sorted(scored - VARIABLES.keys())
        ranked_on = [column for column in columns if all(column in entry.scores for entry in entries)] or columns

        def order(entry: Entry) -> tuple[float, str]:
            skill = entry.mean(ranked_on)
            return math.inf if math.isnan(skill) else -skill, entry.station

        return cls(name, sorted(entries, key=order), dict(sorted(failures.items())), columns, ranked_on, units)

    def lines(self) -> list[str]:
        return [self._caption(), "", *self._table().lines(), "", self._verdict()]

    def files(self) -> dict[str, str]:
        """The text of each file, by its name. Only the page follows the `units` setting."""
        stations = [self._row(rank, entry) for rank, entry in enumerate(self.entries, 1)]
        failed = [
            {"station": name, "exit_code": error.exit_code, "error": str(error)}
            for name, error in self.failures.items()
        ]
        header = [*stations[0], "error"]
        rows = [[_inert_cell(row.get(key)) for key in header] for row in stations + failed]
        summary = {
            "command": self.entries[0].command,
            "network": self.name,
            "optimistic": self.entries[0].optimistic,
            "verdict": self._verdict(),
            "ranked_on": self.ranked_on,
            "stations": stations,
            "failed": failed,
        }
        return {
            TABLE: csv_lines([map(inert, header), *rows]),
            SUMMARY: json.dumps(summary, indent=2, ensure_ascii=False) + "\n",
            PAGE: self._page(),
        }

    def _means(self, score: str) -> list[float]:
        return [entry.mean(self.ranked_on, score) for entry in self.entries]

    def _row(self, rank: int, entry: Entry) -> dict[str, Any]:
        scores = {name: entry.mean(self.ranked_on, name) for name in _UNITLESS_SCORES}
        scores |= {f"{one}_{main_score(one)}": entry.mean([one], main_score(one)) for one in self.columns}
        rounded = {name: None if math.isnan(value) else round(value, 6) for name, value in scores.items()}
        return {"station": entry.station, "rank": rank, **rounded, "forecasts": entry.forecasts, "report": entry.page}

    def _table(self) -> Table:
        columns = [
            Column("station", [entry.station for entry in self.entries]),
            Column("rank", [str(rank + 1) for rank in range(len(self.entries))]),
            Column("skill", [percent(skill, "+", 1) for skill in self._means("skill_climatology")]),
            Column("over persistence", [percent(skill, "+", 1) for skill in self._means("skill_persistence")]),
            Column("coverage", [percent(coverage) for coverage in self._means("coverage")]),
        ]
        for variable in scored_variables(self.columns, self.units):
            errors = [entry.mean([variable.column], variable.score) / variable.unit.factor for entry in self.entries]
            columns.append(Column(variable.error_title, [variable.format(error) for error in errors]))
        return Table(columns)

    def _caption(self) -> str:
        labels = ", ".join(VARIABLES[column].label for column in self.ranked_on)
        warning = " The folds are random, so every figure is optimistic." if self.entries[0].optimistic else ""
        return (
            f"Skill is the share of climatology's error that a station's model removes ({labels}). "
            f"Errors are mean absolute errors unless marked. All are out of sample, and means over the leads.{warning}"
        )

    def _verdict(self) -> str:
        skills = [skill for skill in self._means("skill_climatology") if not math.isnan(skill)]
        failed = f" Another {len(self.failures):,} failed." if self.failures else ""
        return (
            f"{sum(skill > 0 for skill in skills):,} of {len(self.entries):,} stations beat "
            f"climatology, and the median skill is {percent(median(skills or [math.nan]), '+', 1)}.{failed}"
        )

    def _page(self) -> str:
        """The terminal's table, with a link on each station and a bar beside each skill."""
        from markupsafe import Markup

        skills = self._means("skill_climatology")
        axis = Axis.tight([0, skills])._replace(ticks=())
        bars = []
        for skill in skills:
            chart = Chart("", axis, Axis(0, 1), height=11, top_margin=4)
            chart.bar((0, skill), (0, 1), "red" if skill < 0 else "blue")
            bars.append(Markup('<div class="bar">{}</div>').format(Markup(fluid_svg(chart))))
        links = [Markup('<a href="{}">{}</a>').format(quote(entry.page), entry.station) for entry in self.entries]
        _, ranks, skill_cells, *others = self._table().columns
        table = Table([Column("station", links), ranks, skill_cells, Column("", bars), *others])
        return fill_template(
            "ranking.html", ranking=self, verdict=self._verdict(), caption=self._caption(), table=table
        )


def _inert_cell(cell: object) -> object:
    return inert(cell) if isinstance(cell, str) else cell
