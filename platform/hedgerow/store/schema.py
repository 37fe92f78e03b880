"""The store's format. `docs/store.md` explains every column."""

import pyarrow as pa

FORMAT = 2
SCORING_VERSION = 3  # raise it whenever the tables would come out differently from the same log

_text, _real, _whole = pa.string(), pa.float64(), pa.int64()
_vector = pa.list_(_real)
_members = pa.list_(
    pa.struct(
        {
            "member": _text,
            "gain": _real,
            "probability": _real,
            "seconds": _real,
            "nominations": pa.list_(_vector),
            "error": _text,
        }
    )
)


def _schema(columns: dict[str, pa.DataType]) -> pa.Schema:
    return pa.schema(columns, metadata={"hedgerow.format": str(FORMAT)})


KINDS = ("start", "proposal", "evaluation", "failure")

# One row per event, so that one file, written atomically, holds any mix of them. Columns are read by name, and one
# that a file lacks is null.
LOG = _schema(
    {
        "run_id": _text,  # empty for a simulator's call that is stored before its run has it
        "epoch": _whole,  # a run that starts over does so under a higher epoch
        "kind": _text,  # start, proposal, evaluation or failure
        "position": _whole,  # the attempt (start, failure), the round (proposal) or the index (evaluation)
        "cpu_seconds": _real,
        "wall_seconds": _real,
        "error": _text,
        # start
        "lineage": _text,
        "settings": _text,
        "versions": _text,
        "hardware": _text,
        "parallelism": _text,
        # proposal
        "points": pa.list_(_vector),
        "origins": pa.list_(_text),
        "state": _text,  # JSON, or
        "state_change": _text,  # its change since the round before
        "diagnostics": _text,
        "members": _members,
        "fallbacks": pa.list_(_text),
        "log_loss": _vector,
        "fit_seconds": _real,
        "overlap_seconds": _real,
        "actor_calls": _whole,
        "tasks": _whole,
        "read_budget": pa.bool_(),
        # evaluation
        "f": _vector,
        "observed": _vector,  # what a noisy problem returned, where `f` is its truth
        "relative_noise": _vector,
        "outcomes": _vector,
        "metrics": _text,
        "x": _vector,  # the native point; null where the proposal's point says it all
        "call": _text,  # the key under which runs share an expensive evaluation
        "clock": _real,  # when it ended
        "duration": _real,
    }
)

_SCORES = dict.fromkeys(["hypervolume", "igd", "igd_plus", "log_hv_gap", "log_igd_gap", "regret"], _real)
_SCORES |= dict.fromkeys(["normalized_igd", "normalized_igd_plus", "epsilon", "r2"], _real)
_SECONDS = dict.fromkeys(["fit_seconds", "propose_seconds", "evaluate_seconds", "cpu_seconds", "wall_seconds"], _real)

RUNS = _schema(
    {
        "run_id": _text,
        "problem": _text,
        "strategy": _text,
        "batch_size": _whole,
        "schedule": _text,  # batch or async
        "seed": _whole,
        "status": _text,  # done, partial or failed
        "evaluations": _whole,
        "failed_evaluations": _whole,
        "feasible_share": _real,
        "first_feasible": _whole,  # the evaluations up to the first feasible one; null if there is none
        **_SCORES,  # after the last finished round; null where they do not apply
        "beats_best": pa.bool_(),  # better than the best known front or optimum
        **_SECONDS,
        "clock": _real,
        "busy_share": _real,  # of batch_size workers, while the clock ran
        "fallbacks": _whole,
        "actor_calls": _whole,
        "tasks": _whole,
        "error": _text,  # the traceback of a failed run
        "engine": _text,  # the surrogate and search, such as "gp + nsga2"; "none" if it has neither
        "parallelism": _text,
        "hardware": _text,
        "settings": _text,  # JSON
        "versions": _text,  # JSON
    }
)

ROUNDS = _schema(
    {
        "run_id": _text,
        "round": _whole,  # 0 is the initial design
        "evaluations": _whole,  # so far
        "clock": _real,  # since the initial design, simulated or in seconds; null for a cheap problem without durations
        **_SCORES,
        **_SECONDS,  # of this round; the first three are CPU seconds and add up to cpu_seconds
        "fallbacks": pa.list_(_text),  # the reasons
        "diagnostics": _text,  # a JSON object, or null
        "members": _members,  # null except for portfolios
        "log_loss": _vector,  # per objective, of the model that proposed this round; null unless asked for
    }
)

EVALUATIONS = _schema(
    {
        "run_id": _text,
        "index": _whole,
        "round": _whole,
        "x": _vector,
        "y": _vector,  # NaN if it failed
        "f": _vector,
        "origin": _text,  # initial, strategy, uniform, a portfolio's member, or a strategy's own word
        "outcomes": _vector,  # those that the constraints name
        "feasible": pa.bool_(),  # it has all its values, and the noise-free ones meet the constraints
        "failed": pa.bool_(),
        "error": _text,
        "metrics": _text,  # a JSON object of extra metrics, or null
    }
)

TABLES = {"runs": RUNS, "rounds": ROUNDS, "evaluations": EVALUATIONS}
