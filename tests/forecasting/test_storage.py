import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests import backyard
from weatherbp.config import packaged

STORED = Path(__file__).with_name("stored")


def test_a_saved_model_gives_the_same_forecast(tmp_path):
    weatherbp.save_model(backyard.model(), tmp_path / "model.npz")
    before, after = (
        weatherbp.forecast(backyard.weather(), model) for model in (backyard.model(), tmp_path / "model.npz")
    )
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.npz")), ids=lambda path: path.stem)
def test_models_of_every_released_format_give_the_forecast_they_gave(path):
    """These files are never made again. A change that fails here needs a new format version and a migration."""
    expected = pd.read_csv(path.with_suffix(".csv"))
    found = weatherbp.forecast(packaged("data/new_york_airports.csv.gz"), path, at=expected.issued[0])
    columns = expected.select_dtypes("number").columns
    np.testing.assert_allclose(found[columns], expected[columns], atol=0.011)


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
