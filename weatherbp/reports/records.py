"""What was understood of a station's files, in words and as CSV."""

import numpy as np
import pandas as pd

from weatherbp.reports.tables import Table
from weatherbp.settings import Duration, Units
from weatherbp.stations import Record, iso, too_little_data
from weatherbp.text import inert
from weatherbp.variables import HUMIDITY, PRESSURE, RAIN, TEMPERATURE, UNITS, VARIABLES, in_order


def describe(record: Record) -> list[str]:
    """The few lines that `train` prints. Notices are not among them."""
    origin = record.origin
    read = [f"{_label(record, column)} ({_source(record, column)})" for column in origin.columns]
    lines = [
        f"{record.name}: {_span(record)}, {origin.timezone or 'zone unknown'}, {origin.format} format",
        f"Read {', '.join(read)}",
        f"Gaps: {_gaps(record)}",
    ]
    masked = [f"{VARIABLES[column].label} {_masked(record, column)}" for column in record.masked]
    return [*lines, f"Masked: {'; '.join(masked)}"] if masked else lines


def details(record: Record, units: Units) -> list[str]:
    """All that `inspect` shows: the facts of the record, then a line for each variable."""
    files = record.paths
    facts = {
        "Station": record.name,
        "Files": ", ".join(map(str, files[:3])) + (f" and {len(files) - 3} more" if len(files) > 3 else ""),
        "Format": record.origin.format,
        "Zone": record.origin.timezone or "unknown; times are as the clock wrote them (set timezone to name it)",
        "Span": _span(record),
        "Gaps": _gaps(record),
        "Training": too_little_data(record) or "there is enough data",
    }
    rows = []
    for column, values in record.table.items():
        unit = VARIABLES[column].unit_in(units)
        decimals = max(unit.decimals, 1)
        low, high = unit.from_metric(values.min()), unit.from_metric(values.max())
        extent = f"{low:.{decimals}f} to {high:.{decimals}f} {unit.symbol}".rstrip()
        present = np.floor(1000 * values.notna().mean()) / 10  # rounded down, so that 100% means no gap
        rows.append((_label(record, column), _source(record, column), f"{present:g}%", extent, _masked(record, column)))
    header = ("Variable", "Read from", "Present", "Range", "Masked")
    table = Table.from_rows(header, rows, text_columns=len(header))
    return [*(f"{name:9}{fact}" for name, fact in facts.items() if fact), "", *table.lines(), *unused(record.unused)]


def unused(roles: dict[str, str | None]) -> list[str]:
    """Every column that was not used, under the setting that would use it."""
    groups: dict[str, list[str]] = {}
    for header, role in sorted(roles.items(), key=lambda item: item[1] is None):
        setting = f"read.columns.{role}=NAME" if role else "targets=[NAME] or inputs=[NAME], or read.columns"
        groups.setdefault(setting, []).append(repr(header))
    lines = [f"  {setting}: {', '.join(headers)}" for setting, headers in groups.items()]
    return ["", "Not used, each with the setting that would use it:", *lines] if lines else []


def observations_csv(table: pd.DataFrame) -> str:
    """Observations as CSV, blank where missing. Temperature, humidity and pressure always have a column."""
    columns = in_order(dict.fromkeys([TEMPERATURE, HUMIDITY, PRESSURE, *table.columns]))
    columns.sort(key=lambda column: VARIABLES[column].use in ("optional", "own"))
    written = table.reindex(columns=columns).round(4).set_axis(iso(table.index)).rename(columns=inert)
    written += 0.0  # turns −0 into 0
    return str(written.to_csv(index_label="time", lineterminator="\n"))


def _span(record: Record) -> str:
    step = Duration(seconds=record.origin.step_seconds)
    return f"{len(record.table):,} steps of {step} from {_time(record, 0)} to {_time(record, -1)}"


def _time(record: Record, row: int) -> str:
    return str(record.table.index[row].strftime("%Y-%m-%d" if record.step.days else "%Y-%m-%d %H:%M"))


def _gaps(record: Record) -> str:
    seen = np.flatnonzero(record.reported)
    missing = np.diff(seen) - 1
    if not missing.any():
        return "none"
    longest = Duration(seconds=int(missing.max()) * record.origin.step_seconds)
    start = _time(record, seen[missing.argmax()] + 1)
    return f"{np.count_nonzero(missing):,} ({missing.sum():,} steps in all), the longest {longest} from {start}"


def _label(record: Record, column: str) -> str:
    kind = record.origin.pressure if column == PRESSURE else None
    return f"{kind.replace('_', '-')} pressure" if kind else VARIABLES[column].label


def _source(record: Record, column: str) -> str:
    """The header that a variable was read from, and its unit there."""
    origin = record.origin
    if column not in origin.columns:
        return "derived"
    if column not in origin.units:
        return "as written"
    total = ", a running total" if column == RAIN and origin.rain == "total" else ""
    return f"{origin.columns[column][:48]!r} in {UNITS[origin.units[column]].symbol}{total}"


def _masked(record: Record, column: str) -> str:
    """How many readings the quality checks removed, by reason."""
    return ", ".join(f"{count:,} {reason}" for reason, count in record.masked.get(column, {}).items())
