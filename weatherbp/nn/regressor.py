"""A network with its scaling and its linear skip connection: raw inputs in, targets out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError
from weatherbp.nn import evidence
from weatherbp.nn.activations import ACTIVATIONS
from weatherbp.nn.losses import Loss
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron
from weatherbp.nn.recurrent import RecurrentLayer, RecurrentNetwork
from weatherbp.nn.ridge import blocks, ridge
from weatherbp.nn.scaling import CONSTANT, Scaling, squashed
from weatherbp.nn.trainer import CURVE_PATTERNS, Log, train
from weatherbp.settings import Architecture, Training

# These three were tuned on the training years of the seven benchmark stations.
# Least squares chases outliers, so this share of the linear fit is left to a network that has ENOUGH_UPDATES.
SHARE_LEFT_TO_NETWORK = 0.4
ENOUGH_UPDATES = 300
PRIOR_PATTERNS = 700  # With this many patterns, what a network adds to the linear fit is shrunk by half.

# Early stopping cuts the patterns into 15 stretches and watches every fifth, which spreads a fifth over the seasons.
STRETCHES = 15
WATCHED_STRETCHES = (2, 7, 12)


@dataclass(frozen=True)
class Sequences:
    """`at` gives the scaled sequences of the patterns at some positions.

    The `layer` that reads them is trained in place, with gradients no longer than `clip`.
    """

    at: Callable[[np.ndarray], np.ndarray]
    layer: RecurrentLayer
    clip: float


@dataclass(frozen=True)
class Problem:
    """Inputs (pattern, input) and targets (pattern, n, series), both with NaN for what is missing.

    - `weights` (n,) weigh each of a series' targets in the loss.
    - `penalties` (n,) are the skip connection's. Without them there is none.
    - `skip_inputs` (pattern, term) are further inputs that only the skip connection sees.
    - `bases` (pattern, basis, n, series) are basis functions that the network learns to add multiples of.
    - `loss` takes the place of the configured one, and its targets are not scaled.
    - With `sequences`, the network takes a recurrent layer's last state, and only the skip connection sees the inputs.
    """

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    penalties: np.ndarray | None = None
    skip_inputs: np.ndarray | None = None
    bases: np.ndarray | None = None
    loss: Loss | None = None
    sequences: Sequences | None = None


class Regressor(Struct):
    """The sum of a linear `skip` connection and a `network`, either of which can be absent. Outputs have `shape`.

    Inputs are standardised. So that one wild reading cannot decide a forecast, they are then clipped at `hard_limit`
    standard deviations for the skip connection, and squashed within `soft_limit` for the network. A network whose
    output has a limited range takes them scaled to that range instead, by `input_span`.
    """

    shape: tuple[int, int]
    input_scaling: Scaling
    skip: np.ndarray | None = None
    network: Perceptron | None = None
    output_scaling: Scaling | None = None
    input_span: Scaling | None = None
    log: Log | None = None
    soft_limit: float = 4.0
    hard_limit: float = 8.0

    def predict(
        self,
        inputs: np.ndarray,
        skip_inputs: np.ndarray | None = None,
        bases: np.ndarray | None = None,
        *,
        states: np.ndarray | None = None,
    ) -> np.ndarray:
        """Outputs (pattern, n, series), in the precision of `inputs`. `states` are those of a recurrent layer."""
        standardised = self.input_scaling.apply(inputs)
        total = np.zeros((len(inputs), self.shape[0] * self.shape[1]), inputs.dtype)
        if self.skip is not None:
            total += self.skip_design(standardised, skip_inputs) @ self.skip.astype(inputs.dtype, copy=False)
        if self.network:
            signals = self.network_inputs(standardised) if states is None else states
            outputs = self.network.predict(signals, _flattened(bases))
            total += self.output_scaling.undo(outputs) if self.output_scaling else outputs
        return total.reshape(len(inputs), *self.shape)

    def skip_design(self, standardised: np.ndarray, skip_inputs: np.ndarray | None) -> np.ndarray:
        """What the skip connection receives."""
        design = np.hstack([standardised] if skip_inputs is None else [standardised, skip_inputs])
        limited = design[:, : standardised.shape[1]]
        limited.clip(-self.hard_limit, self.hard_limit, out=limited)
        return design

    def network_inputs(self, standardised: np.ndarray) -> np.ndarray:
        """What the network's first layer receives."""
        if self.input_span:
            return self.input_span.apply(standardised.clip(-self.hard_limit, self.hard_limit))
        return squashed(standardised, self.soft_limit)


def fit_regressor(
    problem: Problem,
    rows: np.ndarray,
    architecture: Architecture | None,
    training: Training,
    rng: np.random.Generator,
    *,
    held_out: np.ndarray | None = None,
    on_epoch: Callable[[], None] | None = None,
) -> Regressor:
    """Fit to the patterns at `rows`. Without an architecture, only the skip connection is fitted.

    The patterns at `held_out` only draw the learning curve. Early stopping sets aside a part of `rows` instead, so
    that a score on `held_out` stays out of sample.
    """
    if architecture and ACTIVATIONS[architecture.output_activation].straight_through:
        raise ConfigError(
            f"A network.output_activation of {architecture.output_activation} could forecast only two values. "
            "Use it as network.activation, with an output such as identity or sigmoid."
        )
    if architecture and training.patience:
        stretches = np.array_split(rows, STRETCHES)
        watched = np.concatenate([stretches[number] for number in WATCHED_STRETCHES])
        rows = np.setdiff1d(rows, watched)
    else:
        watched = rows[:0] if held_out is None else held_out[:: len(held_out) // CURVE_PATTERNS + 1]

    # These copies hold the fitted patterns and then the watched ones. They are large, and so are changed in place.
    chosen = np.concatenate([rows, watched])
    fitted = slice(len(rows))
    inputs = problem.inputs[chosen]
    targets = problem.targets[chosen]
    regressor = Regressor((targets.shape[1], targets.shape[2]), Scaling.standard(inputs[fitted]))
    regressor.input_scaling.apply(inputs, in_place=True)

    if problem.penalties is not None and (architecture is None or architecture.skip):
        design = regressor.skip_design(inputs, None if problem.skip_inputs is None else problem.skip_inputs[chosen])
        regressor.skip = ridge(design[fitted], targets[fitted], problem.penalties).reshape(design.shape[1], -1)
        if architecture:
            updates = training.epochs * len(rows) / training.batch
            regressor.skip *= 1 - SHARE_LEFT_TO_NETWORK * min(updates / ENOUGH_UPDATES, 1)
        for block in blocks(len(chosen)):
            targets[block] -= (design[block] @ regressor.skip).reshape(-1, *regressor.shape)
        del design
    if architecture is None:
        return regressor

    span = ACTIVATIONS[architecture.output_activation].span
    weights = (problem.weights / problem.weights.mean()).astype(np.float32)[:, None] * ~np.isnan(targets)
    patterns = Patterns(
        inputs=inputs,
        targets=targets.reshape(len(chosen), -1),
        weights=weights.reshape(len(chosen), -1),
        bases=None if problem.bases is None else _flattened(problem.bases[chosen]),
    )
    _scale_for_network(regressor, patterns, fitted, span, scale_targets=problem.loss is None)
    if problem.sequences:
        patterns = replace(patterns, inputs=problem.sequences.at(chosen))
    regressor.network, regressor.log = fit_perceptron(
        patterns[fitted], patterns[len(rows) :], architecture, training, rng, problem.loss, on_epoch, problem.sequences
    )
    if regressor.skip is not None and regressor.output_scaling and not span:
        regressor.output_scaling.size[:] *= len(rows) / (len(rows) + PRIOR_PATTERNS)
    return regressor


def fit_perceptron(
    patterns: Patterns,
    held_out: Patterns | None,
    architecture: Architecture,
    training: Training,
    rng: np.random.Generator,
    loss: Loss | None = None,
    on_epoch: Callable[[], None] | None = None,
    sequences: Sequences | None = None,
) -> tuple[Perceptron, Log]:
    """A new perceptron, trained on patterns that are scaled already, together with the layer of any `sequences`."""
    bases = 0 if patterns.bases is None else patterns.bases.shape[1]
    inputs = sequences.layer.neurons if sequences else patterns.inputs.shape[1]
    widths = [inputs, *architecture.hidden, patterns.targets.shape[1] * (1 + bases)]
    if training.evidence:
        evidence.refuse_unsuitable(widths, training.loss)
    network = Perceptron.random(
        widths,
        rng,
        activation=architecture.activation,
        output_activation=architecture.output_activation,
        slope=architecture.slope,
        init_range=architecture.init_range,
    )
    if network.functions()[-1].span and architecture.init_range is None:
        _start_at(network, patterns.mean_targets())
    recurrent = RecurrentNetwork(sequences.layer, network, sequences.clip) if sequences else None
    log = train(
        recurrent or network,
        patterns,
        training,
        rng,
        held_out=held_out,
        dropout=architecture.dropout,
        input_dropout=architecture.input_dropout,
        loss=loss,
        adaptive_decay=evidence.EvidenceDecay(network, patterns, training.rate) if training.evidence else None,
        on_epoch=on_epoch,
    )
    if sequences and recurrent:
        sequences.layer.weights[:] = recurrent.layer.weights
        network.parameters[:] = recurrent.readout.parameters
    if training.evidence:
        log.evidence = evidence.assess(network, patterns, held_out)
    return network, log


def _scale_for_network(
    regressor: Regressor, patterns: Patterns, fitted: slice, span: tuple[float, float] | None, *, scale_targets: bool
) -> None:
    """Set the regressor's remaining scalings from the `fitted` patterns, and apply them to all in place."""
    if span:
        limited = patterns.inputs[fitted].clip(-regressor.hard_limit, regressor.hard_limit)
        regressor.input_span = Scaling.to_span(limited, span)
    for block in blocks(len(patterns)):
        patterns.inputs[block] = regressor.network_inputs(patterns.inputs[block])

    if not scale_targets:
        np.nan_to_num(patterns.targets, copy=False)
        return
    if span:
        regressor.output_scaling = Scaling.to_span(patterns.targets[fitted], span)
    else:
        standard = Scaling.standard(patterns.targets[fitted])
        # Centring what a skip connection leaves would undo its shrinkage.
        centre = standard.centre if regressor.skip is None else np.zeros_like(standard.centre)
        regressor.output_scaling = Scaling(centre, np.where(standard.size < CONSTANT, standard.size, 1e-6))
    regressor.output_scaling.apply(patterns.targets, in_place=True)


def _start_at(network: Perceptron, outputs: np.ndarray) -> None:
    """Make the output layer give these values whatever its inputs, so that no output starts saturated."""
    sums = np.linspace(-4, 4, 801)  # Every activation covers its span within this range.
    values = network.functions()[-1].value(sums, network.slope)
    weights, biases = network.layers()[-1]
    weights[:] = 0
    biases[:] = sums[np.abs(values - outputs[:, None]).argmin(1)]


def _flattened(bases: np.ndarray | None) -> np.ndarray | None:
    """Bases (pattern, basis, n, series) as (pattern, basis, output)."""
    return None if bases is None else bases.reshape(*bases.shape[:2], bases.shape[2] * bases.shape[3])
