from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests import backyard
from tests.verification.weather import weather
from weatherbp.config import packaged
from weatherbp.models import pooling
from weatherbp.models.storage import BUILTIN_PATH

BEIJING = weatherbp.read(packaged("data/beijing.csv.gz")).loc["2013"]  # which the built-in model has not seen


def test_the_weights_are_under_a_megabyte():
    assert BUILTIN_PATH.stat().st_size < 1_000_000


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


def test_it_needs_no_date():
    month = BEIJING[:720].tz_localize(None)
    now, moved = (weatherbp.forecast(one).temperature_c for one in (month, month.shift(freq="4007h")))
    np.testing.assert_allclose(now, moved, atol=1e-6)


@pytest.mark.parametrize("columns", [["temperature_c"], ["humidity_pct", "pressure_hpa"]])
def test_it_copes_with_gaps_and_missing_variables(columns):
    week = BEIJING[columns][3000:3168]
    rows = weatherbp.forecast(week.drop(week.index[100:130]))
    assert rows[columns].notna().all(axis=None) and len(rows) == 72
    assert (abs(rows[columns].iloc[0] - week.iloc[-1]) < 10).all()


def test_pool_makes_a_model_for_a_station_that_it_has_not_seen(cli, monkeypatch):
    monkeypatch.setattr(pooling, "STATION_DAYS", 300)
    Path("network").mkdir()
    for seed in range(2):
        weather(120, seed=seed).to_csv(f"network/{seed}.csv", index=False)
    assert "pool of 2 stations" in cli("pool network --set network.hidden=8 --set training.epochs=1").stderr
    table = backyard.weather()
    backyard.save(table[:-24])
    cli("forecast station.csv --model pooled.npz --output next.csv")
    assert np.abs(pd.read_csv("next.csv").temperature_c[:24] - table.temperature_c[-24:].to_numpy()).mean() < 2


def test_pool_refuses_to_replace_data_or_the_built_in_model(cli):
    weather(20).to_csv("one.csv", index=False)
    assert "cannot be replaced" in cli("pool one.csv --model builtin", code=2).stderr
    cli("pool one.csv --model one.csv", code=2)
    assert len(pd.read_csv("one.csv")) == 480
