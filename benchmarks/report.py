"""What a report and a dashboard page cost on a large study: python benchmarks/report.py [--seeds 200]

The study is generated: 9 problems × 18 strategies × 2 batch sizes × 20 seeds = 6,480 runs of 105 evaluations.
The targets are a report in 30 s and 25 MB that is usable in 3 s, and a filter in 1 s.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from hedgerow import analysis

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from analysis.generated import generate, problem, strategy


def study(seeds):
    problems = [problem(f"p{p}", 2 + (p >= 5), 6, initial=30, budget=105, noise=0.01) for p in range(9)]
    strategies = [*(f"s{s}" for s in range(16)), *(strategy(f"hedge{s}", {"use": "mo-hedge"}) for s in range(2))]
    return generate(problems, strategies, (1, 3), seeds)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def build(results, folder):
    from hedgerow_dashboards.report import write_report

    return write_report(results, folder)


def opening(report):
    """Seconds until the first figure of each heavy view is drawn, in a new tab: wall time, and the tab's CPU time."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for view in ("overview", "convergence"):
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            start = time.perf_counter()
            page.goto(f"{report.as_uri()}#view={view}")
            page.mouse.wheel(0, 400)
            page.wait_for_selector(".plot[data-drawn]")
            metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
            yield view, time.perf_counter() - start, metrics["ProcessTime"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--out", type=Path, help="keep the report in this folder")
    arguments = parser.parse_args()
    results = study(arguments.seeds)
    print(f"{len(results.arrow['runs']):,} runs")
    with tempfile.TemporaryDirectory() as scratch:
        report, seconds = timed(lambda: build(results, arguments.out or Path(scratch)))
        print(f"{'report, imports included':34}{seconds:6.2f} CPU s{report.stat().st_size / 1e6:7.1f} MB")
        for view, wall, cpu in opening(report.resolve()) if shutil.which("chromium") else ():
            print(f"{f'browser opens {view}':34}{cpu:6.2f} CPU s{wall:7.2f} s wall")

    from hedgerow_dashboards.app import answer
    from hedgerow_dashboards.views import LIVE

    whole = analysis.select(results)
    most = "&".join(f"only.strategy={label}" for label in whole.strategies[1:])
    for view in LIVE:
        _, seconds = timed(lambda view=view: answer(whole, f"#view={view.key}&{most}"))
        print(f"{f'dashboard filters {view.key}':34}{seconds:6.2f} CPU s")


if __name__ == "__main__":
    main()
