"""Regression with coefficients that drift, by the Kalman filter. Each coefficient is a first-order autoregression."""

import numpy as np

SIZE_MEMORY = 250  # The steps over which the usual size of an innovation is averaged.
FIRST_SIZE = 0.5  # That size at the start, which counts for FIRST_STEPS.
FIRST_STEPS = 8


def filtered(
    design: np.ndarray, targets: np.ndarray, persistence: np.ndarray, noise: float, robust: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients (step, series, input) after each step's target, and the innovations (step, series).

    `design` is (step, series, input), scaled so that each coefficient has mean 0 and variance 1. `targets` have NaN
    where there is none, and an error of deviation `noise`. `persistence` (series, input) is each coefficient's
    correlation from one step to the next. In a `robust` series, the first coefficient takes up more of an innovation
    that is larger than usual, so that the others follow the median rather than the mean.
    """
    known = ~np.isnan(targets)
    design = design * known[..., None]
    targets = np.nan_to_num(targets).astype(np.float32)
    _, series, inputs = design.shape
    persistence = persistence.astype(np.float32)
    decay = persistence[:, :, None] * persistence[:, None]
    drift = 1 - persistence**2
    jolt = drift[:, 0] * robust
    rates = (known / np.minimum(np.cumsum(known, 0) + FIRST_STEPS, SIZE_MEMORY)).astype(np.float32)

    mean = np.zeros((series, inputs), np.float32)
    covariance = np.tile(np.eye(inputs, dtype=np.float32), (series, 1, 1))
    variances = covariance.reshape(series, -1)[:, :: inputs + 1]
    size = np.full(series, FIRST_SIZE, np.float32)
    means = np.zeros_like(design)
    innovations = np.zeros_like(targets)
    for step in range(int(known.any(1).argmax()) if known.any() else len(design), len(design)):
        row = design[step]
        innovation = targets[step] - np.vecdot(row, mean)
        surprise = np.abs(innovation) - size
        size += rates[step] * surprise
        variances[:, 0] += jolt * np.maximum(surprise, 0) / (size + noise)
        shared = (covariance @ row[..., None])[..., 0]
        gain = shared / (np.vecdot(shared, row) + noise**2)[:, None]
        mean += gain * innovation[:, None]
        means[step] = mean
        innovations[step] = innovation
        mean *= persistence
        covariance -= np.einsum("si,sj->sij", gain, shared)
        covariance *= decay
        variances += drift
    return means, np.where(known, innovations, np.nan)
