"""`weatherbp forecast`"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import structs

from weatherbp.cli.options import Run, shared
from weatherbp.config import BUILTIN
from weatherbp.files import refuse_overwrite, replacing
from weatherbp.forecasting import pipeline
from weatherbp.forecasting.issuing import Issued, check_request, issue
from weatherbp.forecasting.storage import DEFAULT_MODEL, load_model
from weatherbp.settings import Format, Output, Settings

STDOUT = "-"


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
    outputs = destinations(run, output, form, daily, live=when["at"] is None and when["start"] is None)
    path = run.settings.model or (DEFAULT_MODEL if os.path.lexists(DEFAULT_MODEL) else BUILTIN)
    refuse_overwrite(
        [one.path for one in outputs], [*pipeline.input_files(run.settings), path, *filter(None, [run.config])]
    )
    model = load_model(path)
    settings = model.settings_with(run.changes)
    issued = issue(model, pipeline.gather(settings.data, settings, model), settings, **when)
    if path == BUILTIN and not run.settings.model:
        notice = f"There is no {DEFAULT_MODEL} here, so the built-in model is used; 'weatherbp train' makes one."
        issued = replace(issued, notices=(*issued.notices, notice))
    run.tell(issued.notices)
    for one in outputs:
        deliver(issued, one)


def destinations(run: Run, output: str | None, form: Format | None, daily: bool, *, live: bool) -> list[Output]:
    """Where the forecast goes. Flags beat the config's outputs, and a replay never takes a live forecast's place."""
    if run.settings.outputs and live and not (output or form or daily):
        return run.settings.outputs
    return [] if run.quiet and not (output or form) else [Output(output or STDOUT, form, daily)]


def deliver(issued: Issued, output: Output) -> None:
    from weatherbp.reports.outputs import format_for, render

    settings: Settings = issued.settings
    settings = structs.replace(
        settings, units=output.units or settings.units, language=output.language or settings.language
    )
    form = output.format or ("table" if output.path == STDOUT else format_for(Path(output.path)))
    content = render(replace(issued, settings=settings), form, daily=output.daily)
    if output.path == STDOUT:
        click.echo(content, nl=False)
        return
    with replacing(output.path) as file:
        file.write(content)
