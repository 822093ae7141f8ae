"""`verify` by day: daily rows, other people's files, and the scores of events beside the `scores` package's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import small, weather
from weatherbp.errors import DataError
from weatherbp.verification.verify import evaluate

STATION = weather(60, 3, ["temperature_c"], memory=0.9, start="2021-02-01")
DAYS = STATION.set_index("time").temperature_c.resample("D").agg(["min", "max"])
DATES = DAYS.index[10:50]
LOW, HIGH = DAYS.loc[DATES].to_numpy().T
EVE = DATES - pd.Timedelta("1D")
FROST = np.random.default_rng(0).integers(0, 11, len(DATES)) / 10


def daily_rows(hour=6, error=1, frost=FROST):
    return pd.DataFrame(
        {"issued": EVE + pd.Timedelta(hours=hour), "date": DATES, "lead_days": 1}
        | {"temperature_min_c": LOW + error, "temperature_min_c_q10": LOW - 1, "temperature_min_c_q90": LOW + 2}
        | {"temperature_max_c": HIGH - error, "frost_probability": frost}
    )


def scored(forecasts, data=STATION, settings=None, **options):
    return evaluate(forecasts, data, settings or small(), **options)[0]


def biases(evaluation):
    return dict(zip(evaluation.pairs.variables, evaluation.overall("bias")[0], strict=True))


@pytest.mark.parametrize("data", [STATION, DAYS.set_axis(["tmin", "tmax"], axis=1)], ids=["finer", "daily"])
def test_daily_rows_are_scored_on_the_days_extremes(data):
    found = scored(daily_rows(), data)
    assert biases(found) == pytest.approx({"temperature_min_c": 1, "temperature_max_c": -1}, abs=1e-5)
    assert found.pooled("n").tolist() == [[40, 40]]
    assert found.pooled("coverage")[0, 0] == 1


def test_persistence_knows_only_the_last_whole_day_before_a_forecast():
    two_days_before = DAYS["min"].shift(2)[DATES]
    assert scored(daily_rows()).pooled("mae", "persistence")[0, 0] == pytest.approx(
        np.abs(two_days_before - LOW).mean()
    )


def test_steps_give_days_where_a_rival_has_only_those():
    table = STATION.assign(issued=STATION.time.dt.normalize() - pd.Timedelta("6h"))[80:400]
    table = table.assign(
        lead_hours=(table.time - table.issued) / pd.Timedelta("1h"), temperature_c=table.temperature_c + 1
    )
    found = scored(table, against=[pd.DataFrame({"date": DATES[5:], "tmin": LOW[5:] - 2})])
    (rival,) = found.head_to_heads
    assert (rival.variable, rival.n, rival.ours, rival.theirs) == pytest.approx(("temperature_min_c", 35, 1, 2))
    assert any("stand in" in notice for notice in found.notices)


def test_someone_elses_hours_are_scored_where_they_fall_on_the_records_steps():
    hours = pd.date_range(DATES[0], DATES[-1], freq="h")[::-1]
    warm = STATION.set_index("time").temperature_c.reindex(hours).fillna(30).to_numpy() + 1
    issued = hours.normalize() - pd.Timedelta("400min")
    found = scored(pd.DataFrame({"Run": issued, "Valid": hours, "Temp (°C)": warm}))
    assert found.frame().query("method == 'DataFrame'").lead_hours.tolist() == list(range(9, 31, 3))
    assert biases(found) == pytest.approx({"temperature_c": 1}, abs=1e-5)


def test_a_rival_meets_our_latest_forecast_before_its_own():
    ours = pd.concat([daily_rows(hour, error) for hour, error in ((3, 3), (9, 1), (18, 0))])
    theirs = pd.DataFrame({"Issued at": EVE + pd.Timedelta("17h"), "Date": DATES, "Low": LOW + 2, "Frost risk (%)": 50})
    found = scored(ours, against=[theirs])
    low, frost = found.head_to_heads
    assert (low.n, low.ours, low.theirs) == pytest.approx((40, 1, 2))
    assert (frost.score, frost.theirs, frost.ours) == pytest.approx(("brier", 0.25, np.mean((FROST - (LOW < 0)) ** 2)))
    assert any("usually 8 hours newer than that of weatherbp" in notice for notice in found.notices)


def fahrenheit(celsius):
    return celsius * 1.8 + 32


LAYOUTS = {
    "no issue time": {"date": DATES, "Tmin": LOW + 1, "Tmax": HIGH + 1},
    "bare names": {"Day": DATES.strftime("%d/%m/%Y"), "Lo": LOW + 1, "Hi": HIGH + 1},
    "fahrenheit": {
        "Date": DATES.strftime("%m/%d/%Y"),
        "Low (°F)": fahrenheit(LOW + 1),
        "High °F": fahrenheit(HIGH + 1),
    },
    "units in cells": {"date": DATES, "min": [f"{one:.2f}°C" for one in LOW + 1], "max": HIGH + 1},
    "degrees beside inches": {"date": DATES, "tmin": LOW + 1, "tmax": HIGH + 1, "Rain (in)": 0.1},
    "two dates": {"Forecast date": EVE, "Target date": DATES, "MinT": LOW + 1, "MaxT": HIGH + 1},
    "issue last": {"valid": DATES, "temp_min": LOW + 1, "temp_max": HIGH + 1, "Published": EVE + pd.Timedelta("5h")},
    "issue and lead": {"issue_date": EVE, "days ahead": 1, "tn": LOW + 1, "tx": HIGH + 1},
    "lead in our words": {"issued": EVE, "date": DATES, "lead_days": 1, "tmin": LOW + 1, "tmax": HIGH + 1},
    "beside observed": {"date": DATES, "Observed low": LOW, "Forecast low": LOW + 1, "Forecast high": HIGH + 1},
    "vietnamese": {"Ngày phát hành": EVE, "Ngày": DATES, "Thấp nhất": LOW + 1, "Nhiệt độ cao nhất dự báo": HIGH + 1},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_peoples_files_are_read_as_they_are_typed(tmp_path, layout):
    pd.DataFrame(LAYOUTS[layout]).to_csv(tmp_path / "official.csv", index=False, float_format="%.3f")
    found = scored(tmp_path / "official.csv")
    assert biases(found) == pytest.approx({"temperature_min_c": 1, "temperature_max_c": 1}, abs=1e-3)
    assert (found.subject, found.pooled("n").tolist()) == ("official", [[40, 40]])


@pytest.mark.parametrize("others", [{}, {"temperature": fahrenheit(LOW + 1)}])
def test_cold_degrees_with_no_unit_are_fahrenheit_if_the_station_says_so(others):
    found = scored(pd.DataFrame({"date": DATES, "low": fahrenheit(LOW + 1)} | others))
    assert fahrenheit(LOW + 1).max() < 57  # So they could be °C.
    assert biases(found)["temperature_min_c"] == pytest.approx(1, abs=1e-3)


def test_a_folder_of_saved_forecasts_is_dated_by_its_files_names(tmp_path):
    for day in range(12):
        days = pd.DataFrame({"date": DATES[day : day + 2], "tmin": LOW[day : day + 2] + np.array([1, 2])})
        days.to_csv(tmp_path / f"office-{EVE[day]:%Y-%m-%d}.csv", index=False)
    assert scored(tmp_path).pooled("bias").ravel() == pytest.approx([1, 2], abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,low\n2021-02-11,3\n2021-02-11,4\n", "several forecasts for 2021-02-11 and no issue times"),
        ("date,low\n2021-02-11,3\n2021-02-12,4-6\n", "'4-6' as low at line 3"),
        ("date,low\n2021-02-11,3\ntomorrow,4\n", "'tomorrow' as date at line 3"),
        ("issued,date,low\n2021-02-11,2021-02-11,3\n", "on a day after that of issue"),
        ("date,visitors\n2021-02-11,3\n", "no temperature or other weather among date, visitors"),
        ("date,humidity\n2021-02-11,30\n", "none of the variables"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(tmp_path, text, cause):
    (tmp_path / "official.csv").write_text(text)
    with pytest.raises(DataError, match=cause):
        scored(tmp_path / "official.csv")


def test_scores_agree_with_the_scores_package():
    scores = pytest.importorskip("scores")
    array = pytest.importorskip("xarray").DataArray
    rows = daily_rows(error=np.random.default_rng(1).normal(size=len(DATES)))
    found = scored(rows, settings=small(alerts=[{"event": "frost", "chance": 0.6, "to": "$URL"}]))
    forecast, observed, chance = array(rows.temperature_min_c.to_numpy()), array(LOW), array(FROST)
    happened = (observed < 0).astype(float)
    quantiles = {0.1: array(LOW - 1), 0.9: array(LOW + 2)}
    expected = {
        "mae": scores.continuous.mae(forecast, observed),
        "rmse": scores.continuous.rmse(forecast, observed),
        "bias": scores.continuous.additive_bias(forecast, observed),
        "q2": scores.continuous.nse(forecast, observed),
        "pinball": np.mean(
            [scores.continuous.quantile_score(one, observed, level) for level, one in quantiles.items()]
        ),
    }
    assert {name: found.pooled(name)[0, 0] for name in expected} == pytest.approx(
        {name: float(value) for name, value in expected.items()}, abs=1e-5
    )
    (frost,) = found.events
    assert frost.by_day().brier[0] == pytest.approx(float(scores.probability.brier_score(chance, happened)), abs=1e-6)
    table = scores.categorical.BinaryContingencyManager((chance >= 0.6).astype(float), happened).transform()
    (alert,) = found.alerts
    counts = [int(table.get_counts()[f"{cell}_count"]) for cell in ("tp", "fn", "fp", "tn")]
    assert [alert.hits, alert.misses, alert.false_alarms, alert.correct_negatives] == counts
    assert min(counts) > 0
    assert alert.probability_of_detection == pytest.approx(float(table.probability_of_detection()))
    assert alert.false_alarm_ratio == pytest.approx(float(table.false_alarm_ratio()))


def test_a_day_counts_once_and_only_forecasts_in_time_for_it_warn(cli):
    STATION.to_csv("station.csv", index=False)
    today = daily_rows(24 + 21, frost=1).assign(lead_days=0)
    pd.concat([daily_rows(3, frost=1), daily_rows(15, frost=0), daily_rows(18), today]).to_csv("days.csv", index=False)
    said = cli("verify days.csv station.csv --report out").stdout
    (alert,) = json.loads(Path("out/summary.json").read_bytes())["alerts"]
    assert (alert["chance"], alert["is_configured"], alert["hits"], alert["misses"]) == (0.3, False, (LOW < 0).sum(), 0)
    assert "No alert is set for it" in said

    Path("alerts.yaml").write_text("alerts: [{event: frost, chance: 0.7, within: 12h, to: $URL}]")
    assert "No alert is set" not in cli("verify days.csv station.csv -c alerts.yaml --report out").stdout
    (alert,) = json.loads(Path("out/summary.json").read_bytes())["alerts"]
    assert alert["hits"] == ((FROST >= 0.7) & (LOW < 0)).sum()
    assert alert["hits"] + alert["misses"] + alert["false_alarms"] + alert["correct_negatives"] == len(DATES)


def test_someone_elses_report_bears_their_name_and_keeps_it_as_text(cli):
    STATION.to_csv("station.csv", index=False)
    pd.DataFrame(LAYOUTS["no issue time"]).to_csv("={met}<b>.csv", index=False)
    cli("verify", "={met}<b>.csv", "station.csv", "--report", "out", "--set", "language=vi")
    assert pd.read_csv("out/scores.csv").method[0] == "'={met}<b>"
    page = Path("out/report.html").read_text("utf-8")
    assert "mà ={met}&lt;b&gt; giảm được" in page and "noon" not in page
