"""Faults that station files are known to have, each on a small file."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from tests.stations.logs import HEADER, hourly, lines, native, read, same, told, weather, write
from weatherbp.errors import DataError
from weatherbp.stations import too_little_data

AUTUMN = lines("time,temp_c", "2023-10-29 01:00,8", "2023-10-29 02:00,7", "2023-10-29 02:00,6", "2023-10-29 03:00,5")


@pytest.fixture
def forecast(cli):
    """Run `forecast` on a file, with a model of three clean weeks."""
    cli("train -q --set method=linear --set horizon=6h", write(weather(504), "clean.csv"))
    return lambda content, code=0: cli("forecast --format csv", write(content), code=code)


def test_the_hour_that_happens_twice_gives_two_rows():
    table = read(AUTUMN, timezone="Europe/Berlin").table
    same(table.temperature_c, [8, 7, 6, 5])
    assert table.index[0] == pd.Timestamp("2023-10-28 23:00Z")


def test_the_hour_that_happens_twice_is_told_apart_in_a_file_with_the_newest_first():
    header, *rows = AUTUMN.splitlines()
    same(read(lines(header, *rows[::-1]), timezone="Europe/Berlin").table.temperature_c, [8, 7, 6, 5])


def test_the_hour_that_happens_twice_suggests_a_zone_where_there_is_none():
    assert "set timezone" in told(read(AUTUMN))


def test_a_row_in_the_hour_that_summer_time_skips_is_kept():
    text = lines("time,temp_c", "2024-03-31 01:00,1", "2024-03-31 02:00,2", "2024-03-31 03:00,3")
    record = read(text, timezone="Europe/Berlin")
    same(record.table.temperature_c, [1, 2, 3])
    assert "fixed offset" in told(record)


def test_open_meteo_keeps_one_offset_whatever_zone_it_names():
    top = ["latitude,longitude,elevation,utc_offset_seconds,timezone", "52.1,5.2,4.0,3600,Europe/Amsterdam", ""]
    text = lines(*top, "time,temperature_2m (°C)", "2024-08-25T14:00,20.1", "2024-08-25T15:00,20.6")
    for zone in (None, "Europe/Amsterdam"):
        assert read(text, timezone=zone).table.index[0] == pd.Timestamp("2024-08-25 13:00Z")


@pytest.mark.parametrize(
    "top",
    [
        ("LATITUDE,LONGITUDE,ELEVATION,UTC Offset Seconds", "52.1,5.2,4.0,3600", ""),
        ("utc_offset_seconds, timezone", "3600.0, Europe/Amsterdam", ",,"),
        ('"latitude","utc_offset_seconds",,', "", '"52,1","3600",,'),
    ],
)
def test_open_meteos_offset_is_found_by_its_name(top):
    text = lines(*top, "time,temperature_2m (°C)", "2024-08-25T14:00,20.1", "2024-08-25T15:00,20.6")
    assert read(text).table.index[0] == pd.Timestamp("2024-08-25 13:00Z")


def test_open_meteo_places_with_different_offsets_are_refused():
    top = ["location_id,utc_offset_seconds", "0,3600", "1,7200", ""]
    with pytest.raises(DataError, match="in one zone"):
        read(lines(*top, "location_id,time,temperature_2m (°C)", "0,2024-08-25T14:00,20.1", "0,2024-08-25T15:00,20"))


@pytest.mark.parametrize("cells", [("999,5", "1.002", "1.002,5"), ("999,5 hPa", "1.002 hPa", "1.002,5 hPa")])
def test_a_point_marks_thousands_beside_decimal_commas(cells):
    rows = (f"2024-01-01 0{hour}:00;4,{hour};{cell}" for hour, cell in enumerate(cells))
    assert native(lines("Zeit;Temperatur;Luftdruck", *rows)).pressure_hpa.tolist() == [999.5, 1002, 1002.5]


def test_midnight_may_be_written_as_hour_24():
    rows = native(lines("date,time,temp_c", "2024-02-28,23:00,1", "2024-02-28,24:00,2"))
    assert rows.index[-1] == pd.Timestamp("2024-02-29")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("12/08/2022", "13/08/2022", "08-12"),
        ("08/12/2022", "08/13/2022", "08-12"),
        ("01/02/2022", "01/03/2022", "01-02"),
    ],
)
def test_day_and_month_take_the_order_that_gives_regular_steps(first, second, expected):
    rows = native(lines("time,temp_c", f"{first} 23:30,1", f"{second} 00:00,2"))
    assert rows.index[0] == pd.Timestamp(f"2022-{expected} 23:30")


def test_day_and_month_that_both_fit_ask_for_the_format():
    text = lines("time,temp_c", "05/08/2022 10:00,1", "05/08/2022 11:00,2")
    with pytest.raises(DataError, match=r"05/08/2022.*read\.time_format"):
        read(text)
    assert native(text, read={"time_format": "%m/%d/%Y %H:%M"}).index[0].month == 5


def test_a_marker_of_one_variable_is_a_reading_of_another():
    rows = native(hourly("temp_c,pressure_hpa", "999.9,999.9", "5.0,-9999", "5.1,0", "5.2,1000.2"))
    same(rows.temperature_c, [nan, 5.0, 5.1, 5.2])
    same(rows.pressure_hpa, [999.9, nan, nan, 1000.2])


def test_words_among_numbers_are_dropped_and_counted():
    record = read(hourly("temp_f,rain_in", "41,0", "---,T", "M,0.1", "41s,0", "50,0"))
    same(record.table.temperature_c, [5, nan, nan, nan, 10])
    same(record.table.precipitation_mm, [0, 0, 2.54, 0, 0])
    assert record.masked == {"temperature_c": {"missing marker": 2, "suspect": 1}, "precipitation_mm": {"trace": 1}}


@pytest.mark.parametrize("before", ["", "2024-01-01 00:30:00,1"])
@pytest.mark.parametrize("run", [3, 512, 40_000])
def test_nul_bytes_lose_neither_neighbour(before, run):
    header, first, second = hourly("temp_c,rh", "15.2,80", "15.4,81").splitlines()
    same(native(lines(header, first, before + "\0" * run + second)).temperature_c, [15.2, 15.4])


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0]])
def test_a_last_line_cut_at_any_byte_is_whole_or_absent(order):
    table = (weather(30) + np.array([12, 0, 0])).round(1).iloc[:, order]
    text = table.to_csv(lineterminator="\n")
    start = text.rindex("\n", 0, -1) + 1
    for end in range(start, len(text)):
        rows = native(text[:end])[table.columns]
        same(rows, table[: 30 if end == len(text) - 1 else 29])


def test_a_half_written_line_never_starts_a_forecast(forecast):
    text = weather(504).to_csv()
    result = forecast(text + "2023-04-01 00:00:00,1")
    assert result.stdout == forecast(text).stdout
    assert "half-written" in result.stderr


def test_a_half_written_line_that_the_logger_wrote_on_from_is_left_out():
    header, *rows = weather(9).to_csv().splitlines()
    record = read(lines(header, *rows[:4], rows[4][:22] + rows[5], *rows[6:]))
    assert record.table.temperature_c.isna().tolist() == [False] * 4 + [True] * 2 + [False] * 3
    assert "too many cells" in told(record)


def test_a_half_written_line_with_an_open_quote_takes_no_other_with_it():
    header, *rows = weather(60).to_csv(quoting=1).splitlines()
    table = read(lines(header, *rows[:40], rows[40][:24], *rows[41:])).table
    same(table.temperature_c, weather(60).temperature_c.mask(np.arange(60) == 40))


def test_weewx_units_are_converted_row_by_row():
    text = lines("dateTime,usUnits,outTemp,barometer", "1704067200,1,50.0,29.92", "1704070800,17,10.5,1013.0")
    same(native(text)[["temperature_c", "pressure_hpa"]], [[10, 1013.2], [10.5, 1013]], 0.01)


@pytest.mark.parametrize(
    ("column", "convert"), [("temperature", lambda c: c * 1.8 + 32), ("pressure", lambda hpa: hpa / 33.8639)]
)
@pytest.mark.parametrize("part", [slice(0, 240), slice(240, None)])
def test_a_change_of_unit_that_no_column_names_is_refused_with_its_date(column, convert, part):
    table = weather(480).set_axis(["temperature", "humidity", "pressure"], axis=1)
    table.loc[table.index[part], column] = convert(table[column].iloc[part]).round(2)
    with pytest.raises(DataError, match=f"unit of {column} at 2023-03-21"):
        read(table)


@pytest.mark.parametrize(
    ("totals", "amounts"), [([2.0, 2.4, 0.0, 0.2], [nan, 0.4, 0, 0.2]), ([812.4, 0, 812.6], [nan, 0, 0.2])]
)
def test_a_running_total_of_rain_may_reset_or_drop_out(totals, amounts):
    text = hourly("temp_c,Daily Rain (mm)", *(f"5,{total}" for total in totals))
    same(read(text).table.precipitation_mm, amounts)


def test_a_running_total_is_known_by_its_values_under_a_plain_name():
    table, fallen = weather(200), 0.3 * (np.arange(200) % 9 > 6)
    for logged in (fallen, fallen.cumsum() + 40):
        same(read(table.assign(rain_mm=logged.round(1))).table.precipitation_mm[1:], fallen[1:])


def test_a_stuck_sensor_is_masked_and_announced(forecast):
    table = weather(504)
    table.iloc[-24:, 0] = 7.3
    record = read(table)
    assert record.table.temperature_c[-12:].isna().all()
    assert record.masked == {"temperature_c": {"stuck": 12}}
    assert "stuck" in forecast(table).stderr


def test_fog_and_a_few_equal_whole_degrees_are_kept():
    table = weather(200)
    table.iloc[50:150, 1], table.iloc[60:74, 0] = 100, 4
    assert read(table).masked == {}


def test_indoor_values_are_masked():
    record = read(hourly("temp_c", 3.1, 3.0, 21.4, 21.5, 21.4, 2.8))
    same(record.table.temperature_c, [3.1, 3.0, nan, nan, nan, 2.8])


@pytest.mark.parametrize("every", ["1h", "10min"])
def test_a_front_is_kept(every):
    table = weather(100, every=every)
    table.iloc[50:, :2] += [-12, 18]
    assert read(table).masked == {}


@pytest.mark.parametrize(
    "rows", [np.arange(504)[::-1], np.random.default_rng(1).permutation(504), np.arange(700) % 504]
)
def test_the_order_of_the_rows_does_not_change_the_forecast(forecast, rows):
    table = weather(504)
    assert forecast(table.iloc[rows]).stdout == forecast(table).stdout


def test_a_gap_is_reported_and_the_forecast_is_finite(forecast, cli):
    table = weather(504)
    table = table.drop(table.index[-27:-3])
    assert np.isfinite(pd.read_csv(io.StringIO(forecast(table).stdout)).temperature_c).all()
    assert "the longest 1d from 2023-03-30 21:00" in cli("inspect log.csv").stdout


def test_rows_in_the_future_are_dropped():
    now = pd.Timestamp.now("UTC").floor("h").tz_localize(None)
    table = weather(24 * 9, start=now - pd.Timedelta(days=2))
    unknown, known = read(table), read(table, timezone="UTC")
    assert "in the future" in told(unknown)
    assert 14 <= (unknown.table.index[-1] - now) / pd.Timedelta(hours=1) <= 15
    assert 0 <= (known.table.index[-1].tz_localize(None) - now) / pd.Timedelta(hours=1) <= 1


@pytest.mark.parametrize("stray", ["1970-01-01 00:00:07", "2000-01-01 00:00:00", "2099-12-31 23:00:00"])
@pytest.mark.parametrize("place", [1, 40, 73])
@pytest.mark.parametrize(("every", "zone"), [("1h", None), ("1h", "America/Denver"), ("1D", None)])
def test_a_stray_date_changes_nothing(stray, place, every, zone):
    table = weather(start="2023-01-11", every=every)
    rows = table.to_csv().splitlines()
    record = read(lines(*rows[:place], f"{stray},5.0,70,1000", *rows[place:]), timezone=zone)
    pd.testing.assert_frame_equal(record.table, read(table, timezone=zone).table)
    assert stray[:10] in told(record)


def test_one_kind_of_pressure_is_used_throughout(cli):
    table = weather().rename(columns={"pressure_hpa": "station_pressure_hpa"})
    table["sea_level_pressure_hpa"] = table.station_pressure_hpa + 30
    table.iloc[10:30, 2], table.iloc[40:45, 3] = nan, nan
    same(read(table).table.pressure_hpa, table.sea_level_pressure_hpa)
    assert "sea-level pressure" in cli("inspect log.csv").stdout
    same(read(table, read={"pressure": "station"}).table.pressure_hpa, table.station_pressure_hpa)


def test_an_empty_column_leaves_the_others_working():
    assert list(read(weather().assign(humidity_pct=nan)).table) == ["temperature_c", "pressure_hpa"]


def test_too_few_rows_say_how_many_are_needed(cli):
    write(lines(HEADER, "2024-01-01 00:00,1,80,1000", "2024-01-01 01:00,2,80,1000"))
    assert "0.0833 days of readings, and training needs 14 days" in cli("train log.csv", code=65).stderr
    assert too_little_data(read(weather(14 * 24))) is None


@pytest.mark.parametrize("ending", ["\0\n", "\n\0", "\n\0\0\0"])
def test_nul_bytes_that_pad_each_line_lose_nothing(ending):
    same(native(weather().to_csv(lineterminator="\n").replace("\n", ending)).iloc[:, :3], weather())


def test_damaged_bytes_late_in_a_log_do_not_garble_its_header():
    rows = weather(900).to_csv(header=False).encode().splitlines(keepends=True)
    data = b"".join(["Zeit,Außentemperatur (°C),Feuchte,Druck\n".encode(), *rows[:800], b"\xff\x81\n", *rows[800:]])
    assert read(data).table.temperature_c.count() == 900
