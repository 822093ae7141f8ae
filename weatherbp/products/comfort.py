"""How warm the air feels."""

import numpy as np

from weatherbp.variables import UNITS

FAHRENHEIT = UNITS["f"]
# Rothfusz's regression: the coefficient of temperature (°F) to the row's power times humidity (%) to the column's.
_ROTHFUSZ = np.array(
    [
        [-42.379, 10.14333127, -0.05481717],
        [2.04901523, -0.22475541, 0.00085282],
        [-0.00683783, 0.00122874, -0.00000199],
    ]
)
# Between these two temperatures (°C) the heat index is blended in, so that feels-like has no jump.
MILD = 20.0
WARM = 24.0
# Between these two, wind chill is blended out. It is defined up to the first.
COLD = 10.0
COOL = 14.0
LEAST_CHILL_WIND = 4.8  # km/h. Wind chill is defined from here up, and is taken to fall evenly to none in a calm.


def feels_like(temperature: np.ndarray, humidity: np.ndarray | None, wind: np.ndarray | None = None) -> np.ndarray:
    """°C in the shade, from °C, % and m/s: the heat index when it is warm, and the wind chill when it is cold.

    Both are those of the US National Weather Service. Without humidity there is no heat index, and without wind no
    wind chill, so the air feels as it is.
    """
    felt = temperature.astype(float)
    if wind is not None:
        cold = (temperature < COOL) & ~np.isnan(wind)
        air = felt[cold]
        felt[cold] += _chill(air, UNITS["kmh"].from_metric(wind[cold])) * np.minimum((COOL - air) / (COOL - COLD), 1)
    if humidity is not None:
        warm = temperature > MILD
        air = felt[warm]
        index = FAHRENHEIT.to_metric(_heat_index(FAHRENHEIT.from_metric(air), humidity[warm].astype(float)))
        felt[warm] += (index - air) * np.minimum((air - MILD) / (WARM - MILD), 1)
    return felt


def _chill(t: np.ndarray, wind: np.ndarray) -> np.ndarray:
    """What the wind adds to the temperature, which is never above zero, from °C and km/h."""
    power = np.maximum(wind, LEAST_CHILL_WIND) ** 0.16
    index = 13.12 + 0.6215 * t + (0.3965 * t - 11.37) * power
    return np.minimum(index - t, 0) * np.minimum(wind / LEAST_CHILL_WIND, 1)


def _heat_index(t: np.ndarray, rh: np.ndarray) -> np.ndarray:
    """°F from °F and %. From 80 °F, the simple formula gives way to the regression with its two adjustments."""
    simple = 0.5 * (t + 61 + 1.2 * (t - 68) + 0.094 * rh)
    full = sum(t**power * (a + rh * (b + rh * c)) for power, (a, b, c) in enumerate(_ROTHFUSZ))
    dry = np.maximum(13 - rh, 0) / 4 * np.sqrt(np.maximum(17 - np.abs(t - 95), 0) / 17)
    damp = np.maximum(rh - 85, 0) / 10 * np.maximum(87 - t, 0) / 5
    adjusted = np.where(t >= 80, full - dry + damp, full)
    return np.where((simple + t) / 2 < 80, simple, adjusted)
