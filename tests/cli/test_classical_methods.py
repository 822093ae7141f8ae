"""The commands of docs/methods.md, on the packaged record."""

import gzip
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest

from weatherbp.config import packaged

TEXTBOOK, BAYESIAN = packaged("configs/textbook.yaml"), packaged("configs/bayesian.yaml")
REFERENCES = ["persistence", "yesterday", "trend", "climatology", "analog", "linear"]


def beijing(days, first=0):
    header, *rows = gzip.decompress(packaged("data/beijing.csv.gz").read_bytes()).splitlines(keepends=True)
    Path("station.csv").write_bytes(b"".join([header, *rows[24 * first : 24 * (first + days)]]))
    return "station.csv"


def temperature_errors(folder):
    """Pooled MAE by lead and method."""
    scores = pd.read_csv(f"{folder}/scores.csv", dtype={"fold": str})
    chosen = scores[(scores.fold == "all") & (scores.variable == "temperature_c")]
    return chosen.pivot(index="lead_hours", columns="method", values="mae")


@pytest.mark.parametrize("method", REFERENCES)
def test_every_reference_trains_and_forecasts(cli, method):
    trained = cli(f"train {beijing(30, 250)} --set method={method} --set horizon=24h")
    assert f"The method is {method}." in trained.stdout
    result = cli("forecast station.csv --format csv")
    forecast, record = pd.read_csv(io.StringIO(result.stdout)), pd.read_csv("station.csv")
    assert list(forecast.lead_hours) == list(range(1, 25))
    assert (forecast.temperature_c_q10 < forecast.temperature_c).all()
    assert (forecast.temperature_c < forecast.temperature_c_q90).all()
    assert forecast.temperature_c.between(record.temperature_c.min() - 5, record.temperature_c.max() + 5).all()
    exact = {"persistence": [record.temperature_c.iloc[-1]] * 24, "yesterday": list(record.temperature_c[-24:])}
    if method in exact:
        assert list(forecast.temperature_c) == exact[method]
    named = re.findall(r"most similar first: (.*)\.", result.stderr)
    assert len(named) == (method == "analog")
    assert all(set(dates.split(", ")) <= set(record.time.str[:10]) for dates in named)


@pytest.mark.parametrize(("config", "epochs"), [(TEXTBOOK, 40), (BAYESIAN, 8)], ids=["textbook", "bayesian"])
def test_the_first_six_hours_are_well_ahead_of_climatology(cli, config, epochs):
    """On one year in place of two and with fewer epochs, to be quick. benchmarks/methods.py runs it in full."""
    cli(f"train {beijing(365)} --report out --set horizon=6h --set training.epochs={epochs} -c", config)
    errors = temperature_errors("out").mean()
    assert errors.weatherbp < 0.8 * errors.climatology


def test_crossval_scores_every_reference_on_the_networks_cases(cli):
    cli(f"crossval {beijing(40)} --folds 2 --report out --set horizon=6h --set training.epochs=3 -c", TEXTBOOK)
    counts = pd.read_csv("out/scores.csv").pivot(index=["fold", "variable", "lead_hours"], columns="method", values="n")
    assert set(counts) == {"weatherbp", *REFERENCES}
    assert counts.eq(counts.weatherbp, axis=0).all(axis=None)


def test_the_textbook_network_learns_a_daily_record(cli):
    cli("train --set step=1d --report out -c textbook", packaged("data/beijing.csv.gz"))
    errors = temperature_errors("out")
    assert list(errors.index) == [24 * day for day in range(1, 8)]
    assert errors.weatherbp[24] < 0.9 * errors.climatology[24]
    assert (errors.weatherbp < errors.persistence).all()


@pytest.mark.parametrize(
    ("setting", "rule"),
    [
        ("epochs=2", "epoch limit after 2 epochs"),
        ("stop_error=0.01", "error threshold"),
        ("stop_gradient=0.05", "gradient norm"),
        ("patience=1", "held-out error"),
    ],
)
def test_the_run_says_which_rule_stopped_it(cli, setting, rule):
    result = cli(f"train {beijing(20)} --set horizon=3h --set training.{setting} -c", TEXTBOOK)
    assert f"Training was stopped by the {rule}" in result.stdout


def test_the_run_says_that_a_step_has_a_straight_through_derivative(cli):
    words = f"train {beijing(20)} --set horizon=3h --set training.epochs=5 --set network.activation=step -c"
    assert "straight-through" in cli(words, TEXTBOOK).stdout


def test_an_oversized_network_on_a_short_record_overfits_unless_the_evidence_restrains_it(cli):
    words = f"train {beijing(21, 100)} --set horizon=6h --set training.epochs=200"
    logs = {}
    for on in ("false", "true"):
        result = cli(f"{words} --set training.evidence={on} -m {on}.npz --report {on} -c", BAYESIAN)
        (logs[on],) = json.loads(Path(on, "summary.json").read_text("utf-8"))["training"]
    free, restrained, found = logs["false"], logs["true"], logs["true"]["evidence"]
    assert free["training_error"][-1] < restrained["training_error"][-1]
    assert free["held_out_error"][-1] > 1.3 * restrained["held_out_error"][-1]
    assert temperature_errors("true").weatherbp.mean() < temperature_errors("false").weatherbp.mean()
    assert 1 < found["effective_weights"] < found["weights"] / 2
    assert f"α = {found['alpha']:.3g}, β = {found['beta']:.3g}" in result.stdout
    assert f"γ = {found['effective_weights']:,.0f} effective weights of {found['weights']:,}" in result.stdout


def test_the_evidence_refuses_the_default_network_and_names_a_size_that_fits(cli):
    result = cli(f"train {beijing(20)} --set training.evidence=true", code=78)
    assert "Set network.hidden to [" in result.stderr
    assert not Path("model.npz").exists()
