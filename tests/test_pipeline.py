from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import backyard
from tests.verification.weather import record_of, small, weather
from weatherbp import pipeline
from weatherbp.models.fitting import pretrained_share
from weatherbp.models.storage import load_model

FRAME = weather(200)
RECORD, PAST = record_of(FRAME), record_of(FRAME[: 120 * 24])
LATER = np.arange(120 * 24, 197 * 24, 5)


@cache
def model(builtin=True):
    return pipeline.train(PAST, small(features__builtin=builtin, network__hidden=[16])).model


def observed(record, rows, leads=72):
    return record.table[model().forecaster.spec.variables].to_numpy()[rows[:, None] + np.arange(1, leads + 1)]


@given(st.integers(3 * 24, len(FRAME) - 2), st.sampled_from(["trained", "builtin"]))
def test_later_rows_never_change_a_forecast(row, which):
    chosen, rows = model() if which == "trained" else load_model("builtin"), np.array([row])
    spoilt = FRAME.copy()
    spoilt.loc[row + 1 :, "temperature_c"] += 9
    whole = pipeline.forecast(chosen, RECORD, np.array([5, row, len(FRAME) - 1]))[1:2]
    for other in (FRAME[: row + 1], spoilt):
        alone = pipeline.forecast(chosen, record_of(other), rows)
        for level in (0.1, 0.5, 0.9):
            np.testing.assert_allclose(alone.quantile(level), whole.quantile(level), atol=1e-4)


def test_the_seed_and_not_the_number_of_cores_decides_the_forecast():
    short = record_of(FRAME[: 20 * 24])
    first, again, other = (
        pipeline.forecast(pipeline.train(short, small(seed=seed, jobs=jobs)).model, RECORD, LATER[:3]).median
        for seed, jobs in [(1, 1), (1, 2), (2, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("builtin", [True, False])
def test_later_forecasts_beat_persistence_and_their_bands_hold(builtin):
    forecast, truth = pipeline.forecast(model(builtin), RECORD, LATER), observed(RECORD, LATER)
    persistence = RECORD.table[forecast.variables].to_numpy()[LATER, None]
    assert np.abs(forecast.median - truth)[..., 0].mean() < 0.8 * np.abs(persistence - truth)[..., 0].mean()
    assert 0.72 < ((forecast.quantile(0.1) <= truth) & (truth <= forecast.quantile(0.9))).mean() < 0.88


def test_quantiles_never_cross_and_humidity_stays_in_bounds():
    damp = record_of(FRAME.assign(humidity_pct=(FRAME.humidity_pct + 38).clip(upper=100)))
    forecast = pipeline.forecast(model(), damp, LATER)
    levels = np.stack([forecast.quantile(level) for level in (0.001, 0.1, 0.25, 0.5, 0.75, 0.9, 0.999)])
    assert (np.diff(levels, axis=0) >= 0).all()
    assert levels[..., 1].max() == 100


def test_bands_widen_in_unsettled_weather():
    rough = FRAME.copy()
    rough.loc[3950:4000, "temperature_c"] += np.random.default_rng(0).normal(0, 2, 51)
    calm, wild = (pipeline.forecast(model(), one, np.array([4000])) for one in (RECORD, record_of(rough)))
    assert (wild.below + wild.above)[0, 0, 0] > 1.5 * (calm.below + calm.above)[0, 0, 0]


def test_the_median_of_a_sensor_that_reads_whole_numbers_is_no_staircase():
    coarse = record_of(FRAME.assign(pressure_hpa=FRAME.pressure_hpa.round()))
    assert (pipeline.forecast(model(), coarse, LATER).median[..., 2] % 1 != 0).mean() > 0.99


def test_bands_are_wider_just_after_an_outage_and_recover_in_a_day():
    record = record_of(FRAME.drop(index=range(3900, 4000)))
    forecaster = model().forecaster
    cases = forecaster.cases(record.table, np.array([3899, 4000, 4008, 4024]))
    before, first, later, recovered = forecaster.spread.outage_factor(cases, np.array([1]))[:, 0, 0]
    assert before == recovered == 1 < later < 1.3 < first


def test_held_out_bands_are_not_set_on_the_cases_that_they_are_scored_on():
    """One half is noisier. Bands that were set on both would hold about 80% in all, as would each half's own."""
    settings = small(network__members=1, horizon="6h", features__lags=[], method="climatology")
    noisy = weather(240, memory=0, cycles=False)
    trained = pipeline.train(record_of(noisy), settings)
    first_half = trained.held_out.rows[trained.crossfit.sample.halves == 0]
    noisy.loc[first_half, "pressure_hpa"] = 1010 + 3 * (noisy.pressure_hpa[first_half] - 1010)
    again = pipeline.train(record_of(noisy), settings).held_out
    widths = [(one.below + one.above)[: len(first_half), :, 2].mean() for one in (trained.held_out, again)]
    assert widths[1] < 2 * widths[0]


@pytest.mark.parametrize(
    ("days", "hours", "columns"),
    [(14, 1, ["temperature_c", "pressure_hpa"]), (30, 1, ["humidity_pct"]), (30, 3, None), (90, 24, None)],
)
def test_short_coarse_and_partial_records_give_whole_forecasts(days, hours, columns):
    frame = weather(days, hours, **{"columns": columns} if columns else {})
    record = record_of(frame.drop(index=range(20, 26)))
    fitted = pipeline.train(record, small(features__builtin=True)).model
    forecast = pipeline.forecast(fitted, record, np.array([0, 26, len(frame) - 1]))
    assert forecast.variables == list(frame.columns[1:])
    assert np.isfinite(forecast.quantile(0.9)).all()
    assert fitted.forecaster.spec.annual_harmonics == 0


def test_the_built_in_models_share_follows_the_evidence():
    good, bad = np.random.default_rng(0).normal(size=(2, 2000, 5, 1)) * np.reshape([1, 10], (2, 1, 1, 1))
    assert pretrained_share(good, bad, days=4000).max() < 0.1
    assert pretrained_share(bad, good, days=4000).min() > 0.85
    assert pretrained_share(good, bad, days=14).min() > 0.8  # a fortnight proves little


def test_the_chance_of_frost_learns_that_a_station_seldom_falls_below_zero():
    """As beside open water, what would be −3 to 0 °C is read as just above zero."""
    frame = weather(900, 3, ["temperature_c"], memory=0.9, yearly=0)
    air = frame.temperature_c - 6
    record = record_of(frame.assign(temperature_c=air.mask(air.between(-3, 0), 0.3 + air / 20)))
    thresholds, shift = pipeline.train(record, small(horizon="36h")).model.forecaster.spread.shape.minimum_shift
    assert np.interp(-1, thresholds, shift) > 0.1 + np.interp(5, thresholds, shift)


def test_bands_stay_plausible_where_a_few_days_errors_all_lay_on_one_side():
    forecast = pipeline.forecast(backyard.model(), record_of(backyard.weather()), np.arange(600, 900, 10))
    assert max(forecast.below[..., 0].max(), forecast.above[..., 0].max()) < 25
