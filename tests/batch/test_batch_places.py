"""`places` gives each station its own coordinates and zone, and with them a provider."""

import time
from pathlib import Path

import pytest

from tests.many_stations import read
from tests.provider_server import Server, observations
from weatherbp.errors import DataError
from weatherbp.stations.places import read_places

# The test server answers only for places near its own.
PLACES = "station,latitude,longitude,timezone\nnorth,40.75,-74,America/New_York\nsouth,40.65,-74,America/Chicago\n"


@pytest.fixture
def provider(cli):
    now = int(time.time())
    server = Server(now)
    Path("data").mkdir()
    for name in ("north", "south", "new"):
        observations(now).to_csv(f"data/{name}.csv", index=False)
    Path("places.csv").write_text(PLACES)
    Path("all.yaml").write_text(
        "data: data\nstation: all\njobs: 1\nplaces: places.csv\nlatitude: 40.7\nlongitude: -74\n"
        f"provider: open-meteo\nprovider_url: {server.url}\n"
    )
    yield server
    server.shutdown()
    server.server_close()


def test_each_station_has_the_providers_forecast_for_its_own_place(cli, provider):
    assert "new: The provider is not used" in cli("forecast -c all.yaml -o all.csv").stderr
    assert sorted(path.name for path in Path("fetched").glob("*.sqlite")) == [
        "open-meteo_40.65_-74.00.sqlite",
        "open-meteo_40.75_-74.00.sqlite",
    ]
    table = read("all.csv").set_index("station")
    assert table.credit.groupby("station").count().to_dict() == {"new": 0, "north": 72, "south": 72}
    assert table.time["north"].iloc[0][-6:] != table.time["south"].iloc[0][-6:]

    asked = len(provider.requests)
    cli("forecast -c all.yaml --station south -o south.csv")
    assert list(read("south.csv").temperature_c) == list(table.temperature_c["south"])
    assert "no row for 'new'" in cli("forecast -c all.yaml --station new", code=78).stderr
    assert len(provider.requests) == asked


def test_inspect_shows_each_station_in_its_own_zone(cli, provider):
    shown = cli("inspect -c all.yaml").stdout
    assert "America/New_York" in shown and "America/Chicago" in shown


def test_the_archive_has_the_threshold_that_a_providers_rain_was_forecast_for(cli, provider):
    cli("forecast -c all.yaml --set rain_at_least=1 --set archive=archive.csv")
    headers = [name for name in read("archive.csv") if name.startswith("rain_")]
    assert headers == [f'{name}_probability {{"at_least_mm": 1.0}}' for name in ("rain_step", "rain_24h", "rain")]


def test_fetch_stores_a_run_for_each_place(cli, provider):
    result = cli("fetch -c all.yaml", code=65)
    assert "Stored 2 runs for 2 of 3 stations" in result.stdout and "new failed" in result.stderr


def test_a_provider_needs_places_and_this_machine(cli, provider):
    assert "places" in cli("forecast -c all.yaml --set places=null", code=78).stderr
    assert "Dask" in cli("forecast -c all.yaml --scheduler tcp://127.0.0.1:1", code=78).stderr
    assert not provider.requests


def test_places_are_read_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "places.csv"
    lines = ["Our sites", "Station;Latitude;Longitude;Elevation;Note", "007;52,5;13,4;;roof", ";;;;", "Köln;50,9;7;53;"]
    path.write_text("\r\n".join(lines), "utf-16")
    assert read_places(str(path)) == {
        "7": {"latitude": 52.5, "longitude": 13.4},
        "köln": {"latitude": 50.9, "longitude": 7, "elevation": 53},
    }


def test_a_short_file_with_many_accents_stays_utf_8(tmp_path):
    (tmp_path / "places.csv").write_text(PLACES + "Buë Bôrô-Viçtüré,−1.5,2,\n", "utf-8")
    assert read_places(str(tmp_path / "places.csv"))["buë bôrô-viçtüré"] == {"latitude": -1.5, "longitude": 2}


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("c,95,0,", "line 4: The setting latitude cannot be"),
        ("c,52N,0,", "line 4.*'52N'"),
        ("c,52,,", "at line 4; give"),
        ("c,52,5,13,4,UTC", "at line 4; give"),
        ("c,52,0,Berlin", "Europe/Berlin"),
        ("North,52,0,", "second place for 'North' at line 4"),
    ],
)
def test_a_wrong_place_is_named_with_its_line(tmp_path, row, complaint):
    (tmp_path / "places.csv").write_text(PLACES + row)
    with pytest.raises(DataError, match=complaint):
        read_places(str(tmp_path / "places.csv"))
