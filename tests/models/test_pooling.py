from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests import backyard
from tests.verification.weather import weather
from weatherbp.models import pooling, sampling

POOL = "pool stations --set network.hidden=16 --set training.rate=0.01 --set training.batch=64"


@pytest.fixture
def stations(cli, monkeypatch):
    monkeypatch.setattr(pooling, "LEAST_CASES", 2400)
    monkeypatch.setattr(pooling, "ROUND_CASES", 800)
    Path("stations").mkdir()
    for seed in range(2):
        weather(120, seed=seed).to_csv(f"stations/{seed}.csv", index=False)


def placed(name, latitude, longitude, hours=100):
    return sampling.Station(name, pd.DataFrame({"temperature_c": np.zeros(hours)}), 3600, latitude, longitude)


@pytest.mark.parametrize("command", [POOL, "pool stations"], ids=["from nothing", "from the built-in model"])
def test_pool_makes_a_model_for_a_station_that_it_has_not_seen(cli, stations, command):
    result = cli(command)
    assert "pool of 2 stations" in result.stderr
    assert "below the baseline's by: temperature" in result.stdout
    table = backyard.weather()
    backyard.save(table[:-24])
    cli("forecast station.csv --model pooled.npz --output next.csv")
    assert np.abs(pd.read_csv("next.csv").temperature_c[:24] - table.temperature_c[-24:].to_numpy()).mean() < 2
    cli("forecast station.csv --model pooled.npz --set step=1d --output days.csv")
    assert len(pd.read_csv("days.csv")) == 7


def test_an_interrupted_run_resumes_and_ends_with_the_same_model(cli, stations, monkeypatch):
    monkeypatch.setattr(pooling, "COARSER_STEPS", {})
    cli(f"{POOL} --model whole.npz")
    rounds = []
    save = pooling._Checkpoint.save

    def save_and_stop(self, step, done, descent):
        save(self, step, done, descent)
        rounds.append(done)
        if rounds == [1, 2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(pooling._Checkpoint, "save", save_and_stop)
    cli(POOL, code=1)
    cli(POOL)
    assert rounds == [1, 2, 3]
    whole, resumed = (weatherbp.load_model(path).forecaster.members[0] for path in ("whole.npz", "pooled.npz"))
    np.testing.assert_array_equal(whole.network.parameters, resumed.network.parameters)
    assert not list(Path().glob(".*.checkpoint"))


def test_regions_count_evenly_unless_a_station_would_be_drawn_too_often():
    crowded = [placed(f"a{number}", 1, 1) for number in range(4)]
    assert sampling.chances([*crowded, placed("b", 1, 51)]) == pytest.approx([1 / 8] * 4 + [1 / 2])
    assert sampling.chances([*crowded, placed("b", 1, 51, hours=4)])[-1] == pytest.approx(3 * 4 / 404)


def test_validation_leaves_out_whole_regions():
    stations = [placed(f"{region}-{number}", 1, 10 * region + number) for region in range(15) for number in range(3)]
    training, validation = sampling.leave_out(stations, np.random.default_rng(0))
    assert (len(training), len(validation)) == (42, 3)
    assert not {station.region for station in training} & {station.region for station in validation}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("station;Latitude;longitude\n0;52,1;5,2\n", "no row for 1"),
        ("station,lat\n0,52\n", "station, latitude and longitude"),
        ("station,latitude,longitude\n0,152,5\n", "latitude cannot be"),
    ],
)
def test_places_that_do_not_serve_are_refused(cli, stations, text, cause):
    Path("places.csv").write_text(text)
    assert cause in cli(f"{POOL} --set places=places.csv", code=65).stderr


def test_pool_refuses_to_replace_data_or_the_built_in_model(cli):
    weather(20).to_csv("one.csv", index=False)
    assert "cannot be replaced" in cli("pool one.csv --model builtin", code=2).stderr
    cli("pool one.csv --model one.csv", code=2)
    assert len(pd.read_csv("one.csv")) == 480
