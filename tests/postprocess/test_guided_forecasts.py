import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import outside
from tests.outside import TRAINED, cubes, errors, gather, guided_model, later_rows, runs, weather, width
from weatherbp import pipeline
from weatherbp.errors import DataError
from weatherbp.models.storage import load_model, save_model

TABLE = weather()
RUNS = runs(TABLE)
ROW = TRAINED + 240 + 3  # three hours after a run
NOW = TABLE.index[ROW]


def forecast(guidance, rows=(ROW,), model=None, table=TABLE, **changes):
    model = model or guided_model()
    return pipeline.forecast(model, gather(table, model, guidance=guidance, **changes), np.array(rows))


def history(rows=(ROW,), model=None):
    forecaster = (model or guided_model()).forecaster
    return forecaster.forecast(forecaster.cases(gather(TABLE).table, np.array(rows)))


def mae(made, leads=slice(None)):
    return np.abs(errors(made, gather(TABLE))[:, leads, 0]).mean()


def test_hourly_guidance_beats_history_and_the_raw_run_and_its_intervals_cover():
    made = forecast(RUNS, later_rows())
    raw = np.abs(made.guidance - made.median - errors(made, gather(TABLE)))[..., 0].mean()
    assert raw == pytest.approx(outside.BIAS, abs=0.2)
    assert mae(made) < 0.35  # the constructed runs' own noise is 0.3 °C on average, once their bias is known
    assert mae(history(later_rows())) > 1
    assert 0.72 < outside.coverage(made, gather(TABLE)) < 0.9
    assert not made.notices


def test_a_variable_without_guidance_is_not_harmed():
    made, alone = forecast(RUNS, later_rows()), history(later_rows())
    assert np.isnan(made.guidance[..., 1]).all()
    ours, theirs = (np.abs(errors(one, gather(TABLE))[..., 1]).mean() for one in (made, alone))
    assert ours < 1.02 * theirs


@settings(max_examples=8)
@given(st.sampled_from(later_rows().tolist()), st.sampled_from([0, 1, 7]))
def test_later_runs_and_observations_never_change_a_forecast(row, delay):
    later = RUNS["issued"] + pd.Timedelta(hours=delay) > TABLE.index[row]
    changed = RUNS.assign(temperature=RUNS["temperature"] + 9 * later)
    table = TABLE.add(4.0 * (TABLE.index > TABLE.index[row]), axis=0)
    made = [
        cubes(forecast(guidance, [row], table=own, guidance_delay=f"{delay}h"))
        for guidance, own in ((RUNS, TABLE), (changed, table), (RUNS[~later], TABLE[: row + 1]))
    ]
    np.testing.assert_array_equal(made[0], made[1])
    np.testing.assert_array_equal(made[0], made[2])


def test_the_newest_run_is_used_once_its_delay_has_passed():
    changed = RUNS.assign(temperature=RUNS["temperature"] + 2 * (RUNS["issued"] == NOW - pd.Timedelta(hours=3)))
    for delay, moved in (("3h", True), ("181min", False)):
        before, after = (forecast(one, guidance_delay=delay).guidance[..., 0] for one in (RUNS, changed))
        np.testing.assert_allclose(after - before, 2 * moved, atol=1e-4)


def test_a_hindcast_equals_single_forecasts():
    many = forecast(RUNS, later_rows())
    for place in (0, 77, -1):
        np.testing.assert_allclose(cubes(many)[:, [place]], cubes(forecast(RUNS, later_rows()[[place]])), atol=2e-4)


@pytest.mark.parametrize("guidance", [None, RUNS[RUNS["issued"] < NOW - pd.Timedelta(days=5)]])
def test_a_missing_run_falls_back_on_history(guidance):
    made = forecast(guidance)
    np.testing.assert_array_equal(cubes(made), cubes(history()))
    assert (width(made) > width(forecast(RUNS)))[0, 2:].all()


def test_a_late_run_widens_the_interval():
    made, timely = forecast(RUNS[RUNS["issued"] < NOW - pd.Timedelta(hours=20)]), forecast(RUNS)
    assert (width(made) > width(timely))[0, 2:].mean() > 0.9


def test_intervals_still_cover_when_most_runs_are_lost():
    made = forecast(RUNS[RUNS["issued"].isin(RUNS["issued"].unique()[::3])], later_rows())
    assert mae(forecast(RUNS, later_rows())) < mae(made) < mae(history(later_rows()))
    assert 0.7 < outside.coverage(made, gather(TABLE)) < 0.9


def test_a_short_run_falls_back_beyond_its_end():
    made = forecast(RUNS[RUNS["time"] <= NOW + pd.Timedelta(hours=10)])
    np.testing.assert_array_equal(cubes(made)[:, :, 10:], cubes(history())[:, :, 10:])


def test_the_newest_run_alone_is_enough():
    rows = np.arange(TRAINED, later_rows()[-1], 10 * 24) + 3
    made = [forecast(RUNS[RUNS["issued"] == TABLE.index[row - 3]], [row]) for row in rows]
    assert not any(one.notices for one in made)
    assert np.mean([mae(one) for one in made]) < 0.5  # near the runs' own noise, and far below history's error


@pytest.mark.parametrize(
    ("guidance", "leads", "most"),
    [
        (runs(TABLE, leads=range(0, 49, 3)), slice(None), 0.4),
        (runs(TABLE, leads=range(6, 49, 6)), slice(None), 0.55),
        (runs(TABLE, every=6, leads=range(1, 13)), slice(6), 0.3),
        (RUNS[RUNS["issued"] >= TABLE.index[TRAINED - 30 * 24]], slice(None), 0.45),
    ],
    ids=["three-hourly", "six-hourly", "the first leads", "the last month"],
)
def test_partial_guidance_helps_where_it_reaches(guidance, leads, most):
    model = outside.fit(gather(TABLE, guidance=guidance))
    made = forecast(guidance, later_rows(), model)
    assert mae(made, leads) < most
    assert mae(made, slice(-1, None)) < 1.02 * mae(history(later_rows(), model), slice(-1, None))
    assert not made.notices


def test_useless_guidance_costs_little():
    guidance = runs(weather(seed=5))
    model = outside.fit(gather(TABLE, guidance=guidance))
    assert mae(forecast(guidance, later_rows(), model)) < 1.05 * mae(history(later_rows(), model))


def test_a_spread_sets_the_width_of_daily_forecasts():
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=900, name="time")
    table = pd.DataFrame({"temperature": 10 + rng.normal(0, 4, len(days))}, days)
    spread = rng.choice([0.3, 1.5], len(days))
    values = {"temperature": table["temperature"].to_numpy() + spread * rng.normal(size=len(days))}
    guidance = pd.DataFrame({"issued": days - pd.Timedelta(days=1), "time": days, **values, "temperature_sd": spread})
    rows = np.arange(700, 899)
    made = forecast(guidance, rows, outside.fit(gather(table, guidance=guidance), 700), table)
    sure, unsure = (width(made)[spread[rows + 1] == size].mean() for size in (0.3, 1.5))
    assert unsure / sure > 3  # the errors' ratio is 5


def test_too_little_guidance_is_refused():
    with pytest.raises(DataError, match="needs 10 days"):
        gather(TABLE, guidance=RUNS[:200])


def test_a_saved_model_forecasts_the_same(tmp_path):
    save_model(guided_model(), tmp_path / "model.npz")
    np.testing.assert_array_equal(
        cubes(forecast(RUNS, model=load_model(tmp_path / "model.npz"))), cubes(forecast(RUNS))
    )
