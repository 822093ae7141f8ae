"""Guidance with the built-in model, for a station that has wind and a gauge, and runs that have every variable."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weatherbp
from tests.outside import weather
from weatherbp.errors import ConfigError

LEADS = np.arange(1, 121)
SHELTER, VEER, ALTITUDE, WARMTH = 0.4, 40, 90, 3  # how the station differs from the runs


def made_up(days=75):
    """The weather as the runs have it, and as the station reads it."""
    rng = np.random.default_rng(3)
    truth = weather(days=days)
    slow = pd.DataFrame(rng.normal(size=(len(truth), 3))).ewm(halflife=6).mean().to_numpy().T * 4
    truth["humidity_pct"] = (70 + 10 * slow[2] - truth["temperature_c"] + 12).clip(20, 99)
    truth["wind_speed_ms"] = 5 * np.exp(0.4 * slow[0])
    truth["wind_gust_ms"] = 1.6 * truth["wind_speed_ms"]
    truth["wind_direction_deg"] = (100 * slow[1]) % 360
    truth["precipitation_mm"] = 2 * (slow[2] - 1.3).clip(0)
    truth["cloud_cover_pct"] = (50 + 30 * slow[2]).clip(0, 100)
    station = truth.drop(columns=["wind_gust_ms", "cloud_cover_pct"]).assign(
        temperature_c=truth["temperature_c"] - WARMTH + rng.normal(0, 0.5, len(truth)),
        pressure_hpa=truth["pressure_hpa"] - ALTITUDE,
        wind_speed_ms=SHELTER * truth["wind_speed_ms"] * rng.lognormal(0, 0.15, len(truth)),
        wind_direction_deg=(truth["wind_direction_deg"] + VEER + rng.normal(0, 10, len(truth))) % 360,
    )
    starts = np.arange(0, len(truth) - LEADS[-1], 12)
    runs = truth.iloc[(starts[:, None] + LEADS).ravel()].round(2).reset_index()
    runs.insert(0, "issued", truth.index[starts].repeat(len(LEADS)))
    return truth.round(2), station.round(1), runs


TRUTH, STATION, RUNS = made_up()
ROW = 65 * 24 + 3
NOW = STATION.index[ROW]
SO_FAR = RUNS[RUNS["issued"] <= NOW]
NEWEST = RUNS["issued"] == SO_FAR["issued"].max()


def forecast(table=STATION, guidance=RUNS, **keywords):
    return weatherbp.forecast(table, "builtin", guidance=guidance, timezone="UTC", **keywords)


def misses(made, column, table=STATION):
    return made[column].to_numpy() - table[column][made["time"]].to_numpy()


@pytest.fixture(scope="module")
def hindcast():
    return forecast(start=STATION.index[20 * 24], end=NOW, every="17h")


@pytest.mark.parametrize(
    ("column", "most"),
    # The station's own noise makes errors of 0.4 °C and about 0.26 m/s, and the raw runs' are 3 °C, 90 hPa and 3 m/s.
    [("temperature_c", 0.5), ("pressure_hpa", 0.2), ("wind_speed_ms", 0.33), ("humidity_pct", 1.0)],
)
def test_the_stations_own_offsets_are_learnt(hindcast, column, most):
    assert np.abs(misses(hindcast, column)).mean() < most


@pytest.mark.parametrize("column", ["temperature_c", "wind_speed_ms"])
def test_the_intervals_cover(hindcast, column):
    observed = STATION[column][hindcast["time"]].to_numpy()
    assert 0.75 < ((hindcast[f"{column}_q10"] <= observed) & (observed <= hindcast[f"{column}_q90"])).mean() < 0.9


def test_a_vane_that_is_askew_is_learnt(hindcast):
    assert np.abs((misses(hindcast, "wind_direction_deg") + 180) % 360 - 180).mean() < 12  # its noise makes 8°


def test_the_chance_of_rain_follows_the_run(hindcast):
    wet = (STATION["precipitation_mm"].rolling(24).sum() > 0.19)[hindcast["time"]].to_numpy()
    whole_day = hindcast["lead_hours"].to_numpy() >= 24
    assert np.square(hindcast["rain_24h_probability"] - wet)[whole_day].mean() < 0.5 * wet.var()
    assert (hindcast["rain_step_probability"] <= hindcast["rain_24h_probability"]).all()
    observed = STATION["precipitation_mm"][hindcast["time"]].sum()
    assert hindcast["precipitation_mm"].sum() == pytest.approx(observed, rel=0.25)


@settings(max_examples=6, deadline=None)
@given(st.integers(0, 63))
def test_a_hindcast_row_equals_the_forecast_from_what_was_known_then(hindcast, place):
    issued = hindcast["issued"].unique()[place]
    live = forecast(STATION[:issued], RUNS[RUNS["issued"] <= issued]).select_dtypes("number")
    expected = hindcast[hindcast["issued"] == issued][live.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(live, expected, atol=0.002)


def test_what_the_station_lacks_is_the_runs_own_and_is_marked():
    made = forecast(STATION[["temperature_c"]][:NOW], SO_FAR)
    for column in TRUTH.columns.drop("temperature_c"):
        np.testing.assert_allclose(misses(made, column, TRUTH), 0, atol=0.06)
        assert f"from_guidance:{column.rpartition('_')[0]}" in made["caveats"][0]
    assert "from_guidance:temperature" not in made["caveats"][0]


def test_a_first_run_that_starts_late_and_ends_early_leaves_no_blanks():
    run = RUNS[NEWEST & RUNS["time"].between(NOW + pd.Timedelta(hours=6), NOW + pd.Timedelta(hours=40))]
    made = forecast(STATION[["pressure_hpa"]][:NOW], run)
    assert made.filter(regex="temperature|humidity|wind_speed").notna().all(axis=None)
    widths = made.eval("temperature_c_q90 - temperature_c_q10")
    assert widths[40:].min() > widths[5:40].max()


def test_an_interval_that_reaches_a_calm_includes_it():
    calm = STATION.assign(wind_speed_ms=(STATION["wind_speed_ms"] - 2).clip(0))
    made = forecast(calm[:NOW], SO_FAR)
    assert (made["wind_speed_ms_q10"][made["wind_speed_ms"] < 0.02] == 0).all()
    assert (made["wind_speed_ms"] < 0.02).any()


def test_targets_limit_what_guidance_adds():
    made = forecast(STATION[["temperature_c"]][:NOW], SO_FAR, targets=["temperature", "rain"])
    assert "precipitation_mm" in made
    assert not made.filter(regex="wind|cloud").columns.size


@pytest.mark.parametrize("hours", [3, 30])
def test_a_station_that_went_up_today_gets_a_forecast_at_its_own_pressure(hours):
    made = forecast(STATION[:NOW][-hours:], RUNS[NEWEST])
    assert np.abs(misses(made, "pressure_hpa")).mean() < 1
    assert np.abs(misses(made, "temperature_c")).mean() < WARMTH


def test_a_station_with_only_wind_gets_a_whole_forecast():
    made = forecast(STATION[["wind_speed_ms"]][:NOW], SO_FAR)
    assert np.abs(misses(made, "wind_speed_ms")).mean() < 0.4
    assert "from_guidance:temperature" in made["caveats"][0]


def test_a_dead_sensor_is_forecast_from_the_run():
    table = STATION[:NOW].copy()
    table.loc[NOW - pd.Timedelta(days=4) :, "pressure_hpa"] = np.nan
    made = forecast(table, SO_FAR)
    assert np.abs(misses(made, "pressure_hpa")).mean() < 0.5
    assert "silent_guided:pressure" in made["caveats"][0]


def test_the_horizon_may_be_the_runs_and_leaves_the_first_days_as_they_are():
    usual, week = (forecast(STATION[:NOW], SO_FAR, horizon=horizon) for horizon in ("72h", "7d"))
    numbers = usual.select_dtypes("number").columns
    pd.testing.assert_frame_equal(week[numbers][:72], usual[numbers], atol=0.002)
    assert np.abs(misses(week[72:117], "temperature_c")).mean() < 0.6
    widths = week.eval("temperature_c_q90 - temperature_c_q10")
    assert widths[117:].min() > widths[:117].max()
    assert "short_run" in week["caveats"][0]
    assert len(forecast(STATION[:NOW], SO_FAR, horizon="7d", daily=True)) >= 7


def test_a_long_horizon_needs_guidance_and_has_a_limit():
    with pytest.raises(ConfigError, match="since the model forecasts"):
        forecast(STATION[:NOW], None, horizon="7d")
    with pytest.raises(ConfigError, match="with guidance the limit"):
        forecast(STATION[:NOW], SO_FAR, horizon="17d")


def test_a_daily_record_needs_no_training():
    days = STATION[: NOW.floor("D")]["temperature_c"].resample("D").mean()[:-1].to_frame()
    made = forecast(days, RUNS[RUNS["issued"] < NOW.floor("D")])
    assert len(made) == 7
    assert np.abs(misses(made[:3], "temperature_c", STATION.resample("D").mean())).mean() < 0.6


@pytest.mark.parametrize(
    ("guidance", "code", "said"),
    [
        (
            RUNS.assign(temperature_c=RUNS["temperature_c"].mask(NEWEST, RUNS["temperature_c"] + 20)),
            "run_rejected",
            "passed over",
        ),
        (RUNS.assign(wind_speed_ms=RUNS["wind_speed_ms"].mask(NEWEST, 0)), "run_rejected", "passed over"),
        (RUNS[RUNS["issued"] < NOW - pd.Timedelta(hours=36)], "late_run", "39h old"),
        (RUNS[RUNS["issued"] < NOW - pd.Timedelta(days=6)], "no_run", "is missing"),
    ],
    ids=["another place", "no wind", "late", "missing"],
)
def test_the_output_says_what_was_wrong_with_the_runs(cli, guidance, code, said):
    STATION[-30 * 24 :].to_csv("station.csv")
    guidance[guidance["issued"] > NOW - pd.Timedelta(days=15)].to_csv("runs.csv", index=False)
    assert said in cli("forecast station.csv -m builtin --guidance runs.csv -o made.csv --at", NOW.isoformat()).stderr
    made = pd.read_csv("made.csv", parse_dates=["time"])
    assert code in made["caveats"][0]
    if code != "no_run":
        assert np.abs(misses(made, "temperature_c")).mean() < 0.7
        assert np.abs(misses(made, "wind_speed_ms")).mean() < 0.5
