"""An evaluation as lines for a terminal."""

from weatherbp.reports.scorecard import probabilities, tables, verdict
from weatherbp.reports.scorecard.measures import measures
from weatherbp.settings import Settings
from weatherbp.text import column_widths
from weatherbp.verification.evaluation import Evaluation

GAP = 2  # spaces between columns, and one more between groups


def score_lines(evaluation: Evaluation, settings: Settings) -> list[str]:
    """The tables and then the verdict, which is what stays on the screen."""
    shown = measures(evaluation.pairs.variables, settings.units)
    found = [tables.by_lead(evaluation, measure) for measure in shown]
    if evaluation.command == "crossval":
        found += [tables.by_fold(evaluation, measure) for measure in shown] + [tables.by_method(evaluation, shown)]
    lines = [*verdict.training_remarks(evaluation, settings), verdict.basis(evaluation), ""]
    for table in found + probabilities.brier_tables(evaluation):
        lines += [*_laid_out(table), ""]
    lines += [finding.sentence for finding in verdict.findings(evaluation, shown)]
    return [*lines, *verdict.remarks(evaluation, shown), *verdict.alarms(evaluation)]


def _laid_out(table: tables.Table) -> list[str]:
    body = [table.header, *table.rows]
    widths = [width + GAP for width in column_widths(body)]
    heading, start = " " * widths[0], 1
    for name, span in table.groups:
        widths[start] += 1 + max(len(name) + GAP - sum(widths[start : start + span]), 0)
        heading += " " * (GAP + 1) + f" {name} ".center(sum(widths[start : start + span]) - GAP - 1, "─").strip()
        start += span
        heading = heading.ljust(sum(widths[:start]))
    rows = ["".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in body]
    return [table.title, heading.rstrip(), *rows]
