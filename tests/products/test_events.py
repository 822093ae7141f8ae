"""Combined and lasting events, a day's rain and wind, and the condition, from forecasts made by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.made_forecasts import flat, joint, made, record_of, with_rain
from weatherbp.config import load_settings
from weatherbp.errors import ConfigError
from weatherbp.events import limits
from weatherbp.products import thresholds
from weatherbp.products.comfort import feels_like
from weatherbp.products.condition import condition, daylight
from weatherbp.products.days import daily_frame
from weatherbp.variables import HUMIDITY, TEMPERATURE, WIND_SPEED

CALM_AND_MILD = {"when": [{"variable": "wind", "below": 4}, {"below": 28}]}


def settings_with(keys, **changes):
    return load_settings(overrides={"events": [{"name": "mine", **keys}], **changes})


def daily(forecast, record, keys=None, **changes):
    settings = settings_with(keys, **changes) if keys else load_settings(overrides=changes)
    return daily_frame(forecast, record, settings).set_index("date")


def outcomes(record, keys):
    dates = np.unique(record.table.index.tz_localize(None).to_numpy().astype("M8[D]"))
    return thresholds.outcomes(settings_with(keys).events[0], dates, record).tolist()


@pytest.mark.parametrize(("opposed", "chance"), [((), 0.5), ((WIND_SPEED,), 0)])
def test_a_combined_event_follows_the_dependence_of_the_errors(opposed, chance):
    """Each limit alone is met in half the scenarios, so independent errors would give 0.25."""
    record = record_of(temperature_c=[20.0] * 24, wind_speed_ms=[9.0] * 24)
    forecast = joint(record, {TEMPERATURE: 28.0, WIND_SPEED: 4.0}, opposed=opposed)
    assert daily(forecast, record, CALM_AND_MILD).mine_probability.iloc[1] == pytest.approx(chance, abs=0.006)


@pytest.mark.parametrize(
    ("lasting", "chance", "start"), [("2h", 1, 7), ("150min", 1, 12), ("3h", 1, 12), ("4h", 0, None)]
)
def test_a_spell_must_be_unbroken_and_inside_its_window(lasting, chance, start):
    record = flat(24)
    median = np.full(72, 20.0)
    median[[1, 2, 3, 4, 7, 8, 12, 13, 14, 17, 18, 19, 20]] = 0  # These are the hours of the next day.
    keys = {"below": 10, "lasting": lasting, "start": "06:00", "end": "18:00"}
    day = daily(made(record, median=median, width=0.1), record, keys).loc["2024-01-02"]
    assert day.mine_probability == chance
    assert pd.isna(day.mine_start) if start is None else day.mine_start.hour == start


def test_a_spell_joins_what_was_observed_to_what_is_forecast_and_may_pass_midnight():
    record = record_of(humidity_pct=[50.0] * 21 + [95.0] * 3)
    median = np.where(np.arange(72) < 3, 95.0, 50.0)
    found = daily(
        made(record, median=median, width=0.1), record, {"variable": "humidity", "above": 90, "lasting": "6h"}
    )
    assert found.mine_probability.tolist() == [0, 1, 0, 0]
    assert found.mine_start["2024-01-02"].isoformat() == "2024-01-01T21:00:00+01:00"


def test_the_start_is_when_most_scenarios_first_cross():
    record = flat(24)
    median = np.full(72, 10.0)
    median[:6] = 10, 10, 3, -1, -2, -3
    day = daily(made(record, median=median), record, {"below": 2}).loc["2024-01-02"]
    assert (day.mine_probability, day.mine_start.hour) == (1, 3)


def test_no_rain_is_judged_in_the_same_scenarios_as_the_rest():
    record = record_of(temperature_c=[5.0] * 24, precipitation_mm=[0.0] * 24)
    forecast = with_rain(made(record, median=10.0), day_chance=0.3, step_chance=0.3, amount=1.0)
    dry = {"variable": "rain", "below": "0.2 mm"}
    for side, chance in (("above", 0.2), ("below", 0.5)):
        assert daily(forecast, record, {side: 10, "when": [dry]}).mine_probability.iloc[1] == pytest.approx(chance)


def test_feels_like_takes_the_wind_of_its_scenario():
    record = record_of(temperature_c=[5.0] * 24, wind_speed_ms=[0.0] * 24)
    for wind, chance in ((0.0, 0), (8.0, 1)):
        forecast = joint(record, {TEMPERATURE: 0.0, WIND_SPEED: wind}, width=0.05)
        assert daily(forecast, record, {"variable": "feels_like", "below": -4}).mine_probability.iloc[1] == chance


@given(
    st.integers(0, 1000), st.integers(0, 60), st.sampled_from(["1h", "3h", "5h"]), st.sampled_from(["00:00", "20:00"])
)
def test_a_perfect_forecast_gives_the_outcome(seed, row, lasting, start):
    values = np.random.default_rng(seed).choice([0.0, 10.0], (2, 168), p=[0.25, 0.75])
    record = record_of(temperature_c=values[0], humidity_pct=50 + values[1])
    ahead = record.table.iloc[row + 1 : row + 73]
    forecast = joint(record, {column: ahead[column].to_numpy() for column in ahead}, width=0.01, rows=[row])
    keys = {"above": 5, "when": [{"variable": "humidity", "above": 55}], "lasting": lasting, "start": start}
    found = daily(forecast, record, keys | {"end": "00:00" if start == "00:00" else "08:00"})
    event = settings_with(keys | {"end": "00:00" if start == "00:00" else "08:00"}).events[0]
    happened = thresholds.outcomes(event, found.index.to_numpy().astype("M8[D]"), record)
    known = ~np.isnan(happened)
    assert known.sum() >= 2
    assert found.mine_probability[known].tolist() == happened[known].tolist()


@given(st.integers(0, 70), st.floats(-20, 20))
def test_later_rows_change_no_event_and_no_amount(row, shift):
    values = np.random.default_rng(0).normal(size=(2, 72))
    record = record_of(temperature_c=values[0], wind_speed_ms=4 + values[1], precipitation_mm=values[0].clip(0))
    changed = record.table.copy()
    changed.iloc[row + 1 :] += shift
    forecast = joint(record, {TEMPERATURE: 0.0, WIND_SPEED: 4.0}, rows=[row])
    forecast = with_rain(forecast, day_chance=0.4, step_chance=0.1, amount=0.1)
    keys = CALM_AND_MILD | {"lasting": "3h"}
    pd.testing.assert_frame_equal(daily(forecast, record, keys), daily(forecast, replace(record, table=changed), keys))


def test_an_outcome_is_unknown_where_a_missing_reading_would_decide_it():
    day = [50.0] * 10 + [95.0, 95.0, 95.0] + [50.0] * 11
    humidity = np.array(day * 4)
    humidity[[24 + 11, 48 + 3]] = np.nan
    humidity[72 + 11] = 50
    found = outcomes(record_of(humidity_pct=humidity), {"variable": "humidity", "above": 90, "lasting": "3h"})
    assert found == pytest.approx([1, np.nan, 1, 0], nan_ok=True)


def test_daily_rows_give_spells_of_days():
    record = record_of(step="1D", zone=None, temperature_max_c=[20.0, 31.0, 32.0])
    forecast = made(record, median=[30.0, 20.0], leads=2)
    found = daily(forecast, record, {"above": 30, "lasting": "3d"})
    # The sensor reads whole degrees, so the third day needs 30.5 °C.
    assert found.mine_probability.tolist() == pytest.approx([0.25, 0], abs=0.01)
    assert found.mine_start.iloc[0] == pd.Timestamp("2024-01-02")
    (caveat,) = thresholds.left_out(forecast, settings_with({"above": 30, "lasting": "3h"}))
    assert "several readings a day" in caveat.notice


def test_an_own_column_of_tiny_values_has_events():
    record = record_of(flux=np.linspace(1e-7, 2e-7, 24))
    found = daily(made(record, median=2e-7, width=1e-8), record, {"variable": "flux", "above": 2.1e-7})
    assert found.mine_probability.iloc[1] == pytest.approx(0.1, abs=0.006)


def test_a_days_rain_counts_what_has_fallen():
    """At noon 4 mm have fallen. The rest is wet with a chance of 0.5, and then 0.2 mm plus an exponential 4.6 mm."""
    record = record_of(temperature_c=[5.0] * 13, precipitation_mm=[9.0] + [0.0] * 11 + [4.0])
    forecast = with_rain(made(record), day_chance=0.5, step_chance=0.1, amount=0.2)
    today = daily(forecast, record).iloc[0]
    assert today.filter(like="precipitation").tolist() == pytest.approx([6.4, 4, 4.2 + 4.6 * np.log(5)])
    assert today.heavy_rain_probability == pytest.approx(0.5 * np.exp(-5.8 / 4.6))
    assert daily(forecast, record, heavy_rain_at_least="0.15 in").heavy_rain_probability.iloc[0] == 1


def test_the_strongest_wind_counts_what_was_observed_and_the_direction_wraps_round():
    record = record_of(wind_speed_ms=[3.0] * 6 + [15.0] + [3.0] * 6)
    forecast = replace(made(record), direction=np.tile([350.0, 20.0], (1, 36)))
    found = daily(forecast, record)
    assert found.wind_speed_max_ms.tolist() == pytest.approx([15, 5, 5], abs=0.01)
    assert found.wind_direction_deg.iloc[1] == pytest.approx(5)


def test_a_day_is_complete_without_readings_of_what_the_guidance_gives_alone():
    record = flat(13)
    forecast = with_rain(made(record), day_chance=0.5, step_chance=0.1, amount=0.2)
    assert not daily(forecast, record).complete.iloc[0]
    assert daily(replace(forecast, from_guidance=("precipitation_mm",)), record).complete.all()


@pytest.mark.parametrize(
    ("variable", "written", "metric"),
    [
        ("wind", "10 mph", 4.4704),
        ("gust", "36km/h", 10),
        ("wind_speed_ms", "4 m/s", 4),
        ("rain", ".1 in", 2.54),
        ("pressure", "30 inHg", 1015.917),
        ("humidity", "90%", 90),
        ("feels like", "104 °F", 40),
        ("soil_temperature", "50F", 10),
        ("solar_radiation", "200 W/m²", 200),
        ("CO2 (ppm)", "1e3", 1000),
    ],
)
@pytest.mark.parametrize("units", ["metric", "imperial"])
def test_a_threshold_may_have_any_unit_of_its_variable(variable, written, metric, units):
    settings = settings_with({"when": [{"variable": variable, "above": written}]}, units=units)
    assert [limit.value for limit in limits(settings.events[0])] == pytest.approx([metric])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variable": "wind", "below": 10}, "looks like mph.*write 10mph or 10m/s"),
        ({"variable": "pressure", "below": 29.5}, "looks like inHg"),
        ({"variable": "wind", "below": "4 mm"}, "in one of m/s, km/h, mph, kt"),
        ({"variable": "level", "below": "4 cm"}, "a number with no unit"),
        ({"variable": "wind_direction", "below": 90}, "cannot be the wind direction"),
        ({"below": 2, "above": 8}, "less than `below`"),
        ({"when": [{"variable": "wind"}]}, "`below` or `above`"),
        ({"variable": "wind", "when": [{"below": 2}]}, "`below` or `above`"),
        ({"when": [{"belwo": 2}]}, "nearest valid one is 'below'"),
        ({"below": 2, "lasting": 3}, "such as 30min"),
        ({"below": 2, "lasting": "4h", "start": "23:00", "end": "02:00"}, "at most 3h"),
    ],
)
def test_a_doubtful_event_is_refused(keys, message):
    with pytest.raises(ConfigError, match=message):
        settings_with(keys, units="imperial")


def test_a_misspelt_variable_is_refused_and_an_absent_one_left_out():
    forecast = made(flat(24))
    with pytest.raises(ConfigError, match="nearest valid one is 'temperature'"):
        thresholds.left_out(forecast, settings_with({"variable": "temprature", "below": 2}))
    assert "a forecast of wind speed" in thresholds.left_out(forecast, settings_with(CALM_AND_MILD))[0].notice


@pytest.mark.parametrize(
    ("fahrenheit", "mph", "felt"), [(40, 10, 34), (30, 20, 17), (0, 15, -19), (-20, 30, -53), (30, 0, 30)]
)
def test_feels_like_follows_the_wind_chill_chart(fahrenheit, mph, felt):
    """From the chart of the US National Weather Service. Calm air feels as it is."""
    found = feels_like(np.array([(fahrenheit - 32) / 1.8]), None, np.array([mph * 0.44704]))
    assert found[0] * 1.8 + 32 == pytest.approx(felt, abs=0.6)


def test_feels_like_has_no_jump_where_wind_chill_ends():
    air = np.arange(-5, 20, 0.01)
    assert np.abs(np.diff(feels_like(air, np.full(len(air), 50), np.full(len(air), 10)))).max() < 0.03


@pytest.mark.parametrize(
    ("weather", "wet", "light", "name"),
    [
        ({"cloud_cover_pct": 10}, 0.1, 1, "sunny"),
        ({"cloud_cover_pct": 10}, 0.1, 0, "clear-night"),
        ({"cloud_cover_pct": 10}, 0.1, np.nan, None),
        ({"cloud_cover_pct": 50}, np.nan, np.nan, "partlycloudy"),
        ({"cloud_cover_pct": 90, WIND_SPEED: 12}, 0.1, 1, "windy-variant"),
        ({"cloud_cover_pct": 90, WIND_SPEED: 1, HUMIDITY: 99}, 0.1, 1, "fog"),
        ({WIND_SPEED: 1, HUMIDITY: 99, TEMPERATURE: 20}, 0.1, 1, None),
        ({TEMPERATURE: -2}, 0.6, 1, "snowy"),
        ({TEMPERATURE: 1}, 0.6, 1, "snowy-rainy"),
        ({}, 0.6, 1, "rainy"),
    ],
)
def test_the_condition_says_only_what_is_known(weather, wet, light, name):
    (found,) = condition(weather, wet > 0.5, False, light)
    assert pd.isna(found) if name is None else found == name


def test_daylight_follows_the_place():
    """At midsummer the sun is up in Berlin from 04:43 to 21:33, and never sets in Tromsø."""
    hours = pd.date_range("2024-06-21", periods=24, freq="h", tz="Europe/Berlin")

    def light(**place):
        return daylight(hours, load_settings(overrides=place), local_clock=True)

    assert np.flatnonzero(light(latitude=52.5, longitude=13.4)).tolist() == list(range(5, 22))
    assert light(latitude=69.6, longitude=19).all()
    assert light()[[0, 6, 12]] == pytest.approx([0, np.nan, 1], nan_ok=True)
