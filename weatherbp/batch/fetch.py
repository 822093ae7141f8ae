"""`fetch` for every station that has a place."""

from collections.abc import Callable
from functools import partial

from weatherbp.batch.stations import Batch
from weatherbp.errors import DataError
from weatherbp.guidance.fetching import Fetched, require_provider
from weatherbp.stations import station_key
from weatherbp.workflows.fetch import fetch_runs, stored_sentence
from weatherbp.workflows.run import Run


def fetch_all(run: Run, *, past: bool) -> None:
    """One station at a time, since a provider's limits are for the whole machine."""
    require_provider(run.settings)
    batch = Batch.of_data_alone(run)
    added = []

    def make_task(station: str) -> Callable[[], Fetched]:
        if station_key(station) not in batch.places:
            raise DataError(f"{run.settings.places} has no row for it; add one.")
        return partial(fetch_runs, batch.settings_of(station), batch.stations[station]() if past else None, past=past)

    def note(station: str, fetched: Fetched) -> None:
        batch.notify(station, fetched.notices)
        added.append(fetched.added)

    batch.execute("Fetching", make_task, note, quick=True)
    run.console.result(f"{stored_sentence(sum(added))} for {len(added):,} of {len(batch.stations):,} stations.")
    batch.raise_failures()
