"""`weatherbp train`"""

from dataclasses import replace
from pathlib import Path

import click

from weatherbp import pipeline
from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.config import BUILTIN
from weatherbp.errors import DataError, UsageError
from weatherbp.files import locked
from weatherbp.models.storage import save_model
from weatherbp.verification import holdout


@click.command()
@shared("station", "model", "report", "guidance", "nearby", "scheduler")
@click.option("--until", metavar="TIME", help="Leave out everything after this time.")
def train(run: Run, until: str | None) -> None:
    """Train a model on a station's record, and score it out of sample.

    Example: weatherbp train station.csv
    """
    if run.settings.model == BUILTIN:
        raise UsageError(
            "The built-in model cannot be trained again; "
            "set model in the config, or --model, to a file name such as model.npz."
        )
    if run.settings.station == "all":
        from weatherbp.cli.networks import train_all

        return train_all(run, until=until)
    page = train_one(run, until)
    run.tell([f"The model is {run.model()}, and its report is {page}"])


def train_one(run: Run, until: str | None = None) -> Path:
    """Gives the path of the report's page."""
    settings, path = run.settings, Path(run.model())
    inputs = scoring.inputs(run)
    scoring.protect_model(path, inputs)
    with locked(path):
        record = pipeline.gather(settings.data, settings, until=until)
        folder = scoring.report_folder(run, "train", record.name)
        scoring.protect(folder, [*inputs, path])
        scoring.introduce(run, record)
        with scoring.progress_bar(run, "Training") as progress:
            trained = holdout.train_and_score(record, settings, progress)
        evaluation = trained.evaluation
        if setback := holdout.setback(trained.model, path):
            notice = f"This model was not saved, since the one in {path} does not lose to climatology."
            evaluation = replace(evaluation, notices=(*evaluation.notices, notice))
        else:
            save_model(trained.model, path)
        page = scoring.present(run, evaluation, record, settings, folder)
    if setback:
        raise DataError(f"{setback} Its report is {page}")
    return page
