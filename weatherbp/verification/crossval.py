"""Cross-validation: each fold is forecast by a model, and by references, that were fitted without it."""

from collections import Counter
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from joblib import cpu_count
from msgspec import structs

from weatherbp import pipeline
from weatherbp.features.spec import plan
from weatherbp.models.fitting import MOST_CASES, Progress
from weatherbp.models.forecaster import prepare
from weatherbp.models.model import Model
from weatherbp.models.splits import thin
from weatherbp.nn.trainer import Log
from weatherbp.parallel import threads
from weatherbp.pipeline import require_enough
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record
from weatherbp.verification import bootstrap, events, folds, importance, references
from weatherbp.verification.evaluation import Evaluation, logs_of
from weatherbp.verification.pairs import MatchedPairs

# A long record is scored at evenly spread issue times, since neighbouring hours add little but work.
MOST_VALUES, LEAST_ISSUES, MOST_A_DAY = 1_500_000, 2000, 6
SHUFFLED_ISSUES = 1000
EVENT_ISSUES = 1000  # or one a day if that is more, since a day's forecasts share their outcome


@dataclass(frozen=True)
class _Result:
    pairs: MatchedPairs
    logs: list[Log]
    shuffled: pd.DataFrame | None
    seasonal: bool
    events: list[events.EventPairs]
    notices: tuple[str, ...]


def crossval(record: Record, settings: Settings, progress: Progress | None = None) -> Evaluation:
    """Scores by fold and pooled, by the scheme in `settings.crossval`."""
    require_enough(record)
    spec = plan(record.table, record.origin.step_seconds, settings)
    parts, cores = folds.split(record, spec, settings), settings.jobs or cpu_count()
    most = min(MOST_VALUES // (spec.horizon * len(spec.variables)), MOST_A_DAY * len(record.table) // spec.period)
    issues = max(most, LEAST_ISSUES)
    epochs = count(1)

    def tick(_: int, total: int) -> None:
        if progress:
            progress(next(epochs), total * len(parts))

    def judge(fold: folds.Fold) -> _Result:
        # Folds take a core each. Those of the last round, if they are fewer, share the spare ones among their members.
        together = min(cores, len(parts) - (fold.number - 1) // cores * cores)
        own = structs.replace(settings, jobs=cores // together)
        return _judge(fold, thin(fold.scored, issues // len(parts)), record, own, tick)

    with threads(cores) as mapper:
        results: list[_Result] = list(mapper(judge, parts))
    pairs = MatchedPairs.join([result.pairs for result in results], spec.variables)
    skill, by_lead = bootstrap.skill_intervals(pairs, settings.seed)
    shuffled = [result.shuffled for result in results if result.shuffled is not None]

    notices, gap = [], Duration.parse(folds.gap_steps(spec, settings) * record.step)
    if settings.crossval.gap is not None and settings.crossval.gap < spec.horizon * record.step:
        notices.append(f"The gap was widened to the horizon, {gap}, so that no scored value was fitted.")
    for notice, times in Counter(notice for result in results for notice in result.notices).items():
        notices.append(f"In {times} of {len(parts)} folds: {notice}")
    if lacking := sum(not result.seasonal for result in results) if spec.annual_harmonics else 0:
        notices.append(
            f"{lacking} of {len(parts)} folds left under a year to fit on, so their models and their climatology "
            "know no seasons. That makes climatology easier to beat."
        )
    return Evaluation(
        "crossval",
        pairs,
        settings.crossval.scheme,
        tuple(notices),
        logs=[log for result in results for log in result.logs],
        skill=skill,
        skill_by_lead=by_lead,
        importance=importance.rises(shuffled) if shuffled else {},
        events=events.join([result.events for result in results]),
    )


def _judge(fold: folds.Fold, rows: np.ndarray, record: Record, settings: Settings, progress: Progress) -> _Result:
    model, notices = _fit(fold, record, settings, progress)
    forecaster, spec = model.forecaster, model.forecaster.spec
    forecast = pipeline.forecast(model, record, rows)

    visible = fold.visible(record)
    fitted = prepare(visible.table, thin(fold.fitted, MOST_CASES), spec)
    scored = prepare(record.table, rows, spec)
    others = references.forecasts(references.applicable(spec), fitted, scored, settings)
    pairs = MatchedPairs.of(forecast, record.table, others, settings.quantiles, np.full(len(rows), fold.number))

    shuffled = None
    if settings.method in ("network", "linear"):
        some = scored[thin(np.arange(len(rows)), SHUFFLED_ISSUES // settings.crossval.folds)]
        some = forecaster.parent.advise(some) if forecaster.parent else some
        shuffled = importance.shuffled_errors(forecaster, some, np.random.default_rng([settings.seed, fold.number]))
    wanted = max(EVENT_ISSUES // settings.crossval.folds, len(fold.scored) // spec.period)
    chances = events.trials(forecast[thin(np.arange(len(rows)), wanted)], record, visible, settings)
    return _Result(pairs, logs_of(forecaster), shuffled, spec.annual_harmonics > 0, chances, notices)


def _fit(fold: folds.Fold, record: Record, settings: Settings, progress: Progress) -> tuple[Model, tuple[str, ...]]:
    """The model and what its fitting had to say. The training cases are let go."""
    fit = fold.fit(record, settings, progress)
    return fit.model, fit.fitting.held_out.notices
