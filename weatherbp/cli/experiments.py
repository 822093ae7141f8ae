"""The commands that try several settings on the same folds."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from weatherbp.cli.options import run_options
from weatherbp.errors import UsageError

if TYPE_CHECKING:
    from weatherbp.workflows.run import Run


@click.command()
@run_options("station", "guidance", "nearby")
@click.option("-o", "--output", metavar="FILE", default="best.yaml", help="The config to write (default best.yaml).")
def tune(run: Run, output: str) -> None:
    """Grow the hidden layers and search other settings by cross-validation, then write the best as a config.

    Example: weatherbp tune station.csv && weatherbp train -c best.yaml
    """
    from weatherbp.workflows.tune import tune as tune_one

    if run.all_stations:
        raise UsageError("tune works on one station at a time; name one with --station.")
    tune_one(run, output)
