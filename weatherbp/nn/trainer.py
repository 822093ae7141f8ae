"""The training loop for any network, with its stopping rules."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np
from msgspec import Struct, structs

from weatherbp.errors import ConfigError
from weatherbp.nn.evidence import Evidence
from weatherbp.nn.losses import LOSSES, Loss
from weatherbp.nn.optimisers import OPTIMISERS
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Dropout
from weatherbp.settings import Training

CURVE_PATTERNS = 512  # These are enough to draw a learning curve. A stopping rule looks at every pattern.
WARM_UP = 0.1  # The share of updates over which the rate rises, as is usual with Adam.

# Training has diverged once its error is DIVERGED_EARLY times what it was at the start, or if it ends both higher than
# it started and at DIVERGED_LATE times the error of each target's mean. Noisy updates alone reach neither.
DIVERGED_EARLY = 100
DIVERGED_LATE = 2
NEGLIGIBLE_ERROR = 1e-3  # Targets are scaled to about 1.

# A network's training error over that of each target's mean. Above these, the user is told what to change.
WORSE_THAN_MEAN = 1.2
NO_BETTER_THAN_MEAN = 0.98
SMALL_BATCH = 16  # Below this, Adam's updates are mostly noise at the default rate.


class Network(Protocol):
    """What `train` needs of a network."""

    @property
    def parameters(self) -> np.ndarray:
        """All weights as one flat vector, which training changes in place."""

    @property
    def widths(self) -> list[int]:
        """How many values one pattern has at each layer, inputs first."""

    @property
    def straight_through(self) -> bool:
        """Whether an activation's derivative is a stand-in."""

    def predict(self, inputs: np.ndarray, bases: np.ndarray | None = None) -> np.ndarray:
        """Outputs (pattern, output)."""

    def backpropagation(self, loss: Loss) -> Callable[[Patterns, Dropout | None], np.ndarray]:
        """A function from patterns to the gradient of Σ weight × loss."""


class Log(Struct):
    """How training went. The errors are by epoch, starting with those before the first update.

    `stopped_by` is "error threshold", "gradient norm", "held-out error" or "epoch limit". `trouble` is a sentence
    of advice, if the network ended up of no use.
    """

    training_error: list[float]
    held_out_error: list[float]
    stopped_by: str = "epoch limit"
    evidence: Evidence | None = None
    straight_through: bool = False
    trouble: str | None = None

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


class Descent:
    """Gradient descent on one network, a batch at a time. `decay` is a weight decay that may change as it goes."""

    def __init__(self, network: Network, training: Training, loss: Loss) -> None:
        self.network = network
        self.training = training
        self.backpropagate = network.backpropagation(loss)
        self.optimiser = OPTIMISERS[training.optimiser](network.parameters, training.momentum, training.weight_decay)
        self.decay = 0.0
        self.hidden_mask: Dropout | None = None
        self.input_mask: Dropout | None = None

    def use_dropout(self, hidden: float, inputs: float, batch: int, rng: np.random.Generator) -> None:
        """Drop these shares of the hidden neurons and of the inputs, in batches of up to `batch` patterns."""
        largest = batch * max(self.network.widths)
        self.hidden_mask = _dropout(hidden, largest, rng)
        self.input_mask = _dropout(inputs, largest, rng)

    def gradient(self, batch: Patterns, mask: Dropout | None = None) -> np.ndarray:
        """That of the loss, summed over outputs and averaged over the batch."""
        gradient = self.backpropagate(replace(batch, weights=batch.weights / len(batch)), mask)
        if self.decay:
            gradient += self.decay * self.network.parameters
        return gradient

    def update(self, batch: Patterns, progress: float) -> None:
        """Make one update, at the rate for when this share of training is done."""
        if self.input_mask:
            batch = replace(batch, inputs=batch.inputs * self.input_mask(batch.inputs.shape))
        self.optimiser.step(self.gradient(batch, self.hidden_mask), _rate(self.training, progress))

    def state(self) -> dict[str, np.ndarray]:
        """The parameters and the optimiser's memory. Writing to these arrays restores an earlier state."""
        return {name: array for name, array in vars(self.optimiser).items() if isinstance(array, np.ndarray)}


def train(
    network: Network,
    patterns: Patterns,
    training: Training,
    rng: np.random.Generator,
    *,
    held_out: Patterns | None = None,
    dropout: float = 0.0,
    input_dropout: float = 0.0,
    loss: Loss | None = None,
    adaptive_decay: Callable[[int], float] | None = None,
    on_epoch: Callable[[], None] | None = None,
) -> Log:
    """Train `network` in place by minibatch gradient descent.

    With `training.patience`, the network is left as it was when its error on `held_out` was least.
    `loss` takes the place of `training.loss`.
    `adaptive_decay` takes the place of `training.weight_decay`: given the epochs done, it returns the next one's.
    """
    objective = loss or LOSSES[training.loss]
    descent = Descent(network, structs.replace(training, weight_decay=0) if adaptive_decay else training, objective)
    descent.use_dropout(dropout, input_dropout, min(training.batch, len(patterns)), rng)
    batches = -(-len(patterns) // training.batch)

    # Overflow is reported as divergence, by the monitor.
    with np.errstate(all="ignore"):
        monitor = _Monitor(network, patterns, held_out, training, objective)
        for epoch in range(training.epochs):
            for number, rows in enumerate(np.array_split(rng.permutation(len(patterns)), batches)):
                descent.update(patterns[rows], (epoch + (number + 0.5) / batches) / training.epochs)
            monitor.measure()
            if adaptive_decay:
                descent.decay = adaptive_decay(epoch + 1)
            if on_epoch:
                on_epoch()
            if monitor.should_stop(lambda: descent.gradient(patterns)):
                break
    # The targets' mean is no yardstick for a loss that compares outputs and targets on different scales.
    return monitor.finish(compare_with_mean=loss is None)


class _Monitor:
    """Keeps the log and the best parameters, and applies the stopping rules."""

    def __init__(
        self, network: Network, patterns: Patterns, held_out: Patterns | None, training: Training, loss: Loss
    ) -> None:
        self.network = network
        self.training = training
        self.loss = loss
        self.patterns = patterns if training.stop_error else patterns.sample(CURVE_PATTERNS)
        self.held_out = held_out.sample(CURVE_PATTERNS) if held_out and not training.patience else held_out
        self.patience = training.patience if held_out else None
        self.log = Log([], [], straight_through=network.straight_through)
        self.best = network.parameters.copy()
        self.measure()

    def measure(self) -> None:
        errors = self.log.training_error
        errors.append(self._error(self.patterns))
        if len(errors) > 1 and not errors[-1] <= DIVERGED_EARLY * errors[0] + NEGLIGIBLE_ERROR:
            raise self._divergence()
        if self.held_out:
            self.log.held_out_error.append(self._error(self.held_out))
        if self.patience and self._epochs_since_best() == 0:
            self.best[:] = self.network.parameters

    def should_stop(self, full_gradient: Callable[[], np.ndarray]) -> bool:
        training = self.training
        if training.stop_error and self.log.training_error[-1] < training.stop_error:
            self.log.stopped_by = "error threshold"
        elif training.stop_gradient and np.linalg.norm(full_gradient()) < training.stop_gradient:
            self.log.stopped_by = "gradient norm"
        elif self.patience and self._epochs_since_best() >= self.patience:
            self.log.stopped_by = "held-out error"
        else:
            return False
        return True

    def finish(self, *, compare_with_mean: bool) -> Log:
        errors = self.log.training_error
        of_mean = self.patterns.error(self.patterns.mean_targets(), self.loss) if compare_with_mean else np.inf
        if errors[-1] > max(errors[0], DIVERGED_LATE * of_mean) + NEGLIGIBLE_ERROR:
            raise self._divergence()
        final_error = errors[-1]
        if self.patience:
            self.network.parameters[:] = self.best
            final_error = errors[-1 - self._epochs_since_best()]
        self.log.trouble = _trouble(final_error / max(of_mean, 1e-6), self.training)
        return self.log

    def _error(self, patterns: Patterns) -> float:
        return patterns.error(self.network.predict(patterns.inputs, patterns.bases), self.loss)

    def _epochs_since_best(self) -> int:
        errors = self.log.held_out_error
        return len(errors) - 1 - int(np.argmin(errors))

    def _divergence(self) -> ConfigError:
        errors = self.log.training_error
        rate = self.training.rate
        return ConfigError(
            f"Training diverged in epoch {len(errors) - 1}: the error went from {errors[0]:.3g} to {errors[-1]:.3g}. "
            f"The likely cause is too high a training.rate ({rate:g}); try {min(rate / 10, 0.01):g}."
        )


def _trouble(relative_error: float, training: Training) -> str | None:
    """What went wrong, given the training error over that of each target's mean."""
    if relative_error > WORSE_THAN_MEAN:
        return (
            "The network fits its own training data worse than their mean would. Give it more epochs or, if its "
            "neurons have saturated, a lower training.rate, network.slope or network.init_range."
        )
    if relative_error <= NO_BETTER_THAN_MEAN or training.evidence:
        return None
    if training.optimiser == "sgd":
        return (
            f"Gradient descent learnt next to nothing with training.rate {training.rate:g} and training.weight_decay "
            f"{training.weight_decay:g}. It usually needs a rate near 0.05 and no decay; see configs/textbook.yaml."
        )
    if training.batch < SMALL_BATCH:
        return (
            f"The network learnt next to nothing, since a training.batch of {training.batch} gives noisy updates. "
            f"Raise it, or lower training.rate ({training.rate:g}) and training.weight_decay."
        )
    return None


def _rate(training: Training, progress: float) -> float:
    """The learning rate when this share of training is done."""
    if training.schedule == "constant":
        return training.rate
    return training.rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def _dropout(share: float, largest: int, rng: np.random.Generator) -> Dropout | None:
    """Masks of up to `largest` values. They are cut from one long strip, which costs far less than drawing each."""
    if not share:
        return None
    strip = (rng.random(2 * largest, np.float32) >= share) / np.float32(1 - share)

    def draw(shape: tuple[int, ...]) -> np.ndarray:
        start = rng.integers(largest)
        return strip[start : start + np.prod(shape)].reshape(shape)

    return draw
