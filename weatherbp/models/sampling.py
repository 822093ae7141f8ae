"""Drawing cases from a pool of stations, with regions weighted evenly and some of them left out for validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.spec import FeatureSpec
from weatherbp.models.augmentation import augment
from weatherbp.stations import Record
from weatherbp.stations.resample import LEAST_DAY_COVERAGE, daily_summary
from weatherbp.variables import DAY, HOUR, MAXIMUM, MINIMUM, RAIN, VARIABLES

REGION_DEGREES = 10  # Stations in one cell of this size, about 1,000 km, share much of their weather.
MOST_OVERSAMPLING = 3  # A station is drawn at most this many times its share of the hours, or it would be memorised.
VALIDATION_SHARE = 0.07  # Of the regions. The built-in model has over a hundred, so that leaves out several climates.
LEAST_REGIONS = 5  # With fewer, the end of each record is left out instead.
VALIDATION_END = 0.15
PIECE_DAYS = (60, 400)  # A piece is cut off from its past, so about one case in six has under a month of history.
CASE_HOURS = 4  # One case is drawn for so many hours of a piece. Closer ones would add little but work.
PIECE_CASES = 350  # And at most so many. A piece's cases are alike, so a batch should come from many pieces.
LATITUDE_CHANCE = 0.4  # Most users give none.
MOST_EMPTY_PIECES = 200  # So many in a row are no chance.


@dataclass(frozen=True)
class Station:
    """A record in float32, and its place where that is known."""

    name: str
    table: pd.DataFrame
    step_seconds: int
    latitude: float | None = None
    longitude: float | None = None

    @classmethod
    def of(cls, record: Record, place: tuple[float, float] | None) -> "Station":
        return cls(record.name, record.table.astype(np.float32), record.origin.step_seconds, *(place or ()))

    @property
    def region(self) -> str:
        """Without a place, each station is a region of its own."""
        if self.latitude is None or self.longitude is None:
            return self.name
        return f"{self.latitude // REGION_DEGREES:g},{self.longitude // REGION_DEGREES:g}"

    @cached_property
    def size(self) -> int:
        """The readings of its most complete variable."""
        return int(self.table.count().max())


def leave_out(stations: Sequence[Station], rng: np.random.Generator) -> tuple[list[Station], list[Station]]:
    """The stations to train on, and those to validate on: whole regions, or in a small pool each record's end."""
    regions = sorted({station.region for station in stations})
    if len(regions) < LEAST_REGIONS:
        cuts = [round((1 - VALIDATION_END) * len(station.table)) for station in stations]
        return (
            [replace(one, table=one.table.iloc[:cut]) for one, cut in zip(stations, cuts, strict=True)],
            [replace(one, table=one.table.iloc[cut:]) for one, cut in zip(stations, cuts, strict=True)],
        )
    left_out = set(rng.choice(regions, max(round(VALIDATION_SHARE * len(regions)), 1), replace=False))
    return (
        [station for station in stations if station.region not in left_out],
        [station for station in stations if station.region in left_out],
    )


def chances(stations: Sequence[Station]) -> np.ndarray:
    """The chance of drawing each station. Regions count evenly for their area, as far as MOST_OVERSAMPLING allows."""
    sizes = pd.Series([station.size for station in stations], dtype=float)
    natural = sizes / sizes.sum()
    even = sizes / sizes.groupby([station.region for station in stations]).transform("sum")
    even *= np.cos(np.deg2rad([station.latitude or 0 for station in stations]))
    # What the cap takes from regions with little data goes to the others. The factor that does so is interpolated.
    cap = MOST_OVERSAMPLING * natural.to_numpy()
    wanted = even.to_numpy()
    factors = np.sort(cap / wanted)
    factor = np.interp(1, [0, *(np.minimum(one * wanted, cap).sum() for one in factors)], [0, *factors])
    weights = np.minimum(factor * wanted, cap)
    return weights / weights.sum()


def draw(
    stations: Sequence[Station], spec: FeatureSpec, count: int, rng: np.random.Generator, *, augmented: bool = True
) -> Iterator[Cases]:
    """The cases of random pieces of the stations' records, at the step of `spec`, until there are `count` of them."""
    weights = chances(stations)
    stride = max(CASE_HOURS * HOUR / spec.step_seconds, 1)
    empty_pieces = 0
    while count > 0:
        station = stations[rng.choice(len(stations), p=weights)]
        # A daily piece is as many times longer, so that it holds cases enough for the work of making it.
        length = int(rng.uniform(*PIECE_DAYS) * (1 if spec.period > 1 else 4) * DAY / station.step_seconds)
        start = rng.integers(max(len(station.table) - length, 0) + 1)
        table = at_step(replace(station, table=station.table.iloc[start : start + length]), spec, rng)
        table = augment(table, spec.period, station.latitude, rng) if augmented else table.astype(float)
        rows = issue_rows(table, spec)
        rows = np.sort(rng.choice(rows, min(int(np.ceil(len(rows) / stride)), PIECE_CASES, count), replace=False))
        latitude = station.latitude if rng.random() < LATITUDE_CHANCE else None
        empty_pieces = 0 if len(rows) else empty_pieces + 1
        if empty_pieces > MOST_EMPTY_PIECES:
            raise DataError(
                "The stations have too few readings of temperature, humidity, pressure, wind or rain to pool."
            )
        if len(rows):
            count -= len(rows)
            yield Cases.at(table, rows, structs.replace(spec, latitude=latitude))


def at_step(station: Station, spec: FeatureSpec, rng: np.random.Generator) -> pd.DataFrame:
    """The station's table as it would be if it were logged at the step of `spec`, with the columns of `spec`."""
    table = station.table.reindex(columns=spec.columns)
    ratio = spec.step_seconds // station.step_seconds
    if ratio == 1:
        return table
    if spec.period > 1:
        table[RAIN] = table[RAIN].rolling(ratio).sum().clip(lower=0)
        return table.iloc[rng.integers(ratio) :: ratio]

    clock = table.index.tz_localize(None)
    if station.longitude is not None:  # Then the times are taken to be UTC, unless they say otherwise.
        utc = clock if table.index.tz is None else table.index.tz_convert(None)
        clock = utc + pd.Timedelta(days=station.longitude / 360)
    dates, starts = np.unique(clock.floor("D"), return_index=True)
    days = {}
    for column in table.columns.difference([MINIMUM, MAXIMUM]):
        values = table[column].to_numpy(float)
        coverage = np.add.reduceat(~np.isnan(values), starts, dtype=float) / ratio
        coverage[coverage < LEAST_DAY_COVERAGE] = np.nan
        for name, daily in daily_summary(column, values, starts).items():
            whole = daily / coverage if VARIABLES[column].accumulates else daily
            days[name] = np.where(np.isnan(coverage), np.nan, whole)
    return pd.DataFrame(days, pd.DatetimeIndex(dates))[spec.columns]
