"""Whom portfolios listened to, and whose points lasted."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hedgerow.analysis.pareto import final_front
from hedgerow.analysis.selection import KEYS, Case, Source, select
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Indices


def portfolio_labels(source: Source) -> list[str]:
    """The strategies that report members, among those with a finished run."""
    return list(dict.fromkeys(strategy for _, strategy, _ in _portfolios(source)))


def member_probabilities(source: Source) -> pd.DataFrame:
    """Each member's mean probability of being drawn in each round."""

    def pieces() -> Iterator[dict[str, Any]]:
        for case, strategy, runs in _portfolios(source):
            rounds = case.tables.slices("rounds", runs, ["round", "members"])
            reports = pc.list_flatten(rounds["members"])
            at = np.repeat(rounds["round"].to_numpy(), pc.list_value_length(rounds["members"]).fill_null(0).to_numpy())
            who, members = pd.factorize(pc.struct_field(reports, "member").to_numpy())
            totals = np.zeros((len(members), len(case.evaluations)))
            np.add.at(totals, (who, at), pc.struct_field(reports, "probability").to_numpy())
            held = np.unique(at)
            yield case.keys | {
                "strategy": strategy,
                "member": members[:, None],
                "round": held,
                "evaluations": case.evaluations[held],
                "seeds": len(runs),
                "probability": totals[:, held] / totals[:, held].sum(axis=0),
            }

    return tidy(pieces(), [*KEYS, "member", "round", "evaluations", "seeds", "probability"])


def front_shares(source: Source) -> pd.DataFrame:
    """Each origin's mean share of a portfolio's final front, the initial design included."""
    records = []
    for case, strategy, runs in _portfolios(source):
        origins = case.tables.results.arrow["evaluations"]["origin"]
        found = [rows for run in runs if len(rows := final_front(case, run))]
        shares: dict[str, float] = {}
        for rows in found:
            counts = Counter(origins.slice(rows[0], rows[-1] - rows[0] + 1).take(rows - rows[0]).to_pylist())
            for origin, count in counts.items():
                shares[origin] = shares.get(origin, 0) + count / len(rows) / len(found)
        records += [(*case.keys.values(), strategy, origin, len(found), share) for origin, share in shares.items()]
    return pd.DataFrame(records, columns=[*KEYS, "origin", "seeds", "share"])


def _portfolios(source: Source) -> Iterator[tuple[Case, str, Indices]]:
    """The finished runs of each strategy that reports members."""
    selection = select(source)
    members = selection.results.arrow["rounds"]["members"]
    for case in selection.cases if members.null_count < len(members) else []:
        for strategy, runs in zip(case.strategies, case.runs):
            runs = runs[runs >= 0]
            if len(pc.list_flatten(case.tables.slices("rounds", runs[:1], ["members"])["members"])):
                yield case, strategy, runs
