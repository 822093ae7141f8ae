"""The one table of variables and units, and the physics that relates them.

Inside weatherbp every value is in the unit that its column name carries. Conversion happens at the edges.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

HOUR = 3600  # seconds
DAY = 24 * HOUR
YEAR_DAYS = 365.2425  # the mean Gregorian year


@dataclass(frozen=True)
class Unit:
    """A unit of one quantity. A value in it is `(value + shift) * factor` in the quantity's own unit.

    A unit that serves only one variable has that variable's name as its quantity. One that `is_sum` adds up the time
    since the row before, and its factor is that for rows an hour apart.
    """

    quantity: str
    symbol: str
    factor: float = 1.0
    shift: float = 0.0
    decimals: int = 1
    is_sum: bool = False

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
    "wm2": Unit("irradiance", "W/m²", decimals=0),
    "whm2": Unit("irradiance", "Wh/m²", is_sum=True),
    "kwhm2": Unit("irradiance", "kWh/m²", 1e3, is_sum=True),
    "kjm2": Unit("irradiance", "kJ/m²", 1e3 / HOUR, is_sum=True),
    "mjm2": Unit("irradiance", "MJ/m²", 1e6 / HOUR, is_sum=True),
    "jcm2": Unit("irradiance", "J/cm²", 1e4 / HOUR, is_sum=True),
    "ly": Unit("irradiance", "Ly", 41_840 / HOUR, is_sum=True),  # a langley is a calorie on a square centimetre
    "kwm2": Unit("irradiance", "kW/m²", 1e3),
    "kwhm2d": Unit("irradiance", "kWh/m² a day", 1e3 * HOUR / DAY),
    "mjm2d": Unit("irradiance", "MJ/m² a day", 1e6 / DAY),
    "lyd": Unit("irradiance", "Ly a day", 41_840 / DAY),
    "h": Unit("duration", "h"),
    "mins": Unit("duration", "min", 60 / HOUR),
    "secs": Unit("duration", "s", 1 / HOUR),
    "okta": Unit("cloud_cover", "oktas", 100 / 8),
    "tenths": Unit("cloud_cover", "tenths", 100 / 10),
    "davis": Unit("leaf_wetness", "0-15", 100 / 15),
}
OWN_UNIT = Unit("own", "", decimals=2)  # That of a user's own column, which is never converted.


# Functions that make a skewed, non-negative variable about symmetric. Models store their names, so none may change.
TRANSFORMS: dict[str, Callable[[Any], Any]] = {
    "identity": lambda values: values,
    "sqrt": lambda values: np.sqrt(np.maximum(values, 0)),
    "log": lambda values: np.log1p(2 * np.maximum(values, 0)),  # linear up to about 0.5 mm, which is drizzle
}


@dataclass(frozen=True)
class Limits:
    """What a reading of a variable can be, in its metric unit. A test whose limit is None is not made."""

    possible: tuple[float, float] = (-np.inf, np.inf)
    usual: tuple[float, float] | None = None  # Nearly all of a column lies in this range, if its unit is right.
    jump: tuple[float, float, float] | None = None  # The largest change at once, in an hour, and in 12 hours or more.
    tolerance: float = np.inf  # A reading within this of its forecast for an hour ahead is never held back.
    dead: tuple[float, ...] = ()  # Possible values that a dead sensor also writes, to two decimals.
    stuck_hours: tuple[float, float] | None = None  # How long one value may last, and how long a whole number may.
    stuck_between: tuple[float, float] = (-np.inf, np.inf)  # A value outside this range may last any time.
    unit_change: tuple[float, float] | None = None  # The least jump that a new unit makes, and the tolerance on it.

    def excludes(self, values: np.ndarray) -> np.ndarray:
        """Which values are impossible. NaN is not."""
        return (values < self.possible[0]) | (values > self.possible[1])


# The possible ranges lie just outside the world's records, and reach up to about 6,000 m.
# The tolerances are WMO's (1993) for an hour: 4 °C, 3 hPa, and 4 °C of dew point, which is about 20% of humidity.
# A dead probe writes zero in either unit, the foot of its range, or a register of all ones, which is -0.1.
_AIR = Limits(
    (-92, 60),
    usual=(-90, 57),
    jump=(12.5, 16, 40),
    tolerance=4,
    dead=(0, -17.78, -40, -0.1),
    stuck_hours=(12, 22),
    unit_change=(14, 5),
)
_DAILY_EXTREME = replace(_AIR, jump=(40, 40, 40), unit_change=None)


@dataclass(frozen=True)
class Variable:
    """Something that a station observes.

    `metric` and `imperial` are keys of UNITS. `bounds` hold by definition, so forecasts are clipped to them.

    `use` says what a model does with it by default. A `primary` variable is forecast by the main network, and a `daily`
    one too where rows are days. A `secondary` one is forecast beside them, and is an input for them. An `optional` one
    is an input for them only where that helps. A `derived` variable is computed from others. A user's `own` column is
    used only where the settings name it.

    `distribution` is the form of its forecast: a median with a width on each side (`two_piece`), the chance that it
    is above zero (`mass_at_zero`), or an angle (`circular`). `transform` is a key of TRANSFORMS.

    `typical_change` is a target's mean absolute change in an hour and in a day at a mid-latitude station, in round
    figures. It stands in until a record shows its own.

    `limits` serve quality control. A variable that `accumulates` is summed over a step, one that `peaks` takes the
    step's greatest, and any other is sampled.
    """

    name: str
    label: str
    metric: str
    imperial: str
    use: Literal["primary", "daily", "secondary", "optional", "derived", "own"]
    bounds: tuple[float, float] = (-np.inf, np.inf)
    distribution: Literal["two_piece", "mass_at_zero", "circular"] = "two_piece"
    transform: str = "identity"
    typical_change: tuple[float, float] = (0.5, 2.0)
    limits: Limits = Limits()
    accumulates: bool = False
    peaks: bool = False

    @property
    def column(self) -> str:
        return f"{self.name}_{self.metric}" if self.metric else self.name

    @property
    def unit(self) -> Unit:
        return self.unit_in("metric")

    def unit_in(self, system: str) -> Unit:
        """The unit that it is shown in, where `system` is `metric` or `imperial`."""
        return UNITS[getattr(self, system)] if self.metric else OWN_UNIT


class _Table(dict[str, Variable]):
    def __missing__(self, header: str) -> Variable:
        """A column that is not in the table is a user's own, and keeps its header."""
        return Variable(header, header, "", "", "own")


# Keyed by column name, in the order in which columns are written. A file's column of that name is recognised;
# other names for it go in stations/names.yaml.
VARIABLES = _Table(
    (variable.column, variable)
    for variable in (
        Variable("temperature", "temperature", "c", "f", "primary", limits=_AIR),
        Variable(
            "humidity",
            "humidity",
            "pct",
            "pct",
            "primary",
            bounds=(0.0, 100.0),
            typical_change=(3.0, 9.0),
            # Sensors overshoot in fog. Saturated and very dry air can last for days.
            limits=Limits(
                (0.1, 105), usual=(1.1, 105), tolerance=20, dead=(1,), stuck_hours=(30, 30), stuck_between=(10, 90)
            ),
        ),
        Variable(
            "pressure",
            "pressure",
            "hpa",
            "inhg",
            "primary",
            typical_change=(0.3, 2.5),
            limits=Limits(
                (450, 1090),
                usual=(480, 1090),
                jump=(10, 15, 60),
                tolerance=3,
                stuck_hours=(18, 30),
                unit_change=(150, 30),
            ),
        ),
        Variable(
            "dewpoint",
            "dew point",
            "c",
            "f",
            "derived",
            limits=Limits((-100, 40), usual=_AIR.usual, stuck_hours=(30, 30)),
        ),
        Variable("temperature_min", "minimum temperature", "c", "f", "daily", limits=_DAILY_EXTREME),
        Variable("temperature_max", "maximum temperature", "c", "f", "daily", limits=_DAILY_EXTREME),
        Variable(
            "wind_speed",
            "wind speed",
            "ms",
            "mph",
            "secondary",
            bounds=(0.0, np.inf),
            transform="sqrt",
            typical_change=(0.8, 2.0),
            limits=Limits((0, 90)),
        ),
        Variable(
            "wind_gust",
            "gust",
            "ms",
            "mph",
            "optional",
            bounds=(0.0, np.inf),
            transform="sqrt",
            typical_change=(1.0, 2.5),
            limits=Limits((0, 98)),  # 99 is a common marker, and only a few gusts ever measured were stronger
            peaks=True,
        ),
        Variable(
            "wind_direction",
            "wind direction",
            "deg",
            "deg",
            "secondary",
            bounds=(0.0, 360.0),
            distribution="circular",
            limits=Limits((0, 360)),
        ),
        Variable(
            "precipitation",
            "rain",
            "mm",
            "in",
            "secondary",
            bounds=(0.0, np.inf),
            distribution="mass_at_zero",
            transform="log",
            limits=Limits((0, 900)),
            accumulates=True,
        ),
        Variable(
            "cloud_cover",
            "cloud",
            "pct",
            "pct",
            "optional",
            bounds=(0.0, 100.0),
            typical_change=(10.0, 35.0),
            limits=Limits((0, 100)),
        ),
        # Pyranometers read a little below zero at night, and the edge of a cloud can add to the sun's 1,361 W/m².
        Variable(
            "solar_radiation",
            "solar radiation",
            "wm2",
            "wm2",
            "optional",
            bounds=(0.0, np.inf),
            transform="sqrt",
            typical_change=(30.0, 60.0),
            limits=Limits((-20, 1800)),
        ),
        Variable(
            "sunshine",
            "sunshine",
            "h",
            "h",
            "optional",
            bounds=(0.0, 24.0),
            typical_change=(0.1, 0.3),
            limits=Limits((0, 24)),
            accumulates=True,
        ),
        Variable(
            "evaporation",
            "evaporation",
            "mm",
            "in",
            "optional",
            bounds=(0.0, np.inf),
            typical_change=(0.03, 0.1),
            limits=Limits((-1, 50)),
            accumulates=True,
        ),
        Variable(
            "soil_temperature",
            "soil temperature",
            "c",
            "f",
            "optional",
            typical_change=(0.2, 1.0),
            limits=Limits((-60, 85), usual=(-50, 70)),
        ),
        Variable(
            "leaf_wetness",
            "leaf wetness",
            "pct",
            "pct",
            "optional",
            bounds=(0.0, 100.0),
            typical_change=(5.0, 20.0),
            limits=Limits((0, 100)),
        ),
    )
)
TEMPERATURE = "temperature_c"
HUMIDITY = "humidity_pct"
PRESSURE = "pressure_hpa"
DEWPOINT = "dewpoint_c"
MINIMUM = "temperature_min_c"
MAXIMUM = "temperature_max_c"
WIND_SPEED = "wind_speed_ms"
WIND_DIRECTION = "wind_direction_deg"
WIND_GUST = "wind_gust_ms"
RAIN = "precipitation_mm"
CLOUD = "cloud_cover_pct"
SOLAR_RADIATION = "solar_radiation_wm2"


def columns_used_as(*uses: str) -> tuple[str, ...]:
    """The columns of the variables that have one of these uses, in the table's order."""
    return tuple(column for column, variable in VARIABLES.items() if variable.use in uses)


def columns_named(names: Iterable[str]) -> list[str]:
    """The columns that `targets` or `inputs` name, in the table's order. Any other name is a user's header.

    A variable goes by its column, name or label in any letter case, and `wind` stands for its three.
    """
    known = {"wind": [WIND_SPEED, WIND_GUST, WIND_DIRECTION]}
    for column, variable in VARIABLES.items():
        known |= {name: [column] for name in (column, variable.name, variable.label)}
    columns = dict.fromkeys(column for name in names for column in known.get(name.strip().lower(), [name]))
    return in_order(columns)


def in_order(columns: Collection[str]) -> list[str]:
    """Columns in the table's order, with the user's own last."""
    return [column for column in VARIABLES if column in columns] + [one for one in columns if one not in VARIABLES]


PRIMARY = columns_used_as("primary", "daily")
PRESSURE_KINDS = ("station", "sea_level", "altimeter")

# The Magnus formula over water, with the constants of Alduchov and Eskridge (1996).
_MAGNUS_A = 17.625
_MAGNUS_B = 243.04  # °C


def _log_saturation(temperature: Any) -> Any:
    return _MAGNUS_A * temperature / (_MAGNUS_B + temperature)


def bearing(east: Any, north: Any) -> Any:
    """The direction of a vector in degrees clockwise from north."""
    return np.rad2deg(np.arctan2(east, north)) % 360


def dewpoint(temperature: Any, humidity: Any) -> Any:
    """Dew point in °C from temperature in °C and relative humidity in %, taken as at least 1. NaN stays NaN."""
    gamma = np.log(np.clip(humidity, 1, 100) / 100) + _log_saturation(temperature)
    return _MAGNUS_B * gamma / (_MAGNUS_A - gamma)


def humidity(temperature: Any, dewpoint: Any) -> Any:
    """Relative humidity in %, at most 100, from temperature and dew point in °C. NaN stays NaN."""
    return np.minimum(100 * np.exp(_log_saturation(dewpoint) - _log_saturation(temperature)), 100)


def with_derived(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Columns in the table's order, with missing daily means, humidity and dew point derived from the rest."""
    found = dict(values)
    if MINIMUM in values and MAXIMUM in values:
        mean = values.get(TEMPERATURE, np.nan)
        found[TEMPERATURE] = np.where(np.isnan(mean), (values[MINIMUM] + values[MAXIMUM]) / 2, mean)
    for column, source, derive in ((HUMIDITY, DEWPOINT, humidity), (DEWPOINT, HUMIDITY, dewpoint)):
        if TEMPERATURE in found and source in values:
            filled = values[column].copy() if column in values else np.full(len(values[source]), np.nan)
            gaps = np.isnan(filled)
            with np.errstate(all="ignore"):
                filled[gaps] = derive(found[TEMPERATURE][gaps], values[source][gaps])
            found[column] = filled
    return {column: found[column] for column in in_order(found)}
