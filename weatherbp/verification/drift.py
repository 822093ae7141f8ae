"""Whether errors have grown beyond those that training led one to expect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.verification import scores
from weatherbp.verification.bootstrap import block_starts, by_block, ratio_interval
from weatherbp.verification.pairs import MatchedPairs, main_score
from weatherbp.verification.scores import Scores

SEASONS = ("dec_feb", "mar_may", "jun_aug", "sep_nov")
LEAST_SEASON_DAYS = 45  # A season has an expected MAE of its own once half of its days have held-out forecasts.
RECENT_DAYS = 30
RECENT_HORIZONS = 10  # The recent period is at least this long, so that it has blocks enough for an interval.
TOLERANCE = 1.15  # One year's weather is harder than another's, and the expected MAE is itself an estimate.
CONFIDENCE = 0.99  # `verify` runs weekly from cron, so false alarms must be rare.
# Hard and easy weather comes in spells of weeks, which a short period cannot measure. With this correlation between
# blocks, the interval holds 98 to 99% of periods of 30 to 365 days, in the training years of five benchmark stations.
LEAST_CORRELATION = 0.25


@dataclass(frozen=True)
class Drift:
    """One variable's error over one period, as a multiple of the expected. Too short a period has NaN bounds."""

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


def seasonal_mae(pairs: MatchedPairs) -> Scores:
    """The MAE (lead, variable) of each season that the pairs have enough of, since winter is harder than summer."""
    groups = scores.groups_of(season_of(pairs.issued), np.arange(len(SEASONS)))
    days = pairs.issued.day_of_year.to_numpy()
    errors = np.where(pairs.by_rmse, np.nan, scores.mean(pairs.losses(), groups))
    return {
        f"mae_{season}": error
        for season, error, cases in zip(SEASONS, errors, groups, strict=True)
        if len(np.unique(days[cases])) >= LEAST_SEASON_DAYS
    }


def measure(pairs: MatchedPairs, skill: Scores, variables: list[str], seed: int) -> list[Drift]:
    """Errors beside a model's `skill` for its `variables`: over the whole period and, in a long one, lately.

    Rain is left out, since its errors grow in any wet spell.
    """
    common = [variable for variable in pairs.variables if variable in variables and main_score(variable) == "mae"]
    if not common:
        return []
    leads = min(len(pairs.lead_hours), len(skill["mae"]))
    expected = np.stack([skill.get(f"mae_{season}", skill["mae"]) for season in SEASONS])
    expected = expected[:, :leads, [variables.index(variable) for variable in common]]
    errors = pairs.losses()[:, :leads, [pairs.variables.index(variable) for variable in common]]
    relative = scores.ratio(errors, expected.astype(np.float32)[season_of(pairs.issued)])

    recent_days = max(RECENT_DAYS, round(RECENT_HORIZONS * leads / pairs.steps_a_day))
    recent_steps = recent_days * pairs.steps_a_day
    first_cases = {"the whole period": 0}
    if pairs.rows[-1] - pairs.rows[0] > 1.5 * recent_steps:  # Otherwise the two periods are nearly the same.
        first_recent = np.searchsorted(pairs.rows, pairs.rows[-1] - recent_steps, "right")
        first_cases[f"the last {recent_days} days"] = int(first_recent)
    drifts = []
    for period, first in first_cases.items():
        starts = block_starts(pairs.rows[first:], leads, pairs.steps_a_day)
        sums = by_block(relative[first:], starts).sum(1)
        counts = by_block(~np.isnan(relative[first:]), starts).sum(1)
        interval = ratio_interval(sums, counts, seed, CONFIDENCE, LEAST_CORRELATION)
        for variable, ratio, low, high in zip(common, interval.value, interval.low, interval.high, strict=True):
            if not np.isnan(ratio):
                drifts.append(Drift(variable, period, float(ratio), float(low), float(high)))
    return drifts
