"""Wind, rain and users' own columns, from a record to the distributions in a `Forecast`."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.models.stored_cases import ZONE, airport
from tests.verification.weather import small, weather
from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.features.history import values_at
from weatherbp.models.forecast import RainShape
from weatherbp.stations import Origin, Record
from weatherbp.variables import RAIN, WIND_DIRECTION, WIND_GUST, WIND_SPEED

LATER = np.arange(6600, 8600, 7)


def record_of(table, step=3600):
    return Record(table, Origin(step), reported=np.ones(len(table), bool))


@cache
def new_york():
    table = airport("JFK", timezone=ZONE).copy()
    table[WIND_GUST] = table[WIND_SPEED] + 0.2
    record = record_of(table)
    return record, pipeline.forecast(pipeline.train(record.head(6500), small()).model, record, LATER)


def test_speeds_are_never_negative_and_a_gust_never_below_the_speed():
    _, forecast = new_york()
    speed, gust = (forecast.variables.index(column) for column in (WIND_SPEED, WIND_GUST))
    for level in (0.001, 0.1, 0.5, 0.9):
        quantile = forecast.quantile(level)
        assert (quantile[..., gust] >= quantile[..., speed]).all() and quantile[..., speed].min() >= 0
    assert (forecast.scenarios(WIND_GUST) >= forecast.scenarios(WIND_SPEED)).all()


def test_scenarios_of_rain_agree_with_its_chance_and_amount_and_are_humid():
    _, forecast = new_york()
    rain, humidity = forecast.scenarios(RAIN), forecast.scenarios("humidity_pct")
    np.testing.assert_allclose((rain > 0).mean(1), forecast.rain_step_chance, atol=0.006)
    assert rain.mean() == pytest.approx(forecast.rain_amount.mean(), rel=0.2)
    assert humidity[rain > 0].mean() > humidity[rain == 0].mean() + 10
    assert (forecast.rain >= forecast.rain_step_chance).all()


def test_forecasting_wind_and_rain_does_not_change_the_temperature():
    record, _ = new_york()
    inputs = ["temperature", "humidity", "pressure", "wind", "rain"]
    medians = [
        pipeline.forecast(pipeline.train(record.head(2000), small(targets=targets, inputs=inputs)).model, record, LATER)
        for targets in (inputs, inputs[:3])
    ]
    np.testing.assert_allclose(medians[0].median[..., :3], medians[1].median, atol=1e-6)
    assert medians[1].direction is None and medians[1].rain is None


def test_a_northerly_wind_is_not_forecast_as_southerly():
    table = weather(60).set_index("time")
    table[WIND_DIRECTION] = np.random.default_rng(0).normal(0, 20, len(table)) % 360
    record = record_of(table)
    forecast = pipeline.forecast(pipeline.train(record, small()).model, record, np.arange(100, 1400, 50))
    assert np.cos(np.deg2rad(forecast.direction)).min() > 0.9


def test_tomorrows_chance_of_rain_is_not_washed_out_by_the_week():
    """A Markov chain: 70% after a wet day, and 15% after a dry one. Rain is the record's only variable."""
    rng = np.random.default_rng(0)
    wet = [False]
    for draw in rng.random(3999):
        wet.append(draw < (0.7 if wet[-1] else 0.15))
    amounts = np.array(wet) * (0.2 + rng.exponential(5, 4000))
    record = record_of(pd.DataFrame({RAIN: amounts}, pd.date_range("2000", periods=4000)), 86400)
    rows = np.arange(3000, 3990)
    forecast = pipeline.forecast(pipeline.train(record.head(3000), small()).model, record, rows)
    happened = values_at(amounts, rows, forecast.leads) > 0
    ideal = np.square(np.where(amounts[rows] > 0, 0.7, 0.15) - happened[:, 0]).mean()
    assert np.square(forecast.rain - happened)[:, 0].mean() < 1.08 * ideal
    assert forecast.rain[:, -1].std() < 0.05


def test_an_optional_sensor_is_an_input_only_where_it_helps():
    table = weather(200).set_index("time")
    table["solar_radiation_wm2"] = 400 + 50 * table.temperature_c.diff(3).shift(-3).fillna(0)
    table["leaf_wetness_pct"] = np.random.default_rng(0).uniform(0, 100, len(table))
    spec = pipeline.train(record_of(table), small()).model.forecaster.spec
    assert list(spec.covariates) == ["solar_radiation_wm2"]
    assert spec.variables[3:] == ["solar_radiation_wm2", "leaf_wetness_pct"]


def test_an_own_column_of_small_numbers_gets_a_band_of_its_own_size():
    table = weather(100).set_index("time")
    record = record_of(table.assign(Moisture=table.pressure_hpa / 4000))
    forecast = pipeline.forecast(
        pipeline.train(record.head(1800), small(targets=["Moisture"])).model, record, LATER[:80] - 4800
    )
    observed = values_at(record.table[["Moisture"]].to_numpy(), forecast.rows, forecast.leads)
    assert 0.6 < ((forecast.quantile(0.1) <= observed) & (observed <= forecast.quantile(0.9))).mean() < 0.95


def test_a_target_that_the_data_lacks_is_refused_with_those_it_has():
    with pytest.raises(DataError, match=r"names wind_speed.*enough of temperature, humidity, pressure"):
        pipeline.train(record_of(weather(30).set_index("time")), small(targets=["wind"]))


@given(st.floats(0.05, 1), st.floats(0.5, 30), st.floats(0.5, 1.2))
def test_quantiles_of_rain_have_the_expected_amount_and_undo_the_exceedance(chance, amount, shape):
    rain = RainShape(0.2, shape, shape, np.empty(0))
    levels = (np.arange(200_000) + 0.5) / 200_000
    quantiles = rain.quantile(np.array(chance), np.array(amount), levels, shape)
    assert quantiles.mean() == pytest.approx(amount, rel=0.02)
    wet = quantiles > 0
    np.testing.assert_allclose(
        rain.exceedance(np.array(chance), np.array(amount), quantiles[wet], shape), 1 - levels[wet], atol=1e-6
    )
