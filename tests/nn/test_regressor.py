import numpy as np
import pytest

from weatherbp.config import load_settings, packaged
from weatherbp.errors import ConfigError
from weatherbp.nn.regressor import Problem, fit_regressor

RNG = np.random.default_rng(0)
INPUTS = (RNG.normal(size=(600, 3)) * [10, 20, 5] + [12, 60, 1010]).astype(np.float32)
TARGETS = (INPUTS @ np.float32([[0.5, 0], [0.1, 0.1], [0, 0.9]]))[:, None]
FITTED, HELD_OUT = np.arange(500), np.arange(500, 600)
PLAIN = {"training.epochs": 30, "training.rate": 0.4, "training.batch": 8, "training.momentum": 0}
PLAIN["network.init_range"] = 1


def fit(changes=None, inputs=INPUTS, targets=TARGETS):
    settings = load_settings(packaged("configs/textbook.yaml"), PLAIN | (changes or {}))
    problem = Problem(inputs, targets, np.ones(1), np.full(1, 1e-3), np.ones((600, 1), np.float32))
    return fit_regressor(
        problem, FITTED, settings.network, settings.training, np.random.default_rng(0), held_out=HELD_OUT
    )


def unexplained(regressor):
    return (np.square(regressor.predict(INPUTS, np.ones((600, 1))) - TARGETS)[HELD_OUT].mean(0) / TARGETS.var(0)).max()


def test_inputs_and_targets_are_scaled_to_the_range_of_the_sigmoid():
    regressor = fit({"training.patience": None, "training.epochs": 1})
    for scaled in (
        regressor.network_inputs(regressor.input_scaling.apply(INPUTS)),
        regressor.output_scaling.apply(TARGETS[:, 0]),
    ):
        np.testing.assert_allclose(scaled[FITTED].min(0), 0.1, atol=1e-4)
        np.testing.assert_allclose(scaled[FITTED].max(0), 0.9, atol=1e-4)


@pytest.mark.parametrize(
    "changes",
    [
        {"training.momentum": 0.9},
        {"training.batch": 1, "training.epochs": 10},
        {"network.hidden": [], "training.momentum": 0.9},
        {"network.skip": True, "training.epochs": 2},
        {"network.activation": "bipolar", "network.output_activation": "bipolar"},
        {"network.output_activation": "relu", "network.init_range": None, "training.rate": 0.1, "network.slope": 4},
        {"network.output_activation": "gaussian", "network.init_range": None, "network.activation": "tanh"},
    ],
    ids=str,
)
def test_variations_on_the_textbook_learn_a_plane(changes):
    assert unexplained(fit(changes)) < 0.2


def test_a_missing_input_counts_as_its_mean():
    regressor = fit({"training.patience": None, "training.epochs": 2})
    mean = INPUTS[FITTED].mean(0, keepdims=True)
    np.testing.assert_allclose(regressor.predict(mean * np.nan), regressor.predict(mean), rtol=1e-5)


def test_an_input_that_never_varied_in_training_stays_harmless():
    inputs = np.column_stack([INPUTS, np.zeros(600, np.float32)])
    regressor = fit({"training.epochs": 2}, inputs)
    np.testing.assert_allclose(
        regressor.predict(inputs + np.float32([0, 0, 0, 3])), regressor.predict(inputs), atol=0.1
    )


def test_stopping_by_held_out_error_never_looks_at_the_scored_patterns():
    changed = TARGETS.copy()
    changed[HELD_OUT] += 100
    ours, theirs = (fit({"training.patience": 1}, targets=targets) for targets in (TARGETS, changed))
    np.testing.assert_array_equal(ours.network.parameters, theirs.network.parameters)


@pytest.mark.parametrize("name", ["step", "sign"])
def test_an_output_of_two_values_is_refused(name):
    with pytest.raises(ConfigError, match="only two values"):
        fit({"network.output_activation": name})
