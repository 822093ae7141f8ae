"""The commands that try several settings on the same folds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weatherbp import config
from weatherbp.cli.options import make_run, overrides_of, run_options, setting_options
from weatherbp.errors import UsageError
from weatherbp.settings import Duration

if TYPE_CHECKING:
    from weatherbp.verification.entries import Entry
    from weatherbp.workflows.run import Run

_entry_option = click.option(
    "-c",
    "--config",
    "words",
    metavar="ENTRY",
    multiple=True,
    help=f"A YAML file, a method, or one of default, {', '.join(config.NAMED)}. Changes may follow, as in "
    "'default seed=1'. Repeatable. Without it, all of those named here are compared.",
)


@click.command()
@setting_options(
    _entry_option, "station", "crossval.folds", "crossval.scheme", "report", "figures", "guidance", "nearby"
)
@click.option("--lead", metavar="DURATION", type=Duration.parse, help="Rank at this one lead, such as 24h.")
def compare(overrides: dict[str, Any], words: tuple[str, ...], lead: Duration | None, quiet: bool) -> None:
    """Score several configs or methods on the same folds, and test each difference.

    Example: weatherbp compare station.csv -c textbook -c default -c analog
    """
    from weatherbp.verification.entries import labelled_settings
    from weatherbp.workflows.compare import compare as compare_entries

    listed = [entry for word in words for entry in _entries(word)]
    entries = labelled_settings(listed, overrides)
    configs = [entry.config for entry in listed if entry.config]
    # The config that names the data is the station's, and the report lies beside it.
    of_station = next((path for path in configs if "data" in config.changes(path)), None)
    run = replace(make_run(of_station, overrides, quiet), settings=next(iter(entries.values())))
    _require_one_station(run, "compare")
    compare_entries(run, entries, configs, lead)


@click.command()
@run_options("station", "tune.target", "tune.lead", "tune.folds", "report", "figures", "guidance", "nearby")
@click.option("-o", "--output", metavar="FILE", default="best.yaml", help="The config to write (default best.yaml).")
def tune(run: Run, output: str) -> None:
    """Choose the hidden size, activation and rate, or other settings, by cross-validation. Write them as a config.

    Example: weatherbp tune station.csv && weatherbp train -c best.yaml
    """
    from weatherbp.workflows.tune import tune as tune_one

    _require_one_station(run, "tune")
    tune_one(run, output)


def _entries(word: str) -> Iterator[Entry]:
    """What one -c gives: names with commas between them, and then any changes, which apply to each."""
    from weatherbp.verification.entries import DEFAULT, Entry

    if Path(word).is_file():
        yield Entry(word)
        return
    names, *pairs = re.split(r"(?:^|\s+)(?=[\w.]+=)", word.strip())
    for name in [names] if Path(names).is_file() else names.split(","):
        yield Entry(name.strip() or DEFAULT, overrides_of(pairs, {}))


def _require_one_station(run: Run, command: str) -> None:
    if run.all_stations:
        raise UsageError(f"{command} works on one station at a time; name one with --station.")
