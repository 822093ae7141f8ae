"""`train` and `crossval` for every station, resuming where an earlier run stopped.

Beside each station's report lies a receipt, written last. It holds the fingerprint, which is a hash of all that the
result depends on, and a hash of the files that were written. A station is skipped only while both still match.
"""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from weatherbp.batch.ranking import BatchReport
from weatherbp.batch.stations import Batch, StationInputs
from weatherbp.batch.workers import VERSION
from weatherbp.config import PATHS, to_plain
from weatherbp.errors import DataError
from weatherbp.files import locked, write_text
from weatherbp.models.model import Model
from weatherbp.postprocess import ExtendedRecord
from weatherbp.reports import export, scorecard
from weatherbp.reports.language import Phrases
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths, load_file
from weatherbp.verification import holdout
from weatherbp.verification.crossval import crossval
from weatherbp.workflows import overwrite
from weatherbp.workflows.modelling import save_unless_worse
from weatherbp.workflows.run import DEFAULT_MODEL_FOLDER, ModelFolder, Run, mark_trained

RECEIPT = ".receipt"
# These settings change neither a model nor its scores. Files count by their contents and not by their names.
_NOT_IN_FINGERPRINT = {*PATHS, "station", "jobs", "scheduler", "tune", "outputs", "max_age"}


@dataclass(frozen=True)
class _StationResult:
    fingerprint: str
    report: export.Files
    model: Model | None  # None for `crossval`
    notices: list[str]


@dataclass(frozen=True)
class _StationFiles:
    """Where one station's results lie."""

    folder: Path
    model: Path | None  # None for `crossval`

    def paths(self) -> list[Path]:
        report = [*(self.folder / name for name in scorecard.NAMES), *export.saved_files(self.folder)]
        return [*report, self.model] if self.model else report

    def write(self, result: _StationResult) -> None:
        if self.model and result.model:
            overwrite.check_model(self.model, result.model.origin)
        page = scorecard.write_report(self.folder, result.report)
        if self.model and result.model:
            refusal = save_unless_worse(result.model, self.model)
            if refusal:
                raise DataError(f"{refusal} Its report is {page}")
        write_text(self.folder / RECEIPT, f"{result.fingerprint} {self._hash()}\n")

    def earlier_fingerprint(self) -> str | None:
        """The fingerprint of the run that wrote these files, if they are all still as it left them."""
        with suppress(OSError, ValueError):
            fingerprint, files_hash = (self.folder / RECEIPT).read_text("ascii").split()
            if files_hash == self._hash():
                return fingerprint
        return None

    def _hash(self) -> str | None:
        with suppress(OSError):
            return _digest(path.read_bytes() for path in self.paths())
        return None


def train_all(run: Run, until: str | None) -> None:
    _fit_all(run, "train", ModelFolder(run.model_path(DEFAULT_MODEL_FOLDER)), until)


def crossval_all(run: Run) -> None:
    _fit_all(run, "crossval")


def _fit_all(run: Run, command: str, models: ModelFolder | None = None, until: str | None = None) -> None:
    batch = Batch(run, run.settings, strict=True)
    report = BatchReport(batch, command)
    files = {
        station: _StationFiles(folder, models.path(station) if models else None)
        for station, folder in report.stations.items()
    }
    # What lies at a model's path is checked when it is written, so that it fails only its own station.
    overwrite.check_names(run, overwrite.MODEL, [each.model for each in files.values() if each.model])
    model_lock = locked(models.folder / "models") if models else nullcontext()
    with model_lock, locked(report.page):
        skipped = _fit_stations(batch, command, files, until)
        if models and len(batch.failures) < len(files):
            mark_trained(models.folder)
        ranking = report.write_ranking()
    if skipped:
        run.console.notify(
            f"{skipped:,} of {len(files):,} stations were already done with this data and these settings."
        )
    run.console.result(ranking)
    if models:
        run.console.notify(f"The models are in {models.folder}, and their report is {report.page}")
    else:
        run.console.notify(f"The report is {report.page}")
    batch.raise_failures()


def _fit_stations(batch: Batch, command: str, files: dict[str, _StationFiles], until: str | None) -> int:
    """Bring every station's files up to date, and return how many already were."""
    settings = batch.run.settings
    nearby_hash = _digest(load_file(path).data for source in settings.nearby for path in input_paths(source))
    shared_facts = json.dumps([VERSION, command, nearby_hash])
    skipped = []

    def make_task(station: str) -> Callable[[], _StationResult | None]:
        station_settings = batch.settings_of(station)
        earlier = files[station].earlier_fingerprint()
        return partial(_fit_station, batch.inputs(station), station_settings, command, until, shared_facts, earlier)

    def write(station: str, result: _StationResult | None) -> None:
        if result is None:
            skipped.append(station)
        else:
            files[station].write(result)
            batch.notify(station, result.notices)

    batch.execute("Training" if command == "train" else "Cross-validating", make_task, write)
    return len(skipped)


def _fit_station(
    inputs: StationInputs, settings: Settings, command: str, until: str | None, shared_facts: str, earlier: str | None
) -> _StationResult | None:
    """A worker's task. It returns None if the fingerprint is still the `earlier` one."""
    record = inputs.gather(settings, until=until)
    fingerprint = _fingerprint(record, inputs, settings, shared_facts)
    if fingerprint == earlier:
        return None
    if command == "train":
        trained = holdout.train_and_score(record, settings)
        model = trained.model
        evaluation = trained.evaluation
    else:
        model = None
        evaluation = crossval(record, settings)
    notices = Phrases(settings.language).notices([*record.notices, *evaluation.notices])
    return _StationResult(fingerprint, scorecard.report_files(evaluation, record, settings), model, notices)


def _fingerprint(record: Record, inputs: StationInputs, settings: Settings, shared_facts: str) -> str:
    """The checked table is hashed in place of its file, so that other stations' new rows there change nothing."""
    table = record.table
    relevant = {key: value for key, value in to_plain(settings).items() if key not in _NOT_IN_FINGERPRINT}
    facts = [shared_facts, relevant, record.name, to_plain(record.origin), list(table), table.index[0].isoformat()]
    arrays = [table.to_numpy().tobytes(), record.reported.tobytes()]
    guidance = [file.data for file in inputs.guidance or ()]
    if settings.provider and (fetched := ExtendedRecord.of(record).guidance):
        guidance += [array.tobytes() for runs in fetched.runs.values() for array in (runs.keys, runs.values)]
    return _digest([json.dumps(facts, sort_keys=True).encode(), *arrays, *guidance])


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
