import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.config import load_settings
from weatherbp.features.cases import Cases
from weatherbp.features.spec import plan
from weatherbp.models.fitting import cross_fit
from weatherbp.models.methods import METHODS, Split, method_named

REFERENCES = [name for name in METHODS if method_named(name).capabilities.reference]
HOURS = np.arange(40 * 24)
CYCLE = 5 * np.sin(2 * np.pi * HOURS / 24)
WALK = CYCLE + np.random.default_rng(0).normal(0, 0.3, len(HOURS)).cumsum()


def table_of(values, step="1h", zone=None):
    times = pd.date_range("2021-03-01", periods=len(values), freq=step, tz=zone, name="time")
    return pd.DataFrame({"temperature_c": np.array(values, float)}, times)


def forecast(name, table, row, fitted=None, later=None, **changes):
    """One method's forecast of `later` from `row`, after fitting to `table` at the `fitted` rows."""
    settings = load_settings(None, {"horizon": "30h"} | changes)
    spec = plan(table, int(pd.Timedelta(table.index.freq).total_seconds()), settings)
    cases = Cases.at(table, np.arange(len(table)) if fitted is None else fitted, spec)
    method = method_named(name).fitter(cases, settings)(Split(np.arange(len(cases)), np.arange(0)))
    return method.predict(Cases.at(table if later is None else later, np.array([row]), spec), spec.leads)[0].T[0]


def test_persistence_repeats_the_last_reading_even_across_a_gap():
    values = WALK.copy()
    values[495:501] = np.nan
    np.testing.assert_allclose(forecast("persistence", table_of(values), 500), WALK[494], rtol=1e-6)


def test_yesterday_repeats_the_last_day():
    np.testing.assert_array_equal(forecast("yesterday", table_of(HOURS), 500), [*range(477, 501), *range(477, 483)])


def test_yesterday_takes_an_hour_that_is_missing_from_the_day_before():
    values = HOURS.astype(float)
    values[480:484] = np.nan  # the reading before stands in for two steps
    np.testing.assert_array_equal(forecast("yesterday", table_of(values), 500)[2:8], [479, 479, 479, 458, 459, 484])


def test_the_trend_goes_on_and_fades():
    """A rise of 2 a step adds 2 × 0.7, then 2 × 0.49 more, and in the end 2 × 0.7 / 0.3."""
    rise = forecast("trend", table_of(2.0 * HOURS), 200) - 400
    assert rise[[0, 1, -1]] == pytest.approx([1.4, 2.38, 14 / 3], abs=1e-3)


def test_a_change_across_a_long_gap_is_no_trend():
    values = 2.0 * HOURS
    values[150:200] = np.nan
    np.testing.assert_array_equal(forecast("trend", table_of(values), 200), 400)


def test_climatology_finds_the_daily_cycle_whatever_the_present():
    noisy = 10 + CYCLE + np.random.default_rng(0).normal(size=len(HOURS))
    noisy[500] += 8
    np.testing.assert_allclose(forecast("climatology", table_of(noisy), 500), 10 + CYCLE[501:531], atol=0.3)


def test_climatology_finds_the_seasons():
    year = 12 - 15 * np.cos(2 * np.pi * np.arange(800) / 365.2425)
    found = forecast("climatology", table_of(year, "1D"), 500, horizon="7d")
    np.testing.assert_allclose(found, year[501:508], atol=0.2)


def test_linear_regression_continues_a_linear_recurrence():
    wave = 10 + 6 * np.sin(2 * np.pi * HOURS / 37)  # out of step with the day, so the calendar cannot tell it
    found = forecast("linear", table_of(wave), 900, np.arange(100, 860))
    np.testing.assert_allclose(found[:3], wave[901:904], atol=0.3)


def analog_forecaster(table, members=4):
    settings = load_settings(None, {"method": "analog", "horizon": "6h", "network.members": members})
    return cross_fit(table, plan(table, 3600, settings), settings).forecaster


def analog_dates(forecaster, table, row):
    (sentence,) = forecaster.method.explain(forecaster.members, table.iloc[: row + 1], forecaster.spec)
    return re.findall(r"\d{4}-\d\d-\d\d", sentence)


def test_the_analog_forecast_is_the_mean_of_what_followed_the_dates_that_it_names():
    table, row = table_of(WALK), 38 * 24 + 9
    forecaster = analog_forecaster(table.iloc[: 36 * 24], members=1)
    dates = analog_dates(forecaster, table, row)
    course = np.mean([table.loc[f"{date} 09:00" : f"{date} 15:00", "temperature_c"] for date in dates], axis=0)
    expected = course[1:] + (WALK[row] - course[0]) * np.exp(-np.arange(1, 7) / 36)
    assert len(dates) == 5  # the square root of the 27 days that its one member keeps
    np.testing.assert_allclose(
        forecaster.forecast(forecaster.cases(table, np.array([row]))).median[0, :, 0], expected, atol=1e-4
    )


def test_the_analog_never_takes_the_period_that_it_forecasts():
    changed = WALK.copy()
    changed[501:531] += 50
    assert np.abs(forecast("analog", table_of(changed), 500) - WALK[500]).max() < 15


@pytest.mark.parametrize("anomalies", [True, False])
def test_an_hour_with_no_analog_falls_back_on_the_recent_days(anomalies):
    found = forecast("analog", table_of(100 + CYCLE), 901, np.arange(0, 800, 24), **{"features.anomalies": anomalies})
    np.testing.assert_allclose(found, 100 + CYCLE[902:932], atol=0.3)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_the_analog_names_the_date_that_today_repeats(zone):
    values = WALK.copy()
    values[7 * 24 : 8 * 24] += np.linspace(0, 30, 24)
    values[-72:] = values[5 * 24 : 8 * 24]  # 6 to 8 March, before the clocks change
    table = table_of(values, zone=zone)
    past = table.iloc[:-72]
    dates = analog_dates(analog_forecaster(past), table, len(table) - 12)
    assert dates[0] == "2021-03-08"
    assert len(set(dates)) == len(dates) > 3
    assert max(dates) <= f"{past.index[-1]:%Y-%m-%d}"


@given(st.sampled_from(REFERENCES), st.integers(700, 950))
def test_no_reference_sees_a_later_row(name, row):
    table, fitted, changed = table_of(WALK), np.arange(600), WALK.copy()
    changed[row + 1 :] = -40
    np.testing.assert_array_equal(
        forecast(name, table, row, fitted), forecast(name, table, row, fitted, table_of(changed))
    )
