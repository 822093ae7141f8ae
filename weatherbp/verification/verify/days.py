"""Whole local days from finer steps, summed up in one way for readings and for forecasts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.products.days import extreme_variable
from weatherbp.products.windows import Windows, local_dates, observed
from weatherbp.stations import Record
from weatherbp.variables import DAY, VARIABLES
from weatherbp.verification import scores


class Summary(NamedTuple):
    """A day's value is this `statistic` of the steps of `column`."""

    column: str
    statistic: Literal["min", "max", "sum", "mean"]

    def windows(self, dates: np.ndarray, record: Record) -> Windows:
        return Windows.on(dates, record, summed=self.statistic == "sum")

    def of(self, values: np.ndarray, enough: np.ndarray) -> np.ndarray:
        """The statistic of each of `Windows.readings`, or NaN where too many are missing."""
        return np.where(enough, _STATISTICS[self.statistic](values), np.nan)


_STATISTICS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "min": lambda values: np.fmin.reduce(values, axis=1),
    "max": lambda values: np.fmax.reduce(values, axis=1),
    "sum": lambda values: np.nansum(values, axis=1),
    "mean": lambda values: scores.mean(values.T),
}


def summaries(columns: Iterable[str]) -> dict[str, Summary]:
    """Every daily value that steps with these columns give. A direction gives none."""
    found = {}
    columns = [column for column in columns if VARIABLES[column].distribution != "circular"]
    for column in columns:
        variable = VARIABLES[column]
        found[column] = Summary(column, "sum" if variable.accumulates else "max" if variable.peaks else "mean")
    for column in columns:
        found[extreme_variable(column, lowest=True).column] = Summary(column, "min")
        found[extreme_variable(column, lowest=False).column] = Summary(column, "max")
    return found


def daily_record(record: Record, wanted: Iterable[str]) -> Record:
    """A record of the `wanted` daily values, from one of finer steps on the local clock."""
    first, last = local_dates(record.table.index[[0, -1]])
    dates = np.arange(first, last + 1)
    table = pd.DataFrame(index=pd.DatetimeIndex(dates.astype("M8[s]"), name="time"))
    possible = summaries(record.table)
    for name in (name for name in wanted if name in possible):
        summary = possible[name]
        windows = summary.windows(dates, record)
        if summary.statistic in ("min", "max"):
            table[name] = summary.of(*windows.step_extremes(record, summary.column, lowest=summary.statistic == "min"))
        else:
            table[name] = summary.of(*windows.readings(observed(record, summary.column)))
    origin = structs.replace(record.origin, step_seconds=DAY, summarised=True, delay_seconds=0)
    return replace(record, table=table, origin=origin, reported=table.notna().any(axis=1).to_numpy(), between=None)


def by_day(values: np.ndarray, summary: Summary, rows: np.ndarray, dates: np.ndarray, record: Record) -> np.ndarray:
    """Forecasts (case, step) that were issued at `rows` of `record`, for `dates` (case, day) that they cover whole."""
    steps = values.shape[1]
    windows = summary.windows(dates.ravel(), record)
    case = np.arange(len(rows)).repeat(dates.shape[1])
    first = windows.first - rows[case] - 1
    stop = windows.stop - rows[case] - 1
    reach = steps - np.isnan(values[:, ::-1]).argmin(1)  # the number of steps up to each forecast's last value
    in_cube = Windows(case * steps + first, case * steps + stop)
    found, enough = in_cube.readings(values.ravel())
    return summary.of(found, enough & (first >= 0) & (stop <= reach[case])).reshape(dates.shape)
