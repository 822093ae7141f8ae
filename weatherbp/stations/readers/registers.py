"""Sheets laid out as a station's paper register, turned into a row for each time.

One kind has days down and months across, under titles that give the variable and the year. The other has a row a day
with the readings of several hours side by side. Either may repeat in blocks.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from pathlib import Path

from weatherbp.errors import DataError
from weatherbp.stations.names import COLUMNS, fold, months, role_of
from weatherbp.stations.readers.header import SEPARATORS, split
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import has_date
from weatherbp.text import csv_lines, first_few
from weatherbp.variables import VARIABLES

_FIRST_LINES = 30  # The first header lies within these.
_MAX_BYTES = 1 << 23  # Centuries of registers are smaller than this.
_LEAST_HOURS = 3
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_HOUR = r"(?i)(?<![\d:])([01]?\d|2[0-4])(?: ?(?:h|giờ|gio|uhr)(?:00)?|:00(?::00)?)(?![\w:])"
# This passes over nearly every other file at the cost of a search, so only it is compiled for every run.
_MAY_BE_HEADER = re.compile(r"xii|\bde[czs]|\bdic|11\W+\D*12\W*(?:[^\W\d].*)?$|(?:\d ?(?:h|gi|uhr|:00).*){3}")
_YEAR = r"(?<![\d.,])(1[89]\d\d|2[01]\d\d)(?!\d|[.,][1-9])"
_LABELLED_YEAR = r"(?:^|nam|year)\W*\d{4}"
_FULL_DATE = r"\d[/.-]\d\d?[/.-]\d|ngay \d\d? thang"
_MONTH_AND_YEAR = r"(?:thang\W*(\d\d?)\D{1,8}|(?<![\d/-])(\d\d?)[/-])([12]\d{3})"
_DAY = r"\d\d?(?:[.,]0*)?"
_DATE_ROLES = ("time", "year", "month", "day", "station")
_Rows = list[list[str]]


def unfolded(name: str, data: bytes, head: list[str], chosen: Collection[str], notices: list[str]) -> bytes | None:
    """A register as CSV with a row for each time, or None if the text, whose first lines are `head`, is none.

    A table stays as it is if the user has `chosen` one of its columns.
    """
    if len(data) > _MAX_BYTES:
        return None
    for number, line in enumerate(head[:_FIRST_LINES]):
        separator = next((mark for mark in SEPARATORS[:-1] if mark in line), ",")
        if has_date(line.partition(separator)[0].strip('"')) or not _MAY_BE_HEADER.search(line[:2000].lower()):
            continue
        cells = split(line, separator)
        has_clock = re.search(r"\b(?!0?0:00)\d\d?:\d\d", "".join(head[number + 1 : number + 4]))
        if not {*chosen} & {*cells} and (_month_columns(cells) or (_hour_columns(cells) and not has_clock)):
            rows = [split(line, separator) for line in data.decode("utf-8", "replace").split("\n")]
            return _Register(name, notices).unfold(rows)
    return None


def _month_columns(cells: list[str]) -> dict[int, int]:
    """The month of each column, if there is one for each month."""
    words = [re.sub(r"^(thang|th|t)\W*(?=\d|[ivx]+$)|\W", "", fold(cell).lower()) for cell in cells]
    numbers = [
        int(word) if word.isdecimal() else _ROMAN.index(word) + 1 if word in _ROMAN else months().get(word)
        for word in words
    ]
    columns = {index: number for index, number in enumerate(numbers) if number is not None}
    # A row of numbers is a header only if it has a name beside it and is in order, unlike a row of readings.
    in_order = list(columns.values()) if any(map(str.isdecimal, cells)) else sorted(columns.values())
    return columns if in_order == list(range(1, 13)) and len(cells) > len(columns) else {}


def _hour_columns(cells: list[str]) -> dict[int, tuple[int, str]]:
    """The hour and the rest of the name of each column that has one, if a variable other than a sum has several."""
    found = {}
    for index, cell in enumerate(cells):
        if (hour := re.search(_HOUR, cell)) and not has_date(cell):
            found[index] = (int(hour[1]), " ".join(re.sub(r"[(\[]\s*[)\]]|_", " ", re.sub(_HOUR, "", cell)).split()))
    for rest in {rest for _, rest in found.values()}:
        role = role_of(rest)
        is_reading = not rest or role not in COLUMNS or not VARIABLES[COLUMNS[role]].accumulates
        hours = {hour for hour, other in found.values() if other == rest}
        if is_reading and (role or len(rest) < 2) and len(hours) >= _LEAST_HOURS:
            return found
    return {}


def _day_column(header: list[str]) -> int:
    """The column of days or dates: that so named, or else the one before the readings."""
    readings = _month_columns(header) or _hour_columns(header)
    named = (index for index, cell in enumerate(header) if index not in readings and role_of(cell) in ("day", "time"))
    return next(named, max(min(readings) - 1, 0))


@dataclass
class _Register:
    """Collects the cells of a register's blocks."""

    name: str
    notices: list[str]
    titles: list[str] = field(default_factory=list)  # The cells above the current block, the nearest last.
    cells: dict[tuple[tuple[str, str], ...], dict[str, str]] = field(default_factory=dict)  # By time, then by name.
    names: dict[str, str] = field(default_factory=dict)  # The first title of each variable.

    def unfold(self, rows: _Rows) -> bytes:
        path = Path(self.name)
        self.titles = [path.parent.stem if path.parent.suffix else "", path.stem if path.suffix else path.name]
        starts = [place for place, row in enumerate(rows) if _month_columns(row) or _hour_columns(row)]
        above = rows[: starts[0]]
        for start, end in pairwise([*starts, len(rows)]):
            self.titles += [" ".join(filter(None, row)) for row in above]
            header = rows[start]
            body = [row + [""] * (len(header) - len(row)) for row in rows[start + 1 : end]]
            day = _day_column(header)
            days = [
                row for row in body if re.fullmatch(_DAY, row[day]) or (has_date(row[day]) and sum(map(bool, row)) > 2)
            ]
            if _month_columns(header):
                self._add_months(header, days)
            else:
                self._add_hours(header, (above[-1] if above else []) + [""] * len(header), days)
            above = body[max((place + 1 for place, row in enumerate(body) if row in days[-1:]), default=0) :]
        if not self.cells:
            raise NoTableError(f"{self.name} has a header but no day with a reading; fill it in first.")
        keys = [key for key, _ in next(iter(self.cells))]
        names = list(dict.fromkeys(name for cells in self.cells.values() for name in cells))
        table = [[*dict(time).values(), *(cells.get(name, "") for name in names)] for time, cells in self.cells.items()]
        return csv_lines([keys + names, *table]).encode()

    def _add_months(self, header: list[str], days: _Rows) -> None:
        columns = _month_columns(header)
        year_column = next((index for index, cell in enumerate(header) if role_of(cell) == "year"), None)
        day_column = _day_column(header)
        year = self._year(header[day_column])
        if year is None and year_column is None:
            raise DataError(f"{self.name} has days down and months across but no year; write it above the table.")
        found_cells = {}
        for row in days:
            year = year if year_column is None else row[year_column] or year
            for index, month in columns.items():
                with suppress(ValueError, OverflowError):  # There is no such day.
                    found_cells[date(int(float(year or "")), month, int(re.split("[.,]", row[day_column])[0]))] = row[
                        index
                    ]
        # A blank may be a dry day, but not in a month that has no entry at all, or after the last.
        filled = [day for day, cell in found_cells.items() if cell]
        filled_months = {(day.year, day.month) for day in filled}
        last = max(filled, default=date.min)
        name = self._variable()
        for day in sorted(found_cells):
            if day <= last and (day.year, day.month) in filled_months:
                self._add((("date", day.isoformat()),), name, found_cells[day])

    def _add_hours(self, header: list[str], groups: list[str], days: _Rows) -> None:
        columns = _hour_columns(header)
        labels = {index: cell or groups[index] for index, cell in enumerate(header) if index not in columns}
        dates = {index: label for index, label in labels.items() if role_of(label) in _DATE_ROLES} or {
            _day_column(header): "date"
        }
        lacks_month = all(role_of(label) != "month" for label in dates.values())
        is_day_only = lacks_month and not any(has_date(row[index]) for row in days[:1] for index in dates)
        periods = [found for title in self.titles if (found := re.search(_MONTH_AND_YEAR, fold(title).lower()))]
        if is_day_only and days and not periods:
            raise DataError(f"{self.name} has days but no month; write it above the table, such as 7/2024.")
        daily = [label for index, label in labels.items() if label and index not in dates]
        if daily and not self.notices:
            self.notices.append(
                f"{self.name}: left out {first_few(daily, 12)}, which are for no one hour; to read a row a day "
                "instead, name one of them in read.columns."
            )
        names = {}
        group = ""
        for index in range(len(header)):
            group = groups[index] or group  # A group's name stands over its first column only.
            if index in columns:
                names[index] = columns[index][1] or (group if role_of(group) in COLUMNS else self._variable())
        for row in days:
            time = tuple((label, row[index]) for index, label in dates.items())
            if is_day_only:
                month = periods[-1][1] or periods[-1][2]
                time = (("year", periods[-1][3]), ("month", month), ("day", row[_day_column(header)]))
            for index, (hour, _) in columns.items():
                self._add((*time, ("hour", str(hour))), names[index], row[index])

    def _year(self, corner: str) -> str | None:
        """The nearest year that is labelled as one or stands alone, or else the nearest that is no part of a date."""
        titles = [fold(title).lower() for title in [*self.titles, corner]]
        titles = [title for title in titles if len(re.findall(_YEAR, title)) == 1 and not re.search(_FULL_DATE, title)]
        labelled = [title for title in titles if re.search(_LABELLED_YEAR, title)]
        return re.findall(_YEAR, (labelled or titles)[-1])[0] if titles else None

    def _variable(self) -> str:
        """The nearest title that names a variable, as the first block of that variable had it."""
        for title in reversed(self.titles):
            name = " ".join(re.sub(_YEAR, "", title).split())
            if (role := role_of(name)) in COLUMNS:
                return self.names.setdefault(role, name)
        return "readings"

    def _add(self, time: tuple[tuple[str, str], ...], name: str, cell: str) -> None:
        earlier = self.cells.setdefault(time, {}).setdefault(name, cell)
        if earlier != cell:
            when = " ".join(value for _, value in time)
            raise DataError(
                f"{self.name} has both {earlier!r} and {cell!r} as {name!r} at {when}; give each block a title with "
                "its variable and year, and each station a sheet of its own."
            )
