"""Joining stores: shards of one study, or a colleague's baselines."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.errors import InputError
from hedgerow.store.manifest import Manifest
from hedgerow.store.replay import gather
from hedgerow.store.store import Store

_COMPARED = {"proposal": "points", "evaluation": "f"}


def merge(target: Store, sources: Sequence[Store]) -> int:
    """Copy the runs that the target lacks, or has less of, and return their number. A conflict changes nothing."""
    manifests = [source.current_manifest() for source in sources]
    with target.writing():
        stores = [target, *sources]
        epochs = [_epochs(store) for store in stores]
        holders = Counter(run_id for each in epochs for run_id in each)
        best = {run_id: k for k, each in enumerate(epochs) for run_id in each}
        best |= _longest(stores, [run_id for run_id, count in holders.items() if count > 1])
        target.set_study(_widened(target.manifest() or manifests[0], manifests))
        for k, source in enumerate(sources, 1):
            run_ids = [run_id for run_id, holder in best.items() if holder == k]
            wanted, above = pa.array(run_ids, pa.string()), pa.array([epochs[0].get(r, -1) + 1 for r in run_ids], "i8")
            for table in source.log.scan():
                rows = table.filter(pc.is_in(table["run_id"], wanted))
                epoch = pc.add(rows["epoch"], above.take(pc.index_in(rows["run_id"], wanted)))
                if len(rows):
                    target.log.append([rows.set_column(rows.column_names.index("epoch"), "epoch", epoch)])
                if len(calls := table.filter(pc.equal(table["run_id"], ""))):
                    target.log.append([calls])
            for folder in ("sources", "studies"):
                target.keep(folder, {path: source.files.read(path) or b"" for path in source.files.sizes(folder)})
        target.write_tables()
    return sum(holder > 0 for holder in best.values())


def _epochs(store: Store) -> dict[str, int]:
    epochs: dict[str, int] = {}
    for table in store.log.scan(["run_id", "epoch"]):
        for run_id, epoch in zip(*table.group_by("run_id").aggregate([("epoch", "max")]).to_pydict().values()):
            epochs[run_id] = max(epoch, epochs.get(run_id, 0))
    return {run_id: epoch for run_id, epoch in epochs.items() if run_id}


def _longest(stores: Sequence[Store], shared: list[str]) -> dict[str, int]:
    """Which store has most of each run, the first in a tie, provided that all agree where they overlap."""
    seen: dict[tuple[int, str, int], tuple[int, int]] = {}
    counts = np.zeros((len(stores), len(shared)), dtype=int)
    conflicts: dict[tuple[int, int], set[str]] = defaultdict(set)
    for k, store in enumerate(stores if shared else []):
        events = gather(store.log.scan(), shared, {kind: [column] for kind, column in _COMPARED.items()})
        for kind, column in _COMPARED.items():
            run, position, table = events[kind].run, events[kind].position, events[kind].table
            counts[k] += np.bincount(run, minlength=len(shared))
            for number, place, values in zip(run.tolist(), position.tolist(), table[column]):
                content = hash(np.array(values.as_py()).tobytes())
                first, expected = seen.setdefault((number, kind, place), (k, content))
                if content != expected:
                    conflicts[first, k].add(shared[number])
    for (first, second), run_ids in conflicts.items():
        raise InputError(
            f"{stores[first].name} and {stores[second].name} disagree on {len(run_ids)} of their runs, such as "
            f"{min(run_ids)}, perhaps from other hardware or library versions; nothing was merged"
        )
    return dict(zip(shared, counts.argmax(axis=0).tolist()))


def _widened(manifest: Manifest, others: Sequence[Manifest]) -> Manifest:
    """With the seeds and batch sizes that command lines added to other copies of the same study."""
    for other in others:
        if (other.problems, other.strategies) == (manifest.problems, manifest.strategies):
            for name, values in other.added.items():
                new = [value for value in values if value not in getattr(manifest, name)]
                added = manifest.added | {name: manifest.added.get(name, []) + new}
                declined = manifest.declined + [each for each in other.declined if each not in manifest.declined]
                update = {name: getattr(manifest, name) + new, "added": added, "declined": declined}
                manifest = manifest.model_copy(update=update)
    return manifest
