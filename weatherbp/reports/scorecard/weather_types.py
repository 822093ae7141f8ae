"""A self-organising map, drawn once for each quantity: what marks each weather type, and what followed it."""

from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_uppercase

import numpy as np

from weatherbp.features.cases import Cases, issue_rows
from weatherbp.features.history import values_at
from weatherbp.models.forecaster import Forecaster
from weatherbp.models.methods.situations import Covariates
from weatherbp.models.methods.som import SelfOrganisingMap
from weatherbp.models.rain import DAY_ODDS, rain_targets
from weatherbp.nn.kohonen import group_means
from weatherbp.reports.charts import Axis, Chart, Font, Text
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.section import SQUARE, Section
from weatherbp.reports.scorecard.tables import ScoredVariable, scored_variables
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record
from weatherbp.variables import HOUR, PRIMARY, RAIN, WIND_DIRECTION, bearing

MOST_CASES = 20_000  # Each of 64 types then has about 300, which fix its means well enough to draw.
MOST_LABELLED_COLUMNS = 9  # Narrower cells have no room for a number.
DARKEST = 0.6  # The opacity of the greatest value's colour. A number stays legible on it.
HALF_CELL = 0.47  # This leaves a thin line between cells.
CELL_FONT = Font(10.5, "ink")
ARROWS = "↓↙←↖↑↗→↘"  # Where a wind goes that is from the north, the north-east, and so on.
ARROW_SIZES = (9, 22)  # In pixels, for a calm and for the strongest mean wind.


def weather_type_sections(forecaster: Forecaster | None, record: Record, settings: Settings) -> Iterator[Section]:
    """The first member's map, with means over the cases of `record`. Any other method has no such sections."""
    if not forecaster:
        return
    spec = forecaster.spec
    som = forecaster.rain[0].method if forecaster.rain and not spec.variables else forecaster.members[0]
    if not (isinstance(som, SelfOrganisingMap) and som.learnt.arrays):
        return
    words = Phrases(settings.language, "weather_types")
    cases = Cases.at(record.table, subsample(issue_rows(record.table, spec), MOST_CASES), spec)
    planes = _Planes(som, cases, words)
    variables = scored_variables(spec.variables, settings.units, settings.language)
    yield Section(
        words("types_title"), words("types_caption"), _marks(planes, variables), by_variable=False, print_size=SQUARE
    )

    knot = np.searchsorted(spec.knots, spec.period, "right") - 1
    lead = spec.knots[knot : knot + 1]
    now, later = cases.outcomes(np.append(0, lead)).swapaxes(0, 1)
    changes = later - now - cases.history.cycle_ahead(cases.rows, lead)[:, 0]
    charts = {f"type-followed-{one.column}": planes.differences("change", one, changes) for one in variables}
    if RAIN in spec.columns:
        wet = rain_targets(cases, settings.rain_at_least)[:, knot, DAY_ODDS]
        charts["type-followed-rain"] = planes.draw(
            words("rain"), 100 * planes.means(wet), partial(words.number, spec=".0f"), "teal"
        )
    span = words.lead(lead[0] * spec.step_seconds / HOUR, spec.period > 1)
    title = words("followed_title", span=span)
    yield Section(title, words("followed_caption"), charts, by_variable=False, print_size=SQUARE)


class _Planes:
    """Draws the map with one quantity in its cells, which is called a component plane."""

    def __init__(self, som: SelfOrganisingMap, cases: Cases, words: Phrases) -> None:
        self.cases = cases
        self.words = words
        self.rows, self.columns = som.shape
        self.types = som.types(cases)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each type's mean of the values (case,), or NaN."""
        return group_means(values[:, None], self.types, self.rows * self.columns)[:, 0]

    def empty(self, title: str, note: str = "") -> Chart:
        """A chart in which a type lies at x = its column and y = minus its row, both counted from 0."""
        x = Axis(-0.5, self.columns - 0.5, [(column, str(column + 1)) for column in range(self.columns)])
        y = Axis(0.5 - self.rows, 0.5, [(-row, ascii_uppercase[row]) for row in range(self.rows)])
        return Chart(title, x, y, note, height=min(40 * self.rows, 240), right_margin=4, grid=False)

    def cells(self, values: np.ndarray) -> Iterator[tuple[int, int, float]]:
        """The x, the y and the value of each type that has one."""
        for number in np.flatnonzero(~np.isnan(values)):
            row, column = divmod(int(number), self.columns)
            yield column, -row, values[number]

    def draw(self, title: str, values: np.ndarray, label: Callable[[float], str], colour: str) -> Chart:
        """Cells that are the darker the further a value is from zero. One below zero is blue."""
        labelled = self.columns <= MOST_LABELLED_COLUMNS
        low = np.fmin.reduce(values)
        high = np.fmax.reduce(values)
        chart = self.empty(title)
        if not labelled:
            chart.x_label = self.words("range", low=label(low), high=label(high))
        for x, y, value in self.cells(values):
            opacity = round(float(DARKEST * abs(value) / (max(-low, high) or 1)), 2)
            sides = np.array([-HALF_CELL, HALF_CELL])
            chart.bar(x + sides, y + sides, "blue" if value < 0 else colour, opacity)
            if labelled:
                chart.texts.append(Text(x, y, label(value), CELL_FONT, dy=4))
        return chart

    def differences(self, phrase: str, variable: ScoredVariable, values: np.ndarray) -> Chart:
        """Each type's mean of one variable's part of the differences (case, variable), to two figures."""
        means = self.means(variable.errors(values))
        largest = np.nan_to_num(np.fmax.reduce(np.abs(means))) or 1
        decimals = int(np.clip(1 - np.floor(np.log10(largest)), 0, 4))
        title = variable.with_unit(self.words(phrase, name=variable.name))
        return self.draw(title, means, lambda value: self.words.number(value, f"+z.{decimals}f"), "orange")


def _marks(planes: _Planes, variables: list[ScoredVariable]) -> dict[str, Chart]:
    """The charts of what marks each type: its share, its anomalies, the main variables' tendencies, and its wind."""
    words = planes.words
    cases = planes.cases
    spec = cases.spec
    history = cases.history
    percentages = 100 * np.bincount(planes.types, minlength=planes.rows * planes.columns) / len(cases)
    charts = {"type-share": planes.draw(words("share"), percentages, partial(words.number, spec=".1f"), "green")}
    main = [variable for variable in variables if variable.column in PRIMARY] or variables
    adjusted = history.adjusted[cases.rows]
    day_before = values_at(history.adjusted, cases.rows, np.array([-spec.period]))[:, 0]
    for phrase, values in (("anomaly", adjusted - history.level[cases.rows]), ("tendency", adjusted - day_before)):
        charts |= {f"type-{phrase}-{one.column}": planes.differences(phrase, one, values) for one in main}
    if WIND_DIRECTION in spec.covariates:
        charts["type-wind"] = _wind(planes)
    return charts


def _wind(planes: _Planes) -> Chart:
    """Each type's mean wind. The arrows are text, since a page stretches a chart's paths and would skew them."""
    cases = planes.cases
    east, north = map(planes.means, Covariates.of(cases.history).wind[cases.rows, -2:].T)
    strength = np.hypot(east, north)
    strength /= np.fmax.reduce(strength) or 1
    chart = planes.empty(planes.words("wind"))
    for (x, y, degrees), share in zip(planes.cells(bearing(east, north)), strength[~np.isnan(strength)], strict=True):
        size = round(np.interp(share, (0, 1), ARROW_SIZES))
        chart.texts.append(Text(x, y, ARROWS[round(degrees / 45) % 8], Font(size, "ink"), dy=size / 3))
    return chart
