"""Sharing work among cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import call
from typing import Any, TypeAlias

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # It is called as `map` is.


@contextmanager
def threads(cores: int | None) -> Iterator[Mapper]:
    """A `map` on so many cores, or on all that the process may use. Several threads may call it at once.

    Threads share their arrays and start at once, and NumPy's products run outside the interpreter's lock.
    BLAS is held to one thread, so cores are not oversubscribed and results do not depend on their number.
    """
    from multiprocessing.pool import ThreadPool

    from threadpoolctl import threadpool_limits

    cores = cores or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count())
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
