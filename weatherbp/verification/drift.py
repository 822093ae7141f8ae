"""Whether errors have grown beyond those that training led one to expect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.verification import scores
from weatherbp.verification.bootstrap import block_starts, by_block, ratio_interval
from weatherbp.verification.pairs import MatchedPairs, select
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


def relative_errors(pairs: MatchedPairs, skill: Scores, variables: list[str]) -> np.ndarray:
    """Errors over the expected MAE in a model's `skill`, which is for `variables`, as their sum and count by case.

    The result is (2, case, variable). Rain is left out, since its errors grow in any wet spell.
    """
    leads = min(len(pairs.lead_hours), len(skill["mae"]))
    expected = np.stack([skill.get(f"mae_{season}", skill["mae"])[:leads] for season in SEASONS])
    expected = np.where(pairs.by_rmse, np.nan, select(expected, variables, pairs.variables))
    relative = scores.ratio(pairs.losses(leads=slice(leads)), expected[season_of(pairs.issued)])
    return scores.total_and_count(relative.swapaxes(0, 1))


def measure(relative: np.ndarray, pairs: MatchedPairs, leads: int, seed: int) -> list[Drift]:
    """The `relative_errors` of the cases of `pairs` at so many leads, over the whole period and lately."""
    recent_days = max(RECENT_DAYS, round(RECENT_HORIZONS * leads / pairs.steps_a_day))
    recent_steps = recent_days * pairs.steps_a_day
    first_cases = {"the whole period": 0}
    if pairs.rows[-1] - pairs.rows[0] > 1.5 * recent_steps:  # Otherwise the two periods are nearly the same.
        first_recent = np.searchsorted(pairs.rows, pairs.rows[-1] - recent_steps, "right")
        first_cases[f"the last {recent_days} days"] = int(first_recent)
    drifts = []
    for period, first in first_cases.items():
        starts = block_starts(pairs.rows[first:], leads, pairs.steps_a_day)
        sums, counts = (by_block(part[first:], starts) for part in relative)
        interval = ratio_interval(sums, counts, seed, CONFIDENCE, LEAST_CORRELATION)
        estimates = zip(pairs.variables, interval.value, interval.low, interval.high, strict=True)
        for variable, ratio, low, high in estimates:
            if not np.isnan(ratio):
                drifts.append(Drift(variable, period, float(ratio), float(low), float(high)))
    return drifts
