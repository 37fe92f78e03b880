"""Which stored rows a run can continue from."""

from collections import defaultdict
from dataclasses import dataclass, field

from hedgerow.loop.job import Job, Row

Events = dict[tuple[str, int], Row]  # by kind and position


@dataclass
class Past:
    epoch: int
    attempt: int
    events: Events = field(default_factory=dict)
    copied: bool = False  # whether the events have yet to be written under this run and epoch


def latest(rows: list[Row]) -> dict[str, Events]:
    """Each run's events in its highest epoch."""
    epochs: dict[str, int] = defaultdict(int)
    for row in rows:
        epochs[row["run_id"]] = max(epochs[row["run_id"]], row["epoch"])
    runs: dict[str, Events] = defaultdict(dict)
    for row in rows:
        if row["epoch"] == epochs[row["run_id"]]:
            runs[row["run_id"]][row["kind"], row["position"]] = row
    return runs


def standing(events: Events) -> tuple[int, int]:
    """The epoch of a run's events, and its last attempt; −1 before the first."""
    epoch = max((row["epoch"] for row in events.values()), default=0)
    return epoch, max((position for kind, position in events if kind in ("start", "failure")), default=-1)


def resume(job: Job, rows: list[Row]) -> Past:
    """The longest past among the rows of this run and of runs that differ from it only in their budget."""
    runs = latest(rows)
    own = runs.pop(job.run_id, {})
    epoch, attempt = standing(own)
    kept = _usable(job, own, same_budget=True)
    best = max([kept, *(_usable(job, events, same_budget=False) for events in runs.values())], key=len)
    if best is kept and all(key in kept for key in own if key[0] != "failure"):
        return Past(epoch, attempt + 1, kept)
    return Past(epoch + 1, standing(best)[1] + 1, best, copied=True)


def _usable(job: Job, events: Events, same_budget: bool) -> Events:
    """The unbroken prefix that this job would have computed itself."""
    kept = {key: row for key, row in events.items() if key[0] == "start"}
    if {row["versions"] for row in kept.values()} != {job.versions}:
        return {}
    for round, indices in enumerate(job.protocol.rounds(job.batch_size)):
        proposal = events.get(("proposal", round))
        if not proposal or len(proposal["points"]) != len(indices) or (proposal["read_budget"] and not same_budget):
            break
        results = {key: events[key] for index in indices if (key := ("evaluation", index)) in events}
        if round == 0 and sum(bool(row["error"]) for row in results.values()) == len(indices):
            return {}  # the problem was broken then, and may have been mended
        kept |= {("proposal", round): proposal, **results}
        if len(results) < len(indices):
            break
    return kept
