import io
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weatherbp
from tests.verification.weather import SMALL, farm, weather
from weatherbp.reports.painters import picture

FRAME = weather(40, hours=3)


@cache
def model():
    return weatherbp.train(FRAME, until="2021-01-20", horizon="12h", **SMALL)


@cache
def folds():
    return weatherbp.crossval(FRAME, crossval={"folds": 2}, horizon="12h", frost_below=1, **SMALL)


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def test_the_predictions_of_a_cross_validation_give_its_scores_and_match_the_data():
    rows = folds().predictions
    scores = folds().query("fold == 'all'").set_index(["method", "variable", "lead_hours"]).mae
    for method in ("weatherbp", "persistence"):
        mae = (rows[method] - rows.observed).abs().groupby([rows.variable.astype(str), rows.lead_hours]).mean()
        np.testing.assert_allclose(mae, scores[method].sort_index(), rtol=1e-4)
    temperatures = rows.query("variable == 'temperature_c'")
    np.testing.assert_allclose(temperatures.observed, FRAME.set_index("time").temperature_c[temperatures.time], 1e-6)
    assert (rows.weatherbp_q10 <= rows.weatherbp_q90).all()


def test_a_cross_validation_has_importance_and_events():
    rises = folds().importance.query("variable == 'temperature_c'").set_index("inputs").importance
    assert {"temperature", "pressure"} < set(rises.index) and rises.is_monotonic_decreasing and rises.iloc[0] > 0
    assert list(folds().events)[:2] == ["event", "days_ahead"] and set(folds().events.event) == {"night_frost"}


def test_a_result_survives_a_pickle_and_what_is_derived_from_it_is_plain():
    again = pickle.loads(pickle.dumps(folds()))
    assert again.importance.equals(folds().importance) and again.attrs == folds().attrs
    assert type(folds().head()) is type(pd.concat([folds(), again])) is pd.DataFrame
    with pytest.raises(weatherbp.WeatherbpError, match="before any selection"):
        weatherbp.plot(folds().head())


def test_verify_gives_the_rows_that_the_command_writes(cli):
    FRAME.to_csv("station.csv", index=False)
    weatherbp.save_model(model(), "model.npz")
    cli("forecast station.csv --from 2021-01-21 --every 9h --output past.csv")
    cli("verify past.csv station.csv --report report")
    written = pd.read_csv("report/scores.csv")
    np.testing.assert_allclose(weatherbp.verify("past.csv", "station.csv", "model.npz").mae, written.mae, atol=1e-5)
    scores = weatherbp.verify(weatherbp.forecast(FRAME, model(), start="2021-01-21", every="9h"), FRAME, model())
    assert list(scores) == list(written)
    np.testing.assert_allclose(scores.mae, written.mae, atol=0.05)
    assert "Error by lead" in texts(weatherbp.plot(scores))


def test_verify_sets_a_rival_beside_the_forecasts():
    past = weatherbp.forecast(FRAME, model(), start="2021-01-21", every="9h")
    too_warm = past[["issued", "time"]].assign(temperature_c=past.temperature_c + 10)
    scores = weatherbp.verify(past, FRAME, against=too_warm, alerts=[{"event": "frost", "to": "$UNUSED"}])
    [rival] = scores.rivals.itertuples()
    assert rival.variable == "temperature_c" and rival.ours < rival.theirs and rival.beyond_chance
    assert weatherbp.verify(past, FRAME).rivals.empty


def test_the_meteogram_is_the_commands_although_a_forecast_keeps_little(cli):
    farm(400, hours=1).to_csv("station.csv", index=False)
    cli("forecast station.csv --at 2022-01-20T06:00 --output next.svg -m builtin")
    rows = weatherbp.forecast("station.csv", at="2022-01-20T06:00")
    assert picture(rows._figures({})["meteogram"], "svg") == Path("next.svg").read_bytes()
    assert len(pickle.dumps(rows)) < 300_000


def test_a_figure_shows_in_a_notebook_and_can_be_saved():
    figure = weatherbp.plot(weatherbp.forecast(FRAME, model(), units="imperial"))
    assert any("°F" in text for text in texts(figure))
    assert figure._repr_png_().startswith(b"\x89PNG")
    content = io.BytesIO()
    figure.savefig(content, format="pdf")
    assert content.getvalue().startswith(b"%PDF")


def test_a_figure_is_chosen_by_part_of_its_name():
    assert "For humidity" in texts(weatherbp.plot(folds(), "importance-humidity"))
    with pytest.raises(weatherbp.WeatherbpError, match="The figures are error-by-lead-temperature_c, "):
        weatherbp.plot(folds(), "rainbow")


def test_a_result_is_drawn_again_in_other_units_and_words():
    for result in (folds(), model(), weatherbp.forecast(FRAME, model())):
        words = " ".join(texts(weatherbp.plot(result, units="imperial", language="vi")))
        assert "°F" in words and "Nhiệt độ" in words


def test_a_model_is_drawn_from_what_it_keeps():
    drawn = weatherbp.figures(model())
    assert {"weatherbp", "climatology", "persistence"} <= set(texts(drawn["error-by-lead-pressure_hpa"]))
    assert "learning-curves" in drawn
    one_lead = weatherbp.train(FRAME, horizon="3h", language="vi", **SMALL)
    assert f"{weatherbp.scores(one_lead).mae[0]:.2f}".replace(".", ",") in texts(weatherbp.plot(one_lead))
    assert texts(weatherbp.plot(weatherbp.load_model(Path(__file__).parents[1] / "models/stored/1-72h.npz")))


def test_what_has_no_figure_says_what_has():
    with pytest.raises(weatherbp.WeatherbpError, match="make it with at="):
        weatherbp.plot(weatherbp.forecast(FRAME, model(), start="2021-02-01", every="1d"))
    with pytest.raises(weatherbp.WeatherbpError, match="plot its forecast"):
        weatherbp.plot(weatherbp.load_model("builtin"))
