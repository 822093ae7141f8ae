"""Cells to numbers, and numbers to metric units."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from weatherbp.errors import DataError
from weatherbp.stations.columns import Column
from weatherbp.stations.names import COLUMNS, quantity, unit_for, unit_of, units_for
from weatherbp.stations.quality import LIMITS, jumps_over
from weatherbp.stations.times import DAY, HOUR
from weatherbp.variables import PRESSURE, TEMPERATURE, UNITS, VARIABLES

# Each is a marker only where it is no possible reading: 999.9 is a legal pressure, and 99.9 a legal humidity.
_MARKERS = [0, 99, 99.9, 99.99, 990, 999, 999.9, 6999, 7999, 9999, 9999.9, 99999, 999999]
_NEGATIVE_MARKERS = [-99, -99.9, -999, -999.9, -6999, -9999, -9999.9, -99999]
_NUMBER = re.compile(r"(?P<digits>[-+]?(?=[.,]?\d)[\d.,'’\s]*(?:(?<=\d)[eE][-+]?\d+)?)(?P<unit>\D*)")
_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
# The metric range in which nearly all of a column lies, if its unit is right.
_USUAL = {"temperature": (-90, 57), "humidity": (1.1, 105), "pressure": (480, 1090)}


def numbers(
    cells: Any, column: Column, decimal: str, missing: list[str]
) -> tuple[np.ndarray, str | None, Counter[str]]:
    """A column's numbers with NaN for words, the unit that its cells carry, and counts of its words by reason."""
    counts: Counter[str] = Counter()
    units: list[str] = []
    if isinstance(cells, np.ndarray):
        values = cells
    else:
        sizes = np.bincount(cells.codes.astype(np.int32) + 1, minlength=len(cells.categories) + 1)[1:]
        parsed = np.full(len(sizes) + 1, np.nan)
        for code, cell in enumerate(cells.categories.tolist()):
            parsed[code], unit, reason = _cell(cell, column, decimal) if sizes[code] else (np.nan, None, None)
            if str(cell).strip() in missing:
                parsed[code], reason = np.nan, "missing marker"
            counts.update({reason: int(sizes[code])} if reason else {})
            if unit and unit not in units:
                units.append(unit)
            if unit and unit != units[0]:
                parsed[code] = UNITS[units[0]].from_metric(UNITS[unit].to_metric(parsed[code]))
        values = parsed[cells.codes]
    for marker in missing:
        with suppress(ValueError):
            marked = values == float(marker.replace(",", "."))
            values = np.where(marked, np.nan, values)
            counts["missing marker"] += int(marked.sum())
    return values, units[0] if units else None, counts


def _cell(cell: Any, column: Column, decimal: str) -> tuple[float, str | None, str | None]:
    """A cell's number, its unit, and the reason if it is not a plain reading."""
    if isinstance(cell, float):
        return cell, None, None
    text = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").replace("–", "-").strip(" \t=\"'")
    if column.pattern:
        found = re.search(column.pattern, text)
        return (float(found[1]), None, None) if found else (np.nan, None, "suspect")
    if found := _NUMBER.fullmatch(text):
        digits = re.sub(r"['’\s]|[.,](?=\d{3}[.,])", "", found["digits"])  # marks that can only be for thousands
        if column.role == "pressure":  # 1,002 beside decimal points, and 1.002 beside decimal commas
            digits = re.sub(r",(?=\d{3}$)" if decimal == "." else r"(?<=^1)\.(?=\d{3}$)", "", digits)
        written = unit_of(re.sub("RH|°(?=[^CFcf])", "", found["unit"]))
        unit = unit_for(column.role, written)
        with suppress(ValueError):
            if unit or written == "deg" or not found["unit"]:
                return float(digits.replace(",", ".")), unit, None
        return np.nan, None, "suspect"
    word = re.sub("ORTH|OUTH|AST|EST|[ -]", "", text.upper())
    if column.role == "precipitation" and word in ("T", "TR", "TRACE"):
        return 0.0, None, "trace"
    if column.role == "wind_speed" and word == "CALM":
        return 0.0, None, None
    if column.role == "wind_direction" and word in _COMPASS.split():
        return 22.5 * _COMPASS.split().index(word), None, None
    return np.nan, None, "suspect" if re.search(r"\d", text) else "missing marker" if text else None


def sample(values: np.ndarray) -> np.ndarray:
    """A few thousand of a column's readings, without blanks and markers, to judge its unit by."""
    found = values[:: len(values) // 100_000 + 1]
    found = found[~np.isnan(found)] if not np.isnan(found).all() else values[~np.isnan(values)]
    found = found[:: len(found) // 3000 + 1]
    return found[~np.isin(found, [*_MARKERS, *_NEGATIVE_MARKERS, 85])]  # a DS18B20 that has just started reads 85


def fitting_units(values: np.ndarray, column: Column) -> list[str]:
    """The units in which a sample of a column is of a usual size, the metric one first."""
    # Psi must be stated, since vapour pressure in hPa is of that size.
    units = [key for key in units_for(column.role) if key != "psi" or key in column.units]
    if quantity(column.role) not in _USUAL or not len(values):
        return units
    low, high = _USUAL[quantity(column.role)]
    low = 850 if column.kind in ("sea_level", "altimeter") else low

    def share(key: str) -> float:
        metric = UNITS[key].to_metric(values)
        too_hot = column.role in ("temperature", "temperature_min", "dewpoint") and key == "c" and len(values) > 48
        if too_hot and np.median(metric) > (48 if key in column.units else 43):
            return 0
        return float(np.mean((metric >= low) & (metric <= high)))

    shares = {key: share(key) for key in units}
    slack = 0.05 + 1 / len(values) * (len(values) > 3) if quantity(column.role) == "temperature" else 0
    least = max(0.3, max(shares.values()) - slack)
    return [key for key in units if shares[key] >= (min(least, 0.5) if key in column.units else least)]


def whole_in(values: np.ndarray, units: list[str], measured: str) -> list[str]:
    """Those of `units` in which a sample could have been rounded from whole numbers of the unit `measured`."""
    alike = [key for key in units if UNITS[key].quantity == UNITS[measured].quantity]
    converted = {key: UNITS[measured].from_metric(UNITS[key].to_metric(values)) for key in alike}
    return [key for key, found in converted.items() if np.all(np.abs(found - found.round()) < 0.12)]


def to_metric(values: np.ndarray, column: Column, unit: str, counts: Counter[str]) -> np.ndarray:
    """Values in the variable's own unit, with NaN for missing markers, which are counted."""
    name = COLUMNS[column.role]
    metric = values if column.scale == 1 else values * column.scale
    metric = metric if unit == VARIABLES[name].metric else UNITS[unit].to_metric(metric)
    low, high = LIMITS[name].possible
    odd = np.flatnonzero((metric < low) | (metric > high) | (values <= -99))
    if not len(odd):
        return metric
    metric = metric.copy()
    marked = np.isin(values[odd], _MARKERS + _NEGATIVE_MARKERS) | np.isinf(values[odd])
    marked &= (column.scale == 1) | (metric[odd] < low) | (metric[odd] > high)
    if column.role == "precipitation":
        traces = odd[(metric[odd] < 0) & (metric[odd] > -0.11)]
        metric[traces] = 0
        counts["trace"] += len(traces)
        marked &= (column.kind != "total") | (values[odd] < 0) | (values[odd] > 9000)
    metric[odd[marked]] = np.nan
    counts["missing marker"] += int(marked.sum())
    return metric


def refuse_unit_change(name: str, column: str, seconds: np.ndarray, values: np.ndarray) -> None:
    """Raise if temperature or pressure jumps as a change of unit would make it, and stays there."""
    if column not in (TEMPERATURE, PRESSURE):
        return
    seen = ~np.isnan(values)
    seconds, values = (seconds, values) if seen.all() else (seconds[seen], values[seen])
    changes = list(permutations([UNITS[key] for key in units_for(VARIABLES[column].name)], 2))
    least, slack = (14, 5) if column == TEMPERATURE else (150, 30)
    for at in jumps_over(values, least)[:200]:
        hours = (seconds[at] - seconds[at - 1]) / HOUR
        first, last = np.searchsorted(seconds, seconds[at] + np.array([-14, 14]) * DAY)
        if min(at - first, last - at) < 3 or abs(values[at] - values[at - 1]) < least + hours / 2:
            continue
        before, after = np.median(values[first:at]), np.median(values[at:last])
        for old, new in changes:
            ends = np.array([[values[at - 1], values[at]], [before, after]])
            rewritten = new.from_metric(old.to_metric(ends))
            for side in (0, 1):
                miss = np.abs(rewritten[:, side] - ends[:, 1 - side])
                if miss[0] < slack + hours / 4 and miss[1] < abs(after - before) / 3:
                    raise DataError(
                        f"{name} seems to change its unit of {VARIABLES[column].label} at "
                        f"{np.datetime64(int(seconds[at]), 's')} (from {values[at - 1]:.1f} to {values[at]:.1f}); "
                        "split the data there into files whose headers name their units, or set read.units."
                    )
