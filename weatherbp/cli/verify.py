"""`weatherbp verify`"""

from pathlib import Path

import click
import pandas as pd

from weatherbp import pipeline
from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.errors import DataError, UsageError
from weatherbp.models.storage import load_model
from weatherbp.products import checks
from weatherbp.products.recall import read_forecasts
from weatherbp.reports.scorecard import alarms
from weatherbp.stations import Record, input_paths, some, station_key
from weatherbp.verification.verify import verify as score_forecasts


@click.command()
@click.argument("forecasts", required=False)
@shared("station", "model", "report", "guidance")
def verify(run: Run, forecasts: str | None) -> None:
    """Score an archive or a hindcast against what was then observed, and say if errors have drifted.

    Without FORECASTS, the config's archive is scored.

    Example: weatherbp verify archive.csv station.csv
    """
    if run.settings.station == "all":
        raise UsageError("verify works on one station at a time; name one with --station.")
    forecasts = forecasts or run.settings.archive
    if not forecasts:
        raise UsageError("verify needs forecasts; name an archive or a hindcast, or give -c a config that has archive.")
    path = run.station_model()
    model = load_model(path) if run.settings.model or Path(path).exists() else None
    settings = model.settings_with(run.changes) if model else run.settings
    issued = read_forecasts(forecasts, settings.timezone or (model.origin.timezone if model and model.origin else None))
    record = pipeline.gather(settings.data, settings, model)
    if model:
        checks.require_own(model, record, settings)
    folder = scoring.report_folder(run, "verify", record.name)
    scoring.protect(folder, [*scoring.inputs(run), *input_paths(forecasts), path])
    scoring.introduce(run, record)
    evaluation = score_forecasts(_of_station(issued, record, forecasts), record, settings, model)
    run.tell([f"The report is {scoring.present(run, evaluation, record, settings, folder)}"])
    for alarm in alarms(evaluation) if run.quiet else ():  # what cron should mail
        click.echo(alarm, err=True)


def _of_station(forecasts: pd.DataFrame, record: Record, path: str) -> pd.DataFrame:
    """One station's rows, where the file says whose they are."""
    stations = [station for station in forecasts.station.unique() if station] if "station" in forecasts else []
    if not stations or (len(stations) == 1 and record.origin.station is None):
        return forecasts
    own = [station for station in stations if station_key(station) == station_key(record.name)]
    if not own:
        raise DataError(f"{path} has no forecasts for {record.name}; give --station one of {some(stations, 10)}.")
    return forecasts[forecasts.station.isin(own if len(stations) > 1 else [*own, ""])]
