"""Scaling inputs and targets to the size that training needs."""

import numpy as np
from msgspec import Struct

SAMPLE = 4096  # So many patterns measure a mean and a deviation to about 2% of the deviation.
LEAST_SIZE = 1e-6  # A column that varies by less is taken to be constant, since float32 keeps about seven figures.
CONSTANT = 1e9  # The size of a column that does not vary. Dividing by it leaves nothing of the column.


class Scaling(Struct, frozen=True):
    """`(value − centre) / size`, for each column of an array whose first axis is the pattern."""

    centre: np.ndarray
    size: np.ndarray

    @classmethod
    def standard(cls, values: np.ndarray) -> "Scaling":
        """To mean 0 and deviation 1, ignoring NaN."""
        rows = np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).astype(int)
        sample = values[rows].astype(np.float64)
        known = ~np.isnan(sample)
        count = np.maximum(known.sum(0), 1)
        centre = np.where(known, sample, 0).sum(0) / count
        size = np.sqrt((np.where(known, sample - centre, 0) ** 2).sum(0) / count)
        return cls(centre.astype(np.float32), np.where(size > LEAST_SIZE, size, CONSTANT).astype(np.float32))

    @classmethod
    def to_span(cls, values: np.ndarray, span: tuple[float, float]) -> "Scaling":
        """The least value of each column to the start of `span` and the greatest to its end, ignoring NaN."""
        low = np.nan_to_num(np.fmin.reduce(values))
        high = np.nan_to_num(np.fmax.reduce(values))
        size = np.maximum(high - low, LEAST_SIZE) / (span[1] - span[0])
        return cls(low - span[0] * size, size)

    def apply(self, values: np.ndarray, missing: float = 0.0, *, in_place: bool = False) -> np.ndarray:
        """The scaled values, with `missing` in place of NaN."""
        scaled = np.subtract(values, self.centre, out=values if in_place else None)
        scaled /= self.size
        scaled[np.isnan(scaled)] = missing
        return scaled

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.size + self.centre


def squashed(standardised: np.ndarray, limit: float) -> np.ndarray:
    """x / √(1 + (x / limit)²), which is close to x near zero and stays within ±`limit`."""
    divisor = np.square(standardised)
    divisor /= limit**2
    divisor += 1
    return np.divide(standardised, np.sqrt(divisor, out=divisor), out=divisor)
