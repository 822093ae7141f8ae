"""Configs as people type them."""

from pathlib import Path

import pytest

from weatherbp import config
from weatherbp.errors import ConfigError, NotFoundError
from weatherbp.settings import Duration


@pytest.fixture
def load(tmp_path):
    def run(text, encoding="utf-8", **overrides):
        (tmp_path / "station.yaml").write_text(text, encoding)
        return config.load_settings(tmp_path / "station.yaml", overrides)

    return run


def test_an_override_beats_the_config_which_beats_the_defaults(load):
    settings = load("seed: 3\nhorizon: 48 hours\ntraining: {rate: 1e-3}", seed=4)
    assert (settings.seed, settings.horizon, settings.training.rate) == (4, Duration(hours=48), 0.001)
    assert settings.training.epochs == config.defaults().training.epochs


def test_paths_are_relative_to_the_config(load, tmp_path):
    settings = load("data: log.csv\nmodel: builtin\noutputs: [a.csv, {path: b.csv, daily: true}]\narchive: ~/all.csv")
    assert (settings.data, settings.model) == ([str(tmp_path / "log.csv")], "builtin")
    assert [output.path for output in settings.outputs] == [str(tmp_path / "a.csv"), str(tmp_path / "b.csv")]
    assert settings.archive == str(Path.home() / "all.csv")


def test_ids_and_clock_times_stay_as_typed(load):
    settings = load("station: 03772\nevents: [{name: cold, below: 2, start: 21:00, end: 8:00}]")
    assert (settings.station, settings.events[0].start, settings.events[0].below) == ("03772", "21:00", 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_read(load, encoding):
    assert load("station: Hà Nội\r\nread:\r\n", encoding).station == "Hà Nội"


def test_a_section_given_twice_is_refused(load):
    with pytest.raises(ConfigError, match="line 3: 'read' is given twice"):
        load("read: {decimal: ','}\nseed: 1\nread: {checks: false}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("horizn: 48h", "nearest valid one is 'horizon'"),
        ("rate: 0.1", "nearest valid one is 'training.rate'"),
        ("training: 3", "group of settings"),
        ("training:\nrate: 0.1", "indent it under its group"),
        ("training:\n  rate:0.1", "a space after the colon"),
        ("training:\n\trate: 0.1", "spaces and not tabs"),
        ("network:\n  slope: 2\n  training:\n    rate: 0.1", "training is a group of its own"),
        ("training:\n  patience: None", "or null"),
        ("training:\n  rate: 0,5", "a point for decimals"),
        ("network:\n  hidden: 8, 4", "a list in brackets"),
        ("horizon: 48", "a number and a unit"),
        ("horizon: 0h", "cannot be zero"),
        ("seed: many", "a whole number"),
        ("network: {activation: sigmod}", "nearest valid one is 'sigmoid'"),
        ("network: {hidden: [8, 0]}", r"network.hidden\[1\] cannot be '0'"),
        ("timezone: Berlin", "'Europe/Berlin'"),
        ("events: [{name: cold, belw: 2}]", "nearest valid one is 'below'"),
        ("events: [{name: frost, below: 2}]", "a different name"),
        ("seed: 1\n  horizon: 2h", "at line 2"),
        ("data: *.csv", "quote a glob"),
        ("- a list", "is not a config"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_remedy(load, text, said):
    with pytest.raises(ConfigError, match=f"station.yaml.*{said}"):
        load(text)


def test_an_absent_config_is_not_found(tmp_path):
    with pytest.raises(NotFoundError):
        config.load_settings(tmp_path / "absent.yaml")


@pytest.mark.parametrize("name", [None, *config.NAMED])
def test_settings_survive_being_kept_as_plain_values(name):
    settings = config.load_settings(name, {"horizon": "90min"})
    assert config.from_plain(config.to_plain(settings)) == settings


def event(**keys):
    return {"events": [{"name": "mine", **keys}]}


@pytest.mark.parametrize(("written", "celsius"), [("32F", 0), ("35.6 °F", 2), ("-4f", -20), ("20C", 20), (2, 2)])
def test_a_threshold_may_have_its_degrees(written, celsius):
    settings = config.load_settings(overrides={"frost_below": written, "units": "imperial"} | event(below=written))
    assert settings.frost_below == settings.events[0].below == celsius


@pytest.mark.parametrize(
    "changes",
    [
        {"frost_below": "32"},
        event(above=95),
        event(below=36) | {"units": "imperial"},
        event(below=28) | {"outputs": [{"path": "a.txt", "units": "imperial"}]},
    ],
)
def test_a_bare_fahrenheit_is_refused(changes):
    with pytest.raises(ConfigError, match=r"looks like °F.*write \d\dF"):
        config.load_settings(overrides=changes)


def test_other_variables_and_a_metric_users_cool_day_are_left_alone():
    assert config.load_settings(overrides=event(variable="humidity", above=90)).events[0].above == 90
    assert config.load_settings(overrides=event(below=22)).events[0].below == 22


@pytest.mark.parametrize("changes", [{"events": 3}, {"events": ["x"]}, {"outputs": 3}, {"frost_below": "cold"}])
def test_what_is_malformed_is_still_named(changes):
    with pytest.raises(ConfigError, match="cannot be"):
        config.load_settings(overrides=changes)


def test_an_unknown_choice_is_named_with_the_nearest_and_all_the_others():
    assert config.unknown_choice("method", "linaer", iter(["network", "linear"])) == (
        "The setting method cannot be 'linaer'. The nearest valid one is 'linear'. The choices are network, linear."
    )
