"""The reference forecasts that a pairs sets beside weatherbp's."""

from collections.abc import Iterable

import numpy as np

from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.forecaster import bounded
from weatherbp.models.method import Split
from weatherbp.models.methods import FITTERS
from weatherbp.settings import Settings
from weatherbp.verification.evaluation import BASELINES

LEARNT = ("linear", "analog")  # from whole cases, so that they may never see the period that is scored


def applicable(spec: FeatureSpec) -> list[str]:
    """Without a daily cycle, `yesterday` is persistence under another name."""
    names = dict.fromkeys([*BASELINES, *FITTERS])
    return [name for name in names if name != "network" and (name != "yesterday" or spec.period > 1)]


def forecasts(names: Iterable[str], fitted: Cases, scored: Cases, settings: Settings) -> dict[str, np.ndarray]:
    """Each method's medians (case, lead, variable) for the `scored` cases, having learnt from `fitted` alone."""
    everything, spec = Split(np.arange(len(fitted)), np.arange(0), (settings.seed,)), scored.spec
    return {
        name: bounded(FITTERS[name](fitted, settings)(everything).predict(scored, spec.leads), spec.variables)
        for name in names
    }
