"""Results and published figures from elsewhere."""

import moocore
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import SMALL, matrix, run, write

import hedgerow
from hedgerow import InputError, analysis
from hedgerow.study.study import Study
from hedgerow_dashboards.report import write_report


@pytest.fixture
def theirs():
    x = np.random.default_rng(0).random((7 * 13, 2))
    f = hedgerow.problem("branin-currin").evaluate(x)
    return pd.DataFrame(
        {"Problem": "branin-currin", "seed": np.tile(range(100, 107), 13), "branin": f[:, 0], "currin": f[:, 1]}
    ), x


def keys(file):
    strategies = ["sobol", {"use": "imported", "file": str(file), "label": "Theirs"}]
    return {
        "problems": [{"use": "branin-currin", "reference": [300, 15], "label": "branin-currin"}, "zdt1"],
        "strategies": strategies,
        "seeds": 8,
    }


@pytest.mark.parametrize("with_inputs", [False, True])
def test_imported_runs_are_scored_like_any_and_tested_unpaired(tmp_path, theirs, with_inputs, caplog):
    table, x = theirs
    (table.assign(x1=x[:, 0], x2=x[:, 1]) if with_inputs else table).to_csv(tmp_path / "theirs.csv", index=False)
    results = run(tmp_path / "store", noise=0.1, **keys(tmp_path / "theirs.csv"))
    assert "7 evaluations of branin-currin lie beyond the budget" in caplog.text
    assert [(each.problem, each.strategy) for each in results.study.declined] == [("zdt1", "Theirs")]
    runs = results.runs.query("strategy == 'Theirs'")
    expected = [moocore.hypervolume(own[["branin", "currin"]][:12], ref=[300, 15]) for _, own in table.groupby("seed")]
    assert runs.hypervolume.tolist() == pytest.approx(expected)
    assert runs.cpu_seconds.isna().all()
    first = results.evaluations[results.evaluations.run_id == runs.run_id.iloc[0]]
    np.testing.assert_array_equal(matrix(first.x), x[::7][:12] if with_inputs else np.full((12, 2), np.nan))
    assert np.array_equal(matrix(first.y), matrix(first.f))
    ours = results.runs.query("strategy == 'sobol' and problem == 'branin-currin'").hypervolume
    [p] = analysis.compare(results, "sobol").p_holm.dropna()
    assert p == pytest.approx(stats.mannwhitneyu(ours, expected).pvalue)
    assert "Theirs" in write_report(results, tmp_path / "report").read_text("utf-8")


def test_only_the_runs_that_changed_in_the_file_get_new_ids(tmp_path, theirs):
    table, ids = theirs[0], []
    for name in ("a.csv", "b.csv"):
        table.to_csv(tmp_path / name, index=False)
        ids.append({cell.run_id for cell in Study(SMALL | keys(tmp_path / name)).manifest({}).cells()})
        table.loc[0, "branin"] += 1
    assert len(ids[0] - ids[1]) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:-14], "seed 100 of branin-currin has 11 evaluations"),
        (lambda table: table.assign(Problem="currin"), "no problem labelled 'currin'"),
        (lambda table: table.drop(columns="currin"), "the column 'currin' is missing"),
        (lambda table: table.assign(x1=0.5), "gives 'x1' but not 'x2'"),
        (lambda table: table.assign(batch_size=5), "batch size 5"),
        (lambda table: pd.concat([table, table.assign(seed=table.seed + 7)]), "14 seeds"),
        (lambda table: table.astype(object).assign(branin="n.d."), "line 2, column 'branin'"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(tmp_path, theirs, change, message):
    change(theirs[0]).to_csv(tmp_path / "theirs.csv", index=False)
    with pytest.raises(InputError, match=message):
        Study(SMALL | keys(tmp_path / "theirs.csv"))


def test_published_figures_may_lie_in_a_table(tmp_path):
    file = write(tmp_path / "paper.csv", "Problem;Strategy;Metric;Value;Spread\nZDT2;Theirs;hypervolume;119,5;\n")
    figure = {"problem": "zdt2", "strategy": "Theirs", "metric": "hypervolume", "value": 119.5}
    from_file, written = (Study(SMALL | {"published": each}).manifest({}).published for each in (str(file), [figure]))
    assert from_file == written
    write(file, "problem,strategy,metric,value\nzdt2,Theirs,hypervolume,\n")
    with pytest.raises(InputError, match=r"paper\.csv: line 2: value: 'value' is missing"):
        Study(SMALL | {"published": str(file)})
