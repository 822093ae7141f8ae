import numpy as np
import pandas as pd
import pytest

from tests.outside import gather, previous_runs, runs, weather
from weatherbp.config import load_settings
from weatherbp.errors import DataError
from weatherbp.guidance.reading import read_guidance
from weatherbp.guidance.runs import RAIN_PROBABILITY, step_numbers
from weatherbp.variables import (
    CLOUD,
    HUMIDITY,
    MAXIMUM,
    MINIMUM,
    RAIN,
    SOLAR_RADIATION,
    TEMPERATURE,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

TABLE = weather(days=20)


@pytest.fixture
def said(tmp_path):
    """What a file's runs say of some leads, as of a time."""

    def read(text, at, leads, column=TEMPERATURE, table=TABLE, part="value", **changes):
        (tmp_path / "runs.csv").write_text(text, "utf-8")
        record = gather(table)
        found = read_guidance(tmp_path / "runs.csv", record, load_settings(overrides=changes)).runs[column]
        step = step_numbers(record.table.index, record.origin.step_seconds)[record.table.index.get_loc(at)]
        return getattr(found.at(np.array([step]), np.array(leads)), part)

    return read


TWO_RUNS = """issued,time,temperature,temperature_sd
2024-03-02T00:00Z,2024-03-02T06:00Z,10,1
2024-03-02T00:00Z,2024-03-02T12:00Z,16,2
2024-03-02T04:30Z,2024-03-02T12:00Z,20,3
"""


@pytest.mark.parametrize(
    ("at", "leads", "expected"),
    [
        ("2024-03-01 23:00", [7], [np.nan]),
        ("2024-03-02 00:00", [5, 6, 8, 12, 13], [np.nan, 10, 12, 16, np.nan]),
        ("2024-03-02 04:00", [8], [16]),
        ("2024-03-02 05:00", [6, 7], [15, 20]),
    ],
)
def test_the_newest_available_run_is_interpolated_within_itself(said, at, leads, expected):
    np.testing.assert_allclose(said(TWO_RUNS, at, leads), expected)


@pytest.mark.parametrize(
    "text",
    [
        TWO_RUNS.replace(",", ";").replace("\n", "\r\n"),
        TWO_RUNS.replace("issued,time", "Init Time,Valid Time"),
        "\n".join([TWO_RUNS.splitlines()[0], *TWO_RUNS.splitlines()[:0:-1], ""]),
        TWO_RUNS + "2024-03-02T05:00Z,2024-03-02T12:00Z,-9999,\n",
        "issued,time,temperature_f\n2024-03-02T05:30+01:00,2024-03-02T13:00+01:00,68\n",
        "issued,time,temperature\n2024-03-02T04:30Z,2024-03-02T12:00Z,293.15\n",
    ],
    ids=["semicolons", "other headers", "newest first", "a marker", "an offset and °F", "kelvin"],
)
def test_other_spellings_say_the_same(said, text):
    assert said(text, "2024-03-02 05:00", [7]) == pytest.approx([20], abs=1e-4)


def test_a_spread_has_its_variables_unit(said):
    text = TWO_RUNS.replace("temperature,", "temperature_f,")
    assert said(text, "2024-03-02 05:00", [7], part="spread") == pytest.approx([3 / 1.8])


def one_run(header, rows):
    """A run that came at midnight on 2 March, with these cells by the hour after it."""
    start = pd.Timestamp("2024-03-02")
    times = {f"{start + pd.Timedelta(hours=hour):%Y-%m-%dT%H:%M}Z": cells for hour, cells in rows.items()}
    return f"issued,time,{header}\n" + "".join(f"2024-03-02T00:00Z,{time},{cells}\n" for time, cells in times.items())


@pytest.mark.parametrize(
    ("header", "cells", "column", "expected"),
    [
        ("wind_speed_10m (km/h),wind_speed_80m (km/h)", "36,72", WIND_SPEED, 10),
        ("wind_speed,temperature_f", "10,50", WIND_SPEED, 4.4704),
        ("wind_gusts_10m (km/h)", "36", WIND_GUST, 10),
        ("wind_gust_ms", "9", WIND_GUST, 9),
        ("wind_direction_10m (°)", "270", WIND_DIRECTION, 270),
        ("rain (mm),precipitation (mm),showers (mm)", "1,3,2", RAIN, 3),
        ("precipitation (inch)", "0.1", RAIN, 2.54),
        ("cloud_cover_low (%),cloud_cover (%)", "5,70", CLOUD, 70),
        ("cloud_cover_pct [%]", "70", CLOUD, 70),
        ("shortwave_radiation (W/m²)", "420", SOLAR_RADIATION, 420),
        ("precipitation_probability (%)", "1", RAIN_PROBABILITY, 0.01),
        ("precipitation_probability", "0.4", RAIN_PROBABILITY, 0.4),
        ("wind_speed,wind_speed,temperature", "1,2,9", TEMPERATURE, 9),
    ],
)
def test_wind_rain_cloud_and_sun_are_read(said, header, cells, column, expected):
    assert said(one_run(header, {1: cells}), "2024-03-02 00:00", [1], column) == pytest.approx([expected])


def test_a_direction_turns_the_shorter_way(said):
    text = one_run("wind_direction", {1: 340, 4: 10, 6: 350})
    assert list(said(text, "2024-03-02 00:00", range(1, 7), WIND_DIRECTION)) == [340, 350, 0, 10, 0, 350]


def test_coarse_rain_is_spread_over_the_hours_before_it(said):
    text = one_run("precipitation_mm", {2: 0.2, 3: 0, 6: 6, 8: 1})
    found = said(text, "2024-03-02 00:00", range(1, 10), RAIN)
    np.testing.assert_allclose(found, [np.nan, 0.2, 0, 2, 2, 2, 0.5, 0.5, np.nan])


def test_rain_that_is_summed_from_the_start_of_a_run_becomes_amounts(said):
    amounts = [0, 1, 2, 0, 1, 3, 1, 1, 0]
    text = one_run("total_precipitation", dict(enumerate(np.cumsum(amounts), 1)))
    assert list(said(text, "2024-03-02 00:00", range(1, 10), RAIN)) == amounts


@pytest.mark.parametrize(("step", "expected"), [("3h", 3), ("D", 24)])
def test_hourly_rain_is_summed_over_a_longer_step(said, step, expected):
    text = one_run("precipitation_mm", dict.fromkeys(range(1, 49), 1))
    table = TABLE.resample(step).mean()
    assert said(text, table.index[table.index.get_loc("2024-03-02 00:00")], [1], RAIN, table) == [expected]


def test_humidity_is_derived_from_dew_point(said):
    text = "issued,time,temperature,dewpoint\n2024-03-02T00:00Z,2024-03-02T01:00Z,20,10\n"
    assert said(text, "2024-03-02 00:00", [1], HUMIDITY) == pytest.approx([52.5], abs=0.3)  # psychrometric tables


@pytest.mark.parametrize("offset", [0, 7, -5])
@pytest.mark.parametrize(("delay", "hours"), [(None, 8), ("0h", 0)])
def test_previous_runs_are_used_only_once_they_were_available(said, tmp_path, offset, delay, hours):
    """Day N was forecast at least N days before its time, by a run that took `delay` to arrive."""
    found = said(previous_runs(TABLE, offset), "2024-03-05 00:00", range(1, 50), guidance_delay=delay)
    ahead = pd.read_csv(tmp_path / "runs.csv", skiprows=3).iloc[4 * 24 + 1 :]
    expected = [*ahead.iloc[: 24 - hours, 2], *ahead.iloc[24 - hours : 48 - hours, 3], *[np.nan] * (hours + 1)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_previous_runs_need_no_plain_column(said):
    """The line above the header ends in GMT,GMT, which must not be taken for two names of times."""
    text = (
        "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n52.5,9.7,55.0,0,GMT,GMT\n\n"
        + ",".join(["time", *(f"temperature_2m_previous_day{day} (°C)" for day in range(1, 6))])
        + "\n2024-03-02T06:00,NaN,NaN,NaN,NaN,NaN\n2024-03-02T07:00,1.5,2.5,3.5,4.5,5.5\n"
    )
    assert said(text, "2024-03-02 05:00", [2]) == [1.5]


def test_the_offset_of_previous_runs_survives_a_spreadsheet(said):
    text = previous_runs(TABLE, 7)
    saved = text.replace("utc_offset_seconds", "UTC Offset Seconds").replace(",", "; ")
    assert said(saved, "2024-03-05 00:00", [3]) == said(text, "2024-03-05 00:00", [3])


def test_an_old_download_of_previous_runs_is_not_taken_for_new_runs(said):
    """Beyond the newest run, every day's column repeats that run."""
    lines = previous_runs(TABLE).splitlines()
    lines[-48:] = [
        f"{line[:16]},{line.split(',')[3]},{line.split(',')[3]},{line.split(',')[3]}" for line in lines[-48:]
    ]
    assert said("\n".join(lines) + "\n", "2024-03-20 00:00", [1], part="age") == [39]


def test_hourly_runs_give_a_daily_station_the_days_mean_and_extremes(said):
    days = TABLE.tz_localize(None).resample("D").mean()
    text = "issued,time,temperature\n" + "".join(f"2024-03-02T06:00,2024-03-03T{h:02}:00,{h}\n" for h in range(24))
    found = [said(text, "2024-03-02", [1], column, days)[0] for column in (MINIMUM, TEMPERATURE, MAXIMUM)]
    assert found == [0, 11.5, 23]


STITCHED = TABLE.to_csv()
LONG = weather(days=120).reset_index()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (STITCHED, "no issue times.*leak"),
        (previous_runs(TABLE).replace("temperature_2m_previous", "visibility_previous"), "no issue times.*leak"),
        (LONG.assign(issued=LONG["time"][0]).to_csv(index=False), "stitched.*leak"),
        (LONG.assign(issued=LONG["time"]).to_csv(index=False), "forecasts nothing"),
        (TWO_RUNS.replace("temperature", "visibility"), "no forecasts of temperature"),
        (TWO_RUNS.replace("temperature_sd", "temperature"), "has both"),
        (TWO_RUNS.replace("2024-03-02T04:30Z", "soon"), "'soon'.*line 4"),
        (TWO_RUNS.replace("04:30Z", "04:30"), "give each its offset"),
    ],
    ids=["a series", "day 0 only", "one issue time", "no lead", "visibility", "two models", "no time", "mixed clocks"],
)
def test_refusals_name_the_cause(said, text, reason):
    with pytest.raises(DataError, match=reason):
        said(text, "2024-03-02 05:00", [7])


def test_an_unknown_zone_is_assumed_only_if_the_temperatures_keep_time():
    local = TABLE.tz_localize(None)
    assert any("share a clock" in notice for notice in gather(local, guidance=runs(TABLE)).notices)
    with pytest.raises(DataError, match=r"[67] hours apart; set timezone"):
        gather(local.shift(freq="7h"), guidance=runs(TABLE))
