"""Reading forecasts back from an archive or a hindcast's CSV or JSON, also once a spreadsheet has saved it."""

import re
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.forecasting.forecast import quantile_suffix
from weatherbp.stations import clocks, sheets, sources, values
from weatherbp.stations.columns import FORECAST, Column
from weatherbp.stations.names import COLUMNS, quantity
from weatherbp.stations.times import NONE, AmbiguousDatesError, parse_times
from weatherbp.variables import UNITS

_VALUE = re.compile(rf"({'|'.join(FORECAST)})_({'|'.join(UNITS)})(?:_q(\d+(?:\.\d+)?))?")
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")


class _Document(msgspec.Struct):
    forecast: list[dict[str, str | float | bool | None]]


def read_forecasts(source: Any, timezone: str | None = None) -> pd.DataFrame:
    """The forecasts in a file, folder or glob, in order, with the first of any that are repeated.

    The columns are `station` where the files have it, `issued`, `time`, `lead_hours`, each variable's median and
    quantiles in metric units, and `in_sample`. Times are in `timezone`, which is also the clock of those with no
    offset. Without it they are in a zone that has the file's offsets, or in none if it has none.
    """
    files = [file for path in sources.listing(source) for file in sources.unpack(sources.load(path))]
    frame = pd.concat([_read(file) for file in files], ignore_index=True)
    issued = _placed(frame.pop("wall").to_numpy(), frame.pop("offset").to_numpy(), timezone, files[0].name)
    frame.insert(0, "issued", issued)
    frame.insert(1, "time", issued + (frame["lead_hours"].to_numpy() * 3600).round().astype("m8[s]"))
    keys = ["issued", "lead_hours"]
    if "station" in frame:
        frame.insert(0, "station", frame.pop("station").fillna(""))
        keys.insert(0, "station")
    return frame.drop_duplicates(keys).sort_values(keys, ignore_index=True)


def _read(file: sources.File) -> pd.DataFrame:
    sheet = _sheet(file)
    names = [re.sub(r"[\s-]+", "_", name.partition("[")[0].strip().lower()) for name in sheet.header]
    place = {name: names.index(name) for name in names}
    found = [(index, match) for name, index in place.items() if (match := _VALUE.fullmatch(name))]
    found = [(index, match) for index, match in found if UNITS[match[2]].quantity == quantity(match[1])]
    found.sort(key=lambda entry: (FORECAST.index(entry[1][1]), float(entry[1][3] or 0)))
    if not {"issued", "time", "lead_hours"} <= place.keys() or all(match[3] for _, match in found):
        raise _not_forecasts(file.name, "it holds daily rows" if "date" in place else f"it has {', '.join(names[:5])}")
    labels = [place[name] for name in ("station", "in_sample") if name in place]
    times = [place["issued"], place["time"]]
    cells = sheet.cells([place["lead_hours"], *(index for index, _ in found)], times, labels)

    def numbers(index: int, role: str) -> np.ndarray:
        parsed, _, counts = values.numbers(cells[index], Column(index, names[index], role), sheet.decimal, [])
        bad = np.isinf(parsed)
        if counts["suspect"]:
            garbled = [cell for cell in cells[index].categories if re.search(r"\d", str(cell))]
            bad |= np.isnan(parsed) & cells[index].isin({*garbled} - {sheet.header[index]})
        if bad.any():
            raise _bad_cell(sheet, cells, index, bad, "a number")
        return parsed

    table = {"lead_hours": numbers(place["lead_hours"], "humidity")}
    for index, match in found:
        name = COLUMNS[match[1]] + (quantile_suffix(float(match[3]) / 100) if match[3] else "")
        table[name] = UNITS[match[2]].to_metric(numbers(index, match[1]))
    filled = ~np.isnan(list(table.values())[1:]).all(axis=0)  # not an empty row or a repeated header
    wall, offsets = _clock(sheet, cells, times)
    if (bad := filled & (wall == NONE)).any():
        raise _bad_cell(sheet, cells, times[0], bad, "a time such as 2024-03-01T06:00")
    if (bad := filled & ~((table["lead_hours"] > 0) & (table["lead_hours"] <= 1e5))).any():
        raise _bad_cell(sheet, cells, place["lead_hours"], bad, "a number of hours ahead")
    if not filled.any():
        raise _not_forecasts(file.name, "its rows are empty")
    frame = pd.DataFrame(table | {"wall": wall, "offset": offsets, "in_sample": False})
    if "in_sample" in place:
        flags = cells[place["in_sample"]]
        frame["in_sample"] = flags.isin([flag for flag in flags.categories if str(flag).strip().lower() in _TRUE])
    if "station" in place:
        frame["station"] = pd.Series(cells[place["station"]]).astype("str").str.strip().str.removeprefix("'")
    return frame[filled]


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


def _clock(sheet: sheets.Sheet, cells: dict[int, Any], places: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The issue times' clock readings and offsets. The times forecast help to tell a date's day from its month."""
    count = len(cells[places[0]])
    try:
        times = parse_times([np.concatenate([cells[index] for index in places])], sheet.name)
    except AmbiguousDatesError:
        raise DataError(
            f"{sheet.name} has dates whose day and month can be told apart in no row; write them as 2024-03-01T06:00."
        ) from None
    return times.wall[:count], np.full(count, NONE) if times.offsets is None else times.offsets[:count]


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
    text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else "" if pd.isna(cell) else str(cell)
    return DataError(
        f"{sheet.name} has {text.strip()[:40]!r} as {sheet.header[index]} at line {cells[sheets.LINE][row]}; "
        f"write {wanted} there, or delete the line."
    )
