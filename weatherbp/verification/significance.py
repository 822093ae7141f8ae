"""Whether two methods' errors on the same cases differ by more than chance would make them.

It is the test of Diebold and Mariano (1995), made on the bootstrap's blocks of days and not on single forecasts, whose
errors stay alike for far longer than the horizon. With the small-sample correction of Harvey, Leybourne and Newbold
(1997), the statistic of n blocks follows Student's t with n − 1 degrees of freedom.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from weatherbp.verification import bootstrap, scores

LEVEL = 0.05  # A difference is significant when its adjusted p-value is below this.


class Difference(NamedTuple):
    """One score minus another, the bounds of its 95% interval, and the two-sided p-value of there being none.

    All but `value` are NaN where there are too few blocks to tell.
    """

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def difference(ours: np.ndarray, theirs: np.ndarray, counts: np.ndarray, *, root: bool = False) -> Difference:
    """The difference of two mean losses, or of their square `root`s, averaged over the last axis.

    `ours` and `theirs` (block, ..., lead) are sums of losses by block, of so many `counts` of cases. Results are (...).
    """
    cases = counts.sum(0)
    our_mean = scores.ratio(ours.sum(0), cases)
    their_mean = scores.ratio(theirs.sum(0), cases)
    # Since √a − √b = (a − b) / (√a + √b), a difference of RMSEs is a multiple of the difference of their squares.
    scale = np.sqrt(our_mean) + np.sqrt(their_mean) if root else 1.0
    weights = np.nan_to_num(scores.ratio(np.ones_like(cases), cases * scale * (cases > 0).sum(-1, keepdims=True)))
    value = np.where(cases.any(-1), ((ours - theirs).sum(0) * weights).sum(-1), np.nan)
    residuals = ((ours - theirs - np.nan_to_num(our_mean - their_mean) * counts) * weights).sum(-1)

    blocks = counts.any(-1).sum(0)
    usable = np.maximum(blocks, bootstrap.LEAST_BLOCKS)
    error = np.sqrt(np.square(residuals).sum(0)) * bootstrap.dependence_factor(residuals, blocks)
    error = np.where(blocks >= bootstrap.LEAST_BLOCKS, error, np.nan)
    reach = error * NormalDist().inv_cdf((1 + bootstrap.CONFIDENCE) / 2) * bootstrap.few_blocks_factor(usable)
    # The floor makes identical forecasts score t = 0, and not 0 / 0.
    statistic = value / np.maximum(error * np.sqrt(usable / (usable - 1)), 1e-100)
    return Difference(value, value - reach, value + reach, student_p(statistic, usable - 1))


def student_p(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The chance that Student's t is further from zero than `statistic`, with so many whole degrees of `freedom`.

    These are the finite series 26.7.3 and 26.7.4 of Abramowitz and Stegun, for odd and even degrees.
    """
    angle = np.arctan(np.abs(statistic) / np.sqrt(freedom))
    cosine = np.cos(angle)
    is_odd = freedom % 2 == 1
    power = np.where(is_odd, 1, 0)
    term = np.where(is_odd, cosine, 1.0)
    series = np.zeros_like(angle)
    while (power <= freedom - 2).any():
        series = series + np.where(power <= freedom - 2, term, 0)
        power = power + 2
        term = term * np.square(cosine) * (power - 1) / power
    inside = np.where(is_odd, (angle + np.sin(angle) * series) * 2 / np.pi, np.sin(angle) * series)
    return (1 - inside).clip(0, 1)


def holm(p: np.ndarray) -> np.ndarray:
    """P-values (test, ...) adjusted for the number of tests along the first axis (Holm 1979). NaN is no test.

    The chance that any adjusted value falls below a level by chance alone is then at most that level.
    """
    order = np.argsort(p, axis=0)
    ranks = np.argsort(order, axis=0)
    scaled = p * ((~np.isnan(p)).sum(0) - ranks)
    rising = np.maximum.accumulate(np.take_along_axis(scaled, order, 0))
    return np.minimum(np.take_along_axis(rising, ranks, 0), 1)
