"""Rain is learnt by the method that the settings choose, and by its own small network under the default ones."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.verification.weather import weather
from weatherbp.config import load_settings
from weatherbp.models.rain import chosen_method

TASK = {"horizon": "1d", "jobs": 1}
CHOICES = {
    "textbook": {"config": "textbook", "training": {"epochs": 10}},
    "bayesian": {"config": "bayesian", "training": {"epochs": 15}},
    "linear": {"method": "linear"},
    "recurrent": {"method": "recurrent", "recurrent": {"neurons": 4, "steps": 3}},
    "som": {"method": "som", "som": {"neurons": 16, "presentations": 100}},
    "continuous": {"method": "hopfield"},
    "discrete": {"method": "hopfield", "hopfield": {"form": "discrete", "neurons": 256}},
}


def days(count=1500):
    """Wet spells that last for days, beside a temperature that says nothing of them."""
    frame = weather(count, 24, memory=0.8)
    amounts = np.expm1((frame.pressure_hpa / 4 - 252.8).clip(0))
    return frame[["time", "temperature_c"]].assign(precipitation_mm=(5 * amounts).round(1))


RAIN_ALONE = days().drop(columns="temperature_c")


@cache
def model(choice):
    return weatherbp.train(RAIN_ALONE[:1100], network={"members": 1}, **CHOICES[choice], **TASK)


def hindcast(fitted):
    return weatherbp.forecast(RAIN_ALONE[:-1], fitted, start=str(RAIN_ALONE.time[1100]), every="1d")


@pytest.mark.parametrize("choice", CHOICES)
def test_each_method_forecasts_the_mean_of_rain_and_is_stored_whole(choice, tmp_path):
    past = hindcast(model(choice))
    observed = RAIN_ALONE.precipitation_mm[1101:].to_numpy()
    assert np.mean((past.precipitation_mm - observed) ** 2) < 0.9 * observed.var()
    assert past.precipitation_mm.mean() == pytest.approx(observed.mean(), rel=0.3)
    assert past.precipitation_mm.min() > 0 and past.rain_24h_probability.between(0, 1).all()
    weatherbp.save_model(model(choice), tmp_path / "model.npz")
    pd.testing.assert_frame_equal(hindcast(tmp_path / "model.npz"), past)


def test_no_two_methods_give_the_same_rain():
    assert len({round(hindcast(model(choice)).precipitation_mm.sum(), 3) for choice in CHOICES}) == len(CHOICES)


@pytest.mark.parametrize("changes", [{}, {"network.members": 1}, {"features.lags": [1]}, {"method": "analog"}])
def test_the_default_network_and_the_references_leave_rain_to_its_own(changes):
    assert chosen_method(load_settings(None, changes)) is None


def test_tune_grows_the_network_for_rain():
    search = {"hidden": [1, 4], "folds": 2, "search": {"training.epochs": [3]}}
    trials = weatherbp.tune(RAIN_ALONE[:600], config="textbook", training={"epochs": 3}, tune=search, **TASK)
    assert trials.query("stage == 'hidden'").held_out_q2.nunique() == 2


@pytest.mark.parametrize("choice", ["textbook", "recurrent", "som", "continuous"])
def test_importance_finds_what_each_variable_depends_on(choice):
    folds = weatherbp.crossval(days(900), network={"members": 1}, crossval={"folds": 2}, **CHOICES[choice], **TASK)
    rises = folds.importance.set_index(["variable", "inputs"]).importance
    assert rises["precipitation_mm"].idxmax() == "rain" and rises["precipitation_mm", "rain"] > 0.01
    assert {"temperature", "rain"} <= set(rises["temperature_c"].index)


@pytest.mark.parametrize(
    ("config", "figure"), [("", "learning-curves-precipitation_mm"), ("-c som", "type-followed-rain")]
)
def test_a_report_on_rain_alone_shows_what_was_learnt(cli, config, figure):
    RAIN_ALONE[:400].to_csv("rain.csv", index=False)
    cli(f"train rain.csv {config} --set horizon=1d --set features.builtin=false --figures svg --report out")
    assert Path(f"out/figures/{figure}.svg").exists()


def test_compare_names_the_entries_that_leave_rain_to_its_own_network(cli):
    RAIN_ALONE[:400].to_csv("rain.csv", index=False)
    result = cli("compare rain.csv -c default,linear --folds 2 --set features.builtin=false --set jobs=1")
    assert "Under default, rain is forecast by a small perceptron" in result.stdout
