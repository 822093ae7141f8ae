"""The two JSON outputs: weatherbp's own, and one for Home Assistant's template weather entity."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.events import FEELS_LIKE
from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import NIGHT
from weatherbp.reports.outputs.frames import (
    by_day,
    forecast_frame,
    forecast_parts,
)
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.stations import iso
from weatherbp.variables import DEWPOINT, HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE

# Home Assistant's name for each column. It drops a whole forecast list for one key that it does not know.
STEP_KEYS = {
    "temperature": TEMPERATURE,
    "humidity": HUMIDITY,
    "pressure": PRESSURE,
    "dew_point": DEWPOINT,
    "apparent_temperature": FEELS_LIKE,
}
DAY_KEYS = {"temperature": MAXIMUM, "templow": MINIMUM, "humidity": HUMIDITY, "pressure": PRESSURE}
WET_CHANCE = 0.5  # A day's condition is wet when that is at least as likely as not.
SNOW_BELOW = 0.5  # °C. Snow reaches the ground through air that is a little above freezing.


def forecast_json(issued: Issued, daily: bool) -> Iterable[bytes]:
    """The rows of the CSV, with what a program needs in order to judge them. What is missing is null."""
    view = ForecastView(issued)
    content = _status(view)
    content["notices"] = [notice.encode("utf-8", "replace").decode() for notice in issued.notices]
    content["units"] = issued.settings.units
    if issued.hindcast:
        content["skill"] = _skill(view)
        return _streamed(content, forecast_parts(issued, daily))
    content["forecast"] = msgspec.Raw(_json_rows(forecast_frame(issued, daily=daily)))
    if not daily:
        days = by_day(issued) if view.has_days else view.days
        content["days"] = msgspec.Raw(_json_rows(view.units.convert(days)))
    content["night"] = _night(view)
    content["skill"] = _skill(view)
    return [_indented(content)]


def _status(view: ForecastView) -> dict[str, Any]:
    """Whose forecast it is and how old. `old_data` is null where that is unknown, as in a replay."""
    issued = view.issued
    return {
        "station": view.station,
        "issued": view.time.isoformat(),
        "old_data": issued.stale if issued.stale or issued.current else None,
        "data_age_hours": None if issued.age is None else round(issued.age / pd.Timedelta(hours=1), 1),
        "warning": " ".join(view.warnings) or None,
        "caveats": [caveat.code for caveat in view.caveats],
        "credit": issued.credit,
    }


def _skill(view: ForecastView) -> dict[str, list[dict[str, float]]]:
    units = view.units
    skill = {}
    for column, scores in view.held_out_scores.items():
        factor = units.unit(column).factor
        by_lead = zip(view.forecast.lead_hours.tolist(), scores["mae"].tolist(), scores["q2"].tolist(), strict=True)
        skill[units.name(column)] = [
            {"lead_hours": hours, "mae": round(mae / factor, 3), "q2": round(q2, 3)} for hours, mae, q2 in by_lead
        ]
    return skill


def _night(view: ForecastView) -> dict[str, Any] | None:
    if view.night is None:
        return None
    row = dict(zip(view.with_band(MINIMUM), view.night.minimum, strict=True))
    row["frost_probability"] = view.night.frost_probability
    (values,) = view.units.convert(pd.DataFrame([row])).to_dict("records")
    return {"date": view.night.date, "start": NIGHT[0], "end": NIGHT[1], **values}


def _indented(content: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"


def _streamed(content: dict[str, Any], parts: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """`content` on one line, with the rows of all the parts under a last key, `forecast`."""
    prefix = msgspec.json.encode(content).removesuffix(b"}") + b',"forecast":['
    for part in parts:
        yield prefix + _json_rows(part).strip(b"[]")
        prefix = b","
    yield b"]}\n"


def _json_rows(frame: pd.DataFrame) -> bytes:
    times = {}
    for name in frame.select_dtypes(["datetime", "datetimetz"]):
        codes, distinct = pd.factorize(frame[name])
        times[name] = pd.Categorical.from_codes(codes, iso(distinct))
    # pandas writes at most 15 decimals, and with so many it shows the binary error of a number such as 1013.2.
    smallest = frame.select_dtypes("float").abs().max().where(lambda largest: largest > 0).min()
    decimals = 15 if smallest < 1e-6 else 10
    return frame.assign(**times).to_json(orient="records", double_precision=decimals).encode()


def home_assistant_json(view: ForecastView) -> bytes:
    """The top-level keys are the entity's options. A station sees no clouds, so `condition` is often null."""
    units = view.units
    steps = [] if view.outlook.daily else view.steps.to_dict("records")
    raining = view.latest.get(RAIN, 0) > 0
    content = _status(view) | {
        "attribution": " ".join([*view.warnings, *view.credits, f"weatherbp. {view.dateline}"]),
        "condition": _wet_condition(view.latest.get(TEMPERATURE, np.nan)) if raining else None,
        **dict.fromkeys(STEP_KEYS),
        **_entity_values(view.latest, STEP_KEYS, units),
        "temperature_unit": view.words.symbol(TEMPERATURE),
        "pressure_unit": view.words.symbol(PRESSURE),
        "frost_tonight": None if view.night is None else round(100 * view.night.frost_probability),
        "forecast_hourly": [
            {"datetime": step["time"].isoformat(), **_entity_values(step, STEP_KEYS, units)} for step in steps
        ],
        "forecast_daily": [_entity_day(view, day) for day in view.days.to_dict("records") if day["complete"]],
    }
    return _indented(content)


def _entity_day(view: ForecastView, day: dict[str, Any]) -> dict[str, Any]:
    """A day is dated at noon, which is the same day on most viewers' clocks."""
    noon = pd.Timestamp(datetime.combine(day["date"], time(12)), tz=view.time.tz)
    keys = DAY_KEYS if MAXIMUM in day else DAY_KEYS | {"temperature": TEMPERATURE}
    entry = {"datetime": noon.isoformat(), **_entity_values(day, keys, view.units)}
    if "rain_probability" in day:
        entry["precipitation_probability"] = round(100 * day["rain_probability"])
        if day["rain_probability"] >= WET_CHANCE:
            entry["condition"] = _wet_condition(day.get(keys["temperature"], np.nan))
    return entry


def _entity_values(row: Mapping[str, Any], keys: dict[str, str], units: OutputUnits) -> dict[str, Any]:
    """Those of the columns in `keys` that the row has a value for, converted and rounded."""
    values = {}
    for key, column in keys.items():
        if np.isfinite(row.get(column, np.nan)):
            unit = units.unit(column)
            rounded = round(unit.from_metric(float(row[column])), unit.decimals or None)
            values[key] = rounded + 0  # turns −0.0 into 0.0
    return values


def _wet_condition(temperature: float) -> str:
    return "snowy" if temperature < SNOW_BELOW else "rainy"
