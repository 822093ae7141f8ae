"""What a model keeps of the two corrections. Every forecast imports this, so it holds nothing but their data."""

import numpy as np
from msgspec import Struct

from weatherbp.guidance.runs import GuidanceOrigin
from weatherbp.nn.regressor import Regressor, Scaling
from weatherbp.stations import Origin


class Link(Struct, frozen=True):
    """What a model knows of one neighbour. `marks` is (2, n): some of its times in seconds, and its readings then."""

    name: str
    origin: Origin
    columns: list[str]
    marks: np.ndarray
    scaling: Scaling
    expected: np.ndarray  # (own input, its input): its inputs as the station's own predict them


class Synoptic(Struct, frozen=True):
    """The correction by nearby stations, as a multiple of the width from history."""

    columns: list[str]  # of the station's own table
    scaling: Scaling
    seasons: bool
    links: list[Link]
    precision: np.ndarray  # of the news, to fill in what is late from what has come
    basis: np.ndarray  # (news, component): its principal components
    members: list[tuple[np.ndarray, Regressor]]  # a ridge regression's weights and a network, from each fold
    share: np.ndarray  # (knot, variable): of the members' mean, that held-out cases bore out
    narrowing: np.ndarray  # (knot, variable): the share of the width that is lost with every neighbour present


class Linear(Struct, frozen=True):
    """A regression for each lead. Arrays are (lead, input), and `weights` has the intercept first."""

    centre: np.ndarray
    size: np.ndarray
    weights: np.ndarray


class Correction(Struct, frozen=True):
    """Of one variable by guidance. The last axis of each array is the lead."""

    median: Linear
    width: Linear  # of the logarithm of the mean absolute error, as a multiple of the width from history
    sides: np.ndarray  # the distances to the 10 and 90% quantiles, in mean absolute errors
    miss: np.ndarray  # the mean held-out error with the correction, and without
    used: np.ndarray


class Habit(Struct, frozen=True):
    """How the runs of one variable came in training. The arrays are by lead, and ages are in steps."""

    offset: float  # the station's readings less the runs', on average
    age: np.ndarray
    oldest: np.ndarray  # a run is late beyond this age
    expected: np.ndarray  # whether a run is missed when it does not reach the lead


class Numerical(Struct, frozen=True):
    """The correction by guidance. `corrections` are by variable, and then by what is at hand."""

    origin: GuidanceOrigin
    seasons: bool
    habits: dict[str, Habit]
    corrections: dict[str, dict[str, Correction]]
