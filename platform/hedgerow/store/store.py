"""A store: the current study, the log, and the tables derived from both. `docs/store.md` describes the files."""

import hashlib
import json
import logging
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
from hedgerow.store.manifest import Manifest, PlannedRun
from hedgerow.store.replay import KEY, RunStates, by_run, gather
from hedgerow.store.schema import SCORING_VERSION, TABLES

_STUDY = "study.json"
_REFERENCES = "references.json"
_STAMP, _SCORED = b"hedgerow.revision", b"hedgerow.study"

Tables = tuple[Manifest, dict[str, pa.Table], tuple[str, ...]]  # with the damaged log files


class Store:
    def __init__(self, place: str | PathLike[str]) -> None:
        self.files = Files(place)
        self.name = self.files.name
        self.log = Log(self.files)

    def manifest(self, path: str = _STUDY) -> Manifest | None:
        """The current study; None if there is none, or its file is damaged."""
        try:
            data = json.loads(self.files.read(path) or b"")
            check_format(data["format"])
            return Manifest.model_validate(data)
        except (ValueError, KeyError, TypeError, ValidationError):
            return None

    def studies(self) -> list[Manifest]:
        """All that have been current."""
        return [manifest for path in self.files.sizes("studies") if (manifest := self.manifest(path))]

    def current_manifest(self) -> Manifest:
        if manifest := self.manifest():
            return manifest
        if self.log.sizes():
            raise StoreError(f"{_STUDY} in {self.name} is missing or damaged; run the study again to restore it")
        raise InputError(f"there is no store at {self.name}; `hedgerow run STUDY --store DIR` makes one")

    def revision(self) -> str:
        study = hashlib.sha256(self.files.read(_STUDY) or b"").hexdigest()
        return digest([SCORING_VERSION, study, self.log.sizes()])

    def tables(self, verify: bool = False) -> Tables:
        """The written tables if they are up to date, and otherwise fresh ones. `verify` reads the whole log too."""
        for _ in self.log.scan() if verify else ():
            pass
        written = None if self.log.damaged else self._written_tables(self.revision())
        return written or self._built_tables(self.references())

    def progress(self, cells: Sequence[PlannedRun]) -> RunStates:
        """How far these runs are. It reads every column, so that it notices any damage."""
        return RunStates(cells, gather(self.log.scan(), [cell.run_id for cell in cells], {}))

    def finished_seconds(self, cells: Sequence[PlannedRun]) -> dict[str, float]:
        """The CPU seconds of those runs that are done, by run id."""
        columns = {kind: ["cpu_seconds"] for kind in ("proposal", "evaluation")}
        states = RunStates(
            cells, gather(self.log.scan([*KEY, "cpu_seconds"]), [cell.run_id for cell in cells], columns)
        )
        steps = states.proposals, states.evaluations
        seconds = np.add(*(np.bincount(each.run, each.table["cpu_seconds"].to_numpy(), len(cells)) for each in steps))
        return {cells[run].run_id: seconds[run] for run in np.flatnonzero(states.done).tolist()}

    def pasts(self, cells: Sequence[PlannedRun]) -> Iterator[tuple[str, pa.Table]]:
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
        texts = {f"sources/{digest(s.text)}-{PurePath(s.path).name}": s.text.encode() for s in snapshot.values()}
        self.keep("sources", texts)

    def keep(self, folder: str, contents: Mapping[str, bytes]) -> None:
        """Write those files that the folder lacks. Their names come from their content."""
        for path in contents.keys() - self.files.sizes(folder):
            self.files.write(path, contents[path])

    def mend(self) -> bool:
        """Replace the damaged log files found so far by what the tables still hold. Only the writer may."""
        if not self.log.damaged:
            return False
        self.log.recovered = []
        if rows := self._recovered_rows():
            self.log.append(rows)
        message = "%s in %s was damaged and is now in damaged/; %d runs were restored from the tables"
        logging.getLogger("hedgerow").warning(message, ", ".join(sorted(self.log.damaged)), self.name, len(rows))
        self.log.set_damaged_aside()
        return True

    def write_tables(self) -> Tables:
        """Compact the log and bring the tables up to date. Only the writer may."""
        self.log.compact()
        self.mend()
        if written := self._written_tables(self.revision()):
            return written
        references = self.references()
        manifest, tables, _ = self._built_tables(references)
        self.mend()
        self.freeze(references)
        stamp = {_STAMP: self.revision()}
        for name, table in tables.items():
            notes = stamp | ({_SCORED: manifest.model_dump_json()} if name == "runs" else {})
            self.files.write(
                _table_path(name), to_parquet(table.replace_schema_metadata(table.schema.metadata | notes))
            )
        return manifest, tables, ()

    def references(self) -> dict[str, list[float]]:
        """The reference points that were derived from a design, by problem key."""
        try:
            return json.loads(self.files.read(_REFERENCES) or b"{}")
        except ValueError as error:
            raise StoreError(f"{_REFERENCES} in {self.name} is damaged; delete it to derive them again") from error

    def freeze(self, references: Mapping[str, list[float]]) -> None:
        """Keep those that are new."""
        if references.keys() - (frozen := self.references()):
            self.files.write(_REFERENCES, json.dumps({**references, **frozen}).encode())

    def _built_tables(self, references: dict[str, list[float]]) -> Tables:
        from hedgerow.store.tables import build  # loads compiled code, which reading written tables does without

        manifest, tables = build(self.log, self.current_manifest(), references)
        if self.log.damaged:
            self.log.recovered = self.log.recovered or self._recovered_rows()
            manifest, tables = build(self.log, self.current_manifest(), references)
        return manifest, tables, tuple(sorted(self.log.damaged))

    def _recovered_rows(self) -> list[pa.Table]:
        from hedgerow.store.recovery import recovered_rows

        written = self._written_tables(revision=None)
        return recovered_rows(self.log, written[0], written[1]) if written else []

    def _written_tables(self, revision: str | None) -> Tables | None:
        """If all three are whole and of this revision; with None, of any one revision."""
        tables = {}
        for name in TABLES:
            if (table := from_parquet(self.files.read(_table_path(name)) or b"")) is None:
                return None
            stamp = table.schema.metadata.get(_STAMP, b"").decode()
            if stamp != (revision := revision or stamp):
                return None
            tables[name] = table
        scored = Manifest.model_validate_json(tables["runs"].schema.metadata[_SCORED])
        return (
            scored,
            {name: table.replace_schema_metadata(TABLES[name].metadata) for name, table in tables.items()},
            (),
        )


def _table_path(name: str) -> str:
    return f"{name}/part-0.parquet"
