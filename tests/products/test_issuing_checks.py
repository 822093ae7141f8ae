from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weatherbp
from tests import backyard
from tests.backyard import fit, set_clock, weather
from weatherbp import pipeline
from weatherbp.errors import ConfigError, DataError, RetryError, UsageError
from weatherbp.models.storage import load_model
from weatherbp.products import issuing
from weatherbp.products.issuing import issue
from weatherbp.reports.outputs import forecast_frame, frames

HOUR = pd.Timedelta(hours=1)
END = weather().index[-1]


def issued(table, model=None, changes=(), **when):
    model = model or backyard.model()
    settings = model.settings_with(dict(changes))
    return issue(model, pipeline.gather(table, settings, model), settings, **when)


def codes(found):
    return [caveat.code for caveat in found.caveats]


def told(*args, **when):
    return " ".join(issued(*args, **when).notices)


@pytest.fixture(autouse=True)
def _now(monkeypatch):
    set_clock(monkeypatch, END + HOUR)


@given(st.integers(-50, 60), st.integers(0, 99), st.integers(1, 30), st.sets(st.integers(1, 70), max_size=20))
def test_hindcast_times_are_the_requested_ones_that_have_an_observation(first, span, every, gaps):
    table = weather(3)
    start = table.index[0] + first * HOUR
    table = table.drop(table.index[list(gaps)])
    wanted = table.index.intersection(pd.date_range(start, start + span * HOUR, freq=every * HOUR))
    when = {"start": start, "end": start + span * HOUR, "every": f"{every}h"}
    if wanted.empty:
        with pytest.raises(DataError, match="no observation"):
            issued(table, **when)
    else:
        assert issued(table, **when).forecast.issued.tolist() == wanted.tolist()


def test_a_hindcast_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(issuing, "MAX_ROWS", 1000)
    with pytest.raises(UsageError, match="1,728 rows, and the limit is 1,000"):
        issued(weather(), start="2023-10-24", every="1h")


def test_a_fresh_forecast_has_no_notices():
    found = issued(weather())
    assert (found.age, found.current, found.stale, found.caveats, found.notices) == (HOUR, True, False, (), ())


def test_old_data_leads_the_notices():
    found = issued(weather()[:-4])
    assert (found.age, found.current, found.stale) == (5 * HOUR, False, True)
    assert found.notices[0].startswith("Old data: the latest usable reading is from 2023-10-24T19:00:00+02:00, 5 hours")


def test_a_replay_is_neither_old_nor_current_and_ends_at_its_issue_time():
    found = issued(weather(), changes={"max_age": "1h"}, at="2023-10-20")
    assert (found.live, found.current, found.stale) == (False, False, False)
    assert found.record.table.index[-1] == found.forecast.issued[0]


def test_without_a_zone_data_is_never_called_current():
    table, builtin = weather(zone=None), load_model("builtin")
    recent, old = issued(table, builtin), issued(table[:-24], builtin)
    assert (recent.current, recent.stale, old.current, old.stale) == (False, False, False, True)
    with pytest.raises(ConfigError, match=r"max_age needs the zone.*set timezone"):
        issued(table, builtin, {"max_age": "6h"})
    assert issued(table, builtin, {"max_age": "6h", "timezone": backyard.ZONE}).current


def test_a_daily_row_is_aged_from_the_end_of_its_day():
    table = weather(120, "2023-06-27", "UTC").resample("D").mean()[:-1]  # the clock is at 22:00 UTC the day after
    assert issued(table, fit(table), {"max_age": "1d"}).age == 22 * HOUR


@pytest.mark.parametrize("value", [np.nan, 55.5])
def test_a_dead_or_stuck_sensor_is_left_out(value):
    table = weather()
    table.iloc[-48:, 1] = value
    found = issued(table, changes={"max_age": "6h"})
    assert (codes(found), found.current) == (["silent:humidity"], True)
    assert found.forecast.variables == ["temperature_c", "pressure_hpa"]
    assert "humidity sensor seems dead or stuck" in found.notices[0]


def test_a_sensor_that_reports_seldom_is_not_taken_for_dead():
    table = weather()
    table.iloc[np.arange(len(table)) % 6 > 0, 2] = np.nan
    assert codes(issued(table)) == []
    table.iloc[-18:, 2] = np.nan
    assert codes(issued(table)) == ["silent:pressure"]


def test_max_age_holds_for_the_thermometer_alone():
    table = weather()
    table.iloc[-8:, 0] = np.nan
    assert "temperature sensor seems dead" in told(table)
    with pytest.raises(RetryError, match=r"usable temperature .* 9 hours ago"):
        issued(table, changes={"max_age": "6h"})
    with pytest.raises(RetryError, match="no usable temperature"):
        issued(table.assign(temperature_c=np.nan), changes={"max_age": "6h"})


def test_a_logger_that_repeats_itself_gets_no_forecast():
    table = weather()
    table.iloc[-48:] = [11.3, 55.5, 1011.1]
    with pytest.raises(DataError, match="no usable temperature or humidity or pressure"):
        issued(table)
    with pytest.raises(RetryError, match="latest usable reading"):
        issued(table, changes={"max_age": "6h"})


def test_a_variable_that_the_data_lacks_is_left_out():
    found = issued(weather().drop(columns="pressure_hpa"))
    assert found.forecast.variables == ["temperature_c", "humidity_pct"]
    assert found.forecast.scenarios("humidity_pct").min() > 10
    assert "no pressure" in found.notices[0]


def test_another_station_is_refused():
    model = fit(weather(20).assign(station="0042"))
    assert issued(weather().assign(station="42"), model).current
    with pytest.raises(DataError, match=r"gives station 43, .* trained on station 0042"):
        issued(weather().assign(station="43"), model)


def test_another_kind_of_pressure_is_refused():
    station, sea = (
        weather().rename(columns={"pressure_hpa": f"{kind}_pressure_hpa"}) for kind in ("station", "sea_level")
    )
    with pytest.raises(DataError, match=r"has sea-level pressure, .* trained on station pressure"):
        issued(sea, fit(station[:400]))


def test_another_step_is_refused():
    with pytest.raises(DataError, match="step of 3h, and the model has a step of 1h"):
        issued(weather()[::3])


def test_other_units_are_refused_until_they_are_confirmed():
    table = weather()
    table["temperature_f"] = table.pop("temperature_c") * 1.8 + 32
    with pytest.raises(DataError, match=r"temperature in °F.*read\.units\.temperature=f"):
        issued(table)
    confirmed = issued(table, changes={"read.units.temperature": "f"})
    assert confirmed.forecast.median == pytest.approx(issued(weather()).forecast.median, abs=1e-3)


def test_a_cool_week_in_fahrenheit_does_not_pass_for_a_heatwave():
    table = (weather() - [11, 0, 0]).rename(columns={"temperature_c": "temperature"})
    model = fit(table[:600])
    with pytest.raises(DataError, match="suits the season only as °F"):
        issued(table.assign(temperature=table.temperature * 1.8 + 32), model)


def test_a_heatwave_and_a_deep_storm_get_a_forecast_and_a_notice():
    table = weather()
    table.iloc[-120:, 0] += np.minimum(np.arange(120), 20)
    table.iloc[-24:, 2] -= 3 * np.arange(24)
    notices = told(table)
    assert "temperature has reached" in notices
    assert "pressure has reached" in notices
    assert "inHg" in told(table, changes={"units": "imperial"})


def test_thin_history_is_noted():
    assert "only 6 hours of readings" in told(weather()[-6:])


@cache
def scored(step="1h"):
    """Readings, and a model of all but their last 40 days that knows its held-out errors."""
    table = weather(440, "2022-08-11", "UTC").resample(step).mean().tz_convert(backyard.ZONE)
    past = table[: table.index[-1] - 40 * 24 * HOUR]
    return table, weatherbp.train(past, method="linear", jobs=1)


def shifted(table, change, days=20):
    table = table.copy()
    table.loc[table.index[-1] - days * 24 * HOUR :] += change
    return table


def test_a_model_keeps_its_own_station():
    table, model = scored()
    assert codes(issued(table, model, start=table.index[-900], every="25h")) == []


@pytest.mark.parametrize("change", [[15, 0, 0], [0, -35, 0], [0, 0, 30], [0, 0, -100]])
def test_the_built_in_model_takes_over_after_a_move_or_a_reset(change):
    table, model = scored()
    table = shifted(table, change)
    found = issued(table, model)
    assert "builtin" in codes(found)
    assert found.forecast.median == pytest.approx(issued(table, load_model("builtin")).forecast.median)


@pytest.mark.parametrize("daily", [False, True])
def test_a_hindcast_steps_back_just_where_a_replay_does(daily, monkeypatch):
    table, model = scored()
    table = shifted(table, [0, 0, 30])
    monkeypatch.setattr(frames, "ROWS_PER_PART", 2 * 72)
    found = issued(table, model, {"quantiles": [0.05, 0.7]}, start=table.index[-700], every="97h")
    hindcast = pd.concat(frames.forecast_parts(found, daily))
    assert 0 < len(found.fallback) < len(found.forecast)
    for time, rows in hindcast.groupby("issued"):
        replay = issued(table, model, {"quantiles": [0.05, 0.7]}, at=time)
        numbers = forecast_frame(replay, daily=daily).select_dtypes("number")
        assert rows[numbers.columns].to_numpy() == pytest.approx(numbers.to_numpy(), abs=0.011)
        assert (rows.caveats == "builtin").all() == ("builtin" in codes(replay))


@pytest.mark.parametrize("step", ["2h", "4h"])
def test_other_data_is_refused_where_the_built_in_model_cannot_serve(step):
    table, model = scored(step)
    assert "builtin" not in codes(issued(table, model))
    with pytest.raises(DataError, match=r"errors for the pressure .* another station's"):
        issued(shifted(table, [0, 0, 40], days=38), model)


def test_a_hindcast_that_steps_back_keeps_what_the_built_in_model_lacks():
    table = scored()[0].assign(precipitation_mm=lambda rows: (rows.humidity_pct > 75) * 0.4)
    model = weatherbp.train(table[:-960], method="linear", jobs=1)
    frame = forecast_frame(issued(shifted(table, [0, 0, 30, 0]), model, start=table.index[-30], every="25h"))
    assert (frame.caveats == "builtin").all()
    assert frame.rain_24h_probability.between(0, 1).all()


def test_a_foehn_is_not_taken_for_another_station():
    table, model = scored()
    assert "builtin" not in codes(issued(shifted(table, [20, 0, 0], days=1.25), model, {"read.checks": False}))


def test_a_hindcast_keeps_a_dead_sensors_columns_and_marks_its_rows():
    table = weather()
    table.iloc[-48:, 1] = np.nan
    frame = forecast_frame(issued(table, start=table.index[-73], every="24h"))
    assert frame.humidity_pct.notna().all()
    assert (frame.caveats[::72] == "silent:humidity").tolist() == [False, False, True, True]
