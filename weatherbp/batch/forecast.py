"""`forecast` for every station, into one output or into a file for each."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import structs

from weatherbp import config
from weatherbp.batch.stations import Batch, StationInputs
from weatherbp.batch.workers import can_fork
from weatherbp.config import BUILTIN
from weatherbp.errors import ConfigError, NotFoundError, UsageError, WeatherbpError
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.products import archive
from weatherbp.products.issuing import Issued
from weatherbp.reports.stack import Stack
from weatherbp.settings import Language, Output, Settings
from weatherbp.text import first_few, printable
from weatherbp.workflows import forecast
from weatherbp.workflows.forecast import Request
from weatherbp.workflows.run import DEFAULT_MODEL_FOLDER, ModelFolder, Run, file_name

if TYPE_CHECKING:
    from weatherbp.reports.alerts import Status
    from weatherbp.workflows.alerts import Watch

PLACEHOLDER = "{station}"  # in an output's path, this asks for a file for each station
# So many forecasts take about as long as starting the workers, as forks and as new processes.
FEW_FOR_FORKS = 4
FEW_FOR_PROCESSES = 24
_ROW_FORMATS = ("csv", "json", "table")  # These can hold many stations' hindcasts.
_OVERVIEW_FORMATS = ("table", "text", "html")  # These show many stations' single forecasts to people.
_UNTRAINED = "There is no model yet, so the built-in one is used; 'weatherbp train' makes one."


@dataclass(frozen=True)
class _StationResult:
    contents: list[bytes]  # the station's part of each output
    notices: tuple[str, ...]
    to_archive: list[dict[str, str]]
    status: "Status | ConfigError | None"  # for the alerts


def forecast_all(run: Run, request: Request) -> None:
    run = forecast.without_standing_outputs(run, request)
    outputs = forecast.choose_outputs(run, request)
    with forecast.watch_alerts(run, request) as watch:
        _forecast_all(run, request, outputs, watch)


def _forecast_all(run: Run, request: Request, outputs: list[Output], watch: "Watch | None") -> None:
    combined = [output for output in outputs if PLACEHOLDER not in output.path]
    _check_formats(combined, request)
    models = _find_models(run)
    newest = _newest_model(models)
    batch = Batch(run, newest.settings_with(run.changes) if newest else run.settings, strict=False)
    _check_paths(batch, outputs, models)
    gone = _gone_stations(batch, models)
    untrained = set()

    def make_task(station: str) -> Callable[[], _StationResult]:
        changes = run.changes | batch.overrides(station)
        load = None
        if models and not run.is_untrained(str(models.path(station))):
            load = batch.for_worker(partial(load_model, models.path(station)))
        elif models:
            changes = _shared_changes(newest) | changes
            untrained.add(station)
        return partial(_forecast_station, batch.inputs(station), load, changes, request, outputs)

    def write(station: str, result: _StationResult) -> None:
        batch.notify(station, [*result.notices, *([_UNTRAINED] if station in untrained else [])])
        if watch and result.status:
            watch.add(station, result.status)
        writes = []
        if run.settings.archive and result.to_archive:
            writes.append(partial(archive.append_rows, run.settings.archive, result.to_archive))
        for output, content in zip(outputs, result.contents, strict=True):
            if output in stacks:
                writes.append(partial(stacks[output].add, station, content))
            else:
                writes.append(partial(forecast.write_output, run, _station_path(output.path, station), [content]))
        forecast.attempt_all(writes)

    def write_combined(output: Output, stack: Stack) -> None:
        failed = [*gone, *(batch.failures.keys() - stack.places.keys())]
        forecast.write_output(run, output.path, _combined(run, request, output, stack, failed))

    few = FEW_FOR_FORKS if can_fork() else FEW_FOR_PROCESSES
    only_rows = all(output.format in _ROW_FORMATS for output in outputs)
    quick = only_rows and request.start is None and not run.settings.provider and len(batch.stations) <= few
    with forecast.lock_outputs(run, combined), ExitStack() as temporary_files:
        stacks = {output: temporary_files.enter_context(Stack()) for output in combined}
        batch.execute("Forecasting", make_task, write, quick=quick)
        if watch:
            for station, error in batch.failures.items():
                watch.add_failure(station, error)
        # If every station has failed, the last output is worth more than an empty one.
        forecast.attempt_all(partial(write_combined, *pair) for pair in stacks.items() if pair[1].places)
    batch.raise_failures()


def _forecast_station(
    inputs: StationInputs,
    load: Callable[[], Model] | None,
    changes: dict[str, Any],
    request: Request,
    outputs: list[Output],
) -> _StationResult:
    """A worker's task. With nothing to `load` it takes the built-in model, which every worker has."""
    model = load() if load else load_model(BUILTIN)
    settings = model.settings_with(changes)
    issued = request.issue(model, inputs.gather(settings, model, live=request.live), settings)
    untrained = not load and settings.model != BUILTIN
    contents = [_station_part(issued, output, untrained=untrained) for output in outputs]
    status = forecast.alert_status(issued) if issued.live and settings.alerts else None
    rows = archive.archive_rows(issued, settings.station) if issued.live and settings.archive else []
    return _StationResult(contents, issued.notices, rows, status)


def _check_formats(combined: list[Output], request: Request) -> None:
    for output in combined:
        if output.format not in (*_ROW_FORMATS, *_OVERVIEW_FORMATS):
            raise UsageError(
                f"The {output.format} format shows one station; write html, text, csv or json, "
                f"or put {PLACEHOLDER} in the output's name to get a file for each."
            )
        if request.start is not None and output.format not in _ROW_FORMATS:
            raise UsageError(f"The {output.format} format cannot show a hindcast; use --at, or write csv or json.")


def _is_overview(output: Output, *, hindcast: bool) -> bool:
    return output.format in _OVERVIEW_FORMATS and not hindcast


def _language(output: Output, settings: Settings) -> Language:
    """A terminal's table is in English, as it is for one station."""
    return "en" if output.format == "table" else output.language or settings.language


def _station_part(issued: Issued, output: Output, *, untrained: bool) -> bytes:
    """What a worker renders for an output."""
    if PLACEHOLDER in output.path:
        return b"".join(forecast.render_output(issued, output))
    if not _is_overview(output, hindcast=issued.hindcast):
        rows = structs.replace(output, format="json" if output.format == "json" else "csv")
        return b"".join(forecast.render_output(issued, rows))
    from weatherbp.reports.outputs.summary import summarise
    from weatherbp.reports.outputs.view import ForecastView

    settings = issued.settings
    settings = structs.replace(settings, units=output.units or settings.units, language=_language(output, settings))
    view = ForecastView(replace(issued, settings=settings))
    return msgspec.json.encode(summarise(view, output.format or "table", daily=output.daily, untrained=untrained))


def _combined(run: Run, request: Request, output: Output, stack: Stack, failed: list[str]) -> Iterable[bytes]:
    """An output for all stations, from their parts."""
    if not _is_overview(output, hindcast=request.start is not None):
        return {"csv": stack.csv, "json": stack.json, "table": stack.aligned}[str(output.format)]()
    from weatherbp.reports.outputs.network import Network

    network = Network(stack.contents(), failed, _language(output, run.settings))
    if output.format == "table":
        is_beside_notices = output.path == forecast.STDOUT and run.console.is_interactive() and not run.console.quiet
        text = network.table(with_notes=not is_beside_notices)
    else:
        text = network.bulletin() if output.format == "text" else network.page(live=request.live)
    return [text.encode("utf-8", "replace")]


def _find_models(run: Run) -> ModelFolder | None:
    """The stations' models, or None if the built-in model serves them all."""
    folder = run.model_path(DEFAULT_MODEL_FOLDER)
    if folder == BUILTIN:
        return None
    if run.is_untrained(folder):
        run.console.notify(f"There is no folder {folder}, so the built-in model is used for every station.")
        return None
    models = ModelFolder(folder)
    if not models.existing:
        raise NotFoundError(
            f"There are no models in {models.folder}; check the path, or run 'weatherbp train --station all'."
        )
    return models


def _newest_model(models: ModelFolder | None) -> Model | None:
    """The newest that can be read. Telling the stations apart may take the `read` settings that it remembers."""
    paths = [path for path in models.existing.values() if path.is_file()] if models else []
    for path in sorted(paths, key=os.path.getmtime, reverse=True):
        with suppress(WeatherbpError):
            return load_model(path)
    return None


def _shared_changes(model: Model | None) -> dict[str, Any]:
    """What a model remembers that also holds for a station with none. `places` may have given each its own zone."""
    remembered = model.settings if model else {}
    shared = ["read"] if remembered.get("places") else ["read", "timezone"]
    return config.changes(None, {key: remembered[key] for key in shared if key in remembered})


def _check_paths(batch: Batch, outputs: list[Output], models: ModelFolder | None) -> None:
    """Refuse outputs that would do harm."""
    paths = forecast.file_paths(outputs)
    combined = [path for path in paths if PLACEHOLDER not in path]
    separate = [_station_path(path, station) for path in paths if PLACEHOLDER in path for station in batch.stations]
    model_paths = list(models.existing.values()) if models else []
    forecast.check_outputs(batch.run, combined + separate, model_paths)


def _gone_stations(batch: Batch, models: ModelFolder | None) -> list[str]:
    """Mention the models that no station will use. Their stations are returned if the data is the config's own."""
    run = batch.run
    unused = sorted(set(models.existing.values()) - set(map(models.path, batch.stations))) if models else []
    if unused:
        names = first_few([printable(path.name) for path in unused], 20)
        run.console.notify(f"There is no data for these models: {names}.")
    return [path.stem for path in unused] if run.config_changes.get("data") and not run.has_other_data else []


def _station_path(path: str, station: str) -> str:
    return path.replace(PLACEHOLDER, file_name(station))
