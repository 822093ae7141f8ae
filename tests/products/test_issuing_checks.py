import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import backyard
from tests.backyard import fit, set_clock, weather
from weatherbp import pipeline
from weatherbp.errors import ConfigError, DataError, RetryError, UsageError
from weatherbp.models.storage import load_model
from weatherbp.products import issuing
from weatherbp.products.issuing import issue

HOUR = pd.Timedelta(hours=1)
END = weather().index[-1]


def issued(table, model=None, changes=(), **when):
    model = model or backyard.model()
    settings = model.settings_with(dict(changes))
    return issue(model, pipeline.gather(table, settings, model), settings, **when)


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
    assert (found.age, found.current, found.stale, found.silent, found.notices) == (HOUR, True, False, {}, ())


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
def test_a_dead_or_stuck_sensor_is_noticed(value):
    table = weather()
    table.iloc[-48:, 1] = value
    found = issued(table, changes={"max_age": "6h"})
    assert (list(found.silent), found.current) == (["humidity_pct"], True)
    assert "humidity sensor seems dead or stuck" in found.notices[0]


def test_a_sensor_that_reports_seldom_is_not_taken_for_dead():
    table = weather()
    table.iloc[np.arange(len(table)) % 6 > 0, 2] = np.nan
    assert issued(table).silent == {}
    table.iloc[-18:, 2] = np.nan
    assert list(issued(table).silent) == ["pressure_hpa"]


def test_max_age_holds_for_the_thermometer_alone():
    table = weather()
    table.iloc[-8:, 0] = np.nan
    assert "temperature sensor seems dead" in told(table)
    with pytest.raises(RetryError, match=r"usable temperature .* 9 hours ago"):
        issued(table, changes={"max_age": "6h"})
    with pytest.raises(RetryError, match="no usable temperature"):
        issued(table.assign(temperature_c=np.nan), changes={"max_age": "6h"})


def test_a_logger_that_repeats_itself_grows_old():
    table = weather()
    table.iloc[-48:] = [11.3, 55.5, 1011.1]
    assert issued(table).stale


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
    with pytest.raises(DataError, match="another kind of pressure or from another altitude"):
        issued(weather() - [0, 0, 100])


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
