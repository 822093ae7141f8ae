"""`weatherbp verify`"""

from pathlib import Path

import click
import pandas as pd

from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.errors import DataError, UsageError
from weatherbp.forecasting import checks, pipeline
from weatherbp.forecasting.archive import read_forecasts
from weatherbp.forecasting.storage import DEFAULT_MODEL, load_model
from weatherbp.reports.scorecard.verdict import alarms
from weatherbp.stations.tables import station_key
from weatherbp.verification.verify import verify as score_forecasts


@click.command()
@click.argument("forecasts")
@shared("station", "model", "report", "guidance")
def verify(run: Run, forecasts: str) -> None:
    """Score an archive or a hindcast against what was then observed, and say if errors have drifted.

    Example: weatherbp verify archive.csv station.csv
    """
    if run.settings.station == "all":
        raise UsageError("verify works on one station at a time; name one with --station.")
    issued = read_forecasts(forecasts)
    path = run.settings.model or DEFAULT_MODEL
    model = load_model(path) if run.settings.model or Path(path).exists() else None
    settings = model.settings_with(run.changes) if model else run.settings
    record = pipeline.gather(settings.data, settings, model)
    if model:
        checks.require_own(model, record)
    folder = scoring.report_folder(run, "verify", record.name)
    scoring.protect(folder, [*scoring.inputs(run), forecasts, path])
    scoring.introduce(run, record)
    evaluation = score_forecasts(_of_station(issued, record.name, forecasts), record, settings, model)
    run.tell([f"The report is {scoring.present(run, evaluation, record, settings, folder)}"])
    for alarm in alarms(evaluation) if run.quiet else ():  # what cron should mail
        click.echo(alarm, err=True)


def _of_station(forecasts: pd.DataFrame, name: str, path: str) -> pd.DataFrame:
    """One station's rows, where the file says whose they are."""
    if "station" not in forecasts:
        return forecasts
    own = [station for station in forecasts.station.unique() if station_key(str(station)) == station_key(name)]
    if not own:
        raise DataError(f"{path} has no forecasts for {name}; choose one of its stations with --station.")
    return forecasts[forecasts.station.isin(own)]
