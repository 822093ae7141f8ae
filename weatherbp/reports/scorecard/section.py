"""A section of the report: charts with a title, a caption that says how to read them, and a legend."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from weatherbp.reports.charts import Chart, Figure, Style
from weatherbp.reports.export import FIGURE_WIDTH, print_figure
from weatherbp.reports.scorecard.tables import FEW_VARIABLES

# The width of a printed figure and the height of its plot, in pixels.
LANDSCAPE = (FIGURE_WIDTH, 240)
SQUARE = (450, 350)

Legend = Sequence[tuple[str, Style]]


class Section(NamedTuple):
    title: str
    caption: str
    charts: Mapping[str, Chart]  # by the name of each one's file
    legend: Legend = ()
    wide: bool = False  # whether each chart takes the page's whole width
    by_variable: bool = True  # whether it has a chart for each variable, of which the later ones may be folded away
    print_size: tuple[float, float] | None = None  # None keeps each chart's own height

    @property
    def shown(self) -> int:
        """How many charts are open to view."""
        return FEW_VARIABLES if self.by_variable and len(self.charts) > 2 * FEW_VARIABLES else len(self.charts)

    def figures(self) -> dict[str, Figure]:
        """Each chart as a figure for print, with the part of the legend that it uses."""
        figures = {}
        for name, chart in self.charts.items():
            width, height = self.print_size or (FIGURE_WIDTH, chart.height)
            legend = legend_of([chart], self.legend)
            figures[name] = print_figure(self.title, [replace(chart, height=height)], legend, width)
        return figures


def legend_of(charts: Sequence[Chart], legend: Legend) -> Legend:
    """The entries that have marks in these charts. Rain, for one, has no band and few references."""
    paints = {(path.style.colour, path.style.opacity) for chart in charts for path in chart.paths}
    paints |= {(dot.colour, 1.0) for chart in charts for dot in chart.dots}
    return [(label, style) for label, style in legend if (style.colour, style.opacity) in paints]
