"""Choosing settings by cross-validation, and testing the choice on data that had no part in it.

The last fifth of the record is set aside. On the rest, the hidden layers grow until Q² stops improving, and then
every combination in `tune.search` is tried on the best so far. Only then is the last fifth forecast.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import override, to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.spec import plan
from weatherbp.models.fitting import issue_rows
from weatherbp.models.splits import thin
from weatherbp.pipeline import require_enough
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification import scores
from weatherbp.verification.evaluation import BASELINES
from weatherbp.verification.folds import Fold, gap_steps, split
from weatherbp.verification.pairs import OURS, MatchedPairs

TEST_SHARE = 0.2
PATIENCE = 2  # sizes in a row without a gain that end the growth, since one can be chance
SCORED_CASES, TRAINING_CASES = 2000, 1000  # the most in each fold
MOST_COMBINATIONS = 1000
SEARCHABLE = ("features.", "network.", "training.", "method")  # the rest would change what is scored
WINNER, GIVEN = "winner", "settings as given"

Changes = dict[str, Any]  # by dotted key


@dataclass(frozen=True)
class Score:
    """Means over the leads."""

    q2: float  # and over the variables
    mae: np.ndarray  # (variable,)

    @classmethod
    def of(cls, pairs: MatchedPairs) -> "Score":
        found = scores.point_scores(pairs.medians[OURS], pairs.observed)
        return cls(float(scores.mean(found["q2"].ravel())), scores.mean(found["mae"]))


@dataclass(frozen=True)
class Candidate:
    """Changes to the given settings, with their scores or the reason that they could not be trained."""

    changes: Changes
    training: Score | None = None
    held_out: Score | None = None
    failure: str | None = None

    @property
    def q2(self) -> float:
        """What candidates are ranked by."""
        return self.held_out.q2 if self.held_out and not np.isnan(self.held_out.q2) else -np.inf


@dataclass(frozen=True)
class Tuning:
    """`test` is by WINNER, GIVEN and each baseline, over `test_span`. All other scores are from before it."""

    variables: list[str]
    given: Candidate
    baselines: dict[str, Candidate]
    sizes: list[Candidate]
    levelled_off: bool  # whether Q² stopped improving before the sizes ran out
    searched: list[Candidate]
    winner: Candidate
    settings: Settings  # with the winner's changes
    test: dict[str, Candidate]
    test_span: tuple[pd.Timestamp, pd.Timestamp]


def tune(record: Record, settings: Settings, progress: Callable[[int, int], None] | None = None) -> Tuning:
    """The best of the settings that `settings.tune` lists. `progress` is told the fits done, and the most possible."""
    from joblib import Parallel, cpu_count, delayed

    sizes, grid = _sizes(settings), _grid(settings)
    if not sizes and not grid:
        raise ConfigError(f"The method {settings.method} has no hidden layer to grow; list settings in tune.search.")
    require_enough(record)
    spec = plan(record.table, record.origin.step_seconds, settings)
    rows = issue_rows(record.table, spec)
    last = rows[-max(round(TEST_SHARE * len(rows)), 2) :]
    start = max(last[0] - gap_steps(spec, settings), 0)
    test = Fold(0, last, rows[rows < start], slice(start, len(record.table)))
    earlier = test.visible(record)
    blocked = override(settings, {"crossval.folds": settings.tune.folds, "crossval.scheme": "blocked"})
    folds = split(earlier, spec, blocked)

    references: list[Changes] = [{"method": name} for name in BASELINES]
    most = (1 + len(references) + len(sizes) + len(grid)) * len(folds) + 2 + len(references)
    workers = min(settings.jobs or cpu_count(), max(PATIENCE, len(grid)) * len(folds))
    done = 0

    def fitted(
        source: Record, parts: list[Fold], listed: list[Changes]
    ) -> Iterator[tuple[MatchedPairs, MatchedPairs] | str]:
        nonlocal done
        tasks = (
            delayed(_try)(source, fold, override(settings, changes | {"jobs": 1}))
            for changes, fold in product(listed, parts)
        )
        # Processes, since a small network's updates spend their time in the interpreter.
        for result in Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)(tasks):
            done += 1
            if progress:
                progress(done, most)
            yield result

    def judge(listed: list[Changes], source: Record = earlier, parts: list[Fold] = folds) -> list[Candidate]:
        results = fitted(source, parts, listed)  # each candidate's folds in turn
        by_candidate = zip(*[results] * len(parts), strict=True)  # so take them that many at a time
        return [_pooled(*pair, spec.variables) for pair in zip(listed, by_candidate, strict=True)]

    given, *baselines = judge([{}, *references])
    grown, best_size, levelled_off = _grow(sizes, judge, settings.tune.tolerance)
    best = _best([given, best_size or given])
    searched = judge([best.changes | changes for changes in grid])
    winner = _best([best, *searched])
    if winner.failure:
        raise ConfigError(f"None of the settings could be trained. {winner.failure}")
    if winner.q2 == -np.inf:
        raise DataError(f"The readings of {record.name} never change, so Q² cannot choose; check the file.")

    finalists: dict[str, Changes] = {WINNER: winner.changes}
    if winner.changes and not given.failure:
        finalists[GIVEN] = {}
    finalists |= dict(zip(BASELINES, references, strict=True))
    tested = dict(zip(finalists, judge(list(finalists.values()), record, [test]), strict=True))
    if failure := tested[WINNER].failure:
        raise ConfigError(f"The best settings, {winner.changes}, failed on more data. {failure}")
    return Tuning(
        variables=spec.variables,
        given=given,
        baselines=dict(zip(BASELINES, baselines, strict=True)),
        sizes=grown,
        levelled_off=levelled_off,
        searched=searched,
        winner=winner,
        settings=override(settings, winner.changes),
        test=tested,
        test_span=(record.table.index[last[0]], record.table.index[last[-1]]),
    )


def _sizes(settings: Settings) -> list[Changes]:
    """The hidden layers to try, smallest first. Later layers keep their proportion to the first."""
    if settings.method != "network":
        return []
    shape = settings.network.hidden or [1]
    return [
        {"network.hidden": [max(round(size * width / shape[0]), 1) for width in shape]}
        for size in sorted(set(settings.tune.hidden))
    ]


def _grid(settings: Settings) -> list[Changes]:
    """Every combination in `tune.search`, with its values checked and typed."""
    search: dict[str, list[Any]] = {}
    for key, listed in settings.tune.search.items():
        search |= {f"{key}.{name}": one for name, one in listed.items()} if isinstance(listed, dict) else {key: listed}
    if (count := prod(map(len, search.values()))) > MOST_COMBINATIONS:
        raise ConfigError(
            f"tune.search has {count:,} combinations, and the limit is {MOST_COMBINATIONS:,}; list fewer."
        )
    typed: dict[str, list[Any]] = {}
    for key, values in search.items():
        try:
            trees = [to_plain(override(settings, {key: value})) for value in values]
        except ConfigError as error:
            raise ConfigError(f"In tune.search: {error}") from None
        if not key.startswith(SEARCHABLE):
            raise ConfigError(
                f"tune.search cannot vary {key}; it takes method and keys of features, network and training, "
                "such as training.rate."
            )
        section, _, name = key.partition(".")
        typed[key] = [tree[section][name] if name else tree[section] for tree in trees]
    return [dict(zip(typed, values, strict=True)) for values in product(*typed.values())] if typed else []


def _grow(
    sizes: list[Changes], judge: Callable[[list[Changes]], list[Candidate]], tolerance: float
) -> tuple[list[Candidate], Candidate | None, bool]:
    """The sizes tried, the last that gained `tolerance` on the smaller ones, and whether a larger one then did not."""
    tried: list[Candidate] = []
    best, misses = None, 0
    while len(tried) < len(sizes) and misses < PATIENCE:
        # Whatever these score, all are needed, so they can run at once.
        for candidate in judge(sizes[len(tried) :][: PATIENCE - misses]):
            tried.append(candidate)
            gained = best is None or candidate.q2 > best.q2 + tolerance
            best, misses = (candidate, 0) if gained else (best, misses + 1)
    return tried, best, any(not candidate.failure for candidate in tried[len(tried) - misses :])


def _best(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.q2)


def _try(record: Record, fold: Fold, settings: Settings) -> tuple[MatchedPairs, MatchedPairs] | str:
    """Forecasts of cases that were fitted on and of the fold's own, or why the settings cannot be trained."""
    try:
        model = fold.fit(record, settings).model
    except ConfigError as error:
        return str(error)
    except DataError:
        days = len(fold.fitted) * record.origin.step_seconds / 86400
        raise DataError(
            f"{record.name} is too short to tune: without the part kept for the test, one fold and their gaps, "
            f"{days:.1f} days are left to fit on. Give more data, or set a shorter horizon or more tune.folds."
        ) from None

    def pairs(source: Record, rows: np.ndarray) -> MatchedPairs:
        return MatchedPairs.of(
            pipeline.forecast(model, source, rows), source.table, {}, (), np.full(len(rows), fold.number)
        )

    training = pairs(fold.visible(record), thin(fold.fitted, TRAINING_CASES))
    return training, pairs(record, thin(fold.scored, SCORED_CASES))


def _pooled(changes: Changes, results: Sequence[Any], variables: list[str]) -> Candidate:
    """One candidate from what `_try` gave for each fold."""
    if failure := next((result for result in results if isinstance(result, str)), None):
        return Candidate(changes, failure=failure)
    training, held_out = (Score.of(MatchedPairs.join(trials, variables)) for trials in zip(*results, strict=True))
    return Candidate(changes, training, held_out)
