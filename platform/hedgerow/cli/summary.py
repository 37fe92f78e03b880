"""What `run` and `status` say about a store."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.cli.terminal import counted, say
from hedgerow.errors import cause_of
from hedgerow.store.manifest import Manifest
from hedgerow.store.results import Results

_MOST_CAUSES = 8


def of_runs(table: pa.Table, run_ids: Collection[str]) -> pa.Table:
    return table.filter(pc.is_in(table["run_id"], pa.array(run_ids, pa.string())))


def show_declined(study: Manifest) -> None:
    skipped: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for each in study.declined:
        schedule = "" if each.schedule == "batch" else f" ({each.schedule})"
        skipped[each.strategy, each.reason][f"{each.problem} at q = {each.batch_size}{schedule}"] = None
    for (strategy, reason), places in skipped.items():
        first, *others = places
        say(f"Skipped: {strategy} declines {first}{f' and {len(others)} more' if others else ''}: {reason}")


def show_troubles(results: Results, run_ids: Collection[str]) -> None:
    """Fallbacks, failed evaluations and failed runs, grouped by cause."""
    runs, rounds, evaluations = (of_runs(results.arrow[name], run_ids) for name in ("runs", "rounds", "evaluations"))
    about = {
        row["run_id"]: row for row in runs.select(["run_id", "problem", "strategy", "batch_size", "seed"]).to_pylist()
    }

    for row in runs.group_by("problem").aggregate([("hypervolume", "max")]).to_pylist():
        if row["hypervolume_max"] == 0:
            say(f"\nNo run beat the reference point of {row['problem']}, so every hypervolume there is 0")

    _show_caveats(results, runs)

    reasons = rounds["fallbacks"].combine_chunks()
    owners = rounds["run_id"].take(pc.list_parent_indices(reasons)).to_pylist()
    _causes("fallback", (f"{about[run]['strategy']}: {why}" for run, why in zip(owners, reasons.flatten().to_pylist())))
    members = pc.list_flatten(rounds["members"])
    errors = pc.struct_field(members, "error")
    names = pc.struct_field(members, "member").filter(errors.is_valid()).to_pylist()
    _causes(
        "failed member call",
        (f"{name}: {cause_of(error)}" for name, error in zip(names, errors.drop_null().to_pylist())),
    )
    failed = evaluations.select(["run_id", "error"]).drop_null().to_pydict()
    _causes(
        "failed evaluation", (f"{about[run]['problem']}: {cause_of(error)}" for run, error in zip(*failed.values()))
    )

    groups: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for run, error in zip(*runs.select(["run_id", "error"]).drop_null().to_pydict().values()):
        groups[about[run]["strategy"], cause_of(error).partition(":")[0]].append((run, error))
    for (strategy, _), group in sorted(groups.items(), key=lambda item: -len(item[1]))[:_MOST_CAUSES]:
        run, error = about[group[0][0]], group[0][1]
        example = f"{run['problem']} at q = {run['batch_size']}, seed {run['seed']}"
        say(f"\n{counted(len(group), 'failed run')} of {strategy}, such as {example}:")
        say("\n".join(f"  {line}" for line in error.strip().splitlines()[-12:]))
    if len(groups) > _MOST_CAUSES:
        say(f"\n... and {counted(len(groups) - _MOST_CAUSES, 'other kind')} of failure; see the `error` column of runs")


def _show_caveats(results: Results, runs: pa.Table) -> None:
    """What a reader must know before comparing these runs."""
    for problem in results.study.problems:
        if problem.exhausted:
            evaluations = counted(problem.budget - problem.earlier, "evaluation")
            say(f"\n{problem.label} has no more points, so its runs end after {evaluations}")
    for label, count in Counter(runs.filter(runs["beats_best"])["problem"].to_pylist()).items():
        say(f"\n{counted(count, 'run')} beat the best known value of {label}, so gaps and regrets there are not sound")
    releases: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in runs.group_by(["problem", "strategy", "versions"]).aggregate([]).to_pylist():
        releases[row["problem"], row["strategy"]].add(row["versions"] or "")
    mixed = {strategy for (_, strategy), each in releases.items() if len(each - {""}) > 1 or " + " in max(each)}
    if mixed:
        say(f"\nRuns of {', '.join(sorted(mixed))} were made under several versions; see the `versions` column of runs")


def _causes(noun: str, causes: Iterable[str]) -> None:
    if counts := Counter(causes):
        say(f"\n{counted(counts.total(), noun)}:")
        for cause, count in counts.most_common(_MOST_CAUSES):
            say(f"  {count:>7,}  {cause}")
        if len(counts) > _MOST_CAUSES:
            say(f"  ... and {counted(len(counts) - _MOST_CAUSES, 'other cause')}")
