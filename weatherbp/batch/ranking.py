"""The report of a whole batch, which is made from those of its stations."""

from collections.abc import Mapping
from pathlib import Path

from weatherbp.batch.stations import Batch
from weatherbp.files import replacing
from weatherbp.reports import export
from weatherbp.reports.ranking import Entry, Ranking
from weatherbp.reports.scorecard import PAGE, SCORES, SUMMARY
from weatherbp.reports.stack import Stack
from weatherbp.stations import input_paths, stem


def batch_name(data: list[str]) -> str:
    """The name of the data's one file, or of the folder of its files."""
    first, *others = input_paths(data)
    return stem(first.absolute().parent if others else first)


def write_ranking(batch: Batch, title: str, folder: Path, reports: Mapping[str, Path]) -> list[str]:
    """Write the report in `folder` from each station's own folder, and return the ranking as lines for a terminal."""
    succeeded = {station: report for station, report in reports.items() if station not in batch.failures}
    entries = []
    with Stack() as scores:
        for station, report in succeeded.items():
            scores.add(station, (report / SCORES).read_bytes())
            link = (report / PAGE).relative_to(folder)
            entries.append(Entry.of(station, link, (report / SUMMARY).read_bytes()))
        with replacing(folder / SCORES) as file:
            file.writelines(scores.csv())
    ranking = Ranking.of(title, entries, batch.failures, batch.run.settings)
    export.write_files(folder, ranking.files())
    return ranking.lines()
