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


def feels_like(temperature: np.ndarray, humidity: np.ndarray) -> np.ndarray:
    """°C in still air and shade, from °C and %: the heat index when it is warm, and otherwise the temperature.

    The heat index is that of the US National Weather Service. Wind is not forecast, so there is no wind chill.
    """
    felt = temperature.astype(float)
    warm = temperature > MILD
    air = felt[warm]
    index = FAHRENHEIT.to_metric(_heat_index(FAHRENHEIT.from_metric(air), humidity[warm].astype(float)))
    felt[warm] += (index - air) * np.minimum((air - MILD) / (WARM - MILD), 1)
    return felt


def _heat_index(t: np.ndarray, rh: np.ndarray) -> np.ndarray:
    """°F from °F and %. From 80 °F, the simple formula gives way to the regression with its two adjustments."""
    simple = 0.5 * (t + 61 + 1.2 * (t - 68) + 0.094 * rh)
    full = sum(t**power * (a + rh * (b + rh * c)) for power, (a, b, c) in enumerate(_ROTHFUSZ))
    dry = np.maximum(13 - rh, 0) / 4 * np.sqrt(np.maximum(17 - np.abs(t - 95), 0) / 17)
    damp = np.maximum(rh - 85, 0) / 10 * np.maximum(87 - t, 0) / 5
    adjusted = np.where(t >= 80, full - dry + damp, full)
    return np.where((simple + t) / 2 < 80, simple, adjusted)
