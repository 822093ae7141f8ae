"""The reference forecasts that are scored beside weatherbp's."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.features.calendar import harmonics, standard_seconds
from weatherbp.features.cases import Cases
from weatherbp.features.history import forward_filled, values_at
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.forecast import bounded
from weatherbp.models.methods import METHODS, Method, Split, method_named
from weatherbp.models.methods.references import CLIMATOLOGY_PENALTY
from weatherbp.models.rain import wet_steps
from weatherbp.nn.ridge import ridge
from weatherbp.settings import Settings
from weatherbp.variables import RAIN, WIND_DIRECTION, bearing
from weatherbp.verification.pairs import BASELINES, References, readings, select

# Rain and direction are noisy, so a climatology with all the harmonics would fit chance and be too easy to beat.
# Two annual harmonics allow for two wet seasons, and one daily harmonic for afternoon showers or a sea breeze.
MOST_ANNUAL_HARMONICS = 2
MOST_DAILY_HARMONICS = 1


def applicable(spec: FeatureSpec, *, sees_scored_period: bool = False) -> list[str]:
    """The names of the references that suit `spec`, baselines first.

    Where the data to fit on includes the period that is scored, those that could learn it by heart are left out.
    """
    names = []
    for name in dict.fromkeys([*BASELINES, *METHODS]):
        can = method_named(name).capabilities
        unsuited = (can.needs_daily_cycle and spec.period == 1) or (can.learns_cases and sees_scored_period)
        if name in BASELINES or (can.reference and spec.variables and not unsuited):
            names.append(name)
    return names


def fit(name: str, cases: Cases, settings: Settings) -> Method:
    """A reference that has learnt from all the cases, with none held out."""
    everything = Split(np.arange(len(cases)), np.arange(0), (settings.seed,))
    return method_named(name).fitter(cases, settings)(everything)


def medians(names: Iterable[str], fitted: Cases, scored: Cases, settings: Settings) -> dict[str, np.ndarray]:
    """Each method's medians (case, lead, variable) for the `scored` cases, having learnt from `fitted` alone."""
    spec = scored.spec
    return {name: bounded(fit(name, fitted, settings).predict(scored, spec.leads), spec.variables) for name in names}


def of_all_targets(
    medians: dict[str, np.ndarray],
    table: pd.DataFrame,
    spec: FeatureSpec,
    rows: np.ndarray,
    splits: Iterable[tuple[np.ndarray, np.ndarray | slice]],
    wet_from: float,
) -> References:
    """The `medians` for forecasts issued at `rows`, with the baselines of rain and direction beside them.

    Each split has the positions in `table` that a climatology is fitted on, and the cases that it then forecasts.
    Where a reference has nothing to go on, as after a sensor's long silence, it falls back on climatology.
    """
    cubes = {}
    for name, values in medians.items():
        cubes[name] = select(np.where(np.isnan(values), medians["climatology"], values), spec.variables, spec.targets)
    if not spec.other_targets:
        return References(spec.targets, cubes, {})

    degrees, rain = readings(table, [WIND_DIRECTION, RAIN]).T
    angle = np.deg2rad(degrees)
    series = np.column_stack([np.sin(angle), np.cos(angle), rain, wet_steps(rain, wet_from)])
    smooth = structs.replace(
        spec,
        annual_harmonics=min(spec.annual_harmonics, MOST_ANNUAL_HARMONICS),
        daily_harmonics=min(spec.daily_harmonics, MOST_DAILY_HARMONICS),
    )
    terms = harmonics(standard_seconds(table.index, spec), smooth)
    usual = np.empty((len(rows), spec.horizon, series.shape[1]), np.float32)
    for fitted, cases in splits:
        weights = ridge(terms[fitted], series[fitted, None], np.array([CLIMATOLOGY_PENALTY]))[:, 0]
        usual[cases] = values_at(terms @ weights, rows[cases], spec.leads)
    latest = forward_filled(series, spec.memory // 2)[rows, None]

    wet_chances = {}
    for name, values in (("climatology", usual), ("persistence", np.where(np.isnan(latest), usual, latest))):
        sine, cosine, amount, chance = np.moveaxis(values, 2, 0)
        if WIND_DIRECTION in spec.targets:
            cubes[name][..., spec.targets.index(WIND_DIRECTION)] = bearing(sine, cosine)
        if RAIN in spec.targets:
            cubes[name][..., spec.targets.index(RAIN)] = np.maximum(amount, 0)
            wet_chances[name] = chance.clip(0, 1)
    return References(spec.targets, cubes, wet_chances)
