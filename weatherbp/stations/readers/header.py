"""Finding the header, the separator and the first row among the first lines of a text file."""

import csv
import re
from typing import NamedTuple

import numpy as np

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.formats import Format
from weatherbp.stations.names import COLUMNS, TIME_PARTS, role_of, squash, unit_of
from weatherbp.stations.readers.table import SAMPLE_ROWS
from weatherbp.stations.sources import NoTableError
from weatherbp.stations.times import has_date

# These limits keep the refusal of a file that is no table quick.
MAX_COLUMNS = 2000
MAX_PREAMBLE = 500
SEPARATORS = "\t;,| "  # Those least likely to occur within a cell come first.
_ROUNDED_UNIX_TIME = re.compile(r"\b(1[.,]\d{1,7}E\+(?:09|12))\b")
_TIME_PART = re.compile(r"\d[\d:.,]*( ?[aApP]\.?[mM]?\.?)?")


class Header(NamedTuple):
    """The names of a file's columns. Lines count from 0, and `line` is None where the file has no header."""

    line: int | None
    first_row: int
    separator: str
    names: list[str]

    def sample(self, lines: list[str]) -> list[list[str]]:
        return [split(line, self.separator) for line in lines[self.first_row :][:SAMPLE_ROWS] if line.strip()]


class _Score(NamedTuple):
    """How much a line looks like a header. The greatest is the best."""

    certain: bool = False  # It is a known format's, or names both a time and weather.
    likely: bool = False
    known_names: int = 0


def split(line: str, separator: str) -> list[str]:
    """A line's cells, without padding. A space as separator stands for any run of spaces."""
    if '"' not in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    line = line.replace("\r", "")[:100_000]  # The csv module refuses a cell of over 131,072 characters.
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def find_header(name: str, lines: list[str], reading: Reading) -> tuple[Header, Format]:
    """The header and the format of a file. Each name takes in what the lines around it say of its column."""
    separators = _allowed_separators(reading)
    known = formats.named(reading.format) if reading.format else None

    # A format that has no header is known by its first row.
    first = next((index for index, line in enumerate(lines) if line.strip()), len(lines) - 1)
    separator = next((separator for separator in separators if separator in lines[first]), ",")
    row = split(lines[first], separator)
    is_data = any(re.match(r"\d{2}", cell) for cell in row[:2])
    plain_row = ",".join(cell.replace(",", ".") for cell in row[:100])
    headerless = known or (formats.identify([], plain_row) if is_data else Format())

    header = None if headerless.header and is_data else _search(lines, separators, reading)
    if header is None:
        known = headerless
        header = Header(None, first, separator, _default_names(name, lines[first:], row, known, reading))
    if len(header.names) > MAX_COLUMNS:
        raise DataError(f"{name} has more columns than the limit of {MAX_COLUMNS:,}; keep only the weather.")
    known = known or formats.identify(header.names, "\n".join(lines[: header.first_row + 1]))
    if header.line is None:
        return header, known

    rows = header.sample(lines)
    width = len(header.names)
    mostly_longer = sum(any(row[width:]) for row in rows) > len(rows) / 2
    if mostly_longer or (header.separator == " " and width > max(map(len, rows))):
        raise DataError(
            f"{name} has {width} names at line {header.line + 1} but {len(rows[0])} cells at line "
            f"{header.first_row + 1}; name every column once, and quote decimal commas or separate the cells with "
            "semicolons."
        )
    above = split(lines[header.line - 1], header.separator) if header.line else []
    below = [split(line, header.separator) for line in lines[header.line + 1 : header.first_row]]
    return header._replace(names=_qualified(header.names, above, below)), known


def _allowed_separators(reading: Reading) -> str:
    if not reading.separator:
        return SEPARATORS
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(reading.separator, reading.separator)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise ConfigError(f"The setting read.separator cannot be {separator!r}; give one character, tab or space.")
    return separator


def _search(lines: list[str], separators: str, reading: Reading) -> Header | None:
    """A header names a time or a variable, and a row with a time follows it closely."""
    user_roles = {squash(name): role for role, names in reading.columns.items() for name in np.atleast_1d(names)}
    candidates: list[tuple[int, str, list[str]]] = []
    best = None
    best_score = _Score()
    for number, line in enumerate(lines[:MAX_PREAMBLE]):
        if re.search(r"\d", line) and not line.startswith("#"):
            for header_line, separator, names in candidates[-12:]:
                row = split(line, separator)
                score = _score(names, row, separator, user_roles)
                last_resort = best is None and number == header_line + 1 and separator != " "
                if score and (score > best_score or last_resort):
                    best = Header(header_line, number, separator, _with_time_name(names, row))
                    best_score = score
        if best and (best_score.certain or number > best.first_row + 50):
            break
        if re.search(r"[^\W\d_]", line):
            for separator, names in _splittings(lines[number - 1] if number else "", line, separators):
                if not any(map(has_date, names[:100])) and not _is_numbers(names):
                    candidates.append((number, separator, names))
    return best


def _is_numbers(cells: list[str]) -> bool:
    """Whether a line starts with a number and is mostly numbers, as is Open-Meteo's `52.5,9.7,55.0,0,GMT,GMT`."""
    numeric = [bool(re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell)) for cell in cells[:100]]
    return any(numeric[:1]) and sum(numeric) > len(numeric) / 2


def _with_time_name(names: list[str], row: list[str]) -> list[str]:
    """Add a name where a date and a time of day have one between them, and the separator parts them."""
    if len(row) == len(names) + 1 and row[-1] and has_date(row[0]) and re.match(r"\d\d?:\d\d", row[1]):
        return [names[0], "time", *names[1:]]
    return names


def _score(names: list[str], row: list[str], separator: str, user_roles: dict[str, str]) -> _Score | None:
    """The score of `names` as the header of `row`, or None if that cannot be a row of theirs."""
    is_prose = separator == " " and sum(cell[:1].isalpha() or cell[-1:] in ",;|" for cell in row) > len(row) / 2
    if is_prose or not max(2, len(names) // 2) <= len(row) <= 2 * len(names) + 5:
        return None
    roles = [user_roles.get(squash(name)) or role_of(name) for name in names[:MAX_COLUMNS]]
    times = [cell for cell, role in zip(row, roles, strict=False) if role in ("time", *TIME_PARTS)]
    if not any(map(_TIME_PART.fullmatch, times)) and not any(map(has_date, row[:100])):
        return None
    wanted = {*COLUMNS, "value", *user_roles.values()} - {"time"}
    weather = sum(role in wanted and not unit_of(name) for name, role in zip(names, roles, strict=False))
    is_known = bool(formats.identify(names, "").signature)
    return _Score(is_known or bool(weather and times), is_known or bool(weather or times), weather + len(times))


def _splittings(above: str, line: str, separators: str) -> list[tuple[str, list[str]]]:
    """Each separator that a line may have, with the names that it gives."""
    text = line.lstrip("# ")
    found = [(mark, split(text, mark)) for mark in separators if mark in line and mark != " "]
    if re.match(r"\W*Date\W+Time\W+Out\b", line):
        separator = found[0][0] if found else " "
        return [(separator, _davis_names(above, line, separator))]
    if found or " " not in separators or " " not in line:
        return found
    # Among spaces, a unit in brackets belongs to the name before it.
    return [(" ", split(re.sub(r"(?<=\S) (?=[(\[])", "", text), " "))]


def _davis_names(upper: str, lower: str, separator: str) -> list[str]:
    """The names of a Davis export, which span two lines, either separated or aligned on their right ends."""
    if separator != " ":
        pairs = zip(split(upper, separator) + [""] * len(lower), split(lower, separator), strict=False)
        return [" ".join(pair).strip() for pair in pairs]
    names = {word.end(): word[0] for word in re.finditer(r"\S+", lower)}
    for word in reversed(list(re.finditer(r"\S+", upper))):
        _, nearest = min((abs(end - word.end()), end) for end in names)
        names[nearest] = f"{word[0]} {names[nearest]}"
    return list(names.values())


def _default_names(name: str, lines: list[str], row: list[str], known: Format, reading: Reading) -> list[str]:
    """The names for a file with no header: its format's, or its columns' numbers if the user has numbered them."""
    chosen = [str(cell) for names in reading.columns.values() for cell in np.atleast_1d(names)]
    names = known.header.split()
    if names or len(row) > MAX_COLUMNS or (chosen and all(map(str.isdigit, chosen))):
        return names + [str(index + 1) for index in range(len(names), len(row))]
    start = lines[0].strip()[:60]
    if not any(map(str.strip, lines[1:])):
        raise NoTableError(f"{name} has only the line {start!r}; give a header and rows of readings.")
    if rounded := _ROUNDED_UNIX_TIME.search("\n".join(lines[:5])):
        raise DataError(
            f"{name} has Unix times such as {rounded[1]}, which a spreadsheet has rounded; give the logger's own file."
        )
    remedy = "export it as CSV, with a header such as time,temperature and some rows, or set read.columns"
    if any(map(has_date, row[:3])):
        remedy = "add a header, or number the columns, as in --set 'read.columns={time: 1, temperature: 2}'"
    raise NoTableError(f"{name} has no table of times and weather readings (it starts {start!r}); {remedy}.")


def _qualified(names: list[str], above: list[str], below: list[list[str]]) -> list[str]:
    """Names with the units of a line under them. One that repeats is told apart by a group such as `Indoor`."""
    blank = [""] * len(names)
    units = next((row for row in below if any(map(unit_of, row))), []) + blank
    subtitles = (below[0] if below else []) + blank
    groups = (above if len(above) > len(names) / 2 else []) + blank
    group = ""
    qualified = []
    for index, name in enumerate(names):
        group = groups[index] or group  # A group's name stands over its first column only.
        if names.count(name) > 1:
            subtitle = "" if unit_of(subtitles[index]) else subtitles[index]
            name = " ".join(filter(None, (group, subtitle, name)))
        qualified.append(f"{name} [{units[index]}]" if unit_of(units[index]) else name)
    return qualified
