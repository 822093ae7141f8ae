import logging
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import backyard, many_stations
from tests.alert_server import SECRET
from weatherbp import config
from weatherbp.models.storage import load_model
from weatherbp.products import alerts
from weatherbp.products.outlook import Outlook
from weatherbp.workflows import destinations

FORECAST = "forecast -c station.yaml -q"
STATE = Path(".station.yaml.alerts.json")
NOON = "2023-10-20 12:00"  # a Friday
NIGHT = "Fri 20 Oct 18:00 to Sat 21 Oct 09:00"
WARNING = "frost warning for Fri night (over 95%)"


def configure(to, alert="event: frost", **settings):
    lines = {"data": "station.csv", "timezone": backyard.ZONE, "frost_below": "40C"} | settings
    text = "".join(f"{key}: {value}\n" for key, value in lines.items())
    Path("station.yaml").write_text(f"{text}alerts:\n  - {{{alert}, to: '{to}'}}\n")


@pytest.fixture
def at(cli, inbox, monkeypatch):
    """Sets the clock, and logs the readings up to then or to `last`. Every night is below the threshold of frost."""
    backyard.install()
    configure(inbox.url)

    def move(time, last=None):
        backyard.save(backyard.weather()[: last or time])
        backyard.set_clock(monkeypatch, pd.Timestamp(time, tz=backyard.ZONE) + pd.Timedelta(minutes=5))

    move(NOON)
    return move


def test_a_message_says_what_when_how_likely_and_the_threshold(cli, at, inbox):
    assert cli(FORECAST).output == ""
    (message,) = inbox.take()
    assert (message["title"], message["type"]) == (f"station: {WARNING}", "warning")
    assert (
        f"{NIGHT}: Frost (temperature below 40.0 °C) is almost certain (over 95%), from about Fri 18:00. Low "
        in message["message"]
    )
    assert "Issued Fri 20 Oct 2023, 12:00 (UTC+02:00)" in message["message"]


def test_messages_follow_the_language_and_the_units(cli, at, inbox):
    cli(FORECAST, "--set=language=vi", "--set=units=imperial")
    (message,) = inbox.take()
    assert message["title"] == "Trạm station: cảnh báo băng giá đêm Thứ Sáu (trên 95%)"
    assert "Từ 18:00 Thứ Sáu 20/10 đến 09:00 Thứ Bảy 21/10: Băng giá (nhiệt độ dưới 104,0 °F)" in message["message"]


def test_each_night_is_told_once(cli, at, inbox):
    told = {}
    for time in (NOON, NOON, "2023-10-20 17:00", "2023-10-20 18:00", "2023-10-21 01:00", "2023-10-21 12:00"):
        at(time)
        cli(FORECAST)
        told |= {message["message"].partition(": ")[0]: time for message in inbox.messages[len(told) :]}
    assert told == {NIGHT: NOON, "Sat 21 Oct 18:00 to Sun 22 Oct 09:00": "2023-10-20 18:00"}
    assert len(inbox.messages) == 2


def test_a_risk_is_told_again_when_it_rises_much_or_passes(cli, at, inbox, monkeypatch):
    course = [
        (0.25, None),
        (0.3, "frost warning for Fri night (30%)"),
        (0.5, None),
        (0.55, "the chance of frost on Fri night has risen to 55%"),
        (0.2, None),
        (0.1, "the chance of frost on Fri night has fallen to 10%"),
        (0.35, "frost warning for Fri night (35%)"),
    ]
    for chance, news in course:
        monkeypatch.setattr(Outlook, "chance", lambda outlook, _, chance=chance: np.full(len(outlook.case), chance))
        cli(FORECAST)
        assert inbox.titles() == ([f"station: {news}"] if news else [])


def test_good_news_of_tomorrow_night_cannot_be_taken_for_tonights(cli, at, inbox, monkeypatch):
    configure(inbox.url, "event: frost, within: 36h")
    cli(FORECAST)
    assert inbox.titles() == [f"station: {WARNING}", "station: frost warning for Sat night (over 95%)"]
    saturday = np.datetime64("2023-10-21")
    monkeypatch.setattr(Outlook, "chance", lambda outlook, _: np.where(outlook.dates == saturday, 1, 0.1))
    cli(FORECAST)
    assert inbox.titles() == ["station: the chance of frost on Sat night has fallen to 10%"]


@given(st.floats(0.05, 1), st.floats(0, 1), st.lists(st.floats(0, 1), max_size=20))
def test_a_wavering_chance_is_told_at_most_once(least, base, wobbles):
    told = None
    news = []
    for wobble in wobbles:
        chance = base + wobble * min(0.2, 0.4 * least)
        if kind := alerts.change(chance, told, least):
            news.append(kind)
            told = chance
    assert news in ([], ["new"])


def test_an_own_event_is_told_with_its_limits_and_hours(cli, at, inbox):
    events = "[{name: mild_day, above: -20, lasting: 2h, start: '08:00', end: '11:00'}]"
    configure(inbox.url, "event: mild_day, within: 48h", events=events)
    cli(FORECAST)
    assert inbox.messages[0]["title"] == "station: over 95% chance of mild day on Sat"
    first, second = (message["message"] for message in inbox.take())
    assert first.startswith("Sat 21 Oct, 08:00 to 11:00: Mild day (temperature above -20.0 °C for 2 hours) is almost")
    assert "from about 08:00" in first
    assert second.startswith("Sun 22 Oct")


def test_an_own_event_whose_conditions_have_held_is_told_as_met(cli, at, inbox):
    events = "[{name: spraying, above: -20, lasting: 3h, start: '06:00', end: '18:00'}]"
    configure(inbox.url, "event: spraying, within: 6h", events=events)
    cli(FORECAST)
    (message,) = inbox.take()
    assert message["title"] == "station: conditions for spraying met on Fri"
    assert "spraying (temperature above -20.0 °C for 3 hours) have been met, from 06:00." in message["message"]


def test_rain_that_has_fallen_is_told_as_recorded(cli, at, inbox):
    table = backyard.weather()[:NOON]
    table["precipitation_mm"] = np.random.default_rng(0).choice([0, 1.5], len(table), p=[0.93, 0.07])
    table.loc[table.index[-3:], "precipitation_mm"] = [3, 6, 4]
    backyard.save(table)
    Path("model.npz").unlink()
    configure(inbox.url, "event: heavy_rain, chance: 0.9")
    cli("train -c station.yaml -q", *(f"--set={key}={value}" for key, value in backyard.TINY.items()))
    cli(FORECAST)
    (message,) = inbox.take()
    assert message["title"] == "station: heavy rain recorded on Fri"
    assert message["message"].startswith("Fri 20 Oct: Heavy rain (10.0 mm or more in the day) has been recorded.")


def test_an_event_that_the_forecast_lacks_is_told_once(cli, at, inbox):
    configure(inbox.url, "event: rain")
    cli(FORECAST)
    cli(FORECAST)
    assert inbox.titles() == ["station: no warnings of rain"]


@pytest.mark.parametrize(("max_age", "code"), [("null", 0), ("6h", 75)])
def test_a_silent_station_is_told_once_and_so_is_its_return(cli, at, inbox, max_age, code):
    configure(inbox.url, frost_below=-40, max_age=max_age, model="builtin")
    for time in ("2023-10-20 20:00", "2023-10-22 20:00"):
        at(time, last=NOON)
        cli(FORECAST, code=code)
    assert "Fri 20 Oct 2023, 12:00" in inbox.messages[0]["message"]
    assert inbox.titles() == ["station has fallen silent"]
    at("2023-10-23 08:00")
    cli(FORECAST)
    cli(FORECAST)
    assert inbox.titles() == ["station is back"]


def test_old_data_within_max_age_still_warns_and_says_that_it_is_old(cli, at, inbox):
    at("2023-10-20 17:00", last=NOON)
    cli(FORECAST, "--set=max_age=12h")
    (message,) = inbox.take()
    assert NIGHT in message["message"]
    assert "OLD DATA" in message["message"]


def test_nights_that_have_ended_are_not_told(cli, at, inbox):
    at("2023-11-20 12:00", last=NOON)
    cli(FORECAST)
    assert inbox.titles() == ["station has fallen silent"]


def test_a_forecast_that_keeps_failing_is_told_once(cli, at, inbox):
    cli(FORECAST)
    inbox.take()
    for time, titles in [("13:00", []), ("16:00", ["station has no forecast"]), ("17:00", [])]:
        at(f"2023-10-20 {time}")
        Path("station.csv").unlink()
        cli(FORECAST, code=66)
        assert inbox.titles() == titles


def test_a_failed_send_fails_the_run_and_is_tried_again(cli, at, inbox, caplog):
    caplog.set_level(logging.DEBUG)
    inbox.status = 500
    output = cli(FORECAST, "--output=now.csv", code=75).output
    assert "Could not send alert 1 (frost)" in output
    assert SECRET not in output + caplog.text + STATE.read_text()
    assert Path("now.csv").exists()
    inbox.status = 200
    cli(FORECAST)
    cli(FORECAST)
    assert inbox.titles() == [f"station: {WARNING}"]


def test_a_crash_in_apprise_shows_no_secret(cli, at, inbox, monkeypatch):
    def crash(*_):
        raise RuntimeError(inbox.url)

    monkeypatch.setattr("apprise.Apprise.notify", crash)
    assert SECRET not in cli(FORECAST, code=75).output


def test_a_wrong_destination_holds_up_no_other(cli, at, inbox):
    both = f"[{{event: frost, to: 'nosuch://{SECRET}'}}, {{event: frost, to: '{inbox.url}'}}]"
    for _ in range(2):
        output = cli(FORECAST, f"--set=alerts={both}", code=78).output
        assert "alert 1 (frost) is not one that apprise can use" in output
        assert SECRET not in output
    assert len(inbox.take()) == 1


@pytest.mark.parametrize("form", ["$ALERT_URL", "${ALERT_URL}/more"])
def test_a_destination_may_come_from_the_environment(cli, at, inbox, monkeypatch, form):
    configure(form)
    monkeypatch.delenv("ALERT_URL", raising=False)
    assert "variable ALERT_URL, which is not set" in cli(FORECAST, "--set=frost_below=-40", code=78).output
    monkeypatch.setenv("ALERT_URL", inbox.url)
    cli(FORECAST)
    assert len(inbox.take()) == 1


def test_a_missing_apprise_is_named_before_there_is_anything_to_send(cli, at, monkeypatch):
    monkeypatch.setattr(destinations, "find_spec", lambda _: None)
    assert "[alerts]" in cli(FORECAST, "--set=frost_below=-40", code=78).output


def test_replays_and_other_data_send_nothing(cli, at, inbox):
    cli(FORECAST, "--at=2023-10-20T12:00")
    cli(FORECAST, "--from=2023-10-20T10:00", "--every=1h")
    backyard.save(backyard.weather()[:NOON], "other.csv")
    cli(FORECAST, "other.csv", "--output=other_forecast.csv")
    assert inbox.take() == []
    assert not STATE.exists()


@pytest.mark.parametrize("station", ["null", "all"])
def test_alerts_need_the_zone_and_the_outputs_do_not(cli, at, inbox, station):
    backyard.save(backyard.weather()[:NOON].tz_localize(None))
    configure(inbox.url, timezone="null", model="builtin", station=station, outputs="[now.csv]")
    assert "set timezone" in cli(FORECAST, code=78).output
    assert Path("now.csv").exists()


def test_a_dead_thermometer_is_told_while_the_rest_goes_on(cli, at, inbox):
    table = backyard.weather()[:NOON].copy()
    table.loc[table.index[-8:], "temperature_c"] = np.nan
    backyard.save(table)
    cli(FORECAST)
    assert inbox.titles() == ["station: no warnings of frost"]


def test_the_night_on_which_summer_time_ends_is_told_once(cli, at, inbox, monkeypatch):
    table = backyard.weather(50)
    for time in pd.date_range("2023-10-28 10:00Z", "2023-10-29 08:00Z", freq="2h"):
        backyard.save(table[:time])
        backyard.set_clock(monkeypatch, time)
        cli(FORECAST, "--model=builtin")
    assert [message["message"][:10] for message in inbox.take()] == ["Sat 28 Oct", "Sun 29 Oct"]


@pytest.mark.parametrize("path", ["station.csv", "model.npz", "station.yaml", "notes.txt"])
def test_the_state_overwrites_nothing(cli, at, inbox, path):
    Path("notes.txt").write_text("mine")
    before = backyard.contents()
    cli(FORECAST, f"--set=alert_state={path}", code=2)
    assert backyard.contents() == before


def test_a_damaged_state_is_begun_afresh(cli, at, inbox):
    cli(FORECAST)
    STATE.write_bytes(STATE.read_bytes()[:60])
    assert "damaged" in cli(FORECAST).output
    assert cli(FORECAST).output == ""
    assert len(inbox.take()) == 2


def start_run():
    """A real process, whose clock says that the record ended long ago."""
    return subprocess.Popen([sys.executable, "-m", "weatherbp", *FORECAST.split()])


def test_runs_at_once_send_one_message(at, inbox):
    assert [run.wait() for run in [start_run(), start_run(), start_run()]] == [0, 0, 0]
    assert inbox.titles() == ["station has fallen silent"]


def test_a_run_that_is_killed_while_sending_loses_nothing(cli, at, inbox):
    inbox.status = 500
    run = start_run()
    inbox.on_message = lambda: (run.kill(), run.wait())
    assert run.wait() != 0
    inbox.status = 200
    assert start_run().wait() == 0
    assert inbox.titles() == ["station has fallen silent"]


def test_each_of_many_stations_has_its_own_alerts(cli, at, inbox):
    table = backyard.weather()
    many_stations.one_file({"hill": table[:NOON], "vale": table[:NOON] - 1, "shore": table[:"2023-10-18"]})
    configure(inbox.url, data="data", station="all", model="builtin", max_age="6h")
    cli(FORECAST, code=75)
    cli(FORECAST, code=75)
    assert sorted(inbox.titles()) == [f"hill: {WARNING}", "shore has fallen silent", f"vale: {WARNING}"]
    at("2023-10-20 17:00")
    many_stations.one_file({"hill": table[:"2023-10-20 17:00"], "shore": table[:"2023-10-20 17:00"]})
    cli(FORECAST, "--set=max_age=1h")
    assert sorted(inbox.titles()) == ["shore is back", f"shore: {WARNING}"]
    at("2023-10-20 19:00")
    cli(FORECAST, "--set=frost_below=-40")
    assert "vale has no forecast" in inbox.titles()


def test_workers_bring_back_what_the_alerts_need(cli, inbox):
    times = pd.date_range(end=pd.Timestamp.now("UTC").floor("h"), periods=120, freq="h")
    table = backyard.weather(5).set_axis(times)
    many_stations.one_file({"hill": table, "shore": table[:-24]})
    configure(inbox.url, data="data", station="all", max_age="6h", jobs=2, outputs="['{station}.txt']")
    cli(FORECAST, code=75)
    titles = inbox.titles()
    assert "shore has fallen silent" in titles
    assert any(title.startswith("hill: frost warning") for title in titles)


def test_no_file_or_output_of_any_command_holds_a_destination(cli, at, inbox, monkeypatch):
    monkeypatch.setattr("weatherbp.models.pooling.LEAST_CASES", 500)
    Path("model.npz").unlink()
    tiny = [f"--set={key}={value}" for key, value in (backyard.TINY | {"horizon": "6h", "tune.hidden": [2]}).items()]
    commands = ["train", "crossval --folds 2", "tune", "inspect", "forecast -o now.json", "forecast -o now.html"]
    shown = [cli(command, "-c", "station.yaml", *tiny).output for command in commands]
    many_stations.folder(hill=0.1, vale=0.2)
    shown.append(cli("train data --station all -c station.yaml", *tiny).output)
    shown.append(cli("pool data -m pool.npz -c station.yaml", *tiny, "--set=network.members=4").output)
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "station.yaml"]
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    assert SECRET not in "".join(shown)
    assert [load_model(path).settings["alerts"] for path in files if path.suffix == ".npz"] == [[]] * 4
    assert "alerts are left out" in Path("best.yaml").read_text()


def test_settings_show_and_pickle_without_the_destination():
    changes = config.changes(None, {"alerts": {"event": "frost", "to": f"nosuch://{SECRET}"}})
    settings = config.override(config.override(config.defaults(), changes), {"seed": 1})
    assert settings.alerts[0].to.reveal() == f"nosuch://{SECRET}"
    assert SECRET not in repr((changes, settings)) + str(pickle.dumps((changes, settings)))


@pytest.mark.parametrize(
    "text",
    [
        "alerts: URL",
        "alerts: [URL]",
        "alerts: {frost: URL}",
        "alerts: [{URL}]",
        "alerts: [{event: URL, to: frost}]",
        "alerts: [{event: frots, to: URL}]",
        "alerts: [{event: frost, chance: URL, to: URL}]",
        "alerts: [{event: frost, chance: 30, to: URL}]",
        "alerts: [{event: frost, within: URL, to: URL}]",
        "alerts: [{event: frost, to: [URL, URL]}]",
        "alerts: [{event: frost, url: URL}]",
        "alerts: [{to: URL}]",
        f"alerts: [{{event: frost, to: nosuch://a,{SECRET}}}]",
        "alerts: [{event: frost, to: 'URL}]",
        "alerts: [{URL, URL}]",
        "alerts:\n  - event: frost\nto: URL",
        "alert: [{event: frost, to: URL}]",
        "events: [{name: a, below: 2, to: URL}]",
        "events: [URL]",
        "read: [{event: frost, to: URL}]",
        "tune: {search: {alerts: [[{event: frost, to: URL}]]}, folds: URL}",
        "URL: frost",
    ],
)
def test_a_slip_in_the_config_is_refused_without_the_destination(cli, text):
    text = text.replace("URL", f"nosuch://user:{SECRET}@host/{SECRET}")
    Path("station.yaml").write_text(text)
    assert SECRET not in cli(FORECAST, code=78).output
    assert SECRET not in cli("forecast --set", text.replace(": ", "=", 1).replace(":\n", "="), code=78).output
