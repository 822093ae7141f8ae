"""The rule for every write, a model that has gone missing, and standard streams that cannot be written."""

import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import yaml

import weatherbp
from tests.backyard import TINY, contents, install, model, save, weather
from weatherbp.settings import Format

QUICK = "-q --set method=climatology"


@pytest.fixture
def station(cli):
    install()
    save(weather() + 1, "other.csv")
    np.savez("results.npz", metadata=np.arange(3))
    Path("notes.txt").write_text("Sow the beans in May.\n")
    Path("mine").mkdir()
    Path("mine/scores.csv").write_text("team,goals\nours,3\n")
    Path("s.yaml").write_text("data: station.csv\narchive: archive.csv\noutputs: [now.csv]\n" + yaml.dump(TINY))
    cli("forecast -c s.yaml -q")
    return contents()


@pytest.mark.parametrize(
    "line",
    [
        "inspect -c s.yaml -o archive.csv",
        "inspect -c s.yaml -o model.npz",
        "inspect other.csv -o now.csv",
        "forecast other.csv -c s.yaml -o station.csv",
        "forecast other.csv -c s.yaml -o now.csv",
        "forecast other.csv -c s.yaml -q",
        "forecast -c s.yaml -m builtin -o model.npz --format csv",
        "forecast -c s.yaml --set archive=null -o archive.csv",
        "forecast station.csv -o archive.csv",
        "forecast station.csv -o other.csv",
        "forecast station.csv -o notes.txt",
        "forecast station.csv --station all -m builtin -o other.csv",
        "train -c s.yaml -m results.npz",
        "train other.csv",
        "train other.csv -c s.yaml",
        "crossval station.csv --report mine",
        "tune station.csv -o s.yaml",
        "pool other.csv -m model.npz",
    ],
)
def test_a_write_that_would_lose_a_file_is_refused(cli, station, line):
    cli(line, code=2)
    assert contents() == station


def test_other_data_stays_out_of_the_archive_and_the_outputs(cli, station):
    assert "left alone" in cli("forecast other.csv -c s.yaml -m builtin").stderr
    assert contents() == station


@pytest.mark.parametrize("format", get_args(Format))
def test_every_format_can_be_written_again(cli, format):
    install()
    for language in ("en", "vi", "en"):
        assert cli(f"forecast station.csv -q -o out --format {format} --set language={language}").output == ""


def test_a_page_is_known_by_its_title(cli, station):
    Path("a.html").write_text("<!doctype html>\n<title>Forecast for station</title>")
    Path("b.html").write_text("<!doctype html>\n<title>My garden</title>")
    cli("forecast station.csv -o a.html")
    cli("forecast station.csv -o b.html", code=2)


def test_a_station_can_be_trained_again_from_a_longer_export_or_over_a_torn_model(cli, station):
    save(weather(), "export.csv")
    cli(f"train export.csv {QUICK}")
    Path("model.npz").write_bytes(station["model.npz"][:2000])
    cli(f"train -c s.yaml {QUICK}")
    assert weatherbp.load_model("model.npz").name == "station"


def test_save_model_spares_other_files(station):
    with pytest.raises(weatherbp.WeatherbpError, match="not a model"):
        weatherbp.save_model(model(), "results.npz")
    assert contents() == station


def test_a_missing_model_is_not_the_builtin_one(cli, station):
    assert weatherbp.forecast("station.csv", config="s.yaml").equals(weatherbp.forecast("station.csv", "model.npz"))
    Path("model.npz").unlink()
    assert "gone missing" in cli("forecast -c s.yaml -q", code=66).stderr
    Path(".model.npz.trained").unlink()
    assert "built-in" in cli("forecast -c s.yaml").stderr


@pytest.mark.parametrize("first", ["notes.txt/a.csv", "loop.csv"])
def test_an_output_that_cannot_be_written_stops_no_other(cli, station, first):
    Path("loop.csv").symlink_to("loop.csv")
    assert first in cli(f"forecast station.csv -q --set 'outputs=[{first}, b.csv]'", code=73).stderr
    assert Path("b.csv").read_bytes() == station["now.csv"]


@pytest.mark.parametrize("value", ["b.csv", "[b.csv]", "- b.csv", "[{path: b.csv}]", "[~/b.csv]"])
def test_set_takes_the_forms_of_a_config(cli, station, value, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    cli("forecast station.csv -q --set", f"outputs={value}")
    assert Path("b.csv").read_bytes() == station["now.csv"]


@pytest.mark.parametrize("command", ["train", "train --station all", "forecast", "crossval", "pool", "tune"])
def test_a_wrong_method_is_refused_before_the_data_is_read(cli, command):
    assert cli(f"{command} absent.csv --set method=netwrok", code=78).stderr.count("netwrok") == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--help >/dev/full", 73),
        ("inspect station.csv -o b.csv >&-", 73),
        ("forecast station.csv -o b.csv <&- >&- 2>/dev/full", 0),
        ("--no-such-option 2>&-", 2),
    ],
)
def test_closed_and_full_streams(station, line, code):
    done = subprocess.run(f"'{sys.executable}' -m weatherbp {line}", shell=True, capture_output=True, text=True)
    assert done.returncode == code
    assert "Traceback" not in done.stderr
    assert Path("b.csv").exists() == ("b.csv" in line)
