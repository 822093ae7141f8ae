import os
from contextlib import closing
from functools import partial
from operator import truediv

from weatherbp.batch.workers import Processes, Workers, run_tasks
from weatherbp.errors import DataError


def test_a_task_that_kills_its_process_fails_alone():
    def make_task(name):
        return partial(os._exit, 1) if name == "b" else name.upper

    with closing(Processes(2)) as workers:
        results = dict(run_tasks("abcdef", make_task, workers))
    assert "worker died" in str(results.pop("b"))
    assert results == {name: name.upper() for name in "acdef"}


def test_tasks_are_made_only_as_there_is_room_and_get_one_thread():
    made = []

    def make_task(name):
        made.append(name)
        return partial(os.getenv, "OPENBLAS_NUM_THREADS")

    with closing(Processes(2)) as workers:
        for done, (_, threads) in enumerate(run_tasks(map(str, range(50)), make_task, workers)):
            assert len(made) - done <= 4 and threads == "1"
    assert len(made) == 50


def test_failures_are_results():
    def make_task(name):
        if name == "unread":
            raise DataError("No.")
        return partial(truediv, 1, int(name))

    results = dict(run_tasks(["unread", "0", "2"], make_task, Workers()))
    assert [results["unread"].exit_code, results["0"].exit_code, results["2"]] == [65, 1, 0.5]
    assert "ZeroDivisionError" in str(results["0"])
