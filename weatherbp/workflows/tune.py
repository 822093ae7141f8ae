"""`tune`: a search for settings, written as a config."""

import shlex

from weatherbp import pipeline
from weatherbp.files import replacing
from weatherbp.reports.tuning import best_config, summary
from weatherbp.verification import tuning
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record
from weatherbp.workflows.run import Run


def tune(run: Run, output: str) -> None:
    """Search for the best settings, and write them to `output` as a config."""

    settings = run.settings
    overwrite.check(run, overwrite.TUNED_CONFIG, [output], [run.model_path()])
    record = pipeline.gather(settings.data, settings)
    describe_record(run, record)
    # The file is opened first, so that a path that cannot be written is known before the search.
    with replacing(output) as file, run.console.progress("Tuning") as progress:
        search = tuning.tune(record, settings, progress)
        file.write(best_config(search).encode())
    run.console.result(summary(search))
    run.console.notify(f"Train with the best settings: weatherbp train -c {shlex.quote(output)}")
