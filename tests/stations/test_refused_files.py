"""A file that cannot be used gets one sentence and the right exit code."""

import gzip
import io
import random
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stations.logs import HEADER, hourly, lines, read, weather, write
from weatherbp.errors import DataError
from weatherbp.stations import sources


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


FILES = {
    "is empty": b"",
    "is empty; give": b"\xef\xbb\xbf\r\n\r\n" + b"\0" * 600,
    "is not a text file": random.Random(0).randbytes(5000),
    "is a damaged database": b"SQLite format 3\0" + bytes(range(256)) * 9,
    "cannot be opened as a workbook": zipped(**{"xl/workbook.xml": "<workbook"}),
    "is not valid JSON": '[{"time": "2024-01-01", "temp": 3}, {"ti',
    "holds no list of observations": '{"forecast": [{"time": "2024-01-01", "temp": 3}]}',
    "cannot be unpacked": gzip.compress(weather().to_csv().encode())[:200],
    "has only the line": lines(HEADER),
    "has no table of times": lines("Dear neighbour,", "the frost came early this year."),
    "export it as CSV": lines("<html>", "<body>404 Not RunValues</body>", "</html>"),
    "number the columns": weather().to_csv(header=False),
    "among time, price, volume": hourly("price,volume", "3,4", "5,6"),
    "no readings of outdoor temperature": hourly("Indoor Temperature,CPU temp", "21,50", "22,51"),
    "temp (empty)": hourly("temp", "", "--"),
    "has no dates": lines("time,temp", "08:55:00,30.5", "08:56:00,30.4"),
    "has both 'temp1' and 'temp2'": hourly("temp1,temp2", "3,20", "4,21"),
    "quote decimal commas": hourly("temp,rh", "3,5,80", "4,5,81"),
    "no temperatures in °C, °F or K": hourly("temp", 1530, 1540, 1550),
    "'(11)' at line 2": hourly("temp", *["(11)"] * 9),
    "a new header at line 4": hourly("temp,rh", "3,80", "4,81") + hourly("rh,temp", "80,3"),
    "repeated times whose readings differ": weather().to_csv() + (weather() + 5).to_csv(header=False),
    "holds forecasts": lines("issued,time,temp", "2024-01-01,2024-01-02,3", "2024-01-02,2024-01-03,3"),
    "starts in the future": weather(start="2150-01-01"),
    "choose with --station from A, B": hourly("station,temp", "A,3", "B,4"),
    "more columns than the limit of 2,000": hourly("temp" + ",x" * 2000, "3" + ",1" * 2000),
    "more columns than the limit of 2,000;": hourly("temp" + ",x" * 90_000, "3" + ",1" * 90_000),
    "day and month swapped": lines(
        "time,temp",
        *(f"{day:%m/%d/%Y},5" if day.day < 13 else f"{day:%d/%m/%Y},5" for day in weather(70, every="D").index),
    ),
    "over the limit of 2,000,000 steps": weather(40, "1750-01-01", "180D").to_csv()
    + weather(600, "1770-01-01", "150D").to_csv(header=False)
    + weather(3000).to_csv(header=False),
}


@pytest.mark.parametrize("cause", FILES)
def test_an_unusable_file_gets_one_sentence(cli, cause):
    result = cli("inspect", write(FILES[cause]), code=65)
    assert cause in result.stderr
    assert result.stderr.startswith("Error: log.csv ")
    assert result.stderr.count("\n") == 1
    assert result.stdout == ""


@pytest.mark.parametrize("path", ["absent.csv", "absent/*.csv", "."])
def test_a_path_with_no_file_is_not_found(cli, path):
    assert cli("inspect", path, code=66).stderr.count("\n") == 1


@pytest.mark.parametrize(
    "setting",
    ["format=wewx", "units.temperature=hPa", "columns.wetness=a", "separator=ab", "encoding=x", "timezone=X/Y"],
)
def test_a_bad_setting_is_named(cli, setting):
    result = cli("inspect --set", f"read.{setting}", write(weather()), code=78)
    assert setting.partition("=")[2] in result.stderr or setting.partition("=")[0] in result.stderr


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped(a=data[:6000], b=data[:6000])])
def test_a_file_past_the_size_limit_is_refused_before_it_is_parsed(monkeypatch, pack):
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="over the limit of 10,000 bytes"):
        read(pack(b"x" * 1_000_000))


@settings(max_examples=80)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(random):
    table = weather(random.choice([1, 3, 40])).assign(station="A", rain=0.2)
    if random.random() < 0.5:
        table = table.set_axis([table.index.date, table.index.time]).rename_axis(["date", "time"])
    data = bytearray(table.to_csv(sep=random.choice(",; ")).encode())
    for _ in range(random.randrange(1, 6)):
        at = random.randrange(min(len(data), random.choice([150, 9999])) + 1)
        pieces = [b"", b"\0", b'"', b"\n", b"\r", b",", b";", b"\xff", b"9" * 30, b"-", b"1e999", b"Z", b"+25:00", b" "]
        data[at : at + random.choice([0, 1, 9])] = random.choice(pieces)
    with suppress(DataError):
        assert len(read(bytes(data)).table) > 0
