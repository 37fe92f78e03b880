"""Reports of any store, and the figures in them."""

import base64
import json
import re
import sys
import zlib

import numpy as np
import pytest
from analysis.generated import HOSTILE, generate, problem, stop
from support import run

import hedgerow
from hedgerow import InputError, Space, analysis
from hedgerow.store.scoring import HISTORIES
from hedgerow_dashboards import figures
from hedgerow_dashboards.app import answer
from hedgerow_dashboards.page import Page
from hedgerow_dashboards.report import write_report
from hedgerow_dashboards.style import nth_style
from hedgerow_dashboards.tables import read_csv
from hedgerow_dashboards.views import LIVE, REPORTED

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def pages(report):
    packed = re.findall(r'id="page-\d+">([^<]*)', report.read_text("utf-8"))
    return [json.loads(zlib.decompress(base64.b64decode(each))) for each in packed]


def notes(page):
    return " ".join(block["text"] for block in page["blocks"] if block["kind"] == "Note")


def void(cell, run, rounds, evaluations):
    evaluations["f"][:] = evaluations["y"][:] = np.nan
    for name in {*HISTORIES, "log_hv_gap", "log_igd_gap"} & run.keys():
        run[name] = rounds[name] = None


def constant(cell, run, rounds, evaluations):
    evaluations["f"][:] = evaluations["y"][:] = 1
    for name in run.keys() & rounds.keys() - {"evaluations"}:
        run[name] = rounds[name][:] = 0


def unlike(cell, run, rounds, evaluations):
    run["hardware"] = f"machine {cell.seed % 2}" if cell.batch_size == 1 else "machine 2"


MIXED = [problem("one", 1), problem("two"), problem("four", 4)]
UNKNOWN = [problem(f"p{m}", m, best_front=None, best_hypervolume=None, reference=None) for m in (1, 2, 4)]
BOTH = ["batch", "async"]
IMPOSSIBLE = Space(variables={"x": (0, 1)}, objectives={"a": "min", "b": "min"}, constraints=["stress >= 99"])
STORES = {
    "empty": lambda: generate(MIXED, ["a", "b"], edit=lambda *_: False),
    "all failed": lambda: generate(MIXED, ["a"], seeds=2, edit=lambda _, *run: stop(*run, "failed", "Boom", after=0)),
    "all partial": lambda: generate(MIXED, ["a"], seeds=2, edit=lambda _, *run: stop(*run, "partial")),
    "one run": lambda: generate(["p"], ["a"], seeds=1),
    "no rounds": lambda: generate([problem("p", budget=4), problem("q", 1, budget=4)], ["a", "b"], seeds=2),
    "no shared seed": lambda: generate(
        ["p", "q"], ["a", "b"], seeds=2, edit=lambda c, *_: c.strategy.label == "ab"[c.seed]
    ),
    "no shared case": lambda: generate(
        MIXED, ["one", "two"], seeds=2, edit=lambda c, *_: c.strategy.label == c.problem.label
    ),
    "no success": lambda: generate(UNKNOWN, ["a", "b"], seeds=2, edit=void),
    "constant": lambda: generate(MIXED, ["a", "b"], seeds=2, edit=constant),
    "nothing feasible": lambda: generate([problem("p", space=IMPOSSIBLE)], ["a", "b"], seeds=2),
    "both schedules": lambda: generate([problem("p", durations="constant"), "q"], ["a", "b"], (2,), 2, schedules=BOTH),
    "one strategy with a clock": lambda: generate(
        [problem("p", 1, durations="constant")], ["a"], (2,), 1, schedules=BOTH
    ),
    "unlike hardware": lambda: generate(["p"], ["a", "b"], [1, 2], seeds=2, edit=unlike),
}


@pytest.mark.parametrize("kind", STORES)
def test_any_store_gets_a_report_and_a_dashboard(kind, tmp_path):
    results = STORES[kind]()
    assert all(page["blocks"] for page in pages(write_report(results, tmp_path)))
    assert sorted(analysis.ranking(results)["strategy"]) == sorted(each.label for each in results.study.strategies)
    addresses = [f"#view={view.key}" for view in LIVE] + [
        f"#view=runs&run={run}" for run in results.runs["run_id"][::2]
    ]
    for address in addresses:
        assert json.loads(json.loads(answer(analysis.select(results), address))["page"])["blocks"]


def test_each_setting_of_the_controls_is_one_page(report):
    settings = [(page["view"], *(control["value"] for control in page["controls"])) for page in pages(report)]
    assert len(settings) == len(set(settings))
    assert sum(view == "convergence" for view, *_ in settings) == 6 * 3 * 2 + 6  # six metrics have one page each


def test_caveats_are_on_the_pages_that_they_affect(report):
    first = {page["view"]: notes(page) for page in reversed(pages(report))}
    for view in ("overview", "convergence", "finals", "runtime", "statistics", "surrogates"):
        assert "(1 failed, 1 partial and 1 not started)" in first[view]
    for view in ("overview", "convergence", "finals", "fronts"):
        assert f"known for ../{HOSTILE}, so the best found in this store stands in" in first[view]
    assert "1 run beat the best known front or optimum of single" in first["overview"]


def test_too_few_seeds_are_announced(tmp_path):
    report = write_report(generate(["p"], ["a", "b", "c"], seeds=5), tmp_path, baseline="b")
    page = next(page for page in pages(report) if page["view"] == "statistics")
    assert "that takes at least 7 seeds" in notes(page)
    assert (tmp_path / "tables" / "worse-equal-better-b-q1.csv").read_text().splitlines()[1] == "a,b,0,0,0,1"


def test_unlike_hardware_never_shares_a_table_or_a_figure(tmp_path):
    write_report(results := STORES["unlike hardware"](), tmp_path)
    tables = [path.read_text() for path in tmp_path.glob("tables/runtime-cpu*.csv")]
    assert [len(set(re.findall(r"machine \d", table))) for table in tables] == [1, 1, 1]
    with pytest.raises(InputError, match="timed unalike"):
        figures.runtime(results)


def test_labels_stay_out_of_paths_and_markup(report):
    assert [path.name for path in report.parents[1].iterdir()] == ["report"]
    assert all(re.fullmatch(r"[a-z0-9-]*\.\w+", path.name) for path in (report.parent / "tables").iterdir())
    assert "<b>=A1" not in report.read_text("utf-8")


def test_bad_arguments_are_named(results, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="did you mean 'ehvi'"):
        write_report(results, tmp_path, baseline="EHVI")
    with pytest.raises(InputError, match="not as 'gif'"):
        write_report(results, tmp_path, figures=["gif"])
    with monkeypatch.context() as patch, pytest.raises(InputError, match="needs Chrome or Chromium"):
        patch.setattr("choreographer.browsers.Chromium.find_browser", lambda skip_local: None)
        write_report(results, tmp_path, figures=["pdf"])
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"hedgerow\[export\]"):
        patch.setitem(sys.modules, "kaleido", None)
        write_report(results, tmp_path, figures=["pdf"])
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write the report"):
        write_report(STORES["one run"](), tmp_path / "file")
    with pytest.raises(InputError, match=r"analysis.select\(results, problem="):
        figures.convergence(results)


def test_every_kind_of_figure_is_valid_plotly_with_named_axes(results):
    kinds = {
        (block.name.split()[0], *{trace["type"] for trace in block.data}, "annotations" in block.layout): block
        for view in REPORTED
        for page in view.pages(analysis.select(results, problem=["three", "five", "single"], seed=[3, 4]), None)
        for block in page.blocks
        if isinstance(block, figures.Figure)
    }
    assert len(kinds) >= 13
    for figure in kinds.values():
        layout = figure.plotly().layout  # which validates
        assert layout.xaxis.title.text or layout.xaxis.ticktext or layout.scene.xaxis.title.text


def test_a_strategy_keeps_its_look_under_any_filter(results):
    def look(source):
        return next(trace["line"] for trace in figures.convergence(source).data if trace.get("name") == "ehvi")

    assert look(analysis.select(results, problem="three")) == look(
        analysis.select(results, problem="five", strategy="ehvi")
    )
    looks = [nth_style(place) for place in range(40)]
    assert len({(each.dash, each.symbol) for each in looks}) == len({(each.color, each.symbol) for each in looks}) == 40
    assert len({each.dash for each in looks[:6]}) == 6


def test_twenty_strategies_have_twenty_symbols_also_in_three_dimensions():
    results = generate([problem("two"), problem("three", 3)], [f"s{n}" for n in range(20)], seeds=1)
    for label in results.problems:
        traces = figures.front(analysis.select(results, problem=label)).plotly().data[1:]
        assert len({trace.text or trace.marker.symbol for trace in traces}) == 20


def test_a_problem_with_nothing_to_show_is_named_with_the_reason(tmp_path):
    def edit(cell, *run):
        if cell.problem.label == "doomed":
            stop(*run, "failed", "Boom")

    declined = [{"problem": "refused", "strategy": label, "batch_size": 1, "reason": "no"} for label in "ab"]
    results = generate(["p", "doomed", "refused", problem("single", 1)], ["a", "b"], (1,), 2, edit, declined=declined)
    first = {page["view"]: notes(page) for page in reversed(pages(write_report(results, tmp_path)))}
    for view in ("overview", "convergence", "finals", "fronts", "runtime", "statistics"):
        assert "doomed: no run has finished (4 failed)" in first[view]
        assert "refused: every selected strategy declined" in first[view]
    assert "single" in first["convergence"] and "No finished run of single has this metric" in first["finals"]


@pytest.mark.parametrize(("known", "words"), [(True, "noise-free"), (None, "may not be exact"), (False, "are noisy")])
def test_values_are_called_noise_free_only_where_that_is_known(known, words, tmp_path):
    results = generate([problem("p", noise=0.5, noise_free=known)], ["a", "b"], seeds=2)
    report = pages(write_report(results, tmp_path))
    assert ("noise-free" in json.dumps(report).lower()) == bool(known) and words in notes(report[0])
    assert "Noise ÷ spread" in (tmp_path / "tables/noise.md").read_text("utf-8")


def test_infeasible_points_are_marked_and_feasibility_is_tabled(tmp_path):
    space = Space(variables={"x": (0, 1)}, objectives={"a": "min", "b": "min"}, constraints=["stress <= 0"])
    results = generate([problem("p", space=space, budget=40)], ["s"], seeds=1)
    _, pale, front = figures.front(results).data
    infeasible = {tuple(row) for row in results.evaluations.query("not feasible")["f"]}
    assert set(zip(pale["x"], pale["y"])) <= infeasible and infeasible.isdisjoint(zip(front["x"], front["y"]))
    assert len(pale["x"]) and pale["opacity"] < 0.5 and "infeasible" in pale["hovertemplate"]
    write_report(results, tmp_path)
    share, first = results.runs.loc[0, ["feasible_share", "first_feasible"]]
    assert f"| s | {share:.1%} |" in (tmp_path / "tables/feasible-share-q1.md").read_text("utf-8")
    assert f"| s | {first:g} |" in (tmp_path / "tables/first-feasible-point-q1.md").read_text("utf-8")


def test_a_far_infeasible_point_does_not_flatten_a_front():
    def edit(cell, run, rounds, evaluations):
        evaluations["f"][0], evaluations["feasible"][:] = [-1e4, 0.5], np.arange(12) > 0

    layout = figures.front(generate(["p"], ["a"], seeds=1, edit=edit)).layout
    assert -2 < layout["xaxis"]["range"][0] < 0 and "range" not in layout["yaxis"]
    assert "cropped" in layout["annotations"][0]["text"]


def test_each_schedule_has_its_own_tables_and_both_meet_in_the_time_to_a_target(tmp_path):
    write_report(results := STORES["both schedules"](), tmp_path)
    for name, schedule in [("results-q2", "batch"), ("tests-a-q2-async-at-equal-time", "async")]:
        assert set(read_csv(tmp_path / f"tables/{name}.csv")["schedule"]) == {schedule}
    busy = results.runs.query("problem == 'p' and strategy == 'b'").groupby("schedule")["busy_share"].mean()
    last = (tmp_path / "tables/time-to-hardest-target-p.md").read_text("utf-8").splitlines()[-1]
    assert last.startswith("| b | 2 |") and last.endswith(f"| {busy['batch']:.0%} | {busy['async']:.0%} |")


def test_imported_results_without_inputs_or_times_get_a_report(tmp_path):
    space = hedgerow.problem("direct-arylation").space()
    rows = "".join(f"direct-arylation,{seed},{100 + n},0.01\n" for seed in (0, 1) for n in range(8))
    (tmp_path / "theirs.csv").write_text(f"problem,seed,{','.join(space.objectives)}\n{rows}")
    strategies = ["random", {"use": "imported", "file": str(tmp_path / "theirs.csv")}]
    results = run(tmp_path / "store", problems=["direct-arylation"], strategies=strategies, seeds=3, budget=8)
    first = {page["view"]: page for page in reversed(pages(write_report(results, tmp_path / "report")))}
    assert "not started" not in notes(first["overview"]) and "theirs were made elsewhere" in notes(first["runtime"])
    assert set(analysis.designs(results)["strategy"]) == {"random"}
    base = next(iter(space.variables))
    assert analysis.designs(results, best=False).groupby("strategy")[base].count().to_dict() == {
        "random": 24,
        "theirs": 0,
    }
    assert figures.front(analysis.select(results, seed=0)).data[-1]["customdata"][0][3] == "unknown"
    assert "Mann-Whitney tests for theirs" in (tmp_path / "report/tables/results-q2.md").read_text("utf-8")


def test_what_a_study_says_is_shown(tmp_path):
    def edit(cell, run, rounds, evaluations):
        evaluations["metrics"] = [json.dumps({"error": 0.25, "cpu_seconds": 7})] * len(evaluations["x"])

    theirs = {"problem": "brake", "strategy": "DGEMO", "metric": "hypervolume", "value": 6.5}
    brake = problem("brake").model_copy(update={"spec": {"use": "botorch", "ignore_constraints": True}})
    report = write_report(generate([brake], ["a", "b"], seeds=2, edit=edit, published=[theirs]), tmp_path)
    tables = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("tables/*.md")}
    assert "| brake | DGEMO | mean hypervolume | – | 6.500 |" in tables["published-q1"]
    assert (
        "| a | 0.2500 ± 0 |" in tables["mean-error-q1"] and "| a | 7.000 ± 0 |" in tables["mean-cpu-seconds-extra-q1"]
    )
    for text in (notes(pages(report)[0]), tables["results-q1"], tables["median-hypervolume-q1"]):
        assert "The constraints of brake are ignored" in text


def test_a_run_past_the_optimum_stays_on_the_logarithmic_axis(results):
    figure = figures.final_scores(analysis.select(results, problem="single"), "regret")
    box, x_axis = figure.data[0], figure.layout["xaxis"]
    assert (box["customdata"][0], x_axis["type"], x_axis["ticktext"][0]) == (-1e-3, "log", "≤ 0")
    assert 0 < box["x"][0] == x_axis["tickvals"][0] < min(trace["x"][1:].min() for trace in figure.data)


def test_noisy_fronts_are_labelled_and_keep_the_users_signs(results):
    one = analysis.select(results, problem=f"../{HOSTILE}", strategy="s0", seed=0)
    for observed, column, words in [(False, "f", "noise-free front"), (True, "y", "observed front")]:
        figure, values = figures.front(one, observed), np.stack(one.table("evaluations")[column])
        assert figure.title.endswith(words) and figure.layout["yaxis"]["title"]["text"] == "profit, maximised"
        assert (figure.data[-1]["x"].min(), figure.data[-1]["y"].max()) == (values[:, 0].min(), values[:, 1].max())


def test_a_far_outlier_does_not_flatten_a_front():
    def edit(cell, run, rounds, evaluations):
        evaluations["f"][0] = [-0.1, 1e4]

    layout = figures.front(generate(["p"], ["a"], seeds=1, edit=edit)).layout
    assert "range" not in layout["xaxis"] and 3 < layout["yaxis"]["range"][1] < 5
    assert "Cropped" in layout["annotations"][0]["text"]


@pytest.mark.parametrize("values", [[1e9 + 1, 1e9 + 2], [1e300, 1], [np.nan, 0.5, 1], [1e-60, 1], [], [np.nan] * 2])
def test_packing_blurs_no_plot(values, results):
    page = Page("test", analysis.select(results), {})
    page.add(figures.Figure("", "", [{"y": np.array(values)}], {}))
    packed = json.loads(page.json())["blocks"][0]["data"][0]["y"]
    np.testing.assert_array_equal(np.frombuffer(base64.b64decode(packed["bytes"]), f"<f{packed['size']}"), values)
