"""Sharing work among cores."""

import ctypes
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from operator import call
from pathlib import Path
from typing import Any, TypeAlias

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # It is called as `map` is.

# These three name settings in glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_HUGE_PAGE_BYTES = 4 << 20  # NumPy asks for huge pages from this size on, so such arrays are cheap to map afresh.
_KEPT_BYTES = 32 << 20  # This is more than one forecast's temporary arrays.
_CGROUP = Path("/sys/fs/cgroup")
# The files that hold a container's quota of CPU time and its period, in cgroup v2 and in v1.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def usable_cores() -> int:
    """How many cores this process may use. joblib counts them alike, but takes 50 ms to import."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # Where there is no quota, v2 has "max" and v1 has −1.
            quota, period = (int(word) for name in names for word in (_CGROUP / name).read_text().split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


@contextmanager
def threads(cores: int | None) -> Iterator[Mapper]:
    """A `map` on so many cores, or on all that the process may use. Several threads may call it at once.

    Threads share their arrays and start at once, and NumPy's products run outside the interpreter's lock.
    BLAS is held to one thread, so cores are not oversubscribed and results do not depend on their number.
    """
    from multiprocessing.pool import ThreadPool

    from threadpoolctl import threadpool_limits

    cores = cores or usable_cores()
    with threadpool_limits(1):
        if cores == 1:
            yield lambda function, jobs: list(map(function, jobs))
            return
        with ThreadPool(cores) as pool:
            yield lambda function, jobs: list(pool.imap(function, jobs))


def together(cores: int | None, *tasks: Callable[[], Any]) -> list[Any]:
    """The results of these tasks, which run at the same time if there is more than one core."""
    with threads(cores) as mapper:
        return list(mapper(call, tasks))


def tune_heap() -> None:
    """Have glibc keep one heap for all threads, reuse it for small arrays, and give large ones back when freed.

    By default no thread can use what another has freed, which costs training a quarter more memory. This affects the
    whole process, so it is for the command and its workers, and not for a program that imports weatherbp.
    """
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if os.name == "posix" else None
    if mallopt:
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _HUGE_PAGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
