"""The append-only log: Parquet files of events, in any order and with repeats allowed."""

import re
import secrets
import threading
import time
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from hedgerow.errors import StoreError
from hedgerow.store.files import Files
from hedgerow.store.schema import FORMAT, LOG

_SMALL = 2**21  # bytes; compaction leaves larger files alone
_COMPACT_EVERY = 64  # appends
_OURS = re.compile(r"log/[0-9a-f]{16}-[0-9a-f]{8}\.parquet")  # other files there are left alone


def to_parquet(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    texts = [field.name for field in table.schema if field.type == pa.string()]  # numbers seldom repeat
    pq.write_table(table, sink, compression="zstd", use_dictionary=texts, write_page_checksum=True)
    return memoryview(sink.getvalue())


def from_parquet(data: bytes, columns: Sequence[str] | None = None) -> pa.Table | None:
    """None if the file is damaged. Columns that it lacks are left out."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        check_format(int((file.schema_arrow.metadata or {})[b"hedgerow.format"]))
        table = file.read(columns, use_threads=False)
        return table if len(table) == file.metadata.num_rows or not table.num_columns else None
    except (OSError, ValueError, KeyError, pa.ArrowException):
        return None


def check_format(found: int) -> None:
    if found > FORMAT:
        raise StoreError(f"this store has format {found}, but this Hedgerow reads up to {FORMAT}; upgrade Hedgerow")


class Log:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.damaged: set[str] = set()  # among the files read so far
        self.recovered: list[pa.Table] = []  # rows that stand in for theirs, in this process alone
        self._appends, self._writing = 0, threading.Lock()

    def sizes(self) -> dict[str, int]:
        return {path: size or 0 for path, size in self.files.sizes("log").items() if _OURS.fullmatch(path)}

    def scan(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """File by file. If the writer compacts meanwhile, its new file is read too."""
        yield from (table.select(columns or LOG.names) for table in self.recovered)
        seen: set[str] = set()
        vanished = True
        while vanished:
            vanished = False
            for path in self.sizes():
                if path not in seen:
                    seen.add(path)
                    if (data := self.files.read(path)) is None:
                        vanished = True
                    elif (table := self._parse(path, data, columns)) is not None:
                        yield table

    def append(self, tables: Sequence[pa.Table]) -> None:
        """From any thread of the writer."""
        with self._writing:
            self._write(tables)
            self._appends += 1
            if self._appends % _COMPACT_EVERY == 0:
                self.compact()

    def set_damaged_aside(self) -> None:
        for path in sorted(self.damaged):
            self.files.write(path.replace("log/", "damaged/"), self.files.read(path) or b"")
            self.files.delete(path)
        self.damaged, self.recovered = set(), []

    def compact(self) -> None:
        """Join small files. The joint file is written first, so a kill leaves only repeats."""
        small = {path: size for path, size in self.sizes().items() if size < _SMALL and path not in self.damaged}
        while len(small) > 1:
            tables, size = {}, 0
            while small and size < 2 * _SMALL:
                path, added = small.popitem()
                if (table := self._parse(path, self.files.read(path) or b"", None)) is not None:
                    tables[path], size = table, size + added
            if len(tables) > 1:
                self._write(list(tables.values()))
                for path in tables:
                    self.files.delete(path)

    def _write(self, tables: Sequence[pa.Table]) -> None:
        name = f"log/{time.time_ns():x}-{secrets.token_hex(4)}.parquet"
        self.files.write(name, to_parquet(pa.concat_tables(tables).combine_chunks()))

    def _parse(self, path: str, data: bytes, columns: Sequence[str] | None) -> pa.Table | None:
        """Columns are read by name, and those that came after the file was written are null."""
        schema = pa.schema([LOG.field(name) for name in columns], LOG.metadata) if columns else LOG
        try:
            if (table := from_parquet(data, columns)) is not None and _names_are_ours(data):
                arrays = dict(zip(table.column_names, table.columns))
                filled = [arrays.get(field.name, pa.nulls(len(table), field.type)) for field in schema]
                return pa.Table.from_arrays(filled, schema=schema)
        except pa.ArrowException:
            pass
        self.damaged.add(path)
        return None


def _names_are_ours(data: bytes) -> bool:
    """No checksum covers the columns' names, and a changed one would pass for a column that is missing."""
    return set(pq.read_schema(pa.BufferReader(data)).names) <= set(LOG.names)
