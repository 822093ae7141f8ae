"""The entries of a comparison: from the names of configs and methods to labelled settings that can be compared."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weatherbp import config
from weatherbp.errors import ConfigError, NotFoundError, UsageError
from weatherbp.models.methods import METHODS, method_named
from weatherbp.settings import Settings
from weatherbp.stations.places import with_place
from weatherbp.text import printable
from weatherbp.verification.pairs import BASELINES

DEFAULT = "default"  # The word for the settings that no config has changed.
MOST_ENTRIES = 20  # Every pair is tested, and with more the adjustment would leave little significant.
# These settings, or groups of them, decide what is scored, so every entry takes them from whichever sets them.
SHARED = (
    *("data", "station", "timezone", "latitude", "longitude", "elevation", "places"),
    *("read", "step", "crossval", "rain_at_least"),
)
OF_THE_RUN = ("report", "figures", "units", "language", "jobs")  # The first entry that sets one of these decides it.
# The keys that start so change how a forecast is made, and not what it is of. A method may have a group of its name.
MODEL_KEYS = ("method", "features.", "training.", *(f"{method}." for method in METHODS))
_OF_THE_TASK = ("horizon", "targets", "inputs", "seed")  # A station's config may set these and still be the default.


@dataclass(frozen=True)
class Entry:
    """A config or a method, with `changes` to it by dotted key. Without a `label`, those two make one."""

    name: str | Path = DEFAULT
    changes: Mapping[str, Any] = field(default_factory=dict)
    label: str | None = None

    @property
    def config(self) -> str | None:
        """The config that it names, if any. A packaged one goes before a method of the same name."""
        is_method = self.name in METHODS and self.name not in config.NAMED
        return None if is_method or self.name == DEFAULT else str(self.name)

    def named_changes(self) -> dict[str, Any]:
        """What its name alone sets."""
        if self.config is None:
            return {} if self.name == DEFAULT else {"method": self.name}
        path = Path(self.config)
        if path.suffix == ".npz" or self.name == config.BUILTIN:
            raise UsageError(f"{self.name} is a trained model, and each fold needs one of its own; name its config.")
        if self.name not in config.NAMED and not path.suffix and not path.exists():
            names = dict.fromkeys([DEFAULT, *config.NAMED, *filter(_is_trained_on_one_station, METHODS)])
            raise NotFoundError(f"{self.name} is no config or method; give a YAML file, or one of {', '.join(names)}.")
        return config.changes(self.config)


def labelled_settings(entries: Sequence[Entry], for_all: Mapping[str, Any]) -> dict[str, Settings]:
    """Each entry's settings by its label. The changes `for_all` beat a config, and an entry's own changes beat both.

    Fewer than two entries are joined by rivals. The baselines always take part, so naming one adds nothing.
    """
    named = [entry for entry in entries if entry.name not in BASELINES]
    if len(named) > MOST_ENTRIES:
        raise UsageError(f"At most {MOST_ENTRIES} entries can be compared, not {len(named)}; 'tune' searches more.")
    rivals = _rivals(named)
    labels = _labels([*named, *rivals])
    for_all = config.changes(None, for_all)
    own = {
        label: entry.named_changes() | for_all | config.changes(None, entry.changes)
        for label, entry in zip(labels, [*named, *rivals], strict=True)
    }
    shared = _shared(own)
    shared = with_place(shared, {key: value for key, value in shared.items() if key in for_all})
    if rivals and named:  # The rivals forecast what the one entry's config does.
        task = {key: value for key, value in named[0].named_changes().items() if key in ("horizon", "targets")}
        own = {label: task | changes for label, changes in own.items()}

    found: dict[str, Settings] = {}
    for number, (label, changes) in enumerate(own.items()):
        settings = config.override(config.defaults(), changes | shared)
        if not _is_trained_on_one_station(settings.method):
            raise ConfigError(f"The method of {label} is trained on many stations at once; leave it out.")
        twins = [other for other in found if found[other] == settings]
        if not twins:
            found[label] = settings
        elif number < len(named):
            raise UsageError(f"{twins[0]} and {label} have the same settings; leave one out, or check --set.")
    return found


def model_changes(settings: Settings) -> dict[str, Any]:
    """The settings that shape its model and are not the defaults, by dotted key."""
    changed = config.non_default(settings)
    return {key: value for key, value in changed.items() if key.startswith(MODEL_KEYS) or key in _OF_THE_TASK}


def _is_trained_on_one_station(method: str) -> bool:
    return not method_named(method).capabilities.joint


def _rivals(entries: Sequence[Entry]) -> list[Entry]:
    """One entry is compared with the default. With none, or only the default, every packaged config takes part."""
    packaged = [Entry(DEFAULT, {"features.builtin": False}), *map(Entry, config.NAMED), Entry("linear")]
    if not entries:
        return [Entry(), *packaged]
    if len(entries) > 1:
        return []
    changed = model_changes(config.override(config.defaults(), entries[0].named_changes()))
    is_default = not entries[0].changes and changed.keys() <= set(_OF_THE_TASK)
    return packaged if is_default else [Entry()]


def _labels(entries: Sequence[Entry]) -> list[str]:
    """Short labels, such as `textbook hidden=[4]`. Where those would be alike, whole paths and keys."""

    def label(entry: Entry, *, short: bool) -> str:
        name = Path(entry.name).stem if short else str(entry.name)
        changes = config.changes(None, entry.changes)
        return printable(entry.label or f"{name} {as_pairs(changes, short=short)}".strip())

    counts = Counter([*BASELINES, *(label(entry, short=True) for entry in entries)])
    labels = [label(entry, short=counts[label(entry, short=True)] == 1) for entry in entries]
    for name, count in Counter([*BASELINES, *labels]).items():
        if count > 1:
            raise UsageError(f"{name} is in the comparison twice; name it once.")
    return labels


def as_pairs(changes: Mapping[str, Any], *, short: bool = False) -> str:
    """Changes as they would be given to --set. A `short` key is without its group."""
    keys = [key.rpartition(".")[2] if short else key for key in changes]
    return " ".join(f"{key}={as_written(value)}" for key, value in zip(keys, changes.values(), strict=True))


def as_written(value: Any) -> str:
    """A setting's value as a config would have it."""
    return json.dumps(config.to_plain(value), ensure_ascii=False).replace('"', "")


def _shared(changes_by_label: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The settings OF_THE_RUN, and the SHARED ones that any entry gives, on which no two may disagree."""
    shared: dict[str, Any] = {}
    setters: dict[str, str] = {}
    for label, changes in changes_by_label.items():
        for key, value in changes.items():
            if key in OF_THE_RUN:
                shared.setdefault(key, value)
            if key.partition(".")[0] not in SHARED or _is_default(key, value):
                continue
            if key in shared and _typed(key, value) != _typed(key, shared[key]):
                remedy = "name the data in the command" if key == "data" else f"choose one with --set {key}=VALUE"
                raise ConfigError(
                    f"{setters[key]} has {as_pairs({key: shared[key]})} and {label} has {as_pairs({key: value})}, "
                    f"so they cannot be scored on the same cases; {remedy}."
                )
            shared[key] = value
            setters.setdefault(key, label)
    return shared


def _is_default(key: str, value: Any) -> bool:
    return _typed(key, value) == config.defaults()


def _typed(key: str, value: Any) -> Settings:
    """The defaults with one change, in which `24h` equals `1d`."""
    return config.override(config.defaults(), {key: value})
