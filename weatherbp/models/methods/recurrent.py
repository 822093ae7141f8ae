"""A recurrent network as a forecasting method. It reads the last steps of the record, one at a time."""

import numpy as np

from weatherbp.errors import ConfigError
from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.cases import Cases
from weatherbp.features.history import values_at
from weatherbp.models.methods import Capabilities, Parameters, Split
from weatherbp.models.methods.departures import DepartureMethod, Learner
from weatherbp.models.methods.network import lead_weights, ridge_penalties, skip_inputs
from weatherbp.models.methods.situations import Covariates, measure, scaled, series_positions
from weatherbp.nn.recurrent import CELLS, RecurrentLayer
from weatherbp.nn.regressor import Problem, Sequences, fit_regressor
from weatherbp.nn.ridge import blocks
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.variables import DAY

MOST_STEPS = 480_000  # Of all the sequences that one member trains on. This bounds its time and memory.


class Recurrent(DepartureMethod):
    """The recurrent layer's last state goes into the regressor's network. Its skip connection has the usual inputs."""

    name = "recurrent"
    capabilities = Capabilities(size="recurrent.neurons")

    @classmethod
    def learner(cls, cases: Cases, settings: Settings, *, for_rain: bool = False) -> Learner:
        if settings.training.evidence:
            raise ConfigError("The evidence is computed only for the method network; set training.evidence to false.")
        spec = cases.spec
        options = settings.recurrent
        # The first step is compared with the day before it, and that too must lie within a forecast's memory.
        steps = min(options.steps, spec.memory - spec.period)
        latest = sequences(cases, 1)[:, 0]
        weights = lead_weights(spec, settings.training.lead_weight)
        calendar = skip_inputs(cases)

        def learn(split: Split, departures: np.ndarray) -> Parameters:
            rng = np.random.default_rng(split.seed)
            arrays = measure(latest[split.fitted])
            layer = RecurrentLayer.random(options.cell, steps, latest.shape[1], options.neurons, rng)

            def at(positions: np.ndarray) -> np.ndarray:
                parts = (sequences(cases[positions[block]], steps) for block in blocks(len(positions)))
                return np.concatenate([scaled(part, arrays) for part in parts])

            problem = Problem(
                cases.inputs,
                departures,
                weights,
                ridge_penalties(spec),
                calendar,
                sequences=Sequences(at, layer, options.clip),
            )
            regressor = fit_regressor(
                problem,
                subsample(split.fitted, MOST_STEPS // steps),
                settings.network,
                settings.training,
                rng,
                held_out=split.held_out,
                on_epoch=split.on_epoch,
            )
            return Parameters({"steps": steps}, arrays | {options.cell: layer.weights}, {"readout": regressor})

        return learn

    def departures(self, cases: Cases) -> np.ndarray:
        arrays = self.learnt.arrays
        (cell,) = CELLS.keys() & arrays.keys()
        layer = RecurrentLayer(cell, int(self.learnt.numbers["steps"]), arrays[cell])
        states = layer.last_state(scaled(sequences(cases, layer.steps), arrays))
        return self.learnt.regressors["readout"].predict(cases.inputs, skip_inputs(cases), states=states)


def sequences(cases: Cases, steps: int) -> np.ndarray:
    """The last so many steps up to each case, as (case, step, channel), with NaN for what is unknown.

    A step has each series' departure from the case's level, its changes in a step and in a day, its value where that
    is an input, the covariates, the hour and the season.
    """
    spec = cases.spec
    history = cases.history
    rows = cases.rows
    offsets = np.arange(1 - steps, 1)
    positions = series_positions(history)
    readings = history.observed[:, positions]
    now = values_at(readings, rows, offsets)
    absolute = [name in spec.absolute or not spec.anomalies for name in spec.series]
    hour = waves(history.seconds, DAY, min(spec.daily_harmonics, spec.constants["network_daily_harmonics"]))
    season = waves(history.seconds, YEAR, min(spec.annual_harmonics, spec.constants["network_annual_harmonics"]))
    parts = [
        now - history.level[rows][:, None, positions],
        *(now - values_at(readings, rows, offsets - span) for span in sorted({1, spec.period})),
        now[..., absolute],
        values_at(np.hstack([*Covariates.of(history), hour, season]), rows, offsets),
    ]
    return np.concatenate(parts, axis=2, dtype=cases.inputs.dtype)
