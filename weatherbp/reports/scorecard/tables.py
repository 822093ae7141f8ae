"""Scores as people read them: in their units, to a sensible precision, and in tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weatherbp.reports.tables import Column, Table
from weatherbp.settings import Units
from weatherbp.text import ABSENT, capitalised, number, percent, printable, with_symbol
from weatherbp.variables import OWN_UNIT, RAIN, VARIABLES, Unit
from weatherbp.verification.evaluation import BASELINES, Evaluation
from weatherbp.verification.events import EventPairs
from weatherbp.verification.pairs import GUIDANCE, OURS, main_score
from weatherbp.verification.scores import skill

# A table by lead shows every lead if there are few, and otherwise these round ones with the first and the last.
FEW_LEADS = 8
ROUND_HOURS = (1, 3, 6, 12, 24, 48, 72, 120, 168, 240, 336)
MOST_EVENT_DAYS = 7
FEW_VARIABLES = 3  # So many fit side by side, and only so many get tables of their own in a terminal.


@dataclass(frozen=True)
class ScoredVariable:
    """A variable with its position along the last axis of the scores, and the unit that it is shown in."""

    index: int
    column: str
    label: str
    unit: Unit

    @property
    def name(self) -> str:
        """A user's own header keeps its letter case."""
        return self.label if self.unit is OWN_UNIT else capitalised(self.label)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit.symbol})" if self.unit.symbol else self.name

    @property
    def score(self) -> str:
        """The score that judges it, `mae` or `rmse`."""
        return main_score(self.column)

    @property
    def error_title(self) -> str:
        """The title, with the score's name where that is not the usual MAE."""
        return self.title if self.score == "mae" else f"{self.title}, {self.score.upper()}"

    @property
    def has_band(self) -> bool:
        return VARIABLES[self.column].distribution == "two_piece"

    def errors(self, metric: np.ndarray) -> Any:
        """This variable's part of an array of differences (..., variable), in its unit."""
        return metric[..., self.index] / self.unit.factor

    def readings(self, metric: np.ndarray) -> Any:
        """This variable's part of an array of values (..., variable), in its unit."""
        return self.unit.from_metric(metric[..., self.index])

    def format(self, error: float, sign: str = "") -> str:
        """An error for a table, with one decimal more than a reading has."""
        if self.unit is OWN_UNIT:  # Its scale is unknown, so it gets at least three significant figures.
            return number(error, f"{sign}z#.3g" if abs(error) < 99.95 else f"{sign}z.0f")
        return number(error, f"{sign}z.{self.unit.decimals + 1}f")

    def amount(self, error: float) -> str:
        """An error for a sentence, with its unit. One that would round to nothing gets another decimal."""
        if self.unit is OWN_UNIT:
            return self.format(error)
        decimals = self.unit.decimals
        if error < 10**-decimals:
            decimals += 1
        text = f"{error:.{decimals}f}"
        return f"{text}°" if self.unit.symbol == "°" else with_symbol(text, self.unit.symbol)


def scored_variables(columns: list[str], units: Units) -> list[ScoredVariable]:
    return [
        ScoredVariable(index, column, printable(VARIABLES[column].label), VARIABLES[column].unit_in(units))
        for index, column in enumerate(columns)
    ]


def counted(count: float, noun: str) -> str:
    """Such as `6 hours` or `1 day`."""
    return f"{count:.4g} {noun}{'' if count == 1 else 's'}"


def lead_text(hours: float, hourly: bool) -> str:
    """A lead in hours, or for daily data in days."""
    return counted(hours, "hour") if hourly else counted(hours / 24, "day")


def varying_events(events: Sequence[EventPairs]) -> list[EventPairs]:
    """An event that always or never happened, such as frost in the tropics, has no skill to show."""
    return [event for event in events if 0 < event.outcome.mean() < 1]


def score_tables(evaluation: Evaluation, variables: list[ScoredVariable], *, brief: bool) -> list[Table]:
    """The tables by lead, by fold for a cross-validation, by method, and of the events.

    Many variables first get an overview. A `brief` list then details only the first few, and compares every method
    only in a cross-validation.
    """
    tables = [_overview(evaluation, variables)] if len(variables) > FEW_VARIABLES else []
    detailed = variables[:FEW_VARIABLES] if brief else variables
    tables += [_by_lead(evaluation, variable) for variable in detailed]
    if evaluation.command == "crossval":
        tables += [_by_fold(evaluation, variable) for variable in detailed]
    if evaluation.command == "crossval" or not brief:
        starts = range(0, len(detailed), FEW_VARIABLES)
        tables += [_by_method(evaluation, detailed[start : start + FEW_VARIABLES]) for start in starts]
    if varying_events(evaluation.events):
        tables.append(brier_scores(evaluation.events))
    if evaluation.scheme == "random":
        return [replace(table, title=f"{table.title}; random folds, optimistic") for table in tables]
    return tables


def _overview(evaluation: Evaluation, variables: list[ScoredVariable]) -> Table:
    """A row for each variable, at the lead nearest to a day, and one for the chance of a wet step."""
    pairs = evaluation.pairs

    def score(name: str, variable: ScoredVariable, method: str = OURS) -> float:
        found = evaluation.scores[method]
        return found[name][0, pairs.tomorrow, variable.index] if name in found else np.nan

    rows = []
    for one in variables:
        errors = [one.format(score(one.score, one, method) / one.unit.factor) for method in (OURS, *BASELINES)]
        shares = [percent(score("skill_climatology", one), "+"), percent(score("coverage", one))]
        rows.append([one.title, one.score.upper(), *errors, *shares])
        if one.column == RAIN and pairs.wet_chances:
            briers = np.array([score("brier", one, method) for method in (OURS, *BASELINES)])
            shares = [percent(float(skill(briers[0], briers[1])), "+"), ABSENT]
            rows.append(["Chance of a wet step", "Brier", *(number(brier, ".3f") for brier in briers), *shares])
    table = Table.from_rows(["variable", "score", OURS, *BASELINES, "skill", "coverage"], rows, text_columns=2)
    return replace(table, title=f"Every variable, {lead_text(pairs.lead_hours[pairs.tomorrow], pairs.hourly)} ahead")


def _by_lead(evaluation: Evaluation, variable: ScoredVariable) -> Table:
    hours = evaluation.pairs.lead_hours
    shown = np.isin(hours, ROUND_HOURS) | (len(hours) <= FEW_LEADS)
    shown[[0, -1]] = True

    def scores(name: str, method: str) -> np.ndarray:
        return evaluation.pooled(name, method)[shown]

    leads = Column("lead", [lead_text(lead, evaluation.pairs.hourly) for lead in hours[shown]])
    columns = _score_columns(evaluation, variable, scores, with_guidance_mae=True)
    return Table([leads, *columns], f"{variable.title} by lead")


def _by_fold(evaluation: Evaluation, variable: ScoredVariable) -> Table:
    """Means over the leads. Raw guidance has no MAE here, since its runs may be shorter than our horizon."""
    order = [*range(1, len(evaluation.folds)), 0]  # The row of all folds comes last.

    def scores(name: str, method: str) -> np.ndarray:
        return evaluation.overall(name, method)[order]

    folds = Column("fold", [evaluation.folds[index] for index in order])
    columns = _score_columns(evaluation, variable, scores, with_guidance_mae=False)
    return Table([folds, *columns], f"{variable.title} by fold")


def _score_columns(
    evaluation: Evaluation,
    variable: ScoredVariable,
    scores: Callable[[str, str], np.ndarray],
    *,
    with_guidance_mae: bool,
) -> list[Column]:
    """`scores` takes the name of a score and a method, and gives an array (row, variable)."""

    def errors(name: str, method: str = OURS, sign: str = "") -> list[str]:
        return [variable.format(error, sign) for error in variable.errors(scores(name, method))]

    def percentages(name: str, sign: str = "") -> list[str]:
        return [percent(share, sign) for share in scores(name, OURS)[:, variable.index]]

    def q2(method: str) -> Column:
        return Column("Q²", [number(value) for value in scores("q2", method)[:, variable.index]], method)

    def brier(method: str) -> list[Column]:
        if variable.column != RAIN or not evaluation.pairs.wet_chances:
            return []
        return [Column("Brier", [number(value, ".3f") for value in scores("brier", method)[:, variable.index]], method)]

    columns = [
        Column("MAE", errors("mae"), OURS),
        Column("RMSE", errors("rmse"), OURS),
        Column("bias", errors("bias", sign="+"), OURS),
        q2(OURS),
        *brier(OURS),
    ]
    if evaluation.pairs.band and variable.has_band:
        low, high = evaluation.pairs.band
        band = f"{percent(high - low)} band"
        columns += [Column("coverage", percentages("coverage"), band), Column("pinball", errors("pinball"), band)]
    for baseline in BASELINES:
        columns += [Column(variable.score.upper(), errors(variable.score, baseline), baseline), q2(baseline)]
        columns += brier(baseline)
    if GUIDANCE in evaluation.scores and evaluation.pooled("n", GUIDANCE)[:, variable.index].any():
        if with_guidance_mae:
            columns.append(Column("MAE", errors("mae", GUIDANCE), "raw guidance"))
        columns.append(Column("our gain", percentages("skill_guidance", "+"), "raw guidance"))
    return columns


def _by_method(evaluation: Evaluation, variables: list[ScoredVariable]) -> Table:
    """Means over the leads, of the methods that were scored on the same values. Raw guidance may cover fewer."""
    methods = [method for method in evaluation.scores if method != GUIDANCE]
    q2s = np.array([evaluation.overall("q2", method)[0] for method in methods])
    columns = [Column("method", methods)]
    for variable in variables:
        errors = variable.errors(np.array([evaluation.overall(variable.score, method)[0] for method in methods]))
        columns.append(Column(variable.score.upper(), [variable.format(error) for error in errors], variable.title))
        columns.append(Column("Q²", [number(q2) for q2 in q2s[:, variable.index]], variable.title))
    return Table(columns, "Every method, over all leads")


def brier_scores(events: Sequence[EventPairs]) -> Table:
    names = []
    days: list[Any] = []
    for event in varying_events(events):
        scores = event.by_day()
        # The horizon may cover its last day only from a few hours of issue, and that day is left out.
        for day in scores[scores.n >= scores.n.max() / 4].head(MOST_EVENT_DAYS).itertuples():
            names.append(f"{event.name}, {counted(day.days_ahead, 'day')}")
            days.append(day)
    columns = [
        Column("event, ahead", names),
        Column("n", [f"{day.n:,}" for day in days], "observed"),
        Column("happened", [percent(day.frequency) for day in days], "observed"),
        Column("Brier", [number(day.brier, ".3f") for day in days], OURS),
        Column("skill", [percent(day.skill, "+") for day in days], OURS),
        Column("Brier", [number(day.brier_climatology, ".3f") for day in days], "climatology"),
    ]
    return Table(columns, "Probabilities by day")
