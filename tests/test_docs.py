import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from weatherbp import config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    ("page", "language"),
    [pytest.param(p, kind, id=f"{p.stem}-{kind}") for p in PAGES for kind in ("sh", "python") if blocks(p, kind)],
)
def test_the_examples_of_a_page_run_in_order(page, language, tmp_path):
    assert "provider" not in "".join(blocks(page, language)), "an example that runs here must not go online"
    for folder in ("data", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [*(["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]), "\n".join(blocks(page, language))]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def test_the_page_of_commands_is_current():
    module = runpy.run_path(str(ROOT / "docs/commands.py"))
    assert module["PAGE"].read_text("utf-8") == module["page"](), "run python docs/commands.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_settings_that_a_page_names_exist(page):
    tree = config.to_plain(config.defaults())
    sections = "|".join(name for name, value in tree.items() if isinstance(value, dict))
    for section, key in re.findall(rf"[` ]({sections})\.([a-z_]+)[`=:]", page.read_text("utf-8")):
        assert key in tree[section] or key in ("py", "yaml")


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
