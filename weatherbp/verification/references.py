"""The reference forecasts that are scored beside weatherbp's."""

from collections.abc import Iterable

import numpy as np

from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.forecast import bounded
from weatherbp.models.methods import METHODS, Split, method_named
from weatherbp.settings import Settings
from weatherbp.verification.evaluation import BASELINES


def applicable(spec: FeatureSpec, *, sees_scored_period: bool = False) -> list[str]:
    """The names of the references that suit `spec`, baselines first.

    Where the data to fit on includes the period that is scored, those that could learn it by heart are left out.
    """
    names = []
    for name in dict.fromkeys([*BASELINES, *METHODS]):
        can = method_named(name).capabilities
        unsuited = (can.needs_daily_cycle and spec.period == 1) or (can.learns_cases and sees_scored_period)
        if can.reference and not unsuited:
            names.append(name)
    return names


def forecasts(names: Iterable[str], fitted: Cases, scored: Cases, settings: Settings) -> dict[str, np.ndarray]:
    """Each method's medians (case, lead, variable) for the `scored` cases, having learnt from `fitted` alone."""
    spec = scored.spec
    everything = Split(np.arange(len(fitted)), np.arange(0), (settings.seed,))
    medians = {}
    for name in names:
        method = method_named(name).fitter(fitted, settings)(everything)
        medians[name] = bounded(method.predict(scored, spec.leads), spec.variables)
    return medians
