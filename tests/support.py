"""Small studies, and ways to compare their results."""

import textwrap
import time
from contextlib import suppress

import numpy as np
import pyarrow as pa

import hedgerow

SMALL = {"problems": ["zdt2"], "strategies": ["sobol"], "batch_sizes": [2], "seeds": 2, "initial": 6, "budget": 12}
QUICK_SEARCH = {"use": "nsga2", "population": 20, "generations": 5}
PORTFOLIO = {"use": "mo-hedge", "members": ["qhax-ucb", "sobol", "random"], "label": "hedge"}
WORKSHOP = {  # the space of `workshop` in loop/simulators.py
    "variables": {
        "width": [0.1, 2],
        "fins": {"low": 4, "high": 20, "step": 1},
        "metal": {"choices": ["steel", "copper", "tin"]},
    },
    "objectives": {"mass": "minimize", "cooling": "maximize"},
    "constraints": ["stress <= 250", "width + 0.1 * fins <= 3"],
    "reference": {"mass": 40},
}


def run(store, options=None, **keys):
    """In this process, unless `options` say otherwise."""
    return hedgerow.run(SMALL | keys, store, **{"workers": 0, "progress": False} | (options or {}))


def function(call, objectives=("minimize", "minimize"), **keys):
    return {
        "use": "function",
        "label": "mine",
        "call": call,
        "variables": {"a": [0, 1], "b": [0, 1]},
        "objectives": {f"f{m}": direction for m, direction in enumerate(objectives, 1)},
    } | keys


def write(path, text):
    path.write_text(textwrap.dedent(text).lstrip(), encoding="utf-8")
    return path


def content(results):
    """All that must not depend on how a study was computed. As text, so that NaN equals NaN and bits count."""
    rounds = results.arrow["rounds"].select(["run_id", "round", "hypervolume", "fallbacks", "members"]).to_pylist()
    for member in (member for row in rounds for member in row["members"] or []):
        del member["seconds"]
    return [repr(row) for row in results.arrow["evaluations"].drop_columns("error").to_pylist() + rounds]


def matrix(column):
    return np.array(column.tolist())


def log_rows(store):
    return pa.concat_tables(store.log.scan())


def stored_evaluations(store):
    with suppress(hedgerow.InputError):
        return len(hedgerow.load(store).evaluations)
    return 0


def until(condition, seconds=120):
    """Asks less and less often, so that a long wait leaves the processor to what it waits for."""
    start = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - start) > seconds:
            raise TimeoutError
        time.sleep(min(0.05 + waited / 10, 2))
