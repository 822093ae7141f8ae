"""Dividing cases among the members of an ensemble, and thinning them."""

from collections.abc import Callable, Sequence

import numpy as np

from weatherbp.features.cases import Cases

BLOCK_DAYS = 26  # long beside a spell of weather, short beside a season, and out of step with the year
LEAST_FOLDS = 4  # a smaller ensemble still leaves out only a quarter each


def deal(cases: Cases, members: int, blocks: np.ndarray | None = None) -> np.ndarray:
    """Each case's fold, which the member of that number leaves out. Blocks of time are dealt to the folds in turn."""
    folds = max(members, LEAST_FOLDS)
    if blocks is None:
        rounds = max(round(cases.days / (BLOCK_DAYS * folds)), 1)
        blocks = np.arange(len(cases)) * (rounds * folds) // len(cases)
    return blocks % folds


def apart(cases: Cases, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the cases that share no target with a held one, and those of the held ones.

    Where the horizon is so long beside the record that too few are left, the gap shrinks.
    """
    rows, held_rows = cases.rows, np.concatenate([[-np.inf], cases.rows[held], [np.inf]])
    after = np.searchsorted(held_rows, rows)
    distance = np.minimum(held_rows[after] - rows, rows - held_rows[after - 1])
    gap = min(cases.spec.horizon, max(np.median(distance[~held]), 1))
    return np.flatnonzero(distance >= gap), np.flatnonzero(held)


def by_part(cases: Cases, parts: np.ndarray, functions: Sequence[Callable[[Cases], np.ndarray]]) -> np.ndarray:
    """For each case, the result of the function that `parts` names for it."""
    results = {k: functions[k](cases[parts == k]) for k in np.unique(parts)}
    whole = np.empty((len(cases), *results[parts[0]].shape[1:]), np.float32)
    for k, result in results.items():
        whole[parts == k] = result
    return whole


def thin(positions: np.ndarray, most: int) -> np.ndarray:
    """At most so many of `positions`, evenly spread, at a stride that gives every hour of the day its turn."""
    if len(positions) <= most:
        return positions
    golden = np.arange(most) * 0.6180339887 % 1
    return positions[np.unique(((np.arange(most) + golden) * len(positions) / most).astype(int))]
