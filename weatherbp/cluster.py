"""Workers on a Dask cluster. A task carries all its data and returns all its results, so no disk is shared."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from typing import Any

from weatherbp.errors import ConfigError, RetryError
from weatherbp.workers import Workers

VERSION = metadata.version("weatherbp")
PATIENCE = 30.0  # seconds to wait for the scheduler to answer, and for it to have a worker


class Cluster(Workers):
    """The scheduler gives a dead worker's tasks to another, and workers may join during a run."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise ConfigError("--scheduler needs Dask; install it with: pip install 'weatherbp[dask]'") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address, self.crashes = address, (distributed.KilledWorker,)
        try:
            with self._connection():
                self.client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (ValueError, TypeError):
            raise ConfigError(
                f"The setting scheduler cannot be {address!r}; give an address such as tcp://127.0.0.1:8786."
            ) from None
        try:
            self.executor = self.client.get_executor(pure=False)
            self.room()
            self._require_same_version()
        except BaseException:
            self.close()
            raise

    def room(self) -> int:
        with self._connection():
            if not (threads := sum(self.client.nthreads().values())):
                try:
                    self.client.wait_for_workers(1, timeout=PATIENCE)
                except TimeoutError:
                    raise RetryError(
                        f"The scheduler at {self.address} has no workers; start some with 'dask worker', and run again."
                    ) from None
            return 2 * max(threads, 1)

    def submit(self, task: Callable[[], Any]) -> Future:
        with self._connection(), warnings.catch_warnings():
            # Scattering the data instead, as Dask advises, would lose it with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.executor.submit(_Station(task))

    def outcome(self, future: Future) -> Any:
        with self._connection():
            return future.result()

    def close(self) -> None:
        with suppress(OSError):
            self.client.close()

    def _require_same_version(self) -> None:
        with self._connection():
            found = self.client.run(metadata.version, "weatherbp", on_error="return")
            try:
                found[self.address] = self.client.run_on_scheduler(metadata.version, "weatherbp")
            except metadata.PackageNotFoundError as error:
                found[self.address] = error
        for address, version in found.items():
            if version != VERSION and not isinstance(version, OSError):  # a worker that has just died is no obstacle
                theirs = f"weatherbp {version}" if isinstance(version, str) else "no weatherbp"
                raise ConfigError(f"The Dask process at {address} has {theirs}; install weatherbp {VERSION} there.")

    @contextmanager
    def _connection(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            yield
        except (OSError, CancelledError, ClosedClientError):
            raise RetryError(
                f"The Dask scheduler at {self.address} does not answer; check it and its address, and run again."
            ) from None


class _Station:
    """A task that Dask does not search for others, and that keeps to the one thread that Dask gives it."""

    def __init__(self, task: Callable[[], Any]) -> None:
        self.task = task

    def __call__(self) -> Any:
        _one_blas_thread()
        return self.task()


@cache
def _one_blas_thread() -> None:
    """For good: the limit is the whole process's, so a task that restored it would lift it for those beside it."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
