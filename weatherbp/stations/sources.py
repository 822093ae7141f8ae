"""Paths, folders, globs and archives to the bytes of each file."""

import glob
import io
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from msgspec import Struct, structs

from weatherbp.errors import DataError, NotFoundError, UsageError

MAX_BYTES = 1 << 30  # A file is held in memory whole.
SQLITE = b"SQLite format 3\0"
_HEADER_BYTES = 100  # These tell a database, which is never loaded.
# An excerpt has the first lines of a file, and this many samples of this size from between those and its end.
_LEAST_EXCERPTED = 1 << 18
_FIRST_BYTES = 1 << 15
_SAMPLES = 32
_SAMPLE_BYTES = 1 << 10
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
# In a folder, these are configs, models, outputs and notes that lie beside the data.
_NOT_DATA = (".md", ".yaml", ".yml", ".json", ".npz", ".lock", ".html", ".png", ".svg", ".pdf", ".py", ".sh", "~")
_OF_A_DATABASE = ("-wal", "-shm", "-journal")  # SQLite keeps these beside a database.


class NoTableError(DataError):
    """A file holds no observations. Beside others in a folder or an archive, it is passed over."""


class File(Struct, frozen=True):
    """A file's name and bytes. A `member` came with a folder or an archive, and was not asked for by name.

    A database stays at its `path`, and `data` is only its header. Its reader may keep to the last `recent` seconds.
    In an excerpt of a long file, the lines before number `unbroken_from` are only samples. The `whole` comes with
    an excerpt that was made in memory.
    """

    name: str
    data: bytes
    member: bool = False
    path: str | None = None
    recent: int = 0
    unbroken_from: int = 0
    whole: bytes | None = None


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
    """A file with all its bytes."""
    with _opened(path) as file:
        size = os.fstat(file.fileno()).st_size
        refuse_oversize(size, str(path))
        return File(str(path), file.read() if size else _read(file, str(path)), member)


def open_file(path: Path, member: bool = False, *, end: int = 0, recent: int = 0) -> File:
    """A file with as few of its bytes as will serve: a database's header, or an excerpt with the last `end` bytes."""
    if path.is_file():  # A pipe can be opened only once.
        with _opened(path) as file:
            header = file.read(_HEADER_BYTES)
            if header.startswith(SQLITE):
                return File(str(path), header, member, str(path), recent)
            if end and (part := _excerpt(file, File(str(path), b"", member), end)):
                return part
    return load_file(path, member)


def excerpt(file: File, end: int) -> File:
    """The excerpt that `open_file` would give of a file that is in memory, or else the file itself."""
    return _excerpt(io.BytesIO(file.data), structs.replace(file, whole=file.data), end) or file


def _excerpt(content: IO[bytes], file: File, end: int) -> File | None:
    """`file` with samples of `content` and its last `end` bytes, if that is long and has lines."""
    size = content.seek(0, os.SEEK_END)
    if size <= max(_LEAST_EXCERPTED, end + 2 * _FIRST_BYTES):
        return None
    refuse_oversize(end, file.name)
    samples = _samples(content, size - end)
    # Lines cannot be counted in binary data, in UTF-16, or where they end in a carriage return alone.
    if samples.count(b"\n") <= _SAMPLES or b"\0" in samples or re.search(rb"\r[^\r\n]", samples):
        return None
    content.seek(size - end)
    content.readline()
    return structs.replace(file, data=samples + content.read(), unbroken_from=samples.count(b"\n") + 1)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise NotFoundError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None


def _samples(file: IO[bytes], stop: int) -> bytes:
    """Whole lines from the start of a file, and from places evenly spread up to the position `stop`."""
    file.seek(0)
    pieces = [file.read(_FIRST_BYTES) + file.readline(_FIRST_BYTES)]
    for start in range(stop // _SAMPLES, stop - _FIRST_BYTES, stop // _SAMPLES):
        if start > file.tell():
            file.seek(start)
            file.readline(_FIRST_BYTES)
            pieces.append(file.read(_SAMPLE_BYTES) + file.readline(_FIRST_BYTES))
    return b"".join(pieces)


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
    names = _data_among(entries)
    if not names:
        raise NoTableError(f"{file.name} holds no data files; check the path.")
    refuse_oversize(sum(size for _, size in entries.values()), file.name)
    for name in names:
        yield File(f"{file.name}/{name}", _read(opener(entries[name][0]), file.name), member=True)


def _folder_members(folder: Path, pattern: str) -> list[Path]:
    return sorted(map(Path, _data_among([str(path) for path in folder.glob(pattern) if path.is_file()])))


def _data_among(names: Collection[str]) -> list[str]:
    """The files that may be data. JSON counts only if there is no other, since outputs and saved replies are JSON."""
    visible = [name for name in sorted(names) if not Path(name).name.startswith(".")]
    return list(filter(_may_be_data, visible)) or [name for name in visible if name.lower().endswith(".json")]


def _may_be_data(name: str) -> bool:
    return not Path(name).name.startswith((".", "~$")) and not name.lower().endswith(_NOT_DATA + _OF_A_DATABASE)


def _read(file: IO[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    while block := file.read(1 << 22):
        whole.write(block)
        refuse_oversize(whole.tell(), name)
    return whole.getvalue()


def refuse_oversize(size: int, name: str, limit: int | None = None) -> None:
    limit = limit or MAX_BYTES
    if size > limit:
        raise DataError(f"{name} is over the limit of {limit:,} bytes once unpacked; split it, such as by year.")
