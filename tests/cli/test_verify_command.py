import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import FLAGS, weather

STATION = weather(240, 3, ["temperature_c"], memory=0.8, tz="Europe/Berlin")
TRAINED_TO, VERIFY = "2021-05-01", "verify hindcast.csv station.csv --report out"


@pytest.fixture
def hindcast(cli):
    """Train on the first four months of some data, and forecast from every 27 hours of the last five."""

    def make(data=STATION, flags="", every="27h"):
        STATION.to_csv("station.csv", index=False)
        cli(f"train station.csv --until {TRAINED_TO} --set horizon=24h {FLAGS} -q")
        data.to_csv("station.csv", index=False)
        cli(f"forecast station.csv --from 2021-04-01T01:00 --every {every} -o hindcast.csv {flags}")
        return pd.read_csv("hindcast.csv")

    return make


def ours():
    return pd.read_csv("out/scores.csv").query("method == 'weatherbp'").set_index("lead_hours")


def summary():
    return json.loads(Path("out/summary.json").read_bytes())


def test_scores_are_those_of_the_out_of_sample_rows(cli, hindcast):
    rows = hindcast(STATION.drop(range(1500, 1540)))
    result = cli(VERIFY)
    rows["time"] = pd.to_datetime(rows.time, utc=True)
    rows = rows[rows.issued >= TRAINED_TO].merge(STATION.drop(range(1500, 1540)), on="time", suffixes=("", "_seen"))
    rows["miss"] = (rows.temperature_c - rows.temperature_c_seen).abs()
    rows["held"] = rows.temperature_c_seen.between(rows.temperature_c_q10, rows.temperature_c_q90)
    by_hand = rows.groupby("lead_hours").agg(n=("miss", "size"), mae=("miss", "mean"), coverage=("held", "mean"))
    np.testing.assert_allclose(ours()[list(by_hand)], by_hand, atol=1e-4)
    assert "27 forecasts are in-sample, and left out" in result.stderr
    assert "Skill against every reference" in Path("out/report.html").read_text("utf-8")


def test_an_imperial_hindcast_scores_the_same(cli, hindcast):
    hindcast()
    cli(VERIFY)
    metric = ours().mae
    assert "temperature_f" in hindcast(flags="--set units=imperial")
    cli(VERIFY)
    np.testing.assert_allclose(ours().mae, metric, atol=0.01)


def steady_errors(size, since=0):
    """Write forecasts whose errors are as promised, and `size` times that from a day of the year on."""
    promised = pd.read_csv("reports/station-train/scores.csv").query("fold == 'all' and method == 'weatherbp'")
    rows = STATION[STATION.time > TRAINED_TO][::3].merge(promised[["lead_hours", "mae"]], how="cross")
    rows["issued"] = rows.time - pd.to_timedelta(rows.lead_hours, "h")
    errors = np.random.default_rng(0).laplace(size=len(rows)) * rows.mae
    rows["temperature_c"] += errors * np.where(rows.time.dt.day_of_year > since, size, 1)
    rows.drop(columns="mae").to_csv("hindcast.csv", index=False)


@pytest.mark.parametrize(("since", "period"), [(0, None), (212, "the last 30 days")])
def test_drift_is_told_even_when_quiet(cli, hindcast, since, period):
    hindcast()
    steady_errors(1)
    assert cli(f"{VERIFY} -q").output == ""
    assert "in line with the expected MAE" in cli(VERIFY).stdout
    steady_errors(2, since)
    assert f"errors have drifted: over {period or 'the'}" in cli(f"{VERIFY} -q").stderr
    assert "have drifted" in cli(VERIFY).stdout
    assert "have drifted" in Path("out/report.html").read_text("utf-8")
    assert summary()["drift"][-1]["ratio"] == pytest.approx(2, abs=0.3)


def test_a_sensor_that_turns_noisy_drifts_and_a_sound_one_does_not(cli, hindcast):
    hindcast(every="9h")
    assert cli(f"{VERIFY} -q").output == ""
    noise = np.random.default_rng(0).normal(0, 4, len(STATION)) * (STATION.time > "2021-07-15")
    hindcast(STATION.assign(temperature_c=STATION.temperature_c + noise), every="9h")
    assert "Temperature errors have drifted" in cli(f"{VERIFY} -q").stderr


def test_an_archive_is_still_scored_after_retraining(cli, hindcast):
    hindcast()
    for rows in (1200, 1203, 1203, 1210):
        STATION[:rows].to_csv("station.csv", index=False)
        cli("forecast station.csv --set archive=archive.csv -o now.csv")
    cli(f"train station.csv --set horizon=24h {FLAGS}")
    result = cli("verify archive.csv station.csv --report out")
    assert summary()["forecasts"] == 2
    assert "1 forecast is not scored" in result.stderr
    assert "includes the scored period" in result.stderr
    assert "too short to judge" in result.stdout


def test_without_a_model_the_scores_stand_and_drift_is_not_judged(cli, hindcast):
    hindcast()
    cli(VERIFY)
    expected = ours().mae
    Path("model.npz").unlink()
    assert "Drift was not judged" in cli(VERIFY).stderr
    assert ours().mae.equals(expected)
    cli(f"{VERIFY} -m model.npz", code=66)


def test_references_are_fitted_on_what_came_before(cli):
    data = weather(500, 24, ["temperature_c"], memory=0.7)
    rows = data[400:].assign(issued=data.time.shift(), lead_hours=24)
    rows.to_csv("hindcast.csv", index=False)
    biases = []
    for warming in (0, 3):
        data.assign(temperature_c=data.temperature_c + warming * (data.index >= 400)).to_csv("station.csv", index=False)
        cli(VERIFY)
        biases.append(pd.read_csv("out/scores.csv").set_index("method").bias)
    assert {"linear", "analog"} < set(biases[0].index)
    assert (biases[1] - biases[0])[["weatherbp", "climatology"]].tolist() == pytest.approx([-3, -3], abs=1e-4)


def test_one_station_is_taken_from_a_file_of_several(cli):
    data = weather(30, 3, ["temperature_c"])
    both = pd.concat([data.assign(station="A"), data.assign(station="B", temperature_c=data.temperature_c + 5)])
    both.to_csv("station.csv", index=False)
    forecasts = both.assign(issued=both.time - pd.Timedelta("3h"), lead_hours=3, temperature_c=both.temperature_c + 1)
    forecasts.to_csv("hindcast.csv", index=False)
    cli(f"{VERIFY} --station B")
    assert ours().bias.tolist() == pytest.approx([1])
    forecasts.query("station == 'A'").to_csv("hindcast.csv", index=False)
    assert "no forecasts for B" in cli(f"{VERIFY} --station B", code=65).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2021-01-05T00:00,2021-01-05T03:00,3,5,true", "in-sample"),
        ("2022-01-05T00:00,2022-01-05T03:00,3,5,false", "no observation"),
        ("2021-01-05T00:00,2021-01-05T01:00,1,5,false", "steps of 3h"),
        ("2021-01-05T00:00+01:00,2021-01-05T03:00+01:00,3,5,false", "set timezone"),
        ("2021-01-05T00:00,2021-06-05T00:00,3624,5,false", "1,000 steps"),
    ],
)
def test_forecasts_that_cannot_be_scored_say_why(cli, line, cause):
    weather(30, 3).to_csv("station.csv", index=False)
    Path("hindcast.csv").write_text(f"issued,time,lead_hours,temperature_c,in_sample\n{line}\n")
    assert cause in cli(f"{VERIFY} -q", code=65).stderr
    assert not Path("out").exists()


def test_readings_are_not_taken_for_forecasts(cli):
    weather(30, 3).to_csv("station.csv", index=False)
    assert "it holds the very readings" in cli("verify station.csv station.csv", code=65).stderr


def test_a_few_forecasts_are_not_said_to_beat_anything(cli, hindcast):
    hindcast(every="40d")
    said = cli(VERIFY).stdout
    assert "too early to compare" in said and "beats" not in said
    assert "too early to say" in Path("out/report.html").read_text("utf-8")
