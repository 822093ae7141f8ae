from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.verification.weather import FLAGS, SMALL, farm, record_of, small, weather
from weatherbp import config
from weatherbp.verification.comparison import compare
from weatherbp.verification.crossval import crossval
from weatherbp.verification.entries import Entry, labelled_settings

QUICK = f"{FLAGS} --set network.members=1 --folds 2"
RECORD = record_of(weather(150, 24, memory=0.8))


def compared(entries, record=RECORD, **changes):
    settings = labelled_settings(entries, SMALL | {"crossval.folds": 2, "network.members": 1} | changes)
    return compare(settings, dict.fromkeys(settings, record))


@pytest.fixture
def station(cli):
    weather(150, 24, memory=0.8).to_csv("station.csv", index=False)
    return "station.csv"


def test_an_entry_and_the_baselines_score_as_in_crossval():
    ours = compared([Entry(), Entry("trend")]).scores().replace({"default": "weatherbp"})
    theirs = crossval(RECORD, small(crossval__folds=2, network__members=1)).frame()
    both = ours.merge(theirs, on=["fold", "method", "variable", "lead_hours"])
    assert len(both) == 3 * 4 * 3 * 7  # folds and their pool, methods, variables, leads
    for score in ("n", "mae", "q2", "skill_climatology"):
        np.testing.assert_allclose(both[f"{score}_x"], both[f"{score}_y"], atol=1e-5)
    own = both[both.method == "weatherbp"]
    np.testing.assert_allclose(own.coverage_x, own.coverage_y)


def test_entries_that_differ_in_lags_horizon_and_targets_are_scored_on_the_same_cases():
    frame = weather(150, 24, memory=0.8)
    frame.loc[40:50, "temperature_c"] = np.nan
    narrow = Entry(changes={"horizon": "2d", "targets": ["temperature"], "features.lags": [1]}, label="narrow")
    found = compared([Entry("linear"), narrow], record_of(frame))
    pooled = found.scores().query("fold == 'all'")
    assert set(pooled.variable) == {"temperature_c"}
    assert (found.horizons_differ, found.unscored) == (True, ["humidity_pct", "pressure_hpa"])
    known = frame.temperature_c.notna()
    by_hand = {24 * days: {(known & known.shift(-days, fill_value=False)).sum()} for days in (1, 2)}
    assert pooled.groupby("lead_hours").n.agg(set).to_dict() == by_hand


def test_no_entry_is_fitted_on_what_it_is_scored_on_whatever_its_horizon():
    """Rewrite the second fold after its first issue time. Had any fit seen that, the first forecast would move."""
    entries = [Entry(changes={"horizon": "1d"}), Entry("analog")]
    table = RECORD.table.copy()
    table.iloc[76:] += 7
    before, after = compared(entries), compared(entries, replace(RECORD, table=table))
    assert before.pairs.folds[74:76].tolist() == [1, 2]
    for label in before.results:
        first, second = (one.results[label].evaluation.pairs.forecasts["weatherbp"] for one in (before, after))
        np.testing.assert_array_equal(first[75], second[75], err_msg=label)
        assert label == "climatology" or not np.allclose(first[76], second[76])


def test_processes_give_the_result_of_one():
    entries = [Entry(), Entry("trend")]
    assert compared(entries, jobs=2).differences.equals(compared(entries).differences)


def test_the_table_fits_and_agrees_with_the_files(cli):
    farm(400, 24).to_csv("farm.csv", index=False)
    Path("a config with a very long name.yaml").write_text("method: trend")
    entries = "-c 'a config with a very long name.yaml' -c 'linear features.lags=[1, 2]'"
    result = cli(f"compare farm.csv {entries} {QUICK} --set 'targets=[temperature, rain]' --lead 1d --report r")
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert "Temperature (°C), 1 day ahead" in result.stdout
    assert "wind direction" not in result.stdout
    assert "built-in model, which" not in result.stdout

    table = pd.read_csv("r/comparison.csv")
    assert table.groupby(["variable", "score"]).size().tolist() == [4, 4, 4]
    ranking = table[table.variable == "temperature_c"].set_index("method")
    assert ranking.mae.is_monotonic_increasing
    assert "linear lags=[1, 2]" in ranking.index
    assert ranking.behind_best[1:].tolist() == pytest.approx((ranking.mae - ranking.mae.min())[1:].tolist(), abs=1e-4)
    assert ranking.p["climatology"] <= ranking.p_holm["climatology"] < 0.05
    assert f"{ranking.mae['persistence']:.3f}" in result.stdout
    assert ranking.training_seconds.isna().sum() == 2
    pairs = pd.read_csv("r/pairs.csv")
    for label, mae in ranking.mae.items():
        assert (pairs[f"temperature_c_{label}"] - pairs.temperature_c_observed).abs().mean() == pytest.approx(mae, 1e-4)
    differences = pd.read_csv("r/differences.csv")
    assert len(differences) == 3 * 6 * (1 + 7)  # rankings, pairs, and all leads and then each
    cli(f"compare farm.csv -c trend,linear {QUICK} --set targets=temperature --report r -q")  # it replaces its own


def test_the_built_in_model_is_marked_where_it_helped(cli, station):
    entries = "-c default -c features.builtin=false --set training.epochs=1 --set network.hidden=2 --set jobs=1"
    result = cli(f"compare {station} {entries} --folds 2 --set horizon=1d --set targets=temperature")
    assert "\ndefault * " in result.stdout
    assert "* This entry blends in the built-in model" in result.stdout
    table = pd.read_csv("reports/station-compare/comparison.csv")
    assert table.method[table.builtin].tolist() == ["default"]


def test_the_report_follows_the_stations_config_and_keeps_a_users_text_as_text(cli, station):
    Path("home").mkdir()
    Path("home/=<b>.yaml").write_text("data: ../station.csv\nlanguage: vi\nunits: imperial\ntargets: temperature")
    result = cli(f"compare -c trend -c 'home/=<b>.yaml' {QUICK} --figures svg --scheme random")
    assert "Nhiệt độ (°F), trung bình các hạn đến 7 ngày" in result.stdout
    (folder,) = Path("home/reports").iterdir()
    page = (folder / "report.html").read_text("utf-8")
    assert '<html lang="vi">' in page
    assert "=&lt;b&gt;" in page
    assert "=<b>" not in page
    for name in ("comparison.csv", "differences.csv", "scores.csv", "tables/ranking-temperature_c.csv"):
        text = (folder / name).read_text("utf-8")
        assert text.count("=<b>") == text.count("'=<b>") > 0
    assert "lạc quan" in (folder / "figures/behind-the-best-temperature_c.svg").read_text("utf-8")
    assert len(list(folder.glob("figures/*.svg"))) == page.count("<figure>") == 5


def test_an_entry_that_diverges_is_named_and_the_others_go_on(cli, station):
    result = cli(f"compare {station} -c trend -c 'training.optimiser=sgd training.rate=5000' {QUICK} --report r -q")
    assert "default optimiser=sgd rate=5000 could not be trained. Training diverged" in result.stderr
    assert set(pd.read_csv("r/comparison.csv").method) == {"trend", "climatology", "persistence"}


def test_the_rain_of_a_dry_record_is_not_ranked(cli):
    weather(150, 24).assign(precipitation_mm=0.0).to_csv("dry.csv", index=False)
    result = cli(f"compare dry.csv -c trend,linear {QUICK} --set 'targets=[temperature, rain]' --report r")
    assert "Not ranked, since its readings never changed: rain." in result.stdout
    assert set(pd.read_csv("r/comparison.csv").variable) == {"temperature_c"}
    assert "never change" in cli(f"compare dry.csv -c trend,linear {QUICK} --set targets=rain", code=65).stderr


def test_too_few_entries_get_rivals(cli):
    Path("station.yaml").write_text("data: station.csv\nhorizon: 2d")
    assert list(labelled_settings([Entry("textbook"), Entry("climatology")], {})) == ["textbook", "default"]
    packaged = ["default builtin=false", *config.NAMED, "linear"]
    assert list(labelled_settings([], {})) == ["default", *packaged]
    of_station = labelled_settings([Entry("station.yaml")], {})
    assert list(of_station) == ["station", *packaged]
    assert {(str(one.horizon), *one.data) for one in of_station.values()} == {
        ("2d", str(Path("station.csv").absolute()))
    }
    assert list(labelled_settings([], {"features.builtin": False})) == ["default", *packaged[1:]]


def test_every_entry_takes_the_stations_row_of_places(cli):
    Path("places.csv").write_text("station,latitude,longitude\nhill,21,105.8\n")
    found = labelled_settings([Entry("textbook")], {"station": "hill", "places": "places.csv", "longitude": 100})
    assert [(one.latitude, one.longitude) for one in found.values()] == [(21, 100)] * 2


def test_an_entrys_changes_beat_those_for_all_which_beat_its_config():
    found = labelled_settings([Entry("textbook"), Entry("textbook", {"training.epochs": 3})], {"training.epochs": 5})
    assert {label: one.training.epochs for label, one in found.items()} == {"textbook": 5, "textbook epochs=3": 3}


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("-c texbook", 66, "texbook is no config or method; give a YAML file, or one of default, textbook"),
        ("-c missing.yaml", 66, "Cannot read the config missing.yaml"),
        ("-c model.npz", 2, "is a trained model"),
        ("-c pooled -c trend", 78, "trained on many stations at once"),
        ("-c trend -c trend", 2, "trend is in the comparison twice"),
        ("-c default -c network", 2, "default and network have the same settings"),
        ("-c step=1d -c step=2d", 78, "has step=2d, so they cannot be scored on the same cases; choose one with --set"),
        ("-c crossval.folds=3 -c crossval.folds=4", 78, "cannot be scored on the same cases"),
        ("-c targets=temperature -c targets=pressure", 78, "No variable is forecast by every entry"),
        ("-c targets=rain -c trend", 65, "rain"),
        ("-c 'default trainin.rate=1'", 78, "nearest valid one is 'training.rate'"),
        ("-c trend --lead 36h", 78, "No forecast has a lead of 36h; give a multiple of the step, 1d, up to the"),
        ("-c trend --lead 24", 2, "a number and a unit"),
        ("-c trend --station all", 2, "one station at a time"),
        ("-c trend --report mine", 2, "comparison.csv is not a report and would be overwritten"),
        ("textbook.yaml", 2, "write -c textbook.yaml"),
        (" ".join(f"-c seed={seed}" for seed in range(21)), 2, "At most 20 entries"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_cannot_be_compared_is_refused_and_nothing_is_written(cli, station, words, code, said):
    Path("mine").mkdir()
    Path("mine/comparison.csv").write_text("my,own\n1,2\n")
    before = sorted(Path().rglob("*"))
    assert said in cli(f"compare {station} {words}", code=code).stderr
    assert sorted(Path().rglob("*")) == before
