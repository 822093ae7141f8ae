"""MacKay's evidence framework: the weight decay that the data supports.

Training minimises βE_D + αE_W, where E_D is half the sum of squared errors and E_W half that of the weights.
The formulas are in docs/methods.md.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs

from weatherbp.errors import ConfigError
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron, parameter_count

MOST_WEIGHTS = 4000  # The Hessian's memory grows with their square, and the time for its eigenvalues with their cube.
HESSIAN_PATTERNS = 1024  # The Hessian is a sum over patterns, so a sample of this many stands for all of them.
HESSIAN_SPACING = 3  # The Hessian is costly and soon settles, so it is renewed after epochs 1, 3, 9 and so on.
CHUNK_VALUES = 2_000_000  # The size of a working array, which bounds memory.
DEVIATIONS_80 = 1.2816  # So many standard deviations on each side of its mean hold 80% of a Gaussian.
BISECTIONS = 40  # These narrow γ to 1e-12 of its range.


class Evidence(Struct, frozen=True):
    """The precision α of the weights' prior and the precision β of the noise, for scaled inputs and targets.

    `effective_weights` is γ, and biases count as weights. `effective_targets` is N, the number of independent targets
    that the overlapping ones are worth. `coverage` is the share of held-out targets inside the 80% error bars.
    """

    alpha: float
    beta: float
    effective_weights: float
    weights: int
    effective_targets: float
    targets: int
    coverage: float | None = None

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


class EvidenceDecay:
    """The trainer's `adaptive_decay`: the weight decay that the evidence supports. Patterns must be in time order."""

    def __init__(self, network: Perceptron, patterns: Patterns, rate: float) -> None:
        self.network = network
        self.patterns = patterns
        self.most = 1 / rate  # A larger decay would carry the weights past zero in one update.
        self.next_hessian = 1
        self.eigenvalues = np.empty(0)

    def __call__(self, epochs: int) -> float:
        if epochs >= self.next_hessian:
            self.eigenvalues = np.linalg.eigvalsh(_sampled_hessian(self.network, self.patterns))
            self.next_hessian = HESSIAN_SPACING * epochs
        found = _evidence(self.network, self.patterns, self.eigenvalues)
        return min(found.penalty / len(self.patterns), self.most)


def refuse_unsuitable(widths: Sequence[int], loss: str) -> None:
    """Raise unless the framework can handle layers of these widths, inputs first, trained by this loss."""
    size = parameter_count(widths)
    if size > MOST_WEIGHTS:
        fits = (MOST_WEIGHTS - widths[-1]) // (widths[0] + 1 + widths[-1])
        remedy = f"Set network.hidden to [{fits}] or fewer" if fits > 0 else "Set a shorter horizon or fewer lags"
        raise ConfigError(
            f"training.evidence can handle {MOST_WEIGHTS:,} weights, and {widths[0]} inputs, hidden layers of "
            f"{list(widths[1:-1])} and {widths[-1]} outputs make {size:,}. {remedy}; configs/bayesian.yaml is a start."
        )
    if loss != "squared":
        raise ConfigError(f"training.evidence assumes squared error, and training.loss is {loss}; set it to squared.")


def hessian(network: Perceptron, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Gauss-Newton Hessian JᵀJ of Σ `weights` × error² / 2, in the order of the network's parameters.

    A layer's part of J is the outer product of its inputs and the outputs' sensitivity to its sums. So a block of
    JᵀJ is a sum of Kronecker products, and J itself, with a row for every output of every pattern, is never formed.
    """
    total = np.zeros((len(network.parameters),) * 2)
    for block in _blocks(network, inputs, weights):
        products = np.tensordot(block.signals, block.row_sensitivity @ block.column_sensitivity.mT, (0, 0))
        total[block.rows, block.columns] += products.transpose(0, 2, 1, 3).reshape(total[block.rows].shape[0], -1)
    return np.tril(total) + np.tril(total, -1).T


def error_bars(network: Perceptron, curvature: np.ndarray, found: Evidence, inputs: np.ndarray) -> np.ndarray:
    """The standard deviation √(1/β + gᵀA⁻¹g) of each target (pattern, output) about the network's output.

    g is the output's gradient in the weights, and A = βH + αI, where H is `curvature` cut down to the effective N.
    """
    precision = found.beta * found.effective_targets / found.targets * curvature
    covariance = np.linalg.inv(precision + found.alpha * np.eye(len(precision)))
    variance = np.full((len(inputs), network.widths[-1]), 1 / found.beta)
    for block in _blocks(network, inputs, np.ones_like(variance)):
        shape = (block.signals.shape[1], -1, block.signals.shape[2], block.column_sensitivity.shape[1])
        of_sums = np.tensordot(block.signals, covariance[block.rows, block.columns].reshape(shape), ((1, 2), (0, 2)))
        of_outputs = (block.row_sensitivity * (of_sums @ block.column_sensitivity)).sum(1)
        # A block below the diagonal also stands for its mirror image.
        variance[block.patterns] += of_outputs if block.rows == block.columns else 2 * of_outputs
    return np.sqrt(variance)


def assess(network: Perceptron, patterns: Patterns, held_out: Patterns | None) -> Evidence:
    """The evidence for a trained network, and how often its error bars hold the `held_out` targets."""
    curvature = _sampled_hessian(network, patterns)
    found = _evidence(network, patterns, np.linalg.eigvalsh(curvature))
    if not held_out or not held_out.weights.any():
        return found
    errors = np.abs(network.predict(held_out.inputs) - held_out.targets)
    inside = errors <= DEVIATIONS_80 * error_bars(network, curvature, found, held_out.inputs)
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
    count = share * targets
    eigenvalues = share * eigenvalues
    twice_data_error = max(share * squares, 1e-12)
    twice_weight_error = max(float(parameters @ parameters), 1e-12)

    # The sum over eigenvalues falls as γ rises, so bisection finds where the two meet.
    low = 0.0
    high = min(count, len(eigenvalues))
    for _ in range(BISECTIONS):
        gamma = (low + high) / 2
        alpha = gamma / twice_weight_error
        beta = (count - gamma) / twice_data_error
        if (eigenvalues / (eigenvalues + alpha / beta)).sum() > gamma:
            low = gamma
        else:
            high = gamma
    return Evidence(alpha, beta, gamma, len(parameters), count, targets)


def _evidence(network: Perceptron, patterns: Patterns, eigenvalues: np.ndarray) -> Evidence:
    """The evidence for the network as it stands, given the eigenvalues of its Hessian."""
    errors = (network.predict(patterns.inputs) - patterns.targets) * np.sqrt(patterns.weights)
    squares = float(np.square(errors).sum())
    targets = max(int(np.count_nonzero(patterns.weights)), 1)
    return estimate(eigenvalues.clip(0), network.parameters, squares, targets, independence(errors))


def _sampled_hessian(network: Perceptron, patterns: Patterns) -> np.ndarray:
    sample = patterns[np.random.default_rng(0).permutation(len(patterns))[:HESSIAN_PATTERNS]]
    return hessian(network, sample.inputs, sample.weights) * (len(patterns) / len(sample))


class _Block(NamedTuple):
    """What some patterns add to the Hessian's block for two layers. The rows are those of the later layer.

    `signals` (pattern, in + 1, in + 1) is the outer product of the two layers' inputs.
    """

    patterns: slice
    rows: slice
    columns: slice
    signals: np.ndarray
    row_sensitivity: np.ndarray
    column_sensitivity: np.ndarray


def _blocks(network: Perceptron, inputs: np.ndarray, weights: np.ndarray) -> Iterator[_Block]:
    """The blocks on and below the diagonal, for a chunk of patterns at a time."""
    ends = np.cumsum([0, *(matrix.size + biases.size for matrix, biases in network.layers())])
    places = [slice(start, stop) for start, stop in pairwise(ends)]
    size = max(CHUNK_VALUES // (max(network.widths) + 1) ** 2, 1)
    for start in range(0, len(inputs), size):
        chunk = slice(start, start + size)
        signals, sensitivities = _jacobian_factors(network, inputs[chunk], weights[chunk])
        for early, late in combinations_with_replacement(range(len(places)), 2):
            outer = signals[late][:, :, None] * signals[early][:, None]
            yield _Block(chunk, places[late], places[early], outer, sensitivities[late], sensitivities[early])


def _jacobian_factors(
    network: Perceptron, inputs: np.ndarray, weights: np.ndarray
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """By layer, its inputs and a one (pattern, in + 1), and ∂output/∂sum × √weight (pattern, neuron, output)."""
    signals = []
    derivatives = []
    for (matrix, biases), function in zip(network.layers(), network.functions(), strict=True):
        signals.append(np.column_stack([inputs, np.ones_like(inputs[:, 0])]))
        total = inputs @ matrix + biases
        inputs = function.value(total, network.slope)
        derivatives.append(np.ones_like(total) * function.derivative(total, inputs, network.slope))
    identity = np.eye(weights.shape[1], dtype=inputs.dtype)
    sensitivities = [(derivatives.pop() * np.sqrt(weights))[:, None] * identity]
    for matrix, _ in reversed(network.layers()[1:]):
        sensitivities.insert(0, derivatives.pop()[:, :, None] * (matrix @ sensitivities[0]))
    return signals, sensitivities
