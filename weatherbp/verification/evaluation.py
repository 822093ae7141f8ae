"""All that is known about how well some forecasts did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from weatherbp.nn.trainer import Log
from weatherbp.verification import scores
from weatherbp.verification.bootstrap import Interval
from weatherbp.verification.drift import Drift
from weatherbp.verification.events import EventPairs
from weatherbp.verification.pairs import GUIDANCE, OURS, MatchedPairs
from weatherbp.verification.scores import Scores

BASELINES = ("climatology", "persistence")  # Every report has these, and gives every method's skill against them.


@dataclass(frozen=True)
class Evaluation:
    """Matched pairs with their scores. What follows `logs` is slow to find, and only some commands fill it in.

    - `logs` are those of each network that was trained.
    - `skill` is against each reference, as (variable,), over all leads.
    - `skill_by_lead` is against climatology, as (lead, variable).
    - `importance` is by variable, and then by group of inputs.
    """

    command: Literal["train", "crossval", "verify"]
    pairs: MatchedPairs
    scheme: str | None = None
    notices: tuple[str, ...] = ()
    logs: list[Log] = field(default_factory=list)
    skill: dict[str, Interval] = field(default_factory=dict)
    skill_by_lead: Interval | None = None
    importance: dict[str, dict[str, float]] = field(default_factory=dict)
    events: list[EventPairs] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)

    @cached_property
    def folds(self) -> list[str]:
        """`all`, then each fold's number."""
        return ["all", *(str(fold) for fold in np.unique(self.pairs.folds) if fold)]

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """By method and then by name, each (fold, lead, variable). Only weatherbp has `coverage` and `pinball`.

        Skill is in each variable's `main_score`.
        """
        pairs = self.pairs
        groups = np.array([(pairs.folds.astype(str) == fold) | (fold == "all") for fold in self.folds])
        found = {method: pairs.point_scores(method, groups) for method in pairs.forecasts}
        if pairs.band:
            low, high = (pairs.quantiles[level] for level in pairs.band)
            found[OURS]["coverage"] = scores.coverage(low, high, pairs.observed, groups=groups)
        losses = [scores.pinball(cube, pairs.observed, level=q, groups=groups) for q, cube in pairs.quantiles.items()]
        if losses:
            found[OURS]["pinball"] = np.mean(losses, axis=0)

        def guided_error(method: str) -> np.ndarray:
            return pairs.error_of(scores.mean(pairs.guided_losses(method), groups))

        for baseline in BASELINES:
            for name, own in found.items():
                theirs = guided_error(baseline) if name == GUIDANCE else pairs.main_error(found[baseline])
                own[f"skill_{baseline}"] = scores.skill(pairs.main_error(own), theirs)
        if GUIDANCE in found:
            found[OURS]["skill_guidance"] = scores.skill(guided_error(OURS), pairs.main_error(found[GUIDANCE]))
        if pairs.wet_chances:  # It goes last, so that no column of scores.csv moves with the presence of rain.
            found[OURS]["brier"] = found[OURS].pop("brier")
        return found

    def pooled(self, score: str, method: str = OURS) -> np.ndarray:
        """(lead, variable), over all folds."""
        return self.scores[method][score][0]

    def overall(self, score: str, method: str = OURS) -> np.ndarray:
        """(fold, variable): the mean of a score over the leads that have one."""
        return scores.mean(self.scores[method][score].swapaxes(0, 1))

    def frame(self) -> pd.DataFrame:
        """One row per fold, method, variable and lead that had anything to score."""
        levels = {"fold": self.folds, "method": list(self.scores)}
        levels |= {"variable": self.pairs.variables, "lead_hours": list(self.pairs.lead_hours)}
        table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
        absent = np.full_like(self.scores[OURS]["mae"], np.nan)
        for name in self.scores[OURS]:
            by_method = np.stack([found.get(name, absent) for found in self.scores.values()], axis=1)
            table[name] = by_method.swapaxes(2, 3).ravel()
        if self.scheme:
            table["scheme"] = self.scheme_label
        return table[table.n > 0].reset_index(drop=True)

    @property
    def scheme_label(self) -> str | None:
        return "random (optimistic)" if self.scheme == "random" else self.scheme


def error_by(pairs: MatchedPairs, labels: np.ndarray, count: int, method: str) -> np.ndarray:
    """(label, variable): the main error over the first leads, whose labels (case, lead) run from 0 to `count` − 1."""
    errors = pairs.losses(method, slice(labels.shape[1])).reshape(labels.size, -1)
    sums = [np.bincount(labels.ravel(), np.nan_to_num(column), count) for column in errors.T]
    counts = [np.bincount(labels.ravel(), ~np.isnan(column), count) for column in errors.T]
    return pairs.error_of(scores.ratio(np.transpose(sums), np.transpose(counts)))
