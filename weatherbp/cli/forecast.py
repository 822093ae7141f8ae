"""`weatherbp forecast`"""

import os
import sys
from dataclasses import replace
from typing import Any, get_args

import click
from msgspec import structs

from weatherbp import pipeline
from weatherbp.cli import delivery
from weatherbp.cli.options import Run, shared
from weatherbp.config import BUILTIN
from weatherbp.models.storage import BUILTIN_PATH, load_model
from weatherbp.products.issuing import check_request, issue
from weatherbp.settings import Format

_HEADED = ("table", "text")  # open with the notice on old data, which a terminal need not show twice


@click.command()
@shared("station", "model", "guidance", "nearby", "scheduler")
@click.option("-o", "--output", metavar="FILE", help="Write to this file, in the format of its extension.")
@click.option("--format", "form", type=click.Choice(get_args(Format)), help="The format, whatever the extension.")
@click.option("--daily", is_flag=True, help="One row for each local day, with its extremes and probabilities.")
@click.option("--at", metavar="TIME", help="Forecast from this earlier time, using nothing observed after it.")
@click.option("--from", "start", metavar="TIME", help="The first issue time of a hindcast.")
@click.option("--to", "end", metavar="TIME", help="Its last issue time (default the end of the data).")
@click.option("--every", metavar="DURATION", help="The time between its forecasts, such as 25h.")
def forecast(run: Run, output: str | None, form: Format | None, daily: bool, **when: Any) -> None:
    """Forecast from a station's newest rows, or replay the past.

    Example: weatherbp forecast station.csv --output forecast.csv
    """
    check_request(**when)
    if run.settings.station == "all":
        from weatherbp.cli.networks import forecast_all

        return forecast_all(run, output=output, format=form, daily=daily, **when)
    if run.configured.get("station") == "all":  # the config's outputs and archive are the whole network's
        run = replace(run, changes=run.changes | {"outputs": [], "archive": None})
        run = replace(run, settings=structs.replace(run.settings, outputs=[]))
    outputs = delivery.destinations(run, output, form, daily, live=when["at"] is None and when["start"] is None)
    path = run.station_model()
    path = path if run.settings.model or os.path.lexists(path) else BUILTIN
    delivery.protect(run, outputs, [BUILTIN_PATH if path == BUILTIN else path])
    with delivery.turn(run, outputs):
        model = load_model(path)
        settings = model.settings_with(run.changes)
        issued = issue(model, pipeline.gather(settings.data, settings, model), settings, **when)
        if path == BUILTIN and not run.settings.model:
            notice = f"There is no {run.model()}, so the built-in model is used; 'weatherbp train' makes one."
            issued = replace(issued, notices=(*issued.notices, notice))
        headed = sys.stdout.isatty() and any(one.path == delivery.STDOUT and one.format in _HEADED for one in outputs)
        run.tell(issued.notices[1:] if issued.stale and headed else issued.notices)
        delivery.deliver(issued, outputs)
    if outputs and not (output or form or daily) and outputs[0].path != delivery.STDOUT:
        run.tell(f"Wrote {one.path}" for one in outputs)
