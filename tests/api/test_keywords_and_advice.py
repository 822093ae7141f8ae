import pkgutil
import re
from functools import cache

import pandas as pd
import pytest

import weatherbp
from tests.verification.weather import SMALL, weather
from weatherbp.api.advice import in_python
from weatherbp.api.keywords import INSTEAD, TAKEN
from weatherbp.settings import Settings

FRAME = weather(20)
TWO_STATIONS = pd.concat([FRAME.assign(station="A"), FRAME.assign(station="B")])


@cache
def model():
    return weatherbp.train(FRAME, horizon="6h", **SMALL)


def test_dir_lists_the_interface_and_no_module_can_replace_any_of_it():
    assert dir(weatherbp) == sorted(weatherbp.__all__)
    assert all(callable(getattr(weatherbp, name)) for name in dir(weatherbp))
    assert not {module.name for module in pkgutil.iter_modules(weatherbp.__path__)} & set(weatherbp.__all__)


def test_a_model_has_a_short_repr():
    assert repr(model()) == (
        "<Model 'station': network for temperature_c, humidity_pct, pressure_hpa; 6h ahead by 1h; "
        "trained on 2021-01-01 to 2021-01-20>"
    )
    assert len(repr(weatherbp.load_model("builtin"))) < 300


def test_every_setting_is_either_a_typed_keyword_or_refused():
    typed = {name for keywords in TAKEN.values() for name in keywords.__annotations__}
    assert typed | INSTEAD.keys() == set(Settings.__struct_fields__)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: weatherbp.forecast(FRAME, model(), network={"hidden": [9]}), "trained already, so give it to train"),
        (lambda: weatherbp.forecast(FRAME, **{"training.rate": 0.1}), "training.rate= would do nothing in forecast"),
        (lambda: weatherbp.forecast(FRAME, method="network"), "give it to train"),
        (lambda: weatherbp.forecast(FRAME, outputs=["next.csv"]), "to_csv"),
        (lambda: weatherbp.forecast(FRAME, archive="archive.csv"), "weatherbp.verify"),
        (lambda: weatherbp.forecast(FRAME, alerts=[{"event": "frost", "to": "$URL"}]), "forecast command"),
        (lambda: weatherbp.forecast(FRAME, at="2021-01-10", max_age="1h"), "max_age= would do nothing"),
        (lambda: weatherbp.train(FRAME, model="model.npz"), "save_model"),
        (lambda: weatherbp.train(FRAME, crossval={"folds": 3}), "give it to crossval"),
        (lambda: weatherbp.train(FRAME, som={"neurons": 9}), "add config='som'"),
        (lambda: weatherbp.crossval(FRAME, report="report"), "nothing is written"),
        (lambda: weatherbp.read(FRAME, horizon="3h"), "give it to train"),
    ],
)
def test_a_keyword_that_would_do_nothing_is_refused(call, advice):
    with pytest.raises(weatherbp.WeatherbpError, match=advice):
        call()


def test_the_keywords_of_training_may_be_given_again_and_a_horizon_shortens():
    assert len(weatherbp.forecast(FRAME, model(), horizon="2h", **SMALL)) == 2


def test_a_named_station_takes_its_place(tmp_path):
    (tmp_path / "places.csv").write_text("station,latitude,longitude,timezone\nB,21,106,Asia/Bangkok\n")
    assert str(weatherbp.read(TWO_STATIONS, station="B", places=tmp_path / "places.csv").index.tz) == "Asia/Bangkok"


def test_a_config_may_hold_any_setting_and_name_the_data(tmp_path):
    FRAME.to_csv(tmp_path / "station.csv", index=False)
    (tmp_path / "s.yaml").write_text("data: station.csv\noutputs: next.csv\narchive: past.csv\nnetwork: {hidden: 9}")
    assert len(weatherbp.forecast(model=model(), config=tmp_path / "s.yaml")) == 6
    assert {path.name for path in tmp_path.iterdir()} == {"station.csv", "s.yaml"}


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: weatherbp.read(TWO_STATIONS), "choose with station= from A, B."),
        (lambda: weatherbp.forecast(FRAME, every="6h"), "both start= and every="),
        (lambda: weatherbp.train(FRAME[:100]), "forecast with model='builtin'"),
        (lambda: weatherbp.load_model("absent.npz"), "make one with weatherbp.train()"),
        (lambda: weatherbp.read(FRAME.set_axis(["time", *"xyz"], axis=1)), "read={'columns': {'temperature': 'NAME'}}"),
        (lambda: weatherbp.train(FRAME, hidden=[4]), "such as network={'hidden': [64]}"),
    ],
)
def test_errors_advise_in_pythons_terms(call, advice):
    with pytest.raises(weatherbp.WeatherbpError, match=re.escape(advice)) as raised:
        call()
    assert "--" not in str(raised.value)


def test_notices_advise_in_pythons_terms():
    notices = weatherbp.forecast(weather(20, tz="UTC")).attrs["notices"]
    assert any("as in timezone='America/New_York', or" in notice for notice in notices)


@pytest.mark.parametrize(
    ("command_line", "python"),
    [
        (
            "as in --set 'read.columns={time: 1, temperature: 2}'",
            "as in read={'columns': {'time': 1, 'temperature': 2}}",
        ),
        (
            "'weatherbp forecast a.csv --daily --from TIME' does",
            "weatherbp.forecast('a.csv', daily=True, start='TIME') does",
        ),
        ("with --set targets=[NAME].", "with targets=['NAME']."),
        ("if it is real, set read.checks=false.", "if it is real, set read={'checks': False}."),
        ("set read.time_format, such as", "set read={'time_format': ...}, such as"),
        (
            "--to 2021-01-05 06:00:00 is before --from 2022-01-01;",
            "end='2021-01-05 06:00:00' is before start='2022-01-01';",
        ),
        ("Cannot open read.csv or a--b.csv: '--' at line 3", "Cannot open read.csv or a--b.csv: '--' at line 3"),
    ],
)
def test_each_form_of_advice_is_reworded(command_line, python):
    assert in_python(command_line) == python
