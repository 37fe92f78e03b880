"""Results made elsewhere, as an entry among a study's strategies."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from hedgerow.contracts.strategy import Setting, Strategy
from hedgerow.domain.records import Records, native_rows, read_table
from hedgerow.errors import InputError
from hedgerow.study.entries import find_label
from hedgerow.study.posing import PosedProblem, warn_of_illegal_rows

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger("hedgerow")


class Imported(Strategy):
    """Evaluations that another program made, scored like any run.

    The table has a row for each evaluation, in order: `problem`, `seed`, the objectives and any outcomes, and
    optionally `batch_size` and the variables.
    """

    file: str = Field(description="A CSV, TSV or Parquet file, relative to the study file")

    @field_validator("file", mode="before")
    @classmethod
    def _locate(cls, file: Any, info: ValidationInfo) -> str:
        return str((info.context or {}).get("folder", Path()) / Path(file).expanduser())

    @property
    def name(self) -> str:
        return self.label or Path(self.file).stem

    def decline(self, setting: Setting) -> str | None:
        return "it holds finished runs, and proposes nothing"


class ImportedRun(NamedTuple):
    problem: str
    batch_size: int
    seed: int  # the study's
    records: Records


def read_runs(
    file: str, problems: Mapping[str, PosedProblem], labels: Mapping[str, str], batch_sizes: list[int], seeds: list[int]
) -> Iterator[ImportedRun]:
    """A run without a batch size stands beside the study's runs of every batch size."""
    from hedgerow.sheets import read_sheet

    sheet = read_sheet(file, ["seed", "batch_size"], ["problem"], optional=["batch_size"])
    keys = sheet.reindex(columns=["problem", "seed", "batch_size"])
    if (blank := keys[["problem", "seed"]].isna().any(axis="columns")).any():
        raise InputError(f"{file}: {sheet.index.name} {blank.idxmax()} lacks its problem or its seed")
    if strange := set(keys.batch_size.dropna()) - set(batch_sizes):
        raise InputError(f"{file} has runs of batch size {min(strange):g}; add it to the study's `batch_sizes`")
    keys["problem"] = keys.problem.map({name: find_label(name, labels, "problem") for name in keys.problem.unique()})
    for (label, q), case in keys.groupby(["problem", "batch_size"], dropna=False):
        if np.isnan(q) and keys.batch_size[keys.problem == label].notna().any():
            raise InputError(f"{file}: {sheet.index.name} {case.index[0]} lacks the batch size that other rows have")
        runs = case.groupby("seed").indices
        records, posed = _records(sheet.loc[case.index], problems[label], file), problems[label]
        warn_of_illegal_rows(records, posed.info.space, file)
        for seed, (theirs, rows) in zip(_as_our_seeds(list(runs), seeds, file), runs.items()):
            if len(rows) < posed.info.budget:
                raise InputError(
                    f"{file}: seed {theirs:g} of {label} has {len(rows)} evaluations, and the budget is "
                    f"{posed.info.budget}; lower that problem's `budget`, or remove the run"
                )
            for size in batch_sizes if np.isnan(q) else [int(q)]:
                yield ImportedRun(label, size, seed, records[rows[: posed.info.budget]])
        if beyond := len(case) - len(runs) * posed.info.budget:
            logger.warning("%s: %d evaluations of %s lie beyond the budget, and are left out", file, beyond, label)


def _as_our_seeds(theirs: Sequence[float], ours: list[int], file: str) -> list[int]:
    """Their seeds only tell their runs apart. Those that the study lacks give way to its own, in order."""
    if len(theirs) > len(ours):
        raise InputError(f"{file} has {len(theirs)} seeds, and the study {len(ours)}; raise its `seeds`")
    return [int(seed) for seed in theirs] if set(theirs) <= set(ours) else ours[: len(theirs)]


def _records(rows: "pd.DataFrame", posed: PosedProblem, file: str) -> Records:
    """Points that the table does not give are NaN."""
    space = posed.info.space
    results = [*space.objectives, *space.outcomes]
    try:
        table = read_table(rows, space, results, optional=list(space.variables))
        given = [name for name in space.variables if name in table and table[name].notna().any()]
        if given and (lacking := [name for name in space.variables if name not in given]):
            raise InputError(f"it gives '{given[0]}' but not '{lacking[0]}'; give all variables or none")
        x = native_rows(table, space) if given else np.full((len(table), len(space.variables)), np.nan)
    except InputError as error:
        raise InputError(f"{file}, on {posed.entry.label}: {error}") from None
    return Records.of(x, table[results].to_numpy(float), space)
