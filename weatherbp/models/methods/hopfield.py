"""A Hopfield network that stores past situations with what followed them, and completes the present one."""

import numpy as np

from weatherbp.features.calendar import YEAR, waves
from weatherbp.features.cases import Cases
from weatherbp.models.methods import Capabilities, Parameters, Split
from weatherbp.models.methods.departures import DepartureMethod, Learner
from weatherbp.models.methods.situations import measure, scaled, situations, winsorised
from weatherbp.models.spread import shrinkage
from weatherbp.nn.hopfield import CAPACITY, ContinuousMemory, DiscreteMemory, signs
from weatherbp.nn.kohonen import group_means, k_means
from weatherbp.nn.scaling import Scaling
from weatherbp.settings import Settings
from weatherbp.variables import DAY

# These were tuned on the training years of three hourly and three daily records.
# In a cue, the weather has a variance of 1, and the hour and the season are points on circles of these radii.
HOUR_RADIUS = 0.8
SEASON_RADIUS = 0.3
PRIOR_DAYS = 100  # With so many days of record, what followed is shrunk by half.
CODE_FREQUENCY = 1.5  # Cues more than about 1.5 apart then have codes that are nearly unrelated.
OUTCOME_SHARE = 1 / 8  # Of the discrete network's neurons, so many hold what followed.
LEAST_CASES = 32  # The discrete network recalls one pattern alone, so each must be the mean of at least so many cases.


class Hopfield(DepartureMethod):
    """Each pattern is one of the `cues` (pattern, feature) and the `outcomes` (pattern, output) that followed it.

    Where the record has more cases than there are patterns, each is the mean of a group of similar cases.
    The continuous network has the number `beta`. The discrete one has the `codes` (pattern, neuron) that it stores, and
    the `frequencies` and `phases` that make the code of a cue.
    """

    name = "hopfield"
    capabilities = Capabilities(size="hopfield.patterns")

    @classmethod
    def learner(cls, cases: Cases, settings: Settings, *, for_rain: bool = False) -> Learner:
        options = settings.hopfield
        features, weights = situations(cases, for_rain=for_rain)

        def learn(split: Split, departures: np.ndarray) -> Parameters:
            rng = np.random.default_rng(split.seed)
            arrays = measure(features[split.fitted], weights)
            arrays["radii"] = np.array([HOUR_RADIUS, SEASON_RADIUS], np.float32)
            cues = _cues(cases, features, arrays)[split.fitted]
            usual, outcomes = winsorised(departures[split.fitted], centred=cases.spec.anomalies, for_rain=for_rain)
            most = options.patterns
            if options.form == "discrete":
                most = max(min(most, int(CAPACITY * options.neurons), len(cues) // LEAST_CASES), 1)
            groups = k_means(cues, most, rng)
            outcomes = np.nan_to_num(group_means(outcomes, groups))
            if cases.spec.anomalies:
                outcomes *= shrinkage(cases.days, PRIOR_DAYS)
            arrays["outcomes"] = outcomes + usual
            if options.form == "discrete":
                return Parameters(arrays=arrays | _encoded(group_means(cues, groups), outcomes, options.neurons, rng))
            return Parameters({"beta": options.beta}, arrays | {"cues": group_means(cues, groups)})

        return learn

    def departures(self, cases: Cases) -> np.ndarray:
        arrays = self.learnt.arrays
        cues = _cues(cases, situations(cases, for_rain=self.for_rain)[0], arrays)
        if "codes" in arrays:
            discrete = DiscreteMemory(arrays["codes"].astype(np.float32))
            recalled = arrays["outcomes"][discrete.nearest(discrete.complete(_code(cues, arrays)))].astype(cues.dtype)
        else:
            continuous = ContinuousMemory(np.hstack([arrays["cues"], arrays["outcomes"]]), self.learnt.numbers["beta"])
            recalled = continuous.update(cues)[:, cues.shape[1] :]
        return recalled.reshape(len(cases), len(cases.spec.knots), -1)


def _cues(cases: Cases, features: np.ndarray, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """The cases' scaled situations, then the hour and the season."""
    seconds = cases.history.seconds[cases.rows]
    hour_radius, season_radius = arrays["radii"]
    hour = hour_radius * waves(seconds, DAY, min(cases.spec.period - 1, 1))
    return np.hstack([scaled(features, arrays), hour, season_radius * waves(seconds, YEAR, 1)])


def _code(cues: np.ndarray, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """Cues as ±1: the signs of waves in random directions.

    Near cues share most signs. Far ones share half, by chance alone, which is what Hebbian weights need.
    """
    return signs(np.cos(cues @ arrays["frequencies"].astype(cues.dtype) + arrays["phases"]))


def _encoded(cues: np.ndarray, outcomes: np.ndarray, neurons: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The discrete network's arrays. An outcome's code says on which side of each of some random planes it lies."""
    outcome_neurons = round(OUTCOME_SHARE * neurons)
    cue_neurons = neurons - outcome_neurons
    arrays: dict[str, np.ndarray] = {
        "frequencies": rng.normal(0, CODE_FREQUENCY, (cues.shape[1], cue_neurons)).astype(np.float16),
        "phases": rng.uniform(0, 2 * np.pi, cue_neurons).astype(np.float16),
    }
    planes = rng.normal(size=(outcomes.shape[1], outcome_neurons))
    codes = np.hstack([_code(cues, arrays), signs(Scaling.standard(outcomes).apply(outcomes) @ planes)])
    return arrays | {"codes": codes.astype(np.int8)}
