"""Paths, folders, globs and archives to the bytes of each file."""

import glob
import io
import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from weatherbp.errors import DataError, NotFoundError, UsageError

MAX_BYTES = 1 << 30  # A file is held in memory whole.
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
# In a folder, these are configs, models, outputs and notes that lie beside the data.
_NOT_DATA = (".md", ".yaml", ".yml", ".json", ".npz", ".lock", ".html", ".png", ".svg", ".pdf", ".py", ".sh", "~")


class NoTableError(DataError):
    """A file holds no observations. Beside others in a folder or an archive, it is passed over."""


class File(Struct, frozen=True):
    """A file's name and bytes. A `member` came with a folder or an archive, and was not asked for by name."""

    name: str
    data: bytes
    member: bool = False


def listing(source: Any) -> dict[Path, bool]:
    """The files that paths, folders and globs stand for, each with whether it is a folder's member."""
    items = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not items:
        raise UsageError(
            "No data was given; name a file, as in 'weatherbp train station.csv', or set data in a config."
        )
    found: dict[Path, bool] = {}
    for item in items:
        text = os.path.expanduser(item)  # noqa: PTH111
        matches = [text] if os.path.exists(text) else sorted(glob.glob(_glob(text), recursive=True))  # noqa: PTH110, PTH207
        if not matches:
            raise NotFoundError(f"There is no file {item}; check the path.")
        for path in map(Path, matches):
            if not path.is_dir():
                found[path] = False
                continue
            files = _folder_members(path, "*") or _folder_members(path, "*/*")
            if not files:
                raise NotFoundError(f"The folder {path} holds no data files; check the path.")
            for file in files:
                found.setdefault(file, True)
    return found


def would_list(source: str, path: Path) -> bool:
    """Whether a folder or a glob would stand for a file at `path`, once there was one."""
    pattern = Path(source).expanduser().resolve()
    path = path.resolve()
    if pattern.is_dir():
        return path.parent == pattern and _may_be_data(path.name)
    return any(path.match(_glob(str(pattern)).replace("/**", "/*" * depth)) for depth in range(len(path.parts)))


def load_file(path: Path, member: bool = False) -> File:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _refuse_oversize(size, str(path))
            return File(str(path), file.read() if size else _read(file, str(path)), member)
    except OSError as error:
        raise NotFoundError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None


def unpack(file: File) -> Iterator[File]:
    """The plain files in a gzip, bzip2, xz, zip or tar file, told by its first bytes; or the file itself."""
    try:
        for magic, module in _COMPRESSORS.items():
            if file.data.startswith(magic):
                file = File(file.name, _read(import_module(module).open(io.BytesIO(file.data)), file.name), file.member)
                break
        if file.data.startswith(b"PK\x03\x04") or file.data[257:262] == b"ustar":
            yield from _archive_members(file)
        else:
            yield file
    except DataError:
        raise
    except Exception as error:  # Each library has errors of its own.
        raise DataError(f"{file.name} cannot be unpacked ({error}); download or copy it again.") from None


def stem(name: str | Path) -> str:
    """A file's name without its folder and extensions."""
    path = Path(name)
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path.stem


def _glob(text: str) -> str:
    """A glob in which the folders that exist stand for themselves, even one named `a [1]`."""
    folder = text
    while folder and not os.path.isdir(folder):  # noqa: PTH112
        folder = folder[: max(folder.rfind("/"), folder.rfind(os.sep), 0)]
    return glob.escape(folder) + text[len(folder) :]


def _archive_members(file: File) -> Iterator[File]:
    import tarfile
    import zipfile

    opener: Any
    entries: dict[str, tuple[Any, int]]
    if file.data.startswith(b"PK"):
        zipped = zipfile.ZipFile(io.BytesIO(file.data))
        opener = zipped.open
        entries = {entry.filename: (entry, entry.file_size) for entry in zipped.infolist() if not entry.is_dir()}
    else:
        tarred = tarfile.TarFile(fileobj=io.BytesIO(file.data))
        opener = tarred.extractfile
        entries = {entry.name: (entry, entry.size) for entry in tarred if entry.isfile()}
    if "[Content_Types].xml" in entries or "content.xml" in entries:
        raise NoTableError(f"{file.name} is a spreadsheet workbook; save its sheet as CSV.")
    if not any(map(_may_be_data, entries)):
        raise NoTableError(f"{file.name} holds no data files; check the path.")
    _refuse_oversize(sum(size for _, size in entries.values()), file.name)
    for name in filter(_may_be_data, sorted(entries)):
        yield File(f"{file.name}/{name}", _read(opener(entries[name][0]), file.name), member=True)


def _folder_members(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if _may_be_data(path.name) and path.is_file())


def _may_be_data(name: str) -> bool:
    return not Path(name).name.startswith(".") and not name.lower().endswith(_NOT_DATA)


def _read(file: IO[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    while block := file.read(1 << 22):
        whole.write(block)
        _refuse_oversize(whole.tell(), name)
    return whole.getvalue()


def _refuse_oversize(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{name} is over the limit of {MAX_BYTES:,} bytes once unpacked; split it, such as by year.")
