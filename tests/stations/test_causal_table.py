"""No row of the table depends on a later reading, and real weather passes the checks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan

from tests.stations.logs import hourly, lines, read, same, weather
from weatherbp.config import load_settings, packaged
from weatherbp.stations import quality, read_record


def faulty(rows, start, every, seed):
    """Weather with holes, lost rows, spikes, a stuck sensor, and a rain total that resets and drops out."""
    random, table = np.random.default_rng(seed), weather(rows, start, every, seed)
    table["Total Rain (mm)"] = (40 + np.cumsum(0.4 * (random.random(rows) < 0.3))).round(1) % 50
    table.iloc[random.integers(rows), 3] = 0
    for column, size in ((0, 18), (2, -40), (0, 200)):
        at = random.integers(12, rows)
        table.iloc[at : at + random.integers(1, 9), column] += size
    at = random.integers(12, rows)
    table.iloc[at : at + 40, 1] = 61.5
    holes = random.random(table.shape) < 0.06
    holes[:12] = False
    return table.mask(holes)[(random.random(rows) > 0.08) | (np.arange(rows) < 12)]


@pytest.mark.parametrize(
    ("start", "every", "settings"),
    [
        ("2023-03-11", "1h", {}),
        ("2023-03-11 00:51", "1h", {}),
        ("2023-03-11 00:00:02", "1h", {}),
        ("2023-03-11 00:03", "10min", {}),
        ("2023-03-11 00:03", "7min", {}),
        ("2023-03-11 00:20", "30min", {}),
        ("2023-03-11 01:00", "3h", {}),
        ("2023-03-11", "1D", {"read": {"rain": "total"}}),
        ("2023-03-11", "1h", {"step": "1d"}),
        ("2023-10-28 00:00Z", "1h", {"timezone": "Europe/Berlin"}),
    ],
)
def test_cutting_the_log_at_any_row_changes_no_row_of_the_table(start, every, settings):
    table, settings = faulty(80, start, every, len(start + every)), load_settings(None, settings)
    whole = read_record(table, settings).table
    for end in range(28 if settings.step else 12, len(table)):
        part = read_record(table[:end], settings).table.reindex(columns=whole.columns)
        assert part.index.equals(whole.index[: len(part)])
        same(part, whole[: len(part)])


@given(st.lists(st.tuples(st.sampled_from([60, 3600, 20_000]), st.sampled_from([0, 0, 0, 0.3, 14, -14, 30, -30, 99]))))
def test_a_reading_is_judged_once_on_arrival(changes):
    steps = np.array([(3600, 0.1), *changes * 4])
    seconds, values = steps[:, 0].cumsum().astype(int), steps[:, 1].cumsum() % 170 - 95
    whole = quality.check("temperature_c", seconds, values)
    for end in range(1, len(values)):
        expected = {reason: places[places < end].tolist() for reason, places in whole.items() if places[0] < end}
        part = quality.check("temperature_c", seconds[:end], values[:end])
        assert {reason: places.tolist() for reason, places in part.items()} == expected


def test_a_step_takes_the_last_reading_at_or_before_it_and_the_sum_of_the_rain():
    rows = ["00:00,1,0", "00:20,2,0.2", "00:55,3,0.4", "01:05,4,1", "02:00,5,0", "02:10,6,3"]
    table = read(lines("time,temp_c,rain_mm", *(f"2024-01-01 {row}" for row in rows))).table
    same(table, [[1, 0], [3, 0.6], [5, 1]])


def test_a_routine_report_serves_the_next_hour_at_once():
    table = weather(5, "2024-01-01 00:51")
    found = read(table).table
    assert found.index[-1] == pd.Timestamp("2024-01-01 05:00")
    same(found.temperature_c, table.temperature_c)


def test_a_step_whose_readings_are_still_coming_is_not_in_the_table():
    assert read(weather(12 * 5 + 11, "2024-01-01", "5min")).table.index[-1] == pd.Timestamp("2024-01-01 05:00")


def test_days_made_from_hours_are_whole():
    table = weather(60, "2024-01-01")
    days = read(table, step="1d").table
    expected = table.temperature_c[:48].resample("D").agg(["mean", "min", "max"])
    same(days[["temperature_c", "temperature_min_c", "temperature_max_c"]], expected)


@pytest.mark.parametrize("shift", [(0, 0, -325), (-78, 0, -380), (42, -45, 0), (-40, 0, 70)])
def test_mountains_ice_sheets_deserts_and_siberian_highs_pass(shift):
    table = weather(200) + np.array(shift)
    record = read(table)
    assert record.masked == {}
    same(record.table[table.columns], table)


def test_impossible_values_are_masked_unless_checks_are_off():
    text = hourly("temp_c,humidity_pct", "5,70", "75,70", "5,140", "5,102")
    same(read(text).table.iloc[:, :2], [[5, 70], [nan, 70], [5, nan], [5, 100]])
    assert read(text, read={"checks": False}).table.temperature_c.max() == 75


def test_a_new_level_is_believed_after_six_hours():
    table = weather(60)
    table.iloc[20:, 2] -= 35
    assert read(table).masked == {"pressure_hpa": {"spike": 6}}


@pytest.mark.parametrize(
    ("name", "station"), [("beijing", None), *(("new_york_airports", code) for code in ("EWR", "JFK", "LGA"))]
)
def test_the_checks_spare_the_weather_of_the_samples(name, station):
    record = read_record(packaged(f"data/{name}.csv.gz"), load_settings(None, {"station": station}))
    for reasons in record.masked.values():
        assert reasons.get("spike", 0) < len(record.table) / 2000
        assert sum(reasons.values()) < len(record.table) / 400


@pytest.mark.parametrize("every", ["30min", "1h", "3h"])
@pytest.mark.parametrize("seconds", [[2], [-2, 1, 0, 3, -1], [0] * 8 + [1], [61, 75]])
def test_a_logger_just_after_the_hour_keeps_its_hours_and_all_its_steps(every, seconds):
    table = weather(61, every=every)
    found = read(table.set_axis(table.index + pd.to_timedelta(np.resize(seconds, 61), "s"))).table
    expected = table[table.index.minute == 0]
    assert found.index.equals(expected.index + pd.Timedelta("2min"))
    same(found.temperature_c, expected.temperature_c)


def test_a_model_remembers_a_late_logger_and_notices_a_new_one():
    timely, late = weather(), weather().shift(freq="2s")
    for trained, now in ((late, timely), (timely, late)):
        assert (read(now, like=read(trained).origin).table.index.minute == 2).all()
