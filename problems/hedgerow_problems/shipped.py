"""Best fronts that have no formula. `python -m hedgerow_problems.generate` writes them."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from hedgerow import Array
from hedgerow_problems.formula import MultiObjective


class Shipped(MultiObjective):
    """Its file holds inputs rather than values, so every point of the front is one that `evaluate` attains."""

    stem: ClassVar[str]

    def front_file(self) -> Path:
        return Path(__file__).parent / "fronts" / f"{self.stem}-{len(self.space().objectives)}.npz"

    def best_front(self) -> Array:
        with np.load(self.front_file()) as stored:
            return self.evaluate(self.space().to_native(stored["unit"].astype(float)))

    def best_hypervolume(self) -> float | None:
        """That of the much denser front from which the shipped points were picked."""
        with np.load(self.front_file()) as stored:
            return float(stored["hypervolume"]) if tuple(stored["reference"]) == self.space().reference else None
