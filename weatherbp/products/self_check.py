"""A model's check of its own recent hindcasts, which tells another station's data, a move or a reset sensor.

Wild weather raises any model's errors. Data that is not its own raises only those of a model that knows the station.
docs/builtin.md gives the rates of detection and of false alarms from which the thresholds were chosen.
"""

from typing import NamedTuple

import numpy as np

from weatherbp.config import BUILTIN
from weatherbp.features.calendar import harmonics, standard_seconds
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.pipeline import SELF_CHECK_DAYS
from weatherbp.products.checks import source
from weatherbp.products.windows import observed
from weatherbp.stations import Record
from weatherbp.variables import VARIABLES


class Rule(NamedTuple):
    """A model fails where, over so many days, a variable exceeds all three multiples.

    - `distance` is the mean distance from the model's climatology, over its MAE at the last lead. It is cheap to work
      out, and hindcasts are made only where it is exceeded.
    - `over_expected` and `over_reference` are the hindcasts' MAE over that of training, and over the reference's.
    """

    days: int
    distance: float
    over_expected: float
    over_reference: float


# Four weeks even out the weather and show a small misfit. One week shows a large one sooner.
RULES = (Rule(SELF_CHECK_DAYS, 2.0, 1.0, 1.2), Rule(7, 3.0, 1.5, 1.5))
OVER_EXPECTED_TO_REFUSE = 3.5  # A false alarm costs more where the built-in model cannot take over.
MOST_LEADS = 72  # The built-in model goes no further.
LEAST_SHARE = 1 / 3  # of a window's errors must be known for a verdict
# It also takes so many errors, which is that share of a week of default daily forecasts. With a shorter horizon, a
# single front could decide.
LEAST_ERRORS = 16


def failures(model: Model, record: Record, rows: np.ndarray) -> tuple[np.ndarray, str]:
    """Whether the model fails at each of `rows`, judged from nothing later, and a sentence on one failure."""
    failed = np.zeros(len(rows), bool)
    finding = ""
    forecaster = model.forecaster
    if forecaster.climatology is None or "mae" not in model.skill or not forecaster.method.capabilities.learns_cases:
        return failed, finding
    spec = forecaster.spec
    windows = [rule.days * spec.period for rule in RULES]
    first = max(rows[0] + 1 - max(windows), 0)
    recent = np.reshape(
        [observed(record, column)[first:] for column in spec.variables], (-1, len(record.table) - first)
    )
    normals = harmonics(standard_seconds(record.table.index[first:], spec), spec) @ forecaster.climatology.weights
    last_mae = model.skill["mae"][-1, : len(spec.variables)]
    distances = np.abs(recent.T - normals) / np.where(last_mae > 0, last_mae, np.nan)  # A constant has no error.
    suspects = []
    wanted = np.zeros(len(record.table), bool)  # the rows from which a hindcast would reach a suspect window
    for rule, window in zip(RULES, windows, strict=True):
        suspects.append(_sums(distances - rule.distance, rows - first, window) > 0)
        for row in rows[suspects[-1].any(axis=1)]:
            wanted[max(row - window - spec.horizon, 0) : row] = True
    if not wanted.any():
        return failed, finding

    errors = _errors(model, record, wanted)
    for rule, window, suspect in zip(RULES, windows, suspects, strict=True):
        own, reference, expected, count = (_sums(part, rows, window) for part in errors)
        over_expected = rule.over_expected if builtin_serves(record) else OVER_EXPECTED_TO_REFUSE
        fails = suspect & (count >= max(LEAST_SHARE * rule.days * min(spec.horizon, MOST_LEADS), LEAST_ERRORS))
        fails &= (own > over_expected * expected) & (own > rule.over_reference * reference)
        failed |= fails.any(axis=1)
        if fails.any():
            case, variable = np.argwhere(fails)[0]
            finding = (
                f"In the {rule.days} days up to {record.table.index[rows[case]].isoformat()}, the model's errors for "
                f"the {VARIABLES[spec.variables[variable]].label} of {source(record)} were "
                f"{own[case, variable] / reference[case, variable]:.1f} times those of an untrained forecast."
            )
    return failed, finding


def builtin_serves(record: Record) -> bool:
    """Whether the built-in model has the record's step."""
    return load_model(BUILTIN).at_step(record.origin.step_seconds) is not None


def _errors(model: Model, record: Record, wanted: np.ndarray) -> np.ndarray:
    """Totals (kind, valid row, variable) over one hindcast a day from the `wanted` rows.

    The kinds are the model's absolute errors, the reference's, the model's MAE in training, and the count.
    """
    spec = model.forecaster.spec
    readings = record.table.reindex(columns=spec.variables).to_numpy()
    totals = np.zeros((4, *readings.shape))
    starts = _daily_rows(record, spec.period)
    starts = starts[wanted[starts]]
    # Spells that are far apart are forecast apart, so that no features are made for the months between them.
    for spell in np.split(starts, np.flatnonzero(np.diff(starts) > 2 * spec.memory) + 1):
        if len(spell):
            _add_errors(totals, model, record, readings, spell)
    return totals


def _add_errors(totals: np.ndarray, model: Model, record: Record, readings: np.ndarray, starts: np.ndarray) -> None:
    forecaster = model.forecaster
    leads = forecaster.spec.leads[:MOST_LEADS]
    own = forecaster.forecast(forecaster.cases(record.table, starts)).median[:, : len(leads)]
    reference = _reference(forecaster, record, starts, leads)
    valid = starts[:, None] + leads
    past = valid < len(readings)
    own_error = np.abs(own[past] - readings[valid[past]])
    reference_error = np.abs(reference[past] - readings[valid[past]])
    expected = np.broadcast_to(model.skill["mae"][: len(leads), : own.shape[2]], own.shape)[past]
    known = ~np.isnan(own_error + reference_error + expected)
    for total, values in zip(totals, (own_error, reference_error, expected, 1), strict=True):
        np.add.at(total, valid[past], np.where(known, values, 0))


def _daily_rows(record: Record, period: int) -> np.ndarray:
    """Each day's first row with a reading. Days are counted from 1970, so it does not matter where the file starts."""
    rows = np.flatnonzero(record.reported)
    start = record.table.index[0].value // record.step.value
    return rows[np.unique((start + rows) // period, return_index=True)[1]]


def _reference(forecaster: Forecaster, record: Record, rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """Medians (row, lead, variable) that owe nothing to the station of training.

    They are the built-in model's, and NaN for a variable that it lacks. A model that was not blended with it may
    be the weaker of the two on any data, as a textbook's network is, so that one is judged against the baseline.
    """
    spec = forecaster.spec
    builtin = load_model(BUILTIN).at_step(record.origin.step_seconds) if forecaster.pretrained else None
    if builtin is None:
        cases = forecaster.cases(record.table, rows)
        return cases.history.baseline(cases.rows, leads)
    forecast = builtin.forecast(builtin.cases(record.table, rows))
    medians = np.full((len(rows), len(leads), len(spec.variables)), np.nan)
    for index, column in enumerate(spec.variables):
        if column in forecast.variables:
            reach = min(len(leads), builtin.spec.horizon)
            medians[:, :reach, index] = forecast.median[:, :reach, forecast.variables.index(column)]
    return medians


def _sums(values: np.ndarray, rows: np.ndarray, window: int) -> np.ndarray:
    """The sum of each column over the `window` rows that end at each of `rows`. NaN counts as 0."""
    running = np.vstack([np.zeros(values.shape[1]), np.nancumsum(values, axis=0)])
    return running[rows + 1] - running[np.maximum(rows + 1 - window, 0)]
