"""A guided forecast: the runs are screened, corrected for the station, and weighed against history.

Nothing need be trained beforehand. Each forecast learns from a window of the record that ends at its issue time, so its
cost does not grow with the record. Issue times in one epoch share the window's start, so a hindcast shares the work and
still equals the single forecasts.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.features.guidance import Window
from weatherbp.guidance.runs import Guidance, step_numbers
from weatherbp.models.forecast import FIELDS_BY_COLUMN, Forecast, bounded
from weatherbp.models.model import GuidanceFit, StationBias
from weatherbp.postprocess import blending, direction, mos, rain, screening
from weatherbp.postprocess.bias import SCALES
from weatherbp.postprocess.learning import Replay
from weatherbp.postprocess.mos import Band
from weatherbp.postprocess.scenarios import extended_shape
from weatherbp.variables import CLOUD, DAY, MAXIMUM, MINIMUM, RAIN, VARIABLES, WIND_DIRECTION

# A window starts MEMORY steps before its epoch, so it holds 45 to 60 days of hours. On the archives in
# docs/guidance.md, the whole record in its place gains under 0.5%.
EPOCH = 360
MEMORY = 1080
DAILY_MEMORY = 2520  # Seven years, in which to learn the seasons.
FITTED_STEPS = 8766  # Training remembers the last year of hours that has runs.
# What training remembers is used where it rests on this many times the window's days. With fewer, it would mostly
# count the same days twice.
REMEMBERED_FACTOR = 1.5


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
    history = _lengthened(history, leads or len(history.leads))
    if guidance is None:
        return history
    offered = [*guidance.runs] if leads else history.columns
    parts = []
    for issues, replay in _replays(history, table, guidance):
        parts.append(_guided(history[issues], replay, offered, fit, wet_from))
    forecast = Forecast.join(parts)
    shape = extended_shape(history, forecast, wet_from)
    if not leads:
        return replace(forecast, shape=shape, from_guidance=())
    return _without_blanks(replace(forecast, shape=shape, from_guidance=parts[-1].from_guidance))


def fit(history: Forecast, guided: Forecast, table: pd.DataFrame, guidance: Guidance) -> GuidanceFit:
    """What a model keeps of a record, from its held-out forecasts without guidance and with it."""
    assert guided.guidance is not None
    step = int(history.step.total_seconds())
    covered = history.rows[~np.isnan(guided.guidance).all((1, 2))]
    stop = covered[-1] + len(history.leads) if len(covered) else len(table)
    part = table.iloc[max(stop - FITTED_STEPS, 0) : stop]
    window = Window(part, step_numbers(part.index, step), screening.screen(guidance, part, step, 0, {}), step)
    variables = [column for column in _with_quantiles(window) if column in table]
    biases = mos.station_biases(Replay(window, np.array([1]), 1), variables) if variables else {}
    return GuidanceFit(guidance.origin, biases, blending.fit_shares(history, guided, table))


def lookback(step: int) -> int:
    """The seconds of a record with this step on which a guided forecast can depend."""
    return (_memory(step) + EPOCH) * step + screening.MEMORY_DAYS * DAY


def _memory(step: int) -> int:
    return MEMORY if step < DAY else DAILY_MEMORY


def _replays(history: Forecast, table: pd.DataFrame, guidance: Guidance) -> Iterator[tuple[np.ndarray, Replay]]:
    """For each epoch, its issue times' places in `history`, and its window."""
    step = int(history.step.total_seconds())
    steps = step_numbers(table.index, step)
    rows = history.rows
    epochs = steps[rows] // EPOCH
    starts = np.maximum(epochs * EPOCH - _memory(step) - steps[0], 0)
    runs = screening.screen(guidance, table.iloc[: rows[-1] + 1], step, starts[0], {})
    for epoch in np.unique(epochs):
        issues = np.flatnonzero(epochs == epoch)
        span = slice(starts[issues[0]], rows[issues[-1]] + 1)
        window = Window(table.iloc[span], steps[span], runs, step)
        yield issues, Replay(window, rows[issues] - span.start + 1, len(history.leads))


def _guided(
    history: Forecast, replay: Replay, offered: list[str], fit: GuidanceFit | None, wet_from: float
) -> Forecast:
    """One epoch's forecasts, with the runs of the `offered` columns. The shape of errors is still that of `history`."""
    runs = replay.window.runs
    offered = [column for column in offered if column in runs]
    forecast = _with_variables(history, replay, offered, fit)
    if RAIN in offered:
        forecast = blending.with_rain(forecast, rain.correct(replay, wet_from), _has_sensor(replay, RAIN))
    if WIND_DIRECTION in offered:
        guided, usual = direction.correct(replay)
        guided = blending.first_known(guided, blending.first_known(history.direction, usual))
        run = replay.wanted.found(WIND_DIRECTION).value
        forecast = replace(forecast, direction=np.where(_has_sensor(replay, WIND_DIRECTION), guided, run))
    if CLOUD in offered:
        forecast = replace(forecast, cloud=replay.wanted.found(CLOUD).value.clip(*VARIABLES[CLOUD].bounds))
    unobserved = [column for column in forecast.columns if column in offered and not _has_sensor(replay, column)[-1]]
    rejected = screening.passed_over(runs, replay.window.steps[replay.wanted.origins], history.leads)
    return replace(forecast, from_guidance=tuple(unobserved), run_rejected=rejected)


def _with_variables(history: Forecast, replay: Replay, offered: list[str], fit: GuidanceFit | None) -> Forecast:
    """`history` with the `offered` variables that have quantiles corrected, or added in the table's order."""
    guided = [column for column in _with_quantiles(replay.window) if column in offered]
    corrected = mos.correct(replay, guided, _remembered(fit, replay.window)) if guided else {}
    variables = history.variables
    if set(guided) - set(variables):
        variables = [column for column in dict.fromkeys([*VARIABLES, *variables]) if column in {*guided, *variables}]

    bands = np.full((3, *history.median.shape[:2], len(variables)), np.nan, history.median.dtype)
    bands[..., [variables.index(column) for column in history.variables]] = history.median, history.below, history.above
    raw = np.full(bands.shape[1:], np.nan, np.float32)
    for variable, (band, climatology) in corrected.items():
        index = variables.index(variable)
        extra = fit.shares.get(variable) if fit else None
        own = Band(*bands[..., index])
        bands[..., index] = blending.blend(band, own, climatology, _has_sensor(replay, variable), extra)
        raw[..., index] = replay.wanted.found(variable).value
    median, below, above = bands
    return replace(
        history, variables=variables, median=bounded(median, variables), below=below, above=above, guidance=raw
    )


def _with_quantiles(window: Window) -> list[str]:
    """The variables of the runs that are forecast with quantiles. Only a day has extremes."""
    is_daily = window.hours >= 24
    return [column for column in SCALES if column in window.runs and (is_daily or column not in (MINIMUM, MAXIMUM))]


def _remembered(fit: GuidanceFit | None, window: Window) -> dict[str, StationBias]:
    """The biases from training that rest on clearly more days than the window had when its epoch began."""
    earlier = window.steps < window.steps[-1] // EPOCH * EPOCH
    remembered = {}
    for variable, bias in (fit.biases if fit else {}).items():
        if variable in window.runs:
            verified = ~np.isnan(window.observed(variable) + window.latest(variable))
            if bias.days > REMEMBERED_FACTOR * verified[earlier].sum() / window.period:
                remembered[variable] = bias
    return remembered


def _has_sensor(replay: Replay, variable: str) -> np.ndarray:
    """Whether the window has a reading by each issue time, as (issue, 1)."""
    return np.cumsum(~np.isnan(replay.window.observed(variable)))[replay.wanted.origins, None] > 0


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
    return replace(longer, shape=extended_shape(history, longer, wet_from=0))


def _without_blanks(forecast: Forecast) -> Forecast:
    """`forecast` without whatever it has no value of."""
    values = {column: getattr(forecast, fields[0]) for column, fields in FIELDS_BY_COLUMN.items()}
    values |= zip(forecast.variables, np.moveaxis(forecast.median, 2, 0), strict=True)
    return forecast.without([column for column in forecast.columns if np.isnan(values[column]).all()])
