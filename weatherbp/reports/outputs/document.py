"""JSON: the rows of the CSV, with what a program needs in order to judge them."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import NIGHT
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.frames import (
    by_day,
    converted,
    forecast_frame,
    forecast_parts,
    name_of,
    skill_of,
    unit_of,
)
from weatherbp.stations import iso
from weatherbp.variables import MINIMUM


def document(issued: Issued, daily: bool) -> bytes | Iterator[bytes]:
    """What is missing is null. `issued` is the last issue time of a hindcast, whose rows have their own."""
    briefing, units = Briefing(issued), issued.settings.units
    content = status(briefing) | {
        "notices": [note.encode("utf-8", "replace").decode() for note in issued.notices],
        "units": units,
    }
    if issued.hindcast:
        return _streamed(content | {"skill": _skill(issued)}, forecast_parts(issued, daily=daily))
    content["forecast"] = msgspec.Raw(_rows(forecast_frame(issued, daily=daily)))
    if not daily:
        content["days"] = msgspec.Raw(_rows(converted(by_day(issued), units)))
    return encoded(content | {"night": _night(briefing), "skill": _skill(issued)})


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


def _streamed(content: dict[str, Any], parts: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """`content` on one line, with the rows of all the parts under a last key, `forecast`."""
    before = msgspec.json.encode(content).removesuffix(b"}") + b',"forecast":['
    for part in parts:
        yield before + _rows(part)[1:-1]
        before = b","
    yield b"]}\n"


def _rows(frame: pd.DataFrame) -> bytes:
    times = {name: iso(frame[name]) for name in ("issued", "time") if name in frame}
    return frame.assign(**times).to_json(orient="records", double_precision=4).encode()


def _skill(issued: Issued) -> dict[str, list[dict[str, float]]]:
    units, leads = issued.settings.units, issued.forecast.lead_hours.tolist()
    return {
        name_of(column, units): [
            {"lead_hours": lead, "mae": round(mae / unit_of(column, units).factor, 3), "q2": round(q2, 3)}
            for lead, mae, q2 in zip(leads, *np.array(scores).tolist(), strict=True)
        ]
        for column, scores in skill_of(issued).items()
    }


def _night(briefing: Briefing) -> dict[str, Any] | None:
    if (night := briefing.night) is None:
        return None
    row = dict(zip((MINIMUM + suffix for suffix in ("", *briefing.suffixes)), night.lows, strict=True))
    values = converted(pd.DataFrame([row | {"frost_probability": night.frost}]), briefing.settings.units)
    return {"date": night.date, "start": NIGHT[0], "end": NIGHT[1], **values.to_dict("records")[0]}
