import json
import os

import numpy as np
import pandas as pd
import pytest

from tests.provider_server import HOUR, iso, met_norway, nws, observations, open_meteo, temperature
from weatherbp.config import load_settings
from weatherbp.errors import DataError
from weatherbp.guidance.reading import read_guidance
from weatherbp.guidance.runs import RAIN_PROBABILITY
from weatherbp.stations import read_record
from weatherbp.variables import DAY, RAIN, TEMPERATURE, WIND_DIRECTION, WIND_SPEED

LAST = int(pd.Timestamp("2025-03-01T12:00Z").timestamp())  # the last observation
EXPECTED = temperature(LAST + np.array([3, 20]) * HOUR)


@pytest.fixture
def said(tmp_path):
    """What a folder of saved replies says at the last observation. `written` dates its files."""

    def read(*replies, column=TEMPERATURE, leads=(3, 20), live=False, written=None, **changes):
        for number, reply in enumerate(replies):
            path = tmp_path / f"{number}.{'csv' if isinstance(reply, str) else 'json'}"
            path.write_text(reply if isinstance(reply, str) else json.dumps(reply), "utf-8")
            if written:
                os.utime(path, (written, written))
        settings = load_settings(overrides=changes)
        record = read_record(observations(LAST), settings)
        guidance = read_guidance(tmp_path, record, settings, live_horizon=3 * DAY if live else None)
        assert guidance.credit
        return guidance.runs[column].at(np.array([LAST // HOUR]), np.array(leads)).value

    return read


def as_csv(reply):
    table = pd.DataFrame(reply["hourly"]).set_index("time")
    table.columns = [f"{name} ({reply['hourly_units'][name]})" for name in table]
    top = "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n40.7,-74.0,9.0,0,GMT,GMT"
    return f"{top}\n\n{table.to_csv(na_rep='NaN')}"


@pytest.mark.parametrize("reply", [met_norway, nws, open_meteo, lambda time: as_csv(open_meteo(time))])
def test_each_providers_reply_is_guidance(said, reply):
    found = {"written": LAST - HOUR, "latitude": 40.7, "longitude": -74}
    np.testing.assert_allclose(said(reply(LAST - HOUR), {"forecast": "not a reply"}, **found), EXPECTED, atol=1e-4)
    np.testing.assert_allclose(said(reply(LAST - HOUR), column=RAIN, leads=range(1, 99), **found), 0.5)


def test_the_providers_chance_of_rain_is_kept(said):
    assert said(nws(LAST), column=RAIN_PROBABILITY) == pytest.approx([0.4, 0.4])


def test_the_hourly_forecast_of_the_nws_is_read(said):
    period = {"temperature": 50, "temperatureUnit": "F", "windSpeed": "10 mph", "windDirection": "SW"}
    periods = [period | {"startTime": iso(LAST + h * HOUR), "endTime": iso(LAST + (h + 1) * HOUR)} for h in range(30)]
    reply = {"properties": {"updateTime": iso(LAST), "periods": periods}}
    found = [said(reply, column=column)[0] for column in (TEMPERATURE, WIND_SPEED, WIND_DIRECTION)]
    assert found == pytest.approx([10, 4.4704, 225])


def test_open_meteo_in_local_time_fahrenheit_and_two_models(said):
    reply = open_meteo(LAST)
    hourly = {
        "time": open_meteo(LAST - 5 * HOUR)["hourly"]["time"],
        "temperature_2m_gfs_seamless": [value * 1.8 + 32 for value in reply["hourly"]["temperature_2m"]],
        "temperature_2m_ecmwf_ifs025": [0] * 120,
    }
    reply |= {"utc_offset_seconds": -5 * HOUR, "hourly": hourly, "hourly_units": dict.fromkeys(hourly, "°F")}
    np.testing.assert_allclose(said(reply, live=True), EXPECTED, atol=1e-4)


def test_a_reply_with_no_run_time_is_never_replayed_before_it_was_saved(said):
    reply = open_meteo(LAST - 12 * HOUR)
    assert np.isnan(said(reply, written=LAST + 600)).all()
    np.testing.assert_allclose(said(reply, written=LAST + 600, live=True), EXPECTED, atol=1e-4)
    with pytest.raises(DataError, match="leak"):
        said(reply)


def test_runs_that_go_on_past_a_live_forecast_are_hindsight(said):
    late = met_norway(LAST + 2 * HOUR)
    np.testing.assert_allclose(said(late, live=True), EXPECTED, atol=1e-4)
    assert np.isnan(said(late, met_norway(LAST + 9 * DAY), live=True)).all()


def test_a_reply_for_another_place_is_refused(said):
    with pytest.raises(DataError, match=r"is for 40.70,-74.00, and the station is at 52.50,13.40"):
        said(met_norway(LAST), latitude=52.5, longitude=13.4)


def test_a_cut_reply_does_not_stop_a_forecast(cli):
    observations(LAST).to_csv("station.csv", index=False)
    with open("reply.json", "w") as file:  # noqa: PTH123
        file.write(json.dumps(met_norway(LAST))[:500])
    assert "cut short" in cli("forecast station.csv --guidance reply.json").stderr
