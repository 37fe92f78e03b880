"""No built-in strategy depends on the units or offsets of the objectives, or on the order of the rows."""

import numpy as np
import pytest
from rig import BUILT_IN, SINGLE, brief, one_round

ROWS = 11
# MOEE is stagnant or not by its last row, which therefore stays last. Optuna's samplers and pymoo's algorithms take
# rows as a history or a population, whose order their random numbers index.
MOVABLE_ROWS = {"moee": ROWS - 1, "optuna": 0, "pymoo": 0}
MOVABLE_ROWS |= {"qmojes": 0, "jes": 0}  # they draw by the rows of the model
VARIANTS = [
    {"use": "moee", "threshold": 1},  # always stagnant, so that TOPSIS decides
    {"use": "usemo", "acquisition": "lcb"},
    {"use": "catalyst", "criterion": "saf", "weights": "predefined"},
]


def proposal(spec, seed, converted=False, shuffled=False):
    """A batch of two for noisy quadratics, with a reference point for odd seeds."""
    strategy, rng = brief(spec["use"]) | spec, np.random.default_rng(seed)
    m = 1 if spec["use"] in SINGLE else 2
    x = rng.random((ROWS, 2))
    y = np.square(x[:, None] - rng.random((m, 2))).sum(axis=2) + rng.normal(0, 0.02, (ROWS, m))
    unit, offset = rng.permutation([1e-5, 1e3])[:m], rng.uniform(-1e3, 1e3, m)
    order, movable = np.arange(ROWS), MOVABLE_ROWS.get(spec["use"], ROWS)
    order[:movable] = rng.permutation(movable) if shuffled else order[:movable]
    reference = y.max(axis=0)
    if converted:
        y, reference = (y + offset) * unit, (reference + offset) * unit
    return one_round(strategy, x[order], y[order], q=2, reference=reference.tolist() if seed % 2 else None).points


@pytest.mark.parametrize("spec", [{"use": name} for name in BUILT_IN] + VARIANTS, ids=str)
def test_units_offsets_and_row_order_change_nothing(spec):
    for seed in range(2):
        plain = proposal(spec, seed)
        assert proposal(spec, seed, converted=True) == pytest.approx(plain, abs=1e-3)
        assert proposal(spec, seed, shuffled=True) == pytest.approx(plain, abs=1e-3)


def test_botorchs_own_model_is_standardised_too():
    spec = {"use": "qlognehvi", "surrogate": "botorch", "restarts": 1, "samples": 16}
    assert proposal(spec, 1, converted=True) == pytest.approx(proposal(spec, 1), abs=1e-3)


@pytest.mark.parametrize("spec", [{"use": "moee", "threshold": 1}, {"use": "mgfi"}], ids=str)
def test_a_papers_raw_form_does_depend_on_them(spec):
    raw = spec | {"units": "raw"}
    assert proposal(raw, 0, converted=True) != pytest.approx(proposal(raw, 0), abs=0.01)
