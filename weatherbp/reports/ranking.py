"""Many stations in order of skill, as lines for a terminal and as the files of a report."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from statistics import fmean, median
from typing import Any, Self
from urllib.parse import quote

from weatherbp.errors import WeatherbpError
from weatherbp.reports import export, fill_template
from weatherbp.reports.charts import Axis, Chart, Figure
from weatherbp.reports.language import Phrases
from weatherbp.reports.painters import fluid_svg
from weatherbp.reports.scorecard import PAGE, SUMMARY
from weatherbp.reports.scorecard.drawing import Bar, bar_chart
from weatherbp.reports.scorecard.tables import scored_variables
from weatherbp.reports.tables import Column, Table
from weatherbp.reports.terminal_tables import fitted, shortened, wrapped
from weatherbp.settings import Settings
from weatherbp.text import ABSENT, csv_lines, inert, printable
from weatherbp.variables import VARIABLES
from weatherbp.verification.pairs import main_score

TABLE = "ranking.csv"
STATIONS_PER_FIGURE = 30  # So many rows fit down a printed page.
_UNITLESS_SCORES = ("skill_climatology", "skill_persistence", "coverage")  # These can be averaged over variables.


@dataclass(frozen=True)
class Entry:
    """What a ranking keeps of a station's summary.json. `scores` are by variable, as means over the leads.

    `rival` is the first of the other forecasts that `verify` has compared them with, as that file gives it.
    """

    station: str
    page: str
    command: str
    optimistic: bool
    forecasts: int
    scores: dict[str, dict[str, float | None]]
    rival: dict[str, Any] | None

    @classmethod
    def of(cls, station: str, page: PurePath, summary: bytes) -> Self:
        content = json.loads(summary)
        # The forecasts that are scored come first among the methods, whoever made them.
        scores = {column: next(iter(variable["methods"].values())) for column, variable in content["variables"].items()}
        rival = next(iter(content.get("rivals") or ()), None)
        return cls(
            station, page.as_posix(), content["command"], content["optimistic"], content["forecasts"], scores, rival
        )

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
    settings: Settings

    @classmethod
    def of(cls, name: str, entries: list[Entry], failures: Mapping[str, WeatherbpError], settings: Settings) -> Self:
        scored = {column for entry in entries for column in entry.scores}
        columns = [column for column in VARIABLES if column in scored] + sorted(scored - VARIABLES.keys())
        ranked_on = [column for column in columns if all(column in entry.scores for entry in entries)] or columns

        def order(entry: Entry) -> tuple[float, str]:
            skill = entry.mean(ranked_on)
            return math.inf if math.isnan(skill) else -skill, entry.station

        return cls(name, sorted(entries, key=order), dict(sorted(failures.items())), columns, ranked_on, settings)

    @cached_property
    def words(self) -> Phrases:
        return Phrases(self.settings.language, "ranking")

    def lines(self) -> list[str]:
        """The ranking with as many of the errors as fit a terminal."""
        names, *columns = self._table().columns
        table, *rest = fitted(names._replace(cells=list(map(shortened, names.cells))), [[one] for one in columns])
        caption = " ".join([self._caption(), *([self.words("more_errors")] if rest else [])])
        return [*wrapped([caption]), "", *table.lines(), "", *wrapped([self._verdict()])]

    def files(self) -> export.Files:
        """The content of each file, by its name. ranking.csv and summary.json are always in metric units."""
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
            **export.exported(self._figures(), {"ranking": self._table()}, self.settings),
        }

    def _means(self, score: str) -> list[float]:
        return [entry.mean(self.ranked_on, score) for entry in self.entries]

    def _row(self, rank: int, entry: Entry) -> dict[str, Any]:
        scores = {name: entry.mean(self.ranked_on, name) for name in _UNITLESS_SCORES}
        scores |= {f"{one}_{main_score(one)}": entry.mean([one], main_score(one)) for one in self.columns}
        rounded = {name: None if math.isnan(value) else round(value, 6) for name, value in scores.items()}
        row = {"station": entry.station, "rank": rank, **rounded}
        if self._rival:
            rival = entry.rival or {}
            row |= {"rival": rival.get("rival")} | {
                f"rival_{key}": rival.get(key) for key in ("skill", "beyond_chance")
            }
        return row | {"forecasts": entry.forecasts, "report": entry.page}

    @cached_property
    def _rival(self) -> dict[str, Any] | None:
        return next((entry.rival for entry in self.entries if entry.rival), None)

    def _over_rival(self, entry: Entry) -> str:
        """A station that was compared with another rival, or on another variable, has no figure in this column."""
        rival = entry.rival
        if not (rival and self._rival) or any(rival[key] != self._rival[key] for key in ("rival", "variable")):
            return ABSENT
        skill = math.nan if rival["skill"] is None else rival["skill"]
        return self.words.percent(skill, "+", 1) + ("*" if rival["beyond_chance"] else "")

    def _table(self) -> Table:
        words = self.words
        columns = [
            Column(words("station"), [printable(entry.station) for entry in self.entries]),
            Column(words("rank"), [str(rank + 1) for rank in range(len(self.entries))]),
        ]
        for reference in ("climatology", "persistence"):
            cells = [words.percent(skill, "+", 1) for skill in self._means(f"skill_{reference}")]
            columns.append(Column(words.term("methods", reference), cells, words("skill_over")))
        if self._rival:
            cells = list(map(self._over_rival, self.entries))
            columns.append(Column(words.term("methods", self._rival["rival"]), cells, words("skill_over")))
        columns.append(Column(words("coverage"), [words.percent(coverage) for coverage in self._means("coverage")]))
        for variable in scored_variables(self.columns, self.settings.units, self.settings.language):
            errors = [entry.mean([variable.column], variable.score) / variable.unit.factor for entry in self.entries]
            columns.append(Column(variable.error_label, [variable.format(error) for error in errors], variable.name))
        return Table(columns)

    def _caption(self) -> str:
        words = self.words
        sentences = [words("caption", labels=", ".join(map(words.label, self.ranked_on)))]
        if self._rival:
            rival = words.term("methods", self._rival["rival"])
            sentences.append(words("rival", rival=rival, label=words.label(self._rival["variable"])))
        if self.entries[0].optimistic:
            sentences.append(words("random_folds"))
        return " ".join(sentences)

    def _verdict(self) -> str:
        words = self.words
        skills = [skill for skill in self._means("skill_climatology") if not math.isnan(skill)]
        verdict = words(
            "verdict",
            better=words.number(sum(skill > 0 for skill in skills), ","),
            count=words.number(len(self.entries), ","),
            median=words.percent(median(skills or [math.nan]), "+", 1),
        )
        failed = words("others_failed", count=words.number(len(self.failures), ","))
        return f"{verdict} {failed}" if self.failures else verdict

    def _figures(self) -> dict[str, Figure]:
        """A bar for each station's skill, on one scale in as many figures as it takes."""
        skills = self._means("skill_climatology")
        bars = [
            Bar(shortened(printable(entry.station)), self.words.percent(skill, "+", 1), skill, _colour(skill))
            for entry, skill in zip(self.entries, skills, strict=True)
        ]
        x = Axis.tight([0, skills])
        figures = {}
        for number, first in enumerate(range(0, len(bars), STATIONS_PER_FIGURE), 1):
            chart = bar_chart("", bars[first : first + STATIONS_PER_FIGURE], self.words("skill_axis"), x)
            name = "skill-by-station" if number == 1 else f"skill-by-station-{number}"
            figures[name] = export.print_figure(self.words("title", name=printable(self.name)), [chart])
        return figures

    def _page(self) -> str:
        """The whole table, with a link on each station and a bar beside its rank."""
        from markupsafe import Markup

        skills = self._means("skill_climatology")
        axis = Axis.tight([0, skills])._replace(ticks=())
        bars = []
        for skill in skills:
            chart = Chart("", axis, Axis(0, 1), height=11, top_margin=4)
            chart.bar((0, skill), (0, 1), _colour(skill))
            bars.append(Markup('<div class="bar">{}</div>').format(Markup(fluid_svg(chart))))
        links = [Markup('<a href="{}">{}</a>').format(quote(entry.page), entry.station) for entry in self.entries]
        names, ranks, *others = self._table().columns
        table = Table([names._replace(cells=links), ranks, Column("", bars), *others])
        return fill_template(
            "ranking.html", ranking=self, verdict=self._verdict(), caption=self._caption(), table=table
        )


def _colour(skill: float) -> str:
    return "red" if skill < 0 else "blue"


def _inert_cell(cell: object) -> object:
    return inert(cell) if isinstance(cell, str) else cell
