"""`tune`: a search for settings, written as a config and a report."""

import shlex
from dataclasses import replace

from msgspec import structs

from weatherbp import pipeline
from weatherbp.files import replacing
from weatherbp.reports import export
from weatherbp.reports.scorecard import PAGE
from weatherbp.reports.tuned_config import best_config
from weatherbp.reports.tuning import TRIALS, report, summary
from weatherbp.verification import tuning
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record
from weatherbp.workflows.run import Run


def tune(run: Run, output: str) -> None:
    """Search for the best settings, and write them to `output` as a config."""
    settings = run.settings
    overwrite.check(run, overwrite.TUNED_CONFIG, [output], [run.model_path()])
    record = pipeline.gather(settings.data, settings)
    folder = run.report_folder("tune", record.name)
    overwrite.check_report(run, folder, [output], more_names=[TRIALS])
    describe_record(run, record)
    # The file is opened first, so that a path that cannot be written is known before the search.
    with replacing(output) as file, run.console.progress("Tuning") as progress:
        search = tuning.tune(record, settings, progress)
        # With this run's --report in the config, training from it would replace the report of the search.
        kept = structs.replace(search.settings, report=run.config_settings.report)
        file.write(best_config(replace(search, settings=kept)).encode())
    export.write_files(folder, report(search, record).files())
    run.console.result(summary(search))
    run.console.notify(
        f"The report is {folder / PAGE}", f"Train with the best settings: weatherbp train -c {shlex.quote(output)}"
    )
