"""Tables of scores, as cells of text that a terminal and a page both lay out."""

from dataclasses import dataclass

import numpy as np

from weatherbp.reports.scorecard.measures import Measure, lead
from weatherbp.text import number, percent
from weatherbp.verification.evaluation import BASELINES, Evaluation
from weatherbp.verification.pairs import GUIDANCE, OURS

SHOWN_HOURS = (1, 3, 6, 12, 24, 48, 72, 120, 168, 240, 336)


@dataclass(frozen=True)
class Table:
    """`groups` are headings that each span so many columns, after the first column."""

    title: str
    groups: list[tuple[str, int]]
    header: list[str]
    rows: list[list[str]]


def shown_leads(evaluation: Evaluation) -> np.ndarray:
    """The positions of a few round leads, with the first and the last."""
    hours = evaluation.pairs.lead_hours
    if len(hours) <= 8:
        return np.arange(len(hours))
    return np.unique([0, *np.flatnonzero(np.isin(hours, SHOWN_HOURS)), len(hours) - 1])


def by_lead(evaluation: Evaluation, measure: Measure) -> Table:
    pairs, leads = evaluation.pairs, shown_leads(evaluation)
    labels = [lead(hours, pairs.hourly) for hours in pairs.lead_hours[leads]]
    values = {
        method: {name: cube[0, leads] for name, cube in found.items()} for method, found in evaluation.scores.items()
    }
    return _table(evaluation, measure, "lead", labels, values)


def by_fold(evaluation: Evaluation, measure: Measure) -> Table:
    """Means over the leads. The pooled row comes last."""
    values = {
        method: {name: np.roll(evaluation.overall(name, method), -1, 0) for name in found}
        for method, found in evaluation.scores.items()
    }
    return _table(evaluation, measure, "fold", [*evaluation.folds[1:], "all"], values)


def by_method(evaluation: Evaluation, shown: list[Measure]) -> Table:
    """Means over the leads, of the methods that were scored on the same values. Raw guidance may cover fewer."""
    rows = []
    for method in (method for method in evaluation.scores if method != GUIDANCE):
        mae, q2 = (evaluation.overall(name, method)[0] for name in ("mae", "q2"))
        cells = ([measure.cell(measure.errors(mae)), number(q2[measure.index])] for measure in shown)
        rows.append([method, *(cell for pair in cells for cell in pair)])
    groups = [(measure.title, 2) for measure in shown]
    return Table(
        titled("Every method, over all leads", evaluation), groups, ["method", *["MAE", "Q²"] * len(shown)], rows
    )


def _table(
    evaluation: Evaluation, measure: Measure, key: str, labels: list[str], values: dict[str, dict[str, np.ndarray]]
) -> Table:
    def errors(method: str, name: str, sign: str = "") -> list[str]:
        return [measure.cell(error, sign) for error in measure.errors(values[method][name])]

    def q2(method: str) -> list[str]:
        return [number(value) for value in values[method]["q2"][:, measure.index]]

    ours = {"MAE": errors(OURS, "mae"), "RMSE": errors(OURS, "rmse"), "bias": errors(OURS, "bias", "+"), "Q²": q2(OURS)}
    groups = {OURS: ours}
    if band := evaluation.pairs.band:
        held = [percent(share) for share in values[OURS]["coverage"][:, measure.index]]
        groups[f"{percent(band[1] - band[0])} band"] = {"held": held, "pinball": errors(OURS, "pinball")}
    groups |= {method: {"MAE": errors(method, "mae"), "Q²": q2(method)} for method in BASELINES}
    if GUIDANCE in values:  # its mean over leads would not compare with ours, since its runs may be shorter
        gains = [percent(share, "+") for share in values[OURS]["skill_guidance"][:, measure.index]]
        groups["raw guidance"] = ({"MAE": errors(GUIDANCE, "mae")} if key == "lead" else {}) | {"our gain": gains}
    columns = [labels, *(cells for group in groups.values() for cells in group.values())]
    return Table(
        titled(f"{measure.title} by {key}", evaluation),
        [(name, len(group)) for name, group in groups.items()],
        [key, *(name for group in groups.values() for name in group)],
        [list(row) for row in zip(*columns, strict=True)],
    )


def titled(title: str, evaluation: Evaluation) -> str:
    return f"{title}; random folds, optimistic" if evaluation.scheme == "random" else title
