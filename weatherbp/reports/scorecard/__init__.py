"""An evaluation as lines for a terminal and as the files of a report."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.config import defaults, to_plain
from weatherbp.errors import DataError
from weatherbp.reports import fill_template
from weatherbp.reports.charts import Figure
from weatherbp.reports.export import Files, by_file_name, exported, write_files
from weatherbp.reports.language import Phrases
from weatherbp.reports.records import describe_with_notices
from weatherbp.reports.scorecard.figures import sections
from weatherbp.reports.scorecard.rivals import rival_tables, rival_verdict, rival_verdicts
from weatherbp.reports.scorecard.section import Section
from weatherbp.reports.scorecard.tables import (
    ScoredVariable,
    band_name,
    score_tables,
    scorecard_words,
    scored_variables,
)
from weatherbp.reports.scorecard.verdict import Verdict, alarms, design, remarks, training_remarks, verdicts
from weatherbp.reports.tables import Table
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record, iso
from weatherbp.text import inert
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.events import AlertScore
from weatherbp.verification.pairs import GUIDANCE, OURS, MatchedPairs
from weatherbp.verification.rivals import HeadToHead

__all__ = [
    "NAMES",
    "PAGE",
    "SCORES",
    "SUMMARY",
    "alarms",
    "pairs_frame",
    "print_figures",
    "report_files",
    "score_lines",
    "write_report",
]

SCORES = "scores.csv"
PAIRS = "pairs.csv"
SUMMARY = "summary.json"
PAGE = "report.html"
NAMES = (SCORES, PAIRS, SUMMARY, PAGE)


def score_lines(evaluation: Evaluation, settings: Settings) -> list[str]:
    """The tables and then the verdict, which is what stays on the screen."""
    words = scorecard_words(settings.language, evaluation.subject)
    judged = _verdicts(evaluation, settings)
    variables = [verdict.variable for verdict in judged]
    lines = [*training_remarks(evaluation, settings, words), design(evaluation, words), ""]
    for table in _tables(evaluation, variables, words, brief=True).values():
        lines += [*table.lines(), ""]
    lines += [verdict.sentence for verdict in judged]
    lines += rival_verdicts(evaluation, variables, words)
    return [*lines, *remarks(evaluation, words), *alarms(evaluation, settings.language)]


def report_files(evaluation: Evaluation, record: Record, settings: Settings) -> Files:
    """The content of each file, by its path. The page, figures and tables follow `units`, and the rest is metric."""
    scores = evaluation.frame()
    scores["variable"] = scores["variable"].map({column: inert(column) for column in evaluation.pairs.variables})
    scores["method"] = scores["method"].map({method: inert(method) for method in scores["method"].unique()})
    judged = _verdicts(evaluation, settings)
    if not judged:
        raise DataError(
            f"No forecast of {record.name} could be scored, since no reading follows another within the horizon; "
            "set a longer horizon, or step to the time between readings."
        )
    variables = [verdict.variable for verdict in judged]
    drawn = sections(evaluation, record, variables, settings)
    tables = _tables(evaluation, variables, scorecard_words(settings.language, evaluation.subject), brief=False)
    return {
        SCORES: scores.round(6).to_csv(index=False, lineterminator="\n"),
        PAIRS: _pairs_csv(evaluation.tomorrow),
        SUMMARY: _summary_json(evaluation, record, settings),
        PAGE: _page(evaluation, record, settings, judged, drawn, list(tables.values())),
        **exported(_figures(evaluation, drawn, settings), tables, settings),
    }


def print_figures(evaluation: Evaluation, record: Record, settings: Settings) -> dict[str, Figure]:
    """The figures that the `figures` setting saves, by their files' names without the extension."""
    variables = [verdict.variable for verdict in _verdicts(evaluation, settings)]
    return by_file_name(_figures(evaluation, sections(evaluation, record, variables, settings), settings))


def pairs_frame(pairs: MatchedPairs, lead: int, forecasts: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The cases that were scored at one lead, with each variable's observation and its `forecasts` by name."""
    columns = {"fold": pairs.folds, "issued": iso(pairs.issued), "lead_hours": pairs.lead_hours[lead]}
    for index, variable in enumerate(pairs.variables):
        for name, cube in {"observed": pairs.observed, **forecasts}.items():
            columns[f"{variable}_{name}"] = cube[:, lead, index].astype(float)
    return pd.DataFrame(columns)[~np.isnan(pairs.observed[:, lead]).all(axis=1)]


def write_report(folder: str | Path, files: Files) -> Path:
    """Write what `report_files` gave, and give the path of the page."""
    write_files(folder, files)
    return Path(folder, PAGE)


def _verdicts(evaluation: Evaluation, settings: Settings) -> list[Verdict]:
    return verdicts(
        evaluation, scored_variables(evaluation.pairs.variables, settings.units, settings.language, evaluation.subject)
    )


def _tables(
    evaluation: Evaluation, variables: list[ScoredVariable], words: Phrases, *, brief: bool
) -> dict[str, Table]:
    return score_tables(evaluation, variables, words, brief=brief) | rival_tables(evaluation, variables, words)


def _figures(evaluation: Evaluation, drawn: list[Section], settings: Settings) -> dict[str, Figure]:
    """A figure that leaves the page still says that random folds flatter it."""
    if evaluation.scheme == "random":
        words = scorecard_words(settings.language, evaluation.subject)
        drawn = [section._replace(title=words("random_title", title=section.title)) for section in drawn]
    return {name: figure for section in drawn for name, figure in section.figures().items()}


def _pairs_csv(pairs: MatchedPairs) -> str:
    """What was observed and forecast at the verdict's lead, from which its scores can be worked out by hand."""
    frame = pairs_frame(pairs, pairs.tomorrow, {"forecast": pairs.forecasts[OURS]})
    rounded = frame.round({name: 3 for name in frame if name != "lead_hours"})
    return rounded.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def _summary_json(evaluation: Evaluation, record: Record, settings: Settings) -> str:
    """The headline figures for scripts, in metric units."""
    pairs = evaluation.tomorrow
    words = scorecard_words(settings.language, evaluation.subject)
    in_metric = scored_variables(pairs.variables, "metric", settings.language, evaluation.subject)
    means = {
        evaluation.name_of(method): {name: evaluation.overall(name, method)[0] for name in scores if name != "n"}
        for method, scores in evaluation.scores.items()
    }
    intervals = {method: vars(interval) for method, interval in evaluation.skill.items()}
    variables = {
        verdict.variable.column: {
            "verdict": verdict.sentence,
            "beats_climatology_hours": verdict.skilful_hours,
            "methods": _of_variable(means, verdict.variable.index),
            "skill": _of_variable(intervals, verdict.variable.index),
            "importance": evaluation.importance.get(verdict.variable.column, {}),
        }
        for verdict in verdicts(evaluation, in_metric)
    }
    sentences = [str(one["verdict"]) for one in variables.values()] + rival_verdicts(evaluation, in_metric, words)
    summary = {
        "command": evaluation.command,
        "station": record.name,
        "scheme": evaluation.scheme,
        "optimistic": evaluation.scheme == "random",
        "folds": len(evaluation.folds) - 1,
        "forecasts": len(pairs.rows),
        "first_issued": pairs.issued[0].isoformat(),
        "last_issued": pairs.issued[-1].isoformat(),
        "verdict": " ".join(sentences),
        "notices": [*alarms(evaluation, settings.language), *words.notices(evaluation.notices)],
        "variables": variables,
        "events": {
            event.name: {
                "by_day": event.by_day().to_dict("records"),
                "reliability": event.reliability().to_dict("records"),
            }
            for event in evaluation.events
        },
        "alerts": [_plain_alert(alert) for alert in evaluation.alerts],
        "rivals": [
            _plain_head_to_head(one, evaluation.provider)
            | {"verdict": rival_verdict(one, evaluation, in_metric, words)}
            for one in evaluation.head_to_heads
        ],
        "drift": [asdict(drift) | {"drifted": drift.drifted} for drift in evaluation.drift],
        "training": to_plain(evaluation.logs),
        "rain_training": to_plain(evaluation.rain_logs),
    }
    return json.dumps(_rounded(summary) | {"settings": to_plain(settings)}, indent=2, ensure_ascii=False) + "\n"


def _plain_alert(alert: AlertScore) -> dict[str, Any]:
    shares = {"probability_of_detection": alert.probability_of_detection, "false_alarm_ratio": alert.false_alarm_ratio}
    return asdict(alert) | {"within": str(Duration.parse(alert.within))} | shares


def _plain_head_to_head(found: HeadToHead, provider: str | None) -> dict[str, Any]:
    return asdict(found) | {
        "rival": provider if provider and found.rival == GUIDANCE else found.rival,
        "first": found.first.isoformat(),
        "last": found.last.isoformat(),
        "beyond_chance": found.beyond_chance,
    }


def _of_variable(by_method: Mapping[str, Mapping[str, np.ndarray]], index: int) -> dict[str, dict[str, float]]:
    """One variable's element of each method's arrays."""
    return {method: {name: array[index] for name, array in arrays.items()} for method, arrays in by_method.items()}


def _rounded(value: Any) -> Any:
    """`value` with numbers to six figures, and None for what JSON has no number for."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_rounded(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(f"{value:.6g}") if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def _page(
    evaluation: Evaluation,
    record: Record,
    settings: Settings,
    judged: list[Verdict],
    drawn: list[Section],
    tables: list[Table],
) -> str:
    """One HTML page that needs no network and no script."""
    words = scorecard_words(settings.language, evaluation.subject)
    variables = [verdict.variable for verdict in judged]
    return fill_template(
        "scorecard.html",
        words=words,
        kind=words.term("kinds", evaluation.command),
        name=record.name,
        pairs=evaluation.tomorrow,
        rival_verdicts=rival_verdicts(evaluation, variables, words),
        band=band_name(evaluation.pairs, words),
        optimistic=evaluation.scheme == "random",
        verdicts=judged,
        design=design(evaluation, words),
        alarms=alarms(evaluation, settings.language),
        notices=[*remarks(evaluation, words), *words.notices(evaluation.notices)],
        sections=drawn,
        tables=tables,
        data=describe_with_notices(record, settings.language),
        training=training_remarks(evaluation, settings, words),
        settings=_by_dotted_key(to_plain(settings)),
        defaults=_by_dotted_key(to_plain(defaults())),
    )


def _by_dotted_key(tree: dict, prefix: str = "") -> dict[str, str]:
    """Each setting's value as it would be written in a config."""
    flat: dict[str, str] = {}
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            flat |= _by_dotted_key(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return flat
