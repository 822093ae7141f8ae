"""The command that scores past forecasts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from weatherbp.cli.options import run_options
from weatherbp.errors import UsageError

if TYPE_CHECKING:
    from weatherbp.workflows.run import Run


@click.command()
@click.argument("forecasts", required=False)
@run_options("station", "model", "report", "figures", "guidance")
def verify(run: Run, forecasts: str | None) -> None:
    """Score an archive or a hindcast against what was then observed, and say if errors have drifted.

    Without FORECASTS, the config's archive is scored.

    Example: weatherbp verify archive.csv station.csv
    """
    from weatherbp.workflows.verify import verify as verify_one

    if run.all_stations:
        raise UsageError("verify works on one station at a time; name one with --station.")
    forecasts = forecasts or run.settings.archive
    if not forecasts:
        raise UsageError("verify needs forecasts; name an archive or a hindcast, or give -c a config that has archive.")
    verify_one(run, forecasts)
