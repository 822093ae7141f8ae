"""YAML files and overrides to typed, checked settings."""

import re
import zoneinfo
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from weatherbp.degrees import to_celsius
from weatherbp.errors import ConfigError, NotFoundError
from weatherbp.settings import Duration, Section, Settings
from weatherbp.yaml_text import parse_yaml

BUILTIN = "builtin"
NAMED = ("textbook", "bayesian")  # packaged configs, which need no path
MAX_BYTES = 1_000_000
PATHS = ("data", "model", "report", "guidance", "nearby", "archive")
_LISTS = ("data", "nearby", "quantiles", "missing", "hidden", "lags", "windows")


def packaged(name: str) -> Path:
    """A file under `configs/` or `data/`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, changed by a YAML file, then by overrides with dotted keys such as `training.rate`."""
    return override(defaults(), changes(config, overrides))


@cache
def defaults() -> Settings:
    return from_plain(parse_yaml(packaged("configs/default.yaml").read_bytes(), "default.yaml"))


def changes(config: str | Path | None, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Only what a config file and overrides set, by dotted key, with the file's paths made absolute."""
    config = packaged(f"configs/{config}.yaml") if config in NAMED else config
    return (_read(Path(config)) if config else {}) | _dotted(overrides or {})


def override(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """A checked copy of `settings` with some values replaced. Keys are dotted or nested."""
    if not overrides:
        return settings
    tree = to_plain(settings)
    for key, value in _dotted(overrides).items():
        *path, last = key.split(".", 2)
        if key not in _flat_defaults() and _flat_defaults().get(".".join(path)) != {}:
            raise ConfigError(_unknown(key, value))
        branch = tree
        for part in path:
            branch = branch[part]
        if last in _LISTS and not isinstance(value, list | tuple):
            value = [] if value is None else [value]
        branch[last] = to_plain(Duration.parse(value) if isinstance(value, timedelta) else value)
    to_celsius(tree, overrides)
    return from_plain(tree)


def to_plain(settings: Any) -> Any:
    """Settings as the dictionaries, lists and scalars that YAML and JSON can hold."""
    return msgspec.to_builtins(settings, enc_hook=lambda value: getattr(value, "tolist", value.__str__)())


def from_plain(tree: Any) -> Settings:
    try:
        settings = msgspec.convert(tree, Settings, strict=False, dec_hook=lambda _, text: Duration.parse(text))
    except msgspec.ValidationError as error:
        raise ConfigError(_explain(str(error), tree)) from None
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
        "a".encode(settings.read.encoding or "utf-8")
    except (LookupError, ValueError):
        raise ConfigError(f"The setting read.encoding cannot be {settings.read.encoding!r}; try cp1252.") from None
    return settings


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        remedy = f"Check the path, or name {' or '.join(NAMED)}"
        raise NotFoundError(f"Cannot read the config {path}: {error.strerror}. {remedy}.") from None
    if len(text) > MAX_BYTES:
        raise ConfigError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a config. Check the path.")
    tree = parse_yaml(text, str(path)) or {}
    if not isinstance(tree, dict):
        raise ConfigError(f"{path} is not a config: it should hold lines such as 'horizon: 48h'.")

    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return [anchored(item) for item in value]
        if isinstance(value, dict) and "path" in value:
            return value | {"path": anchored(value["path"])}
        if isinstance(value, str) and value != BUILTIN:
            return str(path.absolute().parent / Path(value).expanduser())
        return value

    if isinstance(tree.get("outputs"), list):
        tree["outputs"] = [{"path": item} if isinstance(item, str) else item for item in tree["outputs"]]
    found = _dotted(tree | {key: anchored(tree[key]) for key in (*PATHS, "outputs") if key in tree})
    try:
        override(defaults(), found)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
    return found


@cache
def _sections() -> set[str]:
    return {name for name, value in msgspec.structs.asdict(defaults()).items() if isinstance(value, Section)}


@cache
def _flat_defaults() -> dict[str, Any]:
    return _dotted(to_plain(defaults()))


def _dotted(tree: Mapping[Any, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if key in _sections() and isinstance(value, Mapping | None):
            flat |= {f"{key}.{name}": item for name, item in (value or {}).items()}
        else:
            flat[str(key)] = value
    return flat


def _unknown(key: str, value: Any) -> str:
    if key in _sections() and isinstance(value, str) and re.match(r"\w+[:=]\S|\w+ =", value):
        return f"{key} cannot be {value!r}; write each of its settings as 'name: value', with a space after the colon."
    if key in _sections():
        example = next(name for name in _flat_defaults() if name.startswith(f"{key}."))
        return f"{key} is a group of settings and cannot be {value!r}; set one of its keys, such as {example}."
    group, _, leaf = key.rpartition(".")
    if group and leaf in _sections():
        return f"{leaf} is a group of its own and not part of {group}; start its line with no indent."
    same_leaf = [name for name in _flat_defaults() if name.endswith(f".{leaf}")]
    known = _sections() if isinstance(value, dict) else _flat_defaults()
    indent = " In a config, indent it under its group." if same_leaf and not group else ""
    return f"There is no setting {key!r}. {_nearest(key, same_leaf or known)}{indent}"


def _nearest(word: object, valid: Iterable[str]) -> str:
    from difflib import SequenceMatcher

    def likeness(name: str) -> float:
        forms = (name, re.split("[./]", name)[-1])
        return max(SequenceMatcher(None, str(word)[:100].lower(), form.lower()).ratio() for form in forms)

    return f"The nearest valid one is {max(sorted(valid), key=likeness)!r}."


def _explain(message: str, tree: Any) -> str:
    """msgspec's complaint as a sentence that names the key, its value and the nearest valid one."""
    from msgspec import inspect

    problem, _, place = message.partition(" - at `$.")
    key = place.rstrip("`").partition("[...]")[0]
    value = tree
    kind: Any = inspect.type_info(Settings)
    for part in re.findall(r"\w+", key):
        if part.isdigit():
            value, kind = value[int(part)], kind.item_type
        else:
            value, kind = value[part], next(field.type for field in kind.fields if field.name == part)
        kind = kind.types[0] if isinstance(kind, inspect.UnionType) else kind
    if isinstance(kind, inspect.LiteralType):
        remedy = f"{_nearest(value, map(str, kind.values))} The choices are {', '.join(map(str, kind.values))}"
    elif unknown := re.search(r"unknown field `(.*)`", problem):
        return f"There is no setting {unknown[1]!r} in {key}. {_nearest(unknown[1], (f.name for f in kind.fields))}"
    else:
        remedy = re.sub(r", got .*", "", problem).replace(" | null", "")
        for word, plain in _TYPE_WORDS.items():
            remedy = remedy.replace(f"`{word}`", plain)
        if " | null" in problem and str(value).lower() in ("none", "off", "false", "0"):
            remedy += ", or null to leave it unset"
        elif re.fullmatch(r"-?\d+(, ?\d+)+", str(value)):
            remedy += (
                f"; write a list in brackets, as [{value}]" if key.endswith("]") else ", with a point for decimals"
            )
    return f"The setting {key} cannot be {str(value)[:80]!r}. {remedy}."


_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "array": "a list",
    "object": "a mapping",
}
