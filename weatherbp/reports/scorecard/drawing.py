"""The styles and kinds of chart that the report's sections share."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from weatherbp.reports.charts import Axis, Chart, Font, Style, Text
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.section import Legend
from weatherbp.verification.pairs import GUIDANCE, OURS

OUR_LINE = Style("blue", 2.5)
TRAINING_LINE = Style("blue", 2)
HELD_OUT_LINE = Style("amber", 2, dashes=(5, 4))
IDEAL_LINE = Style("ink", 1, dashes=(2, 4))
METHOD_STYLES = {
    OURS: OUR_LINE,
    GUIDANCE: Style("red", 1.8),
    "climatology": Style("amber", 1.8, dashes=(5, 4)),
    "yesterday": Style("violet", dashes=(8, 3, 1, 3)),
    "trend": Style("pink", dashes=(1, 3)),
    "analog": Style("green", dashes=(3, 3)),
    "linear": Style("teal"),
    "persistence": Style("grey"),
}


def method_style(method: str) -> Style:
    """A method that is no reference is someone else's forecast, whose dashes follow from its name."""
    return METHOD_STYLES.get(method, Style("ink", 1.8, dashes=(2 + sum(method.encode()) % 5 * 3, 2)))


def method_legend(methods: Sequence[str], words: Phrases) -> Legend:
    return [(words.term("methods", method), method_style(method)) for method in methods]


class Leads(NamedTuple):
    """The leads of some forecasts, as the horizontal axis of charts."""

    hours: np.ndarray
    hourly: bool  # whether a day has several steps
    words: Phrases

    @property
    def positions(self) -> np.ndarray:
        """The leads in hours, or for daily data in days."""
        return self.hours if self.hourly else self.hours / 24

    def chart(self, title: str, y: Axis, y_label: str, by_method: Mapping[str, np.ndarray]) -> Chart:
        """A line over the leads for each method, with the first method's on top."""
        leads = self.positions
        if self.hourly:
            x = Axis.stepped(0, leads[-1], (1, 2, 3, 6, 12, 24, 48, 120, 240), most_steps=6)
        else:
            x = Axis.stepped(leads[0] if len(leads) > 1 else 0, leads[-1], (1, 2, 7, 14, 28), most_steps=7)
        chart = Chart(title, x, y, x_label=self.words("lead_hours" if self.hourly else "lead_days"), y_label=y_label)
        for method in reversed(list(by_method)):
            chart.line(leads, by_method[method], method_style(method))
        return chart


def row_chart(title: str, rows: Sequence[tuple[str, str]], x: Axis, x_label: str) -> Chart:
    """An empty chart whose rows lie at y = 0, −1, −2 and so on. Each has a name at left and a value at right."""
    y = Axis(0.5 - len(rows), 0.5, [(-index, name) for index, (name, _) in enumerate(rows)])
    font = Font(12, "ink")
    margin = 12 + max((font.width_of(value) for _, value in rows), default=0)
    chart = Chart(
        title, x._replace(ticks=()), y, height=26 * len(rows), right_margin=margin, grid=False, x_label=x_label
    )
    chart.texts += [Text(x.high, -index, value, font, "right", margin, 4) for index, (_, value) in enumerate(rows)]
    chart.vertical(0, Style("grey", 1))
    return chart


class Bar(NamedTuple):
    """One row of a `bar_chart`. `text` is the value as people read it."""

    name: str
    text: str
    value: float
    colour: str = OUR_LINE.colour


def bar_chart(title: str, bars: Sequence[Bar], x_label: str, x: Axis | None = None) -> Chart:
    """A `row_chart` with a bar from zero in each row. Unless `x` is given, the axis is just long enough."""
    x = x or Axis.tight([0, *(bar.value for bar in bars)])
    chart = row_chart(title, [(bar.name, bar.text) for bar in bars], x, x_label)
    for row, bar in enumerate(bars):
        chart.bar((0, bar.value), (-row - 0.22, -row + 0.22), bar.colour)
    return chart


def method_bars(
    title: str, x_label: str, by_method: Mapping[str, float], text: Callable[[float], str], words: Phrases
) -> Chart:
    """A bar for each method's score, of which only weatherbp's is in colour."""
    bars = [
        Bar(words.term("methods", method), text(score), score, OUR_LINE.colour if method == OURS else "grey")
        for method, score in by_method.items()
    ]
    return bar_chart(title, bars, x_label)
