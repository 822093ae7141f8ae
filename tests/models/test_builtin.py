import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.models.stored_cases import ZONE, airport
from weatherbp.config import packaged
from weatherbp.models.storage import BUILTIN_PATH

BEIJING = weatherbp.read(packaged("data/beijing.csv.gz")).loc["2013"]  # which the built-in model has not seen


def test_the_weights_are_under_four_megabytes():
    assert BUILTIN_PATH.stat().st_size < 4_000_000


def test_it_beats_yesterday_on_an_unseen_station_and_its_bands_hold():
    rows = weatherbp.forecast(BEIJING, start="2013-02-01", end="2013-12-28", every="25h")
    rows = rows[rows.lead_hours <= 24]
    truth, yesterday = (BEIJING.temperature_c.shift(hours).reindex(rows.time).to_numpy() for hours in (0, 24))
    assert (rows.temperature_c - truth).abs().mean() < 0.8 * np.nanmean(np.abs(yesterday - truth))
    assert 0.74 < pd.Series(truth, rows.index).between(rows.temperature_c_q10, rows.temperature_c_q90).mean() < 0.86


def test_its_bands_are_wider_with_three_days_than_with_thirty():
    def width(days):
        tables = (BEIJING[end - 24 * days : end] for end in range(1000, 8000, 701))
        return pd.concat(map(weatherbp.forecast, tables)).eval("temperature_c_q90 - temperature_c_q10").mean()

    assert width(3) > 1.03 * width(30)


def test_it_forecasts_the_wind_and_rain_of_a_station_that_has_those_sensors():
    table = airport("JFK", timezone=ZONE)
    rows = weatherbp.forecast(table, start="2013-02-01", end="2013-12-20", every="25h").query("lead_hours == 3")
    now, then = (table.reindex(times).set_axis(rows.index) for times in (rows.issued, rows.time))
    assert (rows.wind_speed_ms - then.wind_speed_ms).abs().mean() < (now - then).wind_speed_ms.abs().mean()
    assert np.cos(np.deg2rad(rows.wind_direction_deg - then.wind_direction_deg)).mean() > 0.7
    wet = table.precipitation_mm.rolling(3).sum().reindex(rows.time).to_numpy() >= 0.2
    assert np.square(rows.rain_24h_probability - wet).mean() < 0.8 * wet.var()
    assert not {"wind_speed_ms", "wind_direction_deg", "precipitation_mm"} & {*weatherbp.forecast(BEIJING)}


@pytest.mark.parametrize("step", ["3h", "6h", "1d"])
def test_it_beats_persistence_on_coarser_records(step):
    table = airport("JFK", timezone=ZONE, step=step)
    rows = weatherbp.forecast(table, start="2013-02-01", end="2013-12-20", every="1d").query("lead_hours <= 72")
    now, then = (table.temperature_c.reindex(times).to_numpy() for times in (rows.issued, rows.time))
    assert np.nanmean(np.abs(rows.temperature_c - then)) < 0.95 * np.nanmean(np.abs(now - then))


def test_it_uses_the_latitude():
    """In April the days grow warmer at 40° north, and cooler at 40° south."""
    north, south = (
        weatherbp.forecast(BEIJING, start="2013-04-01", end="2013-04-30", every="25h", latitude=latitude)
        for latitude in (40, -40)
    )
    assert north.temperature_c.mean() > south.temperature_c.mean()


def test_a_trained_model_keeps_its_own_fine_tuned_copy(tmp_path):
    table = BEIJING[: 24 * 60]
    weatherbp.save_model(weatherbp.train(table, network={"hidden": [4]}), tmp_path / "model.npz")
    ours = weatherbp.load_model(tmp_path / "model.npz").forecaster.pretrained.members[0].network.layers()
    shipped = weatherbp.load_model("builtin").forecaster.members[0].network.layers()
    changed = [not np.array_equal(own[0], theirs[0]) for own, theirs in zip(ours, shipped, strict=True)]
    assert changed == [False] * (len(ours) - 2) + [True, False]


@pytest.mark.parametrize("columns", [["temperature_c"], ["humidity_pct", "pressure_hpa"]])
def test_it_copes_with_gaps_and_missing_variables(columns):
    week = BEIJING[columns][3000:3168]
    rows = weatherbp.forecast(week.drop(week.index[100:130]))
    assert rows[columns].notna().all(axis=None) and len(rows) == 72
    assert (abs(rows[columns].iloc[0] - week.iloc[-1]) < 10).all()


def test_tomorrows_band_on_daily_data_does_not_swing_with_the_last_change():
    table = airport("JFK", timezone=ZONE, step="1d")
    rows = weatherbp.forecast(table, start="2013-02-01", end="2013-12-20", every="1d").query("lead_hours == 24")
    widths = rows.temperature_c_q90 - rows.temperature_c_q10
    assert widths.max() < 6 * widths.min()
