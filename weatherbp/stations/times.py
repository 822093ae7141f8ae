"""Cells to times. Cells of one shape, such as `00/00/0000 00:00`, are parsed together by the place of their digits."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import ConfigError, DataError
from weatherbp.stations.shapes import ZEROED, Span, has_date, parse_shape

HOUR, DAY = 3600, 86400
NONE = np.iinfo(np.int64).min  # a time or an offset that is absent
_SHEET_1970 = 25569  # a spreadsheet's number for the first day of 1970
_BLOCK, _MAX_SHAPES = 1 << 16, 3000
_FIRST, _LAST = np.array(["1700", "2200"], "M8[s]").astype(np.int64)


class AmbiguousDatesError(DataError):
    """Day and month can be swapped."""


class Times(Struct):
    """Clock readings as seconds since 1970, with NONE for a cell that is no time.

    `offsets` are seconds east of UTC, NONE for a cell with none, and None where no cell has one.
    `zone` is the zone of a DataFrame's times. `order` is that of day, month and year, where it had to be chosen.
    """

    wall: np.ndarray
    offsets: np.ndarray | None = None
    zone: str | None = None
    order: str | None = None


def parse_times(
    columns: Sequence[Any],
    name: str,
    *,
    time_format: str | None = None,
    orders: Sequence[str] = ("dmy", "mdy", "ymd"),
    prefer: str | None = None,
) -> Times:
    """Times from one column of bytes, or from several in the order date (or year, month, day), then time of day.

    Of the date `orders`, that which gives consecutive days is used. Where two do, `prefer` decides, or it is an error.
    """
    if len(columns) == 2 and not time_format:
        dates = columns[0]
        if dates.dtype.kind == "S" and np.mean(dates == b"") > 0.5:  # each is written once, on its day's first row
            dates = dates[np.maximum.accumulate(np.arange(len(dates)) * (dates != b""))]
        days = parse_times([dates], name, orders=orders, prefer=prefer)
        clock = _clock(columns[1], name)
        wall = np.where((days.wall == NONE) | (clock.wall == NONE), NONE, days.wall // DAY * DAY + clock.wall)
        return Times(wall, clock.offsets, None, days.order)
    if isinstance(index := columns[0], pd.DatetimeIndex):
        instants = index.as_unit("s").asi8
        wall = index.as_unit("s").tz_localize(None).asi8 if index.tz else instants
        odd = (wall < _FIRST) | (wall >= _LAST)
        offsets = wall - instants if index.tz else None
        return Times(np.where(odd, NONE, wall) if odd.any() else wall, offsets, getattr(index.tz, "key", None))
    text = _whole(columns[0])
    for place, column in enumerate(columns[1:], 2):
        is_clock = place == len(columns) and place != 3  # the last of three is the day
        text = np.char.add(np.char.add(text, b" "), _padded(column) if is_clock else _whole(column))
    if time_format:
        return _by_format(text, time_format)
    return (len(columns) == 1 and _counted(text, name)) or _written(text, name, orders, prefer)


def as_written(cell: object) -> str:
    """A cell of a time column as text."""
    return (cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)).strip()


def _clock(column: Any, name: str) -> Times:
    """Seconds since midnight. A spreadsheet may have made them fractions of a day, or given them a date."""
    probe = [str(cell) for cell in column[:1]] if isinstance(column, pd.DatetimeIndex) else _probe(column)
    if any(map(has_date, probe[:9])):
        times = parse_times([column], name, orders=("dmy", "mdy"), prefer="dmy")
        return Times(np.where(times.wall == NONE, NONE, times.wall % DAY))
    if sum(bool(re.fullmatch(r"0[.,]\d*[1-9]\d*", cell)) for cell in probe) > len(probe) / 2:
        return Times(np.where(np.abs(days := numbers(column)) <= 1, np.round(days * 1440) * 60, NONE).astype(np.int64))
    which, distinct = pd.factorize(column)
    times = _written(np.char.add(b"1970-01-01 ", _padded(np.asarray(distinct, column.dtype))), name, (), None)
    return Times(times.wall[which], None if times.offsets is None else times.offsets[which])


def _probe(column: np.ndarray) -> list[str]:
    """A few hundred cells from all over a column. The stride is odd, so that it meets every time of day."""
    return [as_written(cell) for cell in column[:: len(column) // 420 * 2 + 1].tolist() if cell]


def numbers(cells: np.ndarray) -> np.ndarray:
    """Cells of bytes as floats, with NaN for those that are no number."""
    try:
        return cells.astype(float)
    except ValueError:
        return pd.to_numeric(np.char.replace(cells, b",", b".").astype(object), errors="coerce").astype(float)


def _whole(column: np.ndarray) -> np.ndarray:
    """Whole numbers without the `.0` that a column of floats gives them."""
    floats = all(re.fullmatch(rb" *\d+\.0|", cell) for cell in column[:9].tolist()) and any(column[:9])
    if not floats:
        return column
    return np.where(np.char.endswith(column, b".0"), np.char.partition(column, b".")[:, 0], column)


def _padded(column: np.ndarray) -> np.ndarray:
    """Times of day such as 0, 30 and 2330 with their leading zeros."""
    column = np.char.strip(_whole(column))
    digits = np.char.isdigit(column)
    widths = np.char.str_len(column[digits])
    if np.sum(widths > 2) <= min(1, len(widths) / 3):  # hours, perhaps with a line of totals
        return column
    return np.where(digits, np.char.zfill(column, 6 if np.median(widths) > 4 else 4), column)


def _by_format(text: np.ndarray, pattern: str) -> Times:
    cells = pd.Series(np.char.decode(np.char.strip(text), "utf-8", "replace"))
    try:
        instants = pd.DatetimeIndex(pd.to_datetime(cells, format=pattern, errors="coerce", utc=True)).as_unit("s").asi8
    except (ValueError, re.error) as error:
        raise ConfigError(
            f"The setting read.time_format cannot be {pattern!r} ({error}); try %d/%m/%Y %H:%M."
        ) from None
    if "%z" not in pattern:
        return Times(instants)
    offsets = _fields(text)[2]
    offsets = np.where((offsets == NONE) | (instants == NONE), 0, offsets)
    return Times(instants + offsets, offsets)


def _counted(text: np.ndarray, name: str) -> Times | None:
    """Times that are counts: Unix seconds or finer, or a spreadsheet's days since 1900."""
    probe = _probe(text)
    counts = np.array([cell.encode() for cell in probe if re.fullmatch(r"\d+([.,]\d+)?", cell)])
    if len(counts) <= len(probe) / 2 or np.mean(_written(counts, name, (), None).wall != NONE) > 0.8:
        return None
    size = np.median(numbers(counts))
    scale = next((scale for scale in (1, 1e3, 1e6, 1e9) if 1e8 < size / scale < 5e9), None)
    if scale is None and not 20_000 < size < 80_000:
        return None
    seconds = np.floor(numbers(text) / scale) if scale else np.round((numbers(text) - _SHEET_1970) * 1440) * 60
    wall = np.where(np.abs(seconds) < 7e9, seconds, NONE).astype(np.int64)
    return Times(wall, np.zeros(len(wall), np.int64) if scale else None)


def _written(text: np.ndarray, name: str, orders: Sequence[str], prefer: str | None) -> Times:
    """Times that are written out. Cells are taken in blocks to save memory, and each distinct date is placed once."""
    wall, offsets, blocks = np.empty(len(text), np.int64), None, []
    for start in range(0, len(text), _BLOCK):
        rows = slice(start, start + _BLOCK)
        dates, wall[rows], stated = _fields(text[rows])
        which, distinct = pd.factorize(dates)
        blocks.append((rows, which.astype(np.uint16), distinct))
        if (stated != NONE).any():
            offsets = np.full(len(text), NONE) if offsets is None else offsets
            offsets[rows] = stated
    distinct = np.unique(np.concatenate([block[2] for block in blocks]))
    order = _order(distinct, text, name, orders, prefer) if orders and (distinct < 0).any() else None
    days = _days(distinct, order or "ymd")
    for rows, which, dates in blocks:
        own = days[np.searchsorted(distinct, dates)][which]
        wall[rows] = np.where(own == NONE, NONE, own * DAY + wall[rows])
    return Times(wall, offsets, None, order)


def _order(dates: np.ndarray, text: np.ndarray, name: str, orders: Sequence[str], prefer: str | None) -> str:
    """The order in which the packed `dates` of the cells `text` have the fewest faults."""
    readings = {order: _days(dates, order) for order in orders}
    faults = {order: _faults(days) for order, days in readings.items()}
    best = [order for order in orders if faults[order] == min(faults.values())]
    order = prefer if prefer and prefer in best else best[0]
    if prefer not in best and any((readings[other] != readings[order]).any() for other in best):
        example = text[np.argmax(_fields(text)[0] < 0)]
        raise AmbiguousDatesError(
            f"{name} has dates such as {as_written(example)!r}, whose day and month can be told apart in no row; "
            "set read.time_format, such as '%d/%m/%Y %H:%M'."
        )
    swapped = _days(dates, "mdy" if order == "dmy" else "dmy")
    if _faults(np.where(swapped == NONE, readings[order], swapped)) + 5 < faults[order]:
        raise DataError(
            f"{name} has day and month swapped in the first twelve days of each month, as a spreadsheet of "
            "another locale leaves them; give the logger's own file."
        )
    return order


def _faults(days: np.ndarray) -> int:
    """Dates that do not exist count twice, and gaps between the others once."""
    return int(2 * np.sum(days == NONE) + np.sum(np.diff(np.sort(days[days != NONE])) > 1))


def _days(packed: np.ndarray, order: str) -> np.ndarray:
    """Days since 1970 of dates packed as three groups of four digits, and negative where their order is open."""
    written = [abs(packed) // 10**8, abs(packed) // 10**4 % 10**4, abs(packed) % 10**4]
    year, month, day = (np.where(packed < 0, written[order.index(part)], written[i]) for i, part in enumerate("ymd"))
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    valid = (year >= 1700) & (year < 2200) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(valid, days.astype(np.int64), NONE)


def _fields(text: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's packed date (0 if it has none), second of the day and offset."""
    text = text.astype(f"S{-(-text.itemsize // 8) * 8}")
    shapes = np.frombuffer(text.tobytes().translate(ZEROED), np.uint64).reshape(len(text), -1)
    digits = text.view(np.uint8).reshape(len(text), -1)
    dates, seconds, offsets = np.zeros(len(text), np.int64), np.zeros(len(text), np.int32), np.full(len(text), NONE)
    groups: list[Any] = [slice(None)]
    if (shapes[1:] != shapes[:-1]).any():
        which = pd.factorize(shapes.view(text.dtype).ravel())[0]
        groups = np.split(np.argsort(which, kind="stable"), np.cumsum(np.bincount(which))[:-1])
    for rows in groups[:_MAX_SHAPES]:
        if (shape := parse_shape(shapes[rows][0].tobytes())) is None:
            continue
        cells = digits[rows]
        first, second, third = (_number(cells, span) for span in shape.date)
        hour, minute, rest = (_number(cells, span) for span in _filled(shape.clock, 3))
        if shape.half:
            hour = np.where(hour > 12, hour, hour % 12 + 12 * (shape.half == "p"))
        seconds[rows] = hour * 3600 + minute * 60 + rest
        valid = (seconds[rows] <= DAY) & (minute < 60) & (rest <= 60)
        dates[rows] = (first * 10**8 + second * 10**4 + third) * valid * (1 if shape.settled else -1)
        if shape.offset:
            hours, minutes = (_number(cells, span) for span in _filled(shape.offset[1], 2))
            offsets[rows] = shape.offset[0] * (hours * 3600 + minutes * 60)
            dates[rows] *= (hours < 15) & (minutes < 60)
    return dates, seconds, offsets


def _filled(spans: list[Span], size: int) -> list[Span]:
    return spans + [(0, 0)] * (size - len(spans))


def _number(cells: np.ndarray, span: Span | int) -> Any:
    if isinstance(span, int):
        return np.int64(span)
    number = np.zeros(len(cells), np.int16)
    for place in range(*span):
        number = number * 10 + (cells[:, place] - 48)
    return number.astype(np.int64)
