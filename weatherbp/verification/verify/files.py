"""Reading files of forecasts: an archive, a hindcast or daily rows, also as a spreadsheet saves them.

A table that weatherbp did not write is passed to `foreign`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.models.forecast import quantile_suffix
from weatherbp.products.archive import DAY_EXTREMES, FORMAT, FORMAT_COLUMN, SECONDS_LATE
from weatherbp.products.days import extreme_variable
from weatherbp.products.probabilities import RAIN_24H, STEP_RAIN, Probability
from weatherbp.products.thresholds import WET
from weatherbp.stations import readers, sources, units
from weatherbp.stations.readers import RawTable
from weatherbp.stations.times import NONE
from weatherbp.text import inert
from weatherbp.variables import DAY, HOUR, OWN_UNIT, UNITS, VARIABLES, Unit
from weatherbp.verification.verify import cells, foreign
from weatherbp.verification.verify.forecasts import Forecasts, in_order, number_issues
from weatherbp.verification.verify.packing import GrowingTable

CHUNK_BYTES = 1 << 22  # A year of hourly forecasts is some 100 MB, so an archive is read in chunks of this size.
_MAX_LEAD_HOURS = 1e5  # This is over eleven years, so a larger lead is a damaged cell.
_HEAD_BYTES = 1 << 16  # A header and a row are shorter than this.
_AS_WRITTEN = re.compile(rb"(station,)?issued,time,lead_hours,.*\n.*\d{4}-\d\d-\d\dT")
_QUANTILE = re.compile(r"(?P<median>.+)_q(?P<level>\d\d?(?:\.\d+)?)")
_BY_STEP = ("issued", "time", "lead_hours")
_BY_DAY = ("issued", "date", "lead_days")
# A spreadsheet writes true in its own language.
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")


class _Known(NamedTuple):
    column: str
    unit: Unit
    role: str


def _known_names() -> dict[str, _Known]:
    """Each name under which a known variable or its daily extreme is forecast."""
    names: dict[str, _Known] = {}
    for column, variable in VARIABLES.items():
        forms = {variable.name: column}
        for lowest in (True, False):
            extreme = extreme_variable(column, lowest=lowest)
            forms[extreme.name] = column if variable.peaks and not lowest else extreme.column
        for suffix, unit in UNITS.items():
            if variable.use != "derived" and unit.quantity == variable.unit.quantity:
                names |= {f"{name}_{suffix}": _Known(one, unit, variable.name) for name, one in forms.items()}
    return names


_KNOWN = _known_names()


class _Forecasted(NamedTuple):
    """A variable's median, at the level 0, or one of its quantiles, at a `position` in a table."""

    known: _Known
    level: float
    position: int

    @property
    def name(self) -> str:
        return self.known.column + (quantile_suffix(self.level / 100) if self.level else "")


class _Document(msgspec.Struct):
    forecast: list[dict[str, str | float | bool | None]]


def read_forecasts(source: Any, timezone: str | None = None, own: Sequence[str] = ()) -> Forecasts:
    """The forecasts in a file, folder, glob or DataFrame, with the first of any that are repeated.

    A user's column is a variable if it has quantiles or is named in `own`. `timezone` is as in `cells.in_zone`.
    """
    tables: Iterator[RawTable]
    if isinstance(source, pd.DataFrame):
        tables = iter([_table(source)])
        name = "the DataFrame"
        expected = 0
    else:
        paths = sources.listing(source)
        tables = chain.from_iterable(map(_tables, paths))
        expected = sum(map(_expected_rows, paths))
        name = str(source)
    first = next(tables)
    if _layout(first) is None:
        return foreign.read([first, *tables], name, timezone, own)
    return _read_own(chain([first], tables), expected, name, timezone, own)


def _read_own(
    tables: Iterable[RawTable], expected: int, name: str, timezone: str | None, own: Sequence[str]
) -> Forecasts:
    steps = GrowingTable({"issue": np.int32, "lead_hours": np.float32}, expected)
    days = GrowingTable({"issue": np.int32, "date": "M8[s]"})
    parts: list[pd.DataFrame] = []
    for table in tables:
        parts.append(_add_rows(table, own, sum(map(len, parts)), steps, days))
    found = pd.concat(parts, ignore_index=True)
    found["issued"] = cells.in_zone(found.wall.to_numpy(), found.offset.to_numpy(), timezone, name)
    issues, numbers = number_issues(found)

    def numbered(table: GrowingTable, within: str) -> pd.DataFrame:
        columns = table.hand_over()
        columns["issue"] = numbers[columns["issue"]]
        return in_order(columns, within)

    return Forecasts(name, issues, numbered(steps, "lead_hours"), numbered(days, "date"))


def _tables(path: Path) -> Iterator[RawTable]:
    """The tables in a file. A long one that is as weatherbp wrote it gives a table for each chunk."""
    if not _expected_rows(path):
        yield from map(_table, readers.contents(sources.load_file(path)))
        return
    with path.open("rb") as file:
        header = file.readline()
        line = 2
        while rows := file.read(CHUNK_BYTES) + file.readline():
            if path.stat().st_size - file.tell() < CHUNK_BYTES:  # The rest might be a torn line, which is no table.
                rows += file.read()
            yield msgspec.structs.replace(_table(sources.File(str(path), header + rows)), first_line=line)
            line += rows.count(b"\n")


def _expected_rows(path: Path) -> int:
    """Ample room for the rows of a long file that is as weatherbp wrote it, and zero for any other."""
    with suppress(OSError):
        size = path.stat().st_size
        if size > CHUNK_BYTES:
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            return 2 * size * head.count(b"\n") // len(head) if _AS_WRITTEN.match(head) else 0
    return 0


def _table(source: sources.File | pd.DataFrame) -> RawTable:
    """The table in a file. In weatherbp's own JSON, that is the list under `forecast`."""
    name = "the DataFrame" if isinstance(source, pd.DataFrame) else source.name
    if isinstance(source, sources.File) and re.match(rb'\{\s*"(station|issued|forecast)":', source.data):
        try:
            rows = pd.DataFrame(msgspec.json.decode(source.data, type=_Document).forecast)
        except (msgspec.DecodeError, ValueError):
            raise foreign.not_forecasts(name, "it is not the whole of a forecast's JSON") from None
        source = sources.File(name, rows.to_csv(index=False).encode())
    try:
        return readers.read_table(source, foreign.reading())
    except sources.NoTableError:
        raise foreign.not_forecasts(name, "it has no table with rows") from None


def _names(table: RawTable) -> list[str]:
    """The header's cells in snake case."""
    return [re.sub(r"[\s-]+", "_", name.partition("[")[0].strip().lower()) for name in table.header]


def _layout(table: RawTable) -> tuple[str, str, str] | None:
    """The columns that a table starts with if weatherbp wrote it, in either of its layouts."""
    names = _names(table)
    if not any(name in _KNOWN or _QUANTILE.fullmatch(name) for name in names):
        return None
    return next((keys for keys in (_BY_STEP, _BY_DAY) if {*keys} <= {*names}), None)


def _add_rows(
    table: RawTable, own: Sequence[str], first_issue: int, steps: GrowingTable, days: GrowingTable
) -> pd.DataFrame:
    """Add a table's values to `steps` and `days`, without empty rows and repeated headers.

    Gives the forecasts that they are from, which are numbered from `first_issue`, with times as `wall` and `offset`.
    """
    names = _names(table)
    layout = _layout(table)
    forecast = _forecast_columns(table.header, names, own)
    if layout is None or not forecast:
        raise foreign.not_forecasts(table.name, f"it has {', '.join(names[:5])}, unlike those that weatherbp writes")
    issued, valid, lead = map(names.index, layout)
    labels = {name: names.index(name) for name in ("station", "in_sample") if name in names}
    of_steps, of_days = _other_columns(table.header, names, by_day=layout is _BY_DAY)
    formats = [names.index(FORMAT_COLUMN)] if FORMAT_COLUMN in names else []
    numeric = [lead, *formats, *(one.position for one in forecast), *of_steps.values(), *of_days.values()]
    table = table.load(numeric, labels=[issued, valid, *labels.values()])  # Times repeat, so they are small as labels.
    if any((cells.numbers(table, index) > FORMAT).any() for index in formats):
        raise DataError(f"{table.name} has rows in a format after {FORMAT}, from a newer weatherbp; upgrade this one.")

    values = {
        one.name: one.known.unit.to_metric(cells.numbers(table, one.position, one.known.role)) for one in forecast
    }
    filled = _any_value(values)
    if not filled.any():
        raise foreign.not_forecasts(table.name, "its rows are empty")
    wall, offsets, valid_wall = _times(table, issued, valid)
    cells.refuse(table, issued, filled & (wall == NONE), "a time such as 2024-03-01T06:00")
    issues = pd.DataFrame({"wall": wall, "offset": offsets, "in_sample": False})
    issues["station"] = pd.Categorical(cells.station_ids(table, labels.get("station")))
    if "in_sample" in labels:
        flags = table.cells[labels["in_sample"]]
        issues["in_sample"] = flags.isin([flag for flag in flags.categories if str(flag).strip().lower() in _TRUE])
    issues = issues[filled]
    is_first = issues.ne(issues.shift()).any(axis=1).to_numpy()
    issue = np.zeros(len(filled), int)
    issue[filled] = first_issue + np.cumsum(is_first) - 1

    day_values = _other_values(table, of_days)
    leads = cells.numbers(table, lead)
    by_lead = wall + np.nan_to_num(leads * (DAY if layout is _BY_DAY else HOUR)).astype(int)
    valid_wall = np.where(valid_wall == NONE, by_lead, valid_wall)  # A spreadsheet may have left a date unreadable.
    if layout is _BY_DAY:
        cells.refuse(table, lead, filled & ~(leads >= 0), "a number of days ahead")
        day_values = values | day_values
    else:
        cells.refuse(table, lead, filled & ~((leads > 0) & (leads <= _MAX_LEAD_HOURS)), "a number of hours ahead")
        steps.add({"issue": issue, "lead_hours": leads} | values | _other_values(table, of_steps), filled)
    if day_values:
        days.add(
            {"issue": issue, "date": (valid_wall // DAY * DAY).astype("M8[s]")} | day_values,
            filled & _any_value(day_values),
        )
    return issues[is_first].astype({"station": str})


def _any_value(columns: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce([~np.isnan(values) for values in columns.values()])


def _forecast_columns(header: list[str], names: list[str], own: Sequence[str]) -> list[_Forecasted]:
    """The variables that have a median, the known ones first."""
    own_columns = {inert(column): column for column in own}
    with_quantiles = {median for median, level in map(without_quantile, header) if level}
    found: dict[tuple[str, float], _Forecasted] = {}
    for position, (cell, name) in enumerate(zip(header, names, strict=True)):
        median, level = without_quantile(cell)
        known_median, known_level = without_quantile(name)
        if median not in own_columns and known_median in _KNOWN:
            known = _KNOWN[known_median]
            level = known_level
        elif median in own_columns or median in with_quantiles:
            column = own_columns.get(median) or re.sub(r"^'(?=[=+\-@])", "", median)
            known = _Known(column, OWN_UNIT, units.PLAIN_ROLE)
        else:
            continue
        found.setdefault((known.column, level), _Forecasted(known, level, position))
    order = list(dict.fromkeys([*VARIABLES, *(column for column, _ in found)]))
    kept = [one for one in found.values() if (one.known.column, 0) in found]
    return sorted(kept, key=lambda one: (order.index(one.known.column), one.level))


def without_quantile(name: str) -> tuple[str, float]:
    """A column's name without its quantile's suffix, and the level in %, which is 0 where there is none."""
    match = _QUANTILE.fullmatch(name)
    return (match["median"], float(match["level"])) if match else (name, 0)


def _other_columns(header: list[str], names: list[str], *, by_day: bool) -> tuple[dict[str, int], dict[str, int]]:
    """The positions of what is kept beside the variables, by step and by day.

    The chance of rain in 24 hours serves only to give that of a day, so it is not kept where the table has that.
    """
    if by_day:
        return {}, {name: index for index, name in enumerate(names) if re.fullmatch(r"\w+_probability", name)}
    chances = {index: one for index, cell in enumerate(header) if (one := Probability.of_header(cell, np.nan))}
    has_wet_days = any(one.is_rain(WET) for one in chances.values())
    of_steps = {}
    of_days = {}
    for index, one in chances.items():
        if one.is_rain(STEP_RAIN) or (one.is_rain(RAIN_24H) and not has_wet_days):
            of_steps[header[index]] = index
        elif not one.is_rain(RAIN_24H):
            of_days[header[index]] = index
    kept = DAY_EXTREMES | {SECONDS_LATE: SECONDS_LATE}
    return of_steps, of_days | {kept[name]: index for index, name in enumerate(names) if name in kept}


def _other_values(table: RawTable, positions: Mapping[str, int]) -> dict[str, np.ndarray]:
    values = {name: cells.numbers(table, index) for name, index in positions.items()}
    for name, index in positions.items():
        if "_probability" in name:
            cells.refuse(table, index, (values[name] < 0) | (values[name] > 1), "a probability from 0 to 1")
    return values


def _times(table: RawTable, issued: int, valid: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The issue times' clock readings and offsets, and the valid times' clock readings.

    They are read together, since each helps to tell the other's day from its month.
    """
    issue_cells, valid_cells = table.cells[issued], table.cells[valid]
    texts = [*issue_cells.categories, *valid_cells.categories, ""]  # A missing cell's code of −1 picks the blank.
    times = cells.times([np.array([str(text).encode()[:80] for text in texts])], table.name)
    assert times.offsets is not None
    valid_wall = times.wall[len(issue_cells.categories) :][valid_cells.codes]
    return times.wall[issue_cells.codes], times.offsets[issue_cells.codes], valid_wall
