import numpy as np

from weatherbp.postprocess.kalman import filtered


def test_the_filter_gives_the_posterior_mean_of_its_gaussian_model():
    """The expected value conditions the joint normal distribution on all targets at once."""
    rng = np.random.default_rng(0)
    steps, noise, persistence = 40, 0.3, np.array([0.6, 0.95, 1.0])
    design = rng.normal(size=(steps, 3)).astype(np.float32)
    targets = rng.normal(size=steps)
    targets[[0, 7, 8, 39]] = np.nan
    means, innovations = filtered(design[:, None], targets[:, None], persistence[None], noise, np.array([False]))

    known = np.flatnonzero(~np.isnan(targets))
    correlation = persistence ** np.abs(known[:, None] - known)[..., None]
    covariance = np.einsum("ik,jk,ijk->ij", design[known], design[known], correlation) + noise**2 * np.eye(len(known))
    with_last = design[known] * persistence ** (steps - 1 - known)[:, None]
    np.testing.assert_allclose(means[-1, 0], with_last.T @ np.linalg.solve(covariance, targets[known]), atol=1e-4)
    np.testing.assert_array_equal(np.isnan(innovations[:, 0]), np.isnan(targets))
