"""The figures that can be drawn from a model alone, which keeps its held-out scores but not the forecasts."""

from collections.abc import Iterator

from weatherbp.models.model import Model
from weatherbp.reports.charts import Axis, Figure
from weatherbp.reports.export import by_file_name
from weatherbp.reports.scorecard.drawing import Leads, method_bars, method_legend
from weatherbp.reports.scorecard.figures import learning_curves
from weatherbp.reports.scorecard.section import LANDSCAPE, Section
from weatherbp.reports.scorecard.tables import ScoredVariable, scorecard_words, scored_variables
from weatherbp.settings import Language, Units
from weatherbp.variables import HOUR
from weatherbp.verification.holdout import scored_targets
from weatherbp.verification.pairs import BASELINES, OURS


def model_figures(model: Model, units: Units, language: Language) -> dict[str, Figure]:
    """Its errors beside the baselines' and its learning curves, by the names that a report gives them."""
    words = scorecard_words(language)
    spec = model.forecaster.spec
    leads = Leads(spec.leads * spec.step_seconds / HOUR, spec.period > 1, words)
    variables = scored_variables(scored_targets(model), units, language)
    sections = [
        *_errors(model, variables, leads),
        *learning_curves(model.forecaster.logs, model.forecaster.rain_logs, words),
    ]
    worded = [one._replace(charts={name: words.chart(chart) for name, chart in one.charts.items()}) for one in sections]
    return by_file_name({name: figure for section in worded for name, figure in section.figures().items()})


def _errors(model: Model, variables: list[ScoredVariable], leads: Leads) -> Iterator[Section]:
    """For each variable, a line over the leads for each method. With one lead, each method has a bar."""
    words = leads.words
    for variable in variables:
        keys = {OURS: variable.score} | {name: f"{name}_{variable.score}" for name in BASELINES}
        errors = {method: variable.errors(model.skill[key]) for method, key in keys.items() if key in model.skill}
        if len(leads.hours) > 1:
            chart = leads.chart(variable.name, Axis.around([0, *errors.values()]), variable.error_label, errors)
            charts = {f"error-by-lead-{variable.column}": chart}
            yield Section(
                words("error_by_lead_title"), "", charts, method_legend([*errors], words), print_size=LANDSCAPE
            )
        else:
            at_lead = {method: error for method, [error] in errors.items()}
            chart = method_bars(variable.name, variable.error_label, at_lead, variable.format, words)
            title = words("error_by_method_title", lead=words.lead(leads.hours[0], leads.hourly))
            yield Section(title, "", {f"error-by-method-{variable.column}": chart})
