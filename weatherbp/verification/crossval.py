"""Cross-validation: each fold is forecast by a model, and by references, that were fitted without it."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.fitting import Progress
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.model import Model
from weatherbp.parallel import threads, usable_cores
from weatherbp.products.windows import require_local_days
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record, zone_notices
from weatherbp.verification import events, folds, references
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.importance import importance, permutation_errors
from weatherbp.verification.pairs import MatchedPairs
from weatherbp.verification.totals import Totals

IMPORTANCE_ISSUES = 1000
EVENT_ISSUES = 1000  # Or one a day if that is more. One day's forecasts share their outcome.


class _Fitted(NamedTuple):
    """What is kept of a fold's training, whose cases are large."""

    model: Model
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _FoldResult:
    pairs: MatchedPairs
    forecaster: Forecaster
    permutation_errors: pd.DataFrame | None
    events: list[events.EventPairs]
    notices: tuple[str, ...]


def crossval(record: Record, settings: Settings, progress: Progress | None = None) -> Evaluation:
    """Scores by fold and pooled, by the scheme in `settings.crossval`."""
    pipeline.require_enough(record)
    if settings.events:
        require_local_days(record, settings, "the setting events")
    spec = plan(record.table, record.origin.step_seconds, settings)
    all_folds = folds.split(record, spec, settings)
    cores = settings.jobs or usable_cores()
    rows = folds.scored_rows(all_folds, record, spec)
    epochs = count(1)

    def fold_progress(_: int, total: int) -> None:
        if progress:
            progress(next(epochs), total * len(all_folds))

    def fit(fold: folds.Fold, jobs: int = 1) -> _Fitted:
        trained = fold.train(record, structs.replace(settings, jobs=jobs), fold_progress)
        return _Fitted(trained.model, trained.held_out.notices)

    # Folds take a core each. The last round may have too few for the cores, so its folds share the spare ones among
    # their members, and the earlier folds wait until then to be scored.
    last_round = (len(all_folds) - 1) % cores + 1
    earlier = all_folds[:-last_round]
    with threads(cores) as mapper:
        fitted = dict(zip((fold.number for fold in earlier), mapper(fit, earlier), strict=True))

        def score(fold: folds.Fold) -> _FoldResult:
            own = fitted.pop(fold.number, None) or fit(fold, cores // last_round)
            return _score(fold, own, rows[fold.number - 1], record, settings)

        results: list[_FoldResult] = list(mapper(score, all_folds[::-1]))[::-1]
    pairs = MatchedPairs.join([result.pairs for result in results], spec.targets)
    totals = Totals.of(pairs, pairs.block_starts)
    skill, skill_by_lead = totals.skill_intervals(settings.seed)
    permuted = [result.permutation_errors for result in results if result.permutation_errors is not None]
    return Evaluation(
        "crossval",
        pairs,
        settings.crossval.scheme,
        (*_notices(results, spec, settings), *zone_notices(record, settings)),
        logs=[log for result in results for log in result.forecaster.logs],
        rain_logs=[log for result in results for log in result.forecaster.rain_logs],
        skill=skill,
        skill_by_lead=skill_by_lead,
        known_totals=totals,
        importance=importance(permuted) if permuted else {},
        events=events.join([result.events for result in results]),
        forecaster=results[0].forecaster,
    )


def _score(fold: folds.Fold, fitted: _Fitted, rows: np.ndarray, record: Record, settings: Settings) -> _FoldResult:
    model, notices = fitted
    forecaster = model.forecaster
    spec = forecaster.spec
    forecast = pipeline.forecast(model, record, rows)

    visible = fold.visible(record)
    scored = Cases.at(record.table, rows, spec)
    others = fold.references(references.applicable(spec), record, scored, settings)
    pairs = MatchedPairs.of(forecast, record.table, others, settings.quantiles, np.full(len(rows), fold.number))

    positions = np.arange(len(rows))
    sample = scored[subsample(positions, IMPORTANCE_ISSUES // settings.crossval.folds)]
    losses = permutation_errors(forecaster, sample, np.random.default_rng([settings.seed, fold.number]))
    event_issues = max(EVENT_ISSUES // settings.crossval.folds, len(fold.scored) // spec.period)
    event_pairs = events.match(forecast[subsample(positions, event_issues)], record, visible, settings)
    return _FoldResult(pairs, forecaster, losses, event_pairs, notices)


def _notices(results: list[_FoldResult], spec: FeatureSpec, settings: Settings) -> tuple[str, ...]:
    notices = folds.gap_notices(spec, settings)
    for notice, times in Counter(notice for result in results for notice in result.notices).items():
        notices.append(f"In {times} of {len(results)} folds: {notice}")
    unseasonal = sum(not result.forecaster.spec.annual_harmonics for result in results)
    if spec.annual_harmonics and unseasonal:
        notices.append(
            f"{unseasonal} of {len(results)} folds left under a year to fit on, so their models know no seasons, and "
            "their climatology is the last 30 days' mean and the usual daily cycle."
        )
    return tuple(notices)
