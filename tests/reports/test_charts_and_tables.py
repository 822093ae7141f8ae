import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread

from weatherbp.reports.charts import Axis, Chart, Figure, Style, lay_out
from weatherbp.reports.painters import picture
from weatherbp.reports.tables import Column, Table

SVG = "{http://www.w3.org/2000/svg}"


def square_chart(title=""):
    return Chart(title, Axis(0, 10), Axis(0, 10), height=100)


@given(st.lists(st.floats(-2000, 2000).map(lambda value: round(value, 3)) | st.just(np.nan), max_size=5))
def test_an_axis_holds_its_values_with_a_few_distinct_ticks(values):
    axis = Axis.around([values])
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 8
    assert all(0 <= round(axis.fraction(value), 4) <= 1 for value in values if not np.isnan(value))


def test_a_line_breaks_at_a_gap_and_a_lone_value_is_a_dot():
    chart = square_chart()
    chart.line(range(7), [1, 2, np.nan, 3, np.nan, 4, 5], Style("ink"))
    assert [path.y.tolist() for path in chart.paths] == [[1, 2], [4, 5]]
    assert [(dot.x, dot.y) for dot in chart.dots] == [(3, 3)]


def test_both_painters_put_a_bar_where_the_layout_does_and_clip_it():
    chart = square_chart()
    chart.bar((2, 4), (5, 99), "ink")
    figure = Figure([chart], width=300)
    layout = lay_out(figure)
    left, right = layout.plot_width * np.array([0.2, 0.4])

    points = ElementTree.fromstring(picture(figure, "svg")).find(f".//{SVG}polygon").get("points")
    assert points.split()[:2] == [f"{x:.1f},{chart.top_margin + 50:.1f}" for x in (left, right)]

    image = imread(io.BytesIO(picture(figure, "png")))
    rows, columns = np.array(np.nonzero(image[..., 0] < 0.5)) * figure.width / image.shape[1]
    assert np.array([columns.min(), columns.max()]) - layout.left_margin == pytest.approx([left, right], abs=2)
    assert [rows.min(), rows.max()] == pytest.approx([chart.top_margin, chart.top_margin + 50], abs=2)


def test_a_title_with_markup_stays_text_in_every_format():
    title = "<b>$\\oops{ & 東京$"
    figure = Figure([square_chart(title)], width=300, description=title)
    assert title in ElementTree.fromstring(picture(figure, "svg")).itertext()
    assert picture(figure, "pdf").startswith(b"%PDF")


def test_a_table_in_a_terminal():
    columns = [
        Column("time", ["23:00", "0\x1b"]),
        Column("median", ["1.5", "-10.0"], "Air"),
        Column("MAE", ["1", "2"], "Air"),
        Column("%", ["5", "60"], "Frost"),
    ]
    assert Table(columns, "Title", ["A note."], subheadings={1: "Tuesday"}).lines() == [
        "Title",
        "       ─── Air ───  Frost",
        "time   median  MAE      %",
        "23:00     1.5    1      5",
        "Tuesday",
        "0       -10.0    2     60",
        "A note.",
    ]
