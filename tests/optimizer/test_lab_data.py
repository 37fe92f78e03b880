"""Data as laboratories keep it."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support import write

from hedgerow import InputError, Optimizer

VARIABLES = {"temp": [20, 80], "minutes": [1, 12]}
OBJECTIVES = {"yield": "maximize", "purity": "maximize"}


def reaction(points):
    temp, minutes = (points.temp - 20) / 60, (points.minutes - 1) / 11
    return points.assign(**{"yield": 90 - 80 * (temp - 0.7) ** 2 - 10 * minutes, "purity": 99 - 20 * temp + minutes})


def lab(**options):
    return Optimizer(VARIABLES, OBJECTIVES, **options)


def test_a_yield_without_its_purity_is_kept_and_used():
    with_it, without = lab(), lab()
    sheet = reaction(with_it.ask(8))
    without.tell(sheet)
    with_it.tell(pd.concat([sheet, pd.DataFrame([{"temp": 21, "minutes": 11.5, "yield": 95}])]))
    assert with_it.observations.iloc[-1].tolist() == pytest.approx([21, 11.5, 95, np.nan], nan_ok=True)
    there = {"temp": 21, "minutes": 11.5}
    assert with_it.predict(there)["yield"].item() > without.predict(there)["yield"].item() + 15
    with_it.tell(there, [95, 80])  # the analysis arrives
    assert with_it.observations.iloc[8:].values.tolist() == [[21, 11.5, 95, 80]]


def test_a_point_told_as_failed_and_then_with_its_value_never_failed():
    direct, retried = lab(), lab()
    sheet = reaction(direct.ask(8))
    retried.ask(8)
    direct.tell(sheet)
    retried.tell(sheet[list(VARIABLES)], [None, *sheet[list(OBJECTIVES)].values[1:]])
    retried.tell(sheet[:1])
    pd.testing.assert_frame_equal(retried.ask(3), direct.ask(3), check_exact=True)


def test_a_growing_sheet_counts_each_row_once(tmp_path):
    optimizer, sheet, file = lab(), pd.DataFrame(), tmp_path / "sheet.csv"
    for day in range(1, 4):
        sheet = pd.concat([reaction(sheet) if len(sheet) else sheet, optimizer.ask(4)], ignore_index=True)
        sheet.reindex(columns=[*VARIABLES, *OBJECTIVES]).to_csv(file, index=False)
        optimizer.tell(pd.read_csv(file) if day % 2 else file)
        assert (len(optimizer.observations), len(optimizer.pending)) == (4 * day - 4, 4)
    sheet = reaction(sheet)
    sheet = pd.concat([sheet, sheet[:1], sheet[:1].assign(purity=1.0)], ignore_index=True)  # true replicates
    for _ in range(2):
        optimizer.tell(sheet)
        optimizer.tell(sheet.round(3))
        pd.testing.assert_frame_equal(optimizer.observations, sheet, rtol=1e-12)
    assert optimizer.pending.empty


def test_an_edited_cell_is_a_correction_but_a_new_table_holds_replicates(caplog):
    optimizer = lab()
    sheet = reaction(optimizer.ask(6))
    optimizer.tell(sheet)
    sheet.loc[2, "yield"] = 5
    optimizer.tell(sheet)
    pd.testing.assert_frame_equal(optimizer.observations, sheet)
    assert "1 rows differ" in caplog.text
    optimizer.tell(sheet.assign(purity=sheet.purity + 0.1))
    assert len(optimizer.observations) == 12


def test_a_sheet_marks_failures_by_a_word_and_may_plan_its_own_rows(tmp_path):
    optimizer = lab()
    for _ in range(2):
        optimizer.tell(write(tmp_path / "s.csv", "Temp, minutes,yield,purity,who\n30,2,Failed,,Ann\n40,3,,\n,,,\n"))
        assert optimizer.observations.astype(object).fillna("-").values.tolist() == [[30, 2, "-", "-", "Ann"]]
        assert optimizer.pending.values.tolist() == [pytest.approx([40, 3])]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("together", [24, 4, 1])
def test_rounded_settings_answer_the_points_that_were_asked(seed, together):
    optimizer = lab(seed=seed, strategy="random", initial=24)
    asked = optimizer.ask(24)
    sheet = reaction(asked.assign(temp=5 * (asked.temp / 5).round(), minutes=asked.minutes.round()))
    for first in range(0, 24, together):
        optimizer.tell(sheet[first : first + together])
    # Told before its neighbours, a 10 may stand for 10.5 as well as for 9.7.
    assert len(optimizer.pending) <= (together < 24)


def test_other_settings_answer_nothing():
    optimizer = lab()
    asked = optimizer.ask(1)
    optimizer.tell(reaction(asked.assign(temp=asked.temp + np.where(asked.temp > 50, -2.01, 2.01))))
    assert len(optimizer.pending) == 1


def test_rows_outside_the_bounds_inform_the_model_and_proposals_stay_inside(caplog):
    rng = np.random.default_rng(0)
    earlier = reaction(pd.DataFrame({"temp": rng.uniform(50, 110, 40), "minutes": rng.uniform(1, 12, 40)}))
    optimizer = lab()
    optimizer.tell(earlier)
    assert f"{(earlier.temp > 80).sum()} rows lie outside" in caplog.text
    pd.testing.assert_frame_equal(optimizer.observations, earlier)
    inside = pd.DataFrame({"temp": [60, 79.9], "minutes": [5, 5]})
    assert np.allclose(optimizer.predict(inside)[list(OBJECTIVES)], reaction(inside)[list(OBJECTIVES)], atol=0.5)
    assert optimizer.ask(6).temp.between(20, 80).all()


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("n.d.", "not a number"), ("#N/A", "spreadsheet's error"), (pd.Timestamp("2026-03-01"), "a date")],
)
def test_a_bad_cell_is_named(cell, cause):
    sheet = reaction(lab().ask(3)).astype(object)
    sheet.loc[1, "minutes"] = cell
    for arguments in ([sheet], [sheet[list(VARIABLES)], sheet[list(OBJECTIVES)]]):
        with pytest.raises(InputError, match=f"row 1, column 'minutes': .*{cause}"):
            lab().tell(*arguments)


def test_the_front_lists_every_setting_with_the_best_values():
    optimizer = lab()
    optimizer.tell([[30, 2], [40, 3], [50, 4]], [[9, 9], [8, 8], [9, 9]])
    assert optimizer.front().temp.tolist() == [30, 50]


def test_the_denoised_front_is_truly_better():
    misses = []
    for rng in map(np.random.default_rng, range(30)):
        optimizer, x = Optimizer({"a": [0, 1]}, {"f": "maximize"}), rng.random(60)
        optimizer.tell(x, -4 * (x - 0.5) ** 2 - rng.normal(0, 0.2, 60))
        misses.append([abs(optimizer.front(denoised).a.item() - 0.5) for denoised in (True, False)])
    denoised, observed = np.mean(misses, axis=0)
    assert denoised < 0.9 * observed


def test_importance_matches_the_variances_of_an_additive_function():
    optimizer = Optimizer(dict.fromkeys("abc", (0, 1)), {"f": "minimize"}, initial=30)
    optimizer.tell(x := optimizer.ask(30), 2 * x.a + x.b)
    assert optimizer.importance().f.tolist() == pytest.approx([0.8, 0.2, 0], abs=0.05)


def test_a_mixed_constrained_optimizer_keeps_types_outcomes_and_extras(tmp_path):
    variables = {"base": {"choices": ["None", "KOH"]}, "steps": {"low": 1, "high": 9, "step": 1}, "temp": [20, 80]}
    optimizer = Optimizer(variables, {"yield": "maximize"}, constraints=["cost <= 5", "temp + 5 * steps <= 90"])
    for _ in range(4):
        points = optimizer.ask(4)
        assert (points.temp + 5 * points.steps <= 90 + 1e-9).all()
        optimizer.tell(
            points, [{"yield": p.temp * p.steps, "cost": p.steps, "note": "ok"} for p in points.itertuples()]
        )
    assert list(optimizer.observations) == [*variables, "yield", "cost", "note"]
    assert optimizer.front()["yield"].item() == optimizer.observations.query("cost <= 5")["yield"].max()
    optimizer.save(tmp_path / "saved.json")
    loaded = Optimizer.load(tmp_path / "saved.json")
    pd.testing.assert_frame_equal(loaded.observations, optimizer.observations)
    pd.testing.assert_frame_equal(loaded.ask(2), optimizer.ask(2), check_exact=True)


def test_candidates_are_each_proposed_once(tmp_path):
    table = pd.DataFrame({"temp": [20, 35, 35, 50, 61.5, 70, 75, 80, 80], "minutes": [1, 2, 9, 4, 12, 3, 7, 1, 6]})
    optimizer = lab(candidates=table, initial=4)
    for expected in (4, 4, 1):
        optimizer.save(tmp_path / "saved.json")
        optimizer = Optimizer.load(tmp_path / "saved.json")
        optimizer.tell(reaction(points := optimizer.ask(4)))
        assert len(points) == expected
    assert sorted(optimizer.observations[list(VARIABLES)].values.tolist()) == sorted(table.values.tolist())
    with pytest.raises(InputError, match="every point of the space"):
        optimizer.ask()


def test_what_a_whole_sheet_no_longer_has_is_counted_and_kept(caplog):
    optimizer = lab()
    optimizer.tell(sheet := reaction(optimizer.ask(6)))
    edited = sheet.drop(index=0)
    edited.loc[1, list(OBJECTIVES)] = np.nan
    optimizer.tell(edited)
    assert "2 rows that were told before are not in this sheet" in caplog.text
    assert (len(optimizer.observations), len(optimizer.pending)) == (6, 0)


def test_equal_replicates_all_count():
    optimizer = Optimizer({"lid": {"choices": ["on", "off"]}}, {"leaks": "minimize"}, "random", noisy=True)
    for _ in range(6):
        optimizer.tell((points := optimizer.ask()).assign(leaks=0))
    for _ in range(2):
        optimizer.tell(points, pd.Series([0]))
    assert (len(optimizer.observations), len(optimizer.pending)) == (8, 0)


def test_another_level_answers_no_pending_point():
    optimizer = Optimizer({"n": {"low": 1, "high": 10, "step": 1}}, {"f": "minimize"})
    optimizer.tell(pd.DataFrame({"n": [6], "f": [np.nan]}))
    optimizer.tell([5], [1.0])
    assert optimizer.pending.n.tolist() == [6]


@pytest.mark.parametrize(
    "results",
    [
        [{"f": 1, "F": 9}, {"f": None, "F": 9}, {"F": 9, "f": 0}],
        {"f": [1, None, 0], "note": "x"},
        [True, None, False],
        [Fraction(1), None, Fraction(0)],
    ],
)
def test_unusual_results_are_read_as_meant(results):
    optimizer = Optimizer({"a": [0, 1]}, {"f": "minimize"})
    optimizer.tell(optimizer.ask(3), results)
    np.testing.assert_array_equal(optimizer.observations.f, [1, np.nan, 0])


def test_a_row_that_breaks_a_known_constraint_is_not_on_the_front():
    optimizer = Optimizer({"a": [0, 1], "b": [0, 1]}, {"f": "maximize"}, constraints=["a + b <= 1"])
    optimizer.tell([[0.9, 0.9], [0.33334, 0.66667], [0.1, 0.1]], [3, 2, 1])
    assert optimizer.front().f.tolist() == [2]
