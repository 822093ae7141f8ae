"""The first lines of a file to its header, its separator and the place of its first row."""

import re
from typing import NamedTuple

import numpy as np

from weatherbp.errors import ConfigError, DataError
from weatherbp.settings import Reading
from weatherbp.stations import formats
from weatherbp.stations.formats import Format
from weatherbp.stations.lines import SAMPLE, split
from weatherbp.stations.names import COLUMNS, TIME_PARTS, role_of, squash, unit_of
from weatherbp.stations.shapes import has_date
from weatherbp.stations.sources import NoTableError

MAX_COLUMNS, MAX_PREAMBLE = 2000, 500
_ROUNDED_TIME = re.compile(r"\b(1[.,]\d{1,7}E\+(?:09|12))\b")
_TIME_PART = re.compile(r"\d[\d:.,]*( ?[aApP]\.?[mM]?\.?)?")


class Header(NamedTuple):
    """The `names` are on the line `at`, or -1 if the file has none, and the rows begin on the line `start`."""

    at: int
    start: int
    separator: str
    names: list[str]


def find(name: str, lines: list[str], reading: Reading) -> tuple[Header, Format]:
    """The header and the format of a file. Each name takes in what the lines around it say of its column."""
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(reading.separator or "", reading.separator)
    if separator and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise ConfigError(f"The setting read.separator cannot be {separator!r}; give one character, tab or space.")
    separators = separator or "\t;,| "
    known = formats.named(reading.format) if reading.format else None
    first = next(index for index, line in enumerate(lines) if line.strip() or index == len(lines) - 1)
    separator = next((separator for separator in separators if separator in lines[first]), ",")
    row = split(lines[first], separator)
    numeric = any(re.match(r"\d{2}", cell) for cell in row[:2])
    bare = known or (formats.identify([], ",".join(c.replace(",", ".") for c in row[:100])) if numeric else Format())
    header = None if bare.header and numeric else _search(lines, separators, reading)
    if header is None:
        known, header = bare, Header(-1, first, separator, _numbered(name, lines[first:], row, bare, reading))
    at, start, separator, names = header
    if len(names) > MAX_COLUMNS:
        raise DataError(f"{name} has more columns than the limit of {MAX_COLUMNS:,}; keep only the weather.")
    known = known or formats.identify(names, "\n".join(lines[: start + 1]))
    if at >= 0:
        rows = [split(line, separator) for line in lines[start : start + SAMPLE] if line.strip()]
        surplus = sum(any(row[len(names) :]) for row in rows) > len(rows) / 2
        if surplus or (separator == " " and len(names) > max(map(len, rows))):
            raise DataError(
                f"{name} has {len(names)} names at line {at + 1} but {len(rows[0])} cells at line {start + 1}; "
                "name every column once, and quote decimal commas or separate the cells with semicolons."
            )
        above = split(lines[at - 1], separator) if at else []
        names = _qualified(names, above, [split(line, separator) for line in lines[at + 1 : start]])
    return header._replace(names=names), known


class _Merit(NamedTuple):
    """How much a line looks like a header. The greatest is the best."""

    certain: bool = False  # it is a known format's, or names both a time and weather
    likely: bool = False
    names: int = 0


def _search(lines: list[str], separators: str, reading: Reading) -> Header | None:
    """A header names a time or a variable, and a row with a time follows it closely."""
    given = {squash(name): key for key, names in reading.columns.items() for name in np.atleast_1d(names)}
    best, most, worded = None, _Merit(), list[tuple[int, str, list[str]]]()
    for start, line in enumerate(lines[:MAX_PREAMBLE]):
        may_be_row = re.search(r"\d", line) and not line.startswith("#")
        for at, separator, names in worded[-12:] if may_be_row else ():
            row = split(line, separator)
            merit = _merit(names, row, separator, given)
            if merit and (merit > most or (best is None and start == at + 1 and separator != " ")):
                if len(row) == len(names) + 1 and row[-1] and has_date(row[0]) and re.match(r"\d\d?:\d\d", row[1]):
                    names = [names[0], "time", *names[1:]]  # one name for a date and a time that the separator parts
                best, most = Header(at, start, separator, names), merit
        if best and (most.certain or start > best.start + 50):
            break
        if re.search(r"[^\W\d_]", line):
            found = _readings(lines[start - 1] if start else "", line, separators)
            worded += [(start, separator, names) for separator, names in found if not any(map(has_date, names[:100]))]
    return best


def _merit(names: list[str], row: list[str], separator: str, given: dict[str, str]) -> _Merit | None:
    """That of `names` as the header of `row`, or None if that is no row of theirs. `given` are the user's roles."""
    prose = separator == " " and sum(cell[:1].isalpha() or cell[-1:] in ",;|" for cell in row) > len(row) / 2
    if prose or not max(2, len(names) // 2) <= len(row) <= 2 * len(names) + 5:
        return None
    roles = [given.get(squash(name)) or role_of(name) for name in names[:MAX_COLUMNS]]
    times = [cell for cell, role in zip(row, roles, strict=False) if role in ("time", *TIME_PARTS)]
    if not any(map(_TIME_PART.fullmatch, times)) and not any(map(has_date, row[:100])):
        return None
    wanted = {*COLUMNS, "value", *given.values()} - {"time"}
    weather = sum(role in wanted and not unit_of(name) for name, role in zip(names, roles, strict=False))
    signed = bool(formats.identify(names, "").signature)
    return _Merit(signed or bool(weather and times), signed or bool(weather or times), weather + len(times))


def _readings(upper: str, line: str, separators: str) -> list[tuple[str, list[str]]]:
    """Each separator that a line may have, with the names that it gives."""
    found = [(mark, split(line.lstrip("# "), mark)) for mark in separators if mark in line and mark != " "]
    if re.match(r"\W*Date\W+Time\W+Out\b", line):
        return [_stacked(upper, line, found[0][0] if found else " ")]
    if found or " " not in separators or " " not in line:
        return found
    # Among spaces, a unit in brackets belongs to the name before it.
    return [(" ", split(re.sub(r"(?<=\S) (?=[(\[])", "", line.lstrip("# ")), " "))]


def _stacked(upper: str, lower: str, separator: str) -> tuple[str, list[str]]:
    """The names of a Davis export, which span two lines, either separated or aligned on their right ends."""
    if separator != " ":
        pairs = zip(split(upper, separator) + [""] * len(lower), split(lower, separator), strict=False)
        return separator, [" ".join(pair).strip() for pair in pairs]
    names = {word.end(): word[0] for word in re.finditer(r"\S+", lower)}
    for word in reversed(list(re.finditer(r"\S+", upper))):
        end = min((abs(end - word.end()), end) for end in names)[1]
        names[end] = f"{word[0]} {names[end]}"
    return " ", list(names.values())


def _numbered(name: str, lines: list[str], row: list[str], known: Format, reading: Reading) -> list[str]:
    """The names for a file with no header: its format's, or its columns' numbers."""
    given = [str(cell) for names in reading.columns.values() for cell in np.atleast_1d(names)]
    names, text = known.header.split(), lines[0].strip()[:60]
    if names or len(row) > MAX_COLUMNS or (given and all(map(str.isdigit, given))):
        return names + [str(index + 1) for index in range(len(names), len(row))]
    if not any(map(str.strip, lines[1:])):
        raise NoTableError(f"{name} has only the line {text!r}; give a header and rows of readings.")
    if rounded := _ROUNDED_TIME.search("\n".join(lines[:5])):
        raise DataError(
            f"{name} has Unix times such as {rounded[1]}, which a spreadsheet has rounded; give the logger's own file."
        )
    remedy = "export it as CSV, with a header such as time,temperature and some rows, or set read.columns"
    if any(map(has_date, row[:3])):
        remedy = "add a header, or number the columns, as in --set 'read.columns={time: 1, temperature: 2}'"
    raise NoTableError(f"{name} has no table of times and weather readings (it starts {text!r}); {remedy}.")


def _qualified(names: list[str], above: list[str], below: list[list[str]]) -> list[str]:
    """Names with the units of a line under them. One that repeats is told apart by a group such as `Indoor`."""
    blank = [""] * len(names)
    units = next((row for row in below if any(map(unit_of, row))), []) + blank
    over = above[:] if len(above) > len(names) / 2 else []
    for index in range(1, len(over)):  # a group's name stands over its first column only
        over[index] = over[index] or over[index - 1]
    under = (below[0] if below else []) + blank
    found = []
    for index, name in enumerate(names):
        if names.count(name) > 1:
            groups = (over[min(index, len(over) - 1)] if over else "", "" if unit_of(under[index]) else under[index])
            name = " ".join(filter(None, (*groups, name)))
        found.append(f"{name} [{units[index]}]" if unit_of(units[index]) else name)
    return found
