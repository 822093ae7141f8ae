from pathlib import Path

import numpy as np
import pytest

from tests.verification.weather import farm, record_of, small, weather
from weatherbp import pipeline
from weatherbp.reports.scorecard.weather_types import weather_type_sections


def charts_of(frame, **changes):
    settings = small(method="som", horizon="1d", network__members=1, **changes)
    record = record_of(frame)
    sections = weather_type_sections(pipeline.train(record, settings).model.forecaster, record, settings)
    return {name: chart for section in sections for name, chart in section.charts.items()}


def numbers(chart):
    return np.array([float(text.text) for text in chart.texts])


@pytest.mark.parametrize(("units", "swing"), [("metric", 10), ("imperial", 18)])
def test_the_map_of_two_alternating_kinds_of_day_says_what_follows_each(units, swing):
    """A warm, dry day and a wet one that is 10 °C colder take turns, with a steady west wind."""
    frame = weather(400, hours=24, columns=["temperature_c"])
    cold = np.arange(400) % 2
    frame = frame.assign(temperature_c=20.0 - 10 * cold, precipitation_mm=5.0 * cold, wind_direction_deg=270.0)
    charts = charts_of(frame, som__neurons=2, units=units)
    warm_first = np.argsort(-numbers(charts["type-anomaly-temperature_c"]))
    expected = {
        "type-share": [50, 50],
        "type-anomaly-temperature_c": [swing / 2, -swing / 2],
        "type-tendency-temperature_c": [swing, -swing],
        "type-followed-temperature_c": [-swing, swing],
        "type-followed-rain": [100, 0],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(numbers(charts[name])[warm_first], values, atol=1, err_msg=name)
    assert [text.text for text in charts["type-wind"].texts] == ["→", "→"]


def test_a_large_map_has_colours_and_their_range_in_place_of_numbers():
    chart = charts_of(weather(60, hours=24), som__neurons=100, som__presentations=20)["type-followed-temperature_c"]
    assert not chart.texts
    assert chart.x_label.startswith("From -")
    assert 0 < len(chart.paths) < 60  # A type with no case is left blank.


def test_the_report_draws_the_map_in_its_language_and_saves_it(cli):
    farm(100, hours=24).to_csv("station.csv", index=False)
    cli("train station.csv -c som --set network.members=1 --set language=vi --set figures=[svg] --report out")
    assert "Bản đồ các kiểu thời tiết" in Path("out/report.html").read_text("utf-8")
    assert "Tần suất có mưa" in Path("out/figures/type-followed-rain.svg").read_text("utf-8")
