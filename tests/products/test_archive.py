import csv
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import backyard
from tests.forecast_rows import read_rows
from weatherbp import pipeline
from weatherbp.errors import DataError, NotFoundError
from weatherbp.products import archive
from weatherbp.products.archive import append_forecast
from weatherbp.products.issuing import issue
from weatherbp.verification.verify import files
from weatherbp.verification.verify.packing import GrowingTable

# Archives in this layout exist, so this text must never change.
FIRST_RELEASE = """\
issued,time,lead_hours,temperature_c,temperature_c_q10,temperature_c_q90,pressure_hpa,in_sample
2023-10-29T02:00:00+02:00,2023-10-29T02:00:00+01:00,1,8.25,7.50,9.00,1012.50,true
2023-10-29T02:00:00+02:00,2023-10-29T03:00:00+01:00,2,-0.50,-1.75,1.00,1013.00,true
2023-10-29T02:00:00+01:00,2023-10-29T03:00:00+01:00,1,7.00,6.25,8.00,1013.25,false
2023-10-29T02:00:00+01:00,2023-10-29T04:00:00+01:00,2,6.50,5.00,7.75,,false
"""
SAVED = {
    "bom and crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").replace("true", "WAHR").encode(),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text).encode(),
    "no last line end": lambda text: text.replace("true", "TRUE").strip().encode(),
    "empty rows": lambda text: (text + ",,,,,,,\n\n").encode(),
    "short numbers": lambda text: text.replace(".00,", ",").encode(),
}
ONLY_READ = {
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "title": lambda text: f"My forecasts,,,,,,,\n\n{text}".encode(),
    "twice": lambda text: (text * 2).encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "archive.csv"


@cache
def forecast(day, quantiles=(0.1, 0.9)):
    model = backyard.model()
    settings = model.settings_with({"horizon": "2h", "quantiles": quantiles})
    return issue(model, pipeline.gather(backyard.weather(), settings, model), settings, at=f"2023-10-{day}")


def test_each_forecast_is_kept_once_in_any_order(path):
    for day in (12, 12, 13, 11, 12, 13, 11):
        append_forecast(path, forecast(day))
    assert len(path.read_text().splitlines()) == 1 + 3 * 2
    found = read_rows(path)
    assert found.issued.dt.day.tolist() == [11, 11, 12, 12, 13, 13]
    assert found.temperature_c_q90[2:4].to_numpy() == pytest.approx(
        forecast(12).forecast.quantile(0.9)[0, :, 0], abs=0.006
    )


def test_stations_can_share_an_archive(path):
    for station in ("007", "=1+1", "a,b", "007", "a,b"):
        append_forecast(path, forecast(12), station)
    assert [row[0] for row in csv.reader(path.read_text().splitlines())][1::2] == ["007", "'=1+1", "a,b"]
    assert set(read_rows(path).station) == {"007", "=1+1", "a,b"}


def test_a_station_that_has_stopped_is_kept_once_while_others_go_on(path, monkeypatch):
    monkeypatch.setattr(archive, "LOOK_BACK", 300)  # a little over one forecast
    for day in range(11, 19):
        append_forecast(path, forecast(11), "stopped")
        append_forecast(path, forecast(day), "going")
    assert pd.read_csv(path).station.value_counts().to_dict() == {"going": 16, "stopped": 2}


def test_an_append_torn_at_any_byte_is_mended(path):
    append_forecast(path, forecast(11))
    first = path.read_bytes()
    append_forecast(path, forecast(12))
    whole, expected = path.read_bytes(), read_rows(path)
    for size in range(len(first), len(whole)):
        path.write_bytes(whole[:size])
        append_forecast(path, forecast(12))
        assert path.read_bytes() == whole
    for size in range(len(first), len(whole), 23):
        path.write_bytes(whole[:size] + b"\0" * (size % 2 * 40))  # a power cut can leave NULs
        for _ in range(2):
            found = read_rows(path).query("issued.dt.day < 13")
            assert len(found) >= 2
            pd.testing.assert_frame_equal(found, expected[: len(found)])
            append_forecast(path, forecast(13))
        assert (read_rows(path).issued.dt.day == 13).sum() == 2


def test_new_columns_widen_the_archive(path):
    append_forecast(path, forecast(11))
    before = read_rows(path)
    append_forecast(path, forecast(12, (0.025, 0.9)))
    found = read_rows(path)
    pd.testing.assert_frame_equal(found[list(before)][:2], before)
    assert found["temperature_c_q2.5"].notna().tolist() == [False, False, True, True]


def test_a_file_that_is_no_archive_is_left_alone(path):
    path.write_text("time,temperature\n")
    with pytest.raises(DataError, match="not an archive"):
        append_forecast(path, forecast(11))
    assert path.read_text() == "time,temperature\n"


def test_an_archive_of_the_first_release_opens_and_grows(path):
    path.write_text(FIRST_RELEASE)
    found = read_rows(path)
    assert [time.isoformat() for time in found.time] == [line.split(",")[1] for line in FIRST_RELEASE.split()[1:]]
    assert found.temperature_c.tolist() == [8.25, -0.5, 7, 6.5]
    assert found.in_sample.tolist() == [True, True, False, False]
    append_forecast(path, forecast(11))
    assert read_rows(path).temperature_c[2:].tolist() == [8.25, -0.5, 7, 6.5]


@pytest.mark.parametrize("way", SAVED | ONLY_READ)
def test_an_archive_survives_a_spreadsheet(path, way):
    saved = path.with_name("saved.csv")
    path.write_text(FIRST_RELEASE)
    saved.write_bytes((SAVED | ONLY_READ)[way](FIRST_RELEASE))
    pd.testing.assert_frame_equal(read_rows(saved), read_rows(path))
    if way in SAVED:
        for file in (path, saved, saved):
            append_forecast(file, forecast(11))
        pd.testing.assert_frame_equal(read_rows(saved), read_rows(path))


def test_a_long_archive_is_read_in_pieces_as_it_would_be_whole(path, monkeypatch):
    for day in range(11, 19):
        append_forecast(path, forecast(day))
    text, whole = path.read_text(), read_rows(path)
    path.write_text(text + "2023-10-19T00:00:00+02:00,2023")
    for size in (50, 300, len(text) - 200):
        monkeypatch.setattr(files, "CHUNK_BYTES", size)
        pd.testing.assert_frame_equal(read_rows(path), whole)
    path.write_text(text.replace("2023-10-17T02:00:00+02:00,2,", "2023-10-17T02:00:00+02:00,-2,"))
    monkeypatch.setattr(files, "CHUNK_BYTES", 300)
    with pytest.raises(DataError, match="at line 15;"):
        read_rows(path)


def test_local_dates_are_read_or_refused_as_ambiguous(path):
    text = "issued,time,lead_hours,temperature_c\n{0}/03/2024 06:00,{0}/03/2024 07:00,1,4.5\n"
    path.write_text(text.format(13))
    assert read_rows(path).issued[0] == pd.Timestamp("2024-03-13T06:00")
    assert read_rows(path, "Asia/Tokyo").issued[0].isoformat() == "2024-03-13T06:00:00+09:00"
    path.write_text(text.format("04"))
    with pytest.raises(DataError, match="day and month"):
        read_rows(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("8.25", "8.2.5x", "'8.2.5x' as temperature_c at line 2"),
        ("\n2023-10-29T02:00:00+01:00", "\n########", "'########' as issued at line 4"),
        (",2,", ",-2,", "as lead_hours at line 3"),
        (FIRST_RELEASE, "time,visitors\n2024-03-01,3\n", "not a table of forecasts"),
        (FIRST_RELEASE, '{"forecast": [{"issued"', "not the whole of a forecast's JSON"),
        (FIRST_RELEASE, "", "not a table of forecasts"),
    ],
)
def test_a_damaged_file_gets_a_sentence(path, old, new, message):
    path.write_text(FIRST_RELEASE.replace(old, new))
    with pytest.raises(DataError, match=re.escape(message)):
        read_rows(path)


def test_hindcasts_read_back_in_metric_from_either_units(cli):
    backyard.install()
    words = "forecast station.csv -q --from 2023-10-05 --every 4d"
    cli(words, "-o", "metric.csv")
    cli(words, "-o", "imperial.csv", "--set", "units=imperial")
    cli(words, "-o", "metric.json")
    assert "pressure_inhg" in Path("imperial.csv").read_text()
    metric = read_rows("metric.csv")
    assert metric.groupby("issued").in_sample.all().tolist() == [True, False, False, False, False]
    pd.testing.assert_frame_equal(read_rows("imperial.csv"), metric, rtol=0, atol=0.25)
    pd.testing.assert_frame_equal(read_rows("metric.json"), metric)
    with pytest.raises(NotFoundError):
        read_rows("absent.csv")


@given(st.lists(st.lists(st.sampled_from([0, -3.25, 1013.07, 0.125, 1e7, float("nan")]), min_size=1), min_size=1))
def test_packing_loses_nothing_whatever_the_values(chunks):
    table = GrowingTable({"issue": int}, expected=4)
    for chunk in map(np.array, chunks):
        columns = {"issue": np.zeros(len(chunk)), "pressure_hpa": chunk, "precipitation_mm": chunk}
        table.add(columns, np.ones(len(chunk), bool))
    for name, column in table.hand_over().items():
        if name != "issue":
            np.testing.assert_array_equal(np.asarray(column, np.float32), np.concatenate(chunks, dtype=np.float32))
