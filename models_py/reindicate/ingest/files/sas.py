"""SAS7BDAT files, streamed to DuckDB."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
from polars_readstat import ScanReadstat, scan_readstat

from reindicate.errors import ReindicateError
from reindicate.ingest.files.header import plain_name


@contextmanager
def registered_sas(
    connection: duckdb.DuckDBPyConnection, path: Path, is_wanted: Callable[[str], bool]
) -> Iterator[str]:
    """Yield the name of a view of the file's wanted columns."""
    damaged = ReindicateError(f"{path}: is cut short or is not a SAS file; copy it again")
    try:
        header = ScanReadstat(str(path)).metadata
        rows = scan_readstat(str(path), preserve_order=True)
        names = rows.collect_schema().names()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, RuntimeError, ValueError):
        raise damaged from None
    # The reader stops without complaint where a file ends.
    if path.stat().st_size < header["header_length"] + header["page_count"] * header["page_size"]:
        raise damaged
    wanted = [name for name in names if is_wanted(plain_name(name))] or names
    connection.register("sas_file", _Batches(rows.select(wanted), header["row_count"]))
    yield "sas_file"
    connection.unregister("sas_file")


class _Batches:
    """An Arrow stream that starts afresh for each query."""

    def __init__(self, rows: pl.LazyFrame, n_rows: int) -> None:
        self.rows = rows
        self.n_rows = n_rows
        self.schema = pl.DataFrame(schema=rows.collect_schema()).to_arrow().schema

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._read()).__arrow_c_stream__()

    def _read(self) -> Iterator[pa.RecordBatch]:
        n_read = 0
        for frame in self.rows.collect_batches(lazy=True):
            n_read += frame.height
            yield from frame.to_arrow().to_batches()
        if n_read < self.n_rows:
            raise EOFError("pages are damaged")
