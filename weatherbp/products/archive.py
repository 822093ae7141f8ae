"""The archive of issued forecasts: a CSV file that only grows, and keeps each forecast once.

Every later release must open it, so its layout is fixed here and does not follow the outputs: `station` where the data
has an id, `issued`, `time`, `lead_hours`, each variable's median and quantiles in metric units, and last `in_sample`.
Years of hourly forecasts are too many to rewrite every hour, so rows are appended. Since the last cell holds no
reading, a line that a kill or a power cut has torn either lacks cells or lacks nothing that matters.

`keep` writes it. `read_forecasts` reads it, or a hindcast's CSV or JSON, also once a spreadsheet has saved it.
"""

import csv
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.files import PATIENCE, append, locked, replacing, writing
from weatherbp.models.forecast import quantile_suffix
from weatherbp.products.issuing import Issued
from weatherbp.stations import iso, readers, sources, units, zones
from weatherbp.stations.columns import TARGET_ROLES, Column
from weatherbp.stations.names import COLUMNS, quantity
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.times import NONE, AmbiguousDatesError, parse_times
from weatherbp.text import csv_lines, inert
from weatherbp.variables import HOUR, UNITS

STATION = "station"
_IN_SAMPLE = "in_sample"
LOOK_BACK = 1 << 22  # A repeat is sought this many bytes before a station's last row: weeks of hourly forecasts.
_LONGEST_LINE = 1 << 16  # bytes
_Row = dict[str, str]

CHUNK_BYTES = 1 << 22  # A year of hourly forecasts is 80 MB, so an archive is read in chunks of this size.
_MAX_LEAD_HOURS = 1e5  # This is over eleven years, so a larger lead is a damaged cell.
_AS_WRITTEN = re.compile(rb"(station,)?issued,time,lead_hours,.*\n.*\d{4}-\d\d-\d\dT")
_VALUE = re.compile(rf"(?P<role>{'|'.join(TARGET_ROLES)})_(?P<unit>{'|'.join(UNITS)})(?:_q(?P<level>\d+(?:\.\d+)?))?")
_LABELS = ("issued", "time", "station", "in_sample")
# A spreadsheet writes true in its own language.
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")


class _Document(msgspec.Struct):
    forecast: list[dict[str, str | float | bool | None]]


def append_forecast(path: str | Path, issued: Issued, station: str | None = None) -> None:
    """Add a forecast to the archive. Of two with the same station and issue time, the first stays."""
    rows = _rows(issued, station or issued.record.origin.station)
    names = list(rows[0])
    target = Path(path)
    with locked(path, wait=PATIENCE), writing(path):
        if not target.exists() or not target.stat().st_size:
            with replacing(path) as file:
                file.write(_encode([names]) + _encode_rows(rows, names))
            return
        header = _prepare_header(target, names)
        with target.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            size, addition = _addition(text, _encode_rows(rows, header), rows[0]["issued"], len(header))
        if addition:
            append(path, addition, size)


def _addition(text: mmap.mmap, new: bytes, issued: str, width: int) -> tuple[int, bytes]:
    """How much of the archive's `text` is sound, and what of the `new` rows, of `width` cells, it still lacks."""
    last_line = text.rfind(b"\n") + 1
    lacks_only_line_end = text[last_line:].count(b",") >= width - 1 and b"\0" not in text[last_line:]
    size = len(text) if lacks_only_line_end else last_line
    station_cell, issued_cell, _ = new.partition(issued.encode() + b",")  # The first is empty where there is no id.
    stations_last_row = text.rfind(b"\n" + station_cell, 0, size)
    repeat = text.find(b"\n" + station_cell + issued_cell, max(stations_last_row - LOOK_BACK, 0), size) + 1
    if not repeat:
        return size, b"\n" + new if lacks_only_line_end else new
    # The forecast is there already. If an earlier run was killed while writing it, the rest is added.
    written = size - repeat
    is_cut_short = written < len(new) and new.startswith(text[repeat:size])
    return size, new[written:] if is_cut_short else b""


def _rows(issued: Issued, station: str | None) -> list[_Row]:
    frame = issued.forecast.frame(issued.settings.quantiles)
    columns = {STATION: [inert(station)] * len(frame)} if station else {}
    columns |= {name: iso(frame[name]).tolist() for name in ("issued", "time")}
    columns["lead_hours"] = [f"{hours:g}" for hours in frame["lead_hours"]]
    columns |= {
        name: ["" if np.isnan(value) else f"{value:.2f}" for value in frame[name]] for name in frame.columns[3:]
    }
    columns[_IN_SAMPLE] = [str(flag).lower() for flag in issued.in_sample.repeat(len(issued.forecast.leads))]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _encode(rows: Iterable[Iterable[str]]) -> bytes:
    return csv_lines(rows).encode("utf-8", "surrogateescape")


def _encode_rows(rows: Iterable[_Row], header: list[str]) -> bytes:
    return _encode([row.get(name) or "" for name in header] for row in rows)


def _prepare_header(path: Path, wanted: list[str]) -> list[str]:
    """The archive's header, once the file has been rewritten if it lacked a column or a spreadsheet had saved it."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as source:
        first = source.readline(_LONGEST_LINE)
        start = re.match(r'\ufeff?(?:"?station"?[,;\t])?"?issued"?([,;\t])"?time"?\1"?lead_hours\b', first)
        if not start:
            raise DataError(
                f"{path} is not an archive of forecasts, since it starts {first.strip()[:40]!r}, and was left alone; "
                "move it, or set archive to another file."
            )
        separator = start[1]
        names = next(csv.reader([first.lstrip("\ufeff")], delimiter=separator))
        added = [name for name in wanted if name not in names]
        header = sorted([*names, *added], key=lambda name: (name != STATION, name == _IN_SAMPLE))
        if first.encode("utf-8", "surrogateescape") != _encode([header]):
            _rewrite(path, source, separator, names, header)
    return header


def _rewrite(path: Path, source: IO[str], separator: str, names: list[str], header: list[str]) -> None:
    """Put every row under the new header, with any columns of the user's own. Only a torn last line is dropped."""
    places = {name: [index for index, own in enumerate(names) if own == name] for name in header}
    order = [places[name].pop(0) if places[name] else None for name in header]
    lines = (line for line in source if line[-1] in "\r\n" or line.count(separator) >= len(names) - 1)
    with replacing(path) as file:
        file.write(_encode([header]))
        try:
            for row in filter(any, csv.reader(lines, delimiter=separator)):
                cells = [cell.replace(",", ".") if re.fullmatch(r"-?\d+,\d+", cell) else cell for cell in row]
                cells += [""] * (len(names) - len(cells))
                ordered = ["" if index is None else cells[index] for index in order]
                file.write(_encode([ordered + cells[len(names) :]]))
        except csv.Error as error:
            raise DataError(f"The archive {path} is damaged ({error}); mend it or move it.") from None


def read_forecasts(source: Any, timezone: str | None = None) -> pd.DataFrame:
    """The forecasts in a file, folder or glob, in order, with the first of any that are repeated.

    The columns are `station` where the files have it, `issued`, `time`, `lead_hours`, each variable's median and
    quantiles in metric units as float32, and `in_sample`. Times are in `timezone`, which is also the clock of those
    with no offset. Without it they are in a zone that has the file's offsets, or in none if it has none.
    """
    frames = (_checked_rows(table) for path in sources.listing(source) for table in _tables(path))
    frame = pd.concat(frames, ignore_index=True)
    issued = _in_zone(frame.pop("wall").to_numpy(), frame.pop("offset").to_numpy(), timezone, str(source))
    frame.insert(0, "issued", issued)
    frame.insert(1, "time", issued + (frame["lead_hours"].to_numpy() * HOUR).round().astype("m8[s]"))
    keys = ["issued", "lead_hours"]
    if "station" in frame:
        frame.insert(0, "station", frame.pop("station").fillna(""))
        keys.insert(0, "station")
    return frame.drop_duplicates(keys).sort_values(keys, ignore_index=True)


def _tables(path: Path) -> Iterator[RawTable]:
    """The tables in a file. A long one that is as weatherbp wrote it gives a table for each chunk."""
    if not _is_long_and_untouched(path):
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


def _is_long_and_untouched(path: Path) -> bool:
    with suppress(OSError):
        if path.stat().st_size > CHUNK_BYTES:
            with path.open("rb") as file:
                return bool(_AS_WRITTEN.match(file.read(_LONGEST_LINE)))
    return False


def _table(file: sources.File) -> RawTable:
    """The table in a file. In weatherbp's own JSON, that is the list under `forecast`."""
    if file.data.startswith(b"{"):
        try:
            rows = pd.DataFrame(msgspec.json.decode(file.data, type=_Document).forecast)
        except (msgspec.DecodeError, ValueError):
            raise _not_forecasts(file.name, "it is not the whole of a forecast's JSON") from None
        file = sources.File(file.name, rows.to_csv(index=False).encode())
    try:
        return readers.read_table(file, defaults().read)
    except sources.NoTableError:
        raise _not_forecasts(file.name, "it has no CSV table with rows") from None


def _checked_rows(table: RawTable) -> pd.DataFrame:
    """A table's forecasts, with the issue time as `wall` and `offset`. Empty rows and repeated headers are dropped."""
    names = [re.sub(r"[\s-]+", "_", name.partition("[")[0].strip().lower()) for name in table.header]
    matches = filter(None, map(_VALUE.fullmatch, dict.fromkeys(names)))
    forecast = [match for match in matches if UNITS[match["unit"]].quantity == quantity(match["role"])]
    forecast.sort(key=lambda match: (TARGET_ROLES.index(match["role"]), float(match["level"] or 0)))
    if not {"issued", "time", "lead_hours"} <= {*names} or all(match["level"] for match in forecast):
        raise _not_forecasts(table.name, "it holds daily rows" if "date" in names else f"it has {', '.join(names[:5])}")
    lead = names.index("lead_hours")
    labels = {
        name: names.index(name) for name in _LABELS if name in names
    }  # Times repeat, so they are small as labels.
    table = table.load([lead, *(names.index(match[0]) for match in forecast)], labels=labels.values())

    hours = _numbers(table, lead, units.PLAIN_ROLE)
    columns = {"lead_hours": hours}
    filled = np.zeros(len(hours), bool)
    for match in forecast:
        name = COLUMNS[match["role"]] + (quantile_suffix(float(match["level"]) / 100) if match["level"] else "")
        written = _numbers(table, names.index(match[0]), match["role"])
        columns[name] = UNITS[match["unit"]].to_metric(written).astype(np.float32)
        filled |= ~np.isnan(columns[name])
    wall, offsets = _issue_times(table.name, table.cells[labels["issued"]], table.cells[labels["time"]])
    _refuse_cells(table, labels["issued"], filled & (wall == NONE), "a time such as 2024-03-01T06:00")
    _refuse_cells(table, lead, filled & ~((hours > 0) & (hours <= _MAX_LEAD_HOURS)), "a number of hours ahead")
    if not filled.any():
        raise _not_forecasts(table.name, "its rows are empty")

    frame = pd.DataFrame(columns | {"wall": wall, "offset": offsets, "in_sample": False})
    if "in_sample" in labels:
        flags = table.cells[labels["in_sample"]]
        frame["in_sample"] = flags.isin([flag for flag in flags.categories if str(flag).strip().lower() in _TRUE])
    if "station" in labels:
        ids = table.cells[labels["station"]].map(lambda cell: str(cell).strip().removeprefix("'"), na_action="ignore")
        frame["station"] = pd.Series(ids).astype("str")
    return frame[filled]


def _numbers(table: RawTable, index: int, role: str) -> np.ndarray:
    """A column with NaN for a blank or a word. A cell with digits that is no number is an error."""
    cells = table.cells[index]
    numbers, _, counts = units.parse_numbers(cells, Column(index, table.header[index], role), table.decimal, [])
    bad = np.isinf(numbers)
    if counts["suspect"]:
        with_digits = {cell for cell in cells.categories if re.search(r"\d", str(cell))}
        bad |= np.isnan(numbers) & cells.isin(with_digits - {table.header[index]})
    _refuse_cells(table, index, bad, "a number")
    return numbers


def _issue_times(name: str, issued: pd.Categorical, valid: pd.Categorical) -> tuple[np.ndarray, np.ndarray]:
    """The issue times' clock readings and offsets. The valid times help to tell a date's day from its month."""
    texts = [*issued.categories, *valid.categories, ""]  # A missing cell's code is −1, which picks the blank.
    try:
        times = parse_times([np.array([str(text).encode()[:80] for text in texts])], name)
    except AmbiguousDatesError:
        raise DataError(
            f"{name} has dates whose day and month can be told apart in no row; write them as 2024-03-01T06:00."
        ) from None
    offsets = np.full(len(texts), NONE) if times.offsets is None else times.offsets
    return times.wall[issued.codes], offsets[issued.codes]


def _in_zone(wall: np.ndarray, offsets: np.ndarray, timezone: str | None, name: str) -> pd.DatetimeIndex:
    naive = offsets == NONE
    if timezone is None and naive.all():
        return zones.to_index(wall, None)
    if timezone is None and naive.any():
        raise DataError(f"{name} has times with an offset and times with none; set timezone to the station's zone.")
    zone = timezone or zones.zone_of_offsets(wall, offsets)
    instants = wall - np.where(naive, 0, offsets)
    instants[naive] = zones.localise(wall[naive], zone)
    return zones.to_index(instants, zone)


def _not_forecasts(name: str, reason: str) -> DataError:
    return DataError(
        f"{name} is not a table of forecasts with issued, time, lead_hours and a variable such as temperature_c: "
        f"{reason}. Give an archive, or the CSV of 'weatherbp forecast --from TIME --every 25h' without --daily."
    )


def _refuse_cells(table: RawTable, index: int, bad: np.ndarray, wanted: str) -> None:
    """Raise about the first of a column's `bad` cells, if there is one."""
    if not bad.any():
        return
    row = int(bad.argmax())
    cell = table.cells[index][row]
    text = "" if pd.isna(cell) else str(cell)
    raise DataError(
        f"{table.name} has {text.strip()[:40]!r} as {table.header[index]} at line {table.cells[LINE][row]}; "
        f"write {wanted} there, or delete the line."
    )
