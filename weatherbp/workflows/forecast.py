"""Issuing a station's forecast, and writing it to the outputs and the archive."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs

from weatherbp import pipeline
from weatherbp.config import BUILTIN
from weatherbp.errors import ConfigError, UsageError, WeatherbpError, WriteError, raise_together
from weatherbp.files import PATIENCE, locked, replacing
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.products.issuing import Issued, check_request, issue
from weatherbp.reports.outputs import format_for, render
from weatherbp.settings import Format, Output, Settings
from weatherbp.stations import Record
from weatherbp.workflows import overwrite
from weatherbp.workflows.run import Run, mark_trained

if TYPE_CHECKING:
    from weatherbp.reports.alerts import Status
    from weatherbp.workflows.alerts import Watch

STDOUT = "-"
_FORMATS_WITH_AGE_NOTICE = ("table", "text")  # these open with the notice that the data is old


@dataclass(frozen=True)
class Request:
    """The flags of `forecast`: where to write, and the issue times of a replay."""

    output: str | None
    format: Format | None
    daily: bool
    at: str | None
    start: str | None
    end: str | None
    every: str | None

    def __post_init__(self) -> None:
        check_request(self.at, self.start, self.end, self.every)

    @property
    def live(self) -> bool:
        return self.at is None and self.start is None

    @property
    def names_output(self) -> bool:
        return bool(self.output or self.format or self.daily)

    def issue(self, model: Model, record: Record, settings: Settings) -> Issued:
        return issue(model, record, settings, at=self.at, start=self.start, end=self.end, every=self.every)


def forecast(run: Run, request: Request) -> None:
    run = without_standing_outputs(run, request)
    outputs = choose_outputs(run, request)
    with watch_alerts(run, request) as watch:
        _forecast(run, request, outputs, watch)


def _forecast(run: Run, request: Request, outputs: list[Output], watch: "Watch | None") -> None:
    path = run.find_model()
    untrained = run.is_untrained(path)
    check_outputs(run, file_paths(outputs), [path])
    if untrained:
        path = BUILTIN
    with lock_outputs(run, outputs):
        model = load_model(path)
        if run.home and not run.settings.model and not untrained:
            mark_trained(path)  # it may have been trained elsewhere and copied here
        settings = model.settings_with(run.changes)
        issued = request.issue(model, pipeline.gather(settings.data, settings, model, live=request.live), settings)
        if untrained:
            notice = f"There is no {run.model_path()}, so the built-in model is used; 'weatherbp train' makes one."
            issued = replace(issued, notices=(*issued.notices, notice))
        run.console.notify(*_notices(run, issued, outputs))
        writes: list[Callable[[], None]] = [partial(_render_and_write, run, issued, output) for output in outputs]
        if watch:
            writes.append(lambda: watch.add(run.settings.station, alert_status(issued)))
        attempt_all([partial(add_to_archive, issued), *writes])
    if outputs and not request.names_output and outputs[0].path != STDOUT:
        run.console.notify(*(f"Wrote {output.path}" for output in outputs))


def choose_outputs(run: Run, request: Request) -> list[Output]:
    """The outputs, each with its format. Flags beat the config's, and a replay never replaces a live forecast."""
    if run.settings.outputs and request.live and not request.names_output:
        outputs = run.settings.outputs
    elif run.console.quiet and not (request.output or request.format):
        outputs = []
    else:
        outputs = [Output(request.output or STDOUT, request.format, request.daily)]
    return [structs.replace(output, format=output.format or _default_format(output.path)) for output in outputs]


def file_paths(outputs: Iterable[Output]) -> list[str]:
    return [output.path for output in outputs if output.path != STDOUT]


def check_outputs(run: Run, paths: list[str], models: list[str] | list[Path]) -> None:
    overwrite.check(run, overwrite.FORECAST, paths, models)
    if run.settings.archive:
        # The archive is only added to, by code that checks its header.
        overwrite.check_names(run, overwrite.ARCHIVE, [run.settings.archive], [*models, *paths])


@contextmanager
def lock_outputs(run: Run, outputs: list[Output]) -> Iterator[None]:
    """Make runs that write a config's outputs take turns, so that a slow one never puts old over new.

    The lock of the first regular file that can be locked stands for them all. One that cannot is named when it is
    written, so that it holds up no other.
    """
    configured = file_paths(run.settings.outputs)
    with ExitStack() as lock:
        for path in file_paths(outputs):
            if path in configured and (os.path.isfile(path) or not os.path.exists(path)):  # noqa: PTH110, PTH113
                with suppress(WriteError):
                    lock.enter_context(locked(path, wait=PATIENCE))
                    break
        yield


def render_output(issued: Issued, output: Output) -> Iterable[bytes]:
    """The content of an output, in its own units and language where it has them."""
    settings = issued.settings
    settings = structs.replace(
        settings, units=output.units or settings.units, language=output.language or settings.language
    )
    return render(replace(issued, settings=settings), output.format or "table", daily=output.daily)


def write_output(run: Run, path: str, pieces: Iterable[bytes]) -> None:
    if path == STDOUT:
        run.console.write(pieces)
    else:
        with replacing(path) as file:
            file.writelines(pieces)


def add_to_archive(issued: Issued, station: str | None = None) -> None:
    """Keep a live forecast, if the settings name an archive."""
    if issued.live and issued.settings.archive:
        from weatherbp.products.archive import append_forecast

        append_forecast(issued.settings.archive, issued, station)


def watch_alerts(run: Run, request: Request) -> "AbstractContextManager[Watch | None]":
    """A watch that sends the settings' alerts as it ends, or None if there are none or this is a replay."""
    if not (run.settings.alerts and request.live):
        return nullcontext()
    from weatherbp.workflows.alerts import Watch

    return Watch(run)


def alert_status(issued: Issued) -> "Status | ConfigError":
    from weatherbp.reports.alerts import status

    return status(issued)


def attempt_all(writes: Iterable[Callable[[], None]]) -> None:
    """Try every write, so that one failure holds up no other, and then raise the failures as one error."""
    failures = []
    for write in writes:
        try:
            write()
        except WeatherbpError as error:
            failures.append(error)
    raise_together(failures)


def without_standing_outputs(run: Run, request: Request) -> Run:
    """A config's outputs, archive and alerts belong to its own data and station. A run on others leaves them alone."""
    if not run.has_other_data:
        return run
    unset: dict[str, Any] = {"outputs": [], "archive": None, "alerts": []}
    dropped = {key: value for key, value in unset.items() if run.changes.get(key) == run.config_changes.get(key)}
    reduced = replace(run, settings=structs.replace(run.settings, **dropped), changes=run.changes | dropped)
    if reduced.settings != run.settings:
        reason = f"The outputs, archive and alerts in {run.config} are for its own data and station, and are left alone"
        if not choose_outputs(reduced, request):
            raise UsageError(f"{reason}; give --output, or change data or station in the config.")
        run.console.notify(f"{reason}.")
    return reduced


def _default_format(path: str) -> Format:
    return "table" if path == STDOUT else format_for(Path(path))


def _notices(run: Run, issued: Issued, outputs: list[Output]) -> tuple[str, ...]:
    """The notice that the data is old comes first, and is left out where an output puts it on the same screen."""
    repeated = any(output.path == STDOUT and output.format in _FORMATS_WITH_AGE_NOTICE for output in outputs)
    if issued.stale and repeated and run.console.is_interactive():
        return issued.notices[1:]
    return issued.notices


def _render_and_write(run: Run, issued: Issued, output: Output) -> None:
    write_output(run, output.path, render_output(issued, output))
