import io
import re

import pytest
from matplotlib.image import imread

from weatherbp.config import defaults, override
from weatherbp.reports.charts import Axis, Chart, Style, lay_out
from weatherbp.reports.export import exported, print_figure, saved_files, write_files
from weatherbp.reports.tables import Column, Table

CHART = Chart("Nhiệt độ", Axis(0, 1, [(0.5, "0.5")]), Axis(0, 1), x_label="Hạn dự báo", y_label="MAE (°C)")
FIGURE = print_figure("Sai số", [CHART], [("quán tính", Style("grey"))])


def settings(*formats, language="en"):
    return override(defaults(), {"figures": list(formats), "language": language})


def test_a_figure_in_every_format():
    files = exported({"error": FIGURE}, {}, settings("png", "svg", "pdf", language="vi"))
    assert imread(io.BytesIO(files["figures/error.png"])).shape[1] == pytest.approx(16 / 2.54 * 300, abs=2)
    assert b"/CIDFontType2" in files["figures/error.pdf"]
    texts = re.findall(r">([^<]+)</text>", files["figures/error.svg"].decode())
    assert set(texts) == {"Sai số", "quán tính", "Nhiệt độ", "0,5", "Hạn dự báo", "MAE (°C)"}
    assert exported({"error": FIGURE}, {}, settings()) == {}


def test_a_long_legend_takes_more_rows():
    layout = lay_out(print_figure("", [CHART], [(f"a method with a long name {n}", Style("ink")) for n in range(7)]))
    assert min(path.x.min() for layer in layout.layers for path in layer.paths) >= 0


def test_a_users_text_makes_plain_and_distinct_file_names():
    keys = ["q2-../Độ mặn", "q2-do MAN", "q2-東京", "x" * 300]
    files = exported(dict.fromkeys(keys, FIGURE), {}, settings("svg"))
    assert list(files) == [f"figures/{name}.svg" for name in ("q2-do-man", "q2-do-man-2", "q2", "x" * 80)]


def test_a_table_has_plain_numbers_and_no_formula():
    columns = [Column("=A1", ["@b", "1,5"]), Column("bias", ["-0,25", "+1\u00a0234"], "+x"), Column("Q²", ["–", "=1"])]
    files = exported({}, {"scores": Table(columns)}, settings("svg", language="vi"))
    assert files["tables/scores.csv"].decode() == "\ufeff'=A1,'+x: bias,Q²\n'@b,-0.25,\n\"1,5\",1234,'=1\n"


def test_a_report_removes_the_figures_of_the_last_one_and_nothing_else(tmp_path):
    write_files(tmp_path, {"figures/a.svg": "a", "figures/b.svg": "b", "tables/a.csv": "a"})
    (tmp_path / "figures/notes.txt").write_text("mine")
    write_files(tmp_path, {"figures/b.svg": "new"})
    assert [path.read_text() for path in saved_files(tmp_path)] == ["new"]
    write_files(tmp_path, {"report.html": ""})
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["figures", "notes.txt", "report.html"]
