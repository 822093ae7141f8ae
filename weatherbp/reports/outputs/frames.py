"""The rows behind every output, as data frames and as CSV, in the units that the settings ask for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, DataError
from weatherbp.products.comfort import feels_like
from weatherbp.products.days import daily_frame
from weatherbp.products.issuing import Issued
from weatherbp.products.windows import require_local_days
from weatherbp.settings import Duration, Units
from weatherbp.stations import iso
from weatherbp.variables import DEWPOINT, HUMIDITY, TEMPERATURE, VARIABLES, Unit, Variable, dewpoint

ROWS_PER_PART = 65_536  # A hindcast is written in parts, since all its rows would fill a small computer's memory.
FEELS_LIKE = "feels_like_c"
OUTPUT_VARIABLES = VARIABLES | {FEELS_LIKE: Variable("feels_like", "feels like", "c", "f", "derived")}


def forecast_frame(issued: Issued, *, daily: bool = False) -> pd.DataFrame:
    """What the CSV holds: a row for each issue time and lead, or with `daily` for each issue time and local day."""
    frame = by_day(issued) if daily else by_step(issued)
    if daily:
        require_days(issued, frame)
    if issued.fallback:
        frame = _with_fallback(frame, replace(issued, forecast=issued.fallback), daily)
    frame = in_units(frame, issued.settings.units)
    if issued.hindcast or issued.in_sample.any():
        frame["in_sample"] = frame["issued"].isin(issued.forecast.issued[issued.in_sample])
    if issued.credit:
        frame["credit"] = pd.Categorical.from_codes(np.zeros(len(frame), np.int8), [issued.credit])
    if issued.caveats:
        frame["caveats"] = _caveat_codes(issued)[issued.forecast.issued.searchsorted(frame["issued"])]
    return frame


def _with_fallback(frame: pd.DataFrame, fallback: Issued, daily: bool) -> pd.DataFrame:
    """The same columns, with the fallback's rows in place of those with their issue times.

    A column that the fallback lacks, such as the chance of rain, keeps its values.
    """
    theirs = by_day(fallback) if daily else by_step(fallback)
    keys = ["issued", "date" if daily else "time"]
    theirs = theirs.merge(frame[[*keys, *frame.columns.difference(theirs.columns)]], on=keys)
    kept = frame[~frame["issued"].isin(fallback.forecast.issued)]
    return pd.concat([kept, theirs]).sort_values("issued", kind="stable", ignore_index=True)[frame.columns]


def _caveat_codes(issued: Issued) -> pd.Categorical:
    """For each issue time, the codes of the caveats that hold, with spaces between."""
    codes = np.array([caveat.code for caveat in issued.caveats])
    held = np.column_stack([caveat.holds(issued.forecast.issued) for caveat in issued.caveats])
    return pd.Categorical([" ".join(codes[row]) or None for row in held])


def forecast_parts(issued: Issued, daily: bool) -> Iterator[pd.DataFrame]:
    """`forecast_frame`, a few issue times at a time."""
    count = len(issued.forecast)
    size = count if daily else max(ROWS_PER_PART // len(issued.forecast.leads), 1)
    for first in range(0, count, size):
        cases = slice(first, first + size)
        part = replace(issued, forecast=issued.forecast[cases], in_sample=issued.in_sample[cases])
        if issued.fallback:
            part = replace(part, fallback=issued.fallback[np.isin(issued.fallback.rows, part.forecast.rows)])
        yield forecast_frame(part, daily=daily)


def by_step(issued: Issued) -> pd.DataFrame:
    """A row for each issue time and lead, in metric units."""
    frame = with_comfort(issued.forecast.frame(issued.settings.quantiles))
    if issued.forecast.rain is not None:
        frame["rain_24h_probability"] = issued.forecast.rain.ravel()
    return frame


def by_day(issued: Issued) -> pd.DataFrame:
    """A row for each issue time and local day, in metric units."""
    return daily_frame(issued.forecast, issued.record, issued.settings, issued.model.wet_from)


def require_days(issued: Issued, days: pd.DataFrame) -> None:
    """Raise if a table by day has nothing to show."""
    require_local_days(issued.record, issued.settings, "--daily")
    if days.filter(regex="^temperature|_probability$").columns.empty:
        raise DataError(f"{issued.record.name} has no temperature or rain to forecast by day; leave out --daily.")
    if days.empty:
        horizon = Duration.parse(len(issued.forecast.leads) * issued.forecast.step)
        raise ConfigError(f"A horizon of {horizon} reaches the end of no day; set a longer one, or leave out --daily.")


def with_comfort(frame: pd.DataFrame) -> pd.DataFrame:
    """Add dew point and feels-like, worked out from the temperature and humidity beside them so that all four agree."""
    if TEMPERATURE in frame and HUMIDITY in frame:
        temperature = frame[TEMPERATURE].to_numpy()
        humidity = frame[HUMIDITY].to_numpy()
        frame[DEWPOINT] = dewpoint(temperature, humidity)
        frame[FEELS_LIKE] = feels_like(temperature, humidity)
    return frame


def unit_of(column: str, units: Units) -> Unit:
    return OUTPUT_VARIABLES[column].unit_in(units)


def name_of(column: str, units: Units) -> str:
    """What a metric column is called in these units, such as `temperature_f`."""
    variable = OUTPUT_VARIABLES[column]
    return f"{variable.name}_{getattr(variable, units)}"


def in_units(frame: pd.DataFrame, units: Units) -> pd.DataFrame:
    """A metric table in these units, renamed to match and rounded."""
    columns: dict[str, Any] = {}
    for name, values in frame.items():
        column = name.partition("_q")[0]  # A quantile's name is its median's with a suffix such as _q10.
        if name.endswith("_probability"):
            columns[name] = values.to_numpy(float).round(3)
        elif column in OUTPUT_VARIABLES:
            unit = unit_of(column, units)
            rounded = np.round(unit.from_metric(values.to_numpy(float)), unit.decimals + 1)
            columns[name_of(column, units) + name.removeprefix(column)] = rounded + 0.0  # turns −0 into 0
        else:
            columns[name] = values
    return pd.DataFrame(columns, copy=False)


def forecast_csv(issued: Issued, daily: bool) -> Iterator[bytes]:
    for index, frame in enumerate(forecast_parts(issued, daily)):
        if index == 0:
            yield ",".join(frame).encode() + b"\n"
        yield csv_rows(frame)


def csv_rows(frame: pd.DataFrame) -> bytes:
    """Rows with ISO 8601 times, and a blank for what is missing. No cell is a user's text or needs quotes.

    DataFrame.to_csv would take longer than all the rest of a hindcast. A column holds few distinct values, so each is
    formatted once here, and the rows are gathered from those bytes.
    """
    columns = []
    for name in frame:
        separator = "\n" if name == frame.columns[-1] else ","
        codes, distinct = pd.factorize(frame[name])
        cells = [*_csv_cells(distinct), ""]  # A missing value has the code −1, which selects the blank.
        columns.append(np.array([cell + separator for cell in cells], bytes)[codes])
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")  # NumPy pads each cell with NULs.


def _csv_cells(values: pd.Index) -> list[str]:
    if isinstance(values, pd.DatetimeIndex):
        return iso(values).tolist()
    if values.dtype.kind == "b":
        return [str(value).lower() for value in values]
    if values.dtype.kind in "iuf":
        return [f"{value:z.10g}" for value in values.tolist()]
    return values.tolist()  # Dates, credits and caveats are text already.
