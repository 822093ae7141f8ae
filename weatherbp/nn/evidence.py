"""MacKay's evidence framework: the weight decay that the data supports.

Training minimises βE_D + αE_W, where E_D is half the sum of squared errors and E_W half that of the weights.
The formulas are in docs/methods.md.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, pairwise, starmap
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct, structs

from weatherbp.errors import ConfigError
from weatherbp.nn.perceptron import Network

if TYPE_CHECKING:
    from weatherbp.nn.trainer import Patterns

MOST_WEIGHTS = 4000  # the Hessian's memory grows with their square, and the time for its eigenvalues with their cube
HESSIAN_PATTERNS = 1024  # that stand for all the rest
CHUNK_VALUES = 2_000_000  # in a working array
DEVIATIONS_80 = 1.2816  # on each side of a Gaussian's mean, that hold 80% of it


class Evidence(Struct, frozen=True):
    """α and β are for scaled inputs and targets. Thresholds count as weights."""

    alpha: float  # the precision of the weights' prior
    beta: float  # the precision of the noise
    effective_weights: float  # γ
    weights: int
    effective_targets: float  # N: the independent targets that the overlapping ones are worth
    targets: int
    coverage: float | None = None  # the share of held-out targets inside the 80% error bars, weighted as in the loss

    def remark(self) -> str:
        remarks = [
            f"The evidence set the weight decay: α = {self.alpha:.3g}, β = {self.beta:.3g}, and "
            f"γ = {self.effective_weights:,.0f} effective weights of {self.weights:,}.",
            f"The {self.targets:,} overlapping targets count as {self.effective_targets:,.0f} independent ones.",
        ]
        if self.effective_weights < 1:
            remarks.append("They are too few to determine any weight, so the network adds nothing.")
        if self.coverage is not None:
            remarks.append(f"The Hessian's 80% error bars held {self.coverage:.0%} of the held-out targets.")
        return " ".join(remarks)

    @property
    def penalty(self) -> float:
        """The multiple of E_W to add to half the squared error summed over all targets."""
        return self.alpha / self.beta * self.targets / self.effective_targets


def refuse_unsuitable(widths: Sequence[int], loss: str) -> None:
    """Raise unless the framework can handle layers of these widths, inputs first, trained by this loss."""
    size = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(widths))
    if size > MOST_WEIGHTS:
        fits = (MOST_WEIGHTS - widths[-1]) // (widths[0] + 1 + widths[-1])
        remedy = f"Set network.hidden to [{fits}] or fewer" if fits > 0 else "Set a shorter horizon or fewer lags"
        raise ConfigError(
            f"training.evidence can handle {MOST_WEIGHTS:,} weights, and {widths[0]} inputs, hidden layers of "
            f"{list(widths[1:-1])} and {widths[-1]} outputs make {size:,}. {remedy}; configs/bayesian.yaml is a start."
        )
    if loss != "squared":
        raise ConfigError(f"training.evidence assumes squared error, and training.loss is {loss}; set it to squared.")


def hessian(network: Network, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Gauss-Newton Hessian JᵀJ of Σ `weights` × error² / 2, in the order of the network's parameters.

    A layer's part of J is the outer product of its inputs and the outputs' sensitivity to its sums. So a block of
    JᵀJ is a sum of Kronecker products, and J itself, with a row for every output of every pattern, is never formed.
    """
    total = np.zeros((len(network.parameters),) * 2)
    for _, rows, columns, signals, sensitivity, other in _blocks(network, inputs, weights):
        block = np.tensordot(signals, sensitivity @ other.mT, (0, 0)).transpose(0, 2, 1, 3)
        total[rows, columns] += block.reshape(rows.stop - rows.start, -1)
    return np.tril(total) + np.tril(total, -1).T


def sampled_hessian(network: Network, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Hessian, from a fixed random sample where the patterns are many."""
    sample = np.random.default_rng(0).permutation(len(inputs))[:HESSIAN_PATTERNS]
    return hessian(network, inputs[sample], weights[sample]) * (len(inputs) / len(sample))


def curvatures(network: Network, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Hessian's eigenvalues."""
    return np.linalg.eigvalsh(sampled_hessian(network, inputs, weights)).clip(0)


def error_bars(network: Network, curvature: np.ndarray, found: Evidence, inputs: np.ndarray) -> np.ndarray:
    """The standard deviation √(1/β + gᵀA⁻¹g) of each target (pattern, output) about the network's output.

    g is the output's gradient in the weights, and A = βH + αI, where H is `curvature` cut down to the effective N.
    """
    precision = found.beta * found.effective_targets / found.targets * curvature
    covariance = np.linalg.inv(precision + found.alpha * np.eye(len(precision)))
    variance = np.full((len(inputs), network.widths[-1]), 1 / found.beta)
    for chunk, rows, columns, signals, sensitivity, other in _blocks(network, inputs, np.ones_like(variance)):
        block = covariance[rows, columns].reshape(signals.shape[1], -1, signals.shape[2], other.shape[1])
        of_sums = np.tensordot(signals, block, ((1, 2), (0, 2)))
        variance[chunk] += (sensitivity * (of_sums @ other)).sum(1) * (1 if rows == columns else 2)
    return np.sqrt(variance)


def assess(network: Network, patterns: "Patterns", held_out: "Patterns | None") -> Evidence:
    """The evidence for a trained network, and how often its error bars hold the `held_out` targets."""
    curvature = sampled_hessian(network, patterns.inputs, patterns.weights)
    found = patterns.evidence(network, np.linalg.eigvalsh(curvature).clip(0))
    if not held_out or not held_out.weights.any():
        return found
    misses = np.abs(network.predict(held_out.inputs) - held_out.targets)
    inside = misses <= DEVIATIONS_80 * error_bars(network, curvature, found, held_out.inputs)
    return structs.replace(found, coverage=float(np.average(inside, weights=held_out.weights)))


def independence(errors: np.ndarray) -> float:
    """The share of independent values that `errors` (pattern, output) are worth, with the patterns in time order.

    Along time, an output's are worth (1 − r) / (1 + r), where r is the correlation of each with the next, if that is
    positive. Across outputs whose errors have covariance C, (tr C)² / tr C² of them count.
    """
    errors = errors[:, errors.any(0)].astype(np.float64)
    if not errors.size:
        return 1.0
    covariance = errors.T @ errors
    variances = covariance.diagonal()
    correlations = ((errors[1:] * errors[:-1]).sum(0) / variances).clip(0, 0.999)
    along = np.average((1 - correlations) / (1 + correlations), weights=variances)
    return float(along * variances.sum() ** 2 / np.square(covariance).sum() / len(variances))


def estimate(eigenvalues: np.ndarray, parameters: np.ndarray, squares: float, targets: int, share: float) -> Evidence:
    """Solve γ = Σ λ / (λ + α), α = γ / 2E_W and β = (N − γ) / 2E_D together, for the weights as they stand.

    `squares` is the sum of squared errors of so many `targets`, and `eigenvalues` are those of its half's Hessian.
    All three are multiplied by `share`, which makes up for errors that are not independent.
    """
    count, eigenvalues = share * targets, share * eigenvalues
    twice_data, twice_weights = max(share * squares, 1e-12), max(float(parameters @ parameters), 1e-12)
    low, high = 0.0, min(count, len(eigenvalues))
    for _ in range(40):  # by bisection, since the sum falls as γ rises
        gamma = (low + high) / 2
        alpha, beta = gamma / twice_weights, (count - gamma) / twice_data
        low, high = (gamma, high) if (eigenvalues / (eigenvalues + alpha / beta)).sum() > gamma else (low, gamma)
    return Evidence(alpha, beta, gamma, len(parameters), count, targets)


def _blocks(
    network: Network, inputs: np.ndarray, weights: np.ndarray
) -> Iterator[tuple[slice, slice, slice, np.ndarray, np.ndarray, np.ndarray]]:
    """For each chunk of patterns and each pair of layers, the later first: the chunk, the two layers' parameters,
    the outer product of their inputs, and their two sensitivities."""
    ends = np.cumsum([0, *(matrix.size + biases.size for matrix, biases in network.layers())])
    size = max(CHUNK_VALUES // (max(network.widths) + 1) ** 2, 1)
    for start in range(0, len(inputs), size):
        chunk = slice(start, start + size)
        layers = zip(starmap(slice, pairwise(ends)), _factors(network, inputs[chunk], weights[chunk]), strict=True)
        for (columns, (earlier, other)), (rows, (later, sensitivity)) in combinations_with_replacement(layers, 2):
            yield chunk, rows, columns, later[:, :, None] * earlier[:, None], sensitivity, other


def _factors(network: Network, inputs: np.ndarray, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each layer, its inputs and a one (pattern, in + 1), and ∂output/∂sum × √weight (pattern, neuron, output)."""
    signals, slopes = [], []
    for (matrix, biases), function in zip(network.layers(), network.functions(), strict=True):
        signals.append(np.column_stack([inputs, np.ones_like(inputs[:, 0])]))
        total = inputs @ matrix + biases
        inputs = function.value(total, network.slope)
        slopes.append(np.ones_like(total) * function.derivative(total, inputs, network.slope))
    sensitivities = [(slopes.pop() * np.sqrt(weights))[:, None] * np.eye(weights.shape[1], dtype=inputs.dtype)]
    for matrix, _ in network.layers()[:0:-1]:
        sensitivities.insert(0, slopes.pop()[:, :, None] * (matrix @ sensitivities[0]))
    return list(zip(signals, sensitivities, strict=True))
