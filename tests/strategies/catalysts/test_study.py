from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

import hedgerow
from hedgerow import analysis

BUNDLED = YAML(typ="safe").load(Path(__file__).parents[3] / "studies" / "catalysts.yaml")


def short_run(store, strategies=None, **changes):
    study = BUNDLED | {"budget": 22, "seeds": 1} | changes
    return hedgerow.run(study, store, workers=0, problems="dtlz2", strategies=strategies, progress=False)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return short_run(tmp_path_factory.mktemp("catalysts"))


def test_every_catalyst_is_compared_with_its_own_criterion(results):
    assert results.runs.status.tolist() == ["done"] * 12
    bases = ["ehvi", "augtch", "tmpoi", "saf"]
    assert analysis.inner_strategies(results) == {f"{base}-{kind}": base for base in bases for kind in ["mgda", "w"]}


def test_all_variants_start_from_the_same_surrogate(results):
    first = np.stack(results.rounds.query("round == 1").log_loss)
    assert first.shape == (12, 2) and (first == first[0]).all() and (first < 0).all()


def test_the_log_loss_is_invisible_to_the_strategy(results, tmp_path):
    blind = short_run(tmp_path, "ehvi-mgda", log_loss=0)
    [run_id] = results.runs.run_id[results.runs.strategy == "ehvi-mgda"]
    assert blind.rounds.log_loss.isna().all()
    watched = results.evaluations[results.evaluations.run_id == run_id]
    np.testing.assert_array_equal(np.stack(blind.evaluations.x), np.stack(watched.x))


def test_the_log_loss_is_refused_for_an_expensive_problem(tmp_path):
    class Slow(hedgerow.Problem):
        def space(self):
            return hedgerow.Space.box([0], [1], 2, 2)

    with pytest.raises(hedgerow.InputError, match="cheap"):
        hedgerow.run(BUNDLED | {"problems": [Slow()]}, tmp_path, workers=0, progress=False)
