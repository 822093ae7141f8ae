"""The options that commands share, and the settings that they add up to."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from weatherbp import config
from weatherbp.cli.folders import DEFAULT_FOLDER, Models
from weatherbp.config import parse_yaml
from weatherbp.errors import UsageError
from weatherbp.models.storage import DEFAULT_MODEL
from weatherbp.settings import Settings

# Flags that stand for a setting: their declarations and click's keywords, by the setting's key.
_FLAGS: dict[str, tuple[list[str], dict[str, Any]]] = {
    "station": (["--station"], {"metavar": "ID", "help": "The station to take from a file with several, or 'all'."}),
    "model": (
        ["-m", "--model"],
        {"metavar": "FILE", "help": "The model file (default model.npz), a folder for '--station all', or 'builtin'."},
    ),
    "report": (["--report"], {"metavar": "DIR", "help": "The folder for the report (default under reports/)."}),
    "guidance": (["--guidance"], {"metavar": "FILE", "help": "Archived runs of a numerical model."}),
    "nearby": (["--nearby"], {"metavar": "FILE", "multiple": True, "help": "Another station's record. Repeatable."}),
    "scheduler": (["--scheduler"], {"metavar": "ADDRESS", "help": "A Dask scheduler to run '--station all' on."}),
    "crossval.folds": (["--folds"], {"metavar": "K", "type": click.IntRange(2, 100), "help": "The number of folds."}),
    "crossval.scheme": (
        ["--scheme"],
        {"type": click.Choice(["blocked", "rolling", "random"]), "help": "How the record is split."},
    ),
}
# A config with any of these is one station's or network's, and not a recipe for any data as the textbook's is.
_OWN_FILES = {"data", "model", "outputs", "archive"}


@dataclass(frozen=True)
class Run:
    """What the shared options asked for, and the channel for messages."""

    settings: Settings
    changes: dict[str, Any]  # only what the config, --set and flags gave, by dotted key
    config: str | None
    configured: dict[str, Any]  # only what the config gave
    quiet: bool

    @property
    def home(self) -> Path | None:
        """The folder of a config that names its own files. Cron may start a run anywhere, so defaults lie there."""
        return Path(self.config).parent if self.config and self.configured.keys() & _OWN_FILES else None

    def model(self, default: str = DEFAULT_MODEL) -> str:
        """The model that was named, or else `default` at home or in the working directory."""
        return self.settings.model or str(Path(self.home or "", default))

    def station_model(self) -> str:
        """The model to use. A named station that was trained in a network has its own in the network's folder."""
        path, station = self.model(), self.settings.station
        folder = self.model(DEFAULT_FOLDER)
        if not station or path == config.BUILTIN or os.path.isfile(path) or not os.path.isdir(folder):  # noqa: PTH112, PTH113
            return path
        own = Models(folder).path(station)
        return str(own) if self.settings.model or own.exists() else path

    def say(self, text: str) -> None:
        """Print a result, unless the run is quiet."""
        if not self.quiet:
            click.echo(text)

    def tell(self, messages: Iterable[str]) -> None:
        """Print messages to standard error, unless the run is quiet."""
        if not self.quiet:
            for message in messages:
                click.echo(message, err=True)


def shared(*keys: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command DATA, -c, --set, -q and the flags of these settings. It receives them as its first argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def call(data: tuple[str, ...], path: str | None, pairs: tuple[str, ...], quiet: bool, **rest: Any) -> None:
            if stray := next((name for name in data if name.lower().endswith((".yaml", ".yml"))), None):
                raise UsageError(f"{stray} is a config and not data; write -c {stray}.")
            flags = {"data": data} | {key: rest.pop(key.replace(".", "_")) for key in keys}
            given = dict(map(_pair, pairs)) | {key: value for key, value in flags.items() if value}
            configured = config.changes(path)
            changes = configured | config.changes(None, given)
            command(Run(config.override(config.defaults(), changes), changes, path, configured, quiet), **rest)

        decorators = [
            click.argument("data", nargs=-1),
            click.option("-c", "--config", "path", metavar="FILE", help="YAML settings, or 'textbook' or 'bayesian'."),
            click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Change a setting. Repeatable."),
            *(click.option(*_FLAGS[key][0], key.replace(".", "_"), **_FLAGS[key][1]) for key in keys),
            click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors."),
        ]
        decorated: Callable[..., None] = call
        for decorator in reversed(decorators):
            decorated = decorator(decorated)
        return decorated

    return decorate


def setting_for(option: str) -> str | None:
    """The setting that an unknown option names, as `--max-age` does, unless some command has a flag for it."""
    key = option.lstrip("-").replace("-", "_")
    key = "timezone" if key in ("tz", "zone", "time_zone") else key
    plain = config.to_plain(config.defaults())
    return key if key in plain.keys() - {*_FLAGS, "data"} and not isinstance(plain[key], dict) else None


def _pair(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--set {text} has no value; write it as KEY=VALUE, such as --set horizon=48h.")
    is_yaml = value.lstrip().startswith(("[", "{", '"', "'")) or value.strip().isalpha()
    return key.strip(), parse_yaml(value, f"--set {key}") if is_yaml else value or None
