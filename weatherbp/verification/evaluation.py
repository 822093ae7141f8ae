"""All that is known about how well some forecasts did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from weatherbp.models.forecaster import Forecaster
from weatherbp.nn.trainer import Log
from weatherbp.verification import scores
from weatherbp.verification.bootstrap import Interval
from weatherbp.verification.drift import Drift
from weatherbp.verification.events import AlertScore, EventPairs
from weatherbp.verification.pairs import OURS, MatchedPairs
from weatherbp.verification.rivals import HeadToHead, compare
from weatherbp.verification.scores import Scores
from weatherbp.verification.totals import Totals, fold_names


@dataclass(frozen=True)
class Evaluation:
    """Matched pairs with their scores. What follows `rain_logs` is slow to find, and only some commands fill it in.

    - `logs` are those of each network that was trained, and `rain_logs` those of the networks for rain.
    - `skill` is against each reference, as (variable,), over all leads.
    - `skill_by_lead` is against climatology, as (lead, variable).
    - `importance` is by variable, and then by group of inputs.
    - `known_totals` are the `totals`, if those are at hand. In `verify`, `pairs` is only a sample of them to draw.
    - `subject` is whose forecasts these are. Among the methods they are `OURS`, whoever made them.
    - `provider` is the name of the source of raw guidance, if it has one.
    - `by_day` says whether whole days were scored, from readings at finer steps.
    - `forecaster` is the one that was trained, or in a cross-validation that of the first fold.
    """

    command: Literal["train", "crossval", "verify"]
    pairs: MatchedPairs
    scheme: str | None = None
    notices: tuple[str, ...] = ()
    logs: list[Log] = field(default_factory=list)
    rain_logs: list[Log] = field(default_factory=list)
    skill: dict[str, Interval] = field(default_factory=dict)
    skill_by_lead: Interval | None = None
    importance: dict[str, dict[str, float]] = field(default_factory=dict)
    events: list[EventPairs] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)
    alerts: list[AlertScore] = field(default_factory=list)
    known_totals: Totals | None = None
    subject: str = OURS
    provider: str | None = None
    by_day: bool = False
    forecaster: Forecaster | None = None

    @cached_property
    def totals(self) -> Totals:
        return self.known_totals or Totals.of(self.pairs)

    @property
    def tomorrow(self) -> MatchedPairs:
        """Every case, at the lead nearest to 24 hours."""
        return self.totals.tomorrow

    @cached_property
    def folds(self) -> list[str]:
        return fold_names(self.pairs)

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """By method and then by name, each (fold, lead, variable). Only weatherbp has `coverage` and `pinball`.

        Skill is in each variable's `main_score`.
        """
        return self.totals.scores()

    @cached_property
    def head_to_heads(self) -> list[HeadToHead]:
        """How weatherbp fared against each rival, in each variable and event that both forecast."""
        return compare(self.totals.by_day)

    def pooled(self, score: str, method: str = OURS) -> np.ndarray:
        """(lead, variable), over all folds."""
        return self.scores[method][score][0]

    def overall(self, score: str, method: str = OURS) -> np.ndarray:
        """(fold, variable): the mean of a score over the leads that have one."""
        return scores.mean(self.scores[method][score].swapaxes(0, 1))

    def frame(self) -> pd.DataFrame:
        """One row per fold, method, variable and lead that had anything to score."""
        levels = {"fold": self.folds, "method": [self.name_of(method) for method in self.scores]}
        levels |= {"variable": self.pairs.variables, "lead_hours": list(self.pairs.lead_hours)}
        table = pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)
        absent = np.full_like(self.scores[OURS]["mae"], np.nan)
        for name in self.scores[OURS]:
            by_method = np.stack([found.get(name, absent) for found in self.scores.values()], axis=1)
            table[name] = by_method.swapaxes(2, 3).ravel()
        if self.scheme:
            table["scheme"] = self.scheme_label
        return table[table.n > 0].reset_index(drop=True)

    def name_of(self, method: str) -> str:
        return self.subject if method == OURS else method

    @property
    def scheme_label(self) -> str | None:
        return "random (optimistic)" if self.scheme == "random" else self.scheme


def error_by(pairs: MatchedPairs, labels: np.ndarray, count: int, method: str) -> np.ndarray:
    """(label, variable): the main error over the first leads, whose labels (case, lead) run from 0 to `count` − 1."""
    errors = pairs.losses(method, slice(labels.shape[1])).reshape(labels.size, -1)
    sums = [np.bincount(labels.ravel(), np.nan_to_num(column), count) for column in errors.T]
    counts = [np.bincount(labels.ravel(), ~np.isnan(column), count) for column in errors.T]
    return pairs.error_of(scores.ratio(np.transpose(sums), np.transpose(counts)))
