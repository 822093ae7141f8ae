"""Trailing windows and gap filling, against pandas."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from weatherbp.features.history import forward_filled, trailing_extremes, trailing_mean, trailing_mean_at, trailing_sum


@settings(max_examples=40, derandomize=True, deadline=None)
@given(length=st.integers(1, 40), steps=st.integers(1, 50), missing=st.sampled_from([0, 0.3, 0.9]))
def test_windows_are_those_of_pandas(length, steps, missing):
    random = np.random.default_rng(length)
    values = np.where(random.random((length, 3)) < missing, np.nan, random.normal(1000, 5, (length, 3)))
    least = (steps + 1) // 2
    rolling = pd.DataFrame(values).rolling(steps, min_periods=least)
    np.testing.assert_allclose(trailing_mean(values, steps, least), rolling.mean())
    for rows in (np.array([length // 2]), np.arange(length)):
        np.testing.assert_allclose(trailing_mean_at(values, steps, rows, least), rolling.mean().iloc[rows])
    np.testing.assert_allclose(trailing_sum(values, steps), pd.DataFrame(values).rolling(steps, min_periods=1).sum())
    np.testing.assert_array_equal(trailing_extremes(values, steps, least), [rolling.min(), rolling.max()])
    np.testing.assert_array_equal(forward_filled(values, steps), pd.DataFrame(values).ffill(limit=steps))


def test_a_huge_value_leaves_no_trace_once_it_is_out_of_the_window():
    assert trailing_sum(np.array([1e30, 1, 2, 3, 4]), 3)[3:, 0].tolist() == [6, 9]
