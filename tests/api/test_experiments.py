from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.verification.weather import FLAGS, SMALL, weather

FRAME = weather(40, hours=3, columns=["temperature_c"])
QUICK = SMALL | {"horizon": "6h", "network.members": 1}
QUICK_FLAGS = f"{FLAGS} --set horizon=6h --set network.members=1"


def test_compare_gives_the_tables_and_figures_of_the_command(cli):
    FRAME.to_csv("station.csv", index=False)
    cli(f"compare station.csv -c linear -c seed=1 --folds 2 --lead 6h --report r --figures svg {QUICK_FLAGS}")
    table = weatherbp.compare(FRAME, ["linear", {"seed": 1}], lead="6h", crossval={"folds": 2}, **QUICK)
    for name, ours in {"comparison": table, "differences": table.differences, "scores": table.scores}.items():
        written = pd.read_csv(f"r/{name}.csv")
        assert list(ours) == list(written) and list(ours.method) == list(written.method)
    np.testing.assert_allclose(table.mae, pd.read_csv("r/comparison.csv").mae, rtol=1e-5)
    rows = table.predictions.query("lead_hours == 6")
    np.testing.assert_allclose([(rows[name] - rows.observed).abs().mean() for name in table.method], table.mae, 1e-5)
    assert set(weatherbp.figures(table)) == {path.stem for path in Path("r/figures").glob("*.svg")}


def test_entries_may_have_labels_and_a_config_may_name_the_data(tmp_path):
    FRAME.to_csv(tmp_path / "station.csv", index=False)
    (tmp_path / "farm.yaml").write_text("data: station.csv\nmethod: trend")
    entries = {"regression": "linear", "analogs": {"config": "analog", "seed": 2}}
    table = weatherbp.compare(entries=entries, config=tmp_path / "farm.yaml", crossval={"folds": 2}, **QUICK)
    assert set(table.method) == {"regression", "analogs", "farm", "climatology", "persistence"}


def test_the_settings_from_tune_train_the_model_that_the_commands_would(cli):
    FRAME.to_csv("station.csv", index=False)
    search = "--set tune.hidden=[2,3] --set 'tune.search={training.rate: [0.05]}'"
    cli(f"tune station.csv --report r --folds 2 {search} {QUICK_FLAGS}")
    cli("train -c best.yaml -m model.npz")
    trials = weatherbp.tune(FRAME, tune={"folds": 2, "hidden": [2, 3], "search": {"training.rate": [0.05]}}, **QUICK)
    np.testing.assert_allclose(trials.held_out_q2, pd.read_csv("r/trials.csv").held_out_q2, rtol=1e-5)
    assert weatherbp.scores(weatherbp.train(FRAME, **trials.settings)).equals(weatherbp.scores("model.npz"))
    assert any("ẩn" in text.get_text() for text in weatherbp.plot(trials, "hidden", language="vi").axes[0].texts)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: weatherbp.compare(FRAME, [weatherbp.load_model("builtin")]), "each fold trains a model of its own"),
        (lambda: weatherbp.compare(FRAME, [{"report": "r"}]), "report= would do nothing in compare"),
        (lambda: weatherbp.compare(FRAME, [{"nearby": [FRAME]}]), "give their paths"),
        (lambda: weatherbp.compare(FRAME, lead=24), "such as '24h'"),
        (lambda: weatherbp.tune(FRAME, crossval={"folds": 2}), "give tune={'folds': 3}"),
    ],
)
def test_a_slip_gets_advice(call, advice):
    with pytest.raises(weatherbp.WeatherbpError) as raised:
        call()
    assert advice in str(raised.value)
