"""Cells to clock readings.

A cell's shape is the cell with every digit as 0, such as `00/00/0000 00:00`. Cells of one shape are parsed together,
by the places of their digits. pandas is not used for this because it is fast only for ISO 8601: on a million times
such as `31/01/2024 06:00`, `to_datetime` takes 1.1 s of CPU when given the format, and this module 0.03 s without it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.errors import ConfigError, DataError
from weatherbp.stations.names import fold, months
from weatherbp.variables import DAY, HOUR

NONE = np.iinfo(np.int64).min  # Stands for a time or an offset that is absent. It is the integer of pandas' NaT.
_EARLIEST, _LATEST = np.array(["1700", "2200"], "M8[s]").astype(np.int64)  # Times outside these are mistakes.
_SPREADSHEET_1970 = 25569  # A spreadsheet's number for the first day of 1970.
_BLOCK_ROWS = 1 << 16  # Rows are parsed in blocks to save memory. A block's dates can be numbered in 16 bits.
_MAX_SHAPES = 3000  # This keeps the refusal of a column of junk quick.

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_OPENING = re.compile(r"[^\w#]*([a-z\x80-\xff]+[ .,]+){0,3}([a-z]{3}[-/])?0")  # A weekday or a month may come first.
_PLAIN_NUMBER = re.compile(r"\W*(0{1,7}|0*[.,]0+)\W*")
_CLOCK = re.compile(r"(?<![0:])(00?) ?[:h] ?(00?)(?::(00?)(?:[.,]0+)?)?(?!0)")
_OFFSET = re.compile(r" *(?:(?:utc|gmt)? ?([+-])(00?):?(00)?|z|utc|gmt)(?: *[(\[].*| utc)?[\s\0'\"]*$")
_AM_PM = re.compile(r"0 *(?:([ap])\.? *m?\.?|(sa|ch))(?![a-z\x80-\xff])")  # SA and CH are Vietnamese for AM and PM.
Span = tuple[int, int]


class AmbiguousDatesError(DataError):
    """Day and month can be swapped."""


class Times(Struct):
    """Clock readings as seconds since 1970, with NONE for a cell that is no time."""

    wall: np.ndarray
    offsets: np.ndarray | None = None  # Seconds east of UTC, NONE for a cell with none, and None if no cell has one.
    zone: str | None = None  # The zone of a DataFrame's times.
    date_order: str | None = None  # dmy, mdy or ymd, where it had to be chosen.


class Shape(Struct):
    """Where the numbers of a written time are, as spans of its bytes."""

    date: list[Any]  # Year, month and day if `order_known`, and otherwise as written. A named month is its number.
    order_known: bool
    clock: list[Span]
    am_pm: str | None  # a or p, on a 12-hour clock.
    offset: tuple[int, list[Span]] | None  # The sign, then the hours and minutes.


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
        days = parse_times([_filled_down(columns[0])], name, orders=orders, prefer=prefer)
        clock = _time_of_day(columns[1], name)
        wall = np.where((days.wall == NONE) | (clock.wall == NONE), NONE, days.wall // DAY * DAY + clock.wall)
        return Times(wall, clock.offsets, date_order=days.date_order)
    if isinstance(columns[0], pd.DatetimeIndex):
        return _from_index(columns[0].as_unit("s"))
    text = _as_integers(columns[0])
    for count, column in enumerate(columns[1:], 2):
        is_clock = count == len(columns) and count != 3  # The last of three columns is the day.
        text = text + b" " + (_zero_padded(column) if is_clock else _as_integers(column))
    if time_format:
        return _from_format(text, time_format)
    counted = _from_counts(text, name) if len(columns) == 1 else None
    return counted or _from_text(text, name, orders, prefer)


def as_written(cell: object) -> str:
    """A cell of a time column as text."""
    return (cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)).strip()


def as_floats(cells: np.ndarray) -> np.ndarray:
    """Cells of bytes as floats, with NaN for those that are no number."""
    try:
        return cells.astype(float)
    except ValueError:
        return pd.to_numeric(np.char.replace(cells, b",", b".").astype(object), errors="coerce").astype(float)


def has_date(cell: str) -> bool:
    """Whether a cell could be a date, with or without a time of day, or a Unix time."""
    return shape_of(cell) is not None or bool(re.fullmatch(r"[12]\d{9}(\d{3})?(\.\d+)?", cell))


def shape_of(cell: str) -> Shape | None:
    return _parse_shape(cell.encode().translate(_DIGITS_TO_ZERO)) if 5 < len(cell) < 80 else None


def _filled_down(dates: Any) -> Any:
    """Repeat dates that are written only on their day's first row."""
    if dates.dtype.kind != "S" or np.mean(dates == b"") <= 0.5:
        return dates
    return dates[np.maximum.accumulate(np.where(dates == b"", 0, np.arange(len(dates))))]


def _time_of_day(column: Any, name: str) -> Times:
    """Seconds since midnight. A spreadsheet may have given them a date, or made them fractions of a day."""
    sample = [str(cell) for cell in column[:1]] if isinstance(column, pd.DatetimeIndex) else _sample(column)
    if any(map(has_date, sample[:9])):
        wall = parse_times([column], name, orders=("dmy", "mdy"), prefer="dmy").wall
        return Times(np.where(wall == NONE, NONE, wall % DAY))
    if sum(bool(re.fullmatch(r"0[.,]\d*[1-9]\d*", cell)) for cell in sample) > len(sample) / 2:
        days = as_floats(column)
        return Times(np.where(np.abs(days) <= 1, _to_nearest_minute(days), NONE).astype(np.int64))
    codes, distinct = pd.factorize(column)
    times = _from_text(b"1970-01-01 " + _zero_padded(np.asarray(distinct, column.dtype)), name)
    return Times(times.wall[codes], None if times.offsets is None else times.offsets[codes])


def _to_nearest_minute(days: np.ndarray) -> np.ndarray:
    return np.round(days * (DAY // 60)) * 60


def _sample(column: np.ndarray) -> list[str]:
    """A few hundred cells from all over a column. The stride is odd, so that it meets every time of day."""
    return [as_written(cell) for cell in column[:: len(column) // 420 * 2 + 1].tolist() if cell]


def _as_integers(column: np.ndarray) -> np.ndarray:
    """Whole numbers without the `.0` that a column of floats gives them."""
    first = column[:9].tolist()
    if not any(first) or not all(re.fullmatch(rb" *\d+\.0|", cell) for cell in first):
        return column
    return np.where(np.char.endswith(column, b".0"), np.char.partition(column, b".")[:, 0], column)


def _zero_padded(column: np.ndarray) -> np.ndarray:
    """Times of day such as 0, 30 and 2330 with their leading zeros."""
    column = np.char.strip(_as_integers(column))
    is_number = np.char.isdigit(column)
    widths = np.char.str_len(column[is_number])
    if np.sum(widths > 2) <= min(1, len(widths) / 3):  # They are hours, perhaps with a line of totals.
        return column
    return np.where(is_number, np.char.zfill(column, 6 if np.median(widths) > 4 else 4), column)


def _from_index(index: pd.DatetimeIndex) -> Times:
    wall = index.tz_localize(None).asi8 if index.tz else index.asi8
    offsets = wall - index.asi8 if index.tz else None
    outside = (wall < _EARLIEST) | (wall >= _LATEST)
    return Times(np.where(outside, NONE, wall) if outside.any() else wall, offsets, getattr(index.tz, "key", None))


def _from_format(text: np.ndarray, pattern: str) -> Times:
    cells = pd.Series(np.char.decode(np.char.strip(text), "utf-8", "replace"))
    try:
        instants = pd.DatetimeIndex(pd.to_datetime(cells, format=pattern, errors="coerce", utc=True)).as_unit("s").asi8
    except (ValueError, re.error) as error:
        raise ConfigError(
            f"The setting read.time_format cannot be {pattern!r} ({error}); try %d/%m/%Y %H:%M."
        ) from None
    if "%z" not in pattern:
        return Times(instants)
    _, _, offsets = _fields(text)
    offsets = np.where((offsets == NONE) | (instants == NONE), 0, offsets)
    return Times(instants + offsets, offsets)


def _from_counts(text: np.ndarray, name: str) -> Times | None:
    """Unix seconds or finer, or a spreadsheet's days since 1900. None if the cells are neither."""
    sample = _sample(text)
    counts = np.array([cell.encode() for cell in sample if re.fullmatch(r"\d+([.,]\d+)?", cell)])
    if len(counts) <= len(sample) / 2:
        return None
    if np.mean(_from_text(counts, name).wall != NONE) > 0.8:  # They are compact dates, such as 2024030106.
        return None
    size = np.median(as_floats(counts))
    per_second = next((scale for scale in (1, 1e3, 1e6, 1e9) if 1e8 < size / scale < 5e9), None)  # 1973 to 2128
    if per_second:
        seconds = np.floor(as_floats(text) / per_second)
    elif 20_000 < size < 80_000:  # 1954 to 2119
        seconds = _to_nearest_minute(as_floats(text) - _SPREADSHEET_1970)
    else:
        return None
    wall = np.where(np.abs(seconds) < 7e9, seconds, NONE).astype(np.int64)
    return Times(wall, np.zeros(len(wall), np.int64) if per_second else None)


def _from_text(text: np.ndarray, name: str, orders: Sequence[str] = (), prefer: str | None = None) -> Times:
    """Times that are written out. Each distinct date is worked out once."""
    wall = np.empty(len(text), np.int64)
    offsets = None
    blocks = []
    for start in range(0, len(text), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        dates, wall[rows], stated = _fields(text[rows])
        codes, dates = pd.factorize(dates)
        blocks.append((rows, codes.astype(np.uint16), dates))
        if (stated != NONE).any():
            offsets = np.full(len(text), NONE) if offsets is None else offsets
            offsets[rows] = stated
    distinct = np.unique(np.concatenate([dates for _, _, dates in blocks]))
    order = _date_order(distinct, text, name, orders, prefer) if orders and (distinct < 0).any() else None
    distinct_days = _day_numbers(distinct, order or "ymd")
    for rows, codes, dates in blocks:
        days = distinct_days[np.searchsorted(distinct, dates)][codes]
        wall[rows] = np.where(days == NONE, NONE, days * DAY + wall[rows])
    return Times(wall, offsets, date_order=order)


def _date_order(dates: np.ndarray, text: np.ndarray, name: str, orders: Sequence[str], prefer: str | None) -> str:
    """The order in which the packed `dates` of the cells `text` have the fewest faults."""
    days = {order: _day_numbers(dates, order) for order in orders}
    faults = {order: _count_faults(days[order]) for order in orders}
    best = [order for order in orders if faults[order] == min(faults.values())]
    order = prefer if prefer and prefer in best else best[0]
    if prefer not in best and any((days[other] != days[order]).any() for other in best):
        example = text[np.argmax(_fields(text)[0] < 0)]
        raise AmbiguousDatesError(
            f"{name} has dates such as {as_written(example)!r}, whose day and month can be told apart in no row; "
            "set read.time_format, such as '%d/%m/%Y %H:%M'."
        )
    swapped = _day_numbers(dates, "mdy" if order == "dmy" else "dmy")
    if _count_faults(np.where(swapped == NONE, days[order], swapped)) + 5 < faults[order]:
        raise DataError(
            f"{name} has day and month swapped in the first twelve days of each month, as a spreadsheet of "
            "another locale leaves them; give the logger's own file."
        )
    return order


def _count_faults(days: np.ndarray) -> int:
    """Dates that do not exist count twice, and gaps between the others once."""
    return int(2 * np.sum(days == NONE) + np.sum(np.diff(np.sort(days[days != NONE])) > 1))


def _day_numbers(packed: np.ndarray, order: str) -> np.ndarray:
    """Days since 1970 of the packed dates that `_fields` gives, with NONE for those that do not exist."""
    parts = [abs(packed) // 10**8, abs(packed) // 10**4 % 10**4, abs(packed) % 10**4]
    year, month, day = (np.where(packed < 0, parts[order.index(part)], parts[i]) for i, part in enumerate("ymd"))
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)  # The pivot is that of strptime's %y.
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    valid = (year >= 1700) & (year < 2200) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(valid, days.astype(np.int64), NONE)


def _fields(text: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's packed date, second of the day and offset.

    A packed date is three groups of four digits. It is negative where their order is open, and 0 where there is none.
    """
    text = text.astype(f"S{(text.itemsize + 7) // 8 * 8}")  # Shapes are compared eight bytes at a time.
    shapes = np.frombuffer(text.tobytes().translate(_DIGITS_TO_ZERO), np.uint64).reshape(len(text), -1)
    groups: list[Any] = [slice(None)]
    if (shapes[1:] != shapes[:-1]).any():
        codes, _ = pd.factorize(shapes.view(text.dtype).ravel())
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])

    characters = text.view(np.uint8).reshape(len(text), -1)
    dates = np.zeros(len(text), np.int64)
    seconds = np.zeros(len(text), np.int32)
    offsets = np.full(len(text), NONE)
    for rows in groups[:_MAX_SHAPES]:
        shape = _parse_shape(shapes[rows][0].tobytes())
        if shape is None:
            continue
        cells = characters[rows]
        hour, minute, second = _numbers_at(cells, shape.clock, 3)
        if shape.am_pm:
            hour = np.where(hour > 12, hour, hour % 12 + (12 if shape.am_pm == "p" else 0))
        seconds[rows] = hour * HOUR + minute * 60 + second
        valid = (seconds[rows] <= DAY) & (minute < 60) & (second <= 60)
        if shape.offset:
            sign, spans = shape.offset
            hours, minutes = _numbers_at(cells, spans, 2)
            offsets[rows] = sign * (hours * HOUR + minutes * 60)
            valid &= (hours < 15) & (minutes < 60)
        first, middle, last = _numbers_at(cells, shape.date, 3)
        packed = first * 10**8 + middle * 10**4 + last
        dates[rows] = np.where(valid, packed if shape.order_known else -packed, 0)
    return dates, seconds, offsets


def _numbers_at(cells: np.ndarray, spans: list[Any], count: int) -> list[np.ndarray]:
    """`count` numbers from each row of characters. An integer among `spans` is itself, and a missing span is 0."""
    numbers = []
    for span in spans + [0] * (count - len(spans)):
        number = np.full(len(cells), span if isinstance(span, int) else 0, np.int16)
        for place in () if isinstance(span, int) else range(*span):
            number = number * 10 + (cells[:, place] - ord("0"))
        numbers.append(number.astype(np.int64))
    return numbers


@lru_cache(4096)
def _parse_shape(zeroed: bytes) -> Shape | None:
    """The shape of a cell whose digits are all written 0, or None if it is no date."""
    # One character for each byte, so that places in the text are places in the cell. No-break spaces become spaces.
    text = zeroed.replace(b"\xc2\xa0", b"  ").replace(b"\xe2\x80\xaf", b"   ").lower().decode("latin-1")
    if not _OPENING.match(text) or "=" in text[1:] or not 3 <= text.count("0") <= 30 or _PLAIN_NUMBER.fullmatch(text):
        return None
    clock = _CLOCK.search(text)
    offset = None
    if zone := _OFFSET.search(text, clock.end() if clock else len("0000-00-00 ")):
        offset = (-1 if zone[1] == "-" else 1, _group_spans(zone, 2, 3))
        text = text[: zone.start()]
    elif clock and re.search(" (utc|gmt) ", text):
        offset = (1, [])

    runs = [run.span() for run in re.finditer("0+", text) if not (clock and clock.start() <= run.start() < clock.end())]
    spans = _number_spans(runs)
    sizes = [end - start for start, end in spans]
    month = _named_month(zeroed)
    has_month_name = bool(month) and (len(spans) == 2 or (not clock and len(spans) > 2))
    date: list[Any] = spans[:3]
    rest = spans[3:]
    if has_month_name:
        date = [spans[0], month, spans[1]] if sizes[0] == 4 else [spans[1], month, spans[0]]
        rest = spans[2:]
    if len(date) < 3 or max(sizes) > 4 or 3 in sizes or runs[0][1] - runs[0][0] in (9, 11, 13):
        return None
    if len(rest) > (0 if clock else 3) or any(end - start > 2 for start, end in rest):
        return None

    time_of_day = _group_spans(clock, 1, 2, 3) if clock else rest
    marker = _AM_PM.search(text) if time_of_day else None
    am_pm = {"sa": "a", "ch": "p"}.get(marker[2], marker[1]) if marker else None
    return Shape(date, sizes[0] == 4 or has_month_name, time_of_day, am_pm, offset)


def _group_spans(match: re.Match[str], *groups: int) -> list[Span]:
    return [match.span(group) for group in groups if match[group]]


def _number_spans(runs: list[Span]) -> list[Span]:
    """Runs of digits as numbers. A compact date such as 20240301, or a time after a date such as 0630, is cut up."""
    spans: list[Span] = []
    for start, end in runs:
        if not spans and end - start >= 8:
            spans += [(start, start + 4), *((place, place + 2) for place in range(start + 4, end, 2))]
        elif len(spans) >= 3 and end - start in (4, 6):
            spans += [(place, place + 2) for place in range(start, end, 2)]
        else:
            spans.append((start, end))
    return spans


def _named_month(cell: bytes) -> int | None:
    """The last month that a cell names. An earlier one is a weekday, such as `mar` for Tuesday."""
    words = re.findall("[a-z]+", fold(cell.decode("utf-8", "ignore")).lower())
    return next((months()[word] for word in reversed(words) if word in months()), None)
