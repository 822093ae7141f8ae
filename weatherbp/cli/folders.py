"""Where each station's files go. An id is a user's text, and may be anything."""

import hashlib
import os
import re
from pathlib import Path

from weatherbp.errors import UsageError
from weatherbp.stations import station_key

DEFAULT_FOLDER = "models"
_PLAIN = re.compile(r"\w([\w .-]*\w)?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?")  # which Windows keeps, whatever the extension
_LONGEST = 100  # bytes


def file_name(station: str) -> str:
    """The id itself where every file system takes it, and otherwise its letters and digits, `~` and its hash.

    Two stations' names differ even where case is ignored, since ids that differ only so are one station.
    """
    key = station_key(station)
    if _PLAIN.fullmatch(station) and len(station.encode()) <= _LONGEST and not _DEVICE.fullmatch(key) and key:
        return station
    letters = re.sub(r"[^a-z0-9]+", "_", key).strip("_")[:40] or "station"
    return f"{letters}~{hashlib.sha256(key.encode(errors='backslashreplace')).hexdigest()[:12]}"


class Models:
    """A folder with a model for each station."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        if os.path.exists(self.folder) and not os.path.isdir(self.folder):  # noqa: PTH110, PTH112, as Path's raise
            raise UsageError(
                f"{self.folder} is a file, and with --station all each station has a model of its own; "
                f"give --model a folder, such as {DEFAULT_FOLDER}."
            )
        found = sorted(self.folder.glob("[!.]*.npz")) if os.path.isdir(self.folder) else []  # noqa: PTH112
        self.existing = {station_key(path.stem): path for path in found}

    def path(self, station: str) -> Path:
        """A model that is there is found even if the id has since lost its leading zeros or changed its case."""
        name = file_name(station)
        return self.existing.get(station_key(name), self.folder / f"{name}.npz")
