"""Permutation importance: how much the first day's error rises when a group of inputs says nothing of the case."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from weatherbp.features.cases import Cases
from weatherbp.features.spec import interpolate
from weatherbp.models.forecast import bounded
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods.departures import DepartureMethod
from weatherbp.models.rain import at_leads, observed_amounts
from weatherbp.variables import RAIN, VARIABLES, WIND_DIRECTION, WIND_SPEED

SHIFT_DAYS = 28  # Weather so far apart is nearly unrelated, and yet of much the same season.


def permutation_errors(forecaster: Forecaster, cases: Cases, rng: np.random.Generator) -> pd.DataFrame | None:
    """By group of inputs and variable, the summed loss with the group `shuffled`, and with all `intact`.

    The loss is the absolute error, or for rain the squared error. Only the first day counts, since inputs say little
    about later leads, which would dilute the differences. A method with no such inputs gives None.
    """
    spec = cases.spec
    variables = [*spec.variables, *([RAIN] if forecaster.rain else [])]
    if not (variables and issubclass(forecaster.method, DepartureMethod)):
        return None
    if forecaster.pretrained:
        cases = forecaster.pretrained.annotate(cases)
    if forecaster.method.capabilities.corrects_baseline:
        names, forecasts = _shuffled(forecaster, cases, rng)
    else:
        names, forecasts = _shifted(forecaster, cases)
    observed = _with_rain(cases.outcomes(spec.leads), observed_amounts(cases) if forecaster.rain else None)
    errors = np.abs(forecasts - observed)[:, :, : spec.period]
    errors[..., len(spec.variables) :] **= 2
    intact, *shuffled = np.nansum(errors, axis=(1, 2), dtype=float)
    columns = {"shuffled": np.concatenate(shuffled), "intact": np.tile(intact, len(names))}
    return pd.DataFrame(columns, pd.MultiIndex.from_product([names, variables]))


def importance(by_fold: list[pd.DataFrame]) -> dict[str, dict[str, float]]:
    """By variable and then by group, largest first, the share by which the MAE rose, or for rain the RMSE."""
    sums = pd.concat(by_fold).groupby(level=[0, 1]).sum()
    ratios = sums.shuffled / sums.intact
    ratios = ratios.mask(ratios.index.get_level_values(1) == RAIN, np.sqrt(ratios))
    found: dict[str, dict[str, float]] = {}
    for (group, variable), ratio in ratios.dropna().sort_values(ascending=False).items():
        found.setdefault(variable, {})[group] = float(ratio - 1)
    return found


def _shuffled(forecaster: Forecaster, cases: Cases, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """The groups, and forecasts (1 + group, case, lead, variable): as they are, and then with each group shuffled."""
    permuted = cases.inputs[rng.permutation(len(cases))]
    names = list(dict.fromkeys(cases.groups))
    inputs = [cases.inputs, *(np.where(np.array(cases.groups) == name, permuted, cases.inputs) for name in names)]
    # One call for them all is far quicker than many.
    repeated = replace(cases[np.tile(np.arange(len(cases)), len(inputs))], inputs=np.concatenate(inputs))
    forecasts = _with_rain(bounded(forecaster.median(repeated), cases.spec.variables), _amounts(forecaster, repeated))
    return names, forecasts.reshape(len(inputs), len(cases), *forecasts.shape[1:])


def _shifted(forecaster: Forecaster, cases: Cases) -> tuple[list[str], np.ndarray]:
    """As `_shuffled`, for the methods that read the record itself. The baseline keeps the true readings."""
    spec = cases.spec
    median = forecaster.median(cases)
    departures = _departures(forecaster, cases)
    names = []
    forecasts = [_with_rain(bounded(median.copy(), spec.variables), _amounts(forecaster, cases))]
    for name, other in _shifted_cases(cases):
        changed = median + _departures(forecaster, other) - departures
        names.append(name)
        forecasts.append(_with_rain(bounded(changed, spec.variables), _amounts(forecaster, other)))
    return names, np.array(forecasts)


def _shifted_cases(cases: Cases) -> Iterator[tuple[str, Cases]]:
    """Each group's name, and the cases with its readings moved in time. Shuffling would break up their sequences."""
    spec = cases.spec
    table = cases.history.table.set_axis(cases.history.times)
    shift = min(SHIFT_DAYS, len(table) // spec.period // 2) * spec.period
    groups: dict[str, list[str]] = {}
    for column in dict.fromkeys([*spec.series, *spec.covariates]):
        name = "wind" if column in (WIND_SPEED, WIND_DIRECTION) else VARIABLES[column].label
        groups.setdefault(name, []).append(column)
    for name, columns in groups.items():
        moved = {column: np.roll(table[column].to_numpy(), shift) for column in columns}
        yield name, Cases.at(table.assign(**moved), cases.rows, spec)


def _departures(forecaster: Forecaster, cases: Cases) -> np.ndarray | float:
    """The members' mean departure (case, lead, variable) from the baseline."""
    spec = cases.spec
    if not spec.variables:
        return 0.0
    own = [member.departures(cases) for member in forecaster.members if isinstance(member, DepartureMethod)]
    return interpolate(np.mean(own, axis=0), spec.knots, spec.leads)


def _amounts(forecaster: Forecaster, cases: Cases) -> np.ndarray | None:
    expected = forecaster.expected_rain(cases)
    return None if expected is None else at_leads(expected, cases.spec).rain_amount


def _with_rain(values: np.ndarray, amounts: np.ndarray | None) -> np.ndarray:
    """Values (case, lead, variable), with any amounts (case, lead) as a last variable."""
    return values if amounts is None else np.dstack([values, amounts])
