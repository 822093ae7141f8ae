"""The sums that every score follows from.

Those of successive parts of a period add up to those of the whole. So years of hourly forecasts are scored exactly,
with only a few weeks of their pairs in memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from weatherbp.variables import RAIN
from weatherbp.verification import rivals, scores
from weatherbp.verification.bootstrap import Interval, by_block, ratio_interval
from weatherbp.verification.pairs import BASELINES, OURS, MatchedPairs
from weatherbp.verification.scores import Scores, ratio, total_and_count


@dataclass(frozen=True)
class Totals:
    """What is kept of some matched pairs.

    - `sums` are by method. They are `scores.point_sums` (fold, lead, variable), and a `total_and_count` for each score
      that is a plain mean. Under the names of weatherbp and the baselines, a rival has their losses on its values.
    - `tomorrow` has every case, at the lead nearest to 24 hours.
    - `by_day` are the results of `rivals.sum_by_day`.
    - `by_block` has for each reference the loss that weatherbp saves and its own, as (2, block, variable). That of
      climatology is also in `by_block_and_lead`.
    """

    sums: dict[str, Scores]
    tomorrow: MatchedPairs
    by_day: list[pd.DataFrame]
    by_block: dict[str, np.ndarray] = field(default_factory=dict)
    by_block_and_lead: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))

    @classmethod
    def of(cls, pairs: MatchedPairs, block_starts: np.ndarray | None = None) -> Self:
        """Only with `block_starts` can it give `skill_intervals`."""
        groups = np.array([(pairs.folds.astype(str) == fold) | (fold == "all") for fold in fold_names(pairs)])
        sums = {method: _sums(pairs, method, groups) for method in pairs.forecasts}
        tomorrow = pairs.take(slice(None), slice(pairs.tomorrow, pairs.tomorrow + 1), [OURS])
        totals = cls(sums, tomorrow, rivals.losses_by_day(pairs))
        if block_starts is None:
            return totals
        ours = pairs.losses()
        blocks = {}
        for method in pairs.forecasts:
            if method not in (OURS, *pairs.rivals):
                theirs = pairs.losses(method)
                blocks[method] = np.stack([by_block(theirs - ours, block_starts), by_block(theirs, block_starts)])
        over_leads = {method: losses.sum(2) for method, losses in blocks.items()}
        return replace(totals, by_block=over_leads, by_block_and_lead=blocks["climatology"])

    def followed_by(self, later: "Totals") -> "Totals":
        """The totals of two parts of a period that have the same methods and share no block."""
        return Totals(
            sums={
                method: {name: values + later.sums[method][name] for name, values in sums.items()}
                for method, sums in self.sums.items()
            },
            tomorrow=MatchedPairs.join([self.tomorrow, later.tomorrow], self.tomorrow.variables),
            by_day=[*self.by_day, *later.by_day],
            by_block={method: np.hstack([part, later.by_block[method]]) for method, part in self.by_block.items()},
            by_block_and_lead=np.hstack([self.by_block_and_lead, later.by_block_and_lead]),
        )

    def scores(self) -> dict[str, Scores]:
        """By method and then by name, each (fold, lead, variable), in the order of the columns of scores.csv."""
        pairs = self.tomorrow
        found = {method: scores.of_sums(sums) for method, sums in self.sums.items()}
        own = self.sums[OURS]
        if pairs.band:
            found[OURS]["coverage"] = ratio(*own["coverage"])
        if pairs.quantiles:
            found[OURS]["pinball"] = np.mean([ratio(*level) for level in own["pinball"]], axis=0)

        def error(method: str, beside: str) -> np.ndarray:
            """A method's main error on the values that another has."""
            if beside in pairs.rivals:
                return pairs.error_of(ratio(*self.sums[beside][method]))
            return pairs.main_error(found[method])

        for method, named in found.items():
            for baseline in BASELINES:
                named[f"skill_{baseline}"] = scores.skill(pairs.main_error(named), error(baseline, method))
        for rival in pairs.rivals:
            found[OURS][f"skill_{rival}"] = scores.skill(error(OURS, rival), pairs.main_error(found[rival]))
        for method in pairs.wet_chances:
            found[method]["brier"] = np.where(
                np.equal(pairs.variables, RAIN), ratio(*self.sums[method]["brier"]), np.nan
            )
        return found

    def skill_intervals(self, seed: int) -> tuple[dict[str, Interval], Interval]:
        """The skill of weatherbp against each other method over all leads, and against climatology by lead."""
        pairs = self.tomorrow

        def skill(losses: np.ndarray) -> Interval:
            saved = ratio_interval(losses[0], losses[1], seed)
            return Interval(*(1 - pairs.error_of(1 - share) for share in (saved.value, saved.low, saved.high)))

        overall = {method: skill(losses) for method, losses in self.by_block.items()}
        head_to_heads = rivals.compare(self.by_day)
        overall |= {rival: _of_rival(rival, head_to_heads, pairs.variables) for rival in pairs.rivals}
        return overall, skill(self.by_block_and_lead)


def fold_names(pairs: MatchedPairs) -> list[str]:
    """`all`, then each fold's number."""
    return ["all", *(str(fold) for fold in np.unique(pairs.folds) if fold)]


def _sums(pairs: MatchedPairs, method: str, groups: np.ndarray) -> Scores:
    sums = pairs.point_sums(method, groups)
    if method in pairs.wet_chances:
        sums["brier"] = total_and_count(pairs.wet_step_losses(method), groups)[..., None]
    if method in pairs.rivals:
        lacking = np.isnan(pairs.forecasts[method])
        for other in (OURS, *BASELINES):
            sums[other] = total_and_count(np.where(lacking, np.nan, pairs.losses(other)), groups)
    if method == OURS and pairs.band:
        low, high = (pairs.quantiles[level] for level in pairs.band)
        sums["coverage"] = total_and_count(scores.inside(low, high, pairs.observed), groups)
    if method == OURS and pairs.quantiles:
        losses = (scores.pinball_loss(cube, pairs.observed, level=level) for level, cube in pairs.quantiles.items())
        sums["pinball"] = np.stack([total_and_count(loss, groups) for loss in losses])
    return sums


def _of_rival(rival: str, head_to_heads: Sequence[rivals.HeadToHead], variables: list[str]) -> Interval:
    known = {one.variable: (one.skill, one.low, one.high) for one in head_to_heads if one.rival == rival}
    return Interval(*np.transpose([known.get(variable, (np.nan,) * 3) for variable in variables]))
