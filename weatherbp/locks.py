"""Keeping two runs from working on one file at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weatherbp.errors import RetryError, WriteError


@contextmanager
def locked(path: str | Path) -> Iterator[None]:
    """Hold the right to replace `path`. Readers need no lock, and the system frees that of a killed run."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    lock = FileLock(target.parent / f".{target.name}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise RetryError(f"Another run is writing {path}; try again when it has finished.") from None
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}. Check the path, permissions and space.") from None
    try:
        yield
    finally:
        lock.release()
