"""Finding the files of guidance, and turning each into a table. A provider's saved reply is one of them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from weatherbp.config import defaults
from weatherbp.errors import DataError, NotFoundError
from weatherbp.guidance.providers import PROVIDERS, Provider, open_meteo
from weatherbp.guidance.providers.reply import Place, ProviderError, Run, parsing
from weatherbp.settings import Settings
from weatherbp.stations import readers, sources
from weatherbp.stations.readers import RawTable
from weatherbp.stations.readers.frame import as_table
from weatherbp.stations.sources import File, NoTableError

_BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # White space and a byte order mark, in UTF-8 or UTF-16.


class SavedTable(NamedTuple):
    """A table of runs, and the provider whose reply it is, if any."""

    table: RawTable
    provider: Provider | None = None


def guidance_files(source: Any) -> dict[Path, bool]:
    """What `sources.listing` gives, and a folder's JSON files too, which may be saved replies."""
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)  # noqa: PTH112
    replies = dict.fromkeys(sorted(Path(source).glob("[!.]*.json")), True) if is_folder else {}
    try:
        return sources.listing(source) | replies
    except NotFoundError:
        if not replies:
            raise
        return replies


def saved_tables(source: Any, settings: Settings) -> list[SavedTable]:
    """The tables in a path, folder, glob, DataFrame or list of Files."""
    if isinstance(source, pd.DataFrame):
        items = [source]
    elif isinstance(source, list) and isinstance(source[0], File):
        items = source
    else:
        items = [sources.load_file(path, member) for path, member in guidance_files(source).items()]
    tables = [table for whole in items for item in readers.contents(whole) for table in _tables(item, settings)]
    if not tables:
        raise NoTableError(f"{source} holds no runs; check the path.")
    return tables


def _tables(item: File | pd.DataFrame, settings: Settings) -> Iterator[SavedTable]:
    """The item's table. JSON in a folder that is no reply, such as a forecast that was written there, has none."""
    if isinstance(item, File) and item.data[:100].lstrip(_BEFORE_JSON).startswith(b"{"):
        reply = _reply(item)
        if reply:
            yield _reply_table(item.name, *reply, settings)
        elif not item.member:
            raise NoTableError(
                f"{item.name} is cut short, or is no hourly forecast of {', '.join(PROVIDERS)}; download it again."
            )
    elif not (isinstance(item, File) and item.member and item.name.endswith(".json")):
        table = readers.read_table(item, defaults().read)
        yield SavedTable(table, open_meteo if table.format.name == "open_meteo" else None)


def _reply(file: File) -> tuple[Provider, Run] | None:
    with suppress(ProviderError), parsing():
        document = json.loads(file.data)
        for provider in PROVIDERS.values():
            if provider.recognises(document):
                run = provider.parse(document)
                is_whole = len(run.valid) and all(series.shape == run.valid.shape for series in run.values.values())
                return (provider, run) if is_whole else None
    return None


def _reply_table(name: str, provider: Provider, run: Run, settings: Settings) -> SavedTable:
    if run.place and settings.latitude is not None and settings.longitude is not None:
        place = Place.of(settings)
        if not place.is_near(run.place):
            raise DataError(f"{name} is for {run.place}, and the station is at {place}; download it for that place.")
    frame = pd.DataFrame({"time": pd.to_datetime(run.valid, unit="s", utc=True), **run.values})
    if run.available is not None:
        frame.insert(0, "issued", pd.Timestamp(run.available, unit="s", tz="UTC"))
    table = as_table(name, frame)
    if run.notice:
        table.notices.append(f"{name}: {run.notice}.")
    return SavedTable(table, provider)
