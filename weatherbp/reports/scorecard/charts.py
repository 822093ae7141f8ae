"""The geometry of charts, which the page's template draws as SVG.

Positions are percentages of the plot, so a chart stretches to any width while its text and strokes keep their size.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weatherbp.text import percent

MOST_POINTS = 400  # of one path
MOST_MARKS = 5  # or rather the steps between them, on one axis


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def around(cls, values: Iterable[Any], *, shares: bool = False) -> "Axis":
        """From a round number at or below the least of all the values to one at or above the greatest."""
        known = np.concatenate([np.ravel(part) for part in values]).astype(float)
        known = known[np.isfinite(known)] if np.isfinite(known).any() else np.array([0.0, 1.0])
        span = np.ptp(known) or 1.0
        steps = 10 ** np.floor(np.log10(span / MOST_MARKS)) * np.array([1, 2, 5, 10])
        step = max(steps[steps >= span / MOST_MARKS * 0.999][0], 0.01 if shares else 1e-9)
        first = np.floor(known.min() / step + 1e-6)
        marks = step * np.arange(first, max(np.ceil(known.max() / step - 1e-6), first + 1) + 1)
        labels = [percent(mark) if shares else f"{round(mark, 9):zg}" for mark in marks]
        return cls(marks[0], marks[-1], list(zip(marks, labels, strict=True)))

    @classmethod
    def hugging(cls, values: Sequence[Any]) -> "Axis":
        """With little room beyond the values, and round numbers marked between."""
        rounded, known = cls.around(values), np.concatenate([[np.nan], *map(np.ravel, values)])
        room = (rounded.high - rounded.low) / 25
        low = np.fmax(np.fmin.reduce(known) - room, rounded.low)
        high = np.fmin(np.fmax.reduce(known) + room, rounded.high)
        return cls(low, high, [tick for tick in rounded.ticks if low <= tick[0] <= high])

    @classmethod
    def every(cls, low: float, high: float, strides: Sequence[float], suffix: str = "") -> "Axis":
        """From `low` to `high`, marked at the first of `strides` that needs few enough marks."""
        span = high - low
        stride = next((stride for stride in strides if span / stride <= MOST_MARKS), np.ceil(span / MOST_MARKS))
        marks = np.arange(np.ceil(low / stride) * stride, high + 1e-9, stride)
        return cls(low, max(high, low + 1e-9), [(mark, f"{mark:g}{suffix}") for mark in marks])

    def place(self, values: Any) -> Any:
        """Per cent along the axis. What lies far off it is brought nearer, to be clipped."""
        return np.clip(100 * (np.asarray(values, float) - self.low) / (self.high - self.low), -900, 1000).round(2)


@dataclass
class Chart:
    """Lines, bands and dots, each with the name of its style. A path breaks at NaN."""

    title: str
    x: Axis
    y: Axis
    note: str = ""
    paths: list[tuple[str, str]] = field(default_factory=list)
    dots: list[tuple[str, float, float, float, str]] = field(default_factory=list)  # style, x, y, radius, tooltip

    def line(self, style: str, x: Any, y: Any) -> None:
        # A closing "h0" makes a lone point show as a dot.
        self.paths.append((f"line {style}", "".join(f"M{' '.join(run)}h0" for (run,) in self._runs(x, y))))

    def band(self, style: str, x: Any, low: Any, high: Any) -> None:
        outlines = (f"M{' '.join(under + over[::-1])}z" for under, over in self._runs(x, low, high))
        self.paths.insert(0, (f"band {style}", "".join(outlines)))

    def level(self, y: float) -> None:
        self.line("target", [self.x.low, self.x.high], [y, y])

    def dot(self, style: str, x: float, y: float, radius: float = 3, tooltip: str = "") -> None:
        if np.isfinite(y):
            self.dots.append((style, self.x.place(x), round(100 - self.y.place(y), 2), round(radius, 1), tooltip))

    def _runs(self, x: Any, *series: Any) -> Iterable[list[list[str]]]:
        """For each unbroken stretch, the points of each series."""
        kept = np.unique(np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).astype(int))
        across, down = self.x.place(x)[kept], 100 - self.y.place(series)[:, kept]
        known = np.flatnonzero(~np.isnan(down).any(0))
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else []:
            xs = across[run].tolist()
            yield [[f"{a:g},{b:.1f}" for a, b in zip(xs, one[run].tolist(), strict=True)] for one in down]


@dataclass(frozen=True)
class Ranking:
    """Labelled rows on one axis: bars from zero, or estimates with their bounds."""

    title: str
    axis: Axis
    rows: Sequence[tuple[Any, ...]]  # label, value and margin as text; then the places of start, end and estimate
    note: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    caption: str
    figures: Sequence[Chart | Ranking]
    legend: dict[str, str] = field(default_factory=dict)  # labels by style
    wide: bool = False
