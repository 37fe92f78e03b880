"""A run's evaluations, as scores see them."""

import numpy as np

from hedgerow.analysis.tables import TableIndex
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.store.results import ProblemInfo


def counting(tables: TableIndex, problem: ProblemInfo, run: int) -> tuple[Indices, Array]:
    """Its n rows of `evaluations`, and their true minimised values (n × M), which are NaN where they do not count."""
    rows, signs = tables.rows("evaluations", run), problem.space.signs
    values = tables.vectors("evaluations", "f", rows, len(signs)) * signs
    return rows, np.where(tables.feasible(rows)[:, None], values, np.nan)
