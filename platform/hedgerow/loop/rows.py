"""The events of a run, as the store's log holds them. `store/schema.py` lists their columns."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

Row = dict[str, Any]
Events = dict[tuple[str, int], Row]  # one run's, by kind and position


def latest(rows: Iterable[Row]) -> dict[str, Events]:
    """Each run's events in its highest epoch. A run moves to a new epoch when it sets stored events aside."""
    epochs: dict[str, int] = {}
    runs: dict[str, Events] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: -row["epoch"]):
        if epochs.setdefault(row["run_id"], row["epoch"]) == row["epoch"]:
            runs[row["run_id"]][row["kind"], row["position"]] = row
    return runs


def last_attempt(events: Events) -> tuple[int, int]:
    """The epoch of a run's events, and the number of its last attempt; −1 before the first."""
    epoch = max((row["epoch"] for row in events.values()), default=0)
    return epoch, max((position for kind, position in events if kind in ("start", "failure")), default=-1)


def of_kind(events: Events, kind: str) -> list[Row]:
    """In the order of their positions."""
    return [events[key] for key in sorted(events) if key[0] == kind]
