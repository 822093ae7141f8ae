"""Files joined end to end and side by side, stations, settings, and the `inspect` command."""

import bz2
import gzip
import lzma
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.stations.logs import hourly, lines, native, read, same, told, weather, write
from weatherbp.config import defaults, load_settings
from weatherbp.errors import DataError
from weatherbp.stations import read_record, split_stations
from weatherbp.stations.sources import would_list
from weatherbp.variables import dewpoint

TABLE = weather(96)


@pytest.mark.parametrize("source", ["months", "months/*.csv*", "months.zip", "months.tar.gz"])
def test_overlapping_exports_in_other_units_join_end_to_end(source):
    write(TABLE[:60], "months/a.csv")
    later = TABLE[40:].assign(temperature_c=TABLE.temperature_c * 1.8 + 32).rename(columns={"temperature_c": "Temp °F"})
    write(later, "months/b.csv")
    write("Remember to oil the vane.\n", "months/notes.txt")
    for kind in ("zip", "gztar"):
        shutil.make_archive("months", kind, "months")
    same(read_record(source, defaults()).table[TABLE.columns], TABLE)


def test_files_of_other_variables_join_side_by_side():
    paths = [write(TABLE.iloc[:, :2], "air.csv"), write(TABLE.iloc[:, 2:], "barometer.csv")]
    record = read_record(paths, defaults())
    same(record.table[TABLE.columns], TABLE)
    assert record.notices == ()


def test_a_file_whose_dates_are_ambiguous_follows_the_others():
    table = weather(72, "2023-03-05")
    parts = [part.to_csv(date_format="%d/%m/%Y %H:%M") for part in (table[:48], table[48:])]
    assert read_record([write(parts[1], "b.csv"), write(parts[0], "a.csv")], defaults()).table.index.equals(table.index)


def test_a_model_settles_what_a_short_file_leaves_open():
    table = weather(72, "2023-03-05").set_axis(["temp", "hum", "pres"], axis=1)
    origin = read(table.assign(temp=table.temp + 66).to_csv(date_format="%d/%m/%Y %H:%M")).origin
    found = read(lines("time,temp", "08/03/2023 00:00,41", "08/03/2023 01:00,50"), like=origin).table
    same(found.temperature_c, [5, 10])
    assert found.index[0] == pd.Timestamp("2023-03-08")


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compression_is_told_by_content(packer):
    same(native(packer.compress(TABLE.to_csv().encode()))[TABLE.columns], TABLE)


def test_a_file_of_many_blocks_with_words_in_one_of_them(monkeypatch):
    monkeypatch.setattr("weatherbp.stations.readers.text._BLOCK_BYTES", 500)
    table = TABLE.astype(object).assign(note="two\nlines")
    table.iloc[70, 0] = "---"
    same(native(table).temperature_c, TABLE.temperature_c.mask(table.temperature_c == "---"))


def test_stations_are_chosen_or_split():
    write(pd.concat([TABLE.assign(station="007"), (TABLE + 1).assign(station="B")]))
    same(read_record("log.csv", load_settings(None, {"station": "7"})).table[TABLE.columns], TABLE)
    sources = pickle.loads(pickle.dumps(dict(split_stations("log.csv", defaults()))))
    assert list(sources) == ["007", "B"]
    same(read_record(sources["B"], defaults()).table[TABLE.columns], TABLE + 1)
    with pytest.raises(DataError, match=r"no station 'C'.*007, B"):
        read_record("log.csv", load_settings(None, {"station": "C"}))


def test_a_dataframe_reads_as_its_file_does():
    table = TABLE.tz_localize("Asia/Ho_Chi_Minh")
    record = read_record(table, defaults())
    assert record.origin.timezone == "Asia/Ho_Chi_Minh"
    same(record.table, read(table).table)


def test_humidity_and_dew_point_give_each_other():
    # 20 °C and 50% have a dew point of 9.3 °C in psychrometric tables.
    same(native(hourly("temp_c,rh", "20,50")).dewpoint_c, [9.3], 0.06)
    same(native(hourly("temp_c,dewpoint_c", "20,9.3")).humidity_pct, [50], 0.2)


def test_a_cold_record_with_no_units_is_fahrenheit_if_its_other_columns_say_so():
    degrees = {"temp": TABLE.temperature_c, "dew": dewpoint(TABLE.temperature_c, TABLE.humidity_pct)}
    table = (pd.DataFrame(degrees) * 1.8 + 32).round(1)
    for other in ({"hum": TABLE.humidity_pct}, {"bar": TABLE.pressure_hpa / 33.8639}):
        same(native(table.assign(**other)).temperature_c, TABLE.temperature_c, 0.06)


def test_a_column_with_no_unit_is_metric_with_a_notice():
    assert "temp as °C" in told(read(hourly("temp", 20, 21)))


def test_everything_guessed_can_be_set():
    reading = {
        "columns": {"time": "1", "temperature": "3"},
        "units": {"temperature": "0.1 F"},
        "time_format": "%j-%Y %H",
        "timezone": "UTC",
        "missing": ["320"],
        "separator": "!",
    }
    text = lines("032-2024 05!x!500", "032-2024 06!x!320", "032-2024 07!x!410")
    table = read(text, read=reading, timezone="Asia/Tokyo").table
    same(table.temperature_c, [10, float("nan"), 5])
    assert str(table.index[0]) == "2024-02-01 14:00:00+09:00"


def test_inspect_shows_what_was_understood(cli):
    table = TABLE.rename(columns={"temperature_c": "Out Temp (°C)"})
    table.iloc[5, 0] = 88
    shown = cli("inspect --set timezone=Asia/Tokyo", write(table)).stdout
    for fact in ("generic", "Asia/Tokyo", "96 steps of 1h", "'Out Temp (°C)' in °C", "1 impossible", "needs 14 days"):
        assert fact in shown


@pytest.mark.parametrize("flags", ["", "--native"])
def test_inspect_reads_back_what_it_writes(cli, flags):
    write(weather(300, "2023-10-28T00:00Z", "20min").assign(wind_mph=3.5, rain_in=[0, 0, 0, 0, 0, 0.01] * 50))
    cli(f"inspect log.csv {flags} --set timezone=Europe/Berlin -o once.csv")
    assert cli(f"inspect once.csv {flags} -o twice.csv").stderr == ""
    assert Path("once.csv").read_text() == Path("twice.csv").read_text()


def test_inspect_never_overwrites_its_input(cli):
    cli("inspect -o ./log.csv", write(TABLE), code=2)
    assert Path("log.csv").read_text() == TABLE.to_csv(lineterminator="\n")


@pytest.mark.parametrize("odd", ["2023-03-13 24:00:00", "2023-03-14T00:00:00+00:00", "14 March 2023 00:00"])
@pytest.mark.parametrize("block", [1, 500, 10**6])
def test_plain_times_and_others_may_share_a_file(monkeypatch, odd, block):
    monkeypatch.setattr("weatherbp.stations.readers.text._BLOCK_BYTES", block)
    text = TABLE[35:75].to_csv().replace("2023-03-14 00:00:00", odd) + "\n0001-01-01 00:00:00,1,50,1000\n"
    assert native(text, timezone="UTC").index.equals(TABLE.index[35:75].tz_localize("UTC"))


def test_a_date_may_be_written_on_the_first_row_of_its_day_alone():
    rows = (f"{'' if time.hour else time.date()},{time:%H:%M},5" for time in TABLE.index)
    assert native(lines("date,time,temp_c", *rows)).index.equals(TABLE.index)


def test_a_line_of_totals_changes_no_time():
    rows = (f"{time:%Y,%m,%d},{time.hour},5" for time in TABLE.index)
    assert native(lines("year,month,day,hour,temp_c", *rows, "Total,288,1200,1104,480")).index.equals(TABLE.index)


@pytest.mark.parametrize("footer", ["Total,,380,6000,96000", "End of file,see the legend"])
def test_a_footer_names_no_station(footer):
    text = TABLE.assign(station="A").reset_index().set_index("station").to_csv()
    assert read(text + lines(footer)).origin.station == "A"


def test_a_glob_in_a_config_is_found_under_a_folder_with_brackets(cli):
    write(weather(), "a [1]/log.csv")
    assert "72 steps" in cli("inspect -c", write("data: '*.csv'", "a [1]/station.yaml")).output
    assert would_list("a [1]/*.csv", Path("a [1]/forecast.csv"))
