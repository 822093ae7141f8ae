"""The worked example. Its blocks are marked `shell`, so that they run once, here, and not for each language."""

import re
import shutil
from pathlib import Path

import pandas as pd

from tests.test_docs import ROOT, blocks

ENGLISH = ROOT / "docs/thesis.md"
VIETNAMESE = ROOT / "docs/thesis.vi.md"


def commands(page):
    return "".join(blocks(page, "shell")).splitlines()


def named_files(page):
    return re.findall(r"\| `(\w+/[^`]+)`", page.read_text("utf-8"))


def test_both_languages_give_the_same_commands_and_files():
    assert [line.removesuffix(" --set language=vi") for line in commands(VIETNAMESE)] == commands(ENGLISH)
    assert named_files(VIETNAMESE) == named_files(ENGLISH) != []


def test_the_commands_make_the_files_that_the_page_names(cli):
    shutil.copytree(ROOT / "data", "data")
    for line in commands(VIETNAMESE):
        # Drawing PNG and training in full would take most of the time.
        cli(line.removeprefix("weatherbp ").replace("png", "svg"), "--set", "jobs=1", "--set", "training.epochs=3")
    assert [name for name in named_files(VIETNAMESE) if not Path("thesis", name.replace("png", "svg")).exists()] == []
    assert all('<html lang="vi">' in page.read_text("utf-8") for page in Path("thesis").glob("*/report.html"))
    assert "18/10/2013" in Path("thesis/tune/report.html").read_text("utf-8")
    tomorrow = pd.read_csv("tomorrow.csv").iloc[-1]
    assert tomorrow.date == "2013-12-30"
    assert tomorrow[["temperature_c", "temperature_c_q10", "precipitation_mm", "rain_probability"]].notna().all()
