import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.verification.weather import FLAGS, SMALL, weather

FRAME = weather(30)


def test_python_and_the_command_line_agree(cli, capsys):
    model = weatherbp.train(FRAME, horizon="12h", **SMALL)
    rows = weatherbp.forecast(FRAME, model)
    assert capsys.readouterr() == ("", "")
    FRAME.to_csv("station.csv", index=False)
    cli(f"train station.csv --set horizon=12h {FLAGS} --report report")
    cli("forecast station.csv --output next.csv")
    written = pd.read_csv("next.csv")
    assert list(rows) == list(written)
    assert list(rows.pop("caveats")) == list(written.pop("caveats"))
    np.testing.assert_allclose(rows.iloc[:, 2:], written.iloc[:, 2:], atol=0.051)
    reported = pd.read_csv("report/scores.csv", dtype={"fold": str}).query("fold == 'all' and method == 'weatherbp'")
    np.testing.assert_allclose(weatherbp.scores(model).mae, reported.mae, rtol=1e-3)


def test_a_hindcast_marks_what_the_model_has_seen():
    model = weatherbp.train(FRAME.set_index("time"), until="2021-01-20", **SMALL)
    rows = weatherbp.forecast(FRAME, model, start="2021-01-18", end="2021-01-22", every="2d")
    assert rows.groupby("issued").in_sample.all().tolist() == [True, False, False]
    assert any("in-sample" in notice for notice in rows.attrs["notices"])


def test_crossval_takes_nested_settings():
    table = weatherbp.crossval(FRAME, crossval={"folds": 2}, horizon="3h", **SMALL)
    assert set(table.fold) == {"1", "2", "all"} and {"weatherbp", "persistence"} <= set(table.method)


def test_read_converts_units_and_leaves_the_frame_alone():
    given = pd.DataFrame({"Time": FRAME.time, "Temp (F)": FRAME.temperature_c * 1.8 + 32})
    before = given.copy()
    np.testing.assert_allclose(weatherbp.read(given).temperature_c, FRAME.temperature_c, atol=1e-6)
    pd.testing.assert_frame_equal(given, before)


def test_errors_name_the_cause():
    with pytest.raises(weatherbp.WeatherbpError, match="horizon"):
        weatherbp.train(FRAME, horizn="3h")
    with pytest.raises(weatherbp.WeatherbpError, match="needs 14 days"):
        weatherbp.train(FRAME[:100])


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, weatherbp; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_series_a_timedelta_and_a_saved_model_are_taken(tmp_path):
    model = weatherbp.train(FRAME.set_index("time").temperature_c, horizon=pd.Timedelta(hours=3), **SMALL)
    weatherbp.save_model(model, tmp_path / "model.npz")
    assert weatherbp.scores(tmp_path / "model.npz").lead_hours.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda: weatherbp.train(FRAME.to_numpy()), "give a DataFrame"),
        (lambda: weatherbp.forecast("model.npz", FRAME), "model cannot be of type DataFrame"),
        (lambda: weatherbp.train(FRAME, config={"horizon": "3h"}), "as keywords"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(slip, cause):
    with pytest.raises(weatherbp.WeatherbpError, match=cause):
        slip()
