"""Where a written time has its numbers. A cell is judged with every digit as 0, such as `00/00/0000 00:00`."""

import re
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct

from weatherbp.stations.names import fold, table

ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
Span = tuple[int, int]

_OPENING = re.compile(r"[^\w#]*([a-z\x80-\xff]+[ .,]+){0,3}([a-z]{3}[-/])?0")  # a weekday or a month may come first
_PLAIN_NUMBER = re.compile(r"\W*(0{1,7}|0*[.,]0+)\W*")
_CLOCK = re.compile(r"(?<![0:])(00?) ?[:h] ?(00?)(?::(00?)(?:[.,]0+)?)?(?!0)")
_OFFSET = re.compile(r" *(?:(?:utc|gmt)? ?([+-])(00?):?(00)?|z|utc|gmt)(?: *[(\[].*| utc)?[\s\0'\"]*$")
_HALF = re.compile(r"0 *(?:([ap])\.? *m?\.?|(sa|ch))(?![a-z\x80-\xff])")  # SA and CH are Vietnamese for AM and PM


class Shape(Struct):
    """Where the numbers of a time are, as spans of its bytes. A month that is named is its number instead."""

    date: list[Any]  # year, month and day if `settled`, and otherwise as written
    clock: list[Span]
    settled: bool
    half: str | None  # a or p, on a 12-hour clock
    offset: tuple[int, list[Span]] | None  # its sign, then hours and minutes


def has_date(cell: str) -> bool:
    """Whether a cell could be a date, with or without a time of day, or a Unix time."""
    return shape_of(cell) is not None or bool(re.fullmatch(r"[12]\d{9}(\d{3})?(\.\d+)?", cell))


def shape_of(cell: str) -> Shape | None:
    return parse_shape(cell.encode().translate(ZEROED)) if 5 < len(cell) < 80 else None


@lru_cache(4096)
def parse_shape(zeroed: bytes) -> Shape | None:
    """The shape of a cell whose digits are all written 0, or None if it is no date."""
    # One character for each byte, so that places in the text are places in the cell. No-break spaces become spaces.
    text = zeroed.replace(b"\xc2\xa0", b"  ").replace(b"\xe2\x80\xaf", b"   ").lower().decode("latin-1")
    if not _OPENING.match(text) or "=" in text[1:] or not 3 <= text.count("0") <= 30 or _PLAIN_NUMBER.fullmatch(text):
        return None
    clock, offset = _CLOCK.search(text), None
    if zone := _OFFSET.search(text, clock.end() if clock else 11):
        offset, text = (-1 if zone[1] == "-" else 1, _groups(zone, 2, 3)), text[: zone.start()]
    elif clock and re.search(" (utc|gmt) ", text):
        offset = (1, [])
    runs = [run.span() for run in re.finditer("0+", text) if not (clock and clock.start() <= run.start() < clock.end())]
    spans, month = _numbers(runs), _month(zeroed)
    sizes = [end - start for start, end in spans]
    date: list[Any] = spans[:3]
    if month and (len(spans) == 2 or (not clock and len(spans) > 2)):
        date = [spans[0], month, spans[1]] if sizes[0] == 4 else [spans[1], month, spans[0]]
    rest = spans[2:] if month in date else spans[3:]
    fits = len(date) == 3 and max(sizes) <= 4 and all(end - start <= 2 for start, end in rest) and 3 not in sizes
    if not fits or len(rest) > (0 if clock else 3) or runs[0][1] - runs[0][0] in (9, 11, 13):
        return None
    times = _groups(clock, 1, 2, 3) if clock else rest
    marked = _HALF.search(text) if times else None
    half = {"sa": "a", "ch": "p"}.get(marked[2], marked[1]) if marked else None
    return Shape(date, times, sizes[0] == 4 or month in date, half, offset)


def _groups(match: re.Match[str], *groups: int) -> list[Span]:
    return [match.span(group) for group in groups if match[group]]


def _numbers(runs: list[Span]) -> list[Span]:
    """Runs of digits as numbers. A compact date such as 20240301, or a time after a date such as 0630, is cut up."""
    spans: list[Span] = []
    for start, end in runs:
        if not spans and end - start >= 8:
            spans += [(start, start + 4), *((place, place + 2) for place in range(start + 4, end, 2))]
        elif len(spans) >= 3 and end - start in (4, 6):
            spans += [(place, place + 2) for place in range(start, end, 2)]
        else:
            spans.append((start, end))
    return spans


def _month(cell: bytes) -> int | None:
    """The last month that a cell names. An earlier one is a weekday, such as `mar` for Tuesday."""
    words = re.findall("[a-z]+", fold(cell.decode("utf-8", "ignore")).lower())
    return next((_months()[word] for word in reversed(words) if word in _months()), None)


@cache
def _months() -> dict[str, int]:
    return {word: month for month, words in enumerate(table("names.yaml")["months"], 1) for word in words.split()}
