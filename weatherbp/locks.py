"""Keeping two runs from working on one file at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weatherbp.errors import RetryError
from weatherbp.files import writing

PATIENCE = 60.0  # seconds that one forecast waits for another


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
