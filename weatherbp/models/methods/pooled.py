"""The pooled network: one residual network that forecasts medians, quantiles, direction and rain at any station."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil
from typing import Self

import numpy as np
from msgspec import structs

from weatherbp.errors import ConfigError
from weatherbp.features.cases import Cases, Outputs
from weatherbp.features.pooled import direction_bases
from weatherbp.features.spec import FeatureSpec, interpolate
from weatherbp.models import rain
from weatherbp.models.direction import direction_targets
from weatherbp.models.methods import Capabilities, Method, Parameters, Split
from weatherbp.models.methods.network import lead_weights
from weatherbp.nn.losses import LOSSES, Loss
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.residual import ResidualNetwork
from weatherbp.nn.scaling import Scaling, squashed
from weatherbp.settings import Settings
from weatherbp.variables import PRIMARY

BASES = 5  # as many as `basis_functions` and `direction_bases` give
GATE_SHARE = 2 / 3  # Of the width. A block then has as many weights as one without gates.
MOST_NODES = 8  # A basis's multiple changes slowly with the lead, and each node costs as much as an output.
INPUT_LIMIT = 4.0  # In standard deviations, as for the perceptron.
MOST_LOG_WIDTH = 4  # In recent spreads. It only keeps the exponential finite.
MOST_TARGET = 30  # In recent spreads. A larger change is a faulty reading, and would not fit in half precision.
# Each part's weight in the loss, beside 1 for a primary variable's median. They are round figures that keep the
# network's capacity mostly on those medians. The widths and rain have as much to learn at long leads as at short ones.
SECONDARY_WEIGHT = 0.3
DIRECTION_WEIGHT = 0.1
WIDTH_WEIGHT = 0.15
RAIN_WEIGHT = 0.6
FLATTER_LEAD_WEIGHT = 0.6
_SIZES = ("inputs", "width", "blocks", "gates", "outputs", "series", "length", "bases", "nodes")


@dataclass(frozen=True)
class OutputLayout:
    """Where each kind of output lies in the network's vector.

    First come the curves (variable + 2, knot): each median's departure from the baseline in recent spreads, and the
    direction's two components. Then the logarithms of the widths (side, variable, knot), and last rain (knot, 3).
    """

    spec: FeatureSpec

    @cached_property
    def knots(self) -> int:
        return len(self.spec.knots)

    @property
    def medians(self) -> slice:
        return slice(0, len(self.spec.variables) * self.knots)

    @property
    def direction(self) -> slice:
        return slice(self.medians.stop, self.medians.stop + 2 * self.knots)

    @property
    def widths(self) -> slice:
        return slice(self.direction.stop, self.direction.stop + 2 * self.medians.stop)

    @property
    def rain(self) -> slice:
        return slice(self.widths.stop, self.widths.stop + 3 * self.knots)

    def targets(self, cases: Cases, threshold: float) -> np.ndarray:
        """The targets (case, output), with NaN for what was not observed. A width's is that of its median."""
        knots = self.spec.knots
        departures = (cases.outcomes(knots) - cases.baseline(knots)) / cases.unit(knots)
        medians = _flat_curves(departures.clip(-MOST_TARGET, MOST_TARGET))
        amounts = rain.rain_targets(cases, threshold).reshape(len(cases), -1)
        return np.hstack([medians, _flat_curves(direction_targets(cases)), medians, medians, amounts])

    def weights(self, lead_weight: float) -> np.ndarray:
        """Each output's weight in the loss."""
        steep, flat = (lead_weights(self.spec, power) for power in (lead_weight, FLATTER_LEAD_WEIGHT))
        steep = steep / steep.mean()
        flat = flat / flat.mean()
        by_variable = [1 if variable in PRIMARY else SECONDARY_WEIGHT for variable in self.spec.variables]
        widths = WIDTH_WEIGHT * np.outer(2 * by_variable, flat)
        curves = np.outer([*by_variable, DIRECTION_WEIGHT, DIRECTION_WEIGHT], steep)
        return np.concatenate([curves.ravel(), widths.ravel(), RAIN_WEIGHT * flat.repeat(3)], dtype=np.float32)

    def loss(self, rain_base: np.ndarray) -> Loss:
        """The absolute error of the medians, the pinball loss of the widths, and the losses of direction and rain.

        The widths' loss does not move the medians.
        """
        parts = [
            (self.medians, LOSSES["absolute"]),
            (self.direction, LOSSES["squared"]),
            (self.widths, LOSSES["log_pinball"]),
            (self.rain, rain.rain_loss(rain_base)),
        ]

        def by_part(function: str, output: np.ndarray, target: np.ndarray) -> np.ndarray:
            errors = target[:, self.medians] - output[:, self.medians]
            results = np.empty_like(target)
            for place, loss in parts:
                own_target = np.hstack([-errors, errors]) if place == self.widths else target[:, place]
                results[:, place] = getattr(loss, function)(output[:, place], own_target)
            return results

        return Loss(partial(by_part, "value"), partial(by_part, "derivative"))


@dataclass(frozen=True)
class PooledNetwork(Method):
    """It is trained by `pooling`, and adapted to one station by `finetuning`. Rain's outputs add to `rain_base`."""

    name = "pooled"
    capabilities = Capabilities(corrects_baseline=True, joint=True)

    scaling: Scaling
    network: ResidualNetwork
    rain_base: np.ndarray

    @classmethod
    def untrained(cls, sample: Patterns, spec: FeatureSpec, hidden: list[int], rng: np.random.Generator) -> Self:
        """A network with a block for each of `hidden`, and the scaling of this sample of unscaled patterns."""
        layout = OutputLayout(spec)
        width = max(hidden, default=1)
        network = ResidualNetwork(
            inputs=sample.inputs.shape[1],
            width=width,
            blocks=len(hidden),
            gates=ceil(GATE_SHARE * width),
            outputs=layout.rain.stop,
            series=len(spec.variables) + 2,
            length=layout.knots,
            bases=BASES,
            nodes=min(MOST_NODES, layout.knots),
            parameters=np.empty(0),
        )
        rain_base = rain.base_outputs(sample.targets[:, layout.rain].astype(np.float32).reshape(len(sample), -1, 3))
        return cls(Scaling.standard(sample.inputs), network.initialised(rng), rain_base)

    @classmethod
    def fitter(cls, cases: Cases, settings: Settings) -> Callable[[Split], Method]:
        raise ConfigError("The method pooled is trained on many stations at once; use 'weatherbp pool'.")

    def network_inputs(self, inputs: np.ndarray) -> np.ndarray:
        return squashed(self.scaling.apply(inputs), INPUT_LIMIT)

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        return cases.baseline(leads) + interpolate(self.outputs(cases).correction, cases.spec.knots, leads)

    def outputs(self, cases: Cases) -> Outputs:
        vector = self.network.predict(self.network_inputs(cases.inputs), all_bases(cases))
        return self.interpret(vector, np.asarray(cases.unit(cases.spec.knots)), cases.spec)

    def interpret(self, vector: np.ndarray, unit: np.ndarray, spec: FeatureSpec) -> Outputs:
        """What the network's outputs (case, output) forecast, given the cases' `unit`."""
        layout = OutputLayout(spec)

        def curves(place: slice) -> np.ndarray:
            return vector[:, place].reshape(len(vector), -1, layout.knots).swapaxes(1, 2)

        below, above = np.split(np.exp(curves(layout.widths).clip(-MOST_LOG_WIDTH, MOST_LOG_WIDTH)), 2, axis=2)
        return Outputs(
            correction=curves(layout.medians) * unit,
            width=np.stack([below * unit, above * unit], axis=-1),
            rain=rain.expected_targets(self.rain_base + vector[:, layout.rain].reshape(len(vector), -1, 3)),
            direction=curves(layout.direction),
        )

    def in_half_precision(self) -> Self:
        """That halves the file, and changes no forecast that matters."""
        return replace(
            self, network=structs.replace(self.network, parameters=self.network.parameters.astype(np.float16))
        )

    @property
    def parameters(self) -> Parameters:
        arrays = {"centre": self.scaling.centre, "size": self.scaling.size, "rain_base": self.rain_base}
        sizes = {name: float(getattr(self.network, name)) for name in _SIZES}
        return Parameters(numbers=sizes, arrays=arrays | {"weights": self.network.parameters})

    @classmethod
    def restore(cls, parameters: Parameters) -> Self:
        arrays = parameters.arrays
        network = ResidualNetwork(
            **{name: int(parameters.numbers[name]) for name in _SIZES}, parameters=arrays["weights"]
        )
        return cls(Scaling(arrays["centre"], arrays["size"]), network, arrays["rain_base"])


def all_bases(cases: Cases) -> np.ndarray:
    """The basis functions of the medians and of the direction, as (case, basis, curves' outputs)."""
    assert cases.bases is not None
    bases = np.concatenate([cases.bases, direction_bases(cases.history, cases.rows)], axis=3)
    return bases.swapaxes(2, 3).reshape(len(cases), BASES, -1)


def _flat_curves(values: np.ndarray) -> np.ndarray:
    """(case, knot, series) as (case, series × knot)."""
    return values.swapaxes(1, 2).reshape(len(values), -1)
