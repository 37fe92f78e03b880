"""Which stored rows a run continues from."""

from dataclasses import dataclass
from itertools import count

from hedgerow.loop.evaluating.calls import deserves_more_time
from hedgerow.loop.evaluating.outages import suspicious_streak
from hedgerow.loop.job import Job
from hedgerow.loop.rounds import Rounds
from hedgerow.loop.rows import Events, Row, last_attempt, latest, of_kind


@dataclass
class Past:
    epoch: int
    attempt: int
    events: Events
    copied: bool = False  # whether the events have yet to be written under this run and epoch
    retries_its_end: bool = False  # it had used its whole budget, and goes back for the failures at the end


def resume(job: Job, rows: list[Row]) -> Past:
    """The longest past among the rows of this run and of runs that differ from it only in their budget."""
    runs = latest(rows)
    own = runs.pop(job.run_id, {})
    epoch, attempt = last_attempt(own)
    kept = _usable(job, own, same_budget=True)
    best = max([kept, *(_usable(job, events, same_budget=False) for events in runs.values())], key=len)
    if best is kept and all(key in kept for key in own if key[0] != "failure"):
        return Past(epoch, attempt + 1, kept)
    was_whole = len(of_kind(own, "evaluation")) == job.protocol.budget
    return Past(epoch + 1, last_attempt(best)[1] + 1, best, copied=True, retries_its_end=was_whole)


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

    results = {row["position"]: row for row in of_kind(events, "evaluation")}
    begun = next(round for round in count() if not fits(round))
    if is_cheap:  # an expensive run fills a gap that damage or a timeout left, and keeps what follows it
        begun = int(rounds.begun(begun, next(index for index in count() if index not in results)))
    end, timeout = int(rounds.evaluations_in(begun)), job.problem.evaluation_timeout()
    results = {index: row for index, row in results.items() if index < end and not deserves_more_time(row, timeout)}
    begun, results = _before_outage(rounds, begun, results)
    proposals = {("proposal", round): events["proposal", round] for round in range(begun)}
    return starts | proposals | {("evaluation", index): row for index, row in results.items()}


def _before_outage(rounds: Rounds, begun: int, results: dict[int, Row]) -> tuple[int, dict[int, Row]]:
    """The rounds and results up to the last success, if the simulator seems to have broken down after it."""
    if not suspicious_streak([bool(row["error"]) for row in results.values()]):
        return begun, results
    last_round = int(rounds.of(max((index for index, row in results.items() if not row["error"]), default=0)))
    # Points of one round run at once, so those that failed beside the last success are tried again too.
    retried = rounds.indices(last_round).start
    return last_round + 1, {index: row for index, row in results.items() if index < retried or not row["error"]}
