"""The report's charts of scores, in sections that say what they show and how to read them.

With one lead there is no curve over the leads to draw. The methods are then set side by side.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from weatherbp.models.methods import method_named
from weatherbp.nn.trainer import Log
from weatherbp.reports.charts import Axis, Chart, Font, Style, Text
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.cases import case_sections
from weatherbp.reports.scorecard.drawing import (
    HELD_OUT_LINE,
    IDEAL_LINE,
    OUR_LINE,
    TRAINING_LINE,
    Bar,
    Leads,
    bar_chart,
    method_bars,
    method_legend,
    method_style,
    row_chart,
)
from weatherbp.reports.scorecard.section import LANDSCAPE, SQUARE, Section, legend_of
from weatherbp.reports.scorecard.tables import (
    ScoredVariable,
    compared_methods,
    scorecard_words,
    varying_events,
    verdict_lead,
)
from weatherbp.reports.scorecard.weather_types import weather_type_sections
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.text import capitalised
from weatherbp.variables import RAIN
from weatherbp.verification import scores
from weatherbp.verification.evaluation import Evaluation, error_by
from weatherbp.verification.importance import SHIFT_DAYS
from weatherbp.verification.pairs import BASELINES, OURS, MatchedPairs

Variables = list[ScoredVariable]


def sections(evaluation: Evaluation, record: Record, variables: Variables, settings: Settings) -> list[Section]:
    """The sections that this evaluation has anything to draw in."""
    words = scorecard_words(settings.language, evaluation.subject)
    pairs = evaluation.pairs
    has_leads = len(pairs.lead_hours) > 1
    banded = [variable for variable in variables if variable.has_band and has_leads]
    found = [
        *(_by_lead if has_leads else _by_method)(evaluation, variables, words),
        *_skill(evaluation, variables, words),
        *case_sections(evaluation, record, variables, words),
        *_coverage(evaluation, banded, words),
        *_pinball(evaluation, banded, words),
        _reliability(evaluation, words),
        *_error_by_time(pairs, variables, words),
        _importance(evaluation, variables, settings, words),
        *weather_type_sections(evaluation.forecaster, record, settings),
        *learning_curves(evaluation.logs, evaluation.rain_logs, words),
    ]
    worded = []
    for section in found:
        charts = {name: words.chart(chart) for name, chart in section.charts.items()}
        worded.append(section._replace(charts=charts, legend=legend_of(list(charts.values()), section.legend)))
    return [section for section in worded if section.charts]


def _leads(pairs: MatchedPairs, words: Phrases) -> Leads:
    return Leads(pairs.lead_hours, pairs.hourly, words)


def _error_caption(opening: str, evaluation: Evaluation, methods: list[str], words: Phrases) -> str:
    rain = [words("rain_is_rmse")] if RAIN in evaluation.pairs.variables else []
    notes = words.phrases["method_notes"]
    return " ".join([words(opening), *rain, *(notes[method] for method in methods if method in notes)])


def _by_lead(evaluation: Evaluation, variables: Variables, words: Phrases) -> Iterator[Section]:
    pairs = evaluation.pairs
    leads = _leads(evaluation.pairs, words)
    indices = [variable.index for variable in variables]
    methods = [method for method in evaluation.scores if evaluation.pooled("n", method)[:, indices].any()]
    error_charts = {}
    q2_charts = {}
    for variable in variables:
        errors = {method: variable.errors(evaluation.pooled(variable.score, method)) for method in methods}
        # A poor reference may run off the chart, so that it does not flatten the lines that matter.
        ceiling = 1.6 * np.fmax.reduce(np.fmax(errors[OURS], errors["climatology"]))
        y = Axis.around([0, *(np.minimum(values, ceiling) for values in errors.values())])
        error_charts[f"error-by-lead-{variable.column}"] = leads.chart(variable.name, y, variable.error_label, errors)
        if variable.column == RAIN and pairs.wet_chances:
            briers = {name: evaluation.pooled("brier", name)[:, variable.index] for name in pairs.wet_chances}
            y = Axis.around([0, *briers.values()])
            error_charts["brier-by-lead"] = leads.chart(words("wet_chance"), y, words("brier_score"), briers)

        q2 = {method: evaluation.pooled("q2", method)[:, variable.index] for method in methods}
        if np.isfinite(q2[OURS]).any():  # Readings that never varied have none.
            floor = 1 - 2 * (1 - np.fmin.reduce(np.fmin(q2[OURS], q2["climatology"])))
            y = Axis.around([1, *(np.maximum(values, floor) for values in q2.values())])
            q2_charts[f"q2-by-lead-{variable.column}"] = leads.chart(variable.name, y, "Q²", q2)
    legend = method_legend(methods, words)
    caption = _error_caption("error_by_lead_caption", evaluation, methods, words)
    yield Section(words("error_by_lead_title"), caption, error_charts, legend, by_variable=False, print_size=LANDSCAPE)
    yield Section(words("q2_by_lead_title"), words("q2_caption"), q2_charts, legend, print_size=LANDSCAPE)


def _by_method(evaluation: Evaluation, variables: Variables, words: Phrases) -> Iterator[Section]:
    pairs = evaluation.pairs
    to_three_places = partial(words.number, spec="z.3f")
    error_charts = {}
    q2_charts = {}
    for variable in variables:
        methods = compared_methods(evaluation, [variable])
        errors = {method: variable.errors(evaluation.pooled(variable.score, method)[0]) for method in methods}
        error_charts[f"error-by-method-{variable.column}"] = method_bars(
            variable.name, variable.error_label, errors, variable.format, words
        )
        if variable.column == RAIN and pairs.wet_chances:
            briers = {name: evaluation.pooled("brier", name)[0, variable.index] for name in pairs.wet_chances}
            error_charts["brier-by-method"] = method_bars(
                words("wet_chance"), words("brier_score"), briers, to_three_places, words
            )

        q2 = {method: evaluation.pooled("q2", method)[0, variable.index] for method in methods}
        if np.isfinite(q2[OURS]):
            q2_charts[f"q2-by-method-{variable.column}"] = method_bars(variable.name, "Q²", q2, to_three_places, words)
    lead = verdict_lead(pairs, words)
    caption = _error_caption("error_by_method_caption", evaluation, compared_methods(evaluation, variables), words)
    yield Section(words("error_by_method_title", lead=lead), caption, error_charts, by_variable=False)
    yield Section(words("q2_by_method_title", lead=lead), words("q2_caption"), q2_charts)


def _skill(evaluation: Evaluation, variables: Variables, words: Phrases) -> Iterator[Section]:
    interval = evaluation.skill_by_lead
    if not interval:
        return
    leads = _leads(evaluation.pairs, words)
    # Where no reference made an error, as with a gauge that stayed dry, there is no skill to show.
    charts = {}
    for variable in variables:
        skill, low, high = (array[:, variable.index] for array in (interval.value, interval.low, interval.high))
        if np.isfinite(skill).sum() > 1:
            y = Axis.around([0, skill, low, high], percentages=True)
            chart = leads.chart(variable.name, y, words("skill_axis"), {OURS: skill})
            chart.area(leads.positions, low, high, OUR_LINE.colour)
            chart.horizontal(0, IDEAL_LINE)
            charts[f"skill-by-lead-{variable.column}"] = chart
    caption = words("skill_unsure_caption" if np.isnan(interval.low).all() else "skill_caption")
    legend = [(words.term("methods", OURS), OUR_LINE), (words("confidence"), Style(OUR_LINE.colour, 10, opacity=0.16))]
    yield Section(words("skill_title"), caption, charts, legend, print_size=LANDSCAPE)

    skills = np.array([one.value for one in evaluation.skill.values()])
    skilled = [variable for variable in variables if np.isfinite(skills[:, variable.index]).any()]
    charts = {f"skill-by-reference-{one.column}": _skill_rows(evaluation, one) for one in skilled}
    legend = [(words("confidence"), Style(OUR_LINE.colour, 10, opacity=0.3))]
    yield Section(words("references_title"), words("references_caption"), charts, legend)


def _skill_rows(evaluation: Evaluation, variable: ScoredVariable) -> Chart:
    """A row for each reference, with the skill against it and that skill's confidence interval."""
    words = variable.words
    index = variable.index
    estimates = [
        (method, interval.value[index], interval.low[index], interval.high[index])
        for method, interval in evaluation.skill.items()
        if np.isfinite(interval.value[index])
    ]
    estimates.sort(key=lambda estimate: -estimate[1])
    labels = []
    for method, skill, low, high in estimates:
        half_width = "" if np.isnan(low) else f" ±{words.number(100 * (high - low) / 2, '.1f')}"
        labels.append((words.term("methods", method), words.percent(skill, "+", 1) + half_width))
    x = Axis.tight([0, *(estimate[1:] for estimate in estimates)])
    chart = row_chart(variable.name, labels, x, words("skill_axis"))
    for row, (_, skill, low, high) in enumerate(estimates):
        chart.bar((low, high), (-row - 0.17, -row + 0.17), OUR_LINE.colour, opacity=0.3)
        chart.line([skill, skill], [-row - 0.25, -row + 0.25], OUR_LINE._replace(width=2))
    return chart


def _coverage(evaluation: Evaluation, variables: Variables, words: Phrases) -> Iterator[Section]:
    pairs = evaluation.pairs
    if not pairs.band or not variables:
        return
    leads = _leads(evaluation.pairs, words)
    nominal = pairs.band[1] - pairs.band[0]
    coverage = evaluation.pooled("coverage")
    y = Axis.around([coverage, max(nominal - 0.2, 0), min(nominal + 0.2, 1)], percentages=True)
    charts = {}
    for variable in variables:
        if np.isfinite(coverage[:, variable.index]).any():
            chart = leads.chart(variable.name, y, words("coverage_axis"), {OURS: coverage[:, variable.index]})
            chart.horizontal(nominal, IDEAL_LINE)
            chart.note = words("overall", share=words.percent(evaluation.overall("coverage")[0, variable.index]))
            charts[f"coverage-{variable.column}"] = chart
    caption = words("coverage_caption", share=words.percent(nominal))
    if evaluation.command == "train":
        caption += f" {words('band_in_sample')}"
    legend = [(words("coverage"), OUR_LINE), (words("nominal"), IDEAL_LINE)]
    yield Section(words("coverage_title"), caption, charts, legend, print_size=LANDSCAPE)


def _pinball(evaluation: Evaluation, variables: Variables, words: Phrases) -> Iterator[Section]:
    if not evaluation.pairs.quantiles:
        return
    leads = _leads(evaluation.pairs, words)
    charts = {}
    for variable in variables:
        loss = variable.errors(evaluation.pooled("pinball"))
        if np.isfinite(loss).any():
            y_label = variable.with_unit(words("pinball_axis"))
            chart = leads.chart(variable.name, Axis.around([0, loss]), y_label, {OURS: loss})
            charts[f"pinball-{variable.column}"] = chart
    yield Section(words("pinball_title"), words("pinball_caption"), charts, print_size=LANDSCAPE)


def _reliability(evaluation: Evaluation, words: Phrases) -> Section:
    axis = Axis(0, 1, [(share, words.percent(share)) for share in np.linspace(0, 1, 5)])
    charts = {}
    for event in varying_events(evaluation.events):
        first_day = next(event.by_day().itertuples())
        name = capitalised(words.term("events", event.name).replace("_", " "))
        title = words(
            "event_tomorrow" if first_day.days_ahead == 1 else "event_later", event=name, days=first_day.days_ahead
        )
        chart = Chart(title, axis, axis, x_label=words("probability_axis"), y_label=words("frequency_axis"))
        chart.texts.append(
            Text(0, 1, words("brier_skill", share=words.percent(first_day.skill, "+")), Font(12.5), "left", 4, 18)
        )
        chart.line([0, 1], [0, 1], IDEAL_LINE)
        bins = event.reliability(first_day.days_ahead)
        chart.line(bins.probability, bins.frequency, OUR_LINE)
        for probability, frequency, count in zip(bins.probability, bins.frequency, bins.n, strict=True):
            radius = 2.5 + 5 * np.sqrt(count / bins.n.max())
            shares = {"probability": words.percent(probability), "frequency": words.percent(frequency)}
            tooltip = words("bin", count=words.number(count, ","), **shares)
            chart.dot(probability, frequency, radius, OUR_LINE.colour, tooltip=tooltip)
        charts[f"reliability-{event.name}"] = chart
    caption = words("reliability_caption")
    if evaluation.command == "train":
        caption += f" {words('scenarios_in_sample')}"
    legend = [(words("observed"), OUR_LINE), (words("reliable"), IDEAL_LINE)]
    return Section(words("reliability_title"), caption, charts, legend, by_variable=False, print_size=SQUARE)


def _error_by_time(pairs: MatchedPairs, variables: Variables, words: Phrases) -> Iterator[Section]:
    """The first day's errors by hour and by month, where the cases span more than one of either."""
    methods = [OURS, *BASELINES]
    leads = pairs.lead_hours[: pairs.tomorrow + 1]

    def section(period: str, labels: np.ndarray, shown: np.ndarray, x: Axis) -> Section:
        errors = {method: error_by(pairs, labels, shown[-1] + 1, method)[shown] for method in methods}
        charts = {}
        for variable in variables:
            if np.isfinite(variable.errors(errors[OURS])).any():
                y = Axis.around([0, *map(variable.errors, errors.values())])
                chart = Chart(variable.name, x, y, x_label=words(f"{period}_axis"), y_label=variable.error_label)
                for method in reversed(methods):
                    chart.line(shown, variable.errors(errors[method]), method_style(method))
                charts[f"error-by-{period}-{variable.column}"] = chart
        caption = words(f"{period}_caption", lead=verdict_lead(pairs, words))
        return Section(words(f"{period}_title"), caption, charts, method_legend(methods, words), print_size=LANDSCAPE)

    hours = (pairs.issued.hour.to_numpy()[:, None] + leads).astype(int) % 24
    if pairs.hourly and np.ptp(hours):
        x = Axis(0, 24, [(hour, f"{hour:02}:00") for hour in (0, 6, 12, 18)])
        yield section("hour", hours, np.flatnonzero(np.bincount(hours.ravel())), x)
    months = np.broadcast_to(pairs.issued.month.to_numpy()[:, None] - 1, hours.shape)
    if np.ptp(months):
        yield section("month", months, np.arange(12), Axis(-0.5, 11.5, list(enumerate(words.phrases["month_ticks"]))))


def _importance(evaluation: Evaluation, variables: Variables, settings: Settings, words: Phrases) -> Section:
    charts = {}
    for variable in variables:
        rises = evaluation.importance.get(variable.column)
        if not rises:
            continue
        bars = [Bar(words.translated(group), words.percent(rise, "+", 1), rise) for group, rise in rises.items()]
        title = words("importance_for", label=variable.label)
        charts[f"importance-{variable.column}"] = bar_chart(title, bars, words("importance_axis"))
    caption = words("importance_caption")
    if not method_named(settings.method).capabilities.corrects_baseline:
        caption += f" {words('inputs_shifted', days=SHIFT_DAYS)}"
    elif settings.features.anomalies:
        caption += f" {words('cycles_not_shuffled')}"
    return Section(words("importance_title"), caption, charts)


def learning_curves(logs: Sequence[Log], rain_logs: Sequence[Log], words: Phrases) -> Iterator[Section]:
    legend = [(words("training"), TRAINING_LINE), (words("held_out"), HELD_OUT_LINE)]
    kinds = [("learning-curves", "loss_title", logs), (f"learning-curves-{RAIN}", "rain_loss_title", rain_logs)]
    charts = {
        name: _loss_chart(words(title), own, [style for _, style in legend], words)
        for name, title, own in kinds
        if any(len(log.training_error) > 1 for log in own)
    }
    if charts:
        yield Section(
            words("learning_title"), words("learning_caption"), charts, legend, wide=True, print_size=LANDSCAPE
        )


def _loss_chart(title: str, logs: Sequence[Log], styles: list[Style], words: Phrases) -> Chart:
    # Each array is (network, epoch), and NaN after a network has stopped.
    training = pd.DataFrame([pd.Series(log.training_error) for log in logs])
    held_out = pd.DataFrame([pd.Series(log.held_out_error, dtype=float) for log in logs]).reindex(
        columns=training.columns
    )
    curves = [training.to_numpy(float), held_out.to_numpy(float)]
    epochs = np.arange(training.shape[1])
    # An untrained network's loss can dwarf the rest, so in a long run it does not set the scale.
    first_in_scale = 1 if len(epochs) > 20 else 0
    x = Axis.stepped(0, epochs[-1], (1, 2, 5, 10, 20, 50, 100, 200, 500))
    y = Axis.tight([losses[:, first_in_scale:] for losses in curves])
    chart = Chart(title, x, y, x_label=words("epoch_axis"), y_label=words("loss_axis"))
    for losses, style in zip(curves, styles, strict=True):
        chart.area(epochs, np.fmin.reduce(losses), np.fmax.reduce(losses), style.colour)
        chart.line(epochs, scores.mean(losses), style)
    return chart
