"""What was understood of a station's files, in words and as CSV."""

import numpy as np
import pandas as pd

from weatherbp.reports.language import Phrases
from weatherbp.reports.tables import Table
from weatherbp.settings import Duration, Language, Units
from weatherbp.stations import Record, iso, too_little_data
from weatherbp.text import inert
from weatherbp.variables import HUMIDITY, PRESSURE, RAIN, TEMPERATURE, UNITS, VARIABLES, in_order


def describe(record: Record, language: Language = "en") -> list[str]:
    """The few lines that `train` prints. Notices are not among them."""
    words = Phrases(language, "records")
    origin = record.origin
    zone = origin.timezone or words("no_zone")
    read = [f"{_label(record, column, words)} ({_source(record, column, words)})" for column in origin.columns]
    lines = [
        words("summary", name=record.name, span=_span(record, words), zone=zone, format=origin.format),
        words("read", columns=", ".join(read)),
        f"{words.term('facts', 'gaps')}: {_gaps(record, words)}",
    ]
    masked = [f"{words.label(column)} {_masked(record, column, words)}" for column in record.masked]
    return [*lines, words("masked", counts="; ".join(masked))] if masked else lines


def describe_with_notices(record: Record, language: Language) -> list[str]:
    return list(dict.fromkeys([*describe(record, language), *Phrases(language).notices(record.notices)]))


def details(record: Record, units: Units, language: Language = "en") -> list[str]:
    """All that `inspect` shows: the facts of the record, then a line for each variable."""
    words = Phrases(language, "records")
    files = ", ".join(map(str, record.paths[:3]))
    facts = {
        "station": record.name,
        "files": words("more_files", files=files, count=len(record.paths) - 3) if len(record.paths) > 3 else files,
        "format": record.origin.format,
        "zone": record.origin.timezone or words("name_the_zone"),
        "span": _span(record, words),
        "gaps": _gaps(record, words),
        "training": words.translated(too_little_data(record) or "") or words("enough"),
    }
    width = 1 + max(len(words.term("facts", name)) for name in facts)
    rows = []
    for column, values in record.table.items():
        unit = VARIABLES[column].unit_in(units)
        spec = f".{max(unit.decimals, 1)}f"
        low, high = (words.number(unit.from_metric(end), spec) for end in (values.min(), values.max()))
        extent = words("range", low=low, high=high, unit=unit.symbol).rstrip()
        present = np.floor(1000 * values.notna().mean()) / 10  # rounded down, so that 100% means no gap
        names = (_label(record, column, words), _source(record, column, words))
        rows.append((*names, f"{words.number(present, 'g')}%", extent, _masked(record, column, words)))
    header = words.phrases["header"]
    table = Table.from_rows(header, rows, text_columns=len(header))
    lines = [f"{words.term('facts', name):{width}}{fact}" for name, fact in facts.items() if fact]
    return [*lines, "", *table.lines(), *unused(record.unused, language)]


def unused(roles: dict[str, str | None], language: Language = "en") -> list[str]:
    """Every column that was not used, under the setting that would use it."""
    words = Phrases(language, "records")
    groups: dict[str, list[str]] = {}
    for header, role in sorted(roles.items(), key=lambda item: item[1] is None):
        setting = f"read.columns.{role}=NAME" if role else words("any_setting")
        groups.setdefault(setting, []).append(repr(header))
    lines = [f"  {setting}: {', '.join(headers)}" for setting, headers in groups.items()]
    return ["", words("unused"), *lines] if lines else []


def observations_csv(table: pd.DataFrame) -> str:
    """Observations as CSV, blank where missing. Temperature, humidity and pressure always have a column."""
    columns = in_order(dict.fromkeys([TEMPERATURE, HUMIDITY, PRESSURE, *table.columns]))
    columns.sort(key=lambda column: VARIABLES[column].use in ("optional", "own"))
    written = table.reindex(columns=columns).round(4).set_axis(iso(table.index)).rename(columns=inert)
    written += 0.0  # turns −0 into 0
    return str(written.to_csv(index_label="time", lineterminator="\n"))


def _span(record: Record, words: Phrases) -> str:
    step = Duration(seconds=record.origin.step_seconds)
    count = words.number(len(record.table), ",")
    return words("span", count=count, step=step, first=_time(record, 0, words), last=_time(record, -1, words))


def _time(record: Record, row: int, words: Phrases) -> str:
    time = record.table.index[row]
    return words.date(time) if record.step.days else f"{words.date(time)} {time:%H:%M}"


def _gaps(record: Record, words: Phrases) -> str:
    seen = np.flatnonzero(record.reported)
    missing = np.diff(seen) - 1
    if not missing.any():
        return words("no_gaps")
    return words(
        "gaps",
        count=words.number(int(np.count_nonzero(missing)), ","),
        steps=words.number(missing.sum(), ","),
        longest=Duration(seconds=int(missing.max()) * record.origin.step_seconds),
        start=_time(record, seen[missing.argmax()] + 1, words),
    )


def _label(record: Record, column: str, words: Phrases) -> str:
    kind = record.origin.pressure if column == PRESSURE else None
    return words.term("pressures", kind) if kind else words.label(column)


def _source(record: Record, column: str, words: Phrases) -> str:
    """The header that a variable was read from, and its unit there."""
    origin = record.origin
    if column not in origin.columns:
        return words("derived")
    if column not in origin.units:
        return words("as_written")
    phrase = "from_total" if column == RAIN and origin.rain == "total" else "from_header"
    return words(phrase, header=repr(origin.columns[column][:48]), unit=UNITS[origin.units[column]].symbol)


def _masked(record: Record, column: str, words: Phrases) -> str:
    """How many readings the quality checks removed, by reason."""
    counts = record.masked.get(column, {})
    return ", ".join(f"{words.number(count, ',')} {words.translated(reason)}" for reason, count in counts.items())
