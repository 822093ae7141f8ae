"""Competitive learning: Kohonen's self-organising map, and k-means, which is the same without neighbours."""

from math import isqrt

import numpy as np

from weatherbp.nn.ridge import blocks
from weatherbp.settings import Som

BATCH = 64  # Patterns in an update. Few of them share a winner, so the map moves much as it would one at a time.
FINAL_RATE_SHARE = 0.02  # The rate ends at this share of its start, so that the last patterns only fine-tune.
FINAL_RADIUS = 0.5  # In grid steps. A neighbour then moves a seventh as far as the winner, which keeps the order.
K_MEANS_ROUNDS = 4  # The centres only summarise their patterns, so they need not converge.


def grid_shape(neurons: int) -> tuple[int, int]:
    """The rows and columns of a nearly square grid with at most so many neurons."""
    rows = isqrt(neurons)
    return rows, neurons // rows


def neighbourhood(neurons: int, radius: float) -> np.ndarray:
    """h = exp(−d² / 2 radius²) for each pair of neurons, which lie d steps apart on a grid that is filled by rows."""
    places = np.indices(grid_shape(neurons)).reshape(2, -1).T
    return np.exp(-np.square(places[:, None] - places).sum(2) / (2 * radius**2))


def closeness(patterns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """x·w − ½|w|² as (pattern, neuron). That is −½|x − w|², but for a term that is the same for all neurons."""
    weights = weights.astype(patterns.dtype, copy=False)
    products = patterns @ weights.T
    products -= np.square(weights).sum(1) / 2
    return products


def winners(patterns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The neuron whose weights (neuron, feature) are nearest to each pattern."""
    return np.concatenate([closeness(patterns[block], weights).argmax(1) for block in blocks(len(patterns))])


def move(weights: np.ndarray, patterns: np.ndarray, neighbours: np.ndarray, rate: float) -> None:
    """w ← w + η h (x − w), summed over the patterns. A Σh above 1 divides the move, so that none overshoots."""
    pulls = neighbours[winners(patterns, weights)]
    total = pulls.sum(0)[:, None]
    weights += rate * (pulls.T @ patterns - total * weights) / np.maximum(total, 1)


def organise(patterns: np.ndarray, som: Som, rng: np.random.Generator) -> np.ndarray:
    """The weights (neuron, feature) of a map of these patterns. The rate and the radius shrink geometrically."""
    weights = _flat_map(patterns, som.neurons)
    first_radius = som.initial_radius or grid_shape(som.neurons)[1] / 2
    updates = -(-som.presentations * len(weights) // BATCH)
    rates = np.geomspace(som.initial_rate, som.initial_rate * FINAL_RATE_SHARE, updates)
    radii = np.geomspace(first_radius, min(first_radius, FINAL_RADIUS), updates)
    for rate, radius in zip(rates, radii, strict=True):
        move(weights, patterns[rng.integers(len(patterns), size=BATCH)], neighbourhood(som.neurons, radius), rate)
    return weights


def _flat_map(patterns: np.ndarray, neurons: int) -> np.ndarray:
    """Weights spread over the plane in which the patterns vary most. A map that starts so is in order at once."""
    centre = patterns.mean(0)
    variances, directions = np.linalg.eigh((patterns - centre).T @ (patterns - centre) / len(patterns))
    axes = (directions * np.sqrt(variances.clip(0))).T[-2:]
    rows, columns = grid_shape(neurons)
    places = np.stack(np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij"), axis=-1)
    return (centre + places.reshape(-1, 2)[:, 2 - len(axes) :] @ axes).astype(patterns.dtype)


def k_means(patterns: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Each pattern's group, numbered from 0 with none empty, when similar ones are put in at most so many groups."""
    centres = patterns[rng.permutation(len(patterns))[:most]]
    for _ in range(K_MEANS_ROUNDS):
        groups = np.unique(winners(patterns, centres), return_inverse=True)[1]
        centres = group_means(patterns, groups)
    return groups


def group_means(values: np.ndarray, groups: np.ndarray, count: int = 0) -> np.ndarray:
    """The mean (group, column) of the values (pattern, column) in each of at least `count` groups, ignoring NaN.

    It is NaN where a group has no value.
    """
    means = np.empty((max(count, groups.max() + 1), values.shape[1]), np.float32)
    for mean, column in zip(means.T, values.T, strict=True):
        known = np.bincount(groups, ~np.isnan(column), count)
        mean[:] = np.bincount(groups, np.nan_to_num(column), count) / np.where(known, known, np.nan)
    return means
