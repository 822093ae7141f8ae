"""A numerical model's forecast, corrected for this station.

For each variable and lead, one regression gives what the guidance adds to the forecast from history, and a
log-linear one the size of what is left. There is such a pair for each thing that may be at hand.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.features.spec import FeatureSpec
from weatherbp.guidance.runs import Found, Guidance
from weatherbp.models.forecast import Forecast
from weatherbp.models.forecaster import bounded
from weatherbp.models.uncertainty import LEAST_WIDTH
from weatherbp.postprocess import leadwise
from weatherbp.postprocess.learnt import Correction, Habit, Numerical
from weatherbp.postprocess.mos_inputs import GuidedHistory
from weatherbp.settings import Duration
from weatherbp.variables import VARIABLES

# What is at hand for a variable and lead: the run and earlier ones, the run alone, or only other variables and leads.
FULL, FRESH, INDIRECT = "full", "fresh", "indirect"
BATCH_CELLS = 50_000  # cases × leads that are corrected at a time
LOG_WIDTHS = (-5, 2)  # the bounds of the logarithm of an error, as a multiple of the width from history


class Group(NamedTuple):
    """The cells (lead, case) that one kind of correction serves, with the inputs of its median and of its width."""

    kind: str
    cells: np.ndarray
    inputs: np.ndarray
    doubt: np.ndarray
    width: np.ndarray  # (lead, case): of the 80% interval from history


def with_guidance(
    model: Numerical, forecast: Forecast, table: pd.DataFrame, guidance: Guidance, spec: FeatureSpec
) -> tuple[Forecast, list[str]]:
    """`forecast` with the runs that were available at each issue time, and notices of late and missing ones."""
    corrected, ages, lacking = apply(model, forecast, history_of(model, table, forecast.rows, guidance, spec))
    return corrected, _notices(guidance.name, corrected, ages, lacking)


def history_of(
    model: Numerical, table: pd.DataFrame, rows: np.ndarray, guidance: Guidance, spec: FeatureSpec
) -> GuidedHistory:
    offsets = {name: habit.offset for name, habit in model.habits.items()}
    return GuidedHistory(table, rows, guidance.runs, spec, offsets, model.seasons)


def apply(model: Numerical, forecast: Forecast, history: GuidedHistory) -> tuple[Forecast, np.ndarray, np.ndarray]:
    """The corrected forecast, the age of each case's run if it was late, and (case, lead, variable) what it lacked."""
    median, below, above = forecast.median.copy(), forecast.below.copy(), forecast.above.copy()
    raw, lacking = np.full(median.shape, np.nan, np.float32), np.zeros(median.shape, bool)
    ages, batch, habits = np.zeros(len(forecast), int), max(BATCH_CELLS // history.spec.horizon, 1), model.habits
    for start in range(0, len(forecast), batch):
        part = slice(start, start + batch)
        some = forecast[part]
        found = {variable: history.found(variable, some.rows) for variable in habits}
        ages[part] = _late_ages(found, habits)
        for index, variable in enumerate(forecast.variables):
            if variable in found:
                raw[part, :, index] = found[variable].value
                lacking[part, :, index] = np.isnan(found[variable].value) & habits[variable].expected
            for group in groups(history, variable, some, found, habits, fitting=False):
                if (correction := model.corrections[variable].get(group.kind)) is None:
                    continue
                share = group.cells * correction.used[:, None]
                if group.kind != INDIRECT:
                    share = share * _trust(correction, found[variable].age.T, habits[variable])
                median[part, :, index] += (share * leadwise.predict(correction.median, group.inputs)).T
                miss = group.width * np.exp(leadwise.predict(correction.width, group.doubt).clip(*LOG_WIDTHS))
                for side, factor in zip((below, above), correction.sides, strict=True):
                    own, old = np.maximum(miss * factor[:, None], LEAST_WIDTH), side[part, :, index].T
                    side[part, :, index] = np.sqrt(share * own**2 + (1 - share) * old**2).T
    bounded(median, forecast.variables)
    return replace(forecast, median=median, below=below, above=above, guidance=raw), ages, lacking


def groups(
    history: GuidedHistory,
    variable: str,
    forecast: Forecast,
    found: dict[str, Found],
    habits: dict[str, Habit],
    *,
    fitting: bool,
) -> Iterator[Group]:
    """Each kind of correction that has any cells. In `fitting`, late runs are left out and FRESH takes every other."""
    index, shape = forecast.variables.index(variable), forecast.median.shape[:2]
    inputs = history.inputs(variable, forecast.rows, forecast.median.astype(np.float32), found)
    width = (forecast.below[..., index] + forecast.above[..., index]).astype(np.float32)

    def stacked(parts: list[np.ndarray]) -> np.ndarray:
        return np.stack([np.broadcast_to(part, shape).T for part in parts], 1, dtype=np.float32)

    direct = ~np.isnan(found[variable].value) if variable in found else np.zeros(shape, bool)
    guided = np.any([~np.isnan(runs.value).all(1) for runs in found.values()], 0) & (_late_ages(found, habits) == 0)
    kinds = {INDIRECT: (~direct & guided[:, None], inputs.context)}
    if variable in found:
        direct &= found[variable].age <= habits[variable].oldest if fitting else True
        kinds[FULL] = (direct & inputs.has_past, inputs.run + inputs.past)
        kinds[FRESH] = (direct if fitting else direct & ~inputs.has_past, inputs.run)
    doubt = stacked([np.log(width), *inputs.doubt])
    for kind, (cells, parts) in kinds.items():
        if cells.any():
            yield Group(kind, cells.T, stacked(parts), doubt, width.T)


def _late_ages(found: dict[str, Found], habits: dict[str, Habit]) -> np.ndarray:
    """For each case, the age of the newest run that is older than training's were, or zero."""
    late = [np.where(found[name].age > habit.oldest, found[name].age, np.inf) for name, habit in habits.items()]
    return np.nan_to_num(np.hstack(late).min(1), posinf=0).astype(int)


def _trust(correction: Correction, age: np.ndarray, habit: Habit) -> np.ndarray:
    """(lead, case): the share of the correction to apply. It is all of it, unless the run is late.

    A late run errs as a timely one does that many leads further on, and is weighed against history by that
    variance. Where training saw no such lead, it is not used.
    """
    leads = np.arange(len(age))[:, None]
    further = leads + age - habit.age[:, None]
    place = further.clip(0, len(age) - 1)
    own, history = np.maximum(correction.miss, 1e-6) ** 2
    worse = np.maximum(own[place] - own[leads], 0.1 * own[leads]) / history[leads]
    share = correction.used[place] * (further < len(age)) / (1 + np.maximum(1 - own / history, 0)[leads] * worse)
    return np.where(age > habit.oldest[:, None], share, 1)


def _notices(name: str, forecast: Forecast, ages: np.ndarray, lacking: np.ndarray) -> list[str]:
    assert forecast.guidance is not None
    none, short = np.isnan(forecast.guidance).all((1, 2)), lacking.any((1, 2))
    if not (count := np.count_nonzero(none | short | (ages > 0))):
        return []
    if len(forecast) > 1:
        cause = f"A run of {name} was late, short or missing for {count:,} of {len(forecast):,} forecasts"
        return [f"{cause}, which fall back on history with wider intervals."]
    where = ""
    if none[0]:
        cause = f"The guidance is missing: no run in {name} was available at the issue time and reaches past it"
    elif ages[0]:
        age = Duration(seconds=int(ages[0]) * forecast.step.total_seconds())
        cause, where = f"The guidance is late: the run taken from {name} is {age} old", " in part"
    else:
        labels = ", ".join(VARIABLES[forecast.variables[i]].label for i in np.flatnonzero(lacking[0].any(0)))
        first = forecast.lead_hours[lacking[0].any(1)][0]
        cause, where = f"The guidance in {name} lacks {labels}, first at {first:g} hours ahead", " there"
    return [f"{cause}, so the forecast falls back on history{where}, with wider intervals; update the guidance."]
