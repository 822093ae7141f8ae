import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import outside
from tests.outside import TRAINED, TRAVEL, cubes, errors, gather, later_rows, neighboured_model, weather, width
from weatherbp import pipeline
from weatherbp.errors import DataError

TABLE, UPWIND = weather(), weather(later=TRAVEL)
ROW = TRAINED + 240


def forecast(nearby, rows=(ROW,), model=None):
    model = model or neighboured_model()
    return pipeline.forecast(model, gather(TABLE, model, nearby=nearby), np.array(rows))


def mae(made):
    return np.abs(errors(made, gather(TABLE))[:, :TRAVEL, 0]).mean()


def test_a_station_upwind_lowers_the_error_and_narrows_the_interval():
    made, alone = forecast([UPWIND], later_rows()), forecast([], later_rows())
    assert mae(made) < 0.6 * mae(alone)
    assert width(made)[:, :TRAVEL].mean() < 0.7 * width(alone)[:, :TRAVEL].mean()
    assert 0.7 < outside.coverage(made, gather(TABLE)) < 0.9


def test_an_unrelated_station_costs_next_to_nothing():
    other = weather(seed=9)
    model = outside.fit(gather(TABLE, nearby=[other]))
    assert mae(forecast([other], later_rows(), model)) < 1.005 * mae(forecast([], later_rows(), model))


@settings(max_examples=6)
@given(st.sampled_from(later_rows().tolist()), st.sampled_from(["0min", "20min"]))
def test_later_rows_of_a_neighbour_never_change_a_forecast(row, shift):
    theirs = UPWIND.shift(freq=shift)
    later = theirs.index > TABLE.index[row]
    made = [cubes(forecast([one], [row])) for one in (theirs, theirs.add(5.0 * later, axis=0), theirs[~later])]
    np.testing.assert_array_equal(made[0], made[1])
    np.testing.assert_array_equal(made[0], made[2])


def test_a_hindcast_equals_single_forecasts():
    many = forecast([UPWIND], later_rows())
    np.testing.assert_allclose(cubes(many)[:, [50]], cubes(forecast([UPWIND], later_rows()[[50]])), atol=2e-4)


def test_an_absent_neighbour_leaves_the_forecast_from_history():
    made = forecast([])
    forecaster = neighboured_model().forecaster
    alone = forecaster.forecast(forecaster.cases(gather(TABLE).table, np.array([ROW])))
    np.testing.assert_array_equal(cubes(made), cubes(alone))
    assert "not given" in made.notices[0]


def test_a_late_neighbour_is_named_and_widens_the_interval():
    made = forecast([UPWIND[: ROW - 2]])
    assert "is 3h late" in made.notices[0]
    assert width(forecast([UPWIND])).mean() < width(made).mean() < width(forecast([])).mean()


def test_a_neighbour_that_is_always_late_still_helps():
    rows = np.arange(TRAINED, later_rows()[-1], 13)
    late = UPWIND.copy()
    late.iloc[np.concatenate([rows, rows - 1])] = np.nan
    assert mae(forecast([late], rows)) < 0.9 * mae(forecast([], rows))


def test_neighbours_are_known_by_their_readings_in_any_order():
    other = weather(seed=9)
    model = outside.fit(gather(TABLE, nearby=[UPWIND, other]))
    np.testing.assert_array_equal(*(cubes(forecast(both, model=model)) for both in ([UPWIND, other], [other, UPWIND])))


def test_another_station_is_not_taken_for_the_neighbour():
    made = forecast([weather(seed=9)])
    np.testing.assert_array_equal(cubes(made), cubes(forecast([])))
    assert "is not used" in made.notices[-1]


def test_a_neighbour_in_another_zone_is_aligned():
    np.testing.assert_array_equal(cubes(forecast([UPWIND.tz_convert("Asia/Tokyo")])), cubes(forecast([UPWIND])))


def test_a_daily_neighbour_is_known_only_once_its_day_is_over():
    days = UPWIND.tz_localize(None).resample("D").mean()
    theirs = gather(TABLE.tz_localize(None), nearby=[days]).nearby[0].table["temperature_c"]
    assert theirs["2024-03-10 23:00"] == pytest.approx(days.loc["2024-03-09", "temperature_c"])


def test_the_station_is_not_its_own_neighbour():
    record = gather(TABLE, nearby=[TABLE])
    assert not record.nearby
    assert "itself" in record.notices[-1]


@pytest.mark.parametrize(
    ("theirs", "said"),
    [(UPWIND.tz_localize(None), "set timezone"), (UPWIND.shift(freq=pd.Timedelta(days=400)), "covers 0 steps")],
)
def test_a_neighbour_that_cannot_be_aligned_is_refused(theirs, said):
    with pytest.raises(DataError, match=said):
        gather(TABLE, nearby=[theirs])


def test_a_neighbour_on_the_wrong_clock_is_pointed_out():
    assert "daily cycle" in gather(TABLE, nearby=[weather(seed=9).shift(freq="7h")]).notices[-1]


@pytest.mark.parametrize("source", ["upwind", "upwind.zip"])
def test_a_neighbours_monthly_files_are_one_station(tmp_path, source):
    (tmp_path / "upwind").mkdir()
    for month, part in UPWIND.groupby(UPWIND.index.month):
        part.to_csv(tmp_path / "upwind" / f"{month}.csv")
    shutil.make_archive(tmp_path / "upwind", "zip", tmp_path / "upwind")
    (neighbour,) = gather(TABLE, nearby=[tmp_path / source]).nearby
    assert neighbour.name == "upwind"
    np.testing.assert_allclose(neighbour.table, UPWIND)
