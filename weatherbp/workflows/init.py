"""Setting a station up: a commented config, the first forecast, and the lines of crontab that keep it current."""

import math
import os
import shlex
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import yaml

from weatherbp import config
from weatherbp.errors import ConfigError, UsageError
from weatherbp.files import create
from weatherbp.models.storage import DEFAULT_MODEL
from weatherbp.products import freshness
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, WET
from weatherbp.products.windows import has_local_days
from weatherbp.settings import Duration, Secret, Settings
from weatherbp.stations import Record, input_paths, too_little_data, would_list
from weatherbp.variables import MAXIMUM, MINIMUM, RAIN, TEMPERATURE
from weatherbp.workflows import destinations, modelling
from weatherbp.workflows.forecast import Request, forecast
from weatherbp.workflows.run import Console, Run

HEADING = """\
# Written by weatherbp init. Paths are relative to this file, so the commands work from any directory.
# To use a line that starts with #, remove the #. weatherbp's configs/default.yaml lists every setting.
"""


def _spraying(wind: str, rain: str, temperature: str) -> list[dict[str, Any]]:
    """An example of `events`: three hours in a row, by day, that stay below these."""
    limits = {"wind": wind, "rain": rain, "temperature": temperature}
    when = [{"variable": variable, "below": limit} for variable, limit in limits.items()]
    return [{"name": "spraying", "start": "06:00", "end": "18:00", "lasting": "3h", "when": when}]


# The config's paragraphs. Each setting has its comment, and an example that is shown where it has no value.
LAYOUT: list[dict[str, tuple[str, Any]]] = [
    {
        "data": ("the logger's file; or a folder or glob that holds nothing else", None),
        "station": ("the station to take from the data, or else its name", "Orchard"),
        "timezone": ("the station's zone", "Europe/Berlin"),
        "latitude": ("degrees north; south is negative", 52.46),
        "longitude": ("degrees east; west is negative", 9.68),
        "elevation": ("metres above sea level", 55),
    },
    {
        "provider": ("open-meteo, met-norway or nws; read its terms in docs/providers.md first", "met-norway"),
        "provider_contact": ("sent with each request, as MET Norway and the NWS ask", "you@example.org"),
    },
    {
        "units": ("metric or imperial", None),
        "language": ("en or vi", None),
        "frost_below": ("plants can freeze while the sensor reads above zero", "2C"),
        "max_age": ("with older data, forecast exits with 75 and leaves the outputs alone", "6h"),
        "archive": ("every forecast, once, for weatherbp verify to score", None),
    },
    {"outputs": ("the files that each forecast writes", None)},
    {"events": ("your own, which alerts can name; see docs/forecasts.md", _spraying("4 m/s", "0.2 mm", "28C"))},
    {"alerts": ("see docs/alerts.md", [{"event": "frost", "chance": 0.3, "to": "$ALERT_URL"}])},
]
IMPERIAL_EXAMPLES = {"frost_below": "36F", "events": _spraying("9 mph", "0.01 in", "82F")}
ARCHIVE = "archive.csv"
PUBLIC = "public"
BULLETIN = "bulletin.txt"
_COMMENT_COLUMN = 32


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} exists, and init never overwrites; edit it, or give --output another name.")
    if not str(path.absolute()).isprintable():
        raise UsageError(f"A crontab cannot name {str(path.absolute())!r}; give --output a path with no line break.")


def knows_zone(record: Record, settings: Settings) -> bool:
    """Whether it is known both what time it is at the station and when its nights are."""
    return record.table.index.tz is not None and has_local_days(record, settings)


def possible_alerts(record: Record, settings: Settings) -> list[str]:
    """The events that this station can be warned of."""
    has_temperature = bool({TEMPERATURE, MINIMUM} & set(record.table)) or settings.provider
    frost = [FROST] if has_temperature else []
    rain = [WET, HEAVY_RAIN] if RAIN in record.table or settings.provider else []
    return [*frost, *rain, *(event.name for event in settings.events)]


def write_config(path: Path, record: Record, changes: dict[str, Any]) -> None:
    """Write what the user gave in `changes`, and what the record suggests for the rest."""
    settings = config.override(config.defaults(), changes)
    if settings.alerts and not knows_zone(record, settings):
        raise ConfigError("Alerts need the station's zone, which the data does not state; give --timezone.")
    for number, alert in enumerate(settings.alerts, 1):
        destinations.require_valid(alert.to, f"alert {number} ({alert.event})")
    home = path.absolute().parent
    given = changes | {"data": _as_glob(settings.data)}
    for key in given.keys() & {*config.PATHS, "outputs"}:
        given[key] = config.map_paths(given[key], lambda name: _from_home(name, home))
    values = _suggested(path, record, settings) | {key: value for key, value in given.items() if value is not None}
    text = _commented(msgspec.to_builtins(values, enc_hook=Secret.reveal))
    create(path, text, private=bool(settings.alerts))


def first_forecast(run: Run, record: Record, silent: Console) -> None:
    """Train if there is enough data and no model yet, and forecast as cron will. The scores go to `silent`."""
    if shortage := too_little_data(record):
        run.console.notify(f"{shortage.partition(';')[0]}. Until then the weekly training exits with 65.")
    elif run.settings.model != config.BUILTIN and not os.path.lexists(run.model_path()):
        with run.console.progress("Training"):
            modelling.train(replace(run, console=silent), None)
        run.console.notify(f"Trained {run.model_path()}; its scores are in {run.report_folder('train', record.name)}")
    forecast(run, Request(None, None, False, None, None, None, None))
    for output in run.settings.outputs:
        if Path(output.path).name == BULLETIN:
            run.console.notify("", Path(output.path).read_text("utf-8"))


def crontab(run: Run, program: list[str]) -> str:
    """Lines that need nothing from cron's environment, but for the variables in destinations."""
    path = str(Path(run.config or "").absolute())
    # The hour's reading needs some minutes to be logged, and providers ask that not everyone calls at the same one.
    minute = 5 + zlib.crc32(os.fsencode(path)) % 15

    def job(times: str, command: str) -> str:
        line = f"{times}  {shlex.join([*program, command, '-c', path, '-q'])}"
        return line.replace("%", r"\%")  # To cron, a bare % is a line break.

    variables = dict.fromkeys(name for alert in run.settings.alerts for name in destinations.variables_in(alert.to))
    lines = [f"# Cron reads no shell profile, so put a line {name}=... above these." for name in variables]
    if run.settings.model != config.BUILTIN:
        lines.append(job(f"{minute + 20} 4 * * 0", "train"))
    lines.append(job(f"{minute} * * * *", "forecast"))
    if run.settings.provider and run.settings.archive:  # The page then says how the two forecasts compare.
        lines.append(job(f"{minute + 20} 5 * * 0", "verify"))
    return "\n".join(lines)


def _suggested(path: Path, record: Record, settings: Settings) -> dict[str, Any]:
    folder = _free_folder(path, record, settings)
    outputs: list[Any] = [f"{folder}{PUBLIC}/index.html", f"{folder}{PUBLIC}/forecast.csv"]
    if has_local_days(record, settings):
        outputs += [f"{folder}{PUBLIC}/{BULLETIN}", {"path": f"{folder}{PUBLIC}/days.csv", "daily": True}]
    in_fahrenheit = any(record.origin.units.get(column) == "f" for column in (TEMPERATURE, MINIMUM, MAXIMUM))
    values = {
        "units": "imperial" if in_fahrenheit else "metric",
        "language": settings.language,
        "archive": f"{folder}{ARCHIVE}",
        "outputs": outputs,
    }
    if folder:
        values["model"] = f"{folder}{DEFAULT_MODEL}"
    # A record that has ended would only be refused, so the limit is set for one that is still being logged.
    max_age = Duration.parse(2 * freshness.longest_wait(record))
    reading = freshness.last_reading(record, list(record.table), max_age)
    if record.table.index.tz is not None and reading.overdue_at > freshness.clock():
        values["max_age"] = str(max_age)
    return values


def _free_folder(path: Path, record: Record, settings: Settings) -> str:
    """Where the model, the archive and the outputs go: beside the config, or else in a folder named after it.

    There they must replace nothing, such as another station's, and the data's folder or glob must not take them in.
    """
    # A model that is named must exist, so the second place serves only a station that can be trained now.
    can_name_model = bool(settings.model) or not too_little_data(record)
    for folder in ("", f"{path.stem}-weatherbp/") if can_name_model else ("",):
        files = [
            path.parent / folder / name for name in (ARCHIVE, PUBLIC, *([] if settings.model else [DEFAULT_MODEL]))
        ]
        if not any(os.path.lexists(file) or any(would_list(data, file) for data in settings.data) for file in files):
            return folder
    raise UsageError(
        f"{path.absolute().parent} holds the data or another station's files, which those of {path.name} would be "
        f"mixed with; give --output a folder of its own, as in weather/{path.name}."
    )


def _as_glob(sources: list[str]) -> str | list[str]:
    """A shell turns logs/*.csv into today's files, and the config must also find tomorrow's."""
    first = Path(sources[0])
    if len(sources) == 1:
        return sources[0]
    pattern = str(first.with_name(f"*{first.suffix}"))
    is_whole = os.path.isfile(first) and set(input_paths(pattern)) == set(input_paths(sources))  # noqa: PTH113
    return pattern if is_whole else sources


def _from_home(name: str, home: Path) -> str:
    """A path relative to the config where it lies in or under its folder, so that the folder can be moved."""
    path = Path(name).absolute()
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def _commented(values: dict[str, Any]) -> str:
    paragraphs = [HEADING]
    examples = IMPERIAL_EXAMPLES if values["units"] == "imperial" else {}
    for paragraph in LAYOUT:
        lines = []
        for key, (comment, example) in paragraph.items():
            unset = [f"# {line}" for line in _lines(key, examples.get(key, example))]
            first, *rest = _lines(key, values[key]) if key in values else unset
            lines += [f"{first + ' ':{_COMMENT_COLUMN}}# {comment}", *rest]
        paragraphs.append("\n".join(lines) + "\n")
    others = [key for key in values if not any(key in paragraph for paragraph in LAYOUT)]
    paragraphs.append("".join(f"{line}\n" for key in others for line in _lines(key, values[key])))
    return "\n".join(filter(None, paragraphs))


def _lines(key: str, value: Any) -> list[str]:
    """A setting as YAML, with a line for each item of a list."""

    def inline(item: Any) -> str:
        listed = yaml.safe_dump([item], default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf)
        return listed.strip()[1:-1]

    if isinstance(value, list) and value:
        return [f"{inline(key)}:", *(f"  - {inline(item)}" for item in value)]
    return [f"{inline(key)}: {inline(value)}"]
