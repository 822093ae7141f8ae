"""Sharing work among cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_threads(function: Callable[[Job], Result], jobs: Sequence[Job], cores: int | None) -> list[Result]:
    """`function` of each job, in order, on so many cores or all of them.

    Threads share their arrays and start at once, and NumPy's products run outside the interpreter's lock.
    BLAS is held to one thread, so cores are not oversubscribed and results do not depend on their number.
    """
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        workers = max(min(cores or cpu_count(), len(jobs)), 1)
        return list(Parallel(workers, backend="threading", batch_size=1)(delayed(function)(job) for job in jobs))
