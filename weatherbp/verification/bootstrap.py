"""Confidence intervals by the block bootstrap.

One spell of weather spoils many forecasts, so days are not drawn singly. The period is cut into blocks, and whole
blocks are drawn with replacement.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from weatherbp.verification import scores

CONFIDENCE = 0.95
RESAMPLES = 1000  # The usual number for percentile intervals (Efron and Tibshirani 1993).
BLOCK_DAYS = 14  # This is longer than most spells of weather. A block is never shorter than the horizon.
WANTED_BLOCKS = 20  # A short period gets shorter blocks, so as to have this many.
MOST_CORRELATION = 0.7  # A higher estimate from a few blocks is mostly chance, and would leave no interval at all.
LEAST_BLOCKS = 5  # With fewer, resampling says nothing of the tails.


@dataclass(frozen=True)
class Interval:
    """An estimate and its bounds, which are NaN where there are too few blocks to tell."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def block_starts(rows: np.ndarray, horizon: int, period: float) -> np.ndarray:
    """Where each block starts among rising `rows`. `horizon` and `period`, the steps in a day, are in rows."""
    length = max(horizon, period, min(BLOCK_DAYS * period, (rows[-1] - rows[0] + 1) / WANTED_BLOCKS))
    return np.unique((rows - rows[0]) // length, return_index=True)[1]


def by_block(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each block's sum, in which NaN counts for nothing."""
    return np.add.reduceat(np.where(np.isnan(values), 0, values), starts).astype(np.float64)


def ratio_interval(
    top: np.ndarray, bottom: np.ndarray, seed: int, confidence: float = CONFIDENCE, least_correlation: float = 0
) -> Interval:
    """Σ`top` / Σ`bottom`, from their sums by block (block, ...). Both are drawn together, so the test is paired.

    Successive blocks are taken to be correlated as they are found to be, and by at least `least_correlation`.
    """
    count = len(top)
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    value = scores.ratio(top.sum(0), bottom.sum(0))
    ratios = scores.ratio(scores.total(top, draws), scores.total(bottom, draws))
    low, high = np.quantile(np.where(np.isnan(ratios), value, ratios), [(1 - confidence) / 2, (1 + confidence) / 2], 0)

    used = (bottom > 0).sum(0)
    stretch = few_blocks_factor(np.maximum(used, 2), confidence)
    stretch *= dependence_factor(top - value * bottom, used, least_correlation)
    stretch = np.where(used >= LEAST_BLOCKS, stretch, np.nan)
    return Interval(value, value - (value - low) * stretch, value + (high - value) * stretch)


def few_blocks_factor(blocks: np.ndarray, confidence: float = CONFIDENCE) -> np.ndarray:
    """By what factor a percentile interval from so few blocks is too narrow (Hesterberg 2015).

    It is Student's t over the normal quantile, times √(n / (n − 1)). The series is Abramowitz and Stegun's 26.7.5.
    """
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    freedom = blocks - 1
    terms = [1, (z**2 + 1) / 4, (5 * z**4 + 16 * z**2 + 3) / 96, (3 * z**6 + 19 * z**4 + 17 * z**2 - 15) / 384]
    return sum(term / freedom**power for power, term in enumerate(terms)) * np.sqrt(blocks / freedom)


def dependence_factor(residuals: np.ndarray, blocks: np.ndarray, least: float = 0) -> np.ndarray:
    """By what factor an interval is too narrow because each block resembles the next: √((1 + r) / (1 − r)).

    r is the residuals' lag-one autocorrelation, plus the (1 + 4r) / n by which that estimate is low (Kendall 1954).
    """
    found = np.nan_to_num(scores.ratio((residuals[1:] * residuals[:-1]).sum(0), np.square(residuals).sum(0)))
    correlation = np.clip(found + (1 + 4 * found) / np.maximum(blocks, 1), least, MOST_CORRELATION)
    return np.sqrt((1 + correlation) / (1 - correlation))
