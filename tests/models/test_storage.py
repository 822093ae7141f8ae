import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests import backyard
from tests.models.stored_cases import ZONE, airport, inputs
from weatherbp.features.spec import CONSTANTS
from weatherbp.models.methods import METHODS, method_named
from weatherbp.variables import PRIMARY

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("path", sorted(STORED.glob("*.npz")), ids=lambda path: path.stem)
def test_a_model_of_any_kind_is_whole_after_saving(path, tmp_path):
    model = weatherbp.load_model(path)
    weatherbp.save_model(model, tmp_path / "model.npz")
    assert plain(weatherbp.load_model(tmp_path / "model.npz")) == plain(model)


def plain(model):
    return msgspec.json.encode(
        model, enc_hook=lambda part: part.tolist() if isinstance(part, np.ndarray) else part.name
    )


def test_a_stored_model_keeps_the_constants_of_its_features(monkeypatch, tmp_path):
    weatherbp.save_model(backyard.model(), tmp_path / "model.npz")
    before = weatherbp.forecast(backyard.weather(), tmp_path / "model.npz")
    for name in CONSTANTS:
        monkeypatch.setitem(CONSTANTS, name, None)
    pd.testing.assert_frame_equal(weatherbp.forecast(backyard.weather(), tmp_path / "model.npz"), before)


def test_each_method_is_registered_under_its_own_name():
    assert [method_named(name).name for name in METHODS] == list(METHODS)


def test_a_saved_model_gives_the_same_forecast(tmp_path):
    weatherbp.save_model(backyard.model(), tmp_path / "model.npz")
    before, after = (
        weatherbp.forecast(backyard.weather(), model) for model in (backyard.model(), tmp_path / "model.npz")
    )
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.npz")), ids=lambda path: path.stem)
def test_models_of_every_released_format_give_the_forecasts_they_gave(path):
    """These files are never made again. A change that fails here needs a new format version and a migration."""
    keywords = inputs(path.stem.partition("-")[2])
    for expected_path in STORED.glob(f"{path.stem}*.csv"):
        expected = pd.read_csv(expected_path).dropna(axis=1, how="all").select_dtypes("number")
        found = weatherbp.forecast(model=path, daily=expected_path.stem.endswith("-days"), **keywords)
        # Format 1 was released with whole medians for sensors that read whole numbers.
        whole = [column for column in PRIMARY if column in expected and (expected[column] % 1 == 0).all()]
        found[whole] = found[whole].round()
        kept = [column for column in expected if not (whole and column in ("dewpoint_c", "feels_like_c"))]
        for column in kept:
            # The chance of frost allows for the sensor's resolution, which the release did not.
            tolerance = 0.05 if "frost" in column else 0.002
            np.testing.assert_allclose(found[column], expected[column], atol=tolerance, err_msg=column)


def test_a_released_archive_is_scored_and_added_to(cli):
    shutil.copy(STORED / "1-archive.csv", "archive.csv")
    stored = pd.read_csv("archive.csv")
    airport("JFK", timezone=ZONE)[:"2013-11-08 07:00"].assign(station="JFK").to_csv("station.csv")

    cli("verify archive.csv station.csv --report out")
    scored = pd.read_csv("out/scores.csv").query("method == 'weatherbp' and variable == 'temperature_c'")
    assert scored.n.sum() == len(stored) - 1  # JFK has no temperature at one of the times

    cli("forecast station.csv --set archive=archive.csv --model", STORED / "1-linear.npz")
    grown = pd.read_csv("archive.csv")
    assert len(grown) == len(stored) + 12
    pd.testing.assert_frame_equal(grown[stored.columns].head(len(stored)), stored)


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
        (lambda path: rewritten(version=1), "damaged"),
        (lambda path: rewritten(model=[]), "damaged"),
        (lambda path: rewritten(version=99), "upgrade weatherbp"),
    ],
)
def test_a_damaged_or_foreign_model_gets_one_sentence(cli, spoil, cause):
    backyard.install()
    spoil(Path("model.npz"))
    message = cli("forecast station.csv", code=65).stderr
    assert cause in message and message.count("\n") == 1
