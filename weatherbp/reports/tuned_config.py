"""The settings that tuning chose, as a config."""

from pathlib import Path
from typing import Any

import yaml

from weatherbp.config import BUILTIN, PATHS, defaults, to_plain
from weatherbp.verification.tuning import Tuning


def best_config(tuning: Tuning) -> str:
    """YAML of the winner's changes and every other setting that is not a default, with paths made absolute."""
    settings = to_plain(tuning.settings)
    default = to_plain(defaults())
    del settings["tune"]
    for key in (*PATHS, "outputs"):
        settings[key] = _absolute(settings[key])
    chosen = set(tuning.winner.changes)
    if tuning.size_key:
        chosen.add(tuning.size_key)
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
