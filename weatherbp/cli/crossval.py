"""`weatherbp crossval`"""

from pathlib import Path

import click

from weatherbp import pipeline
from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.verification.crossval import crossval as cross_validate


@click.command()
@shared("station", "crossval.folds", "crossval.scheme", "report", "guidance", "nearby", "scheduler")
def crossval(run: Run) -> None:
    """Cross-validate the settings on a station's record, beside the reference forecasts.

    Example: weatherbp crossval station.csv --folds 5
    """
    if run.settings.station == "all":
        from weatherbp.cli.networks import crossval_all

        return crossval_all(run)
    run.tell([f"The report is {crossval_one(run)}"])


def crossval_one(run: Run) -> Path:
    """Gives the path of the report's page."""
    settings = run.settings
    record = pipeline.gather(settings.data, settings)
    folder = scoring.report_folder(run, "crossval", record.name)
    scoring.protect(folder, [*scoring.inputs(run), *filter(None, [settings.model])])
    scoring.introduce(run, record)
    with scoring.progress_bar(run, "Cross-validating") as progress:
        evaluation = cross_validate(record, settings, progress)
    return scoring.present(run, evaluation, record, settings, folder)
