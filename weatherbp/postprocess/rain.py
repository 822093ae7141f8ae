"""Rain from guidance. A logistic regression gives the chance that a span is wet, from the run's rain in and around it.

One regression serves single steps and days, since a few weeks hold little rain to learn from. It starts from a prior,
and so gives a chance where there is no gauge. Arrays are (origin, lead).
"""

from typing import NamedTuple

import numpy as np

from weatherbp.features.guidance import Outlook
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.models.rain import LEAST_COVERAGE, is_wet
from weatherbp.nn.activations import sigmoid
from weatherbp.postprocess.learning import Replay
from weatherbp.variables import RAIN

# The prior mean and deviation of each coefficient of the log odds. The means are set by judgement: a day for which the
# run has 0, 1 or 5 mm is wet about 8, 45 and 80% of the time, and one of which nothing is known about 25%.
PRIOR = {
    "constant": (-2.7, 0.7),
    "span": (0.72, 0.15),  # the logarithm of its length in days
    "rain in the span": (0.9, 0.25),
    "rain in the day around it": (0.35, 0.2),
    "doubt": (1.6, 0.6),  # from 0 for a fresh run's first hour to 1 without a run
    "raining now": (2.5, 0.7),
    "rain in a short span": (0.0, 0.1),
    "sine of the hour": (0.0, 0.4),
    "cosine of the hour": (0.0, 0.4),
}
PROVIDER_SHARE = (0.5, 0.25)  # The same for the departure of a provider's own chance from that prior.
USUAL_THRESHOLD = 0.2  # The mm that the prior is set for.
TRACE = 0.25  # A run's rain begins to count at this share of the threshold in an hour, and at more in a longer span.
SKILL_HOURS = 200  # The weight of a run's rain falls to 1/e in this time.
SHOWER_HOURS = 3  # So does that of rain at the issue time.
CASES_A_DAY = 3  # The spans that verify within one day count for this many independent cases.
NEWTON_STEPS = 4
# An amount is this share of the run's, and for the rest the chance times a wet hour's usual mm. That sum is scaled to
# the gauge, against a prior that counts for PRIOR_MM.
RUN_SHARE = 0.5
WET_HOUR_MM = 1.2
PRIOR_MM = 40.0


class Rain(NamedTuple):
    """As in a `Forecast`. `run` is the run's own amount, with NaN where there is none."""

    day_chance: np.ndarray
    step_chance: np.ndarray
    amount: np.ndarray
    run: np.ndarray


def correct(replay: Replay, threshold: float) -> Rain:
    """The wanted forecasts of rain, where `threshold` mm make a span wet."""
    window = replay.window
    past = replay.past
    observed = window.observed(RAIN)
    spans = sorted({1, window.period})
    past_design = np.array([_design(past, span, threshold) for span in spans])
    design = np.array([_design(replay.wanted, span, threshold) for span in spans])
    wet = np.array([_was_wet(past, observed, span, threshold) for span in spans])
    past_amounts = past.observed(observed)
    past_run = _smoothed_run(past)
    run = _smoothed_run(replay.wanted)

    chances = np.zeros(design.shape[:-1])
    amount = np.zeros(run.shape)
    for issues, days, *_ in replay.lessons(~np.isnan(past_amounts + past_run)):
        weights = np.where(np.isnan(wet), 0, days) * min(CASES_A_DAY, window.period) / len(spans) / len(replay.knots)
        cells = weights > 0
        coefficients = _fit(past_design[cells], wet[cells], weights[cells])
        chances[:, issues] = sigmoid(design[:, issues] @ coefficients)

        cells = days > 0
        steps = days[cells] * window.period / len(replay.knots)
        expected = _amount(past_run[cells], sigmoid(past_design[0][cells] @ coefficients), window.hours)
        scale = (steps @ past_amounts[cells] + PRIOR_MM) / (steps @ expected + PRIOR_MM)
        amount[issues] = scale * _amount(run[issues], chances[0, issues], window.hours)
    return Rain(chances[-1], chances[0], amount, replay.wanted.found(RAIN).value)


def _design(outlook: Outlook, span: int, threshold: float) -> np.ndarray:
    """The inputs (origin, lead, input) for the `span` steps up to each lead, or the time since issue if shorter."""
    window = outlook.window
    period = window.period
    found = outlook.found(RAIN)
    steps = np.minimum(outlook.leads, span)
    hours = steps * window.hours
    margin = int(window.hours <= 1)  # A run's showers are often an hour early or late.

    course = outlook.course(RAIN)
    around = outlook.mean_over(course, -period - span // 4, period // 8) * period
    course[:, :period] = np.nan
    within = outlook.mean_over(course, 1 - span - margin, margin) * steps

    def size(amounts: np.ndarray, hours: np.ndarray | float) -> np.ndarray:
        return np.log1p(np.nan_to_num(amounts).clip(0) / (TRACE * threshold * np.cbrt(hours)))

    skill = np.exp(-(outlook.leads + found.age) * window.hours / SKILL_HOURS) * ~np.isnan(found.value)
    log_days = np.log(hours / 24)
    raining = is_wet(window.observed(RAIN)[outlook.origins, None], threshold)
    inputs = [
        np.ones(1),
        log_days - np.log(threshold / USUAL_THRESHOLD),
        skill * size(within, hours),
        skill * size(around, 24),
        1 - skill,
        raining * np.exp(-(outlook.leads - steps + window.hours - 1) * window.hours / SHOWER_HOURS) / np.cbrt(hours),
        skill * size(within, hours) * log_days,
        *(wave * (1 - steps / period) for wave in outlook.waves[:2]),
    ]
    design = np.stack([np.broadcast_to(values, skill.shape) for values in [*inputs, 0]], -1, dtype=np.float32)
    if RAIN_PROBABILITY in window.runs:
        # A span is at least as likely to be wet as its likeliest hour. The cubic mean stands in for that.
        course = outlook.course(RAIN_PROBABILITY) ** 3
        course[:, :period] = np.nan
        chance = np.cbrt(outlook.mean_over(course, 1 - span, 0) * np.sqrt(steps)).clip(0.01, 0.95)
        prior = design[..., :-1] @ [mean for mean, _ in PRIOR.values()]
        design[..., -1] = np.nan_to_num(np.log(chance / (1 - chance)) - prior)
    return design


def _was_wet(outlook: Outlook, observed: np.ndarray, span: int, threshold: float) -> np.ndarray:
    """1 or 0 for the same spans, or NaN where too little was observed."""
    steps = np.minimum(outlook.leads, span)
    starts = np.minimum(outlook.valid - steps, len(observed) - 1)
    total, count = (
        outlook.observed(running) - running[starts] for running in (np.nancumsum(observed), np.cumsum(observed >= 0))
    )
    return np.where(count >= LEAST_COVERAGE * steps, is_wet(total, threshold), np.nan)


def _fit(design: np.ndarray, wet: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The most probable coefficients, by Newton's method from the prior."""
    prior, deviation = np.array([*PRIOR.values(), PROVIDER_SHARE]).T
    coefficients = prior
    design = design.astype(float)
    for _ in range(NEWTON_STEPS):
        chance = sigmoid(design @ coefficients)
        gradient = (weights * (wet - chance)) @ design - (coefficients - prior) / deviation**2
        # The squared error stands in where it exceeds the variance, so that a wrong prior cannot make a step overshoot.
        variance = np.maximum(chance * (1 - chance), (wet - chance) ** 2 / 2)
        curvature = (design.T * (weights * variance)) @ design + np.diag(deviation**-2)
        coefficients = coefficients + np.linalg.solve(curvature, gradient)
    return coefficients


def _smoothed_run(outlook: Outlook) -> np.ndarray:
    reach = int(2 // outlook.window.hours)
    smoothed = outlook.mean_over(outlook.course(RAIN), -reach, reach).clip(0)
    return np.where(np.isnan(outlook.found(RAIN).value), np.nan, smoothed)


def _amount(run: np.ndarray, chance: np.ndarray, hours: float) -> np.ndarray:
    usual = chance * WET_HOUR_MM * np.sqrt(hours)
    return np.where(np.isnan(run), usual, RUN_SHARE * run + (1 - RUN_SHARE) * usual)
