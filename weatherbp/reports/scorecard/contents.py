"""The files of a report."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from weatherbp.files import write_text
from weatherbp.reports.scorecard.page import page_html
from weatherbp.reports.scorecard.summary import summary_json
from weatherbp.settings import Settings
from weatherbp.stations import Record, iso
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS, MatchedPairs

NAMES = SCORES, PAIRS, SUMMARY, PAGE = "scores.csv", "pairs.csv", "summary.json", "report.html"


def report_files(evaluation: Evaluation, record: Record, settings: Settings) -> dict[str, str]:
    """The text of each file, by its name. Only the page follows the `units` setting."""
    return {
        SCORES: evaluation.frame().round(6).to_csv(index=False, lineterminator="\n"),
        PAIRS: _pairs_csv(evaluation.pairs),
        SUMMARY: summary_json(evaluation, record, settings),
        PAGE: page_html(evaluation, record, settings),
    }


def write_report(folder: str | Path, files: Mapping[str, str]) -> Path:
    """Write what `report_files` gave, and give the path of the page."""
    for name, text in files.items():
        write_text(Path(folder, name), text)
    return Path(folder, PAGE)


def _pairs_csv(pairs: MatchedPairs) -> str:
    """What was observed and forecast at the verdict's lead, from which its scores can be worked out by hand."""
    lead, sides = pairs.tomorrow, {"observed": pairs.observed, "forecast": pairs.medians[OURS]}
    values = {
        f"{variable}_{side}": cube[:, lead, index].astype(float).round(3)
        for index, variable in enumerate(pairs.variables)
        for side, cube in sides.items()
    }
    cases = {"fold": pairs.folds, "issued": iso(pairs.issued), "lead_hours": pairs.lead_hours[lead]}
    table = pd.DataFrame(cases | values)
    scored = table.dropna(how="all", subset=[f"{variable}_observed" for variable in pairs.variables])
    return scored.to_csv(index=False, lineterminator="\n")
