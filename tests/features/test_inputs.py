import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.verification.weather import small, weather
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.cases import Cases
from weatherbp.features.history import values_at
from weatherbp.features.spec import interpolate, plan, plan_pooled


def table(days, hours=1, **options):
    return weather(days, hours, **options).set_index("time")


def windy(days):
    rng, base = np.random.default_rng(1), table(days)
    return base.assign(
        wind_speed_ms=rng.gamma(2, size=len(base)),
        wind_direction_deg=rng.uniform(0, 360, len(base)),
        precipitation_mm=rng.gamma(0.05, size=len(base)).round(1),
    )


def seen(data, spec, row):
    cases = Cases.at(data, np.array([0, row]), spec, np.float64)[1:]  # so that all of the data is in its history
    parts = [cases.inputs, cases.baseline(spec.leads), *([cases.bases] if spec.normalised else [])]
    return np.concatenate([part.ravel() for part in parts])


WINDY = windy(45).mask(np.random.default_rng(2).random((45 * 24, 6)) < 0.1)
SPEC = plan(WINDY, 3600, small())
SPECS = [SPEC, plan_pooled(3600, small()), plan(WINDY, 3600, small(features__anomalies=False))]


@given(st.integers(0, len(WINDY) - 2), st.sampled_from(SPECS))
def test_inputs_and_baseline_depend_only_on_the_rows_within_memory(row, spec):
    start = max(row + 1 - spec.memory, 0)
    np.testing.assert_allclose(
        seen(WINDY[start : row + 1], spec, row - start), seen(WINDY, spec, row), rtol=1e-5, atol=1e-5
    )


def test_the_baseline_continues_a_steady_daily_cycle():
    data = table(40)
    data["temperature_c"] = 10 + 5 * np.sin(np.arange(len(data)) * np.pi / 12)
    cases = Cases.at(data, np.array([800]), SPEC)
    np.testing.assert_allclose(cases.baseline(SPEC.leads)[0, :, 0], data.temperature_c[801:873], atol=0.1)


def test_pooled_inputs_do_not_depend_on_the_height_of_the_station():
    data, spec = table(40), SPECS[1]
    low, high = (Cases.at(one, np.array([900]), spec) for one in (data, data - [0, 0, 330]))
    np.testing.assert_allclose(high.inputs, low.inputs, atol=1e-3)


@pytest.mark.parametrize(("days", "harmonics"), [(14, 0), (300, 0), (370, 2)])
def test_an_annual_cycle_needs_about_a_year(days, harmonics):
    assert plan(table(days, 6), 6 * 3600, small()).annual_harmonics == harmonics


def test_three_summers_make_no_annual_cycle():
    data = table(3 * 365, 24)
    assert (
        plan(data.where(pd.Series(data.index.month.isin([6, 7, 8]), data.index)), 86400, small()).annual_harmonics == 0
    )


@pytest.mark.parametrize(("hours", "horizon"), [(1, 72), (3, 24), (24, 7)])
def test_the_default_horizon_follows_the_step(hours, horizon):
    spec = plan(table(100, hours), hours * 3600, small())
    assert spec.horizon == spec.knots[-1] == horizon


def test_a_spec_is_refused_with_the_remedy():
    with pytest.raises(ConfigError, match="shorter horizon"):
        plan(table(20), 3600, small(horizon="100d"))
    with pytest.raises(DataError, match="under 5 days"):
        plan(table(3), 3600, small())


def test_interpolation_is_linear_between_knots_and_level_beyond():
    values = np.array([[0.0, 10.0, 40.0]])
    found = interpolate(values, np.array([1, 2, 5]), np.arange(1, 8))
    np.testing.assert_allclose(found, [[0, 10, 20, 30, 40, 40, 40]])


def test_values_beyond_the_end_are_missing():
    np.testing.assert_array_equal(values_at(np.arange(4.0), np.array([0, 2]), np.array([1, 2])), [[1, 2], [3, np.nan]])
