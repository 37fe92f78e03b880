"""Which values are not dominated. It needs no compiled code, unlike the ranks in `pareto.py`."""

import moocore
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array


def nondominated(values: Array) -> NDArray[np.bool_]:
    """Which of n × M values no other dominates. Of equal rows, the first counts."""
    if values.shape[1] == 1:
        return np.arange(len(values)) == (values.argmin() if len(values) else 0)
    return moocore.is_nondominated(values)
