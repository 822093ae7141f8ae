import json
from pathlib import Path

import pytest

from tests.backyard import contents, model, save, set_clock
from tests.many_stations import FORECAST, TRAIN, folder, one_file, read, station
from weatherbp.models.storage import save_model


@pytest.fixture
def two_stations(cli):
    folder(a=0.0, b=0.3)
    for name in "ab":
        save_model(model(), f"models/{name}.npz")


@pytest.mark.parametrize("how", ["", "--daily", "--at 2023-10-01T12:00", "--from 2023-10-01 --every 25h"])
def test_each_stations_rows_are_its_own_forecast(cli, two_stations, how):
    cli(f"{FORECAST} -o all.csv {how}")
    expected = []
    for name in "ab":
        header, *rows = cli(f"forecast data/{name}.csv -m models/{name}.npz --format csv {how}").stdout.splitlines()
        expected += [f"{name},{row}" for row in rows]
    assert Path("all.csv").read_text().splitlines() == [f"station,{header}", *expected]


def test_verify_takes_one_stations_rows_from_the_table(cli, two_stations):
    folder(a=0.0, b=0.3, days=40)
    cli(f"{FORECAST} --from 2023-10-10 --every 25h -o all.csv")
    cli("forecast data/b.csv -m models/b.npz --from 2023-10-10 --every 25h -o b.csv")
    for table in ("all", "b"):
        cli(f"verify {table}.csv data --station b --report {table}")
    assert contents("all")["all/scores.csv"] == contents("b")["b/scores.csv"]


def test_a_variable_that_one_station_lacks_is_blank(cli):
    folder(b=0.0)
    save(station(0.1).drop(columns="humidity_pct"), "data/a.csv")
    cli(TRAIN)
    cli(f"{FORECAST} -o all.csv")
    counts = read("all.csv").groupby("station").count()
    assert list(counts.humidity_pct) == [0, 6] and list(counts.pressure_hpa) == [6, 6]
    assert json.loads(Path("out/summary.json").read_text())["ranked_on"] == ["temperature_c", "pressure_hpa"]


def test_models_remember_the_station_column_and_survive_a_spreadsheet(cli):
    one_file({"007": station(0), "010": station(0.1)}, column="mast")
    cli(f"{TRAIN} --set read.columns.station=mast")
    one_file({"7": station(0), "10": station(0.1)}, column="mast")
    cli(f"{FORECAST} -o all.csv")
    cli("forecast data -m models/010.npz -o one.csv")
    assert list(read("all.csv").query("station == '10'").temperature_c) == list(read("one.csv").temperature_c)


def test_failures_are_named_and_the_rest_is_written(cli, two_stations, monkeypatch):
    set_clock(monkeypatch, station(0).index[-1])
    save(station(0, days=18), "data/a.csv")
    assert "a failed" in cli(f"{FORECAST} --set max_age=6h -o all.csv", code=75).stderr
    folder(lost=0.1)
    Path("models/.lost.npz.trained").touch()
    assert "lost.npz has gone missing" in cli(f"{FORECAST} --set max_age=6h -o all.csv", code=66).stderr
    assert set(read("all.csv").station) == {"b"}
    before = contents()
    cli(f"{FORECAST} --at 1990-01-01 -o all.csv", code=65)
    assert contents() == before


def test_a_station_whose_file_has_gone_is_mentioned(cli, two_stations):
    Path("data/b.csv").unlink()
    result = cli(FORECAST)
    assert "no data for these models: b.npz" in result.stderr
    assert result.stdout.startswith("Forecast for 1 station.") and "No forecast" not in result.stdout
    Path("all.yaml").write_text("data: data\nstation: all")
    assert "No forecast could be made for: b." in cli("forecast -c all.yaml").stdout


def test_a_config_writes_tables_files_for_each_station_and_the_archive(cli, two_stations):
    Path("all.yaml").write_text(
        "data: data\nstation: all\njobs: 1\narchive: kept.csv\n"
        "outputs: [all.json, {path: 'each/{station}.csv', units: imperial}]\n"
    )
    assert cli("forecast -c all.yaml -q").output == ""
    assert [document["station"] for document in json.loads(Path("all.json").read_text())] == ["a", "b"]
    assert "temperature_f" in read("each/b.csv")
    assert read("kept.csv").station.value_counts().to_dict() == {"a": 72, "b": 72}


def test_without_models_the_built_in_one_serves(cli):
    folder(a=0.0, b=0.1)
    assert "built-in model" in cli(f"{FORECAST} -o all.csv").stderr
    assert set(read("all.csv").station) == {"a", "b"}
    cli(f"{FORECAST} -m nowhere", code=66)


def test_a_new_station_gets_the_built_in_model_alone_and_among_all(cli, two_stations):
    folder(new=0.1, newer=0.2)
    result = cli(f"{FORECAST} -m models -o all.csv")
    assert result.stderr.count("built-in") == 1 and "new, newer: There is no model yet" in result.stderr
    cli("forecast data/new.csv -m builtin -o builtin.csv")
    cli("forecast data --station new -m models -o alone.csv")
    expected = list(read("builtin.csv").temperature_c)
    assert list(read("all.csv").query("station == 'new'").temperature_c) == expected
    assert list(read("alone.csv").temperature_c) == expected


def test_workers_give_what_one_process_gives(cli):
    folder(**{f"s{number}": number / 10 for number in range(9)})
    save(station(0).assign(station="named"), "data/file.csv")
    for jobs in (1, 2):
        cli(f"forecast data --station all --set jobs={jobs} -o {jobs}.csv")
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    assert set(read("2.csv").station) == {"named", *(f"s{number}" for number in range(9))}


def test_outputs_that_cannot_be_right_are_refused(cli, two_stations):
    before = contents()
    assert "{station}" in cli(f"{FORECAST} -o all.png", code=2).stderr
    assert "hindcast" in cli(f"{FORECAST} -o all.html --from 2023-10-01 --every 25h", code=2).stderr
    for output in ("data/{station}.csv", "data/new.csv", "models/a.npz --format csv"):
        cli(f"{FORECAST} -o {output}", code=2)
    assert contents() == before


@pytest.mark.parametrize("words", ["", "-m models"])
def test_one_station_finds_its_model_in_the_folder(cli, two_stations, words):
    own = cli("forecast data/b.csv -m models/b.npz --format csv").stdout
    assert cli(f"forecast data --station b --format csv {words}").stdout == own


def test_one_station_leaves_the_outputs_of_all_alone(cli, two_stations):
    Path("all.yaml").write_text("data: data\nstation: all\nmodel: models\noutputs: [all.csv]\narchive: kept.csv")
    cli("forecast -c all.yaml")
    before = contents()
    assert "Forecast for b" in cli("forecast -c all.yaml --station b").stdout
    assert contents() == before
