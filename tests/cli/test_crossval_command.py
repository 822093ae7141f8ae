import json
from pathlib import Path

import pandas as pd
import pytest

from tests.verification.weather import FLAGS, weather

CROSSVAL = f"crossval station.csv {FLAGS} --report out"


@pytest.fixture(autouse=True)
def station(tmp_path):
    weather(40, 3, ["temperature_c"]).to_csv(tmp_path / "station.csv", index=False)


@pytest.mark.parametrize("scheme", ["blocked", "rolling", "random"])
def test_each_fold_is_reported_and_only_random_is_called_optimistic(cli, scheme):
    result = cli(f"{CROSSVAL} --folds 2 --scheme {scheme}")
    assert set(pd.read_csv("out/scores.csv").fold) == {"all", "1", "2"}
    assert "by fold" in result.stdout
    for text in (result.stdout, Path("out/scores.csv").read_text(), Path("out/report.html").read_text("utf-8")):
        assert ("optimistic" in text) == (scheme == "random")
    assert json.loads(Path("out/summary.json").read_bytes())["optimistic"] == (scheme == "random")
    assert not Path("model.npz").exists()


def test_probabilities_get_a_brier_skill_and_a_reliability_diagram(cli):
    events = "events=[{name: mild, above: 8}, {name: scorching, above: 50}]"
    result = cli(f"{CROSSVAL} --folds 3 --set", events)
    found = json.loads(Path("out/summary.json").read_bytes())["events"]
    tomorrow = found["frost"]["by_day"][0]
    assert tomorrow["skill"] == pytest.approx(1 - tomorrow["brier"] / tomorrow["brier_climatology"], abs=1e-5)
    assert sum(part["n"] for part in found["frost"]["reliability"]) == tomorrow["n"]
    assert f"{tomorrow['brier']:.3f}" in next(line for line in result.stdout.splitlines() if "frost, 1 day" in line)
    page = Path("out/report.html").read_text("utf-8")
    chart = page.partition('aria-label="Frost tomorrow"')[2].partition("</figure>")[0]
    assert f"Brier skill {tomorrow['skill']:+z.0%}" in chart
    assert "Mild tomorrow" in page
    assert "Scorching" not in page
    assert found["scorching"]["by_day"][0]["skill"] is None


def test_a_gap_below_the_horizon_is_widened(cli):
    assert "widened to the horizon, 3d" in cli(f"{CROSSVAL} --folds 2 --set crossval.gap=3h").stderr


def test_folds_that_leave_nothing_to_fit_on_say_so(cli):
    assert "left to fit on" in cli(f"{CROSSVAL} --folds 2 --set crossval.gap=19d", code=65).stderr
    assert (
        "too few for 100 rolling folds"
        in cli(f"{CROSSVAL} --folds 100 --scheme rolling --set horizon=9d", code=65).stderr
    )


def test_quiet_prints_nothing(cli):
    assert cli(f"{CROSSVAL} --folds 2 -q").output == ""


def test_the_demo_trains_forecasts_and_cross_validates(cli):
    result = cli(f"demo {FLAGS} --set step=6h --set horizon=24h --set crossval.folds=2")
    assert [line.split()[2] for line in result.stdout.splitlines() if line[:1] == "$"] == [
        "train",
        "forecast",
        "crossval",
    ]
    page = Path(result.stdout.splitlines()[-1].partition(": ")[2])
    assert "Cross-validation report" in page.read_text("utf-8")
    assert {path.name for path in Path().iterdir()} == {"station.csv", "weatherbp-demo"}
