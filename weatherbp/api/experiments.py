"""The functions that score forecasts and settings. Each imports its own machinery, so that the others start sooner."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import pandas as pd

from weatherbp.api.advice import with_python_advice
from weatherbp.api.call import Call, Config, as_list, as_model, as_source, configured_model
from weatherbp.api.keywords import (
    CrossvalKeywords,
    Data,
    Source,
    Span,
    TrainKeywords,
    TuneKeywords,
    VerifyKeywords,
    refuse_unused,
)
from weatherbp.api.results import Comparison, CrossValidation, Trials, Verification
from weatherbp.config import nested, non_default
from weatherbp.errors import UsageError
from weatherbp.models.model import Model
from weatherbp.settings import Duration, Settings

if TYPE_CHECKING:
    from weatherbp.verification.entries import Entry

EntryLike: TypeAlias = str | Path | Mapping[str, Any]


@with_python_advice
def crossval(
    data: Data | None = None, *, config: Config = None, **settings: Unpack[CrossvalKeywords]
) -> CrossValidation:
    """The rows of `scores.csv`: each fold's scores and the pooled ones, by method, variable and lead.

    The table also has the `predictions` that were scored, the `importance` of the inputs and the scores of `events`.
    """
    from weatherbp.verification.crossval import crossval as cross_validate

    call = Call("crossval", data, config, settings)
    record = call.gather()
    return CrossValidation.of(cross_validate(record, call.settings), record, call.settings)


@with_python_advice
def compare(
    data: Data | None = None,
    entries: Sequence[EntryLike] | Mapping[str, EntryLike] = (),
    *,
    lead: Span | None = None,
    config: Config = None,
    **settings: Unpack[CrossvalKeywords],
) -> Comparison:
    """Several `entries` scored on the same folds, and ranked for each variable over all leads or at one `lead`.

    An entry is a method, a config, "default", or a dictionary of settings, which may name a `config`. Give them in a
    list, or in a dictionary by label. `config` is one more entry, and other keywords apply to all.

    The table also has the test of all `differences`, the `scores` by fold and lead, and the `predictions`.
    """
    from weatherbp.verification import comparison
    from weatherbp.verification.entries import labelled_settings

    call = Call("compare", data, None, settings)
    try:
        at_lead = None if lead is None else Duration.parse(lead)
    except ValueError:
        raise UsageError(f"lead cannot be {lead!r}; give a duration such as '24h'.") from None
    if isinstance(entries, Mapping):
        listed = [_entry(entry, str(label)) for label, entry in entries.items()]
    else:
        listed = [_entry(entry) for entry in as_list(entries)]
    by_label = labelled_settings([*listed, *([_entry(config)] if config else [])], call.changes)
    return Comparison.of(comparison.compare(by_label, comparison.gather_each(by_label, call.gather), at_lead))


@with_python_advice
def tune(data: Data | None = None, *, config: Config = None, **settings: Unpack[TuneKeywords]) -> Trials:
    """The rows of `trials.csv`: the scores of every setting that was tried, and of the winner on a test period.

    `tune={"target": "temperature", "lead": "24h"}` aims at one variable and lead. To train with the winner's settings,
    call `train(data, **trials.settings)`.
    """
    from weatherbp.verification import tuning

    call = Call("tune", data, config, settings)
    if {"crossval.folds", "crossval.scheme"} & call.given.keys():
        raise UsageError("tune has folds of its own, and takes only the gap of crossval=; give tune={'folds': 3}.")
    record = call.gather()
    found = tuning.tune(record, call.settings)
    sources = {name: source for name, source in settings.items() if name in ("guidance", "nearby")}
    return Trials.of(found, record, _training_keywords(found.settings) | sources)


@with_python_advice
def verify(
    forecasts: Source,
    data: Data | None = None,
    model: Model | str | Path | None = None,
    *,
    against: Source | Sequence[Source] = (),
    daily: bool = False,
    config: Config = None,
    **settings: Unpack[VerifyKeywords],
) -> Verification:
    """The rows of `scores.csv` for past `forecasts`, a hindcast or an archive, against the observations in `data`.

    Other people's forecasts to score `against` give the table its `rivals`. With `daily`, whole days are scored.
    With the `model` that made them, or a config that has one, the notices say whether its errors have drifted.
    """
    from weatherbp.verification.verify import evaluate

    model = configured_model(config, settings.get("station")) if model is None else model
    call = Call("verify", data, config, settings, None if model is None else as_model(model))
    evaluation, record = evaluate(
        as_source(forecasts),
        call.source(call.settings),
        call.settings,
        call.model,
        guidance=call.guidance,
        against=as_list(against),
        daily=daily,
    )
    return Verification.of(evaluation, record, call.settings)


def _entry(entry: object, label: str | None = None) -> "Entry":
    from weatherbp.verification.entries import DEFAULT, Entry

    if isinstance(entry, str | Path):
        return Entry(entry, label=label)
    if not isinstance(entry, Mapping):
        raise UsageError(
            f"An entry cannot be of type {type(entry).__name__}, since each fold trains a model of its own; give a "
            "method, a config or a dictionary of settings."
        )
    own = dict(entry)
    name = own.pop("config", DEFAULT)
    refuse_unused("compare", own)
    if any(isinstance(one, pd.DataFrame) for value in own.values() for one in as_list(value)):
        raise UsageError("One entry's own guidance or nearby stations must be files; give their paths.")
    return Entry(name, own, label)


def _training_keywords(settings: Settings) -> dict[str, Any]:
    """The keywords that give `train` these settings. Those that are the defaults are left out."""
    return {
        name: value for name, value in nested(non_default(settings)).items() if name in TrainKeywords.__annotations__
    }
