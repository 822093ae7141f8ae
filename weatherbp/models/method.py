"""The one small interface that the network and the reference forecasts share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from weatherbp.features.cases import Cases
from weatherbp.settings import Settings


class Method(Protocol):
    """A fitted way to forecast. It is a tagged Struct of arrays, so that a model file can hold it."""

    def predict(self, cases: Cases, leads: np.ndarray) -> np.ndarray:
        """(case, lead, variable), from nothing later than each case's row."""


@dataclass(frozen=True)
class Split:
    """Positions in a set of cases: those to fit on, and those that will be scored."""

    fitted: np.ndarray
    held_out: np.ndarray
    seed: tuple[int, ...] = (0,)
    tick: Callable[[], None] | None = None  # to call after each epoch


# Does the work that all splits of some cases share, and gives the function that fits one split.
Fitter = Callable[[Cases, Settings], Callable[[Split], Method]]
