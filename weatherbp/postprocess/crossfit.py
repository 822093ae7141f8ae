"""What the two corrections share: the forecasts that they learn from, and fitting without the part being scored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.features.spec import ANNUAL_DAYS, FeatureSpec

FOLDS = 5
BLOCK_DAYS = 17
LEAST_DAYS, LEAST_CASES = 10, 30  # that a correction can be learnt from


@dataclass(frozen=True)
class Parts:
    """`scored` and `fitted` are (fold, case) masks. A last fold scores nothing and is fitted on every case."""

    scored: np.ndarray
    fitted: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, usable: np.ndarray, spec: FeatureSpec) -> "Parts":
        """Equal blocks of the `usable` cases, dealt in turn. No fitted case shares a target with a scored one."""
        block = max(BLOCK_DAYS * spec.period, 6 * spec.horizon)
        blocks = max(round(days_of(rows[usable], spec) * spec.period / (block * FOLDS)), 1) * FOLDS
        folds = np.maximum(np.cumsum(usable) - 1, 0) * blocks // usable.sum() % FOLDS
        scored = folds == np.arange(FOLDS + 1)[:, None]
        fitted = np.ones_like(scored)
        for k in range(FOLDS):
            held = np.concatenate([[-np.inf], rows[scored[k] & usable], [np.inf]])
            after = np.searchsorted(held, rows)
            distance = np.minimum(held[after] - rows, rows - held[after - 1])
            # Where the horizon is so long beside the record that too little would be left, the gap shrinks.
            fitted[k] = ~scored[k] & (distance >= min(spec.horizon, np.median(distance[usable & ~scored[k]])))
        return cls(scored, fitted & usable)

    def __getitem__(self, which: np.ndarray) -> "Parts":
        return Parts(self.scored[:, which], self.fitted[:, which])

    def from_others(self, values: np.ndarray) -> np.ndarray:
        """(fold, ...): the sum of `values` (case, ...) over the cases that each fold is fitted on."""
        return np.tensordot(self.fitted.astype(values.dtype), values, 1)


def days_of(rows: np.ndarray, spec: FeatureSpec) -> int:
    return len(np.unique(rows // spec.period))


def enough(rows: np.ndarray, spec: FeatureSpec) -> bool:
    return len(rows) >= LEAST_CASES and days_of(rows, spec) >= LEAST_DAYS


def over_leads(values: np.ndarray, leads: np.ndarray, axis: int) -> np.ndarray:
    """Sums over nearby leads, within about a third of each, which steady what is estimated for one."""
    kernel = np.exp(-0.5 * (np.log(leads[:, None] / leads) / 0.3) ** 2).astype(values.dtype)
    return np.moveaxis(np.moveaxis(values, axis, -1) @ kernel, -1, axis)


def has_seasons(issued: pd.DatetimeIndex) -> bool:
    """Whether these times cover enough of the year for an annual cycle to be learnt."""
    days = np.unique(issued.day_of_year)
    return bool(np.diff(days, append=days[0] + 365).max() <= 365 - ANNUAL_DAYS)
