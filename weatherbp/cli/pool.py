"""`weatherbp pool`"""

from pathlib import Path

import click

from weatherbp import config
from weatherbp.cli import scoring
from weatherbp.cli.options import Run, shared
from weatherbp.errors import UsageError
from weatherbp.files import locked
from weatherbp.models import pooling
from weatherbp.models.storage import save_model
from weatherbp.pipeline import require_enough
from weatherbp.stations import read_record, split_stations

DEFAULT_POOLED = "pooled.npz"


@click.command()
@shared("model")
def pool(run: Run) -> None:
    """Train one model on many stations, for new ones that have no history yet.

    Example: weatherbp pool stations/ --model pooled.npz
    """
    settings = config.override(config.load_settings(config.packaged("configs/pooled.yaml")), run.changes)
    if settings.model == config.BUILTIN:
        raise UsageError(f"The built-in model cannot be replaced; give --model a file name, such as {DEFAULT_POOLED}.")
    path = Path(run.model(DEFAULT_POOLED))
    scoring.protect_model(path, scoring.inputs(run))
    with locked(path):
        records = []
        for _, source in split_stations(settings.data, settings):
            records.append(read_record(source, settings))
            require_enough(records[-1])
            scoring.introduce(run, records[-1])
        with scoring.progress_bar(run, "Training") as progress:
            model = pooling.pool(records, settings, progress)
        save_model(model, path)
    run.tell([f"The {model.name} is {path}; use it with 'weatherbp forecast DATA --model {path}'."])
