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


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (5, 4)])
def test_offspring_stay_in_the_box_and_differ_from_their_parents(shape):
    rng = np.random.default_rng(0)
    parents = rng.uniform(0.1, 0.9, shape)
    children = offspring(parents, 500, rng)
    assert ((children >= 0) & (children <= 1)).all()
    assert np.abs(children[:, None] - parents).max(axis=2).min() > 0
