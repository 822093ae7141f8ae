"""One run of a command: its settings, where its files lie, and where its messages go.

Paths are tested with `os.path`, because `Path`'s tests raise where a folder may not be entered.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from weatherbp.config import BUILTIN, defaults, override
from weatherbp.errors import NotFoundError, UsageError
from weatherbp.files import identity
from weatherbp.models.fitting import Progress
from weatherbp.models.methods import method_named
from weatherbp.models.storage import DEFAULT_MODEL
from weatherbp.settings import Settings
from weatherbp.stations import input_paths, same_station, station_key

# ruff: noqa: PTH110, PTH112, PTH113

DEFAULT_MODEL_FOLDER = "models"
# A config with any of these belongs to particular stations. One without, such as the textbook's, suits any data.
_FILE_SETTINGS = {"data", "model", "outputs", "archive"}
_SAFE_NAME = re.compile(r"\w([\w .-]*\w)?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")  # reserved whatever the extension
_MAX_NAME_BYTES = 100  # leaves room for prefixes and suffixes within a file system's 255


class Console(Protocol):
    """Where a run sends what it has to say. The command line's is a terminal."""

    quiet: bool

    def result(self, text: str) -> None:
        """Show a result, unless the run is quiet."""

    def notify(self, *messages: str) -> None:
        """Show messages apart from the results, unless the run is quiet."""

    def alarm(self, message: str) -> None:
        """Show a message even if the run is quiet, so that cron mails it."""

    def write(self, pieces: Iterable[bytes]) -> None:
        """Write an output that was sent to `-` in place of a file."""

    def is_interactive(self) -> bool:
        """Whether what is written appears on a screen, beside the messages."""

    def progress(self, label: str) -> AbstractContextManager[Progress | None]:
        """A progress bar, or None where nobody would see it."""


@dataclass(frozen=True)
class Run:
    settings: Settings
    changes: dict[str, Any]  # what the config, --set and the flags gave, by dotted key
    config: str | None
    config_changes: dict[str, Any]  # what the config alone gave
    console: Console

    @property
    def all_stations(self) -> bool:
        return self.settings.station == "all"

    @property
    def home(self) -> Path | None:
        """The folder of a config that names its own files. Cron may start a run anywhere, so defaults lie there."""
        if self.config and self.config_changes.keys() & _FILE_SETTINGS:
            return Path(self.config).parent
        return None

    @cached_property
    def config_settings(self) -> Settings:
        """The settings as they would be without the command line."""
        return override(defaults(), self.config_changes)

    @cached_property
    def has_other_data(self) -> bool:
        """Whether the command line has put other data or another station in place of the config's."""
        configured = self.config_settings
        if configured.station and not same_station(configured.station, self.settings.station or ""):
            return True
        if not configured.data or configured.data == self.settings.data:
            return False
        return not existing_files(configured.data) & existing_files(self.settings.data)

    @property
    def alert_state(self) -> str:
        """The file that notes which alerts were sent. It is hidden, so that no folder or glob of data takes it in."""
        config = Path(self.config or "weatherbp")
        return self.settings.alert_state or str(config.with_name(f".{config.name}.alerts.json"))

    def is_untrained(self, path: str) -> bool:
        """Whether the built-in model may stand in: none has ever been at `path`, and that was not named.

        A folder of models that was named may lack a station's, if it holds others.
        """
        named = self.settings.model
        is_in_named_folder = named and Path(path).parent == Path(named) and any(Path(named).glob("[!.]*.npz"))
        if (named and not is_in_named_folder) or os.path.lexists(path):
            return False
        if os.path.exists(_marker(path)):
            raise NotFoundError(
                f"The model {path} has gone missing; restore it, make a new one with 'weatherbp train', or give "
                f"--model builtin. To start afresh, delete {_marker(path)}."
            )
        return True

    def model_path(self, default: str = DEFAULT_MODEL) -> str:
        """The model that was named, or else `default` at home or in the working directory."""
        return self.settings.model or str(Path(self.home or "", default))

    def find_model(self) -> str:
        """The model to read. A named station that was trained in a batch has its own in the folder of models."""
        path = self.model_path()
        folder = self.model_path(DEFAULT_MODEL_FOLDER)
        if not self.settings.station or path == BUILTIN or os.path.isfile(path) or not os.path.isdir(folder):
            return path
        in_folder = ModelFolder(folder).path(self.settings.station)
        return str(in_folder) if self.settings.model or in_folder.exists() or _marker(in_folder).exists() else path

    def report_folder(self, command: str, name: str) -> Path:
        """The folder that was named, or else one under `reports/` that the same run will use again next time.

        `reports/` lies at home, or else beside a model given by its full path, or else in the working directory.
        The folder is called after the config if that alone chose the data, and otherwise after `name`.
        """
        if self.settings.report:
            return Path(self.settings.report)
        model = Path(self.model_path())
        parent = self.home or (model.parent if model.is_absolute() else Path())
        config_chose_data = all(self.config_changes.get(key) == self.changes.get(key) for key in ("data", "station"))
        if self.config and self.home and config_chose_data and not self.all_stations:
            name = Path(self.config).stem
        safe_name = re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] or "station"
        return parent / "reports" / f"{safe_name}-{command}"


def check_methods(settings: Settings) -> None:
    """Refuse an unknown method before any data is read, also among those that `tune` is to try."""
    for name in (settings.method, *settings.tune.search.get("method", ())):
        method_named(str(name))


def mark_trained(model: str | Path) -> None:
    """Leave a hidden file beside a model or a folder of them, by which a later run knows that it has gone missing."""
    with suppress(OSError):  # a model may be read from a folder that cannot be written
        if not _marker(model).exists():
            _marker(model).touch()


def _marker(model: str | Path) -> Path:
    return Path(model).parent / f".{Path(model).name}.trained"


def existing_files(sources: Iterable[str]) -> set[tuple[int, int] | str]:
    """The identities of the files that some paths, folders and globs stand for."""
    found: set[tuple[int, int] | str] = set()
    for source in sources:
        with suppress(NotFoundError):
            found.update(map(identity, input_paths(source)))
    return found


class ModelFolder:
    """A folder with a model for each station."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        if os.path.exists(folder) and not os.path.isdir(folder):
            raise UsageError(
                f"{self.folder} is a file, and with --station all each station has a model of its own; "
                f"give --model a folder, such as {DEFAULT_MODEL_FOLDER}."
            )
        found = sorted(self.folder.glob("[!.]*.npz")) if os.path.isdir(folder) else []
        self.existing = {station_key(path.stem): path for path in found}

    def path(self, station: str) -> Path:
        """An existing model is found even if the id has since lost its leading zeros or changed its case."""
        name = file_name(station)
        return self.existing.get(station_key(name), self.folder / f"{name}.npz")


def file_name(station: str) -> str:
    """A station's id where every file system takes it, and otherwise its letters and digits, `~` and its hash.

    Two stations' names differ even where case is ignored, since ids that differ only in case are one station.
    """
    key = station_key(station)
    is_safe = _SAFE_NAME.fullmatch(station) and not _WINDOWS_DEVICE.fullmatch(key)
    if key and is_safe and len(station.encode()) <= _MAX_NAME_BYTES:
        return station
    letters = re.sub(r"[^a-z0-9]+", "_", key).strip("_")[:40] or "station"
    digest = hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()
    return f"{letters}~{digest[:12]}"
