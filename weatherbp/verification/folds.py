"""The folds of `crossval`, `compare` and `tune`: what is scored, and what a model may be fitted on meanwhile."""

from dataclasses import dataclass, replace

import numpy as np

from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import LEAST_DAYS, FeatureSpec, steps_in
from weatherbp.models.fitting import LEAST_CASES, MEMBER_CASES, Progress
from weatherbp.settings import Duration, Settings
from weatherbp.splits import assign_folds, purge, subsample
from weatherbp.stations import Record
from weatherbp.variables import DAY
from weatherbp.verification import references
from weatherbp.verification.pairs import References

# A long record is scored at evenly spread issue times, since neighbouring hours add little but work.
MOST_VALUES = 1_500_000  # This bounds the memory of each method's forecasts.
MOST_ISSUES_A_DAY = 6
LEAST_ISSUES = 2000


@dataclass(frozen=True)
class Fold:
    """Positions in a record's table. Forecasts issued at `scored` are judged, and those at `fitted` are learnt from.

    `hidden` masks the rows that fitting may not see at all. A random fold hides nothing, which is its flaw.
    """

    number: int
    scored: np.ndarray
    fitted: np.ndarray
    hidden: np.ndarray | None

    @classmethod
    def block(cls, number: int, scored: np.ndarray, rows: np.ndarray, length: int, gap: int, *, past: bool) -> "Fold":
        """The fold that scores one stretch of the issue times `rows`, in a table of this `length`.

        It hides `gap` steps on each side. With `past`, it also hides all that follows.
        """
        positions = np.arange(length)
        held_out = (positions >= scored[0]) & (positions <= (length if past else scored[-1]))
        visible = purge(positions, held_out, gap + 1)
        return cls(number, scored, rows[visible[rows]], ~visible)

    def visible(self, record: Record) -> Record:
        """`record` with the hidden rows blank, and every row still in its place."""
        if self.hidden is None:
            return record
        table = record.table.copy()
        table.iloc[self.hidden] = np.nan
        return replace(record, table=table)

    def days(self, record: Record) -> float:
        """The days' worth of observations that are left to fit on."""
        return len(self.fitted) * record.origin.step_seconds / DAY

    def train(self, record: Record, settings: Settings, progress: Progress | None = None) -> pipeline.Trained:
        """A model fitted as `train` would, to what this fold leaves."""
        rows = self.fitted if self.hidden is None else None
        try:
            return pipeline.train(self.visible(record), settings, rows=rows, progress=progress)
        except DataError:
            # With this much, one of the three main variables has enough, so the cause lies elsewhere.
            if self.days(record) > 3 * LEAST_DAYS and len(self.fitted) >= LEAST_CASES:
                raise
            raise DataError(
                f"Without fold {self.number} and its gap, {record.name} has only {self.days(record):.1f} days left "
                "to fit on; use more folds, a shorter horizon or more data."
            ) from None

    def references(self, names: list[str], record: Record, scored: Cases, settings: Settings) -> References:
        """These methods' forecasts of the `scored` cases, having learnt from what this fold leaves of `record`."""
        spec = scored.spec
        fitted = Cases.at(self.visible(record).table, subsample(self.fitted, MEMBER_CASES), spec)
        medians = references.medians(names, fitted, scored, settings)
        splits = [(self.fitted, slice(None))]
        rows = scored.rows + scored.start
        return references.of_all_targets(medians, record.table, spec, rows, splits, settings.rain_at_least)


def gap_steps(spec: FeatureSpec, settings: Settings) -> int:
    """The gap is never below the horizon, so no value that a fold's forecasts are scored on is fitted."""
    asked = steps_in(settings.crossval.gap, spec.step_seconds) if settings.crossval.gap else 0
    return max(spec.horizon, asked)


def gap_notices(spec: FeatureSpec, settings: Settings) -> list[str]:
    horizon = Duration(seconds=spec.horizon * spec.step_seconds)
    if settings.crossval.gap is None or settings.crossval.gap >= horizon:
        return []
    return [f"The gap was widened to the horizon, {horizon}, so that no scored value was fitted."]


def split(record: Record, spec: FeatureSpec, settings: Settings) -> list[Fold]:
    """The folds that `settings.crossval` asks for, numbered from 1, with equal numbers of observations."""
    count = settings.crossval.folds
    scheme = settings.crossval.scheme
    gap = gap_steps(spec, settings)
    rows = issue_rows(record.table, spec)
    scorable = rows
    if scheme == "rolling":
        least_before = gap + 2 * max(LEAST_DAYS * spec.period, LEAST_CASES)
        scorable = rows[max(len(rows) // (count + 1), least_before) :]
    if len(scorable) < 2 * count:
        raise DataError(
            f"{record.name} has {len(scorable)} observations to score, too few for {count} {scheme} folds; "
            "use fewer folds or more data."
        )
    numbers = assign_folds(len(scorable), count) + 1
    if scheme == "random":
        numbers = np.random.default_rng(settings.seed).permutation(numbers)
        return [Fold(number, rows[numbers == number], rows[numbers != number], None) for number in range(1, count + 1)]
    return [
        Fold.block(number, scorable[numbers == number], rows, len(record.table), gap, past=scheme == "rolling")
        for number in range(1, count + 1)
    ]


def scored_rows(folds: list[Fold], record: Record, spec: FeatureSpec) -> list[np.ndarray]:
    """The issue times at which each fold is scored: all of its own, or in a long record an even sample."""
    affordable = MOST_VALUES // (spec.horizon * len(spec.targets))
    useful = MOST_ISSUES_A_DAY * len(record.table) // spec.period
    most = max(min(affordable, useful), LEAST_ISSUES) // len(folds)
    return [subsample(fold.scored, most) for fold in folds]
