"""The sections of the report that are drawn: what each shows, and how to read it."""

import calendar
from collections.abc import Iterator

import numpy as np

from weatherbp.reports.scorecard.charts import Axis, Chart, Ranking, Section
from weatherbp.reports.scorecard.measures import Measure, lead
from weatherbp.reports.scorecard.probabilities import reliability_sections
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.text import percent
from weatherbp.verification import scores
from weatherbp.verification.evaluation import Evaluation, error_by
from weatherbp.verification.pairs import OURS, MatchedPairs

STRETCH_FORECASTS = 5
MONTHS = "JFMAMJJASOND"
_IDEAS = {
    "climatology": "Climatology is the usual value for the date and hour.",
    "persistence": "Persistence assumes that nothing changes.",
    "yesterday": "Yesterday repeats the last 24 hours.",
    "trend": "Trend lets the recent change go on, fading.",
    "analog": "Analog is what followed similar situations.",
    "linear": "Linear is a regression on the station's recent history.",
    "guidance": "Guidance is the numerical model's own run, uncorrected, and only where there was one.",
}


def sections(evaluation: Evaluation, record: Record, shown: list[Measure], settings: Settings) -> list[Section]:
    """Those that the evaluation has figures for."""
    found = [
        *_errors(evaluation, shown),
        *_q2(evaluation, shown),
        *_skill(evaluation, shown),
        _stretch(evaluation.pairs, record, shown),
        *_intervals(evaluation, shown),
        *reliability_sections(evaluation),
        *_calendar(evaluation, shown),
        *_importance(evaluation, shown, settings),
        *_learning(evaluation),
    ]
    return [section for section in found if section.figures]


def _lead_chart(pairs: MatchedPairs, title: str, y: Axis) -> tuple[Chart, np.ndarray]:
    leads = pairs.lead_hours / (1 if pairs.hourly else 24)
    strides, suffix = ((1, 2, 3, 6, 12, 24, 48, 120, 240), " h") if pairs.hourly else ((1, 2, 7, 14, 28), " d")
    start = 0 if pairs.hourly or len(leads) == 1 else leads[0]
    return Chart(title, Axis.every(start, leads[-1], strides, suffix), y), leads


def _by_method(pairs: MatchedPairs, title: str, y: Axis, series: dict[str, np.ndarray]) -> Chart:
    chart, leads = _lead_chart(pairs, title, y)
    for method, values in reversed(series.items()):
        chart.line(method, leads, values)
    return chart


def _errors(evaluation: Evaluation, shown: list[Measure]) -> Iterator[Section]:
    charts = []
    for measure in shown:
        series = {method: measure.errors(evaluation.pooled("mae", method)) for method in evaluation.scores}
        ceiling = 1.6 * np.fmax.reduce(np.fmax(series[OURS], series["climatology"]))
        y = Axis.around([0, *(np.minimum(values, ceiling) for values in series.values())])
        charts.append(_by_method(evaluation.pairs, measure.title, y, series))
    caption = "The mean absolute error, by how far ahead the forecast looks. Lower is better. "
    caption += " ".join(_IDEAS[method] for method in evaluation.scores if method in _IDEAS)
    yield Section("Error by lead", caption, charts, {method: method for method in evaluation.scores})


def _q2(evaluation: Evaluation, shown: list[Measure]) -> Iterator[Section]:
    charts = []
    for measure in shown:
        series = {method: evaluation.pooled("q2", method)[:, measure.index] for method in evaluation.scores}
        floor = 1 - 2 * (1 - np.fmin.reduce(np.fmin(series[OURS], series["climatology"])))
        y = Axis.around([1, *(np.maximum(values, floor) for values in series.values())])
        charts.append(_by_method(evaluation.pairs, measure.name, y, series))
    caption = (
        "The share of the variation that the forecast explains; 1 is perfect. The seasons alone earn a high Q², so "
        "what counts is the distance above climatology."
    )
    yield Section("Q² by lead", caption, charts, {method: method for method in evaluation.scores})


def _skill(evaluation: Evaluation, shown: list[Measure]) -> Iterator[Section]:
    if not (interval := evaluation.skill_by_lead):
        return
    charts, rankings = [], []
    for measure in shown:
        value, low, high = (part[:, measure.index] for part in (interval.value, interval.low, interval.high))
        chart, leads = _lead_chart(evaluation.pairs, measure.name, Axis.around([0, value, low, high], shares=True))
        chart.band(OURS, leads, low, high)
        chart.level(0)
        chart.line(OURS, leads, value)
        charts.append(chart)

        gains = {
            method: np.array([gain.low, gain.high, gain.value])[:, measure.index]
            for method, gain in evaluation.skill.items()
            if np.isfinite(gain.value[measure.index])
        }
        axis = Axis.around([0, *gains.values()], shares=True)
        rows = [
            (method, percent(gain[2], "+", 1), _margin(gain), *axis.place(np.where(np.isnan(gain), gain[2], gain)))
            for method, gain in sorted(gains.items(), key=lambda item: -item[1][2])
        ]
        rankings.append(Ranking(measure.name, axis, rows))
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
    yield Section("Skill against every reference", caption, rankings)


def _margin(gain: np.ndarray) -> str:
    return "" if np.isnan(gain[0]) else f"±{50 * (gain[1] - gain[0]):.1f}"


def _stretch(pairs: MatchedPairs, record: Record, shown: list[Measure]) -> Section:
    """The latest forecasts that follow one another without overlap, whatever their errors."""
    horizon, table = len(pairs.lead_hours), record.table
    seen = (~np.isnan(pairs.observed)).mean((1, 2))
    usable = np.flatnonzero(seen >= 0.9 * seen.max())
    chosen = [usable[-1]]
    earliest = pairs.rows[chosen[0]] - (STRETCH_FORECASTS - 0.3) * horizon
    while (before := np.searchsorted(pairs.rows[usable], pairs.rows[chosen[0]] - horizon, "right")) and (
        pairs.rows[usable[before - 1]] >= earliest
    ):
        chosen.insert(0, usable[before - 1])
    rows = np.arange(
        max(pairs.rows[chosen[0]] - horizon // 6, 0), min(pairs.rows[chosen[-1]] + horizon + 1, len(table))
    )
    times, readings = table.index[rows], table.iloc[rows].reindex(columns=pairs.variables).to_numpy()
    midnights = np.flatnonzero(np.diff(times.day)) + 1
    midnights = midnights[len(midnights) // 10 :: len(midnights) // 5 + 1]
    x = Axis(rows[0], rows[-1], [(rows[i], f"{times[i].day} {calendar.month_abbr[times[i].month]}") for i in midnights])

    charts = []
    for measure in shown:
        observed, median = measure.readings(readings), measure.readings(pairs.medians[OURS][chosen])
        bounds = [measure.readings(pairs.quantiles[level][chosen]) for level in pairs.band or ()]
        chart = Chart(measure.title, x, Axis.hugging([observed, median, *bounds]))
        chart.line("observed", rows, observed)
        for number, row in enumerate(pairs.rows[chosen]):
            ahead, start = row + np.arange(horizon + 1), observed[row - rows[0]]
            chart.line(OURS, ahead, np.r_[start, median[number]])
            if bounds:
                chart.band(OURS, ahead, np.r_[start, bounds[0][number]], np.r_[start, bounds[1][number]])
            chart.dot("issue", row, start, 3.5, f"Issued {table.index[row]:%Y-%m-%d %H:%M}")
        charts.append(chart)
    legend = {"observed": "observed", OURS: "forecast"}
    legend |= {"shade": f"{percent(pairs.band[1] - pairs.band[0])} band"} if pairs.band else {}
    caption = (
        f"The last forecasts that were scored, from {times[0]:%Y-%m-%d} to {times[-1]:%Y-%m-%d}. Each starts at a dot "
        f"and runs {lead(pairs.lead_hours[-1], pairs.hourly)} ahead with no further readings."
    )
    return Section("Forecasts and what happened", caption, charts, legend, wide=True)


def _intervals(evaluation: Evaluation, shown: list[Measure]) -> Iterator[Section]:
    pairs = evaluation.pairs
    if pairs.band:
        promised, held, charts = pairs.band[1] - pairs.band[0], evaluation.pooled("coverage"), []
        y = Axis.around([held, max(promised - 0.2, 0), min(promised + 0.2, 1)], shares=True)
        for measure in shown:
            chart = _by_method(pairs, measure.name, y, {OURS: held[:, measure.index]})
            chart.level(promised)
            chart.note = f"{percent(evaluation.overall('coverage')[0, measure.index])} overall"
            charts.append(chart)
        caption = (
            f"How often the observation fell inside the band. It should be {percent(promised)}: below that the band "
            "is too narrow, and above it too wide."
        )
        if evaluation.command == "train":
            caption += " The band was set on these same errors, so crossval is the fairer test."
        yield Section("Does the band hold?", caption, charts, {OURS: "held", "target": "promised"})
    if pairs.quantiles:
        losses = [measure.errors(evaluation.pooled("pinball")) for measure in shown]
        charts = [
            _by_method(pairs, measure.title, Axis.around([0, loss]), {OURS: loss})
            for measure, loss in zip(shown, losses, strict=True)
        ]
        caption = "One score for the quantiles, which is lowest when the band is both narrow and right."
        yield Section("Pinball loss by lead", caption, charts)


def _calendar(evaluation: Evaluation, shown: list[Measure]) -> Iterator[Section]:
    pairs, methods = evaluation.pairs, ("climatology", OURS)
    first_day = pairs.lead_hours[: pairs.tomorrow + 1]
    hours = (pairs.issued.hour.to_numpy()[:, None] + first_day).astype(int) % 24
    months = np.broadcast_to(pairs.issued.month.to_numpy()[:, None] - 1, hours.shape)
    views = {
        "hour of the day": (hours, 24, Axis(0, 24, [(hour, f"{hour:02}:00") for hour in (0, 6, 12, 18)])),
        "season": (months, 12, Axis(-0.5, 11.5, list(enumerate(MONTHS)))),
    }
    for name, (labels, count, x) in views.items():
        present = np.flatnonzero(np.bincount(labels.ravel()))
        if len(present) < 2:
            continue
        at = present if count == 24 else np.arange(count)
        errors, charts = {method: error_by(pairs, labels, count, method)[at] for method in methods}, []
        for measure in shown:
            chart = Chart(measure.title, x, Axis.around([0, *map(measure.errors, errors.values())]))
            for method in methods:
                chart.line(method, at, measure.errors(errors[method]))
            charts.append(chart)
        split_by = "the station's time that was forecast" if count == 24 else "the month of issue"
        caption = f"The mean absolute error up to {lead(first_day[-1], pairs.hourly)} ahead, by {split_by}."
        yield Section(f"Error by {name}", caption, charts, {method: method for method in reversed(methods)})


def _importance(evaluation: Evaluation, shown: list[Measure], settings: Settings) -> Iterator[Section]:
    rankings = []
    for measure in (measure for measure in shown if measure.column in evaluation.importance):
        rises = evaluation.importance[measure.column]
        axis = Axis.around([0, *rises.values()], shares=True)
        rows = [
            (group, percent(rise, "+", 1), "", axis.place(min(rise, 0)), axis.place(max(rise, 0)), None)
            for group, rise in rises.items()
        ]
        rankings.append(Ranking(f"For {measure.label}", axis, rows))
    caption = (
        "How much the first day's error rises when one group of inputs is shuffled among the forecasts. Groups that "
        "say the same thing cover for each other."
    )
    if settings.features.anomalies:
        caption += (
            " The hour and the season count for little here, since the forecast starts from the usual daily and "
            "yearly cycles, which are not shuffled."
        )
    yield Section("Which inputs matter", caption, rankings)


def _learning(evaluation: Evaluation) -> Iterator[Section]:
    if not (logs := evaluation.logs):
        return
    curves = {"training": [log.training_error for log in logs], "held-out": [log.held_out_error for log in logs]}
    epochs = np.arange(max(map(len, curves["training"])))
    padded = {
        style: np.array(
            [np.pad(np.array(one, float), (0, len(epochs) - len(one)), constant_values=np.nan) for one in each]
        )
        for style, each in curves.items()
    }
    # An untrained network's error can dwarf the rest, so it does not set the scale.
    y = Axis.hugging([errors[:, int(len(epochs) > 20) :] for errors in padded.values()])
    chart = Chart("Loss, by epoch", Axis.every(0, epochs[-1], (1, 2, 5, 10, 20, 50, 100, 200, 500)), y)
    for style, errors in padded.items():
        chart.band(style, epochs, np.fmin.reduce(errors), np.fmax.reduce(errors))
        chart.line(style, epochs, scores.mean(errors))
    caption = (
        "The networks' mean loss, and its range, on the patterns that they learnt from and on ones held out. A "
        "held-out curve that turns upwards means overfitting: use fewer epochs, a smaller network or more data."
    )
    yield Section("Learning curves", caption, [chart], {"training": "training", "held-out": "held out"}, wide=True)
