"""Fitting and scoring models, and saving them with their reports.

What only one command needs is imported in that command's function, so that the others start sooner.
"""

from dataclasses import replace
from pathlib import Path

from weatherbp import config, pipeline
from weatherbp.errors import DataError, UsageError
from weatherbp.files import locked
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model, save_model
from weatherbp.stations import find_stations, read_record, station_key
from weatherbp.stations.places import read_places
from weatherbp.text import first_few
from weatherbp.verification import holdout
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record, report_scores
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
        describe_record(run, record)
        with run.console.progress("Training") as progress:
            trained = holdout.train_and_score(record, settings, progress)
        evaluation = trained.evaluation
        refusal = save_unless_worse(trained.model, path)
        if refusal:
            notice = f"This model was not saved, since the one in {path} does not lose to climatology."
            evaluation = replace(evaluation, notices=(*evaluation.notices, notice))
        page = report_scores(run, folder, evaluation, record, settings)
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
        rows = read_places(settings.places) if settings.places else {}
        places = {key: (row["latitude"], row["longitude"]) for key, row in rows.items()}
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
    describe_record(run, record)
    with run.console.progress("Cross-validating") as progress:
        evaluation = cross_validate(record, settings, progress)
    page = report_scores(run, folder, evaluation, record, settings)
    run.console.notify(f"The report is {page}")
