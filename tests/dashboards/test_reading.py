"""A reader with a real browser finds a design, and can read every plot."""

import numpy as np
import pytest
from analysis.generated import LONG, generate, problem
from dashboards.browsing import click, first_plot, visit
from playwright.sync_api import expect

from hedgerow import Space, analysis
from hedgerow_dashboards.report import write_report
from hedgerow_dashboards.tables import read_csv

VARIABLES = {f"x{j}": [0, 1] for j in range(1, 14)} | {
    "metal": {"choices": ["steel", "<b>tin"]},
    "gap": [1000, 1000.01],
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """As with a user's own function, the best front is the one found, and so lies right under the runs' points."""
    spaces = {
        "beam": Space(variables=VARIABLES, objectives={"mass": "minimize", "cost": "minimize"}),
        "three": Space(variables=VARIABLES, objectives=dict.fromkeys("abc", "minimize")),
        "four": Space(variables=VARIABLES, objectives=dict.fromkeys("abcd", "minimize")),
    }
    problems = [
        problem(label, len(space.objectives), space=space, best_is_found=True) for label, space in spaces.items()
    ]
    results = generate(problems, [LONG, "sobol", "random"], seeds=1)
    for each in results.study.problems:
        each.best_front = np.stack(analysis.fronts(analysis.select(results, problem=each.label))["values"]).tolist()
    return results, write_report(results, tmp_path_factory.mktemp("lab"))


def middle(page, selector):
    point = page.locator(selector).first
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


# Where on the screen the last trace has its first point.
IN_THREE_DIMENSIONS = """plot => {
  const { glplot, dataScale } = plot._fullLayout.scene._scene, { x, y, z } = plot.data.at(-1);
  const times = (vector, matrix) => vector.map((_, i) => vector.reduce((sum, v, j) => sum + matrix[4 * j + i] * v, 0));
  const point = [...[x[0], y[0], z[0]].map((value, axis) => value * dataScale[axis]), 1];
  const { model, view, projection } = glplot.cameraParams;
  const [across, up, , w] = [model, view, projection].reduce(times, point);
  const box = plot.querySelector("#scene").getBoundingClientRect();
  return [box.x + (box.width * (1 + across / w)) / 2, box.y + (box.height * (1 - up / w)) / 2];
}"""


def test_hovering_over_a_front_point_gives_its_inputs_and_values(browser, lab):
    results, report = lab
    with visit(browser, f"{report.as_uri()}#view=fronts") as page:
        for label in results.problems:
            click(page, label)
            if label == "three":
                page.mouse.move(*page.locator(".plot").evaluate(IN_THREE_DIMENSIONS), steps=3)
            else:
                page.mouse.move(*middle(page, ".plot .trace:last-child .point"), steps=3)
            expect(page.locator(".hovertext")).to_contain_text("gap = ")
            lines = page.locator(".hovertext .nums tspan.line").all_text_contents()
            shown = dict(item.split(" = ") for line in lines[:-1] for item in line.split(", "))
            every = analysis.designs(analysis.select(results, problem=label), best=False)
            point = every.loc[(every["x13"] - float(shown["x13"])).abs().idxmin()]
            assert set(shown) == {*VARIABLES, *results.problems[label].space.objectives}
            assert shown.pop("metal") == point["metal"]
            assert {name: float(text) for name, text in shown.items()} == pytest.approx(dict(point[list(shown)]), 1e-4)
            assert float(shown["gap"]) == pytest.approx(point["gap"], abs=1e-6)


def test_designs_are_linked_to_their_points_and_download_whole(browser, lab):
    results, report = lab
    expected = analysis.designs(analysis.select(results, problem="beam"))
    with visit(browser, f"{report.as_uri()}#view=designs") as page:
        number = first_plot(page, "data.at(-1).customdata[0][0]")
        page.mouse.move(*(place := middle(page, ".plot .trace:last-child .point")), steps=3)
        expect(page.locator(".hovertext")).to_contain_text(f"design {number}")
        page.mouse.click(*place)
        expect(page.locator("tr.picked td").first).to_have_text(str(number))
        assert float(page.locator("tr.picked td").nth(15).inner_text()) == expected["gap"][number - 1]
        page.locator("tbody tr").last.locator("td").first.click()
        expect(page.locator(".plot .annotation-text")).to_have_text(str(len(expected)))
        assert first_plot(page, "layout.annotations[0].x") == pytest.approx(expected["mass"].iloc[-1])
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
        assert read_csv(download.value.path()).drop(columns="design").to_dict() == expected.to_dict()


def test_a_zoom_ends_when_the_axis_changes(browser, lab):
    with visit(browser, f"{lab[1].as_uri()}#view=convergence") as page:
        x, y = middle(page, ".plot .nsewdrag")
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 60, y + 40, steps=3)
        page.mouse.up()
        page.wait_for_function("!document.querySelector('.plot').layout.xaxis.autorange")
        click(page, "Rounds")
        low, high = first_plot(page, "layout.xaxis.range")
        assert low <= 0 and high >= 8


@pytest.mark.parametrize("width", [1440, 390])
def test_a_long_label_leaves_room_for_the_plots(browser, lab, width):
    with visit(browser, lab[1].as_uri()) as page:
        page.set_viewport_size({"width": width, "height": 800})
        for tab, name in [("Overview", "ranks"), ("Final scores", "final"), ("Statistics", "critical difference")]:
            click(page, tab, "link")
            plot = page.locator(f".plot[aria-label^='{name}']").first
            plot.scroll_into_view_if_needed()
            page.wait_for_function(
                "plot => plot.dataset.drawn?.startsWith(plot.clientWidth)", arg=plot.element_handle()
            )
            frame, label = plot.bounding_box(), plot.locator(".ytick", has_text="qhax").bounding_box()
            assert plot.locator(".nsewdrag").bounding_box()["width"] > 150
            assert frame["x"] <= label["x"] and frame["x"] + frame["width"] <= width
            assert page.evaluate("document.documentElement.scrollWidth") <= width
