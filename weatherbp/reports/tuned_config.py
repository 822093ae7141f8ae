"""The settings that tuning chose, as a config."""

from pathlib import Path
from typing import Any

import yaml

from weatherbp.config import PATHS, map_paths, nested, non_default, to_dotted
from weatherbp.verification.tuning import Tuning


def best_config(tuning: Tuning) -> str:
    """YAML of the winner's changes and every other setting that is not a default, with paths made absolute."""
    wanted = {*non_default(tuning.settings), *tuning.winner.changes, tuning.size_key}
    kept = nested({key: value for key, value in to_dotted(tuning.settings).items() if key in wanted})
    kept.pop("tune", None)
    for key in kept.keys() & {*PATHS, "outputs"}:
        kept[key] = map_paths(kept[key], lambda name: str(Path(name).expanduser().absolute()))
    body = yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    note = "# The alerts are left out, since they hold secrets; copy them here.\n" if tuning.settings.alerts else ""
    return f"# Chosen by weatherbp tune. Use it with: weatherbp train -c FILE\n{note}\n{body}"


class _Dumper(yaml.SafeDumper):
    """Writes a list on one line, and never an alias."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, flow_style=True)
