"""The name, unit and precision that each column has in an output."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from weatherbp.events import variable_of
from weatherbp.products.days import extreme_variable
from weatherbp.products.issuing import Issued
from weatherbp.settings import Units
from weatherbp.variables import VARIABLES, Unit, Variable

OWN_DIGITS = 3  # People are shown so many significant digits of the range that an own column had in training.


@dataclass(frozen=True)
class OutputUnits:
    """A system of units. `derived` has the variable and unit of the user's own columns and of the days' extremes."""

    system: Units
    derived: Mapping[str, tuple[Variable, Unit]] = field(default_factory=dict)

    @classmethod
    def of(cls, issued: Issued) -> Self:
        derived = {}
        for column in issued.forecast.variables:
            variable = VARIABLES[column]
            unit = variable.unit_in(issued.settings.units)
            if variable.use == "own":
                low, high = issued.model.ranges.get(column, (0, 1))
                magnitude = math.floor(math.log10(high - low or abs(high) or 1))
                unit = replace(unit, decimals=max(OWN_DIGITS - 1 - magnitude, 1))
                derived[column] = (variable, unit)
            for lowest in (True, False):
                extreme = extreme_variable(column, lowest=lowest)
                if extreme.column not in VARIABLES:
                    derived.setdefault(extreme.column, (extreme, unit))
        return cls(issued.settings.units, derived)

    def variable(self, column: str) -> Variable:
        return self.derived[column][0] if column in self.derived else variable_of(column)

    def unit(self, column: str) -> Unit:
        return self.derived[column][1] if column in self.derived else variable_of(column).unit_in(self.system)

    def name(self, column: str) -> str:
        """What a metric column is called in these units, such as `temperature_f`."""
        variable = self.variable(column)
        return f"{variable.name}_{getattr(variable, self.system)}" if variable.metric else column

    def convert(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A metric table in these units, renamed to match, with a decimal more than people are shown."""
        columns: dict[str, Any] = {}
        for name, values in frame.items():
            column = name if name in self.derived else re.sub(r"_q[\d.]+$", "", name)  # the median's name
            variable = self.variable(column)
            if column in self.derived or variable.metric:
                unit = self.unit(column)
                # Small amounts get a further decimal, so that they still add up.
                decimals = unit.decimals + (2 if variable.accumulates else 1)
                rounded = np.round(unit.from_metric(values.to_numpy(float)), decimals)
                columns[self.name(column) + name.removeprefix(column)] = rounded + 0.0  # turns −0 into 0
            elif name.endswith("_probability"):
                columns[name] = values.to_numpy(float).round(3)
            else:
                columns[name] = values
        return pd.DataFrame(columns, copy=False)
