"""What `train`, `crossval` and `verify` share: reading, the progress bar and the report."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weatherbp import config
from weatherbp.cli.options import Run
from weatherbp.files import refuse_overwrite
from weatherbp.forecasting.fitting import Progress
from weatherbp.reports import scorecard
from weatherbp.reports.records import describe
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths
from weatherbp.verification.evaluation import Evaluation


def introduce(run: Run, record: Record) -> None:
    run.tell(dict.fromkeys([*describe(record), *record.notices]))


def report_folder(run: Run, command: str, name: str) -> Path:
    """The folder asked for, or else one that the next run for the same station will use again.

    A config that names the data describes a station, and cron may run it from anywhere, so the report goes beside it.
    """
    if run.settings.report:
        return Path(run.settings.report)
    if run.config and {"data", "model"} & config.changes(run.config).keys():
        return Path(run.config).parent / "reports" / f"{Path(run.config).stem}-{command}"
    plain = re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] or "station"
    return Path("reports", f"{plain}-{command}")


def inputs(run: Run) -> list[str | Path]:
    """Every file that the settings have a run read, the model aside."""
    settings = run.settings
    sources = [*settings.data, *settings.nearby, *filter(None, [settings.guidance])]
    return [*input_paths(sources), *filter(None, [run.config, settings.archive])]


def protect(folder: Path, files: Iterable[str | Path]) -> None:
    """Refuse a report that would take the place of one of `files`."""
    refuse_overwrite([folder / name for name in scorecard.NAMES], files)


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
