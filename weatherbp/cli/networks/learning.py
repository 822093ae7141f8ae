"""`train` and `crossval` for every station, resuming where an earlier run stopped.

Beside each station's report lies a receipt, written last. It has a hash of all that the result depends on, and one of
the files that were written. A station is passed over only while both still hold.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

from weatherbp.cli import scoring
from weatherbp.cli.folders import DEFAULT_FOLDER, Models, file_name
from weatherbp.cli.networks.batch import Batch, Inputs
from weatherbp.cli.options import Run
from weatherbp.config import override, to_plain
from weatherbp.errors import DataError
from weatherbp.files import locked, refuse_overwrite, replacing, write_text
from weatherbp.models.model import Model
from weatherbp.models.storage import save_model
from weatherbp.reports import ranking, scorecard
from weatherbp.reports.scorecard import PAGE, SCORES, SUMMARY
from weatherbp.reports.stack import Stack
from weatherbp.settings import Settings
from weatherbp.stations import Record, input_paths, load_file, stem
from weatherbp.verification import holdout
from weatherbp.verification.crossval import crossval

RECEIPT = ".receipt"
# Settings that change neither a model nor its scores. Files count by what is in them, not by their names.
_INERT = {"data", "station", "model", "report", "guidance", "nearby", "jobs", "scheduler", "tune"}
_INERT |= {"outputs", "archive", "max_age"}


@dataclass(frozen=True)
class _Learnt:
    """A station's results; no `files` if those of the earlier run still hold."""

    fingerprint: str
    files: dict[str, str] | None = None
    model: Model | None = None
    notices: tuple[str, ...] = ()


def train_all(run: Run, *, until: str | None = None) -> None:
    _learn_all(run, Models(run.model(DEFAULT_FOLDER)), until)


def crossval_all(run: Run) -> None:
    _learn_all(run, None, None)


def _learn_all(run: Run, models: Models | None, until: str | None) -> None:
    """With `models` it trains, and without it cross-validates."""
    settings, command = run.settings, "train" if models else "crossval"
    batch = Batch(run, settings, strict=True)
    network = _name(settings.data)
    folder = scoring.report_folder(run, command, f"{network}-all")
    homes = {name: folder / "stations" / file_name(name) for name in batch.stations}
    written = {
        name: [*(home / file for file in scorecard.NAMES), *([models.path(name)] if models else [])]
        for name, home in homes.items()
    }
    _protect(run, folder, [path for paths in written.values() for path in paths])
    nearby = _digest(load_file(path).data for source in settings.nearby for path in input_paths(source))
    context = json.dumps([metadata.version("weatherbp"), command, nearby])
    kept: list[str] = []

    def prepare(name: str) -> partial[_Learnt]:
        own, earlier = override(settings, batch.own(name)), _earlier(homes[name], written[name])
        return partial(_learn, batch.inputs(name), own, command, until, context, earlier)

    def accept(name: str, learnt: _Learnt) -> None:
        if learnt.files is None:
            return kept.append(name)
        page = scorecard.write_report(homes[name], learnt.files)
        if models and learnt.model:
            if setback := holdout.setback(learnt.model, models.path(name)):
                raise DataError(f"{setback} Its report is {page}")
            save_model(learnt.model, models.path(name))
        write_text(homes[name] / RECEIPT, f"{learnt.fingerprint} {_contents(written[name])}\n")
        batch.tell(name, learnt.notices)

    with ExitStack() as locks:
        for path in [*([models.folder / "models"] if models else []), folder / PAGE]:
            locks.enter_context(locked(path))
        batch.work("Training" if models else "Cross-validating", prepare, accept)
        done = {name: home for name, home in homes.items() if name not in batch.failures}
        if not done:
            return batch.finish()
        lines = _summarise(folder, network, done, batch)
    if kept:
        run.tell([f"{len(kept):,} of {len(homes):,} stations were already done with this data and these settings."])
    run.say("\n".join(lines))
    opening = f"The models are in {models.folder}, and their" if models else "The"
    run.tell([f"{opening} report is {folder / PAGE}"])
    batch.finish()


def _learn(
    inputs: Inputs, settings: Settings, command: str, until: str | None, context: str, earlier: str | None
) -> _Learnt:
    """A worker's part."""
    record = inputs.gather(settings, until=until)
    fingerprint = _fingerprint(record, inputs, settings, context)
    if fingerprint == earlier:
        return _Learnt(fingerprint)
    if command == "train":
        trained = holdout.train_and_score(record, settings)
        model, evaluation = trained.model, trained.evaluation
    else:
        model, evaluation = None, crossval(record, settings)
    notices = tuple(dict.fromkeys([*record.notices, *evaluation.notices]))
    return _Learnt(fingerprint, scorecard.report_files(evaluation, record, settings), model, notices)


def _fingerprint(record: Record, inputs: Inputs, settings: Settings, context: str) -> str:
    """Of the station's checked table, so that other stations' new rows in the same file change nothing."""
    table, telling = record.table, {key: value for key, value in to_plain(settings).items() if key not in _INERT}
    facts = [context, telling, record.name, to_plain(record.origin), list(table), table.index[0].isoformat()]
    arrays = [table.to_numpy().tobytes(), record.reported.tobytes()]
    return _digest([json.dumps(facts, sort_keys=True).encode(), *arrays, *(one.data for one in inputs.guidance or ())])


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _contents(paths: list[Path]) -> str | None:
    with suppress(OSError):
        return _digest(path.read_bytes() for path in paths)
    return None


def _earlier(home: Path, written: list[Path]) -> str | None:
    """The fingerprint of the run that wrote these files, if they are all still as it left them."""
    with suppress(OSError, ValueError):
        fingerprint, contents = (home / RECEIPT).read_text("ascii").split()
        return fingerprint if contents == _contents(written) else None
    return None


def _name(data: list[str]) -> str:
    """What to call the network: its one file, or the folder of its files."""
    first, *others = input_paths(data)
    return stem(first.absolute().parent if others else first)


def _protect(run: Run, folder: Path, written: list[Path]) -> None:
    inputs = scoring.inputs(run)
    scoring.protect(folder, inputs)
    refuse_overwrite([folder / ranking.TABLE, *written], inputs)


def _summarise(folder: Path, network: str, done: dict[str, Path], batch: Batch) -> list[str]:
    """Write the network's report from those of its stations, and give the ranking for the terminal."""
    entries = []
    with Stack() as stack:
        for name, home in done.items():
            stack.add(name, (home / SCORES).read_bytes())
            entries.append(ranking.Entry.of(name, (home / PAGE).relative_to(folder), (home / SUMMARY).read_bytes()))
        with replacing(folder / SCORES) as file:
            file.writelines(stack.csv())
    ranked = ranking.Ranking.of(network, entries, batch.failures, batch.run.settings.units)
    scorecard.write_report(folder, ranked.files())
    return ranked.lines()
