"""One model for many stations, which needs only a station's last 30 days. The built-in model is made here."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.config import to_plain
from weatherbp.errors import ConfigError, DataError
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.augmentation import COLUMNS, augment
from weatherbp.models.fitting import BLOCK_DAYS, Progress, Recipe, cross_fit
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods import method_named
from weatherbp.models.model import Model
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.variables import DAY

CASES = 500_000  # In all, however many stations there are. They take about 5 GB.
RECIPE = Recipe(CASES, CASES, CASES, calibration_cases=60_000, shrink_spread=False, keep_climatology=False)
STATION_DAYS = 20 * 365  # A shorter record is gone through again, augmented afresh, so that all count equally.
MOST_DAYS = 400 * 365  # Of all stations together, which bounds memory.
PIECE_DAYS = (6, 400)  # The shortest and longest piece. Short ones teach the model to forecast from little history.
UNSEEN_STATION_FACTOR = 1.035  # The error at a benchmark station when left out of the pool, over that when in it.


def pool(records: Sequence[Record], settings: Settings, progress: Progress | None = None) -> Model:
    """Fit a pooled model to records of one step, each counting about equally."""
    pretrainable = method_named(settings.method).capabilities.pretrainable
    if not pretrainable or settings.training.evidence or settings.network.output_activation != "identity":
        raise ConfigError(
            "A pooled model is a network with an identity output and no evidence; leave those settings out."
        )
    steps = {record.origin.step_seconds for record in records}
    if len(steps) != 1:
        raise DataError("The stations do not all have the same step; give one with --set step=1h.")
    tables = [record.table.reindex(columns=COLUMNS) for record in records]
    spec = plan(pd.concat(tables, ignore_index=True), steps.pop(), settings, pooled=True)
    table, blocks = _training_table(tables, spec, np.random.default_rng(settings.seed))
    forecaster = cross_fit(table, spec, settings, blocks=blocks, recipe=RECIPE, progress=progress).forecaster
    forecaster.spread.factor[:] *= UNSEEN_STATION_FACTOR
    _to_half_precision(forecaster)
    return Model(forecaster, f"pool of {len(records)} stations", to_plain(settings))


def _training_table(
    tables: list[pd.DataFrame], spec: FeatureSpec, rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Augmented pieces of the records, too far apart for one to be another's past or future, and each row's block.

    Blocks go by date, so that all copies of a spell of weather are held out together.
    """
    step = spec.step_seconds
    gap = np.full((spec.memory + spec.horizon, len(COLUMNS)), np.nan)
    length = min(STATION_DAYS, MOST_DAYS // len(tables)) * DAY // step
    stations = [table.to_numpy() for table in tables]
    parts = []
    blocks = []
    for table, values in zip(tables, stations, strict=True):
        for piece in _pieces(len(values), length, spec.period, rng):
            other = stations[rng.integers(len(stations))]
            parts += [augment(values[piece], other, spec.period, rng), gap]
            days = table.index[piece].as_unit("s").asi8 // DAY
            blocks += [days // (BLOCK_DAYS * max(step // DAY, 1)), np.zeros(len(gap), int)]
    whole = pd.DataFrame(np.concatenate(parts), columns=COLUMNS)
    whole.index = pd.to_datetime(np.arange(len(whole)) * step, unit="s")
    return whole, np.concatenate(blocks)


def _pieces(rows: int, wanted: int, period: int, rng: np.random.Generator) -> Iterator[slice]:
    """Stretches of a record that add up to `wanted` rows, going round it as often as that takes."""
    start = int(rng.integers(rows))
    while wanted > 0:
        days = np.exp(rng.uniform(*np.log(PIECE_DAYS)))
        stop = min(start + int(days * period), rows)
        yield slice(start, stop)
        wanted -= max(stop - start, PIECE_DAYS[0] * period)
        start = stop % rows


def _to_half_precision(forecaster: Forecaster) -> None:
    """Keep every network's parameters in float16, which halves the file and changes no forecast that matters."""
    regressors = [width.regressor for width in forecaster.spread.members]
    for member in forecaster.members:
        regressors += member.parameters.regressors.values()
    for regressor in regressors:
        if regressor.network:
            halved = regressor.network.parameters.astype(np.float16)
            regressor.network = structs.replace(regressor.network, parameters=halved)
