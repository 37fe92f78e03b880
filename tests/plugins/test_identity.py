"""Edited code never runs under an old run id, and old code never under a new one."""

import importlib
import sys
import time

import pytest
from support import SMALL, function, write

import hedgerow
from hedgerow.study.study import Study

IDEA = "def idea(context):\n    return {} * context.rng.random((context.q, context.n_variables))\n"


def run_id(**keys):
    return next(Study(SMALL | keys).manifest({}).cells()).run_id


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name in ("imported_idea", "shared_helper"):
        sys.modules.pop(name, None)


def edit(path, text):
    time.sleep(0.02)  # file times are coarse
    write(path, text)


def test_a_module_that_was_edited_after_its_import_must_be_reloaded(folder):
    write(folder / "imported_idea.py", IDEA.format(1))
    module = importlib.import_module("imported_idea")
    old, first = module.idea, run_id(strategies=module.idea)
    edit(folder / "imported_idea.py", IDEA.format(0.5))
    with pytest.raises(hedgerow.InputError, match="edited after Python imported it"):
        run_id(strategies=old)
    assert run_id(strategies=importlib.reload(module).idea) not in (first, run_id(strategies=old))


def test_a_helper_elsewhere_on_the_path_counts(folder):
    (folder / "plugins").mkdir()
    plugin = write(folder / "plugins/far.py", "import shared_helper\n" + IDEA.format("shared_helper.SCALE"))
    write(folder / "shared_helper.py", "SCALE = 1")
    first = run_id(strategies=f"{plugin}:idea")
    assert run_id(strategies=f"{plugin}:idea") == first
    edit(folder / "shared_helper.py", "SCALE = 0.5")
    importlib.reload(sys.modules["shared_helper"])
    assert run_id(strategies=f"{plugin}:idea") != first


def test_a_notebook_classes_private_attributes_count():
    def scaled(scale):
        class Idea(hedgerow.Strategy):
            _scale = scale

        return run_id(strategies=Idea)

    assert scaled(1) == scaled(1) != scaled(0.5)


def test_allowing_evaluations_more_time_keeps_them():
    assert run_id(problems=function(abs, timeout=600)) == run_id(problems=function(abs, timeout=1200))


WRAPPED = """
    import functools

    def plain(x):
        return x

    def with_load(function, load):
        @functools.wraps(function)
        def loaded(x):
            return load * function(x)
        return loaded

    class Loaded:
        def __init__(self, function, load):
            self.load = load
            functools.update_wrapper(self, function)

        def __call__(self, x):
            return self.load * self.__wrapped__(x)

    light, heavy, small, large = with_load(plain, 1), with_load(plain, 9), Loaded(plain, 1), Loaded(plain, 9)
"""


def test_wrappers_of_one_function_are_told_apart(tmp_path):
    file, names = write(tmp_path / "sim.py", WRAPPED), ["plain", "light", "heavy", "small", "large"]
    assert len({run_id(problems=function(f"{file}:{name}")) for name in names}) == 5
    assert Study(SMALL | {"problems": function(f"{file}:heavy")}).problems["mine"].info.spec["call"] == f"{file}:heavy"


def test_a_notebook_functions_docstring_is_not_code():
    def defined(text):
        exec(f"def simulate(x):\n    {text}\n    return x + 1", scope := {"__name__": "__main__"})
        return run_id(problems=function(scope["simulate"]))

    assert defined("") == defined('"""Adds one."""') != defined("x = 2 * x")
