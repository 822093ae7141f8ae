import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.splits import assign_folds, purge, subsample

ROWS = st.lists(st.integers(0, 500), min_size=20, max_size=200, unique=True).map(sorted).map(np.array)


def test_the_folds_take_the_blocks_in_turn():
    assert assign_folds(12, 3, blocks=6).tolist() == [0, 0, 1, 1, 2, 2] * 2
    assert assign_folds(6, 3).tolist() == [0, 0, 1, 1, 2, 2]


@given(ROWS, st.integers(2, 5), st.integers(1, 50))
def test_purging_keeps_exactly_the_cases_that_are_far_enough(rows, folds, gap):
    held_out = assign_folds(len(rows), folds, blocks=2 * folds) == 1
    distance = np.abs(rows[:, None] - rows[held_out]).min(1)
    assert np.array_equal(purge(rows, held_out, gap), distance >= gap)
    narrowed = purge(rows, held_out, gap, keep_half=True)
    assert narrowed.sum() >= (~held_out).sum() / 2
    assert not narrowed[held_out].any()


def test_a_subsample_has_every_hour_even_at_a_stride_of_a_day():
    assert set(subsample(np.arange(24 * 100), 100) % 24) == set(range(24))
