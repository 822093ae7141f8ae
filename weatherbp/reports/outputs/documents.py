"""The forecast as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import pandas as pd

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
from weatherbp.variables import MINIMUM


def forecast_json(issued: Issued, daily: bool) -> Iterable[bytes]:
    """The rows of the CSV, with what a program needs in order to judge them. What is missing is null."""
    view = ForecastView(issued)
    content = status(view)
    content["notices"] = [notice.encode("utf-8", "replace").decode() for notice in issued.notices]
    content["units"] = issued.settings.units
    if issued.hindcast:
        content["skill"] = _skill(view)
        return _streamed(content, forecast_parts(issued, daily), view.units)
    content["forecast"] = msgspec.Raw(_json_rows(forecast_frame(issued, daily=daily), view.units))
    if not daily:
        days = by_day(issued) if view.has_days else view.days
        content["days"] = msgspec.Raw(_json_rows(view.units.convert(days), view.units))
    content["night"] = _night(view)
    content["skill"] = _skill(view)
    return [indented(content)]


def status(view: ForecastView) -> dict[str, Any]:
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
            {"lead_hours": hours, "mae": round(mae / factor, units.most_decimals - 1), "q2": round(q2, 3)}
            for hours, mae, q2 in by_lead
        ]
    return skill


def _night(view: ForecastView) -> dict[str, Any] | None:
    if view.night is None:
        return None
    row = dict(zip(view.with_band(MINIMUM), view.night.minimum, strict=True))
    row["frost_probability"] = view.night.frost_probability
    (values,) = view.units.convert(pd.DataFrame([row])).to_dict("records")
    return {
        "date": view.night.date,
        "start": NIGHT[0],
        "end": NIGHT[1],
        **values,
        "frost_start": iso_or_null(view.night.frost_start),
    }


def iso_or_null(time: pd.Timestamp) -> str | None:
    return None if pd.isna(time) else time.isoformat()


def indented(content: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"


def _streamed(content: dict[str, Any], parts: Iterable[pd.DataFrame], units: OutputUnits) -> Iterator[bytes]:
    """`content` on one line, with the rows of all the parts under a last key, `forecast`."""
    prefix = msgspec.json.encode(content).removesuffix(b"}") + b',"forecast":['
    for part in parts:
        yield prefix + _json_rows(part, units).strip(b"[]")
        prefix = b","
    yield b"]}\n"


def _json_rows(frame: pd.DataFrame, units: OutputUnits) -> bytes:
    times = {}
    for name in frame.select_dtypes(["datetime", "datetimetz"]):
        codes, distinct = pd.factorize(frame[name])
        times[name] = pd.Categorical.from_codes(codes, iso(distinct))
    decimals = min(units.most_decimals, 15)  # pandas writes no more.
    return frame.assign(**times).to_json(orient="records", double_precision=decimals).encode()
