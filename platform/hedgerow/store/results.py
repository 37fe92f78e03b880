"""A store's results, as users and dashboards read them."""

import logging
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import pyarrow as pa

from hedgerow.store.manifest import Manifest
from hedgerow.store.manifest import ProblemInfo as ProblemInfo
from hedgerow.store.store import Store, Tables

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """The three tables. Rows follow the study's order; each run's rounds and evaluations are contiguous and sorted."""

    store: str
    study: Manifest
    arrow: dict[str, pa.Table]  # the same tables by name; far leaner than DataFrames where columns hold lists
    damaged: tuple[str, ...] = ()  # log files that could not be read

    @cached_property
    def runs(self) -> "pd.DataFrame":
        return self.arrow["runs"].to_pandas()

    @cached_property
    def rounds(self) -> "pd.DataFrame":
        return self.arrow["rounds"].to_pandas()

    @cached_property
    def evaluations(self) -> "pd.DataFrame":
        return self.arrow["evaluations"].to_pandas()

    @cached_property
    def problems(self) -> dict[str, ProblemInfo]:
        """By label."""
        return {problem.label: problem for problem in self.study.problems}

    def __repr__(self) -> str:
        return f"Results({self.store!r}: {', '.join(f'{len(table)} {name}' for name, table in self.arrow.items())})"


def load(store: str | PathLike[str], verify: bool = False) -> Results:
    """The results of the store's current study. It only reads, so it is safe while the study runs.

    With `verify` it reads the whole log even if the tables are up to date, and so notices any damage.
    """
    found = Store(store)
    return opened(found, found.tables(verify))


def opened(store: Store, tables: Tables) -> Results:
    results = Results(store.name, *tables)
    for path in results.damaged:
        logging.getLogger("hedgerow").warning(
            "%s in %s is damaged; running the study restores or computes what it held", path, store.name
        )
    return results


def revision(store: str | PathLike[str]) -> str:
    """A token that changes whenever `load` would give something new. It is cheap enough to poll."""
    return Store(store).revision()
