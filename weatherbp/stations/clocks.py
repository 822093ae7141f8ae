"""Times as text, and the zones that they belong to."""

from datetime import tzinfo

import numpy as np
import pandas as pd

from weatherbp.errors import UsageError


def iso(index: pd.DatetimeIndex) -> np.ndarray:
    """ISO 8601 strings to the second, in the index's own clock, with the offset where it has a zone."""
    index = pd.DatetimeIndex(index).as_unit("s")
    wall = index.tz_localize(None)
    text = np.datetime_as_string(wall.to_numpy(), unit="s").astype("U19")
    if index.tz is None:
        return text
    offsets, which = np.unique((wall.asi8 - index.asi8) // 60, return_inverse=True)
    return np.char.add(text, np.array([offset_name(int(minutes)) for minutes in offsets], dtype="U6")[which])


def offset_name(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def parse_time(text: object, tz: tzinfo | str | None) -> pd.Timestamp:
    """A time that the user gave, in the zone `tz`. One with no offset is on the station's clock."""
    try:
        time = pd.Timestamp(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a time; write it as 2024-03-01T06:00.") from None
    if time.tzinfo is None:
        return time.tz_localize(tz, ambiguous=True, nonexistent="shift_forward")
    return time.tz_convert(tz) if tz else time.tz_localize(None)
