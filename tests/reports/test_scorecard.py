import csv
import io
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from msgspec import structs

from tests.verification.weather import record_of, small, weather
from weatherbp.reports import scorecard
from weatherbp.verification.bootstrap import Interval
from weatherbp.verification.crossval import crossval
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import MatchedPairs, outcomes

RECORD, SETTINGS = record_of(weather(70, 3, ["temperature_c"])), small(crossval__folds=2)


def missing_by(**errors):
    """An evaluation of methods that are too warm by these amounts, at each of 24 leads."""
    rows, variables = np.arange(500), ["temperature_c"]
    observed = outcomes(RECORD.table, variables, rows, np.zeros((500, 24, 1)))
    medians = {method: observed + np.float32(error)[..., None] for method, error in errors.items()}
    issued, hours = RECORD.table.index[rows], np.arange(3, 73, 3)
    pairs = MatchedPairs(issued, rows, 0 * rows, RECORD.step, hours, variables, observed, medians, {})
    return Evaluation("verify", replace(pairs, rivals=tuple(errors.keys() & {"guidance"})))


@pytest.mark.parametrize(
    ("climatology", "ending"),
    [
        ([3] * 24, "it beats climatology all the way to 72 hours."),
        ([3] * 17 + [2] * 7, "beyond 51 hours it is no better than climatology."),
        ([3] * 17 + [2] * 5 + [3, 2], "beyond 51 hours it is no better than climatology."),
        ([2.01] * 24, "it is no better than climatology."),
    ],
)
def test_the_verdict_says_what_the_scores_do(climatology, ending):
    lines = scorecard.score_lines(missing_by(weatherbp=2, persistence=2.5, climatology=climatology), SETTINGS)
    start = "Tomorrow's temperature is typically within 2.0 °C, 20% better than assuming it repeats"
    assert lines[-1] == f"{start}; {ending}"


def test_a_gain_whose_interval_reaches_zero_is_not_claimed():
    evaluation = missing_by(weatherbp=2, persistence=2, climatology=3)
    low = np.where(np.arange(24) < 4, 0.1, -0.1)[:, None]
    evaluation = replace(evaluation, skill_by_lead=Interval(low + 0.2, low, low + 0.4))
    assert scorecard.score_lines(evaluation, SETTINGS)[-1].endswith("12 hours its gain over climatology may be chance.")


def test_the_page_follows_the_units_and_the_files_stay_metric():
    evaluation = missing_by(weatherbp=2, persistence=1, climatology=3)
    files = scorecard.report_files(evaluation, RECORD, small(units="imperial"))
    assert "within 3.6 °F, 100% worse than" in files["report.html"]
    assert "within 2.0 °C" in json.loads(files["summary.json"])["verdict"]


def test_raw_guidance_is_compared_only_where_there_was_some():
    guided = np.arange(500)[:, None] < 100
    evaluation = missing_by(
        weatherbp=np.where(guided, 1, 2), persistence=4, climatology=4, guidance=np.where(guided, 1.25, np.nan)
    )
    files = scorecard.report_files(evaluation, RECORD, SETTINGS)
    rows = {row["method"]: row for row in csv.DictReader(io.StringIO(files["scores.csv"]))}
    assert (rows["guidance"]["n"], rows["weatherbp"]["n"]) == ("100", "500")
    assert float(rows["weatherbp"]["skill_guidance"]) == pytest.approx(1 - 1 / 1.25)
    assert "by 20% (typical error 1.00 °C against 1.25 °C" in files["report.html"]
    assert next(line for line in scorecard.score_lines(evaluation, SETTINGS) if "3 hours" in line).endswith("+20%")


@pytest.fixture(scope="module")
def evaluation():
    return crossval(RECORD, SETTINGS)


def test_the_page_has_every_section_and_needs_nothing_else(evaluation):
    page = scorecard.report_files(evaluation, RECORD, SETTINGS)["report.html"]
    assert set(re.findall("<h2>(.*?)</h2>", page)) >= {
        "Error by lead",
        "Q² by lead",
        "Skill against climatology",
        "Skill against every reference",
        "Forecasts and what happened",
        "Forecast against observed, 24 hours ahead",
        "Coverage of the band",
        "Pinball loss by lead",
        "Error by hour of the day",
        "Error by season",
        "Which inputs matter",
        "Learning curves",
        "The data and the training",
        "Settings",
    }
    assert not re.search(r"<script|<link|src=|href=|url\(|@import|\bnan\b", page)


def test_a_vietnamese_report_has_no_english_and_the_same_scores(evaluation):
    settings = small(crossval__folds=2, language="vi")
    english, files = (scorecard.report_files(evaluation, RECORD, one) for one in (SETTINGS, settings))
    page = files["report.html"]
    assert '<html lang="vi">' in page
    shown = re.sub(r"(?s)<style>.*?</style>|<ul class=\"settings\">.*|<[^>]*>", " ", page)
    shown += "\n".join(scorecard.score_lines(evaluation, settings))
    # Vietnamese has no f, j, w or z, and no word of over seven letters.
    foreign = set(re.findall(r"\b(?:\w*[fjwzFJWZ]\w*|[A-Za-z]{8,}|the|and|of|by|all|lead|hours?|days?)\b", shown))
    assert foreign <= {"weatherbp", "bootstrap", "crossval", "temperature_c"}
    assert not re.search(r"\d\.\d", shown)
    assert [files[name] for name in ("scores.csv", "pairs.csv")] == [english["scores.csv"], english["pairs.csv"]]
    assert json.loads(files["summary.json"]).keys() == json.loads(english["summary.json"]).keys()
    assert list(scorecard.print_figures(evaluation, RECORD, settings)) == list(
        scorecard.print_figures(evaluation, RECORD, SETTINGS)
    )


def test_a_saved_figure_of_random_folds_says_that_it_is_optimistic(evaluation):
    figures = scorecard.print_figures(replace(evaluation, scheme="random"), RECORD, SETTINGS)
    assert figures
    assert all(figure.description.endswith("optimistic") for figure in figures.values())


def test_markup_in_a_name_a_header_or_a_setting_stays_text(evaluation):
    markup, tags, text = '</title><script>{{ 7*7 }}</script><img src="x">', [], []
    origin = structs.replace(RECORD.origin, columns={"temperature_c": markup})
    record = replace(RECORD, name=markup, origin=origin, notices=(markup,))
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), text.append
    parser.feed(scorecard.report_files(evaluation, record, small(station=markup))["report.html"])
    assert not {"script", "img"} & set(tags)
    assert text.count(markup) == 3
