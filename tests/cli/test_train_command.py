import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import COLUMNS, FLAGS, weather
from weatherbp.files import locked
from weatherbp.models.storage import load_model

TRAIN = f"train station.csv {FLAGS}"
REPORT = {"report.html", "scores.csv", "pairs.csv", "summary.json"}


@pytest.fixture(autouse=True)
def station(tmp_path):
    weather(40, 3).to_csv(tmp_path / "station.csv", index=False)


def test_train_prints_and_writes_its_scores(cli):
    result = cli(TRAIN)
    assert all(word in result.stdout for word in ("MAE", "RMSE", "bias", "Q²", "coverage", "pinball", "Tomorrow's"))
    assert "reports/station-train/report.html" in result.stderr
    assert "\x1b" not in result.output
    scores = pd.read_csv("reports/station-train/scores.csv", dtype={"fold": str})
    assert list(scores)[:9] == ["fold", "method", "variable", "lead_hours", "n", "mae", "rmse", "bias", "q2"]
    ours = scores.query("fold == 'all' and method == 'weatherbp'")
    assert len(ours) == 24 * 3
    assert ours[["coverage", "pinball"]].notna().all(axis=None)
    np.testing.assert_allclose(load_model("model.npz").skill["mae"].T.ravel(), ours.mae, atol=1e-5)


@pytest.mark.parametrize(
    ("days", "hours", "columns", "leads"),
    [(14, 1, COLUMNS, 72), (14, 3, ["pressure_hpa"], 24), (90, 24, COLUMNS, 7), (90, 24, ["humidity_pct"], 7)],
)
@pytest.mark.parametrize("command", ["train", "crossval"])
def test_the_shortest_records_get_a_whole_report(cli, command, days, hours, columns, leads):
    weather(days, hours, columns).to_csv("short.csv", index=False)
    cli(f"{command} short.csv {FLAGS} --report out")
    ours = pd.read_csv("out/scores.csv").query("fold == 'all' and method == 'weatherbp'")
    assert len(ours) == leads * len(columns)
    assert ours.notna().all(axis=None)
    page = Path("out/report.html").read_text("utf-8")
    assert "nan" not in page
    assert ("scores are rough" in page) == (days == 14)
    assert list(json.loads(Path("out/summary.json").read_bytes())["variables"]) == list(columns)
    assert command == "crossval" or load_model("model.npz").forecaster.spec.annual_harmonics == 0


@pytest.mark.parametrize(("days", "hours", "needed"), [(10, 1, "14 days"), (60, 24, "89 days")])
@pytest.mark.parametrize("command", ["train", "crossval"])
def test_too_short_a_record_is_told_how_much_it_needs(cli, command, days, hours, needed):
    weather(days, hours).to_csv("short.csv", index=False)
    assert needed in cli(f"{command} short.csv", code=65).stderr
    assert not Path("model.npz").exists()
    assert not Path("reports").exists()


def test_until_gives_the_model_of_a_file_cut_there(cli):
    weather(40, 3).query("time <= '2021-01-25 06:00'").to_csv("cut.csv", index=False)
    cli(f"{TRAIN} --until 2021-01-25T06:00")
    cli(f"train cut.csv {FLAGS} -m cut.npz")
    assert cli("forecast station.csv --format csv").stdout == cli("forecast station.csv --format csv -m cut.npz").stdout
    assert "later --until" in cli(f"{TRAIN} --until 2020-01-01", code=65).stderr
    assert "not a time" in cli(f"{TRAIN} --until soon", code=2).stderr


def test_a_diverging_run_leaves_the_previous_model_and_report(cli):
    cli(TRAIN)
    files = [Path("model.npz"), *Path("reports/station-train").iterdir()]
    before = [file.read_bytes() for file in files]
    result = cli(f"{TRAIN} --set training.optimiser=sgd --set training.rate=1e9 --set training.epochs=20", code=78)
    assert "training.rate" in result.stderr
    assert [file.read_bytes() for file in files] == before


def test_a_model_that_loses_to_climatology_does_not_replace_a_good_one(cli):
    weather(200, 3, ["temperature_c"], memory=0.9).to_csv("station.csv", index=False)
    cli(f"{TRAIN} --set horizon=24h")
    good = Path("model.npz").read_bytes()
    weather(200, 3, ["temperature_c"], memory=0).to_csv("station.csv", index=False)
    result = cli(f"{TRAIN} -q --set method=trend", code=65)
    assert "above climatology's, so model.npz was kept" in result.stderr
    assert Path("model.npz").read_bytes() == good
    assert "was not saved" in Path("reports/station-train/report.html").read_text("utf-8")
    assert "above climatology's" in cli(f"{TRAIN} --set method=trend -m first.npz").stderr
    cli(f"{TRAIN} --set method=persistence -m first.npz")
    assert load_model("first.npz").settings["method"] == "persistence"


def test_a_damaged_model_is_replaced(cli):
    cli(TRAIN)
    Path("model.npz").write_bytes(Path("model.npz").read_bytes()[:1000])
    cli(TRAIN)
    assert load_model("model.npz").name == "station"


def test_a_second_training_run_is_turned_away(cli):
    with locked("model.npz"):
        assert "Another run" in cli(TRAIN, code=75).stderr
    assert not Path("model.npz").exists()
    assert cli(f"{TRAIN} -q").output == ""


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("train station.csv -m ./station.csv", 2),
        ("train station.csv -m link.npz", 2),
        ("train station.csv -m out/scores.csv", 2),
        ("train station.csv -m builtin", 2),
        ("train out/scores.csv --report out", 2),
        ("crossval out/scores.csv --report out", 2),
        ("train . --report .", 2),
        ("train station.csv -m out", 73),
        ("train station.csv --report station.csv", 73),
        ("crossval station.csv --report station.csv/below", 73),
        ("train absent.csv", 66),
    ],
)
def test_a_bad_path_is_one_sentence_and_costs_no_file(cli, words, code):
    data = Path("station.csv").read_bytes()
    Path("out").mkdir()
    Path("out/scores.csv").write_bytes(data)
    Path("link.npz").symlink_to("station.csv")
    assert len(cli(words, code=code).stderr.splitlines()) == 1
    assert Path("station.csv").read_bytes() == Path("out/scores.csv").read_bytes() == data
    assert not Path("model.npz").exists()


def test_under_cron_reports_stay_with_the_station_and_do_not_pile_up(cli, tmp_path, monkeypatch):
    Path("garden.yaml").write_text("data: station.csv\nmodel: garden.npz\n")
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        assert cli(f"train -c ../garden.yaml -q {FLAGS}").output == ""
        cli(f"train -q {FLAGS}", tmp_path / "station.csv", "-m", tmp_path / "model.npz")
        assert not list(Path().iterdir())
    found = {folder.name: {file.name for file in folder.iterdir()} for folder in (tmp_path / "reports").iterdir()}
    assert found == {"garden-train": REPORT, "station-train": REPORT}


@pytest.mark.parametrize(("which", "model"), [("null", "model.npz"), ("all", "models")])
def test_a_config_that_names_its_data_finds_its_model_from_any_folder(cli, tmp_path, monkeypatch, which, model):
    Path("garden.yaml").write_text(f"data: station.csv\nstation: {which}\n")
    for folder, command in {"one": f"train {FLAGS}", "two": "forecast"}.items():
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        assert "built-in" not in cli(command, "-c", "../garden.yaml").output
        assert not list(Path().iterdir())
    assert (tmp_path / model).exists()


def test_a_config_of_settings_alone_leaves_the_model_in_the_working_directory(cli):
    Path("configs").mkdir()
    Path("configs/short.yaml").write_text("horizon: 6h\n")
    cli(TRAIN, "-c", "configs/short.yaml")
    assert cli("forecast station.csv --format csv").stdout.count("\n") == 1 + 2
    assert [path.name for path in Path("configs").iterdir()] == ["short.yaml"]


def test_a_terminal_shows_a_progress_bar(tmp_path):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "weatherbp", *TRAIN.split()]
    env = {"TERM": "xterm", "PYTHONDONTWRITEBYTECODE": "1"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with pytest.raises((OSError, EOFError)):  # how systems say that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
            raise EOFError
        printed = process.stdout.read()
    os.close(screen)
    assert process.returncode == 0
    assert b"Training" in shown
    assert b"100%" in shown
    assert b"\x1b" not in printed
