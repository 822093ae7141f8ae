"""Fetching a provider's runs, with no forecast."""

from contextlib import nullcontext
from typing import Any

import pandas as pd

from weatherbp.guidance.fetching import Fetched, fetch_newest, fetch_past
from weatherbp.guidance.store import Store
from weatherbp.guidance.stored import span
from weatherbp.models.fitting import Progress
from weatherbp.settings import Settings
from weatherbp.stations import read_record
from weatherbp.workflows.run import Run


def fetch(run: Run, *, past: bool) -> None:
    settings = run.settings
    with run.console.progress("Fetching past runs") if past else nullcontext() as progress:
        added, notices = fetch_runs(settings, None, past=past, progress=progress)
    run.console.notify(*notices)
    store = Store(settings)
    arrived = pd.Timestamp(store.newest(), unit="s", tz="UTC").tz_convert(settings.timezone or "UTC")
    run.console.result(f"{stored_sentence(added)}. The newest in {store.path} came at {arrived.isoformat()}.")


def stored_sentence(added: int) -> str:
    return {0: "There is no new run", 1: "Stored 1 run"}.get(added, f"Stored {added:,} runs")


def fetch_runs(settings: Settings, data: Any, *, past: bool, progress: Progress | None = None) -> Fetched:
    """Store the newest run if it is due, and with `past` those that cover `data`, or else the settings' data."""
    earlier = Fetched(0)
    if past:
        record = read_record(settings.data if data is None else data, settings)
        earlier = fetch_past(settings, *span(record), progress)
    newest = fetch_newest(settings)
    return Fetched(earlier.added + newest.added, earlier.notices + newest.notices)
