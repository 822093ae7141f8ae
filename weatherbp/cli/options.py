"""The options that commands share, and the `Run` that they add up to, with the terminal as its console."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

import click

from weatherbp import config
from weatherbp.errors import UsageError
from weatherbp.settings import FigureFormat, Scheme
from weatherbp.text import without_urls

if TYPE_CHECKING:
    from weatherbp.models.fitting import Progress
    from weatherbp.workflows.run import Run

Command: TypeAlias = Callable[..., None]

set_option = click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Change a setting. Repeatable.")
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors.")
_folds_option = click.option("--folds", metavar="K", type=click.IntRange(2, 100), help="The number of folds.")

# The flags that stand for a setting, by the setting's dotted key. Click names each parameter after its long flag,
# which must be the last part of the key.
_SETTING_FLAGS = {
    "station": click.option("--station", metavar="ID", help="The station to take from a file with several, or 'all'."),
    "model": click.option(
        "-m",
        "--model",
        metavar="FILE",
        help="The model file (default model.npz), a folder for '--station all', or 'builtin'.",
    ),
    "report": click.option("--report", metavar="DIR", help="The folder for the report (default under reports/)."),
    "figures": click.option(
        "--figures",
        type=click.Choice(get_args(FigureFormat), case_sensitive=False),
        multiple=True,
        help="Also save the report's figures in this format, and its tables as CSV. Repeatable.",
    ),
    "guidance": click.option("--guidance", metavar="FILE", help="Archived runs of a numerical model."),
    "nearby": click.option("--nearby", metavar="FILE", multiple=True, help="Another station's record. Repeatable."),
    "scheduler": click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run '--station all' on."),
    "crossval.folds": _folds_option,
    "crossval.scheme": click.option("--scheme", type=click.Choice(get_args(Scheme)), help="How the record is split."),
    "tune.folds": _folds_option,
    "tune.target": click.option("--target", metavar="NAME", help="Aim at this one variable, such as temperature."),
    "tune.lead": click.option("--lead", metavar="DURATION", help="Aim at this one lead, such as 24h."),
}


def run_options(*keys: str) -> Callable[[Command], Command]:
    """Give a command DATA, -c, --set, -q and the flags of these settings. It receives them as one `Run`."""
    config_option = click.option(
        "-c", "--config", "path", metavar="FILE", help=f"YAML settings, or one of {', '.join(config.NAMED)}."
    )

    def decorate(command: Command) -> Command:
        @setting_options(config_option, *keys)
        @wraps(command)
        def call(overrides: dict[str, Any], path: str | None, quiet: bool, **rest: Any) -> None:
            command(make_run(path, overrides, quiet), **rest)

        return call

    return decorate


def setting_options(config_option: Callable[[Command], Command], *keys: str) -> Callable[[Command], Command]:
    """As `run_options`, for a command with a -c of its own. It first receives what the others set, by dotted key."""
    flags = [_SETTING_FLAGS[key] for key in keys]
    options = [click.argument("data", nargs=-1), config_option, set_option, *flags, quiet_option]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(data: tuple[str, ...], pairs: tuple[str, ...], **rest: Any) -> None:
            for name in data:
                if name.lower().endswith((".yaml", ".yml")):
                    raise UsageError(f"{name} is a config and not data; write -c {name}.")
            given = {"data": data} | {key: rest.pop(key.split(".")[-1]) for key in keys}
            command(overrides_of(pairs, given), **rest)

        decorated: Command = call
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def overrides_of(pairs: Iterable[str], flags: dict[str, Any]) -> dict[str, Any]:
    """The settings that --set gives, and over those the flags that were given."""
    given = {key: value for key, value in flags.items() if value not in (None, (), "")}
    return dict(map(_parse_pair, pairs)) | given


def make_run(path: str | None, overrides: dict[str, Any], quiet: bool) -> "Run":
    # These load pandas, which --help does without.
    from weatherbp.stations.places import with_place
    from weatherbp.workflows.run import Run, check_methods

    config_changes = config.changes(path)
    changes = with_place(config_changes, config.changes(None, overrides))
    settings = config.override(config.defaults(), changes)
    check_methods(settings)
    return Run(settings, changes, path, config_changes, Terminal(quiet))


def setting_for(option: str) -> str | None:
    """The setting that an unknown option such as `--max-age` means, unless some command has a flag for it."""
    key = option.lstrip("-").replace("-", "_")
    if key in ("tz", "zone", "time_zone"):
        return "timezone"
    settings = config.to_plain(config.defaults())
    if key in _SETTING_FLAGS or key == "data" or key not in settings or isinstance(settings[key], dict):
        return None
    return key


def _parse_pair(text: str) -> tuple[str, Any]:
    """A list, a mapping, quoted text or a word such as `null` is YAML. Anything else, such as a glob, stays text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--set {without_urls(text)} has no value; write it as KEY=VALUE, such as --set horizon=48h.")
    is_collection = value.lstrip().startswith(("[", "{", "- ")) or re.match(r"\s*[\w.]+:\s", value)
    is_scalar = value.lstrip().startswith(('"', "'")) or value.strip().isalpha() or value.strip() == "~"
    if is_collection or is_scalar:
        return key.strip(), config.parse_yaml(value, f"--set {without_urls(key)}")
    return key.strip(), value or None


@dataclass
class Terminal:
    """A `workflows.run.Console` that prints results to standard output and messages to standard error."""

    quiet: bool

    def result(self, text: str) -> None:
        if not self.quiet:
            click.echo(text)

    def notify(self, *messages: str) -> None:
        if not self.quiet:
            for message in messages:
                click.echo(message, err=True)

    def alarm(self, message: str) -> None:
        click.echo(message, err=True)

    def write(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            click.echo(piece, nl=False)

    def is_interactive(self) -> bool:
        return sys.stdout.isatty()

    @contextmanager
    def progress(self, label: str) -> Iterator["Progress | None"]:
        if self.quiet or not sys.stderr.isatty():
            yield None
            return
        from rich import console, progress

        with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
