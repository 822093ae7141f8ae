"""Reading and writing model files: `.npz` arrays, and JSON metadata that follows `schema`. Never a pickle."""

import io
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, Literal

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
MAX_BYTES = 1_000_000_000  # Once unpacked. A default model has a few megabytes.
_NPY_PREFIX = 10  # In version 1.0 of NumPy's format, so many bytes come before a header that ends with a line feed.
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
        with file, zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise DataError(f"{path} unpacks to over {MAX_BYTES:,} bytes, too large to be a model; check the path.")
            stored = _decode(partial(_read_array, archive), path)
        return msgspec.convert(stored, Model, from_attributes=True, dec_hook=_restore)
    except _DAMAGE:
        raise DataError(
            f"{path} is not a weatherbp model, or is damaged or cut short; make a new one with 'weatherbp train'."
        ) from None


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """An entry of an `.npz` file. `np.load` would parse each header anew, which is most of the time to open a model."""
    content = archive.read(f"{name}.npy")
    start = content.index(b"\n", _NPY_PREFIX) + 1
    shape, fortran_order, dtype = _array_header(content[:start])
    order: Literal["C", "F"] = "F" if fortran_order else "C"
    return np.frombuffer(content, dtype, offset=start).reshape(shape, order=order).copy(order)


@lru_cache(1024)
def _array_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """NumPy writes version 1.0 of its format for any array of plain numbers."""
    file = io.BytesIO(header)
    np.lib.format.read_magic(file)
    return np.lib.format.read_array_header_1_0(file)


def _decode(array_named: Callable[[str], np.ndarray], path: str | Path) -> schema.Model:
    envelope = msgspec.json.decode(bytes(array_named("metadata")), type=_Envelope)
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
        tree, schema.Model, dec_hook=lambda _, value: array_named(value) if isinstance(value, str) else np.array(value)
    )


def _restore(kind: type, stored: Any) -> Any:
    """msgspec's hook for the two types that it does not know: a method, and an array, which stays as it is."""
    if kind is not Method:
        return stored
    return method_named(stored.name).restore(msgspec.convert(stored.parameters, Parameters, from_attributes=True))


@cache
def _builtin() -> Model:
    return load_model(BUILTIN_PATH)
