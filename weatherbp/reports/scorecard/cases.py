"""The sections that show single forecasts beside what was observed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weatherbp.reports.charts import Axis, Chart, Style
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.drawing import IDEAL_LINE, OUR_LINE
from weatherbp.reports.scorecard.section import LANDSCAPE, SQUARE, Legend, Section
from weatherbp.reports.scorecard.tables import ScoredVariable, band_name, verdict_lead
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS, MatchedPairs

OBSERVED_LINE = Style("ink")
SERIES_LINE = OUR_LINE._replace(width=1.8)
BAND = Style("blue", 10, opacity=0.16)  # The width is that of its entry in a legend.
POINT = Style("blue", 3, opacity=0.55)
EXAMPLE_FORECASTS = 5  # This many fit across the page with their daily cycles still legible.
SERIES_STEPS = 120  # This many fit across a printed page with each one's error still legible.
FEW_POINTS = 300  # So few are drawn larger, or they would be faint in print.
MOST_SCATTERED = 2000  # More points would only cover one another.


def case_sections(
    evaluation: Evaluation, record: Record, variables: list[ScoredVariable], words: Phrases
) -> Iterator[Section]:
    """A direction is left out, since 359° and 1° would lie at opposite ends of an axis."""
    pairs = evaluation.pairs
    variables = [variable for variable in variables if not pairs.circular[variable.index]]
    if len(pairs.lead_hours) > 1:
        yield _examples(pairs, record, variables, words)
    # A forecast of one step has no course of its own to show, and daily ones are mostly read for tomorrow.
    at_lead = [one for one in variables if np.isfinite(evaluation.tomorrow.observed[:, 0, one.index]).sum() > 1]
    if at_lead and (len(pairs.lead_hours) == 1 or not pairs.hourly):
        yield _series(evaluation.tomorrow, record, at_lead, words)
    yield _scatter(evaluation.tomorrow, at_lead, words)


def _stretch(
    pairs: MatchedPairs, record: Record, rows: np.ndarray, words: Phrases
) -> tuple[Axis, np.ndarray, dict[str, str]]:
    """For these rows of the record: an axis of dates, the readings (row, variable), and the first and last date."""
    times: pd.DatetimeIndex = record.table.index[rows]
    midnights = np.flatnonzero(np.diff(times.date)) + 1
    labelled = midnights[len(midnights) // 10 :: len(midnights) // 5 + 1]  # at most five, evenly spread
    months = words.phrases["months"]
    ticks = [(rows[i], words("day_month", day=times[i].day, month=months[times[i].month - 1])) for i in labelled]
    readings = record.table.iloc[rows].reindex(columns=pairs.variables).to_numpy()
    return Axis(rows[0], rows[-1], ticks), readings, {"first": words.date(times[0]), "last": words.date(times[-1])}


def _legend(pairs: MatchedPairs, variables: list[ScoredVariable], line: Style, words: Phrases) -> Legend:
    legend = [(words("observed"), OBSERVED_LINE), (words("forecast"), line)]
    if pairs.band and any(variable.has_band for variable in variables):
        legend.append((band_name(pairs, words), BAND))
    return legend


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


def _examples(pairs: MatchedPairs, record: Record, variables: list[ScoredVariable], words: Phrases) -> Section:
    horizon = len(pairs.lead_hours)
    cases = _example_cases(pairs)
    issue_rows = pairs.rows[cases]
    rows = np.arange(max(issue_rows[0] - horizon // 6, 0), min(issue_rows[-1] + horizon + 1, len(record.table)))
    x, readings, dates = _stretch(pairs, record, rows, words)
    charts = {}
    for variable in variables:
        observed = variable.readings(readings)
        medians = variable.readings(pairs.forecasts[OURS][cases])
        band = [variable.readings(pairs.quantiles[level][cases]) for level in pairs.band or () if variable.has_band]
        y = Axis.tight([observed, medians, *band])
        chart = Chart(variable.name, x, y, height=136, x_label=words("dates", **dates), y_label=variable.unit.symbol)
        chart.line(rows, observed, OBSERVED_LINE)
        for number, row in enumerate(issue_rows):
            ahead = row + np.arange(horizon + 1)
            start = observed[row - rows[0]]
            if band:
                low, high = (np.append(start, end[number]) for end in band)
                chart.area(ahead, low, high, BAND.colour, BAND.opacity)
            chart.line(ahead, np.append(start, medians[number]), OUR_LINE)
            issued = record.table.index[row]
            chart.dot(
                row, start, 3.5, "paper", Style("blue", 2), words("issued", time=f"{words.date(issued)} {issued:%H:%M}")
            )
        charts[f"examples-{variable.column}"] = chart
    caption = words("examples_caption", lead=words.lead(pairs.lead_hours[-1], pairs.hourly), **dates)
    legend = _legend(pairs, variables, OUR_LINE, words)
    return Section(words("examples_title"), caption, charts, legend, wide=True, print_size=LANDSCAPE)


def _series(pairs: MatchedPairs, record: Record, variables: list[ScoredVariable], words: Phrases) -> Section:
    """The last stretch of forecasts at one lead, each at the time that it is for."""
    lead = pairs.tomorrow
    scored = np.flatnonzero(np.isfinite(pairs.observed[:, lead]).any(axis=1))
    cases = scored[pairs.rows[scored] > pairs.rows[scored[-1]] - SERIES_STEPS]
    cases = cases[np.unique(pairs.rows[cases], return_index=True)[1]]  # Of a day's forecasts, the first is drawn.
    valid = pairs.rows[cases] + round(pd.Timedelta(hours=pairs.lead_hours[lead]) / pairs.step)
    rows = np.arange(valid[0] - 1, valid[-1] + 1)
    x, readings, dates = _stretch(pairs, record, rows, words)
    # Where only every few steps were forecast, the line joins them. It breaks at a longer gap.
    spacing = np.diff(valid, append=valid[-1] + 1)  # The last is added so that a lone forecast has one too.
    gaps = np.flatnonzero(spacing > 2 * np.median(spacing)) + 1

    def broken(values: np.ndarray) -> np.ndarray:
        return np.insert(values.astype(float), gaps, np.nan)

    charts = {}
    for variable in variables:
        observed = variable.readings(readings)
        forecast = variable.readings(pairs.forecasts[OURS][cases, lead])
        levels = pairs.band or () if variable.has_band else ()
        band = [variable.readings(pairs.quantiles[level][cases, lead]) for level in levels]
        y = Axis.tight([observed, forecast, *band])
        chart = Chart(variable.name, x, y, x_label=words("dates", **dates), y_label=variable.unit.symbol)
        if band:
            chart.area(broken(valid), broken(band[0]), broken(band[1]), BAND.colour, BAND.opacity)
        chart.line(rows, observed, OBSERVED_LINE)
        chart.line(broken(valid), broken(forecast), SERIES_LINE)
        charts[f"series-{variable.column}"] = chart
    title = words("series_title", lead=verdict_lead(pairs, words))
    legend = _legend(pairs, variables, SERIES_LINE, words)
    return Section(title, words("series_caption"), charts, legend, wide=True, print_size=LANDSCAPE)


def _scatter(pairs: MatchedPairs, variables: list[ScoredVariable], words: Phrases) -> Section:
    charts = {}
    for variable in variables:
        observed = variable.readings(pairs.observed[:, pairs.tomorrow])
        forecast = variable.readings(pairs.forecasts[OURS][:, pairs.tomorrow])
        scored = np.flatnonzero(np.isfinite(observed))
        shown = np.random.default_rng(0).permutation(scored)[:MOST_SCATTERED]
        axis = Axis.tight([observed[shown], forecast[shown]], most_steps=6)
        counts = {"shown": words.number(len(shown), ","), "scored": words.number(len(scored), ",")}
        chart = Chart(
            variable.name,
            axis,
            axis,
            words("all_points" if len(shown) == len(scored) else "some_points", **counts),
            height=220,
        )
        chart.x_label = variable.with_unit(words("observed_axis"))
        chart.y_label = variable.with_unit(words("forecast_axis"))
        chart.scatter(observed[shown], forecast[shown], POINT if len(shown) > FEW_POINTS else POINT._replace(width=5))
        chart.line([axis.low, axis.high], [axis.low, axis.high], IDEAL_LINE)
        charts[f"scatter-{variable.column}"] = chart
    title = words("scatter_title", lead=verdict_lead(pairs, words))
    return Section(title, words("scatter_caption"), charts, [(words("perfect"), IDEAL_LINE)], print_size=SQUARE)
