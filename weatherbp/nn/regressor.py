"""A network with its scaling and its linear skip connection: raw inputs in, targets out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError
from weatherbp.nn.activations import ACTIVATIONS
from weatherbp.nn.losses import Loss
from weatherbp.nn.perceptron import Network, initialise
from weatherbp.nn.ridge import blocks_of, ridge
from weatherbp.nn.trainer import Log, Patterns, descend
from weatherbp.settings import Architecture, Training

SOFT_LIMIT = 4.0  # standard deviations that a network's input can approach
HARD_LIMIT = 8.0  # and that the skip connection's can reach
# Least squares chases outliers, so a share of the linear fit is left to a network that has the updates to learn it.
HANDED_OVER, ENOUGH_UPDATES = 0.4, 300
PRIOR_PATTERNS = 700  # on which what a network adds to the linear fit is half believed
SAMPLE = 4096  # patterns that a scaling is measured on


class Scaling(Struct, frozen=True):
    """`(value − centre) / size`, column by column."""

    centre: np.ndarray
    size: np.ndarray

    @classmethod
    def standard(cls, values: np.ndarray) -> "Scaling":
        """To mean 0 and deviation 1, ignoring NaN. A column that does not vary is scaled to nothing."""
        sample = values[np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).astype(int)].astype(np.float64)
        seen = ~np.isnan(sample)
        count = np.maximum(seen.sum(0), 1)
        centre = np.where(seen, sample, 0).sum(0) / count
        size = np.sqrt((np.where(seen, sample - centre, 0) ** 2).sum(0) / count)
        return cls(centre.astype(np.float32), np.where(size > 1e-6, size, 1e9).astype(np.float32))

    @classmethod
    def to_span(cls, values: np.ndarray, span: tuple[float, float]) -> "Scaling":
        """The least value of each column to the start of `span` and the greatest to its end, ignoring NaN."""
        low, high = np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))
        size = np.maximum(high - low, 1e-6) / (span[1] - span[0])
        return cls(low - span[0] * size, size)

    def apply(self, values: np.ndarray, missing: float = 0.0, *, in_place: bool = False) -> np.ndarray:
        scaled = np.subtract(values, self.centre, out=values if in_place else None)
        scaled /= self.size
        scaled[np.isnan(scaled)] = missing
        return scaled

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.size + self.centre


@dataclass(frozen=True)
class Problem:
    """Inputs (pattern, input) and targets (pattern, n, series), both with NaN for what is missing."""

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray  # (n,): of each of a series' targets in the loss
    penalties: np.ndarray | None = None  # (n,): of the skip connection
    terms: np.ndarray | None = None  # (pattern, term): further inputs that only the skip connection sees
    bases: np.ndarray | None = None  # (pattern, basis, n, series): what a network learns to add multiples of
    given: Callable[[np.ndarray], np.ndarray] | None = None  # what is explained already of these patterns' targets
    loss: Loss | None = None  # in place of the configured one; its targets are not scaled


class Regressor(Struct):
    """The sum of a linear `skip` connection and a `network`. Either can be absent.

    Inputs are standardised. A network whose output has a limited range takes them `ranged` to that as well.
    """

    shape: tuple[int, int]
    inputs: Scaling
    skip: np.ndarray | None = None
    network: Network | None = None
    outputs: Scaling | None = None
    log: Log | None = None
    ranged: Scaling | None = None

    def predict(
        self, inputs: np.ndarray, terms: np.ndarray | None = None, bases: np.ndarray | None = None
    ) -> np.ndarray:
        """(pattern, n, series), in the precision of `inputs`."""
        scaled = self.inputs.apply(inputs)
        total = np.zeros((len(inputs), self.shape[0] * self.shape[1]), inputs.dtype)
        if self.skip is not None:
            total += _design(scaled, terms) @ self.skip.astype(inputs.dtype, copy=False)
        if self.network:
            output = self.network.predict(self.signals(scaled), _flat(bases))
            total += self.outputs.undo(output) if self.outputs else output
        return total.reshape(len(inputs), *self.shape)

    def signals(self, scaled: np.ndarray) -> np.ndarray:
        """What the network's first layer receives for standardised inputs."""
        return self.ranged.apply(scaled.clip(-HARD_LIMIT, HARD_LIMIT)) if self.ranged else _soften(scaled)


def fit_regressor(
    problem: Problem,
    rows: np.ndarray,
    held_out: np.ndarray,
    architecture: Architecture | None,
    training: Training,
    rng: np.random.Generator,
    tick: Callable[[], None] | None = None,
) -> Regressor:
    """Fit to the patterns at `rows`; without an architecture, only the skip connection.

    Those at `held_out` only draw the learning curve. Stopping by held-out error sets aside a part of `rows`
    instead, so that a score on `held_out` stays out of sample.
    """
    if architecture and ACTIVATIONS[architecture.output_activation].straight_through:
        raise ConfigError(
            f"A network.output_activation of {architecture.output_activation} could forecast only two values. "
            "Use it as network.activation, with an output such as identity or sigmoid."
        )
    if architecture and training.patience:
        parts = np.array_split(rows, 15)
        rows, held_out = np.concatenate([p for i, p in enumerate(parts) if i % 5 != 2]), np.concatenate(parts[2::5])
    else:
        held_out = held_out[:: len(held_out) // 512 + 1]
    span = ACTIVATIONS[architecture.output_activation].span if architecture else None
    both, fitted = np.concatenate([rows, held_out]), slice(len(rows))
    inputs, targets = problem.inputs[both], problem.targets[both]
    blocks = blocks_of(both)
    for block in blocks:
        targets[block] -= problem.given(both[block]) if problem.given else 0
    scaling = Scaling.standard(inputs[fitted])
    regressor = Regressor((targets.shape[1], targets.shape[2]), scaling)
    inputs = scaling.apply(inputs, in_place=True)

    if problem.penalties is not None and (architecture is None or architecture.skip):
        design = _design(inputs, None if problem.terms is None else problem.terms[both])
        regressor.skip = ridge(design[fitted], targets[fitted], problem.penalties).reshape(design.shape[1], -1)
        if architecture:
            updates = training.epochs * len(rows) / training.batch
            regressor.skip *= 1 - HANDED_OVER * min(updates / ENOUGH_UPDATES, 1)
        for block in blocks:
            targets[block] -= (design[block] @ regressor.skip).reshape(-1, *regressor.shape)
        del design
    if architecture is None:
        return regressor

    weights = (problem.weights / problem.weights.mean()).astype(np.float32)[:, None] * ~np.isnan(targets)
    targets, weights = targets.reshape(len(both), -1), weights.reshape(len(both), -1)
    if problem.loss is None:
        regressor.outputs = Scaling.to_span(targets[fitted], span) if span else _about_zero(targets[fitted], regressor)
    targets = regressor.outputs.apply(targets, in_place=True) if regressor.outputs else np.nan_to_num(targets, False)
    if span:
        regressor.ranged = Scaling.to_span(inputs[fitted].clip(-HARD_LIMIT, HARD_LIMIT), span)
    bases = None if problem.bases is None else problem.bases[both]
    for block in blocks:
        inputs[block] = regressor.signals(inputs[block])
    patterns = Patterns(inputs, targets, weights, _flat(bases))
    regressor.network = initialise(
        [
            patterns.inputs.shape[1],
            *architecture.hidden,
            targets.shape[1] * (1 if bases is None else 1 + bases.shape[1]),
        ],
        rng,
        activation=architecture.activation,
        output_activation=architecture.output_activation,
        slope=architecture.slope,
        init_range=architecture.init_range,
    )
    if span and architecture.init_range is None:
        _start_at(regressor.network, patterns[fitted].means())
    regressor.log = descend(
        regressor.network,
        patterns[fitted],
        training,
        rng,
        held_out=patterns[len(rows) :],
        dropout=architecture.dropout,
        input_dropout=architecture.input_dropout,
        loss=problem.loss,
        tick=tick,
    )
    if regressor.skip is not None and regressor.outputs and not span:
        regressor.outputs.size[:] *= len(rows) / (len(rows) + PRIOR_PATTERNS)
    return regressor


def _start_at(network: Network, outputs: np.ndarray) -> None:
    """Make the output layer give these values whatever its inputs, so that no output starts saturated."""
    matrix, biases = network.layers()[-1]
    sums = np.linspace(-4, 4, 801)
    values = network.functions()[-1].value(sums, network.slope)
    matrix[:], biases[:] = 0, sums[np.abs(values - outputs[:, None]).argmin(1)]


def _about_zero(targets: np.ndarray, regressor: Regressor) -> Scaling:
    """Standardised targets. What a skip connection leaves is not centred again, so that its shrinkage holds."""
    scaling = Scaling.standard(targets)
    return Scaling(scaling.centre * (regressor.skip is None), np.where(scaling.size < 1e9, scaling.size, 1e-6))


def _flat(bases: np.ndarray | None) -> np.ndarray | None:
    return None if bases is None else bases.reshape(*bases.shape[:2], bases.shape[2] * bases.shape[3])


def _design(scaled: np.ndarray, terms: np.ndarray | None) -> np.ndarray:
    design = np.hstack([scaled] if terms is None else [scaled, terms])
    limited = design[:, : scaled.shape[1]]
    limited.clip(-HARD_LIMIT, HARD_LIMIT, out=limited)
    return design


def _soften(scaled: np.ndarray) -> np.ndarray:
    divisor = np.square(scaled)
    divisor /= SOFT_LIMIT**2
    divisor += 1
    return np.divide(scaled, np.sqrt(divisor, out=divisor), out=divisor)
