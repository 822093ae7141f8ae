"""Ridge regression in closed form, for many targets at once."""

import numpy as np

BLOCK = 4096


def ridge(design: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Weights (column, n, series) for `design` (pattern, column) and `targets` (pattern, n, series).

    Each of a series' n targets has its own penalty. A pattern that lacks half of a series' targets or more is
    left out for that series; any other missing target counts as the mean of its column.
    """
    missing = np.isnan(targets)
    unusable = missing.mean(axis=1) >= 0.5
    missing |= unusable[:, None]
    moments, whole = np.zeros((design.shape[1], *targets.shape[1:])), _gram(design)
    sample = targets[:: len(targets) // 1000 + 1]
    means = np.nansum(sample, 0) / np.maximum((~np.isnan(sample)).sum(0, targets.dtype), 1)
    for block in blocks_of(design):
        known = np.where(missing[block], means * ~unusable[block, None], targets[block])
        moments += (design[block].T @ known.reshape(len(known), -1)).reshape(moments.shape)
    weights = np.empty_like(moments)
    for series, left_out in enumerate(unusable.T):
        if series == 0 or not np.array_equal(left_out, unusable[:, series - 1]):
            values, vectors = np.linalg.eigh(whole - _gram(design[left_out]))
        weights[..., series] = vectors @ (vectors.T @ moments[..., series] / (values.clip(0)[:, None] + penalties))
    return weights.astype(np.float32)


def blocks_of(patterns: np.ndarray) -> list[slice]:
    """Rows to work on at a time. That bounds memory, and float32's rounding where products are summed in float64."""
    return [slice(start, start + BLOCK) for start in range(0, len(patterns), BLOCK)]


def _gram(design: np.ndarray) -> np.ndarray:
    return sum((design[block].T @ design[block] for block in blocks_of(design)), np.zeros((design.shape[1],) * 2))
