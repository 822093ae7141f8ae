"""`forecast` for every station, into one table or into a file for each."""

import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import structs

from weatherbp.cli import delivery
from weatherbp.cli.folders import DEFAULT_FOLDER, Models, file_name
from weatherbp.cli.networks.batch import Batch, Inputs
from weatherbp.cli.options import Run
from weatherbp.config import BUILTIN
from weatherbp.errors import NotFoundError, UsageError, WeatherbpError
from weatherbp.models.model import Model
from weatherbp.models.storage import BUILTIN_PATH, load_model
from weatherbp.products import archive
from weatherbp.products.issuing import Issued, issue
from weatherbp.reports.stack import Stack
from weatherbp.settings import Format, Output, Settings
from weatherbp.stations import some
from weatherbp.text import printable

EACH = "{station}"  # in an output's path, this asks for a file for each station
FEW = 24  # so many single forecasts cost about what it does to start the workers
# The formats that hold many stations: what each station's part is written as, and what joins the parts.
_JOINED: dict[Format | None, tuple[Format, Any]] = {
    "csv": ("csv", Stack.csv),
    "table": ("csv", Stack.aligned),
    "json": ("json", Stack.json),
}


@dataclass(frozen=True)
class _Parts:
    """A station's part of each output. The forecast itself comes back only if it is to be archived."""

    contents: list[bytes]
    notices: tuple[str, ...]
    issued: Issued | None


def forecast_all(run: Run, *, output: str | None, format: Format | None, daily: bool, **when: Any) -> None:
    outputs = delivery.destinations(run, output, format, daily, live=when["at"] is None and when["start"] is None)
    parts = [one if EACH in one.path else _part_of(one) for one in outputs]
    joined = [one for one in outputs if EACH not in one.path]
    models = _models(run)
    batch = Batch(run, _reading(run, models), strict=False)
    separate = [_named(one, name) for one in outputs if EACH in one.path for name in batch.stations]
    delivery.protect(run, [*joined, *separate], models.existing.values() if models else [BUILTIN_PATH])
    if models and (idle := {*models.existing.values()} - {*map(models.path, batch.stations)}):
        run.tell([f"There is no data for these models: {some(sorted(printable(path.name) for path in idle), 20)}."])

    def prepare(name: str) -> partial[_Parts]:
        model = load_model(models.path(name)) if models else None
        return partial(_forecast, batch.inputs(name), model, run.changes | batch.own(name), when, parts)

    def accept(name: str, result: _Parts) -> None:
        batch.tell(name, result.notices)
        jobs = [partial(archive.keep, str(run.settings.archive), result.issued, name)] if result.issued else []
        for one, content in zip(outputs, result.contents, strict=True):
            if EACH in one.path:
                jobs.append(partial(delivery.send, _named(one, name).path, [content]))
            else:
                jobs.append(partial(stacks[one].add, name, content))
        delivery.attempt_all(jobs)

    with ExitStack() as held:
        held.enter_context(delivery.turn(run, joined))
        stacks = {one: held.enter_context(Stack()) for one in joined}
        few = when["start"] is None and len(batch.stations) <= FEW
        batch.work("Forecasting", prepare, accept, here=few and all(one.format in _JOINED for one in outputs))
        delivery.attempt_all(
            partial(delivery.send, one.path, _JOINED[one.format][1](stack))
            for one, stack in stacks.items()
            if stack.places  # if every station has failed, the last table is worth more than an empty one
        )
    batch.finish()


def _forecast(
    inputs: Inputs, model: Model | None, changes: dict[str, Any], when: dict[str, Any], outputs: list[Output]
) -> _Parts:
    """A worker's part. It has the built-in model already."""
    model = model or load_model(BUILTIN)
    settings = model.settings_with(changes)
    issued = issue(model, inputs.gather(settings, model), settings, **when)
    contents = [b"".join(delivery.content_of(issued, one)) for one in outputs]
    return _Parts(contents, issued.notices, issued if issued.live and settings.archive else None)


def _models(run: Run) -> Models | None:
    """None stands for the built-in model."""
    folder = run.model(DEFAULT_FOLDER)
    if folder == BUILTIN:
        return None
    if not run.settings.model and not os.path.lexists(folder):
        run.tell([f"There is no folder {folder}, so the built-in model is used for every station."])
        return None
    models = Models(folder)
    if not models.existing:
        raise NotFoundError(
            f"There are no models in {models.folder}; check the path, or run 'weatherbp train --station all'."
        )
    return models


def _reading(run: Run, models: Models | None) -> Settings:
    """Telling the stations apart may take `read` settings, and the model that was trained last remembers them."""
    paths = [path for path in models.existing.values() if path.is_file()] if models else []
    for path in sorted(paths, key=os.path.getmtime, reverse=True):
        with suppress(WeatherbpError):
            return load_model(path).settings_with(run.changes)
    return run.settings


def _part_of(output: Output) -> Output:
    if output.format not in _JOINED:
        raise UsageError(
            f"The {output.format} format shows one station; write csv or json, "
            f"or put {EACH} in the output's name to get a file for each."
        )
    return structs.replace(output, format=_JOINED[output.format][0])


def _named(output: Output, station: str) -> Output:
    return structs.replace(output, path=output.path.replace(EACH, file_name(station)))
