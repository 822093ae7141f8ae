"""The report's charts, in sections that say what they show and how to read them."""

import calendar
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.reports.charts import Axis, Chart, Font, Style, Text
from weatherbp.reports.scorecard.tables import FEW_VARIABLES, ScoredVariable, lead_text, varying_events
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.text import percent
from weatherbp.variables import RAIN
from weatherbp.verification import scores
from weatherbp.verification.evaluation import Evaluation, error_by
from weatherbp.verification.pairs import GUIDANCE, OURS, MatchedPairs

OUR_LINE = Style("blue", 2.5)
OBSERVED_LINE = Style("ink")
IDEAL_LINE = Style("ink", 1, dashes=(2, 4))
METHOD_STYLES = {
    OURS: OUR_LINE,
    GUIDANCE: Style("red", 1.8),
    "climatology": Style("amber", 1.8, dashes=(5, 4)),
    "yesterday": Style("violet", dashes=(8, 3, 1, 3)),
    "trend": Style("pink", dashes=(1, 3)),
    "analog": Style("green", dashes=(3, 3)),
    "linear": Style("teal"),
}
METHOD_NOTES = {
    "climatology": "Climatology is the usual value for the date and hour.",
    "persistence": "Persistence assumes that nothing changes.",
    "yesterday": "Yesterday repeats the last 24 hours.",
    "trend": "Trend lets the recent change go on, fading.",
    "analog": "Analog is what followed similar situations.",
    "linear": "Linear is a regression on the station's recent history.",
    GUIDANCE: "Guidance is the numerical model's own run, uncorrected, and only where there was one.",
}
EXAMPLE_FORECASTS = 5  # This many fit across the page with their daily cycles still legible.

Variables = list[ScoredVariable]


class Section(NamedTuple):
    title: str
    caption: str
    charts: Sequence[Chart]
    legend: Sequence[tuple[str, Style]] = ()
    wide: bool = False  # whether each chart takes the page's whole width
    by_variable: bool = True  # whether it has a chart for each variable, of which the later ones may be folded away

    @property
    def shown(self) -> int:
        """How many charts are open to view."""
        return FEW_VARIABLES if self.by_variable and len(self.charts) > 2 * FEW_VARIABLES else len(self.charts)


def sections(evaluation: Evaluation, record: Record, variables: Variables, settings: Settings) -> list[Section]:
    """The sections that this evaluation has anything to draw in."""
    banded = [variable for variable in variables if variable.has_band]
    found = [
        _error_by_lead(evaluation, variables),
        _q2_by_lead(evaluation, variables),
        *_skill(evaluation, variables),
        _examples(evaluation.pairs, record, [one for one in variables if not evaluation.pairs.circular[one.index]]),
        *_coverage(evaluation, banded),
        *_pinball(evaluation, banded),
        _reliability(evaluation),
        *_error_by_time(evaluation.pairs, variables),
        _importance(evaluation, variables, settings),
        *_learning_curves(evaluation),
    ]
    return [section for section in found if section.charts]


def _method_style(method: str) -> Style:
    return METHOD_STYLES.get(method, Style("grey"))


def _method_legend(methods: Sequence[str]) -> list[tuple[str, Style]]:
    return [(method, _method_style(method)) for method in methods]


def _leads(pairs: MatchedPairs) -> np.ndarray:
    """The leads in hours, or for daily data in days."""
    return pairs.lead_hours if pairs.hourly else pairs.lead_hours / 24


def _lead_chart(pairs: MatchedPairs, title: str, y: Axis, by_method: dict[str, np.ndarray]) -> Chart:
    """A line over the leads for each method, with the first method's on top."""
    leads = _leads(pairs)
    if pairs.hourly:
        x = Axis.stepped(0, leads[-1], (1, 2, 3, 6, 12, 24, 48, 120, 240), " h")
    else:
        x = Axis.stepped(leads[0] if len(leads) > 1 else 0, leads[-1], (1, 2, 7, 14, 28), " d")
    chart = Chart(title, x, y)
    for method, values in reversed(by_method.items()):
        chart.line(leads, values, _method_style(method))
    return chart


def _row_chart(title: str, rows: Sequence[tuple[str, str]], x: Axis) -> Chart:
    """An empty chart whose rows lie at y = 0, −1, −2 and so on. Each has a name at left and a value at right."""
    y = Axis(0.5 - len(rows), 0.5, [(-index, name) for index, (name, _) in enumerate(rows)])
    font = Font(12, "ink")
    margin = 12 + max((font.width_of(value) for _, value in rows), default=0)
    chart = Chart(title, x._replace(ticks=()), y, height=26 * len(rows), right_margin=margin, grid=False)
    chart.texts += [Text(x.high, -index, value, font, "right", margin, 4) for index, (_, value) in enumerate(rows)]
    chart.vertical(0, Style("grey", 1))
    return chart


def _error_by_lead(evaluation: Evaluation, variables: Variables) -> Section:
    methods = list(evaluation.scores)
    charts = []
    for variable in variables:
        errors = {method: variable.errors(evaluation.pooled(variable.score, method)) for method in methods}
        # A poor reference may run off the top, so that it does not flatten the lines that matter.
        ceiling = 1.6 * np.fmax.reduce(np.fmax(errors[OURS], errors["climatology"]))
        y = Axis.around([0, *(np.minimum(values, ceiling) for values in errors.values())])
        charts.append(_lead_chart(evaluation.pairs, variable.error_title, y, errors))
        if variable.column == RAIN and evaluation.pairs.wet_chances:
            briers = {
                name: evaluation.pooled("brier", name)[:, variable.index] for name in evaluation.pairs.wet_chances
            }
            y = Axis.around([0, *briers.values()])
            charts.append(_lead_chart(evaluation.pairs, "Chance of a wet step, Brier score", y, briers))
    caption = "The mean absolute error, by how far ahead the forecast looks. Lower is better. "
    if RAIN in evaluation.pairs.variables:
        caption += "Rain is an expected amount, so its error is the RMSE. "
    caption += " ".join(METHOD_NOTES[method] for method in methods if method in METHOD_NOTES)
    return Section("Error by lead", caption, charts, _method_legend(methods), by_variable=False)


def _q2_by_lead(evaluation: Evaluation, variables: Variables) -> Section:
    methods = list(evaluation.scores)
    charts = []
    for variable in variables:
        q2 = {method: evaluation.pooled("q2", method)[:, variable.index] for method in methods}
        # A poor reference may run off the bottom, so that it does not flatten the lines that matter.
        floor = 1 - 2 * (1 - np.fmin.reduce(np.fmin(q2[OURS], q2["climatology"])))
        y = Axis.around([1, *(np.maximum(values, floor) for values in q2.values())])
        charts.append(_lead_chart(evaluation.pairs, variable.name, y, q2))
    caption = (
        "The share of the variation that the forecast explains; 1 is perfect. The seasons alone earn a high Q², so "
        "what counts is the distance above climatology."
    )
    return Section("Q² by lead", caption, charts, _method_legend(methods))


def _skill(evaluation: Evaluation, variables: Variables) -> Iterator[Section]:
    interval = evaluation.skill_by_lead
    if not interval:
        return
    charts = []
    for variable in variables:
        skill, low, high = (array[:, variable.index] for array in (interval.value, interval.low, interval.high))
        y = Axis.around([0, skill, low, high], percentages=True)
        chart = _lead_chart(evaluation.pairs, variable.name, y, {OURS: skill})
        chart.area(_leads(evaluation.pairs), low, high, OUR_LINE.colour)
        chart.horizontal(0, IDEAL_LINE)
        charts.append(chart)
    caption = (
        "The share of climatology's error that weatherbp avoids, with a 95% confidence interval from resampling "
        "blocks of days. Where the interval reaches zero, the gain may be chance."
    )
    if np.isnan(interval.low).all():
        caption = "The share of climatology's error that weatherbp avoids. The period is too short for an interval."
    yield Section("Skill against climatology", caption, charts)

    caption = (
        "The share of each method's error that weatherbp avoids, over all leads and on the same cases, with its 95% "
        "confidence interval. Right of the line, weatherbp is the better one."
    )
    # Where no reference made an error, as with a gauge that stayed dry, there is no skill to show.
    skills = np.array([one.value for one in evaluation.skill.values()])
    charts = [_skill_rows(evaluation, one) for one in variables if np.isfinite(skills[:, one.index]).any()]
    yield Section("Skill against every reference", caption, charts)


def _skill_rows(evaluation: Evaluation, variable: ScoredVariable) -> Chart:
    """A row for each reference, with the skill against it and that skill's confidence interval."""
    index = variable.index
    estimates = [
        (method, interval.value[index], interval.low[index], interval.high[index])
        for method, interval in evaluation.skill.items()
        if np.isfinite(interval.value[index])
    ]
    estimates.sort(key=lambda estimate: -estimate[1])
    labels = []
    for method, skill, low, high in estimates:
        half_width = "" if np.isnan(low) else f" ±{100 * (high - low) / 2:.1f}"
        labels.append((method, percent(skill, "+", 1) + half_width))
    chart = _row_chart(variable.name, labels, Axis.tight([0, *(estimate[1:] for estimate in estimates)]))
    for row, (_, skill, low, high) in enumerate(estimates):
        chart.bar((low, high), (-row - 0.17, -row + 0.17), OUR_LINE.colour, opacity=0.3)
        chart.line([skill, skill], [-row - 0.25, -row + 0.25], OUR_LINE._replace(width=2))
    return chart


def _example_cases(pairs: MatchedPairs) -> list[int]:
    """The latest well-observed forecasts that follow one another without overlap, whatever their errors."""
    horizon = len(pairs.lead_hours)
    observed_share = (~np.isnan(pairs.observed)).mean(axis=(1, 2))
    *earlier, last = np.flatnonzero(observed_share >= 0.9 * observed_share.max())
    earliest_row = pairs.rows[last] - (EXAMPLE_FORECASTS - 0.3) * horizon
    cases = [int(last)]
    for case in reversed(earlier):
        if pairs.rows[case] < earliest_row:
            break
        if pairs.rows[case] + horizon <= pairs.rows[cases[0]]:
            cases.insert(0, int(case))
    return cases


def _examples(pairs: MatchedPairs, record: Record, variables: Variables) -> Section:
    horizon = len(pairs.lead_hours)
    cases = _example_cases(pairs)
    issue_rows = pairs.rows[cases]
    rows = np.arange(max(issue_rows[0] - horizon // 6, 0), min(issue_rows[-1] + horizon + 1, len(record.table)))
    times = record.table.index[rows]
    readings = record.table.iloc[rows].reindex(columns=pairs.variables).to_numpy()
    midnights = np.flatnonzero(np.diff(times.day)) + 1
    labelled = midnights[len(midnights) // 10 :: len(midnights) // 5 + 1]  # at most five, evenly spread
    x = Axis(rows[0], rows[-1], [(rows[i], f"{times[i].day} {calendar.month_abbr[times[i].month]}") for i in labelled])

    charts = []
    for variable in variables:
        observed = variable.readings(readings)
        medians = variable.readings(pairs.forecasts[OURS][cases])
        band = [variable.readings(pairs.quantiles[level][cases]) for level in pairs.band or () if variable.has_band]
        chart = Chart(variable.title, x, Axis.tight([observed, medians, *band]), height=136)
        chart.line(rows, observed, OBSERVED_LINE)
        for number, row in enumerate(issue_rows):
            ahead = row + np.arange(horizon + 1)
            start = observed[row - rows[0]]
            if band:
                low, high = (np.append(start, end[number]) for end in band)
                chart.area(ahead, low, high, OUR_LINE.colour)
            chart.line(ahead, np.append(start, medians[number]), OUR_LINE)
            chart.dot(row, start, 3.5, "paper", Style("blue", 2), f"Issued {record.table.index[row]:%Y-%m-%d %H:%M}")
        charts.append(chart)
    legend = [("observed", OBSERVED_LINE), ("forecast", OUR_LINE)]
    if pairs.band and any(variable.has_band for variable in variables):
        legend.append((f"{percent(pairs.band[1] - pairs.band[0])} band", Style("blue", 10, opacity=0.18)))
    caption = (
        f"The last forecasts that were scored, from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}. Each starts at a dot "
        f"and runs {lead_text(pairs.lead_hours[-1], pairs.hourly)} ahead with no further readings."
    )
    return Section("Forecasts and what happened", caption, charts, legend, wide=True)


def _coverage(evaluation: Evaluation, variables: Variables) -> Iterator[Section]:
    pairs = evaluation.pairs
    if not pairs.band or not variables:
        return
    nominal = pairs.band[1] - pairs.band[0]
    coverage = evaluation.pooled("coverage")
    y = Axis.around([coverage, max(nominal - 0.2, 0), min(nominal + 0.2, 1)], percentages=True)
    charts = []
    for variable in variables:
        chart = _lead_chart(pairs, variable.name, y, {OURS: coverage[:, variable.index]})
        chart.horizontal(nominal, IDEAL_LINE)
        chart.note = f"{percent(evaluation.overall('coverage')[0, variable.index])} overall"
        charts.append(chart)
    caption = (
        f"How often the observation fell inside the band. It should be {percent(nominal)}: below that the band "
        "is too narrow, and above it too wide."
    )
    if evaluation.command == "train":
        caption += " The band was set on these same errors, so crossval is the fairer test."
    yield Section("Coverage of the band", caption, charts, [("coverage", OUR_LINE), ("nominal", IDEAL_LINE)])


def _pinball(evaluation: Evaluation, variables: Variables) -> Iterator[Section]:
    if not evaluation.pairs.quantiles:
        return
    charts = []
    for variable in variables:
        loss = variable.errors(evaluation.pooled("pinball"))
        charts.append(_lead_chart(evaluation.pairs, variable.title, Axis.around([0, loss]), {OURS: loss}))
    caption = "One score for the quantiles, which is lowest when the band is both narrow and right."
    yield Section("Pinball loss by lead", caption, charts)


def _reliability(evaluation: Evaluation) -> Section:
    axis = Axis(0, 1, [(share, percent(share)) for share in np.linspace(0, 1, 5)])
    charts = []
    for event in varying_events(evaluation.events):
        first_day = next(event.by_day().itertuples())
        when = "tomorrow" if first_day.days_ahead == 1 else f"in {first_day.days_ahead} days"
        chart = Chart(f"{event.name.replace('_', ' ').capitalize()} {when}", axis, axis)
        chart.texts.append(Text(0, 1, f"Brier skill {percent(first_day.skill, '+')}", Font(12.5), "left", 4, 18))
        chart.line([0, 1], [0, 1], IDEAL_LINE)
        bins = event.reliability(first_day.days_ahead)
        chart.line(bins.probability, bins.frequency, OUR_LINE)
        for probability, frequency, count in zip(bins.probability, bins.frequency, bins.n, strict=True):
            radius = 2.5 + 5 * np.sqrt(count / bins.n.max())
            tooltip = f"{count:,} forecasts of about {percent(probability)}; it happened in {percent(frequency)}"
            chart.dot(probability, frequency, radius, OUR_LINE.colour, tooltip=tooltip)
        charts.append(chart)
    caption = (
        "A reliability diagram: how often the event happened (up), against the probability that was forecast (across). "
        "On the diagonal, 30% means 30%. A larger dot stands for more forecasts. Brier skill is the share of squared "
        "error that is avoided, against always forecasting the month's frequency."
    )
    if evaluation.command == "train":
        caption += " The scenarios were drawn from these same errors, so crossval is the fairer test."
    legend = [("observed", OUR_LINE), ("perfectly reliable", IDEAL_LINE)]
    return Section("Do the probabilities hold?", caption, charts, legend, by_variable=False)


def _error_by_time(pairs: MatchedPairs, variables: Variables) -> Iterator[Section]:
    """The first day's errors by hour and by month, where the cases span more than one of either."""
    methods = [OURS, "climatology"]
    leads = pairs.lead_hours[: pairs.tomorrow + 1]
    caption = f"The mean absolute error up to {lead_text(leads[-1], pairs.hourly)} ahead, by "

    def charts(labels: np.ndarray, shown: np.ndarray, x: Axis) -> Iterator[Chart]:
        errors = {method: error_by(pairs, labels, shown[-1] + 1, method)[shown] for method in methods}
        for variable in variables:
            chart = Chart(variable.error_title, x, Axis.around([0, *map(variable.errors, errors.values())]))
            for method in reversed(methods):
                chart.line(shown, variable.errors(errors[method]), _method_style(method))
            yield chart

    legend = _method_legend(methods)
    hours = (pairs.issued.hour.to_numpy()[:, None] + leads).astype(int) % 24
    if np.ptp(hours):
        x = Axis(0, 24, [(hour, f"{hour:02}:00") for hour in (0, 6, 12, 18)])
        by_hour = list(charts(hours, np.flatnonzero(np.bincount(hours.ravel())), x))
        yield Section("Error by hour of the day", caption + "the station's time that was forecast.", by_hour, legend)
    months = np.broadcast_to(pairs.issued.month.to_numpy()[:, None] - 1, hours.shape)
    if np.ptp(months):
        by_month = list(charts(months, np.arange(12), Axis(-0.5, 11.5, list(enumerate("JFMAMJJASOND")))))
        yield Section("Error by season", caption + "the month of issue.", by_month, legend)


def _importance(evaluation: Evaluation, variables: Variables, settings: Settings) -> Section:
    charts = []
    for variable in variables:
        rises = evaluation.importance.get(variable.column)
        if not rises:
            continue
        labels = [(group, percent(rise, "+", 1)) for group, rise in rises.items()]
        chart = _row_chart(f"For {variable.label}", labels, Axis.tight([0, *rises.values()]))
        for row, rise in enumerate(rises.values()):
            chart.bar((0, rise), (-row - 0.22, -row + 0.22), OUR_LINE.colour)
        charts.append(chart)
    caption = (
        "How much the first day's error rises when one group of inputs is shuffled among the forecasts. Groups that "
        "say the same thing cover for each other."
    )
    if settings.features.anomalies:
        caption += (
            " The hour and the season count for little here, since the forecast starts from the usual daily and "
            "yearly cycles, which are not shuffled."
        )
    return Section("Which inputs matter", caption, charts)


def _learning_curves(evaluation: Evaluation) -> Iterator[Section]:
    if not evaluation.logs:
        return
    # Each array is (network, epoch), and NaN after a network has stopped.
    training = pd.DataFrame([log.training_error for log in evaluation.logs])
    held_out = pd.DataFrame([log.held_out_error for log in evaluation.logs]).reindex(columns=training.columns)
    curves = [training.to_numpy(float), held_out.to_numpy(float)]
    legend = [("training", Style("blue", 2)), ("held out", Style("amber", 2, dashes=(5, 4)))]
    epochs = np.arange(training.shape[1])
    # An untrained network's loss can dwarf the rest, so in a long run it does not set the scale.
    first_in_scale = 1 if len(epochs) > 20 else 0
    x = Axis.stepped(0, epochs[-1], (1, 2, 5, 10, 20, 50, 100, 200, 500))
    chart = Chart("Loss, by epoch", x, Axis.tight([losses[:, first_in_scale:] for losses in curves]))
    for losses, (_, style) in zip(curves, legend, strict=True):
        chart.area(epochs, np.fmin.reduce(losses), np.fmax.reduce(losses), style.colour)
        chart.line(epochs, scores.mean(losses), style)
    caption = (
        "The networks' mean loss, and its range, on the patterns that they learnt from and on ones held out. A "
        "held-out curve that turns upwards means overfitting: use fewer epochs, a smaller network or more data."
    )
    yield Section("Learning curves", caption, [chart], legend, wide=True)
