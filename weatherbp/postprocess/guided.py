"""A guided forecast: the runs, corrected for the station, weighed against the forecast from history.

Nothing is trained beforehand. Each forecast learns from a window of the record that ends at its issue time, so its cost
does not grow with the record. Issue times in one epoch share the window's start, so a hindcast shares the work and
still equals the single forecasts.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.features.guidance import Window
from weatherbp.features.history import values_at
from weatherbp.guidance.runs import Guidance, step_numbers
from weatherbp.models.forecast import FIELDS_BY_COLUMN, Forecast, bounded
from weatherbp.models.model import GuidanceFit, StationBias
from weatherbp.models.spread import shrinkage
from weatherbp.postprocess import direction, mos, rain, screening
from weatherbp.postprocess.bias import SCALES
from weatherbp.postprocess.crossfit import smoothed
from weatherbp.postprocess.learning import Replay
from weatherbp.postprocess.mos import Band
from weatherbp.postprocess.scenarios import extended_shape
from weatherbp.variables import CLOUD, DAY, MAXIMUM, MINIMUM, RAIN, VARIABLES, WIND_DIRECTION

# A window starts MEMORY steps before its epoch, so it holds 45 to 60 days of hours. On the archives in
# docs/guidance.md, the whole record in its place gains under 0.5%.
MEMORY = 1080
DAILY_MEMORY = 2520  # Seven years, in which to learn the seasons.
EPOCH = 360
REMEMBERED_FACTOR = 1.5
FITTED_STEPS = 8766  # Training remembers the last year of hours that has runs.
# History has HISTORY_SHARE of the median where its interval is as wide as the guided one, and SHARE_SLOPE less for each
# factor of e by which it is wider. A recent climatology, which the correction has used already, starts from no share.
HISTORY_SHARE = 0.3
SHARE_SLOPE = 0.8
FIT_PRIOR_DAYS = 100  # What that share counts for, against the one that a station's training bears out.
# History's share of the rain is the first at the issue time, and nears the second within RAIN_HOURS.
RAIN_SHARES = (0.5, 0.15)
RAIN_HOURS = 6


def correct(
    history: Forecast,
    table: pd.DataFrame,
    guidance: Guidance | None,
    fit: GuidanceFit | None,
    wet_from: float,
    leads: int | None = None,
) -> Forecast:
    """`history` with the runs that were available at each issue time, and were believed.

    With `leads`, the forecast reaches that far, and gains every variable that the runs have.
    """
    whole = leads is not None
    history = _lengthened(history, leads or len(history.leads))
    if guidance is None:
        return history
    parts = [
        _guided(history[issues], replay, fit, wet_from, whole) for issues, replay in _replays(history, table, guidance)
    ]
    forecast = Forecast.join(parts)
    step = int(history.step.total_seconds())
    sensors = table.iloc[
        _window_start(step_numbers(table.index, step), history.rows[-1], step) : history.rows[-1] + 1
    ].count()
    sensors[CLOUD] = sensors.get(CLOUD, 0) if CLOUD in forecast.variables else 0
    unobserved = [column for column in forecast.columns if column in guidance.runs and not sensors.get(column, 0)]
    forecast = replace(
        forecast,
        shape=extended_shape(history, forecast, wet_from),
        from_guidance=tuple(unobserved) if whole else (),
    )
    return _without_blanks(forecast) if whole else forecast


def fit(held_out: Forecast, guided: Forecast, table: pd.DataFrame, guidance: Guidance) -> GuidanceFit:
    """What a model keeps of a record, from its held-out forecasts without guidance and with it."""
    assert guided.guidance is not None
    step = int(held_out.step.total_seconds())
    covered = held_out.rows[~np.isnan(guided.guidance).all((1, 2))]
    stop = covered[-1] + len(held_out.leads) if len(covered) else len(table)
    table_part = table.iloc[max(stop - FITTED_STEPS, 0) : stop]
    runs = screening.screen(guidance, table_part, step, 0, {})
    window = Window(table_part, step_numbers(table_part.index, step), runs, step)
    variables = [column for column in _correctable(window) if column in table]
    biases = mos.station_biases(Replay(window, np.array([1]), 1), variables) if variables else {}
    return GuidanceFit(guidance.origin, biases, _shares(held_out, guided, table))


def _correctable(window: Window) -> list[str]:
    """The variables of the runs that have quantiles. Only a day has extremes."""
    is_daily = window.hours >= 24
    return [column for column in SCALES if column in window.runs and (is_daily or column not in (MINIMUM, MAXIMUM))]


def _shares(held_out: Forecast, guided: Forecast, table: pd.DataFrame) -> dict[str, np.ndarray]:
    """By variable and lead, how much further the `guided` forecasts should have moved towards those from history."""
    assert guided.guidance is not None
    observed = values_at(table[held_out.variables].to_numpy(), held_out.rows, held_out.leads)
    steps = np.linspace(-0.3, 0.5, 17)
    period = max(pd.Timedelta(days=1) // held_out.step, 1)
    shares = {}
    for index, variable in enumerate(held_out.variables):
        cells = ~np.isnan(observed[..., index] + guided.guidance[..., index])
        errors = np.where(cells, observed[..., index] - guided.median[..., index], 0)
        towards = np.where(cells, held_out.median[..., index] - guided.median[..., index], 0)
        losses = np.array([np.abs(errors - step * towards).sum(0) for step in steps])
        best = steps[(smoothed(losses, held_out.leads, 1) + 1e-9 * np.abs(steps[:, None])).argmin(0)]
        days = len(np.unique(held_out.rows[cells.any(1)] // period))
        shares[variable] = (shrinkage(days, FIT_PRIOR_DAYS) * best * cells.any(0)).astype(np.float32)
    return shares


def _window_start(steps: np.ndarray, row: int, step: int) -> int:
    memory = MEMORY if step < DAY else DAILY_MEMORY
    return max(int(steps[row] // EPOCH * EPOCH - memory - steps[0]), 0)


def _replays(history: Forecast, table: pd.DataFrame, guidance: Guidance) -> Iterator[tuple[np.ndarray, Replay]]:
    """For each epoch, its issue times' places in `history`, and its window."""
    step = int(history.step.total_seconds())
    steps = step_numbers(table.index, step)
    rows = history.rows
    runs = screening.screen(guidance, table.iloc[: rows[-1] + 1], step, _window_start(steps, rows[0], step), {})
    epochs = steps[rows] // EPOCH
    for epoch in np.unique(epochs):
        issues = np.flatnonzero(epochs == epoch)
        start = _window_start(steps, rows[issues[0]], step)
        stop = rows[issues[-1]] + 1
        window = Window(table.iloc[start:stop], steps[start:stop], runs, step)
        yield issues, Replay(window, rows[issues] - start + 1, len(history.leads))


def _guided(history: Forecast, replay: Replay, fit: GuidanceFit | None, wet_from: float, whole: bool) -> Forecast:
    """One epoch's forecasts, with the shape of errors still that of `history`."""
    window = replay.window
    runs = window.runs
    offered = [column for column in _correctable(window) if whole or column in history.variables]
    corrected = mos.correct(replay, offered, _remembered(fit, window)) if offered else {}
    variables = [column for column in VARIABLES if column in offered or column in history.variables]
    variables = (
        variables + [column for column in history.variables if column not in variables] if whole else history.variables
    )

    bands: list[Any] = []
    raw = np.full((*history.median.shape[:2], len(variables)), np.nan, np.float32)
    for index, variable in enumerate(variables):
        own = None
        if variable in history.variables:
            own = Band(
                *(
                    part[..., history.variables.index(variable)]
                    for part in (history.median, history.below, history.above)
                )
            )
        if variable in corrected:
            raw[..., index] = replay.wanted.found(variable).value
            extra = fit.shares.get(variable) if fit else None
            own = _blend(*corrected[variable], own, _has_reading(replay, variable), extra)
        bands.append(own)
    median, below, above = np.moveaxis(np.reshape(bands, (-1, 3, *raw.shape[:2])), 0, -1)
    rejected = screening.passed_over(runs, window.steps[replay.wanted.origins], history.leads)
    forecast = replace(
        history,
        variables=variables,
        median=bounded(median, variables),
        below=below,
        above=above,
        guidance=raw,
        run_rejected=rejected,
    )
    if RAIN in runs and (whole or history.rain is not None):
        forecast = _with_rain(forecast, replay, wet_from)
    if WIND_DIRECTION in runs and (whole or history.direction is not None):
        guided, usual = direction.correct(replay)
        run = replay.wanted.found(WIND_DIRECTION).value
        has_vane = _has_reading(replay, WIND_DIRECTION)
        fallback = _first_known(history.direction, usual)
        forecast = replace(forecast, direction=np.where(has_vane, _first_known(guided, fallback), run))
    if CLOUD in runs and whole:
        forecast = replace(forecast, cloud=replay.wanted.found(CLOUD).value.clip(0, 100))
    return forecast


def _remembered(fit: GuidanceFit | None, window: Window) -> dict[str, StationBias]:
    """The biases from training that rest on clearly more days than the window had when its epoch began.

    Any other would only count the same days twice.
    """
    earlier = window.steps < window.steps[-1] // EPOCH * EPOCH
    remembered = {}
    for variable, bias in (fit.biases if fit else {}).items():
        if variable in window.runs:
            verified = ~np.isnan(window.observed(variable) + window.latest(variable))
            if bias.days > REMEMBERED_FACTOR * verified[earlier].sum() / window.period:
                remembered[variable] = bias
    return remembered


def _has_reading(replay: Replay, variable: str) -> np.ndarray:
    """Whether the window has a reading by each issue time, as (issue, 1)."""
    return np.cumsum(~np.isnan(replay.window.observed(variable)))[replay.wanted.origins, None] > 0


def _blend(
    guided: Band, climatology: Band, history: Band | None, has_sensor: np.ndarray, extra: np.ndarray | None
) -> Band:
    """The guided forecast, weighed against history, or against `climatology` where there is no such forecast."""
    fallback = np.array(climatology)
    has_history = np.zeros(guided.median.shape, bool)
    if history:
        has_history = ~np.isnan(history.median)
        fallback = np.where(has_history, history, fallback)
    ratio = (fallback[1] + fallback[2] + 1e-6) / (guided.below + guided.above + 1e-6)
    share = (HISTORY_SHARE * has_history - SHARE_SLOPE * np.log(ratio)).clip(0, 1)
    if extra is not None:
        extra = np.append(extra, np.zeros(share.shape[1]))[: share.shape[1]]
        share = (share + has_history * (1 - share) * extra).clip(0, 1)
    share = np.nan_to_num(share) * has_sensor
    # The mean of two forecasts errs less than the worse one, so only a narrower interval takes its share.
    towards = np.nan_to_num(fallback - guided)
    towards[1:] *= ratio < 1
    has_run = ~np.isnan(guided.median)
    # With neither a sensor nor a run for any lead, nothing is known of the variable.
    fallback = np.where(has_sensor | has_history | has_run.any(1, keepdims=True), fallback, np.nan)
    return Band(*np.where(has_run, guided + share * towards, fallback))


def _with_rain(forecast: Forecast, replay: Replay, wet_from: float) -> Forecast:
    window = replay.window
    guided = rain.correct(replay, wet_from)
    has_gauge = _has_reading(replay, RAIN)
    has_run = ~np.isnan(guided.run)
    first, last = RAIN_SHARES
    share = np.where(has_run, last + (first - last) * np.exp(-forecast.lead_hours / RAIN_HOURS), 1) * has_gauge
    is_known = has_gauge | has_run.any(1, keepdims=True)

    def blended(ours: np.ndarray, theirs: np.ndarray | None) -> np.ndarray:
        return np.where(is_known, ours + share * (_first_known(theirs, ours) - ours), np.nan)

    day_chance = blended(guided.day_chance, forecast.rain)
    # Within the first day, each span holds the one before it.
    day_chance[:, : window.period] = np.maximum.accumulate(day_chance[:, : window.period], axis=1)
    return replace(
        forecast,
        rain=day_chance,
        rain_step_chance=np.minimum(blended(guided.step_chance, forecast.rain_step_chance), day_chance),
        rain_amount=blended(np.where(has_gauge | ~has_run, guided.amount, guided.run), forecast.rain_amount),
    )


def _first_known(values: np.ndarray | None, otherwise: np.ndarray) -> np.ndarray:
    return otherwise if values is None else np.where(np.isnan(values), otherwise, values)


def _lengthened(history: Forecast, leads: int) -> Forecast:
    """`history` up to so many leads. Beyond its own horizon, its last day repeats."""
    reach = len(history.leads)
    if leads <= reach:
        return history.up_to(leads)
    day = min(max(pd.Timedelta(days=1) // history.step, 1), reach)
    places = np.append(np.arange(reach), reach - day + np.arange(leads - reach) % day)
    arrays: dict[str, Any] = {
        name: part[:, places] for name, part in vars(history).items() if isinstance(part, np.ndarray) and part.ndim > 1
    }
    longer = replace(history, **arrays)
    return replace(longer, shape=extended_shape(history, longer, 0))


def _without_blanks(forecast: Forecast) -> Forecast:
    """`forecast` without whatever it has no value of."""
    values = dict(zip(forecast.variables, np.moveaxis(forecast.median, 2, 0), strict=True))
    values = {column: getattr(forecast, fields[0]) for column, fields in FIELDS_BY_COLUMN.items()} | values
    return forecast.without([column for column in forecast.columns if np.isnan(values[column]).all()])
