"""A table's rows are its only points, whatever their order, and nothing in it is changed without a word."""

import json
import pickle

import moocore
import numpy as np
import pandas as pd
import pytest

import hedgerow
from hedgerow.plugins.identity import identity

ROWS = ["None,20,0.1,50,3,99", "None,40,0.1,70,5,90", "KOAc,20,0.3,60,2,96", "KOAc,40,0.1,10,9,97", "NA,40,0.3,80,8,95"]
OPTIONS = {"variables": ["base", "temp", "dose"], "objectives": {"yield": "maximize", "cost": "minimize"}}


@pytest.fixture
def table(tmp_path):
    def table(rows=ROWS, name="lab.csv", form=str, **options):
        (tmp_path / name).write_text(form("\n".join(["base,temp,dose,yield,cost,purity", *rows])))
        return hedgerow.problem("table", file=tmp_path / name, **OPTIONS | options)

    return table


def everything(problem):
    space = problem.space()
    x = space.to_native(space.domain.sample_new(10**4, [], np.random.default_rng(0)))
    return space.frame(x).assign(**dict(zip(space.objectives, problem.evaluate(x).T)))


def test_the_points_are_the_rows(table):
    problem = table()
    assert sorted(everything(problem).to_numpy().tolist()) == sorted(
        [base, *map(float, numbers[:-1])] for base, *numbers in (row.split(",") for row in ROWS)
    )
    assert problem.best_front().tolist() == [[60, 2], [70, 5], [80, 8]]
    assert problem.space().reference == (3, 9.7)
    assert table(reference={"cost": 6}).space().reference == (3, 6)
    assert problem.name == "table(lab.csv)"
    with pytest.raises(hedgerow.InputError, match="has no row"):
        problem.evaluate([[0, 20, 0.1]])


def test_constraints_on_outcomes_objectives_and_variables(table):
    problem = table(constraints="Purity >= 95")
    assert problem.measure([[2, 40, 0.1]])[1] == {"Purity": [90]}
    assert problem.best_front().tolist() == [[60, 2], [80, 8]]
    assert table(constraints=["cost <= 5"]).best_front().tolist() == [[60, 2], [70, 5]]
    problem = table(constraints=["dose <= 0.2"])
    assert (problem.space().domain.size, problem.best_front().tolist()) == (3, [[50, 3], [70, 5]])
    with pytest.raises(hedgerow.InputError, match="no row"):
        table(constraints=["purity >= 100"]).best_front()


def test_its_identity_is_its_content(table):
    first = identity(table())
    saved = table(ROWS[::-1], "other.csv", lambda text: "Screen\n" + text.replace(",", ";").replace(".", ","))
    assert identity(saved) == first
    assert identity(table([*ROWS[:-1], "NA,40,0.3,81,8,95"])) != first
    assert identity(table([row.replace("NA", "NB") for row in ROWS])) != first


def test_it_needs_its_file_only_once(table, tmp_path):
    problem = table()
    assert hedgerow.Problem.model_validate(json.loads(json.dumps(problem.spec()))) == problem
    table(ROWS[1:])
    with pytest.raises(hedgerow.InputError, match="holds other rows"):
        hedgerow.Problem.built(problem.spec())
    (tmp_path / "lab.csv").unlink()
    assert len(everything(hedgerow.Problem.built(pickle.loads(pickle.dumps(problem))))) == 5


def test_repeats_and_blanks_are_counted(table, caplog):
    problem = table([*ROWS, "None,20,0.1,54,3,99", "None,20,0.1,,3,99", "NA,20,0.1,,,"], repeats="mean", blanks="fail")
    np.testing.assert_array_equal(problem.evaluate([[2, 20, 0.1], [1, 20, 0.1]]), [[52, 3], [np.nan, np.nan]])
    assert "line 8 has a blank or infinite result (2 such rows in all)" in caplog.text
    assert "line 7 repeats the settings of an earlier row (2 such rows in all)" in caplog.text
    assert len(problem.best_front()) == 3
    assert identity(table([*ROWS, "CsF,20,0.1,,,"], blanks="skip")) == identity(table(blanks="skip"))


def test_numbers_and_like_names_as_choices(table):
    variables = table([*ROWS, "KOAC,20,0.1,1,1,1"], choices=["base", "temp"]).space().variables
    assert variables["base"].choices == ("KOAC", "KOAc", "NA", "None")
    assert variables["temp"].choices == ("20", "40")


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        (["None,20,0.1,54,3,99"], {}, "line 7 repeats .* `repeats: mean`"),
        (["None,30,0.1,54,,99"], {}, "line 7 has a blank .* `blanks: skip`"),
        (["None,30,0.1,54,3,"], {"constraints": ["purity >= 1"]}, "line 7 has a blank"),
        (["None,,0.1,54,3,99"], {}, "line 7 has no setting of 'temp'"),
        (["None,rt,0.1,54,3,99"], {}, "line 7, column 'temp': 'rt' is not a number"),
        (["KOAC,20,0.1,54,3,99"], {}, "line 7: 'base' holds both 'KOAC' and 'KOAc'"),
        ([], {"variables": ["base", "cost"]}, "'cost' is named twice"),
        ([], {"choices": ["cost"]}, "not among the variables"),
        ([], {"constraints": ["purty >= 1"]}, "the column 'purty' is missing"),
        ([], {"constraints": ["temp >= 50"]}, "constraints"),
    ],
)
def test_refusals(table, more, options, message):
    with pytest.raises(hedgerow.InputError, match=message):
        table([*ROWS, *more], **options)


def test_a_large_table_of_measured_settings(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((20_000, 4)), columns=["a", "b", "c", "y"])
    frame.to_parquet(tmp_path / "big.parquet")
    problem = hedgerow.problem("table", file=tmp_path / "big.parquet", variables=list("abc"), objectives={"y": "max"})
    found = everything(problem)
    assert len(found.merge(frame)) == len(found) == 10**4
    assert problem.best_front().tolist() == [[frame.y.max()]]


@pytest.mark.parametrize(
    ("name", "rows", "front", "scaled"), [("direct-arylation", 1728, 9, 1.20147), ("suzuki", 352, 6, 1.13543)]
)
def test_the_reaction_tables(name, rows, front, scaled):
    problem = hedgerow.problem(name)
    space, found = problem.space(), everything(problem)
    assert (len(found), len(problem.best_front())) == (rows, front)
    volume = moocore.hypervolume(problem.best_front() * space.signs, ref=space.minimized_reference)
    assert volume / np.ptp(found[list(space.objectives)], axis=0).prod() == pytest.approx(scaled, abs=5e-6)
    assert ("None" in space.variables["base"].choices) == (name == "suzuki")


def test_a_study_on_ray_reads_the_table_once_and_scores_feasible_rows(table, tmp_path):
    problem = table(constraints=["purity >= 95"])
    (tmp_path / "lab.csv").unlink()
    study = {"problems": [problem], "strategies": ["random"], "initial": 2, "budget": 5, "seeds": 2}
    runs = hedgerow.run(study, tmp_path / "store", workers=1).runs
    assert runs.hypervolume.tolist() == pytest.approx([57 * 7.7 + 20 * 1.7] * 2)
