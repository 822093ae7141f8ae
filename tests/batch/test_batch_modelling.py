import json
import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.backyard import contents, save
from tests.many_stations import FORECAST, SETTINGS, TRAIN, folder, one_file, read, stamps, station
from weatherbp.files import locked
from weatherbp.stations import station_key
from weatherbp.verification import holdout
from weatherbp.workflows.run import file_name


def retrained(cli, command=TRAIN):
    before = stamps()
    cli(command)
    return sorted(name for name, stamp in stamps().items() if stamp != before.get(name))


def test_stations_are_ranked_and_scored_as_they_are_alone(cli):
    folder(a=1.0, b=0.0, c=0.3)
    printed = cli(TRAIN).stdout
    ranking = read("out/ranking.csv")
    assert list(ranking.station) == re.findall(r"^(\w) +\d", printed, re.M) == ["b", "c", "a"]
    assert ranking.skill_climatology.is_monotonic_decreasing
    cli(f"train data/c.csv --report alone {SETTINGS}")
    assert Path("alone/scores.csv").read_bytes() == Path("out/stations/c/scores.csv").read_bytes()
    scores, alone = read("out/scores.csv"), read("alone/scores.csv")
    assert list(scores) == ["station", *alone]
    assert list(scores[scores.station == "c"].mae) == list(alone.mae)
    own = alone.query("fold == 'all' and method == 'weatherbp' and variable == 'temperature_c'")
    assert ranking.temperature_c_mae[1] == pytest.approx(own.mae.mean(), abs=1e-5)


def test_bad_stations_are_named_and_stop_no_other(cli):
    folder(good=0.0)
    Path("data/empty.csv").touch()
    save(station(0, days=3), "data/young.csv")
    result = cli(f"{TRAIN} -q", code=65)
    assert "young failed: young has 3 days" in result.stderr
    assert result.stderr.endswith("Error: 2 of 3 stations failed: empty, young.\n")
    assert list(stamps()) == ["good"]
    failed = json.loads(Path("out/summary.json").read_text())["failed"]
    assert [(one["station"], one["exit_code"]) for one in failed] == [("empty", 65), ("young", 65)]
    assert list(read("out/ranking.csv").error.notna()) == [False, True, True]


def test_an_interrupted_run_resumes(cli, monkeypatch):
    folder(a=0.0, b=0.1, c=0.2)
    real = holdout.train_and_score

    def interrupted(record, settings):
        if record.name == "b":
            raise KeyboardInterrupt
        return real(record, settings)

    with monkeypatch.context() as patch:
        patch.setattr(holdout, "train_and_score", interrupted)
        cli(TRAIN, code=1)
    assert retrained(cli) == ["b", "c"]
    assert sorted(read("out/ranking.csv").station) == ["a", "b", "c"]


def test_only_what_has_changed_is_trained_again(cli):
    one_file({"a": station(0), "b": station(0.1)})
    cli(TRAIN)
    assert retrained(cli, f"{TRAIN} --set max_age=6h") == []
    one_file({"a": station(0, days=21), "b": station(0.1)})
    assert retrained(cli) == ["a"]
    Path("models/b.npz").write_bytes(Path("models/b.npz").read_bytes()[:1000])
    assert retrained(cli) == ["b"]
    assert retrained(cli, f"{TRAIN} --set seed=1") == ["a", "b"]
    assert retrained(cli, f"{TRAIN} --set seed=1 --until 2023-10-05T12:00") == ["a"]


def test_crossval_ranks_and_resumes(cli):
    folder(a=0.0, b=0.5)
    command = f"crossval data --station all --folds 2 --scheme random {SETTINGS}"
    assert "optimistic" in cli(command).stdout
    first = contents("reports/data-all-crossval")
    assert set(read("reports/data-all-crossval/scores.csv").fold) == {"all", "1", "2"}
    assert "2 of 2 stations were already done" in cli(command).stderr
    assert contents("reports/data-all-crossval") == first
    assert not Path("models").exists()


def test_ids_stay_text_and_inside_their_folders(cli, tmp_path):
    ids = ["../up", "=1+1", '<b>x</b>,"y"', "007"]
    one_file({name: station(index / 10) for index, name in enumerate(ids)})
    cli(TRAIN)
    cli(f"{FORECAST} -o f.csv")
    assert len(stamps()) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == [".models.trained", "data", "f.csv", "models", "out"]
    for table in ("f.csv", "out/ranking.csv", "out/scores.csv"):
        assert set(read(table).station) == {"../up", "'=1+1", '<b>x</b>,"y"', "007"}
    page = Path("out/report.html").read_text()
    assert "<b>x" not in page
    assert [Path("out", unquote(link)).is_file() for link in re.findall('href="(.*?)"', page)] == [True] * 4


@given(st.lists(st.text(max_size=150) | st.text("aA0/._ ~", max_size=4) | st.just("CON"), unique_by=station_key))
def test_file_names_are_safe_and_distinct(ids):
    names = [file_name(name) for name in ids]
    assert len({station_key(name) for name in names}) == len(ids)
    for name in names:
        assert re.fullmatch(r"\w[\w .~-]*", name) and len(name.encode()) <= 100
        assert name[-1] not in ". " and name != "CON"


def test_what_would_do_harm_is_refused_before_the_work(cli):
    folder(a=0.0)
    before = contents()
    assert "give --model a folder" in cli(f"{TRAIN} -m data/a.csv", code=2).stderr
    cli(f"{TRAIN} --report data", code=2)
    with locked("models/models"):
        cli(TRAIN, code=75)
    assert contents() == before


def test_a_model_that_loses_to_climatology_replaces_no_better_one(cli):
    folder(a=0.0)
    cli(TRAIN)
    before = stamps()
    assert "was kept" in cli(f"{TRAIN} --set method=trend --set horizon=72h", code=65).stderr
    assert stamps() == before


def test_each_station_has_its_own_guidance_and_never_anothers(cli):
    folder(a=0.0, b=0.1, days=75)
    truth = station(0, days=75).temperature_c
    runs = pd.DataFrame({"issued": truth.index.floor("D") - pd.Timedelta("6h"), "temperature_c": truth})
    Path("runs").mkdir()
    save(runs, "runs/a.csv")
    assert "b failed: runs has files for other stations only" in cli(f"{TRAIN} --guidance runs", code=66).stderr
    assert "guidance" in set(read("out/scores.csv").method)
    save(runs, "runs/b.csv")
    assert retrained(cli, f"{TRAIN} --guidance runs") == ["b"]
    save(runs.assign(temperature_c=truth + 1), "runs/a.csv")
    assert retrained(cli, f"{TRAIN} --guidance runs") == ["a"]
    assert "The guidance is left out" in cli(f"{FORECAST} --guidance gone -o all.csv").stderr
    assert set(read("all.csv").station) == {"a", "b"}
