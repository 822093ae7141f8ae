"""Trying settings on a fold, as `compare` and `tune` do, with many such fits side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed

from weatherbp import pipeline
from weatherbp.config import defaults, override
from weatherbp.errors import ConfigError
from weatherbp.features.cases import Cases
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.forecast import in_hours
from weatherbp.models.model import Model
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record
from weatherbp.variables import RAIN
from weatherbp.verification.folds import Fold
from weatherbp.verification.pairs import BASELINES, OURS, MatchedPairs, References, outcomes, select

Result = TypeVar("Result")


def in_processes(tasks: Iterable[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """Each task's result, in order. Threads would not do, since a small network spends its time in the interpreter."""
    parallel = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
    return parallel(delayed(task)() for task in tasks)


def model_pairs(
    model: Model, record: Record, fold: Fold, rows: np.ndarray, scored: FeatureSpec, levels: Sequence[float] = ()
) -> MatchedPairs:
    """A model's forecasts issued at `rows`, of the targets and leads of `scored`, with quantiles at these `levels`."""
    forecast = pipeline.forecast(model, record, rows).up_to(scored.horizon)
    no_references = References(scored.targets, {}, {})
    return MatchedPairs.of(forecast, record.table, no_references, levels, np.full(len(rows), fold.number))


def baseline_pairs(
    settings: Settings, record: Record, fold: Fold, rows: np.ndarray, scored: FeatureSpec
) -> dict[str, MatchedPairs]:
    """As `model_pairs`, for each baseline. They have the default features, so that no setting on trial moves them."""
    plain = override(defaults(), {"targets": settings.targets, "horizon": scored.horizon * record.step})
    spec = plan(fold.visible(record).table, record.origin.step_seconds, plain)
    found = fold.references(list(BASELINES), record, Cases.at(record.table, rows, spec), settings)
    pairs = {}
    for name in BASELINES:
        forecast = select(found.forecasts[name], spec.targets, scored.targets)
        has_chance = found.wet_chances and RAIN in scored.targets
        pairs[name] = MatchedPairs(
            issued=record.table.index[rows],
            rows=rows,
            folds=np.full(len(rows), fold.number),
            step=record.step,
            lead_hours=in_hours(spec.leads, record.step),
            variables=scored.targets,
            observed=outcomes(record.table, scored.targets, rows, forecast),
            forecasts={OURS: forecast},
            quantiles={},
            wet_chances={OURS: found.wet_chances[name]} if has_chance else {},
            wet_from=settings.rain_at_least,
        )
    return pairs


def lead_position(lead: timedelta, scored: FeatureSpec) -> int:
    """Where a lead lies along the leads' axis of the scores."""
    steps, rest = divmod(lead.total_seconds(), scored.step_seconds)
    if rest or not 1 <= steps <= scored.horizon:
        step = Duration(seconds=scored.step_seconds)
        horizon = Duration(seconds=scored.horizon * scored.step_seconds)
        raise ConfigError(
            f"No forecast has a lead of {Duration.parse(lead)}; give a multiple of the step, {step}, "
            f"up to the horizon, {horizon}."
        )
    return int(steps) - 1
