"""Log rows made again from the written tables, for the runs that a damaged log file has cut short."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.loop.evaluating.calls import CallNames
from hedgerow.loop.job import noise_scale
from hedgerow.loop.rows import Row, last_attempt, latest
from hedgerow.store.calls import without_run
from hedgerow.store.log import Log
from hedgerow.store.manifest import Manifest, PlannedRun
from hedgerow.store.replay import RunStates, by_run, gather
from hedgerow.store.schema import LOG


def recovered_rows(log: Log, manifest: Manifest, tables: Mapping[str, pa.Table]) -> list[pa.Table]:
    """Each run of which the tables hold more than the log, under a new epoch.

    The tables lack a strategy's state. So a cheap run that goes on is computed again, and an expensive one goes on
    from its evaluations alone.
    """
    cells = list(manifest.cells())
    states = RunStates(cells, gather(log.scan(), [cell.run_id for cell in cells], {}))
    written = {run["run_id"]: run for run in tables["runs"].to_pylist()}
    short = {
        cell.run_id: cell
        for cell, stored, done in zip(cells, states.stored, states.done)
        if (run := written.get(cell.run_id)) and (run["evaluations"] > stored or (run["status"] == "done" and not done))
    }

    def of_short_runs(table: pa.Table) -> pa.Table:
        return table.filter(pc.is_in(table["run_id"], pa.array(list(short), pa.string())))

    surviving = latest(row for table in log.scan() for row in of_short_runs(table).to_pylist())
    rounds, evaluations = (dict(by_run(of_short_runs(tables[name]))) for name in ("rounds", "evaluations"))
    recovered = []
    for run_id, cell in short.items():
        own: list[list[Row]] = [each[run_id].to_pylist() if run_id in each else [] for each in (rounds, evaluations)]
        rows = _events(cell, written[run_id], *own)
        for row in (row for row in rows if row["kind"] == "proposal"):
            original = surviving[run_id].get(("proposal", row["position"]))
            if original and np.shape(original["points"]) == np.shape(row["points"]):
                row |= original if np.allclose(original["points"], row["points"], rtol=0, atol=1e-9) else {}
        key = {"run_id": run_id, "epoch": last_attempt(surviving[run_id])[0] + 1}
        recovered.append(pa.Table.from_pylist([row if row.get("run_id") == "" else row | key for row in rows], LOG))
    return recovered


def _events(cell: PlannedRun, run: Row, rounds: list[Row], evaluations: list[Row]) -> list[Row]:
    """One run's. Calls of a round that had not ended are kept apart from it."""
    start = {name: run[name] for name in ("settings", "versions", "hardware", "parallelism")}
    events = [start | {"kind": "start", "position": 0, "lineage": cell.lineage}]
    if run["status"] == "failed":
        events.append({"kind": "failure", "position": 0, "error": run["error"]})
    results, first = _results(cell, evaluations), 0
    # The tables hold no evaluation's own cost, so each gets an equal share of its round's seconds and its run's time.
    busy = (run.get("busy_share") or 0) * (run.get("clock") or 0) * cell.batch_size
    duration = busy / max(len(evaluations) - cell.problem.initial, 1)
    for round in rounds:
        batch = slice(first, round["evaluations"])
        counts = {} if round["round"] else {name: run[name] for name in ("actor_calls", "tasks")}
        events.append(_proposal(cell, round, evaluations[batch]) | counts)
        cost = {"cpu_seconds": round["evaluate_seconds"] / len(results[batch]), "clock": round.get("clock")}
        events += [result | cost | {"duration": duration} for result in results[batch]]
        first = batch.stop
    return events + [without_run(result) for result in results[first:] if result["call"]]


def _proposal(cell: PlannedRun, round: Row, evaluations: list[Row]) -> Row:
    to_unit = cell.problem.space.shuffled(cell.seed).to_unit
    for member in round["members"] or []:
        member["nominations"] = to_unit(np.reshape(member["nominations"], (-1, len(evaluations[0]["x"])))).tolist()
    kept = ("fallbacks", "diagnostics", "members", "log_loss", "fit_seconds", "wall_seconds")
    return {name: round[name] for name in kept} | {
        "kind": "proposal",
        "position": round["round"],
        "points": to_unit(np.array([row["x"] for row in evaluations])).tolist(),
        "origins": [row["origin"] for row in evaluations],
        "cpu_seconds": round["fit_seconds"] + round["propose_seconds"],
    }


def _results(cell: PlannedRun, evaluations: list[Row]) -> list[Row]:
    problem = cell.problem
    names = CallNames(problem.simulator or "", problem.space, cell.seed, problem.noisy)
    scale = noise_scale(problem.noise, np.array([row["f"] for row in evaluations[: problem.initial]], ndmin=2))
    has_study_noise = bool(problem.noise or problem.noise_std)
    has_truth = problem.noisy and problem.noise_free
    results = []
    for row in evaluations:
        result = {name: row.get(name) for name in ("x", "f", "outcomes", "metrics", "error")}
        if has_study_noise and not has_truth:
            noise = np.nan_to_num(np.subtract(row["y"], row["f"]) / np.where(scale > 0, scale, 1))
            result |= {"relative_noise": noise.tolist()}
        else:
            result |= {"relative_noise": [0.0] * len(row["y"]), "observed": row["y"]}
        # Other runs may share a call unless its own noise can no longer be told from the study's.
        if problem.simulator and row["origin"] not in ("earlier", "imported") and not (has_study_noise and has_truth):
            result["call"] = names.next(row["x"])[0]
        results.append({"kind": "evaluation", "position": row["index"], "call": None} | result)
    return results
