"""What a comparison found, as text and as a report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, cycle
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.models.rain import chosen_method
from weatherbp.reports.charts import Axis, Chart, Font, Style, Text
from weatherbp.reports.experiments import Part, Report, error_text
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard import PAIRS, SCORES, pairs_frame
from weatherbp.reports.scorecard.drawing import Bar, Leads, bar_chart, method_style, row_chart
from weatherbp.reports.scorecard.section import LANDSCAPE, Legend, Section
from weatherbp.reports.scorecard.tables import ScoredVariable, scored_variables, shown_leads
from weatherbp.reports.tables import Column, Table
from weatherbp.reports.terminal_tables import wrapped
from weatherbp.text import ABSENT
from weatherbp.variables import RAIN, WIND_DIRECTION
from weatherbp.verification import scores
from weatherbp.verification.comparison import Comparison
from weatherbp.verification.entries import as_pairs, model_changes
from weatherbp.verification.pairs import BASELINES, OURS
from weatherbp.verification.significance import LEVEL

RANKING = "comparison.csv"
DIFFERENCES = "differences.csv"
NAMES = (RANKING, DIFFERENCES, SCORES, PAIRS)
LONGEST_LABEL = 26  # A ranking then fits the terminal's width.
LEAST_P = 0.001  # A smaller p-value is given as below this, since the test is only approximate so far out.
# Colours and dashes repeat after different numbers of entries, so that lines also differ in black and white.
ENTRY_COLOURS = ("blue", "red", "green", "violet", "teal", "pink", "ink")
ENTRY_DASHES = ((), (9, 4), (9, 4, 1, 4))


@dataclass(frozen=True)
class _Ranking:
    """One variable's rows of `Comparison.table` for one score, from best to worst."""

    variable: ScoredVariable
    score: str
    rows: pd.DataFrame
    words: Phrases

    @property
    def is_chance(self) -> bool:
        return self.score == "brier"

    @property
    def key(self) -> str:
        """What the names of its files end in."""
        return "rain-chance" if self.is_chance else self.variable.column

    @property
    def name(self) -> str:
        return self.words("wet_chance") if self.is_chance else self.variable.name

    @property
    def title(self) -> str:
        return self.name if self.is_chance else self.variable.title

    @property
    def score_name(self) -> str:
        return "Brier" if self.is_chance else self.score.upper()

    @property
    def factor(self) -> float:
        """What a score is divided by to be in the unit shown."""
        return 1 if self.is_chance else self.variable.unit.factor

    def text(self, metric: float, sign: str = "") -> str:
        if self.is_chance:
            return self.words.number(metric, f"{sign}z.4f")
        return error_text(metric, self.variable, sign)


class _Writer:
    """The sentences, tables and charts of one comparison, in the language and the units of its settings."""

    def __init__(self, comparison: Comparison) -> None:
        settings = comparison.settings
        self.comparison = comparison
        self.results = comparison.results
        self.pairs = comparison.pairs
        self.words = Phrases(settings.language, "scorecard", "comparison")
        self.entries = {label: result for label, result in self.results.items() if label not in BASELINES}
        self.any_builtin = any(result.builtin for result in self.entries.values())
        variables = scored_variables(self.pairs.variables, settings.units, settings.language)
        by_column = {variable.column: variable for variable in variables}
        self.rankings = [
            _Ranking(by_column[column], score, rows, self.words)
            for (column, score), rows in comparison.table.groupby(["variable", "score"], sort=False)
        ]
        lines = zip(self.entries, cycle(ENTRY_COLOURS), cycle(ENTRY_DASHES), strict=False)
        self.styles = {label: Style(colour, 2, dashes) for label, colour, dashes in lines}
        self.styles |= {name: method_style(name) for name in BASELINES}

    def name(self, label: str) -> str:
        """An entry keeps the name that the user gave it. A star marks the built-in model's help."""
        if label in BASELINES:
            return self.words.term("methods", label)
        return f"{label} *" if self.results[label].builtin else label

    def short_name(self, label: str) -> str:
        """A long name is cut in the middle, and numbered as in the table of entries."""
        name = self.name(label)
        if len(name) <= LONGEST_LABEL:
            return name
        number = f"{list(self.results).index(label) + 1}: "
        tail = LONGEST_LABEL // 2
        return f"{number}{name[: LONGEST_LABEL - tail - len(number) - 1]}…{name[-tail:]}"

    def p_text(self, p: float) -> str:
        return f"<{self.words.number(LEAST_P, 'g')}" if p < LEAST_P else self.words.number(p, ".3f")

    def seconds_text(self, seconds: float) -> str:
        return self.words.number(seconds, ".2f" if seconds < 10 else ".1f")

    def leads_text(self) -> str:
        hours = self.pairs.lead_hours
        if self.comparison.lead is None and len(hours) > 1:
            return self.words("all_leads", lead=self.words.lead(hours[-1], self.pairs.hourly))
        return self.words("one_lead", lead=self.words.lead(hours[self.comparison.lead or 0], self.pairs.hourly))

    def design(self) -> str:
        crossval = self.comparison.settings.crossval
        return self.words(
            "design",
            folds=crossval.folds,
            scheme=self.words.term("fold_schemes", crossval.scheme),
            count=self.words.number(len(self.pairs.rows), ","),
            first=self.words.date(self.pairs.issued[0]),
            last=self.words.date(self.pairs.issued[-1]),
        )

    def notices(self) -> Iterator[str]:
        comparison = self.comparison
        words = self.words
        for label, reason in comparison.failures.items():
            yield words("failed", entry=label, reason=reason)
        if comparison.settings.crossval.scheme == "random":
            yield words("random_folds")
        if comparison.horizons_differ:
            yield words("horizons_differ", lead=words.lead(self.pairs.lead_hours[-1], self.pairs.hourly))
        if comparison.unscored:
            yield words("not_scored", variables=words.listed([words.label(column) for column in comparison.unscored]))
        ranked = {ranking.variable.column for ranking in self.rankings}
        if constant := [words.label(column) for column in self.pairs.variables if column not in ranked]:
            yield words("never_changed", variables=words.listed(constant))
        if self.any_builtin:
            yield words("builtin_note")
        if len({result.outside for result in self.entries.values()}) > 1:
            for label, result in self.entries.items():
                if sources := [words.term("knows", name) for name in result.outside]:
                    yield words("outside_note", entry=label, sources=words.listed(sources))
        own = [
            label for label, result in self.entries.items() if result.settings and not chosen_method(result.settings)
        ]
        if RAIN in ranked and own:
            yield words("own_rain_network", entries=words.listed(own))
        if WIND_DIRECTION in ranked:
            yield words("fixed_direction")
        yield from map(words.translated, comparison.notices)

    def verdict(self, ranking: _Ranking) -> str:
        best, *others = ranking.rows.itertuples()
        level = [self.name(row.method) for row in others if not row.p_holm < LEVEL]
        key = "best_but" if level else "best_of_all"
        if all(np.isnan(row.p_holm) for row in others):
            key = "best_untested"
        names = self.words.listed(level) if level else ""
        return self.words(key, variable=ranking.name, best=self.name(best.method), others=names)

    def ranking_table(self, ranking: _Ranking, *, brief: bool) -> Table:
        words = self.words
        rows = ranking.rows

        def column(header: str, values: Any, text: Callable[[float], str], group: str = "") -> Column:
            return Column(header, [text(value) for value in values], group)

        columns = [Column(words("entry"), [*map(self.short_name if brief else self.name, rows.method)])]
        if ranking.is_chance:
            columns.append(column("Brier", rows.brier, ranking.text))
        else:
            columns += [column(name.upper(), rows[name], ranking.text) for name in ("mae", "rmse")]
            columns.append(column("Q²", rows.q2, lambda q2: words.number(q2, "z.3f")))
        if not brief and not ranking.is_chance:
            columns.append(column(words("bias"), rows.bias, lambda bias: ranking.text(bias, "+")))
        if not brief and ranking.variable.has_band:
            columns.append(column(words("coverage"), rows.coverage, words.percent))
        group = words("behind_best")
        columns += [
            column(ranking.score_name, rows.behind_best, lambda gap: ranking.text(gap, "+"), group),
            column("±", rows.high - rows.behind_best, ranking.text, group),
            column("p", rows.p_holm, self.p_text, group),
            column("s", rows.training_seconds, self.seconds_text, words("time")),
        ]
        return Table(columns, f"{ranking.title}, {self.leads_text()}")

    def ranking_chart(self, ranking: _Ranking) -> Chart:
        rows = ranking.rows
        gaps, lows, highs = (rows[name].to_numpy() / ranking.factor for name in ("behind_best", "low", "high"))
        # A poor baseline may run off the edge, so that it does not flatten the gaps that matter.
        of_entries = np.fmax(gaps, highs)[~rows.method.isin(BASELINES)]
        reach = 2 * np.fmax.reduce(of_entries, initial=0) or np.inf
        x = Axis.tight([0, np.minimum([lows, gaps, highs], reach)])
        labels = [(self.short_name(row.method), ranking.text(getattr(row, ranking.score))) for row in rows.itertuples()]
        chart = row_chart(
            f"{ranking.title}, {self.leads_text()}", labels, x, self.words("gap_axis", score=ranking.score_name)
        )
        chart.x = x
        for place, (gap, low, high, p) in enumerate(zip(np.nan_to_num(gaps), lows, highs, rows.p_holm, strict=True)):
            colour = "red" if p < LEVEL else "blue"
            if gap <= x.high:
                chart.bar((low, high), (-place - 0.17, -place + 0.17), colour, opacity=0.3)
                chart.dot(gap, -place, 4, colour)
            else:
                beyond = f"{ranking.text(gap * ranking.factor, '+')} →"
                chart.texts.append(Text(x.high, -place, beyond, Font(12, colour), "right", dy=4))
        return chart

    def by_lead(self, ranking: _Ranking, score: str) -> dict[str, np.ndarray]:
        """Each entry's score (lead,), in metric units."""
        index = ranking.variable.index
        return {label: result.evaluation.pooled(score)[:, index] for label, result in self.results.items()}

    def lead_chart(self, title: str, y: Axis, y_label: str, lines: dict[str, np.ndarray]) -> Chart:
        leads = Leads(self.pairs.lead_hours, self.pairs.hourly, self.words)
        chart = replace(leads.chart(title, y, y_label, {}), height=LANDSCAPE[1])
        for label, values in reversed(lines.items()):
            chart.line(leads.positions, values, self.styles[label])
        return chart

    def error_chart(self, ranking: _Ranking) -> Chart:
        errors = {label: values / ranking.factor for label, values in self.by_lead(ranking, ranking.score).items()}
        y_label = ranking.score_name if ranking.is_chance else ranking.variable.error_label
        return self.lead_chart(ranking.name, _axis_without_persistence(errors), y_label, errors)

    def q2_chart(self, ranking: _Ranking) -> Chart:
        q2s = self.by_lead(ranking, "q2")
        return self.lead_chart(ranking.name, _axis_without_persistence(q2s), "Q²", q2s)

    def excess_chart(self, ranking: _Ranking) -> Chart:
        """Each error as a share above the least at its lead, which parts lines that would otherwise overlap."""
        errors = self.by_lead(ranking, ranking.score)
        least = np.fmin.reduce(list(errors.values()))
        excess = {label: scores.ratio(values, least) - 1 for label, values in errors.items()}
        y = Axis.around([0, *(excess[label] for label in self.entries)], percentages=True)
        return self.lead_chart(ranking.name, y, self.words("gap_axis", score=ranking.score_name), excess)

    def table_of_entries(self, ranking: _Ranking, headers: list[str], cell: Callable[[str, int], str]) -> Table:
        """A row for each entry of a ranking. `cell` takes its label and the position of a header."""
        labels = list(ranking.rows.method)
        columns = [Column(header, [cell(label, index) for label in labels]) for index, header in enumerate(headers)]
        names = Column(self.words("entry"), [self.name(label) for label in labels])
        return Table([names, *columns], f"{ranking.title}, {ranking.score_name}")

    def lead_table(self, ranking: _Ranking) -> Table:
        hours = self.pairs.lead_hours
        shown = shown_leads(hours)
        errors = self.by_lead(ranking, ranking.score)
        headers = [self.words.lead(lead, self.pairs.hourly) for lead in hours[shown]]
        return self.table_of_entries(ranking, headers, lambda label, place: ranking.text(errors[label][shown[place]]))

    def fold_table(self, ranking: _Ranking) -> Table:
        def cell(label: str, place: int) -> str:
            by_lead = self.results[label].evaluation.scores[OURS][ranking.score][place + 1, :, ranking.variable.index]
            return ranking.text(float(scores.mean(by_lead[self.comparison.leads])))

        folds = self.results[BASELINES[0]].evaluation.folds[1:]
        return self.table_of_entries(ranking, [self.words("fold", number=fold) for fold in folds], cell)

    def pair_table(self, ranking: _Ranking) -> Table:
        tests = self.comparison.between(ranking.variable.column, ranking.score)
        rows = []
        for better, worse in combinations(ranking.rows.method, 2):
            test = tests.loc[worse, better]
            gap = [ranking.text(test.difference, "+"), ranking.text(test.high - test.difference)]
            rows.append([self.name(better), self.name(worse), *gap, self.p_text(test.p), self.p_text(test.p_holm)])
        gap_name = self.words("gap", score=ranking.score_name)
        header = [self.words("ahead"), self.words("behind"), gap_name, "±", self.words("p_alone"), "p"]
        return replace(Table.from_rows(header, rows, text_columns=2), title=f"{ranking.title}, {self.leads_text()}")

    def entries_table(self) -> Table:
        words = self.words
        rows = []
        notes = []
        for number, (label, result) in enumerate(self.entries.items(), 1):
            assert result.settings
            notes.append(f"{label}: {as_pairs(model_changes(result.settings)) or words('defaults')}")
            knows = [words.term("knows", name) for name in (*(["builtin"] if result.builtin else []), *result.outside)]
            rows.append(
                [
                    f"{number}: {self.name(label)}",
                    result.settings.method,
                    ", ".join(knows) or ABSENT,
                    str(result.settings.network.members),
                    self.seconds_text(result.training_seconds),
                    words.number(result.forecast_ms, ".3f"),
                ]
            )
        header = [words(key) for key in ("entry", "method", "also_knows", "members", "training_s", "forecast_ms")]
        return replace(Table.from_rows(header, rows, text_columns=3), notes=notes)

    def time_chart(self) -> Chart:
        seconds = {label: result.training_seconds for label, result in self.entries.items()}
        bars = [Bar(self.short_name(label), f"{self.seconds_text(time)} s", time) for label, time in seconds.items()]
        return bar_chart(self.words("training_time"), bars, "")

    def parts(self) -> Iterator[Part]:
        words = self.words

        def each(prefix: str, make: Callable[[_Ranking], Any]) -> dict[str, Any]:
            return {f"{prefix}-{ranking.key}": make(ranking) for ranking in self.rankings}

        def section(key: str, charts: dict[str, Chart], legend: Legend = ()) -> Section:
            return Section(words(key), words(f"{key}_caption"), charts, legend)

        marks = [(words("worse"), Style("red", 4)), (words("maybe_level"), Style("blue", 4))]
        yield Part(section("gaps", each("behind-the-best", self.ranking_chart), marks))
        yield Part(section("rankings", {}), each("ranking", lambda ranking: self.ranking_table(ranking, brief=False)))
        if len(self.pairs.lead_hours) > 1:
            legend = [(self.short_name(label), style) for label, style in self.styles.items()]
            errors = each("error-by-lead", self.error_chart)
            yield Part(section("errors", errors, legend), each("by-lead", self.lead_table), folded=True)
            yield Part(section("excess", each("gap-by-lead", self.excess_chart), legend))
            q2s = {f"q2-by-lead-{one.key}": self.q2_chart(one) for one in self.rankings if not one.is_chance}
            yield Part(section("q2s", q2s, legend))
        yield Part(section("every_pair", {}), each("pairs", self.pair_table), folded=True)
        yield Part(section("folds", {}), each("by-fold", self.fold_table), folded=True)
        yield Part(section("entries", {"training-time": self.time_chart()}), {"entries": self.entries_table()})


def notices(comparison: Comparison) -> list[str]:
    """What a reader must know to read the table rightly."""
    return list(_Writer(comparison).notices())


def summary(comparison: Comparison) -> str:
    """Each variable's ranking and then the verdicts, which are what stays on the screen."""
    writer = _Writer(comparison)
    wrap = partial(wrapped, indent="  ")
    lines = [*wrap([writer.design()]), ""]
    for ranking in writer.rankings:
        lines += [*writer.ranking_table(ranking, brief=True).lines(), ""]
    lines += [*wrap([writer.words("key"), *writer.notices()]), ""]
    return "\n".join([*lines, *wrap(map(writer.verdict, writer.rankings))])


def report(comparison: Comparison) -> Report:
    writer = _Writer(comparison)
    frames = (comparison.table, comparison.differences, comparison.scores(), _pairs(comparison))
    return Report(
        kind=writer.words("kind"),
        record=comparison.record,
        settings=comparison.settings,
        words=writer.words,
        verdicts=[writer.verdict(ranking) for ranking in writer.rankings],
        design=writer.design(),
        notices=list(writer.notices()),
        parts=list(writer.parts()),
        frames=dict(zip(NAMES, frames, strict=True)),
        footnote=writer.words("star") if writer.any_builtin else "",
        optimistic=comparison.settings.crossval.scheme == "random",
    )


def _axis_without_persistence(lines: dict[str, np.ndarray]) -> Axis:
    """Persistence may run off the chart, so that it does not flatten the lines that matter."""
    return Axis.tight([values for label, values in lines.items() if label != "persistence"], most_steps=8)


def _pairs(comparison: Comparison) -> pd.DataFrame:
    """What was observed and what each entry forecast, at the table's lead or else the one nearest to a day."""
    pairs = comparison.pairs
    lead = pairs.tomorrow if comparison.lead is None else comparison.lead
    forecasts = {label: result.evaluation.pairs.forecasts[OURS] for label, result in comparison.results.items()}
    return pairs_frame(pairs, lead, forecasts)
