"""A real scheduler and two worker processes on loopback. They work in another folder, and so see none of the files."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from shutil import rmtree
from types import SimpleNamespace

import pytest

from tests.backyard import contents
from tests.many_stations import FORECAST, TRAIN, folder
from weatherbp.batch.workers import Cluster, run_tasks
from weatherbp.errors import RetryError
from weatherbp.workflows import modelling

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DIE_IN_TRAINING = """
import os
from weatherbp.verification import holdout
holdout.train_and_score = lambda *_, os=os: os.kill(os.getpid(), 9)
"""


@pytest.fixture
def dask(tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere")
    with ExitStack() as stack:

        def start(kind, *words):
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *LOOPBACK, *words]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        while not ((home / "scheduler.json").exists() and (home / "scheduler.json").read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads((home / "scheduler.json").read_text())["address"]
        yield SimpleNamespace(
            address=address,
            scheduler=scheduler,
            worker=lambda: start("worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", home),
        )


def results(cli, where):
    for path in ("models", "out"):
        rmtree(path, ignore_errors=True)
    assert "empty failed" in cli(f"{TRAIN} --nearby data/a.csv {where}", code=65).stderr
    cli(f"{FORECAST} --nearby data/a.csv --from 2023-10-02 --every 25h -o all.csv {where}", code=65)
    return contents()


def test_processes_and_a_cluster_give_the_same_files_even_if_a_worker_is_killed(cli, dask, monkeypatch):
    workers = [dask.worker(), dask.worker()]
    folder(a=0.0, b=0.1, c=0.2, days=75)
    Path("data/empty.csv").touch()
    local = results(cli, "")
    assert results(cli, "--set jobs=2") == local
    with distributed.Client(dask.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        assert results(cli, f"--scheduler {dask.address}") == local
        client.run(exec, DIE_IN_TRAINING, {}, workers=list(client.nthreads())[:1])
    assert results(cli, f"--scheduler {dask.address}") == local
    assert {worker.poll() for worker in workers} == {None, -9}
    with monkeypatch.context() as patch:
        patch.setattr("weatherbp.batch.workers.VERSION", "0.0.1")
        assert "install weatherbp 0.0.1" in cli(f"{TRAIN} --scheduler {dask.address}", code=78).stderr
    monkeypatch.setattr("weatherbp.batch.workers.SCHEDULER_TIMEOUT", 3.0)
    monkeypatch.setattr(modelling, "save_model", lambda *_: dask.scheduler.kill())
    assert "does not answer" in cli(f"{TRAIN} --set seed=1 --scheduler {dask.address}", code=75).stderr


def test_a_cluster_that_cannot_work_is_a_sentence(cli, dask, monkeypatch):
    folder(a=0.0)
    monkeypatch.setattr("weatherbp.batch.workers.SCHEDULER_TIMEOUT", 3.0)
    assert "has no workers" in cli(f"{TRAIN} --scheduler {dask.address}", code=75).stderr
    monkeypatch.setattr("weatherbp.batch.workers.SCHEDULER_TIMEOUT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "does not answer" in cli(f"{TRAIN} --scheduler 127.0.0.1:{deaf.getsockname()[1]}", code=75).stderr
    assert "give an address" in cli(f"{TRAIN} --scheduler 127.0.0.1:port", code=78).stderr
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "weatherbp[dask]" in cli(f"{TRAIN} --scheduler {dask.address}", code=78).stderr


@pytest.mark.parametrize("noticed", [False, True])
def test_a_killed_scheduler_is_a_reason_to_try_again(dask, monkeypatch, noticed):
    monkeypatch.setattr("weatherbp.batch.workers.SCHEDULER_TIMEOUT", 3.0)
    dask.worker()
    with distributed.Client(dask.address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=120)
    with closing(Cluster(dask.address)) as cluster:

        def make_task(name):
            if name == "second":
                dask.scheduler.kill()
                while noticed and cluster.client.status == "running":
                    time.sleep(0.05)
            return partial(time.sleep, 60)

        with pytest.raises(RetryError, match="does not answer"):
            list(run_tasks(["first", "second"], make_task, cluster))
        with pytest.raises(RetryError, match="does not answer"):
            cluster.capacity()
