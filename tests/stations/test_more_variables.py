"""Gust, radiation, sunshine, cloud, evaporation, soil and leaves, and columns that must prove what they are."""

import pandas as pd
import pytest
from numpy import nan

from tests.stations.logs import hourly, lines, native, read, same, told, write
from weatherbp.errors import DataError


def beside_temperature(header, *cells, every="1h"):
    times = pd.date_range("2024-06-01", periods=len(cells), freq=every)
    return lines(f"time,temp_c,{header}", *(f"{time},9,{cell}" for time, cell in zip(times, cells, strict=True)))


@pytest.mark.parametrize(
    ("header", "cells", "every", "column", "expected"),
    [
        ("Böe (km/h)", [36, 18], "1h", "wind_gust_ms", [10, 5]),
        ("Gió giật (m/s)", [7, 8], "1h", "wind_gust_ms", [7, 8]),
        ("wind_max_m_s", [7, 8], "10min", "wind_gust_ms", [7, 8]),
        ("Solar Rad. (W/m^2)", [0, 500], "1h", "solar_radiation_wm2", [0, 500]),
        ("solar", [0, 500], "1h", "solar_radiation_wm2", [0, 500]),
        ("Radiação global (kJ/m²)", [0, 1800], "1h", "solar_radiation_wm2", [0, 500]),
        ("Globalstrahlung (J/cm²)", [0, 30], "10min", "solar_radiation_wm2", [0, 500]),
        ("Radiation (MJ/m²)", [8.64, 17.28], "1D", "solar_radiation_wm2", [100, 200]),
        ("Radiation (MJ/m²/day)", [8.64, 17.28], "1h", "solar_radiation_wm2", [100, 200]),
        ("Sunshine duration (min)", [30, 60], "1h", "sunshine_h", [0.5, 1]),
        ("sunshine_duration (s)", [900, 3600], "1h", "sunshine_h", [0.25, 1]),
        ("Sonnenscheindauer", [30, 60], "1h", "sunshine_h", [0.5, 1]),
        ("Số giờ nắng", [3.5, 9], "1D", "sunshine_h", [3.5, 9]),
        ("Sunshine today (h)", [2.5, 3.5, 4, 4], "1h", "sunshine_h", [nan, 1, 0.5, 0]),
        ("Cloud (oktas)", [4, 9], "1h", "cloud_cover_pct", [50, 100]),
        ("Nébulosité", [2, 8], "1h", "cloud_cover_pct", [25, 100]),
        ("Lượng mây", [2, 10], "1h", "cloud_cover_pct", [20, 100]),
        ("cloudCover", [0.25, 0.9], "1h", "cloud_cover_pct", [25, 90]),
        ("ETo (in)", [0.1, 0.2], "1D", "evaporation_mm", [2.54, 5.08]),
        ("Daily ET (mm)", [1, 1.5, 1.7], "1h", "evaporation_mm", [nan, 0.5, 0.2]),
        ("Soil Temp 4in (°F)", [50, 59], "1h", "soil_temperature_c", [10, 15]),
        ("Bodentemperatur 10 cm", [10, 15], "1h", "soil_temperature_c", [10, 15]),
        ("Leaf Wet 1", [3, 15], "1h", "leaf_wetness_pct", [20, 100]),
        ("WS90 Rain (mm)", [0, 2], "1h", "precipitation_mm", [0, 2]),
        ("Rain 24h (mm)", [0, 2], "1D", "precipitation_mm", [0, 2]),
        ("Gió (m/s)", [1, 2], "1h", "wind_speed_ms", [1, 2]),
        ("Humidity every 5 minutes", [50, 60], "1h", "humidity_pct", [50, 60]),
        ("Solarrad (W/m²)", [0, 60], "1h", "solar_radiation_wm2", [0, 60]),
        ("WS_ms_S_WVT", [1, 2], "1h", "wind_speed_ms", [1, 2]),
        ("Humitity (%)", [50, 60], "1h", "humidity_pct", [50, 60]),
    ],
)
def test_a_column_is_read_in_its_own_unit(header, cells, every, column, expected):
    same(native(beside_temperature(header, *cells, every=every))[column], expected)


@pytest.mark.parametrize(
    ("header", "cells", "every", "reason"),
    [
        ("cloud", [2, 5], "1h", "states no unit"),
        ("leaf wetness", [0, 40], "1h", "states no unit"),
        ("solar production", [0, 900], "1h", "states no unit"),
        ("radiation", [180, 250], "1D", "states no unit"),
        ("Solar (W/m2)", [20000, 60000], "1h", "cannot be solar radiation"),
        ("Rain 24h (mm)", [1, 2], "1h", "overlap"),
        ("rain_adc", [4095, 1200], "1h", "whole numbers"),
        ("Max Wind Speed (mph)", [9, 12], "1D", "no gust"),
        ("wind_u (m/s)", [-3, 2], "1h", "cannot be wind speed"),
    ],
)
def test_a_column_that_its_values_do_not_bear_out_is_left_out_with_the_reason(header, cells, every, reason):
    record = read(beside_temperature(header, *cells, every=every))
    assert list(record.table) == ["temperature_c"]
    assert reason in told(record)
    assert header in record.unused


@pytest.mark.parametrize(
    "header",
    [
        "UV radiation",
        "Diffuse radiation (W/m²)",
        "Cloud base",
        "cloud_cover_low (%)",
        "Gust direction",
        "Rain (%)",
        "Rain minutes",
    ],
)
def test_a_relative_of_a_variable_is_not_taken_for_it(header):
    assert list(native(beside_temperature(header, 20, 100))) == ["temperature_c"]


def test_a_model_keeps_a_unit_that_a_few_readings_do_not_show():
    like = read(beside_temperature("cloud", 2, 8)).origin
    same(read(beside_temperature("cloud", 2, 4), like).table["cloud_cover_pct"], [25, 50])


def test_a_gust_takes_the_unit_of_the_speed_and_is_left_out_if_only_strong_ones_are_given():
    same(native(beside_temperature("wind (km/h),gust", "18,36", "18,54"))["wind_gust_ms"], [10, 15])
    assert "only in strong wind" in told(read(beside_temperature("wind (kt),gust", "9,20", *["3,"] * 5, "9,22")))


def test_a_rolling_sum_is_refused_even_when_it_is_chosen():
    with pytest.raises(DataError, match="rows overlap"):
        read(beside_temperature("Rain 24h (mm)", 1, 2), read={"columns": {"rain": "Rain 24h (mm)"}})


def test_frost_in_brackets_gets_a_notice():
    assert "'(1.5)'" in told(read(hourly("temp_c", 2, "(1.5)", 1)))


def test_a_gauge_that_never_moves_yields_to_one_that_does():
    same(native(beside_temperature("Rain (mm),Piezo Rain (mm)", "0,0", "0,2"))["precipitation_mm"], [0, 2])


@pytest.mark.parametrize(
    ("header", "settings"), [("wind", {"units": "imperial"}), ("rain", {"units": "imperial"}), ("baro_inhg,wind", {})]
)
def test_wind_or_rain_with_no_unit_is_refused_where_the_evidence_is_mixed(header, settings):
    lead = "29.9," * header.count(",")
    content = beside_temperature(header, f"{lead}0.25", f"{lead}2")
    with pytest.raises(DataError, match=r"read\.units\.(wind_speed|precipitation)"):
        read(content, **settings)
    assert len(read(content, **settings, read={"units": {"wind_speed": "mph", "rain": "in"}}).table) == 2


def test_inspect_lists_each_unused_column_with_its_setting(cli):
    write(hourly("temp_c,Temp 2 (C),CO2,note", "5,6,400,a", "6,7,410,b"))
    output = cli("inspect log.csv").stdout
    assert "read.columns.temperature=NAME: 'Temp 2 (C)'" in output
    assert "inputs=[NAME], or read.columns: 'CO2', 'note'" in output


@pytest.mark.parametrize(
    ("content", "zone", "utc"),
    [
        ("#DEBUG: Time Zone -> Etc/UTC\nstation,valid,tmpf\nA,1999-06-01 12:00,60\n", "America/Chicago", 12),
        ("year,month,day,hour,temp,temp_source\n1999,6,1,12,9,metar\n", "America/Chicago", 12),
        ("NUM_POSTE;AAAAMMJJHH;T\n97418110;1999060112;20\n", "Indian/Reunion", 8),
        ("STATIONS_ID;MESS_DATUM;TT_10\n44;199906011200;9\n", "Europe/Berlin", 11),
    ],
)
def test_a_publishers_clock_stands_whatever_the_stations_zone(content, zone, utc):
    assert native(content, timezone=zone).index[0].tz_convert("UTC").hour == utc


def test_a_source_that_may_write_any_zone_is_refused_until_its_clock_is_named():
    content = lines("station,valid,tmpf", "A,2024-06-01 12:00,60")
    with pytest.raises(DataError, match=r"read\.timezone=UTC"):
        native(content, timezone="America/Chicago")
    assert native(content, timezone="America/Chicago", read={"timezone": "UTC"}).index[0].hour == 7
