"""A new reader is one entry in the registry, and a new variable one row in the table."""

import io
import json
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from tests.forecast_rows import read_rows
from tests.stations.logs import hourly, read, same, weather, write
from weatherbp.config import defaults
from weatherbp.guidance.reading import read_guidance
from weatherbp.stations import File, names, readers
from weatherbp.variables import TEMPERATURE, VARIABLES, Limits, Variable


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def workbook(table):
    """A toy format that is a zip inside, as real workbooks are."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        file.writestr("toy.json", table.to_json(orient="records"))
    return data.getvalue()


def read_workbook(file, reading):
    with zipfile.ZipFile(io.BytesIO(file.data)) as packed:
        return readers.frame.as_table(file.name, pd.DataFrame(json.loads(packed.read("toy.json"))))


def test_a_registered_reader_serves_observations_guidance_and_archives(monkeypatch):
    reader = SimpleNamespace(recognises=lambda file: isinstance(file, File) and b"toy" in file.data, read=read_workbook)
    monkeypatch.setattr(readers, "READERS", [*readers.READERS, reader])
    table = weather()
    record = read(workbook(table.reset_index().astype({"time": str})))
    same(record.table[table.columns], table)

    forecast = {"issued": "2023-03-11T00:00", "time": "2023-03-11T06:00", "lead_hours": 6, TEMPERATURE: 4.5}
    path = write(workbook(pd.DataFrame([forecast])), "forecast.toy")
    issue_step = np.array([table.index[0].timestamp() // 3600], int)
    same(read_guidance(path, record, defaults()).runs[TEMPERATURE].at(issue_step, 6).value, [4.5])
    same(read_rows(path)[["lead_hours", TEMPERATURE]], [[6, 4.5]])


@pytest.fixture
def water_temperature(monkeypatch):
    variable = Variable("water_temperature", "water temperature", "c", "f", "optional", limits=Limits((-50, 70)))
    monkeypatch.setitem(VARIABLES, variable.column, variable)
    monkeypatch.setitem(names.COLUMNS, variable.name, variable.column)
    caches = (names.recognise, names._own_names, names.units_for)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_a_new_variable_is_read_converted_and_checked_under_its_own_name(water_temperature):
    record = read(hourly("temperature_c,water_temperature_f", "5,50", "6,212", "7,41"))
    same(record.table["water_temperature_c"], [10, nan, 5])
    assert record.masked == {"water_temperature_c": {"impossible": 1}}
