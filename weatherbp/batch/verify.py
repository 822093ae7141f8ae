"""`verify` for every station, with a report for each and their ranking."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from weatherbp.batch.ranking import BatchReport
from weatherbp.batch.stations import Batch, StationInputs
from weatherbp.config import BUILTIN, defaults, override
from weatherbp.errors import DataError
from weatherbp.files import locked
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.reports import scorecard
from weatherbp.reports.export import Files
from weatherbp.reports.language import Phrases
from weatherbp.stations import input_paths, station_key, stem
from weatherbp.stations.columns import own_names
from weatherbp.text import printable
from weatherbp.verification.standing import Standing
from weatherbp.verification.verify import Forecasts, evaluate, read_forecasts
from weatherbp.workflows.run import DEFAULT_MODEL_FOLDER, ModelFolder, Run, file_name
from weatherbp.workflows.verify import Request, keep_standings, standing_of


@dataclass(frozen=True)
class _StationResult:
    report: Files
    notices: list[str]
    alarms: list[str]
    standing: Standing | None


class _Source:
    """Forecasts for many stations: files that are named after them, or else files that they share and are read once."""

    def __init__(self, source: str, batch: Batch) -> None:
        settings = batch.run.settings
        self.name = source
        # Where zones differ by station, times with no offset are left for each station's record to place.
        timezone = None if any("timezone" in place for place in batch.places.values()) else settings.timezone
        self.read = partial(read_forecasts, timezone=timezone, own=own_names(settings))
        self.paths = input_paths(source)
        is_by_name = len(self.paths) > 1 and any(self._files_of(station) for station in batch.stations)
        self.shared = None if is_by_name else self.read(source)

    def of(self, station: str) -> Forecasts | None:
        """The station's forecasts, if there are any. Those that name no station are every station's."""
        if self.shared is None:
            files = self._files_of(station)
            return replace(self.read(files), name=self.name) if files else None
        named = [station_key(one) for one in self.shared.stations]
        return self.shared.of_station(station, has_id=True) if not named or station_key(station) in named else None

    def _files_of(self, station: str) -> list[Path]:
        keys = {station_key(station), station_key(file_name(station))}
        return [path for path in self.paths if station_key(stem(path)) in keys]


def verify_all(run: Run, request: Request) -> None:
    batch = Batch(run, structs.replace(run.settings, nearby=[]), strict=False)
    report = BatchReport(batch, "verify", request.files())
    models = None if run.settings.model == BUILTIN else ModelFolder(run.model_path(DEFAULT_MODEL_FOLDER))
    subject, *rivals = (_Source(source, batch) for source in (request.forecasts, *request.against))
    if subject.shared and not subject.shared.stations and len(batch.stations) > 1:
        raise DataError(
            f"{request.forecasts} does not say which station its forecasts are for; add a station column, or give a "
            "folder with a file named after each."
        )
    standings = {}

    def make_task(station: str) -> Callable[[], _StationResult]:
        forecasts = subject.of(station)
        if forecasts is None:
            raise DataError(f"{request.forecasts} has no forecasts for {station}; leave it out of the data.")
        against = []
        for rival in rivals:
            if found := rival.of(station):
                against.append(found)
            else:
                batch.notify(station, [f"{rival.name} has no forecasts for this station, so it is not compared."])
        model = load_model(models.path(station)) if models and models.path(station).exists() else None
        changes = run.changes | batch.overrides(station) | {"guidance": None}
        return partial(_verify_station, batch.inputs(station), forecasts, against, model, changes, request.daily)

    def write(station: str, result: _StationResult) -> None:
        scorecard.write_report(report.stations[station], result.report)
        batch.notify(station, result.notices)
        for alarm in result.alarms:
            run.console.alarm(f"{printable(station)}: {alarm}")
        if result.standing:
            standings[station] = result.standing

    with locked(report.page):
        batch.execute("Verifying", make_task, write)
        ranking = report.write_ranking()
    if standings:
        keep_standings(run, request, standings)
    run.console.result(ranking)
    run.console.notify(f"The report is {report.page}")
    batch.raise_failures()


def _verify_station(
    inputs: StationInputs,
    forecasts: Forecasts,
    against: list[Forecasts],
    model: Model | None,
    changes: dict[str, Any],
    daily: bool,
) -> _StationResult:
    """A worker's task."""
    settings = model.settings_with(changes) if model else override(defaults(), changes)
    evaluation, record = evaluate(
        forecasts, inputs.data, settings, model, guidance=inputs.guidance, against=against, daily=daily
    )
    notices = Phrases(settings.language).notices([*record.notices, *evaluation.notices])
    report = scorecard.report_files(evaluation, record, settings)
    return _StationResult(
        report, notices, scorecard.alarms(evaluation, settings.language), standing_of(evaluation, record)
    )
