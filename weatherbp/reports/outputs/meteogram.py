"""The meteogram: recent observations, then the forecast with its band."""

import io
import logging
import textwrap
import warnings
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import FROST, WET
from weatherbp.products.windows import DAY, Windows, local_dates
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.bulletin import REMOTE
from weatherbp.reports.outputs.frames import unit_of
from weatherbp.reports.outputs.wording import capital
from weatherbp.text import percent
from weatherbp.variables import HUMIDITY, MAXIMUM, MINIMUM, PRESSURE, TEMPERATURE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, SOFT, RULE, PANEL, RED, BLUE = "#16212e", "#566475", "#e0e6ed", "#f4f7fa", "#c9372c", "#1460c8"
COLOURS = {TEMPERATURE: "#d4552b", MAXIMUM: "#d4552b", MINIMUM: BLUE, HUMIDITY: "#1d9266", PRESSURE: "#7a52c0"}
STYLE = {
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": RULE,
    "axes.formatter.useoffset": False,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "svg.fonttype": "none",
    "svg.hashsalt": "weatherbp",
}
WIDTH = 10.0  # inches
MOST_LABELS = 8  # days that have room for their own


def png(issued: Issued, daily: bool) -> bytes:
    return picture(Briefing(issued), "png")


def svg(issued: Issued, daily: bool) -> bytes:
    return picture(Briefing(issued), "svg")


def picture(briefing: Briefing, kind: str, *, titled: bool = True) -> bytes:
    # Under cron, whatever matplotlib says of its font cache or of a glyph would be mailed every hour.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib
    from matplotlib.figure import Figure

    content = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):  # type: ignore[arg-type]
        figure = Figure()
        _Drawing(briefing).draw(figure, titled)
        metadata = {"Title": " ".join([f"{briefing.title}.", f"{briefing.dateline}.", *briefing.warnings])}
        figure.savefig(content, format=kind, dpi=130, metadata=metadata | ({"Date": None} if kind == "svg" else {}))
    return content.getvalue()


class _Drawing:
    """Across, positions are in steps from the issue time, so a change of the clocks leaves no kink."""

    def __init__(self, briefing: Briefing) -> None:
        self.briefing, self.words, self.daily = briefing, briefing.words, briefing.outlook.daily
        record, self.leads = briefing.record, len(briefing.forecast.leads)
        self.back = max(self.leads * 2 // 3, DAY // record.step)
        self.past, self.now = record.table.iloc[-1 - self.back :], len(record.table) - 1
        reach = self.back * record.step // DAY + 1, self.leads * record.step // DAY + 3
        self.dates = local_dates(record.table.index[-1:]) + np.arange(-reach[0], reach[1])
        self.edges = Windows.on(self.dates, record).first - self.now - 0.5 * self.daily

    def draw(self, figure: "Figure", titled: bool) -> None:
        variables = self.briefing.forecast.variables
        warm = [column for column in (MAXIMUM, MINIMUM) if column in variables]
        warm = warm or ([TEMPERATURE] if TEMPERATURE in variables else [])
        panels = ([warm] if warm else []) + [[column] for column in (HUMIDITY, PRESSURE) if column in variables]
        heights = [2.9 if panel is warm else 1.25 for panel in panels]
        notes = [line for text in self.briefing.warnings for line in textwrap.wrap(text, 105)] if titled else []
        top = 0.75 + 0.55 * titled + 0.22 * len(notes)
        total = top + sum(heights) + 0.3 * len(panels) + 0.1
        figure.set_size_inches(WIDTH, total)
        margins = {"left": 0.06, "right": 0.985, "top": 1 - top / total, "bottom": 0.4 / total}
        layout = margins | {"height_ratios": heights, "hspace": 0.3 / np.mean(heights)}
        axes = figure.subplots(len(panels), sharex=True, squeeze=False, gridspec_kw=layout)[:, 0]
        for one, columns in zip(axes, panels, strict=True):
            self._panel(one, columns)
        if warm:
            self._days(axes[0])
        self._calendar(axes[0], axes[-1])
        names = [self.words("observed"), self.words("forecast"), self.words("interval", share=self.briefing.share)]
        handles = [*axes[0].lines[:2], axes[0].collections[0]]
        corner = (0.99, 1 - (0.36 if titled else 0.02) / total)
        figure.legend(handles, names, loc="upper right", bbox_to_anchor=corner, ncols=3, frameon=False)
        if titled:
            title = textwrap.shorten(self.briefing.title, 70, placeholder="…")
            figure.text(0.06, 1 - 0.32 / total, title, size=15, weight="bold")
            figure.text(0.06, 1 - 0.56 / total, self.briefing.dateline, color=SOFT)
            urgent = self.briefing.issued.stale or self.briefing.issued.silent
            style = {"color": RED, "weight": "bold", "size": 10.5} if urgent else {"color": SOFT}
            figure.text(0.06, 1 - 0.66 / total, "\n".join(notes), style, va="top", linespacing=1.3)

    def _panel(self, axes: "Axes", columns: list[str]) -> None:
        briefing, ahead = self.briefing, np.arange(self.leads + 1)
        unit = unit_of(columns[0], briefing.settings.units)
        for column in columns:
            seen = unit.from_metric(self.past.reindex(columns=[column])[column].to_numpy())
            median, low, high = (
                np.append(seen[-1], unit.from_metric(briefing.steps[column + suffix]))
                for suffix in ("", *briefing.suffixes)
            )
            axes.plot(np.arange(1 - len(seen), 1), seen, color=INK, lw=1.3, marker=".", ms=5 if self.daily else 2)
            axes.plot(ahead, median, color=COLOURS[column], lw=2)
            axes.fill_between(ahead, low, high, color=COLOURS[column], alpha=0.17, lw=0)
        label = self.words.label(TEMPERATURE if unit.quantity == "temperature" else columns[0])
        axes.set_title(f"{capital(label)} ({unit.symbol})", loc="left", size=9.5, weight="bold", pad=4)
        axes.axvspan(-self.back - 1, 0, color=PANEL, zorder=0)
        axes.axvline(0, color=SOFT, lw=0.8)
        for edge in self.edges:
            axes.axvline(edge, color=RULE, lw=0.9, zorder=0.5)
        axes.set_xlim(-self.back - 0.5 * self.daily, self.leads + 0.5 * self.daily)
        axes.grid(axis="y", color=RULE, lw=0.6)
        axes.set_axisbelow(True)
        axes.tick_params(length=0)
        axes.locator_params(axis="y", nbins=7 if unit.quantity == "temperature" else 4, steps=[1, 2, 5, 10])

    def _days(self, axes: "Axes") -> None:
        """Each day's high and low along the top, and its chances along the bottom."""
        briefing, words = self.briefing, self.words
        floor, ceiling = axes.get_ylim()
        frost = unit_of(TEMPERATURE, briefing.settings.units).from_metric(briefing.settings.frost_below)
        if floor < frost < ceiling:
            axes.axhline(frost, color=BLUE, lw=0.8, ls=(0, (4, 3)))
        if len(briefing.days) > MOST_LABELS:
            return
        axes.set_ylim(floor - 0.17 * (ceiling - floor), ceiling + 0.12 * (ceiling - floor))
        size = 7.0 if len(briefing.days) > 4 else 9.5
        for _, row in briefing.days.iterrows():
            day = int(np.searchsorted(self.dates, np.datetime64(row["date"])))
            middle = self.edges[day : day + 2].mean()
            ground = {"facecolor": PANEL if middle < 0 else "white", "linewidth": 0, "pad": 1.5}
            label = partial(axes.text, middle, transform=axes.get_xaxis_transform(), ha="center", bbox=ground)
            if MAXIMUM in row and MINIMUM in row:
                high, low = (words.number(column, row[column], rough=True) for column in (MAXIMUM, MINIMUM))
                label(0.97, f"{high}° / {low}°", va="top", size=size + 1, weight="bold")
            chances = [
                f"{words(name)} {percent(row[f'{name}_probability'])}"
                for name, least in ((FROST, REMOTE), (WET, 0))
                if row.get(f"{name}_probability", -1) >= least
            ]
            label(0.025, "\n".join(chances), va="bottom", size=size, color=BLUE)

    def _calendar(self, top: "Axes", bottom: "Axes") -> None:
        """Dates above the panels, and hours below them."""
        starts, ends = (edges.clip(*top.get_xlim()) for edges in (self.edges[:-1], self.edges[1:]))
        shown = np.flatnonzero(ends - starts >= 0.5 * np.diff(self.edges).max())
        dates = [pd.Timestamp(day) for day in self.dates]
        for day in shown[:: -(-len(shown) // MOST_LABELS) or 1]:
            middle = ((starts[day] + ends[day]) / 2, 1)
            placing = {"xycoords": top.get_xaxis_transform(), "textcoords": "offset points", "ha": "center"}
            top.annotate(self.words.day(dates[day]), middle, (0, 21), color=SOFT, **placing)  # type: ignore[arg-type]
        if self.daily:
            bottom.set_xticks((starts + ends)[shown] / 2, [str(dates[day].day) for day in shown], size=8)
            return
        record, every = self.briefing.record, 6 if len(shown) <= MOST_LABELS else 24
        clock = pd.date_range(dates[0], dates[-1], freq=f"{every}h")
        times = clock.tz_localize(self.briefing.time.tz, ambiguous="NaT", nonexistent="NaT")
        places = np.asarray((times - self.briefing.time) / record.step)
        inside = (places >= -self.back) & (places <= self.leads) & (every < 24)
        bottom.set_xticks(places[inside], [f"{time:%H}" for time in clock[inside]], size=8)
