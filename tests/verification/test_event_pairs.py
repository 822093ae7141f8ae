from dataclasses import replace

import numpy as np
import pytest

from tests.made_forecasts import made, record_of
from weatherbp.config import load_settings
from weatherbp.verification import events


def pairs(probability, outcome, climatology=0.5):
    ones = np.ones(len(outcome), int)
    return events.EventPairs("frost", ones, np.array(probability), np.array(outcome, float), ones * climatology)


def test_the_brier_score_by_hand():
    (day,) = pairs([0.9, 0.2, 0.2, 1.0], [1, 0, 1, 1]).by_day().itertuples()
    brier = (0.01 + 0.04 + 0.64 + 0) / 4
    assert (day.n, day.frequency, day.brier, day.skill) == pytest.approx((4, 0.75, brier, 1 - brier / 0.25))


def test_what_never_happens_has_no_skill():
    assert pairs([0.0, 0.0], [0, 0], climatology=0.0).by_day().skill.isna().all()


def test_reliability_by_hand():
    bins = pairs([0.9, 0.2, 0.24, 1.0], [1, 0, 1, 1]).reliability()
    assert bins.to_numpy() == pytest.approx(np.array([[0.22, 0.5, 2], [0.95, 1, 2]]))


def test_outcomes_are_of_later_days_that_were_observed():
    values = np.full((5, 24), 5.0)
    values[[0, 1], 4], values[2, :6] = -1, np.nan
    record = record_of(temperature_c=values.ravel(), precipitation_mm=np.eye(120)[48])
    forecast = made(record, rows=[23, 95], rain=0.3)
    found = {one.name: one for one in events.match(forecast, record, record, load_settings())}
    assert found["frost"].days_ahead.tolist() == [1, 3, 1]  # not the day with an outage, nor those past the end
    assert found["frost"].outcome.tolist() == [1, 0, 0]
    assert found["rain"].outcome.tolist() == [1, 0, 0, 0]  # what is logged at midnight fell the day before


def test_climatology_is_the_months_frequency_where_the_model_was_fitted():
    record = record_of(step="1D", zone=None, temperature_min_c=[-1.0] * 21 + [1.0] * 10 + [-1.0] * 29)
    visible = record.table.copy()
    visible.iloc[:11] = visible.iloc[31:] = np.nan  # leaves ten days of frost in twenty, and none of February
    forecast = made(record, rows=[2, 40], leads=1)
    (frost,) = events.match(forecast, record, replace(record, table=visible), load_settings())
    assert frost.climatology.tolist() == pytest.approx([0.5, 20 / 30])  # February takes the 30 days before issue
    (frost,) = events.match(forecast, record, record, load_settings())
    assert frost.climatology == pytest.approx([21 / 31, 1], abs=0.01)


def test_folds_are_joined_by_event():
    (joined,) = events.join([[pairs([0.1], [0])], [pairs([], [])], [pairs([0.8], [1])]])
    assert (joined.probability.tolist(), joined.outcome.tolist()) == ([0.1, 0.8], [0, 1])
