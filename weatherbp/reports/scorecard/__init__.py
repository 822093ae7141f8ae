"""An evaluation as lines for a terminal and as the files of a report."""

from weatherbp.reports.scorecard.contents import NAMES, report_files, write_report
from weatherbp.reports.scorecard.text import score_lines

__all__ = ["NAMES", "report_files", "score_lines", "write_report"]
