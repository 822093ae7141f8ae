"""Which of a station's optional sensors, such as solar radiation, to use as inputs for the primary variables."""

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.methods.network import ridge_penalties, skip_inputs
from weatherbp.nn.ridge import ridge
from weatherbp.nn.scaling import Scaling
from weatherbp.splits import assign_folds, purge, subsample
from weatherbp.variables import VARIABLES

CASES = 6000  # These are enough for a linear fit, and take a small part of training's time.
FOLDS = 4
BLOCKS = 16
LEAST_GAIN = 0.001  # An input of pure noise changes the held-out error by about this share, either way.


def with_helpful_inputs(table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> FeatureSpec:
    """`spec` without the optional covariates that do not lower a ridge regression's held-out error on the first day."""
    optional = [column for column in spec.covariates if VARIABLES[column].use == "optional"]
    if not optional or not spec.primary:
        return spec
    cases = Cases.at(table, subsample(rows, CASES), spec)
    first_day = spec.knots <= spec.period
    knots = spec.knots[first_day]
    targets = (cases.outcomes(knots) - cases.baseline(knots))[..., : spec.primary]
    inputs = cases.inputs[:, : cases.primary_inputs]
    groups = np.array(cases.groups[: cases.primary_inputs])
    inputs = Scaling.standard(inputs).apply(inputs)
    calendar = skip_inputs(cases)
    folds = assign_folds(len(cases), FOLDS, BLOCKS)

    def held_out_error(left_out: list[str]) -> np.ndarray:
        """The sum of absolute errors for each variable."""
        design = np.hstack([inputs[:, ~np.isin(groups, [VARIABLES[column].label for column in left_out])], calendar])
        error = np.zeros(spec.primary)
        for fold in range(FOLDS):
            held_out = folds == fold
            fitted = purge(cases.rows, held_out, spec.period, keep_half=True)
            coefficients = ridge(design[fitted], targets[fitted], ridge_penalties(spec)[first_day])
            error += np.nansum(np.abs(np.tensordot(design[held_out], coefficients, 1) - targets[held_out]), (0, 1))
        return np.maximum(error, 1e-9)

    without_any = held_out_error(optional)
    useless = set()
    for column in optional:
        with_it = held_out_error([other for other in optional if other != column])
        if np.mean(with_it / without_any) > 1 - LEAST_GAIN:
            useless.add(column)
    covariates = {column: transform for column, transform in spec.covariates.items() if column not in useless}
    return structs.replace(spec, covariates=covariates)
