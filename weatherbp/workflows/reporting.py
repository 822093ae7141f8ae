"""What the commands that score forecasts say of their data and their results."""

from pathlib import Path

from weatherbp.reports import scorecard
from weatherbp.reports.language import Phrases
from weatherbp.reports.records import describe_with_notices
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation
from weatherbp.workflows.run import Run


def describe_record(run: Run, record: Record) -> None:
    run.console.notify(*describe_with_notices(record, run.settings.language))


def report_scores(run: Run, folder: Path, evaluation: Evaluation, record: Record, settings: Settings) -> Path:
    """Write the report and return its page. The scores are shown last, so that a closed pipe loses nothing."""
    page = scorecard.write_report(folder, scorecard.report_files(evaluation, record, settings))
    run.console.notify(*Phrases(settings.language).notices(evaluation.notices))
    if not run.console.quiet:
        run.console.result("\n".join(scorecard.score_lines(evaluation, settings)))
    return page
