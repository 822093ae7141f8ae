from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.models.storage import load_model
from weatherbp.reports.tuned_config import best_config
from weatherbp.verification import tuning

SMALL = """
horizon: 2d
jobs: 1
features: {anomalies: false, builtin: false, lags: [1], windows: [], annual_harmonics: 0}
network: {hidden: [1], activation: tanh, skip: false, dropout: 0, members: 1}
training: {loss: squared, rate: 0.05, weight_decay: 0, batch: 64, epochs: 30}
tune: {hidden: [1, 8], folds: 2}
"""


def chaos(days=400):
    """The logistic map: tomorrow is a parabola in today, which one neuron cannot draw and several can."""
    values = [0.3]
    while len(values) < days:
        values.append(3.9 * values[-1] * (1 - values[-1]))
    return pd.DataFrame({"time": pd.date_range("2020-01-01", periods=days), "temperature_c": 10 + 8 * np.array(values)})


@pytest.fixture
def station(cli):
    chaos().to_csv("station.csv", index=False)
    Path("small.yaml").write_text(SMALL)
    return "station.csv -c small.yaml"


def tuned(change=None, **changes):
    settings = load_settings("small.yaml", changes)
    record = pipeline.gather(["station.csv"], settings)
    return tuning.tune(replace(record, table=change(record.table.copy())) if change else record, settings)


def choosing(search):
    return search.trials().query("stage != 'test'").drop(columns="training_seconds")


def grown(q2s, tolerance=0.01):
    def judge(listed):
        return [tuning.Candidate(one, None, tuning.Score(q2s[one["size"]], np.ones(1))) for one in listed]

    sizes = [{"size": size} for size in range(len(q2s))]
    tried, best, levelled_off = tuning._grow(sizes, judge, lambda one, best: one.q2 > best.q2 + tolerance)
    return len(tried), best.changes["size"], levelled_off


@pytest.mark.parametrize(
    ("q2s", "expected"),
    [
        ([0.1, 0.5, 0.505, 0.4, 0.9], (4, 1, True)),  # two sizes without a gain end it, and the smaller of a tie wins
        ([0.1, 0.5, 0.4, 0.6, 0.6, 0.6, 0.9], (6, 3, True)),  # one does not
        ([0.1, 0.2, 0.3], (3, 2, False)),
        ([np.nan, 0.2], (2, 1, False)),
    ],
)
def test_growth_ends_when_q2_stops_improving(q2s, expected):
    assert grown(q2s) == expected


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=8))
def test_no_size_that_was_tried_beats_the_chosen_one_by_the_tolerance(q2s):
    tried, best, _ = grown(q2s)
    assert max(q2s[:tried]) <= q2s[best] + 0.01


def test_later_layers_keep_their_proportion():
    sizes = tuning._sizes(load_settings(None, {"network.hidden": [60, 20], "tune.hidden": [12, 1, 12]}))
    assert [size["network.hidden"] for size in sizes] == [[1, 1], [12, 4]]


def test_the_winners_test_has_no_part_in_the_choice(station):
    def spoil(table):
        table.iloc[-80:] = table.iloc[-80:].to_numpy()[::-1]
        return table

    ours, theirs = tuned(), tuned(spoil)
    assert ours.test_span[0] == chaos().time.iloc[-80]
    assert choosing(ours).equals(choosing(theirs))
    assert ours.winner.changes == theirs.winner.changes
    assert ours.winner.changes["network.hidden"] == [8]
    assert ours.test[tuning.WINNER].q2 > 0.5 > theirs.test[tuning.WINNER].q2


def test_processes_give_the_result_of_one(station):
    assert choosing(tuned(jobs=2)).equals(choosing(tuned(jobs=1)))


def test_the_written_config_trains_the_winner_from_another_folder(cli, station, tmp_path, monkeypatch):
    result = cli(f"tune {station} --output 'my configs/best.yaml' --set 'tune.search={{training.rate: [1e-5, 0.04]}}'")
    assert "training MAE  held-out MAE" in result.stdout
    assert "Tested on 2020-11-16 to 2021-02-03, which had no part in the choice" in result.stdout
    assert "weatherbp train -c 'my configs/best.yaml'" in result.stderr
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    cli("train -c", tmp_path / "my configs/best.yaml")
    settings = load_model(tmp_path / "my configs/model.npz").settings  # beside the config, which names the data
    assert (settings["network"]["hidden"], settings["horizon"]) == ([8], "2d")
    assert settings["training"]["rate"] in (0.04, 0.05)


def test_size_activation_and_rate_are_tried_in_turn_and_each_is_listed_and_drawn(cli, station):
    result = cli(f"tune {station} --report r --figures svg --set language=vi")
    assert "Hàm kích hoạt" in result.stdout
    trials = pd.read_csv("r/trials.csv")
    stages = {"given": 1, "baseline": 2, "hidden": 2, "activation": 4, "rate": 4, "test": 4}
    assert trials.groupby("stage", sort=False).size().to_dict() == stages
    activations, rates = (trials[trials.stage == stage] for stage in ("activation", "rate"))
    assert activations["network.activation"].tolist() == ["tanh", "relu", "sigmoid", "gaussian"]
    assert set(activations["network.hidden"]) == {"[8]"}
    assert rates["training.rate"].tolist() == [0.005, 0.015, 0.05, 0.15]
    best = rates[rates.best].squeeze()
    assert best.held_out_q2 == trials.query("stage != 'test'").held_out_q2.max()
    chosen = load_settings("best.yaml")
    assert (chosen.network.activation, chosen.training.rate) == (best["network.activation"], best["training.rate"])
    assert chosen.report is None  # so that training does not replace this report
    drawn = {f"{score}-by-{key}.svg" for score in ("q2", "error") for key in ("hidden", "activation", "rate")}
    assert {path.name for path in Path("r/figures").glob("*.svg")} == drawn
    assert Path("r/report.html").read_text("utf-8").count("<figure>") == 6
    assert "Tốc độ học" in Path("r/tables/rate.csv").read_text("utf-8")


def test_a_method_with_a_size_of_its_own_grows_that(cli, station):
    cli(f"tune {station} --set method=som --set som.presentations=20 --report r")
    trials = pd.read_csv("r/trials.csv")
    assert trials.query("stage == 'neurons'")["som.neurons"].tolist() == [1, 8]
    assert set(trials.stage) == {"given", "baseline", "neurons", "test"}
    assert "neurons" in yaml.safe_load(Path("best.yaml").read_text())["som"]


def test_aiming_at_one_target_and_lead_ranks_by_that_alone(cli, station):
    frame = chaos().assign(pressure_hpa=1000 + np.random.default_rng(0).normal(size=400))
    frame.to_csv("station.csv", index=False)
    pinned = "--set 'tune.search={training.epochs: [30]}'"
    result = cli(f"tune {station} {pinned} --target temperature --lead 1d --report r")
    assert "Scores are for 1 day ahead.\nQ² and MAE are those of temperature in °C" in result.stdout
    test = pd.read_csv("r/trials.csv").query("stage == 'test'").set_index("name")
    assert test.held_out_q2["winner"] > 0.8  # With the pressure, which is noise, it would be under 0.5.
    by_hand = frame.temperature_c[-80:].diff().abs().mean()
    assert test.held_out_mae_temperature_c["persistence"] == pytest.approx(by_hand, abs=0.01)


def test_the_chance_of_rain_has_a_brier_score(station):
    wet = np.random.default_rng(0).random(400) < 0.3
    chaos().assign(precipitation_mm=5.0 * wet).to_csv("station.csv", index=False)
    trials = tuned(**{"tune.hidden": [1]}).trials().query("stage == 'baseline'").set_index("name")
    # For days that are wet independently with the chance p, climatology scores p(1 − p), and persistence twice that.
    assert dict(trials.held_out_brier) == pytest.approx({"climatology": 0.21, "persistence": 0.42}, rel=0.2)


def test_every_setting_survives_the_written_config(station):
    awkward = {
        "station": "03772",
        "read.missing": ["no", "null", "-99.0"],
        "read.columns": {"temperature": "Außen: #1"},
        "training.stop_gradient": 1e-7,
        "events": [{"name": "cold", "below": 2, "start": "21:00", "end": "08:00"}],
        "outputs": [{"path": str(Path("days.csv").absolute()), "daily": True}, "-"],
        "model": "builtin",
    }
    settings = load_settings("small.yaml", awkward)
    Path("best.yaml").write_text(best_config(replace(tuned(**{"tune.hidden": [1]}), settings=settings)), "utf-8")
    assert structs.replace(load_settings("best.yaml"), tune=settings.tune) == settings


def test_a_search_may_be_nested_and_goes_on_past_settings_that_diverge(cli, station):
    result = cli(f"tune {station} --set 'tune.search={{training: {{optimiser: [adamw, sgd], rate: [500]}}}}'")
    assert "training.optimiser=sgd training.rate=500.0 failed: Training diverged" in result.stdout
    assert yaml.safe_load(Path("best.yaml").read_text())["training"]["rate"] == 0.05
    trials = pd.read_csv("reports/station-tune/trials.csv").query("stage == 'search'")
    assert trials.failure.iloc[-1].startswith("Training diverged")
    assert np.isnan(trials.held_out_q2.iloc[-1])


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("--set 'tune.search={training.rte: [1]}'", 78, "nearest valid one is 'training.rate'"),
        ("--set 'tune.search={training.rate: [-1]}'", 78, "training.rate cannot be '-1'"),
        ("--set 'tune.search={horizon: [1d]}'", 78, "cannot vary horizon"),
        (f"--set 'tune.search={{training.epochs: {[*range(1, 1002)]}}}'", 78, "1,001 combinations"),
        ("--set method=trend", 78, "no hidden layer to grow"),
        ("--set training.optimiser=sgd --set training.rate=500", 78, "None of the settings could be trained"),
        ("--set horizon=140d", 65, "too short to tune"),
        ("--target rain", 78, "cannot aim at 'rain'; name one of the variables that are forecast, temperature"),
        ("--set method=som --set tune.hidden=4000", 78, "In tune.hidden: The setting som.neurons cannot be"),
        ("--lead 3d", 78, "No forecast has a lead of 3d"),
        ("--station all", 2, "one station at a time"),
        ("--output station.csv", 2, "would be overwritten"),
        ("--output small.yaml", 2, "would be overwritten"),
        ("--output station.csv/best.yaml", 73, "Cannot write"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_failure_is_named_and_leaves_every_file_as_it_was(cli, station, words, code, said):
    Path("best.yaml").write_text("# Chosen by weatherbp tune\nseed: 1")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert said in cli(f"tune {station} {words}", code=code).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
