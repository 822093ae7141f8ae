"""The verdict and the table of weatherbp against raw guidance and other people's forecasts."""

from weatherbp.reports import rivals
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.tables import ScoredVariable, rival_heading
from weatherbp.reports.tables import Column, Table
from weatherbp.text import ABSENT, capitalised, with_symbol
from weatherbp.variables import MAXIMUM, MINIMUM
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS
from weatherbp.verification.rivals import HeadToHead

Variables = list[ScoredVariable]


def rival_verdicts(evaluation: Evaluation, variables: Variables, words: Phrases) -> list[str]:
    """For each rival, a sentence on the first variable that both forecast, or on both of a day's extremes."""
    found = []
    for rival in evaluation.pairs.rivals:
        own = [one for one in evaluation.head_to_heads if one.rival == rival]
        found += [one for one in own if one.variable in (MINIMUM, MAXIMUM)] or own[:1]
    return [rival_verdict(one, evaluation, variables, words) for one in found]


def rival_verdict(found: HeadToHead, evaluation: Evaluation, variables: Variables, words: Phrases) -> str:
    variable = _variable(found, variables)
    label = variable.label if variable else _chance_label(found, words)
    symbol = variable.unit.symbol if variable else ""
    ours, theirs = (with_symbol(_error(one, variable, words), symbol).strip() for one in (found.ours, found.theirs))
    return rivals.sentence(found, evaluation.provider, label, (ours, theirs), words)


def rival_tables(evaluation: Evaluation, variables: Variables, words: Phrases) -> dict[str, Table]:
    """A table for each rival, with a row for each variable and event that both forecast."""
    tables = {}
    for rival in evaluation.pairs.rivals:
        rows = [_row(one, _variable(one, variables), words) for one in evaluation.head_to_heads if one.rival == rival]
        header = [
            words("variable"),
            words("score"),
            words("days"),
            words.term("methods", OURS),
            rival_heading(rival, words),
        ]
        header += [words("their_bias"), words("gain"), words("interval"), words("beyond_chance")]
        if rows:
            columns = [Column(title, cells) for title, cells in zip(header, zip(*rows, strict=True), strict=True)]
            title = words("against", rival=rivals.rival_name(rival, evaluation.provider, words))
            tables[f"against-{rival}"] = Table(columns, title, text_columns=2)
    return tables


def _row(found: HeadToHead, variable: ScoredVariable | None, words: Phrases) -> list[str]:
    certainty = rivals.certainty(found)
    bounds = words("from_to", first=words.percent(found.low, "+"), last=words.percent(found.high, "+"))
    return [
        variable.title if variable else capitalised(_chance_label(found, words)),
        words.term("scores", found.score),
        words.number(found.days, ","),
        _error(found.ours, variable, words),
        _error(found.theirs, variable, words),
        _error(found.their_bias, variable, words, "+"),
        words.percent(found.skill, "+"),
        ABSENT if certainty == "too_early" else bounds,
        words.term("answers", certainty),
    ]


def _variable(found: HeadToHead, variables: Variables) -> ScoredVariable | None:
    """None stands for the chance of an event."""
    return None if found.score == "brier" else next(one for one in variables if one.column == found.variable)


def _chance_label(found: HeadToHead, words: Phrases) -> str:
    return words("chance_of", event=words.term("events", found.variable))


def _error(metric: float, variable: ScoredVariable | None, words: Phrases, sign: str = "") -> str:
    return variable.format(metric / variable.unit.factor, sign) if variable else words.number(metric, f"{sign}z.3f")
