"""Scoring forecasts that were issued against what was then observed, and beside those of rivals.

    files, foreign, cells   a file or a DataFrame to `forecasts.Forecasts`
    grid, days              those on the cases and leads that are scored, by step or by local day
    guidance, references    what they are compared with
    chances                 the probabilities by day, and the alerts that they give
    scoring                 all of that to an evaluation, a few weeks at a time

`evaluate` takes these steps in order.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.models.model import Model
from weatherbp.products.checks import require_own
from weatherbp.settings import Settings
from weatherbp.stations import Record, read_record
from weatherbp.stations.columns import own_names
from weatherbp.variables import VARIABLES
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.verify.files import read_forecasts, without_quantile
from weatherbp.verification.verify.forecasts import Forecasts
from weatherbp.verification.verify.foreign import with_settled_units
from weatherbp.verification.verify.scoring import score

__all__ = ["Forecasts", "evaluate", "read_forecasts"]


def evaluate(
    forecasts: Any,
    data: Any,
    settings: Settings,
    model: Model | None = None,
    *,
    guidance: Any = None,
    against: Sequence[Any] = (),
    daily: bool = False,
) -> tuple[Evaluation, Record]:
    """Score `forecasts` on the observations in `data`, and write nothing. Gives the record that they were scored on.

    Each source is a path or a DataFrame, and one of forecasts may also be `Forecasts`. `guidance` takes the place of
    what the settings name, and `against` are other people's forecasts. Whole local days are scored if `daily` is set or
    any of the forecasts are only by day.

    `model` holds the expected MAE that errors are compared with. Its training need not have ended before the forecasts,
    since an archive outlives many models.
    """
    timezone = settings.timezone or (model.origin.timezone if model and model.origin else None)
    sources = [
        one if isinstance(one, Forecasts) else read_forecasts(one, timezone, own_names(settings))
        for one in (forecasts, *against)
    ]
    record = _read_for(sources[0], data, settings, model)
    if model and model.origin:
        require_own(model, record, settings)
    has_id = record.origin.station is not None
    # Someone else's name for the one place in a file need not be the station's id.
    sources = [one.of_station(record.name, has_id=has_id and one.is_own) for one in sources]
    subject, *rivals = (with_settled_units(one, record, settings) for one in sources)
    return score(subject, rivals, guidance, record, settings, model, daily=daily)


def _read_for(forecasts: Forecasts, data: Any, settings: Settings, model: Model | None) -> Record:
    """The station's record, with the user's own columns that the forecasts have, unless the data lacks one."""
    like = model.origin if model else None
    banded = [median for median, level in map(without_quantile, forecasts.columns) if level]
    if not len(forecasts.steps):
        banded = [re.sub(r"_(min|max)(?=$|_[a-z]+$)", "", column) for column in banded]
    unnamed = [one for one in dict.fromkeys(banded) if one not in VARIABLES and one not in own_names(settings)]
    if unnamed:
        with suppress(DataError):
            return read_record(data, structs.replace(settings, inputs=[*settings.inputs, *unnamed]), like=like)
    return read_record(data, settings, like=like)
