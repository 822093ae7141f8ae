"""Fine-tuning a pooled network's last layer on one station.

The layer is linear, so one Newton step of ridge regression adapts it in closed form, and can be cross-fitted at almost
no cost. Tuning every layer by gradient descent took twice as long as all the rest of training, and made the blend with
the station's own ensemble no better.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.cases import Cases, Outputs
from weatherbp.models import rain
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods.pooled import OutputLayout, PooledNetwork, all_bases
from weatherbp.models.spread import shrinkage
from weatherbp.nn.ridge import NormalEquations
from weatherbp.parallel import Mapper

# These were tuned at 13 stations, on the year before the one that the benchmarks score.
PENALTY_DAYS = 10.0  # What the pooled weights count for at the first lead. It grows in proportion to the lead.
PRIOR_DAYS = 60  # With so many days the step is halved, since a few weeks' errors are mostly one spell's.
RAIN_PENALTY_FACTOR = 3  # Wet days are fewer than days.
INTERCEPT_GAIN = 3.0  # The bias's input is this much larger than a feature, so that ridge shrinks it less.
HUBER_SLOPE = 0.6  # The share of normal errors that are under their mean absolute size. It scales the Newton step.


def fine_tune(
    pretrained: Forecaster,
    table: pd.DataFrame,
    rows: np.ndarray,
    halves: np.ndarray,
    others: list[np.ndarray],
    threshold: float,
    mapper: Mapper,
) -> tuple[Forecaster, Outputs]:
    """`pretrained` adapted to the cases at `rows`, and its outputs for them, each from a fit without the case's half.

    `others` gives for each half the positions of the cases that may be fitted on without it.
    """
    method = pretrained.members[0]
    assert isinstance(method, PooledNetwork)
    network = method.network
    spec = pretrained.spec
    layout = OutputLayout(spec)

    def evaluate(own: Cases) -> tuple[np.ndarray, ...]:
        inputs = method.network_inputs(own.inputs)
        features = network.features(inputs)
        vector = network.outputs_from(features, inputs, all_bases(own))
        return features, vector, layout.targets(own, threshold), np.asarray(own.unit(spec.knots))

    features, vector, targets, unit = pretrained.in_batches(evaluate, table, rows, np.float32, mapper)
    design = np.column_stack([features, np.full(len(rows), INTERCEPT_GAIN, np.float32)])
    steps = _newton_targets(vector, targets, layout, method.rain_base)
    days = spec.days_spanned(rows)
    steps *= shrinkage(days, PRIOR_DAYS)
    by_knot = PENALTY_DAYS * len(rows) / days * spec.knots
    penalties = np.concatenate([np.resize(by_knot, layout.rain.start), RAIN_PENALTY_FACTOR * by_knot.repeat(3)])

    def change(part: np.ndarray | slice) -> np.ndarray:
        return NormalEquations.of(design[part], steps[part]).solve_by_target(penalties)

    *without_half, whole = mapper(change, [*others, slice(None)])
    for half, coefficients in enumerate(without_half):
        vector[halves == half] += design[halves == half] @ coefficients
    outputs = method.interpret(vector, unit, spec)

    tuned = structs.replace(network, parameters=network.parameters.astype(np.float32))
    weights, biases = tuned.layers()[-2]
    weights[:, : network.outputs] += whole[:-1]
    biases[: network.outputs] += INTERCEPT_GAIN * whole[-1]
    members = [replace(method, network=tuned).in_half_precision()]
    return structs.replace(pretrained, members=members), outputs._replace(
        width=outputs.width * pretrained.spread.factor
    )


def _newton_targets(vector: np.ndarray, targets: np.ndarray, layout: OutputLayout, rain_base: np.ndarray) -> np.ndarray:
    """Each output's loss gradient over its mean curvature, or zero where nothing was observed.

    The widths are left as they are, since a station's own network for the width follows.
    """
    steps = np.zeros_like(vector)
    errors = np.nan_to_num(targets[:, layout.medians] - vector[:, layout.medians])
    size = np.abs(errors).sum(0) / np.maximum(np.count_nonzero(errors, axis=0), 1)
    steps[:, layout.medians] = errors.clip(-size, size) / HUBER_SLOPE
    steps[:, layout.direction] = np.nan_to_num(targets[:, layout.direction] - vector[:, layout.direction])

    expected = rain.expected_targets(rain_base + vector[:, layout.rain].reshape(len(vector), -1, 3))
    observed = targets[:, layout.rain].reshape(expected.shape)
    # A case's own curvature is far above the mean just where rain is likely, and a step by the mean would overshoot.
    variance = rain.variance(expected)
    of_rain = np.nan_to_num(observed - expected) / (variance + variance.mean(0))
    steps[:, layout.rain] = of_rain.reshape(len(vector), -1)
    return steps
