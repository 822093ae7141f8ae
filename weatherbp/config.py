"""YAML files and overrides to typed, checked settings, with a plain message for each mistake.

A *dotted key* names a setting with its section, as in `training.rate`. *Plain* values are the dictionaries, lists and
scalars that YAML and JSON can hold.
"""

import os
import re
import zoneinfo
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from weatherbp.errors import ConfigError, NotFoundError
from weatherbp.events import convert_thresholds
from weatherbp.settings import Alert, Duration, Secret, Section, Settings
from weatherbp.text import without_urls

BUILTIN = "builtin"  # the word that names the shipped model in place of a path
NAMED = ("textbook", "bayesian", "recurrent", "som", "hopfield")  # the packaged configs, which need no path
# These settings name files.
PATHS = ("data", "model", "report", "store", "guidance", "nearby", "places", "archive", "alert_state")
BUILT_IN_EVENTS = ("frost", "night_frost", "rain", "heavy_rain")
DEFAULT_STORE = "fetched"
# These settings are lists, and a single value stands for a list of one.
_LISTS = ("data", "nearby", "outputs", "targets", "inputs", "quantiles", "missing", "hidden", "lags", "windows")
# No real config comes near these limits. They stop a wrong file before it fills the memory.
MAX_BYTES = 1_000_000
MAX_DEPTH = 20


def packaged(name: str) -> Path:
    """A file under `configs/` or `data/`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, changed by a YAML file and then by overrides."""
    return override(defaults(), changes(config, overrides))


@cache
def defaults() -> Settings:
    return from_plain(parse_yaml(packaged("configs/default.yaml").read_bytes(), "default.yaml"))


def changes(config: str | Path | None, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Only what a config file and overrides set, by dotted key, with the file's paths made absolute."""
    if config in NAMED:
        config = packaged(f"configs/{config}.yaml")
    from_file = _read_config(Path(config)) if config else {}
    given = _dotted(overrides or {})
    for key in given.keys() & {*PATHS, "outputs"}:
        given[key] = map_paths(given[key], os.path.expanduser)  # a shell leaves the ~ in --set model=~/a.npz alone
    return from_file | given


def override(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """A checked copy of `settings` with some values replaced. Keys are dotted or nested."""
    if not overrides:
        return settings
    tree = to_plain(settings) | {"alerts": [msgspec.structs.asdict(alert) for alert in settings.alerts]}
    known = _dotted_defaults()
    for key, value in _dotted(overrides).items():
        *parents, name = key.split(".", 2)
        in_open_mapping = known.get(".".join(parents)) == {}  # such as read.columns, whose keys are the user's
        if key not in known and not in_open_mapping:
            raise ConfigError(_unknown_key(key, value))
        if name in _LISTS and not isinstance(value, list | tuple):
            value = [] if value is None else [value]
        if key == "outputs":
            value = [{"path": item} if isinstance(item, str | Path) else item for item in value]
        if isinstance(value, timedelta):
            value = Duration.parse(value)
        branch = tree
        for parent in parents:
            branch = branch[parent]
        branch[name] = value if key == "alerts" else to_plain(value)
    convert_thresholds(tree, overrides)
    return from_plain(tree)


def to_plain(settings: Any) -> Any:
    """Settings as plain values. NumPy values become Python's, and durations and paths become text.

    Alerts are left out, so that no model, report or written config can hold a destination.
    """
    if isinstance(settings, Settings):
        settings = msgspec.structs.replace(settings, alerts=[])
    return msgspec.to_builtins(
        settings, enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
    )


def to_dotted(settings: Settings) -> dict[str, Any]:
    """`to_plain`, by dotted key."""
    return _dotted(to_plain(settings))


def non_default(settings: Settings) -> dict[str, Any]:
    """The part of `to_dotted` that differs from the defaults."""
    return {key: value for key, value in to_dotted(settings).items() if value != _dotted_defaults()[key]}


def nested(dotted: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by dotted key, gathered into their sections as a config has them."""
    tree: dict[str, Any] = {}
    for key, value in dotted.items():
        section, _, name = key.rpartition(".")
        branch = tree.setdefault(section, {}) if section else tree
        branch[name] = value
    return tree


def from_plain(tree: Any) -> Settings:
    """Checked settings from a whole tree of plain values."""
    try:
        settings = msgspec.convert(tree, Settings, strict=False, dec_hook=_decode)
    except msgspec.ValidationError as error:
        raise ConfigError(_invalid_value(str(error), tree)) from None
    for key in ("step", "horizon"):
        if getattr(settings, key) == Duration():
            raise ConfigError(f"The setting {key} cannot be zero; give a duration such as 24h.")
    if settings.timezone is not None:
        try:
            zoneinfo.ZoneInfo(settings.timezone)
        except (KeyError, ValueError, OSError):
            hint = _nearest(settings.timezone, zoneinfo.available_timezones())
            raise ConfigError(f"The setting timezone cannot be {settings.timezone!r}. {hint}") from None
    try:
        "a".encode(settings.read.encoding or "utf-8")  # codecs.lookup would also accept base64 and its like
    except (LookupError, ValueError):
        raise ConfigError(f"The setting read.encoding cannot be {settings.read.encoding!r}; try cp1252.") from None
    _check_provider(settings)
    _check_alerts(settings)
    return settings


def _decode(kind: type, value: object) -> Duration | Secret:
    if kind is Secret:
        return value if isinstance(value, Secret) else Secret(value)
    return Duration.parse(value)


def _check_alerts(settings: Settings) -> None:
    events = list(dict.fromkeys([*BUILT_IN_EVENTS, *(event.name for event in settings.events)]))
    for number, alert in enumerate(settings.alerts, 1):
        if alert.event not in events:
            raise ConfigError(
                f"The event of alert {number} is unknown. {_nearest(alert.event, events)} "
                f"The choices are {', '.join(events)}; add your own under events."
            )


def _check_provider(settings: Settings) -> None:
    if settings.provider and settings.station == "all" and not settings.places:
        raise ConfigError(
            "The setting provider gives the forecast for one place, so --station all needs each station's; "
            "set places to a CSV file with the columns station, latitude and longitude, or set provider to null."
        )
    if settings.provider_url and not re.fullmatch(
        r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?/?", settings.provider_url
    ):
        raise ConfigError("The setting provider_url must be a scheme and a host alone, such as http://localhost:8080.")
    if settings.provider_contact and not re.fullmatch(r"[ -~]{1,200}", settings.provider_contact):
        raise ConfigError("The setting provider_contact must be one short line of ASCII, such as an email address.")


@cache
def _sections() -> set[str]:
    return {name for name, value in msgspec.structs.asdict(defaults()).items() if isinstance(value, Section)}


@cache
def _dotted_defaults() -> dict[str, Any]:
    return to_dotted(defaults())


def _dotted(tree: Mapping[Any, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if key in _sections() and isinstance(value, Mapping | None):
            flat |= {f"{key}.{name}": item for name, item in (value or {}).items()}
        else:
            flat[str(key)] = _with_secrets(value) if key == "alerts" else value
    return flat


def _with_secrets(alerts: Any) -> list[Any]:
    """A list of alerts as they were written, with each destination hidden. One alert stands for a list of one."""
    if not isinstance(alerts, list | tuple):
        alerts = [] if alerts is None else [alerts]
    return [
        alert | {"to": Secret(alert["to"])} if isinstance(alert, dict) and isinstance(alert.get("to"), str) else alert
        for alert in alerts
    ]


# Reading YAML


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves numbers as text for the schema to type. YAML's own rules turn 21:00 into 1260 and 03772 into 2042."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":bool"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Refuse a repeated key. PyYAML would keep only the last, and so could drop a whole section unseen."""
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def parse_yaml(text: str | bytes, source: str) -> Any:
    """YAML with its numbers left as text. Aliases and deep nesting are refused, since both can exhaust memory."""
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                raise ConfigError(f"{source} uses an alias or nests deeper than {MAX_DEPTH} levels; write values out.")
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        raise ConfigError(
            f"{source} is not valid YAML{place}: {without_urls(problem)}. Check its keys and quotes, indent evenly "
            "with spaces and not tabs, and quote a glob that starts with *, a URL or a ${VARIABLE}."
        ) from None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise NotFoundError(
            f"Cannot read the config {path}: {error.strerror}. Check the path, or name one of {', '.join(NAMED)}."
        ) from None
    if len(text) > MAX_BYTES:
        raise ConfigError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a config. Check the path.")
    tree = parse_yaml(text, str(path)) or {}
    if not isinstance(tree, dict):
        raise ConfigError(f"{path} is not a config: it should hold lines such as 'horizon: 48h'.")
    if tree.keys() & {"provider", "latitude"} and not tree.get("store"):  # Cron may start a run anywhere.
        tree["store"] = DEFAULT_STORE
    for key in tree.keys() & {*PATHS, "outputs"}:
        tree[key] = map_paths(tree[key], lambda name: str(path.absolute().parent / Path(name).expanduser()))
    found = _dotted(tree)
    try:
        override(defaults(), found)  # checked here so that the message can name the file
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
    return found


def map_paths(value: Any, change: Callable[[str], str]) -> Any:
    """A setting's value with `change` applied to each path in it. `-` is standard output, and no path."""
    if isinstance(value, list):
        return [map_paths(item, change) for item in value]
    if isinstance(value, dict) and "path" in value:
        return value | {"path": map_paths(value["path"], change)}
    if isinstance(value, str) and value not in (BUILTIN, "-"):
        return change(value)
    return value


# Messages

_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "array": "a list",
    "object": "a mapping",
}
_ALERT_EXAMPLE = "Write alerts as a list, such as [{event: frost, chance: 0.3, within: 24h, to: 'ntfys://HOST/TOPIC'}]."


def unknown_choice(key: str, value: object, choices: Iterable[str]) -> str:
    """The message for a setting whose value is not one of its `choices`."""
    names = list(choices)
    return f"{_cannot_be(key, value)} {_nearest(value, names)} The choices are {', '.join(names)}."


def _cannot_be(key: str, value: object) -> str:
    return f"The setting {key} cannot be {without_urls(str(value))[:80]!r}."


def _nearest(word: object, valid: Iterable[str]) -> str:
    """A sentence that suggests a name. Its last part counts too, so that `Berlin` finds `Europe/Berlin`."""
    from difflib import SequenceMatcher

    typed = str(word)[:100].lower()  # the comparison takes quadratic time

    def similarity(name: str) -> float:
        forms = (name, re.split("[./]", name)[-1])
        return max(SequenceMatcher(None, typed, form.lower()).ratio() for form in forms)

    return f"The nearest valid one is {max(sorted(valid), key=similarity)!r}."


def _unknown_key(key: str, value: Any) -> str:
    key = without_urls(key)
    if "://" in str(value):
        value = without_urls(str(value))
    if key.startswith("alerts") or key in Alert.__struct_fields__:
        return f"There is no setting {key!r}. {_ALERT_EXAMPLE}"
    if key in _sections() and isinstance(value, str) and re.match(r"\w+[:=]\S|\w+ =", value):
        return f"{key} cannot be {value!r}; write each of its settings as 'name: value', with a space after the colon."
    if key in _sections():
        example = next(name for name in _dotted_defaults() if name.startswith(f"{key}."))
        return f"{key} is a group of settings and cannot be {value!r}; set one of its keys, such as {example}."
    section, _, name = key.rpartition(".")
    if section and name in _sections():
        return f"{name} is a group of its own and not part of {section}; start its line with no indent."
    same_name = [known for known in _dotted_defaults() if known.endswith(f".{name}")]
    candidates = same_name or (_sections() if isinstance(value, dict) else _dotted_defaults())
    indent = " In a config, indent it under its group." if same_name and not section else ""
    return f"There is no setting {key!r}. {_nearest(key, candidates)}{indent}"


def _invalid_value(complaint: str, tree: Any) -> str:
    """Reword msgspec's "Expected `int`, got `str` - at `$.seed`" to name the key, its value and the remedy."""
    problem, _, place = complaint.partition(" - at `$.")
    key = place.rstrip("`").partition("[...]")[0]
    value, kind = _value_and_type(key, tree)
    if isinstance(kind, msgspec.inspect.LiteralType):
        return unknown_choice(key, value, map(str, kind.values))
    unknown = re.search(r"unknown field `(.*)`", problem)
    is_secret = key.startswith("alerts")  # After a slip, any key or value in an alert may be part of a destination.
    if unknown:
        fields = [field.name for field in kind.fields]
        if is_secret:
            return f"{key} has a key other than {', '.join(fields)}. {_ALERT_EXAMPLE}"
        return f"There is no setting {without_urls(unknown[1])!r} in {key}. {_nearest(unknown[1], fields)}"
    remedy = re.sub(r", got .*", "", problem).replace(" | null", "")
    for type_name, words in _TYPE_WORDS.items():
        remedy = remedy.replace(f"`{type_name}`", words)
    if is_secret:
        return f"The setting {key} is wrong. {remedy}. {_ALERT_EXAMPLE}"
    has_commas = re.fullmatch(r"-?\d+(, ?\d+)+", str(value))
    if " | null" in problem and str(value).lower() in ("none", "off", "false", "0"):
        remedy += ", or null to leave it unset"
    elif has_commas and key.endswith("]"):
        remedy += f"; write a list in brackets, as [{value}]"
    elif has_commas:
        remedy += ", with a point for decimals"
    return f"{_cannot_be(key, value)} {remedy}."


def _value_and_type(key: str, tree: Any) -> tuple[Any, Any]:
    """The value at a key such as `events[0].below`, and msgspec's description of the type that it should have."""
    value = tree
    kind: Any = msgspec.inspect.type_info(Settings)
    for part in re.findall(r"\w+", key):
        if part.isdigit():
            value = value[int(part)]
            kind = kind.item_type
        else:
            value = value[part]
            kind = next(field.type for field in kind.fields if field.name == part)
        if isinstance(kind, msgspec.inspect.UnionType):
            kind = kind.types[0]
    return value, kind
