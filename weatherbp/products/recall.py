"""Reading forecasts back from an archive or a hindcast's CSV or JSON, also once a spreadsheet has saved it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.models.forecast import quantile_suffix
from weatherbp.stations import clocks, sheets, sources, values
from weatherbp.stations.columns import TARGETS, Column
from weatherbp.stations.names import COLUMNS, quantity
from weatherbp.stations.times import NONE, AmbiguousDatesError, parse_times
from weatherbp.variables import UNITS

PIECE = 1 << 22  # bytes
_AS_WRITTEN = re.compile(rb"(station,)?issued,time,lead_hours,.*\n.*\d{4}-\d\d-\d\dT")
_VALUE = re.compile(rf"(?P<role>{'|'.join(TARGETS)})_(?P<unit>{'|'.join(UNITS)})(?:_q(?P<level>\d+(?:\.\d+)?))?")
_LABELS: tuple[str, ...] = ("issued", "time", "station", "in_sample")
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")


class _Document(msgspec.Struct):
    forecast: list[dict[str, str | float | bool | None]]


def read_forecasts(source: Any, timezone: str | None = None) -> pd.DataFrame:
    """The forecasts in a file, folder or glob, in order, with the first of any that are repeated.

    The columns are `station` where the files have it, `issued`, `time`, `lead_hours`, each variable's median and
    quantiles in metric units as float32, and `in_sample`. Times are in `timezone`, which is also the clock of those
    with no offset. Without it they are in a zone that has the file's offsets, or in none if it has none.
    """
    parts = (_frame(sheet) for path in sources.listing(source) for sheet in _sheets(path))
    frame = pd.concat(parts, ignore_index=True)
    issued = _placed(frame.pop("wall").to_numpy(), frame.pop("offset").to_numpy(), timezone, str(source))
    frame.insert(0, "issued", issued)
    frame.insert(1, "time", issued + (frame["lead_hours"].to_numpy() * 3600).round().astype("m8[s]"))
    keys = ["issued", "lead_hours"]
    if "station" in frame:
        frame.insert(0, "station", frame.pop("station").fillna(""))
        keys.insert(0, "station")
    return frame.drop_duplicates(keys).sort_values(keys, ignore_index=True)


def _sheets(path: Path) -> Iterator[sheets.Sheet]:
    """A year of hourly forecasts is 80 MB, so a file that is as weatherbp wrote it is read a piece at a time."""
    if not _is_long_and_untouched(path):
        yield from map(_sheet, sources.unpack(sources.load_file(path)))
        return
    with path.open("rb") as file:
        header, line = file.readline(), 2
        while rows := file.read(PIECE) + file.readline():
            if path.stat().st_size - file.tell() < PIECE:  # the rest might be only a torn line, which is no table
                rows += file.read()
            yield msgspec.structs.replace(_sheet(sources.File(str(path), header + rows)), line=line)
            line += rows.count(b"\n")


def _is_long_and_untouched(path: Path) -> bool:
    with suppress(OSError):
        if path.stat().st_size > PIECE:
            with path.open("rb") as file:
                return bool(_AS_WRITTEN.match(file.read(1 << 16)))
    return False


def _columns(sheet: sheets.Sheet) -> tuple[dict[str, int], dict[str, int]]:
    """By plain name, the positions of the columns of numbers and those of the labels."""
    names = [re.sub(r"[\s-]+", "_", name.partition("[")[0].strip().lower()) for name in sheet.header]
    matches = filter(None, map(_VALUE.fullmatch, dict.fromkeys(names)))
    found = [match for match in matches if UNITS[match["unit"]].quantity == quantity(match["role"])]
    found.sort(key=lambda match: (TARGETS.index(match["role"]), float(match["level"] or 0)))
    if not {"issued", "time", "lead_hours"} <= {*names} or all(match["level"] for match in found):
        raise _not_forecasts(sheet.name, "it holds daily rows" if "date" in names else f"it has {', '.join(names[:5])}")
    numbers = {name: names.index(name) for name in ("lead_hours", *(match[0] for match in found))}
    labels = {name: names.index(name) for name in _LABELS if name in names}
    return numbers, labels


def _frame(sheet: sheets.Sheet) -> pd.DataFrame:
    """The checked rows, with the issue time as `wall` and `offset`."""
    numbers, labels = _columns(sheet)
    cells = sheet.cells(numbers.values(), labels=labels.values())  # times repeat, so they are small as labels
    place = numbers | labels
    hours = _numbers(sheet, cells, place["lead_hours"], "humidity")  # a role that has no words for numbers
    table, filled = {"lead_hours": hours}, np.zeros(len(hours), bool)
    for match in filter(None, map(_VALUE.fullmatch, place)):
        name = COLUMNS[match["role"]] + (quantile_suffix(float(match["level"]) / 100) if match["level"] else "")
        written = _numbers(sheet, cells, place[match[0]], match["role"])
        table[name] = UNITS[match["unit"]].to_metric(written).astype(np.float32)
        filled |= ~np.isnan(table[name])  # not an empty row or a repeated header
    wall, offsets = _clock(sheet.name, cells[place["issued"]], cells[place["time"]])
    if (bad := filled & (wall == NONE)).any():
        raise _bad_cell(sheet, cells, place["issued"], bad, "a time such as 2024-03-01T06:00")
    if (bad := filled & ~((hours > 0) & (hours <= 1e5))).any():
        raise _bad_cell(sheet, cells, place["lead_hours"], bad, "a number of hours ahead")
    if not filled.any():
        raise _not_forecasts(sheet.name, "its rows are empty")
    frame = pd.DataFrame(table | {"wall": wall, "offset": offsets, "in_sample": False})
    if "in_sample" in place:
        flags = cells[place["in_sample"]]
        frame["in_sample"] = flags.isin([flag for flag in flags.categories if str(flag).strip().lower() in _TRUE])
    if "station" in place:
        ids = cells[place["station"]].map(lambda cell: str(cell).strip().removeprefix("'"), na_action="ignore")
        frame["station"] = pd.Series(ids).astype("str")
    return frame[filled]


def _numbers(sheet: sheets.Sheet, cells: dict[int, Any], index: int, role: str) -> np.ndarray:
    """NaN for a blank or a word. A cell with digits that is no number is an error."""
    parsed, _, counts = values.numbers(cells[index], Column(index, sheet.header[index], role), sheet.decimal, [])
    bad = np.isinf(parsed)
    if counts["suspect"]:
        garbled = [cell for cell in cells[index].categories if re.search(r"\d", str(cell))]
        bad |= np.isnan(parsed) & cells[index].isin({*garbled} - {sheet.header[index]})
    if bad.any():
        raise _bad_cell(sheet, cells, index, bad, "a number")
    return parsed


def _sheet(file: sources.File) -> sheets.Sheet:
    if file.data.startswith(b"{"):
        try:
            rows = pd.DataFrame(msgspec.json.decode(file.data, type=_Document).forecast)
        except (msgspec.DecodeError, ValueError):
            raise _not_forecasts(file.name, "it is not the whole of a forecast's JSON") from None
        file = sources.File(file.name, rows.to_csv(index=False).encode())
    try:
        return sheets.from_file(file, defaults().read)
    except sources.NoTableError:
        raise _not_forecasts(file.name, "it has no CSV table with rows") from None


def _clock(name: str, issued: pd.Categorical, valid: pd.Categorical) -> tuple[np.ndarray, np.ndarray]:
    """The issue times' clock readings and offsets. The times forecast help to tell a date's day from its month."""
    texts = [*issued.categories, *valid.categories, ""]  # a missing cell's code is −1, which is the blank
    try:
        times = parse_times([np.array([str(text).encode()[:80] for text in texts])], name)
    except AmbiguousDatesError:
        raise DataError(
            f"{name} has dates whose day and month can be told apart in no row; write them as 2024-03-01T06:00."
        ) from None
    offsets = np.full(len(texts), NONE) if times.offsets is None else times.offsets
    return times.wall[issued.codes], offsets[issued.codes]


def _placed(wall: np.ndarray, offsets: np.ndarray, timezone: str | None, name: str) -> pd.DatetimeIndex:
    bare = offsets == NONE
    if timezone is None and bare.all():
        return clocks.to_index(wall, None)
    if timezone is None and bare.any():
        raise DataError(f"{name} has times with an offset and times with none; set timezone to the station's zone.")
    zone = timezone or clocks.zone_of_offsets(wall, offsets)
    instants = wall - np.where(bare, 0, offsets)
    local = clocks.to_index(wall[bare], None).tz_localize(clocks.zone(zone), True, "shift_forward")
    instants[bare] = local.as_unit("s").asi8
    return clocks.to_index(instants, zone)


def _not_forecasts(name: str, reason: str) -> DataError:
    return DataError(
        f"{name} is not a table of forecasts with issued, time, lead_hours and a variable such as temperature_c: "
        f"{reason}. Give an archive, or the CSV of 'weatherbp forecast --from TIME --every 25h' without --daily."
    )


def _bad_cell(sheet: sheets.Sheet, cells: dict[int, Any], index: int, bad: np.ndarray, wanted: str) -> DataError:
    row = int(bad.argmax())
    cell = cells[index][row]
    text = "" if pd.isna(cell) else str(cell)
    return DataError(
        f"{sheet.name} has {text.strip()[:40]!r} as {sheet.header[index]} at line {cells[sheets.LINE][row]}; "
        f"write {wanted} there, or delete the line."
    )
