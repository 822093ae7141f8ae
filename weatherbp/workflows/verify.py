"""`verify`: past forecasts scored against what was then observed."""

import os
from dataclasses import dataclass
from pathlib import Path

from weatherbp.errors import RetryError, WriteError
from weatherbp.files import identity
from weatherbp.models.storage import load_model
from weatherbp.products.archive import is_archive
from weatherbp.reports import scorecard
from weatherbp.stations import Record, input_paths
from weatherbp.verification import standing
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import GUIDANCE, OURS
from weatherbp.verification.standing import Standing
from weatherbp.verification.verify import evaluate
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record, report_scores
from weatherbp.workflows.run import Run


@dataclass(frozen=True)
class Request:
    """The arguments of `verify`: the forecasts to score, other people's to set beside them, and whether by day."""

    forecasts: str
    against: tuple[str, ...] = ()
    daily: bool = False

    def files(self) -> list[Path]:
        return input_paths([self.forecasts, *self.against])


def verify(run: Run, request: Request) -> None:
    """Score one station's forecasts. Its model is used if there is one."""
    model_path = run.find_model()
    model = load_model(model_path) if run.settings.model or os.path.lexists(model_path) else None
    settings = model.settings_with(run.changes) if model else run.settings
    evaluation, record = evaluate(
        request.forecasts, settings.data, settings, model, against=request.against, daily=request.daily
    )
    folder = run.report_folder("verify", record.name)
    overwrite.check_report(run, folder, [model_path, *request.files()])
    describe_record(run, record)
    if found := standing_of(evaluation, record):
        keep_standings(run, request, {record.name: found})
    page = report_scores(run, folder, evaluation, record, settings)
    run.console.notify(f"The report is {page}")
    if run.console.quiet:  # otherwise the scores have already shown them
        for alarm in scorecard.alarms(evaluation, settings.language):
            run.console.alarm(alarm)


def standing_of(evaluation: Evaluation, record: Record) -> Standing | None:
    """How weatherbp's forecasts of the first variable did against raw guidance, where they were scored as issued."""
    found = next((one for one in evaluation.head_to_heads if one.rival == GUIDANCE), None)
    if found is None or evaluation.subject != OURS or evaluation.by_day:
        return None
    return Standing.of(found, evaluation.provider, record)


def keep_standings(run: Run, request: Request, standings: dict[str, Standing]) -> None:
    """Leave them for the forecast page, if an archive was scored, and on any config's own data and guidance."""
    archive = Path(request.forecasts)
    is_named = run.settings.archive and identity(run.settings.archive) == identity(archive)
    has_other_guidance = run.home and any(
        run.changes.get(key) != run.config_changes.get(key) for key in ("guidance", "guidance_delay", "provider")
    )
    if (is_named or is_archive(archive)) and not run.has_other_data and not has_other_guidance:
        try:
            standing.save(archive, standings)
        except (WriteError, RetryError) as error:
            run.console.notify(f"The forecast page will not show this verdict. {error}")
