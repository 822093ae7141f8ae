"""Whether errors have grown beyond what training promised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.verification import scores
from weatherbp.verification.bootstrap import block_starts, by_block, ratio_interval
from weatherbp.verification.pairs import MatchedPairs
from weatherbp.verification.scores import Scores

SEASONS = ("dec_feb", "mar_may", "jun_aug", "sep_nov")
LEAST_SEASON_DAYS = 45  # of held-out forecasts, for a season to have a promise of its own
RECENT_DAYS = 30
TOLERANCE = 1.15  # one year's weather is harder than another's, and the promise is itself an estimate
CONFIDENCE = 0.99


@dataclass(frozen=True)
class Drift:
    """One variable's error over one period, as a multiple of the promise. NaN bounds mean too short a period."""

    variable: str
    period: str
    ratio: float
    low: float
    high: float

    @property
    def drifted(self) -> bool:
        return self.low > TOLERANCE


def season_of(times: pd.DatetimeIndex) -> np.ndarray:
    """Positions in SEASONS."""
    return times.month.to_numpy() % 12 // 3


def promise(pairs: MatchedPairs) -> Scores:
    """The MAE (lead, variable) of each season that the pairs has enough of, since winter is harder than summer."""
    groups, days = scores.members(season_of(pairs.issued), np.arange(4)), pairs.issued.day_of_year.to_numpy()
    errors = scores.mean(pairs.absolute_errors(), groups)
    return {
        f"mae_{season}": error
        for season, error, cases in zip(SEASONS, errors, groups, strict=True)
        if len(np.unique(days[cases])) >= LEAST_SEASON_DAYS
    }


def measure(pairs: MatchedPairs, skill: Scores, variables: list[str], seed: int) -> list[Drift]:
    """Errors beside a model's `skill` for its `variables`: over the whole pairs and, in a long one, lately."""
    common = [variable for variable in pairs.variables if variable in variables]
    leads = min(len(pairs.lead_hours), len(skill["mae"]))
    promised = np.stack([skill.get(f"mae_{season}", skill["mae"]) for season in SEASONS])
    promised = promised[:, :leads, [variables.index(variable) for variable in common]]
    misses = pairs.absolute_errors()[:, :leads, [pairs.variables.index(variable) for variable in common]]
    relative = scores.ratio(misses, promised.astype(np.float32)[season_of(pairs.issued)])

    period = 86400 / pairs.step.total_seconds()
    recent_days = max(RECENT_DAYS, round(10 * leads / period))
    first_recent = int(np.searchsorted(pairs.rows, pairs.rows[-1] - recent_days * period, "right"))
    periods = {"the whole period": 0}
    if pairs.rows[-1] - pairs.rows[0] > 1.5 * recent_days * period:
        periods[f"the last {recent_days} days"] = first_recent
    found = []
    for name, first in periods.items():
        starts, part = block_starts(pairs.rows[first:], leads, period), relative[first:]
        sums, counts = (by_block(values, starts).sum(1) for values in (part, ~np.isnan(part)))
        ratio = ratio_interval(sums, counts, seed, CONFIDENCE)
        for variable, *figures in zip(common, ratio.value, ratio.low, ratio.high, strict=True):
            if not np.isnan(figures[0]):
                found.append(Drift(variable, name, *map(float, figures)))
    return found
