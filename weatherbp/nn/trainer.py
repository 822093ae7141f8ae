"""The training loop and its stopping rules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError
from weatherbp.nn.evidence import Evidence, assess, curvatures, estimate, independence, refuse_unsuitable
from weatherbp.nn.losses import LOSSES, Loss
from weatherbp.nn.optimisers import OPTIMISERS
from weatherbp.nn.perceptron import Backpropagation, Network
from weatherbp.settings import Training

CURVE_PATTERNS = 512  # enough to draw a learning curve; a stopping rule looks at every pattern
WARM_UP = 0.1  # the share of updates over which the rate rises
DIVERGED = 100  # times the error before training
ASTRAY = 2  # times the error of each target's mean; an error that has risen to this by the end has diverged too
NEGLIGIBLE = 1e-3  # an error, since targets are scaled to about 1
HESSIAN_SPACING = 3  # the evidence's Hessian is costly and soon settles, so it is renewed after epochs 1, 3, 9...


@dataclass(frozen=True)
class Patterns:
    """Inputs (n, in), targets (n, out) and each target's weight in the loss. A missing target has weight 0."""

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    bases: np.ndarray | None = None  # see `perceptron.combine`

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: np.ndarray | slice) -> "Patterns":
        parts = (part for part in vars(self).values() if part is not None)
        return Patterns(*(part[rows] if isinstance(rows, slice) else part.take(rows, 0) for part in parts))

    def thinned(self, most: int) -> "Patterns":
        return self[np.linspace(0, len(self) - 1, min(most, len(self))).astype(int)]

    def error(self, network: Network | None, loss: Loss) -> float:
        """The weighted mean loss of one output. Without a network, each output is its targets' mean."""
        outputs = network.predict(self.inputs, self.bases) if network else self.means()
        return float(np.vdot(loss.value(outputs, self.targets), self.weights) / max(self.weights.sum(), 1e-30))

    def means(self) -> np.ndarray:
        """Of each output's targets."""
        return (self.targets * self.weights).sum(0) / np.maximum(self.weights.sum(0), 1e-30)

    def evidence(self, network: Network, eigenvalues: np.ndarray) -> Evidence:
        """For the network as it stands, given the eigenvalues of its Hessian."""
        errors = (network.predict(self.inputs) - self.targets) * np.sqrt(self.weights)
        squares, targets = float(np.square(errors).sum()), max(int(np.count_nonzero(self.weights)), 1)
        return estimate(eigenvalues, network.parameters, squares, targets, independence(errors))


class Log(Struct):
    """How training went. The errors are by epoch, starting with those before the first update.

    `stopped_by` is "error threshold", "gradient norm", "held-out error" or "epoch limit".
    """

    training_error: list[float]
    held_out_error: list[float]
    stopped_by: str = "epoch limit"
    evidence: Evidence | None = None  # what `training.evidence` made of the final weights
    straight_through: bool = False  # whether a stand-in took the place of an activation's derivative
    trouble: str | None = None  # a sentence, if the network ended up of no use

    def remarks(self) -> list[str]:
        """Sentences on what was unusual in the method or its outcome."""
        remarks = [self.trouble] if self.trouble else []
        if self.straight_through:
            remarks.append(
                "The activation has no useful derivative, so training used a straight-through one: "
                "1 between −1 and 1, and 0 beyond."
            )
        if self.evidence:
            remarks.append(self.evidence.remark())
        return remarks


def descend(
    network: Network,
    patterns: Patterns,
    training: Training,
    rng: np.random.Generator,
    *,
    held_out: Patterns | None = None,
    dropout: float = 0.0,
    input_dropout: float = 0.0,
    loss: Loss | None = None,
    tick: Callable[[], None] | None = None,
) -> Log:
    """Train `network` in place, calling `tick` after each epoch. `loss` takes the place of `training.loss`.

    An update follows the loss summed over outputs and averaged over the batch. With `training.patience`,
    the network is left as it was when the error on `held_out` was least. With `training.evidence`, the patterns
    must be in time order, and the weight decay is estimated anew after each epoch.
    """
    if training.evidence:
        refuse_unsuitable(network.widths, training.loss)
    configured, loss = loss is None, loss or LOSSES[training.loss]
    backpropagate = Backpropagation(network, loss)
    fixed_decay, decay = 0.0 if training.evidence else training.weight_decay, 0.0
    optimiser = OPTIMISERS[training.optimiser](network.parameters, training.momentum, fixed_decay)
    batches = -(-len(patterns) // training.batch)
    largest = min(training.batch, len(patterns)) * max(network.widths)
    masks, input_masks = (_masks(share, largest, rng) if share else None for share in (dropout, input_dropout))
    watched = patterns if training.stop_error or training.stop_gradient else patterns.thinned(CURVE_PATTERNS)
    if held_out and not training.patience:
        held_out = held_out.thinned(CURVE_PATTERNS)
    log = Log([], [], straight_through=any(function.straight_through for function in network.functions()))
    best, next_hessian = network.parameters.copy(), 1

    def measure() -> None:
        log.training_error.append(watched.error(network, loss))
        if held_out:
            log.held_out_error.append(held_out.error(network, loss))
            if training.patience and log.held_out_error[-1] == min(log.held_out_error):
                best[:] = network.parameters

    def rule_met() -> str | None:
        if training.stop_error and log.training_error[-1] < training.stop_error:
            return "error threshold"
        if training.stop_gradient:
            gradient = backpropagate(watched.inputs, watched.targets, watched.weights, None, watched.bases)
            if np.linalg.norm(gradient / len(watched) + decay * network.parameters) < training.stop_gradient:
                return "gradient norm"
        if (
            training.patience
            and held_out
            and np.argmin(log.held_out_error) + training.patience < len(log.held_out_error)
        ):
            return "held-out error"
        return None

    with np.errstate(all="ignore"):
        measure()
        for epoch in range(training.epochs):
            for number, rows in enumerate(np.array_split(rng.permutation(len(patterns)), batches)):
                batch = patterns[rows]
                inputs = batch.inputs * input_masks(batch.inputs.shape) if input_masks else batch.inputs
                gradient = backpropagate(inputs, batch.targets, batch.weights / len(rows), masks, batch.bases)
                if decay:
                    gradient += decay * network.parameters
                optimiser.step(gradient, _rate(training, (epoch + (number + 0.5) / batches) / training.epochs))
            measure()
            if not log.training_error[-1] <= DIVERGED * log.training_error[0] + NEGLIGIBLE:
                raise _diverged(log, training)
            if training.evidence:
                if epoch + 1 >= next_hessian:
                    eigenvalues = curvatures(network, patterns.inputs, patterns.weights)
                    next_hessian = HESSIAN_SPACING * (epoch + 1)
                decay = min(patterns.evidence(network, eigenvalues).penalty / len(patterns), 1 / training.rate)
            if tick:
                tick()
            if rule := rule_met():
                log.stopped_by = rule
                break
    plain = watched.error(None, loss) if configured else np.inf
    if log.training_error[-1] > max(log.training_error[0], ASTRAY * plain) + NEGLIGIBLE:
        raise _diverged(log, training)
    kept = -1
    if training.patience and held_out:
        network.parameters[:], kept = best, int(np.argmin(log.held_out_error))
    log.trouble = _trouble(log.training_error[kept] / max(plain, 1e-6), training)
    if training.evidence:
        log.evidence = assess(network, patterns, held_out)
    return log


def _diverged(log: Log, training: Training) -> ConfigError:
    errors = log.training_error
    return ConfigError(
        f"Training diverged in epoch {len(errors) - 1}: the error went from {errors[0]:.3g} to {errors[-1]:.3g}. "
        f"The likely cause is too high a training.rate ({training.rate:g}); "
        f"try {min(training.rate / 10, 0.01):g}."
    )


def _trouble(relative_error: float, training: Training) -> str | None:
    """What went wrong, given the training error over that of each target's mean."""
    if relative_error > 1.2:
        return (
            "The network fits its own training data worse than their mean would. Give it more epochs or, if its "
            "neurons have saturated, a lower training.rate, network.slope or network.init_range."
        )
    if relative_error > 0.98 and training.optimiser == "sgd" and not training.evidence:
        return (
            f"Gradient descent learnt next to nothing with training.rate {training.rate:g} and training.weight_decay "
            f"{training.weight_decay:g}. It usually needs a rate near 0.05 and no decay; see configs/textbook.yaml."
        )
    if relative_error > 0.98 and training.batch < 16 and not training.evidence:
        return (
            f"The network learnt next to nothing, since a training.batch of {training.batch} gives noisy updates. "
            f"Raise it, or lower training.rate ({training.rate:g}) and training.weight_decay."
        )
    return None


def _rate(training: Training, progress: float) -> float:
    if training.schedule == "constant":
        return training.rate
    return training.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def _masks(dropout: float, largest: int, rng: np.random.Generator) -> Callable[[tuple[int, ...]], np.ndarray]:
    """Dropout masks cut at random from one long strip, which costs far less than drawing each afresh."""
    strip = (rng.random(2 * largest, np.float32) >= dropout) / np.float32(1 - dropout)
    return lambda shape: strip[rng.integers(largest) :][: shape[0] * shape[1]].reshape(shape)
