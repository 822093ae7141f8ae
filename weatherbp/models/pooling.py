"""One model for many stations, which needs only a station's last 30 days. The built-in model is made here."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.config import to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.spec import DAY, plan
from weatherbp.models.disguises import COLUMNS, disguise
from weatherbp.models.fitting import Progress, fit_forecaster, issue_rows
from weatherbp.models.model import Model
from weatherbp.models.splits import BLOCK_DAYS, thin
from weatherbp.nn.perceptron import Network
from weatherbp.settings import Settings
from weatherbp.stations import Record

CASES = 500_000  # in all, however many stations there are
STATION_DAYS = 20 * 365  # a shorter record is gone through again, disguised afresh, until it is about this long
MOST_DAYS = 400 * 365  # of all stations together
STRANGER = 1.035  # errors at a station that was left out of the pool, over those when it was in it
PIECE_DAYS = (6, 400)  # the shortest and longest stretch that is cut off from its past


def pool(records: Sequence[Record], settings: Settings, progress: Progress | None = None) -> Model:
    """Fit a pooled model to records of one step, each counting about equally.

    The records are cut into pieces, so that many cases have a short history. Each piece is disguised as another
    station's, and all are laid end to end in one table, too far apart for one to be another's past or future.
    """
    if settings.method != "network" or settings.training.evidence or settings.network.output_activation != "identity":
        raise ConfigError(
            "A pooled model is a network with an identity output and no evidence; leave those settings out."
        )
    steps = {record.origin.step_seconds for record in records}
    if len(steps) != 1:
        raise DataError("The stations do not all have the same step; give one with --set step=1h.")
    step, rng = steps.pop(), np.random.default_rng(settings.seed)
    usable = pd.concat([record.table.reindex(columns=COLUMNS) for record in records], ignore_index=True)
    usable.index = pd.date_range("2000", periods=len(usable), freq="s")
    spec = msgspec.structs.replace(
        plan(usable, step, settings), annual_harmonics=0, daily_harmonics=0, utc_offset=None, pooled=True
    )
    gap = np.full((spec.memory + spec.horizon, len(COLUMNS)), np.nan)
    length = min(STATION_DAYS, MOST_DAYS // len(records)) * DAY // step
    parts, blocks = [], []
    stations = [record.table.reindex(columns=COLUMNS).to_numpy() for record in records]
    for record, values in zip(records, stations, strict=True):
        for piece in _pieces(len(values), length, spec.period, rng):
            parts += [disguise(values[piece], stations[rng.integers(len(stations))], spec.period, rng), gap]
            # Blocks go by date, so that all copies of a spell of weather are held out together.
            days = record.table.index[piece].as_unit("s").asi8 // DAY
            blocks += [days // (BLOCK_DAYS * max(step // DAY, 1)), np.zeros(len(gap), int)]
    table = pd.DataFrame(np.concatenate(parts), columns=COLUMNS)
    table.index = pd.to_datetime(np.arange(len(table)) * step, unit="s")
    rows = thin(issue_rows(table, spec), CASES)
    fitting = fit_forecaster(table, spec, settings, rows=rows, blocks=np.concatenate(blocks)[rows], progress=progress)
    fitting.forecaster.uncertainty.factor[:] *= STRANGER
    _halve(fitting.forecaster)
    return Model(fitting.forecaster, f"pool of {len(records)} stations", to_plain(settings))


def _pieces(rows: int, wanted: int, period: int, rng: np.random.Generator) -> Iterator[slice]:
    """Stretches of a record that add up to `wanted` rows, going round it as often as that takes."""
    start = int(rng.integers(rows))
    while wanted > 0:
        stop = min(start + int(np.exp(rng.uniform(*np.log(PIECE_DAYS))) * period), rows)
        yield slice(start, stop)
        wanted, start = wanted - max(stop - start, PIECE_DAYS[0] * period), stop % rows


def _halve(part: Any) -> None:
    """Keep every network's parameters in float16, which halves the file and changes no forecast that matters."""
    if isinstance(part, Network):
        msgspec.structs.force_setattr(part, "parameters", part.parameters.astype(np.float16))
    elif isinstance(part, msgspec.Struct | list):
        for child in part if isinstance(part, list) else msgspec.structs.astuple(part):
            _halve(child)
