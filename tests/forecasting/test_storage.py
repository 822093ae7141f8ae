import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests import backyard
from weatherbp.config import packaged
from weatherbp.forecasting.storage import VERSION

STORED = Path(__file__).with_name("stored")


def test_a_saved_model_gives_the_same_forecast(tmp_path):
    weatherbp.save_model(backyard.model(), tmp_path / "model.npz")
    before, after = (
        weatherbp.forecast(backyard.weather(), model) for model in (backyard.model(), tmp_path / "model.npz")
    )
    pd.testing.assert_frame_equal(before, after, check_exact=True)


def inputs(name):
    """What each stored model forecasts from. The guidance is the truth, three hours late and a degree too warm."""
    if name != "corrected":
        return {"data": packaged("data/beijing.csv.gz"), "at": "2014-03-05 07:00"}
    airports = pd.read_csv(packaged("data/new_york_airports.csv.gz"))
    own, other = (weatherbp.read(airports, station=station) for station in ("JFK", "LGA"))
    starts = np.arange(6, len(own) - 12, 6).repeat(12)
    valid = starts + np.resize(np.arange(1, 13), len(starts))
    runs = {
        "issued": own.index[starts],
        "time": own.index[valid],
        "temperature": own.temperature_c.array[valid - 3] + 1,
    }
    return {"data": own, "nearby": other, "guidance": pd.DataFrame(runs), "at": "2013-11-05 07:00"}


@pytest.mark.parametrize("name", ["blended", "corrected", "textbook"])
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_models_of_every_released_format_give_the_forecast_they_gave(version, name):
    """These files are never made again. A change that fails here needs a new format version and a migration."""
    expected = pd.read_csv(STORED / f"{version}-{name}.csv")
    found = weatherbp.forecast(model=STORED / f"{version}-{name}.npz", **inputs(name))
    np.testing.assert_allclose(found[expected.columns], expected, atol=0.002)


def rewritten(**changes):
    with np.load("model.npz") as file:
        arrays = dict(file)
    metadata = json.dumps(json.loads(bytes(arrays["metadata"])) | changes)
    np.savez("model.npz", **arrays | {"metadata": np.frombuffer(metadata.encode(), np.uint8)})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:2000]), "cut short"),
        (lambda path: path.write_bytes(b""), "not a weatherbp model"),
        (lambda path: np.savez(path, weights=np.ones(3)), "not a weatherbp model"),
        (lambda path: np.savez(path, metadata=np.array([{}])), "not a weatherbp model"),  # a pickle
        (lambda path: rewritten(format="other"), "not a weatherbp model"),
        (lambda path: rewritten(version=99), "upgrade weatherbp"),
    ],
)
def test_a_damaged_or_foreign_model_gets_one_sentence(cli, spoil, cause):
    backyard.install()
    spoil(Path("model.npz"))
    message = cli("forecast station.csv", code=65).stderr
    assert cause in message and message.count("\n") == 1
