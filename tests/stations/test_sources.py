"""Databases, workbooks, JSON, Parquet and registers."""

import gzip
import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from numpy import nan

from tests.stations import databases
from tests.stations.logs import lines, native, read, same, told, weather, write
from tests.stations.test_refused_files import zipped
from weatherbp.config import load_settings
from weatherbp.errors import DataError
from weatherbp.stations import read_record, split_stations
from weatherbp.stations.readers import database, workbook

TABLE = weather()
ROWS = TABLE.reset_index().astype({"time": str})


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_path(path, **settings):
    return read_record(path, load_settings(None, settings))


def test_weewx_is_read_in_short_queries_also_from_an_archive_or_another_machine(monkeypatch):
    monkeypatch.setattr(database, "ROWS_A_QUERY", 7)
    path = Path(databases.weewx(TABLE, "a #1?.sdb"))
    record = read_path(path)
    same(record.table[TABLE.columns], TABLE)
    assert "inTemp" in record.unused
    assert read(gzip.compress(path.read_bytes())).table.equals(record.table)
    ((_, source),) = split_stations(path, load_settings(None, {}))
    path.unlink()
    assert read_path(pickle.loads(pickle.dumps(source))).table.equals(record.table)


def test_a_writer_can_commit_between_any_two_queries(monkeypatch):
    path = databases.weewx(TABLE)
    connect = sqlite3.connect
    commits = []

    def write_now(statement):
        if "LIMIT" in statement:
            with closing(connect(path, timeout=0)) as writer, writer:
                writer.execute("UPDATE archive SET inTemp = inTemp + 1")
            commits.append(statement)

    def traced(*arguments, **options):
        class Connection(sqlite3.Connection):
            def execute(self, sql, parameters):
                write_now(sql)
                return super().execute(sql, parameters)

        return connect(*arguments, **options, factory=Connection)

    monkeypatch.setattr(database, "ROWS_A_QUERY", 20)
    monkeypatch.setattr(sqlite3, "connect", traced)
    same(read_path(path).table[TABLE.columns], TABLE)
    assert len(commits) > 4


def test_a_locked_foreign_or_damaged_database_is_named_as_such(cli, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    path = Path(databases.weewx(weather(2000)))
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        # Closing the file drops this process's locks, but SQLite still knows of them.
        assert "is locked by another program" in cli("inspect", path, code=75).stderr
    with closing(sqlite3.connect("shop.db")) as other:
        other.execute("CREATE TABLE orders (price)")
    assert "its tables are orders" in cli("inspect shop.db", code=65).stderr
    path.write_bytes(path.read_bytes()[:20_000])
    assert "is a damaged database" in cli("inspect", path, code=65).stderr


def test_home_assistant_joins_statistics_and_states_and_leaves_no_files_behind():
    day = "2024-01-01 "
    states = {
        "sensor.gw_outdoor_temperature": [
            (day + "03:00", "50", "°F"),
            (day + "04:00", "unavailable", "°C"),
            (day + "05:00", "12", "°C"),
        ],
        "sensor.study_temperature": [(day + "03:00", "21", "°C")],
        "sensor.study_humidity": [(day + "03:00", "40", "%")],
        "sensor.gw_daily_rain": [(day + "03:00", "0", "mm")],
        "sensor.gw_daily_rain_piezo": [(day + "03:00", "3", "mm")],
        "light.hall": [(day + "03:00", "on", None)],
    }
    hours = [day + "00:00", day + "01:00", day + "03:00"]
    statistics = {
        "sensor.gw_outdoor_temperature": ("°C", zip(hours, [8, 9, 30], [None] * 3, strict=True)),
        "sensor.gw_daily_rain_piezo": ("mm", zip(hours, [None] * 3, [1, 2.5, 3], strict=True)),
    }
    record = read_path(databases.home_assistant(states, statistics), read={"checks": False})
    assert list(record.table) == ["temperature_c", "precipitation_mm"]
    assert record.table.index[0] == pd.Timestamp(day + "01:00Z")  # An hour's mean is known when it ends.
    same(record.table["temperature_c"].iloc[[0, 1, 2, 4]], [8, 9, 10, 12])
    same(record.table["precipitation_mm"], [nan, 1.5, 0.5, 0, 0])
    assert record.unused["sensor.study_humidity [%]"] == "humidity"
    assert [path.name for path in Path().iterdir()] == ["home-assistant_v2.db"]


def test_a_homes_thermometers_are_not_chosen_by_the_length_of_their_names():
    names = ("sensor.den_temperature", "sensor.north_wall_temperature")
    path = databases.home_assistant({name: [("2024-01-01", "5", "°C"), ("2024-01-02", "6", "°C")] for name in names})
    with pytest.raises(DataError, match="choose the outdoor one"):
        read_path(path)
    assert names[1] in read_path(path, read={"columns": {"temperature": names[1]}}).origin.columns["temperature_c"]


@pytest.mark.parametrize("busier", ["absolute", "relative"])
def test_a_homes_two_pressures_give_the_same_one_whichever_changed_more_often(busier):
    times = pd.date_range("2024-01-01", periods=100, freq="10min")
    states = {"sensor.gw_outdoor_temperature": [(time, f"{5 + row / 10}", "°C") for row, time in enumerate(times)]}
    for kind, level in (("absolute", 950), ("relative", 1010)):
        rows = [(time, f"{level + row / 10}", "hPa") for row, time in enumerate(times)]
        states[f"sensor.gw_{kind}_pressure"] = rows if kind == busier else rows[:50] + rows[51:]
    record = read_path(databases.home_assistant(states))
    assert record.origin.pressure == "station"
    assert "another kind" not in told(record)


def xlsx(**sheets):
    """A workbook of rows of cells, or of a sheet's own XML."""

    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    parts = {}
    for name, rows in sheets.items():
        xml = rows if isinstance(rows, str) else "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{name}.xml"] = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationship Id="{}" Type="' + kind + '/{}" Target="{}.xml"/>'
    links = "".join(link.format(name, "worksheet", name) for name in sheets)
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    parts["_rels/.rels"] = f"<Relationships>{link.format('a', 'officeDocument', 'xl/workbook')}</Relationships>"
    return zipped(**parts)


def test_a_workbooks_sheets_join_and_those_with_no_readings_are_passed_over():
    header, rows = list(ROWS), ROWS.to_numpy().tolist()
    book = xlsx(Notes=[["Bought in 2020"]], A=[["Garden"], header, *rows[:30]], B=[header, *rows[30:]])
    record = read_path(write(book, "garden.xlsx"))
    same(record.table[TABLE.columns], TABLE)
    assert record.name == "garden"
    assert "Notes" in told(record)
    assert read_path(write(zipped(**{"a.xlsx": book}), "a.zip")).table.equals(record.table)


def test_a_workbook_past_its_limits_is_refused_before_it_is_opened(monkeypatch):
    stray = '<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    with pytest.raises(DataError, match="reaches XFD1048576"):
        read(xlsx(A=stray))
    monkeypatch.setattr(workbook, "MAX_BYTES", 10_000)
    with pytest.raises(DataError, match="over the limit of 10,000 bytes"):
        read(xlsx(A=[[1]] * 1000))


@pytest.mark.parametrize(
    "text",
    [
        ROWS.to_json(orient="records", indent=2),
        ROWS.to_json(orient="records", lines=True) + '{"time": "2023-03-14 00:00", "temperature_c": 1',
        ROWS.to_json(orient="table"),
        TABLE.set_axis(ROWS["time"]).to_json(orient="index"),
        TABLE.set_axis(ROWS["time"]).to_json(orient="columns"),
        json.dumps({"station": {"name": "A"}, "hourly": ROWS.to_dict("list")}),
    ],
    ids=["rows", "lines", "table", "rows by time", "columns by time", "columns"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_is_read_in_each_of_its_layouts(text, encoding):
    same(read(text.encode(encoding)).table[TABLE.columns], TABLE)


def test_json_gives_the_units_and_the_offset_beside_its_columns():
    columns = {"time": ["2024-01-01T01:00", "2024-01-01T02:00"], "temperature_2m": [41, 50]}
    found = native(
        json.dumps({"utc_offset_seconds": 3600, "hourly_units": {"temperature_2m": "°F"}, "hourly": columns})
    )
    same(found, [[5], [10]])
    assert found.index[0] == pd.Timestamp("2024-01-01T00:00Z")


def test_a_folders_json_is_data_only_where_it_has_no_other():
    write(ROWS.to_json(orient="records"), "logs/a.json")
    assert len(read_path("logs").table) == len(TABLE)
    write(TABLE[:5], "logs/b.csv")
    assert len(read_path("logs").table) == 5


def test_parquet_is_read_or_its_extra_is_named():
    with pytest.raises(DataError, match=r"damaged Parquet|weatherbp\[parquet\]"):
        read(b"PAR1\x15 cut short")
    pytest.importorskip("pyarrow")
    same(read(TABLE.to_parquet()).table[TABLE.columns], TABLE)


def year_block(year, months, title="Lượng mưa ngày (mm)", separator=","):
    """A register in which it rains month + day / 100 mm on odd days, and a dash marks the others."""
    days = [[day, *(month + day / 100 if day % 2 else "-" for month in range(1, 13))] for day in range(1, 32)]
    rows = [
        [title],
        [f"Trạm Láng - Năm {year}"],
        ["In ngày 05/03/2019"],
        ["Ngày", *months],
        *days,
        ["Tổng", *[99] * 12],
        [],
    ]
    return lines(*(separator.join(map(str, row)) for row in rows))


ROMAN = "I II III IV V VI VII VIII IX X XI XII"


@pytest.mark.parametrize(
    "months", [ROMAN.split(), range(1, 13), [f"Tháng {n}" for n in range(1, 13)], [f"T{n}" for n in range(1, 13)]]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_days_down_and_months_across_are_read_a_year_to_a_block(months, separator):
    rain = read("".join(year_block(year, months, separator=separator) for year in (2007, 2008))).table
    assert rain.index.equals(pd.date_range("2007-01-01", "2008-12-31"))
    same(rain["precipitation_mm"][["2007-03-21", "2008-02-29", "2008-07-02"]], [3.21, 2.29, 0])


def test_a_sheets_name_gives_the_year_and_without_one_it_is_asked_for():
    rows = [
        ["Nhiệt độ trung bình (°C)"],
        ["Ngày", *range(1, 13)],
        *([day] + [20 + day / 10] * 12 for day in range(1, 32)),
    ]
    table = read_path(write(xlsx(**{"2007": rows, "2008": rows}), "a.xlsx")).table
    same(table["temperature_c"][["2007-01-05", "2008-12-31"]], [20.5, 23.1])
    with pytest.raises(DataError, match="no year"):
        read(xlsx(A=rows))


def test_two_blocks_for_the_same_days_are_refused():
    with pytest.raises(DataError, match="a sheet of its own"):
        read(year_block(2007, range(1, 13)) + year_block(2007, range(1, 13)).replace("3.21", "5"))


@pytest.mark.parametrize(
    ("head", "date"),
    [
        (
            "Ngày," + ",".join(f"{name} {hour}h" for name in ("Nhiệt độ", "Độ ẩm") for hour in (1, 7, 13, 19)),
            "{}/07/2010",
        ),
        ("Ngày,Nhiệt độ (°C),,,,Độ ẩm (%),,,\n,1h,7h,13h,19h,1h,7h,13h,19h", "{}/07/2010"),
        ("Tháng 7 năm 2010\nNgày,Nhiệt độ (°C),,,,Độ ẩm (%),,,\n,1 giờ,7 giờ,13 giờ,19 giờ,1h,7h,13h,19h", "{}"),
    ],
)
def test_readings_side_by_side_become_rows(head, date):
    table = read(lines(head, *(f"{date.format(day)},25,26,33,29,90,85,55,70" for day in (20, 21)))).table
    assert table.index.equals(pd.date_range("2010-07-20 01:00", periods=8, freq="6h"))
    same(table[["temperature_c", "humidity_pct"]][:3], [[25, 90], [26, 85], [33, 55]])
