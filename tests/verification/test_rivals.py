"""`verify` beside raw guidance and other people's forecasts."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import small, weather
from weatherbp.config import load_settings
from weatherbp.guidance.providers.client import Session
from weatherbp.guidance.providers.reply import Run
from weatherbp.guidance.store import Store
from weatherbp.verification import rivals
from weatherbp.verification.verify import evaluate, scoring

ZONE = "Europe/Berlin"
STATION = weather(40, 1, ["temperature_c"], tz=ZONE, start="2021-03-10")  # The clocks change on 28 March.
TRUTH = STATION.set_index("time").temperature_c
ISSUED = TRUTH.index[240:-60:12]


def rows(issued, hours, error):
    """Forecasts that are too warm by `error`, which is a number or has one for each issue time."""
    table = pd.DataFrame({"issued": issued, "error": error}).merge(pd.Series(hours, name="lead_hours"), how="cross")
    table.insert(1, "time", table.issued + pd.to_timedelta(table.lead_hours, "h"))
    return table.assign(temperature_c=TRUTH.reindex(table.time).to_numpy() + table.pop("error"))


def runs(issued, error):
    return rows(issued, range(1, 49), error).drop(columns="lead_hours").dropna()


def summary(folder="out"):
    return json.loads(Path(folder, "summary.json").read_bytes())


def test_guidance_is_the_run_that_had_come_by_each_issue_time_and_needs_no_model(cli):
    STATION.to_csv("station.csv", index=False)
    rows(ISSUED, range(1, 25), 1).to_csv("ours.csv", index=False)
    # A perfect run comes just after each of our forecasts, and is replaced by a poor one just before the next.
    perfect = runs(ISSUED, 0).assign(issued=lambda table: table.issued + pd.Timedelta("10min"))
    pd.concat([perfect, runs(ISSUED - pd.Timedelta("1h"), -2)]).to_csv("runs.csv", index=False)
    said = cli("verify ours.csv station.csv --guidance runs.csv --report out").stdout
    (found,) = summary()["rivals"]
    assert [found[key] for key in ("ours", "theirs", "their_bias", "skill")] == pytest.approx([1, 2, -2, 0.5], abs=1e-4)
    assert found["n"] == len(ISSUED) * 24
    assert "weatherbp has been better here than the raw guidance, by 50%" in said
    assert "that is beyond chance" in Path("out/report.html").read_text("utf-8")


def test_the_providers_store_gives_the_same_as_a_file_in_any_number_of_parts(tmp_path, monkeypatch):
    place = {"provider": "met-norway", "latitude": 52.5, "longitude": 13.4, "store": str(tmp_path), "timezone": ZONE}
    settings = load_settings(None, place)
    noise = np.random.default_rng(0).normal
    guidance = runs(ISSUED - pd.Timedelta("3h"), noise(size=len(ISSUED)))
    for issued, run in guidance.groupby("issued"):
        start = int(issued.timestamp())
        valid = pd.DatetimeIndex(run.time).as_unit("s").asi8
        Store(settings).save(Session(), Run(start, start, valid, {"temperature_c": run.temperature_c.values}), start)
    ours = rows(ISSUED, range(1, 49), noise(size=len(ISSUED)))
    whole, _ = evaluate(ours, STATION, small(timezone=ZONE), guidance=guidance)
    monkeypatch.setattr(scoring, "PART_STEPS", 100)
    in_parts, _ = evaluate(ours, STATION, settings)
    pd.testing.assert_frame_equal(in_parts.frame(), whole.frame(), atol=1e-5)
    for method, interval in whole.skill.items():
        assert vars(in_parts.skill[method]) == {
            key: pytest.approx(one, abs=1e-4) for key, one in vars(interval).items()
        }
    assert (in_parts.provider, len(in_parts.tomorrow.rows)) == ("MET Norway", len(ISSUED))


def false_alarm_rate(days, correlation):
    """The share of verdicts on two equally good forecasts, whose errors each last from one day to the next."""
    errors = np.random.default_rng(0).normal(size=(days, 2, 120))
    for day in range(1, days):
        errors[day] = correlation * errors[day - 1] + np.sqrt(1 - correlation**2) * errors[day]
    losses = np.abs(errors).transpose(2, 1, 0)
    by_day = [rivals.sum_by_day("r", str(n), "mae", np.arange(days), *both, both[1]) for n, both in enumerate(losses)]
    return np.mean([found.beyond_chance for found in rivals.compare(by_day)])


def test_two_weeks_of_lasting_errors_seldom_pass_for_a_difference():
    assert false_alarm_rate(14, 0.7) <= 0.05
    assert false_alarm_rate(8, 0) == 0


def test_the_verdict_is_the_same_whichever_side_is_ahead():
    one, other = np.random.default_rng(1).gamma([[2], [3]], size=(2, 60))
    ahead, behind = (
        rivals.compare([rivals.sum_by_day("r", "v", "mae", np.arange(60), ours, theirs, theirs)])[0]
        for ours, theirs in ((one, other), (other, one))
    )
    assert ahead.beyond_chance and behind.beyond_chance
    assert 1 - ahead.low == pytest.approx(1 / (1 - behind.high))


class TestCron:
    """Live forecasts with an archive and a page. Each has a run that came five minutes after its last reading."""

    @pytest.fixture
    def cron(self, cli):
        config = f"data: station.csv\ntimezone: {ZONE}\nguidance: runs.csv\narchive: archive.csv\nhorizon: 48h\n"
        Path("station.yaml").write_text(config)
        late = runs(ISSUED, np.arange(len(ISSUED)) % 2 * 3 + 1)
        late["issued"] += pd.Timedelta("5min")

        def forecast(time, flags="", data=STATION):
            data[data.time <= time].to_csv("station.csv", index=False)
            late[late.issued < time + pd.Timedelta("1h")].to_csv("runs.csv", index=False)
            cli(f"forecast -c station.yaml -o page.html {flags}")
            return Path("page.html").read_text("utf-8")

        return forecast

    def test_the_run_that_a_forecast_had_is_its_rival_and_the_page_says_how_they_stand(self, cli, cron):
        assert "raw guidance" not in cron(ISSUED[2])
        STATION[STATION.time <= ISSUED[7]].to_csv("station.csv", index=False)
        cli("verify -c station.yaml --report out -q")
        (found,) = summary()["rivals"]
        assert (found["theirs"], found["n"]) == (pytest.approx(1, abs=1e-4), 48)

        page = cron(ISSUED[7])
        assert "1.0 °C" in page and "raw guidance" in page and "too early to tell" in page
        assert "Checked up to Tue 23 Mar 2021." in page
        assert "Chưa đánh giá lại từ Thứ Ba 23/3/2021" in cron(ISSUED[40], "--set language=vi")
        assert "raw guidance" not in cron(ISSUED[9], data=STATION.assign(temperature_c=TRUTH.to_numpy() + 1))

    def test_the_archive_has_the_days_extremes_that_daily_rows_give(self, cli, cron):
        cron(ISSUED[2])
        cli("forecast -c station.yaml --daily -o days.csv")
        STATION.to_csv("station.csv", index=False)
        assert "stand in" not in cli("verify -c station.yaml --daily --report archived").stderr
        cli("verify days.csv -c station.yaml --report out")
        archived, daily = (pd.read_csv(f"{one}/pairs.csv") for one in ("archived", "out"))
        pd.testing.assert_frame_equal(archived, daily, atol=0.011)


def test_every_station_is_verified_and_ranked(cli):
    both = pd.concat([STATION.assign(station=name) for name in ("A", "B", "C")])
    both.to_csv("stations.csv", index=False)
    forecasts = [rows(ISSUED, [6, 24], error).assign(station=name) for name, error in (("B", 0.5), ("A", 1))]
    pd.concat(forecasts).sort_values("issued", kind="stable").to_csv("ours.csv", index=False)
    runs(ISSUED, 2).to_csv("runs.csv", index=False)
    result = cli("verify ours.csv stations.csv --station all --guidance runs.csv --report out --set jobs=1", code=65)
    assert "C failed: ours.csv has no forecasts for C" in result.stderr
    ranking = pd.read_csv("out/ranking.csv").dropna(subset="rank")
    assert ranking.station.tolist() == ["B", "A"]
    assert ranking.temperature_c_mae.tolist() == pytest.approx([0.5, 1], abs=1e-4)
    assert summary("out/stations/B")["rivals"][0]["skill"] == pytest.approx(0.75, abs=1e-4)

    Path("each").mkdir()
    for table in forecasts:
        table.drop(columns="station").to_csv(f"each/{table.station[0]}.csv", index=False)
    cli("verify each stations.csv --station all --report out --set jobs=1", code=65)
    assert pd.read_csv("out/ranking.csv").temperature_c_mae[:2].tolist() == pytest.approx([0.5, 1], abs=1e-4)
    assert "does not say which station" in cli("verify each/A.csv stations.csv --station all", code=65).stderr


def test_forecasts_with_no_offset_are_on_the_clock_of_their_stations_place(cli):
    STATION.assign(station="A").to_csv("stations.csv", index=False)
    ours = rows(ISSUED[ISSUED > "2021-03-29"], [6, 24], 1).drop(columns="lead_hours")
    ours.assign(station="A").to_csv("ours.csv", index=False, date_format="%Y-%m-%d %H:%M")
    Path("places.csv").write_text(f"station,latitude,longitude,timezone\nA,52.5,13.4,{ZONE}\n", "utf-8")
    zones = "--set places=places.csv --set timezone=America/Chicago"
    cli(f"verify ours.csv stations.csv --station all --report out --set jobs=1 {zones}")
    assert pd.read_csv("out/ranking.csv").temperature_c_mae[0] == pytest.approx(1, abs=1e-4)
