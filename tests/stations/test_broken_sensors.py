"""Faults of sensors, units and gauges give the right value or a refusal, and real weather passes."""

import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from tests.stations.logs import hourly, native, read, same, told, weather
from weatherbp.config import load_settings, packaged
from weatherbp.errors import DataError
from weatherbp.stations import read_record, zones


@cache
def _beijing():
    return read_record(packaged("data/beijing.csv.gz"), load_settings(None, {})).table.iloc[:, :3]


def beijing(end, days=20):
    return _beijing()[:end][-24 * days :].copy()


def bare(table):
    return table.rename(columns={"temperature_c": "temperature"})


def in_fahrenheit(table, hours):
    table.iloc[-hours:, 0] = table.iloc[-hours:, 0] * 1.8 + 32
    return table


@pytest.mark.parametrize("end", ["2013-01-20", "2014-02-10", "2014-12-20"])
@pytest.mark.parametrize(
    "settings", [{"timezone": "Asia/Shanghai"}, {"latitude": 40}, {"units": "imperial"}, {"timezone": "US/Eastern"}]
)
def test_a_winter_in_fahrenheit_with_no_unit_is_refused_until_it_is_named(end, settings):
    table = bare(in_fahrenheit(beijing(end, 7), 168))
    with pytest.raises(DataError, match=r"read\.units\.temperature=F"):
        read(table, **settings)
    same(native(table, read={"units": {"temperature": "F"}}, **settings).temperature_c, beijing(end, 7).temperature_c)


@pytest.mark.parametrize("month", range(1, 13))
@pytest.mark.parametrize("zone", [None, "Asia/Shanghai", "America/New_York"])
def test_a_week_in_celsius_with_no_unit_is_read(month, zone):
    assert read(bare(beijing(f"2014-{month:02}-20", 7)), timezone=zone).origin.units["temperature_c"] == "c"


def test_a_summer_in_celsius_beside_inches_of_mercury_is_not_read_as_fahrenheit():
    table = bare(beijing("2014-07-20", 7))
    table["pressure_inhg"] = table.pop("pressure_hpa") / 33.8639
    with pytest.raises(DataError, match="may be in °C"):
        read(table, timezone="Asia/Shanghai")


def test_a_zone_gives_its_country_and_latitude():
    assert zones.place("Australia/Sydney") == ("AU", pytest.approx(-33.87, abs=0.02))
    assert zones.place("UTC+08:00") is None


@pytest.mark.parametrize("outage", [0, 72, 168])
@pytest.mark.parametrize("end", ["2014-01-20", "2014-04-20", "2014-12-20"])
def test_a_console_that_comes_back_in_fahrenheit_is_refused_with_the_local_time(end, outage):
    table = in_fahrenheit(beijing(end), 48)
    table = table.drop(table.index[-48 - outage : -48])
    with pytest.raises(DataError, match=rf"unit of temperature at {table.index[-48]:%Y-%m-%d %H:%M} \(UTC\+08:00\)"):
        read(table)


@pytest.mark.parametrize("rise", [15, 20, 25])
@pytest.mark.parametrize("hours", [1, 3, 30])
def test_a_foehn_is_believed_at_once(rise, hours):
    table = weather(400) - [21, 0, 0]
    table.iloc[-hours:, :2] += [rise, -30]
    same(read(table).table[table.columns], table)


def test_a_typhoon_passes():
    table = weather(300)
    table.iloc[-14:, 2] -= np.cumsum([1, 1, 2, 2, 3, 4, 6, 9, 14, 18, -20, -16, -10, -5])
    assert read(table).masked == {}


@pytest.mark.parametrize("every", ["1h", "10min"])
@pytest.mark.parametrize("rows", [1, 10, 60])
@pytest.mark.parametrize(("column", "value"), [(0, 0), (0, -40), (0, -17.78), (1, 1)])
def test_a_dead_probe_is_masked_from_its_first_reading_to_its_last(every, rows, column, value):
    table = weather(600, every=every) + np.array([10, 0, 0])
    table.iloc[500 : 500 + rows, column] = value
    assert read(table).masked == {table.columns[column]: {"spike": rows}}


def test_a_probe_that_is_dead_after_an_outage_is_masked():
    table = weather(300) + np.array([15, 0, 0])
    table.iloc[-10:, 0] = 0
    assert read(table.drop(table.index[-100:-10])).masked == {"temperature_c": {"spike": 10}}


def test_an_unexpected_reading_is_held_back_until_the_next_bears_it_out():
    table = weather(300)
    table.iloc[200:, 0] += 11
    expected = table.temperature_c.mask(np.arange(300) == 200)
    same(read(table).table.temperature_c, expected)
    same(read(table[:201]).table.temperature_c, expected[:201])


@pytest.mark.parametrize(("daily_range", "masked"), [(1, 24 * 16), (0.2, 0)])
def test_weeks_of_saturation_are_fog_only_if_the_temperature_is_steady(daily_range, masked):
    table = weather(24 * 25)
    table["temperature_c"] *= daily_range
    table.iloc[-24 * 20 :, 1] = np.resize([99, 99, 100], 24 * 20)
    assert read(table).table.humidity_pct.isna().sum() == masked


@pytest.mark.parametrize(
    "wrap", [lambda t: t + 6553.6, lambda t: t + 655.36, lambda t: 3276.8 - t, lambda t: -3276.8 - t]
)
def test_frost_that_wraps_round_is_restored(wrap):
    true = weather().temperature_c - 3
    same(native(true.mask(true < 0, wrap(true)).round(2).to_frame()).temperature_c, true)


@pytest.mark.parametrize("glitch", [999, 160, 80, 37, 3, 0])
def test_a_glitch_in_a_rain_total_adds_little_or_no_rain(glitch):
    totals = [100, 100, 101, glitch, 101, 102]
    rain = read(hourly("temp_c,Total Rain (mm)", *(f"5,{total}" for total in totals))).table.precipitation_mm
    assert rain.sum() == 2 + (glitch == 3) * 3  # A fall to 3 mm is a likely reset when it arrives.


def test_a_cloudburst_in_a_total_is_counted_once_it_is_borne_out():
    rain = read(hourly("temp_c,Total Rain (mm)", "5,10", "5,10", "5,70", "5,75")).table.precipitation_mm
    same(rain, [nan, 0, nan, 65])


@pytest.mark.parametrize("dry", ["", "-", "--", "—"])
@pytest.mark.parametrize("every", ["1h", "1D"])
def test_dry_rows_may_be_blank_or_a_dash(dry, every):
    fallen = np.resize([0, 0, 1.5, 0.4, 0, 0, 0, 3], 80)
    cells = [amount or dry for amount in fallen]
    cells[8] = -9999
    found = native(weather(80, every=every).assign(rain_mm=cells)).precipitation_mm
    same(found, np.where(np.arange(80) == 8, nan, fallen))


def test_an_observers_dashes_are_dry_beside_the_zeros_of_traces():
    cells = ["-", "-", 1.5, "0.0", "-", 3, "-", "-"] * 10
    cells[8] = "x"
    record = read(weather(80, every="1D").assign(rain_mm=cells))
    same(record.table.precipitation_mm, np.where(np.arange(80) == 8, nan, [0, 0, 1.5, 0, 0, 3, 0, 0] * 10))
    assert record.masked["precipitation_mm"] == {"missing marker": 1}


def test_the_dashes_of_an_outage_are_missing():
    found = native(weather(80, every="1D").assign(rain_mm=[0, 0, 1.5, 0, 3] * 6 + ["-"] * 50)).precipitation_mm
    same(found, [0, 0, 1.5, 0, 3] * 6 + [nan] * 50)


def test_blanks_beside_zeros_are_missing():
    fallen = np.resize([0, nan, 1.5, nan], 80)
    same(native(weather(80).assign(rain_mm=fallen)).precipitation_mm, fallen)


def test_a_gauge_that_never_reads_zero_is_left_out():
    record = read(weather(500).assign(rain_mm=np.resize([0.1, 0.3, 0.1, 2], 500)))
    assert "precipitation_mm" not in record.table
    assert "never zero" in told(record)


def test_a_running_total_in_daily_rows_is_not_taken_for_amounts():
    fallen = np.resize([0, 0, 1.5, 4], 80)
    same(native(weather(80, every="1D").assign(rain_mm=50 + fallen.cumsum())).precipitation_mm[1:], fallen[1:])


def two_sensors(header, lag, offset):
    parts = [weather().assign(**{header: 1}), (weather(seed=1) + offset).shift(freq=lag).assign(**{header: 2})]
    return pd.concat(parts)


@pytest.mark.parametrize("header", ["id_s", "channel", "xyz"])
@pytest.mark.parametrize(("lag", "offset"), [("0s", 0.3), ("0s", 9), ("7s", 9)])
def test_sensors_are_told_apart_by_a_column_of_any_name(header, lag, offset):
    table = two_sensors(header, lag, offset).sort_index(kind="stable")
    with pytest.raises(DataError, match="holds 2 stations; choose with --station from 1, 2"):
        read(table)
    same(read(table, station="1").table.temperature_c, weather().temperature_c)


def test_sensors_that_take_turns_with_no_id_are_refused():
    with pytest.raises(DataError, match="several sensors"):
        read(two_sensors("id", "7s", 9).drop(columns="id"))


def test_a_status_or_a_row_number_is_no_station():
    table = weather().assign(id=range(72), code=np.resize(["a", "b"], 72))
    assert len(read(table).table) == 72


@pytest.mark.parametrize("name", ["NA", "null", "None", "nan"])
def test_a_station_may_have_the_name_of_a_missing_value(name):
    table = pd.concat([weather().assign(station="KA"), (weather() + 2).assign(station=name)])
    same(read(table, station=name).table.temperature_c, weather().temperature_c + 2)


@pytest.mark.parametrize("blank", ["\n", "\r\n", ",,,\n"])
def test_millions_of_blank_lines_take_little_memory_and_keep_the_line_numbers(blank):
    text = weather().to_csv(lineterminator="\n") + blank * 3_000_000 + "never,1,2,1000\n"
    tracemalloc.start()
    record = read(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(record.table) == 72
    assert "line 3000074" in told(record)
    assert peak < 100e6
