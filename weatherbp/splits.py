"""Purged block cross-validation. The ensemble's members, the corrections and `crossval` all split their cases here.

Forecasts issued close together share their targets. So a fold is made of blocks of time, and the cases beside those
blocks are purged from what is fitted (López de Prado, Advances in Financial Machine Learning, 2018, chapter 7).
"""

import numpy as np

GOLDEN_FRACTION = 0.6180339887  # Its multiples fill the interval from 0 to 1 more evenly than any other number's.


def assign_folds(count: int, folds: int, blocks: float = 0) -> np.ndarray:
    """The fold, from 0, of each of `count` cases in time order.

    They are cut into about so many equal `blocks`, and at least one for each fold. The folds take the blocks in turn.
    """
    rounds = max(round(blocks / folds), 1)
    return np.arange(count) * (rounds * folds) // count % folds


def purge(rows: np.ndarray, held_out: np.ndarray, gap: int, *, keep_half: bool = False) -> np.ndarray:
    """Which cases may be fitted on: those at least `gap` steps from every case in the mask `held_out`.

    `rows` are the cases' rising positions in time. `keep_half` narrows the gap where the record is so short that
    over half of the other cases would be purged.
    """
    held_rows = np.concatenate([[-np.inf], rows[held_out], [np.inf]])
    following = np.searchsorted(held_rows, rows)
    distance = np.minimum(held_rows[following] - rows, rows - held_rows[following - 1])
    if keep_half:
        gap = min(gap, np.median(distance[~held_out]))
    return ~held_out & (distance >= gap)


def subsample(positions: np.ndarray, most: int) -> np.ndarray:
    """At most so many of `positions`, evenly spread. The stride varies, so that every hour of the day has its turn."""
    if len(positions) <= most:
        return positions
    jitter = np.arange(most) * GOLDEN_FRACTION % 1
    places = (np.arange(most) + jitter) * len(positions) / most
    return positions[np.unique(places.astype(int))]
