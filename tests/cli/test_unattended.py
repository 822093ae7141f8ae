"""Cron's life: the shipped example, a month of runs, kills, a full disk and runs at once."""

import json
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.backyard import TINY, contents, install, save, set_clock, weather
from tests.forecast_rows import read_rows
from weatherbp.cli.main import main
from weatherbp.config import packaged
from weatherbp.files import locked
from weatherbp.models.storage import load_model

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

CONFIG = "data: station.csv\nmodel: model.npz\narchive: archive.csv\noutputs: [now.csv, now.json]\n" + yaml.dump(TINY)
FORECAST = "forecast -c station.yaml -q"
TRAIN = "train -c station.yaml -q --set method=climatology"  # which cannot lose to climatology, so it is always saved
MINUTE = pd.Timedelta(minutes=1)


def start(words, prepare=lambda: None):
    """A run in a process of its own, forked so that it need not import everything again."""

    def run():
        prepare()
        main(words.split())

    process = multiprocessing.get_context("fork").Process(target=run, daemon=True)
    process.start()
    return process


def finish(process):
    process.join(120)
    return process.exitcode


def room(size, then):
    """No file may grow past `size`: the write is cut short there, and the next fails or, by default, kills."""

    def prepare():
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
        signal.signal(signal.SIGXFSZ, then)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return prepare


def kill_at(step):
    """SIGKILL at the start of the so-manyth change to a file."""
    steps = count()

    def hook(event, args):
        changes = event in ("os.rename", "os.chmod") or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(hook)


def restore(files):
    for name, content in files.items():
        Path(name).write_bytes(content)


@pytest.fixture
def states(cli):
    """The files of a running station before and after its next forecast. Those on disk are the ones before."""
    table = install(weather()[:-1])
    Path("station.yaml").write_text(CONFIG)
    cli(FORECAST)
    save(weather())
    before = contents()
    cli(FORECAST)
    after = contents()
    restore(before)
    assert table.index[-1].isoformat().encode() in before["now.csv"] != after["now.csv"]
    return before, after


def test_the_example_runs_as_cron_runs_it(tmp_path):
    home, folder = tmp_path / "a home", tmp_path / "a home" / "weather"
    folder.mkdir(parents=True)
    example = packaged("configs/station.yaml").read_text()
    (folder / "station.yaml").write_text(example + yaml.dump(TINY | {"language": "vi"}))
    table = weather(20, pd.Timestamp.now("UTC").floor("h") - pd.Timedelta(hours=479), "UTC")
    save(table[:-1], folder / "station.csv")
    jobs = [
        line.split(None, 5)[5] for line in packaged("configs/crontab").read_text().splitlines() if line[:1].isdigit()
    ]
    bare = {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "LC_ALL": "C"}
    bare |= {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert [job.split()[1] for job in jobs] == ["train", "forecast", "verify"]
    for job in jobs:
        if job.split()[1] == "verify":  # It needs a reading that came after the forecast.
            save(table, folder / "station.csv")
        done = subprocess.run(job, shell=True, cwd=tmp_path, env=bare, stdin=subprocess.DEVNULL, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == [home]
    assert len(contents(folder / "public")) == len(yaml.safe_load(example)["outputs"])
    assert "°C" in (folder / "public/bulletin.txt").read_text("utf-8")
    assert (folder / "public/meteogram.png").read_bytes().startswith(b"\x89PNG")
    assert set(read_rows(folder / "archive.csv").issued) == {table.index[-2]}


def test_a_month_of_cron(cli, monkeypatch):
    """The logger writes local times with no offset, and is down for two days. Summer time ends on 29 October."""
    Path("station.yaml").write_text(CONFIG + "timezone: Europe/Berlin\nmax_age: 6h\nhorizon: 24h\n")
    table = weather(51, "2023-09-20")
    times, text = table.index, table.tz_localize(None).to_csv().splitlines(keepends=True)
    first, outage, change = 20 * 24, range(26 * 24, 28 * 24), 39 * 24
    Path("station.csv").write_text("".join(text[: first + 1]))
    latest, expected, codes = times[first - 1], {}, []
    for row in range(first, len(table)):
        line = "" if row in outage else text[row + 1]
        cut = row % 11 + 22 if row % 5 == 0 else len(line)  # at times, cron meets the logger half-way through a line
        with Path("station.csv").open("a") as log:
            log.write(line[:cut])
        latest = times[row] if line and cut == len(line) and row % 5 else latest
        set_clock(monkeypatch, times[row] + 5 * MINUTE)
        if (row - first) % (14 * 24) == 0:
            cli("train -c station.yaml -q")
        if row % 12 == 0 or change <= row <= change + 4:  # twice a day to be quick, and hourly as the clock changes
            before, code = contents(), 75 if times[row] - latest >= 360 * MINUTE else 0
            result = cli(FORECAST, code=code)
            codes.append(code)
            if code:
                assert contents() == before
            else:
                assert result.output == ""
                now = expected[latest] = pd.read_csv("now.csv")
                assert set(now.issued) == {latest.isoformat()}
                assert (pd.to_datetime(now.time, utc=True) - latest).tolist() == [60 * MINUTE * n for n in range(1, 25)]
                assert json.loads(Path("now.json").read_bytes())
            if row % 120 == 0:
                cli(FORECAST, code=code)
        with Path("station.csv").open("a") as log:
            log.write(line[cut:])
        latest = times[row] if line else latest

    assert codes.count(75) == 3
    assert {"2023-10-29T02:00:00+02:00", "2023-10-29T02:00:00+01:00"} <= {time.isoformat() for time in expected}
    kept = pd.read_csv("archive.csv")
    assert kept.issued.tolist() == [time.isoformat() for time in expected for _ in range(24)]
    assert kept.temperature_c.to_numpy() == pytest.approx(pd.concat(expected.values()).temperature_c, abs=0.06)
    cli("verify archive.csv -c station.yaml -q --report verified")
    scores = pd.read_csv("verified/scores.csv").query("method == 'weatherbp' and lead_hours == 1")
    assert scores.n.min() >= len(expected) - 2


def assert_whole_and_nothing_lost(cli, before, after):
    assert len(read_rows("archive.csv")) >= 72
    for name, content in contents().items():
        assert content in (before[name], after[name]) or (name == "archive.csv" and after[name].startswith(content))
    cli(FORECAST)
    assert contents() == after
    restore(before)


def test_a_forecast_killed_at_each_step_loses_nothing(cli, states):
    for step in count():
        if (code := finish(start(FORECAST, kill_at(step)))) == 0:
            break
        assert code == -signal.SIGKILL
        assert_whole_and_nothing_lost(cli, *states)
    assert step >= 7  # the archive, and each output's draft, mode and renaming


@pytest.mark.parametrize("name", ["now.csv", "archive.csv"])
def test_a_forecast_killed_in_the_middle_of_a_write_loses_nothing(cli, states, name):
    before, after = states
    restore({"archive.csv": after["archive.csv"]} if name == "now.csv" else {})
    assert finish(start(FORECAST, room(len(after[name]) - 1000, signal.SIG_DFL))) == -signal.SIGXFSZ
    assert_whole_and_nothing_lost(cli, before, after)


def test_a_full_disk_leaves_the_last_good_files(cli, states):
    before, after = states
    for words in (FORECAST, TRAIN):
        assert finish(start(words, room(1000, signal.SIG_IGN))) == 73
        assert contents() == before
    assert finish(start(FORECAST, room(len(after["archive.csv"]) - 1000, signal.SIG_IGN))) == 73
    assert contents()["archive.csv"] == before["archive.csv"]
    assert not list(Path().glob(".*draft"))
    assert_whole_and_nothing_lost(cli, before, after)


def test_training_killed_while_it_saves_leaves_the_model(cli, states):
    assert finish(start(TRAIN, room(2000, signal.SIG_DFL))) == -signal.SIGXFSZ
    assert list(Path().glob(".model.npz.*draft"))
    assert_whole_and_nothing_lost(cli, *states)


def test_runs_at_once_corrupt_nothing(states):
    trainings, forecasts = [start(TRAIN) for _ in range(2)], [start(FORECAST) for _ in range(5)]
    assert [finish(process) for process in forecasts] == [0] * 5
    assert sorted(map(finish, trainings)) in ([0, 0], [0, 75])
    assert load_model("model.npz").end == weather().index[-1].isoformat()
    assert (len(pd.read_csv("archive.csv")), len(pd.read_csv("now.csv"))) == (2 * 72, 72)
    assert json.loads(Path("now.json").read_bytes())


def test_a_forecast_waits_for_another_but_not_for_training(cli, states, monkeypatch):
    monkeypatch.setattr("weatherbp.workflows.forecast.PATIENCE", 0.01)
    with locked("now.csv"):
        assert "Another run" in cli(FORECAST, code=75).stderr
    assert contents() == states[0]
    with locked("model.npz"):
        cli(FORECAST)
    assert contents() == states[1]
