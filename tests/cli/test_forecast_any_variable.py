"""Wind, rain, own columns and events, from `train` to every output."""

import csv
import io
import json
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.backyard import TINY, fit, save, set_clock, weather
from tests.reports.test_forecast_formats import FORECAST_KEYS
from tests.test_extending import water_temperature  # noqa: F401
from weatherbp.config import packaged
from weatherbp.models.storage import save_model

FORMS = ["table", "csv", "json", "text", "html", "svg", "home-assistant"]
FLAGS = [f"--set={key}={value}" for key, value in TINY.items()]
PRIMARY = ["temperature", "humidity", "pressure", "wind", "rain", "cloud", "sunshine"]


@cache
def farm():
    """A station with many sensors, whose record ends at 12:00 on Monday 23 October 2023, and its model."""
    table = weather()[:-35]
    rng = np.random.default_rng(0)
    table["wind_speed_ms"] = rng.gamma(4, 1, len(table)).round(1)
    table["wind_gust_ms"] = table.wind_speed_ms + 2
    table["wind_direction_deg"] = rng.normal(270, 20, len(table)).round()
    table["precipitation_mm"] = (rng.random(len(table)) < 0.06) * rng.exponential(3, len(table)).round(1)
    table["cloud_cover_pct"] = rng.uniform(30, 70, len(table)).round()
    table["sunshine_h"] = (rng.random(len(table)) * (abs(table.index.hour - 13) < 5)).round(1)
    return table, fit(table[:600], targets=PRIMARY)


@pytest.fixture
def table(cli, monkeypatch):
    """The config has the commented examples of configs/station.yaml."""
    table, model = farm()
    save(table)
    save_model(model, "model.npz")
    set_clock(monkeypatch, table.index[-1] + pd.Timedelta(minutes=30))
    examples = re.search(r"^# events:\n(#   .*\n)+", packaged("configs/station.yaml").read_text("utf-8"), re.M)[0]
    Path("farm.yaml").write_text(re.sub(r"(?m)^# ", "", examples) + "data: station.csv\n")
    return table.copy()


def out(cli, form, *words):
    return cli(f"forecast -q --format {form}", *(words or ["-c", "farm.yaml"])).stdout


def rows(cli, *words):
    return pd.read_csv(io.StringIO(out(cli, "csv", "-c", "farm.yaml", *words)))


def test_the_columns_of_a_step_are_in_order_and_agree(cli, table):
    steps = rows(cli)
    medians = [name for name in steps if not re.search(r"_q\d+$|caveats", name)]
    assert " ".join(medians[3:]) == (
        "temperature_c humidity_pct pressure_hpa dewpoint_c feels_like_c wind_speed_ms wind_gust_ms wind_direction_deg "
        "precipitation_mm rain_24h_probability cloud_cover_pct condition rain_step_probability sunshine_h"
    )
    assert (steps.wind_gust_ms_q10 >= steps.wind_speed_ms_q10).all()
    assert (steps.feels_like_c < steps.temperature_c)[steps.temperature_c < 10].all()
    assert set(steps.condition) == {"partlycloudy"}
    pd.testing.assert_frame_equal(weatherbp.forecast("station.csv", "model.npz")[medians[3:9]], steps[medians[3:9]])


def test_a_day_adds_up_its_steps_in_both_systems(cli, table):
    steps = rows(cli)
    days = rows(cli, "--daily")
    assert days.precipitation_mm[1] == pytest.approx(steps.precipitation_mm[12:36].sum(), abs=0.01)
    assert days.precipitation_mm_q10[0] >= table.precipitation_mm[-12:].sum() - 1e-9
    assert (days.heavy_rain_probability <= days.rain_probability).all()
    assert days.wind_speed_max_ms[1] > steps.wind_speed_ms[11:35].max()
    imperial = rows(cli, "--daily", "--set", "units=imperial")
    assert imperial.wind_gust_max_mph_q90.to_numpy() == pytest.approx(days.wind_gust_max_ms_q90 / 0.44704, abs=0.02)
    assert imperial.precipitation_in.to_numpy() == pytest.approx(days.precipitation_mm / 25.4, abs=1e-4)
    pd.testing.assert_frame_equal(imperial.filter(regex="probability|start"), days.filter(regex="probability|start"))


def test_the_example_events_reach_every_output(cli, table):
    days = rows(cli, "--daily")
    assert {"spraying_probability", "leaf_wetness_probability", "heat_stress_probability"} < set(days)
    chance = days.spraying_probability[1]
    start = days.spraying_start[1]
    assert 0.05 < chance < 1
    assert json.loads(out(cli, "json"))["days"][1]["spraying_start"] == start
    tomorrow = json.loads(out(cli, "home-assistant"))["events"]["spraying"][1]
    assert tomorrow == {"date": "2023-10-24", "probability": pytest.approx(100 * chance, abs=0.51), "start": start}
    assert re.search(rf"\n  Spraying is .*%\), from about {start[11:16]}\.", out(cli, "text"))
    assert f"% · {start[11:16]}" in out(cli, "svg")
    for form in ("table", "text", "html"):
        assert "4.0 m/s, rain below 0.2 mm and temperature below 28.0 °C for 3 hours between 06:00" in out(cli, form)


@pytest.mark.parametrize("form", FORMS)
def test_every_output_follows_the_units_and_the_language(cli, table, form):
    text = out(cli, form, "-c", "farm.yaml", "--set", "units=imperial", "--set", "language=vi")
    assert "mph" in text
    assert not re.search(r"m/s|_ms\b|\bmm\b|_mm\b|°C|\bnan\b", text)
    if form in ("text", "svg"):
        assert not re.search(r"(?i)\b(wind|rain|gusts?|cloudy?|sunshine|from)\b", text)


def test_the_tables_fit_a_terminal(cli, table):
    lines = [line for line in out(cli, "table").splitlines() if not line.endswith(".")]
    assert max(map(len, lines)) <= 80
    assert all(title in "".join(lines) for title in ("Wind speed", "Gusts", "Rain", "Sunshine", "Strongest wind"))


def test_home_assistant_gets_wind_rain_and_the_condition(cli, table):
    document = json.loads(out(cli, "home-assistant"))
    wanted = {
        "wind_speed",
        "wind_gust_speed",
        "wind_bearing",
        "precipitation",
        "precipitation_probability",
        "condition",
    }
    for entry in document["forecast_hourly"] + document["forecast_daily"]:
        assert wanted < entry.keys() <= FORECAST_KEYS
    assert document["forecast_daily"][1]["wind_speed"] == pytest.approx(
        rows(cli, "--daily").wind_speed_max_ms[1], abs=0.06
    )
    assert (document["wind_speed"], document["wind_speed_unit"]) == (table.wind_speed_ms.iloc[-1], "m/s")
    assert document["others"][0].keys() == {"datetime", "sunshine_h"}


def test_arrows_fly_with_the_wind(cli, table):
    lines = ElementTree.fromstring(out(cli, "svg")).findall(".//{*}polyline")
    shapes = [np.array([point.split(",") for point in line.get("points").split()], float) for line in lines]
    shafts = np.array([shape[1] - shape[0] for shape in shapes if len(shape) == 5 and (shape[1] == shape[3]).all()])
    assert len(shafts) > 30
    assert shafts.mean(0) == pytest.approx([13, 0], abs=2)  # A west wind blows to the right.


@pytest.mark.parametrize("column", ["wind_speed_ms", "wind_direction_deg", "precipitation_mm", "cloud_cover_pct"])
def test_a_model_forecasts_without_a_column_and_says_so(cli, table, column):
    save(table.drop(columns=column))
    steps = rows(cli)
    assert column not in steps
    assert f"silent:{column.rpartition('_')[0]}" in steps.caveats[0]
    for form in FORMS[2:]:
        assert "is giving no usable readings" in out(cli, form)


def test_many_stations_give_the_same_rows(cli, table):
    alone = rows(cli, "--daily")
    save(pd.concat([table.assign(station=name) for name in "ab"]))
    for name in "ab":
        save_model(farm()[1], f"models/{name}.npz")
    both = rows(cli, "--daily", "--station", "all", "--model", "models")
    pd.testing.assert_frame_equal(both[both.station == "a"].drop(columns="station"), alone)


@pytest.mark.parametrize("step", ["1h", "1D"])
@pytest.mark.parametrize("header", ["precipitation_mm", "wind_speed_ms", '=độ "ẩm" <b>, x_q1'])
def test_a_record_of_one_column_works_in_every_output(cli, header, step):
    source = farm()[0][header if header in farm()[0] else "temperature_c"].to_numpy()
    times = pd.date_range(end="2023-10-23", periods=len(source), freq=step)
    table = pd.DataFrame({header: source}, times)
    save(table)
    save_model(fit(table, targets=[header], method="linear"), "model.npz")
    for form in FORMS:
        for words in (["station.csv"], ["station.csv", "--daily"]):
            text = out(cli, form, *words)
            assert "2023" in text
            assert not re.search(r"\bnan\b|temperature \d", text, re.IGNORECASE)
            assert form not in ("html", "svg") or "<b>" not in text
    name = {"precipitation_mm": "Rain", "wind_speed_ms": "ind"}.get(header, "độ")
    assert all(name in out(cli, form, "station.csv") for form in ("table", "text", "html", "svg"))
    assert next(csv.reader(io.StringIO(out(cli, "csv", "station.csv"))))[3] == re.sub("^=", "'=", header)
    assert header in json.loads(out(cli, "json", "station.csv"))["forecast"][0]
    for _ in range(2):  # The second run must know the first's file for a forecast.
        cli("forecast station.csv -q --from 2023-10-20 --every 1d -o hindcast.csv")


@pytest.mark.parametrize("scale", [1e-7, 1e5])
def test_an_own_column_keeps_its_digits_in_any_units(cli, scale):
    table = weather().assign(pH=lambda table: table.temperature_c * scale)
    save(table)
    save_model(fit(table, targets=["pH"], method="persistence"), "model.npz")
    words = ["station.csv", "--set", "units=imperial"]
    found = [
        pd.read_csv(io.StringIO(out(cli, "csv", *words))).pH[0],
        json.loads(out(cli, "json", *words))["forecast"][0]["pH"],
    ]
    assert found == pytest.approx([table.pH.iloc[-1]] * 2, rel=1e-3)
    assert " pH " in out(cli, "table", *words)


@pytest.mark.usefixtures("water_temperature")
def test_a_new_row_among_the_variables_reaches_every_output(cli):
    table = weather()
    save(table.assign(water_temperature_f=table.temperature_c.rolling(48, 1).mean() * 1.8 + 32))
    cli("train station.csv -q --set 'targets=[temperature, water_temperature]'", *FLAGS)
    words = ["station.csv", "--set=units=imperial", "--set=language=vi"]
    words.append("--set=events=[{name: swim, variable: water_temperature, above: 50F}]")
    for form in FORMS:
        assert re.search(r"(?i)water temperature|water_temperature_f", out(cli, form, *words))
    days = pd.read_csv(io.StringIO(out(cli, "csv", "--daily", *words)))
    assert days.water_temperature_max_f.between(40, 70).all()
    assert "swim_probability" in days
    cli("forecast -q -o chart.png", *words)
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_named_event_that_has_happened_is_told_by_its_conditions(cli, table):
    event = "--set=events=[{name: mowing, variable: wind, below: 50, lasting: 2h}]"
    assert "The conditions for mowing have been met" in out(cli, "text", "station.csv", event)


def test_a_trained_model_of_rain_alone_is_not_called_untrained(cli):
    save(farm()[0][["precipitation_mm"]])
    assert "has no scores" in out(cli, "table", "station.csv")
    cli("train station.csv -q", *FLAGS)
    assert "has no scores" not in out(cli, "table", "station.csv")


def test_a_record_that_the_builtin_model_cannot_forecast_is_told_to_train(cli):
    save(weather()[["temperature_c"]].set_axis(["soil_temperature_c"], axis=1))
    assert "Run 'weatherbp train' first" in cli("forecast station.csv", code=65).stderr
