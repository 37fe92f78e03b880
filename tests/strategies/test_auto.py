import numpy as np
import pytest
import support

import hedgerow
from hedgerow_strategies.auto import offspring


def test_it_is_the_optimizers_default_and_finds_the_minimum_of_branin():
    branin = hedgerow.problem("branin")
    optimizer = hedgerow.Optimizer({"a": [-5, 10], "b": [0, 15]}, {"f": "minimize"})
    for _ in range(20):
        x = optimizer.ask(2)
        optimizer.tell(x, branin.evaluate(x.to_numpy()))
    assert optimizer.strategy.name == "auto"
    assert optimizer.front().f.iloc[0] == pytest.approx(5 / (4 * np.pi), abs=1e-3)


@pytest.mark.parametrize("noise", [0, 0.01])
def test_it_leaves_a_smaller_gap_than_qhax(tmp_path, noise):
    keys = {"strategies": ["auto", "qhax-ucb"], "batch_sizes": [4], "initial": 20, "budget": 48, "noise": noise}
    runs = support.run(tmp_path, problems=["dtlz2"], **keys).runs
    gaps = runs.pivot(index="seed", columns="strategy", values="log_hv_gap")
    assert (gaps["auto"] < gaps["qhax-ucb"] - 0.1).all()
    assert runs.query("strategy == 'auto'").fallbacks.sum() == 0


def bowl(x):
    return ((x - [0.3, 0.6]) ** 2).sum(axis=1)


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (lambda x: [np.where(x[:, 0] > 0.75, 1e10, bowl(x))], None),
        (lambda x: [np.where(x[:, 0] > 0.75, 1e3 + 100 * x[:, 0], bowl(x))], None),
        (lambda x: [bowl(x)], [-10]),
        (lambda x: [bowl(x), 0 * bowl(x)], [1, 0]),
    ],
    ids=["a fixed penalty", "a graded penalty", "a reference out of reach", "a constant at its reference"],
)
def test_it_converges_on_awkward_data(function, reference):
    objectives = dict.fromkeys("fg"[: len(reference or "f")], "minimize")
    optimizer = hedgerow.Optimizer({"a": [0, 1], "b": [0, 1]}, objectives, reference=reference)
    for _ in range(10):
        optimizer.tell(x := optimizer.ask(4).to_numpy(), np.transpose(function(x)))
    assert optimizer.observations.f.min() < 1e-4  # Sobol points reach about 1e-2


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (5, 4)])
def test_offspring_stay_in_the_box_and_differ_from_their_parents(shape):
    rng = np.random.default_rng(0)
    parents = rng.uniform(0.1, 0.9, shape)
    children = offspring(parents, 500, rng)
    assert ((children >= 0) & (children <= 1)).all()
    assert np.abs(children[:, None] - parents).max(axis=2).min() > 0
