"""What every provider's reply becomes, and the checks that it must pass."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError, RetryError
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.settings import Settings
from weatherbp.stations.names import unit_of
from weatherbp.variables import DAY, TEMPERATURE, UNITS, VARIABLES, Limits

# This licence asks for a link to it, and to say that the data was changed.
CC_BY = "adapted under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)"
LONGEST_RUN = 17 * DAY  # No provider's forecast is longer than 16 days.
_FARTHEST_KM = 50  # A reply is for the nearest grid point, and the coarsest grids on offer are about this wide.
_KM_PER_DEGREE = 111


class ProviderError(RetryError):
    """A provider gave no usable reply. The message is a clause that says why, and `status` is HTTP's, if any."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Place(NamedTuple):
    """All that a provider is told: degrees to two decimals, which is about a kilometre, and whole metres."""

    latitude: float
    longitude: float
    elevation: int | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Place":
        if settings.latitude is None or settings.longitude is None:
            raise ConfigError(
                f"The provider {settings.provider} needs the station's place; set latitude and longitude."
            )
        elevation = None if settings.elevation is None else round(settings.elevation)
        return cls(round(settings.latitude, 2), round(settings.longitude, 2), elevation)

    def __str__(self) -> str:
        return f"{self.latitude:z.2f},{self.longitude:z.2f}"

    def is_near(self, other: "Place") -> bool:
        east = ((other.longitude - self.longitude + 180) % 360 - 180) * math.cos(math.radians(self.latitude))
        return math.hypot(other.latitude - self.latitude, east) * _KM_PER_DEGREE <= _FARTHEST_KM


class Run(Struct, frozen=True):
    """One forecast. Times are seconds since 1970, and `values` are metric, by the keys of `Guidance.runs`.

    `issued` is the provider's own date for the run, and tells runs apart. Both it and `available` are None where
    the reply does not say. Rain is the amount since the valid time before.
    """

    issued: int | None
    available: int | None
    valid: np.ndarray
    values: dict[str, np.ndarray]
    place: Place | None = None
    notice: str | None = None


def clock() -> float:
    """Seconds since 1970."""
    return time.time()


@contextmanager
def parsing() -> Iterator[None]:
    """Turn whatever a document of another shape raises into a ProviderError."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise ProviderError("the reply is cut short or is no forecast") from None


def seconds(text: str) -> int:
    """An ISO 8601 time with its offset, as seconds since 1970."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError(f"{text} has no offset")
    return int(moment.timestamp())


def metric(column: str, values: Any, unit: str) -> np.ndarray:
    """Numbers in a unit as people write it, in the column's own unit, with NaN for None and for the impossible."""
    numbers = np.array(values, float)
    stated = UNITS[str(unit_of(unit))]
    if column == RAIN_PROBABILITY:
        return np.where(Limits((0, 100)).excludes(numbers), np.nan, numbers / 100)
    if stated.quantity != VARIABLES[column].unit.quantity:
        raise ValueError(f"{unit} is no unit of {column}")
    numbers = stated.to_metric(numbers)
    return np.where(VARIABLES[column].limits.excludes(numbers), np.nan, numbers)


def place_of(geometry: Any) -> Place | None:
    """A point of a GeoJSON point or polygon."""
    if geometry is None:
        return None
    point = geometry["geometries"][0]["coordinates"] if "geometries" in geometry else geometry["coordinates"]
    while isinstance(point[0], list):
        point = point[0]
    return Place(float(point[1]), float(point[0]))


def checked(run: Run, place: Place) -> Run:
    """A fetched run, if it is a forecast of temperature for `place` that can have been made by now."""
    if run.place and not place.is_near(run.place):
        raise ProviderError(f"the reply is for {run.place} and not for {place}")
    if not len(run.valid) or any(series.shape != run.valid.shape for series in run.values.values()):
        raise ProviderError("the reply is cut short")
    assert run.issued is not None
    if (np.diff(run.valid) <= 0).any() or np.abs(run.valid - float(run.issued)).max() > LONGEST_RUN:
        raise ProviderError("the reply's times are not those of one run")
    if run.issued > clock() + DAY:
        raise ProviderError("the reply is dated in the future; check this computer's clock")
    if TEMPERATURE not in run.values or np.isnan(run.values[TEMPERATURE][run.valid > run.issued]).all():
        raise ProviderError("the reply has no temperatures")
    return run
