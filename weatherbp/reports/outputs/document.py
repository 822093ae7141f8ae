"""JSON: the rows of the CSV, with what a program needs in order to judge them."""

from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.forecasting.issuing import Issued
from weatherbp.forecasting.outlook.thresholds import NIGHT
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.delimited import CHUNK
from weatherbp.reports.outputs.frames import by_day, converted, forecast_frame, name_of, skill_of, unit_of
from weatherbp.stations.clocks import iso
from weatherbp.variables import MINIMUM


def document(issued: Issued, daily: bool) -> bytes:
    """What is missing is null. `issued` is the last issue time of a hindcast, whose rows have their own."""
    briefing, units = Briefing(issued), issued.settings.units
    content = status(briefing) | {
        "notices": [note.encode("utf-8", "replace").decode() for note in issued.notices],
        "units": units,
        "forecast": _rows(forecast_frame(issued, daily=daily)),
    }
    if not issued.hindcast:
        content |= {} if daily else {"days": _rows(converted(by_day(issued), units))}
        content["night"] = _night(briefing)
    leads = issued.forecast.lead_hours.tolist()
    content["skill"] = {
        name_of(column, units): [
            {"lead_hours": lead, "mae": round(mae / unit_of(column, units).factor, 3), "q2": round(q2, 3)}
            for lead, mae, q2 in zip(leads, *np.array(scores).tolist(), strict=True)
        ]
        for column, scores in skill_of(issued).items()
    }
    return msgspec.json.encode(content) + b"\n" if issued.hindcast else encoded(content)


def status(briefing: Briefing) -> dict[str, Any]:
    """Whose forecast it is and how old. `old_data` is null where that is unknown, as in a replay."""
    issued = briefing.issued
    return {
        "station": briefing.station,
        "issued": briefing.time.isoformat(),
        "old_data": issued.stale if issued.stale or issued.current else None,
        "data_age_hours": None if issued.age is None else round(issued.age / pd.Timedelta(hours=1), 1),
        "warning": " ".join(briefing.warnings) or None,
    }


def encoded(content: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"


def _rows(frame: pd.DataFrame) -> msgspec.Raw:
    """Encoded a part at a time, since a hindcast's rows as objects would fill a small computer."""
    text = bytearray()
    for first in range(0, len(frame), CHUNK):
        part = frame.iloc[first : first + CHUNK]
        times = {name: iso(part[name]) for name in ("issued", "time") if name in part}
        text += b"," + part.assign(**times).to_json(orient="records", double_precision=4)[1:-1].encode()
    text[:1] = b"["
    text += b"]"
    return msgspec.Raw(text)


def _night(briefing: Briefing) -> dict[str, Any] | None:
    if (night := briefing.night) is None:
        return None
    row = dict(zip((MINIMUM + suffix for suffix in ("", *briefing.suffixes)), night.lows, strict=True))
    values = converted(pd.DataFrame([row | {"frost_probability": night.frost}]), briefing.settings.units)
    return {"date": night.date, "start": NIGHT[0], "end": NIGHT[1], **values.to_dict("records")[0]}
