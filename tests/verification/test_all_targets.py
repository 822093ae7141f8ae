"""Wind, direction, rain and the user's own columns, through every command that scores."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import weatherbp
from tests.verification.weather import FLAGS, farm, record_of, small
from weatherbp.features.spec import plan
from weatherbp.verification import holdout, references, scores
from weatherbp.verification.crossval import crossval

OWN = "Tank, level"
FARM = farm(90)
QUICK = f"{FLAGS} --set horizon=48h --set crossval.folds=2"


@pytest.fixture(scope="module")
def evaluation():
    return crossval(record_of(FARM), small(horizon="48h", crossval__folds=2))


def circular_scores(forecast, observed):
    return scores.of_sums(scores.circular_sums(forecast, observed))


def test_directions_by_hand():
    found = circular_scores(np.array([10.0, 340, 90]), np.array([350.0, 10, np.nan]))
    assert (found["n"], found["mae"], found["bias"]) == pytest.approx((2, 25, -5))
    cosines = np.cos(np.deg2rad([20, 30, 10]))  # the two errors, and each observation's angle from their mean, north
    assert found["q2"] == pytest.approx(1 - (2 - cosines[0] - cosines[1]) / (2 - 2 * cosines[2]))


@given(st.floats(0, 360))
def test_direction_scores_do_not_depend_on_where_north_is(offset):
    forecast, observed = np.random.default_rng(0).uniform(0, 360, (2, 50))
    turned = circular_scores((forecast + offset) % 360, (observed + offset) % 360)
    assert turned == pytest.approx(circular_scores(forecast, observed))


def test_calms_are_left_out_and_errors_go_the_shorter_way(evaluation):
    pairs = evaluation.pairs
    ahead = FARM.reindex(pairs.rows + 1)
    index = pairs.variables.index("wind_direction_deg")
    assert evaluation.pooled("n")[0, index] == (ahead.wind_speed_ms > 0).sum() < ahead.wind_speed_ms.count()
    for method in ("weatherbp", "persistence", "climatology"):
        assert evaluation.pooled("mae", method)[0, index] < 50  # The wind turns about north with a deviation of 40°.


def test_rain_is_judged_by_its_rmse_and_its_chance_by_the_brier_score(evaluation):
    rain = evaluation.frame().query("fold == 'all' and variable == 'precipitation_mm' and lead_hours == 3")
    rain = rain.set_index("method")
    assert set(rain.index) == {"weatherbp", "climatology", "persistence"}
    skill = 1 - rain.rmse.weatherbp / rain.rmse.climatology
    assert rain.skill_climatology.weatherbp == pytest.approx(skill)
    assert evaluation.skill_by_lead.value[0, -1] == pytest.approx(skill, abs=1e-5)
    rows = evaluation.pairs.rows[:-1]
    wet = (FARM.precipitation_mm >= 0.2).to_numpy()
    assert rain.brier.persistence == pytest.approx((wet[rows] != wet[rows + 1]).mean(), abs=1e-3)
    assert rain.brier.weatherbp < rain.brier.climatology


def test_the_climatology_of_rain_and_direction_sees_only_its_own_rows():
    table = record_of(FARM).table[["wind_direction_deg", "precipitation_mm"]]
    spec = plan(table, 3 * 3600, small())
    rows = np.arange(500, 600)

    def usual(table):
        medians = {name: np.empty((100, spec.horizon, 0)) for name in ("climatology", "persistence")}
        found = references.of_all_targets(medians, table, spec, rows, [(np.arange(400), slice(None))], 0.2)
        return found.forecasts["climatology"]

    changed = table.copy()
    changed.iloc[400:] += 50
    np.testing.assert_array_equal(usual(changed), usual(table))


def test_the_mae_of_rain_does_not_make_a_model_lose_to_climatology(tmp_path):
    model = holdout.train_and_score(record_of(FARM), small(targets=["rain"], horizon="6h")).model
    weatherbp.save_model(model, tmp_path / "model.npz")
    for score, loses in (("mae", False), ("rmse", True)):
        worse = structs.replace(model, skill=model.skill | {score: 2 * model.skill[f"climatology_{score}"]})
        assert bool(holdout.reason_not_to_save(worse, tmp_path / "model.npz")) == loses


def test_a_models_scores_cover_its_targets_and_those_of_format_1_what_they_did():
    table = weatherbp.scores(weatherbp.train(FARM, horizon="6h", network={"hidden": [4]}))
    assert {"wind_gust_ms", "wind_direction_deg", "precipitation_mm"} < set(table.dropna().variable)
    old = weatherbp.scores(Path(__file__).parents[1] / "models/stored/1-72h.npz")
    assert set(old.dropna().variable) == {"temperature_c", "humidity_pct", "pressure_hpa"}


def test_many_variables_get_an_overview_in_the_users_units(cli):
    FARM.to_csv("farm.csv", index=False)
    said = cli(f"train farm.csv {QUICK} --set units=imperial --report out").stdout
    rmse = pd.read_csv("out/scores.csv").query("variable == 'precipitation_mm' and lead_hours == 24").rmse.iloc[0]
    assert re.search(rf"Rain \(in\) +RMSE +{rmse / 25.4:.3f}", said)
    assert re.search(r"Gust \(mph\) +MAE", said)
    assert re.search(r"wind direction is typically within \d+°,", said)
    assert said.count("by lead") == 3
    page = Path("out/report.html").read_text("utf-8")
    assert "Rain (in) by lead" in page
    assert not re.search(r"\bnan\b", page)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_dry_gauge_and_a_still_anemometer_are_reported_without_nan(cli):
    FARM.assign(precipitation_mm=0.0, wind_speed_ms=0.0).to_csv("farm.csv", index=False)
    said = cli(f"crossval farm.csv {QUICK} --report out").stdout
    assert "wind direction is" not in said  # Every step was a calm.
    assert not re.search(r"\bnan\b", said + Path("out/report.html").read_text("utf-8"))


@pytest.mark.parametrize("column", ["precipitation_mm", "wind_direction_deg", OWN])
def test_one_column_alone_goes_through_every_command(cli, column):
    FARM[["time", column]].to_csv("farm.csv", index=False)
    Path("farm.yaml").write_text(json.dumps({"data": ["farm.csv"], "targets": [column] * (column == OWN)}))
    cli(f"train -c farm.yaml {QUICK} --until 2021-03-01 --report train")
    cli(f"crossval -c farm.yaml {QUICK} --report crossval")
    cli("forecast -c farm.yaml --from 2021-03-02 --every 9h -o hindcast.csv")
    cli("verify hindcast.csv -c farm.yaml --report verify")
    for report in ("train", "crossval", "verify"):
        first = pd.read_csv(f"{report}/scores.csv").query("lead_hours == 3 and method == 'weatherbp'").iloc[0]
        assert first.variable == column
        assert first.skill_climatology > 0.05
    tuned = cli(f"tune -c farm.yaml {QUICK} --set tune.hidden=[2] --set tune.folds=2").stdout
    assert re.search(r"skill there is -?\d+% against climatology", tuned)

    both = pd.concat([FARM.assign(station="A"), farm(90, seed=9).assign(station="B")])
    both[["station", "time", column]].to_csv("farm.csv", index=False)
    cli(f"train -c farm.yaml {QUICK} --station all --report all")
    error = f"{column}_rmse" if column == "precipitation_mm" else f"{column}_mae"
    assert (pd.read_csv("all/ranking.csv")[error] > 0).tolist() == [True, True]
