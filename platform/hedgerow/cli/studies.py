"""`hedgerow run` and `hedgerow plan`."""

import math
import re
import time
from argparse import Namespace

from hedgerow.cli.stores import write_report
from hedgerow.cli.summary import of_runs, show_declined, show_troubles
from hedgerow.cli.terminal import counted, say, table
from hedgerow.engine.api import Compute, execute, store_for
from hedgerow.engine.scope import Scope
from hedgerow.errors import InputError
from hedgerow.study.form import MAX_RUNS
from hedgerow.study.study import Study


def run_command(options: Namespace) -> int:
    start = time.monotonic()
    compute, scope = Compute(options.workers, options.address, options.parallelism), _scope(options)
    outcome = execute(Study(options.study), options.store, scope, compute, shown=True)
    results = outcome.results
    statuses = of_runs(results.arrow["runs"], outcome.chosen)["status"].to_pylist()
    done, stored = statuses.count("done"), len(outcome.chosen) - len(outcome.computed)
    say(
        f"{results.study.name}: {done:,} of {counted(len(outcome.chosen), 'run')} done, {statuses.count('failed'):,} "
        f"failed; {len(outcome.computed):,} computed in {time.monotonic() - start:.1f} s, {stored:,} already stored"
    )
    if outcome.computed and compute.workers != 0:
        computed = of_runs(results.arrow["runs"], outcome.computed)
        calls, tasks = (sum(computed[name].to_pylist()) for name in ("actor_calls", "tasks"))
        say(f"On Ray: {counted(calls, 'actor call')}, {counted(tasks, 'fanned-out task')}")
    show_declined(results.study)
    if done and not options.shard:
        from hedgerow.analysis import ranking

        ranks = ranking(results)
        say()
        table(list(ranks.columns), ranks.itertuples(index=False))
    show_troubles(results, outcome.chosen)
    say(f"\nStore:  {results.store}")
    if not (options.no_report or options.shard):
        say(f"Report: {write_report(results)}")
    return 0 if done == len(outcome.chosen) else 1


def plan_command(options: Namespace) -> None:
    from hedgerow.engine.pilot import estimate

    study, scope = Study(options.study), _scope(options)
    store = store_for(study, options.store, scope.shard)
    manifest, cells = scope.apply(study, store.manifest())
    estimates = estimate(study, cells, store.finished_seconds(cells), options.pilot)
    stored = sum(each.stored for each in estimates.values())
    hours = sum(each.seconds for each in estimates.values() if not math.isnan(each.seconds)) / 3600
    say(f"{manifest.name}: {counted(len(cells), 'run')}, {stored:,} stored; about {hours:,.2f} core-hours left\n")
    rows = ((label, e.runs, e.stored, e.seconds / 3600, e.memory / 1e6 or math.nan) for label, e in estimates.items())
    table(["strategy", "runs", "stored", "core-hours left", "MB per worker"], rows)
    say("\nThese are rough: they come from stored runs, and otherwise from single rounds timed here.")
    if any(each.lacks_evaluations for each in estimates.values()):
        say("Expensive functions were not called, so add their own time.")
    for label, each in estimates.items():
        if each.error:
            say(f"{label} failed in the pilot: {each.error}")
    show_declined(manifest)


def _scope(options: Namespace) -> Scope:
    seeds: int | list[int] | None = options.seeds and _numbers(options.seeds, "--seeds")
    if options.seeds and (text := " ".join(options.seeds)).isdecimal() and int(text):
        seeds = int(text)
    batch_sizes = options.batch_sizes and _numbers(options.batch_sizes, "--batch-sizes")
    return Scope(seeds, batch_sizes, options.problems, options.strategies, options.shard)


def _numbers(words: list[str], option: str) -> list[int]:
    numbers: list[int] = []
    for word in re.findall(r"[^,\s\[\]]+", " ".join(words)):
        if not (span := re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", word)):
            raise InputError(f"{option} takes whole numbers or ranges such as 5-9, not '{word}'")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)[: MAX_RUNS + 1]
    return numbers
