"""MacKay's evidence framework: the weight decay that the data supports.

Training minimises βE_D + αE_W, where E_D is half the sum of squared errors and E_W half that of the weights.
The formulas are in docs/methods.md.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError
from weatherbp.network.perceptron import Network

MOST_WEIGHTS = 4000  # the Hessian's memory grows with their square, and the time for its eigenvalues with their cube
HESSIAN_PATTERNS = 1024  # that stand for all the rest
CHUNK_VALUES = 2_000_000  # in a working array


class Evidence(Struct, frozen=True):
    """α and β are for scaled inputs and targets. Thresholds count as weights."""

    alpha: float  # the precision of the weights' prior
    beta: float  # the precision of the noise
    effective_weights: float  # γ
    weights: int
    effective_targets: float  # N: the independent targets that the overlapping ones are worth
    targets: int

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
    ends = np.cumsum([0, *(matrix.size + biases.size for matrix, biases in network.layers())])
    total = np.zeros((ends[-1], ends[-1]))
    chunk = max(CHUNK_VALUES // (max(network.widths) + 1) ** 2, 1)
    for start in range(0, len(inputs), chunk):
        factors = _factors(network, inputs[start : start + chunk], weights[start : start + chunk])
        for i, (signal, sensitivity) in enumerate(factors):
            for j, (other_signal, other_sensitivity) in enumerate(factors[: i + 1]):
                left, right = signal[:, :, None] * other_signal[:, None], sensitivity @ other_sensitivity.mT
                block = np.tensordot(left, right, (0, 0)).transpose(0, 2, 1, 3)
                total[ends[i] : ends[i + 1], ends[j] : ends[j + 1]] += block.reshape(ends[i + 1] - ends[i], -1)
    for start, end in pairwise(ends):
        total[:start, start:end] = total[start:end, :start].T
    return total


def curvatures(network: Network, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Hessian's eigenvalues, from a fixed random sample where the patterns are many."""
    sample = np.random.default_rng(0).permutation(len(inputs))[:HESSIAN_PATTERNS]
    values = np.linalg.eigvalsh(hessian(network, inputs[sample], weights[sample]))
    return values.clip(0) * len(inputs) / len(sample)


def independence(errors: np.ndarray) -> float:
    """The share of independent values that `errors` (pattern, output) are worth, with the patterns in time order.

    Along time it is (1 − r) / (1 + r), where r is the correlation of each error with the next pattern's, if that is
    positive. Across outputs whose errors have covariance C, (tr C)² / tr C² of them count.
    """
    covariance = (errors.T @ errors).astype(np.float64)
    total, outputs = np.trace(covariance), np.count_nonzero(covariance.diagonal())
    if not outputs:
        return 1.0
    correlation = np.clip(np.vdot(errors[1:], errors[:-1]) / total, 0, 0.999)
    return float((1 - correlation) / (1 + correlation) * total**2 / np.square(covariance).sum() / outputs)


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
