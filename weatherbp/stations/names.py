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
# Words that are units only for one variable. Inches of pressure are inches of mercury.
_UNIT_WORDS = {("pressure", "in"): "inhg", ("leaf_wetness", "015"): "davis", ("sunshine", "hour"): "h"}
_UNIT_WORDS |= {("sunshine", word): "mins" for word in ("min", "minute")}
_UNIT_WORDS |= {("sunshine", word): "secs" for word in ("s", "second")}
_TIME_UNITS = {"h", "mins", "secs"}
_TELLING_UNITS = {"pct", "c", "f", "hpa", "wm2", "mm", "ms", "kmh", "mph"}  # These are seldom part of another word.
_MAIN_ROLES = ("temperature", "humidity", "pressure", "dewpoint")
_LEAST_MISSPELT = 7  # A word of this many letters or more is known in spite of one slip.
_LABELS = (*TIME_PARTS, "station", "issued", "variable", "value", "unit")


class Name(Struct, frozen=True):
    """The meaning of a header.

    `role` is a variable's name, `time`, one of TIME_PARTS, `station`, `issued`, or a long table's `variable`, `value`
    or `unit`. `unit` is a key of variables.UNITS. `kind` tells pressures apart, and rain totals from amounts.
    Of two names for one role, that with the lower `penalty` is the better. `scale` is 0.1 where the unit is `0.1 °C`.
    `unknown` are the words that have no meaning here, such as a device's name. A sum of the last `hours` has them set.
    """

    role: str
    unit: str | None = None
    kind: str | None = None
    penalty: float = 0
    scale: float = 1
    unknown: tuple[str, ...] = ()
    hours: int = 0


@cache
def yaml_table(name: str, folder: Path = Path(__file__).parent) -> Any:
    """One of the package's own YAML tables, with every scalar as text.

    Every run reads some, and taking the parser's nodes as they are is three times as fast as `yaml.load`.
    """
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return _plain(yaml.compose((folder / name).read_bytes(), loader))


def _plain(node: Any) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {key.value: _plain(value) for key, value in node.value}
    return list(map(_plain, node.value)) if isinstance(node, yaml.SequenceNode) else node.value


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


@cache
def units_for(role: str) -> list[str]:
    """The keys in variables.UNITS that can measure a variable, the metric one first."""
    return [key for key, unit in UNITS.items() if unit.quantity in (quantity(role), role)]


def unit_for(role: str, unit: str | None) -> str | None:
    """`unit` if it can measure a variable, and otherwise None."""
    unit = _UNIT_WORDS.get((role, unit or ""), unit)
    return unit if unit in units_for(role) else None


def role_of(header: str) -> str | None:
    name = recognise(header)
    return name.role if name else None


@lru_cache(4096)
def recognise(header: str) -> Name | None:
    """The meaning of a header, or None if it has none here or is a decoy such as an indoor temperature."""
    rest, tenths = re.subn(r"(?<=[(\[])(0[.,]1|1/10) ?(?=\D)", "", header[:200])
    name = _meaning(_words(_in_latin(rest)))
    own = _own_names().get(squash(rest))
    if own and (name is None or name.role != own.role or name.unknown):
        name = own
    return replace(name, scale=0.1) if name and tenths else name


def known_words(text: str) -> int:
    """How many of a text's words have a meaning here."""
    return sum(word in _vocabulary() for word in _words(_in_latin(text)))


@cache
def months() -> dict[str, int]:
    return {word: month for month, words in enumerate(yaml_table("names.yaml")["months"], 1) for word in words.split()}


@cache
def _own_names() -> dict[str, Name]:
    """Each variable's name, bare and with each of its units. These need no words in names.yaml."""
    names = {squash(role): Name(role) for role in COLUMNS}
    return names | {squash(role + unit): Name(role, unit) for role in COLUMNS for unit in units_for(role)}


def _meaning(words: list[str]) -> Name | None:
    """The meaning of a header's words. A word's tag is the key under which names.yaml lists it."""
    tags = [_vocabulary().get(word) or _misspelt(word) for word in words]
    if "decoy" in tags or not tags:
        return None
    role = _variable(words, tags)
    is_duration = "duration" in tags or "hours" in words
    if (is_duration and role != "sunshine") or ("soil" in tags and role != "temperature"):
        return None
    if role is None or role in _MAIN_ROLES:
        tags = [_UNKNOWN if tag in _TIME_UNITS else tag for tag in tags]
    if role is None:
        return _symbol(words, tags) or _label(tags)
    # "In" means indoors, unless it means inches or leads to a unit, as in `Temp in °C`.
    with_in = "in" in tags and "soil" not in tags and quantity(role) not in ("pressure", "depth")
    if with_in and (tags[0] == "in" or not {*tags[tags.index("in") + 1 :]} & {*UNITS}):
        return None
    units = [unit_for(role, word if tag == _UNKNOWN else tag) for word, tag in zip(words, tags, strict=True)]
    unit = next(filter(None, reversed(units)), None)
    unknown = tuple(
        word
        for word, tag, as_unit in zip(words, tags, units, strict=True)
        if not as_unit and (tag in (_UNKNOWN, "other_sky") or (tag == "time" and role not in _MAIN_ROLES))
    )
    traits = {
        "mean": "mean" in tags,
        "with in": with_in,
        "outdoor": "outdoor" in tags,
        "only a unit": {*tags} <= {*UNITS, "filler"},
    }
    penalty = len(unknown) * _PENALTIES["unknown word"]
    penalty += sum(_PENALTIES[trait] for trait, present in traits.items() if present)
    name = Name(role, unit, penalty=penalty, unknown=unknown)
    if role in _MAIN_ROLES:
        return _main_variable(name, tags)
    # Some services label the wind's direction with the unit of its speed.
    foreign = (_TELLING_UNITS | _TIME_UNITS) - {*(units_for("wind_speed") if role == "wind_direction" else ())}
    if unit is None and foreign & {*tags}:
        return None
    if role.startswith("wind"):
        return _wind(name, tags)
    if "max" in tags or ("min" in tags and role != "sunshine") or {"other_sky", "direction"} & {*tags}:
        return None
    return _sum(name, words, tags) if VARIABLES[COLUMNS[role]].accumulates else name


def _main_variable(name: Name, tags: list[str]) -> Name | None:
    """Temperature, humidity, pressure or dew point, of the kind that the other words say."""
    extreme = next((tag for tag in tags if tag in ("min", "max")), None)
    if "soil" in tags:
        return None if extreme else replace(name, role="soil_temperature")
    if name.role == "temperature" and "sea_level" not in tags:
        penalty = name.penalty + (_PENALTIES["surface"] if "surface" in tags else 0)
        return replace(name, role=f"temperature_{extreme}" if extreme else name.role, penalty=penalty)
    if extreme or name.role == "temperature" or (name.role == "humidity" and "absolute" in tags):
        return None
    if name.role == "pressure":
        return replace(name, kind=min({_PRESSURES[tag] for tag in tags if tag in _PRESSURES}, default=None))
    return name


def _wind(name: Name, tags: list[str]) -> Name | None:
    """The wind's speed, direction or gust. The highest speed of a short interval is its gust."""
    if "min" in tags and name.unknown[-1:] not in (("2",), ("10",)):  # `10 min` is the time of a mean.
        return None
    if name.role == "wind_speed" and name.unit is None and not {"wind_speed", "speed"} & {*tags}:
        # The bare word may head a direction or a description.
        return None if name.unknown or "max" in tags else replace(name, penalty=name.penalty + _PENALTIES["vague"])
    if name.role == "wind_direction":
        return None if "max" in tags else name
    if name.role == "wind_speed" and "max" not in tags:
        return name
    if {"direction", "deg", "wind_direction", "total", "day"} & {*tags}:
        return None
    if name.role == "wind_gust":
        return name
    return replace(name, role="wind_gust", kind="highest", penalty=name.penalty + _PENALTIES["vague"])


def _sum(name: Name, words: list[str], tags: list[str]) -> Name:
    """Rain, evaporation or sunshine, with the time that it is summed over."""
    window = re.search(r"\b(\d\d?) (h|hr|hour)\b", " ".join(words))
    if window and int(window[1]) > 1:
        return replace(name, hours=int(window[1]))
    if name.role == "precipitation" and {"hour", "hourly"} & {*tags}:
        return replace(name, kind="hourly", penalty=name.penalty + _PENALTIES["hourly"])
    if {"total", "day", "month", "year"} & {*tags}:
        trait = "longer total" if {"month", "year"} & {*tags} else "daily total"
        return replace(name, kind="total", penalty=name.penalty + _PENALTIES[trait])
    return name


def _variable(words: list[str], tags: list[str]) -> str | None:
    """The variable that a header names by a word, else by a letter, else by a unit alone."""
    named = ["pressure" if tag.endswith("_pressure") else tag for tag in reversed(tags)]
    named = [tag for tag in named if tag in COLUMNS]
    if role := next((role for role in ("dewpoint", "wind_gust") if role in named), None):
        return role
    if named:
        return min(named, key=lambda role: VARIABLES[COLUMNS[role]].use == "optional")
    # Without their accents, the Vietnamese for wind and for hour are one word.
    if "wind" in tags or ("gio" in words and {*tags} & {*units_for("wind_speed")}):
        return "wind_direction" if {"direction", "deg"} & {*tags} else "wind_speed"
    letters = yaml_table("names.yaml")["letters"]
    found = [word for word in words if word in letters and (word != "hr" or "pct" in tags)]
    if len(found) == 1 and "time" not in tags and (tags.count(_UNKNOWN) <= 1 or words[0] == "hr"):
        return letters[found[0]]
    # A name that is nothing but a unit, such as `Celsius` or `Relative (hPa)`.
    units = {_BARE_UNITS.get(tag) for tag, word in zip(tags, words, strict=True) if tag in UNITS and len(word) > 2}
    qualifiers = {*UNITS, *_PRESSURES, "outdoor", "mean", "filler", "soil"}
    return units.pop() if len(units) == 1 and {*tags} <= qualifiers else None


def _symbol(words: list[str], tags: list[str]) -> Name | None:
    """The meaning of a symbol such as `Tx` or `RR (mm)`. Its values must bear it out."""
    role = yaml_table("names.yaml")["symbols"].get(words[0])
    if role is None or not {*tags[1:]} <= {*units_for(role), "mean"}:
        return None
    unit = next((tag for tag in tags if tag in UNITS), None)
    return Name(role, unit, penalty=_PENALTIES["unknown word"], unknown=(words[0],))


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


def _misspelt(word: str) -> str:
    """The tag of a main variable's word that differs from this one by a letter, such as `humitity`."""
    if len(word) < _LEAST_MISSPELT:
        return _UNKNOWN
    return next((_near_words()[form] for form in _less_a_letter(word) if form in _near_words()), _UNKNOWN)


def _less_a_letter(word: str) -> list[str]:
    return [word, *(word[:place] + word[place + 1 :] for place in range(1, len(word)))]


@cache
def _near_words() -> dict[str, str]:
    return {form: role for role in (*_MAIN_ROLES, "precipitation") for form in _less_a_letter(role)}


def _in_latin(header: str) -> str:
    """A header with the known words of other scripts replaced."""
    if max(header, default="") < "\N{GREEK CAPITAL LETTER ALPHA}":
        return header
    pattern, words = _scripts()
    return pattern.sub(lambda found: f" {words[found[0]]} ", header)


@cache
def _scripts() -> tuple[re.Pattern[str], dict[str, str]]:
    table = yaml_table("names.yaml")["scripts"]
    words = {word.replace("_", " "): latin for latin, others in table.items() for word in others.split()}
    words |= {word.capitalize(): latin for word, latin in words.items()} | {word.upper(): words[word] for word in words}
    return re.compile("|".join(sorted(words, key=len, reverse=True))), words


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
