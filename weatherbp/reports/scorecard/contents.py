"""The three files of a report."""

from collections.abc import Mapping
from pathlib import Path

from weatherbp.files import write_text
from weatherbp.reports.scorecard.page import page_html
from weatherbp.reports.scorecard.summary import summary_json
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation

NAMES = SCORES, SUMMARY, PAGE = "scores.csv", "summary.json", "report.html"


def report_files(evaluation: Evaluation, record: Record, settings: Settings) -> dict[str, str]:
    """The text of each file, by its name. Only the page follows the `units` setting."""
    return {
        SCORES: evaluation.frame().round(6).to_csv(index=False, lineterminator="\n"),
        SUMMARY: summary_json(evaluation, record, settings),
        PAGE: page_html(evaluation, record, settings),
    }


def write_report(folder: str | Path, files: Mapping[str, str]) -> Path:
    """Write what `report_files` gave, and give the path of the page."""
    for name, text in files.items():
        write_text(Path(folder, name), text)
    return Path(folder, PAGE)
