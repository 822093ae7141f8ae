import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.verification import bootstrap, scores

OBSERVED, FORECAST = np.array([1.0, 2.0, 3.0, 6.0]), np.array([2.0, 2.0, 1.0, 5.0])


def point_scores(forecast, observed, groups=None):
    return scores.of_sums(scores.point_sums(forecast, observed, groups=groups))


def q2(forecast, observed, groups=None):
    return point_scores(forecast, observed, groups)["q2"]


def test_point_scores_match_a_hand_calculation():
    # The errors are 1, 0, −2 and −1. The observations' mean is 3, and their squares about it sum to 4 + 1 + 0 + 9.
    found = point_scores(FORECAST, OBSERVED)
    assert found == pytest.approx({"n": 4, "mae": 1, "rmse": (6 / 4) ** 0.5, "bias": -0.5, "q2": 1 - 6 / 14})


def test_a_missing_pair_counts_for_nothing_not_even_the_mean():
    found = point_scores(np.r_[FORECAST, np.nan, 9], np.r_[OBSERVED, 100, np.nan])
    assert found == pytest.approx(point_scores(FORECAST, OBSERVED))


def test_q2_is_one_for_the_truth_and_zero_for_its_mean():
    assert q2(OBSERVED, OBSERVED) == 1
    assert q2(np.full(4, 3.0), OBSERVED) == pytest.approx(0)


def test_q2_of_pressure_keeps_its_precision_in_float32():
    forecast, observed = ((1000 + np.tile(part, 5000) / 8).astype(np.float32) for part in (FORECAST, OBSERVED))
    assert q2(forecast, observed, groups=np.ones((1, 20000), bool)) == pytest.approx([1 - 6 / 14], abs=1e-5)


def test_what_has_no_score_is_nan():
    assert np.isnan(q2(FORECAST, np.full(4, 1013.2)))
    found = point_scores(FORECAST, np.full(4, np.nan))
    assert found.pop("n") == 0
    assert np.isnan(list(found.values())).all()


def test_coverage_includes_the_bounds_and_skips_what_is_missing():
    assert scores.mean(scores.inside(np.full(5, 2.0), np.full(5, 3.0), np.r_[OBSERVED, np.nan])) == 0.5


def test_pinball_matches_a_hand_calculation():
    # Too high by 1, which costs 0.1 a unit, and too low by 2 and 1, which cost 0.9.
    assert scores.pinball_loss(FORECAST, OBSERVED, level=0.9).mean() == pytest.approx((0.1 + 2.7) / 4)
    assert scores.pinball_loss(FORECAST, OBSERVED, level=0.5) == pytest.approx(np.abs(FORECAST - OBSERVED) / 2)


@given(st.integers(0, 1000))
def test_groups_score_as_their_cases_would_alone(seed):
    rng = np.random.default_rng(seed)
    forecast, observed = rng.normal(size=(2, 40, 3, 2))
    observed[rng.random(observed.shape) < 0.2] = np.nan
    groups = rng.random((3, 40)) < 0.5
    together = point_scores(forecast, observed, groups=groups)
    for index, cases in enumerate(groups):
        for name, alone in point_scores(forecast[cases], observed[cases]).items():
            np.testing.assert_allclose(together[name][index], alone, rtol=1e-6)


@pytest.mark.parametrize("blocks", [6, 40])
def test_the_bootstrap_interval_holds_about_95_times_in_100(blocks):
    top, bottom = np.random.default_rng(0).gamma(20, size=(2, blocks, 500))  # the true ratio is 1
    found = bootstrap.ratio_interval(top, bottom, seed=0)
    assert 0.91 < np.mean((found.low < 1) & (found.high > 1)) < 0.99


def test_a_few_blocks_give_no_interval():
    found = bootstrap.ratio_interval(np.ones((4, 1)), np.full((4, 1), 2.0), seed=0)
    assert found.value == 0.5
    assert np.isnan([found.low, found.high]).all()


def test_blocks_are_two_weeks_and_never_shorter_than_the_horizon():
    assert set(np.diff(bootstrap.block_starts(np.arange(8760), 72, 24))) == {14 * 24}
    assert set(np.diff(bootstrap.block_starts(np.arange(400), 72, 24))) == {72}
