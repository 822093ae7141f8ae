"""What a column's name says: the variable, its unit, and how sure that is."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from weatherbp.variables import PRESSURE_KINDS, UNITS, VARIABLES

COLUMNS = {variable.name: column for column, variable in VARIABLES.items()}
TIME_PARTS = ("year", "month", "day", "day_of_year", "hour", "minute", "second")
# The kind of pressure that each tag of names.yaml stands for.
_PRESSURES = {"station": "station", "surface": "station", "absolute": "station"}
_PRESSURES |= {"sea_level": "sea_level", "relative": "sea_level"}
_PRESSURES |= {f"{kind}_pressure": kind for kind in PRESSURE_KINDS}
_BARE_UNITS = {key: UNITS[key].quantity for key in ("c", "f", "hpa", "inhg", "mmhg")}  # Each can name a column alone.
_UNKNOWN = "?"  # The tag of a word that names.yaml lacks.
# What each trait of a header adds to its penalty. The sizes only set an order of preference.
_PENALTIES = {
    "outdoor": -10,
    "mean": 0.1,
    "daily total": 0.2,
    "longer total": 0.3,
    "with in": 0.3,
    "only a unit": 0.4,
    "vague": 0.5,
    "hourly": 0.9,
    "surface": 1,
    "unknown word": 1,
}
_LABELS = (*TIME_PARTS, "station", "issued", "variable", "value", "unit")


class Name(Struct, frozen=True):
    """The meaning of a header.

    `role` is a variable's name, `time`, one of TIME_PARTS, `station`, `issued`, or a long table's `variable`, `value`
    or `unit`. `unit` is a key of variables.UNITS. `kind` tells pressures apart, and rain totals from amounts.
    Of two names for one role, that with the lower `penalty` is the better. `scale` is 0.1 where the unit is `0.1 °C`.
    """

    role: str
    unit: str | None = None
    kind: str | None = None
    penalty: float = 0
    scale: float = 1


@cache
def yaml_table(name: str) -> Any:
    """One of the YAML tables beside this file."""
    return yaml.load(Path(__file__).with_name(name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def fold(text: str) -> str:
    """Text without accents, and with signs spelt out."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("đ", "d").replace("Đ", "D").replace("ß", "ss")
        text = text.replace("°", " deg ").encode("ascii", "ignore").decode()
    return text.replace("%", " pct ")


@lru_cache(4096)
def squash(text: str) -> str:
    """A header in the form that is compared: folded letters and digits, in lower case."""
    return "".join(filter(str.isalnum, fold(text).lower())) or text.strip().casefold()


def unit_of(text: str) -> str | None:
    """The key in variables.UNITS of a unit as people write it, such as `°F` or `km/h`."""
    tag = _vocabulary().get(squash(text))
    return tag if tag in UNITS else None


def quantity(role: str) -> str:
    return VARIABLES[COLUMNS[role]].unit.quantity


def units_for(role: str) -> list[str]:
    """The keys in variables.UNITS that can measure a variable, the metric one first."""
    return [key for key, unit in UNITS.items() if unit.quantity == quantity(role)]


def unit_for(role: str, unit: str | None) -> str | None:
    """`unit` if it can measure a variable, and otherwise None. Inches of pressure are inches of mercury."""
    unit = "inhg" if (role, unit) == ("pressure", "in") else unit
    return unit if unit in units_for(role) else None


def role_of(header: str) -> str | None:
    name = recognise(header)
    return name.role if name else None


@lru_cache(4096)
def recognise(header: str) -> Name | None:
    """The meaning of a header, or None if it has none here or is a decoy such as an indoor temperature."""
    rest, tenths = re.subn(r"(?<=[(\[])(0[.,]1|1/10) ?(?=\D)", "", header[:200])
    name = _meaning(_words(rest))
    own = _own_names().get(squash(rest))
    if own and (name is None or name.role != own.role):
        name = own
    return replace(name, scale=0.1) if name and tenths else name


@cache
def _own_names() -> dict[str, Name]:
    """Each variable's name, bare and with each of its units. These need no words in names.yaml."""
    names = {squash(role): Name(role) for role in COLUMNS}
    return names | {squash(role + unit): Name(role, unit) for role in COLUMNS for unit in units_for(role)}


def _meaning(words: list[str]) -> Name | None:
    """The meaning of a header's words. A word's tag is the key under which names.yaml lists it."""
    tags = [_vocabulary().get(word, _UNKNOWN) for word in words]
    if "decoy" in tags or not tags:
        return None
    role = _variable(words, tags)
    if role is None:
        return _label(tags)
    # "In" means indoors, unless it means inches or leads to a unit, as in `Temp in °C`.
    with_in = "in" in tags and quantity(role) not in ("pressure", "depth")
    if with_in and (tags[0] == "in" or not {*tags[tags.index("in") + 1 :]} & {*UNITS}):
        return None
    units = [tag for tag in tags if tag in units_for(role)]
    unit = units[-1] if units else unit_for(role, "in" if "in" in tags else None)
    traits = {
        "mean": "mean" in tags,
        "with in": with_in,
        "outdoor": "outdoor" in tags,
        "only a unit": {*tags} <= {*UNITS, "filler"},
    }
    penalty = tags.count(_UNKNOWN) * _PENALTIES["unknown word"]
    penalty += sum(_PENALTIES[trait] for trait, present in traits.items() if present)

    extreme = next((tag for tag in tags if tag in ("min", "max")), None)
    if role == "temperature" and "sea_level" not in tags:
        penalty += _PENALTIES["surface"] if "surface" in tags else 0
        return Name(f"{role}_{extreme}" if extreme else role, unit, None, penalty)
    if extreme or role == "temperature" or (role == "humidity" and "absolute" in tags):
        return None
    if role == "pressure":
        kinds = {_PRESSURES[tag] for tag in tags if tag in _PRESSURES}
        return Name(role, unit, min(kinds, default=None), penalty)
    if role in ("humidity", "dewpoint"):
        return Name(role, unit, None, penalty)
    if _UNKNOWN in tags:
        return None
    if role == "precipitation" and {"hour", "hourly"} & {*tags}:
        return Name(role, unit, "hourly", _PENALTIES["hourly"])
    if role == "precipitation" and {"total", "day", "month", "year"} & {*tags}:
        return Name(role, unit, "total", _PENALTIES["longer total" if {"month", "year"} & {*tags} else "daily total"])
    if unit is None and role not in tags and "speed" not in tags:
        penalty += _PENALTIES["vague"]
    return Name(role, unit, None, penalty)


def _variable(words: list[str], tags: list[str]) -> str | None:
    """The variable that a header names by a word, else by a letter, else by a unit alone."""
    if "dewpoint" in tags:
        return "dewpoint"
    named = ["pressure" if tag.endswith("_pressure") else tag for tag in tags]
    if role := next((tag for tag in reversed(named) if tag in COLUMNS), None):
        return role
    if "wind" in tags:
        return "wind_direction" if {"direction", "deg"} & {*tags} else "wind_speed"
    letters = yaml_table("names.yaml")["letters"]
    found = [word for word in words if word in letters and (word != "hr" or "pct" in tags)]
    if len(found) == 1 and "time" not in tags and (tags.count(_UNKNOWN) <= 1 or words[0] == "hr"):
        return letters[found[0]]
    # A name that is nothing but a unit, such as `Celsius` or `Relative (hPa)`.
    units = {_BARE_UNITS.get(tag) for tag, word in zip(tags, words, strict=True) if tag in UNITS and len(word) > 2}
    return units.pop() if len(units) == 1 and {*tags} <= {*UNITS, *_PRESSURES, "outdoor", "mean", "filler"} else None


def _label(tags: list[str]) -> Name | None:
    """The meaning of a name with no variable in it."""
    known = [tag for tag in tags if tag not in ("filler", _UNKNOWN)]
    if tags in (["min"], ["mm"]):
        return Name("minute" if tags == ["min"] else "month")
    if "time" in known and not {"min", "max"} & {*known}:
        return Name("hour" if {*known} == {"time", "hour"} else "time", penalty=tags.count(_UNKNOWN))
    if known == ["hour"] == tags[:1]:
        return Name("hour", penalty=len(tags) - 1)
    if len(known) == 1 and _UNKNOWN not in tags and known[0] in _LABELS:
        return Name(known[0], penalty=len(tags) - 1)
    return None


@cache
def _vocabulary() -> dict[str, str]:
    names = yaml_table("names.yaml")
    return {word: tag for tag, words in (names["words"] | names["units"]).items() for word in words.split()}


def _words(header: str) -> list[str]:
    """A header cut into the longest known words, however it is spaced: `OUTTEMP` and `out_temp` give the same."""
    tokens = re.findall(r"[A-Za-z]+|\d+", fold(header))
    words = []
    while tokens:
        runs = ["".join(tokens[:count]).lower() for count in range(1, min(len(tokens), 4) + 1)]
        count = max((count for count, run in enumerate(runs, 1) if run in _vocabulary()), default=0)
        if count:
            words.append(runs[count - 1])
        else:
            camel_parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", tokens[0])]
            words += _compound(runs[0]) or [word for part in camel_parts for word in _compound(part) or [part]]
        tokens = tokens[count or 1 :]
    return words


@lru_cache(4096)
def _compound(token: str) -> list[str] | None:
    """The known words that a token is made of, such as `temp` and `f`, or None."""
    if token in _vocabulary():
        return [token] if token not in ("d", "l") else None
    for cut in range(min(len(token) - 1, 20), 0, -1):
        first = token[:cut]
        if (first == "t" or (cut > 1 and first in _vocabulary())) and (rest := _compound(token[cut:])):
            return [first, *rest]
    return None
