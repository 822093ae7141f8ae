import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.verification import bootstrap
from weatherbp.verification.significance import difference, holm, student_p


def of_days(ours, theirs, **options):
    """The test of daily losses (day, trial), each trial with one lead."""
    starts = bootstrap.block_starts(np.arange(len(ours)), horizon=1, period=1)
    sums = (bootstrap.by_block(values[..., None], starts) for values in (ours, theirs, ~np.isnan(ours)))
    return difference(*sums, **options)


def spells(rng, memory, days=730, trials=1000):
    """Errors of unit variance, of which `memory` is left after a day."""
    smooth = pd.DataFrame(rng.normal(size=(days + 100, trials))).ewm(alpha=1 - memory, adjust=False).mean()
    return smooth.to_numpy()[100:] * np.sqrt((1 + memory) / (1 - memory))


@pytest.mark.parametrize(
    ("statistic", "freedom", "p"),
    # Two-sided points of the usual table of Student's t.
    [(12.706, 1, 0.05), (4.303, 2, 0.05), (2.776, 4, 0.05), (4.032, 5, 0.01), (1.729, 19, 0.1), (3.373, 120, 0.001)],
)
def test_student_p_matches_the_table(statistic, freedom, p):
    found = student_p(np.array([statistic, -statistic, 0]), np.array([freedom, freedom, 7]))
    assert found == pytest.approx([p, p, 1], rel=2e-3)


def test_on_independent_blocks_it_is_the_diebold_mariano_test_of_the_scores_package():
    xarray = pytest.importorskip("xarray")
    tests = pytest.importorskip("scores.stats.statistical_tests")
    # Neighbouring blocks differ in sign, so that nothing is added for their likeness.
    gaps = np.random.default_rng(0).uniform(0, 2, 30) * (-1) ** np.arange(30) + 0.3
    series = xarray.DataArray(gaps[None], dims=["lead", "time"], coords={"lead": [1], "h": ("lead", [1])})
    theirs = tests.diebold_mariano(series, "lead", "h", method="HLN", statistic_distribution="t")
    ours = difference(5 + gaps[:, None], np.full((30, 1), 5.0), np.ones((30, 1)))
    assert ours.value == pytest.approx(theirs["mean"].item())
    assert ours.p == pytest.approx(2 * (1 - theirs.confidence_gt_0.item()))
    assert [ours.low, ours.high] == pytest.approx([theirs.ci_lower.item(), theirs.ci_upper.item()], abs=1e-5)


@pytest.mark.parametrize(("memory", "root"), [(0, False), (0.9, False), (0.9, True)])
def test_equally_good_methods_are_told_apart_about_once_in_twenty(memory, root):
    rng = np.random.default_rng(1)
    shared = spells(rng, memory)
    ours, theirs = (np.abs(shared + spells(rng, memory)) ** (2 if root else 1) for _ in range(2))
    found = of_days(ours, theirs, root=root)
    assert 0.02 < (found.p < 0.05).mean() < 0.07
    assert np.array_equal(found.p < 0.05, found.low * found.high > 0)
    assert (of_days(1.5 ** (2 if root else 1) * ours, theirs, root=root).p < 0.05).mean() > 0.9


def test_the_difference_is_that_of_the_mean_rmse_over_the_leads_that_have_cases():
    ours, theirs = np.random.default_rng(2).uniform(0, 4, (2, 8, 3))
    counts = np.ones((8, 3)) * [1, 2, 0]
    ours[:, 2] = theirs[:, 2] = 0
    expected = np.mean(np.sqrt(ours[:, :2].mean(0) / [1, 2]) - np.sqrt(theirs[:, :2].mean(0) / [1, 2]))
    found, turned = difference(ours, theirs, counts, root=True), difference(theirs, ours, counts, root=True)
    assert found.value == pytest.approx(expected)
    assert (turned.value, turned.low, turned.p) == pytest.approx((-found.value, -found.high, found.p))


@pytest.mark.parametrize("root", [False, True])
@pytest.mark.parametrize("loss", [0.0, 3.0])
def test_identical_forecasts_do_not_differ_and_four_blocks_tell_nothing(loss, root):
    losses = np.full((9, 1), loss)
    assert difference(losses, losses, np.ones((9, 1)), root=root) == (0, 0, 0, 1)
    assert np.isnan(difference(losses[:4] + 1, losses[:4], np.ones((4, 1)), root=root)[1:]).all()


def test_holm_by_hand():
    # In rising order: 3 × 0.01, 2 × 0.03, and 1 × 0.04, which may not fall below the one before.
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_no_adjustment_and_bonferronis_and_keeps_the_order(values):
    p = np.array(values)
    adjusted = holm(p)
    assert ((p <= adjusted) & (adjusted <= np.minimum(len(p) * p, 1))).all()
    assert (np.diff(adjusted[np.argsort(p)]) >= 0).all()
