"""Whether a record suits a model. Data that is provably not its own is refused, and the unusual is noted."""

import numpy as np
import pandas as pd

from weatherbp.errors import ConfigError, DataError
from weatherbp.features.calendar import harmonics, standard_seconds
from weatherbp.models.forecast import Forecast
from weatherbp.models.model import Model
from weatherbp.postprocess import ExtendedRecord
from weatherbp.products.caveats import Caveat
from weatherbp.products.windows import observed
from weatherbp.settings import Duration, Settings, Units
from weatherbp.stations import Record, recognise, same_station, settings_by_role
from weatherbp.stations.record import MIN_DAILY_DAYS, MIN_DAYS
from weatherbp.variables import RAIN, TEMPERATURE, UNITS, VARIABLES

DAY = pd.Timedelta(days=1)
RECENT_DAYS = 30  # No forecast depends on older readings.
LEAST_DAYS = 3  # A forecast needs so many days of history to know the daily cycle.
THIN_HOURS = 48  # With fewer hours of recent readings than this, a forecast gets a notice.
UNUSUAL_MARGIN = 0.05  # A reading gets a notice once it is this share of training's range beyond that range.
# A week that is OFF_NORMAL °C from its normal, and would be within NEAR_NORMAL of it in the other degrees, is in those.
OFF_NORMAL = 18
NEAR_NORMAL = 5
_KINDS = {"station": "station pressure", "sea_level": "sea-level pressure", "altimeter": "the altimeter setting"}


def require_own(model: Model, record: Record, settings: Settings) -> None:
    """Raise if the record is from another station than the model's, or is another kind of measurement."""
    step = Duration(seconds=model.forecaster.spec.step_seconds)
    if record.step != step and (model.origin or not ExtendedRecord.of(record).guidance):
        steps = " or ".join(
            str(Duration(seconds=one.spec.step_seconds)) for one in (model.forecaster, *model.other_steps)
        )
        whose = "a pooled model such as the built-in one" if model.origin is None else "the model"
        raise DataError(
            f"{source(record)} has a step of {Duration.parse(record.step)}, and {whose} has a step of {steps}; "
            "give data at least that fine and leave the setting step unset, or train a model on this data."
        )
    if model.origin is None:
        return
    trained = model.origin
    present = record.origin
    if trained.station and present.station and not same_station(trained.station, present.station):
        raise _foreign(
            record, f"gives station {present.station}, and the model was trained on station {trained.station}"
        )
    if trained.pressure and present.pressure and trained.pressure != present.pressure:
        raise _foreign(
            record, f"has {_KINDS[present.pressure]}, and the model was trained on {_KINDS[trained.pressure]}"
        )
    stated = settings_by_role(settings.read.units, "units")
    for column in model.forecaster.spec.variables:
        variable = VARIABLES[column]
        was = trained.units.get(column)
        now = present.units.get(column)
        if was and now and was != now and variable.name not in stated:
            raise _other_unit(record, column, f"has {variable.label} in {UNITS[now].symbol}", was, now)
    if "temperature" not in stated:
        _require_own_degrees(model, record)


def refuse_utc_days(record: Record, settings: Settings) -> None:
    """Raise if days were made from finer readings in UTC, since they are then not the station's days."""
    if record.origin.summarised and record.origin.timezone == "UTC" and not settings.timezone:
        raise ConfigError(
            f"The times of {source(record)} are in UTC, which does not say when its days begin. For a step of a day, "
            "set timezone, as in --set timezone=America/New_York, or longitude."
        )


def require_readings(model: Model, record: Record, silent: list[str], *, live: bool) -> None:
    """Raise if the station gives nothing that the model forecasts, or too little of it."""
    spec = model.forecaster.spec
    wanted = spec.targets
    if not _usable(record, wanted, silent) or record.origin.step_seconds != spec.step_seconds:
        labels = " or ".join(VARIABLES[column].label for column in wanted)
        if model.origin is None and not record.table.columns.isin(wanted).any():
            raise DataError(
                f"{source(record)} has no {labels}, and the built-in model forecasts nothing else. "
                f"Run 'weatherbp train' first, which needs {MIN_DAYS} days of hourly data or {MIN_DAILY_DAYS} of daily."
            )
        raise DataError(f"{source(record)} has no usable {labels} to forecast from; see why with 'weatherbp inspect'.")
    days = len(record.table) * record.step / DAY
    if live and model.origin is None and days < LEAST_DAYS - 0.25:
        raise DataError(
            f"{source(record)} has {days:.2g} days of readings, and forecasting untrained needs {LEAST_DAYS} days; "
            "try again when the station has logged more."
        )


def without_unobserved(forecast: Forecast, record: Record, silent: list[str], guided: list[str]) -> Forecast:
    """Only the `guided` columns, and those that the station has a sensor for that is not `silent`."""
    kept = {*_usable(record, forecast.columns, silent), *guided}
    return forecast.without([column for column in forecast.columns if column not in kept])


def _usable(record: Record, columns: list[str], silent: list[str]) -> list[str]:
    return [column for column in columns if column not in silent and not np.isnan(observed(record, column)).all()]


def unusual(model: Model, record: Record, variables: list[str], units: Units) -> list[Caveat]:
    """A caveat for each variable that has been far outside the model's experience in the last day."""
    caveats = []
    for column in (column for column in variables if column in model.ranges):
        low, high = model.ranges[column]
        variable = VARIABLES[column]
        readings = _recent_readings(record, column, 1)
        beyond = np.maximum(low - readings, readings - high)
        if beyond.max(initial=0) > UNUSUAL_MARGIN * (high - low):
            unit = variable.unit_in(units)
            now, least, most = (
                f"{unit.from_metric(x):.{unit.decimals}f}" for x in (readings[beyond.argmax()], low, high)
            )
            notice = (
                f"The {variable.label} has reached {now} {unit.symbol} in the last day, far outside the {least} to "
                f"{most} that the model was trained on, so its errors may be larger than usual."
            )
            caveats.append(Caveat("unusual", column, notice))
    return caveats


def thin_history(record: Record, variables: list[str]) -> list[Caveat]:
    measured = [column for column in variables or [RAIN] if column in record.table]
    count = max((len(_recent_readings(record, column, RECENT_DAYS)) for column in measured), default=np.inf)
    hours = count * (record.step / DAY) * 24
    notice = f"The last {RECENT_DAYS} days hold only {hours:.0f} hours of readings, which is little to go on."
    return [Caveat("thin_history", notice=notice)] if hours < THIN_HOURS else []


def source(record: Record) -> str:
    """What a message calls the data: its file, if there is just one."""
    return str(record.paths[0]) if len(record.paths) == 1 else record.name


def _recent_readings(record: Record, column: str, days: int) -> np.ndarray:
    values = observed(record, column)[-(days * DAY // record.step) :]
    return values[~np.isnan(values)]


def _week(record: Record, column: str) -> pd.Series | None:
    """A variable's readings in the last week, if there are enough for weather to have evened out."""
    readings = record.table[column].iloc[-(7 * DAY // record.step) :].dropna() if column in record.table else ()
    return readings if len(readings) * record.step >= LEAST_DAYS * DAY else None


def _require_own_degrees(model: Model, record: Record) -> None:
    """Where a header names no unit, a cool week in °F passes for a hot one in °C, with any model."""
    spec = model.forecaster.spec
    climatology = model.forecaster.climatology
    unit = record.origin.units.get(TEMPERATURE)
    if climatology is None or TEMPERATURE not in spec.variables or unit not in ("c", "f"):
        return
    if getattr(recognise(record.origin.columns[TEMPERATURE]), "unit", None):
        return
    week = _week(record, TEMPERATURE)
    if week is None:
        return
    since_training = week.index[-1].tz_localize(None) - pd.Timestamp(model.end).tz_localize(None)
    if not spec.annual_harmonics and abs(since_training) > RECENT_DAYS * DAY:
        return
    normals = harmonics(standard_seconds(week.index, spec), spec) @ climatology.weights
    normal = normals[:, spec.variables.index(TEMPERATURE)].mean()
    other = "f" if unit == "c" else "c"
    written = UNITS[unit].from_metric(week.mean())
    if abs(week.mean() - normal) > OFF_NORMAL and abs(UNITS[other].to_metric(written) - normal) < NEAR_NORMAL:
        finding = f"has had a temperature of about {written:.0f} for days, which suits the season only as"
        raise _other_unit(record, TEMPERATURE, f"{finding} {UNITS[other].symbol}", unit, other)


def _other_unit(record: Record, column: str, finding: str, was: str, now: str) -> DataError:
    return DataError(
        f"{source(record)} {finding}, and the model was trained in {UNITS[was].symbol}. If the station is the same, "
        f"confirm the unit with --set read.units.{VARIABLES[column].name}={now}; otherwise train a model on this data."
    )


def _foreign(record: Record, finding: str) -> DataError:
    return DataError(f"{source(record)} {finding}; give the model its own data, or train a model on this data.")
