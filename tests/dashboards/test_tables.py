"""Tables as files: labels stay text, and numbers stay exact."""

from itertools import pairwise

import pandas as pd
import pytest
from analysis.generated import HOSTILE
from markdown_it import MarkdownIt

from hedgerow import analysis
from hedgerow_dashboards.export import file_stems
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import number, with_spread

LABELS = [HOSTILE, "[a]|*b*", r"\input{/x} $y^2$ #1 ~", 'a--b `c` "d"', "β=4 é", "two\nlines", "=1+1", "中文 ð"]
TABLE = Table(
    "labels",
    HOSTILE,
    "one\n\\fails",
    ["Strategy", Cell(HOSTILE, "gp")],
    [[label, Cell("−1 ± 2", tone="best")] for label in LABELS],
    pd.DataFrame({"strategy": LABELS, "value": -1 / 3}),
)


def test_markdown_renders_labels_as_text():
    tokens = MarkdownIt("commonmark").enable("table").parse(TABLE.markdown())
    cells = [token.children for before, token in pairwise(tokens) if before.type == "td_open"]
    assert [[(part.type, part.content) for part in cell] for cell in cells[::2]] == [
        [("text", label.replace("\n", " "))] for label in LABELS
    ]


def test_csv_holds_no_formula(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE.csv(), "utf-8")
    frame = pd.read_csv(tmp_path / "t.csv")
    assert frame["strategy"].tolist() == [label.replace("=1+1", "'=1+1") for label in LABELS]
    assert frame["value"].dtype == float


def test_csv_is_the_analysis_unrounded(report, results):
    frame = pd.read_csv(report.parent / "tables" / "median-hypervolume-q2.csv")
    pd.testing.assert_frame_equal(frame, analysis.summary(results, "hypervolume"), rtol=1e-14, check_dtype=False)


def test_printed_tables_own_up_to_missing_seeds_and_stand_ins(report):
    for name in ("median-igd-q2", "mean-igd-q2", "runtime-cpu-seconds"):
        assert (report.parent / "tables" / f"{name}.tex").read_text("utf-8").count("6 of 9 seeds") == 1
    assert "best found stands in" in (report.parent / "tables" / "median-igd-q2.md").read_text("utf-8")


def test_a_label_is_never_a_path():
    assert file_stems(["t ../A", "t /a", "t a 2", "t 中", "t " + "x" * 300]) == [
        "t-a",
        "t-a-2",
        "t-a-2-2",
        "t",
        "t-" + "x" * 118,
    ]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.99961, "1.00"),
        (-0.004567, "−0.00457"),
        (17751.4, "17751"),
        (6.02e-8, "6.02e−8"),
        (float("nan"), "–"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


def test_close_results_do_not_print_alike():
    assert with_spread(120.33291, 0.0041) == "120.3329 ± 0.0041"
    assert with_spread(0.342857, 6e-17) == "0.3429 ± 0"
