"""The end of a long record is read alone, and gives what the whole gives."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.stations import databases
from tests.stations.logs import weather, write
from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.errors import DataError
from weatherbp.products import self_check
from weatherbp.stations import StationSource, read_recent, read_record, sources, split_stations
from weatherbp.variables import DAY

DAYS = 10
TABLE = weather(24 * 3 * 200, "2022-12-01 00:07", "20min")
TABLE.iloc[np.random.default_rng(0).integers(len(TABLE), size=300), 0] += 5  # These try quality control.


@pytest.fixture(autouse=True)
def with_small_files_as_long_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "_LEAST_EXCERPTED", 0)


def both(path, **changes):
    """The recent and the whole table, whose last days must be equal."""
    settings = load_settings(None, changes)
    whole = read_record(path, settings)
    recent = read_recent(path, settings, DAYS * DAY, like=whole.origin)
    pd.testing.assert_frame_equal(recent.table[-24 * DAYS :], whole.table[-24 * DAYS :])
    assert recent.origin == whole.origin
    assert (recent.name, recent.paths) == (whole.name, whole.paths)
    return recent.table, whole.table


@pytest.mark.parametrize(
    "make",
    [
        lambda: write(TABLE),
        lambda: write("Garden\r\n\r\n" + TABLE.to_csv(sep=";", date_format="%d.%m.%y %H:%M", lineterminator="\r\n")),
        lambda: write(TABLE.tz_localize("UTC").tz_convert("Europe/Berlin")),
        lambda: write(TABLE.assign(rain_total=np.arange(len(TABLE)) // 50 * 0.2)),
        lambda: write(TABLE.reset_index().astype({"time": str}).to_json(orient="records", lines=True)),
        lambda: databases.weewx(TABLE),
        lambda: databases.home_assistant(
            {"sensor.temperature": [("2023-06-20", "5", "°C")]},
            {"sensor.temperature": ("°C", [(time, value, None) for time, value in TABLE.iloc[::3, 0].items()])},
        ),
    ],
)
def test_only_the_end_is_read(make):
    recent, whole = both(make())
    assert len(recent) < len(whole) / 2


@pytest.mark.parametrize(
    "table",
    [
        TABLE[::-1],
        pd.concat([TABLE[:4000], TABLE[-2000:], TABLE[4000:-2000]]),
        TABLE.assign(humidity_pct=TABLE["humidity_pct"][:5000]),
        TABLE.rename_axis(columns="variable").unstack().rename("value").reset_index().set_index("time"),
    ],
    ids=["newest first", "out of order", "a silent sensor", "one variable after another"],
)
def test_the_whole_is_read_where_the_end_does_not_serve(table):
    recent, whole = both(write(table))
    assert recent.equals(whole)


@pytest.mark.parametrize("shared", [False, True], ids=["a file each", "one file"])
def test_only_the_end_of_a_station_in_a_batch_is_read(shared):
    settings = load_settings(None, {})
    if shared:
        paths = [write(pd.concat([TABLE.assign(station="a"), (TABLE + 1).assign(station="b")]).sort_index())]
    else:
        paths = [write(TABLE, "a.csv"), write(TABLE + 1, "b.csv")]
    source = dict(split_stations(paths, settings))["a"]
    recent = read_recent(source, settings, DAYS * DAY).table
    whole = read_record(write(TABLE, "alone.csv"), settings).table
    pd.testing.assert_frame_equal(recent[-24 * DAYS :], whole[-24 * DAYS :])
    assert len(recent) < len(whole) / 2


def test_without_a_model_a_sensor_that_fell_silent_long_ago_is_still_seen():
    path = write(TABLE.assign(humidity_pct=TABLE["humidity_pct"][:5000]))
    assert "humidity_pct" in read_recent(path, load_settings(None, {}), DAYS * DAY).table


def test_a_header_that_changed_long_ago_is_still_refused():
    path = write(TABLE[:5000].to_csv() + TABLE[5000:].iloc[:, [1, 0, 2]].to_csv())
    with pytest.raises(DataError, match="a new header at line 5002"):
        read_recent(path, load_settings(None, {}), DAYS * DAY)
    in_memory = StationSource("log", [sources.load_file(Path(path))])
    with pytest.raises(DataError, match="a new header at line 5002"):
        read_recent(in_memory, load_settings(None, {}), DAYS * DAY)


def test_a_live_forecast_equals_the_one_from_the_whole_file(cli):
    write(TABLE)
    cli("train log.csv --until 2023-01-15 --set method=linear --set horizon=12h -q")
    live = pd.read_csv(write(cli("forecast log.csv --format csv").stdout, "live.csv"))
    replay = pd.read_csv(write(cli("forecast log.csv --format csv --at", live["issued"][0]).stdout, "replay.csv"))
    pd.testing.assert_frame_equal(live.select_dtypes("number"), replay.select_dtypes("number"))
    assert max(rule.days for rule in self_check.RULES) <= pipeline.SELF_CHECK_DAYS
