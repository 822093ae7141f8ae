"""A numerical model's forecast, corrected for this station.

For each variable and lead, a ridge regression learns what the guidance adds to the forecast from history, and a
log-linear one learns the size of what is left. There is one such pair for each thing that may be at hand.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import Struct

from weatherbp.features.cases import ahead
from weatherbp.features.guidance import GuidedHistory
from weatherbp.features.layout import ANNUAL_DAYS, Layout
from weatherbp.forecasting.crossfit import FOLDS, Parts, enough, over_leads
from weatherbp.forecasting.forecast import Forecast
from weatherbp.forecasting.forecaster import bounded
from weatherbp.forecasting.uncertainty import LEAST_WIDTH, thin
from weatherbp.network.losses import SPREAD_LEVEL
from weatherbp.settings import Duration
from weatherbp.stations.runs import Found, step_numbers
from weatherbp.stations.surroundings import Guidance, GuidanceOrigin
from weatherbp.variables import VARIABLES

# What is at hand for a variable and lead: the run and earlier ones, the run alone, or only other variables and leads.
FULL, FRESH, INDIRECT = range(3)
PENALTIES = np.array([3.0, 30.0, 300.0, 3000.0])  # in cases' worth of each input's variance
WIDTH_PENALTY = 30.0  # in days' worth
LIMIT = 6.0  # standard deviations that an input other than the run's departure can reach
FITTED_CELLS, BATCH_CELLS = 200_000, 50_000  # cases × leads that are fitted on, and that are corrected at a time
EXPECTED = 0.9  # a lead that this share of training's runs reached is missed when a run does not


class Linear(Struct, frozen=True):
    """A regression for each lead. Arrays are (lead, input), and `weights` has the intercept first."""

    centre: np.ndarray
    size: np.ndarray
    weights: np.ndarray

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """(lead, case) from inputs (lead, input, case)."""
        return (self.weights[:, None] @ _design(inputs, self.centre, self.size))[:, 0]


class Correction(Struct, frozen=True):
    """The other arrays are by lead. `miss` is (2, lead): the mean held-out error with and without the correction."""

    median: Linear
    width: Linear  # of the logarithm of the mean absolute error, as a multiple of the width from history
    sides: np.ndarray  # (2, lead): the distances to the 10 and 90% quantiles, in mean absolute errors
    miss: np.ndarray
    used: np.ndarray


class Habit(Struct, frozen=True):
    """How the runs of one variable came in training. The arrays are by lead, and ages are in steps."""

    offset: float  # the station's readings less the runs', on average
    age: np.ndarray
    oldest: np.ndarray  # a run is late beyond this age
    expected: np.ndarray


class Numerical(Struct, frozen=True):
    origin: GuidanceOrigin
    seasons: bool
    habits: dict[str, Habit]
    corrections: dict[str, dict[int, Correction]]

    def correct(self, forecast: Forecast, table: pd.DataFrame, guidance: Guidance | None, layout: Layout) -> Forecast:
        """`forecast` with the runs that were available at each issue time, and notices of late and missing ones."""
        if guidance is None:
            notice = "The model was trained with guidance and has none now, so the forecast is from history alone, with wider intervals; give it with --guidance."
            return replace(forecast, notices=(*forecast.notices, notice))
        history = _history(table, forecast.rows, guidance, layout, self.habits)
        corrected, ages, lacking = self.apply(forecast, history)
        return replace(corrected, notices=(*forecast.notices, *_notices(guidance.name, corrected, ages, lacking)))

    def apply(self, forecast: Forecast, history: GuidedHistory) -> tuple[Forecast, np.ndarray, np.ndarray]:
        """The corrected forecast, the age of each case's run if it was late, and (case, lead, variable) what it lacked."""
        median, below, above = forecast.median.copy(), forecast.below.copy(), forecast.above.copy()
        raw, lacking = np.full(median.shape, np.nan, np.float32), np.zeros(median.shape, bool)
        ages, batch = np.zeros(len(forecast), int), max(BATCH_CELLS // history.layout.horizon, 1)
        for start in range(0, len(forecast), batch):
            part = slice(start, start + batch)
            some = forecast[part]
            found = {variable: history.found(variable, some.rows) for variable in self.habits}
            ages[part] = _late_ages(found, self.habits)
            for index, variable in enumerate(forecast.variables):
                if variable in found:
                    raw[part, :, index] = found[variable].value
                    lacking[part, :, index] = np.isnan(found[variable].value) & self.habits[variable].expected
                for kind, cells, inputs, doubt, width in _cells(
                    history, variable, some, found, self.habits, self.seasons, False
                ):
                    if (correction := self.corrections[variable].get(kind)) is None:
                        continue
                    share = cells * correction.used[:, None]
                    if kind != INDIRECT:
                        share = share * _trust(correction, found[variable].age.T, self.habits[variable])
                    median[part, :, index] += (share * correction.median.predict(inputs())).T
                    miss = width * np.exp(correction.width.predict(doubt).clip(-5, 2))
                    for side, factor in zip((below, above), correction.sides, strict=True):
                        own, old = np.maximum(miss * factor[:, None], LEAST_WIDTH), side[part, :, index].T
                        side[part, :, index] = np.sqrt(share * own**2 + (1 - share) * old**2).T
        bounded(median, forecast.variables)
        return replace(forecast, median=median, below=below, above=above, guidance=raw), ages, lacking


def covered(guidance: Guidance, table: pd.DataFrame, layout: Layout) -> np.ndarray:
    """For each row of `table`, whether a run then available says anything of the leads that are forecast."""
    steps, found = step_numbers(table.index, layout.step_seconds), np.zeros(len(table), bool)
    for variable in guidance.runs.keys() & set(layout.variables):
        for lead in layout.knots:
            found |= ~np.isnan(guidance.runs[variable].at(steps, lead).value)
    return found


def fit_numerical(
    held_out: Forecast, table: pd.DataFrame, guidance: Guidance, layout: Layout
) -> tuple[Numerical, Forecast]:
    """From forecasts that were not fitted on their own cases; and those forecasts, corrected in the same way."""
    usable = covered(guidance, table, layout)[held_out.rows]
    parts, chosen = (
        Parts.of(held_out.rows, usable, layout),
        thin(np.flatnonzero(usable), FITTED_CELLS // layout.horizon),
    )
    some = held_out[chosen]
    outcomes = ahead(table[layout.variables].to_numpy(np.float32), some.rows, layout.leads)
    steps = step_numbers(table.index, layout.step_seconds)[some.rows, None]
    found, habits = {}, {}
    for index, variable in enumerate(layout.variables):
        if variable in guidance.runs:
            runs = guidance.runs[variable].at(steps, layout.leads)
            if enough(some.rows[~np.isnan(runs.value + outcomes[..., index]).all(1)], layout):
                found[variable], habits[variable] = runs, _habit(runs, outcomes[..., index], layout)
    days = np.unique(some.issued.dayofyear)
    seasons = bool(np.diff(days, append=days[0] + 365).max() <= 365 - ANNUAL_DAYS)
    history = _history(table, held_out.rows, guidance, layout, habits)

    corrections: list[dict[str, dict[int, Correction]]] = [{v: {} for v in layout.variables} for _ in range(FOLDS + 1)]
    for index, variable in enumerate(layout.variables):
        errors = (outcomes[..., index] - some.median[..., index]).T.astype(np.float32)
        for kind, cells, inputs, doubt, width in _cells(history, variable, some, found, habits, seasons, True):
            cells = cells & ~np.isnan(errors)
            cells &= np.array([enough(some.rows[own], layout) for own in cells])[:, None]
            if cells.any():
                fits = _fit(inputs(), doubt, width, np.where(cells, errors, 0), cells, parts[chosen], some.rows, layout)
                for by_variable, correction in zip(corrections, fits, strict=True):
                    by_variable[variable][kind] = correction
    models = [Numerical(guidance.origin, seasons, habits, own) for own in corrections]
    pieces = [model.apply(held_out[own], history)[0] for model, own in zip(models, parts.scored[:FOLDS], strict=False)]
    joined = Forecast.join(pieces)
    return models[FOLDS], joined[np.argsort(joined.rows)]


def _history(
    table: pd.DataFrame, rows: np.ndarray, guidance: Guidance, layout: Layout, habits: dict[str, Habit]
) -> GuidedHistory:
    return GuidedHistory(table, rows, guidance.runs, layout, {name: habit.offset for name, habit in habits.items()})


def _habit(found: Found, outcomes: np.ndarray, layout: Layout) -> Habit:
    known = ~np.isnan(found.value)
    ages = pd.DataFrame(np.where(known, found.age, np.nan)).quantile([0.5, 0.8]).fillna(0).to_numpy()
    oldest = np.ceil(1.25 * ages[1]) + layout.period // 12
    offset = float(np.nanmedian(outcomes - found.value))
    return Habit(offset, ages[0].astype(np.int32), oldest.astype(np.int32), known[known.any(1)].mean(0) >= EXPECTED)


def _late_ages(found: dict[str, Found], habits: dict[str, Habit]) -> np.ndarray:
    """For each case, the age of the newest run that is older than training's were, or zero."""
    ages = [np.where(found[name].age > habit.oldest, found[name].age, 10**9).min(1) for name, habit in habits.items()]
    return np.min(ages, 0) % 10**9


def _cells(
    history: GuidedHistory,
    variable: str,
    forecast: Forecast,
    found: dict[str, Found],
    habits: dict[str, Habit],
    seasons: bool,
    fitting: bool,
) -> Iterator[tuple]:
    """For each kind of correction with any cells (lead, case): those, its inputs for median and width, and the width."""
    index, shape = forecast.variables.index(variable), forecast.median.shape[:2]
    inputs = history.inputs(variable, forecast.rows, forecast.median.astype(np.float32), found, seasons)
    width = (forecast.below[..., index] + forecast.above[..., index]).astype(np.float32)

    def stacked(parts: list[np.ndarray]) -> np.ndarray:
        whole = np.empty((shape[1], len(parts), shape[0]), np.float32)
        for place, part in enumerate(parts):
            whole[:, place] = part.T
        return whole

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
            yield kind, cells.T, lambda parts=parts: stacked(parts), doubt, width.T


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


def _fit(
    inputs: np.ndarray,
    doubt: np.ndarray,
    width: np.ndarray,
    errors: np.ndarray,
    cells: np.ndarray,
    parts: Parts,
    rows: np.ndarray,
    layout: Layout,
) -> list[Correction]:
    """A correction for each fold, then one from all cases. `width`, `errors` and `cells` are (lead, case)."""
    leads, fold = layout.leads, parts.scored.argmax(0)

    def per_fold(values: np.ndarray) -> np.ndarray:
        """(fold, ..., lead) sums over the other folds' cells, and over nearby leads."""
        return over_leads(parts.from_others(np.moveaxis(values * cells, -1, 0)), leads, -1)

    centre, size = _scales(inputs, cells)
    design = _design(inputs, centre, size)
    mild = np.array([1e-3, 0.03] + [1.0] * (design.shape[1] - 2))  # the intercept and the run are hardly shrunk
    fits = _ridges(design, errors, cells, parts, PENALTIES[:, None] * mild)
    tried = _crossed(design, fits, parts)
    best = per_fold(np.abs(errors - tried)).argmin(1)
    weights = np.take_along_axis(fits, best[:, None, :, None], 1)
    left = errors - _crossed(design, weights, parts)[0]
    miss = np.stack([per_fold(np.abs(part)) for part in (left, errors)], 1) / (per_fold(cells * 1.0)[:, None] + 1e-9)
    used = (miss[:, 0] < miss[:, 1]) & cells.any(1)

    # A gamma regression with a log link, by Fisher scoring.
    spread_centre, spread_size = _scales(doubt, cells)
    design, relative = _design(doubt, spread_centre, spread_size), np.abs(left) / width
    cases_a_day = len(rows) / len(np.unique(rows // layout.period))
    penalty = np.array([[1e-3] + [WIDTH_PENALTY * cases_a_day] * doubt.shape[1]])
    level = np.log((relative * cells).sum(1, keepdims=True) / np.maximum(cells.sum(1, keepdims=True), 1) + 1e-4)
    logs = np.broadcast_to(level, relative.shape)
    for _ in range(3):
        slopes = _ridges(
            design,
            (logs - level + np.minimum(relative / np.exp(logs), 5) - 1).astype(np.float32),
            cells,
            parts,
            penalty,
        )
        slopes[..., 0] += level[:, 0]
        logs = (slopes[FOLDS, 0, :, None] @ design)[:, 0].clip(-5, 2)
    standard = pd.DataFrame(
        np.where(cells, left / width / np.exp(_crossed(design, slopes, parts)[0].clip(-5, 2)), np.nan).T
    )
    found = np.abs(standard.quantile([1 - SPREAD_LEVEL, SPREAD_LEVEL]).fillna(0).to_numpy())
    count = cells.sum(1).astype(float)
    sides = (over_leads(found * count, leads, 1) / (over_leads(count, leads, 0) + 1e-9)).astype(np.float32)
    return [
        Correction(
            Linear(centre, size, weights[k, 0]),
            Linear(spread_centre, spread_size, slopes[k, 0]),
            sides,
            miss[k].astype(np.float32),
            used[k],
        )
        for k in range(FOLDS + 1)
    ]


def _scales(inputs: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each lead's inputs over its cells. One that does not vary is scaled to nothing."""
    stride = slice(None, None, inputs.shape[2] // 1000 + 1)
    known = ~np.isnan(inputs[..., stride]) & cells[:, None, stride]
    count = np.maximum(known.sum(2), 1)
    centre = (np.where(known, inputs[..., stride], 0).sum(2, np.float64) / count).astype(np.float32)
    size = np.sqrt((np.where(known, inputs[..., stride] - centre[..., None], 0) ** 2).sum(2) / count)
    return centre, np.where(size > 1e-3, size, 1e9).astype(np.float32)


def _design(inputs: np.ndarray, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    """(lead, 1 + input, case): a constant, then the standardised inputs with zero for the unknown."""
    design = np.ones((len(inputs), inputs.shape[1] + 1, inputs.shape[2]), np.float32)
    scaled = np.subtract(inputs, centre[..., None], out=design[:, 1:])
    scaled /= size[..., None]
    scaled[np.isnan(scaled)] = 0
    np.clip(scaled[:, 1:], -LIMIT, LIMIT, out=scaled[:, 1:])
    return design


def _ridges(
    design: np.ndarray, targets: np.ndarray, cells: np.ndarray, parts: Parts, penalties: np.ndarray
) -> np.ndarray:
    """Weights (fold, penalty, lead, input), for `penalties` (penalty, input)."""
    sums = []
    for cases in [*(parts.fitted[FOLDS] & ~parts.fitted[:FOLDS]), slice(None)]:
        some = design[..., cases] * cells[:, None, cases]
        sums.append(np.concatenate([some @ some.swapaxes(1, 2), some @ targets[:, cases, None]], 2, dtype=np.float64))
    sums = np.array([sums[FOLDS] - own for own in sums[:FOLDS]] + [sums[FOLDS]])[:, None]
    grams = sums[..., :-1] + (np.eye(design.shape[1]) * penalties[:, None])[:, None]
    return np.linalg.solve(grams, sums[..., -1:])[..., 0].astype(np.float32)


def _crossed(design: np.ndarray, weights: np.ndarray, parts: Parts) -> np.ndarray:
    """(penalty, lead, case): each case's prediction by the weights of the fold that scores it."""
    result = np.zeros((weights.shape[1], len(design), design.shape[2]), np.float32)
    for own, scored in zip(weights, parts.scored, strict=True):
        result[..., scored] = (own.swapaxes(0, 1) @ design[..., scored]).swapaxes(0, 1)
    return result


def _notices(name: str, forecast: Forecast, ages: np.ndarray, lacking: np.ndarray) -> list[str]:
    assert forecast.guidance is not None
    none = np.isnan(forecast.guidance).all((1, 2))
    short = lacking.any((1, 2)) & ~none
    if len(forecast) > 1:
        count = np.count_nonzero(none | short | (ages > 0))
        return [
            f"A run of {name} was late, short or missing for {count:,} of {len(forecast):,} forecasts, which fall "
            "back on history with wider intervals."
        ] * bool(count)
    if none.all():
        return [
            f"{name} has no run that reaches past the issue time and was available then, so the forecast is from history alone, with wider intervals; update the guidance."
        ]
    if ages.any():
        age = Duration(seconds=int(ages[0]) * forecast.step.total_seconds())
        return [
            f"The guidance is late: the run taken from {name} is {age} old, so the forecast falls back towards history, with wider intervals; update the guidance."
        ]
    if short.any():
        labels = ", ".join(
            VARIABLES[v].label for v, gap in zip(forecast.variables, lacking[0].any(0), strict=True) if gap
        )
        first = forecast.lead_hours[lacking[0].any(1)][0]
        return [
            f"The guidance in {name} lacks {labels} from {first:g} hours ahead, so the forecast falls back on history there, with wider intervals."
        ]
    return []
