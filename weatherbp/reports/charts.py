"""Charts: how they are described, and how they are laid out.

A `Chart` holds paths, arrows, dots and texts in the units of its axes. `lay_out` stacks the charts of a `Figure`, adds
their titles, ticks and legend, and gives paths, dots and texts in pixels. Those are all that a painter has to draw.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from weatherbp.text import percent

# Each colour on a light page and on a dark one. Files use the first.
COLOURS = {
    "paper": ("#ffffff", "#11171f"),
    "panel": ("#f4f7fa", "#1a232e"),
    "warn": ("#fff2ee", "#33201f"),
    "rule": ("#e0e6ed", "#2a3644"),
    "grey": ("#7d8896", "#8894a3"),
    "soft": ("#566475", "#9dabbb"),
    "ink": ("#16212e", "#e7edf4"),
    "red": ("#c9372c", "#ff8478"),
    "orange": ("#d4552b", "#f58a63"),
    "amber": ("#c77700", "#eaa83c"),
    "green": ("#1d9266", "#45c596"),
    "teal": ("#23a5c4", "#23a5c4"),
    "blue": ("#1460c8", "#69a8ff"),
    "violet": ("#8459c8", "#b490ea"),
    "pink": ("#d577a8", "#d577a8"),
}
EDGE_TO_EDGE = (-np.inf, np.inf)  # Paths are clipped to the plot, so these coordinates span any axis.
MOST_POINTS = 1000  # A longer series is subsampled, since the widest chart has about this many pixels.


class Style(NamedTuple):
    """How a line is drawn or an area filled. `colour` is a key of COLOURS, and lengths are in pixels."""

    colour: str
    width: float = 1.3
    dashes: tuple[float, ...] = ()
    opacity: float = 1.0


class Font(NamedTuple):
    size: float = 11.5
    colour: str = "soft"
    bold: bool = False

    def width_of(self, text: str) -> float:
        """An estimate in pixels, since the reader's browser chooses the typeface."""
        return 0.58 * self.size * len(text)


class Path(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    style: Style
    filled: bool = False
    scattered: bool = False  # whether only its points are drawn, each as wide as the style's line


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    edge: Style
    tooltip: str


class Text(NamedTuple):
    """One line, whose baseline is `dx` pixels to the right of its position and `dy` pixels below it."""

    x: float
    y: float
    text: str
    font: Font = Font()
    align: Literal["left", "center", "right"] = "center"
    dx: float = 0
    dy: float = 0
    upright: bool = False  # whether it reads from bottom to top, for which it must be at the plots' left edge


class Arrow(NamedTuple):
    """It is centred on its position, and points so many degrees clockwise from straight up."""

    x: float
    y: float
    degrees: float
    style: Style


# An arrow that points up, as one stroke in pixels: the shaft, then one barb, back to the tip, and the other barb.
_ARROW = np.array([7j, -7j, -3.5 - 2.5j, -7j, 3.5 - 2.5j])

GRID = Style("rule", 1)
AXIS_LINE = Style("soft", 1)
TICK_FONT = Font()
TITLE_FONT = Font(13.5, "ink", bold=True)
LEGEND_FONT = Font(13, "ink")
AXIS_FONT = Font(12.5)
_AXIS_LABEL_ROOM = 20  # pixels


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()  # each is a position and its label

    @classmethod
    def around(cls, arrays: Iterable[Any], *, percentages: bool = False, most_steps: int = 5) -> Self:
        """An axis that holds every finite value, and starts and ends on a round number."""
        values = _finite(arrays)
        least_step = (np.ptp(values) or 1.0) / most_steps
        round_steps = 10 ** np.floor(np.log10(least_step)) * np.array([1, 2, 5, 10])
        step = round_steps[round_steps >= 0.999 * least_step][0]
        step = max(step, 0.01 if percentages else 1e-9)  # Finer steps would give ticks with the same label.
        first = np.floor(values.min() / step + 1e-6)
        last = max(np.ceil(values.max() / step - 1e-6), first + 1)
        positions = step * np.arange(first, last + 1)
        ticks = [(at, percent(at) if percentages else f"{round(at, 9):zg}") for at in positions]
        return cls(positions[0], positions[-1], ticks)

    @classmethod
    def tight(cls, arrays: Sequence[Any], *, most_steps: int = 5) -> Self:
        """An axis that ends just beyond the values, with ticks at the round numbers between."""
        values = _finite(arrays)
        rounded = cls.around([values], most_steps=most_steps)
        padding = 0.04 * (rounded.high - rounded.low)
        low = values.min() - padding
        high = values.max() + padding
        return cls(low, high, [(at, label) for at, label in rounded.ticks if low <= at <= high])

    @classmethod
    def stepped(cls, low: float, high: float, steps: Sequence[float], most_steps: int = 5) -> Self:
        """An axis from `low` to `high`, with ticks at the first of `steps` that needs few enough of them."""
        least_step = (high - low) / most_steps
        step = next((step for step in steps if step >= least_step), np.ceil(least_step))
        positions = np.arange(np.ceil(low / step) * step, high + 1e-9, step)
        return cls(low, max(high, low + 1e-9), [(at, f"{at:g}") for at in positions])

    def fraction(self, values: Any) -> Any:
        """0 at `low` and 1 at `high`. Values far off the axis are brought nearer, to keep coordinates short."""
        return np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), -9, 10)


def _finite(arrays: Iterable[Any]) -> np.ndarray:
    """The finite values of all the arrays, or 0 and 1 if there are none."""
    values = np.concatenate([np.ravel(array) for array in arrays]).astype(float)
    values = values[np.isfinite(values)]
    return values if len(values) else np.array([0.0, 1.0])


@dataclass
class Chart:
    """One plot. Paths are drawn in the order of adding, then arrows, dots and texts. Sizes are in pixels."""

    title: str
    x: Axis
    y: Axis
    note: str = ""  # stands opposite the title
    height: float = 168
    top_margin: float = 30
    right_margin: float = 16
    grid: bool = True
    axis_lines: bool = False  # whether the axes are drawn, with a mark at each tick of x
    x_label: str = ""  # what the axis measures, with its unit
    y_label: str = ""
    paths: list[Path] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    def line(self, x: Any, y: Any, style: Style) -> None:
        """A line that breaks at NaN. A value with no neighbour becomes a dot."""
        for run_x, run_y in _unbroken_runs(x, y):
            if len(run_x) > 1:
                self.paths.append(Path(run_x, run_y, style))
            else:
                self.dot(run_x[0], run_y[0], style.width + 1, style.colour)

    def scatter(self, x: Any, y: Any, style: Style) -> None:
        """A point for each pair that has no NaN."""
        points = np.array([x, y], float)
        known_x, known_y = points[:, ~np.isnan(points).any(0)]
        self.paths.append(Path(known_x, known_y, style, scattered=True))

    def horizontal(self, y: float, style: Style) -> None:
        self.line(EDGE_TO_EDGE, [y, y], style)

    def vertical(self, x: float, style: Style) -> None:
        self.line([x, x], EDGE_TO_EDGE, style)

    def area(self, x: Any, low: Any, high: Any, colour: str, opacity: float = 0.16) -> None:
        """Fill between two series, with a break at NaN."""
        for run_x, run_low, run_high in _unbroken_runs(x, low, high):
            outline_x = np.append(run_x, run_x[::-1])
            outline_y = np.append(run_low, run_high[::-1])
            self.paths.append(Path(outline_x, outline_y, Style(colour, opacity=opacity), filled=True))

    def bar(self, x: Sequence[float], y: Sequence[float], colour: str, opacity: float = 1.0) -> None:
        """A rectangle between two values of x and two of y."""
        self.area(x, [y[0], y[0]], [y[1], y[1]], colour, opacity)

    def dot(self, x: float, y: float, radius: float, colour: str, edge: Style | None = None, tooltip: str = "") -> None:
        """A dot, unless `y` is NaN or off the axis."""
        if self.y.low <= y <= self.y.high:
            self.dots.append(Dot(x, y, radius, colour, edge or Style("paper", 0.7), tooltip))


def _unbroken_runs(*series: Any) -> list[np.ndarray]:
    """An array (series, point) for each stretch in which no series is NaN."""
    points = np.array(series, float)
    count = points.shape[1]
    points = points[:, np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)]
    known = np.flatnonzero(~np.isnan(points).any(0))
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    return [points[:, run] for run in runs if len(run)]


class Figure(NamedTuple):
    """Charts one above another, under some lines of heading and a legend."""

    charts: Sequence[Chart]
    width: float
    description: str = ""  # for screen readers and the file's metadata
    heading: Sequence[tuple[str, Font]] = ()
    legend: Sequence[tuple[str, Style]] = ()
    indent: float = 14  # of the heading and the titles, in pixels


class Layer(NamedTuple):
    """Paths that are clipped to a strip across the plots."""

    top: float
    height: float
    paths: list[Path]


@dataclass
class Layout:
    """Marks in pixels. x runs from the plots' left edge, and y down from the top of the figure."""

    left_margin: float
    plot_width: float
    right_margin: float
    height: float = 0
    layers: list[Layer] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def lay_out(figure: Figure) -> Layout:
    # Short labels get the room of four digits, so that the plots of neighbouring figures line up.
    y_labels = [label.rjust(4) for chart in figure.charts for _, label in chart.y.ticks]
    left_margin = figure.indent + 12 + max(map(TICK_FONT.width_of, y_labels), default=0)
    if any(chart.y_label for chart in figure.charts):
        left_margin += _AXIS_LABEL_ROOM
    right_margin = max(chart.right_margin for chart in figure.charts)
    layout = Layout(left_margin, figure.width - left_margin - right_margin, right_margin)
    title_shift = figure.indent - left_margin
    for line, font in figure.heading:
        layout.height += 1.6 * font.size
        layout.texts.append(Text(0, layout.height, line, font, "left", dx=title_shift))
    if figure.legend:
        _add_legend(layout, figure.legend)
    for chart in figure.charts:
        _add_chart(layout, chart, title_shift)
    return layout


def _add_legend(layout: Layout, legend: Sequence[tuple[str, Style]]) -> None:
    """Rows that end at the right edge, with a short line before each label."""
    height = 26
    entry_margin = 56  # for the line, and the space before and after it
    rows: list[list[tuple[str, Style]]] = [[]]
    for entry in legend:
        width = sum(LEGEND_FONT.width_of(label) + entry_margin for label, _ in (*rows[-1], entry))
        if rows[-1] and width > layout.plot_width + 20:  # The first entry needs no space before it.
            rows.append([])
        rows[-1].append(entry)
    for row in rows:
        middle = layout.height + height / 2
        swatches = []
        right = layout.plot_width
        for label, style in reversed(row):
            left = right - LEGEND_FONT.width_of(label)
            layout.texts.append(Text(left, middle, label, LEGEND_FONT, "left", dy=4))
            swatches.append(Path(np.array([left - 36, left - 12]), np.array([middle, middle]), style))
            right = left - entry_margin
        layout.layers.append(Layer(layout.height, height, swatches))
        layout.height += height


def _add_chart(layout: Layout, chart: Chart, title_shift: float) -> None:
    top = layout.height + chart.top_margin
    tick_room = 26 if chart.x.ticks else 4

    def in_pixels(mark: Any) -> Any:
        x = layout.plot_width * chart.x.fraction(mark.x)
        y = top + chart.height * (1 - chart.y.fraction(mark.y))
        return mark._replace(x=x, y=y)

    grid = [Path(np.array(EDGE_TO_EDGE), np.array([at, at]), GRID) for at, _ in chart.y.ticks if chart.grid]
    labels = [
        Text(chart.x.low, chart.y.high, chart.title, TITLE_FONT, "left", dx=title_shift, dy=-14),
        Text(chart.x.high, chart.y.high, chart.note, Font(12.5), "right", dy=-14),
        *(Text(chart.x.low, at, label, TICK_FONT, "right", dx=-7, dy=4) for at, label in chart.y.ticks),
        *(Text(at, chart.y.low, label, TICK_FONT, dy=17) for at, label in chart.x.ticks),
        Text((chart.x.low + chart.x.high) / 2, chart.y.low, chart.x_label, AXIS_FONT, dy=tick_room + 11),
        Text(
            chart.x.low, (chart.y.low + chart.y.high) / 2, chart.y_label, AXIS_FONT, dx=title_shift + 11, upright=True
        ),
    ]
    paths = [in_pixels(path) for path in grid + chart.paths]
    if chart.axis_lines:
        bottom = top + chart.height
        paths.append(Path(np.array([0.5, 0.5, layout.plot_width]), np.array([top, bottom, bottom]), AXIS_LINE))
        for x in layout.plot_width * chart.x.fraction([at for at, _ in chart.x.ticks]):
            paths.append(Path(np.array([x, x]), np.array([bottom, bottom - 4]), AXIS_LINE))
    for arrow in map(in_pixels, chart.arrows):
        points = _ARROW * np.exp(1j * np.radians(arrow.degrees))
        paths.append(Path(arrow.x + points.real, arrow.y + points.imag, arrow.style))
    # The strip has a pixel to spare on each side, so that a line along the edge keeps its whole width.
    layout.layers.append(Layer(top - 1, chart.height + 2, paths))
    layout.dots += map(in_pixels, chart.dots)
    layout.texts += [in_pixels(text) for text in labels + chart.texts if text.text]
    layout.height = top + chart.height + tick_room + (_AXIS_LABEL_ROOM if chart.x_label else 0)
