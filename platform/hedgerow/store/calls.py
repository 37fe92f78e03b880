"""The expensive evaluations that a store holds, whichever run made them."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from hedgerow.loop.calls import RESULT
from hedgerow.loop.outages import suspicious_streak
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
        """By key: every result, and the failures of those runs that do not end as if the simulator had broken down."""
        sound = (rows for rows in self.by_run.values() if not suspicious_streak([bool(row["error"]) for row in rows]))
        failures = {row["call"]: row for rows in sound for row in rows if row["error"]}
        return failures | {row["call"]: row for row in self.rows if not row["error"]}

    def keep(self, results: Sequence[Row]) -> None:
        """Store results at once. Their runs may be busy, or may die before they hear of them."""
        self.log.append([pa.Table.from_pylist([without_run(row) for row in results], LOG)])


def without_run(result: Row) -> Row:
    return {name: result.get(name) for name in RESULT} | {"run_id": "", "epoch": 0, "kind": "evaluation", "position": 0}
