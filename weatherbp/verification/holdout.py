"""Training a model, and judging it on the stretches that its members left out."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import WeatherbpError
from weatherbp.models.fitting import Progress
from weatherbp.models.model import Model
from weatherbp.models.references import Persistence
from weatherbp.models.storage import load_model
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification import drift, scores
from weatherbp.verification.evaluation import Evaluation, logs_of
from weatherbp.verification.pairs import MatchedPairs


@dataclass(frozen=True)
class ScoredModel:
    model: Model
    evaluation: Evaluation


def train_and_score(record: Record, settings: Settings, progress: Progress | None = None) -> ScoredModel:
    """A model fitted to all of `record`, whose `skill` holds its held-out scores."""
    pipeline.require_enough(record)
    fit = pipeline.train(record, settings, progress=progress)
    model, fitting = fit.model, fit.fitting
    held_out = fitting.held_out
    references = {
        "climatology": fitting.climatology,
        "persistence": Persistence().predict(fitting.cases, held_out.leads),
    }
    pairs = MatchedPairs.of(held_out, record.table, references, settings.quantiles, fitting.folds + 1)
    notices = held_out.notices
    if settings.features.annual_harmonics and not model.forecaster.spec.annual_harmonics:
        notices += ("With under a year of data, climatology knows no seasons. That makes it easier to beat.",)
    evaluation = Evaluation("train", pairs, notices=notices, logs=logs_of(model.forecaster))
    skill = {name: evaluation.pooled(name) for name in ("mae", "rmse", "bias", "q2")}
    skill |= {f"{name}_mae": evaluation.pooled("mae", name) for name in references} | drift.promise(pairs)
    model = structs.replace(model, skill=skill)
    if loses(model):
        notice = f"On held-out data this model's error is {against_climatology(model) - 1:.1%} above climatology's."
        evaluation = replace(evaluation, notices=(notice, *evaluation.notices))
    return ScoredModel(model, evaluation)


def against_climatology(model: Model) -> float:
    """The model's held-out MAE over climatology's, averaged over leads and variables. Above 1, it loses."""
    if "mae" not in model.skill:
        return np.nan
    return float(scores.mean(scores.ratio(model.skill["mae"], model.skill["climatology_mae"]).ravel()))


def loses(model: Model) -> bool:
    return against_climatology(model) > 1.001  # climatology as the method ties with itself, to rounding


def setback(model: Model, path: str | Path) -> str | None:
    """Why `model` must not replace the one at `path`: it loses to climatology, and that one does not."""
    try:
        if not loses(model) or loses(load_model(path)):
            return None
    except WeatherbpError:  # there is no model there to keep
        return None
    return (
        f"The new model's held-out error is {against_climatology(model) - 1:.1%} above climatology's, so {path} was "
        "kept. Check the newest data and the settings, or save it elsewhere with --model."
    )
