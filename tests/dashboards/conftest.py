import os
import shutil

import pytest
from analysis.generated import eventful

from hedgerow_dashboards.report import write_report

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
