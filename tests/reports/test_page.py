import re

import pandas as pd
import pytest

from tests import backyard

NOON = "2023-10-20 12:00"


@pytest.fixture
def show(cli, monkeypatch):
    backyard.set_clock(monkeypatch, pd.Timestamp(NOON, tz=backyard.ZONE))

    def output(form, *flags, warmer=0):
        table = backyard.weather()[:NOON].copy()
        table["temperature_c"] += warmer
        backyard.save(table)
        return cli(f"forecast station.csv -m builtin --format {form}", *flags).stdout

    return output


def test_the_page_leads_with_now_tonight_and_the_days(show):
    leading, _, _ = show("html", "--set=frost_below=40C").partition("<svg")
    titles = re.findall("<h2>(.*?)</h2>", leading)
    assert titles == ["Now (12:00)", "Tonight", "Today (Fri 20 Oct)", "Tomorrow (Sat 21 Oct)", "Sun 22 Oct"]
    assert f"{backyard.weather().loc[NOON, 'temperature_c']:.1f} °C" in leading
    assert re.findall('notable">(.*?)<', leading) == ["Frost over 95%", "Frost recorded", *["Frost over 95%"] * 2]


def test_a_days_expected_rain_is_not_shown_as_recorded(cli, monkeypatch):
    backyard.set_clock(monkeypatch, pd.Timestamp(NOON, tz=backyard.ZONE))
    table = backyard.weather()[:NOON].assign(precipitation_mm=0.0)
    table.loc[table.index[::-30], "precipitation_mm"] = 1.5
    backyard.save(table)
    page = cli("forecast station.csv -m builtin --format html").stdout
    assert re.search(r">Rain recorded · [\d.]+ mm expected in all<", page)


def test_a_replay_does_not_say_now_or_tonight(show):
    titles = re.findall("<h2>(.*?)</h2>", show("html", "--at=2023-10-19T12:00"))
    assert titles[:3] == ["At 12:00", "The night into Fri 20 Oct", "Thu 19 Oct"]


@pytest.mark.parametrize("form", ["html", "text"])
@pytest.mark.parametrize(
    ("flags", "said"),
    [([], "below 14.0 °C at the sensor"), (["--set=language=vi", "--set=units=imperial"], "xuống dưới 57,2 °F")],
)
def test_the_threshold_of_frost_is_stated(show, form, flags, said):
    assert said in show(form, "--set=frost_below=14", *flags)


@pytest.mark.parametrize("form", ["html", "text"])
@pytest.mark.parametrize(("language", "word"), [("en", "frost"), ("vi", "băng giá")])
def test_the_tropics_hear_nothing_of_frost(show, form, language, word):
    assert word not in show(form, f"--set=language={language}", warmer=16).lower()
