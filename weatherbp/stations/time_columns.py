"""Which of a sheet's columns hold the time."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from weatherbp.settings import Reading
from weatherbp.stations.columns import chosen_by_user
from weatherbp.stations.formats import positions
from weatherbp.stations.names import TIME_PARTS, Name, recognise, squash
from weatherbp.stations.shapes import has_date, shape_of
from weatherbp.stations.sheets import Sheet
from weatherbp.stations.sources import NoTableError

_CLOCK = re.compile(r"\d\d?[:h]\d\d\b.*|\d\d?(:\d\d)+[ap]m?|\d{4} UTC|\d\d? ?[AP]M")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00)?|12:00(:00)? AM)$")
_COUNT = re.compile(r"\d{5}([.,]\d+)?|\d{16,19}")  # a spreadsheet's days, or Unix microseconds and finer
_SHEET_EPOCH = re.compile(r"\b1899\b|^1900-01-01 ")  # the date that a spreadsheet gives to a time of day
_UNNAMED = 6  # the first columns, in which a time is sought whatever they are called


class _Dates(NamedTuple):
    """A column of dates. The least is the best: named as a time, with a time of day, and with a known offset."""

    unnamed: bool
    needs_clock: bool
    local: bool
    doubt: float
    place: int


def time_columns(sheet: Sheet, reading: Reading) -> list[int]:
    """The columns that make up the time, largest part first."""
    if chosen := chosen_by_user("time", sheet.header, reading):
        return chosen
    for names in sheet.format.time:
        chosen += [index for index in positions(names, sheet.header) if index not in chosen][:1]
    if chosen:
        return chosen
    dates, clocks, parts = _candidates(sheet)
    hour, clock = parts.get("hour", parts.get("time")), clocks[:1]
    if not clock and hour is not None:
        clock = [hour, *(parts[part] for part in ("minute", "second") if part in parts)]
    if dates and not (dates.unnamed and "year" in parts):
        return [dates.place, *clock] if dates.needs_clock else [dates.place]
    for date in (("year", "month", "day"), ("year", "day_of_year")):
        if parts.keys() >= set(date):
            return [parts[part] for part in date] + clock
    if reading.time_format and (found := sorted([*clocks, *parts.values()])):
        return found
    seen = f"{sheet.header[clock[0]]!r} holds only {sheet.sample[0][clock[0]]!r}" if clock else "no column holds one"
    raise NoTableError(
        f"{sheet.name} has no dates: {seen}. Add a date to each row, or set read.columns.time and read.time_format."
    )


def local_columns(sheet: Sheet, reading: Reading, time: list[int]) -> list[int]:
    """The columns of the station's own clock, in a sheet whose `time` is a Unix time or is headed UTC."""
    absolute = re.fullmatch(r"1\d{9}(\d{3})?", sheet.sample[0][time[0]]) or "utc" in sheet.header[time[0]].lower()
    if len(time) > 1 or not absolute or reading.time_format or sheet.format.time:
        return []
    try:
        found = time_columns(sheet.without(time), replace(reading, columns={}))
    except NoTableError:
        return []
    return found if any(":" in sheet.sample[0][index] for index in found) else []


def _candidates(sheet: Sheet) -> tuple[_Dates | None, list[int], dict[str, int]]:
    """The best column of dates, the columns of times of day, and those of parts such as the month."""
    dated, clocks, parts = list[_Dates](), [], dict[str, int]()
    for index, header in enumerate(sheet.header):
        name = recognise(header) or Name("", doubt=99)
        named = name.role in ("time", *TIME_PARTS)
        if not named and (index >= _UNNAMED or name.role):
            continue
        cells = [row[index] for row in sheet.sample if re.search(r"\w" if name.role == "month" else r"\d", row[index])]
        if not cells:
            continue
        first = cells[0].removesuffix(".0")
        shape = shape_of(first) or shape_of(cells[-1])
        # Dates that repeat from row to row need a time of day from another column.
        wanted = dated and len({row[min(dated).place] for row in sheet.sample}) < len(sheet.sample) / 2
        is_clock = wanted and _SHEET_EPOCH.search(first) if shape else (named or wanted) and _CLOCK.fullmatch(first)
        if is_clock:
            clocks.append(index)
        elif shape and (named or not first.isdigit()):
            needs_clock = not shape.clock or all(map(_MIDNIGHT.search, cells))
            local = not shape.offset and "utc" not in header.lower()
            dated.append(_Dates(not named, needs_clock, local, name.doubt, index))
        elif name.role == "time" and (has_date(first) or _COUNT.fullmatch(first)):
            whole_days = all(len(cell) == 5 for cell in cells)
            dated.append(_Dates(False, whole_days, not has_date(first), name.doubt, index))
        elif named:
            parts.setdefault("minute" if squash(header)[:2] == "mm" and "hour" in parts else name.role, index)
    return min(dated, default=None), clocks, parts
