"""The table, the bulletin and the page of many stations, and their notices."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from tests.backyard import save, set_clock
from tests.many_stations import FORECAST, TRAIN, folder, station
from weatherbp.batch.notices import Notices

COLD = "<b>hollow & a name that is far too long for one column"


@pytest.fixture
def network(cli, monkeypatch):
    """One station is below freezing, one is warm, one stopped five days ago and one cannot be read."""
    Path("data").mkdir()
    table = station(0.1)
    for name, shift in ((COLD, -table.temperature_c.max() - 5), ("coast", 15)):
        save(table.assign(temperature_c=table.temperature_c + shift), f"data/{name}.csv")
    save(table.assign(temperature_c=table.temperature_c - 30)[:-120], "data/stopped.csv")
    Path("data/broken.csv").write_text("nothing")
    set_clock(monkeypatch, table.index[-1])


def test_the_bulletin_opens_with_who_has_frost_and_then_has_each_stations_own_lines(cli, network):
    text = cli(f"{FORECAST} --format text", code=65).stdout
    opening, frost, *_ = text.split("\n\n")
    assert "No forecast could be made for: broken." in opening and "not current: stopped." in opening
    assert f"Tonight: {COLD} (over 95%)." in frost
    assert "coast" not in frost and "stopped" not in frost  # The frost of the one that stopped is long over.
    alone = cli("forecast data/coast.csv --format text").stdout.splitlines()
    section = next(part for part in text.split("\n\n") if part.startswith("coast\n")).splitlines()
    assert section[2:] == [line for line in alone[1:-1] if line]
    assert text.count("within the ranges") == text.count("built-in") == 1


def test_the_page_follows_language_and_units_and_is_replaced_by_the_next(cli, network):
    Path("all.yaml").write_text(
        "data: data\nstation: all\njobs: 1\noutputs: [{path: all.html, language: vi, units: imperial}, all.txt]"
    )
    for _ in range(2):
        cli("forecast -c all.yaml", code=65)
    page = Path("all.html").read_text()
    assert '<html lang="vi">' in page and "Dự báo thời tiết 3 trạm" in page and "°F" in page and "°C" not in page
    assert "<b>hollow" not in page and "broken.csv" not in page
    assert set(re.findall(r'href="#([\w-]+)"', page)) == set(re.findall(r' id="([\w-]+)"', page))
    assert page.count('role="img"') == 3 and len(page) < 3 * 25_000


@pytest.mark.parametrize("how", ["", "--daily", "--at 2023-09-25T12:00"])
def test_the_table_fits_a_terminal(cli, network, how):
    lines = cli(f"{FORECAST} --set units=imperial {how}", code=65).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert any(line.startswith("coast") for line in lines) and any("hollow" in line and "…" in line for line in lines)


def test_the_tables_figures_are_the_stations_own(cli, network):
    row = next(line for line in cli(FORECAST, code=65).stdout.splitlines() if line.startswith("coast")).split()
    alone = json.loads(cli("forecast data/coast.csv --format json").stdout)
    days = [f"{day['temperature_max_c']:.0f}/{day['temperature_min_c']:.0f}" for day in alone["days"][:3]]
    assert row == ["coast", f"{alone['night']['temperature_min_c']:.0f}", "0%", *days]


def test_stations_with_no_known_days_are_shown_by_lead(cli):
    Path("data").mkdir()
    for name in "ab":
        save(station(0.1).tz_convert("UTC"), f"data/{name}.csv")
    result = cli(FORECAST)
    assert "+72 hours" in result.stdout and "Every station: Days and nights are left out" in result.stdout
    assert result.stderr.count("times are in UTC") == 1
    cli(f"{FORECAST} -o all.html")


def test_notices_of_one_kind_are_said_once_in_whatever_order_they_come():
    said = {
        "b": ["data/b.csv: left out 1 row.", "No zone.", "b is late."],
        "a": ["data/a.csv: left out 12 rows.", "data/a2.csv: left out 3 rows.", "No zone.", "a is late."],
        "c": ["No zone.", "The rain sensor is dead."],
    }
    for order in ("abc", "cba"):
        notices = Notices()
        for name in order:
            notices.add(name, said[name])
        assert list(notices.lines(3)) == [
            "Every station: No zone.",
            "a: a is late.",
            "  Likewise b.",
            "a: data/a.csv: left out 12 rows.",
            "  Likewise b.",
            "a: data/a2.csv: left out 3 rows.",
            "c: The rain sensor is dead.",
        ]


def test_the_ranking_fits_a_terminal_and_follows_language_and_figures(cli):
    folder(**{COLD: 0.0, "b": 0.3})
    lines = cli(f"{TRAIN} --set jobs=1 --set language=vi --figures svg").stdout.splitlines()
    assert max(map(len, lines)) <= 80 and any(re.search(r"^b +\d +[-+]\d+,\d%", line) for line in lines)
    assert "Xếp hạng các trạm" in Path("out/report.html").read_text()
    assert "&lt;b&gt;hollow" in Path("out/figures/skill-by-station.svg").read_text()
    assert list(pd.read_csv("out/tables/ranking.csv")["hạng"]) == [1, 2]
