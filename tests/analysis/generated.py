"""Results made up without running anything, for the tests and for benchmarks/report.py. Scores are not derived from
the evaluations; tests that care set one or the other themselves."""

import json

import numpy as np
import pyarrow as pa

from hedgerow import Results, Space
from hedgerow.store.manifest import Manifest, ProblemInfo, StrategyInfo
from hedgerow.store.schema import TABLES

HOSTILE = "</script><b>=A1_%&"
LONG = "qhax-ucb(beta=4,search=nsga2(population=200),restarts=8)"
MEMBERS = ["s0", "s1", "outsider"]


def problem(label, objectives=2, variables=3, initial=4, budget=12, noise=0.0, **more):
    front = np.abs(np.random.default_rng(0).normal(size=(500 if objectives > 1 else 1, objectives)))
    front /= np.linalg.norm(front, axis=1, keepdims=True)
    fields = {
        "space": Space.box([0] * variables, [1] * variables, objectives),
        "reference": [3.0] * objectives if objectives > 1 else None,
        "noise_free": True,
        "best_front": front.tolist(),
        "best_hypervolume": 8.0 if objectives > 1 else None,
    }
    return ProblemInfo(label=label, key=label, spec={}, initial=initial, budget=budget, noise=noise, **fields | more)


def strategy(label, spec=None, engine="gp + nsga2", **more):
    return StrategyInfo(label=label, key=label, spec=spec or {"use": label}, engine=engine, **more)


def generate(problems, strategies, batch_sizes=(1,), seeds=8, edit=None, log_loss=False, **study):
    """Later strategies converge faster. `edit(cell, run, rounds, evaluations)` may change a run's columns in place, or
    return False to leave it unstarted."""
    manifest = Manifest(
        name=study.pop("name", "generated"),
        problems=[problem(each) if isinstance(each, str) else each for each in problems],
        strategies=[strategy(each) if isinstance(each, str) else each for each in strategies],
        batch_sizes=list(batch_sizes),
        seeds=list(range(seeds)),
        **study,
    )
    rng, labels = np.random.default_rng(1), [each.label for each in manifest.strategies]
    runs, rounds, evaluations = [], [], []
    for cell in manifest.cells():
        parts = _run(cell, 1 + 2 * labels.index(cell.strategy.label) / len(labels), rng, log_loss)
        if edit is None or edit(cell, *parts) is not False:
            parts[2]["feasible"] &= ~np.isnan(parts[2]["f"]).any(axis=1)
            for table, part in zip((runs, rounds, evaluations), parts):
                table.append(part)
    arrow = {"runs": pa.Table.from_pylist(runs, TABLES["runs"])}
    arrow |= {"rounds": _table("rounds", rounds, runs), "evaluations": _table("evaluations", evaluations, runs)}
    return Results("generated", manifest, arrow)


def stop(run, rounds, evaluations, status, error=None, after=2):
    """Cuts a run short after so many rounds."""
    count = int(rounds["evaluations"][after - 1]) if after else 0
    run |= {"status": status, "error": error, "evaluations": count}
    for columns, length in ((rounds, after), (evaluations, count)):
        columns |= {name: values[:length] for name, values in columns.items()}


def _run(cell, skill, rng, log_loss):
    info, q = cell.problem, cell.batch_size
    objectives, n = len(info.space.objectives), info.budget
    ends = np.append(np.arange(info.initial, n, 1 if cell.schedule == "async" else q), n)
    gap = -np.append(0, rng.exponential(skill / len(ends), len(ends) - 1)).cumsum()
    share = 10**gap
    scores = {"log_hv_gap": gap, "log_igd_gap": gap / 2, "igd": share**0.5, "igd_plus": share**0.6}
    scores |= {"normalized_igd": share**0.4, "normalized_igd_plus": share**0.7, "epsilon": share**0.3, "r2": share**0.2}
    scores |= {
        "normalized_igd": share**0.4,
        "normalized_igd_plus": share**0.7,
        "epsilon": share**0.3,
        "r2": 0.1 + share,
    }
    scores = {"regret": share**3} if objectives == 1 else scores | {"hypervolume": 8 - 4 * share}
    seconds = {
        f"{name}_seconds": rng.exponential(0.02 * skill**3, len(ends)) for name in ("fit", "propose", "evaluate")
    }
    seconds |= {"cpu_seconds": sum(seconds.values()), "wall_seconds": 1.1 * sum(seconds.values())}
    rounds = {"round": np.arange(len(ends)), "evaluations": ends, **scores, **seconds}
    f = np.abs(rng.normal(size=(n, objectives)))
    f *= (1 + rng.exponential(np.linspace(1, 0.2 / skill, n)))[:, None] / np.linalg.norm(f, axis=1, keepdims=True)
    evaluations = {
        "index": np.arange(n),
        "round": np.searchsorted(ends, np.arange(n), side="right"),
        "x": info.space.to_native(rng.random((n, len(info.space.variables)))),
        "f": f,
        "y": f + info.noise * rng.normal(size=f.shape),
        "origin": ["initial"] * info.initial + ["strategy"] * (n - info.initial),
        "failed": np.zeros(n, bool),
    }
    outcomes = rng.normal(size=(n, len(info.space.outcomes)))
    feasible = (info.space.violations(f, outcomes) <= 0).all(axis=1)
    evaluations |= {"outcomes": outcomes, "feasible": feasible}
    if cell.strategy.spec["use"] == "mo-hedge":
        shares = rng.dirichlet([4, 2, 1], len(ends) - 1).tolist()
        rounds["members"] = [None, *([{"member": m, "probability": p} for m, p in zip(MEMBERS, row)] for row in shares)]
        evaluations["origin"][info.initial :] = rng.choice(MEMBERS, n - info.initial).tolist()
    if log_loss:
        rounds["log_loss"] = [None, *(gap[1:, None] + rng.normal(size=(len(ends) - 1, objectives))).tolist()]
    run = {"run_id": cell.run_id, "problem": info.label, "strategy": cell.strategy.label, "batch_size": q}
    run |= {"seed": cell.seed, "status": "done", "evaluations": n, "failed_evaluations": 0, "fallbacks": 0}
    run |= {"beats_best": False, "engine": cell.strategy.engine, "parallelism": "runs", "hardware": "a laptop"}
    run |= {"settings": json.dumps(cell.strategy.spec), "versions": "{}"}
    run |= {"schedule": cell.schedule, "feasible_share": feasible.mean()}
    run["first_feasible"] = int(feasible.argmax()) + 1 if feasible.any() else None
    if info.durations:  # a batch waits for its slowest evaluation
        steps = rng.exponential(1 / q if cell.schedule == "async" else 1 + np.log(q), len(ends) - 1)
        rounds["clock"] = np.append(0, steps.cumsum())
        run |= {"clock": rounds["clock"][-1], "busy_share": rng.uniform(0.4, 1)}
    run |= {name: values[-1] for name, values in scores.items()} | {name: each.sum() for name, each in seconds.items()}
    return run, rounds, evaluations


def _table(name, parts, runs):
    lengths = [len(part["round"]) for part in parts]
    columns = {
        "run_id": pa.array([run["run_id"] for run in runs], pa.string()).take(np.repeat(np.arange(len(runs)), lengths))
    }
    for field in list(TABLES[name])[1:]:
        pieces = [part.get(field.name) for part in parts]
        if all(piece is None for piece in pieces):
            columns[field.name] = pa.nulls(sum(lengths), field.type)
        elif field.name in ("x", "y", "f", "outcomes"):
            widths = np.repeat([piece.shape[1] for piece in pieces], lengths)
            values = np.concatenate([piece.ravel() for piece in pieces])
            columns[field.name] = pa.ListArray.from_arrays(np.append(0, widths.cumsum()).astype(np.int32), values)
        else:
            chunks = [
                pa.nulls(n, field.type) if each is None else pa.array(each, field.type)
                for each, n in zip(pieces, lengths)
            ]
            columns[field.name] = pa.concat_arrays(chunks)
    return pa.table(columns, TABLES[name])


def eventful():
    """A study with one of everything that a report has to cope with."""
    ehvi = {"use": "ehvi"}
    strategies = ["s0", "s1", HOSTILE, strategy("hedge", {"use": "mo-hedge"}), strategy("ehvi", ehvi, "botorch")]
    strategies.append(strategy("catalyst", {"use": "catalyst", "criterion": ehvi}))
    named = Space(variables={"<i>%{x}$a$": (0, 1)}, objectives={HOSTILE: "minimize", "profit": "maximize"})
    problems = [
        problem(f"../{HOSTILE}", space=named, noise=0.05, best_is_found=True),
        problem("three", 3),
        problem("five", 5),
        problem("single", 1),
    ]

    def edit(cell, run, rounds, evaluations):
        if cell.problem.label == "single":
            evaluations["metrics"] = [json.dumps({"accuracy": float(x)}) for x in evaluations["x"][:, 0]]
        match cell.problem.label, cell.strategy.label, cell.seed:
            case "three", "s1", 0:
                stop(run, rounds, evaluations, "failed", f"Traceback (most recent call last):\nValueError: {HOSTILE}")
            case "three", "s1", 1:
                stop(run, rounds, evaluations, "partial")
            case "three", "s1", 2:
                return False
            case "five", "s0", 0:
                run["fallbacks"], rounds["fallbacks"] = 2, [["no candidates"] * 2] + [[]] * (len(rounds["round"]) - 1)
            case "single", "s0", 0:
                run |= {"regret": -1e-3, "beats_best": True}
                rounds["regret"][-1] = -1e-3
        return True

    paper = {
        "problem": "single",
        "strategy": "s0",
        "metric": "regret",
        "value": 0.01,
        "spread": 0.002,
        "source": "X 2020",
    }
    return generate(problems, strategies, (2,), 9, edit, log_loss=True, name=HOSTILE, published=[paper])
