"""Whether weatherbp or a rival has been the better, and whether that is beyond chance.

A rival is raw guidance or someone else's forecast. The two are compared on the values that both forecast. All forecasts
of one day share its weather, however many were issued, so their losses are summed by the day that they were for.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from weatherbp.variables import DAY, HOUR
from weatherbp.verification.bootstrap import block_starts, by_block, ratio_interval
from weatherbp.verification.pairs import MatchedPairs, main_score

# A short period cannot show how long a spell of weather favours one side. So blocks have at least so many days, and are
# taken to be correlated by at least this much to the power of their days. benchmarks/verify_verdicts.py measures the
# false alarms, and the second is the round figure that brings those of two weeks under 5%.
LEAST_BLOCK_DAYS = 2
LEAST_DAILY_CORRELATION = 0.7
_SEED = 0  # The same forecasts always get the same verdict.

Score = Literal["mae", "rmse", "brier"]


@dataclass(frozen=True)
class HeadToHead:
    """Two forecasts of one variable, or of the chance of one event, on `n` common values of so many `days`.

    `ours` and `theirs` are the `score` of each, and `their_bias` the rival's mean error, in metric units. `skill` is
    the share of the rival's score that ours avoids. Its 95% bounds are NaN where there are too few days.
    """

    rival: str
    variable: str
    score: Score
    n: int
    days: int
    first: date
    last: date
    ours: float
    theirs: float
    their_bias: float
    skill: float
    low: float
    high: float

    @property
    def beyond_chance(self) -> bool:
        return self.low > 0 or self.high < 0


def days_of(pairs: MatchedPairs) -> np.ndarray:
    """The local date that each (case, lead) is for, as days since 1970."""
    issued = pairs.issued.tz_localize(None).as_unit("s").asi8
    return (issued[:, None] + (pairs.lead_hours * HOUR).round().astype(int)) // DAY


def sum_by_day(
    rival: str, variable: str, score: Score, days: np.ndarray, ours: np.ndarray, theirs: np.ndarray, errors: np.ndarray
) -> pd.DataFrame:
    """Both sides' losses and the rival's `errors`, summed where both are known, with a row for each of the `days`."""
    common = ~np.isnan(ours + theirs)
    first = days.min()
    positions = days[common] - first
    terms = {"ours": ours, "theirs": theirs, "errors": errors}
    sums = {"n": np.bincount(positions)} | {name: np.bincount(positions, term[common]) for name, term in terms.items()}
    used = np.flatnonzero(sums["n"])
    labels = {"rival": rival, "variable": variable, "score": score, "day": first + used}
    return pd.DataFrame(labels | {name: values[used] for name, values in sums.items()})


def losses_by_day(pairs: MatchedPairs) -> list[pd.DataFrame]:
    """`sum_by_day` for each rival and variable."""
    found = []
    for rival in pairs.rivals:
        cubes = np.stack([pairs.losses(), pairs.losses(rival), pairs.errors(rival)])
        days = days_of(pairs)
        for index, variable in enumerate(pairs.variables):
            found.append(sum_by_day(rival, variable, main_score(variable), days, *cubes[..., index]))
    return found


def compare(by_day: list[pd.DataFrame]) -> list[HeadToHead]:
    """A comparison for each rival and variable in some results of `sum_by_day`, in the order of their first mention."""
    found = []
    keys = ["rival", "variable", "score"]
    for (rival, variable, score), rows in pd.concat(by_day).groupby(keys, sort=False) if by_day else ():
        sums = rows.drop(columns=keys).groupby("day").sum()
        days = sums.index.to_numpy()
        starts = block_starts(days, LEAST_BLOCK_DAYS, 1)
        ours, theirs = by_block(sums[["ours", "theirs"]].to_numpy(), starts).T
        least_correlation = LEAST_DAILY_CORRELATION ** ((days[-1] - days[0] + 1) / len(starts))
        # Ours is taken as a share of both losses, so that the test is the same whichever side is ahead.
        share = ratio_interval(ours, ours + theirs, _SEED, least_correlation=least_correlation)
        shares = np.clip([share.value, share.high, share.low], 0, 1)
        power = 0.5 if score == "rmse" else 1
        with np.errstate(divide="ignore"):
            skill, low, high = (1 - (shares / (1 - shares)) ** power).tolist()
        count = int(sums.n.sum())
        first, last = days[[0, -1]].astype("M8[D]").tolist()
        our_score, their_score = ((float(losses.sum()) / count) ** power for losses in (ours, theirs))
        bias = float(sums.errors.sum()) / count
        found.append(
            HeadToHead(
                rival, variable, score, count, len(days), first, last, our_score, their_score, bias, skill, low, high
            )
        )
    return found
