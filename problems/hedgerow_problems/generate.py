"""Regenerate the shipped best fronts: `python -m hedgerow_problems.generate [NAME ...]`.

A large archive of non-dominated points evolves until it is dense. Its hypervolume is stored, with an evenly spread
part of its inputs.
"""

import argparse
import math

import moocore
import numpy as np

from hedgerow import Array, numerics
from hedgerow_problems import sampling
from hedgerow_problems.engineering import CarSide, MarineDesign, SpeedReducer, VehicleCrash, WaterPlanning
from hedgerow_problems.shipped import Shipped
from hedgerow_problems.synthetic import BraninCurrin

PROBLEMS: list[Shipped] = [
    BraninCurrin(),
    VehicleCrash(),
    SpeedReducer(),
    SpeedReducer(n_objectives=2),
    CarSide(),
    CarSide(n_objectives=3),
    MarineDesign(),
    WaterPlanning(),
]
GENERATIONS = 100
# By the number of objectives. The cost of an exact hypervolume limits the archive at six.
ARCHIVE_SIZE = {2: 100_000, 3: 50_000, 4: 30_000, 6: 10_000}
SHIPPED_SIZE = {2: 1000, 3: 1500, 4: 2000, 6: 2000}


def _children(unit: Array, count: int, rng: np.random.Generator) -> Array:
    """Steps of every size in some of the variables. Clipping fills the faces, where most optima lie."""
    parents, one, other = unit[rng.integers(len(unit), size=(3, count))]
    direction = np.where(rng.random((count, 1)) < 0.5, one - other, rng.standard_normal(parents.shape))
    moved = rng.random(parents.shape) < rng.uniform(0.2, 1.2, (count, 1))
    return np.clip(parents + moved * direction * 10 ** rng.uniform(-4, 0, (count, 1)), 0, 1)


def _thinned(values: Array, side: int) -> numerics.Indices:
    """Each objective's best row, and the row with the least sum in each cell of a grid with `side` to an axis."""
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    order = np.argsort(scaled.sum(axis=1), kind="stable")
    cell = np.ravel_multi_index(tuple((scaled[order] * side).astype(int).T), [side + 1] * values.shape[1])
    keep = np.zeros(len(values), bool)
    keep[order[np.unique(cell, return_index=True)[1]]] = keep[values.argmin(axis=0)] = True
    return np.flatnonzero(keep)


def dense_front(problem: Shipped, size: int, generations: int) -> tuple[Array, Array]:
    """Up to `size` non-dominated unit inputs and their values. The inputs are exact in float32, as they are stored."""
    space, rng = problem.space(), np.random.default_rng(0)
    unit, values = np.empty((0, len(space.variables))), np.empty((0, len(space.objectives)))
    side = 4 * size if values.shape[1] == 2 else 8 * math.isqrt(size)
    for _ in range(generations):
        new = _children(unit, size // 2, rng) if len(unit) else rng.uniform(-0.5, 1.5, (size, unit.shape[1])).clip(0, 1)
        new = new.astype(np.float32).astype(float)
        unit, values = np.vstack([unit, new]), np.vstack([values, problem.evaluate(space.to_native(new))])
        keep = np.flatnonzero(moocore.is_nondominated(values))
        while len(thinned := _thinned(values[keep], side)) > size:
            side = side * 19 // 20
        keep = keep[thinned]
        unit, values = unit[keep], values[keep]
    return unit, values


def write_front(problem: Shipped) -> None:
    reference = np.array(problem.space().reference)
    unit, values = dense_front(problem, ARCHIVE_SIZE[len(reference)], GENERATIONS)
    keep = sampling.spread(values, SHIPPED_SIZE[len(reference)])
    dense, shipped = (moocore.hypervolume(front, ref=reference) for front in (values, values[keep]))
    path = problem.front_file()
    np.savez_compressed(path, unit=unit[keep].astype(np.float32), hypervolume=dense, reference=reference)
    print(f"{path.stem}: hypervolume {dense:.7g} from {len(unit)} points, {shipped:.7g} from the {len(keep)} shipped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the problems; by default all")
    known = sorted({problem.stem for problem in PROBLEMS})
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no front is shipped for {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    for problem in PROBLEMS:
        if problem.stem in names:
            write_front(problem)


if __name__ == "__main__":
    main()
