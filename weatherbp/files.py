"""Writing files safely: a reader, a kill or a full disk never meets half of one, and two runs never share one."""

import io
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from weatherbp.errors import RetryError, WriteError

PATIENCE = 60.0  # seconds that a forecast waits for another's lock, which is many times what one takes
_DRAFT = ".weatherbp-draft"  # the suffix of the temporary file that is renamed over its target
_ABANDONED = 86400  # a draft that has not changed for this many seconds is taken to be a killed run's


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Turn an `OSError` into a `WriteError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}. Check the path, permissions and space.") from None


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path`, with its permissions, only once it is whole and on disk."""
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe, such as /dev/stdout
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        _delete_abandoned_drafts(target.parent)
        # The name is cut so that the draft's stays within the file system's limit of 255 bytes.
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}{_DRAFT}")
        try:
            with draft.open("xb") as file:
                _copy_permissions(draft, target)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def identity(path: str | Path) -> tuple[int, int] | str:
    """A value that is equal for all the names of one file, whether or not it exists yet."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", "replace"))


def create(path: Path, text: str, *, private: bool) -> None:
    """Write a file that must not exist yet. A `private` one is for its owner's eyes from the start."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(text.encode("utf-8", "replace"))
        except BaseException:
            path.unlink()
            raise


def append(path: str | Path, content: bytes, size: int) -> None:
    """Put `content` after the first `size` bytes of a file. If it does not fit, none of it stays."""
    with writing(path), io.FileIO(path, "r+") as file:
        file.truncate(size)
        file.seek(size)
        try:
            while content:
                written = file.write(content)
                content = content[written:]
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


@contextmanager
def locked(path: str | Path, wait: float = 0) -> Iterator[None]:
    """Hold the right to change `path`, or fail after `wait` seconds.

    Readers need no lock, and the system frees that of a killed run.
    """
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = FileLock(target.parent / f".{target.name}.lock", timeout=wait)
    with writing(path):
        try:
            lock.acquire()
        except Timeout:
            raise RetryError(f"Another run is writing {path}; try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()


def _copy_permissions(draft: Path, target: Path) -> None:
    """Give a draft the mode of the file that it replaces, and its group and owner as far as this user may."""
    with suppress(FileNotFoundError):
        status = target.stat()
        with suppress(OSError, AttributeError):  # Windows has no chown
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
        with suppress(PermissionError):  # FAT and some network shares have no modes
            draft.chmod(stat.S_IMODE(status.st_mode))


@cache
def _delete_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that killed runs have left in a folder. Once in a run is enough."""
    for draft in folder.glob(f".*{_DRAFT}"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED:
                draft.unlink()
