import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import weatherbp
from weatherbp import PerceptronRegressor

X = np.random.default_rng(0).uniform(-1, 1, (400, 3))
Y = X[:, 0] * X[:, 1]  # No linear fit explains any of this.


@pytest.mark.filterwarnings("ignore:Estimator PerceptronRegressor does not inherit", "ignore:Skipping check")
def test_it_passes_the_checks_of_scikit_learn():
    results = check_estimator(PerceptronRegressor())
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_search_over_a_pipeline_finds_that_a_product_needs_a_bend():
    grid = {"perceptronregressor__activation": ["identity", "relu"], "perceptronregressor__hidden": np.array([32])}
    search = GridSearchCV(make_pipeline(StandardScaler(), PerceptronRegressor()), grid, cv=TimeSeriesSplit(2)).fit(X, Y)
    assert search.best_params_["perceptronregressor__activation"] == "relu" and search.best_score_ > 0.9
    assert cross_val_score(search.best_estimator_, X, Y, cv=2).min() > 0.9


def test_frames_keep_their_columns_through_a_pickle():
    inputs = pd.DataFrame(X, columns=["a", "b", "c"])
    targets = pd.DataFrame({"product": Y, "sum": 1000 + 50 * X.sum(1), "constant": 7.0})
    fitted = pickle.loads(pickle.dumps(PerceptronRegressor().fit(inputs, targets)))
    outputs = fitted.predict(inputs)
    assert r2_score(targets, outputs, multioutput="raw_values")[:2].min() > 0.95
    np.testing.assert_allclose(outputs[:, 2], 7, atol=0.01)
    assert fitted.score(inputs, targets) == pytest.approx(r2_score(targets, outputs))
    with pytest.raises(ValueError, match="same order"):
        fitted.predict(inputs[["b", "a", "c"]])


def test_a_missing_input_is_the_mean_and_a_missing_target_is_left_out():
    inputs = pd.DataFrame(X).astype("Float64")
    inputs.iloc[::7, 2] = pd.NA
    fitted = PerceptronRegressor().fit(inputs, np.where(np.arange(400) % 2, Y, np.nan))
    assert fitted.score(X, Y) > 0.9
    np.testing.assert_allclose(fitted.predict([[0.5, 0.5, np.nan]]), fitted.predict([[0.5, 0.5, inputs[2].mean()]]))


@given(st.integers(-12, 12), st.integers(0, 9))
def test_units_and_offsets_do_not_matter(size, offset):
    inputs = (X + 10.0**offset) * 10.0**size
    targets = (Y + 10.0**offset) * 10.0**-size
    assert PerceptronRegressor(32).fit(inputs, targets).score(inputs, targets) > 0.9


def test_the_textbook_network_and_the_stopping_rules_are_at_hand():
    textbook = PerceptronRegressor(
        8, activation="sigmoid", output_activation="sigmoid", optimiser="sgd", rate=0.9, init_range=1, stop_error=0.001
    )
    assert textbook.fit(X, X[:, 0]).stopped_by_ == "error threshold" and textbook.score(X, X[:, 0]) > 0.9
    on_noise = PerceptronRegressor(patience=2, epochs=500).fit(X[:, :2], X[:, 2])
    assert on_noise.stopped_by_ == "held-out error" and on_noise.n_iter_ < 500


@pytest.mark.parametrize(
    ("parameters", "advice"),
    [
        ({"activation": "logistic"}, "setting activation cannot be 'logistic'"),
        ({"hidden": [0]}, r"hidden\[0\] cannot be"),
        ({"batch": 0}, "batch cannot be"),
        ({"optimiser": "sgd", "rate": 1000}, "too high a rate"),
        ({"hidden_layer_sizes": 3}, "no parameter 'hidden_layer_sizes'"),
    ],
)
def test_a_wrong_parameter_is_named(parameters, advice):
    with pytest.raises(weatherbp.WeatherbpError, match=advice):
        PerceptronRegressor().set_params(**parameters).fit(X, Y)


def test_a_column_of_times_is_refused():
    with pytest.raises(weatherbp.WeatherbpError, match="numbers alone"):
        PerceptronRegressor().fit(pd.DataFrame({"time": pd.date_range("2020", periods=400), "a": Y}), Y)


def test_its_repr_shows_what_was_changed():
    assert repr(PerceptronRegressor([8], rate=0.1).fit(X, Y)) == "PerceptronRegressor(hidden=[8], rate=0.1)"


def test_it_needs_neither_scikit_learn_nor_pandas():
    code = (
        "import sys; sys.modules.update(sklearn=None, pandas=None); import weatherbp; "
        "weatherbp.PerceptronRegressor().fit([[0], [1]], [0, 1]).score([[0], [1]], [0, 1])"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
