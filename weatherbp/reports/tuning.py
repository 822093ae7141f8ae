"""What tuning found, as text and as a config."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from weatherbp.config import BUILTIN, PATHS, defaults, to_plain
from weatherbp.variables import VARIABLES
from weatherbp.verification import scores
from weatherbp.verification.tuning import Candidate, Changes, Score, Tuning

GIVEN = "settings as given"


def summary(tuning: Tuning) -> str:
    """Training against held-out error for all that was tried, then the winner's score on the data set aside."""
    variable, (start, end) = VARIABLES[tuning.variables[0]], tuning.test_span
    lines = [
        f"Chosen by {tuning.folds} blocked folds of the record before {start:%Y-%m-%d}. Scores are means over the leads;",
        f"Q² is over all variables, and MAE is that of {variable.label} in {variable.unit.symbol}.",
    ]
    named = [(_label(one.changes).removeprefix("network.hidden="), one) for one in tuning.sizes]
    if named:
        lines += ["", *_choices("Hidden layers", named, tuning.winner), _growth(tuning)]
    if tuning.searched:
        lines += ["", *_choices("Search", [(_label(one.changes), one) for one in tuning.searched], tuning.winner)]
    lines += ["", *_choices("For comparison", [(GIVEN, tuning.given), *tuning.baselines.items()], tuning.winner)]

    rows = [["", "Q²", *(f"{VARIABLES[name].label} MAE ({VARIABLES[name].unit.symbol})" for name in tuning.variables)]]
    for name, candidate in tuning.test.items():
        if found := candidate.held_out:
            rows.append([GIVEN if name == "given" else name, _figure(found.q2, 3), *(_figure(e, 2) for e in found.mae)])
    lines += [
        "",
        f"Best: {_label(tuning.winner.changes) or 'the ' + GIVEN}",
        f"Tested on {start:%Y-%m-%d} to {end:%Y-%m-%d}, which had no part in the choice:",
        *_aligned(rows),
        f"Its {variable.label} skill is {_skills(tuning)}.",
    ]
    return "\n".join(lines)


def best_config(tuning: Tuning) -> str:
    """YAML of the winner's changes and every other setting that is not a default, with paths made absolute."""
    tree, usual = to_plain(tuning.settings), to_plain(defaults())
    tree |= {key: _absolute(tree[key]) for key in (*PATHS, "outputs")}
    chosen = {"network.hidden", *tuning.winner.changes} if tuning.sizes else set(tuning.winner.changes)
    kept = {}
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


def _choices(title: str, named: Sequence[tuple[str, Candidate]], winner: Candidate) -> list[str]:
    rows = [[title, "training MAE", "held-out MAE", "training Q²", "held-out Q²", ""]]
    for name, one in named:
        pair: list[Score] = [score for score in (one.training, one.held_out) if score]
        cells = [_figure(score.mae[0], 2) for score in pair] + [_figure(score.q2, 4) for score in pair]
        rows.append([name, *(cells or ["-"] * 4), "failed" if one.failure else "best" * (one is winner)])
    return _aligned(rows) + [f"{name} failed: {one.failure}" for name, one in named if one.failure]


def _growth(tuning: Tuning) -> str:
    if tuning.levelled_off:
        return f"Growth ended when held-out Q² gained no more than {tuning.settings.tune.tolerance:g}."
    if tuning.sizes[-1].failure:
        return "Growth ended at a size that could not be trained."
    return "The largest size was the best of these; list larger ones in tune.hidden to go on."


def _skills(tuning: Tuning) -> str:
    errors = {name: one.held_out.mae[0] for name, one in tuning.test.items() if one.held_out}
    skills = {name: float(scores.skill(errors["winner"], errors[name])) for name in tuning.baselines}
    return " and ".join(f"{_figure(100 * skill, 0)}% against {name}" for name, skill in skills.items())


def _label(changes: Changes) -> str:
    return " ".join(f"{key}={json.dumps(value).replace(chr(34), '')}" for key, value in changes.items())


def _figure(value: float, decimals: int) -> str:
    return "-" if np.isnan(value) else f"{value:z.{decimals}f}"


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *rest = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]).rstrip() for row in rows]
