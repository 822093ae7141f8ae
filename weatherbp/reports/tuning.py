"""What tuning found, as text and as a config."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from weatherbp.config import BUILTIN, PATHS, defaults, to_plain
from weatherbp.reports.scorecard.measures import measures
from weatherbp.text import ABSENT, aligned, number, percent
from weatherbp.verification import scores
from weatherbp.verification.tuning import GIVEN, WINNER, Candidate, Changes, Tuning


def summary(tuning: Tuning) -> str:
    """Training against held-out error for all that was tried, then the winner's score on the data set aside."""
    shown, (start, end) = measures(tuning.variables, tuning.settings.units), tuning.test_span
    first = shown[0]
    lines = [
        f"Chosen by {tuning.settings.tune.folds} blocked folds of the record before {start:%Y-%m-%d}. Scores are "
        "means over the leads;",
        f"Q² is over all variables, and MAE is that of {first.label} in {first.unit.symbol}.",
    ]

    def choices(title: str, named: Sequence[tuple[str, Candidate]]) -> list[str]:
        rows = [[title, "training MAE", "held-out MAE", "training Q²", "held-out Q²", ""]]
        for name, one in named:
            pair = [score for score in (one.training, one.held_out) if score]
            cells = [first.cell(first.errors(score.mae)) for score in pair] + [number(s.q2, "z.4f") for s in pair]
            mark = "failed" if one.failure else "best" if one is tuning.winner else ""
            rows.append([name, *(cells or [ABSENT] * 4), mark])
        return ["", *aligned(rows), *(f"{name} failed: {one.failure}" for name, one in named if one.failure)]

    if tuning.sizes:
        lines += choices("Hidden layers", [(str(one.changes["network.hidden"]), one) for one in tuning.sizes])
        lines.append(_growth(tuning))
    if tuning.searched:
        lines += choices("Search", [(_label(one.changes), one) for one in tuning.searched])
    lines += choices("For comparison", [(GIVEN, tuning.given), *tuning.baselines.items()])

    tested = {name: one.held_out for name, one in tuning.test.items() if one.held_out}
    rows = [["", *tested], ["Q²", *(number(score.q2, "z.4f") for score in tested.values())]]
    rows += [[f"{one.title} MAE", *(one.cell(one.errors(s.mae)) for s in tested.values())] for one in shown]
    skills = (
        f"{percent(scores.skill(tested[WINNER].mae, tested[name].mae)[0])} against {name}" for name in tuning.baselines
    )
    lines += [
        "",
        f"Best: {_label(tuning.winner.changes) or 'the ' + GIVEN}",
        f"Tested on {start:%Y-%m-%d} to {end:%Y-%m-%d}, which had no part in the choice:",
        *aligned(rows),
        f"Its {first.label} skill there is {' and '.join(skills)}.",
    ]
    return "\n".join(lines)


def best_config(tuning: Tuning) -> str:
    """YAML of the winner's changes and every other setting that is not a default, with paths made absolute."""
    tree, usual = to_plain(tuning.settings), to_plain(defaults())
    tree |= {key: _absolute(tree[key]) for key in (*PATHS, "outputs")}
    chosen = {"network.hidden", *tuning.winner.changes} if tuning.sizes else set(tuning.winner.changes)
    kept: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            section = {name: v for name, v in value.items() if v != usual[key][name] or f"{key}.{name}" in chosen}
            kept |= {key: section} if section and key != "tune" else {}
        elif value != usual[key] or key in chosen:
            kept[key] = value
    body = yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return f"# Chosen by weatherbp tune. Use it with: weatherbp train -c FILE\n\n{body}"


class _Dumper(yaml.SafeDumper):
    """Writes a list on one line, and never an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)


def _absolute(value: Any) -> Any:
    if isinstance(value, list):
        return [_absolute(item) for item in value]
    if isinstance(value, dict):
        return value | {"path": _absolute(value["path"])}
    return value if value in (None, BUILTIN) else str(Path(value).expanduser().absolute())


def _growth(tuning: Tuning) -> str:
    if tuning.levelled_off:
        return f"Growth ended: no larger size gained over {tuning.settings.tune.tolerance:g} in held-out Q²."
    if tuning.sizes[-1].failure:
        return "Growth ended at a size that could not be trained."
    return "Q² was still rising at the largest size; list larger ones in tune.hidden to go on."


def _label(changes: Changes) -> str:
    return " ".join(f"{key}={json.dumps(value).replace(chr(34), '')}" for key, value in changes.items())
