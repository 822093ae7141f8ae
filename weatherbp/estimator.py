"""The perceptron alone, for any table of numbers, with the interface of a scikit-learn regressor.

It needs neither scikit-learn nor pandas. Where a message has scikit-learn's wording, its estimator checks look for it.
"""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, fields
from math import ceil, sqrt
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from weatherbp.config import defaults, override
from weatherbp.errors import ConfigError, UsageError
from weatherbp.nn.activations import ACTIVATIONS
from weatherbp.nn.patterns import Patterns
from weatherbp.nn.regressor import STRETCHES, WATCHED_STRETCHES, fit_perceptron
from weatherbp.nn.scaling import Scaling
from weatherbp.nn.trainer import SMALL_BATCH
from weatherbp.settings import Activation, Architecture, Settings, Training

# These set what is left unset, from the number of rows n and the widest hidden layer. They were chosen on the Beijing
# record and on a few of scikit-learn's data sets. benchmarks/estimator.py also tests them on others.
BATCH_PER_ROOT = 2  # A batch has this many times √n rows. With fewer EPOCHS it is smaller, to make more updates.
EPOCHS = 20
LEAST_UPDATES = 150  # A small table gets more epochs, until it has this many updates.
DECAY_ROWS = 300  # AdamW's weight decay is this over n, up to 1, since more data needs less of a prior.
RATE_BY_ROOT_WIDTH = 0.3  # The rate is this over √width, since a neuron sums the changes of all its weights.
LARGEST_RATE = 0.05


class EstimatorError(UsageError, ValueError, TypeError):
    """A parameter or an array is wrong. scikit-learn's tools expect a `ValueError` or a `TypeError`."""


@dataclass(eq=False, repr=False)
class PerceptronRegressor:
    """A multilayer perceptron for one output or many, trained by backpropagation.

    The parameters are the settings of the same names under `network` and `training`. Where `rate`, `weight_decay`,
    `batch` or `epochs` is None, it follows from the size of the data and of the network.

    Inputs and targets are scaled here. A NaN input counts as its column's mean, and a NaN target is left out.

    After `fit` it has `network_`, `loss_curve_` (by epoch, on scaled targets), `n_iter_`, `stopped_by_`, `training_`
    (the settings that were used), `n_features_in_` and, if the columns had names, `feature_names_in_`.
    """

    hidden: int | Sequence[int] = (100,)
    _: KW_ONLY
    activation: Activation = "relu"
    output_activation: Activation = "identity"
    slope: float = 1.0
    init_range: float | None = None
    dropout: float = 0.0
    input_dropout: float = 0.0
    loss: Literal["squared", "huber", "absolute"] = "squared"
    optimiser: Literal["adamw", "sgd"] = "adamw"
    rate: float | None = None
    schedule: Literal["decay", "constant"] = "decay"
    momentum: float = 0.9
    weight_decay: float | None = None
    evidence: bool = False
    batch: int | None = None
    epochs: int | None = None
    stop_error: float | None = None
    stop_gradient: float | None = None
    patience: int | None = None
    random_state: int | np.random.Generator | np.random.RandomState | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new network on inputs (row, input) and targets (row,) or (row, output)."""
        inputs = _inputs(X)
        targets = _targets(y, len(inputs))
        columns = targets.reshape(len(targets), -1)
        try:
            settings = self._settings(len(inputs))
            span = ACTIVATIONS[settings.network.output_activation].span
            input_scaling = _standard(inputs, constant_size=np.inf)
            output_scaling = Scaling.to_span(columns, span) if span else _standard(columns, constant_size=1)
            patterns = Patterns(
                input_scaling.apply(inputs).astype(np.float32, order="C"),
                output_scaling.apply(columns).astype(np.float32, order="C"),
                (~np.isnan(columns)).astype(np.float32, order="C"),
            )
            fitted, held_out = _set_aside(patterns) if self.patience else (patterns, None)
            rng = np.random.default_rng(self.random_state)
            network, log = fit_perceptron(fitted, held_out, settings.network, settings.training, rng)
        except ConfigError as error:
            raise EstimatorError(_without_groups(str(error))) from None
        if log.trouble:
            warnings.warn(_without_groups(log.trouble), stacklevel=2)

        self._input_scaling = input_scaling
        self._output_scaling = output_scaling
        self._output_shape = targets.shape[1:]
        self.network_ = network
        self.training_ = settings.training
        self.loss_curve_ = log.training_error[1:]
        self.n_iter_ = len(self.loss_curve_)
        self.stopped_by_ = log.stopped_by
        self.n_features_in_ = inputs.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, object)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The outputs for each row, in the shape and the units of the targets that were fitted."""
        self._require_fitted()
        names = _column_names(X)
        fitted_names = list(getattr(self, "feature_names_in_", []))
        if names and fitted_names and names != fitted_names:
            raise EstimatorError(
                "The columns of X are not those that were passed to fit, in the same order; "
                "give X[estimator.feature_names_in_]."
            )
        inputs = _inputs(X)
        if inputs.shape[1] != self.n_features_in_:
            raise EstimatorError(
                f"X has {inputs.shape[1]} features, but {type(self).__name__} is expecting {self.n_features_in_} "
                "features as input."
            )
        outputs = self._output_scaling.undo(self.network_.predict(self._input_scaling.apply(inputs)))
        return outputs.reshape(len(inputs), *self._output_shape)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R² over the targets that are not NaN, averaged over the outputs. On held-out rows it is Q².

        As in scikit-learn, an output whose targets are all alike scores 1 if it is exact, and otherwise 0.
        """
        outputs = self.predict(X)
        targets = _targets(y, len(outputs)).reshape(len(outputs), -1)
        if targets.size != outputs.size:
            raise EstimatorError(f"y has {targets.shape[1]} outputs, and {outputs[0].size} were fitted.")
        errors = np.nanmean((outputs.reshape(targets.shape) - targets) ** 2, axis=0)
        variances = np.nanvar(targets, axis=0)
        return float(1 - np.divide(errors, variances, out=np.sign(errors), where=variances > 0).mean())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. None of them is an estimator, so `deep` changes nothing."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        """Change some parameters. Their values are checked by `fit`."""
        known = self.get_params()
        if unknown := sorted(parameters.keys() - known.keys()):
            raise EstimatorError(f"There is no parameter {unknown[0]!r}. The parameters are {', '.join(known)}.")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        usual = {field.name: repr(field.default) for field in fields(self)}
        changed = [f"{name}={value!r}" for name, value in self.get_params().items() if repr(value) != usual[name]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        """What kind of estimator this is. Only scikit-learn calls it."""
        from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True, multi_output=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=True),
        )

    def _settings(self, rows: int) -> Settings:
        """The parameters as checked settings, with those that are None set for so many rows."""
        groups = {"network": Architecture.__struct_fields__, "training": Training.__struct_fields__}
        given = {
            group: {name: value for name, value in self.get_params().items() if name in names and value is not None}
            for group, names in groups.items()
        }
        settings = override(defaults(), given)
        share_of_epochs = min(settings.training.epochs / EPOCHS, 1) if self.epochs else 1
        usual_batch = max(round(BATCH_PER_ROOT * sqrt(rows * share_of_epochs)), SMALL_BATCH)
        batch = settings.training.batch if self.batch else usual_batch
        automatic = {
            "batch": batch,
            "epochs": max(EPOCHS, ceil(LEAST_UPDATES / ceil(rows / batch))),
            "rate": min(RATE_BY_ROOT_WIDTH / sqrt(max(settings.network.hidden, default=1)), LARGEST_RATE),
            "weight_decay": min(DECAY_ROWS / rows, 1) if self.optimiser == "adamw" else 0,
        }
        return override(settings, {"training": automatic | given["training"]})

    def _require_fitted(self) -> None:
        if hasattr(self, "network_"):
            return
        message = f"This {type(self).__name__} is not fitted yet; call fit first."
        with suppress(ImportError):  # Code that is written for scikit-learn catches its own class.
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(message)
        raise EstimatorError(message)


def _numbers(values: Any, name: str) -> np.ndarray:
    """An array of float64 that has no infinity. A DataFrame's missing values of any type become NaN."""
    if hasattr(values, "toarray"):
        raise EstimatorError(f"{name} is sparse; give {name}.toarray().")
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise EstimatorError(f"Complex data not supported; give {name} as real numbers.")
    if array.dtype == object and hasattr(values, "isna"):
        array = np.where(values.isna(), np.nan, array)
    try:
        array = array.astype(np.float64, copy=False)
    except (ValueError, TypeError) as error:
        raise EstimatorError(f"{name} must hold numbers alone: {error}. Encode or drop its other columns.") from None
    if np.isinf(array).any():
        raise EstimatorError(f"{name} contains infinity; put NaN where a value is missing.")
    return array


def _inputs(X: ArrayLike) -> np.ndarray:
    inputs = _numbers(X, "X")
    if inputs.ndim != 2:
        raise EstimatorError(f"X has the shape {inputs.shape}. Reshape your data to (rows, inputs).")
    for count, name in zip(inputs.shape, ("sample", "feature"), strict=True):
        if not count:
            raise EstimatorError(f"X has 0 {name}(s) (shape={inputs.shape}) while a minimum of 1 is required.")
    return inputs


def _targets(y: ArrayLike | None, rows: int) -> np.ndarray:
    if y is None:
        raise EstimatorError("The perceptron requires y to be passed, but the target y is None.")
    targets = _numbers(y, "y")
    if targets.ndim not in (1, 2) or len(targets) != rows or not targets.size:
        raise EstimatorError(f"y has the shape {targets.shape}; give it as ({rows},) or ({rows}, outputs), to match X.")
    if np.isnan(targets).all(axis=0).any():
        raise EstimatorError("An output of y is NaN in every row; drop it.")
    return targets


def _column_names(X: ArrayLike) -> list[str]:
    """A DataFrame's headers, if all of them are text."""
    names = list(getattr(X, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _standard(values: np.ndarray, constant_size: float) -> Scaling:
    """To mean 0 and deviation 1, ignoring NaN.

    `Scaling.standard` samples the rows and works in float32. That suits weather, but any other table may have a column
    that is rarely set, very small, or far from zero.
    """
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    missing = np.isnan(values)
    count = np.maximum(len(values) - missing.sum(axis=0), 1)
    centre = np.where(missing, 0, values).sum(axis=0) / count
    departures = np.where(missing, 0, values - centre)
    size = np.sqrt(np.einsum("rc,rc->c", departures, departures) / count)
    return Scaling(centre, np.where(varies, size, constant_size))


def _set_aside(patterns: Patterns) -> tuple[Patterns, Patterns]:
    """The patterns to fit and those that early stopping watches. Whole stretches keep a series' neighbours together."""
    if len(patterns) < STRETCHES:
        raise EstimatorError(f"patience needs {STRETCHES} rows or more, to hold some out; leave it unset.")
    watched = np.isin(np.arange(len(patterns)) * STRETCHES // len(patterns), WATCHED_STRETCHES)
    return patterns[np.flatnonzero(~watched)], patterns[np.flatnonzero(watched)]


def _without_groups(message: str) -> str:
    """A message with `training.rate` and its like named as the estimator's parameters are."""
    return re.sub(r"\b(network|training)\.(?=[a-z])", "", message)
