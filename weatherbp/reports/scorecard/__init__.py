"""An evaluation as lines for a terminal and as the files of a report."""

from weatherbp.reports.scorecard.contents import NAMES, PAGE, SCORES, SUMMARY, report_files, write_report
from weatherbp.reports.scorecard.text import score_lines
from weatherbp.reports.scorecard.verdict import alarms

__all__ = ["NAMES", "PAGE", "SCORES", "SUMMARY", "alarms", "report_files", "score_lines", "write_report"]
