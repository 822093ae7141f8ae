"""The report of a whole batch: a folder for each station's own, and their ranking."""

from collections.abc import Sequence
from pathlib import Path

from weatherbp.batch.stations import Batch
from weatherbp.files import replacing
from weatherbp.reports import export
from weatherbp.reports.ranking import TABLE, Entry, Ranking
from weatherbp.reports.scorecard import NAMES, PAGE, SCORES, SUMMARY
from weatherbp.reports.stack import Stack
from weatherbp.stations import input_paths, stem
from weatherbp.workflows import overwrite
from weatherbp.workflows.run import file_name


class BatchReport:
    """It is refused at once if writing it would cost the user a file, such as one that the command has `also_read`."""

    def __init__(self, batch: Batch, command: str, also_read: Sequence[Path] = ()) -> None:
        run = batch.run
        first, *others = input_paths(run.settings.data)
        self.batch = batch
        self.title = stem(first.absolute().parent if others else first)
        self.folder = run.report_folder(command, f"{self.title}-all")
        self.page = self.folder / PAGE
        self.stations = {station: self.folder / "stations" / file_name(station) for station in batch.stations}
        overwrite.check_report(run, self.folder, also_read, more_names=[TABLE])
        folders = list(self.stations.values())
        overwrite.check(run, overwrite.REPORT, [folder / name for folder in folders for name in NAMES], also_read)
        overwrite.check_figures(run, folders, also_read)

    def write_ranking(self) -> str:
        """Rank the stations by the reports that they have written, and return the ranking as text for a terminal."""
        batch = self.batch
        succeeded = {station: folder for station, folder in self.stations.items() if station not in batch.failures}
        if not succeeded:
            batch.raise_failures()  # An earlier ranking is worth more than an empty one.
        entries = []
        with Stack() as scores:
            for station, folder in succeeded.items():
                scores.add(station, (folder / SCORES).read_bytes())
                link = (folder / PAGE).relative_to(self.folder)
                entries.append(Entry.of(station, link, (folder / SUMMARY).read_bytes()))
            with replacing(self.folder / SCORES) as file:
                file.writelines(scores.csv())
        ranking = Ranking.of(self.title, entries, batch.failures, batch.run.settings)
        export.write_files(self.folder, ranking.files())
        return "\n".join(ranking.lines())
