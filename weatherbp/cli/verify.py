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
@click.option("--against", metavar="FILE", multiple=True, help="Someone else's forecasts, to compare with. Repeatable.")
@click.option("--daily", is_flag=True, help="Score each local day's minimum, maximum and rain, and not each step.")
@run_options("station", "model", "report", "figures", "guidance", "scheduler")
def verify(run: Run, forecasts: str | None, against: tuple[str, ...], daily: bool) -> None:
    """Score past forecasts against what was then observed, beside the provider's and other people's.

    FORECASTS is an archive, a hindcast, daily rows or someone else's file. Without it, the config's archive is scored.

    Example: weatherbp verify archive.csv station.csv --against official.csv
    """
    from weatherbp.workflows.verify import Request
    from weatherbp.workflows.verify import verify as verify_one

    forecasts = forecasts or run.settings.archive
    if not forecasts:
        raise UsageError("verify needs forecasts; name an archive or a hindcast, or give -c a config that has archive.")
    request = Request(forecasts, against, daily)
    if run.all_stations:
        from weatherbp.batch.verify import verify_all

        verify_all(run, request)
    else:
        verify_one(run, request)
