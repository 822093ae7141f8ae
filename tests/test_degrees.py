import pytest

from weatherbp.config import load_settings
from weatherbp.errors import ConfigError


def event(**keys):
    return {"events": [{"name": "mine", **keys}]}


@pytest.mark.parametrize(("written", "celsius"), [("32F", 0), ("35.6 °F", 2), ("-4f", -20), ("20C", 20), (2, 2)])
def test_a_threshold_may_have_its_degrees(written, celsius):
    settings = load_settings(overrides={"frost_below": written, "units": "imperial"} | event(below=written))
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
        load_settings(overrides=changes)


def test_other_variables_and_a_metric_users_cool_day_are_left_alone():
    assert load_settings(overrides=event(variable="humidity", above=90)).events[0].above == 90
    assert load_settings(overrides=event(below=22)).events[0].below == 22


@pytest.mark.parametrize("changes", [{"events": 3}, {"events": ["x"]}, {"outputs": None}, {"frost_below": "cold"}])
def test_what_is_malformed_is_still_named(changes):
    with pytest.raises(ConfigError, match="cannot be"):
        load_settings(overrides=changes)
