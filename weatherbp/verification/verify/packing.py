"""A table that is filled a chunk at a time and takes little memory, since an archive has millions of rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.variables import RAIN, WIND_DIRECTION

_LEVELS = np.iinfo(np.int16).max - 1  # pandas keeps the codes of up to so many categories in two bytes.
_LARGEST = 10_000  # Far above this, float32 cannot tell hundredths apart.


class GrowingTable:
    """Columns that are filled in place, since joining chunks at the end would take twice their memory.

    It starts with room for `expected` rows, which takes no memory until it is written to. `keys` have their own types,
    and other columns are float32. Where rows are expected, those are packed without loss into two bytes, as positions
    among the evenly spaced values that an archive's decimals allow. A column with any other value is not packed.
    """

    def __init__(self, keys: Mapping[str, Any], expected: int = 0) -> None:
        self.arrays = {name: np.empty(expected, kind) for name, kind in keys.items()}
        self.levels: dict[str, np.ndarray] = {}
        self.packs = expected > 0
        self.rows = 0

    def add(self, columns: Mapping[str, np.ndarray], kept: np.ndarray) -> None:
        """Add the `kept` rows. A column is NaN in the rows that came without it."""
        count = int(kept.sum())
        room = len(next(iter(self.arrays.values())))
        if self.rows + count > room:
            room = max(2 * room, self.rows + count)
        for name in dict.fromkeys([*self.arrays, *columns]) if count else ():
            values = columns[name][kept] if name in columns else np.full(count, np.nan)
            if name not in self.arrays:
                self._begin(name, values)
            values = self._packed(name, values) if name in self.levels else values
            if len(self.arrays[name]) < room:
                earlier = self.arrays[name][: self.rows]
                self.arrays[name] = np.empty(room, earlier.dtype)
                self.arrays[name][: self.rows] = earlier
            self.arrays[name][self.rows : self.rows + count] = values
        self.rows += count

    def hand_over(self) -> dict[str, Any]:
        """The columns, of which the packed ones are Categoricals. The table keeps none of them."""
        columns: dict[str, Any] = {name: self.arrays.pop(name)[: self.rows] for name in list(self.arrays)}
        for name, levels in self.levels.items():
            columns[name] = pd.Categorical.from_codes(columns[name], levels[:-1].astype(np.float32), validate=False)
        return columns

    def _begin(self, name: str, first_values: np.ndarray) -> None:
        """A new column, which is missing in the rows so far."""
        if self.packs and not (np.abs(first_values) > _LARGEST).any():
            self.levels[name] = _levels(name, first_values)
            self.arrays[name] = np.full(self.rows, -1, np.int16)
        else:
            self.arrays[name] = np.full(self.rows, np.nan, np.float32)

    def _packed(self, name: str, values: np.ndarray) -> np.ndarray:
        """The values' codes. If one has none, the column is unpacked and they are given as they are."""
        levels = self.levels[name]
        positions = ((values - levels[0]) / (levels[1] - levels[0])).round().clip(0, _LEVELS - 1)
        codes = np.nan_to_num(positions, nan=-1).astype(np.int16)
        if np.array_equal(levels[codes].astype(np.float32), values.astype(np.float32), equal_nan=True):
            return codes
        self.arrays[name] = self.levels.pop(name).astype(np.float32)[self.arrays[name][: self.rows]]
        return values


def _levels(name: str, first_values: np.ndarray) -> np.ndarray:
    """The values that a column is likely to have, and last NaN, which the code −1 picks."""
    steps = np.append(np.arange(_LEVELS), np.nan)
    if name == WIND_DIRECTION:
        return steps
    if name == RAIN or "_probability" in name:
        return steps / 1000
    middle = np.nan_to_num(np.fmax.reduce(first_values)).round()
    return (steps - _LEVELS // 2 + 100 * middle) / 100
