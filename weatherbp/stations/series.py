"""A table's best column for each variable, in the unit that it is settled to have."""

from collections import Counter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.errors import DataError
from weatherbp.settings import Reading
from weatherbp.stations import values
from weatherbp.stations.columns import TARGETS, Column, refuse_tie
from weatherbp.stations.formats import positions
from weatherbp.stations.names import COLUMNS
from weatherbp.stations.record import Origin
from weatherbp.stations.sheets import LINE
from weatherbp.stations.tables import Table
from weatherbp.variables import UNITS, VARIABLES, humidity


class Series(Struct):
    """A variable's values, the column and unit that they came from, and counts of the cells that were no reading."""

    column: Column
    values: np.ndarray
    counts: Counter[str]
    unit: str = ""


def read_series(
    table: Table, found: list[Column], reading: Reading, like: Origin | None, notices: list[str]
) -> list[Series]:
    """Metric values from the best of the columns `found`, for each variable and kind of pressure that has any.

    A unit comes from the header, the cells or the format; else from the size of the values; else from the other
    columns or the model; and is otherwise metric.
    """
    series = _best(table, found, reading)
    fits = [_possible_units(table, one, notices) for one in series]
    certain = {units[0] for units in fits if len(units) == 1}
    degrees = certain & {"c", "f"} or _agreeing_degrees(series)
    remembered = like.units if like and degrees <= {*like.units.values()} else {}
    imperial = "f" in degrees or (not degrees and bool(table.heading.get("imperial") or certain & {"inhg", "in"}))
    guessed = []
    for one, units in zip(series, fits, strict=True):
        variable = VARIABLES[COLUMNS[one.column.role]]
        preferred = [
            variable.imperial if imperial else "",
            remembered.get(variable.column, ""),
            variable.metric,
            *units,
        ]
        unit = next(unit for unit in preferred if unit in units)
        one.values, one.unit = values.to_metric(one.values, one.column, unit, one.counts), one.unit or unit
        extreme = one.column.role.startswith("temperature_") and any(s.column.role == "temperature" for s in series)
        if len(units) > 1 and not (one.column.units or extreme) and unit != remembered.get(variable.column):
            guessed.append(f"{one.column.header} as {UNITS[unit].symbol}")
    if guessed:
        notices.append(f"No unit is stated, so took {', '.join(guessed)}; if that is wrong, set read.units.")
    return [one for one in series if not np.isnan(one.values).all()]


def _best(table: Table, found: list[Column], reading: Reading) -> list[Series]:
    best: dict[tuple[str, str | None], Series] = {}
    decisive = TARGETS[:3] if any(column.role == "temperature" for column in found) else TARGETS
    for column in found:
        key = (column.role, column.kind if column.role == "pressure" else None)
        if key in best and best[key].column.doubt < column.doubt:
            continue
        one = _numbers(table, column, reading)
        if np.isnan(one.values).all() or best.setdefault(key, one) is one:
            continue
        if column.role in decisive and not np.array_equal(one.values, best[key].values, equal_nan=True):
            refuse_tie(table.sheet.name, best[key].column, one.column)
    if (air := best.get(("temperature", None))) and (moisture := best.get(("humidity", None))):
        lost = (air.values == 0) & (moisture.values == 0)  # a console that has lost contact writes zeros
        for one in best.values() if lost.any() else ():
            zeros = lost & (one.values == 0)
            one.counts["missing marker"] += int(zeros.sum())
            one.values = np.where(zeros, np.nan, one.values)
    return list(best.values())


def _numbers(table: Table, column: Column, reading: Reading) -> Series:
    sheet, cells = table.sheet, table.cells[column.index]
    markers = [
        str(mark) for name, mark in sheet.format.missing.items() if column.index in positions(name, sheet.header)
    ]
    numbers, unit, counts = values.numbers(cells, column, sheet.decimal, reading.missing + markers)
    if (
        counts["suspect"] > 3 + len(numbers) / 20
        and column.role in TARGETS
        and not (column.pattern or column.doubt > 0.5)
    ):
        row = next(row for row in np.flatnonzero(np.isnan(numbers)) if any(map(str.isdigit, str(cells[row]))))
        raise DataError(
            f"{sheet.name} has {counts['suspect']:,} cells in {column.header!r} that are no plain numbers, such as "
            f"{cells[row]!r} at line {table.cells[LINE][row]}; mend them, or set read.encoding or read.missing."
        )
    if column.index in positions(sheet.format.lost_thousand, sheet.header):
        numbers = np.where(numbers < 100, numbers + 1000, numbers)
    elif column.role == "pressure" and (bars := (numbers > 0.85) & (numbers < 1.1)).any():
        numbers = np.where(bars, numbers * 1000, numbers)  # bars, or 1.013 with a mark for thousands
    return Series(replace(column, units=(unit,)) if unit and not column.sure else column, numbers, counts)


def _possible_units(table: Table, one: Series, notices: list[str]) -> list[str]:
    """The units that a column may be in, by itself. One whose rows each name their unit is converted here."""
    sheet, metric = table.sheet, VARIABLES[COLUMNS[one.column.role]].metric
    if "codes" in table.labels and len(one.column.units) == len(sheet.format.unit_codes) - 1:
        codes, converted = table.cells[table.labels["codes"]], np.full(len(one.values), np.nan)
        for code, unit in zip(sheet.format.unit_codes[1:], one.column.units, strict=True):
            rows = codes.isin([code, str(code), f"{code}.0"])
            converted[rows] = values.to_metric(one.values[rows], one.column, unit, one.counts)
            one.unit = unit if rows[-1] else one.unit
        one.values = converted
        return [metric]
    stated, sample = list(one.column.units), values.sample(one.values) * one.column.scale
    fitting = stated if one.column.sure else values.fitting_units(sample, one.column)
    if sheet.format.measured_in and not stated:
        fitting = values.whole_in(sample, fitting, sheet.format.measured_in) or fitting
    if not fitting and not stated and one.column.role == "temperature":
        raise DataError(
            f"{sheet.name} has values such as {np.median(sample):g} in {one.column.header!r}, which are no "
            "temperatures in °C, °F or K; set read.units.temperature, such as '0.1 C'."
        )
    if stated and fitting and not {*stated} & {*fitting}:
        symbol = UNITS[fitting[0]].symbol
        notices.append(f"{sheet.name}: the values of {one.column.header!r} are read as {symbol}, to fit their size.")
    return [unit for unit in stated if unit in fitting] or fitting or stated or [metric]


def _agreeing_degrees(series: list[Series]) -> set[str]:
    """°C or °F, if under just one of them temperature and dew point give the humidity that is logged beside them."""
    found = {one.column.role: one.values[:2000] for one in series}
    if not {"temperature", "dewpoint", "humidity"} <= found.keys():
        return set()
    with np.errstate(all="ignore"):
        derived = {
            key: humidity(*(UNITS[key].to_metric(found[role]) for role in ("temperature", "dewpoint"))) for key in "cf"
        }
    close = {key: np.sum(np.abs(derived[key] - found["humidity"]) < 3) for key in "cf"}
    return {key for key, other in ("cf", "fc") if close[key] > 2 * close[other] + 3}
