"""Probabilities from an archive or a hindcast, scored by `verify`."""

import json
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.forecast_rows import read_rows
from tests.verification.weather import farm
from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.products.archive import DAY_EXTREMES, append_forecast
from weatherbp.products.issuing import issue

PINNED = Path(__file__).parents[1] / "models/stored/2-archive.csv"  # Archives like it exist, so it is never made again.
FARM = farm(90)
OWN = "Tank, level"
CALM = {"name": "calm", "start": "06:00", "end": "18:00", "lasting": "6h"}
CALM |= {"when": [{"variable": "wind", "below": 2}, {"variable": "rain", "below": 0.2}]}
ISSUED = pd.date_range("2021-03-03T06:00", periods=6, freq="4D")


@cache
def model():
    return weatherbp.train(FARM[:480], targets=["temperature", "wind", "rain", OWN], horizon="48h")


def keep(path, times, **changes):
    settings = model().settings_with({"events": [CALM], "frost_below": 3, "heavy_rain_at_least": 5} | changes)
    record = pipeline.gather(FARM, settings, model())
    for time in times:
        append_forecast(path, issue(model(), record, settings, at=str(time)))


def verified(cli, source):
    FARM.to_csv("farm.csv", index=False)
    cli(f"verify {source} farm.csv --report out")
    summary = json.loads(Path("out/summary.json").read_bytes())
    return {name: event["by_day"][0] for name, event in summary["events"].items()}


def tomorrows(rows, name):
    """An event's probability for the day after each issue, by date."""
    first_steps = rows[rows.lead_hours == 18]  # Forecasts are issued at 06:00, so this is midnight.
    chance = first_steps.filter(regex=f"^{name}_probability").sum(axis=1, min_count=1)
    return chance.set_axis(pd.DatetimeIndex(first_steps.time))


def test_an_archive_of_format_2_is_scored_with_no_model_or_settings(cli):
    shutil.copy(PINNED, "archive.csv")
    found = verified(cli, "archive.csv")
    rows = pd.read_csv("archive.csv", parse_dates=["time"])
    table = FARM.set_index("time")
    rain = table.precipitation_mm.shift(-1).resample("D").sum()
    calm = (table.wind_speed_ms < 2) & (table.precipitation_mm < 0.2)
    happened = {
        "frost": table.temperature_c.resample("D").min() < 3,
        "rain": rain >= 0.2,
        "heavy_rain": rain >= 5,
        "calm": (calm & calm.shift(fill_value=False)).between_time("09:00", "18:00").resample("D").max(),
    }
    for name, outcome in happened.items():
        chance = tomorrows(rows, name)
        assert found[name]["n"] == len(ISSUED)
        assert found[name]["brier"] == pytest.approx(((chance - outcome[chance.index]) ** 2).mean(), abs=1e-5)

    scores = pd.read_csv("out/scores.csv").query("method == 'weatherbp' and lead_hours == 3").set_index("variable")
    first = rows[rows.lead_hours == 3].set_index("time")
    seen = table.loc[first.index]
    wet_chance = first['rain_step_probability {"at_least_mm": 0.2}']
    by_hand = ((wet_chance - (seen.precipitation_mm >= 0.2)) ** 2).mean()
    assert scores.brier.precipitation_mm == pytest.approx(by_hand, abs=1e-5)
    assert scores.mae[OWN] == pytest.approx((first[OWN] - seen[OWN]).abs().mean(), abs=1e-5)
    assert {"wind_speed_ms", "wind_gust_ms", "wind_direction_deg"} < set(scores.index)


def test_the_same_settings_add_rows_and_only_the_days_extremes_to_an_archive_of_format_2(tmp_path):
    path = shutil.copy(PINNED, tmp_path / "archive.csv")
    keep(path, [ISSUED[-1], "2021-03-28T06:00"])
    pinned, grown = (pd.read_csv(one, dtype=str) for one in (PINNED, path))
    pd.testing.assert_frame_equal(grown.drop(columns=list(DAY_EXTREMES))[: len(pinned)], pinned)
    assert read_rows(path).issued.nunique() == len(ISSUED) + 1


def test_each_forecast_is_judged_by_the_threshold_that_it_was_issued_with(cli):
    keep("archive.csv", ISSUED[:2], frost_below=-40)
    keep("archive.csv", ISSUED[2:], frost_below=14)
    frost = verified(cli, "archive.csv")["frost"]
    assert (frost["n"], frost["frequency"]) == pytest.approx((6, 4 / 6), abs=1e-5)
    assert frost["brier"] < 0.01


def test_a_hindcast_gives_the_same_scores_of_rain_as_an_archive(cli):
    keep("archive.csv", ISSUED)
    archived = verified(cli, "archive.csv")
    by_step = pd.read_csv("out/scores.csv").brier.dropna().to_numpy()
    weatherbp.save_model(model(), "trained.npz")
    span = f"--from {ISSUED[0].isoformat()} --to {ISSUED[-1].isoformat()} --every 4d"
    cli(f"forecast farm.csv -m trained.npz {span} -o hindcast.csv --set units=imperial")
    assert verified(cli, "hindcast.csv") == {"rain": pytest.approx(archived["rain"], abs=1e-3)}
    np.testing.assert_allclose(pd.read_csv("out/scores.csv").brier.dropna(), by_step, atol=1e-3)


def test_an_own_column_that_the_data_no_longer_has_is_passed_over(cli):
    FARM.drop(columns=OWN).to_csv("farm.csv", index=False)
    assert f"no such column: {OWN}" in cli("verify", PINNED, "farm.csv", "--report", "out").stderr


def test_a_forecast_is_never_written_over_an_archive_of_format_2(cli):
    shutil.copy(PINNED, "kept.csv")
    FARM.to_csv("farm.csv", index=False)
    weatherbp.save_model(model(), "model.npz")
    cli("forecast farm.csv -o kept.csv", code=2)
    assert Path("kept.csv").read_bytes() == PINNED.read_bytes()


def test_a_spreadsheet_leaves_the_definitions_whole(tmp_path):
    path = tmp_path / "archive.csv"
    pd.read_csv(PINNED).to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    expected = read_rows(PINNED)
    pd.testing.assert_frame_equal(read_rows(path), expected)
    keep(path, ["2021-03-28T06:00"])
    pd.testing.assert_frame_equal(read_rows(path)[: len(expected)], expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('""below"": 3.0', '""below"": []', "defines no event"),
        (":00,3,2,", ":00,3,3,", "newer weatherbp"),
        (",,false", ",37,false", "'37.0' as heavy_rain_probability"),
    ],
)
def test_a_damaged_or_newer_archive_gets_a_sentence(tmp_path, old, new, message):
    path = tmp_path / "archive.csv"
    path.write_text(PINNED.read_text().replace(old, new))
    with pytest.raises(DataError, match=message):
        read_rows(path)
