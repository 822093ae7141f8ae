"""Days and events, from forecasts made by hand so that the right answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.made_forecasts import flat, made, record_of
from weatherbp.config import load_settings
from weatherbp.products import days, outlook, thresholds
from weatherbp.products.comfort import feels_like
from weatherbp.products.windows import Windows
from weatherbp.stations import read_record


def daily(forecast, record, **changes):
    return days.daily_frame(forecast, record, load_settings(overrides=changes)).set_index("date")


def clock_times(window, record):
    return [f"{time:%d %H}" for time in record.table.index[window.first[0] : window.stop[0]]]


@pytest.mark.parametrize(
    ("date", "zone", "steps"),
    [
        ("2024-03-31", "Europe/Berlin", 23),
        ("2024-10-27", "Europe/Berlin", 25),
        ("2024-09-08", "America/Santiago", 23),  # which skips midnight
        ("2024-11-03", "America/Havana", 25),  # which has it twice
        ("2024-03-31", "Asia/Kolkata", 24),
        ("2024-03-31", None, 24),
    ],
)
def test_a_day_is_the_local_day(date, zone, steps):
    record = flat(96, start=pd.Timestamp(date) - pd.Timedelta(days=1), zone=zone)
    window = Windows.on(np.array([date], "M8[D]"), record)
    assert record.table.index[window.first[0] : window.stop[0]].strftime("%F").tolist() == [date] * steps


@pytest.mark.parametrize(
    ("hours", "first", "last"),
    [
        (("21:00", "08:00"), "01 21", "02 08"),
        (("9:30", "12:00"), "02 10", "02 12"),
        (("22:00", "00:00"), "02 22", "02 23"),
        (("09:00", "09:00"), "01 09", "02 09"),
        (("12:10", "12:20"), "02 12", "02 13"),
    ],
)
def test_a_window_has_the_date_on_which_it_ends(hours, first, last):
    record = flat(96)
    times = clock_times(Windows.on(np.array(["2024-01-02"], "M8[D]"), record, hours), record)
    assert (times[0], times[-1]) == (first, last)


@pytest.mark.parametrize(("rows", "dates"), [(13, 3), (23, 3), (24, 4), (25, 3)])
def test_a_day_that_the_horizon_cuts_is_left_out(rows, dates):
    record = flat(rows)
    assert len(daily(made(record), record)) == dates


def test_errors_that_persist_give_the_steps_own_quantiles():
    record = flat(24)
    day = daily(made(record, median=1.0), record).loc["2024-01-02"]
    assert day.filter(like="temperature_min").tolist() == pytest.approx([1, 0, 2], abs=0.03)
    assert day.frost_probability == pytest.approx(0.1, abs=0.006)  # 0 °C is the 10% quantile


def test_errors_that_do_not_persist_make_the_minimum_colder_than_any_median():
    record = flat(24)
    day = daily(made(record, median=1.0, persistent=False), record).loc["2024-01-02"]
    assert day.frost_probability == pytest.approx(1 - 0.9**24, abs=0.05)
    assert day.temperature_min_c < 0 < 2 < day.temperature_max_c


def test_today_takes_account_of_what_was_observed():
    record = record_of(temperature_c=[5.0] * 6 + [-3.0] + [5.0] * 8)
    today = daily(made(record, median=10.0), record).iloc[0]
    assert today.filter(like="temperature_min").tolist() == [-3, -3, -3]
    assert (today.frost_probability, today.complete) == (1, True)
    assert today.temperature_max_c > 10


def test_a_day_with_an_outage_is_not_complete():
    record = record_of(temperature_c=[5.0] * 2 + [np.nan] * 6 + [5.0] * 4)
    assert daily(made(record), record).complete.tolist() == [False, True, True]


def test_a_dip_between_two_steps_counts_once_it_has_been_observed():
    table = pd.DataFrame({"temperature_c": 1.0}, pd.date_range("2024-01-01", "2024-01-02 12:00", freq="10min"))
    table["temperature_c"] += np.arange(len(table)) % 2 / 10
    table.loc["2024-01-01 23:30"], table.loc["2024-01-02 06:20"] = -0.8, -0.5
    record = read_record(table.rename_axis("time"), load_settings())
    found = daily(made(record, rows=[30, 31], median=9.0), record).loc["2024-01-02"]
    assert record.table.temperature_c.min() == 1
    assert found.temperature_min_c.tolist() == [1, -0.5]
    assert found.frost_probability.tolist() == [0, 1]


def test_coarse_steps_allow_for_the_extremes_between_them():
    hours = np.arange(0, 240, 3)
    wave = 10 + 5 * np.cos((hours - 13.5) * np.pi / 12)  # from 5 to 15, peaking midway between steps
    record = record_of(step="3h", temperature_c=wave)
    day = daily(made(record, median=wave[:24], width=0.01, leads=24), record).iloc[1]
    assert wave.max() < 14.7
    assert (day.temperature_min_c, day.temperature_max_c) == pytest.approx((5, 15), abs=0.15)


@given(st.integers(0, 70), st.floats(-20, 20))
def test_later_rows_change_nothing(row, shift):
    values = np.random.default_rng(0).normal(size=72)
    record = record_of(temperature_c=values, precipitation_mm=values.clip(0) / 20)
    changed = record.table.copy()
    changed.iloc[row + 1 :] += shift
    forecast = made(record, rows=[row], median=0.0, rain=0.3)
    pd.testing.assert_frame_equal(daily(forecast, record), daily(forecast, replace(record, table=changed)))


def test_many_issue_times_give_what_each_gives_alone(monkeypatch):
    monkeypatch.setattr(outlook, "BATCH", 150)
    record = record_of(temperature_c=np.random.default_rng(0).normal(size=200))
    forecast = made(record, rows=[3, 47, 48, 110, 199], median=0.5, persistent=False)
    alone = pd.concat([daily(forecast[i : i + 1], record) for i in range(5)])
    pd.testing.assert_frame_equal(daily(forecast, record), alone)


def test_an_event_sees_only_its_window():
    record, median = flat(13), np.full(72, 10.0)
    median[11 + 8], median[11 + 24 + 9] = 1, 1  # at 08:00 on the 2nd and at 09:00 on the 3rd
    events = [
        {"name": "cold", "below": 2, "start": "21:00", "end": "08:00"},
        {"name": "mild", "above": 9, "start": "12:00", "end": "15:00"},
    ]
    found = daily(made(record, median=median), record, events=events)
    assert found.cold_probability.tolist() == pytest.approx([0, 0.9, 0], abs=0.006)
    assert found.mild_probability.tolist() == pytest.approx([0.9] * 3, abs=0.006)


def test_rain_is_read_at_midnight_and_is_certain_once_it_has_fallen():
    chances = np.arange(1, 73) / 100
    for place, today in ((0, 0.12), (1, 1)):  # what is logged at midnight fell the day before
        record = record_of(temperature_c=[5.0] * 13, precipitation_mm=np.eye(13)[place] * 0.2)
        assert daily(made(record, rain=chances), record).rain_probability.tolist() == [today, 0.36, 0.6]


def test_daily_rows_forecast_their_own_extremes_and_no_windows():
    record = record_of(step="1D", zone=None, temperature_min_c=[3.0] * 5)
    forecast = made(record, median=[1.0, 0.0], leads=2)
    events = [{"name": "night", "below": 0, "start": "21:00"}, {"name": "cold", "below": 1}]
    found = daily(forecast, record, events=events)
    assert found.index.tolist() == ["2024-01-06", "2024-01-07"]
    assert found.filter(like="probability").to_dict("list") == {
        "frost_probability": [0.1, 0.5],
        "cold_probability": [0.5, 0.9],
    }
    assert [one.notice for one in thresholds.left_out(forecast, load_settings(overrides={"events": events}))] == [
        "The event night is left out, since it needs several readings a day."
    ]


@pytest.mark.parametrize(
    ("fahrenheit", "humidity", "felt"),
    [(80, 40, 80), (90, 70, 106), (96, 65, 121), (100, 40, 109), (86, 90, 105), (50, 90, 50)],
)
def test_feels_like_follows_the_heat_index_chart(fahrenheit, humidity, felt):
    """From the chart of the US National Weather Service. It starts at 80 °F; cool air feels as it is."""
    found = feels_like(np.array([(fahrenheit - 32) / 1.8]), np.array([humidity]))
    assert found[0] * 1.8 + 32 == pytest.approx(felt, abs=0.6)


def test_a_sensor_that_reads_whole_degrees_shows_frost_only_from_half_a_degree_below():
    """The median is 0 and the errors are logistic with a width of 1, so P(T < −0.5) = 1 / (1 + 9^0.5)."""
    for resolution, expected in ((1, 0.25), (0.01, 0.5)):
        record = record_of(temperature_c=5 + resolution * (np.arange(48) % 6))
        assert daily(made(record, median=0.0), record).frost_probability.iloc[1] == pytest.approx(expected, abs=0.01)
