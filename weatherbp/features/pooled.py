"""Inputs that only a pooled model has, since it must tell from the last month what kind of station it serves."""

import numpy as np

from weatherbp.features.calendar import YEAR
from weatherbp.features.history import (
    History,
    differences,
    forward_filled,
    lagged,
    same_hour_sums,
    trailing_mean,
    trailing_mean_at,
)
from weatherbp.variables import DAY, RAIN, TRANSFORMS, WIND_DIRECTION, WIND_SPEED

OBLIQUITY = np.deg2rad(23.44)
EQUINOX_DAY = 78.6  # The days from the start of a mean year to the March equinox.


def wind_vector(history: History) -> np.ndarray:
    """The east and north components (time, 2) of the square root of the speed, with short gaps filled."""
    table = history.table
    speed = TRANSFORMS["sqrt"](table[WIND_SPEED].to_numpy())[:, None]
    angle = np.deg2rad(table[WIND_DIRECTION].to_numpy())
    vector = np.where(speed == 0, 0, speed * np.column_stack([np.sin(angle), np.cos(angle)]))
    return forward_filled(vector, history.spec.constants["covariate_fill_steps"])


def advection(history: History, rows: np.ndarray) -> np.ndarray:
    """What the present wind has lately meant at this station, and how it is turning, as (row, input).

    Each series' change over the hours after a wind, and its change since yesterday during one, are regressed on the
    wind's two components over the last weeks. The inputs are their predictions from the wind now.
    """
    spec = history.spec
    window = spec.days("cycle_days")
    span = int(spec.hours("advection_hours"))
    wind = wind_vector(history)
    usual = trailing_mean(wind, window // 5)  # A short mean keeps the regressions within the memory.
    smooth = trailing_mean(wind, int(spec.hours("advection_mean_hours")))
    anomaly = smooth - usual
    # The readings are differenced over a day, which takes out the daily cycle.
    departure = differences(history.observed, spec.period)
    change = differences(departure, span) if spec.period > 1 else departure

    parts = []
    for predictor, response in ((lagged(anomaly, span), change), (anomaly, departure)):
        east, north = predictor.T
        products = np.column_stack([east * east, east * north, north * north])
        moments = np.hstack([products, east[:, None] * response, north[:, None] * response])
        means = trailing_mean_at(moments, window - window // 5 - span, rows, least=spec.period)
        gram = means[:, [0, 1, 1, 2]].reshape(-1, 2, 2) + spec.constants["advection_penalty"] * np.eye(2)
        slopes = np.linalg.solve(np.where(np.isnan(gram), np.eye(2), gram), means[:, 3:].reshape(len(rows), 2, -1))
        for now in (anomaly[rows], (wind - usual)[rows]):
            parts.append(np.einsum("rc,rcs->rs", now, slopes) / history.day_spread[rows])

    for other in (usual, lagged(smooth, span), lagged(smooth, spec.period)):
        along = (smooth * other).sum(1)
        across = smooth[:, 0] * other[:, 1] - smooth[:, 1] * other[:, 0]
        parts.append(np.column_stack([along, across, np.hypot(*(smooth - other).T)])[rows])
    return np.hstack(parts)


def wet_spells(history: History, rows: np.ndarray) -> np.ndarray:
    """How often and how much it has rained, over spans from a step to the memory, and how long ago, as (row, input)."""
    spec = history.spec
    rain = history.table[RAIN].to_numpy()
    wet = np.where(np.isnan(rain), np.nan, rain > 0)
    spans = np.unique(np.minimum(spec.hours("wet_spell_hours"), spec.days("memory_days")))
    means = [trailing_mean_at(np.column_stack([wet, rain]), span, rows) for span in spans]
    position = np.arange(len(rain))
    since_wet = position - np.maximum.accumulate(np.where(wet == 1, position, -len(rain) - spec.memory))
    since_wet = np.where(np.isnan(means[-1][:, 0]), np.nan, np.minimum(since_wet[rows], spec.days("level_days")))
    return np.column_stack([*np.sqrt(np.clip(means, 0, None)), np.log1p(since_wet)])


def sun(history: History, rows: np.ndarray) -> np.ndarray:
    """The date, the latitude and the season there, as (row, input). All but the date are NaN without a latitude.

    The date alone tells the season too, since the readings mostly show the hemisphere. The last two inputs are the
    day's length and its sunshine at the top of the atmosphere (FAO-56, equations 21 and 25).
    """
    season = 2 * np.pi * (history.seconds[rows] - EQUINOX_DAY * DAY) / YEAR
    date = np.column_stack([np.sin(season), np.cos(season)])
    if history.spec.latitude is None:
        return np.column_stack([date, np.zeros(len(rows)), np.full((len(rows), 6), np.nan)])
    latitude = np.deg2rad(history.spec.latitude)
    declination = OBLIQUITY * np.sin(season)
    sunset = np.arccos(np.clip(-np.tan(latitude) * np.tan(declination), -1, 1))
    sunshine = sunset * np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.sin(sunset)
    place = np.tile([1, latitude, abs(latitude)], (len(rows), 1))
    return np.column_stack([date, place, latitude * date, sunset, sunshine])


def direction_bases(history: History, rows: np.ndarray) -> np.ndarray:
    """Vectors that the wind's direction might follow, as (row, basis, knot, 2).

    They are the direction now, its means over hours, a day and weeks, and its recent mean at each knot's hour.
    """
    spec = history.spec
    vector = wind_vector(history)
    unit = vector / np.maximum(np.hypot(*vector.T), 1e-6)[:, None]
    total, weight = same_hour_sums(
        np.nan_to_num(unit), ~np.isnan(unit), spec.constants["basis_decay"], spec.constants["cycle_days"], spec.period
    )
    same_hours = np.maximum(rows[:, None] - spec.steps_to_same_hour(spec.knots), 0)
    spans = (1, int(spec.hours("advection_hours", least=2)), max(spec.period, 4), spec.days("cycle_days"))
    bases = np.empty((len(rows), 5, len(spec.knots), 2), np.float32)
    for place, span in enumerate(spans):
        bases[:, place] = trailing_mean_at(unit, span, rows)[:, None]
    bases[:, 4] = (total / (weight + 1))[same_hours] - bases[:, 3] * (spec.period > 1)
    return np.nan_to_num(bases, copy=False)
