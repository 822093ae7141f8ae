"""Scoring a new model on the blocks that its members left out, and whether it is fit to replace the last one."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import DataError, WeatherbpError
from weatherbp.models.fitting import Progress
from weatherbp.models.methods.references import Persistence
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.parallel import together
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record
from weatherbp.verification import drift, events, references, scores
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import BASELINES, MatchedPairs, main_score

TIE = 1.001  # Climatology as the method differs from climatology as the reference by rounding alone.
EVENT_ISSUES = 400  # Drawing scenarios is slow, so events are scored on these many issue times. `crossval` takes more.


@dataclass(frozen=True)
class ScoredModel:
    model: Model
    evaluation: Evaluation


def train_and_score(record: Record, settings: Settings, progress: Progress | None = None) -> ScoredModel:
    """A model fitted to all of `record`, whose `skill` holds its held-out scores."""
    pipeline.require_enough(record)
    trained = pipeline.train(record, settings, progress=progress)
    crossfit = trained.crossfit
    forecaster = crossfit.forecaster
    spec = forecaster.spec
    held_out = trained.held_out
    folds = crossfit.sample.folds + 1

    def match_values() -> MatchedPairs:
        medians = {
            "climatology": crossfit.held_out_climatology(),
            "persistence": Persistence().predict(crossfit.sample.cases, spec.leads),
        }
        splits = (
            (_unscored_rows(record, held_out.rows[folds == fold], spec.leads), folds == fold)
            for fold in np.unique(folds)
        )
        baselines = references.of_all_targets(
            medians, record.table, spec, held_out.rows, splits, settings.rain_at_least
        )
        return MatchedPairs.of(held_out, record.table, baselines, settings.quantiles, folds)

    def match_events() -> list[events.EventPairs]:
        sample = subsample(np.arange(len(held_out)), EVENT_ISSUES)
        shape = structs.replace(held_out.shape, minimum_shift=trained.model.forecaster.spread.shape.minimum_shift)
        return events.join(
            [events.match(replace(held_out[sample], shape=shape), record, record, settings, folds[sample])]
        )

    pairs, event_pairs = together(settings.jobs, match_values, match_events)
    if np.isnan(pairs.observed).all():
        raise DataError(
            f"{record.name} has nothing to learn from, since no reading follows another within the horizon; "
            "set a longer horizon, or set step to the time between readings."
        )
    notices = trained.held_out.notices
    if settings.features.annual_harmonics and spec.variables and not spec.annual_harmonics:
        notices += ("With under a year of data, climatology is the last 30 days' mean and the usual daily cycle.",)
    evaluation = Evaluation(
        "train",
        pairs,
        notices=notices,
        logs=forecaster.logs,
        rain_logs=forecaster.rain_logs,
        events=event_pairs,
        forecaster=forecaster,
    )

    skill = {name: evaluation.pooled(name) for name in ("mae", "rmse", "bias", "q2")}
    skill |= {f"{name}_{score}": evaluation.pooled(score, name) for name in BASELINES for score in ("mae", "rmse")}
    model = structs.replace(trained.model, skill=skill | drift.seasonal_mae(pairs))
    if _against_climatology(model) > TIE:
        notice = f"On held-out data this model's error is {_against_climatology(model) - 1:.1%} above climatology's."
        evaluation = replace(evaluation, notices=(notice, *notices))
    return ScoredModel(model, evaluation)


def reason_not_to_save(model: Model, path: str | Path) -> str | None:
    """Why `model` must not replace the one at `path`: it loses to climatology, and that one does not."""
    if not _against_climatology(model) > TIE:
        return None
    try:
        if _against_climatology(load_model(path)) > TIE:
            return None
    except WeatherbpError:  # There is no model there to keep.
        return None
    return (
        f"The new model's held-out error is {_against_climatology(model) - 1:.1%} above climatology's, so {path} was "
        "kept. Check the newest data and the settings, or save it elsewhere with --model."
    )


def scored_targets(model: Model) -> list[str]:
    """The variables along the last axis of a model's `skill`. One of format 1 has no scores for its rain."""
    spec = model.forecaster.spec
    return spec.targets[: model.skill["mae"].shape[1]] if model.skill else spec.variables


def _unscored_rows(record: Record, rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """The positions in the table that no forecast issued at `rows` is scored on."""
    return np.flatnonzero(~np.isin(np.arange(len(record.table)), rows[:, None] + leads, kind="table"))


def _against_climatology(model: Model) -> float:
    """The model's held-out error over climatology's, averaged over leads and variables, or NaN if it has no scores."""
    if "mae" not in model.skill:
        return np.nan
    ratios = [
        scores.ratio(model.skill[score][:, index], model.skill[f"climatology_{score}"][:, index])
        for index, score in enumerate(map(main_score, scored_targets(model)))
    ]
    return float(scores.mean(np.concatenate(ratios)))
