"""Clicks through the report in Chromium, with no console error and no outside request."""

from analysis.generated import HOSTILE
from dashboards.browsing import click, first_plot, settle, visit
from playwright.sync_api import expect


def test_the_report(browser, report):
    with visit(browser, report.as_uri()) as page:
        assert page.title() == f"{HOSTILE} · Hedgerow" and page.inner_text("h1") == HOSTILE
        tabs = page.locator("nav a").all_inner_texts()
        assert len(tabs) == 10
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
