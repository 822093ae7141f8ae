import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weatherbp.nn.muon import Muon, orthogonalised
from weatherbp.nn.optimisers import AdamW


@given(st.integers(1, 12), st.integers(1, 12), st.integers(0, 99))
def test_singular_values_come_near_one_and_singular_vectors_stay(rows, columns, seed):
    rng = np.random.default_rng(seed)
    left, _, right = np.linalg.svd(rng.normal(size=(rows, columns)), full_matrices=False)
    values = rng.uniform(0.05, 1, len(right))
    found = left.T @ orthogonalised(left * values @ right) @ right.T
    np.testing.assert_allclose(found, np.diag(found.diagonal()), atol=1e-9)
    assert ((found.diagonal() > 0.6) & (found.diagonal() < 1.3)).all()


def test_hidden_layers_move_against_the_gradient_and_the_rest_as_with_adamw():
    rng = np.random.default_rng(0)
    start = rng.normal(size=12 + 8 + 5)
    gradient = rng.normal(size=len(start))
    parameters = start.copy()
    Muon(parameters, 0.9, 0.0, [(3, 3), (3, 2)]).step(gradient.copy(), 0.1)
    rest = start[20:].copy()
    AdamW(rest, 0.9, 0.0).step(gradient[20:].copy(), 0.1)
    np.testing.assert_allclose(parameters[20:], rest)
    change = -0.1 * 0.2 * 4**0.5 * orthogonalised(gradient[:12].reshape(4, 3))
    np.testing.assert_allclose(parameters[:12] - start[:12], change.ravel(), atol=1e-7)
