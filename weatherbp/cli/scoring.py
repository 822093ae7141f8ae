"""What `train`, `crossval` and `verify` share: reading, the progress bar and the report."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weatherbp import pipeline
from weatherbp.cli.options import Run
from weatherbp.errors import DataError, UsageError, WriteError
from weatherbp.files import refuse_overwrite
from weatherbp.models.fitting import Progress
from weatherbp.models.storage import load_model
from weatherbp.reports import scorecard
from weatherbp.reports.records import describe
from weatherbp.settings import Settings
from weatherbp.stations import Record, would_list
from weatherbp.verification.evaluation import Evaluation


def introduce(run: Run, record: Record) -> None:
    run.tell(dict.fromkeys([*describe(record), *record.notices]))


def report_folder(run: Run, command: str, name: str) -> Path:
    """The folder asked for, or else one that the next run for the same station will use again.

    `reports/` lies at the run's home, or else beside a model given by its full path, or else in the working directory.
    """
    settings = run.settings
    if settings.report:
        for source in settings.data:
            if would_list(source, Path(settings.report, scorecard.NAMES[0])):
                raise UsageError(f"A report in {settings.report} would be read as part of {source}; put it elsewhere.")
        return Path(settings.report)
    model = Path(run.model())
    home = run.home or (model.parent if model.is_absolute() else Path())
    as_configured = all(run.configured.get(key) == run.changes.get(key) for key in ("data", "station"))
    if run.config and run.home and as_configured and settings.station != "all":
        name = Path(run.config).stem
    plain = re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] or "station"
    return home / "reports" / f"{plain}-{command}"


def inputs(run: Run) -> list[str | Path]:
    """Every file that the settings have a run read, the model aside."""
    return [*pipeline.input_files(run.settings), *filter(None, [run.config, run.settings.archive])]


def protect(folder: Path, files: Iterable[str | Path]) -> None:
    """Refuse a report that would take the place of one of `files`, or that cannot be written, before the work."""
    refuse_overwrite([folder / name for name in scorecard.NAMES], files)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise WriteError(
            f"Cannot write a report in {folder}: {nearest} is not a writable folder. Give another --report."
        )


def protect_model(path: Path, files: Iterable[str | Path]) -> None:
    """A slip such as `train -m 2023.csv 2024.csv` must not cost a year of data."""
    refuse_overwrite([path], files)
    if os.path.isdir(path):  # noqa: PTH112, since Path.is_dir raises where a folder may not be entered
        raise WriteError(f"Cannot write the model to {path}, which is a folder; give --model a file name.")
    if os.path.isfile(path) and path.suffix != ".npz" and path.stat().st_size:  # noqa: PTH113
        try:
            load_model(path)
        except DataError:
            raise UsageError(f"{path} is not a model and would be overwritten; give --model another name.") from None


@contextmanager
def progress_bar(run: Run, label: str) -> Iterator[Progress | None]:
    """A bar on standard error that leaves no trace, and only where a person is watching."""
    if run.quiet or not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def present(run: Run, evaluation: Evaluation, record: Record, settings: Settings, folder: Path) -> Path:
    """Write the report, then print the scores, so that a closed pipe loses nothing. Gives the page's path."""
    page = scorecard.write_report(folder, scorecard.report_files(evaluation, record, settings))
    run.tell(evaluation.notices)
    if not run.quiet:
        run.say("\n".join(scorecard.score_lines(evaluation, settings)))
    return page
