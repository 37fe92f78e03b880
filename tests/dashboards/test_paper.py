"""What `report --out paper` leaves in a paper's folder: it fits, it is current, and it replaces nobody's work."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from analysis.generated import HOSTILE, LONG, generate, problem, strategy
from support import write

from hedgerow import InputError, analysis
from hedgerow_dashboards import export, figures
from hedgerow_dashboards.report import write_report
from hedgerow_dashboards.tables import Cell, Table, read_csv


def compiled(program, folder, body, options=""):
    """The text of a plain article, which must have no box that sticks out."""
    document = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(document, "utf-8")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    latex = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert latex.returncode == 0, latex.stdout[-1500:]
    assert not re.findall(r"Overfull.*|Float too large.*", latex.stdout)
    return subprocess.check_output([program("pdftotext"), "-layout", "paper.pdf", "-"], cwd=folder, encoding="utf-8")


@pytest.mark.parametrize(
    ("count", "width", "options"),
    [(5, "text", ""), (20, "text", ""), (5, "page", "twocolumn")],
)
def test_every_table_fits_an_article_and_has_its_caption(count, width, options, program, tmp_path):
    labels = [LONG, "W" * 40, strategy("hedge", {"use": "mo-hedge"}, "botorch"), *(f"s{n}" for n in range(count - 3))]
    problems = [problem(LONG, variables=15), problem("single", 1), *(f"problem {n}" for n in range(3))]
    results = generate(problems, labels, (1, 4), seeds=2, edit=lambda cell, *_: cell.seed + cell.batch_size > 1)
    write_report(results, tmp_path, width=width)
    tables = sorted(tmp_path.glob("tables/*.tex"))
    text = compiled(program, tmp_path, "".join(rf"\input{{tables/{each.name}}}\clearpage" for each in tables), options)
    captioned = re.findall(r"newlabel\{tab:[^}]*\}\{\{\d+\}", (tmp_path / "paper.aux").read_text("utf-8"))
    assert len(captioned) == len(tables) > 30
    assert "CPU seconds per run" in " ".join(text.split()) and "q=4" in text.replace(" ", "") and "[U+" not in text


def test_random_tables_fit_two_columns_and_lose_no_cell(program, tmp_path):
    rng, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyz ABCDEFGHJKLMNOQRSUVWXYZ0123-=_(),+β≤—é中")

    def words(most):
        return Cell("".join(rng.choice(letters, rng.integers(1, most))), tone=rng.choice(["best", ""]))

    body, count = "", 0
    for text_columns, columns, length in rng.integers([1, 1, 1], [4, 9, 30], (12, 3)).tolist():
        header = [words(40) for _ in range(text_columns + columns)]
        rows = [[words(40) for _ in range(text_columns)] + [Cell("777.5", mark="+")] * columns for _ in range(length)]
        table = Table("t", words(30).text, words(200).text, header, rows, pd.DataFrame(), text_columns)
        body, count = (
            body + table.latex(rng.choice(["column", "text", "page"])) + r"\clearpage",
            count + columns * length,
        )
    assert compiled(program, tmp_path, body, "twocolumn").count("777.5") == count


def test_labels_print_as_typed_also_in_a_float_of_ones_own(program, tmp_path):
    labels = [HOSTILE, r"\input{/x} $y^2$ #1 ~", 'a--b `c` "d"', "β=4 é", "two\nlines", "中", "x ≤ 1 — “ok”"]
    table = Table(
        "t", HOSTILE, "one\n\\fails", ["Name", "Value"], [[each, "−1 ± 2"] for each in labels], pd.DataFrame()
    )
    own = rf"\begin{{table}}\caption{{Mine}}{table.latex()}\end{{table}}"
    text = compiled(program, tmp_path, rf"{own}\clearpage{table.latex()}")
    assert re.findall(r"Table \d: [\w<]*", text) == ["Table 1: Mine", "Table 2: <"]
    assert re.search("</script><b>=A1[_ ]%&", text)  # the default font draws _ as a rule
    for expected in (r"\input{/x} $y", "a--b", "β=4", "two lines", "[U+4E2D]", "x ≤ 1 — “ok”"):
        assert text.count(expected) == 2


def test_the_results_table_marks_the_best_and_the_tests(tmp_path):
    scores = {"base": 5.0, "up": 6.0, "down": 4.0}

    def edit(cell, run, rounds, evaluations):
        score = "regret" if cell.problem.label == "single" else "hypervolume"
        wobble = 5 + (-1) ** cell.seed * 0.001 * (1 + cell.seed)
        run[score] = rounds[score][-1] = scores.get(cell.strategy.label, wobble) + cell.seed / 10

    write_report(generate(["p", problem("single", 1)], [*scores, "same"], seeds=9, edit=edit), tmp_path)
    assert (tmp_path / "tables/results-q1.md").read_text("utf-8").splitlines()[4:] == [
        "| base | 5.40 (0.30) | 5.40 (0.30) | **2.50** |",
        "| up | **6.40 (0.30) +** | 6.40 (0.30) − | **2.50** |",
        "| down | 4.40 (0.30) − | **4.40 (0.30) +** | **2.50** |",
        "| same | 5.41 (0.30) ≈ | 5.41 (0.30) ≈ | **2.50** |",
    ]


def test_a_csv_is_text_to_a_spreadsheet_and_still_joins_the_runs(tmp_path):
    labels = ["+UCB", "'+UCB", "=1+1", "NA", "2020", "-10, 0"]
    results = generate([problem("p", reference=[-10, 0])], labels, seeds=1)
    write_report(results, tmp_path)
    path = tmp_path / "tables" / "mean-hypervolume-q1.csv"
    assert not pd.read_csv(path, keep_default_na=False)["strategy"].str.match("[-+=]").any()
    joined = read_csv(path).merge(results.runs, on=["problem", "strategy"])
    assert joined["strategy"].tolist() == labels and joined["mean"].equals(joined["hypervolume"])
    assert read_csv(tmp_path / "tables" / "problems.csv")["reference"].tolist() == ["-10, 0"]


def test_only_files_that_hedgerow_wrote_are_replaced_or_removed(tmp_path, caplog):
    tables = tmp_path / "tables"
    tables.mkdir()
    (tables / "ranking.tex").write_text("mine")
    write_report(generate(["p"], ["old", "b"], seeds=1), tmp_path)
    assert "ranking.tex is not as Hedgerow wrote it" in caplog.text and "old" in (tables / "ranking.md").read_text()
    edited = ["problems.tex", "tests-old-q1.tex"]
    for name in edited:
        (tables / name).write_text("mine")
    for _ in range(2):
        write_report(generate(["p"], ["new", "b"], seeds=1), tmp_path)
    assert [(tables / name).read_text() for name in ("ranking.tex", *edited)] == ["mine"] * 3
    assert [path.name for path in tables.glob("*old*")] == ["tests-old-q1.tex"]
    assert "new" in (tables / "ranking.md").read_text()
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        write_report(generate(["p"], ["a"], seeds=1), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_tables_of_the_first_release_are_ours(tmp_path):
    (tmp_path / "tables").mkdir()
    for name, text in {".written": "ranking.tex\nstale.tex", "ranking.tex": "old", "stale.tex": "old"}.items():
        (tmp_path / "tables" / name).write_text(text)
    write_report(generate(["p"], ["a"], seeds=1), tmp_path)
    assert "tabular" in (tmp_path / "tables/ranking.tex").read_text() and not (tmp_path / "tables/stale.tex").exists()


def test_figures_follow_the_choices_and_go_when_outdated(tmp_path, monkeypatch):
    def draw(jobs, **_):
        for job in jobs:
            job["path"].write_text(str(job["fig"]["layout"]["width"]))

    monkeypatch.setattr("kaleido.write_fig_from_object_sync", draw)
    monkeypatch.setattr(export, "check_formats", lambda formats: None)
    results, folder = generate([problem("p", 1), problem("q", 1)], ["a"], seeds=1), tmp_path / "figures"
    write_report(results, tmp_path, ["pdf"], width="column", against="cpu_seconds", average="mean")
    (drawn,) = folder.glob("convergence*regret*")
    assert (drawn.name, drawn.read_text()) == ("convergence-mean-regret-against-cpu-seconds-q1.pdf", "304")
    (folder / "mine.pdf").touch()
    write_report(results, tmp_path)
    assert drawn.exists()
    write_report(generate([problem("p", 1)], ["a"], seeds=1), tmp_path)
    assert [path.name for path in folder.glob("*.pdf")] == ["mine.pdf"]
    with pytest.raises(InputError, match="but not with 'time'"):
        write_report(results, tmp_path, against="time")


def first_page(program, pdf):
    """With its words, and where they lie."""
    return ElementTree.fromstring(subprocess.check_output([program("pdftotext"), "-bbox", pdf, "-"])).find(".//{*}page")


def test_a_figure_has_a_panel_per_problem_and_one_whole_legend(program, tmp_path):
    program("chromium")
    labels, problems = [HOSTILE, *(f"s{n}" for n in range(17))], ["first", "second", "third"]
    results = generate(problems, labels, seeds=2, edit=lambda cell, *_: (cell.strategy.label, cell.seed) != ("s1", 0))
    drawn = [figures.convergence(analysis.select(results, problem=label)) for label in problems]
    export.write_figures(drawn, tmp_path, ["pdf", "svg", "png"], "column")
    (svg,), (pdf,), (png,) = (tmp_path.glob(f"*.{suffix}") for suffix in ("svg", "pdf", "png"))
    assert png.read_bytes().startswith(b"\x89PNG")
    texts = list(ElementTree.parse(svg).getroot().itertext())
    expected = [*problems, HOSTILE, "s1 (1 of 2 seeds)", *labels[3:], "Evaluations"]
    assert [texts.count(each) for each in expected] == [1] * len(expected)
    page = first_page(program, pdf)
    words = list(page)
    assert float(page.get("width")) == pytest.approx(229, abs=2) and len(words) > 30
    for word in words:
        assert float(word.get("xMin")) >= 0 and float(word.get("xMax")) <= float(page.get("width"))


def test_a_low_figure_keeps_its_last_row_in_a_pdf(program, tmp_path):
    program("chromium")
    export.write_figures([figures.rank_map(generate(["p"], ["last", "first"], seeds=3))], tmp_path, ["pdf"], "page")
    page = first_page(program, tmp_path / "ranks.pdf")
    (last,) = (word for word in page if word.text == "last")
    assert float(last.get("yMax")) < float(page.get("height")) - 7.2  # above the margin, where Kaleido cuts


def test_panels_that_overflow_a_page_continue_in_another_figure():
    results = generate([f"p{n}" for n in range(14)], ["a"], seeds=1)
    drawn = [figures.convergence(analysis.select(results, problem=label)) for label in results.problems]
    sheets = figures.panels(drawn, "column")
    titles = [note["text"] for sheet in sheets for note in sheet.layout["annotations"] if "<b>" in note["text"]]
    assert len(sheets) == 2 and titles == [f"<b>{label}</b>" for label in results.problems]
    assert max(sheet.layout["height"] for sheet in sheets) * 0.75 < 520


def test_accented_names_under_an_ascii_locale(tmp_path):
    study = "{name: Étude, problems: [branin], strategies: [{use: sobol, label: β}], seeds: 1, initial: 4, budget: 5}"
    write(tmp_path / "été.yaml", study)
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "hedgerow", "run", "été.yaml", "--workers", "0"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | locale, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "Étude: 1 of 1 run done" in done.stdout, done.stderr
    assert "<title>Étude" in (tmp_path / "results/été/report/report.html").read_text("utf-8")
    assert "β" in (tmp_path / "results/été/report/tables/ranking.csv").read_text("utf-8")
