import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.outside import FLAGS, TRAVEL, guided_model, previous_runs, runs, weather
from weatherbp.models.storage import save_model

TABLE = weather(days=60)
BOTH = ["--guidance", "runs.csv", "--nearby", "upwind.csv"]


@pytest.fixture(autouse=True)
def files(cli):
    TABLE.to_csv("station.csv")
    weather(later=TRAVEL, days=60).to_csv("upwind.csv")
    runs(TABLE).to_csv("runs.csv", index=False)


def mae(report):
    scores = pd.read_csv(f"{report}/scores.csv", dtype={"fold": str})
    return scores.query("fold == 'all' and variable == 'temperature_c'").groupby("method")["mae"].mean()


def test_train_then_forecast_with_both(cli):
    said = cli("train station.csv --until 2024-04-20 --report report", *FLAGS, *BOTH).stderr
    assert "The guidance in runs.csv (temperature) covers" in said
    assert "The nearby station upwind covers" in said
    assert said.count("to 2024-04-20.") == 2
    assert mae("report")["weatherbp"] < 0.5 < mae("report")["guidance"]

    cli("forecast station.csv --at 2024-04-25T03:00 -o both.csv", *BOTH)
    said = cli("forecast station.csv --at 2024-04-25T03:00 -o alone.csv").stderr
    assert "give it with --guidance" in said
    assert "give it with --nearby" in said
    both, alone = (
        pd.read_csv(name).eval("temperature_c_q90 - temperature_c_q10") for name in ("both.csv", "alone.csv")
    )
    assert (both < alone)[1:].all()


def test_guidance_that_starts_after_the_training_data_is_refused(cli):
    runs(TABLE["2024-04-05":]).to_csv("runs.csv", index=False)
    assert "covers 0 steps" in cli("train station.csv --until 2024-04-01", *FLAGS, *BOTH, code=65).stderr


def test_previous_runs_as_downloaded(cli):
    Path("runs.csv").write_text(previous_runs(TABLE, 2), "utf-8")
    cli("train station.csv --until 2024-04-20 --guidance runs.csv --set guidance_delay=5h", *FLAGS)
    said = cli("forecast station.csv --guidance runs.csv --from 2024-04-21 --to 2024-04-27 --every 7h -o made.csv")
    assert "late" not in said.stderr
    made = pd.read_csv("made.csv", parse_dates=["time"])
    assert np.abs(made["temperature_c"] - TABLE["temperature_c"][made["time"]].to_numpy()).mean() < 0.35


def test_crossval_scores_the_raw_guidance_beside_us(cli):
    cli("crossval station.csv --folds 2 --report report", *FLAGS, *BOTH)
    scores = mae("report")
    assert scores["weatherbp"] < 0.6 < scores["linear"] < scores["guidance"]


def test_tune_writes_a_config_that_trains_with_the_guidance(cli):
    cli("tune station.csv --guidance runs.csv -o best.yaml --set tune.hidden=[4] --set tune.folds=2", *FLAGS)
    cli("train -c best.yaml --report report")
    assert mae("report")["weatherbp"] < 0.5


def test_a_stitched_series_is_refused_and_no_model_is_written(cli):
    assert "leak" in cli("train station.csv --guidance upwind.csv", *FLAGS, code=65).stderr
    assert not Path("model.npz").exists()


@pytest.mark.parametrize("flag", ["--guidance", "--nearby"])
def test_training_insists_on_its_files(cli, flag):
    assert "absent.csv" in cli("train station.csv", flag, "absent.csv", code=66).stderr


@pytest.mark.parametrize(
    "text", [None, "", '{"error":true,"reason":"Daily API request limit exceeded."}', "<html>502</html>\n<p>\n"]
)
def test_a_failed_download_does_not_stop_the_forecast(cli, text):
    save_model(guided_model(), "model.npz")
    if text is not None:
        Path("failed.csv").write_text(text)
    said = cli("forecast station.csv --guidance failed.csv -o made.csv").stderr
    assert "failed.csv" in said
    assert "falls back on history" in said
    assert len(pd.read_csv("made.csv")) == 24


def test_a_model_without_nearby_stations_says_that_it_cannot_use_any(cli):
    said = cli("forecast station.csv -m builtin -o made.csv", *BOTH).stderr
    assert "train it with --guidance" not in said
    assert "train it with --nearby" in said


def test_a_plain_forecast_imports_none_of_the_corrections_code():
    script = (
        "import sys; from weatherbp.cli.main import main; "
        "main(['forecast', 'station.csv', '-o', 'made.csv'], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "weatherbp.pipeline" in modules
    assert not [name for name in modules if any(w in name for w in ("guidance.reading", "nearby", "postprocess."))]


@pytest.mark.parametrize("stamped", ["0s", "2s"])
def test_a_hindcast_row_equals_the_forecast_from_the_files_cut_there(cli, stamped):
    """The neighbour reports every ten minutes, and loses some reports on the hour."""
    station, guidance = TABLE.shift(freq=stamped), runs(TABLE)
    upwind = weather(later=TRAVEL, days=60).resample("10min").interpolate().round(2)
    upwind = upwind[(upwind.index.minute > 0) | (upwind.index.hour % 2 == 0)]

    def cut(time):
        station[:time].to_csv("station.csv")
        upwind[:time].to_csv("upwind.csv")
        guidance[guidance["issued"] <= time].to_csv("runs.csv", index=False)

    cut(station.index[-1])
    cli("train station.csv --until 2024-04-20 -q", *FLAGS, *BOTH)
    cli("forecast station.csv --from 2024-04-22 --to 2024-04-25 --every 25h -o all.csv", *BOTH)
    hindcast = pd.read_csv("all.csv").groupby("issued")
    assert len(hindcast) == 3
    for issued, expected in hindcast:
        cut(pd.Timestamp(issued))
        cli("forecast station.csv -o one.csv", *BOTH)
        live = pd.read_csv("one.csv")
        assert live.pop("caveats").str.startswith("old_data").all()
        pd.testing.assert_frame_equal(live, expected[live.columns].reset_index(drop=True), atol=0.011)
