import json

import numpy as np
import pandas as pd
import pytest
from support import PORTFOLIO, function, matrix, run

from hedgerow import InputError, Optimizer

VARIABLES = {"width": (0.1, 2), "height": (1, 5)}
OBJECTIVES = {"mass": "minimize", "stiffness": "maximize"}


def beam(x):
    width, height = np.asarray(x).T
    return np.stack([width * height, width * height * height], axis=-1)


def started(**options):
    optimizer = Optimizer(VARIABLES, OBJECTIVES, **options)
    optimizer.tell(x := optimizer.ask(6), beam(x))
    return optimizer


def test_it_proposes_what_a_study_does(tmp_path):
    problem = function(beam, variables=VARIABLES) | {"objectives": OBJECTIVES}
    results = run(tmp_path, problems=[problem], strategies=[PORTFOLIO], seeds=[3])
    optimizer = started(strategy=PORTFOLIO, seed=3)
    for _ in range(3):
        optimizer.tell(x := optimizer.ask(2), beam(x))
    assert np.array_equal(optimizer.observations[list(VARIABLES)], matrix(results.evaluations.x))


@pytest.mark.parametrize("make", [started, lambda: Optimizer(VARIABLES, OBJECTIVES)])
def test_pending_points_are_avoided(make):
    optimizer = make()
    points = pd.concat([optimizer.ask(4), optimizer.ask(5)])
    assert len(points.round(6).drop_duplicates()) == len(optimizer.pending) == 9
    optimizer.tell(points[:3].round(2), beam(points[:3]))  # as typed into a laboratory's form
    optimizer.forget(points[3:4])
    assert np.array_equal(optimizer.pending, points[4:])


def test_the_front_keeps_names_and_directions():
    optimizer = Optimizer(VARIABLES, OBJECTIVES)
    assert optimizer.front().empty
    optimizer.tell([[1, 1], [1, 2], [1, 3], [1, 4]], [[2, 3], [1, 1], [2, 1], [None, 9]])
    assert optimizer.front().to_dict("list") == {"width": [1, 1], "height": [2, 1], "mass": [1, 2], "stiffness": [1, 3]}
    assert optimizer.observations.iloc[3, 2:].isna().tolist() == [True, False]


def test_every_form_of_data_means_the_same():
    table = pd.DataFrame({"note": "old", "stiffness": [3, 4], "height": [2, 5], "mass": [1, 2], "width": [1, 2]})
    x, y = table[list(VARIABLES)], table[list(OBJECTIVES)]
    forms = [
        [(table,)],
        [(table, table)],
        [(x, y[::-1])],
        [(x.to_numpy(), y.values.tolist())],
        [(x.to_dict("records"), y.to_dict("list"))],
        [(x.iloc[k], y.iloc[k].to_dict()) for k in (0, 1)],
        [([row for _, row in table.iterrows()],) * 2],
        [(list(table.itertuples()),) * 2],
        [(row, row) for row in table.itertuples()],
        [(table.to_records(),) * 2],
        [(x.values[k], y.values[k]) for k in (0, 1)],
    ]
    for calls in forms:
        optimizer = Optimizer(VARIABLES, OBJECTIVES)
        for call in calls:
            optimizer.tell(*call)
        assert optimizer.observations.drop(columns="note", errors="ignore").values.tolist() == [
            [1, 2, 1, 3],
            [2, 5, 2, 4],
        ]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1, 2], [np.nan, 2]], [[1, 1], [1, 1]], "row 1, column 'width'"),
        ([[1, 2]], [[1, 1], [1, 1]], "1 points but 2 results"),
        ([[1, 2, 3]], [[1, 1]], "a column per variable"),
        ({"width": 1, "hieght": 2}, [1, 1], "'height' is missing"),
        ([[1, 2], [1, 3]], [{"mass": 1, "stiffness": 1}, {"mass": 1, "stifness": 1}], "'stiffness' is missing"),
        ([1, 2], pd.Series({"Stiffness": 9, "Weight": 1}), "'mass' is missing"),
        (pd.DataFrame([[1, 2], [1, 3]]), pd.DataFrame([[1, 1], [2, 2]], index=[1, 3]), "part of their index"),
        ([1, 2], ["1,500", 1], "may be a decimal or thousands"),
    ],
)
def test_bad_data_is_refused_whole(x, y, message):
    optimizer = Optimizer(VARIABLES, OBJECTIVES)
    with pytest.raises(InputError, match=message):
        optimizer.tell(x, y)
    assert optimizer.observations.empty


@pytest.mark.parametrize("blank", [None, np.nan])
@pytest.mark.parametrize("result", [{"stiffness": 9, "mass": 1}, [1, 9], None])
def test_one_blank_stands_for_a_failed_evaluation(blank, result):
    optimizer = Optimizer(VARIABLES, OBJECTIVES)
    optimizer.tell(optimizer.ask(2), [result, blank])
    expected = [[1, 9] if result else [np.nan] * 2, [np.nan] * 2]
    np.testing.assert_array_equal(optimizer.observations[list(OBJECTIVES)], expected)


def test_a_restart_from_earlier_data_goes_on_with_the_design():
    old, new = started(initial=20), Optimizer(VARIABLES, OBJECTIVES, initial=20)
    new.tell(old.observations.round(3))
    pd.testing.assert_frame_equal(new.ask(10), old.ask(10))


def test_what_would_silently_do_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="no pending point"):
        started().forget([1, 2])
    with pytest.raises(InputError, match="could not be loaded again"):
        started(strategy=lambda context: context.x[:1]).save(tmp_path / "beam.json")


def test_bad_settings_are_named():
    with pytest.raises(InputError, match=r"variables\.w: bounds are"):
        Optimizer({"w": (1, 0)}, OBJECTIVES)
    with pytest.raises(InputError, match="did you mean 'sobol'"):
        Optimizer(VARIABLES, OBJECTIVES, "sobl")
    with pytest.raises(InputError, match="declines"):
        Optimizer(VARIABLES, OBJECTIVES, "ei")


def test_a_loaded_optimizer_goes_on_as_the_saved_one(tmp_path):
    optimizer = started(strategy=PORTFOLIO, reference=(10, 0))
    optimizer.tell(optimizer.ask(3)[:1], [np.inf, 0])
    optimizer.save(path := tmp_path / "beam.json")
    json.loads(path.read_text(), parse_constant=pytest.fail)
    loaded = Optimizer.load(path)
    pd.testing.assert_frame_equal(loaded.ask(3), optimizer.ask(3), check_exact=True)
    pd.testing.assert_frame_equal(loaded.observations, optimizer.observations)


def test_it_finds_a_maximum_in_native_units():
    optimizer = Optimizer({"t": (200, 400)}, {"yield": "maximize"})
    for _ in range(14):
        optimizer.tell(x := optimizer.ask(), -((x.t - 330) ** 2))
    assert optimizer.front().t.item() == pytest.approx(330, abs=1)
