"""The name, unit and precision that each column has in an output."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from weatherbp.events import variable_of
from weatherbp.products.days import extreme_variable
from weatherbp.products.issuing import Issued
from weatherbp.settings import Units
from weatherbp.variables import OWN_UNIT, VARIABLES, Unit, Variable

OWN_DIGITS = 3  # People are shown so many significant digits of the range that an own column had in training.


@dataclass(frozen=True)
class OutputUnits:
    """A system of units, for the columns of one forecast.

    - `own` has the unit of each of the user's own columns, which sets only its decimals.
    - `extremes` has, for a column such as `wind_speed_max_ms`, its variable's column and whether it is the lowest.
    """

    system: Units
    own: Mapping[str, Unit] = field(default_factory=dict)
    extremes: Mapping[str, tuple[str, bool]] = field(default_factory=dict)

    @classmethod
    def of(cls, issued: Issued) -> Self:
        variables = issued.forecast.variables
        own = {}
        for column in (column for column in variables if column not in VARIABLES):
            low, high = issued.model.ranges.get(column, (0, 1))
            magnitude = math.floor(math.log10(high - low or abs(high) or 1))
            own[column] = replace(OWN_UNIT, decimals=max(OWN_DIGITS - 1 - magnitude, 1))
        extremes = {}
        for column, lowest in product(variables, (True, False)):
            name = extreme_variable(column, lowest=lowest).column
            if name not in VARIABLES and name not in own:
                extremes[name] = (column, lowest)
        return cls(issued.settings.units, own, extremes)

    @property
    def most_decimals(self) -> int:
        """No value that `convert` gives has more. Four serve inches of rain and leads of minutes."""
        return max([4, *(unit.decimals + 1 for unit in self.own.values())])

    def variable(self, column: str) -> Variable:
        if column not in self.extremes:
            return variable_of(column)
        base, lowest = self.extremes[column]
        return extreme_variable(base, lowest=lowest)

    def unit(self, column: str) -> Unit:
        base = self.extremes[column][0] if column in self.extremes else column
        return self.own.get(base) or variable_of(base).unit_in(self.system)

    def name(self, column: str) -> str:
        """What a metric column is called in these units, such as `temperature_f`."""
        variable = self.variable(column)
        return f"{variable.name}_{getattr(variable, self.system)}" if variable.metric else column

    def convert(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A metric table in these units, renamed to match, with a decimal more than people are shown."""
        columns: dict[str, Any] = {}
        for name, values in frame.items():
            column = name if name in self.own else re.sub(r"_q[\d.]+$", "", name)  # the median's name
            variable = self.variable(column)
            if column in self.own or column in self.extremes or variable.metric:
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
