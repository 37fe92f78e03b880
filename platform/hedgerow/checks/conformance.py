"""What every strategy and problem must do, as checks that their authors can run."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.checks.trials import Trial, problem_trials, strategy_trials
from hedgerow.contracts.part import Part
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.strategy import Strategy
from hedgerow.loop.isolation import one_thread
from hedgerow.plugins import registry
from hedgerow.plugins.identity import identity
from hedgerow.plugins.parcel import Parcel
from hedgerow.plugins.sources import Snapshot

_SENDING = "Keep it in a .py file or at a notebook's top level, and open files and connections inside its methods."


@dataclass(frozen=True)
class Finding:
    plugin: str
    check: str
    fault: str | None  # what went wrong and how to fix it


def check(*plugins: Any) -> None:
    """Raise an AssertionError that says how to fix each fault of these strategies or problems.

    Each is a name, `file.py:Name`, a mapping with `use`, a class, a function or an instance.
    """
    if faults := [f"{each.plugin}: {each.check}: {each.fault}" for each in findings(plugins) if each.fault]:
        raise AssertionError("\n\n".join(faults))


def findings(plugins: Sequence[Any]) -> Iterator[Finding]:
    repeats: list[tuple[str, Trial, Parcel[Callable[[], Any]]]] = []
    for part in map(_build, plugins):
        sources: Snapshot = {}
        before = identity(part, sources)
        fix = "Keep options to numbers, text, lists, mappings and parts, and do not change them in validators."
        yield Finding(part.name, "options survive saving", _fault(partial(_round_trip, part, before), fix))
        try:
            untouched = Parcel[Part](part, sources)
        except Exception as error:
            yield Finding(part.name, "it can be sent to a worker", f"{error}\nFix: {_SENDING}")
            continue
        for each in part.parts():
            each.prepare()
        for trial in strategy_trials(part) if isinstance(part, Strategy) else problem_trials(part):
            if trial.expected is None:
                yield Finding(part.name, trial.name, _fault(partial(trial.attempt, part), trial.fix))
            else:
                repeats.append((part.name, trial, Parcel(partial(_on, untouched, trial.attempt), sources)))
    for (name, trial, _), answer in zip(repeats, _elsewhere([parcel for *_, parcel in repeats])):
        same = not isinstance(answer, str) and np.array_equal(answer, trial.expected, equal_nan=True)  # type: ignore[arg-type]
        fault = answer if isinstance(answer, str) else "another process got other numbers"
        yield Finding(name, trial.name, None if same else f"{fault}\nFix: {trial.fix}")


def _build(plugin: Any) -> Strategy | Problem:
    use = plugin.get("use") if isinstance(plugin, dict) else plugin
    if isinstance(use, str):
        names = {kind: {entry.name for entry in registry.registered(kind)} for kind in ("strategy", "problem")}
        use = registry.find("problem" if use in names["problem"] - names["strategy"] else "strategy", use)
    is_problem = isinstance(use, Problem) or (isinstance(use, type) and issubclass(use, Problem))
    return Problem.built(plugin) if is_problem else Strategy.built(plugin)


def _round_trip(part: Part, before: Any) -> None:
    saved = json.loads(json.dumps(part.spec()))
    if "<" in json.dumps(saved):  # defined inside a function, where no name leads
        saved |= {"use": type(part)} | {key: value for key, value in part if "<" in json.dumps(saved[key])}
    if identity(type(part).model_validate(saved)) != before:
        raise ValueError(f"{saved} builds something else")


def _fault(attempt: Callable[[], Any], fix: str) -> str | None:
    try:
        with one_thread():
            attempt()
    except Exception:
        return f"{traceback.format_exc(limit=-3).strip()}\nFix: {fix}"
    return None


def _on(parcel: Parcel[Part], attempt: Callable[[Any], Any]) -> Any:
    part = parcel.open()
    for each in part.parts():
        each.prepare()
    with one_thread():
        return attempt(part)


def _elsewhere(calls: list[Parcel[Callable[[], Any]]]) -> list[Any]:
    """The calls' results from a new interpreter, whose hashes are salted differently; text where they raised."""
    if not calls:
        return []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "calls")
        file.write_bytes(pickle.dumps(calls))
        command = [sys.executable, "-P", "-m", __name__, str(file)]
        ran = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "random"}, capture_output=True, text=True)
        return [ran.stderr or "the process crashed"] * len(calls) if ran.returncode else pickle.loads(file.read_bytes())


def _answer(call: Parcel[Callable[[], Any]]) -> Any:
    try:
        return call.open()()
    except Exception:
        return traceback.format_exc(limit=-3).strip()


if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    exchange.write_bytes(pickle.dumps([_answer(call) for call in pickle.loads(exchange.read_bytes())]))
