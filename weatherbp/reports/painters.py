"""The two painters of a laid-out figure: one writes SVG, and one has matplotlib write PNG or PDF.

SVG is written here because `train` puts about twenty charts in its report, and importing matplotlib alone takes a
tenth as long as the whole command.
"""

import io
import logging
import warnings
from collections.abc import Mapping
from html import escape
from typing import Any, Literal

from weatherbp.reports.charts import COLOURS, Chart, Figure, Layout, Path, Style, lay_out

FILE_COLOURS = {name: light for name, (light, _) in COLOURS.items()}
PAGE_COLOURS = {name: f"var(--{name})" for name in COLOURS}  # The page sets these for light and dark.

_SVG_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_PIXELS_PER_INCH = 100
_POINTS_PER_PIXEL = 72 / _PIXELS_PER_INCH
_SCREEN_DPI = 130


def picture(figure: Figure, format: Literal["svg", "png", "pdf"], dpi: int = _SCREEN_DPI) -> bytes:
    """The content of an image file. `dpi` is the resolution of a PNG."""
    if format == "svg":
        return svg(figure, FILE_COLOURS).encode("utf-8", "replace")
    # Under cron, whatever matplotlib says of its font cache or of a missing glyph would be mailed every hour.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib

    content = io.BytesIO()
    # Publishers refuse matplotlib's default Type 3 fonts, and ask for TrueType, which is Type 42.
    with warnings.catch_warnings(action="ignore", category=UserWarning), matplotlib.rc_context({"pdf.fonttype": 42}):
        canvas = matplotlib_figure(figure)
        canvas.savefig(content, format=format, dpi=dpi, metadata={"Title": figure.description})
    return content.getvalue()


def svg(figure: Figure, colours: Mapping[str, str]) -> str:
    """An SVG element that scales as a whole."""
    layout = lay_out(figure)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{figure.width:g}" height="{layout.height:g}" '
        f'viewBox="0 0 {figure.width:g} {layout.height:g}" role="img" aria-label="{escape(figure.description)}" '
        'font-family="system-ui, DejaVu Sans, sans-serif">\n'
        f'<rect width="100%" height="100%" style="fill:{colours["paper"]}"/>\n'
        f'<svg x="{layout.left_margin:g}" width="{layout.plot_width:g}" overflow="visible">\n'
        f"{_svg_marks(layout, colours)}</svg></svg>\n"
    )


def fluid_svg(chart: Chart) -> str:
    """An SVG element for a page, which takes the width it is given while its text and lines keep their size."""
    layout = lay_out(Figure([chart], width=1000, indent=0))
    margins = layout.left_margin + layout.right_margin
    return (
        f'<svg role="img" aria-label="{escape(chart.title)}" height="{layout.height:g}" style="display:block;'
        f'overflow:visible;margin-left:{layout.left_margin:g}px;width:calc(100% - {margins:g}px)">\n'
        f"{_svg_marks(layout, PAGE_COLOURS)}</svg>\n"
    )


def stroke_css(style: Style, colours: Mapping[str, str] = PAGE_COLOURS) -> str:
    dashes = " ".join(map(str, style.dashes)) or "none"
    return (
        f"stroke:{colours[style.colour]};stroke-width:{style.width};stroke-dasharray:{dashes};opacity:{style.opacity}"
    )


def _svg_marks(layout: Layout, colours: Mapping[str, str]) -> str:
    """The marks, for a parent element that spans the plots. Positions follow that element's width."""
    elements = []
    for top, height, paths in layout.layers:
        elements.append(
            f'<svg y="{top:g}" height="{height:g}" viewBox="0 {top:g} {layout.plot_width:g} {height:g}" '
            'preserveAspectRatio="none" fill="none" stroke-linecap="round" stroke-linejoin="round">'
        )
        elements += [_svg_path(path, colours) for path in paths]
        elements.append("</svg>")
    for dot in layout.dots:
        elements.append(
            f'<circle cx="{dot.x / layout.plot_width:.2%}" cy="{dot.y:.1f}" r="{dot.radius:.1f}" style="fill:'
            f'{colours[dot.colour]};{stroke_css(dot.edge, colours)}"><title>{escape(dot.tooltip)}</title></circle>'
        )
    for text in layout.texts:
        weight = "bold" if text.font.bold else "normal"
        position = f'x="{text.x / layout.plot_width:.2%}" dx="{text.dx:g}" y="{text.y + text.dy:.1f}"'
        if text.upright:
            position = f'transform="translate({text.dx:g} {text.y + text.dy:.1f}) rotate(-90)"'
        elements.append(
            f"<text {position} "
            f'text-anchor="{_SVG_ANCHORS[text.align]}" font-size="{text.font.size}" font-weight="{weight}" '
            f'style="fill:{colours[text.font.colour]}">{escape(text.text)}</text>'
        )
    return "\n".join(elements)


def _svg_path(path: Path, colours: Mapping[str, str]) -> str:
    pairs = [f"{x:.1f},{y:.1f}" for x, y in zip(path.x.tolist(), path.y.tolist(), strict=True)]
    if path.scattered:  # A stroke of almost no length shows only its round caps, in a tenth of the bytes of a circle.
        strokes = "".join(f"M{pair}h.01" for pair in pairs)
        return f'<path d="{strokes}" vector-effect="non-scaling-stroke" style="{stroke_css(path.style, colours)}"/>'
    points = " ".join(pairs)
    if path.filled:
        return f'<polygon points="{points}" style="fill:{colours[path.style.colour]};opacity:{path.style.opacity}"/>'
    return f'<polyline points="{points}" vector-effect="non-scaling-stroke" style="{stroke_css(path.style, colours)}"/>'


def matplotlib_figure(figure: Figure) -> Any:
    """A matplotlib figure with one bare set of axes, whose coordinates are the layout's pixels."""
    import matplotlib.figure
    from matplotlib.patches import Circle, Polygon
    from matplotlib.transforms import Bbox, TransformedBbox

    def stroke(style: Style) -> dict[str, Any]:
        dashes = [length / style.width for length in style.dashes]  # matplotlib measures them in line widths
        return {
            "edgecolor": FILE_COLOURS[style.colour],
            "linewidth": style.width * _POINTS_PER_PIXEL,
            "linestyle": (0, dashes) if dashes else "solid",
            "capstyle": "round",
            "joinstyle": "round",
        }

    layout = lay_out(figure)
    width = figure.width
    canvas = matplotlib.figure.Figure(figsize=(width / _PIXELS_PER_INCH, layout.height / _PIXELS_PER_INCH))
    axes = canvas.add_axes((0, 0, 1, 1), xlim=(-layout.left_margin, width - layout.left_margin))
    axes.set_ylim(layout.height, 0)
    axes.set_axis_off()
    for top, height, paths in layout.layers:
        strip = TransformedBbox(Bbox.from_bounds(0, top + height, layout.plot_width, -height), axes.transData)
        for x, y, style, filled, scattered in paths:
            if scattered:
                area = (style.width * _POINTS_PER_PIXEL) ** 2
                axes.scatter(x, y, area, FILE_COLOURS[style.colour], alpha=style.opacity, linewidths=0, clip_box=strip)
                continue
            paint = {"facecolor": FILE_COLOURS[style.colour]} if filled else stroke(style)
            shape = Polygon(list(zip(x, y, strict=True)), closed=filled, fill=filled, alpha=style.opacity, **paint)
            axes.add_patch(shape).set_clip_box(strip)
    for dot in layout.dots:
        axes.add_patch(Circle((dot.x, dot.y), dot.radius, facecolor=FILE_COLOURS[dot.colour], **stroke(dot.edge)))
    for text in layout.texts:
        axes.text(
            text.x + text.dx,
            text.y + text.dy,
            text.text,
            horizontalalignment=text.align,
            size=text.font.size * _POINTS_PER_PIXEL,
            color=FILE_COLOURS[text.font.colour],
            weight="bold" if text.font.bold else "normal",
            rotation=90 if text.upright else 0,
            rotation_mode="anchor",
            parse_math=False,
        )
    return canvas
