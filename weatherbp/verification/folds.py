"""Splitting a record into what is scored and what may be fitted on."""

from dataclasses import dataclass, replace

import numpy as np

from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.features.spec import LEAST_DAYS, FeatureSpec
from weatherbp.models.fitting import LEAST_CASES, Progress, issue_rows
from weatherbp.settings import Settings
from weatherbp.stations import Record


@dataclass(frozen=True)
class Fold:
    """Positions in a record's table. Forecasts issued at `scored` are judged, and those issued at `fitted` teach.

    `hidden` is the stretch that fitting may not see at all. A random fold hides nothing, which is its flaw.
    """

    number: int
    scored: np.ndarray
    fitted: np.ndarray
    hidden: slice | None

    def visible(self, record: Record) -> Record:
        """`record` with the hidden stretch blank, and every row still in its place."""
        if self.hidden is None:
            return record
        table = record.table.copy()
        table.iloc[self.hidden] = np.nan
        return replace(record, table=table)

    def fit(self, record: Record, settings: Settings, progress: Progress | None = None) -> pipeline.Fit:
        """A model fitted as `train` would, to what this fold leaves."""
        rows = self.fitted if self.hidden is None else None
        try:
            return pipeline.train(self.visible(record), settings, rows=rows, progress=progress)
        except DataError:
            days = len(self.fitted) * record.origin.step_seconds / 86400
            if days > 3 * LEAST_DAYS and len(self.fitted) >= LEAST_CASES:  # so some variable has enough
                raise
            raise DataError(
                f"Without fold {self.number} and its gap, {record.name} has only {days:.1f} days left to fit on; "
                "use more folds, a shorter horizon or more data."
            ) from None


def gap_steps(spec: FeatureSpec, settings: Settings) -> int:
    """The gap is never below the horizon, so no value that a fold's forecasts are scored on is fitted."""
    asked = settings.crossval.gap.total_seconds() if settings.crossval.gap else 0
    return max(spec.horizon, -int(-asked // spec.step_seconds))


def split(record: Record, spec: FeatureSpec, settings: Settings) -> list[Fold]:
    """The folds that `settings.crossval` asks for, numbered from 1, with equal numbers of observations."""
    count, scheme, gap = settings.crossval.folds, settings.crossval.scheme, gap_steps(spec, settings)
    rows = issue_rows(record.table, spec)
    least = gap + 2 * max(LEAST_DAYS * spec.period, LEAST_CASES)
    pool = rows[max(len(rows) // (count + 1), least) :] if scheme == "rolling" else rows
    if len(pool) < 2 * count:
        raise DataError(
            f"{record.name} has {len(pool)} observations to score, too few for {count} {scheme} folds; "
            "use fewer folds or more data."
        )
    if scheme == "random":
        parts = np.array_split(np.random.default_rng(settings.seed).permutation(pool), count)
        return [Fold(k, np.sort(part), np.setdiff1d(rows, part), None) for k, part in enumerate(parts, 1)]
    folds = []
    for k, part in enumerate(np.array_split(pool, count), 1):
        start, stop = max(part[0] - gap, 0), len(record.table) if scheme == "rolling" else part[-1] + 1 + gap
        folds.append(Fold(k, part, rows[(rows < start) | (rows >= stop)], slice(start, stop)))
    return folds
