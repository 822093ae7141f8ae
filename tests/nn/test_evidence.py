import numpy as np
import pytest
from msgspec import structs

from weatherbp.config import load_settings, packaged
from weatherbp.errors import ConfigError
from weatherbp.nn import evidence
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.perceptron import Perceptron
from weatherbp.nn.regressor import fit_perceptron


def train(widths, inputs, targets, **changes):
    settings = load_settings(packaged("configs/bayesian.yaml"), {"training": {"rate": 0.02} | changes})
    architecture = structs.replace(settings.network, hidden=widths[1:-1])
    patterns = Patterns(np.float32(inputs), np.float32(targets), np.ones(targets.shape, np.float32))
    return fit_perceptron(patterns, None, architecture, settings.training, np.random.default_rng(0))


@pytest.mark.parametrize("widths", [[3, 2], [3, 4, 2], [2, 3, 4, 3]])
@pytest.mark.parametrize("output", ["identity", "sigmoid"])
def test_hessian_and_error_bars_are_those_of_a_jacobian_by_central_differences(widths, output, monkeypatch):
    monkeypatch.setattr(evidence, "CHUNK_VALUES", 100)
    rng = np.random.default_rng(0)
    network = Perceptron.random(widths, rng, activation="tanh", output_activation=output, init_range=1.0)
    network = structs.replace(network, parameters=network.parameters.astype(np.float64))
    inputs, weights = rng.normal(size=(9, widths[0])), rng.uniform(size=(9, widths[-1]))

    def outputs(nudge):
        return structs.replace(network, parameters=network.parameters + nudge).predict(inputs).ravel()

    slopes = np.array([(outputs(nudge) - outputs(-nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(network.parameters))])
    hessian = slopes * weights.ravel() @ slopes.T
    np.testing.assert_allclose(evidence.hessian(network, inputs, weights), hessian, atol=1e-7)

    found = evidence.Evidence(alpha=0.5, beta=6.0, effective_weights=1, weights=1, effective_targets=10, targets=30)
    variances = 1 / 6 + (slopes * np.linalg.solve(2 * hessian + 0.5 * np.eye(len(slopes)), slopes)).sum(0)
    np.testing.assert_allclose(evidence.error_bars(network, hessian, found, inputs).ravel() ** 2, variances, rtol=1e-6)


def test_a_linear_model_reaches_the_maximum_of_the_closed_form_evidence(monkeypatch):
    """For a linear model the targets are Gaussian with covariance XXᵀ/α + I/β, whose likelihood is searched here."""
    monkeypatch.setattr(evidence, "independence", lambda errors: 1.0)  # as these are, but for sampling noise
    rng = np.random.default_rng(2)
    inputs = rng.normal(size=(80, 20)) * np.geomspace(1, 0.03, 20)
    targets = inputs @ rng.normal(0, 0.5, (20, 1)) + rng.normal(0, 0.5, (80, 1))
    design = np.column_stack([inputs, np.ones(80)])
    spectrum, directions = np.linalg.eigh(design @ design.T)
    alphas, betas = np.meshgrid(*[np.geomspace(0.5, 30, 300)] * 2)
    variances = spectrum / alphas[..., None] + 1 / betas[..., None]
    best = (np.log(variances) + (directions.T @ targets[:, 0]) ** 2 / variances).sum(-1).argmin()
    alpha, beta = alphas.flat[best], betas.flat[best]
    precision = beta * design.T @ design + alpha * np.eye(21)

    network, log = train([20, 1], inputs, targets, batch=80, epochs=600)
    found = log.evidence
    assert (found.weights, found.targets, found.effective_targets) == (21, 80, 80)
    assert (found.alpha, found.beta) == pytest.approx((alpha, beta), rel=0.02)
    assert found.effective_weights == pytest.approx(21 - alpha * np.trace(np.linalg.inv(precision)), rel=0.02)
    np.testing.assert_allclose(
        network.parameters, beta * np.linalg.solve(precision, design.T @ targets[:, 0]), atol=0.01
    )
    far = 20 * design[:5] - 19 * np.eye(21)[-1]  # where the weights' uncertainty outweighs the noise
    bars = evidence.error_bars(network, design.T @ design, found, far[:, :-1])
    expected = 1 / beta + (far @ np.linalg.inv(precision) * far).sum(1)
    np.testing.assert_allclose(bars[:, 0] ** 2, expected, rtol=0.02)


@pytest.mark.parametrize(("repeats", "copies"), [(1, 1), (1, 4), (5, 1), (5, 4)])
def test_errors_that_repeat_in_time_or_across_outputs_count_for_less(repeats, copies):
    errors = np.random.default_rng(0).normal(size=(4000, 2)).repeat(repeats, 0).repeat(copies, 1)
    correlation = 1 - 1 / repeats  # the share of neighbours that are equal
    assert evidence.independence(errors) == pytest.approx((1 - correlation) / (1 + correlation) / copies, rel=0.05)


def test_repeating_every_pattern_adds_no_evidence():
    eigenvalues, parameters = np.geomspace(0.01, 100, 10), np.linspace(-1, 1, 10)
    once = evidence.estimate(eigenvalues, parameters, 12.0, 50, 1.0)
    often = evidence.estimate(8 * eigenvalues, parameters, 8 * 12.0, 400, 1 / 8)
    assert (often.alpha, often.beta, often.penalty) == pytest.approx((once.alpha, once.beta, 8 * once.penalty))


@pytest.mark.parametrize("seed", range(3))
def test_an_oversized_network_overfits_without_it_and_not_with_it(seed):
    """241 weights on 100 patterns. No network can do better than the noise on new ones."""
    rng, noise = np.random.default_rng(seed), 0.3
    inputs = rng.normal(size=(2100, 4))
    targets = np.tanh(2 * inputs[:, :1]) + 0.5 * inputs[:, 1:2] + rng.normal(0, noise, (2100, 1))
    fitted, new = {}, {}
    for on in (False, True):
        network, log = train([4, 40, 1], inputs[:100], targets[:100], evidence=on, batch=100, epochs=1000)
        fitted[on], new[on] = (np.std(part) for part in np.split(network.predict(inputs) - targets, [100]))
    assert fitted[False] < noise / 3 < 2 * noise / 3 < fitted[True]
    assert new[True] - noise < (new[False] - noise) / 2
    assert log.evidence.effective_weights < log.evidence.weights / 5
    assert log.evidence.beta**-0.5 == pytest.approx(noise, rel=0.2)


def test_the_error_bars_hold_their_share_of_new_targets():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3300, 3))
    targets = np.tanh(inputs[:, :2]) + rng.normal(0, 0.3, (3300, 2))
    network, _ = train([3, 6, 2], inputs[:300], targets[:300], epochs=100)
    patterns = Patterns(inputs, targets, np.ones_like(targets))
    assert evidence.assess(network, patterns[:300], patterns[300:]).coverage == pytest.approx(0.8, abs=0.04)
    assert "error bars" not in evidence.assess(network, patterns[:300], patterns[:0]).remark()


def test_a_network_too_large_is_refused_with_a_size_that_fits():
    with pytest.raises(ConfigError, match=r"4,000 weights.*make 7,114.*network\.hidden to \[35\]"):
        evidence.refuse_unsuitable([100, 64, 10], "squared")
    evidence.refuse_unsuitable([100, 35, 10], "squared")


def test_another_loss_is_refused():
    with pytest.raises(ConfigError, match="set it to squared"):
        train([1, 1], np.ones((4, 1)), np.ones((4, 1)), loss="huber")
