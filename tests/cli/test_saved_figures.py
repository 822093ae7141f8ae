import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.verification.weather import FLAGS, weather

TRAIN = f"train station.csv {FLAGS} --report out"
WORKBOOK = Path(__file__).parents[2] / "data/new_york_daily.xlsx"


@pytest.fixture(autouse=True)
def station(tmp_path):
    weather(40, 3, ["temperature_c"]).to_csv(tmp_path / "station.csv", index=False)


def names(folder):
    return {path.stem for path in Path(folder).glob("[!.]*")}


def test_every_chart_and_table_of_the_page_is_saved_and_none_outlives_it(cli):
    cli(f"{TRAIN} --figures svg --set language=vi")
    page = Path("out/report.html").read_text("utf-8")
    assert (len(names("out/figures")), len(names("out/tables"))) == (page.count("<figure>"), page.count("<table>"))
    texts = set(ElementTree.parse("out/figures/error-by-lead-temperature_c.svg").getroot().itertext())
    assert texts >= {"Sai số theo hạn dự báo", "Nhiệt độ", "Hạn dự báo (giờ)", "MAE (°C)", "quán tính"}
    saved = pd.read_csv("out/tables/by-lead-temperature_c.csv", index_col="hạn")
    scores = pd.read_csv("out/scores.csv").query("fold == 'all' and method == 'weatherbp' and lead_hours == 24")
    assert saved.loc["24 giờ", "weatherbp: MAE"] == pytest.approx(scores.mae.item(), abs=0.005)

    cli(f"{TRAIN} --figures svg --set horizon=3h")
    assert {"error-by-lead-temperature_c", "error-by-method-temperature_c"} & names("out/figures") == {
        "error-by-method-temperature_c"
    }
    cli(TRAIN)
    assert names("out") == {"report", "scores", "pairs", "summary"}


@pytest.mark.parametrize("name", ["figures/mine.svg", "tables/mine.csv"])
def test_a_users_file_among_the_figures_is_never_lost(cli, name):
    mine = Path("out", name)
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert f"{mine} is not from a report" in cli(f"{TRAIN} --figures svg", code=2).stderr
    assert not Path("model.npz").exists()
    assert mine.read_text() == "mine"


def test_tables_are_not_saved_where_the_next_run_would_read_them(cli):
    Path("out/tables").mkdir(parents=True)
    Path("station.csv").rename("out/tables/station.txt")
    assert "input of the next run" in cli(f"train out/tables {FLAGS} --report out --figures svg", code=2).stderr


@pytest.mark.parametrize(("target", "column"), [("temperature", "temperature_c"), ("rain", "precipitation_mm")])
def test_a_report_of_one_lead_has_a_line_or_a_bar_in_every_chart(cli, target, column):
    options = f"--set horizon=1d --set targets=[{target}] --folds 2 --report out --figures svg"
    cli(f"crossval {FLAGS} {options}", WORKBOOK)
    kinds = ("error-by-method", "q2-by-method", "skill-by-reference", "series", "scatter", "error-by-month")
    assert names("out/figures") >= {f"{kind}-{column}" for kind in kinds}
    for path in Path("out/figures").glob("*.svg"):
        assert re.search("<(polyline|polygon|path) [^>]*:#1460c8", path.read_text("utf-8")), path.name


def test_each_of_many_stations_has_figures_that_return_if_deleted(cli):
    one = pd.read_csv("station.csv")
    pd.concat([one.assign(station="a"), one.assign(station="b")]).to_csv("both.csv", index=False)
    command = f"train both.csv {FLAGS} --station all --set jobs=1 --report out --figures svg"
    cli(command)
    figure = Path("out/stations/b/figures/scatter-temperature_c.svg")
    figure.unlink()
    assert "1 of 2 stations were already done" in cli(command).stderr
    assert figure.exists()
