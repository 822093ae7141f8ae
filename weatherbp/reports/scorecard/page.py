"""An evaluation as one HTML page that needs no network and no script."""

import json

from weatherbp.config import defaults, to_plain
from weatherbp.reports.records import describe
from weatherbp.reports.scorecard import figures, probabilities, tables, verdict
from weatherbp.reports.scorecard.measures import measures
from weatherbp.reports.templates import fill
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation

_KINDS = {"train": "Training report", "crossval": "Cross-validation report", "verify": "Verification report"}


def page_html(evaluation: Evaluation, record: Record, settings: Settings) -> str:
    pairs = evaluation.pairs
    findings = verdict.findings(evaluation, measures(pairs.variables, settings.units))
    shown = [finding.measure for finding in findings]
    listed = [tables.by_lead(evaluation, measure) for measure in shown]
    if evaluation.command == "crossval":
        listed += [tables.by_fold(evaluation, measure) for measure in shown]
    optimistic = evaluation.scheme == "random"
    return fill(
        "scorecard/page.html",
        kind=_KINDS[evaluation.command],
        name=record.name,
        pairs=pairs,
        optimistic=optimistic,
        findings=findings,
        basis=verdict.basis(evaluation),
        alarms=verdict.alarms(evaluation),
        notices=[*verdict.remarks(evaluation, shown), *evaluation.notices],
        sections=figures.sections(evaluation, record, shown, settings),
        tables=[tables.by_method(evaluation, shown), *listed, *probabilities.brier_tables(evaluation)],
        data=[*describe(record), *record.notices],
        training=verdict.training_remarks(evaluation, settings),
        settings=_flat(to_plain(settings)),
        defaults=_flat(to_plain(defaults())),
    )


def _flat(tree: dict, prefix: str = "") -> dict[str, str]:
    """Each setting's value as it would be written in a config, by dotted key."""
    flat: dict[str, str] = {}
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flat
