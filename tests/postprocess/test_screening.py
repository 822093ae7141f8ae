import numpy as np
import pandas as pd
import pytest

from tests.outside import gather, runs, weather
from weatherbp.guidance.runs import step_numbers
from weatherbp.postprocess import screening

TABLE = weather(days=60)
RUNS = runs(TABLE)
ROW = 45 * 24 + 3  # three hours after a run
NOW = TABLE.index[ROW]
NEWEST = RUNS["issued"] == TABLE.index[ROW - 3]
LEADS = np.arange(1, 25)


def ages(guidance, row=ROW, variable="temperature_c", table=TABLE):
    """The ages of the runs that serve a day's leads, and whether the newest was passed over."""
    record = gather(table, guidance=guidance)
    screened = screening.screen(record.guidance, record.table, 3600, row, {})
    issued = step_numbers(record.table.index, 3600)[[row]]
    found = screened[variable].at(issued[:, None], LEADS)
    return set(found.age[~np.isnan(found.value)].tolist()), screening.passed_over(screened, issued, LEADS)[0]


def spoilt(which, values):
    return RUNS.assign(temperature=RUNS["temperature"].mask(which, values))


@pytest.mark.parametrize("hours", [0, 3])
@pytest.mark.parametrize(
    "values",
    [RUNS["temperature"] * 1.8 + 32, RUNS["temperature"] - 14, 0.0, TABLE["temperature_c"].iloc[ROW] + 3],
    ids=["Fahrenheit", "another place", "zeros", "one value"],
)
def test_a_wrong_run_gives_way_to_the_one_before(values, hours):
    found, rejected = ages(spoilt(NEWEST, values), ROW - 3 + hours)
    assert found == {12 + hours}
    assert rejected


def test_ten_days_for_another_place_leave_no_run():
    found, rejected = ages(spoilt(RUNS["issued"] > NOW - pd.Timedelta(days=10), RUNS["temperature"] + 9))
    assert not found
    assert rejected


def test_runs_that_were_always_far_off_are_not_believed():
    assert not ages(RUNS.assign(temperature=RUNS["temperature"] + 20))[0]


def test_a_cold_front_passes():
    front = spoilt(NEWEST & (RUNS["time"] > NOW + pd.Timedelta(hours=1)), RUNS["temperature"] - 22)
    assert ages(front) == ({3}, False)


@pytest.mark.parametrize("row", [0, 3, 27, ROW])
def test_steady_offsets_pass_from_the_first_hour(row):
    sea_level = TABLE["pressure_hpa"][RUNS["time"]].to_numpy()
    valley = TABLE.assign(temperature_c=TABLE["temperature_c"] - 5, pressure_hpa=TABLE["pressure_hpa"] - 180)
    for variable in ("temperature_c", "pressure_hpa"):
        assert ages(RUNS.assign(pressure=sea_level), row, variable, valley) == ({row % 12}, False)
