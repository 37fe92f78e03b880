"""Scores over the course of the runs."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import mean, mean_and_deviation, median_and_interval
from hedgerow.analysis.ceilings import by_round, is_own_yardstick
from hedgerow.analysis.evaluations import counting
from hedgerow.analysis.metrics import history, require_metric, with_metric
from hedgerow.analysis.selection import CASE_KEYS, KEYS, Case, Source, require, select
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Array

Average = Literal["mean", "median"]
_AVERAGES = {"mean": mean_and_deviation, "median": median_and_interval}
_TIMES = 101
_BAND = ["seeds", "center", "low", "high"]


def curves(source: Source, metric: str = "log_hv_gap", average: Average = "mean") -> pd.DataFrame:
    """The metric after each round: the mean ± one deviation, or the median with a 95% bootstrap interval.

    `cpu_seconds` is the mean spent up to that round. Problems without the metric have no rows. It may be a score,
    an extra metric, or a column that the user has added to `rounds` or `evaluations`.
    """
    selection = select(source)
    require_metric(selection, metric)
    require("average", average, _AVERAGES)
    pieces = (
        _band(case, history(case, metric), average)
        | {
            "round": np.arange(len(case.evaluations)),
            "evaluations": case.evaluations,
            "cpu_seconds": _cpu_seconds(case),
        }
        for case in selection.cases
    )
    return _defined(tidy(pieces, [*KEYS, "round", "evaluations", "cpu_seconds", *_BAND]))


def clock_curves(source: Source, metric: str = "log_hv_gap", average: Average = "mean") -> pd.DataFrame:
    """As `curves`, at equal times on the runs' own clocks, which start after the initial design.

    A run keeps its last value until the strategy's slowest seed ends. Strategies that kept no clock have no rows.
    """
    require("average", average, _AVERAGES)

    def pieces() -> Iterator[dict[str, Any]]:
        for case in with_metric(source, metric).cases:
            if case.timed.any():
                ends = np.where(case.timed, case.final("clock"), 0).max(axis=1)  # S
                times = np.union1d(np.linspace(0, ends.max(), _TIMES), ends)
                band = _band(case, case.at_times(metric, times), average)
                shown = (ends[:, None] > 0) & (times <= ends[:, None])
                yield band | {"clock": times, "center": np.where(shown, band["center"], np.nan)}

    return _defined(tidy(pieces(), [*KEYS, "clock", *_BAND]))


def ceiling_curves(source: Source, metric: str = "log_hv_gap", average: Average = "mean") -> pd.DataFrame:
    """The ceiling after each round, as a `hypervolume` or as a `log_hv_gap` averaged like the runs' own.

    It begins where it passes the initial designs. As a log gap, it ends where no gap is left.
    """
    require("metric with a ceiling", metric, ["hypervolume", "log_hv_gap"])
    require("average", average, _AVERAGES)

    def pieces() -> Iterator[dict[str, Any]]:
        for case in select(source).cases:
            best, initial = case.problem.best_hypervolume, case.history("hypervolume")[case.finished][:, :1]
            if not best or (initial >= best).any() or is_own_yardstick(case):
                continue
            ceiling = np.maximum(by_round(case), initial)  # runs × R
            ceiling[:, (ceiling == initial).all(axis=0)] = np.nan
            if metric == "log_hv_gap":
                share = (best - ceiling) / (best - initial)
                ceiling = np.log10(np.where(share > 1e-12, share, np.nan))
            center = _AVERAGES[average](ceiling[None], np.ones((1, len(ceiling)), bool))[0][0]
            yield case.keys | {"round": np.arange(len(center)), "evaluations": case.evaluations, "center": center}

    return _defined(tidy(pieces(), [*CASE_KEYS, "round", "evaluations", "center"]))


def log_loss(source: Source, average: Average = "median") -> pd.DataFrame:
    """The surrogate's standardised log loss per objective, against the evaluations that it was fitted to."""
    require("average", average, _AVERAGES)

    def pieces() -> Iterator[dict[str, Any]]:
        for case in select(source).cases:
            objectives = case.problem.space.objectives
            losses = case.tables.vectors("rounds", "log_loss", case.round_rows[..., 1:], len(objectives))
            if not np.isnan(losses).all():
                for m, name in enumerate(objectives):
                    yield _band(case, losses[..., m], average) | {
                        "objective": name,
                        "evaluations": case.evaluations[:-1],
                    }

    return _defined(tidy(pieces(), [*KEYS, "objective", "evaluations", *_BAND]))


def best_so_far(source: Source, status: str | None = None) -> pd.DataFrame:
    """Each run's hypervolume after every evaluation or, with one objective, its best value in the user's direction.

    It covers unfinished runs and rounds too, or only the runs with this `status`.
    """
    from hedgerow.numerics.fronts.indicators import hypervolume_history  # loads compiled code

    selection = select(source)
    runs = selection.runs if status is None else selection.runs[selection.runs["status"] == status]
    keys = ["run_id", *KEYS, "seed"]

    def pieces() -> Iterator[dict[str, Any]]:
        for run, row in runs[keys].to_dict("index").items():
            problem = selection.results.problems[row["problem"]]
            signs, (_, values) = problem.space.signs, counting(selection.tables, problem, run)
            if len(signs) == 1:
                best = np.fmin.accumulate(values[:, 0]) * signs
            elif problem.reference is None:
                best = np.full(len(values), np.nan)
            else:
                ideal = (signs * (problem.best_front or [problem.reference])).min(axis=0)
                best = hypervolume_history(values, signs * problem.reference, ideal)
            yield row | {"evaluations": np.arange(1, len(values) + 1), "best": best}

    return tidy(pieces(), [*keys, "evaluations", "best"])


def _cpu_seconds(case: Case) -> Array:
    """S × R means so far; NaN for imported runs, whose cost is not known."""
    unknown = np.isnan(case.final("cpu_seconds"))[..., None]
    return mean(np.where(unknown, np.nan, case.history("cpu_seconds").cumsum(axis=2)), case.finished)


def _band(case: Case, values: Array, average: Average) -> dict[str, Any]:
    band = (case.finished.sum(axis=1)[:, None], *_AVERAGES[average](values, case.finished))
    return case.keys | {"strategy": case.strategies[:, None]} | dict(zip(_BAND, band))


def _defined(frame: pd.DataFrame) -> pd.DataFrame:
    missing = np.isnan(frame["center"].to_numpy())
    return frame[~missing].reset_index(drop=True) if missing.any() else frame
