"""Zones within and across files, times that the user types, and the choice of step."""

import pandas as pd
import pytest

from tests.stations.logs import hourly, lines, native, read, same, weather, write
from weatherbp.config import defaults, load_settings
from weatherbp.errors import ConfigError, DataError, UsageError
from weatherbp.stations import read_record
from weatherbp.stations.zones import iso, parse_time


def test_exports_from_winter_and_summer_keep_their_clock():
    parts = [weather(start=start).tz_localize("America/Chicago") for start in ("2023-01-05", "2023-06-05")]
    paths = [write(part, f"{number}.csv") for number, part in enumerate(parts)]
    index = read_record(paths, defaults()).table.index
    assert iso(index[[0, -1]]).tolist() == ["2023-01-05T00:00:00-06:00", "2023-06-07T23:00:00-05:00"]


def test_a_file_with_a_zone_and_one_without_ask_for_it():
    paths = [write(weather()[:30].tz_localize("UTC"), "a.csv"), write(weather()[30:], "b.csv")]
    with pytest.raises(DataError, match="set timezone"):
        read_record(paths, defaults())
    assert len(read_record(paths, load_settings(None, {"timezone": "UTC"})).table) == 72


def test_days_and_hours_do_not_join():
    with pytest.raises(DataError, match="has a row a day"):
        read_record([write(weather(every="1D"), "a.csv"), write(weather(), "b.csv")], defaults())


def test_days_keep_their_dates_through_summer_time():
    table = weather(60, every="1D")
    assert read(table, timezone="Europe/Berlin").table.index.tz_localize(None).equals(table.index)


@pytest.mark.parametrize("time_format", [None, "%d.%m.%Y %H:%M %z"])
def test_offsets_in_the_cells_are_honoured(time_format):
    text = lines("time,temp_c", "29.10.2023 02:00 +0200,7", "29.10.2023 02:00 +0100,6")
    index = native(text, read={"time_format": time_format}).index
    assert iso(index.tz_convert("UTC")).tolist() == ["2023-10-29T00:00:00+00:00", "2023-10-29T01:00:00+00:00"]


def test_a_typed_time_is_on_the_stations_clock():
    assert parse_time("2024-03-01T06:00", "Asia/Tokyo") == pd.Timestamp("2024-02-29T21:00Z")
    for text in ("yesterday", "01/02/2024", "2024-13-01", "2024-03-01T06:00+02:00"):
        with pytest.raises(UsageError):
            parse_time(text, None)


@pytest.mark.parametrize(("every", "step"), [("1min", "1h"), ("1h", "1h"), ("3h", "3h"), ("1D", "1D")])
def test_the_step_is_an_hour_or_the_datas_own(every, step):
    assert read(weather(200, every=every)).step == pd.Timedelta(step)


@pytest.mark.parametrize(("step", "error"), [("7h", ConfigError), ("10min", DataError)])
def test_a_step_must_divide_the_day_and_suit_the_data(step, error):
    with pytest.raises(error, match="step"):
        read(weather(), step=step)


def test_zeros_from_a_console_that_lost_contact_are_gaps():
    table = read(hourly("temp_c,rh,wind_ms", "0.0,80,0", "0.0,0,0", "0.4,81,2")).table
    same(table[["temperature_c", "wind_speed_ms"]], [[0, 0], [float("nan")] * 2, [0.4, 2]])


def test_a_log_of_changes_holds_each_value_until_the_next():
    changes = [("00:10", 5), ("03:20", 6), ("04:00", 7)]
    rows = (f"sensor.outdoor_temperature,{value},2024-01-01T{clock}:00.000Z" for clock, value in changes)
    same(read(lines("entity_id,state,last_changed", *rows)).table.temperature_c, [5, 5, 5, 7])
