"""Issuing forecasts: from the latest observation, from an earlier time, or from many (a hindcast)."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.config import BUILTIN
from weatherbp.errors import ConfigError, DataError, UsageError
from weatherbp.features.spec import default_horizon, steps_in
from weatherbp.models.forecast import Forecast
from weatherbp.models.model import Model
from weatherbp.models.storage import load_model
from weatherbp.postprocess import ExtendedRecord
from weatherbp.products import checks, freshness, guidance_checks, self_check, thresholds
from weatherbp.products.caveats import Caveat
from weatherbp.products.checks import source
from weatherbp.products.windows import on_local_clock
from weatherbp.settings import Duration, Settings
from weatherbp.stations import Record, parse_time, zone_notices
from weatherbp.variables import RAIN, columns_named

MAX_ROWS = 10_000_000  # Issue times × leads. This is 15 years of hourly forecasts.
LONGEST_GUIDED_HORIZON = Duration(days=16)  # GFS, the longest of the free models, goes this far.


@dataclass(frozen=True)
class Issued:
    """Forecasts, with all that an output says of them. `record` ends at the last issue time.

    - `notices` have the most pressing first, and that on old data leads.
    - `hindcast` says whether a range of issue times was asked for.
    - `in_sample` says of each issue time whether the model was trained on what followed it.
    - `live` says whether it starts from the latest observation. Only then is the data's age judged.
    - `age` is that of the latest usable reading, or None where the zone is unknown.
    - `stale` data is known to be old, and `current` data to be new. Only of that may an output say "today".
    - `caveats` are what every output must say.
    - `fallback` holds the built-in model's forecasts for those issue times of a hindcast at which the model does not
      suit the data. They take the place of those in `forecast`.
    """

    forecast: Forecast
    record: Record
    model: Model
    settings: Settings
    notices: tuple[str, ...]
    hindcast: bool
    in_sample: np.ndarray
    live: bool = False
    age: pd.Timedelta | None = None
    stale: bool = False
    current: bool = False
    caveats: tuple[Caveat, ...] = ()
    fallback: Forecast | None = None

    @property
    def credit(self) -> str | None:
        """What a provider's licence wants to stand beside its data."""
        guidance = ExtendedRecord.of(self.record).guidance
        return guidance.credit if guidance else None


def issue(
    model: Model,
    record: Record,
    settings: Settings,
    *,
    at: object = None,
    start: object = None,
    end: object = None,
    every: str | timedelta | None = None,
) -> Issued:
    """The forecast from the latest observation, or from the latest `at` a time, or one `every` so often from `start`.

    Times with no offset are on the station's clock. A hindcast includes `end` and skips times with no observation.
    """
    interval = check_request(at, start, end, every)
    live = at is None and start is None
    notices: list[str] = []
    if interval:
        rows = _hindcast_rows(record, start, end, interval)
    else:
        rows = np.array([len(record.table) - 1 if live else _row_at(record, at, notices)])
    record = record.head(rows[-1] + 1)
    model = model.for_station(record.origin.step_seconds, settings.latitude)
    checks.require_own(model, record, settings)
    checks.refuse_utc_days(record, settings)
    age = freshness.judge(record, model, settings.max_age) if live else freshness.Age()
    leads = _leads(model, record, settings)
    if len(rows) * leads > MAX_ROWS:
        raise UsageError(
            f"This hindcast has {len(rows) * leads:,} rows, and the limit is {MAX_ROWS:,}; "
            "make it in parts with --from and --to, or give a longer --every."
        )
    silences = freshness.silent_sensors(record, model, rows)
    caveats = [Caveat("old_data", urgent=True)] if age.stale else []
    # A hindcast keeps its columns, so its caveats mark the rows that one forecast would leave a variable out of.
    silent = [] if interval else [caveat.subject for caveat in silences]

    fallback = None
    unsuited, finding = self_check.failures(model, record, rows)
    if unsuited.any():
        builtin = load_model(BUILTIN).for_station(record.origin.step_seconds, settings.latitude)
        caveats.append(_step_back(record, rows[unsuited], finding))
        if interval:
            fallback = _forecast(builtin, record, rows[unsuited], leads, settings, silent, live=live)
            fallback, _ = on_local_clock(fallback, record, settings)
        else:
            model = builtin
    forecast = _forecast(model, record, rows, leads, settings, silent, live=live)
    first = int(age.stale)
    caveats[first:first] = guidance_checks.caveats(forecast, record, silences)
    if _forecasts_rain(model, record) and forecast.rain is not None and settings.rain_at_least != model.wet_from:
        notice = f"The model learnt the chance of {model.wet_from:g} mm of rain; train again to change rain_at_least."
        caveats.append(Caveat("rain_threshold", notice=notice))
        forecast = replace(forecast, rain=None)
    caveats += [Caveat("from_guidance", column) for column in forecast.from_guidance]
    caveats += thresholds.left_out(forecast, settings)

    in_sample = _in_sample(model, forecast.issued) & ~unsuited
    if in_sample.any():
        which = f"{in_sample.sum():,} of the {len(rows):,} forecasts are" if interval else "The forecast is"
        notices.append(
            f"{which} in-sample: the model was trained on data up to {model.end}, so it has seen what followed."
        )
    if not interval:
        forecaster = model.forecaster
        caveats += checks.unusual(model, record, forecast.variables, settings.units)
        caveats += checks.thin_history(record, forecast.variables)
        notices += forecaster.method.explain(forecaster.members, record.table, forecaster.spec)
    notices += zone_notices(record, settings)
    pressing = [*age.notices, *(caveat.notice for caveat in caveats if caveat.notice)]
    forecast, record = on_local_clock(forecast, record, settings)
    return Issued(
        forecast=forecast,
        record=record,
        model=model,
        settings=settings,
        notices=tuple(dict.fromkeys([*pressing, *notices, *forecast.notices, *record.notices])),
        hindcast=bool(interval),
        in_sample=in_sample,
        live=live,
        age=age.span,
        stale=age.stale,
        current=age.current,
        caveats=tuple(caveats),
        fallback=fallback,
    )


def check_request(at: object, start: object, end: object, every: str | timedelta | None) -> Duration | None:
    """The interval of a hindcast, or None for one forecast. Raises if the four do not go together."""
    if at is not None and any(value is not None for value in (start, end, every)):
        raise UsageError("--at issues one forecast and --from, --to and --every issue many; give one or the other.")
    if start is None and end is None and every is None:
        return None
    if start is None or every is None:
        raise UsageError("A hindcast needs both --from and --every, as in --from 2024-03-01 --every 25h.")
    try:
        if interval := Duration.parse(every):
            return interval
    except ValueError:
        pass
    raise UsageError(f"--every cannot be {str(every)!r}; give a duration such as 6h, 25h or 7d.")


def _forecast(
    model: Model, record: Record, rows: np.ndarray, leads: int, settings: Settings, silent: list[str], *, live: bool
) -> Forecast:
    """Forecasts up to so many leads of what the station or its guidance has. Only guidance serves a `silent` column."""
    if not _forecasts_rain(model, record):
        # Any rain then comes from guidance, which serves any threshold.
        model = structs.replace(model, settings=model.settings | {"rain_at_least": settings.rain_at_least})
    forecast = pipeline.forecast(model, record, rows, leads)
    if targets := columns_named(settings.targets or model.settings.get("targets") or ()):
        kept = {*targets, *(model.forecaster.spec.targets if model.origin else ())}
        forecast = forecast.without([column for column in forecast.columns if column not in kept])
    guided = guidance_checks.guided_columns(forecast, record)
    if not guided:
        checks.require_readings(model, record, silent, live=live)
    return checks.without_unobserved(forecast, record, silent, guided)


def _forecasts_rain(model: Model, record: Record) -> bool:
    """Whether the chance of rain rests on the model, and so on the threshold that it learnt."""
    return RAIN in model.forecaster.spec.targets and (model.origin is not None or RAIN in record.table)


def _step_back(record: Record, rows: np.ndarray, finding: str) -> Caveat:
    """The caveat for the rows at which the built-in model takes over. Raises if it cannot."""
    cause = f"{finding} The data may be another station's, or the station may have been moved or a sensor reset."
    if not self_check.builtin_serves(record):
        raise DataError(f"{cause} Give the model its own data, or train a model on this data.")
    notice = f"{cause} The built-in model is used instead; give the model its own data, or train again."
    return Caveat("builtin", notice=notice, urgent=True, times=record.table.index[rows])


def _row_at(record: Record, at: object, notices: list[str]) -> int:
    """The last step with an observation at or before a time, as if the data ended there."""
    index = record.table.index
    time = parse_time(at, index.tz)
    if not index[0] <= time < index[-1] + record.step:
        raise DataError(f"{_extent(record)}; give --at a time within that, not {at}.")
    step = (time - index[0]) // record.step
    row = int(np.flatnonzero(record.reported[: step + 1])[-1])
    if row < step:
        notices.append(f"There is no observation at {at}, so the forecast starts from {index[row].isoformat()}.")
    return row


def _hindcast_rows(record: Record, start: object, end: object, interval: Duration) -> np.ndarray:
    index = record.table.index
    step = record.step
    stride, rest = divmod(pd.Timedelta(interval), step)
    if rest:
        raise UsageError(f"--every {interval} falls between the steps; give a multiple of {Duration.parse(step)}.")
    since = parse_time(start, index.tz)
    until = index[-1] if end is None else parse_time(end, index.tz)
    if end is not None and until < since:
        raise UsageError(f"--to {end} is before --from {start}; swap them.")
    first = -((index[0] - since) // step)
    last = min((until - index[0]) // step, len(index) - 1)
    rows = np.arange(first if first >= 0 else first % stride, last + 1, stride)
    rows = rows[record.reported[rows]]
    if not len(rows):
        raise DataError(f"{_extent(record)}, with no observation at any issue time; check --from, --to and --every.")
    return rows


def _extent(record: Record) -> str:
    first, last = record.table.index[[0, -1]]
    return f"{source(record)} runs from {first.isoformat()} to {last.isoformat()}"


def _leads(model: Model, record: Record, settings: Settings) -> int:
    spec = model.forecaster.spec
    step = record.origin.step_seconds
    if settings.horizon is None:
        return spec.horizon if step == spec.step_seconds else steps_in(default_horizon(step), step)
    leads = steps_in(settings.horizon, step)
    reach = Duration(seconds=spec.horizon * spec.step_seconds)
    if leads <= spec.horizon and step == spec.step_seconds:
        return leads
    # A provider that is down must not stop the forecast, so the limit does not depend on the runs that are at hand.
    extended = ExtendedRecord.of(record)
    if model.mos or not (extended.guidance or settings.guidance or settings.provider):
        raise ConfigError(
            f"The setting horizon cannot be {settings.horizon}, since the model forecasts {reach} ahead; "
            "set a shorter one, or train a model with this horizon."
        )
    if settings.horizon > LONGEST_GUIDED_HORIZON:
        raise ConfigError(
            f"The setting horizon cannot be {settings.horizon}; with guidance the limit is {LONGEST_GUIDED_HORIZON}."
        )
    return leads


def _in_sample(model: Model, issued: pd.DatetimeIndex) -> np.ndarray:
    """Where only one of the two knows its zone, both are read on the station's clock."""
    if model.end is None:
        return np.zeros(len(issued), bool)
    end = pd.Timestamp(model.end)
    if end.tz is None or issued.tz is None:
        return np.asarray(issued.tz_localize(None) < end.tz_localize(None))
    return np.asarray(issued < end)
