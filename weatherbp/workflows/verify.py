"""`verify`: past forecasts scored against what was then observed."""

import os
from contextlib import suppress

import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.products.archive import read_forecasts
from weatherbp.products.checks import require_own
from weatherbp.reports import scorecard
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths, station_key
from weatherbp.stations.columns import own_names
from weatherbp.text import first_few
from weatherbp.variables import VARIABLES
from weatherbp.verification.verify import verify as score_forecasts
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record, report_scores
from weatherbp.workflows.run import Run


def verify(run: Run, source: str) -> None:
    """Score the forecasts in `source`, an archive or a hindcast. The station's model is used if there is one."""

    model_path = run.find_model()
    model = load_model(model_path) if run.settings.model or os.path.lexists(model_path) else None
    settings = model.settings_with(run.changes) if model else run.settings
    model_timezone = model.origin.timezone if model and model.origin else None
    forecasts = read_forecasts(source, settings.timezone or model_timezone, own_names(settings))
    record = _gather_for(forecasts, settings, model)
    if model:
        require_own(model, record, settings)
    folder = run.report_folder("verify", record.name)
    overwrite.check_report(run, folder, [model_path, *input_paths(source)])
    describe_record(run, record)
    evaluation = score_forecasts(_rows_of_station(forecasts, record, source), record, settings, model)
    page = report_scores(run, folder, evaluation, record, settings)
    run.console.notify(f"The report is {page}")
    if run.console.quiet:  # otherwise the scores have already shown them
        for alarm in scorecard.alarms(evaluation):
            run.console.alarm(alarm)


def _gather_for(forecasts: pd.DataFrame, settings: Settings, model: Model | None) -> Record:
    """The station's record, with the user's own columns that the forecasts have, unless the data lacks one."""
    banded = {column.rpartition("_q")[0] for column in forecasts}
    unnamed = [one for one in forecasts if one in banded and one not in VARIABLES and one not in own_names(settings)]
    if unnamed:
        with suppress(DataError):
            return pipeline.gather(settings.data, structs.replace(settings, inputs=[*settings.inputs, *unnamed]), model)
    return pipeline.gather(settings.data, settings, model)


def _rows_of_station(forecasts: pd.DataFrame, record: Record, source: str) -> pd.DataFrame:
    """The forecasts for the station of `record`, where the file says whose they are."""
    stations = [station for station in forecasts.station.unique() if station] if "station" in forecasts else []
    if not stations or (len(stations) == 1 and record.origin.station is None):
        return forecasts
    wanted = [station for station in stations if station_key(station) == station_key(record.name)]
    if not wanted:
        raise DataError(
            f"{source} has no forecasts for {record.name}; give --station one of {first_few(stations, 10)}."
        )
    if len(stations) == 1:
        wanted.append("")  # rows with no id can only be this station's
    return forecasts[forecasts.station.isin(wanted)]
