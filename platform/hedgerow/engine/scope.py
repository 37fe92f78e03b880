"""Which part of a study's grid a command is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from hedgerow.contracts.part import brief
from hedgerow.errors import InputError
from hedgerow.plugins.registry import normal_name
from hedgerow.store.manifest import Manifest, PlannedRun
from hedgerow.study.document import Document
from hedgerow.study.entries import find_label
from hedgerow.study.form import BatchSizes, Seeds
from hedgerow.study.study import Study


@dataclass(frozen=True)
class Scope:
    """None stands for all. Seeds and batch sizes may go beyond the study file's."""

    seeds: int | Sequence[int] | None = None
    batch_sizes: int | Sequence[int] | None = None
    problems: str | Sequence[str] | None = None
    strategies: str | Sequence[str] | None = None
    shard: tuple[int, int] | None = None  # (I, N), with I from 1 to N

    def apply(self, study: Study, stored: Manifest | None) -> tuple[Manifest, list[PlannedRun]]:
        """The whole study, with whatever has been added to it, and the chosen runs."""
        numbers = {}
        for name, kind in (("seeds", Seeds), ("batch_sizes", BatchSizes)):
            if (given := getattr(self, name)) is not None:
                with Document(None, "", Path(), name).at():
                    numbers[name] = set(TypeAdapter(kind).validate_python(given))
        if isinstance(self.seeds, int):  # the study's first seeds, as far as it has them
            numbers["seeds"] = set(list(dict.fromkeys([*study.form.seeds, *range(self.seeds)]))[: self.seeds])
        earlier = stored.added if stored and _is_same_study(stored, study) else {}
        manifest = study.manifest(
            {name: [*earlier.get(name, []), *numbers.get(name, [])] for name in earlier | numbers}
        )

        uses = {label: brief(type(posed.problem)) for label, posed in study.problems.items()}
        problems = _chosen(self.problems, study.problem_labels, uses, "problem")
        uses = {label: brief(type(entry.part)) for label, entry in study.strategies.items()}
        strategies = _chosen(self.strategies, study.strategy_labels, uses, "strategy")
        seeds, batch_sizes = (numbers.get(name, set(getattr(manifest, name))) for name in ("seeds", "batch_sizes"))
        cells = [
            cell
            for cell in manifest.cells()
            if cell.problem.label in problems
            and cell.strategy.label in strategies
            and cell.batch_size in batch_sizes
            and cell.seed in seeds
        ]
        if not cells:
            first = next(
                each
                for each in manifest.declined
                if each.problem in problems and each.strategy in strategies and each.batch_size in batch_sizes
            )
            raise InputError(f"nothing can run: {first.strategy} declines {first.problem}: {first.reason}")
        return manifest, self._shard(cells)

    def _shard(self, cells: list[PlannedRun]) -> list[PlannedRun]:
        """By identity, so that a run stays in its shard when the study grows."""
        index, count = self.shard or (1, 1)
        if not 1 <= index <= count:
            raise InputError(f"a shard is I/N with I from 1 to N, not {index}/{count}")
        return [cell for cell in cells if int(cell.lineage, 16) % count == index - 1]


def _is_same_study(stored: Manifest, study: Study) -> bool:
    """The same study may have been edited since, but another's seeds and batch sizes are not its own."""
    problems, strategies = ({each.label for each in entries} for entries in (stored.problems, stored.strategies))
    is_related = bool(problems & study.problems.keys()) and bool(strategies & study.strategies.keys())
    return is_related and stored.name == (study.form.name or study.document.name)


def _chosen(
    names: str | Sequence[str] | None, labels: Mapping[str, str], uses: Mapping[str, str], kind: str
) -> set[str]:
    """A name is a label or, failing that, a `use` value. Several may be joined by commas."""
    if names is None:
        return set(uses)
    chosen: set[str] = set()
    for given in [names] if isinstance(names, str) else names:
        for name in [given] if given in labels else [each.strip() for each in given.split(",")]:
            using = [
                label for label, use in uses.items() if name not in labels and normal_name(use) == normal_name(name)
            ]
            try:
                chosen.update(using or [find_label(name, labels, kind)])
            except ValueError as error:
                raise InputError(str(error)) from None
    if not chosen:
        raise InputError(f"no {kind} is chosen")
    return chosen
