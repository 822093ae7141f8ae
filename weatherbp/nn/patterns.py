"""The examples that a network learns from."""

from dataclasses import dataclass

import numpy as np

from weatherbp.nn.losses import Loss


@dataclass(frozen=True)
class Patterns:
    """Inputs (pattern, ...), targets (pattern, output) and each target's weight in the loss.

    A missing target has weight 0. `bases` (pattern, basis, output) are basis functions, of which a network learns how
    much to add to each output.
    """

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    bases: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: np.ndarray | slice) -> "Patterns":
        arrays = [array for array in vars(self).values() if array is not None]
        if isinstance(rows, slice):
            return Patterns(*(array[rows] for array in arrays))
        return Patterns(*(array.take(rows, 0) for array in arrays))  # `take` is faster than indexing

    def sample(self, most: int) -> "Patterns":
        """At most so many patterns, evenly spaced."""
        return self[np.linspace(0, len(self) - 1, min(most, len(self))).astype(int)]

    def error(self, outputs: np.ndarray, loss: Loss) -> float:
        """The weighted mean loss of these outputs."""
        total = np.vdot(loss.value(outputs, self.targets), self.weights)
        return float(total / max(self.weights.sum(), 1e-30))

    def mean_targets(self) -> np.ndarray:
        """The weighted mean of each output's targets."""
        return (self.targets * self.weights).sum(0) / np.maximum(self.weights.sum(0), 1e-30)
