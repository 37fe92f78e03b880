"""Clicks through the report and the dashboard in Chromium, with no console error and no outside request."""

import socket
from contextlib import contextmanager
from threading import Thread

import pytest
from analysis.generated import HOSTILE
from playwright.sync_api import expect, sync_playwright

import hedgerow
from hedgerow_dashboards.app import HOST, Follower, answer, create_app, listen

QUIET = ["--disable-background-networking", "--disable-quic", "--disable-component-update", "--disable-sync"]
PATIENCE = 90_000  # milliseconds, for a busy machine
PLUGIN = """
from hedgerow import Strategy

class Brittle(Strategy):
    '''Fails in its second round.'''

    def propose(self, context):
        if len(context.x) > 4:
            raise RuntimeError("<i>snapped</i>")
        return context.rng.random((context.q, context.x.shape[1]))
"""


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=[*QUIET, "--enable-unsafe-swiftshader"]
        )


@contextmanager
def visit(browser, url):
    page, trouble = browser.new_page(viewport={"width": 1300, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith((url, "data:", "blob:")) or trouble.append(request.url))
    page.goto(url)
    settle(page)
    yield page
    page.close()
    assert not trouble


def settle(page):
    """Waits for the page that the URL names, and for its first figure."""
    page.wait_for_function("document.getElementById('page')?.dataset.address === location.hash")
    if page.locator(".plot").count():
        page.evaluate("document.querySelector('.plot').scrollIntoView({block: 'nearest'})")
        page.wait_for_function("(plot = document.querySelector('.plot')).dataset.drawn && !plot.stale")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    settle(page)


def first_plot(page, expression):
    return page.evaluate(f"document.querySelector('.plot').{expression}")


def test_the_report(browser, report):
    with visit(browser, report.as_uri()) as page:
        assert page.title() == f"{HOSTILE} · Hedgerow" and page.inner_text("h1") == HOSTILE
        tabs = page.locator("nav a").all_inner_texts()
        assert len(tabs) == 8
        for tab in tabs:
            click(page, tab, "link")
            assert not page.locator("#masthead b, #page b").count()
            assert not page.locator(
                ".modebar-btn[data-title*='loud'], .modebar-btn[data-title*='hare'], a[href^=http]"
            ).count()

        click(page, "Final scores", "link")
        assert HOSTILE in page.locator(".plot .ytick").all_text_contents()
        with page.expect_download() as download:
            page.get_by_role("button", name="LaTeX").first.click()
        assert download.value.path().read_bytes() == (report.parent / "tables/median-hypervolume-q2.tex").read_bytes()

        click(page, "Convergence", "link")
        page.get_by_label("Metric").select_option("Regret")
        click(page, "CPU seconds")
        assert page.locator("figure h3").all_inner_texts() == ["single"]
        page.get_by_role("button", name=HOSTILE).click(modifiers=["Shift"])
        assert first_plot(page, "data.filter(t => t.visible).map(t => t.legendgroup)") == [HOSTILE] * 2
        page.go_back()
        settle(page)
        expect(page.locator(".plot .xtitle")).to_have_text("Evaluations")

        click(page, "Fronts", "link")
        expect(page.locator(".plot .xtitle").first).to_have_text(f"{HOSTILE}, minimised")
        page.evaluate("Plotly.Fx.hover(document.querySelector('.plot'), [{curveNumber: 3, pointNumber: 0}])")
        expect(page.locator(".hovertext").first).to_contain_text("<i>%{x}$a$ = 0.")
        expect(page.locator(".hovertext .name").first).to_have_text(HOSTILE)
        rounds = "data.slice(1).flatMap(t => t.customdata.map(row => row[0]))"
        assert max(first_plot(page, rounds)) > 0
        page.get_by_role("slider").fill("0")
        assert set(first_plot(page, rounds)) == {0}
        for problem, kind in [("three", "scatter3d"), ("five", "scatter")]:
            click(page, problem)
            assert first_plot(page, "data[1].type") == kind
        click(page, "All seeds")

        page.set_viewport_size({"width": 380, "height": 700})
        for tab in ("Overview", "Statistics"):
            click(page, tab, "link")
            assert page.evaluate("document.documentElement.scrollWidth") <= 380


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


def test_the_dashboard(browser, study):
    server = listen(study(seeds=2), port=0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        with visit(browser, f"http://{HOST}:{server.port}/") as page:
            done = page.locator(".tiles dd").first
            expect(done).to_have_text("16")
            study(seeds=3)
            expect(done).to_have_text("24")

            for key, option, count in [
                ("strategy", HOSTILE, 12),
                ("problem", "zdt1", 6),
                ("batch_size", "2", 3),
                ("seed", "2", 1),
            ]:
                page.click(f"#{key}")
                page.get_by_role("option", name=option, exact=True).click()
                page.keyboard.press("Escape")
                expect(done).to_have_text(str(count))
            page.go_back()
            expect(done).to_have_text("3")
            expect(page.locator("#seed")).to_have_text("All")
            click(page, "Convergence", "link")
            page.reload()
            settle(page)
            assert page.locator("#legend button").all_inner_texts() == [HOSTILE]
            expect(page.locator("#strategy")).to_contain_text(HOSTILE)

            page.evaluate("location.hash = 'view=unknown&only.problem=zdt1&only.seed=99'")
            expect(done).to_have_text("12")
            for tab in page.locator("nav a").all_inner_texts():
                click(page, tab, "link")
            page.locator("td a").first.click()
            expect(page.locator("details[open] pre")).to_contain_text("RuntimeError: <i>snapped</i>")
            settle(page)
    finally:
        server.shutdown()


def test_the_dashboard_outlives_its_store(study, tmp_path):
    follower = Follower(study(seeds=1))
    before = follower.refresh()
    (tmp_path / "store").rename(tmp_path / "moved")
    follower.due = 0
    assert follower.refresh() != before
    assert "these results may be old" in answer(follower.latest, "", follower.trouble)


def test_the_dashboard_refuses_what_it_cannot_serve(study, tmp_path):
    with pytest.raises(hedgerow.InputError, match="no store"):
        listen(str(tmp_path / "absent"), 0)
    store = study(seeds=1)
    with socket.create_server((HOST, 0)) as taken, pytest.raises(hedgerow.InputError, match="another --port"):
        listen(store, taken.getsockname()[1])
    client = create_app(store).server.test_client()
    assert [client.get("/", headers={"Host": host}).status_code for host in ("localhost:8050", "other.test")] == [
        200,
        400,
    ]
