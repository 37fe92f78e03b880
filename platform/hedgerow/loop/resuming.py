"""Which stored rows a run continues from."""

from dataclasses import dataclass
from itertools import count

from hedgerow.loop.calls import deserves_more_time
from hedgerow.loop.job import Job
from hedgerow.loop.outages import suspicious_streak
from hedgerow.loop.rows import Events, Row, last_attempt, latest, of_kind


@dataclass
class Past:
    epoch: int
    attempt: int
    events: Events
    copied: bool = False  # whether the events have yet to be written under this run and epoch


def resume(job: Job, rows: list[Row]) -> Past:
    """The longest past among the rows of this run and of runs that differ from it only in their budget."""
    runs = latest(rows)
    own = runs.pop(job.run_id, {})
    epoch, attempt = last_attempt(own)
    kept = _usable(job, own, same_budget=True)
    best = max([kept, *(_usable(job, events, same_budget=False) for events in runs.values())], key=len)
    if best is kept and all(key in kept for key in own if key[0] != "failure"):
        return Past(epoch, attempt + 1, kept)
    return Past(epoch + 1, last_attempt(best)[1] + 1, best, copied=True)


def _usable(job: Job, events: Events, same_budget: bool) -> Events:
    """The valid rounds, less the evaluations that deserve another try.

    A cheap run keeps only what it would have computed itself. An expensive one keeps what it can, under any versions.
    """
    starts = {key: row for key, row in events.items() if key[0] == "start"}
    is_cheap, rounds = job.simulator is None, job.rounds
    if not starts or (is_cheap and {row["versions"] for row in starts.values()} != {job.versions}):
        return {}

    def fits(round: int) -> bool:
        proposal = events.get(("proposal", round))
        if not proposal or len(proposal["points"]) != len(rounds.indices(round)):
            return False
        state_is_lost = round > 0 and not (proposal["state"] or proposal["state_change"])  # restored from the tables
        return not (is_cheap and (state_is_lost or (proposal["read_budget"] and not same_budget)))

    timeout = job.problem.evaluation_timeout()
    results = {row["position"]: row for row in of_kind(events, "evaluation")}
    proposed = next(round for round in count() if not fits(round))
    # A gap that damage or a timeout left in an expensive run is filled, and what follows it is kept.
    evaluated = next(index for index in count() if index not in results) if is_cheap else rounds.budget
    begun = int(rounds.begun(proposed, evaluated))
    end = int(rounds.evaluations_in(begun))
    results = {index: row for index, row in results.items() if index < end and not deserves_more_time(row, timeout)}
    if streak := suspicious_streak([bool(row["error"]) for row in results.values()]):
        worked = list(results)[:-streak]
        begun = int(rounds.of(max(worked, default=0))) + 1
        # Points of one round run at once, so those that failed beside the last success are tried again too.
        retried = rounds.indices(begun - 1).start
        results = {index: row for index, row in results.items() if index < retried or not row["error"]}
    proposals = {("proposal", round): events["proposal", round] for round in range(min(begun, proposed))}
    return starts | proposals | {("evaluation", index): row for index, row in results.items()}
