import os
import shutil

import pytest
from analysis.generated import eventful
from dashboards.browsing import PATIENCE
from playwright.sync_api import expect, sync_playwright

from hedgerow_dashboards.report import write_report

QUIET = ["--disable-background-networking", "--disable-quic", "--disable-component-update", "--disable-sync"]
PACKAGES = {"chromium": "chromium", "pdflatex": "texlive-latex-recommended", "pdftotext": "poppler-utils"}


@pytest.fixture(scope="session")
def program():
    def find(name):
        if not (path := shutil.which(name)):
            how = f"{name} is not on PATH; get it with: sudo apt-get install {PACKAGES[name]}"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(how)
        return path

    return find


@pytest.fixture(scope="session")
def results():
    return eventful()


@pytest.fixture(scope="session")
def report(results, tmp_path_factory):
    return write_report(results, tmp_path_factory.mktemp("parent") / "report")


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=[*QUIET, "--enable-unsafe-swiftshader"]
        )
