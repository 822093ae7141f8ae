"""A regression for each lead and fold, all solved at once. Inputs are (lead, input, case), and cells (lead, case)."""

import numpy as np

from weatherbp.postprocess.crossfit import FOLDS, Parts
from weatherbp.postprocess.learnt import Linear

LIMIT = 6.0  # standard deviations that any input but the first can reach


def predict(model: Linear, inputs: np.ndarray) -> np.ndarray:
    """(lead, case)"""
    return combine(model.weights, standardise(inputs, model.centre, model.size))


def combine(weights: np.ndarray, design: np.ndarray) -> np.ndarray:
    return (weights[:, None] @ design)[:, 0]


def scales(inputs: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each lead's inputs over its cells. One that does not vary is scaled to nothing."""
    stride = slice(None, None, max(int(cells.sum(1)[cells.any(1)].min()) // 500, 1))
    known = ~np.isnan(inputs[..., stride]) & cells[:, None, stride]
    count = np.maximum(known.sum(2), 1)
    centre = (np.where(known, inputs[..., stride], 0).sum(2, np.float64) / count).astype(np.float32)
    size = np.sqrt((np.where(known, inputs[..., stride] - centre[..., None], 0) ** 2).sum(2) / count)
    return centre, np.where(size > 1e-3, size, 1e9).astype(np.float32)


def standardise(inputs: np.ndarray, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The design (lead, 1 + input, case): a constant, then the standardised inputs with zero for the unknown."""
    design = np.ones((len(inputs), inputs.shape[1] + 1, inputs.shape[2]), np.float32)
    scaled = np.subtract(inputs, centre[..., None], out=design[:, 1:])
    scaled /= size[..., None]
    scaled[np.isnan(scaled)] = 0
    np.clip(scaled[:, 1:], -LIMIT, LIMIT, out=scaled[:, 1:])
    return design


def ridge(design: np.ndarray, targets: np.ndarray, counts: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Weights (lead, input) from all cases, each cell counting as `counts` says. `penalty` is by input."""
    return _solve(_sums(design, targets, counts), penalty)


def ridges(
    design: np.ndarray, targets: np.ndarray, counts: np.ndarray, parts: Parts, penalties: np.ndarray
) -> np.ndarray:
    """Weights (fold, penalty, lead, input), for `penalties` (penalty, input)."""
    whole = _sums(design, targets, counts)
    left_out = parts.fitted[FOLDS] & ~parts.fitted
    sums = [whole - _sums(design[..., cases], targets[:, cases], counts[:, cases]) for cases in left_out]
    return np.array([[_solve(own, penalty) for penalty in penalties] for own in sums])


def crossed(design: np.ndarray, weights: np.ndarray, parts: Parts) -> np.ndarray:
    """(penalty, lead, case): each case's prediction by the weights of the fold that scores it."""
    result = np.zeros((weights.shape[1], len(design), design.shape[2]), np.float32)
    for own, scored in zip(weights, parts.scored, strict=True):
        result[..., scored] = (own.swapaxes(0, 1) @ design[..., scored]).swapaxes(0, 1)
    return result


def _sums(design: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    counted = design * counts[:, None].astype(np.float32)
    moments = counted @ targets[..., None].astype(np.float32)
    return np.concatenate([counted @ design.swapaxes(1, 2), moments], 2, dtype=np.float64)


def _solve(sums: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    return np.linalg.solve(sums[..., :-1] + np.diag(penalty), sums[..., -1:])[..., 0].astype(np.float32)
