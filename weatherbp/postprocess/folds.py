"""The folds of a trained correction, and when there are cases enough to learn from."""

from dataclasses import dataclass

import numpy as np

from weatherbp.features.spec import FeatureSpec
from weatherbp.splits import assign_folds, purge

FOLDS = 5
BLOCK_DAYS = 17  # This is out of step with the blocks of the ensemble's members.
BLOCK_HORIZONS = 6  # A block is at least this long, so that purging takes little of it.
# A correction needs both of these: a few spells of weather, and more cases than it has important inputs.
LEAST_DAYS = 10
LEAST_CASES = 30
LEAD_SMOOTHING = 0.3  # The deviation of a kernel in the logarithm of the lead, so about a third of each lead.


@dataclass(frozen=True)
class Folds:
    """`held_out` and `fitted` are (fold, case) masks. One more fold, the last, holds nothing out and is the model."""

    held_out: np.ndarray
    fitted: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, usable: np.ndarray, spec: FeatureSpec) -> "Folds":
        """Purged folds of the `usable` cases. Any other case is held out with the usable one before it."""
        block_days = max(BLOCK_DAYS, BLOCK_HORIZONS * spec.horizon / spec.period)
        of_usable = assign_folds(int(usable.sum()), FOLDS, spec.days_spanned(rows[usable]) / block_days)
        folds = of_usable[np.maximum(np.cumsum(usable) - 1, 0)]
        fitted = np.tile(usable, (FOLDS + 1, 1))
        for fold in range(FOLDS):
            fitted[fold, usable] = purge(rows[usable], of_usable == fold, spec.horizon, keep_half=True)
        return cls(folds == np.arange(FOLDS + 1)[:, None], fitted)

    def fitted_sums(self, values: np.ndarray) -> np.ndarray:
        """The sum of `values` (case, ...) over the cases that each fold is fitted on, as (fold, ...)."""
        return np.tensordot(self.fitted.astype(values.dtype), values, 1)


def is_enough(rows: np.ndarray, spec: FeatureSpec) -> bool:
    """Whether a correction can be learnt from the cases at these positions."""
    return len(rows) >= LEAST_CASES and spec.days_spanned(rows) >= LEAST_DAYS


def smoothed(values: np.ndarray, leads: np.ndarray, axis: int) -> np.ndarray:
    """Weighted sums over nearby leads, which steady what is estimated for one."""
    kernel = np.exp(-0.5 * (np.log(leads[:, None] / leads) / LEAD_SMOOTHING) ** 2).astype(values.dtype)
    return np.moveaxis(np.moveaxis(values, axis, -1) @ kernel, -1, axis)
