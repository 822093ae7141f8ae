"""Ridge regression in closed form, for many targets at once."""

import numpy as np


def ridge(design: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Weights (column, n, series) for `design` (pattern, column) and `targets` (pattern, n, series).

    Each of a series' n targets has its own penalty. A pattern that lacks half of a series' targets or more is
    left out for that series; any other missing target counts as zero.
    """
    missing = np.isnan(targets)
    unusable = missing.mean(axis=1) >= 0.5
    known = np.where(missing | unusable[:, None], 0, targets)
    moments = _product(design, known.reshape(len(known), -1)).reshape(-1, *targets.shape[1:])
    whole = _product(design, design)
    weights = np.empty_like(moments)
    for series, left_out in enumerate(unusable.T):
        if series == 0 or not np.array_equal(left_out, unusable[:, series - 1]):
            rest = design[left_out]
            values, vectors = np.linalg.eigh(whole - _product(rest, rest))
        weights[..., series] = vectors @ (vectors.T @ moments[..., series] / (values.clip(0)[:, None] + penalties))
    return weights.astype(np.float32)


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """leftᵀ right, summed in float64 over blocks, so that float32's rounding does not grow with the rows."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for start in range(0, len(left), 4096):
        total += left[start : start + 4096].T @ right[start : start + 4096]
    return total
