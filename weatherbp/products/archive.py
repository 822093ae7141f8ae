"""The archive of issued forecasts: a CSV file that only grows, and keeps each forecast once.

Every later release must open it, so its layout is fixed here and does not follow the outputs: `station` where the data
has an id, `issued`, `time`, `lead_hours`, `archive_format`, each variable in metric units, the probabilities, the day's
extremes, how late the run of guidance was, and last `in_sample`. A probability's header defines it, so one whose
threshold has changed gets a new column. Format 1 had no `archive_format` and nothing between the variables and
`in_sample`. Rows stay as they are when the file gains columns.

Years of hourly forecasts are too many to rewrite every hour, so rows are appended. Since the last cell holds no
reading, a line that a kill or a power cut has torn either lacks cells or lacks nothing that matters.
"""

import csv
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from weatherbp.errors import DataError
from weatherbp.files import PATIENCE, append, locked, replacing, writing
from weatherbp.models.forecast import Forecast, quantile_suffix
from weatherbp.postprocess import ExtendedRecord
from weatherbp.products import probabilities
from weatherbp.products.issuing import Issued
from weatherbp.products.outlook import Outlook
from weatherbp.products.probabilities import RAIN_24H, STEP_RAIN, Probability
from weatherbp.products.windows import has_local_days, is_daily, local_dates
from weatherbp.stations import iso
from weatherbp.text import csv_lines, inert
from weatherbp.variables import (
    MAXIMUM,
    MINIMUM,
    RAIN,
    TEMPERATURE,
    VARIABLES,
    WIND_DIRECTION,
)

FORMAT = 2
STATION = "station"
FORMAT_COLUMN = "archive_format"
DAY_EXTREMES = {f"day_{column}": column for column in (MINIMUM, MAXIMUM)}  # Each header, and the column it holds.
SECONDS_LATE = "run_seconds_late"
_IN_SAMPLE = "in_sample"
LOOK_BACK = 1 << 22  # A repeat is sought this many bytes before a station's last row: weeks of hourly forecasts.
_LONGEST_LINE = 1 << 16  # bytes
_Row = dict[str, str]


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


def is_archive(path: Path) -> bool:
    """Whether a file's header says that it is one, as it does from format 2 on."""
    with suppress(OSError), path.open("rb") as file:
        return FORMAT_COLUMN.encode() in file.readline(_LONGEST_LINE)
    return False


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
    columns[FORMAT_COLUMN] = [str(FORMAT)] * len(frame)
    for variable in forecast.variables:
        spec = ".2f" if variable in VARIABLES else ".7g"  # The scale of a user's own column is unknown.
        for suffix in ("", *map(quantile_suffix, sorted(issued.settings.quantiles))):
            columns[inert(variable) + suffix] = _cells(frame[variable + suffix].to_numpy(), spec)
    if forecast.direction is not None:
        columns[WIND_DIRECTION] = _cells(forecast.direction, ".0f")
    if forecast.rain_amount is not None:
        columns[RAIN] = _cells(forecast.rain_amount, ".3f")
    columns |= {one.header: _cells(values, ".3f") for one, values in _probabilities(issued)}
    columns |= {header: _cells(values, ".2f") for header, values in _day_extremes(issued)}
    if guidance := ExtendedRecord.of(issued.record).guidance:
        columns[SECONDS_LATE] = [str(guidance.seconds_late), *[""] * (len(frame) - 1)]
    columns[_IN_SAMPLE] = [str(flag).lower() for flag in issued.in_sample.repeat(len(issued.forecast.leads))]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _cells(values: np.ndarray, spec: str) -> list[str]:
    return ["" if np.isnan(value) else format(value, spec) for value in values.ravel()]


def _probabilities(issued: Issued) -> Iterator[tuple[Probability, np.ndarray]]:
    """Each probability of one forecast, by lead."""
    forecast = issued.forecast
    # Where the model learnt another threshold than that of the settings, only its chance of a wet step is left.
    wet_from = issued.model.wet_from if forecast.rain is None else issued.settings.rain_at_least
    for name, values in ((STEP_RAIN, forecast.rain_step_chance), (RAIN_24H, forecast.rain)):
        if values is not None:
            yield Probability(name, wet_from), values
    if has_local_days(issued.record, issued.settings):
        days = probabilities.of_days(forecast, issued.record, issued.settings)
        for probability, values in days.values:
            yield probability, _by_lead(values, days.dates, forecast)


def _day_extremes(issued: Issued) -> Iterator[tuple[str, np.ndarray]]:
    """The medians of each local day's lowest and highest temperature, which lie beyond those of its steps' medians."""
    forecast = issued.forecast
    if is_daily(forecast.step) or TEMPERATURE not in forecast.variables:
        return
    if has_local_days(issued.record, issued.settings):
        outlook = Outlook(forecast, issued.record)
        for header, column in DAY_EXTREMES.items():
            scenarios = outlook.extremes(TEMPERATURE, outlook.days, lowest=column == MINIMUM)
            yield header, _by_lead(np.median(scenarios, axis=1), outlook.dates, forecast)


def _by_lead(values: np.ndarray, dates: np.ndarray, forecast: Forecast) -> np.ndarray:
    """Each date's value at the forecast's first lead on that date, and NaN at the others."""
    of_leads = pd.Index(local_dates(forecast.times()))
    return np.where(of_leads.duplicated(), np.nan, pd.Series(values, dates).reindex(of_leads).to_numpy())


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
