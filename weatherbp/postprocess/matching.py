"""Which of the stations given at forecast time is which of those in training, and whether each is on time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from weatherbp.features.spec import FeatureSpec
from weatherbp.postprocess.learnt import Link
from weatherbp.settings import Duration
from weatherbp.stations import Neighbour

MARKS = 100  # readings kept of a neighbour, to know it again under another name


def marks_of(series: pd.Series) -> np.ndarray:
    """(2, n): some times in seconds, denser towards the end, and the readings then."""
    series = series.dropna()
    marked = series.iloc[-np.unique(np.geomspace(1, len(series), MARKS).astype(int))]
    return np.array([marked.index.as_unit("s").asi8, marked.to_numpy()])


def matched(links: list[Link], nearby: Sequence[Neighbour]) -> tuple[list[Neighbour | None], list[str]]:
    """The neighbour that is each link's: by its readings where the times overlap, and otherwise by its name."""
    claims = []
    for i, link in enumerate(links):
        for j, neighbour in enumerate(nearby):
            likeness, ids = _likeness(link, neighbour), {link.origin.station, neighbour.origin.station}
            named = link.name == neighbour.name and sum(other.name == link.name for other in links) == 1
            alone = len(links) == len(nearby) == 1 and (None in ids or len(ids) == 1)
            if (named or alone) if likeness is None else likeness >= (0.5 if named else 0.8):
                claims.append((likeness or 0, named, i, j))
    taken: dict[int, int] = {}
    for *_, i, j in sorted(claims, reverse=True):
        if i not in taken and j not in taken.values():
            taken[i] = j
    notices = [
        f"The model was trained with the nearby station {link.name}, which is not given, so the forecast does "
        "without it and is less sure; give it with --nearby."
        for i, link in enumerate(links)
        if i not in taken
    ]
    notices += [
        f"Took {nearby[j].name} for the nearby station that was {links[i].name} in training."
        for i, j in taken.items()
        if nearby[j].name != links[i].name
    ]
    notices += [
        f"{neighbour.name} is not used, since its readings are not those of a station that the model was trained "
        "with; train again with it."
        for j, neighbour in enumerate(nearby)
        if j not in taken.values()
    ]
    return [nearby[taken[i]] if i in taken else None for i in range(len(links))], notices


def lateness(name: str, table: pd.DataFrame, rows: np.ndarray, spec: FeatureSpec) -> list[str]:
    seen = table.notna().to_numpy().any(axis=1)
    late = np.count_nonzero(~seen[rows])
    if not late:
        return []
    if len(rows) > 1:
        return [f"The nearby station {name} was late or absent for {late:,} of {len(rows):,} forecasts."]
    before = np.flatnonzero(seen[: rows[0]])
    delay = f"is {Duration(seconds=int(rows[0] - before[-1]) * spec.step_seconds)} late" if len(before) else "is absent"
    return [f"The nearby station {name} {delay}, so the forecast rests more on history and is less sure."]


def _likeness(link: Link, neighbour: Neighbour) -> float | None:
    """The share of the marks that `neighbour` repeats, or None if it has too few of their times."""
    series = neighbour.table.reindex(columns=link.columns[:1]).iloc[:, 0]
    place = pd.Index(series.index.as_unit("s").asi8).get_indexer(link.marks[0].astype(np.int64))
    difference = np.abs(series.to_numpy()[place] - link.marks[1])[place >= 0]
    difference = difference[~np.isnan(difference)]
    return float(np.mean(difference < 0.06)) if len(difference) >= 5 else None
