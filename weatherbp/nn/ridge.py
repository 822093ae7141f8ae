"""Ridge regression in closed form. Leading axes, where there are any, hold separate regressions."""

from dataclasses import dataclass

import numpy as np

BLOCK = 4096  # Patterns to work on at a time. This bounds memory, and float32's rounding in sums.
MEAN_PATTERNS = 1000  # These are enough to estimate the mean that stands in for a missing target.


@dataclass(frozen=True)
class NormalEquations:
    """XᵀWX (..., column, column) and XᵀWY (..., column, target) in float64, for a design X with weights W."""

    gram: np.ndarray
    moments: np.ndarray

    @classmethod
    def of(cls, design: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None) -> "NormalEquations":
        """From a design (..., pattern, column), targets (..., pattern, target) and weights (..., pattern)."""
        weighted = design if weights is None else design * weights[..., None].astype(design.dtype)
        return cls(_product(weighted, design), _product(weighted, targets.astype(design.dtype, copy=False)))

    def __sub__(self, part: "NormalEquations") -> "NormalEquations":
        """The equations without some of their patterns, which is far cheaper than summing the rest again."""
        return NormalEquations(self.gram - part.gram, self.moments - part.moments)

    def solve(self, penalty: np.ndarray) -> np.ndarray:
        """The coefficients (..., column, target) in float32, with a penalty for each column."""
        return np.linalg.solve(self.gram + np.diag(penalty), self.moments).astype(np.float32)

    def solve_by_target(self, penalties: np.ndarray) -> np.ndarray:
        """The same with a penalty for each target. One eigendecomposition serves all of them."""
        values, vectors = np.linalg.eigh(self.gram)
        return (vectors @ (vectors.mT @ self.moments / (values.clip(0)[..., None] + penalties))).astype(np.float32)


def ridge(design: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Coefficients (column, n, series) for `design` (pattern, column) and `targets` (pattern, n, series).

    Each of a series' n targets has its own penalty. A pattern that lacks half of a series' targets or more is
    left out for that series. Any other missing target counts as the mean of its column.
    """
    if not targets.shape[2]:
        return np.empty((design.shape[1], *targets.shape[1:]), np.float32)
    missing = np.isnan(targets)
    left_out = missing.mean(axis=1) >= 0.5
    missing |= left_out[:, None]
    sample = targets[:: len(targets) // MEAN_PATTERNS + 1]
    means = np.nansum(sample, 0) / np.maximum((~np.isnan(sample)).sum(0, targets.dtype), 1)

    moments = np.zeros((design.shape[1], *targets.shape[1:]))
    for block in blocks(len(design)):
        stand_ins = means * ~left_out[block, None]
        filled = np.where(missing[block], stand_ins, targets[block])
        moments += _product(design[block], filled.reshape(len(filled), -1)).reshape(moments.shape)

    # Series that leave out the same patterns share their equations.
    alike: dict[bytes, list[int]] = {}
    for series, patterns in enumerate(left_out.T):
        alike.setdefault(patterns.tobytes(), []).append(series)
    whole = _product(design, design)
    coefficients = np.empty(moments.shape, np.float32)
    for members in alike.values():
        unused = design[left_out[:, members[0]]]
        equations = NormalEquations(whole - _product(unused, unused), moments[..., members].reshape(len(whole), -1))
        solved = equations.solve_by_target(penalties.repeat(len(members)))
        coefficients[..., members] = solved.reshape(len(whole), -1, len(members))
    return coefficients


def blocks(count: int) -> list[slice]:
    """Slices that cover so many patterns, BLOCK at a time."""
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """LᵀR in float64."""
    total = np.zeros((*left.shape[:-2], left.shape[-1], right.shape[-1]))
    for block in blocks(left.shape[-2]):
        total += left[..., block, :].mT @ right[..., block, :]
    return total
