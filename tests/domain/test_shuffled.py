"""Shuffling moves choices within the unit cube, and changes nothing that users see."""

import numpy as np
import pytest

from hedgerow import Space

VARIABLES = {"metal": {"choices": list("abcd")}, "fins": {"values": [1, 2, 3]}, "rods": {"values": [1, 2]}}
FREE = Space(variables=VARIABLES, objectives={"y": "min"})
TIED = Space(variables=VARIABLES, objectives={"y": "min"}, constraints=["fins + rods <= 3"])
LISTED = FREE.with_candidates([[0, 1, 1], [1, 2, 2], [3, 3, 1], [3, 1, 2]])


@pytest.mark.parametrize("space", [FREE, TIED, LISTED])
@pytest.mark.parametrize("seed", range(3))
def test_the_legal_rows_stay_the_same(space, seed):
    shuffled, rng = space.shuffled(seed), np.random.default_rng(0)
    points = shuffled.domain.sample_new(100, [], rng)
    rows = shuffled.to_native(points)
    assert sorted(rows.tolist()) == sorted(space.to_native(space.domain.listed).tolist())
    np.testing.assert_array_equal(shuffled.to_unit(rows), points)
    np.testing.assert_array_equal(shuffled.domain.project(points + 0.01), points)
    assert (np.diff(shuffled.domain.levels(0)) > 0).all()
    assert shuffled == space
    assert shuffled.frame(rows).equals(space.frame(rows))


def test_every_order_occurs_and_a_seed_fixes_it():
    def order(seed):
        return tuple(FREE.shuffled(seed).to_unit(np.array([[k, 1, 1] for k in range(4)]))[:, 0])

    assert len(set(map(order, range(200)))) == 24
    assert order(7) == order(7)
