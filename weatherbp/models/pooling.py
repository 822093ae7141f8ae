"""One model for many stations, which needs only a station's last 30 days. The built-in model is made here.

Training goes in rounds. Each adds newly drawn cases to a window of the last rounds' cases, and learns from a part of
each draw in it. A case is used twice before it leaves, since drawing it takes about as long as that. The next are drawn
meanwhile in another thread, so memory does not grow with the pool. A draw depends only on the seed and its number, so a
resumed run ends with the same model.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from math import ceil
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from weatherbp.config import to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, plan_pooled
from weatherbp.files import replacing
from weatherbp.models import rain
from weatherbp.models.fitting import Progress
from weatherbp.models.forecast import bounded
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods import method_named
from weatherbp.models.methods.pooled import OutputLayout, PooledNetwork, all_bases
from weatherbp.models.model import Model
from weatherbp.models.sampling import CASE_HOURS, Station, draw, leave_out
from weatherbp.models.spread import Spread, scenario_cases
from weatherbp.nn.muon import Muon
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.trainer import Descent
from weatherbp.settings import Settings
from weatherbp.variables import DAY, HOUR, VARIABLES

# The window takes about 1.7 GB, and holds some 1,400 pieces of records. With 200, a network learns each piece's own
# weather while it lasts, and does 1% worse at other stations.
ROUND_CASES = 40_000
WINDOW_ROUNDS = 12
LEAST_CASES = 20_000  # In an epoch. A small pool is drawn from again, so that training has updates enough.
ADAPTATION_RATE = 0.15  # Of training.rate, from the built-in weights. At the full rate they would be forgotten.
SCALING_CASES = 40_000  # These come from pieces enough to span the pool's climates.
VALIDATION_CASES = 30_000
# Coarser steps that an hourly pool also serves, each with the share of the hourly network's width and of its cases
# that it gets. They have fewer inputs and outputs, and less to learn.
COARSER_STEPS = {3 * HOUR: (0.5, 0.3), 6 * HOUR: (0.4, 0.2), DAY: (0.25, 0.2)}


class _Stream(IntEnum):
    """What a stream of random numbers is for."""

    SCALING = 0
    WEIGHTS = 1
    CASES = 2
    DROPOUT = 3
    ORDER = 4


@dataclass(frozen=True)
class _Task:
    """The training of the network for one step."""

    spec: FeatureSpec
    hidden: list[int]
    rounds: int
    round_cases: int
    start_from: PooledNetwork | None


def pool(
    stations: Sequence[Station],
    settings: Settings,
    builtin: Model | None = None,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit a pooled model to stations of one step. It starts from `builtin` wherever that has the same shape.

    The state of training is saved to `checkpoint` after each round, and taken from there if it is of this same run.
    """
    pretrainable = method_named(settings.method).capabilities.pretrainable
    if not pretrainable or settings.training.evidence or settings.network.output_activation != "identity":
        raise ConfigError(
            "A pooled model is a network with an identity output and no evidence; leave those settings out."
        )
    if len({station.step_seconds for station in stations}) != 1:
        raise DataError("The stations do not all have the same step; give one with --set step=1h.")
    training, validation = leave_out(stations, np.random.default_rng(settings.seed))
    tasks = _tasks(training, settings, builtin)
    saved = _Checkpoint(checkpoint, stations, settings)
    forecasters = []
    with threadpool_limits(1):
        for number, task in enumerate(tasks):
            before = sum(earlier.rounds for earlier in tasks[:number])

            def on_round(done: int, before: int = before) -> None:
                if progress:
                    progress(before + done, sum(one.rounds for one in tasks))

            network = _train(task, training, settings, saved, on_round)
            pieces = _validation_pieces(task.spec, validation, settings.seed)
            forecasters.append(_calibrated(network, task.spec, pieces, settings))
            if number == 0:
                skill = _validation_skill(forecasters[0], pieces)
    name = f"pool of {len(stations)} stations"
    return Model(forecasters[0], name, to_plain(settings), skill=skill, other_steps=forecasters[1:])


def summary(model: Model) -> str:
    """A sentence on the errors at the stations, or the ends of records, that were left out of training."""
    ours, baseline = (model.skill[name].mean(0) for name in ("validation_mae", "baseline_mae"))
    gains = [
        f"{VARIABLES[variable].label} {1 - own / theirs:.0%}"
        for variable, own, theirs in zip(model.forecaster.spec.variables, ours, baseline, strict=True)
        if theirs > 0
    ]
    return f"On data left out of training, the error is below the baseline's by: {', '.join(gains)}."


def _tasks(stations: Sequence[Station], settings: Settings, builtin: Model | None) -> list[_Task]:
    step = stations[0].step_seconds
    per_epoch = sum(station.size for station in stations) * min(step / (CASE_HOURS * HOUR), 1)
    cases = settings.training.epochs * max(per_epoch, LEAST_CASES)
    coarser = {other: shares for other, shares in COARSER_STEPS.items() if other > step and other % step == 0}
    tasks = []
    for own_step, (width_share, case_share) in ({step: (1.0, 1.0)} | coarser).items():
        # The horizon that is set is for the pool's own step.
        spec = plan_pooled(own_step, settings if own_step == step else structs.replace(settings, horizon=None))
        hidden = [ceil(width * width_share) for width in settings.network.hidden]
        rounds = ceil(cases * case_share / ROUND_CASES)
        start = builtin.at_step(own_step) if builtin else None
        network = start.members[0] if start and start.spec == spec else None
        suits = isinstance(network, PooledNetwork) and [network.network.width] * network.network.blocks == hidden
        start_from = network if isinstance(network, PooledNetwork) and suits else None
        tasks.append(_Task(spec, hidden, rounds, ceil(cases * case_share / rounds), start_from))
    return tasks


def _train(
    task: _Task, stations: Sequence[Station], settings: Settings, saved: "_Checkpoint", on_round: Callable[[int], None]
) -> PooledNetwork:
    spec = task.spec
    layout = OutputLayout(spec)

    def generator(stream: _Stream, number: int = 0) -> np.random.Generator:
        return np.random.default_rng([settings.seed, spec.step_seconds, stream, number])

    training = settings.training
    if task.start_from:
        training = structs.replace(training, rate=ADAPTATION_RATE * training.rate)
        weights = task.start_from.network.parameters.astype(np.float32)
        method = replace(task.start_from, network=structs.replace(task.start_from.network, parameters=weights))
    else:
        count = min(SCALING_CASES, task.round_cases)
        sample = _patterns(
            draw(stations, spec, count, generator(_Stream.SCALING)), np.arange(count), settings, lambda inputs: inputs
        )
        method = PooledNetwork.untrained(sample, spec, task.hidden, generator(_Stream.WEIGHTS))
    descent = Descent(method.network, training, layout.loss(method.rain_base))
    if training.optimiser == "adamw":
        hidden_shapes = method.network.shapes[:-2]
        descent.optimiser = Muon(method.network.parameters, training.momentum, training.weight_decay, hidden_shapes)
    output_weights = layout.weights(settings.training.lead_weight)
    first_round = saved.restore(spec.step_seconds, descent)

    def draw_round(number: int) -> Patterns:
        pieces = draw(stations, spec, task.round_cases, generator(_Stream.CASES, number))
        order = generator(_Stream.ORDER, number).permutation(task.round_cases)
        return _patterns(pieces, order, settings, method.network_inputs)

    if first_round == task.rounds:
        return method.in_half_precision()
    length = min(WINDOW_ROUNDS, task.rounds + 1)
    taken = 2 * task.round_cases // length  # from each draw in the window, in each round
    batches = min(ceil(2 * task.round_cases / training.batch), taken)
    with ThreadPoolExecutor(1) as thread, np.errstate(all="ignore"):
        window = deque(map(draw_round, range(first_round, first_round + length - 1)), length)
        coming = thread.submit(draw_round, first_round + length - 1)
        for number in range(first_round, task.rounds):
            window.append(coming.result())
            if number + 1 < task.rounds:
                coming = thread.submit(draw_round, number + length)
            descent.use_dropout(
                settings.network.dropout,
                settings.network.input_dropout,
                training.batch + 2 * length,
                generator(_Stream.DROPOUT, number),
            )
            for place, rows in enumerate(np.array_split(np.arange(taken), batches)):
                parts = [drawn[(rows + slot * taken) % task.round_cases] for slot, drawn in enumerate(window)]
                descent.update(_batch(parts, output_weights), (number + (place + 0.5) / batches) / task.rounds)
            if not np.isfinite(method.network.parameters).all():
                raise ConfigError(f"Training diverged; try a lower training.rate than {settings.training.rate:g}.")
            saved.save(spec.step_seconds, number + 1, descent)
            on_round(number + 1)
    return method.in_half_precision()


def _patterns(
    pieces: Iterator[Cases], order: np.ndarray, settings: Settings, scale: Callable[[np.ndarray], np.ndarray]
) -> Patterns:
    """The pieces' cases at the positions `order`, in half precision, with NaN for missing targets and no weights."""
    count = len(order)
    arrays: list[np.ndarray] = []
    start = 0
    for cases in pieces:
        parts = [scale(cases.inputs), OutputLayout(cases.spec).targets(cases, settings.rain_at_least), all_bases(cases)]
        arrays = arrays or [np.empty((count, *part.shape[1:]), np.float16) for part in parts]
        for array, part in zip(arrays, parts, strict=True):
            array[order[start : start + len(cases)]] = part
        start += len(cases)
    return Patterns(arrays[0], arrays[1], np.empty((count, 0)), arrays[2])


def _batch(parts: list[Patterns], output_weights: np.ndarray) -> Patterns:
    """Some stored patterns as one batch in float32, in which a missing target has no weight."""
    inputs, targets, bases = (
        np.concatenate([getattr(part, name) for part in parts], dtype=np.float32)
        for name in ("inputs", "targets", "bases")
    )
    missing = np.isnan(targets)
    targets[missing] = 0
    return Patterns(inputs, targets, output_weights * ~missing, bases)


def _validation_pieces(spec: FeatureSpec, stations: Sequence[Station], seed: int) -> list[Cases]:
    count = min(
        VALIDATION_CASES, sum(station.size for station in stations) * stations[0].step_seconds // spec.step_seconds
    )
    return list(draw(stations, spec, max(count, 1), np.random.default_rng(seed), augmented=False))


def _calibrated(method: PooledNetwork, spec: FeatureSpec, pieces: list[Cases], settings: Settings) -> Forecaster:
    """The forecaster, with its bands and the shapes of its errors set on stations that it was not trained on."""
    parts: list[tuple[np.ndarray, ...]] = []
    for cases in pieces:
        outputs = method.outputs(cases)
        errors = cases.outcomes(spec.knots) - bounded(cases.baseline(spec.knots) + outputs.correction, spec.variables)
        parts.append((errors, outputs.width, outputs.rain, rain.observed_amounts(cases)))
    errors, widths, chances, amounts = (np.concatenate(part) for part in zip(*parts, strict=True))
    # The quantiles were learnt on many more stations than were left out. If they seem too wide, those few were easy.
    spread = Spread.calibrated([], spec, sum(cases.days for cases in pieces), errors, widths, least_factor=1)
    expected = rain.at_leads(chances, spec)
    rng = np.random.default_rng(settings.seed)
    shape = rain.rain_shape(expected, amounts, spec, scenario_cases(errors), settings.rain_at_least, rng)
    # The network has learnt what outages do to its errors.
    spread = structs.replace(spread, outage_widening=0.0)
    return Forecaster(spec, [method], spread, None, [], []).with_shape(rain=shape)


def _validation_skill(forecaster: Forecaster, pieces: list[Cases]) -> dict[str, np.ndarray]:
    """The MAE (lead, variable) of the forecaster and of its baseline, at the stations that were left out."""
    spec = forecaster.spec
    errors: dict[str, list[np.ndarray]] = {"validation_mae": [], "baseline_mae": []}
    for cases in pieces:
        observed = cases.outcomes(spec.leads)
        errors["validation_mae"].append(np.abs(forecaster.forecast(cases).median - observed))
        errors["baseline_mae"].append(np.abs(cases.baseline(spec.leads) - observed))
    skill = {}
    for name, parts in errors.items():
        whole = np.concatenate(parts)
        skill[name] = np.nansum(whole, 0) / np.maximum((~np.isnan(whole)).sum(0), 1)
    return skill


class _Checkpoint:
    """The state of each step's training, in a file that holds a hash of the data and the settings."""

    def __init__(self, path: Path | None, stations: Sequence[Station], settings: Settings) -> None:
        self.path = path
        telling = [settings.features, settings.network, settings.training, settings.seed, settings.rain_at_least]
        digest = hashlib.sha256(msgspec.json.encode(to_plain([*telling, settings.horizon])))
        for station in stations:
            digest.update(repr((station.name, station.latitude, station.longitude)).encode())
            digest.update(station.table.to_numpy().tobytes())
        self.arrays: dict[str, np.ndarray] = {"run": np.array(digest.hexdigest())}
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path or "") as file:
            if file["run"] == self.arrays["run"]:
                self.arrays = dict(file)

    def restore(self, step: int, descent: Descent) -> int:
        """Put back the saved state of this step's training, and give the rounds that are done."""
        if f"{step}_rounds" not in self.arrays:
            return 0
        for name, array in descent.state().items():
            array[...] = self.arrays[f"{step}_{name}"]
        return int(self.arrays[f"{step}_rounds"])

    def save(self, step: int, rounds: int, descent: Descent) -> None:
        state = descent.state() | {"rounds": np.array(rounds)}
        self.arrays |= {f"{step}_{name}": array for name, array in state.items()}
        if self.path:
            with replacing(self.path) as file:
                np.savez(file, allow_pickle=False, **self.arrays)
