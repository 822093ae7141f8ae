"""`compare`: several configs or methods on the same folds, written as a report."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from weatherbp import pipeline
from weatherbp.reports import export
from weatherbp.reports.comparison import NAMES, report, summary
from weatherbp.reports.scorecard import PAGE
from weatherbp.settings import Settings
from weatherbp.verification import comparison
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record
from weatherbp.workflows.run import Run


def compare(run: Run, entries: Mapping[str, Settings], configs: Sequence[str], lead: timedelta | None) -> None:
    """`configs` are the files that the entries were read from."""
    records = comparison.gather_each(entries, lambda settings: pipeline.gather(settings.data, settings))
    record = next(iter(records.values()))
    folder = run.report_folder("compare", record.name)
    inputs: list[str | Path] = [*configs, *(path for one in entries.values() for path in pipeline.input_files(one))]
    overwrite.check_report(run, folder, inputs, more_names=NAMES)
    describe_record(run, record)
    with run.console.progress(f"Comparing {len(entries)} entries") as progress:
        found = comparison.compare(entries, records, lead, progress)
    export.write_files(folder, report(found).files())
    if run.console.quiet:
        for label, reason in found.failures.items():
            run.console.alarm(f"{label} could not be trained. {reason}")
    run.console.result(summary(found))
    run.console.notify(f"The report is {folder / PAGE}")
