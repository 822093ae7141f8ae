import ast
import re
from pathlib import Path
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weatherbp import reports
from weatherbp.reports.charts import Axis, Chart
from weatherbp.reports.language import Phrases, phrase_file

FILES = sorted(path.stem for path in Path(reports.__file__).with_name("phrases").iterdir())


def shape(value):
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value]
    return {field for _, field, _, _ in Formatter().parse(value) if field}


@pytest.mark.parametrize("name", FILES)
def test_every_language_has_the_same_phrases(name):
    phrases = phrase_file(name)
    assert shape(phrases["vi"]) == shape(phrases["en"])


def test_numbers_and_names_in_vietnamese():
    words = Phrases("vi")
    assert words.number(1234.5, ",.1f") == "1\u00a0234,5"
    assert words.percent(0.123, "+", 1) == "+12,3%"
    assert words.lead(24, hourly=False) == "1 ngày"
    assert [words.label("precipitation_mm"), words.label("pH")] == ["lượng mưa", "pH"]
    assert [words.term("methods", "persistence"), words.term("methods", "mine")] == ["quán tính", "mine"]


def test_each_translated_notice_is_one_that_the_code_writes():
    written = set()
    for path in Path(reports.__file__).parents[1].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.JoinedStr):
                written.add("".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values))
            elif isinstance(node, ast.Constant):
                written.add(node.value)
    # The remark on merged rows may end in a hint.
    written |= {text.removesuffix("{}") for text in written if isinstance(text, str)}
    notices = phrase_file("notices")["en"]
    assert [key for key, text in notices.items() if re.sub(r"{\w+}", "{}", text) not in written] == []


@pytest.mark.parametrize(
    ("english", "vietnamese"),
    [
        ("1,200 forecasts are in-sample, and left out.", "1\u00a0200 dự báo thuộc thời kỳ huấn luyện nên bị loại."),
        ("In 2 of 5 folds: Something {new}.", "Ở 2 trong 5 phần: Something {new}."),
        ("dew point", "điểm sương"),
        ("Something else.", "Something else."),
    ],
)
def test_a_notice_is_translated_as_far_as_it_is_known(english, vietnamese):
    assert Phrases("vi").translated(english) == vietnamese


def test_only_ticks_that_are_numbers_get_a_decimal_comma():
    chart = Phrases("vi").chart(Chart("", Axis(0, 1, [(0, "-0.5"), (1, "1.yaml")]), Axis(0, 1)))
    assert [label for _, label in chart.x.ticks] == ["-0,5", "1.yaml"]


@given(st.floats(-1e7, 1e7), st.sampled_from(["en", "vi"]), st.sampled_from(["+z,.3f", "#.3g", "z.0f"]))
def test_a_number_is_read_back_in_any_language(value, language, spec):
    words = Phrases(language)
    assert float(words.plain_number(words.number(value, spec))) == float(format(value, spec.replace(",", "")))
