"""Whether two series keep the same clock, judged by when their temperatures rise and fall."""

import numpy as np

from weatherbp.stations.times import HOUR

LEAST_DAYS, LEAST_CORRELATION = 3, 0.3
_SPAN, _MOST_ROWS = 3, 20_000  # hours over which a change is taken; rows that are compared


def hours_behind(ours: np.ndarray, theirs: np.ndarray, step: int) -> int | None:
    """By how many hours, from −12 to 12, `theirs` follows `ours`; None if they share too little to tell."""
    stride = max(HOUR // step, 1)
    shared = np.flatnonzero(~np.isnan(ours + theirs))
    if len(shared) * step < LEAST_DAYS * 24 * HOUR or step > 6 * HOUR:
        return None
    both = np.array([ours, theirs])[:, shared[0] : shared[-1] + 1 : stride][:, -_MOST_ROWS:]
    hours = step * stride / HOUR
    span, reach = max(round(_SPAN / hours), 1), round(12 / hours)
    ours, theirs = np.nan_to_num(both[:, span:] - both[:, :-span])
    fits = np.correlate(np.pad(theirs, reach), ours) / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-9)
    return round((int(fits.argmax()) - reach) * hours) if fits.max() >= LEAST_CORRELATION else None
