"""`weatherbp tune`"""

import shlex

import click

from weatherbp import pipeline
from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.errors import UsageError
from weatherbp.files import refuse_overwrite, replacing
from weatherbp.reports.tuning import best_config, summary
from weatherbp.verification import tuning


@click.command()
@shared("station", "guidance", "nearby")
@click.option("-o", "--output", metavar="FILE", default="best.yaml", help="The config to write (default best.yaml).")
def tune(run: Run, output: str) -> None:
    """Grow the hidden layers and search other settings by cross-validation, then write the best as a config.

    Example: weatherbp tune station.csv && weatherbp train -c best.yaml
    """
    settings = run.settings
    if settings.station == "all":
        raise UsageError("tune works on one station at a time; name one with --station.")
    refuse_overwrite([output], [*scoring.inputs(run), run.model()])
    record = pipeline.gather(settings.data, settings)
    scoring.introduce(run, record)
    # Opened first, so that a path that cannot be written is known before the search.
    with replacing(output) as file, scoring.progress_bar(run, "Tuning") as progress:
        found = tuning.tune(record, settings, progress)
        file.write(best_config(found).encode())
    run.say(summary(found))
    run.tell([f"Train with the best settings: weatherbp train -c {shlex.quote(output)}"])
