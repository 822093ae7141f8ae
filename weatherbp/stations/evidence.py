"""What a column's values say, where its name leaves its meaning or its unit open.

A column that is left out can be asked for, but one that is misread goes unnoticed, so doubt leaves it out.
"""

import numpy as np

from weatherbp.stations import rain
from weatherbp.stations.columns import Column
from weatherbp.variables import DAY, HOUR, UNITS

_TOP = 0.99  # This quantile stands for a column's highest reading, since a few may be faults.
_LEAST_POSSIBLE = 0.9  # A doubtful column needs this share of possible readings.
_NEARLY = 0.8  # A logger's interval may fall short of its nominal length by jitter.
# The range in which the highest reading lies if a column is in each unit. Oktas have 9 for a hidden sky, and leaf
# wetness of up to 60 may be minutes in an hour.
_FULL_SCALES: dict[str, dict[str, tuple[float, float]]] = {
    "cloud_cover": {"fraction": (0.6, 1), "okta": (8, 9), "tenths": (10, 10), "pct": (16, 100)},
    "leaf_wetness": {"fraction": (1, 1), "davis": (15, 15), "pct": (61, 100)},
    "solar_radiation": {"wm2": (100, 1500)},
}
_SUNNY_SHARE = 0.1  # The sunniest rows have sun for this share of their time or more, even those of winter days.
_LEAST_GUST_SHARE = 0.5  # Airports report a gust only when it is strong, which is in far fewer rows than this.


def unit_by_size(column: Column, readings: np.ndarray, interval: float) -> str | None:
    """The unit of unlabelled cloud, leaf wetness, radiation or sunshine, in rows `interval` seconds apart."""
    # With an unknown word, such as `solar production`, numbers of the right size prove too little.
    if not len(readings) or not all(map(str.isdigit, column.unknown)):
        return None
    top = np.quantile(readings, _TOP, method="higher")
    if column.role == "sunshine":
        if interval < _NEARLY * DAY and rain.kind(readings, column.kind) == "total":
            return None
        shares = {unit: UNITS[unit].to_metric(top) * HOUR / interval for unit in ("h", "mins", "secs")}
        return next((unit for unit, share in shares.items() if _SUNNY_SHARE <= share <= 1 / _NEARLY), None)
    if column.role == "solar_radiation" and interval >= _NEARLY * DAY:
        return None  # A day's mean in W/m² is of the size of its sum in J/cm² or langleys.
    return next((unit for unit, (low, high) in _FULL_SCALES[column.role].items() if low <= top <= high), None)


def needs_unit(column: Column) -> bool:
    """Whether a column has no unit, and is of a variable that has no customary one."""
    return not column.units and (column.role in _FULL_SCALES or column.role == "sunshine")


def overlaps(column: Column, interval: float) -> bool:
    """Whether each row is the sum of a longer time than lies between rows."""
    return column.hours * HOUR * _NEARLY > interval


def objection(column: Column, readings: np.ndarray, interval: float) -> str | None:
    """Why a sample of a column is not the variable that its name suggests, as the end of a sentence."""
    variable = column.variable
    if overlaps(column, interval):
        return f"sums {column.hours} hours, so its rows overlap"
    if column.kind == "highest" and interval * _NEARLY > HOUR:
        return "may be the highest mean speed and no gust"
    if needs_unit(column):
        return "states no unit, and its values do not show one"
    if not len(readings) or not (column.is_doubtful or variable.use == "optional"):
        return None
    unit = UNITS[column.units[0] if column.units else variable.metric]
    metric = unit.to_metric(readings * column.scale) * (HOUR / interval if unit.is_sum else 1)
    # Totals have no upper limit, and unlabelled degrees may be in °F.
    has_limits = not variable.accumulates and (column.units or unit.quantity != "temperature")
    is_impossible = variable.limits.excludes(metric) if has_limits else metric < variable.limits.possible[0]
    if is_impossible.mean() > 1 - _LEAST_POSSIBLE and unit is not UNITS["okta"]:
        return f"has values that cannot be {variable.label}"
    is_whole = not (readings % 1).any()
    if column.is_doubtful and variable.unit.quantity == "depth" and not column.units and is_whole and readings.any():
        return "has only whole numbers and no unit, as a count or a flag has"
    return None


def is_reported_selectively(gusts: np.ndarray, speeds: np.ndarray) -> bool:
    """Whether most readings of the wind lack a gust, between the first gust and the last."""
    rows = np.flatnonzero(gusts > 0)
    if not len(rows):
        return False
    return bool(len(rows) < _LEAST_GUST_SHARE * np.count_nonzero(speeds[rows[0] : rows[-1] + 1] > 0))


def is_idle_gauge(column: Column, values: np.ndarray) -> bool:
    """Whether a column of rain that was found by its name never changes, as when a console lacks that gauge."""
    is_rain = column.role == "precipitation"
    return is_rain and column.is_found_by_name and bool(np.nanmin(values) == np.nanmax(values))
