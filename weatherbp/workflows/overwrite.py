"""Every check that a write would destroy or spoil a user's file. Each raises before the work begins."""

import os
from collections.abc import Iterable
from pathlib import Path

from weatherbp import pipeline
from weatherbp.errors import DataError, UsageError, WriteError
from weatherbp.models.storage import load_model
from weatherbp.stations import would_list
from weatherbp.workflows.run import Run


def check_not_inputs(outputs: Iterable[str | Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is one of the inputs under any name. An input that is not set is ignored."""
    taken = {_identity(path) for path in inputs if path}
    for output in outputs:
        if _identity(output) in taken:
            raise UsageError(f"{output} is an input of this run and would be overwritten; choose another output.")


def check_files(run: Run, outputs: Iterable[str | Path], *other_inputs: str | Path | None) -> None:
    """Refuse an output that is the run's data, config or archive, or one of `other_inputs`."""
    check_not_inputs(outputs, [*pipeline.input_files(run.settings), run.config, run.settings.archive, *other_inputs])


def check_forecast_outputs(run: Run, outputs: Iterable[str], models: Iterable[str | Path]) -> None:
    """Refuse an output or archive that is an input or another output, or that the next run would take for data."""
    settings = run.settings
    written = [*outputs, settings.archive] if settings.archive else list(outputs)
    check_not_inputs(written, [*pipeline.input_files(settings), run.config, *models])
    seen = set()
    for path in written:
        if _identity(path) in seen:
            raise UsageError(f"{path} is named twice among the outputs and the archive; give each a file of its own.")
        seen.add(_identity(path))
        for source in (*settings.data, *settings.nearby, settings.guidance):
            if source and would_list(source, Path(path)):
                raise UsageError(f"{path} would be an input of the next run, as part of {source}; write it elsewhere.")


def check_report(run: Run, folder: Path, *other_inputs: str | Path | None) -> None:
    """Refuse a report that the next run would take for data, that would replace an input, or that cannot be written."""
    from weatherbp.reports.scorecard import NAMES  # imported here because `forecast` has no use for reports

    for source in run.settings.data:
        if run.settings.report and would_list(source, folder / NAMES[0]):
            raise UsageError(f"A report in {run.settings.report} would be read as part of {source}; put it elsewhere.")
    check_files(run, [folder / name for name in NAMES], *other_inputs)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise WriteError(
            f"Cannot write a report in {folder}: {nearest} is not a writable folder. Give another --report."
        )


def check_model(run: Run, path: Path) -> None:
    """Refuse to save a model over anything else, so that `train -m 2023.csv 2024.csv` costs no data."""
    check_files(run, [path])
    # Path's own tests would raise where a folder may not be entered.
    if os.path.isdir(path):  # noqa: PTH112
        raise WriteError(f"Cannot write the model to {path}, which is a folder; give --model a file name.")
    if os.path.isfile(path) and path.suffix != ".npz" and path.stat().st_size:  # noqa: PTH113
        try:
            load_model(path)
        except DataError:
            raise UsageError(f"{path} is not a model and would be overwritten; give --model another name.") from None


def _identity(path: str | Path) -> tuple[int, int] | str:
    """A value that is equal for all the names of one file, whether or not it exists yet."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
