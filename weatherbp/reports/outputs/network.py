"""Many stations' forecasts as one table, one bulletin or one page. Each starts with who has frost or rain coming."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from weatherbp.products.thresholds import FROST
from weatherbp.reports import fill_template
from weatherbp.reports.language import Phrasebook, Phrases
from weatherbp.reports.outputs.summary import LEAST_RISK, Risk, Summary
from weatherbp.reports.stack import merged_order
from weatherbp.reports.tables import Column, Table
from weatherbp.reports.terminal_tables import WIDTH, fitted, shortened, wrapped
from weatherbp.settings import Language
from weatherbp.text import ABSENT, as_paragraphs, printable


class DayAtRisk(NamedTuple):
    """An event on one day. `shares` has the stations by their chance as people read it, from the highest."""

    when: str
    shares: dict[str, list[Summary]]


class Network:
    """The stations of one output, from each one's `Summary` as JSON. Those that `failed` are only named."""

    def __init__(self, summaries: Iterable[bytes], failed: Iterable[str], language: Language) -> None:
        self.stations = [msgspec.json.decode(summary, type=Summary) for summary in summaries]
        self.failed = sorted(map(printable, failed))
        self.words = Phrases(language, "network")
        count = len(self.stations)
        counted = self.words.term("station_count", "one" if count == 1 else "many").format(count=count)
        self.title = self.words("title", stations=counted)
        self.no_risk = self.words("no_risk", share=self.words.percent(LEAST_RISK))
        self.dateline = max(self.stations, key=lambda station: station.issued).dateline
        self.footnotes = list(dict.fromkeys(note for station in self.stations for note in station.footnotes))

    def table(self, *, with_notes: bool) -> str:
        """The overview, or each station's days, in lines that fit a terminal."""
        paragraphs = [_wrapped([f"{self.title}. {self.dateline}", *self.alarms()]), _wrapped(self._risk_lines())]
        for stations in self._by_layout():
            whole = _table(stations, self.words, [_marked(shortened(one.station), one) for one in stations])
            names, *columns = whole.columns
            groups = [list(group) for _, group in groupby(columns, lambda column: column.group)]
            paragraphs += [replace(part, subheadings=whole.subheadings).lines() for part in fitted(names, groups)]
        paragraphs.append(_wrapped([*self._table_notes(), *(self.notes() if with_notes else ()), *self.footnotes]))
        return as_paragraphs(paragraphs)

    def bulletin(self) -> str:
        paragraphs = [[self.title, self.dateline, *self.alarms()], self._risk_lines(), self.notes()]
        for one in self.stations:
            heading = [one.station, "-" * min(len(one.station), WIDTH), one.dateline]
            warnings = one.warnings if one.urgent else []
            paragraphs.append([*heading, *warnings, *(line for lines in one.paragraphs for line in lines)])
        return as_paragraphs([*paragraphs, self.footnotes])

    def page(self, *, live: bool) -> str:
        """One page that needs no other file."""
        from markupsafe import Markup

        anchors = {one.station: f"station-{number}" for number, one in enumerate(self.stations, 1)}

        def link(one: Summary) -> Any:
            return Markup('<a href="#{}">{}</a>').format(anchors[one.station], _marked(one.station, one))

        tables = [_table(stations, self.words, list(map(link, stations))) for stations in self._by_layout()]
        return fill_template(
            "network.html", network=self, live=live, anchors=anchors, link=link, tables=tables, key=self._table_notes()
        )

    def alarms(self) -> list[str]:
        """The stations that have no current forecast."""
        named = {"failed": self.failed, "old_data": [one.station for one in self.stations if one.stale]}
        return [self.words(key, stations=", ".join(names)) for key, names in named.items() if names]

    def risks(self) -> dict[str, list[DayAtRisk]]:
        """By event, the days on which any station may have it. Frost comes first."""
        found: dict[str, list[tuple[Risk, Summary]]] = {}
        for one in self.stations:
            for title, risks in one.risks.items():
                found.setdefault(title, []).extend((risk, one) for risk in risks)
        frost = Phrasebook(self.words.language, "forecast")(FROST)
        titles = sorted(found, key=lambda title: title != frost)
        return {title: list(_days_at_risk(found[title])) for title in titles}

    def notes(self) -> list[str]:
        """Each warning once, with the stations that it concerns."""
        concerned: dict[str, list[str]] = {}
        for one in self.stations:
            for note in one.notes:
                concerned.setdefault(note, []).append(one.station)
        lines = [
            f"{self.words('every_station') if self._are_all(names) else ', '.join(names)}: {note}"
            for note, names in concerned.items()
        ]
        untrained = [one.station for one in self.stations if one.untrained]
        if self._are_all(untrained):
            lines.append(self.words("all_untrained"))
        elif untrained:
            lines.append(self.words("untrained", stations=", ".join(untrained)))
        return lines

    def _are_all(self, names: list[str]) -> bool:
        return len(names) == len(self.stations) > 1

    def _risk_lines(self) -> list[str]:
        lines = []
        for title, days in self.risks().items():
            lines.append(f"{title}:" if days else f"{title}: {self.no_risk}")
            for when, shares in days:
                parts = [f"{_listed(stations)} ({share})" for share, stations in shares.items()]
                lines.append(f"  {when}: {'; '.join(parts)}.")
        return lines

    def _by_layout(self) -> list[list[Summary]]:
        """The stations of each table, with the newest forecasts first."""
        tables: dict[str, list[Summary]] = {}
        for one in self.stations:
            tables.setdefault(one.layout, []).append(one)
        return sorted(tables.values(), key=lambda stations: (-max(one.issued for one in stations), -len(stations)))

    def _table_notes(self) -> list[str]:
        notes = [self.words("day_note")] if any(one.layout for one in self.stations) else []
        return notes + ([self.words("mark_note")] if any(one.urgent for one in self.stations) else [])


def _days_at_risk(risks: list[tuple[Risk, Summary]]) -> Iterator[DayAtRisk]:
    ordered = sorted(risks, key=lambda item: (item[0].day, item[1].stale, item[0].when, -item[0].chance))
    for (_, when), of_day in groupby(ordered, lambda item: item[0][:2]):
        shares: dict[str, list[Summary]] = {}
        for risk, station in of_day:
            shares.setdefault(risk.share, []).append(station)
        yield DayAtRisk(when, shares)


def _table(stations: list[Summary], words: Phrases, names: Sequence[str]) -> Table:
    """A row for each station or, under its name, for each of its days. What a station lacks is a dash."""
    cells = [{(column.group, column.header): column.cells for column in one.columns} for one in stations]
    first_cells: list[str] = []
    subheadings = {}
    for one, name in zip(stations, names, strict=True):
        if one.row_names:
            subheadings[len(first_cells)] = name
        first_cells += [f"  {day}" for day in one.row_names] or [name]
    columns = [Column(words("station"), first_cells)]
    for group, header in merged_order(map(tuple, cells)):
        absent = ([ABSENT] * max(len(one.row_names), 1) for one in stations)
        parts = (own.get((group, header), dashes) for own, dashes in zip(cells, absent, strict=True))
        columns.append(Column(header, [cell for part in parts for cell in part], group))
    return Table(columns, subheadings=subheadings)


def _marked(name: str, station: Summary) -> str:
    return f"{name}*" if station.urgent else name


def _listed(stations: list[Summary]) -> str:
    return ", ".join(_marked(one.station, one) for one in stations)


def _wrapped(lines: list[str]) -> list[str]:
    return wrapped(lines, indent="    ")
