"""An evaluation's headline figures for scripts, in metric units."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from weatherbp.config import to_plain
from weatherbp.reports.scorecard import verdict
from weatherbp.reports.scorecard.measures import measures
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation


def summary_json(evaluation: Evaluation, record: Record, settings: Settings) -> str:
    pairs = evaluation.pairs
    findings = verdict.findings(evaluation, measures(pairs.variables, "metric"))
    means = {
        method: {name: evaluation.overall(name, method)[0] for name in scores if name != "n"}
        for method, scores in evaluation.scores.items()
    }
    variables = {}
    for finding in findings:
        index, column = finding.measure.index, finding.measure.column
        variables[column] = {
            "verdict": finding.sentence,
            "beats_climatology_hours": finding.reach_hours,
            "methods": {method: {name: mean[index] for name, mean in own.items()} for method, own in means.items()},
            "skill": {
                method: {part: values[index] for part, values in vars(interval).items()}
                for method, interval in evaluation.skill.items()
            },
            "importance": evaluation.importance.get(column, {}),
        }
    summary = {
        "command": evaluation.command,
        "station": record.name,
        "scheme": evaluation.scheme,
        "optimistic": evaluation.scheme == "random",
        "folds": len(evaluation.folds) - 1,
        "forecasts": len(pairs.rows),
        "first_issued": pairs.issued[0].isoformat(),
        "last_issued": pairs.issued[-1].isoformat(),
        "verdict": " ".join(finding.sentence for finding in findings),
        "notices": [*verdict.alarms(evaluation), *evaluation.notices],
        "variables": variables,
        "events": {
            event.name: {
                "by_day": event.by_day().to_dict("records"),
                "reliability": event.reliability().to_dict("records"),
            }
            for event in evaluation.events
        },
        "drift": [asdict(drift) | {"drifted": drift.drifted} for drift in evaluation.drift],
        "training": to_plain(evaluation.logs),
    }
    return json.dumps(_rounded(summary) | {"settings": to_plain(settings)}, indent=2, ensure_ascii=False) + "\n"


def _rounded(value: Any) -> Any:
    """With numbers to six figures, and null for what JSON has no number for."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_rounded(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(f"{value:.6g}") if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
