"""The known sources of formats.yaml, and which of them a file is."""

import re
from functools import cache, lru_cache

import msgspec

from weatherbp.errors import ConfigError
from weatherbp.stations.names import squash, yaml_table


class Format(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a source's files do not say about themselves. docs/extending.md explains each field."""

    name: str = "generic"
    like: str = ""
    signature: list[str] = []
    pattern: str = ""
    header: str = ""
    heading: str = ""
    time: list[str] = []
    date_orders: tuple[str, ...] = ("dmy", "mdy", "ymd")
    zone: str | None = None
    earlier_zone: tuple[int, str] | None = None
    offset_column: str = ""
    station: str = ""
    sensor: str = ""
    value: str = ""
    columns: dict[str, str | list[str]] = {}
    unit_codes: tuple[str, ...] = ()
    missing: dict[str, float] = {}
    lost_thousand: str = ""
    measured_in: str = ""
    first_table: bool = False
    holds: bool = False


@cache
def formats() -> dict[str, Format]:
    entries = yaml_table("formats.yaml")
    found = {}
    for name, entry in entries.items():
        base = entries.get(entry.get("like"), {})
        columns = base.get("columns", {}) | entry.get("columns", {})
        found[name] = msgspec.convert(base | entry | {"name": name, "columns": columns}, Format, strict=False)
    return found


def named(name: str) -> Format:
    if name != "generic" and name not in formats():
        raise ConfigError(
            f"The setting read.format cannot be {name!r}. The choices are generic, {', '.join(formats())}."
        )
    return formats().get(name, Format())


def positions(names: str, header: list[str]) -> list[int]:
    """Where a header has any of the `|`-separated names, whatever their case, accents and punctuation."""
    wanted = [squash(name) for name in names.split("|") if name]
    return [index for name in wanted for index, cell in enumerate(header) if name in _forms(cell)]


@lru_cache(4096)
def _forms(cell: str) -> set[str]:
    """A header's compared forms, with and without a unit that came from the line under it."""
    return {squash(cell), squash(cell.rpartition(" [")[0] or cell)}


def identify(header: list[str], top: str) -> Format:
    """The format of a file with this header (empty if it has none) and these first lines."""
    cells = {squash(cell) for cell in header}
    for known in formats().values():
        has_signature = all(any(squash(name) in cells for name in names.split("|")) for names in known.signature)
        is_headerless = bool(known.header)
        if has_signature and is_headerless == (not header) and re.search(known.pattern, top):
            return known
    return Format()
