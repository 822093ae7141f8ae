"""Running independent tasks a few at a time, here or in other processes, so that one's failure stops no other."""

import copy
import gc
import logging
import multiprocessing
import os
import platform
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import metadata
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from weatherbp.errors import ConfigError, RetryError, WeatherbpError
from weatherbp.parallel import tune_heap

Result = TypeVar("Result")

VERSION = metadata.version("weatherbp")
SCHEDULER_TIMEOUT = 30.0  # seconds to wait for a Dask scheduler to answer, and for it to have a worker
_TASKS_PER_WORKER = 2  # one running and one ready, so that no worker idles and few stations are in memory
_POLL_SECONDS = 2  # how often to ask for the capacity again, since a cluster's workers come and go


class Workers:
    """Where tasks run. This base class runs them in the calling process."""

    crashes: tuple[type[BaseException], ...] = ()  # what a future raises when the process that ran it has died

    def start(self) -> None:
        """Get ready for tasks. It is called before a progress bar starts its thread."""

    def capacity(self) -> int:
        """How many tasks to have under way."""
        return 1

    def submit(self, task: Callable[[], Any]) -> Future:
        future: Future = Future()
        future.set_result(task())
        return future

    def result(self, future: Future) -> Any:
        return future.result()

    def close(self) -> None:
        """Abandon what is under way."""


def run_tasks(
    names: Iterable[str], make_task: Callable[[str], Callable[[], Result]], workers: Workers
) -> Iterator[tuple[str, Result | WeatherbpError]]:
    """Each name with its task's result or failure, as they finish.

    A task must pickle, and is made only when there is capacity for it. A process that dies can take other tasks with
    it, so each task that was lost is tried once more, alone, when the rest are done.
    """
    lost: list[str] = []
    yield from _run_once(names, make_task, workers, lost)
    for name in lost:
        lost_again: list[str] = []
        yield from _run_once([name], make_task, workers, lost_again)
        if lost_again:
            yield name, WeatherbpError("Its worker died, also when it ran alone; check the memory that is free.")


def _run_once(
    names: Iterable[str], make_task: Callable[[str], Callable[[], Result]], workers: Workers, lost: list[str]
) -> Iterator[tuple[str, Result | WeatherbpError]]:
    """Try each task once. The names of those whose process died are added to `lost`."""
    waiting = deque(names)
    running: dict[Future, str] = {}
    while waiting or running:
        capacity = workers.capacity()  # asked on every turn, since it raises if a cluster has lost all its workers
        if waiting and len(running) < capacity:
            name = waiting.popleft()
            task = _result_or_error(partial(make_task, name))
            if isinstance(task, WeatherbpError):
                yield name, task
            else:
                running[workers.submit(partial(_run_task, task))] = name
            continue
        for future in wait(running, timeout=_POLL_SECONDS, return_when=FIRST_COMPLETED).done:
            name = running.pop(future)
            try:
                result = workers.result(future)
            except workers.crashes:
                lost.append(name)
            else:
                yield name, result


def _run_task(task: Callable[[], Result]) -> Result | WeatherbpError:
    result = _result_or_error(task)
    gc.collect(1)  # the command line collects rarely, and a task's reference cycles hold large arrays
    return result


def _result_or_error(task: Callable[[], Result]) -> Result | WeatherbpError:
    try:
        return task()
    except WeatherbpError as error:
        return without_traceback(error)
    except Exception as error:
        return WeatherbpError(f"Unexpected {type(error).__name__}: {error}. Run it alone to see the traceback.")


def without_traceback(error: WeatherbpError) -> WeatherbpError:
    """A copy that is cheap to keep. The original's frames would hold a station's data in memory."""
    return copy.copy(error)


def can_fork() -> bool:
    """Whether workers can start as copies of this process, which takes milliseconds where a new one imports pandas.

    Forking is unsafe beside other threads, and with the system libraries of macOS. Windows lacks it.
    """
    return platform.system() == "Linux" and threading.active_count() == 1


class Processes(Workers):
    """Processes on this machine: forks if that is safe, or else joblib's. They start again after a crash."""

    crashes = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self.count = count
        self.executor: Any = None
        self.children: set[BaseProcess] = set()

    def start(self) -> None:
        follow: dict[str, Any] = {"initializer": _start_worker, "initargs": (os.getpid(),)}
        others = set(multiprocessing.active_children())
        if can_fork():
            gc.freeze()  # A fork that scanned its parent's objects would have to copy their memory.
            self.executor = ProcessPoolExecutor(self.count, multiprocessing.get_context("fork"), **follow)
        else:
            from joblib.externals import loky

            one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
            self.executor = loky.ProcessPoolExecutor(self.count, env=one_thread, **follow)
        self.executor.submit(int)  # A pool starts its processes with its first task.
        gc.unfreeze()
        self.children = set(multiprocessing.active_children()) - others

    def capacity(self) -> int:
        return _TASKS_PER_WORKER * self.count

    def submit(self, task: Callable[[], Any]) -> Future:
        if self.executor:
            try:
                return self.executor.submit(task)
            except BrokenExecutor:
                self.close()
        self.start()
        return self.executor.submit(task)

    def close(self) -> None:
        if isinstance(self.executor, ProcessPoolExecutor):
            for child in self.children:
                child.kill()
            self.executor.shutdown()
        elif self.executor:
            self.executor.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    _follow_parent(parent)
    tune_heap()


def _follow_parent(parent: int) -> None:
    """Make a worker leave Ctrl-C to its parent, and exit when the parent does, even if that was killed."""

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)  # A fork holds its parent's locks, so it must not outlive it for long.
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_orphaned, daemon=True).start()


class Cluster(Workers):
    """A Dask cluster. Its scheduler gives a dead worker's tasks to another, and workers may join during a run."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise ConfigError("--scheduler needs Dask; install it with: pip install 'weatherbp[dask]'") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        self.client: Any = None
        self.crashes = (distributed.KilledWorker,)
        try:
            with self._reaching_scheduler():
                self.client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT, set_as_default=False)
        except (ValueError, TypeError):
            raise ConfigError(
                f"The setting scheduler cannot be {address!r}; give an address such as tcp://127.0.0.1:8786."
            ) from None
        try:
            self.executor = self.client.get_executor(pure=False)
            self.capacity()  # waits for a worker, so that there is a version to check
            self._require_same_version()
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        with self._reaching_scheduler():
            threads = sum(self.client.nthreads().values())
            if not threads:
                try:
                    self.client.wait_for_workers(1, timeout=SCHEDULER_TIMEOUT)
                except TimeoutError:
                    raise RetryError(
                        f"The scheduler at {self.address} has no workers; start some with 'dask worker', and run again."
                    ) from None
            return _TASKS_PER_WORKER * max(threads, 1)

    def submit(self, task: Callable[[], Any]) -> Future:
        with self._reaching_scheduler(), warnings.catch_warnings():
            # Scattering the data instead, as Dask advises, would lose it with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.executor.submit(_DaskTask(task))

    def result(self, future: Future) -> Any:
        with self._reaching_scheduler():
            return future.result()

    def close(self) -> None:
        with suppress(OSError, RetryError), self._reaching_scheduler():
            self.client.close()

    def _require_same_version(self) -> None:
        with self._reaching_scheduler():
            versions = self.client.run(metadata.version, "weatherbp", on_error="return")
            try:
                versions[self.address] = self.client.run_on_scheduler(metadata.version, "weatherbp")
            except metadata.PackageNotFoundError as error:
                versions[self.address] = error
        for address, version in versions.items():
            if version != VERSION and not isinstance(version, OSError):  # a worker that has just died is no obstacle
                found = f"weatherbp {version}" if isinstance(version, str) else "no weatherbp"
                raise ConfigError(f"The Dask process at {address} has {found}; install weatherbp {VERSION} there.")

    @contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        """Turn a lost connection into an error that names the scheduler."""
        from distributed.client import ClosedClientError

        try:
            yield
        except Exception as error:
            # A client that is reconnecting or has given up fails in many ways, such as with an AttributeError.
            is_disconnected = self.client is not None and self.client.status != "running"
            if not (is_disconnected or isinstance(error, OSError | CancelledError | ClosedClientError)):
                raise
            raise RetryError(
                f"The Dask scheduler at {self.address} does not answer; check it and its address, and run again."
            ) from None


class _DaskTask:
    """Hides a task's arguments, which Dask would search for other tasks, and keeps the task to one thread."""

    def __init__(self, task: Callable[[], Any]) -> None:
        self.task = task

    def __call__(self) -> Any:
        _limit_blas_threads()
        return self.task()


@cache
def _limit_blas_threads() -> None:
    """The limit is never restored: it is the whole process's, so that would lift it for other running tasks."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
