"""`inspect` for every station."""

from collections.abc import Callable
from functools import partial

from weatherbp.batch.stations import Batch
from weatherbp.reports.language import Phrases
from weatherbp.reports.records import details
from weatherbp.stations import Record, read_record, zone_notices
from weatherbp.workflows.run import Run


def inspect_all(run: Run) -> None:
    batch = Batch.of_data_alone(run)
    words = Phrases(run.settings.language)

    def make_task(station: str) -> Callable[[], Record]:
        return partial(read_record, batch.stations[station](), batch.settings_of(station))

    def show(station: str, record: Record) -> None:
        batch.notify(station, words.notices([*record.notices, *zone_notices(record, batch.settings_of(station))]))
        run.console.result("\n".join([*details(record, run.settings.units, words.language), ""]))

    batch.execute("Reading", make_task, show, quick=True)
    batch.raise_failures()
