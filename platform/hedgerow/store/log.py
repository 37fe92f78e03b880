"""The append-only log: Parquet files of events, in any order and with repeats allowed."""

import secrets
import time
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from hedgerow.errors import StoreError
from hedgerow.store.files import Files
from hedgerow.store.schema import FORMAT, LOG

_SMALL = 2**21  # bytes; compaction leaves larger files alone
_COMPACT_EVERY = 64  # appends


def to_parquet(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return memoryview(sink.getvalue())


def from_parquet(data: bytes, columns: Sequence[str] | None = None) -> pa.Table | None:
    """None if the file is damaged."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        check_format(int((file.schema_arrow.metadata or {})[b"hedgerow.format"]))
        return file.read(columns, use_threads=False)
    except (OSError, ValueError, KeyError, pa.ArrowException):
        return None


def check_format(found: int) -> None:
    if found > FORMAT:
        raise StoreError(f"this store has format {found}, but this Hedgerow reads up to {FORMAT}; upgrade Hedgerow")


class Log:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.damaged: set[str] = set()  # among the files read so far
        self._appends = 0

    def sizes(self) -> dict[str, int]:
        return {path: size or 0 for path, size in self.files.sizes("log").items() if path.endswith(".parquet")}

    def scan(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """File by file. If the writer compacts meanwhile, its new file is read too."""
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
        self._write(tables)
        self._appends += 1
        if self._appends % _COMPACT_EVERY == 0:
            self.compact()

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
        table = from_parquet(data, columns)
        if table is None or table.schema.names != list(columns or LOG.names):
            self.damaged.add(path)
            return None
        return table
