"""`verify`: past forecasts scored against what was then observed."""

import os

from weatherbp.models.storage import load_model
from weatherbp.reports import scorecard
from weatherbp.stations import input_paths
from weatherbp.verification.verify import evaluate
from weatherbp.workflows import overwrite
from weatherbp.workflows.reporting import describe_record, report_scores
from weatherbp.workflows.run import Run


def verify(run: Run, source: str) -> None:
    """Score the forecasts in `source`, an archive or a hindcast. The station's model is used if there is one."""

    model_path = run.find_model()
    model = load_model(model_path) if run.settings.model or os.path.lexists(model_path) else None
    settings = model.settings_with(run.changes) if model else run.settings
    evaluation, record = evaluate(source, settings.data, settings, model)
    folder = run.report_folder("verify", record.name)
    overwrite.check_report(run, folder, [model_path, *input_paths(source)])
    describe_record(run, record)
    page = report_scores(run, folder, evaluation, record, settings)
    run.console.notify(f"The report is {page}")
    if run.console.quiet:  # otherwise the scores have already shown them
        for alarm in scorecard.alarms(evaluation):
            run.console.alarm(alarm)
