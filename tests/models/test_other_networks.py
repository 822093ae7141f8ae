"""The recurrent network, the self-organising map and the Hopfield network, as forecasting methods."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import farm, record_of, small, weather
from weatherbp import pipeline
from weatherbp.config import defaults, load_settings, override
from weatherbp.errors import ConfigError
from weatherbp.features.cases import Cases
from weatherbp.features.spec import plan
from weatherbp.models.methods import Split, method_named
from weatherbp.models.storage import load_model, save_model
from weatherbp.verification.references import applicable

METHODS = ["recurrent", "som", "hopfield"]
TINY = {"network.members": 1, "recurrent.neurons": 8, "som.neurons": 12, "hopfield.neurons": 512}
FORMS = {
    "gru": {"method": "recurrent"},
    "elman": {"method": "recurrent", "recurrent.cell": "elman"},
    "som": {"method": "som"},
    "continuous": {"method": "hopfield"},
    "discrete": {"method": "hopfield", "hopfield.form": "discrete"},
}
FARM = farm(80).drop(index=range(500, 530))
FARM.loc[560:570, "humidity_pct"] = np.nan


def settings_of(form, **changes):
    return override(small(**changes), TINY | FORMS[form])


@cache
def model(form):
    """Its sequences are as long as a forecast's memory allows."""
    settings = settings_of(form, horizon="24h", recurrent__steps=168 if form == "elman" else 12)
    return pipeline.train(record_of(FARM[:240]), settings).model


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_model_forecasts_alone_what_a_hindcast_gives_with_later_rows_at_hand(form, tmp_path):
    save_model(model(form), tmp_path / "model.npz")
    stored = load_model(tmp_path / "model.npz")
    record = record_of(FARM)
    rows = np.array([9, 300, 530, 565, 600])
    hindcast = pipeline.forecast(model(form), record, rows)
    assert (hindcast.quantile(0.1) < hindcast.quantile(0.9)).all()
    for number, row in enumerate(rows):
        alone = pipeline.forecast(stored, record.until(record.table.index[row]), rows[number : number + 1])
        np.testing.assert_allclose(alone.quantile(0.9)[0], hindcast.quantile(0.9)[number], atol=1e-4)


@cache
def swings(anomalies):
    """Days on which the temperature repeats the pressure of the day before, which no baseline can know."""
    frame = weather(1200, hours=24, memory=0.1, cycles=False, columns=["temperature_c", "pressure_hpa"])
    frame["temperature_c"] = frame.pressure_hpa.shift(1, fill_value=1010) - 1000
    table = record_of(frame).table
    spec = plan(table, 86400, small(horizon="1d", features__anomalies=anomalies))
    return Cases.at(table, np.arange(30, 1199), spec)


@pytest.mark.parametrize("anomalies", [True, False])
@pytest.mark.parametrize("form", FORMS)
def test_each_learns_what_another_variable_foretells(form, anomalies):
    cases = swings(anomalies)
    settings = settings_of(form, network__skip=False, network__hidden=[], training__batch=32, training__epochs=5)
    method = method_named(settings.method).fitter(cases, settings)(Split(np.arange(900), np.arange(0)))
    later = cases[920:]
    observed = later.outcomes(later.spec.leads)[..., 0]
    error = np.abs(method.predict(later, later.spec.leads)[..., 0] - observed).mean()
    assert error < 0.8 * np.abs(observed - observed.mean()).mean()


@pytest.mark.parametrize("form", ["gru", "som", "continuous", "discrete"])
@pytest.mark.parametrize(
    "columns",
    [{"targets": ["rain"]}, {"targets": ["Tank, level"]}, {"targets": ["wind"], "inputs": ["rain"]}],
    ids=["rain", "own", "other inputs"],
)
def test_any_targets_and_inputs_serve_on_a_short_daily_record(form, columns):
    settings = settings_of(form, horizon="1d", **columns)
    record = pipeline.gather(farm(60, hours=24), settings)
    forecast = pipeline.forecast(pipeline.train(record, settings).model, record, np.array([59]))
    values = forecast.rain if columns["targets"] == ["rain"] else forecast.median
    assert values.size and np.isfinite(values).all()


@pytest.mark.parametrize("name", METHODS)
def test_the_config_shows_the_defaults_and_the_method_is_no_reference(name):
    assert override(load_settings(name), {"tune.hidden": defaults().tune.hidden}) == load_settings(
        None, {"method": name}
    )
    assert name not in applicable(model("som").forecaster.spec)


@pytest.mark.parametrize("name", METHODS)
def test_each_trains_and_forecasts_from_the_command_line(cli, name):
    weather(20).to_csv("station.csv", index=False)
    cli(f"train station.csv -c {name} --set horizon=6h --set network.members=1")
    result = cli("forecast station.csv --format csv")
    forecast = pd.read_csv(io.StringIO(result.stdout))
    assert list(forecast.lead_hours) == list(range(1, 7))
    assert forecast.temperature_c.between(forecast.temperature_c_q10, forecast.temperature_c_q90).all()
    assert bool(re.search(r"of type [A-H][1-8] ", result.stderr)) == (name == "som")


def test_the_evidence_is_refused_for_a_recurrent_network():
    with pytest.raises(ConfigError, match=r"set training\.evidence to false"):
        pipeline.train(record_of(FARM[:240]), settings_of("gru", training__evidence=True))
