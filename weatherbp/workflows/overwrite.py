"""The one rule for every write, which is checked before the work begins.

A run never writes over a file that its config or command line names for another purpose, nor over one that is not
of the kind being written. A model replaces only a model of the same station.

Paths are tested with `os.path`, because `Path`'s tests raise where a folder may not be entered.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import BUILTIN
from weatherbp.errors import DataError, UsageError, WriteError
from weatherbp.files import identity, writing
from weatherbp.models.model import Model
from weatherbp.models.storage import BUILTIN_PATH, DEFAULT_MODEL, FORMAT, load_model
from weatherbp.stations import Origin, Record, same_station, would_list
from weatherbp.workflows.run import Run, existing_files

# ruff: noqa: PTH112, PTH113

_HEAD_BYTES = 1 << 14  # Every kind of file shows what it is within this many bytes of its start.
_REPORT_PAGE = r"\A\s*<!(?i:doctype html)>[\s\S]*color-scheme: ?light dark"
_FORECAST_FORMS = (
    r'\A\ufeff?("?station"?[,; ]+)? *"?issued"?[,; ]',  # CSV, or a table of many forecasts
    r'\A[\[{\s]*"station":.*\s*"issued":',  # either JSON
    r"\A(Forecast for |Dự báo ).*\s(Issued|Phát hành) ",  # the title and dateline of a bulletin or a table
    r"\A\ufffdPNG",
    r"\A(<[?!][^>]*>\s*)*<svg",
    r"\A<!(?i:doctype html)>[\s\S]*<title>[^<]*(Forecast for|Dự báo) ",
)
_REPORT_FORMS = (
    r"\A.*\bmethod\b.*lead_hours",
    r"\Afold\W+issued",
    r"\Astation\W+rank",
    r"\Astage\W+name",
    r'\A\{\s*"command":',
    _REPORT_PAGE,
)


class Kind(NamedTuple):
    """A kind of file that weatherbp writes."""

    name: str
    option: str  # what chooses its path
    recognises: Callable[[str], object]  # whether a file that starts with this text is one


def _is_archive(head: str) -> bool:
    """Format 2 names itself. A hindcast may have the columns of format 1, but drops the trailing zeros that it kept."""
    header, *rows = head.splitlines()
    if re.search(r"lead_hours.*archive_format", header):
        return True
    if not re.search(r"lead_hours.*in_sample", header) or re.search(r"feels_like|_probability|_f\b", header):
        return False
    is_resaved = not re.match(r"(station,)?issued,time,", header) or re.search("TRUE|FALSE", head)
    cells = [cell for row in rows[:-1] for cell in row.split(",")[header.split(",").count("station") + 3 : -1]]
    return bool(is_resaved) or all(re.fullmatch(r"(-?\d+\.\d\d)?", cell) for cell in cells)


def _is_forecast(head: str) -> bool:
    return not _is_archive(head) and any(re.match(form, head) for form in _FORECAST_FORMS)


FORECAST = Kind("a forecast", "output", _is_forecast)
ARCHIVE = Kind("an archive", "archive", _is_archive)
# The format's name comes first in the file, so a model that was cut short is still known and can be trained again.
MODEL = Kind("a model", "--model", re.compile(rf'PK[\s\S]*"format": ?"{FORMAT}"').match)
REPORT = Kind("a report", "--report", re.compile("|".join(_REPORT_FORMS)).match)
TUNED_CONFIG = Kind("a config from tune", "--output", re.compile("# Chosen by weatherbp tune").match)
ALERT_STATE_FORMAT = "weatherbp alerts"
ALERT_STATE = Kind("the state of alerts", "alert_state", re.compile(rf'\{{\s*"format": ?"{ALERT_STATE_FORMAT}"').match)
OBSERVATIONS = Kind(
    "a table from inspect",
    "--output",
    re.compile(r"time,temperature_c,humidity_pct,pressure_hpa.*\n\d{4}-\d\d-\d\d[T,]").match,
)


def check(run: Run, kind: Kind, paths: Sequence[str | Path], also_read: Iterable[str | Path] = ()) -> None:
    """Refuse to write files of this kind at `paths` if that would cost the user anything."""
    check_names(run, kind, paths, also_read)
    for path in paths:
        _require_kind(path, kind)


def check_names(run: Run, kind: Kind, paths: Sequence[str | Path], also_read: Iterable[str | Path] = ()) -> None:
    """Refuse a path that has another purpose, whatever is there now."""
    taken = {identity(path): purpose for path, purpose, own in _named_files(run) if own is not kind}
    taken |= {identity(path): "an input of this run" for path in also_read}
    both = (run.settings, run.config_settings)
    sources = {source for each in both for source in (*each.data, *each.nearby, each.guidance) if source}
    seen = set()
    for path in paths:
        file = identity(path)
        if file in taken:
            raise UsageError(f"{path} is {taken[file]} and would be overwritten; choose another {kind.option}.")
        if file in seen:
            raise UsageError(f"{path} is named twice among the outputs; give each a file of its own.")
        seen.add(file)
        for source in sources:
            if _would_be_read(source, path):
                raise UsageError(f"{path} would be an input of the next run, as part of {source}; write it elsewhere.")


def check_report(run: Run, folder: Path, also_read: Sequence[str | Path] = (), more_names: Sequence[str] = ()) -> None:
    """Check a report's files, and that its folder can be written, which would otherwise show only after the work.

    `more_names` are the files that it has beyond those of every report.
    """
    from weatherbp.reports.scorecard import NAMES  # imported here because `forecast` has no use for reports

    check(run, REPORT, [folder / name for name in dict.fromkeys([*more_names, *NAMES])], also_read)
    check_figures(run, [folder], also_read)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK)):
        raise WriteError(
            f"Cannot write a report in {folder}: {nearest} is not a writable folder. Give another --report."
        )


def check_figures(run: Run, folders: Sequence[Path], also_read: Iterable[str | Path] = ()) -> None:
    """Check the figures and tables of the reports in these folders, both the earlier ones and those to come.

    The names of those to come are not known yet. So any file of their formats that no report wrote is in the way.
    """
    from weatherbp.reports.export import FIGURES, TABLES, saved_files

    earlier = {path for folder in folders for path in saved_files(folder)}
    patterns = [Path(FIGURES, f"*.{format}") for format in dict.fromkeys(run.settings.figures)]
    if patterns:
        patterns.append(Path(TABLES, "*.csv"))
    to_come = [folder / pattern for folder in folders for pattern in patterns]
    check_names(run, REPORT, [*earlier, *to_come], also_read)
    for pattern in to_come:
        if os.path.lexists(pattern.parent) and not (
            os.path.isdir(pattern.parent) and os.access(pattern.parent, os.W_OK)
        ):
            raise WriteError(
                f"Cannot write in {pattern.parent}, which is not a writable folder. Give another --report."
            )
        for path in pattern.parent.glob(pattern.name):
            if path not in earlier and not path.name.startswith((".", "~")):  # Systems and editors leave such files.
                raise UsageError(
                    f"{path} is not from a report and might be overwritten; move it, or choose another --report."
                )


def check_model(path: str | Path, origin: Origin | None) -> Model | None:
    """The model that one of this `origin` would replace, which must not be another station's. A pooled one has none."""
    if os.path.isdir(path):
        raise WriteError(f"Cannot write the model to {path}, which is a folder; give --model a file name.")
    _require_kind(path, MODEL)
    old = _readable_model(path)
    if old is None:
        return None
    if (old.origin is None) != (origin is None):
        raise _other_model(path, f"the model of {old.name}" if old.origin else "a pooled model")
    if old.origin and origin and _other_id(old.origin, origin):
        raise _other_model(path, f"the model of station {old.origin.station}")
    return old


def check_station_model(run: Run, path: Path, record: Record) -> None:
    """Refuse to train into another station's model. Without ids, the files or the readings must show the same one."""
    old = check_model(path, record.origin)
    configured = run.config_settings.model
    if old is None and run.has_other_data and configured and identity(configured) == identity(path):
        raise UsageError(f"{run.config} keeps {path} for its own data; give --model another name for this data.")
    if old is None or (old.origin and old.origin.station and record.origin.station):
        return
    old_files = existing_files(old.settings.get("data", []))
    has_same_file = bool(old_files & existing_files(run.settings.data))
    is_configured = bool(run.config_settings.data) and not run.has_other_data
    has_moved = not old_files and (is_configured or old.name == record.name)
    if not (has_same_file or has_moved or _has_same_readings(old, record)):
        raise _other_model(path, f"the model of {old.name}, which was trained on other data,")


def _named_files(run: Run) -> Iterator[tuple[str | Path, str, Kind | None]]:
    """Each file that the run or its config names, with its purpose and the kind that may be written there."""
    for output in run.settings.outputs:
        yield output.path, "an output of forecast", FORECAST
    for output in run.config_settings.outputs:
        yield output.path, f"an output for the data in {run.config}", None if run.has_other_data else FORECAST
    if run.home:
        yield run.home / DEFAULT_MODEL, "the config's model", MODEL
    for settings in (run.config_settings, run.settings):
        if settings.archive:
            yield settings.archive, "the archive", ARCHIVE
        if settings.model and settings.model != BUILTIN:
            yield settings.model, "the model", MODEL
        for path in pipeline.input_files(settings):
            yield path, "an input", None
    if run.config_settings.archive and run.has_other_data:
        yield run.config_settings.archive, f"the archive for the data in {run.config}", None
    if run.settings.alerts or run.config_settings.alerts:
        yield run.alert_state, "the state of alerts", ALERT_STATE
    if run.config:
        yield run.config, "the config", None
    yield BUILTIN_PATH, "the built-in model", None


def _would_be_read(source: str, path: str | Path) -> bool:
    with suppress(OSError, RuntimeError):  # a loop of links, which is named when it is opened
        return would_list(source, Path(path))
    return False


def _require_kind(path: str | Path, kind: Kind) -> None:
    """Only a regular file with something in it has anything to lose."""
    if not os.path.isfile(path):
        return
    with writing(path), Path(path).open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8", "replace")
    if head.strip() and not kind.recognises(head) and not (kind is MODEL and _readable_model(path)):
        raise UsageError(
            f"{path} is not {kind.name} and would be overwritten; choose another {kind.option}, or delete it first."
        )


def _readable_model(path: str | Path) -> Model | None:
    with suppress(DataError), writing(path):
        return load_model(path) if os.path.isfile(path) else None
    return None


def _other_id(old: Origin, new: Origin) -> bool:
    return bool(old.station and new.station and not same_station(old.station, new.station))


def _has_same_readings(old: Model, record: Record) -> bool:
    """Whether the record has, over the period of the model's training, the very extremes that the model saw."""
    start, end = pd.Timestamp(old.start), pd.Timestamp(old.end)
    table = record.table
    if start.tz is None or table.index.tz is None:
        start, end = start.tz_localize(None), end.tz_localize(None)
        table = table.tz_localize(None)
    seen = table[(table.index >= start) & (table.index <= end)]
    shared = [name for name in old.ranges if name in seen]
    return bool(shared) and all(np.allclose((seen[name].min(), seen[name].max()), old.ranges[name]) for name in shared)


def _other_model(path: str | Path, whose: str) -> UsageError:
    return UsageError(f"{path} is {whose} and would be overwritten; give --model another name, or delete it first.")
