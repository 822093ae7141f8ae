"""Muon (Jordan et al., 2024): gradient descent whose update of each hidden layer is first made orthogonal.

Every direction of a layer's weights then learns at the same rate, and not mostly the few that dominate the gradient.
That pays where there are patterns to spare. On one station's record it only overfits sooner.
"""

from collections.abc import Sequence

import numpy as np

from weatherbp.nn.optimisers import AdamW

# These are Jordan's. The polynomial takes singular values to between about 0.7 and 1.2 in that many steps.
MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
STEPS = 5
UPDATE_SIZE = 0.2  # The root mean square of a typical AdamW update, so that both share a rate (Liu et al., 2025).


class Muon(AdamW):
    """The first parameters are those of hidden layers with these `shapes`, and AdamW takes the rest."""

    def __init__(
        self, parameters: np.ndarray, momentum: float, decay: float, shapes: Sequence[tuple[int, int]]
    ) -> None:
        self.shapes = [(fan_in + 1, fan_out) for fan_in, fan_out in shapes]  # The last row holds the biases.
        self.ends = np.cumsum([rows * columns for rows, columns in self.shapes]).tolist()
        self.hidden = parameters[: self.ends[-1]]
        self.velocity = np.zeros_like(self.hidden)
        super().__init__(parameters[self.ends[-1] :], momentum, decay)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        """Make one update. `gradient` is overwritten."""
        *of_layers, of_rest = np.split(gradient, self.ends)
        update = gradient[: len(self.hidden)]
        self.velocity *= MOMENTUM
        self.velocity += update
        update += MOMENTUM * self.velocity  # Nesterov's look ahead
        for layer, shape in zip(of_layers, self.shapes, strict=True):
            layer[:] = orthogonalised(layer.reshape(shape)).ravel()
            layer *= rate * UPDATE_SIZE * max(shape) ** 0.5
        self.hidden *= 1 - rate * self.decay
        self.hidden -= update
        super().step(of_rest, rate)


def orthogonalised(matrix: np.ndarray) -> np.ndarray:
    """`matrix` with the same singular vectors, and singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + 1e-7)
    for _ in range(STEPS):
        gram = matrix @ matrix.T
        polynomial = fifth * (gram @ gram.T) + third * gram  # Written with a transpose, it takes half the work.
        matrix = first * matrix + polynomial @ matrix
    return matrix
