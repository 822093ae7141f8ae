"""What a newcomer types first, and what they are told."""

import json
from pathlib import Path

import pytest

from tests.backyard import TRAINED, install, save, set_clock, weather
from tests.many_stations import folder, one_file, station
from weatherbp.config import packaged


def unix_times(table, written="{:.0f}"):
    times = [written.format(time.timestamp()) for time in table.index]
    table.set_axis(times).to_csv("station.csv", index_label="dateTime")


@pytest.mark.parametrize("command", ["inspect", "forecast"])
def test_unix_times_ask_for_the_zone(cli, command):
    unix_times(weather(7))
    assert "--set timezone=" in cli(f"{command} station.csv").stderr
    assert "--set timezone=" not in cli(f"{command} station.csv --set timezone=UTC").stderr
    save(weather(7))
    assert "--set timezone=" not in cli(f"{command} station.csv").stderr


def test_unix_times_that_a_spreadsheet_rounded_are_named(cli):
    unix_times(weather(7), "{:.5E}")
    assert "spreadsheet has rounded" in cli("inspect station.csv", code=65).stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("forecast a.csv --timezone Asia/Tokyo", "--set timezone="),
        ("train a.csv --tz=Asia/Tokyo", "--set timezone="),
        ("forecast a.csv --max-age 6h", "--set max_age="),
        ("inspect a.csv --model m.npz", "No such option"),
        ("forecast station.yaml", "-c station.yaml"),
        ("verify", "name an archive"),
        ("inspect a.csv --station all --native", "for one station"),
    ],
)
def test_a_slip_is_answered_with_what_to_type(cli, words, said):
    assert said in cli(words, code=2).stderr


def test_a_file_of_several_stations_offers_all_and_inspect_takes_it(cli):
    one_file({"A": station(0.1), "B": station(0.2)})
    assert "A, B, or all" in cli("inspect data", code=65).stderr
    shown = cli("inspect data --station all").stdout
    assert [line.split()[1] for line in shown.splitlines() if line.startswith("Station")] == ["A", "B"]


def test_inspect_goes_on_past_a_station_that_cannot_be_read(cli):
    folder(b=0.1)
    Path("data/a.csv").write_text("Dear neighbour,\nthe frost came early.\n")
    result = cli("inspect data --station all", code=65)
    assert "a failed" in result.stderr
    assert "Station  b" in result.stdout


def test_the_example_config_serves_from_the_first_week_to_verify(cli, monkeypatch):
    Path("station.yaml").write_text(packaged("configs/station.yaml").read_text())
    week = weather()[: 7 * 24]
    save(week)
    set_clock(monkeypatch, week.index[-1])
    told = cli("forecast -c station.yaml").stderr
    assert "built-in model is used" in told
    assert f"Wrote {Path('public/index.html').absolute()}" in told
    page = Path("public/index.html").read_text("utf-8")
    assert 'http-equiv="refresh"' in page
    assert "low and high can lie beyond" in page

    later = install(weather()[: TRAINED + 24])
    set_clock(monkeypatch, later.index[-1])
    assert "built-in" not in cli("forecast -c station.yaml --format json").stderr
    save(weather())
    cli("verify -c station.yaml -q --report out")
    assert json.loads(Path("out/summary.json").read_text())


def test_inspect_shows_ranges_in_the_units_asked_for(cli):
    table = weather(7)
    save(table)
    low, high = table.temperature_c.agg(["min", "max"]) * 1.8 + 32
    assert f"{low:.1f} to {high:.1f} °F" in cli("inspect station.csv --set units=imperial").stdout
