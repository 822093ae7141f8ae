"""Model files: `.npz` arrays, and JSON metadata that refers to them by name. Never a pickle."""

import zipfile
import zlib
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from weatherbp.config import BUILTIN
from weatherbp.errors import DataError, NotFoundError
from weatherbp.files import replacing
from weatherbp.models.model import Model

FORMAT, VERSION = "weatherbp model", 1
DEFAULT_MODEL = "model.npz"
BUILTIN_PATH = Path(__file__).with_name("builtin.npz")
MAX_BYTES = 1_000_000_000  # once unpacked


class _Envelope(msgspec.Struct):
    format: str
    version: int
    model: msgspec.Raw


def save_model(model: Model, path: str | Path) -> None:
    """Write `model`, replacing the file only once the new one is whole."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(array: np.ndarray) -> str:
        name = str(len(arrays))
        arrays[name] = array
        return name

    envelope = _Envelope(FORMAT, VERSION, msgspec.Raw(msgspec.json.encode(model, enc_hook=set_aside)))
    with replacing(path) as file:
        np.savez(file, metadata=np.frombuffer(msgspec.json.encode(envelope), np.uint8), **arrays)  # type: ignore[arg-type]


def load_model(path: str | Path) -> Model:
    """The model in a file, or the built-in one for the word `builtin`."""
    if path == BUILTIN:
        return _builtin()
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise NotFoundError(
            f"Cannot open the model {path}: {error.strerror}. Check the path, or make one with 'weatherbp train'."
        ) from None
    try:
        with file, np.lib.npyio.NpzFile(file) as arrays:
            if arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > MAX_BYTES:
                raise DataError(f"{path} unpacks to over {MAX_BYTES:,} bytes, too large to be a model; check the path.")
            envelope = msgspec.json.decode(bytes(arrays["metadata"]), type=_Envelope)
            if envelope.format != FORMAT:
                raise ValueError(envelope.format)
            if envelope.version > VERSION:
                raise DataError(
                    f"{path} has model format {envelope.version}, and this weatherbp reads up to {VERSION}; "
                    "upgrade weatherbp or train again."
                )
            return msgspec.json.decode(envelope.model, type=Model, dec_hook=lambda _, name: arrays[name])
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, OSError, RuntimeError, MemoryError):
        raise DataError(
            f"{path} is not a weatherbp model, or is damaged or cut short; make a new one with 'weatherbp train'."
        ) from None


@cache
def _builtin() -> Model:
    return load_model(BUILTIN_PATH)
