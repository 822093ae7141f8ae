"""The one table of variables and units, and the physics that relates them.

Inside weatherbp every value is in the unit that its column name carries. Conversion happens at the edges.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Unit:
    """A unit of one quantity. A value in it is `(value + shift) * factor` in the quantity's own unit."""

    quantity: str
    symbol: str
    factor: float = 1.0
    shift: float = 0.0
    decimals: int = 1

    def to_metric(self, values: Any) -> Any:
        return (values + self.shift) * self.factor

    def from_metric(self, values: Any) -> Any:
        return values / self.factor - self.shift


# Keyed by the suffix that a column in that unit carries.
UNITS = {
    "c": Unit("temperature", "°C"),
    "f": Unit("temperature", "°F", 5 / 9, -32.0),
    "k": Unit("temperature", "K", 1.0, -273.15),
    "pct": Unit("humidity", "%", decimals=0),
    "fraction": Unit("humidity", "0-1", 100.0, decimals=2),
    "hpa": Unit("pressure", "hPa"),
    "pa": Unit("pressure", "Pa", 0.01, decimals=0),
    "kpa": Unit("pressure", "kPa", 10.0, decimals=2),
    "inhg": Unit("pressure", "inHg", 33.8639, decimals=2),
    "mmhg": Unit("pressure", "mmHg", 1.333224),
    "psi": Unit("pressure", "psi", 68.94757, decimals=3),
    "ms": Unit("speed", "m/s"),
    "kmh": Unit("speed", "km/h", 1 / 3.6),
    "mph": Unit("speed", "mph", 0.44704),
    "kt": Unit("speed", "kt", 1852 / 3600),
    "deg": Unit("direction", "°", decimals=0),
    "mm": Unit("depth", "mm"),
    "cm": Unit("depth", "cm", 10.0, decimals=2),
    "in": Unit("depth", "in", 25.4, decimals=2),
}


@dataclass(frozen=True)
class Variable:
    """Something that a station observes. `bounds` hold by definition, so forecasts are clipped to them."""

    name: str
    label: str
    metric: str
    imperial: str
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @property
    def column(self) -> str:
        return f"{self.name}_{self.metric}"

    @property
    def unit(self) -> Unit:
        return UNITS[self.metric]

    def unit_in(self, system: str) -> Unit:
        """The unit that it is shown in, where `system` is `metric` or `imperial`."""
        return UNITS[getattr(self, system)]


# Keyed by column name, in the order in which columns are written.
VARIABLES = {
    variable.column: variable
    for variable in (
        Variable("temperature", "temperature", "c", "f"),
        Variable("humidity", "humidity", "pct", "pct", (0.0, 100.0)),
        Variable("pressure", "pressure", "hpa", "inhg"),
        Variable("dewpoint", "dew point", "c", "f"),
        Variable("temperature_min", "minimum temperature", "c", "f"),
        Variable("temperature_max", "maximum temperature", "c", "f"),
        Variable("wind_speed", "wind speed", "ms", "mph", (0.0, np.inf)),
        Variable("wind_direction", "wind direction", "deg", "deg", (0.0, 360.0)),
        Variable("precipitation", "rain", "mm", "in", (0.0, np.inf)),
    )
}
TEMPERATURE, HUMIDITY, PRESSURE, DEWPOINT, MINIMUM, MAXIMUM, WIND_SPEED, WIND_DIRECTION, RAIN = VARIABLES
FORECAST = (TEMPERATURE, HUMIDITY, PRESSURE, MINIMUM, MAXIMUM)  # the last two only of daily records
PRESSURE_KINDS = ("station", "sea_level", "altimeter")

# The Magnus formula over water, with the constants of Alduchov and Eskridge (1996).
_MAGNUS_A, _MAGNUS_B = 17.625, 243.04


def _log_saturation(temperature: Any) -> Any:
    return _MAGNUS_A * temperature / (_MAGNUS_B + temperature)


def dewpoint(temperature: Any, humidity: Any) -> Any:
    """Dew point in °C from temperature in °C and relative humidity in %, taken as at least 1. NaN stays NaN."""
    gamma = np.log(np.clip(humidity, 1, 100) / 100) + _log_saturation(temperature)
    return _MAGNUS_B * gamma / (_MAGNUS_A - gamma)


def humidity(temperature: Any, dewpoint: Any) -> Any:
    """Relative humidity in %, at most 100, from temperature and dew point in °C. NaN stays NaN."""
    return np.minimum(100 * np.exp(_log_saturation(dewpoint) - _log_saturation(temperature)), 100)
