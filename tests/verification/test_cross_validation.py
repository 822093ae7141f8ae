from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.verification.weather import record_of, small, weather
from weatherbp import pipeline
from weatherbp.features.spec import plan
from weatherbp.verification import folds, references
from weatherbp.verification.crossval import crossval
from weatherbp.verification.holdout import train_and_score

RECORD = record_of(weather(60, 3))


def split(settings, record=RECORD):
    return folds.split(record, plan(record.table, record.origin.step_seconds, settings), settings)


@given(st.sampled_from(["blocked", "rolling"]), st.integers(2, 8), st.sampled_from([None, "3h", "5d"]))
def test_a_fold_hides_its_targets_and_the_gap(scheme, count, gap):
    parts = split(small(crossval__scheme=scheme, crossval__folds=count, crossval__gap=gap))
    steps = 40 if gap == "5d" else 24  # the horizon is 24 steps, and a shorter gap is widened to it
    scored = np.concatenate([fold.scored for fold in parts])
    assert len(parts) == count
    assert (np.diff(scored) == 1).all()
    for fold in parts:
        seen = np.flatnonzero(fold.visible(RECORD).table.notna().any(axis=1))
        assert np.array_equal(seen, fold.fitted)
        assert np.abs(seen[:, None] - fold.scored).min() > steps
        assert scheme == "blocked" or seen.max() < fold.scored.min()


def test_random_folds_score_every_row_once():
    parts = split(small(crossval__scheme="random"))
    assert np.array_equal(np.sort(np.concatenate([fold.scored for fold in parts])), np.arange(len(RECORD.table)))
    assert not any(np.isin(fold.scored, fold.fitted).any() for fold in parts)


@pytest.mark.parametrize("scheme", ["blocked", "rolling"])
def test_nothing_is_fitted_on_the_fold_being_scored(scheme):
    """Rewrite the fold after its first issue time. Had any scaling, weight, width or reference seen that, the first
    forecast would move."""
    settings = small(crossval__scheme=scheme, crossval__folds=2)
    fold = split(settings)[1]
    table = RECORD.table.copy()
    table.iloc[fold.scored[0] + 1 :] += 7
    trials = [crossval(record, settings).pairs for record in (RECORD, replace(RECORD, table=table))]
    first = np.flatnonzero(trials[0].rows == fold.scored[0])[0]
    before, after = (pairs.forecasts | pairs.quantiles for pairs in trials)
    assert len(before) == 9
    for name in before:
        np.testing.assert_array_equal(before[name][first], after[name][first], err_msg=str(name))
    assert not np.allclose(before["weatherbp"][first + 1], after["weatherbp"][first + 1])


def test_q2_is_near_zero_on_noise():
    record, settings = record_of(weather(200, 3, ["temperature_c"], memory=0, cycles=False)), small(horizon="12h")
    for evaluation in (train_and_score(record, settings).evaluation, crossval(record, settings)):
        assert -0.1 < evaluation.pooled("q2").min() <= evaluation.pooled("q2").max() < 0.02
        assert evaluation.pooled("q2", "persistence") == pytest.approx(-1, abs=0.15)  # twice the variance


@pytest.fixture(scope="module")
def gappy():
    frame = weather(60, 3)
    frame.loc[100:130, "humidity_pct"] = np.nan
    record = record_of(frame.drop(range(300, 320)))
    return record, crossval(record, small(crossval__folds=3, horizon="24h"))


def test_every_method_is_scored_on_the_same_observed_values(gappy):
    record, evaluation = gappy
    scores = evaluation.frame().query("fold == 'all' and lead_hours == 24")
    assert set(scores.method) == {"weatherbp", "persistence", "yesterday", "trend", "climatology", "analog", "linear"}
    issued = record.table.notna().any(axis=1)
    for variable, counts in scores.groupby("variable").n:
        assert set(counts) == {(issued & record.table[variable].shift(-8).notna()).sum()}


def test_persistence_is_scored_as_by_hand(gappy):
    record, evaluation = gappy
    by_hand = record.table.temperature_c.diff(2).abs().mean()
    assert evaluation.pooled("mae", "persistence")[1, 0] == pytest.approx(by_hand, rel=1e-4)


def test_the_pooled_error_is_that_of_all_the_folds(gappy):
    scores = gappy[1].scores["weatherbp"]
    assert np.array_equal(scores["n"][0], scores["n"][1:].sum(0))
    np.testing.assert_allclose(scores["mae"][0], np.average(scores["mae"][1:], 0, scores["n"][1:]), rtol=1e-5)


def test_skill_lies_in_its_interval_and_a_variable_depends_on_its_own_past(gappy):
    evaluation = gappy[1]
    gain = evaluation.skill["climatology"]
    assert ((gain.low > 0) & (gain.low < gain.value) & (gain.value < gain.high)).all()
    assert next(iter(evaluation.importance["pressure_hpa"])) == "pressure"


def test_the_number_of_cores_does_not_change_the_scores(gappy):
    again = crossval(gappy[0], small(crossval__folds=3, horizon="24h", jobs=2))
    assert again.frame().equals(gappy[1].frame())


def test_a_fold_scores_the_forecast_that_users_would_get(gappy):
    record, evaluation = gappy
    settings = small(crossval__folds=3, horizon="24h")
    fold = split(settings, record)[1]
    forecast = pipeline.forecast(train_and_score(fold.visible(record), settings).model, record, fold.scored)
    np.testing.assert_allclose(
        evaluation.pairs.forecasts["weatherbp"][evaluation.pairs.folds == 2], forecast.median, 1e-6
    )


def test_daily_records_have_no_yesterday():
    assert "yesterday" not in references.applicable(plan(record_of(weather(100, 24)).table, 86400, small()))
