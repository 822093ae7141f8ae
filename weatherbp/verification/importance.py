"""Which groups of inputs matter: how much worse forecasts get when a group is shuffled among the cases."""

from dataclasses import replace

import numpy as np
import pandas as pd

from weatherbp.features.cases import Cases
from weatherbp.models.forecaster import Forecaster, bounded


def shuffled_errors(forecaster: Forecaster, cases: Cases, rng: np.random.Generator) -> pd.DataFrame:
    """By group and variable, the summed absolute error with its inputs `shuffled`, and with all of them `intact`.

    Only the first day counts. Inputs say little about later leads, which would dilute the differences.
    """
    leads = cases.spec.leads[: cases.spec.period]
    observed, groups = cases.outcomes(leads), np.array(cases.groups)
    others = cases.inputs[rng.permutation(len(cases))]

    def error(inputs: np.ndarray) -> np.ndarray:
        median = bounded(forecaster.median(replace(cases, inputs=inputs))[:, : len(leads)], cases.spec.variables)
        return np.nansum(np.abs(median - observed), axis=(0, 1), dtype=float)

    names = list(dict.fromkeys(cases.groups))
    shuffled = [error(np.where(groups == name, others, cases.inputs)) for name in names]
    columns = {"shuffled": np.concatenate(shuffled), "intact": np.tile(error(cases.inputs), len(names))}
    return pd.DataFrame(columns, pd.MultiIndex.from_product([names, cases.spec.variables]))


def rises(folds: list[pd.DataFrame]) -> dict[str, dict[str, float]]:
    """By variable and then by group, largest first: the share by which the MAE rose, over all folds."""
    sums = pd.concat(folds).groupby(level=[0, 1]).sum()
    found: dict[str, dict[str, float]] = {}
    for (group, variable), rise in (sums.shuffled / sums.intact - 1).dropna().sort_values(ascending=False).items():
        found.setdefault(variable, {})[group] = float(rise)
    return found
