import os
import pty
import shlex
import stat
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from tests import backyard
from tests.alert_server import SECRET
from tests.provider_server import LATITUDE, LONGITUDE, Server, observations
from weatherbp.config import load_settings

TINY = [f"--set={key}={value}" for key, value in (backyard.TINY | {"horizon": "36h"}).items()]


def log(path="station.csv", days=5, zone=backyard.ZONE):
    """Readings up to this hour. Five days are too few to train on."""
    table = backyard.weather(days)
    table.index = pd.date_range(end=pd.Timestamp.now("UTC").floor("h"), periods=len(table), freq="h").tz_convert(zone)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    backyard.save(table, path)
    return table


@pytest.fixture
def provider(inbox):
    server = Server(int(time.time()))
    inbox.reachable.add(server.server_address)
    yield server
    server.shutdown()
    server.server_close()


def at_terminal(answers, *words):
    """All that `init` shows when these lines are typed. It has no controlling terminal, so getpass reads them too."""
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "weatherbp", "init", *words]
    run = subprocess.Popen(
        command, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    )
    shown = b""
    for question, answer in answers:
        seen = len(shown)
        while question.encode() not in shown[seen:] or not shown.rstrip(b" ").endswith(b":"):
            piece = run.stdout.read1()
            assert piece, shown.decode()
            shown += piece
        os.write(keyboard, f"{answer}\n".encode())
    os.write(keyboard, b"\x04")  # The end of input fails any further question.
    shown += run.communicate()[0]
    os.close(keyboard)
    os.close(terminal)
    assert run.returncode == 0, shown.decode()
    return shown.decode()


def test_the_lines_for_cron_run_as_printed_from_anywhere(cli, tmp_path):
    home = Path("Ann's 100% farm")
    log(home / "log.csv", days=20)
    lines = cli("init", home / "log.csv", "--output", home / "station.yaml", *TINY).stdout.splitlines()
    written = [home / "model.npz", home / "public/bulletin.txt"]
    assert load_settings(home / "station.yaml").data == [str(tmp_path / home / "log.csv")]
    assert "Tonight" in written[1].read_text()
    for line, path in zip(lines, written, strict=True):
        before = path.stat().st_ino
        assert "%" not in line.replace(r"\%", "")
        command = line.split(maxsplit=5)[5].replace(r"\%", "%")  # as crontab(5) says cron does
        environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        done = subprocess.run(["sh", "-c", command], cwd="/", env=environment, capture_output=True, check=False)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert path.stat().st_ino != before


def test_a_terminal_is_asked_what_the_data_does_not_say(cli, inbox, provider):
    observations(provider.now).to_csv("station.csv", index=False)
    answers = [
        ("file", "station.csv"),
        ("time zone", "New York"),
        ("'America/New_York'", "America/New_York"),
        ("latitude", f"{LATITUDE} N, {-LONGITUDE} W"),
        ("forbids commercial use", "nws"),
        ("email", "me@example.org"),
        ("warned of", "snow"),
        ("Choose from", "frost"),
        ("Where to send", inbox.url),
    ]
    shown = at_terminal(answers, f"--set=provider_url={provider.url}", "--set=frost_below=40C")
    settings = load_settings("station.yaml")
    assert (settings.timezone, settings.longitude, settings.provider) == ("America/New_York", LONGITUDE, "nws")
    assert provider.requests
    assert any(title.startswith("station: frost warning") for title in inbox.titles())
    assert SECRET not in shown


def test_what_is_known_or_declined_is_not_asked(cli):
    log()
    shown = at_terminal([("latitude", "")], "station.csv", "--alert=none")
    assert "time zone" not in shown
    assert load_settings("station.yaml").provider is None


def test_flags_answer_without_a_terminal(cli, inbox, provider, monkeypatch):
    observations(provider.now).to_csv("station.csv", index=False)
    monkeypatch.setenv("ALERT_URL", inbox.url)
    result = cli(
        f"init station.csv --timezone America/New_York --latitude {LATITUDE} --longitude {LONGITUDE} --provider "
        f"open-meteo --set provider_url={provider.url} --alert frost --to '$ALERT_URL' --set frost_below=104F"
    )
    assert result.stderr.index("forbids commercial use") < result.stderr.index("Wrote")
    assert "ALERT_URL=" in result.stdout
    assert SECRET not in result.output + Path("station.yaml").read_text()
    assert stat.S_IMODE(Path("station.yaml").stat().st_mode) == 0o600
    assert load_settings("station.yaml").frost_below == 40
    assert inbox.take()


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ("--timezone Berlin", 78, "Europe/Berlin"),
        ("--provider open-meteo", 2, "--latitude"),
        ("--provider nws --latitude 40 --longitude 0", 2, "--contact"),
        ("--alert frost", 2, "--to"),
        ("--to '$URL'", 2, "--alert"),
        ("--alert snow --to '$URL'", 78, "heavy_rain"),
        (f"--alert frost --to nosuch://{SECRET}", 78, "apprise"),
        ("--station all", 2, "one station"),
        ("--output station.csv", 2, "never overwrites"),
    ],
)
def test_a_wrong_answer_writes_nothing(cli, provider, flags, code, said):
    log()
    before = backyard.contents()
    output = cli(f"init station.csv --set provider_url={provider.url}", *shlex.split(flags), code=code).output
    assert said in output
    assert SECRET not in output
    assert backyard.contents() == before


def test_a_second_station_leaves_the_first_alone(cli):
    log("hill.csv")
    log("vale.csv", days=20)
    cli("init hill.csv -q")
    before = backyard.contents()
    assert "folder of its own" in cli("init hill.csv --output other.yaml", code=2).output
    cli("init vale.csv --output vale.yaml -q", *TINY)
    assert backyard.contents().items() >= before.items()
    assert "vale" in Path("vale-weatherbp/public/bulletin.txt").read_text()


def test_files_from_a_shell_glob_become_the_glob_again(cli, tmp_path):
    table = log("logs/a.csv")
    backyard.save(table[:60], "logs/a.csv")
    backyard.save(table[60:], "logs/b.csv")
    cli("init logs/a.csv logs/b.csv -q")
    assert load_settings("station.yaml").data == [str(tmp_path / "logs/*.csv")]


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_an_unknown_zone_is_left_unset_and_named(cli, zone):
    log(zone=zone)
    assert "set timezone" in cli("init station.csv").stderr
    assert load_settings("station.yaml").timezone is None
    assert Path("public/index.html").exists()


def test_an_old_record_in_fahrenheit_gets_its_units_and_no_max_age(cli):
    table = backyard.weather(5)
    backyard.save(pd.DataFrame({"temperature_f": table["temperature_c"] * 1.8 + 32}))
    assert "OLD DATA" in cli("init station.csv --station 007").stderr
    settings = load_settings("station.yaml")
    assert (settings.units, settings.max_age, settings.station) == ("imperial", None, "007")


@pytest.mark.parametrize(("units", "frost", "wind"), [("metric", "2C", "4 m/s"), ("imperial", "36F", "9 mph")])
def test_every_commented_line_of_the_config_can_be_used(cli, units, frost, wind):
    log()
    cli(f"init station.csv -q --set units={units}")
    _, _, body = Path("station.yaml").read_text().partition("\n\n")
    Path("all.yaml").write_text("\n".join(line.removeprefix("# ") for line in body.splitlines()))
    settings = load_settings("all.yaml")
    assert f"frost_below: {frost}" in body
    assert f"below: {wind}" in body
    assert settings.frost_below == pytest.approx(2, abs=0.3)
    assert (settings.events[0].name, settings.alerts[0].to.reveal()) == ("spraying", "$ALERT_URL")
