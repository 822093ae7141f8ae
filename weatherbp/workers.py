"""Running independent tasks in other processes, a few at a time, so that one's failure is no other's."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from typing import Any, TypeVar

from weatherbp.errors import WeatherbpError

Result = TypeVar("Result")


class Workers:
    """Where tasks run. This base runs them in the calling process."""

    crashes: tuple[type[BaseException], ...] = ()  # what a future raises when the process that ran it has died

    def room(self) -> int:
        """How many tasks to have under way."""
        return 1

    def submit(self, task: Callable[[], Any]) -> Future:
        future: Future = Future()
        future.set_result(task())
        gc.collect(1)  # the command line collects rarely, and a task's cycles hold large arrays
        return future

    def outcome(self, future: Future) -> Any:
        return future.result()

    def close(self) -> None:
        """Abandon what is under way."""


class Processes(Workers):
    """Processes on this machine, from joblib's pool. They start with the first task, and again after a crash."""

    crashes = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self.count = count
        self.executor: Any = None

    def room(self) -> int:
        return 2 * self.count

    def submit(self, task: Callable[[], Any]) -> Future:
        from joblib.externals.loky import ProcessPoolExecutor

        if self.executor:
            try:
                return self.executor.submit(task)
            except BrokenExecutor:
                self.close()
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        self.executor = ProcessPoolExecutor(self.count, initializer=_serve, initargs=(os.getpid(),), env=threads)
        return self.executor.submit(task)

    def close(self) -> None:
        if self.executor:
            self.executor.shutdown(kill_workers=True)


def each(
    names: Iterable[str], prepare: Callable[[str], Callable[[], Result]], workers: Workers
) -> Iterator[tuple[str, Result | WeatherbpError]]:
    """Each name with its task's result or failure, as they finish.

    `prepare` makes a name's task, which must pickle, and only when there is room for it. A dead process takes
    bystanders with it, so each task that was lost is tried once more, alone, when the others are done.
    """
    waiting, suspects, running = deque(names), deque[str](), dict[Future, tuple[str, bool]]()
    while waiting or suspects or running:
        room = workers.room()
        if (waiting and len(running) < room) or (suspects and not running):
            alone = not waiting
            name = (suspects if alone else waiting).popleft()
            task = _attempt(partial(prepare, name))
            if isinstance(task, WeatherbpError):
                yield name, task
            else:
                running[workers.submit(partial(_attempt, task))] = name, alone
            continue
        for future in wait(running, timeout=2, return_when=FIRST_COMPLETED).done:
            name, alone = running.pop(future)
            try:
                result = workers.outcome(future)
            except workers.crashes:
                if not alone:
                    suspects.append(name)
                    continue
                result = WeatherbpError("Its worker died, also when it ran alone; check the memory that is free.")
            yield name, result


def _attempt(task: Callable[[], Result]) -> Result | WeatherbpError:
    try:
        return task()
    except WeatherbpError as error:
        return type(error)(str(error))  # a new one holds no frames, and so none of the task's data
    except Exception as error:
        return WeatherbpError(f"Unexpected {type(error).__name__}: {error}. Run it alone to see the traceback.")


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
