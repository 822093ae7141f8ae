"""The archive of issued forecasts: a CSV file that only grows, and keeps each forecast once.

Every later release must open it, so its layout is fixed here and does not follow the outputs: `station` where the data
has an id, `issued`, `time`, `lead_hours`, `archive_format`, each variable in metric units, the probabilities, and last
`in_sample`. A probability's header defines it, so one whose threshold has changed gets a new column. Format 1 had no
`archive_format` and no probabilities. Its rows stay as they are when the file gains columns.

Years of hourly forecasts are too many to rewrite every hour, so rows are appended. Since the last cell holds no
reading, a line that a kill or a power cut has torn either lacks cells or lacks nothing that matters.

`append_forecast` writes it. `read_forecasts` reads it, or a hindcast's CSV or JSON, also as a spreadsheet saves it.
"""

import csv
import mmap
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from weatherbp.config import defaults
from weatherbp.errors import DataError
from weatherbp.files import PATIENCE, append, locked, replacing, writing
from weatherbp.models.forecast import quantile_suffix
from weatherbp.products import probabilities
from weatherbp.products.issuing import Issued
from weatherbp.products.probabilities import RAIN_24H, STEP_RAIN, Probability
from weatherbp.products.windows import has_local_days, local_dates
from weatherbp.stations import iso, readers, sources, units, zones
from weatherbp.stations.columns import Column
from weatherbp.stations.readers import LINE, RawTable
from weatherbp.stations.times import NONE, AmbiguousDatesError, parse_times
from weatherbp.text import csv_lines, inert
from weatherbp.variables import HOUR, OWN_UNIT, RAIN, UNITS, VARIABLES, WIND_DIRECTION, Unit

FORMAT = 2
STATION = "station"
_FORMAT = "archive_format"
_IN_SAMPLE = "in_sample"
LOOK_BACK = 1 << 22  # A repeat is sought this many bytes before a station's last row: weeks of hourly forecasts.
_LONGEST_LINE = 1 << 16  # bytes
_Row = dict[str, str]

CHUNK_BYTES = 1 << 22  # A year of hourly forecasts is some 100 MB, so an archive is read in chunks of this size.
_MAX_LEAD_HOURS = 1e5  # This is over eleven years, so a larger lead is a damaged cell.
_AS_WRITTEN = re.compile(rb"(station,)?issued,time,lead_hours,.*\n.*\d{4}-\d\d-\d\dT")
_QUANTILE = re.compile(r"(?P<median>.+)_q(?P<level>\d\d?(?:\.\d+)?)")
# Each name that a known variable is forecast under, with its column and its unit.
_KNOWN = {
    f"{variable.name}_{suffix}": (column, unit)
    for column, variable in VARIABLES.items()
    for suffix, unit in UNITS.items()
    if variable.use != "derived" and unit.quantity == variable.unit.quantity
}
_LABELS = ("issued", "time", "station", "in_sample")
# A spreadsheet writes true in its own language.
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda")


class _Forecasted(NamedTuple):
    """A variable's median, at the level 0, or one of its quantiles, at a `position` in a table."""

    column: str
    level: float
    position: int
    unit: Unit

    @property
    def name(self) -> str:
        return self.column + (quantile_suffix(self.level / 100) if self.level else "")


class _Document(msgspec.Struct):
    forecast: list[dict[str, str | float | bool | None]]


def append_forecast(path: str | Path, issued: Issued, station: str | None = None) -> None:
    append_rows(path, archive_rows(issued, station))


def append_rows(path: str | Path, rows: list[_Row]) -> None:
    """Add one forecast's rows to the archive. Of two with the same station and issue time, the first stays."""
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


def archive_rows(issued: Issued, station: str | None = None) -> list[_Row]:
    """A forecast's cells by header, for each lead."""
    station = station or issued.record.origin.station
    forecast = issued.forecast
    frame = forecast.frame(issued.settings.quantiles)
    columns = {STATION: [inert(station)] * len(frame)} if station else {}
    columns |= {name: iso(frame[name]).tolist() for name in ("issued", "time")}
    columns["lead_hours"] = [f"{hours:g}" for hours in frame["lead_hours"]]
    columns[_FORMAT] = [str(FORMAT)] * len(frame)
    for variable in forecast.variables:
        spec = ".2f" if variable in VARIABLES else ".7g"  # The scale of a user's own column is unknown.
        for suffix in ("", *map(quantile_suffix, sorted(issued.settings.quantiles))):
            columns[inert(variable) + suffix] = _cells(frame[variable + suffix].to_numpy(), spec)
    if forecast.direction is not None:
        columns[WIND_DIRECTION] = _cells(forecast.direction, ".0f")
    if forecast.rain_amount is not None:
        columns[RAIN] = _cells(forecast.rain_amount, ".3f")
    columns |= {one.header: _cells(values, ".3f") for one, values in _probabilities(issued)}
    columns[_IN_SAMPLE] = [str(flag).lower() for flag in issued.in_sample.repeat(len(issued.forecast.leads))]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _cells(values: np.ndarray, spec: str) -> list[str]:
    return ["" if np.isnan(value) else format(value, spec) for value in values.ravel()]


def _probabilities(issued: Issued) -> Iterator[tuple[Probability, np.ndarray]]:
    """Each probability of one forecast, by lead. That of a local day stands at the first lead on that date."""
    forecast = issued.forecast
    wet_from = issued.model.wet_from
    for name, values in ((STEP_RAIN, forecast.rain_step_chance), (RAIN_24H, forecast.rain)):
        if values is not None:
            yield Probability(name, wet_from), values
    if has_local_days(issued.record, issued.settings):
        days = probabilities.of_days(forecast, issued.record, issued.settings, wet_from)
        dates = pd.Index(local_dates(forecast.times()))
        for probability, values in days.values:
            by_lead = pd.Series(values, days.dates).reindex(dates).to_numpy()
            yield probability, np.where(dates.duplicated(), np.nan, by_lead)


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


def read_forecasts(source: Any, timezone: str | None = None, own: Sequence[str] = ()) -> pd.DataFrame:
    """The forecasts in a file, folder or glob, in order, with the first of any that are repeated.

    The columns are `station` where the files have it, `issued`, `time`, `lead_hours`, each variable's median and
    quantiles in metric units as float32, the probabilities under their own headers, and `in_sample`. A user's column is
    a variable if it has quantiles or is named in `own`.

    Times are in `timezone`, which is also the clock of those with no offset. Without it they are in a zone that has the
    file's offsets, or in none if it has none.
    """
    tables: Iterable[RawTable]
    if isinstance(source, pd.DataFrame):
        tables = [_table(sources.File("the DataFrame", source.to_csv(index=source.index.names != [None]).encode()))]
    else:
        tables = (table for path in sources.listing(source) for table in _tables(path))
    frames = (_checked_rows(table, own) for table in tables)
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


def _checked_rows(table: RawTable, own: Sequence[str]) -> pd.DataFrame:
    """A table's forecasts, with the issue time as `wall` and `offset`. Empty rows and repeated headers are dropped."""
    names = [re.sub(r"[\s-]+", "_", name.partition("[")[0].strip().lower()) for name in table.header]
    forecast = _forecast_columns(table.header, names, own)
    chances = {header: index for index, header in enumerate(table.header) if Probability.of_header(header, np.nan)}
    if not {"issued", "time", "lead_hours"} <= {*names} or not forecast:
        raise _not_forecasts(table.name, "it holds daily rows" if "date" in names else f"it has {', '.join(names[:5])}")
    lead = names.index("lead_hours")
    # Times repeat, so they are small as labels.
    labels = {name: names.index(name) for name in _LABELS if name in names}
    formats = [names.index(_FORMAT)] if _FORMAT in names else []
    table = table.load([lead, *formats, *(one.position for one in forecast), *chances.values()], labels=labels.values())
    if any((_numbers(table, index, units.PLAIN_ROLE) > FORMAT).any() for index in formats):
        raise DataError(f"{table.name} has rows in a format after {FORMAT}, from a newer weatherbp; upgrade this one.")

    hours = _numbers(table, lead, units.PLAIN_ROLE)
    columns = {"lead_hours": hours}
    filled = np.zeros(len(hours), bool)
    for one in forecast:
        role = VARIABLES[one.column].name if one.column in VARIABLES else units.PLAIN_ROLE
        columns[one.name] = one.unit.to_metric(_numbers(table, one.position, role)).astype(np.float32)
        filled |= ~np.isnan(columns[one.name])
    for header, index in chances.items():
        columns[header] = _numbers(table, index, units.PLAIN_ROLE).astype(np.float32)
        _refuse_cells(table, index, (columns[header] < 0) | (columns[header] > 1), "a probability from 0 to 1")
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


def _forecast_columns(header: list[str], names: list[str], own: Sequence[str]) -> list[_Forecasted]:
    """The variables that have a median, the known ones first. `names` are the header's cells in snake case."""
    own_columns = {inert(column): column for column in own}
    with_quantiles = {median for median, level in map(_without_quantile, header) if level}
    found: dict[tuple[str, float], _Forecasted] = {}
    for position, (cell, name) in enumerate(zip(header, names, strict=True)):
        median, level = _without_quantile(cell)
        known_median, known_level = _without_quantile(name)
        if median not in own_columns and known_median in _KNOWN:
            column, unit = _KNOWN[known_median]
            level = known_level
        elif median in own_columns or median in with_quantiles:
            column = own_columns.get(median) or re.sub(r"^'(?=[=+\-@])", "", median)
            unit = OWN_UNIT
        else:
            continue
        found.setdefault((column, level), _Forecasted(column, level, position, unit))
    order = list(dict.fromkeys([*VARIABLES, *(column for column, _ in found)]))
    kept = [one for one in found.values() if (one.column, 0) in found]
    return sorted(kept, key=lambda one: (order.index(one.column), one.level))


def _without_quantile(name: str) -> tuple[str, float]:
    """A column's name without its quantile's suffix, and the level in %, which is 0 where there is none."""
    match = _QUANTILE.fullmatch(name)
    return (match["median"], float(match["level"])) if match else (name, 0)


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
