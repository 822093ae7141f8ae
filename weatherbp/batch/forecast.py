"""`forecast` for every station, into one table or into a file for each."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import structs

from weatherbp.batch.stations import Batch, StationInputs
from weatherbp.config import BUILTIN
from weatherbp.errors import ConfigError, NotFoundError, UsageError, WeatherbpError
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.products.issuing import Issued
from weatherbp.reports.stack import Stack
from weatherbp.settings import Format, Output, Settings
from weatherbp.text import first_few, printable
from weatherbp.workflows import forecast
from weatherbp.workflows.forecast import Request
from weatherbp.workflows.run import DEFAULT_MODEL_FOLDER, ModelFolder, Run, file_name

if TYPE_CHECKING:
    from weatherbp.reports.alerts import Status
    from weatherbp.workflows.alerts import Watch

PLACEHOLDER = "{station}"  # in an output's path, this asks for a file for each station
FEW_STATIONS = 24  # this many single forecasts take about as long as starting the workers


class _Combination(NamedTuple):
    station_format: Format  # what each station's part is written as
    join: Callable[[Stack], Iterable[bytes]]


# These formats can hold many stations in one output.
_COMBINED: dict[Format | None, _Combination] = {
    "csv": _Combination("csv", Stack.csv),
    "table": _Combination("csv", Stack.aligned),
    "json": _Combination("json", Stack.json),
}


@dataclass(frozen=True)
class _StationResult:
    contents: list[bytes]  # the station's part of each output
    notices: tuple[str, ...]
    to_archive: Issued | None  # the forecast itself is large, so a worker returns it only for the archive
    status: "Status | ConfigError | None"  # for the alerts


def forecast_all(run: Run, request: Request) -> None:
    run = forecast.without_standing_outputs(run, request)
    outputs = forecast.choose_outputs(run, request)
    with forecast.watch_alerts(run, request) as watch:
        _forecast_all(run, request, outputs, watch)


def _forecast_all(run: Run, request: Request, outputs: list[Output], watch: "Watch | None") -> None:
    station_outputs = [_station_part(output) for output in outputs]
    combined = [output for output in outputs if PLACEHOLDER not in output.path]
    models = _find_models(run)
    batch = Batch(run, _reading_settings(run, models), strict=False)
    _check_paths(batch, outputs, models)

    def make_task(station: str) -> Callable[[], _StationResult]:
        model = load_model(models.path(station)) if models else None
        changes = run.changes | batch.overrides(station)
        return partial(_forecast_station, batch.inputs(station), model, changes, request, station_outputs)

    def write(station: str, result: _StationResult) -> None:
        batch.notify(station, result.notices)
        if watch and result.status:
            watch.add(station, result.status)
        writes = [partial(forecast.add_to_archive, result.to_archive, station)] if result.to_archive else []
        for output, content in zip(outputs, result.contents, strict=True):
            if output in stacks:
                writes.append(partial(stacks[output].add, station, content))
            else:
                writes.append(partial(forecast.write_output, run, _station_path(output.path, station), [content]))
        forecast.attempt_all(writes)

    only_tables = all(output.format in _COMBINED for output in outputs)
    quick = only_tables and request.start is None and len(batch.stations) <= FEW_STATIONS
    with forecast.lock_outputs(run, combined), ExitStack() as temporary_files:
        stacks = {output: temporary_files.enter_context(Stack()) for output in combined}
        batch.execute("Forecasting", make_task, write, quick=quick)
        if watch:
            for station, error in batch.failures.items():
                watch.add_failure(station, error)
        forecast.attempt_all(
            partial(forecast.write_output, run, output.path, _COMBINED[output.format].join(stack))
            for output, stack in stacks.items()
            if stack.places  # if every station has failed, the last table is worth more than an empty one
        )
    batch.raise_failures()


def _forecast_station(
    inputs: StationInputs, model: Model | None, changes: dict[str, Any], request: Request, outputs: list[Output]
) -> _StationResult:
    """A worker's task. None stands for the built-in model, which need not be sent since every worker has it."""
    model = model or load_model(BUILTIN)
    settings = model.settings_with(changes)
    issued = request.issue(model, inputs.gather(settings, model, live=request.live), settings)
    contents = [b"".join(forecast.render_output(issued, output)) for output in outputs]
    status = forecast.alert_status(issued) if issued.live and settings.alerts else None
    return _StationResult(contents, issued.notices, issued if issued.live and settings.archive else None, status)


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


def _reading_settings(run: Run, models: ModelFolder | None) -> Settings:
    """Telling the stations apart may take `read` settings, which the newest readable model remembers."""
    paths = [path for path in models.existing.values() if path.is_file()] if models else []
    for path in sorted(paths, key=os.path.getmtime, reverse=True):
        with suppress(WeatherbpError):
            return load_model(path).settings_with(run.changes)
    return run.settings


def _check_paths(batch: Batch, outputs: list[Output], models: ModelFolder | None) -> None:
    """Refuse outputs that would do harm, and mention the models that no station will use."""
    paths = forecast.file_paths(outputs)
    combined = [path for path in paths if PLACEHOLDER not in path]
    separate = [_station_path(path, station) for path in paths if PLACEHOLDER in path for station in batch.stations]
    model_paths = list(models.existing.values()) if models else []
    forecast.check_outputs(batch.run, combined + separate, model_paths)
    unused = set(model_paths) - set(map(models.path, batch.stations)) if models else set()
    if unused:
        names = sorted(printable(path.name) for path in unused)
        batch.run.console.notify(f"There is no data for these models: {first_few(names, 20)}.")


def _station_part(output: Output) -> Output:
    """What a worker renders for this output."""
    if PLACEHOLDER in output.path:
        return output
    if output.format not in _COMBINED:
        raise UsageError(
            f"The {output.format} format shows one station; write csv or json, "
            f"or put {PLACEHOLDER} in the output's name to get a file for each."
        )
    return structs.replace(output, format=_COMBINED[output.format].station_format)


def _station_path(path: str, station: str) -> str:
    return path.replace(PLACEHOLDER, file_name(station))
