"""The expensive evaluations that a store holds, whichever run made them."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from hedgerow.loop.evaluating.calls import RESULT
from hedgerow.loop.evaluating.outages import suspicious_streak
from hedgerow.loop.rows import Row, latest, of_kind
from hedgerow.store.log import Log
from hedgerow.store.replay import KEY
from hedgerow.store.schema import LOG


class StoredCalls:
    def __init__(self, log: Log) -> None:
        self.log = log
        tables = log.scan([*KEY, *RESULT])
        self.rows = [row for table in tables for row in table.filter(table["call"].is_valid()).to_pylist()]
        runs = latest(row for row in self.rows if row["run_id"])
        self.by_run: Mapping[str, list[Row]] = {run_id: of_kind(each, "evaluation") for run_id, each in runs.items()}

    def held(self) -> dict[str, Row]:
        """By key, the results and the failures. A run that ends as if the simulator broke down has its own retried."""
        unclaimed = {row["call"]: row for row in self.rows if not row["run_id"]}
        held = {key: row for key, row in unclaimed.items() if not row["error"]}
        for rows in self.by_run.values():
            broke_down = suspicious_streak([bool(row["error"]) for row in rows])
            for row in (row for row in rows if row["error"]):
                if broke_down:
                    held.pop(row["call"], None)
                else:
                    held.setdefault(row["call"], row)
        held |= {row["call"]: row for row in self.rows if row["run_id"] and not row["error"]}
        # A run's own row may hold a simulated duration.
        real = {key: row["duration"] for key, row in unclaimed.items()}
        return {key: row | {"duration": real.get(key) or row["cpu_seconds"] or 0.0} for key, row in held.items()}

    def keep(self, results: Sequence[Row]) -> None:
        """Store results at once. Their runs may be busy, or may die before they hear of them."""
        self.log.append([pa.Table.from_pylist([without_run(row) for row in results], LOG)])


def without_run(result: Row) -> Row:
    return {name: result.get(name) for name in RESULT} | {"run_id": "", "epoch": 0, "kind": "evaluation", "position": 0}
