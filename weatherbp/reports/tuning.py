"""What tuning found, as text and as a config."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from weatherbp.config import BUILTIN, PATHS, defaults, to_plain
from weatherbp.reports.scorecard.tables import ScoredVariable, brier_scores, scored_variables, varying_events
from weatherbp.reports.tables import Column, Table
from weatherbp.text import ABSENT, number, percent
from weatherbp.verification import scores
from weatherbp.verification.tuning import GIVEN, WINNER, Candidate, Changes, Tuning


def summary(tuning: Tuning) -> str:
    """Training against held-out error for all that was tried, then the winner's score on the test period."""
    variables = scored_variables(tuning.variables, tuning.settings.units)
    main = variables[0]
    in_unit = f" in {main.unit.symbol}" if main.unit.symbol else ""
    lines = [
        f"Chosen by {tuning.settings.tune.folds} blocked folds of the record before {tuning.test_span[0]:%Y-%m-%d}. "
        "Scores are means over the leads;",
        f"Q² is over all variables, and {main.score.upper()} is that of {main.label}{in_unit}.",
    ]
    if not any(variable.has_band for variable in variables):
        lines.append("The networks for rain and direction have a fixed size, so only tune.search can change them.")
    if tuning.sizes:
        sizes = [(str(candidate.changes["network.hidden"]), candidate) for candidate in tuning.sizes]
        lines += ["", *_candidate_lines("Hidden layers", sizes, tuning.winner, main), _why_growth_ended(tuning)]
    if tuning.searched:
        searched = [(_label(candidate.changes), candidate) for candidate in tuning.searched]
        lines += ["", *_candidate_lines("Search", searched, tuning.winner, main)]
    references = [(GIVEN, tuning.given), *tuning.baselines.items()]
    lines += ["", *_candidate_lines("For comparison", references, tuning.winner, main)]
    return "\n".join([*lines, "", *_test_lines(tuning, variables)])


def _candidate_lines(
    title: str, named: Sequence[tuple[str, Candidate]], winner: Candidate, variable: ScoredVariable
) -> list[str]:
    rows = []
    failures = []
    for name, candidate in named:
        if candidate.training and candidate.held_out:
            both = (candidate.training, candidate.held_out)
            errors = [variable.format(variable.errors(score.error)) for score in both]
            q2s = [number(score.q2, "z.4f") for score in both]
            rows.append([name, *errors, *q2s, "best" if candidate is winner else ""])
        else:
            rows.append([name, *[ABSENT] * 4, "failed"])
            failures.append(f"{name} failed: {candidate.failure}")
    error_name = variable.score.upper()
    header = [title, f"training {error_name}", f"held-out {error_name}", "training Q²", "held-out Q²", ""]
    return Table.from_rows(header, rows).lines() + failures


def _test_lines(tuning: Tuning, variables: list[ScoredVariable]) -> list[str]:
    tested = {name: candidate.held_out for name, candidate in tuning.test.items() if candidate.held_out}
    with_rain = not math.isnan(tested[WINNER].brier)
    titles = ["Q²", *(f"{variable.title} {variable.score.upper()}" for variable in variables)]
    columns = [Column("", [*titles, "Chance of a wet step, Brier"] if with_rain else titles)]
    for name, score in tested.items():
        errors = [variable.format(variable.errors(score.error)) for variable in variables]
        brier = [number(score.brier, ".4f")] if with_rain else []
        columns.append(Column(name, [number(score.q2, "z.4f"), *errors, *brier]))
    skills = [
        f"{percent(scores.skill(tested[WINNER].error, tested[name].error)[0])} against {name}"
        for name in tuning.baselines
    ]
    events = varying_events(tuning.test[WINNER].events)
    start, end = tuning.test_span
    return [
        f"Best: {_label(tuning.winner.changes) or 'the ' + GIVEN}",
        f"Tested on {start:%Y-%m-%d} to {end:%Y-%m-%d}, which had no part in the choice:",
        *Table(columns).lines(),
        *(["", *brier_scores(events).lines(), ""] if events else []),
        f"Its {variables[0].label} skill there is {' and '.join(skills)}.",
    ]


def best_config(tuning: Tuning) -> str:
    """YAML of the winner's changes and every other setting that is not a default, with paths made absolute."""
    settings = to_plain(tuning.settings)
    default = to_plain(defaults())
    del settings["tune"]
    for key in (*PATHS, "outputs"):
        settings[key] = _absolute(settings[key])
    chosen = set(tuning.winner.changes)
    if tuning.sizes:
        chosen.add("network.hidden")
    kept: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            for name, item in value.items():
                if item != default[key][name] or f"{key}.{name}" in chosen:
                    kept.setdefault(key, {})[name] = item
        elif value != default[key] or key in chosen:
            kept[key] = value
    body = yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    note = "# The alerts are left out, since they hold secrets; copy them here.\n" if tuning.settings.alerts else ""
    return f"# Chosen by weatherbp tune. Use it with: weatherbp train -c FILE\n{note}\n{body}"


class _Dumper(yaml.SafeDumper):
    """Writes a list on one line, and never an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _absolute(value: Any) -> Any:
    """A path, a list of paths or an entry of `outputs`, made absolute."""
    if isinstance(value, list):
        return [_absolute(item) for item in value]
    if isinstance(value, dict):
        return value | {"path": _absolute(value["path"])}
    return value if value in (None, BUILTIN) else str(Path(value).expanduser().absolute())


def _why_growth_ended(tuning: Tuning) -> str:
    if tuning.levelled_off:
        return f"Growth ended: no larger size gained over {tuning.settings.tune.tolerance:g} in held-out Q²."
    if tuning.sizes[-1].failure:
        return "Growth ended at a size that could not be trained."
    return "Q² was still rising at the largest size; list larger ones in tune.hidden to go on."


def _label(changes: Changes) -> str:
    """Changes as they would be given to --set."""
    return " ".join(f"{key}={json.dumps(value)}" for key, value in changes.items()).replace('"', "")
