"""Cells to numbers, and numbers to metric units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Reading, Settings
from weatherbp.stations import evidence
from weatherbp.stations.columns import OWN, PRIMARY_ROLES, Column, refuse_tie
from weatherbp.stations.formats import positions
from weatherbp.stations.names import quantity, unit_for, unit_of, units_for
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.record import Origin
from weatherbp.variables import HOUR, UNITS, humidity

PLAIN_ROLE = "humidity"  # Numbers that are no variable are parsed as this one, which has no special spellings.

# Each marks a missing value only where it is no possible reading: 999.9 is a legal pressure, and 99.9 a legal humidity.
_MARKERS = [0, 99, 99.9, 99.99, 990, 999, 999.9, 6999, 7999, 8888, 9999, 9999.9, 99999, 999999]
_MARKERS += [-99, -99.9, -999, -999.9, -6999, -9999, -9999.9, -99999]
_OWN_MARKERS = [marker for marker in _MARKERS if not -99 <= marker < 9999]
_POWER_ON_VALUE = 85  # A DS18B20 probe reads this when it has just started.
_LOWEST_SEA_LEVEL_PRESSURE = 850  # hPa, just under the world's record.
# A logger that mishandles the sign of a 16-bit register writes frost as a distance from one of these values. Each has
# the side on which frost lies, and how far it can reach. They are for two's complement read as unsigned, in tenths,
# hundredths and counts, and for a sign bit that is ignored or wrongly assumed.
_WRAPS = ((6553.6, -1, 90), (655.36, -1, 90), (65536, -1, 9000), (3276.8, 1, 90), (-3276.8, 1, 90))
_LEAST_WRAPPED = 500  # No temperature in any unit is this far from zero.
_NAMED_PENALTY = 0.5  # A column with no greater penalty is named plainly as its variable.
# So many cells, and this share of a column more, may be garbled before the file is refused.
_STRAY_CELLS = 3
_STRAY_SHARE = 0.05
_BARS = (0.85, 1.1)  # A pressure in this range is in bars, or is 1.013 hPa written with a mark for thousands.
_SCANNED_ROWS = 100_000  # A unit is judged by _SAMPLE_SIZE readings, drawn evenly from this many rows.
_SAMPLE_SIZE = 3000
# Only daily maxima have a median this high in °C over more than two days of hours. A stated °C is given more room.
_TOO_HOT = 43
_TOO_HOT_IF_STATED = 48
_TWO_DAYS = 48
_OUTLIER_SHARE = 0.05  # The ranges of °C and °F overlap, so this share of outliers must not decide between them.
# A unit must fit this share of the readings, so that a sensor may be broken for most of a file. A stated unit stands
# if it fits the greater share, even where another fits more.
_LEAST_FIT = 0.3
_STATED_FIT = 0.5
_ROUNDING = 0.12  # Rounding to 0.1 °C moves a whole °F by up to 0.09.
_HUMIDITY_MATCH = 3  # %. Rounded temperature and dew point give humidity to about this.
_CHANCE_MATCHES = 3  # In saturated air both units match, so the better needs twice the other's rows and these more.
_ENOUGH_RAIN = 5  # So many amounts in inches are all whole tenths once in 100,000 files.
_HIDDEN_SKY = 9  # The code in oktas for a sky that fog or snow hides.
_TRACE = -0.11  # Some services write a trace of rain as -0.1.
_HIGHEST_TOTAL = 9000  # A running total of rain passes through markers such as 999, but not through those above this.
_NUMBER = re.compile(r"(?P<digits>[-+]?(?=[.,]?\d)[\d.,'’\s]*(?:(?<=\d)[eE][-+]?\d+)?)(?P<unit>\D*)")
_COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
# Words that stand for a value, by quantity, with the reason under which they are counted.
_WORDS: dict[str, dict[str, tuple[float, str | None]]] = {
    "depth": dict.fromkeys(("T", "TR", "TRACE"), (0.0, "trace")),
    "speed": {"CALM": (0.0, None)},
    "direction": {point: (22.5 * number, None) for number, point in enumerate(_COMPASS.split())},
}


class Series(Struct):
    """A variable's values, with NaN for none, and the column and unit that they were written in."""

    column: Column
    values: np.ndarray
    counts: Counter[str]  # The cells that were no plain reading, by reason.
    unit: str = ""
    is_assumed: bool = False  # Whether the unit is a guess that neither the values nor a model settle.


def read_series(
    table: RawTable,
    candidates: list[Column],
    settings: Settings,
    like: Origin | None,
    interval: float,
    notices: list[str],
) -> list[Series]:
    """Metric values from the best of the `candidates`, for each variable and kind of pressure that has any.

    A unit comes from the header, the cells or the format; else from the size of the values; else from the other
    columns or the model; and is otherwise metric. Rows are usually `interval` seconds apart.
    """
    own = [_read_own(table, column, settings.read) for column in candidates if column.role == OWN]
    known = [_with_remembered_unit(column, like) for column in candidates if column.role != OWN]
    found = _best_series(table, known, settings.read, interval, notices)
    possible = [_convert_by_row(table, series) or _possible_units(table, series, notices) for series in found]
    certain = {units[0] for units in possible if len(units) == 1}
    degrees = certain & {"c", "f"} or _degrees_by_humidity(found)
    imperial = "f" in degrees if degrees else bool(table.heading.get("imperial") or certain & {"inhg", "in"})
    is_mixed = not imperial and (settings.units == "imperial" or bool(certain & {"inhg", "in", "mph"}))
    remembered = like.units if like and degrees <= set(like.units.values()) else {}
    has_temperature = any(series.column.role == "temperature" for series in found)
    guesses = []
    for series, units in zip(found, possible, strict=True):
        variable = series.column.variable
        # A gust is in the unit of the speed, and evaporation in that of the rain.
        shared = [unit for unit in units if unit in certain and UNITS[unit].quantity in ("speed", "depth")]
        preferred = [*shared, variable.imperial if imperial else "", remembered.get(variable.column, "")]
        preferred.append(variable.metric)
        unit = next((unit for unit in preferred if unit in units), units[0])
        is_implied = unit == remembered.get(variable.column) or (variable.use == "daily" and has_temperature)
        if len(units) > 1 and not series.column.units and not is_implied and not shared:
            if is_mixed:
                _refuse_unlabelled(table, series)
            series.is_assumed = not degrees
            guesses.append(f"{series.column.header} as {UNITS[unit].symbol}")
        series.values = to_metric(series.values, series.column, unit, series.counts)
        if UNITS[unit].is_sum:
            series.values = series.values * HOUR / interval
        series.unit = series.unit or unit
    if guesses:
        notices.append(f"No unit is stated, so took {', '.join(guesses)}; if that is wrong, set read.units.")
    return [series for series in found + own if not np.isnan(series.values).all()]


def _with_remembered_unit(column: Column, like: Origin | None) -> Column:
    """A column whose size told its unit in training keeps that unit, since a few weeks may not span its scale."""
    name = column.variable.column
    if like and evidence.needs_unit(column) and like.columns.get(name) == column.header:
        return replace(column, units=(like.units[name],))
    return column


def _refuse_unlabelled(table: RawTable, series: Series) -> None:
    """Raise for wind or rain with no unit, where the settings or other columns are imperial and the degrees are not."""
    variable = series.column.variable
    readings = sample(series.values)
    readings = readings[readings > 0]
    if variable.use != "secondary" or not len(readings):
        return
    # Gauges count hundredths of an inch, so inches do not all come out as tenths.
    if variable.accumulates and len(readings) >= _ENOUGH_RAIN and np.allclose(readings, readings.round(1)):
        return
    raise DataError(
        f"{table.name} states no unit for {series.column.header!r}, and the other columns and the setting units do "
        f"not agree on metric or imperial; say which with --set read.units.{variable.name}=UNIT, from "
        f"{', '.join(UNITS[unit].symbol for unit in units_for(variable.name))}."
    )


def _read_own(table: RawTable, column: Column, reading: Reading) -> Series:
    """A user's own column, unconverted. Its range is unknown, so only the most unlikely markers count as missing."""
    values, _, counts = parse_numbers(table.cells[column.index], column, table.decimal, reading.missing)
    is_marker = np.isin(values, _OWN_MARKERS) | np.isinf(values)
    is_text = counts["suspect"] > np.count_nonzero(~np.isnan(values))
    return Series(column, _mark_missing(values, is_marker | is_text, counts), counts)


def _best_series(
    table: RawTable, candidates: list[Column], reading: Reading, interval: float, notices: list[str]
) -> list[Series]:
    """The first candidate whose values bear it out, for each variable and kind of pressure, in the file's own unit."""
    best: dict[tuple[str, str | None], Series] = {}
    objections: dict[str, tuple[str, str]] = {}
    has_temperature = any(column.role == "temperature" for column in candidates)
    for column in candidates:
        key = (column.role, column.kind if column.role == "pressure" else None)
        rival = best.get(key)
        is_open = rival is None or evidence.is_idle_gauge(rival.column, rival.values)
        if rival and not is_open and rival.column.penalty < column.penalty:
            continue
        series = _read_column(table, column, reading)
        # Software writes zeros for a sensor that the station lacks.
        is_absent = column.variable.use == "optional" and not column.is_chosen and not (np.abs(series.values) > 0).any()
        if is_absent or np.isnan(series.values).all():
            continue
        if column.role == "temperature" and series.counts["suspect"]:
            notices += _unread_frost(table, column)
        if column.is_chosen and not reading.rain and evidence.overlaps(column, interval):
            raise DataError(
                f"{table.name} has sums of {column.hours} hours in {column.header!r}, so its rows overlap; choose a "
                "running total, or if each row is an amount of its own, set read.rain=amount."
            )
        if objection := _settle(series, interval):
            objections.setdefault(column.role, (column.header, objection))
        elif rival is None or (is_open and not evidence.is_idle_gauge(column, series.values)):
            best[key] = series
        elif not (has_temperature and column.variable.use == "daily") and not np.array_equal(
            series.values, rival.values, equal_nan=True
        ):
            refuse_tie(table.name, rival.column, series.column)
    gust = best.get(("wind_gust", None))
    speed = best.get(("wind_speed", None))
    if gust and speed and not gust.column.is_chosen and evidence.is_reported_selectively(gust.values, speed.values):
        objections["wind_gust"] = (best.pop(("wind_gust", None)).column.header, "is given only in strong wind")
    for role, (header, objection) in objections.items():
        if all(series.column.role != role for series in best.values()):
            notices.append(f"Left out {header!r}, which {objection}; to use it, set read.columns.{role}.")
    if ("temperature", None) in best and ("humidity", None) in best:
        # A console that has lost contact with its sensors writes zeros.
        lost = (best["temperature", None].values == 0) & (best["humidity", None].values == 0)
        if lost.any():
            for series in best.values():
                series.values = _mark_missing(series.values, lost & (series.values == 0), series.counts)
    return list(best.values())


def _unread_frost(table: RawTable, column: Column) -> list[str]:
    """A notice of cells such as `(1.5)`, which is negative in accounts but an estimate in a station's register."""
    cells = (str(cell).strip() for cell in table.cells[column.index].categories)
    example = next((cell for cell in cells if re.fullmatch(r"\([\d.,]+\)|[\d.,]+-", cell)), None)
    advice = "if they are below zero, write them with a minus sign first"
    return [f"{table.name}: left out cells such as {example!r} in {column.header!r}; {advice}."] if example else []


def _settle(series: Series, interval: float) -> str | None:
    """Give a series the unit that its size shows, if it needs one. Gives any reason to leave it out."""
    column = series.column
    if not (column.is_doubtful or column.hours or column.variable.use == "optional"):
        return None
    # Zero is a marker only where it is impossible, which it is not for these.
    readings = sample(series.values, markers=[marker for marker in _MARKERS if marker])
    if evidence.needs_unit(column) and (unit := evidence.unit_by_size(column, readings, interval)):
        series.column = replace(column, units=(unit,))
    if column.is_chosen:
        if evidence.needs_unit(series.column):
            series.column = replace(column, units=(column.variable.metric,))
        return None
    return None if column.unit_is_set else evidence.objection(series.column, readings, interval)


def _mark_missing(values: np.ndarray, missing: np.ndarray, counts: Counter[str]) -> np.ndarray:
    counts["missing marker"] += int(missing.sum())
    return np.where(missing, np.nan, values)


def _read_column(table: RawTable, column: Column, reading: Reading) -> Series:
    cells = table.cells[column.index]
    markers = [
        str(marker) for name, marker in table.format.missing.items() if column.index in positions(name, table.header)
    ]
    values, unit, counts = parse_numbers(cells, column, table.decimal, reading.missing + markers)
    is_needed = column.role in PRIMARY_ROLES and column.penalty <= _NAMED_PENALTY
    if is_needed and not column.pattern and counts["suspect"] > _STRAY_CELLS + _STRAY_SHARE * len(values):
        row = next(row for row in np.flatnonzero(np.isnan(values)) if any(map(str.isdigit, str(cells[row]))))
        raise DataError(
            f"{table.name} has {counts['suspect']:,} cells in {column.header!r} that are no plain numbers, such as "
            f"{cells[row]!r} at line {table.cells[LINE][row]}; mend them, or set read.encoding or read.missing."
        )
    if column.index in positions(table.format.lost_thousand, table.header):
        values = np.where(values < 100, values + 1000, values)
    elif column.role == "pressure":
        in_bars = (values > _BARS[0]) & (values < _BARS[1])
        values = np.where(in_bars, values * 1000, values) if in_bars.any() else values
    elif quantity(column.role) == "temperature":
        values = _unwrapped(values, column.scale)
    if unit and not column.unit_is_set:
        column = replace(column, units=(unit,))
    return Series(column, values, counts)


def _unwrapped(values: np.ndarray, scale: float) -> np.ndarray:
    """Temperatures with their sign restored, in a column that writes none below zero in the ordinary way."""
    far = np.flatnonzero((values > _LEAST_WRAPPED) | (values < -_LEAST_WRAPPED))
    if not len(far) or ((values < 0) & (values > max(marker for marker in _MARKERS if marker < 0))).any():
        return values
    values = values.copy()
    for origin, side, reach in _WRAPS:
        if scale == 1 or origin % 1 == 0:  # In a column of counts, 600 is a reading.
            frost = ((values[far] - origin) * side).round(2)
            is_wrapped = (frost > 0) & (frost < reach)
            values[far[is_wrapped]] = -frost[is_wrapped]
    return values


def parse_numbers(
    cells: Any, column: Column, decimal: str, missing: list[str]
) -> tuple[np.ndarray, str | None, Counter[str]]:
    """A column's numbers with NaN for words, the unit that its cells carry, and counts of its words by reason."""
    counts: Counter[str] = Counter()
    column_unit = None
    values = cells
    if not isinstance(cells, np.ndarray):
        # Each distinct cell is parsed once. A blank has the code -1, which picks the NaN at the end.
        sizes = np.bincount(cells.codes.astype(np.int32) + 1, minlength=len(cells.categories) + 1)[1:]
        parsed = np.full(len(sizes) + 1, np.nan)
        for code, cell in enumerate(cells.categories.tolist()):
            if not sizes[code]:
                continue
            value, unit, reason = _parse_cell(cell, column, decimal)
            column_unit = column_unit or unit
            if str(cell).strip() in missing:
                reason = "missing marker"
            elif unit and column_unit and unit != column_unit:
                parsed[code] = UNITS[column_unit].from_metric(UNITS[unit].to_metric(value))
            else:
                parsed[code] = value
            if reason:
                counts[reason] += int(sizes[code])
        values = parsed[cells.codes]
    for marker in missing:
        with suppress(ValueError):
            values = _mark_missing(values, values == float(marker.replace(",", ".")), counts)
    return values, column_unit, counts


def _parse_cell(cell: Any, column: Column, decimal: str) -> tuple[float, str | None, str | None]:
    """A cell's number, its unit, and the reason if it is not a plain reading."""
    if isinstance(cell, float):
        return cell, None, None
    text = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").replace("–", "-").strip(" \t=\"'↑↓↔→")
    if column.pattern:
        found = re.search(column.pattern, text)
        return (float(found[1]), None, None) if found else (np.nan, None, "suspect")
    if found := _NUMBER.fullmatch(text):
        digits = re.sub(r"['’\s]|[.,](?=\d{3}[.,])", "", found["digits"])  # These marks can only be for thousands.
        if column.role == "pressure":  # So can those of 1,002 beside decimal points, and 1.002 beside decimal commas.
            digits = re.sub(r",(?=\d{3}$)" if decimal == "." else r"(?<=^1)\.(?=\d{3}$)", "", digits)
        written = unit_of(re.sub("RH|°(?=[^CFcf])", "", found["unit"]))
        unit = None if column.role == OWN else unit_for(column.role, written)
        if unit or written == "deg" or (written and column.role == OWN) or not found["unit"]:
            with suppress(ValueError):
                return float(digits.replace(",", ".")), unit, None
    word = re.sub("ORTH|OUTH|AST|EST|[ -]", "", text.upper())  # North-east becomes NE.
    words = _WORDS.get(column.variable.unit.quantity, {})
    if word in words:
        value, reason = words[word]
        return value, None, reason
    if re.search(r"\d", text):
        return np.nan, None, "suspect"
    return np.nan, None, "missing marker" if text else None


def _convert_by_row(table: RawTable, series: Series) -> list[str]:
    """Where each row has a code for its units, as in WeeWX, convert the series. Gives the unit that it is then in."""
    codes = table.format.unit_codes[1:]
    if "unit_code" not in table.layout.labels or len(series.column.units) != len(codes):
        return []
    converted = np.full(len(series.values), np.nan)
    for code, unit in zip(codes, series.column.units, strict=True):
        rows = table.cells[table.layout.labels["unit_code"]].isin([int(code), code, f"{code}.0"])
        converted[rows] = to_metric(series.values[rows], series.column, unit, series.counts)
        if rows[-1]:
            series.unit = unit
    series.values = converted
    return [series.column.variable.metric]


def _possible_units(table: RawTable, series: Series, notices: list[str]) -> list[str]:
    """The units that a column may be in, judged by itself alone."""
    column = series.column
    stated = list(column.units)
    readings = sample(series.values) * column.scale
    fitting = stated if column.unit_is_set else fitting_units(readings, column)
    if table.format.measured_in and not stated:
        fitting = [unit for unit in fitting if _is_whole_in(table.format.measured_in, readings, unit)] or fitting
    if not fitting and not stated and column.role == "temperature":
        raise DataError(
            f"{table.name} has values such as {np.median(readings):g} in {column.header!r}, which are no "
            "temperatures in °C, °F or K; set read.units.temperature, such as '0.1 C'."
        )
    agreed = [unit for unit in stated if unit in fitting]
    if stated and fitting and not agreed:
        symbol = UNITS[fitting[0]].symbol
        notices.append(f"{table.name}: the values of {column.header!r} are read as {symbol}, to fit their size.")
    return agreed or fitting or stated or [column.variable.metric]


def sample(values: np.ndarray, markers: Sequence[float] = (*_MARKERS, _POWER_ON_VALUE)) -> np.ndarray:
    """A few thousand of a column's readings, without blanks and markers, to judge its unit by."""
    thinned = values[:: len(values) // _SCANNED_ROWS + 1]
    if np.isnan(thinned).all():
        thinned = values
    readings = thinned[np.isfinite(thinned)]
    readings = readings[:: len(readings) // _SAMPLE_SIZE + 1]
    return readings[~np.isin(readings, markers)]


def fitting_units(readings: np.ndarray, column: Column) -> list[str]:
    """The units in which a sample of a column is of a usual size, the metric one first."""
    # Psi must be stated, since vapour pressure in hPa is of that size.
    units = [unit for unit in units_for(column.role) if unit != "psi" or unit in column.units]
    usual = column.variable.limits.usual
    if usual is None or not len(readings):
        return units
    low = _LOWEST_SEA_LEVEL_PRESSURE if column.kind in ("sea_level", "altimeter") else usual[0]
    is_temperature = quantity(column.role) == "temperature"
    shares = {}
    for unit in units:
        metric = UNITS[unit].to_metric(readings)
        shares[unit] = float(np.mean((metric >= low) & (metric <= usual[1])))
    too_hot = _TOO_HOT_IF_STATED if "c" in column.units else _TOO_HOT
    if (
        is_temperature
        and column.role != "temperature_max"
        and len(readings) > _TWO_DAYS
        and np.median(readings) > too_hot
    ):
        shares["c"] = 0
    slack = 0.0
    if is_temperature:
        slack = _OUTLIER_SHARE + (1 / len(readings) if len(readings) > _STRAY_CELLS else 0)
    needed = max(_LEAST_FIT, max(shares.values()) - slack)
    return [unit for unit in units if shares[unit] >= (min(needed, _STATED_FIT) if unit in column.units else needed)]


def _is_whole_in(measured: str, readings: np.ndarray, unit: str) -> bool:
    """Whether readings in `unit` could have been rounded from whole numbers of the unit `measured`."""
    if UNITS[unit].quantity != UNITS[measured].quantity:
        return False
    converted = UNITS[measured].from_metric(UNITS[unit].to_metric(readings))
    return bool(np.all(np.abs(converted - converted.round()) < _ROUNDING))


def _degrees_by_humidity(found: list[Series]) -> set[str]:
    """°C or °F, if under just one of them temperature and dew point give the humidity that is logged beside them."""
    values = {series.column.role: series.values[:_SAMPLE_SIZE] for series in found}
    if not {"temperature", "dewpoint", "humidity"} <= values.keys():
        return set()
    matches = {}
    for unit in ("c", "f"):
        with np.errstate(all="ignore"):
            derived = humidity(UNITS[unit].to_metric(values["temperature"]), UNITS[unit].to_metric(values["dewpoint"]))
        matches[unit] = np.sum(np.abs(derived - values["humidity"]) < _HUMIDITY_MATCH)
    return {unit for unit in matches if matches[unit] > 2 * min(matches.values()) + _CHANCE_MATCHES}


def to_metric(values: np.ndarray, column: Column, unit: str, counts: Counter[str]) -> np.ndarray:
    """Values in the variable's own unit, with NaN for missing markers, which are added to `counts`."""
    metric = values if column.scale == 1 else values * column.scale
    if unit == "okta":
        metric = np.where(metric == _HIDDEN_SKY, 8, metric)
    if unit != column.variable.metric:
        metric = UNITS[unit].to_metric(metric)
    impossible = column.variable.limits.excludes(metric)
    suspects = np.flatnonzero(impossible | (values <= -99))
    if not len(suspects):
        return metric
    metric = metric.copy()
    written = values[suspects]
    is_marker = np.isin(written, _MARKERS) | np.isinf(written)
    if column.scale != 1:  # In tenths, -99 is a reading.
        is_marker &= impossible[suspects]
    if column.variable.accumulates:
        traces = suspects[(metric[suspects] < 0) & (metric[suspects] > _TRACE)]
        metric[traces] = 0
        counts["trace"] += len(traces)
        if column.kind == "total":
            is_marker &= (written < 0) | (written > _HIGHEST_TOTAL)
    metric[suspects[is_marker]] = np.nan
    counts["missing marker"] += int(is_marker.sum())
    return metric
