"""The wind's direction from guidance. Directions are unit complex numbers, so one coefficient can turn and weigh."""

import numpy as np
import pandas as pd

from weatherbp.features.guidance import Outlook, Window
from weatherbp.postprocess.learning import Replay, design_of
from weatherbp.variables import WIND_DIRECTION, WIND_SPEED

PRIOR_DAYS = 3.0  # What the prior counts for. A vane that is mounted askew shows within days.
RUN_WEIGHT = 0.6  # The prior is this much of the run, plus the last reading as it fades.
READING_WEIGHT = 0.7
FADE_HOURS = 3
CLIMATE_DAYS = 10  # The half-life of the mean direction at each hour.
BREEZE = 4.0  # m/s. Above it a run's direction is hardly surer.


def correct(replay: Replay) -> tuple[np.ndarray, np.ndarray]:
    """Degrees (issue, lead) from the runs, with NaN where there is none, and the station's usual ones at that hour."""
    window = replay.window
    observed = _vectors(window.observed(WIND_DIRECTION))
    observed[window.observed(WIND_SPEED) == 0] = np.nan  # A vane at rest tells nothing.
    climate = _hourly_mean(window, observed)

    def cells(outlook: Outlook) -> tuple[np.ndarray, np.ndarray]:
        """The prior forecast, and the design of the regression that adds to it."""
        course = _vectors(outlook.course(WIND_DIRECTION))
        run = course[:, outlook.columns]
        now = np.nan_to_num(observed[outlook.origins, None])
        turn = now * course[:, window.period - 1, None].conj()
        usual = window.same_hour(climate, outlook.origins, outlook.leads)
        # The run's mirror image lets a valley or a street channel the wind along one axis.
        inputs = [run, run.conj(), course[:, np.maximum(outlook.columns - 3, 0)], now, run * turn, usual]
        if WIND_SPEED in window.runs:
            strength = np.minimum(outlook.found(WIND_SPEED).value / BREEZE, 1.5) - 0.75
            inputs += [run * strength, usual * strength]
        prior = RUN_WEIGHT * run + READING_WEIGHT * now * np.exp(-outlook.leads * window.hours / FADE_HOURS)
        return prior, design_of(inputs, run.shape, np.complex64)

    past_prior, past_design = cells(replay.past)
    vectors, design = cells(replay.wanted)
    errors = replay.past.observed(observed) - past_prior
    for issues, days, *_ in replay.lessons(~np.isnan(errors)):
        vectors[issues] += replay.predict(
            design, replay.ridge(past_design, np.nan_to_num(errors), days, PRIOR_DAYS), issues
        )
    usual = window.same_hour(climate, replay.wanted.origins, replay.wanted.leads)
    last_reading = pd.Series(window.observed(WIND_DIRECTION)).ffill().to_numpy()[replay.wanted.origins, None]
    return _degrees(vectors), np.where(np.isnan(usual), last_reading, _degrees(usual))


def _hourly_mean(window: Window, vectors: np.ndarray) -> np.ndarray:
    east = window.hourly_mean(np.where(np.isnan(vectors), np.nan, vectors.imag), CLIMATE_DAYS)
    return window.hourly_mean(vectors.real, CLIMATE_DAYS) + 1j * east


def _vectors(degrees: np.ndarray) -> np.ndarray:
    angle = np.radians(degrees)
    return np.cos(angle) + 1j * np.sin(angle)


def _degrees(vectors: np.ndarray) -> np.ndarray:
    return np.angle(vectors, deg=True).round(3) % 360
