"""Scores as people read them: in their units, to a sensible precision."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from weatherbp.settings import Units
from weatherbp.text import number, with_symbol
from weatherbp.variables import VARIABLES, Unit


@dataclass(frozen=True)
class Measure:
    """A scored variable, its position in a pairs's arrays, and the unit that it is shown in."""

    index: int
    column: str
    label: str
    unit: Unit

    @property
    def name(self) -> str:
        return self.label.capitalize()

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit.symbol})"

    def errors(self, values: np.ndarray) -> Any:
        """This variable's part of metric differences (..., variable), in its unit."""
        return values[..., self.index] / self.unit.factor

    def readings(self, values: np.ndarray) -> Any:
        return self.unit.from_metric(values[..., self.index])

    def cell(self, error: float, sign: str = "") -> str:
        return number(error, f"{sign}z.{self.unit.decimals + 1}f")

    def amount(self, error: float) -> str:
        """An error with its unit. One that would round to nothing gets another decimal."""
        decimals = self.unit.decimals + (error < 10**-self.unit.decimals)
        return with_symbol(f"{error:.{decimals}f}", self.unit.symbol)


def measures(variables: list[str], units: Units) -> list[Measure]:
    return [
        Measure(index, column, VARIABLES[column].label, VARIABLES[column].unit_in(units))
        for index, column in enumerate(variables)
    ]


def lead(hours: float, hourly: bool) -> str:
    """A lead in words: `6 hours`, `1 day`."""
    count, unit = (hours, "hour") if hourly else (hours / 24, "day")
    return f"{count:.4g} {unit}{'' if count == 1 else 's'}"
