"""The live dashboard, on real stores and in Chromium."""

import json
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Thread

import moocore
import numpy as np
import pytest
from analysis.generated import HOSTILE, generate
from dashboards.browsing import click, first_plot, settle, visit
from playwright.sync_api import expect
from support import function, matrix, run, write

import hedgerow
from hedgerow import analysis
from hedgerow_dashboards.app import HOST, Follower, answer, create_app, listen

PLUGIN = """
from hedgerow import Strategy

class Brittle(Strategy):
    '''Fails in its second round.'''

    def propose(self, context):
        if len(context.x) > 4:
            raise RuntimeError("<i>snapped</i>")
        return context.rng.random((context.q, context.x.shape[1]))
"""


@contextmanager
def serving(store, port=0, delay=0):
    server = listen(str(store), port)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    app = server.app

    def slowly(request, respond):
        time.sleep(delay if request["PATH_INFO"] == "/answer" else 0)
        return app(request, respond)

    server.app = slowly
    thread = Thread(target=server.serve_forever, daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{server.port}/", server.port
    finally:
        server.shutdown()
        thread.join()


def blocks(results, address, kind):
    page = json.loads(json.loads(answer(analysis.select(results), address))["page"])
    return [block for block in page["blocks"] if block["kind"] == kind]


def toggle(page, key, option):
    page.click(f"#{key}")
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


@pytest.fixture
def study(tmp_path):
    """Runs a small real study with so many seeds, and returns its store."""
    (tmp_path / "brittle.py").write_text(PLUGIN)
    strategies = [
        "sobol",
        {"use": "random", "label": HOSTILE},
        {"use": f"{tmp_path}/brittle.py:Brittle", "label": "brittle"},
    ]

    def run(seeds):
        grid = {"problems": ["zdt1", "branin"], "strategies": strategies, "batch_sizes": [1, 2], "seeds": seeds}
        hedgerow.run(grid | {"initial": 4, "budget": 8}, store=tmp_path / "store", workers=0, progress=False)
        return str(tmp_path / "store")

    return run


def test_it_waits_for_a_study_follows_it_and_filters(browser, study, tmp_path):
    with serving(tmp_path / "store") as (url, _), visit(browser, url) as page:
        expect(page.locator("h1")).to_have_text("Waiting for the study")
        study(seeds=3)
        done = page.locator(".tiles dd").first
        expect(done).to_have_text("24")
        expect(page.locator("#status")).to_contain_text("Stopped · 24 of 36 runs done · last result at")
        expect(page.locator("#schedule")).to_be_hidden()
        filters = [("strategy", HOSTILE, 12), ("problem", "zdt1", 6), ("batch_size", "2", 3), ("seed", "2", 1)]
        for key, option, count in filters:
            toggle(page, key, option)
            expect(done).to_have_text(str(count))
        page.go_back()
        expect(done).to_have_text("3")
        expect(page.locator("#seed")).to_have_text("All")
        click(page, "Convergence", "link")
        page.reload()
        settle(page)
        assert page.locator("#legend button").all_inner_texts() == [HOSTILE]
        expect(page.locator("#strategy")).to_contain_text(HOSTILE)

        page.evaluate("location.hash = 'view=unknown&only.problem=zdt1'")
        expect(done).to_have_text("12")
        expect(page.locator(".note").first).to_contain_text("View “unknown” is not available")
        for tab in page.locator("nav a").all_inner_texts():
            click(page, tab, "link")
        page.locator("td a").first.click()
        expect(page.locator("details[open] pre")).to_contain_text("RuntimeError: <i>snapped</i>")
        settle(page)


def test_it_owns_up_to_a_stopped_server_and_keeps_up_with_a_slow_one(browser, study):
    store = study(seeds=4)
    first = serving(store)
    url, port = first.__enter__()
    with visit(browser, f"{url}#view=runs&only.seed=1", outage=True) as page:
        seeds = page.locator("tbody td:nth-child(6)")
        expect(seeds).to_have_text(["1"] * 12)
        first.__exit__(None, None, None)
        expect(page.locator("#status")).to_contain_text(re.compile(r"Not connected to the server since \d+:\d+"))
        toggle(page, "seed", "3")
        toggle(page, "seed", "1")
        expect(page.locator("#seed")).to_contain_text("3")
        expect(seeds.first).to_be_hidden()
        with serving(store, port, delay=2.2):  # longer than the time between polls
            expect(seeds).to_have_text(["3"] * 12)
            expect(seeds.first).to_be_visible()
            study(seeds=5)
            expect(page.locator("#status")).to_contain_text("40 of 60 runs done")


def test_an_update_leaves_the_reader_alone(browser, study):
    with serving(study(seeds=1)) as (url, _), visit(browser, url) as page:
        summary = page.locator("summary").first
        summary.focus()
        page.keyboard.press("Enter")
        page.evaluate("""() => {
            const text = document.querySelector("details pre").firstChild, start = text.data.lastIndexOf("snapped");
            getSelection().setBaseAndExtent(text, start, text, start + 7);
        }""")
        summary.focus()
        expect(summary).to_contain_text("brittle, 4 runs")
        study(seeds=2)
        expect(summary).to_contain_text("brittle, 8 runs")
        expect(page.locator("details pre").first).to_be_visible()
        expect(summary).to_be_focused()
        assert page.evaluate("getSelection().toString()") == "snapped"

        click(page, "Runs", "link")
        link = page.locator("td a").last
        name = link.inner_text()
        link.focus()
        study(seeds=3)
        expect(page.locator("td a")).to_have_count(36)
        assert page.evaluate("document.activeElement.textContent") == name


def test_a_link_gives_the_same_view_or_says_why_not(browser, study):
    with serving(study(seeds=1)) as (url, _), visit(browser, f"{url}#view=fronts") as page:
        click(page, HOSTILE)
        page.get_by_role("slider").fill("1")
        traces = "data.map(trace => [trace.visible, trace.x.length])"
        before = first_plot(page, traces)
        assert [visible for visible, _ in before] == [True, True, False]
        page.reload()
        settle(page)
        assert (first_plot(page, traces), page.get_by_role("slider").input_value()) == (before, "1")

        page.evaluate("location.hash = 'only.seed=1'")
        expect(page.locator(".note.warning")).to_contain_text("The study has no seed “1”")
        expect(page.locator("#seed")).to_contain_text("1")
        expect(page.locator(".tiles")).to_have_count(0)
        study(seeds=2)
        expect(page.locator(".tiles dd").first).to_have_text("8")


def test_the_camera_saves_a_figure_with_its_legend(browser, report):
    with visit(browser, f"{report.as_uri()}#view=convergence") as page, page.expect_download() as download:
        page.locator(".modebar-btn[data-title='Download as SVG']").first.click(force=True)
        assert download.value.path().read_text("utf-8").count('class="legendtext"') == 6


SIMULATOR = """
import pathlib, time

def simulate(x):
    calls = pathlib.Path(__file__).with_name("calls")
    with calls.open("a") as file:
        file.write(".")
    if calls.stat().st_size > 7:
        time.sleep(600)
    return [x[0], 1 - x[0] + x[1]]
"""


def test_one_long_run_shows_as_it_goes_and_is_stopped_once_killed(tmp_path):
    write(tmp_path / "sim.py", SIMULATOR)
    grid = {"strategies": "sobol", "seeds": 1, "batch_sizes": 4, "initial": 5, "budget": 30}
    write(tmp_path / "study.yaml", json.dumps(grid | {"problems": [function("sim.py:simulate", reference=[2, 2])]}))
    store = tmp_path / "store"
    assert hedgerow.activity(store) == (False, None)
    command = [sys.executable, "-m", "hedgerow", "run", "study.yaml", "--store", "store", "--workers", "0"]
    started, follower = time.time(), Follower(str(store))
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as writer:
        try:
            while not (follower.latest and follower.latest.runs["evaluations"].sum() == 7):  # within the second round
                assert writer.poll() is None
                time.sleep(0.2)
                follower.refresh()
            running, last = hedgerow.activity(store)
        finally:
            writer.kill()
    assert running
    assert started < last <= time.time()
    assert hedgerow.activity(store) == (False, last)

    results = hedgerow.load(store)
    expected = [moocore.hypervolume(matrix(results.evaluations.f)[:n], [2, 2]) for n in range(1, 8)]
    assert analysis.best_so_far(results)["best"].tolist() == pytest.approx(expected)
    for address in ("view=overview", "view=convergence", f"view=runs&run={results.runs.run_id[0]}"):
        assert [each["title"] for each in blocks(results, address, "Figure")] == ["mine: so far", "mine: front"]
    (table,) = blocks(results, "view=convergence", "Table")
    assert table["rows"][0][3:] == ["7 of 30", {"text": f"{expected[-1]:.4f}", "detail": "Hypervolume"}]


def test_a_member_that_raises_gets_a_warning_and_its_traceback(tmp_path):
    write(tmp_path / "brittle.py", PLUGIN)
    hedge = {"use": "mo-hedge", "members": ["sobol", f"{tmp_path}/brittle.py:Brittle"]}
    results = run(tmp_path / "store", strategies=[hedge])
    for address in ("view=overview", "view=portfolios"):
        assert "raised in 6 rounds" in blocks(results, address, "Note")[0]["text"]
        (listing,) = blocks(results, address, "Listing")
        assert listing["summary"].endswith("6 rounds: RuntimeError: <i>snapped</i>")
        assert "brittle.py" in listing["text"]


def test_failed_evaluations_show_their_cause(tmp_path):
    def simulate(x):
        np.testing.assert_array_less(x[0].round(), 1)
        return x

    results = run(tmp_path, problems=[function(simulate)])
    (listing,) = blocks(results, "view=overview", "Listing")
    failed = results.evaluations.query("failed")
    assert listing["summary"].startswith(f"mine, {len(failed)} evaluations: AssertionError: Arrays are not")
    assert listing["text"].startswith(f"At a = {failed.x.iloc[0][0]}, b =")


def test_the_list_of_runs_downloads_whole():
    (table,) = blocks(generate(["p"], ["a", "b"], seeds=132), "view=runs", "Table")
    assert (len(table["rows"]), len(table["files"]["csv"].splitlines())) == (200, 265)


def test_the_dashboard_outlives_its_store(study, tmp_path):
    follower = Follower(study(seeds=1))
    before = follower.refresh()
    (tmp_path / "store").rename(tmp_path / "moved")
    assert "these results may be old" in follower.reply("", shown=before)["content"]


def test_the_dashboard_refuses_what_it_cannot_serve(study, tmp_path):
    with pytest.raises(hedgerow.InputError, match="a store is a folder"):
        listen("ftp://absent", 0)
    store = study(seeds=1)
    with socket.create_server((HOST, 0)) as taken, pytest.raises(hedgerow.InputError, match="another --port"):
        listen(store, taken.getsockname()[1])
    client = create_app(store).server.test_client()
    assert [client.get("/", headers={"Host": host}).status_code for host in ("localhost:8050", "other.test")] == [
        200,
        400,
    ]


@pytest.mark.parametrize(("objectives", "metric"), [(["minimize"] * 2, "hypervolume"), (["maximize"], "best_value")])
def test_a_lone_run_is_not_measured_against_itself(tmp_path, objectives, metric):
    results = run(tmp_path, problems=[function(lambda x: x[: len(objectives)], objectives, cheap=True)], seeds=1)
    content = json.loads(answer(analysis.select(results), "view=convergence"))
    (options,) = [each["options"] for each in json.loads(content["page"])["controls"] if each["key"] == "metric"]
    assert [key for key, _ in options] == [metric]
    assert "targets" not in dict(content["masthead"]["tabs"])
    (figure,) = blocks(results, "view=convergence", "Figure")
    assert [trace["name"] for trace in figure["data"]] == ["sobol"]
    score = blocks(results, "view=runs", "Table")[0]["rows"][0][7]
    assert float(score["text"]) == pytest.approx(analysis.best_so_far(results)["best"].iloc[-1], rel=1e-4)


def test_schedules_are_filtered_and_never_pooled(tmp_path):
    results = run(tmp_path, problems=["dtlz2"], schedules=["batch", "async"], durations="half-normal")
    assert blocks(results, "only.schedule=async", "Tiles")[0]["tiles"][0][1] == "2"
    for schedule, rounds in [("batch", 4), ("async", 7)]:
        (figure,) = blocks(results, f"view=convergence&schedule={schedule}", "Figure")
        _, line, ceiling = figure["data"]
        assert (line["x"]["shape"], ceiling["name"]) == ([rounds], "Ceiling")
        (figure,) = blocks(results, f"view=convergence&schedule={schedule}&x=clock", "Figure")
        assert figure["layout"]["xaxis"]["title"]["text"] == "Clock (simulated time)"
        for table in blocks(results, f"view=targets&schedule={schedule}", "Table"):
            assert ("asynchronous" in table["caption"]) == (schedule == "async")
