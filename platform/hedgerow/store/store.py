"""A store: the current study, the log, and the tables derived from both. `docs/store.md` describes the files."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ValidationError

from hedgerow.errors import InputError, StoreError
from hedgerow.plugins.identity import digest
from hedgerow.plugins.sources import Snapshot
from hedgerow.store.files import Files
from hedgerow.store.lock import locked
from hedgerow.store.log import Log, check_format, from_parquet, to_parquet
from hedgerow.store.manifest import Cell, Manifest
from hedgerow.store.replay import KEY, Replay, gather
from hedgerow.store.schema import SCORING_VERSION, TABLES

_STUDY = "study.json"
_REFERENCES = "references.json"
_STAMP, _SCORED, _DAMAGED = b"hedgerow.revision", b"hedgerow.study", b"hedgerow.damaged"

Tables = tuple[Manifest, dict[str, pa.Table], tuple[str, ...]]  # with the damaged log files


class Store:
    def __init__(self, place: str | PathLike[str]) -> None:
        self.files = Files(place)
        self.name = self.files.name
        self.log = Log(self.files)

    def manifest(self) -> Manifest | None:
        """The current study; None if there is none, or its file is damaged."""
        try:
            data = json.loads(self.files.read(_STUDY) or b"")
            check_format(data["format"])
            return Manifest.model_validate(data)
        except (ValueError, KeyError, TypeError, ValidationError):
            return None

    def current_manifest(self) -> Manifest:
        if manifest := self.manifest():
            return manifest
        if self.log.sizes():
            raise StoreError(f"{_STUDY} in {self.name} is missing or damaged; run the study again to restore it")
        raise InputError(f"there is no store at {self.name}; `hedgerow run STUDY --store DIR` makes one")

    def revision(self) -> str:
        study = hashlib.sha256(self.files.read(_STUDY) or b"").hexdigest()
        return digest([SCORING_VERSION, study, self.log.sizes()])

    def tables(self) -> Tables:
        """The written tables if they are up to date, and otherwise fresh ones."""
        return self._written_tables(self.revision()) or self._built_tables(self._references())

    def progress(self, cells: Sequence[Cell]) -> Replay:
        """How far these runs are. It reads every column, so that it notices any damage."""
        return Replay(cells, gather(self.log.scan(), [cell.run_id for cell in cells], {}))

    def finished_seconds(self, cells: Sequence[Cell]) -> dict[str, float]:
        """The CPU seconds of those runs that are done, by run id."""
        columns = {kind: ["cpu_seconds"] for kind in ("proposal", "evaluation")}
        replay = Replay(cells, gather(self.log.scan([*KEY, "cpu_seconds"]), [cell.run_id for cell in cells], columns))
        steps = replay.proposals, replay.evaluations
        seconds = np.add(*(np.bincount(each.run, each.table["cpu_seconds"].to_numpy(), len(cells)) for each in steps))
        return {cells[run].run_id: seconds[run] for run in np.flatnonzero(replay.done).tolist()}

    def pasts(self, cells: Sequence[Cell]) -> Iterator[tuple[str, pa.Table]]:
        """Run ids with rows that they may continue from: their own, and those of runs with another budget."""
        wanted: dict[str, set[str]] = defaultdict(set, {cell.run_id: {cell.run_id} for cell in cells})
        by_lineage = defaultdict(list)
        for cell in cells:
            by_lineage[cell.lineage].append(cell.run_id)
        for table in self.log.scan(["run_id", "lineage"]) if cells else []:
            for run_id, lineage in zip(*table.drop_null().to_pydict().values()):
                wanted[run_id].update(by_lineage.get(lineage, ()))
        sources = pa.array([run_id for run_id, heirs in wanted.items() if heirs], pa.string())
        for table in self.log.scan() if cells else []:
            for run_id, rows in by_run(table.filter(pc.is_in(table["run_id"], sources))):
                for heir in wanted[run_id]:
                    yield heir, rows

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the writer's lock. A folder with other content, or a newer format, is refused untouched."""
        if self.manifest() is None and self.files.sizes() and not self.log.sizes():
            raise InputError(f"{self.name} is not a store and not empty; choose another --store")
        with locked(self.files):
            yield

    def set_study(self, manifest: Manifest) -> None:
        """Make this the study whose results the store shows. Earlier ones stay in `studies/`."""
        data = manifest.model_dump_json().encode()
        if data != self.files.read(_STUDY):
            self.files.write(_STUDY, data)
            self.files.write(f"studies/{hashlib.sha256(data).hexdigest()[:16]}.json", data)

    def keep_sources(self, snapshot: Snapshot) -> None:
        self.keep({f"sources/{digest(s.text)}-{PurePath(s.path).name}": s.text.encode() for s in snapshot.values()})

    def keep(self, sources: Mapping[str, bytes]) -> None:
        for path in sources.keys() - self.files.sizes("sources"):
            self.files.write(path, sources[path])

    def write_tables(self) -> Tables:
        """Compact the log and bring the tables up to date. Only the writer may."""
        self.log.compact()
        revision = self.revision()
        if (written := self._written_tables(revision)) and self.log.damaged <= set(written[2]):
            return written
        references = self._references()
        frozen = len(references)
        manifest, tables, damaged = self._built_tables(references)
        if len(references) > frozen:
            self.files.write(_REFERENCES, json.dumps(references).encode())
        for name, table in tables.items():
            extra = {_SCORED: manifest.model_dump_json(), _DAMAGED: json.dumps(damaged)} if name == "runs" else {}
            stamped = table.replace_schema_metadata(table.schema.metadata | {_STAMP: revision} | extra)
            self.files.write(_table_path(name), to_parquet(stamped))
        return manifest, tables, damaged

    def _references(self) -> dict[str, list[float]]:
        try:
            return json.loads(self.files.read(_REFERENCES) or b"{}")
        except ValueError as error:
            raise StoreError(f"{_REFERENCES} in {self.name} is damaged; delete it to derive them again") from error

    def _built_tables(self, references: dict[str, list[float]]) -> Tables:
        from hedgerow.store.tables import build  # loads compiled code, which reading written tables does without

        return *build(self.log, self.current_manifest(), references), tuple(sorted(self.log.damaged))

    def _written_tables(self, revision: str) -> Tables | None:
        tables = {}
        for name in TABLES:
            table = from_parquet(self.files.read(_table_path(name)) or b"")
            if table is None or table.schema.metadata.get(_STAMP) != revision.encode():
                return None
            tables[name] = table
        notes = tables["runs"].schema.metadata
        bare = {name: table.replace_schema_metadata(TABLES[name].metadata) for name, table in tables.items()}
        return Manifest.model_validate_json(notes[_SCORED]), bare, tuple(json.loads(notes[_DAMAGED]))


def by_run(rows: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Log rows, split by run id."""
    rows = rows.sort_by("run_id")
    names, first = np.unique(rows["run_id"].to_numpy(), return_index=True)
    for name, start, stop in zip(names, first.tolist(), [*first[1:].tolist(), len(rows)]):
        yield name, rows.slice(start, stop - start)


def _table_path(name: str) -> str:
    return f"{name}/part-0.parquet"
