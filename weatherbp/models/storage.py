"""Reading and writing model files: `.npz` arrays, and JSON metadata that follows `schema`. Never a pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from weatherbp.config import BUILTIN
from weatherbp.errors import ConfigError, DataError, NotFoundError
from weatherbp.files import replacing
from weatherbp.models import schema
from weatherbp.models.methods import Method, Parameters, method_named
from weatherbp.models.model import Model

FORMAT = "weatherbp model"
DEFAULT_MODEL = "model.npz"
BUILTIN_PATH = Path(__file__).with_name("builtin.npz")
MAX_BYTES = 1_000_000_000  # Once unpacked. A default model has about a thousandth of that.
# What zipfile, NumPy, msgspec and a migration raise for a file that is not what it should be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(ValueError, LookupError, TypeError, AttributeError, ConfigError),
)


class _Envelope(msgspec.Struct):
    """The part of the metadata that is the same in every version."""

    format: str
    version: int
    model: Any


def save_model(model: Model, path: str | Path) -> None:
    """Write `model`, replacing the file only once the new one is whole."""
    arrays: dict[str, Any] = {}

    def set_aside(array: np.ndarray) -> str:
        name = str(len(arrays))
        arrays[name] = array
        return name

    stored = msgspec.convert(model, schema.Model, from_attributes=True)
    metadata = msgspec.json.encode(_Envelope(FORMAT, schema.VERSION, stored), enc_hook=set_aside)
    with replacing(path) as file:
        np.savez(file, metadata=np.frombuffer(metadata, np.uint8), **arrays)


def load_model(path: str | Path) -> Model:
    """The model in a file of any released format, or the built-in one for the word `builtin`."""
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
            stored = _decode(arrays, path)
        return msgspec.convert(stored, Model, from_attributes=True, dec_hook=_restore)
    except _DAMAGE:
        raise DataError(
            f"{path} is not a weatherbp model, or is damaged or cut short; make a new one with 'weatherbp train'."
        ) from None


def _decode(arrays: Mapping[str, np.ndarray], path: str | Path) -> schema.Model:
    envelope = msgspec.json.decode(bytes(arrays["metadata"]), type=_Envelope)
    if envelope.format != FORMAT:
        raise ValueError(envelope.format)
    if envelope.version > schema.VERSION:
        raise DataError(
            f"{path} has model format {envelope.version}, and this weatherbp reads up to {schema.VERSION}; "
            "upgrade weatherbp or train again."
        )
    tree = envelope.model
    if envelope.version < schema.VERSION:
        from weatherbp.models.migrations import migrate

        tree = migrate(tree, envelope.version)
    # An array is named by its entry. One that a migration has added is given as a list.
    return msgspec.convert(
        tree, schema.Model, dec_hook=lambda _, value: arrays[value] if isinstance(value, str) else np.array(value)
    )


def _restore(kind: type, stored: Any) -> Any:
    """msgspec's hook for the two types that it does not know: a method, and an array, which stays as it is."""
    if kind is not Method:
        return stored
    return method_named(stored.name).restore(msgspec.convert(stored.parameters, Parameters, from_attributes=True))


@cache
def _builtin() -> Model:
    return load_model(BUILTIN_PATH)
