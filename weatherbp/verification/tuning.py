"""Choosing settings by cross-validation, and testing the choice on data that had no part in it.

The last fifth of the record is set aside. On the rest, the hidden layers grow until Q² stops improving, and then
every combination in `tune.search` is tried on the best so far. Only then is the last fifth forecast.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from weatherbp import pipeline
from weatherbp.config import override, to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import plan
from weatherbp.models.fitting import Progress
from weatherbp.models.forecast import in_hours
from weatherbp.models.methods import method_named
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record
from weatherbp.verification import events, scores
from weatherbp.verification.evaluation import BASELINES
from weatherbp.verification.events import EventPairs
from weatherbp.verification.folds import Fold, gap_steps, split
from weatherbp.verification.pairs import OURS, MatchedPairs, References, outcomes

TEST_SHARE = 0.2
PATIENCE = 2  # So many sizes in a row without a gain end the growth, since one can be chance.
# The most cases of each fold that are scored. More would add little but time.
SCORED_CASES = 2000
TRAINING_CASES = 1000
EVENT_CASES = 1000
MOST_COMBINATIONS = 1000  # That is hours of work on a small computer.
SEARCHABLE = ("features.", "network.", "training.", "method")  # Any other setting would change what is scored.
WINNER = "winner"
GIVEN = "settings as given"

Changes = dict[str, Any]  # Settings by dotted key.
TEST_FOLD = 0  # The folds that choose are numbered from 1.


class _Outcome(NamedTuple):
    """A fold's pairs of the cases that were fitted on and of its own. Only the test has `events`."""

    training: MatchedPairs
    held_out: MatchedPairs
    events: Sequence[EventPairs] = ()


@dataclass(frozen=True)
class Score:
    """Means over the leads: Q² over all variables, each variable's main error, and the Brier score of a wet step."""

    q2: float
    error: np.ndarray
    brier: float = np.nan

    @classmethod
    def of(cls, pairs: MatchedPairs) -> "Score":
        found = pairs.point_scores()
        q2 = float(scores.mean(found["q2"].ravel()))
        brier = float(scores.mean(found["brier"].ravel())) if "brier" in found else np.nan
        return cls(q2, scores.mean(pairs.main_error(found)), brier)


@dataclass(frozen=True)
class Candidate:
    """Changes to the given settings, with their scores or the reason that they could not be trained."""

    changes: Changes
    training: Score | None = None
    held_out: Score | None = None
    failure: str | None = None
    events: Sequence[EventPairs] = ()

    @property
    def q2(self) -> float:
        """What candidates are ranked by."""
        return self.held_out.q2 if self.held_out and not np.isnan(self.held_out.q2) else -np.inf


@dataclass(frozen=True)
class Tuning:
    """`test` is by WINNER, GIVEN and each baseline, over `test_span`. All other scores are from before it.

    `levelled_off` says whether Q² stopped improving before the sizes ran out. `settings` have the winner's changes.
    """

    variables: list[str]
    given: Candidate
    baselines: dict[str, Candidate]
    sizes: list[Candidate]
    levelled_off: bool
    searched: list[Candidate]
    winner: Candidate
    settings: Settings
    test: dict[str, Candidate]
    test_span: tuple[pd.Timestamp, pd.Timestamp]


class _Scorer:
    """Scores candidates on folds, in processes, since a small network's updates spend their time in the interpreter."""

    def __init__(self, settings: Settings, variables: list[str], workers: int, on_fit: Callable[[], None]) -> None:
        self.settings = settings
        self.variables = variables
        self.workers = workers
        self.on_fit = on_fit

    def score(
        self, listed: list[Changes], record: Record, folds: list[Fold], *, baselines: bool = False
    ) -> list[Candidate]:
        attempt = _try_baseline if baselines else _try
        tasks = (
            delayed(attempt)(record, fold, override(self.settings, changes | {"jobs": 1}))
            for changes, fold in product(listed, folds)
        )
        candidates: list[Candidate] = []
        outcomes = []
        for outcome in Parallel(self.workers, return_as="generator", batch_size=1, max_nbytes=None)(tasks):
            self.on_fit()
            outcomes.append(outcome)
            if len(outcomes) == len(folds):
                candidates.append(_pooled(listed[len(candidates)], outcomes, self.variables))
                outcomes = []
        return candidates


def tune(record: Record, settings: Settings, progress: Progress | None = None) -> Tuning:
    """The best of the settings that `settings.tune` lists. `progress` is told the fits done, and the most possible."""
    sizes = _sizes(settings)
    grid = _grid(settings)
    if not sizes and not grid:
        raise ConfigError(f"The method {settings.method} has no hidden layer to grow; list settings in tune.search.")
    pipeline.require_enough(record)
    spec = plan(record.table, record.origin.step_seconds, settings)
    if not spec.variables:  # The networks for rain and direction have a fixed size.
        sizes = []
    rows = issue_rows(record.table, spec)
    last = rows[-max(round(TEST_SHARE * len(rows)), 2) :]
    test = Fold.block(TEST_FOLD, last, rows, len(record.table), gap_steps(spec, settings), past=True)
    earlier = test.visible(record)
    blocked = override(settings, {"crossval.folds": settings.tune.folds, "crossval.scheme": "blocked"})
    folds = split(earlier, spec, blocked)

    references: list[Changes] = [{"method": name} for name in BASELINES]
    most_fits = (1 + len(references) + len(sizes) + len(grid)) * len(folds) + 2 + len(references)
    fits = count(1)

    def on_fit() -> None:
        if progress:
            progress(next(fits), most_fits)

    workers = min(settings.jobs or cpu_count(), max(PATIENCE, len(grid)) * len(folds))
    scorer = _Scorer(settings, spec.targets, workers, on_fit)
    validate = partial(scorer.score, record=earlier, folds=folds)
    (given,) = validate([{}])
    baselines = validate(references, baselines=True)
    grown, best_size, levelled_off = _grow(sizes, validate, settings.tune.tolerance)
    best = _best([given, best_size or given])
    searched = validate([best.changes | changes for changes in grid])
    winner = _best([best, *searched])
    if winner.failure:
        raise ConfigError(f"None of the settings could be trained. {winner.failure}")
    if winner.q2 == -np.inf:
        raise DataError(f"The readings of {record.name} never change, so Q² cannot choose; check the file.")

    finalists: dict[str, Changes] = {WINNER: winner.changes}
    if winner.changes and not given.failure:
        finalists[GIVEN] = {}
    tested = dict(zip(finalists, scorer.score(list(finalists.values()), record, [test]), strict=True))
    tested |= dict(zip(BASELINES, scorer.score(references, record, [test], baselines=True), strict=True))
    if failure := tested[WINNER].failure:
        raise ConfigError(f"The best settings, {winner.changes}, failed on more data. {failure}")
    return Tuning(
        variables=spec.targets,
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
    if not method_named(settings.method).capabilities.hidden_layers:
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
        if isinstance(listed, dict):
            search |= {f"{key}.{name}": values for name, values in listed.items()}
        else:
            search[key] = listed
    combinations = prod(map(len, search.values()))
    if combinations > MOST_COMBINATIONS:
        raise ConfigError(
            f"tune.search has {combinations:,} combinations, and the limit is {MOST_COMBINATIONS:,}; list fewer."
        )
    typed: dict[str, list[Any]] = {}
    for key, values in search.items():
        try:
            trees = [to_plain(override(settings, {key: value})) for value in values]
            for tree in trees:
                method_named(tree["method"])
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
    sizes: list[Changes], validate: Callable[[list[Changes]], list[Candidate]], tolerance: float
) -> tuple[list[Candidate], Candidate | None, bool]:
    """The sizes tried, the last that gained `tolerance` on the smaller ones, and whether a larger one then did not."""
    tried: list[Candidate] = []
    best = None
    misses = 0
    while len(tried) < len(sizes) and misses < PATIENCE:
        # Whatever these score, all are needed, so they can run at once.
        for candidate in validate(sizes[len(tried) :][: PATIENCE - misses]):
            tried.append(candidate)
            if best is None or candidate.q2 > best.q2 + tolerance:
                best = candidate
                misses = 0
            else:
                misses += 1
    return tried, best, any(not candidate.failure for candidate in tried[len(tried) - misses :])


def _best(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.q2)


def _try(record: Record, fold: Fold, settings: Settings) -> _Outcome | str:
    """Forecasts of cases that were fitted on and of the fold's own, or why the settings cannot be trained."""
    try:
        model = fold.train(record, settings).model
    except ConfigError as error:
        return str(error)
    except DataError:
        raise DataError(
            f"{record.name} is too short to tune: without the part kept for the test, one fold and their gaps, "
            f"{fold.days(record):.1f} days are left to fit on. Give more data, or set a shorter horizon or more "
            "tune.folds."
        ) from None

    spec = model.forecaster.spec

    def pairs(source: Record, rows: np.ndarray) -> MatchedPairs:
        forecast = pipeline.forecast(model, source, rows)
        no_references = References(spec.targets, {}, {})
        return MatchedPairs.of(forecast, source.table, no_references, (), np.full(len(rows), fold.number))

    outcome = _fitted_and_held_out(pairs, record, fold)
    if fold.number != TEST_FOLD:
        return outcome
    forecast = pipeline.forecast(model, record, subsample(fold.scored, EVENT_CASES))
    return outcome._replace(events=events.match(forecast, record, fold.visible(record), settings))


def _try_baseline(record: Record, fold: Fold, settings: Settings) -> _Outcome:
    """As `_try`, for the baseline that `settings.method` names. A model would forecast rain by its own network."""
    spec = plan(fold.visible(record).table, record.origin.step_seconds, settings)

    def pairs(source: Record, rows: np.ndarray) -> MatchedPairs:
        found = fold.references(list(BASELINES), source, Cases.at(source.table, rows, spec), settings)
        forecast = found.forecasts[settings.method]
        return MatchedPairs(
            issued=source.table.index[rows],
            rows=rows,
            folds=np.full(len(rows), fold.number),
            step=source.step,
            lead_hours=in_hours(spec.leads, source.step),
            variables=spec.targets,
            observed=outcomes(source.table, spec.targets, rows, forecast),
            forecasts={OURS: forecast},
            quantiles={},
            wet_chances={OURS: found.wet_chances[settings.method]} if found.wet_chances else {},
            wet_from=settings.rain_at_least,
        )

    return _fitted_and_held_out(pairs, record, fold)


def _fitted_and_held_out(pairs: Callable[[Record, np.ndarray], MatchedPairs], record: Record, fold: Fold) -> _Outcome:
    training = pairs(fold.visible(record), subsample(fold.fitted, TRAINING_CASES))
    return _Outcome(training, pairs(record, subsample(fold.scored, SCORED_CASES)))


def _pooled(changes: Changes, results: Sequence[Any], variables: list[str]) -> Candidate:
    """One candidate from what `_try` gave for each fold."""
    if failure := next((result for result in results if isinstance(result, str)), None):
        return Candidate(changes, failure=failure)
    training, held_out, event_pairs = zip(*results, strict=True)
    training_score, held_out_score = (Score.of(MatchedPairs.join(parts, variables)) for parts in (training, held_out))
    return Candidate(changes, training_score, held_out_score, events=events.join(event_pairs))
