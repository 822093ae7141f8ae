import gzip
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from pathlib import Path

import numpy as np
import pytest

import weatherbp
from tests.outside import FLAGS
from tests.provider_server import HOUR, MODIFIED, met_norway, observations, temperature
from weatherbp import pipeline
from weatherbp.errors import RetryError
from weatherbp.guidance import fetching
from weatherbp.guidance.fetching import fetch_newest
from weatherbp.guidance.providers import PROVIDERS
from weatherbp.guidance.runs import step_numbers
from weatherbp.guidance.store import Store
from weatherbp.models.storage import load_model
from weatherbp.variables import DAY, RAIN, TEMPERATURE, WIND_SPEED

CONFIG = "-c home/station.yaml"
each_provider = pytest.mark.parametrize("provider", PROVIDERS)


def gather(settings, live=True):
    return pipeline.gather(settings.data, settings, load_model("builtin"), live=live)


def said(record, leads, column=TEMPERATURE, part="value"):
    """What the guidance says at the last observation."""
    last = step_numbers(record.table.index, record.origin.step_seconds)[-1:]
    return getattr(record.guidance.runs[column].at(last, np.array(leads)), part)


def stored(settings):
    return Store(settings).runs(0, 2**40)


@each_provider
def test_a_live_forecast_gets_the_newest_run_in_metric_units(server, station, provider):
    record = gather(station(provider))
    leads = np.array([1, 2, 30])
    np.testing.assert_allclose(said(record, leads), temperature((server.now // HOUR + leads) * HOUR), atol=1e-4)
    np.testing.assert_allclose(said(record, range(1, 73), WIND_SPEED), 5)
    np.testing.assert_allclose(said(record, range(1, 73), RAIN), 0.5)
    assert record.guidance.credit == PROVIDERS[provider].CREDIT and "," not in record.guidance.credit


@each_provider
def test_only_the_place_is_sent_and_nothing_until_a_run_is_due(cli, server, station, provider):
    station(provider, more="provider_contact: me@example.org\nelevation: 10.4")
    assert "Stored 1 run" in cli(f"fetch {CONFIG}").stdout
    sent = " ".join(server.paths)
    assert "40.7" in sent and "40.701" not in sent and "10.4" not in sent and "station" not in sent
    for _, headers in server.requests:
        assert headers["User-Agent"].startswith("weatherbp/0.") and headers["User-Agent"].endswith(" me@example.org")
        assert set(headers) == {"Host", "User-Agent", "Accept-Encoding"}
    server.requests.clear()
    assert "no new run" in cli(f"fetch {CONFIG}").stdout
    cli(f"forecast {CONFIG}")
    assert server.requests == []
    server.advance(6)
    cli(f"forecast {CONFIG}")
    assert len(stored(station(provider))) == 2
    assert [path.parent.name for path in Path().rglob("*.sqlite")] == ["fetched"] and Path("home/fetched").is_dir()


@pytest.mark.parametrize("provider", ["met-norway", "nws"])
def test_expires_and_last_modified_are_obeyed(server, station, provider):
    settings = station(provider)
    server.reply_headers = {"Last-Modified": MODIFIED, "Expires": formatdate(server.now + 3 * HOUR, usegmt=True)}
    server.unchanged = True
    fetch_newest(settings)
    server.requests.clear()
    server.advance(2)
    fetch_newest(settings)
    assert server.requests == []
    for _ in range(2):
        server.advance(2)
        assert fetch_newest(settings).added == 0
    assert [headers["If-Modified-Since"] for _, headers in server.requests] == [MODIFIED] * 2


def test_replays_and_training_fetch_nothing_and_a_model_forgets_the_provider(cli, server, station):
    station("met-norway", days=20)
    cli(f"forecast {CONFIG} --at 2025-02-28T00:00")
    assert "No stored run" in cli(f"train {CONFIG}", *FLAGS).stderr
    cli("forecast home/station.csv -m home/model.npz")
    assert server.requests == []
    assert [key for key in load_model("home/model.npz").settings if "provider" in key] == []


def test_a_run_that_came_after_the_last_observation_serves_only_a_live_forecast(server, station):
    settings = station("met-norway")
    fetch_newest(settings)
    server.advance(3)
    server.fault = lambda reply: reply.answer(
        200, json.dumps(met_norway(server.arrived)).replace("5.0}", "9.0}").encode()
    )
    assert list(said(gather(settings), [1, 5], WIND_SPEED)) == [5, 9]  # The new run starts after the first lead.
    assert list(said(gather(settings, live=False), [1, 5], WIND_SPEED)) == [5, 5]


def elsewhere(reply):
    document = reply.forecast()[1]
    reply.answer(200, document | {"latitude": 52.5, "geometry": {"coordinates": [13.4, 52.5]}})


def whole(reply):
    return json.dumps(reply.forecast()[1]).encode()


FAULTS = {
    "403": lambda reply: reply.answer(403, b"<html>Forbidden</html>"),
    "429": lambda reply: reply.answer(429, {"error": True, "reason": "Hourly limit\x1b[2J"}),
    "503": lambda reply: reply.answer(503),
    "error in a 200": lambda reply: reply.answer(200, {"error": True, "reason": "Overloaded"}),
    "error after the body": lambda reply: reply.answer(200, whole(reply)[:900] + b"Unexpected error while streaming"),
    "cut": lambda reply: reply.answer(200, whole(reply)[:900], **{"Content-Length": 9000}),
    "huge": lambda reply: reply.answer(200, gzip.compress(b" " * 9_000_000), **{"Content-Encoding": "gzip"}),
    "login page": lambda reply: reply.answer(200, b"<html>Sign in</html>"),
    "other JSON": lambda reply: reply.answer(200, {"properties": [1]}),
    "a list": lambda reply: reply.answer(200, [1]),
    "another place": elsewhere,
    "redirect loop": lambda reply: reply.answer(302, Location=reply.path),
    "hung up": lambda reply: None,
    "dripping body": lambda reply: reply.drip(b"HTTP/1.0 200 OK\r\n\r\n"),
    "dripping header": lambda reply: reply.drip(b"HTTP/1.0 200 OK\r\nServer:"),
}


@pytest.mark.parametrize(
    ("provider", "fault"),
    [(name, fault) for name in PROVIDERS for fault in FAULTS if name == "met-norway" or "drip" not in fault],
)
def test_a_failure_keeps_the_last_run_and_is_got_over(server, station, monkeypatch, provider, fault):
    fetch_newest(station(provider))
    server.advance(6)
    settings = station(provider)
    server.fault = FAULTS[fault]
    with monkeypatch.context() as patch:
        patch.setattr(fetching, "TIME_LIMIT", 0.3 if "drip" in fault else 8)
        record = gather(settings)
    assert record.fetch_failed and list(said(record, [1], part="age")) == [6]
    assert any("No new run could be had" in notice and notice.isprintable() for notice in record.notices)
    server.fault = None
    server.advance(1)
    assert not gather(settings).fetch_failed and len(stored(settings)) == 2


@pytest.mark.parametrize("format", ["table", "csv", "json", "text", "home-assistant", "svg", "html"])
def test_every_output_gives_the_credit_and_says_that_a_fetch_failed(cli, server, station, format):
    station("open-meteo")
    text = cli(f"forecast {CONFIG} --format {format}").stdout
    assert "https://open-meteo.com/" in text and "fetch" not in text
    assert ('href="https://open-meteo.com/"' in text) == (format == "html")
    server.advance(6)
    server.fault = FAULTS["503"]
    station("open-meteo")
    text = cli(f"forecast {CONFIG} --format {format} -q").stdout
    assert "https://open-meteo.com/" in text
    assert ("fetch_failed" if format == "csv" else "No new run could be fetched") in text


def test_a_forecast_with_its_credit_can_be_verified(cli, server, station):
    station("met-norway")
    cli(f"forecast {CONFIG} -o first.csv")
    server.advance(48)
    station("met-norway", days=7)
    cli(f"verify first.csv {CONFIG}")
    assert len(server.requests) == 1


def test_a_bad_reply_is_not_confirmed_by_the_next_request(server, station):
    server.fault = lambda reply: reply.answer(200, {"properties": {}}, **{"Last-Modified": MODIFIED})
    with pytest.raises(RetryError):
        fetch_newest(station("met-norway"))
    server.fault = None
    server.unchanged = True
    server.advance(1)
    assert fetch_newest(station("met-norway")).added == 1


def test_a_throttled_client_stays_away_and_keeps_saying_why(cli, server, station):
    station("met-norway")
    server.fault = lambda reply: reply.answer(429, **{"Retry-After": 2 * HOUR})
    assert "429" in cli(f"fetch {CONFIG}", code=75).stderr
    server.advance(1)
    assert "429" in cli(f"forecast {CONFIG}").stderr
    assert len(server.requests) == 1


def test_a_packed_redirected_or_deprecated_reply_is_taken(server, station):
    def fault(reply):
        if reply.path != "/moved":
            return reply.answer(301, Location="/moved")
        return reply.answer(203, gzip.compress(whole(reply)), **{"Content-Encoding": "gzip"})

    server.fault = fault
    added, notices = fetch_newest(station("met-norway"))
    assert added == 1 and "will end soon" in notices[0]


def test_open_meteo_falls_back_on_the_run_before_until_the_latest_can_be_had(server, station):
    settings = station("open-meteo")
    latest = server.now // DAY * DAY + 6 * HOUR
    server.lacking = {latest}
    fetch_newest(settings)
    server.lacking = set()
    fetch_newest(settings)
    times = [(run.issued, run.available) for run in stored(settings)]
    assert times == [(latest - 6 * HOUR, latest + 2 * HOUR), (latest, server.arrived + 600)]


def test_past_runs_are_resumed_dated_late_enough_and_trained_on(cli, server, station):
    settings = station("open-meteo", days=16)
    server.lacking = {server.now // DAY * DAY - 5 * DAY}
    server.fault = lambda reply: reply.answer(*((429,) if len(server.requests) > 20 else reply.forecast()))
    assert "Stored 20 of" in cli(f"fetch {CONFIG} --past", code=75).stderr
    server.fault = None
    assert "lacks 1 of" in cli(f"fetch {CONFIG} --past").stderr
    asked = [path for path in server.paths if "run=" in path]
    assert len(asked) == len(set(asked)) + 1  # Only the refused request was made again.
    assert {run.available - run.issued for run in stored(settings)} == {8 * HOUR}
    server.requests.clear()
    assert "covers 100% of the record" in cli(f"train {CONFIG}", *FLAGS).stderr
    cli(f"fetch {CONFIG} --past")
    assert server.requests == []


def test_past_runs_keep_within_a_days_calls(cli, server, station, monkeypatch):
    monkeypatch.setattr(fetching, "DAILY_CALLS", 5)
    station("open-meteo")
    for _ in range(2):
        assert "limit for a day" in cli(f"fetch {CONFIG} --past", code=75).stderr
    assert len(server.requests) == 5


def test_a_live_forecast_reads_only_recent_runs_and_a_replay_all(server, station):
    fetch_newest(station("met-norway"))
    server.advance(80 * 24)
    settings = station("met-norway", days=90)
    fetch_newest(settings)
    live, replay = (len(gather(settings, live).guidance.runs[TEMPERATURE].keys) for live in (True, False))
    assert replay == 2 * live


def test_of_hourly_runs_a_live_forecast_thins_only_the_older(server, station, monkeypatch):
    monkeypatch.setattr("weatherbp.guidance.stored._MOST_LIVE_RUNS", 10)
    settings = station("met-norway")
    for _ in range(40):
        server.advance(1)
        fetch_newest(settings)
    record = gather(station("met-norway"))
    ages = record.guidance.runs[TEMPERATURE].at(step_numbers(record.table.index, HOUR)[-40:], 1).age
    assert ages[:16].max() == 3 and not ages[16:].any()


def test_runs_at_once_make_one_request(server, station):
    settings = station("met-norway")
    with ThreadPoolExecutor(4) as pool:
        assert sum(fetched.added for fetched in pool.map(fetch_newest, [settings] * 4)) == 1
    assert len(server.requests) == 1


def test_a_write_that_was_killed_loses_no_run(station):
    settings = station("met-norway")
    fetch_newest(settings)
    killed = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size = 1');"
        "db.execute('UPDATE runs SET data = zeroblob(999999)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed, Store(settings).path], check=True)
    assert Path(f"{Store(settings).path}-journal").exists()
    np.testing.assert_allclose(said(gather(settings), [1], WIND_SPEED), 5)


@pytest.mark.parametrize("is_database", [True, False])
def test_another_file_in_the_stores_place_is_left_alone(cli, server, station, is_database):
    path = Store(station("nws")).path
    path.parent.mkdir()
    if is_database:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE readings (value)")
    else:
        path.write_text("my notes")
    before = path.read_bytes()
    assert "move it away" in cli(f"fetch {CONFIG}", code=65).stderr
    assert "move it away" in cli(f"forecast {CONFIG}").stderr
    assert path.read_bytes() == before and server.requests == []


def test_an_output_cannot_replace_the_store(cli, station):
    settings = station("nws")
    fetch_newest(settings)
    cli(f"forecast {CONFIG} --format csv -o", Store(settings).path, code=2)
    assert len(stored(settings)) == 1


def test_a_daily_station_gets_whole_local_days(server, station):
    settings = station("open-meteo")
    days = observations(server.now - DAY, 30)[23::24]
    days.assign(time=days["time"].str[:10]).to_csv("home/station.csv", index=False)
    record = pipeline.gather(settings.data, settings, load_model("builtin"), live=True)
    assert list(said(record, [2], RAIN)) == [12]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("forecast --station all", 78, "one place"),
        ("fetch --set latitude=null", 78, "set latitude and longitude"),
        ("fetch --set provider=null", 78, "No provider is set"),
        ("fetch --set provider_url=127.0.0.1/v1", 78, "a scheme and a host"),
        ("fetch --past", 2, "only open-meteo"),
        ("forecast naive.csv --set timezone=null", 78, "set timezone"),
    ],
)
def test_refusals_name_the_setting_and_ask_nothing(cli, server, station, words, code, message):
    station("nws")
    Path("naive.csv").write_text(Path("home/station.csv").read_text().replace("Z", ""))
    assert message in cli(f"{words} {CONFIG}", code=code).stderr
    assert server.requests == []


def test_python_fetches_as_the_commands_do(server, station):
    station("open-meteo")
    table = observations(server.now, 4)
    weatherbp.forecast(table, at="2025-03-01T00:00Z", config="home/station.yaml")
    assert server.requests == []
    weatherbp.forecast(table, config="home/station.yaml")
    assert weatherbp.fetch(config="home/station.yaml") == 0
    assert weatherbp.fetch(table, past=True, config="home/station.yaml") == 20  # five days of runs, before the newest
