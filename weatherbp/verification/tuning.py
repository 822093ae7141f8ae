"""Choosing settings by cross-validation, and testing the choice on data that had no part in it.

The last fifth of the record is set aside. On the rest, the network grows until Q² stops improving. Then the
activation and the rate are varied in turn, or else every combination in `tune.search` is tried, on the best so far.
Only then is the last fifth forecast.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count, product
from math import prod
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from weatherbp import pipeline
from weatherbp.config import override, to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.cases import issue_rows
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.fitting import Progress
from weatherbp.models.methods import method_named
from weatherbp.parallel import usable_cores
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record
from weatherbp.variables import VARIABLES, WIND_DIRECTION, columns_named
from weatherbp.verification import events, scores, trials
from weatherbp.verification.entries import MODEL_KEYS, as_written
from weatherbp.verification.events import EventPairs
from weatherbp.verification.folds import Fold, gap_steps, split
from weatherbp.verification.pairs import BASELINES, MatchedPairs, main_score

TEST_SHARE = 0.2
PATIENCE = 2  # So many sizes in a row without a gain end the growth, since one can be chance.
# The most cases of each fold that are scored. More would add little but time.
SCORED_CASES = 2000
TRAINING_CASES = 1000
TRAINING_STEPS = 24_000  # A short horizon gets more cases, since a few storms decide the RMSE of a sample of days.
EVENT_CASES = 1000
MOST_COMBINATIONS = 1000  # That is hours of work on a small computer.
HIDDEN = "network.hidden"
ACTIVATION = "network.activation"
RATE = "training.rate"
BACKPROPAGATED = ("network", "recurrent")  # Only these methods have an activation and a rate to vary.
ACTIVATIONS = ("relu", "tanh", "sigmoid", "gaussian")  # One of each shape. `bipolar` and `arctan` are much like tanh.
RATE_FACTORS = (0.1, 0.3, 1, 3)  # Multiples of the given rate, about half a decade apart.
WINNER = "winner"
GIVEN = "settings as given"

Changes = dict[str, Any]  # Settings by dotted key.
TEST_FOLD = 0  # The folds that choose are numbered from 1.


class Aim(NamedTuple):
    """The positions of the one variable and the one lead that are aimed at. None stands for all."""

    variable: int | None = None
    lead: int | None = None

    @property
    def is_all(self) -> bool:
        return self.variable is None and self.lead is None


class _Outcome(NamedTuple):
    """A fold's pairs of the cases that were fitted on and of its own. Only the test has `events`."""

    training: MatchedPairs
    held_out: MatchedPairs
    seconds: float = np.nan
    events: Sequence[EventPairs] = ()


@dataclass(frozen=True)
class Score:
    """At the leads aimed at: Q² of the variables aimed at, each variable's main error, and a wet step's Brier score."""

    q2: float
    error: np.ndarray
    brier: float = np.nan

    @classmethod
    def of(cls, pairs: MatchedPairs, aim: Aim) -> "Score":
        leads = slice(None) if aim.lead is None else [aim.lead]
        found = {name: values[leads] for name, values in pairs.point_scores().items()}
        q2 = found["q2"] if aim.variable is None else found["q2"][:, aim.variable]
        brier = float(scores.mean(scores.mean(pairs.wet_step_losses()[:, leads]))) if pairs.wet_chances else np.nan
        return cls(float(scores.mean(q2.ravel())), scores.mean(pairs.main_error(found)), brier)


@dataclass(frozen=True)
class Candidate:
    """Changes to the given settings, with their scores or the reason that they could not be trained.

    `seconds` is the median time of one fold's training on one core.
    """

    changes: Changes
    training: Score | None = None
    held_out: Score | None = None
    failure: str | None = None
    seconds: float = np.nan
    events: Sequence[EventPairs] = ()

    @property
    def q2(self) -> float:
        """What candidates are ranked by."""
        return self.held_out.q2 if self.held_out and not np.isnan(self.held_out.q2) else -np.inf


@dataclass(frozen=True)
class Tuning:
    """`test` is by WINNER, GIVEN and each baseline, over `test_span`. All other scores are from before it.

    - `sweeps` are by the one setting that each varies, in the order that they were made. The first is the growth.
    - `levelled_off` says whether Q² stopped improving before the sizes ran out.
    - `searched` are the combinations of `tune.search`.
    - `settings` have the winner's changes, and `given_settings` do not.
    """

    variables: list[str]
    aim: Aim
    given: Candidate
    baselines: dict[str, Candidate]
    sweeps: dict[str, list[Candidate]]
    levelled_off: bool
    searched: list[Candidate]
    winner: Candidate
    given_settings: Settings
    settings: Settings
    test: dict[str, Candidate]
    test_span: tuple[pd.Timestamp, pd.Timestamp]

    @property
    def size_key(self) -> str | None:
        """The setting that was grown, if any."""
        return next(iter(self.sweeps), None)

    @property
    def varied(self) -> list[str]:
        """The keys of the settings that any trial changed."""
        return list(dict.fromkeys([*self.sweeps, *(key for one in self.searched for key in one.changes)]))

    def value(self, candidate: Candidate, key: str) -> Any:
        """A setting as the candidate had it."""
        return candidate.changes[key] if key in candidate.changes else _plain_value(self.given_settings, key)

    def is_winner(self, candidate: Candidate) -> bool:
        """Whether it has the winner's settings, which a later sweep may list again."""
        return candidate.held_out is self.winner.held_out

    def trials(self) -> pd.DataFrame:
        """One row for each trial, in metric units. Those of the `stage` test were scored on the last fifth."""
        stages = [("given", "", self.given), *(("baseline", name, one) for name, one in self.baselines.items())]
        stages += [(key.rpartition(".")[2], "", one) for key, sweep in self.sweeps.items() for one in sweep]
        stages += [("search", "", one) for one in self.searched]
        stages += [("test", name, one) for name, one in self.test.items()]
        rows = []
        for stage, name, candidate in stages:
            row: dict[str, Any] = {"stage": stage, "name": name}
            row |= {key: None if name in BASELINES else self.value(candidate, key) for key in self.varied}
            row |= {key: as_written(value) for key, value in row.items() if isinstance(value, list)}
            for part, score in (("training", candidate.training), ("held_out", candidate.held_out)):
                if score:
                    row |= {f"{part}_q2": score.q2, f"{part}_brier": score.brier}
                    errors = zip(self.variables, score.error, strict=True)
                    row |= {f"{part}_{main_score(column)}_{column}": error for column, error in errors}
            row |= {"training_seconds": candidate.seconds, "best": self.is_winner(candidate)}
            rows.append(row | {"failure": candidate.failure or ""})
        # A trial that failed lacks the scores' columns, so the fullest row sets their order.
        fullest = max(rows, key=len)
        return pd.DataFrame(rows, columns=list(fullest)).dropna(axis="columns", how="all")


class _Scorer:
    """Scores changes to some settings on some folds. Settings that it has scored before are not trained again."""

    def __init__(
        self, settings: Settings, record: Record, folds: list[Fold], spec: FeatureSpec, on_fit: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.record = record
        self.folds = folds
        self.spec = spec
        self.on_fit = on_fit
        self.aim = _aim(settings, spec)
        self.known: dict[str, Candidate] = {}

    def score(self, listed: list[Changes]) -> list[Candidate]:
        each = [override(self.settings, changes | {"jobs": 1}) for changes in listed]
        new = {repr(settings): settings for settings in each if repr(settings) not in self.known}
        tasks = (partial(_try, one, self.record, fold, self.spec) for one, fold in product(new.values(), self.folds))
        keys = iter(new)
        outcomes = []
        for outcome in trials.in_processes(tasks, self.settings.jobs or usable_cores()):
            self.on_fit()
            outcomes.append(outcome)
            if len(outcomes) == len(self.folds):
                self.known[next(keys)] = self._pooled(outcomes)
                outcomes = []
        return [replace(self.known[repr(one)], changes=changes) for one, changes in zip(each, listed, strict=True)]

    def baselines(self) -> dict[str, Candidate]:
        pairs = partial(trials.baseline_pairs, self.settings)
        by_fold = [_fitted_and_held_out(pairs, self.record, fold, self.spec) for fold in self.folds]
        return {
            name: self._pooled([_Outcome(training[name], held_out[name]) for training, held_out in by_fold])
            for name in BASELINES
        }

    def _pooled(self, results: Sequence[Any]) -> Candidate:
        """One candidate from what `_try` gave for each fold."""
        if failure := next((result for result in results if isinstance(result, str)), None):
            return Candidate({}, failure=failure)
        training, held_out, seconds, event_pairs = zip(*results, strict=True)
        return Candidate(
            changes={},
            training=Score.of(MatchedPairs.join(training, self.spec.targets), self.aim),
            held_out=Score.of(MatchedPairs.join(held_out, self.spec.targets), self.aim),
            seconds=float(np.median(seconds)),
            events=events.join(event_pairs),
        )


def tune(record: Record, settings: Settings, progress: Progress | None = None) -> Tuning:
    """The best of the settings that `settings.tune` lists. `progress` is told the fits done, and the most possible."""
    sizes = _sizes(settings)
    grid = _grid(settings)
    if not sizes and not grid:
        raise ConfigError(f"The method {settings.method} has no hidden layer to grow; list settings in tune.search.")
    pipeline.require_enough(record)
    spec = plan(record.table, record.origin.step_seconds, settings)
    aim = _aim(settings, spec)
    aimed_at = spec.targets if aim.variable is None else [spec.targets[aim.variable]]
    if aimed_at == [WIND_DIRECTION]:  # Its network has fixed settings.
        sizes = []
    sweep_values = _sweep_values(settings) if sizes and not grid and settings.method in BACKPROPAGATED else {}
    rows = issue_rows(record.table, spec)
    last = rows[-max(round(TEST_SHARE * len(rows)), 2) :]
    test = Fold.block(TEST_FOLD, last, rows, len(record.table), gap_steps(spec, settings), past=True)
    earlier = test.visible(record)
    blocked = override(settings, {"crossval.folds": settings.tune.folds, "crossval.scheme": "blocked"})
    folds = split(earlier, spec, blocked)

    most_fits = (1 + len(sizes) + sum(map(len, sweep_values.values())) + len(grid)) * len(folds) + 2
    fits = count(1)

    def on_fit() -> None:
        if progress:
            progress(next(fits), most_fits)

    def gains(candidate: Candidate, best: Candidate) -> bool:
        # One lead of one variable can have a Q² so near 1 that no fixed tolerance would ever be gained.
        room = 1 if aim.is_all or np.isinf(best.q2) else 1 - best.q2
        return candidate.q2 > best.q2 + settings.tune.tolerance * room

    scorer = _Scorer(settings, earlier, folds, spec, on_fit)
    (given,) = scorer.score([{}])
    grown, best_size, levelled_off = _grow(sizes, scorer.score, gains)
    sweeps = dict.fromkeys(sizes[0], grown) if sizes else {}
    winner = _best([given, best_size or given])
    for key, values in sweep_values.items():
        sweeps[key] = scorer.score([winner.changes | {key: value} for value in values])
        winner = _best([winner, *sweeps[key]])
    searched = scorer.score([winner.changes | changes for changes in grid])
    winner = _best([winner, *searched])
    if winner.failure:
        raise ConfigError(f"None of the settings could be trained. {winner.failure}")
    if winner.q2 == -np.inf:
        names = ", ".join(VARIABLES[column].label for column in aimed_at)
        raise DataError(f"The readings of {names} in {record.name} never change, so Q² cannot choose; check the file.")

    finalists: dict[str, Changes] = {WINNER: winner.changes}
    if winner.changes and not given.failure:
        finalists[GIVEN] = {}
    tester = _Scorer(settings, record, [test], spec, on_fit)
    tested = dict(zip(finalists, tester.score(list(finalists.values())), strict=True))
    if failure := tested[WINNER].failure:
        raise ConfigError(f"The best settings, {winner.changes}, failed on more data. {failure}")
    return Tuning(
        variables=spec.targets,
        aim=aim,
        given=given,
        baselines=scorer.baselines(),
        sweeps=sweeps,
        levelled_off=levelled_off,
        searched=searched,
        winner=winner,
        given_settings=settings,
        settings=override(settings, winner.changes),
        test=tested | tester.baselines(),
        test_span=(record.table.index[last[0]], record.table.index[last[-1]]),
    )


def _aim(settings: Settings, spec: FeatureSpec) -> Aim:
    lead = None if settings.tune.lead is None else trials.lead_position(settings.tune.lead, spec)
    if settings.tune.target is None:
        return Aim(lead=lead)
    named = [column for column in columns_named([settings.tune.target]) if column in spec.targets]
    if len(named) != 1:
        choices = ", ".join(VARIABLES[column].name for column in spec.targets)
        raise ConfigError(
            f"tune cannot aim at {settings.tune.target[:60]!r}; name one of the variables that are forecast, "
            f"{choices}, or add it to targets."
        )
    return Aim(spec.targets.index(named[0]), lead)


def _sweep_values(settings: Settings) -> dict[str, list[Any]]:
    """The activations and the rates to try, among which are the given ones."""
    return {
        ACTIVATION: list(dict.fromkeys([settings.network.activation, *ACTIVATIONS])),
        RATE: [float(f"{factor * settings.training.rate:.6g}") for factor in RATE_FACTORS],
    }


def _plain_value(settings: Settings, key: str) -> Any:
    return reduce(getitem, key.split(".", 2), to_plain(settings))


def _sizes(settings: Settings) -> list[Changes]:
    """The sizes to try, smallest first. A perceptron's later layers keep their proportion to the first."""
    capabilities = method_named(settings.method).capabilities
    sizes = sorted(set(settings.tune.hidden))
    if key := capabilities.size:
        return [{key: size} for size in _typed_values(settings, key, sizes, "tune.hidden")]
    if not capabilities.hidden_layers:
        return []
    shape = settings.network.hidden or [1]
    return [{HIDDEN: [max(round(size * width / shape[0]), 1) for width in shape]} for size in sizes]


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
        typed[key] = _typed_values(settings, key, values, "tune.search")
        if not key.startswith(MODEL_KEYS):
            raise ConfigError(
                f"tune.search cannot vary {key}; it takes method and keys of features, network, training and "
                "the method's own group, such as training.rate."
            )
    return [dict(zip(typed, values, strict=True)) for values in product(*typed.values())] if typed else []


def _typed_values(settings: Settings, key: str, values: list[Any], source: str) -> list[Any]:
    """The values that the setting `source` lists for another, checked before any is trained."""
    try:
        each = [override(settings, {key: value}) for value in values]
        for changed in each:
            method_named(changed.method)
    except ConfigError as error:
        raise ConfigError(f"In {source}: {error}") from None
    return [_plain_value(changed, key) for changed in each]


def _grow(
    sizes: list[Changes],
    validate: Callable[[list[Changes]], list[Candidate]],
    gains: Callable[[Candidate, Candidate], bool],
) -> tuple[list[Candidate], Candidate | None, bool]:
    """The sizes tried, the last that `gains` on the smaller ones, and whether a larger one then did not."""
    tried: list[Candidate] = []
    best = None
    misses = 0
    while len(tried) < len(sizes) and misses < PATIENCE:
        # Whatever these score, all are needed, so they can run at once.
        for candidate in validate(sizes[len(tried) :][: PATIENCE - misses]):
            tried.append(candidate)
            if best is None or gains(candidate, best):
                best = candidate
                misses = 0
            else:
                misses += 1
    return tried, best, any(not candidate.failure for candidate in tried[len(tried) - misses :])


def _best(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.q2)


def _try(settings: Settings, record: Record, fold: Fold, spec: FeatureSpec) -> _Outcome | str:
    """Forecasts of cases that were fitted on and of the fold's own, or why the settings cannot be trained."""
    started = time.process_time()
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
    seconds = time.process_time() - started
    training, held_out = _fitted_and_held_out(partial(trials.model_pairs, model), record, fold, spec)
    if fold.number != TEST_FOLD:
        return _Outcome(training, held_out, seconds)
    forecast = pipeline.forecast(model, record, subsample(fold.scored, EVENT_CASES))
    return _Outcome(training, held_out, seconds, events.match(forecast, record, fold.visible(record), settings))


def _fitted_and_held_out(pairs: Callable[..., Any], record: Record, fold: Fold, spec: FeatureSpec) -> tuple[Any, Any]:
    """What `trials.model_pairs` or `baseline_pairs` gives for cases that were fitted on, and for the fold's own."""
    fitted = subsample(fold.fitted, max(TRAINING_CASES, TRAINING_STEPS // spec.horizon))
    training = pairs(fold.visible(record), fold, fitted, spec)
    return training, pairs(record, fold, subsample(fold.scored, SCORED_CASES), spec)
