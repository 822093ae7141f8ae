"""Fitting and scoring models, and saving them with their reports.

What only one command needs is imported in that command's function, so that the others start sooner.
"""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from msgspec import structs

from weatherbp import config, pipeline
from weatherbp.errors import DataError, UsageError
from weatherbp.files import locked, replacing
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model, save_model
from weatherbp.reports import scorecard
from weatherbp.reports.records import describe
from weatherbp.settings import Settings
from weatherbp.stations import Record, find_stations, input_paths, read_record, station_key
from weatherbp.stations.columns import own_names
from weatherbp.text import first_few
from weatherbp.variables import VARIABLES
from weatherbp.verification import holdout
from weatherbp.verification.evaluation import Evaluation
from weatherbp.workflows import overwrite
from weatherbp.workflows.run import Run, mark_trained

DEFAULT_POOLED_MODEL = "pooled.npz"


def train(run: Run, until: str | None) -> None:
    settings = run.settings
    path = Path(run.model_path())
    overwrite.check(run, overwrite.MODEL, [path])
    with locked(path):
        record = pipeline.gather(settings.data, settings, until=until)
        overwrite.check_station_model(run, path, record)
        folder = run.report_folder("train", record.name)
        overwrite.check_report(run, folder, [path])
        _describe(run, record)
        with run.console.progress("Training") as progress:
            trained = holdout.train_and_score(record, settings, progress)
        evaluation = trained.evaluation
        refusal = save_unless_worse(trained.model, path)
        if refusal:
            notice = f"This model was not saved, since the one in {path} does not lose to climatology."
            evaluation = replace(evaluation, notices=(*evaluation.notices, notice))
        page = _report(run, folder, evaluation, record, settings)
    if refusal:
        raise DataError(f"{refusal} Its report is {page}")
    run.console.notify(f"The model is {run.model_path()}, and its report is {page}")


def save_unless_worse(model: Model, path: Path) -> str | None:
    """Save a model, or say why not: it loses to climatology, and the one at `path` does not."""
    overwrite.check_model(path, model.origin)
    refusal = holdout.reason_not_to_save(model, path)
    if not refusal:
        save_model(model, path)
        mark_trained(path)
    return refusal


def pool(run: Run) -> None:
    """Train one model on all the stations in the data. The run's changes apply to the settings in pooled.yaml."""
    from weatherbp.models import pooling, sampling

    settings = config.override(config.load_settings(config.packaged("configs/pooled.yaml")), run.changes)
    if settings.model == config.BUILTIN:
        raise UsageError(
            f"The built-in model cannot be replaced; give --model a file name, such as {DEFAULT_POOLED_MODEL}."
        )
    path = Path(run.model_path(DEFAULT_POOLED_MODEL))
    overwrite.check(run, overwrite.MODEL, [path])
    overwrite.check_model(path, None)
    with locked(path):
        places = sampling.read_places(settings.places) if settings.places else {}
        loaders = find_stations(settings.data, settings).values()
        stations = []
        with run.console.progress("Reading") as progress:
            for load in loaders:
                record = read_record(load(), settings)
                pipeline.require_enough(record)
                stations.append(sampling.Station.of(record, places.get(station_key(record.name))))
                if progress:
                    progress(len(stations), len(loaders))
        unplaced = [station.name for station in stations if places and station.latitude is None]
        if unplaced:
            raise DataError(f"{settings.places} has no row for {first_few(unplaced, 5)}; add one for each station.")
        builtin = load_model(config.BUILTIN) if settings.features.builtin else None
        checkpoint = path.with_name(f".{path.name}.checkpoint")
        with run.console.progress("Training") as progress:
            model = pooling.pool(stations, settings, builtin, checkpoint, progress)
        save_model(model, path)
        checkpoint.unlink(missing_ok=True)
    run.console.result(pooling.summary(model))
    run.console.notify(f"The {model.name} is {path}; use it with 'weatherbp forecast DATA --model {path}'.")


def crossval(run: Run) -> None:
    from weatherbp.verification.crossval import crossval as cross_validate

    settings = run.settings
    record = pipeline.gather(settings.data, settings)
    folder = run.report_folder("crossval", record.name)
    overwrite.check_report(run, folder)
    _describe(run, record)
    with run.console.progress("Cross-validating") as progress:
        evaluation = cross_validate(record, settings, progress)
    page = _report(run, folder, evaluation, record, settings)
    run.console.notify(f"The report is {page}")


def tune(run: Run, output: str) -> None:
    """Search for the best settings, and write them to `output` as a config."""
    from weatherbp.reports.tuning import best_config, summary
    from weatherbp.verification import tuning

    settings = run.settings
    overwrite.check(run, overwrite.TUNED_CONFIG, [output], [run.model_path()])
    record = pipeline.gather(settings.data, settings)
    _describe(run, record)
    # The file is opened first, so that a path that cannot be written is known before the search.
    with replacing(output) as file, run.console.progress("Tuning") as progress:
        search = tuning.tune(record, settings, progress)
        file.write(best_config(search).encode())
    run.console.result(summary(search))
    run.console.notify(f"Train with the best settings: weatherbp train -c {shlex.quote(output)}")


def verify(run: Run, source: str) -> None:
    """Score the forecasts in `source`, an archive or a hindcast. The station's model is used if there is one."""
    from weatherbp.products.archive import read_forecasts
    from weatherbp.products.checks import require_own
    from weatherbp.verification.verify import verify as score_forecasts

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
    _describe(run, record)
    evaluation = score_forecasts(_rows_of_station(forecasts, record, source), record, settings, model)
    page = _report(run, folder, evaluation, record, settings)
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


def _describe(run: Run, record: Record) -> None:
    """Say what was read, with each line once."""
    run.console.notify(*dict.fromkeys([*describe(record), *record.notices]))


def _report(run: Run, folder: Path, evaluation: Evaluation, record: Record, settings: Settings) -> Path:
    """Write the report and return its page. The scores are shown last, so that a closed pipe loses nothing."""
    page = scorecard.write_report(folder, scorecard.report_files(evaluation, record, settings))
    run.console.notify(*evaluation.notices)
    if not run.console.quiet:
        run.console.result("\n".join(scorecard.score_lines(evaluation, settings)))
    return page
