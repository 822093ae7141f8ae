"""Where `forecast` writes, and how one failure or two runs at once are kept from spoiling it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
from msgspec import structs

from weatherbp import pipeline
from weatherbp.cli.options import Run
from weatherbp.errors import UsageError, WeatherbpError
from weatherbp.files import PATIENCE, identity, locked, refuse_overwrite, replacing, writing
from weatherbp.products.issuing import Issued
from weatherbp.reports.outputs import format_for, render
from weatherbp.settings import Format, Output
from weatherbp.stations import would_list

STDOUT = "-"


def destinations(run: Run, output: str | None, form: Format | None, daily: bool, *, live: bool) -> list[Output]:
    """The outputs, each with its format. Flags beat the config's, and a replay never takes a live forecast's place."""
    if run.settings.outputs and live and not (output or form or daily):
        outputs = run.settings.outputs
    else:
        outputs = [] if run.quiet and not (output or form) else [Output(output or STDOUT, form, daily)]
    return [
        structs.replace(one, format=one.format or ("table" if one.path == STDOUT else format_for(Path(one.path))))
        for one in outputs
    ]


def protect(run: Run, outputs: list[Output], models: Iterable[str | Path]) -> None:
    """Refuse to write over an input or another output, or to where the next run would look for observations."""
    settings, seen = run.settings, set()
    written = [*(one.path for one in outputs if one.path != STDOUT), *filter(None, [settings.archive])]
    refuse_overwrite(written, [*pipeline.input_files(settings), *models, *filter(None, [run.config])])
    for path in written:
        if identity(path) in seen:
            raise UsageError(f"{path} is named twice among the outputs and the archive; give each a file of its own.")
        seen.add(identity(path))
        for source in (*settings.data, *settings.nearby, *filter(None, [settings.guidance])):
            if would_list(source, Path(path)):
                raise UsageError(f"{path} would be an input of the next run, as part of {source}; write it elsewhere.")


def turn(run: Run, outputs: list[Output]) -> AbstractContextManager[None]:
    """Make runs that write a config's outputs take turns, so that a slow one never puts old over new."""
    standing = {one.path for one in run.settings.outputs}
    paths = [Path(one.path) for one in outputs if one.path in standing - {STDOUT}]
    files = [path for path in paths if path.is_file() or not path.exists()]
    return locked(files[0], wait=PATIENCE) if files else nullcontext()


def deliver(issued: Issued, outputs: list[Output]) -> None:
    """Write the archive and every output. One that fails does not hold up the rest."""
    jobs: list[Callable[[], None]] = [partial(_write, issued, one) for one in outputs]
    if issued.live and issued.settings.archive:
        from weatherbp.products.archive import keep

        jobs.insert(0, partial(keep, issued.settings.archive, issued))
    attempt_all(jobs)


def attempt_all(jobs: Iterable[Callable[[], None]]) -> None:
    """Do every job, and only then raise the failures, as one."""
    failures = []
    for job in jobs:
        try:
            job()
        except WeatherbpError as error:
            failures.append(error)
    if failures:
        raise type(failures[0])("\n".join(dict.fromkeys(map(str, failures))))


def content_of(issued: Issued, output: Output) -> Iterable[bytes]:
    own = {key: value for key in ("units", "language") if (value := getattr(output, key))}
    issued = replace(issued, settings=structs.replace(issued.settings, **own))
    return render(issued, output.format or "table", daily=output.daily)


def send(path: str, pieces: Iterable[bytes]) -> None:
    if path == STDOUT:
        with writing("standard output"), suppress(BrokenPipeError):  # as when `head` has read enough
            for piece in pieces:
                click.echo(piece, nl=False)
        return
    with replacing(path) as file:
        file.writelines(pieces)


def _write(issued: Issued, output: Output) -> None:
    send(output.path, content_of(issued, output))
