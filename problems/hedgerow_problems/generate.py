"""Regenerate the shipped best fronts: `python -m hedgerow_problems.generate [NAME ...]`.

A large archive of non-dominated points evolves until it is dense. Its hypervolume is stored, with an evenly spread
part of its inputs.
"""

import argparse
import math

import moocore
import numpy as np

from hedgerow import Array, numerics
from hedgerow_problems import constrained, cre, sampling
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
    constrained.Bnh(),
    constrained.C2Dtlz2(),
    constrained.ConstrainedBraninCurrin(),
    constrained.ConstrainedWeldedBeam(),
    constrained.Constr(),
    constrained.DiscBrake(),
    constrained.Mw7(),
    constrained.Osy(),
    constrained.Srn(),
    constrained.Tnk(),
    cre.Cre21(),
    cre.Cre22(),
    cre.Cre24(),
    cre.Cre31(),
    cre.Cre32(),
    cre.Cre51(),
]
GENERATIONS = 100
WARM_UP = 1500  # generations of a small archive, which creeps along active constraints cheaply
# By the number of objectives. The cost of an exact hypervolume limits the archive at six.
ARCHIVE_SIZE = {2: 100_000, 3: 50_000, 4: 30_000, 5: 20_000, 6: 10_000}
SHIPPED_SIZE = {2: 1000, 3: 1500, 4: 2000, 5: 2000, 6: 2000}


def _children(unit: Array, count: int, rng: np.random.Generator) -> Array:
    """Steps of every size in some of the variables. Clipping fills the faces, where most optima lie."""
    parents, one, other = unit[rng.integers(len(unit), size=(3, count))]
    direction = np.where(rng.random((count, 1)) < 0.5, one - other, rng.standard_normal(parents.shape))
    moved = rng.random(parents.shape) < rng.uniform(0.2, 1.2, (count, 1))
    return np.clip(parents + moved * direction * 10 ** rng.uniform(-4, 0, (count, 1)), 0, 1)


def _thinned(values: Array, side: int) -> numerics.Indices:
    """Each objective's best row, and the row with the least sum in each cell of a grid with `side` to an axis."""
    scaled = (values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-300)
    order = np.argsort(scaled.sum(axis=1), kind="stable")
    cell = np.ravel_multi_index(tuple((scaled[order] * side).astype(int).T), [side + 1] * values.shape[1])
    keep = np.zeros(len(values), bool)
    keep[order[np.unique(cell, return_index=True)[1]]] = keep[values.argmin(axis=0)] = True
    return np.flatnonzero(keep)


def measured(problem: Shipped, unit: Array) -> tuple[Array, Array]:
    """The n × M values, and each point's total violation."""
    space = problem.space()
    values, outcomes = problem.measure(space.to_native(unit))
    violations = space.violations(values, np.reshape([outcomes[name] for name in space.outcomes], (-1, len(unit))).T)
    return values, np.maximum(violations, 0).sum(axis=1)


def dense_front(problem: Shipped, size: int, generations: int, start: Array | None = None) -> tuple[Array, Array]:
    """Up to `size` feasible, non-dominated unit inputs and their values. The inputs are exact in float32."""
    space, rng = problem.space(), np.random.default_rng(0)
    new = rng.uniform(-0.5, 1.5, (size, len(space.variables))).clip(0, 1) if start is None else start
    unit, values, violation = new[:0], np.empty((0, len(space.objectives))), np.empty(0)
    side = 4 * size if values.shape[1] == 2 else 8 * math.isqrt(size)
    for _ in range(generations):
        new = new.astype(np.float32).astype(float)
        unit, values, violation = map(np.concatenate, zip((unit, values, violation), (new, *measured(problem, new))))
        if len(keep := np.flatnonzero(violation == 0)):
            keep = keep[moocore.is_nondominated(values[keep])]
            while len(thinned := _thinned(values[keep], side)) > size:
                side = side * 19 // 20
            keep = keep[thinned]
        else:
            keep = np.argsort(violation)[: size // 20]
        unit, values, violation = unit[keep], values[keep], violation[keep]
        new = _children(unit, size // 2, rng)
    return unit[violation == 0], values[violation == 0]


def write_front(problem: Shipped) -> None:
    reference = np.array(problem.space().reference)
    start = dense_front(problem, 2000, WARM_UP)[0] if problem.space().n_constraints else None
    unit, values = dense_front(problem, ARCHIVE_SIZE[len(reference)], GENERATIONS, start)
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
