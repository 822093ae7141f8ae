"""The user's own columns, and records with no temperature."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import weatherbp
from tests.stations.logs import hourly, lines, read, same, weather, write
from weatherbp.config import load_settings
from weatherbp.errors import ConfigError, DataError
from weatherbp.stations import read_record, too_little_data


@pytest.mark.parametrize("header", ["CO2 (ppm)", "Indoor Temp (°F)", "Temp (°F)", "Rainfall (in)"])
def test_an_own_column_keeps_its_header_and_its_values(header):
    record = read(hourly(f"humidity,{header}", "50,68", "51,-9999", "52,n/a", "53,999"), targets=[header])
    assert list(record.table) == ["humidity_pct", header]
    same(record.table[header], [68, nan, nan, 999])


def test_an_own_input_loses_a_tie_and_otherwise_still_serves_the_known_variable():
    record = read(hourly("Temp A (C),Temp B (C)", "5,9", "6,8"), inputs=["temperature", "Temp A (C)"])
    same(record.table[["temperature_c", "Temp A (C)"]], [[9, 5], [8, 6]])
    same(read(hourly("Temp (F)", "50", "41"), inputs=["Temp (F)"]).table, [[10, 50], [5, 41]])


def test_own_columns_come_from_dataframes_and_long_tables_and_give_daily_means():
    frame = weather(48).assign(level=np.arange(48.0))[["level"]]
    same(read_record(frame, load_settings(None, {"targets": ["level"], "step": "1d"})).table["level"], [11.5, 35.5])
    long = lines("time,variable,value", *(f"2024-01-01 0{h}:00,{n},{h}" for h in (1, 2) for n in ("tank", "well")))
    same(read(long, targets=["tank", "well"]).table[["tank", "well"]], [[1, 1], [2, 2]])


@pytest.mark.parametrize("header", ["absent", "sky"])
@pytest.mark.parametrize("other", ["temperature_c", "depth"])
def test_a_header_that_is_absent_or_not_numeric_is_refused_with_those_there_are(header, other):
    with pytest.raises(DataError, match=f"named '{header}'.* one of {other}, level"):
        read(hourly(f"{other},level,sky", "5,1,clear", "6,2,grey"), targets=[header])


def test_a_model_may_lose_an_own_input_but_not_an_own_target():
    like = read(hourly("temperature_c,level", "5,1", "6,2"), inputs=["level"]).origin
    later = hourly("temperature_c", "5", "6")
    assert list(read(later, like, inputs=["level"]).table) == ["temperature_c"]
    with pytest.raises(DataError, match="'level'"):
        read(later, like, targets=["level"])


@pytest.mark.parametrize("column", ["precipitation_mm", "wind_speed_ms", "soil_temperature_c"])
def test_one_variable_of_any_kind_is_a_record(column):
    record = read(pd.DataFrame({column: np.arange(400) % 7 * (np.arange(400) % 2)}, weather(400).index))
    assert list(record.table) == [column]
    assert too_little_data(record) is None


def test_a_gust_is_the_greatest_of_its_step_or_day():
    index = weather(288, "2023-03-11 00:00", "10min").index
    gusts = pd.DataFrame({"wind_gust_ms": 3.0}, index)
    gusts.iloc[[2, 200]] = [[9], [12]]
    same(read(gusts).table["wind_gust_ms"][:3], [3, 9, 3])
    same(read(gusts, step="1d").table["wind_gust_ms"], [9, 12])


def test_days_made_from_utc_hours_need_the_zone_or_the_longitude():
    table = weather(96).tz_localize("UTC")
    with pytest.raises(ConfigError, match="longitude"):
        weatherbp.forecast(table, step="1d")
    same(read(table, step="1d", longitude=105).table, read(table, step="1d", timezone="Asia/Bangkok").table)


def test_inspect_writes_the_newer_and_own_columns_last(cli):
    write(hourly("level,wind_gust_ms,precipitation_mm,wind_speed_ms", "1,5,0,2", "2,6,1,3"))
    assert "as written" in cli("inspect log.csv --set inputs=[level] --output out.csv").output
    assert list(pd.read_csv("out.csv"))[4:] == ["wind_speed_ms", "precipitation_mm", "wind_gust_ms", "level"]
