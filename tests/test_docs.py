"""The docs' examples, followed in order as a reader would, and their links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hedgerow.cli.main import main
from hedgerow.study.study import Study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"(?:Save (?:this|it) as `([\w.]+)`[^`]*)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page",
    ["your-strategy", "your-problem", "spaces", "studies", "asynchrony", "problems", "reports", "measures", "clusters"],
)
def test_the_examples_run(tmp_path, page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}
    statuses = []
    for name, language, text in BLOCK.findall((ROOT / "docs" / f"{page}.md").read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(text, "utf-8")
        elif language in commands:
            statuses.append(subprocess.run([*commands[language], text], cwd=tmp_path, env=environment).returncode)
    assert set(statuses) == {0}


def test_the_example_study_resolves(tmp_path):
    (tmp_path / "study.yaml").write_text(BLOCK.search((ROOT / "docs/studies.md").read_text("utf-8"))[3])
    assert len(Study(tmp_path / "study.yaml").strategies) == 5


@pytest.mark.parametrize(("form", "file"), [("markdown", "catalogue.md"), ("schema", "study.schema.json")])
def test_generated_pages_are_current(capsys, form, file):
    main(["list", "--format", form])
    assert capsys.readouterr().out == (ROOT / "docs" / file).read_text("utf-8"), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
