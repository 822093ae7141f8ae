"""Scoring a new model on the blocks that its members left out, and whether it is fit to replace the last one."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import WeatherbpError
from weatherbp.models.fitting import Progress
from weatherbp.models.methods.references import Persistence
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification import drift, scores
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import MatchedPairs

TIE = 1.001  # Climatology as the method differs from climatology as the reference by rounding alone.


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
    references = {
        "climatology": crossfit.held_out_climatology(),
        "persistence": Persistence().predict(crossfit.sample.cases, forecaster.spec.leads),
    }
    pairs = MatchedPairs.of(trained.held_out, record.table, references, settings.quantiles, crossfit.sample.folds + 1)
    notices = trained.held_out.notices
    if settings.features.annual_harmonics and not forecaster.spec.annual_harmonics:
        notices += ("With under a year of data, climatology is the last 30 days' mean and the usual daily cycle.",)
    evaluation = Evaluation("train", pairs, notices=notices, logs=forecaster.logs)

    skill = {name: evaluation.pooled(name) for name in ("mae", "rmse", "bias", "q2")}
    skill |= {f"{name}_mae": evaluation.pooled("mae", name) for name in references}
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


def _against_climatology(model: Model) -> float:
    """The model's held-out MAE over climatology's, averaged over leads and variables, or NaN if it has no scores."""
    if "mae" not in model.skill:
        return np.nan
    return float(scores.mean(scores.ratio(model.skill["mae"], model.skill["climatology_mae"]).ravel()))
