import io
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment

from tests.backyard import fit, save, set_clock, weather
from weatherbp.models.storage import save_model
from weatherbp.reports.outputs import frames
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.reports.outputs.wording import Words
from weatherbp.variables import dewpoint

HOUR = pd.Timedelta(hours=1)
FOR_PEOPLE = ["table", "text", "html", "svg", "json", "home-assistant"]
# Those that Home Assistant's template weather entity allows, less the native_ ones (components/template/weather.py).
FORECAST_KEYS = {"datetime", "condition", "temperature", "templow", "apparent_temperature", "dew_point", "humidity"}
FORECAST_KEYS |= {"pressure", "precipitation", "precipitation_probability", "cloud_coverage", "uv_index", "is_daytime"}
FORECAST_KEYS |= {"wind_bearing", "wind_speed", "wind_gust_speed"}


@cache
def wintry():
    """A cold station with a gauge, whose record ends at 12:00 on Monday 23 October 2023, and its model."""
    table = weather()[:-35]
    table["temperature_c"] -= 8
    table["precipitation_mm"] = (np.random.default_rng(0).random(len(table)) < 0.05) * 0.4
    return table, fit(table[:500])


@pytest.fixture
def table(cli, monkeypatch):
    table, model = wintry()
    save(table)
    save_model(model, "model.npz")
    set_clock(monkeypatch, table.index[-1] + HOUR / 2)
    return table.copy()


def out(cli, form, words=""):
    return cli(f"forecast station.csv -q --format {form} {words}").stdout


def rows(cli, words=""):
    return pd.read_csv(io.StringIO(out(cli, "csv", words)))


@given(st.lists(st.floats(-1e5, 1e5) | st.just(np.nan), min_size=1, max_size=30))
def test_csv_reads_back(values):
    times = pd.date_range("2023-10-29", periods=len(values), freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"time": times, "value": np.round(values, 2), "flag": np.array(values) > 0})
    found = pd.read_csv(io.BytesIO(frames.csv_rows(frame)), names=list(frame))
    pd.testing.assert_frame_equal(found, frame.assign(time=[time.isoformat() for time in times]), check_dtype=False)


@pytest.mark.parametrize("form", ["csv", "json", "table"])
def test_a_hindcast_written_in_parts_is_the_same(cli, table, monkeypatch, form):
    words = f"--from {table.index[-200].isoformat()} --every 25h"
    whole = out(cli, form, words)
    monkeypatch.setattr(frames, "ROWS_PER_PART", 3 * 72)
    assert out(cli, form, words) == whole
    assert len(json.loads(whole)["forecast"] if form == "json" else whole.splitlines()[1:]) == 8 * 72


def test_the_columns_agree_with_each_other(cli, table):
    steps, days = rows(cli), rows(cli, "--daily").set_index("date")
    assert steps.dewpoint_c.to_numpy() == pytest.approx(dewpoint(steps.temperature_c, steps.humidity_pct), abs=0.03)
    assert steps.feels_like_c.tolist() == steps.temperature_c.tolist()  # since it is cold
    assert days.index.tolist() == ["2023-10-23", "2023-10-24", "2023-10-25"]
    medians = steps.groupby(steps.time.str[:10]).temperature_c
    assert (days.temperature_min_c < medians.min()[days.index]).all()
    assert (days.temperature_max_c > medians.max()[days.index]).all()
    assert days.temperature_min_c_q90.iloc[0] <= table.temperature_c["2023-10-23":].min() + 1e-9
    assert ((days.frost_probability > 0.5) == (days.temperature_min_c < 0)).all()
    assert days.filter(like="probability").stack().between(0, 1).all()


def test_imperial_units_rename_and_convert(cli, table):
    metric, imperial = rows(cli), rows(cli, "--set units=imperial --set quantiles=[0.025,0.9]")
    assert imperial.temperature_f_q90.to_numpy() == pytest.approx(metric.temperature_c_q90 * 1.8 + 32, abs=0.02)
    assert imperial.pressure_inhg.to_numpy() == pytest.approx(metric.pressure_hpa / 33.8639, abs=0.001)
    assert "temperature_f_q2.5" in imperial
    for form in FOR_PEOPLE:
        assert not re.search(r"°C|hPa|_c\b", out(cli, form, "--set units=imperial"))


@pytest.mark.parametrize(
    "words", ["", "--daily", "--from 2023-10-01 --every 5d", "--daily --from 2023-10-01 --every 5d"]
)
def test_json_holds_the_rows_of_the_csv(cli, table, words):
    document = json.loads(out(cli, "json", words))
    pd.testing.assert_frame_equal(
        pd.DataFrame(document["forecast"]).fillna(np.nan), rows(cli, words), check_dtype=False
    )
    assert document["issued"] == document["forecast"][-1]["issued"]


def test_the_table_and_json_give_the_scores_of_training(cli):
    save(weather())
    cli("train station.csv -q --report report --set network.hidden=[4] --set training.epochs=1 --set network.members=2")
    scores = pd.read_csv("report/scores.csv", dtype={"fold": str}).set_index(
        ["fold", "method", "variable", "lead_hours"]
    )
    score, step = scores.loc["all", "weatherbp", "temperature_c", 72], rows(cli).iloc[-1]
    last = [line for line in out(cli, "table").splitlines() if line.startswith("23:00")][-1].split()
    shown = [float(cell) for cell in last[1:7] if cell != "to"]
    assert shown == pytest.approx([*step.filter(like="temperature_c"), score.mae, score.q2], abs=0.056)
    skill = json.loads(out(cli, "json", "--set units=imperial"))["skill"]["temperature_f"][-1]
    assert skill == pytest.approx({"lead_hours": 72, "mae": score.mae * 1.8, "q2": score.q2}, abs=0.002)


def test_the_table_and_csv_import_nothing_heavy(table):
    script = (
        "import sys; from weatherbp.cli.main import main\n"
        "for form in ('table', 'csv'): main(['forecast', 'station.csv', '--format', form], standalone_mode=False)\n"
        "sys.exit(len({'matplotlib', 'jinja2', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_every_output_states_its_issue_time_and_warns_of_old_data(cli, table, monkeypatch, form):
    assert "OLD DATA" not in out(cli, form)
    set_clock(monkeypatch, table.index[-1] + 30 * HOUR)
    text = out(cli, form)
    assert "Mon 23 Oct 2023, 12:00 (UTC+02:00), 30 hours ago" in text
    assert "OLD DATA" in text
    assert not re.search(r"\b(today|tomorrow|tonight)\b", text, re.IGNORECASE)


def test_the_bulletin_says_what_the_numbers_do(cli, table):
    text, tomorrow, past = out(cli, "text"), rows(cli, "--daily").iloc[1], table[-24:]
    assert f"temperature {past.temperature_c.min():.1f} to {past.temperature_c.max():.1f} °C" in text
    assert f"Tomorrow (Tue 24 Oct): low {tomorrow.temperature_min_c:z.0f} °C" in text
    assert text.index("Today") < text.index("Tonight") < text.index("Tomorrow")
    vietnamese = out(cli, "text", "--set language=vi")
    assert f"Ngày mai (Thứ Ba 24/10): nhiệt độ thấp nhất {tomorrow.temperature_min_c:z.0f} °C" in vietnamese


def test_the_bulletin_does_not_call_a_dead_gauge_dry(cli, table):
    table.iloc[-20:, 3] = np.nan
    save(table)
    text = out(cli, "text")
    assert "The rain sensor is giving no usable readings." in text
    assert not re.search("no rain recorded|of rain", text)


def test_today_is_by_the_clock_and_not_by_the_last_reading(cli, table, monkeypatch):
    save(table[:"2023-10-22 23:00"])
    set_clock(monkeypatch, "2023-10-23 00:30+02:00")
    text = out(cli, "text")
    assert "Today (Mon 23 Oct)" in text
    assert "Tomorrow (Tue 24 Oct)" in text


@pytest.mark.parametrize(("time", "date"), [("03:00", "2023-10-20"), ("07:00", "2023-10-21"), ("22:00", "2023-10-21")])
def test_the_coming_night(cli, table, time, date):
    words = f"--at 2023-10-20T{time}"
    night, days = json.loads(out(cli, "json", words))["night"], rows(cli, f"{words} --daily").set_index("date")
    assert (night["date"], night["frost_probability"]) == (date, days.night_frost_probability[date])


@pytest.mark.parametrize(
    ("probability", "sentence"),
    [
        (0, "not expected (under 5%)"),
        (0.12, "unlikely (10%)"),
        (0.29, "possible (30%)"),
        (0.31, "possible (30%)"),
        (0.94, "likely (95%)"),
        (1, "almost certain (over 95%)"),
    ],
)
def test_a_chance_in_words(probability, sentence):
    assert Words("en", OutputUnits("metric")).chance("frost", probability) == f"Frost is {sentence}."


def test_home_assistant_gets_only_keys_that_it_knows(cli, table):
    document, days = json.loads(out(cli, "home-assistant")), rows(cli, "--daily")
    for entry in document["forecast_hourly"] + document["forecast_daily"]:
        assert {"datetime", "temperature"} <= entry.keys() <= FORECAST_KEYS
        assert pd.Timestamp(entry["datetime"]).tz
    daily = pd.DataFrame(document["forecast_daily"])
    assert daily.templow.to_numpy() == pytest.approx(days.temperature_min_c, abs=0.056)
    assert daily.precipitation_probability.to_numpy() == pytest.approx(100 * days.rain_probability, abs=0.56)
    assert (len(document["forecast_hourly"]), document["old_data"]) == (72, False)
    assert document["temperature"] == pytest.approx(table.temperature_c.iloc[-1])


def test_the_documented_home_assistant_configuration_reads_this_json(cli, table):
    page = (Path(__file__).parents[2] / "docs/forecasts.md").read_text("utf-8")
    config = yaml.safe_load(re.search(r"```yaml\n(command_line:.*?)```", page, re.DOTALL)[1])
    document = json.loads(out(cli, "home-assistant"))
    attributes = {key: document[key] for key in config["command_line"][0]["sensor"]["json_attributes"]}
    entity = config["template"][0]["weather"][0]
    for option in entity.keys() & document.keys():
        shown = Environment().from_string(entity[option]).render(state_attr=lambda _, key: attributes[key])
        assert shown == str(document[option])


def test_pictures_and_pages_keep_a_name_as_text(cli, table):
    name = "<b>$\\oops{ & 東京$"
    save(table.assign(station=name))
    texts = ElementTree.fromstring(out(cli, "svg")).itertext()
    assert f"Forecast for {name}" in texts
    assert "<h1>Forecast for &lt;b&gt;$" in out(cli, "html")
    assert cli("forecast station.csv -q -o chart.PNG").output == ""
    assert Path("chart.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("step", "columns", "changes"),
    [
        ("1D", ["temperature_c"], {}),
        ("3h", ["pressure_hpa"], {"horizon": "10d"}),
        ("1h", ["temperature_c", "humidity_pct"], {"step": "1d"}),
        ("1h", ["temperature_c"], {"horizon": "1h"}),
    ],
)
def test_every_format_copes_with_any_station(cli, step, columns, changes):
    table = weather(100, zone=None)[columns].resample(step).first()
    save(table)
    save_model(fit(table, method="linear", **changes), "model.npz")
    for form in FOR_PEOPLE[:2] + FOR_PEOPLE[3:]:
        text = out(cli, form)
        assert "23 Dec 2023" in text
        assert not re.search(r"\bnan\b", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("-o forecast.xlsx", 2, "does not say its format"),
        ("-o a.png --from 2023-10-20 --every 1d", 2, "shows one forecast"),
        ("-o a.csv --daily --set horizon=6h", 78, "reaches the end of no day"),
        ("--set 'events=[{name: frost, below: 2}]'", 78, "a different name"),
        ("--set 'events=[{name: a, below: 2}, {name: a, above: 2}]'", 78, "a different name"),
    ],
)
def test_a_bad_request_is_named(cli, table, words, code, message):
    assert message in cli(f"forecast station.csv -q {words}", code=code).stderr
    assert not list(Path().glob("a.*"))


def test_the_chance_of_rain_is_left_out_for_a_threshold_that_was_not_learnt(cli, table):
    result = cli("forecast station.csv --format csv --daily --set rain_at_least=50")
    assert "learnt the chance of 0.2 mm" in result.stderr
    assert "rain_probability" not in result.stdout
    assert "rain_threshold" in result.stdout.splitlines()[-1]


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_every_output_says_what_is_left_out(cli, table, form):
    table.iloc[-30:, 1] = np.nan
    save(table)
    assert "The humidity sensor is giving no usable readings. It is left out" in out(cli, form)
    assert form == "table" or "Cảm biến độ ẩm không cho số đo" in out(cli, form, "--set language=vi")


def test_a_csv_gives_its_caveats_in_a_last_column(cli, table, monkeypatch):
    columns = [name for name in rows(cli) if not name.startswith(("humidity", "dew", "feels", "caveats"))]
    table.iloc[-30:, 1] = np.nan
    save(table)
    set_clock(monkeypatch, table.index[-1] + 30 * HOUR)
    assert list(rows(cli)) == [*columns, "caveats"]
    codes = json.loads(out(cli, "json"))["caveats"]
    assert codes[:2] == ["old_data", "silent:humidity"]
    assert set(rows(cli).caveats) == set(rows(cli, "--daily").caveats) == {" ".join(codes)}


@pytest.fixture
def in_utc(table):
    save(table.tz_convert("UTC"))
    save_model(fit(table[:500].tz_convert("UTC")), "model.npz")


@pytest.mark.usefixtures("in_utc")
def test_utc_times_alone_give_no_days_or_nights(cli):
    for form in set(FOR_PEOPLE) - {"text"}:
        text = out(cli, form)
        assert "Days and nights are left out" in text
        assert not re.search("Frost|Tonight|templow|temperature_min", text)
    assert len(rows(cli)) == 72
    for words in ("--daily", "--daily --format csv", "--format text", "--set 'events=[{name: a, below: 2}]'"):
        assert re.search("timezone.*longitude", cli(f"forecast station.csv -q --format table {words}", code=78).stderr)
    assert "frost_probability" in rows(cli, "--daily --set timezone=UTC")


@pytest.mark.usefixtures("in_utc")
@pytest.mark.parametrize("words", ["--daily", "--daily --from 2023-10-01T00:00Z --every 5d"])
def test_the_longitude_gives_the_days_of_the_nearest_whole_hour(cli, words):
    assert out(cli, "csv", f"{words} --set longitude=-79.4") == out(cli, "csv", f"{words} --set timezone=Etc/GMT+5")


@pytest.mark.usefixtures("in_utc")
def test_crossval_scores_events_only_on_local_days(cli):
    command = "crossval station.csv --set method=persistence --set crossval.folds=2"
    assert "frost" not in cli(command).stdout.lower()
    assert "frost" in cli(f"{command} --set longitude=30").stdout.lower()
    assert "longitude" in cli(f"{command} --set 'events=[{{name: a, below: 2}}]'", code=78).stderr


def test_home_assistant_gets_no_day_whose_low_may_have_been_missed(cli, table):
    save(table.drop(table.index[-11:-3]))
    days = json.loads(out(cli, "home-assistant"))["forecast_daily"]
    assert [day["datetime"][:10] for day in days] == ["2023-10-24", "2023-10-25"]
