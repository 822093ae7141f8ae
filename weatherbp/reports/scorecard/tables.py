"""Scores as people read them: in their units, to a sensible precision, and in tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np

from weatherbp.products.days import extreme_variable
from weatherbp.reports.language import Phrases
from weatherbp.reports.tables import Column, Table
from weatherbp.settings import Language, Units
from weatherbp.text import ABSENT, capitalised, with_symbol
from weatherbp.variables import OWN_UNIT, RAIN, VARIABLES, Unit
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.events import AlertScore, EventPairs
from weatherbp.verification.pairs import BASELINES, GUIDANCE, OURS, MatchedPairs, main_score
from weatherbp.verification.scores import skill

# A table by lead shows every lead if there are few, and otherwise these round ones with the first and the last.
FEW_LEADS = 8
ROUND_HOURS = (1, 3, 6, 12, 24, 48, 72, 120, 168, 240, 336)
MOST_EVENT_DAYS = 7
FEW_VARIABLES = 3  # So many fit side by side, and only so many get tables of their own in a terminal.
# The days' extremes that are no variables of their own, such as the strongest wind, each with its variable and phrase.
_EXTREMES = {
    extreme: (column, phrase)
    for column in VARIABLES
    for phrase in ("lowest", "highest")
    if (extreme := extreme_variable(column, lowest=phrase == "lowest").column) not in VARIABLES
}


@dataclass(frozen=True)
class ScoredVariable:
    """A variable with its position along the last axis of the scores, and the unit and words that it is shown in."""

    index: int
    column: str
    unit: Unit
    words: Phrases

    @property
    def label(self) -> str:
        if self.column in _EXTREMES:
            column, phrase = _EXTREMES[self.column]
            return self.words(phrase, label=self.words.label(column))
        return self.words.label(self.column)

    @property
    def name(self) -> str:
        """A user's own header keeps its letter case."""
        return self.label if self.unit is OWN_UNIT else capitalised(self.label)

    @property
    def title(self) -> str:
        return self.with_unit(self.name)

    def with_unit(self, text: str) -> str:
        return f"{text} ({self.unit.symbol})" if self.unit.symbol else text

    @property
    def score(self) -> str:
        """The score that judges it, `mae` or `rmse`."""
        return main_score(self.column)

    @property
    def error_label(self) -> str:
        """Such as `MAE (°C)`."""
        return self.with_unit(self.score.upper())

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
            return self.words.number(error, f"{sign}z#.3g" if abs(error) < 99.95 else f"{sign}z.0f")
        return self.words.number(error, f"{sign}z.{self.unit.decimals + 1}f")

    def amount(self, error: float) -> str:
        """An error for a sentence, with its unit. One that would round to nothing gets another decimal."""
        if self.unit is OWN_UNIT:
            return self.format(error)
        decimals = self.unit.decimals
        if error < 10**-decimals:
            decimals += 1
        text = self.words.number(error, f".{decimals}f")
        return f"{text}°" if self.unit.symbol == "°" else with_symbol(text, self.unit.symbol)


def scorecard_words(language: Language, subject: str = OURS) -> Phrases:
    """Where someone else's forecasts are the `subject`, their name takes the place of weatherbp's."""
    words = Phrases(language, "scorecard", "rivals")
    if subject != OURS:
        literal = subject.replace("{", "{{").replace("}", "}}")
        words.phrases |= {key: text.replace(OURS, literal) for key, text in words.phrases.items() if OURS in text}
        words.phrases["methods"] = words.phrases["methods"] | {OURS: subject}
    return words


def scored_variables(
    columns: list[str], units: Units, language: Language = "en", subject: str = OURS
) -> list[ScoredVariable]:
    words = scorecard_words(language, subject)
    measured = [VARIABLES[_EXTREMES[column][0] if column in _EXTREMES else column] for column in columns]
    return [
        ScoredVariable(index, column, measured[index].unit_in(units), words) for index, column in enumerate(columns)
    ]


def varying_events(events: Sequence[EventPairs]) -> list[EventPairs]:
    """An event that always or never happened, such as frost in the tropics, has no skill to show."""
    return [event for event in events if 0 < event.outcome.mean() < 1]


def band_name(pairs: MatchedPairs, words: Phrases) -> str:
    """Such as `80% band`. It is empty where there is none."""
    return words("band", share=words.percent(pairs.band[1] - pairs.band[0])) if pairs.band else ""


def shown_leads(hours: np.ndarray) -> np.ndarray:
    """The positions of the leads that a table by lead has."""
    return np.flatnonzero(np.isin(hours, [hours[0], *ROUND_HOURS, hours[-1]]) | (len(hours) <= FEW_LEADS))


def rival_heading(rival: str, words: Phrases) -> str:
    return words("raw_guidance") if rival == GUIDANCE else words.term("methods", rival)


def verdict_lead(pairs: MatchedPairs, words: Phrases) -> str:
    """The lead nearest to a day, in words."""
    return words.lead(pairs.lead_hours[pairs.tomorrow], pairs.hourly)


def score_tables(
    evaluation: Evaluation, variables: list[ScoredVariable], words: Phrases, *, brief: bool
) -> dict[str, Table]:
    """The tables by lead, by fold for a cross-validation, by method, and of the events, under the names of their files.

    Many variables first get an overview. A `brief` list then details only the first few, and compares every method
    only in a cross-validation.
    """
    tables = {"overview": _overview(evaluation, variables, words)} if len(variables) > FEW_VARIABLES else {}
    detailed = variables[:FEW_VARIABLES] if brief else variables
    tables |= {f"by-lead-{one.column}": _by_lead(evaluation, one) for one in detailed}
    if evaluation.command == "crossval":
        tables |= {f"by-fold-{one.column}": _by_fold(evaluation, one) for one in detailed}
    if not brief:
        tables |= {f"by-method-{one.column}": _by_method(evaluation, one) for one in detailed}
    elif evaluation.command == "crossval":
        tables["by-method"] = _methods_in_brief(evaluation, detailed, words)
    if varying_events(evaluation.events):
        tables["probabilities"] = brier_scores(evaluation.events, words.language, evaluation.subject)
    if eventful := [one for one in evaluation.alerts if one.hits or one.misses or one.false_alarms]:
        tables["alerts"] = _alerts(eventful, words)
    if evaluation.scheme == "random":
        return {name: replace(one, title=words("random_title", title=one.title)) for name, one in tables.items()}
    return tables


def _overview(evaluation: Evaluation, variables: list[ScoredVariable], words: Phrases) -> Table:
    """A row for each variable, at the lead nearest to a day, and one for the chance of a wet step."""
    pairs = evaluation.pairs
    methods = (OURS, *BASELINES)

    def score(name: str, variable: ScoredVariable, method: str = OURS) -> float:
        found = evaluation.scores[method]
        return found[name][0, pairs.tomorrow, variable.index] if name in found else np.nan

    rows = []
    for one in variables:
        errors = [one.format(score(one.score, one, method) / one.unit.factor) for method in methods]
        shares = [words.percent(score("skill_climatology", one), "+"), words.percent(score("coverage", one))]
        rows.append([one.title, one.score.upper(), *errors, *shares])
        if one.column == RAIN and pairs.wet_chances:
            briers = np.array([score("brier", one, method) for method in methods])
            shares = [words.percent(float(skill(briers[0], briers[1])), "+"), ABSENT]
            rows.append([words("wet_chance"), "Brier", *(words.number(brier, ".3f") for brier in briers), *shares])
    names = [words.term("methods", method) for method in methods]
    header = [words("variable"), words("score"), *names, words("skill"), words("coverage")]
    return replace(
        Table.from_rows(header, rows, text_columns=2), title=words("overview", lead=verdict_lead(pairs, words))
    )


def _by_lead(evaluation: Evaluation, variable: ScoredVariable) -> Table:
    words = variable.words
    hours = evaluation.pairs.lead_hours
    shown = shown_leads(hours)

    def scores(name: str, method: str) -> np.ndarray:
        return evaluation.pooled(name, method)[shown]

    leads = Column(words("lead"), [words.lead(lead, evaluation.pairs.hourly) for lead in hours[shown]])
    columns = _score_columns(evaluation, variable, scores, with_rivals_error=True)
    return Table([leads, *columns], words("by_lead", variable=variable.title))


def _by_fold(evaluation: Evaluation, variable: ScoredVariable) -> Table:
    """Means over the leads. A rival has no error here, since its forecasts may be shorter than our horizon."""
    words = variable.words
    order = [*range(1, len(evaluation.folds)), 0]  # The row of all folds comes last.

    def scores(name: str, method: str) -> np.ndarray:
        return evaluation.overall(name, method)[order]

    folds = Column(words("fold"), [*evaluation.folds[1:], words("all_folds")])
    columns = _score_columns(evaluation, variable, scores, with_rivals_error=False)
    return Table([folds, *columns], words("by_fold", variable=variable.title))


def _score_cells(variable: ScoredVariable, name: str, scores: np.ndarray) -> list[str]:
    """One variable's part of the scores (row, variable) of this name, as text."""
    if name in ("mae", "rmse", "bias", "pinball"):
        return [variable.format(error, "+" if name == "bias" else "") for error in variable.errors(scores)]
    spec = {"q2": "z.2f", "brier": ".3f", "coverage": "z.0%"}[name]
    return [variable.words.number(value, spec) for value in scores[:, variable.index]]


def _brier(evaluation: Evaluation, variable: ScoredVariable) -> list[str]:
    """The name of the Brier score if the variable has one, and otherwise nothing."""
    return ["brier"] if variable.column == RAIN and evaluation.pairs.wet_chances else []


def _score_columns(
    evaluation: Evaluation,
    variable: ScoredVariable,
    scores: Callable[[str, str], np.ndarray],
    *,
    with_rivals_error: bool,
) -> list[Column]:
    """`scores` takes the name of a score and a method, and gives an array (row, variable)."""
    words = variable.words

    def group(title: str, method: str, names: Sequence[str]) -> list[Column]:
        return [
            Column(words.term("scores", one), _score_cells(variable, one, scores(one, method)), title) for one in names
        ]

    brier = _brier(evaluation, variable)
    columns = group(words.term("methods", OURS), OURS, ["mae", "rmse", "bias", "q2", *brier])
    if evaluation.pairs.band and variable.has_band:
        columns += group(band_name(evaluation.pairs, words), OURS, ["coverage", "pinball"])
    for baseline in BASELINES:
        columns += group(words.term("methods", baseline), baseline, [variable.score, "q2", *brier])
    for rival in evaluation.pairs.rivals:
        if evaluation.pooled("n", rival)[:, variable.index].any():
            title = rival_heading(rival, words)
            if with_rivals_error:
                columns += group(title, rival, [variable.score])
            gains = [words.percent(gain, "+") for gain in scores(f"skill_{rival}", OURS)[:, variable.index]]
            columns.append(Column(words("gain"), gains, title))
    return columns


def compared_methods(evaluation: Evaluation, variables: Sequence[ScoredVariable]) -> list[str]:
    """The methods that forecast any of these variables, on the same values. A rival may cover fewer."""
    indices = [variable.index for variable in variables]
    methods = [method for method in evaluation.scores if method not in evaluation.pairs.rivals]
    return [method for method in methods if evaluation.pooled("n", method)[:, indices].any()]


def _method_columns(
    evaluation: Evaluation, methods: list[str], variable: ScoredVariable, names: Sequence[str], group: str = ""
) -> list[Column]:
    """A column for each of the scores, with each method's mean over the leads."""
    absent = np.full(len(evaluation.pairs.variables), np.nan)
    columns = []
    for name in names:
        means = [evaluation.overall(name, one)[0] if name in evaluation.scores[one] else absent for one in methods]
        columns.append(
            Column(variable.words.term("scores", name), _score_cells(variable, name, np.array(means)), group)
        )
    return columns


def _method_table(
    pairs: MatchedPairs, subject: str, methods: list[str], columns: list[Column], words: Phrases
) -> Table:
    names = Column(words("method"), [words.term("methods", method) for method in methods])
    title = words(
        "at_lead" if len(pairs.lead_hours) == 1 else "all_leads", subject=subject, lead=verdict_lead(pairs, words)
    )
    return Table([names, *columns], title)


def _by_method(evaluation: Evaluation, variable: ScoredVariable) -> Table:
    words = variable.words
    methods = compared_methods(evaluation, [variable])
    columns = _method_columns(
        evaluation, methods, variable, ["mae", "rmse", "bias", "q2", *_brier(evaluation, variable)]
    )
    return _method_table(evaluation.pairs, words("by_method", variable=variable.title), methods, columns, words)


def _methods_in_brief(evaluation: Evaluation, variables: list[ScoredVariable], words: Phrases) -> Table:
    methods = compared_methods(evaluation, variables)
    columns = []
    for variable in variables:
        columns += _method_columns(evaluation, methods, variable, [variable.score, "q2"], variable.title)
    return _method_table(evaluation.pairs, words("every_method"), methods, columns, words)


def brier_scores(events: Sequence[EventPairs], language: Language = "en", subject: str = OURS) -> Table:
    words = scorecard_words(language, subject)
    names = []
    days: list[Any] = []
    for event in varying_events(events):
        scores = event.by_day()
        # The horizon may cover its last day only from a few hours of issue, and that day is left out.
        for day in scores[scores.n >= scores.n.max() / 4].head(MOST_EVENT_DAYS).itertuples():
            names.append(f"{words.term('events', event.name)}, {words.counted(day.days_ahead, 'day')}")
            days.append(day)
    observed = words("observed")
    columns = [
        Column(words("event_ahead"), names),
        Column("n", [words.number(day.n, ",") for day in days], observed),
        Column(words("happened"), [words.percent(day.frequency) for day in days], observed),
        Column("Brier", [words.number(day.brier, ".3f") for day in days], subject),
        Column(words("skill"), [words.percent(day.skill, "+") for day in days], subject),
        Column(
            "Brier", [words.number(day.brier_climatology, ".3f") for day in days], words.term("methods", "climatology")
        ),
    ]
    return Table(columns, words("probabilities"))


def _alerts(alerts: Sequence[AlertScore], words: Phrases) -> Table:
    """A row for each alert, with a mark on those whose settings are the defaults."""
    rows = [
        [
            words.term("events", one.event) + ("" if one.is_configured else " *"),
            words.percent(one.chance),
            words.counted(one.within / timedelta(hours=1), "hour"),
            *(words.number(count, ",") for count in (one.hits, one.misses, one.false_alarms, one.correct_negatives)),
            words.percent(one.probability_of_detection),
            words.percent(one.false_alarm_ratio),
        ]
        for one in alerts
    ]
    notes = [words("alerts_note"), *([] if all(one.is_configured for one in alerts) else [words("default_alert")])]
    return replace(Table.from_rows(words.phrases["alerts_header"], rows), title=words("alerts"), notes=notes)
