"""Results from a table as log rows: those that a run starts from, and whole runs that were made elsewhere."""

from collections.abc import Iterator

import numpy as np

from hedgerow.domain.records import Records
from hedgerow.loop.job import Job
from hedgerow.loop.rows import Row


def recorded_results(records: Records) -> list[Row]:
    """They cost nothing, and the study adds no noise to them."""
    columns = zip(records.x.tolist(), records.y.tolist(), records.outcomes.tolist())
    return [
        {"kind": "evaluation", "position": index, "x": x, "f": f, "outcomes": outcomes}
        | {"relative_noise": [0.0] * len(f), "error": "the table has no result" if np.isnan(f).all() else None}
        for index, (x, f, outcomes) in enumerate(columns)
    ]


def imported_run(job: Job, records: Records) -> Iterator[list[Row]]:
    """Its evaluations fall into the study's rounds."""
    points, results = job.problem.space().to_unit(records.x), recorded_results(records)
    for round in range(job.rounds.count):
        indices = job.rounds.indices(round)
        proposal = {"kind": "proposal", "position": round, "points": points[indices].tolist(), "fallbacks": []}
        yield [proposal | {"origins": ["imported"] * len(indices)}, *results[indices.start : indices.stop]]
