"""Sharing work among cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # It is called as `map` is.


@contextmanager
def threads(cores: int | None) -> Iterator[Mapper]:
    """A `map` on so many cores, or all of them. Its threads serve every call, and so use their memory again.

    Threads share their arrays and start at once, and NumPy's products run outside the interpreter's lock.
    BLAS is held to one thread, so cores are not oversubscribed and results do not depend on their number.
    """
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), Parallel(cores or -1, backend="threading", batch_size=1) as pool:
        yield lambda function, jobs: pool(delayed(function)(job) for job in jobs)
