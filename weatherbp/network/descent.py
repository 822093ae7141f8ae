"""The training loop and its stopping rules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from weatherbp.errors import ConfigError
from weatherbp.network.losses import LOSSES, Loss
from weatherbp.network.optimisers import OPTIMISERS
from weatherbp.network.perceptron import Backpropagation, Network
from weatherbp.settings import Training

CURVE_PATTERNS = 512  # enough to draw a learning curve; a stopping rule looks at every pattern
WARM_UP = 0.1  # the share of updates over which the rate rises
DIVERGED = 100  # times the error before training


@dataclass(frozen=True)
class Patterns:
    """Inputs (n, in), targets (n, out) and each target's weight in the loss. A missing target has weight 0."""

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: np.ndarray | slice) -> "Patterns":
        return Patterns(self.inputs[rows], self.targets[rows], self.weights[rows])

    def thinned(self, most: int) -> "Patterns":
        return self[np.linspace(0, len(self) - 1, min(most, len(self))).astype(int)]

    def error(self, network: Network, loss: Loss) -> float:
        """The weighted mean loss of one output."""
        total = np.vdot(loss.value(network.predict(self.inputs), self.targets), self.weights)
        return float(total / max(self.weights.sum(), 1e-30))


class Log(Struct):
    """How training went. The errors are by epoch, starting with those before the first update."""

    training_error: list[float]
    held_out_error: list[float]
    stopped_by: str = "epoch limit"


def descend(
    network: Network,
    patterns: Patterns,
    training: Training,
    rng: np.random.Generator,
    *,
    held_out: Patterns | None = None,
    dropout: float = 0.0,
    loss: Loss | None = None,
    tick: Callable[[], None] | None = None,
) -> Log:
    """Train `network` in place, calling `tick` after each epoch. `loss` takes the place of `training.loss`.

    An update follows the loss summed over outputs and averaged over the batch. With `training.patience`,
    the network is left as it was when the error on `held_out` was least.
    """
    loss = loss or LOSSES[training.loss]
    backpropagate = Backpropagation(network, loss)
    optimiser = OPTIMISERS[training.optimiser](network.parameters, training.momentum, training.weight_decay)
    batches = -(-len(patterns) // training.batch)
    masks = _masks(dropout, min(training.batch, len(patterns)) * max(network.widths), rng) if dropout else None
    watched = patterns if training.stop_error or training.stop_gradient else patterns.thinned(CURVE_PATTERNS)
    if held_out and not training.patience:
        held_out = held_out.thinned(CURVE_PATTERNS)
    log, best = Log([], []), network.parameters.copy()

    def measure() -> None:
        log.training_error.append(watched.error(network, loss))
        if held_out:
            log.held_out_error.append(held_out.error(network, loss))

    def rule_met() -> str | None:
        if training.stop_error and log.training_error[-1] < training.stop_error:
            return "error threshold"
        if training.stop_gradient:
            gradient = backpropagate(watched.inputs, watched.targets, watched.weights)
            if np.linalg.norm(gradient) / len(watched) < training.stop_gradient:
                return "gradient norm"
        if training.patience and held_out:
            since = len(log.held_out_error) - 1 - np.argmin(log.held_out_error)
            if since == 0:
                best[:] = network.parameters
            if since >= training.patience:
                return "held-out error"
        return None

    with np.errstate(all="ignore"):
        measure()
        for epoch in range(training.epochs):
            for number, rows in enumerate(np.array_split(rng.permutation(len(patterns)), batches)):
                batch = patterns[rows]
                gradient = backpropagate(batch.inputs, batch.targets, batch.weights / len(rows), masks)
                optimiser.step(gradient, _rate(training, (epoch + (number + 0.5) / batches) / training.epochs))
            measure()
            if not log.training_error[-1] <= DIVERGED * log.training_error[0] + 1e-6:
                raise ConfigError(
                    f"Training diverged in epoch {epoch + 1}: the error went from {log.training_error[0]:.3g} to "
                    f"{log.training_error[-1]:.3g}. The likely cause is too high a training.rate "
                    f"({training.rate:g}); try a tenth of it."
                )
            if tick:
                tick()
            if rule := rule_met():
                log.stopped_by = rule
                break
    if training.patience and held_out:
        network.parameters[:] = best
    return log


def _rate(training: Training, progress: float) -> float:
    if training.schedule == "constant":
        return training.rate
    return training.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def _masks(dropout: float, largest: int, rng: np.random.Generator) -> Callable[[tuple[int, ...]], np.ndarray]:
    """Dropout masks cut at random from one long strip, which costs far less than drawing each afresh."""
    strip = (rng.random(2 * largest, np.float32) >= dropout) / np.float32(1 - dropout)
    return lambda shape: strip[rng.integers(largest) :][: shape[0] * shape[1]].reshape(shape)
