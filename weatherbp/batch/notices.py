"""Many stations' notices, each said once with the stations that it concerns."""

import re
from collections.abc import Iterable, Iterator

from weatherbp.text import printable

# Stations' notices of one kind differ in these: paths, quoted cells, times and other numbers.
_PARTICULARS = re.compile(r"\S*[/\\]\S*|'[^']*'|[-+]?\d[-+\w:.,]*( (rows?|years|days|hours|minutes|seconds))?")


class Notices:
    def __init__(self) -> None:
        self._by_kind: dict[tuple[str, int], dict[str, str]] = {}  # the text of each station

    def add(self, station: str, notices: Iterable[str]) -> None:
        for notice in notices:
            kind = _PARTICULARS.sub("#", re.sub(rf"(?<!\w){re.escape(station)}(?!\w)", "0", notice))
            repeat = 0  # A station may have several of a kind, and each is said.
            while self._by_kind.setdefault((kind, repeat), {}).setdefault(station, notice) != notice:
                repeat += 1

    def lines(self, count: int) -> Iterator[str]:
        """Those that concern most of the `count` stations come first. The order in which they came does not matter."""
        groups = [sorted(texts.items()) for texts in self._by_kind.values()]
        for group in sorted(groups, key=lambda group: (-len(group), group)):
            _, notice = group[0]
            same = [station for station, text in group if text == notice]
            others = [station for station, text in group if text != notice]
            yield f"{'Every station' if len(same) == count > 1 else _listed(same)}: {notice}"
            if others:
                yield f"  Likewise {'every other station' if len(group) == count > 2 else _listed(others)}."


def _listed(stations: list[str]) -> str:
    return ", ".join(map(printable, stations))
