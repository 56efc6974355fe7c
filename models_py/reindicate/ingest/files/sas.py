"""SAS7BDAT files, streamed to DuckDB."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyreadstat
from polars_readstat import ScanReadstat, scan_readstat

from reindicate.errors import ReindicateError
from reindicate.ingest.files.header import plain_name

BATCH_ROWS = 1_000_000
_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, RuntimeError, ValueError)
_READSTAT_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError)


@contextmanager
def registered_sas(
    connection: duckdb.DuckDBPyConnection, path: Path, is_wanted: Callable[[str], bool]
) -> Iterator[str]:
    """Yield the name of a view of the file's wanted columns.

    SAS leaves deleted rows in the file, with a mark. Only pyreadstat heeds the mark, so it reads
    such files. polars-readstat, which is several times faster, reads the rest.
    """
    try:
        _, described = pyreadstat.read_sas7bdat(path, metadataonly=True, output_format="dict")
        names, n_rows = described.column_names, described.number_rows or 0
        wanted = [name for name in names if is_wanted(plain_name(name))] or names
        if _is_whole_without_deletions(path, n_rows):
            rows = scan_readstat(str(path), preserve_order=True).select(wanted)
            stream = _Stream(rows.collect_schema(), lambda: rows.collect_batches(lazy=True), n_rows)
        else:
            stream = _live_rows(path, wanted, n_rows)
    except (*_POLARS_ERRORS, *_READSTAT_ERRORS):
        raise ReindicateError(f"{path}: is cut short or is not a SAS file; copy it again") from None
    connection.register("sas_file", stream)
    yield "sas_file"
    connection.unregister("sas_file")


def _is_whole_without_deletions(path: Path, n_live_rows: int) -> bool:
    try:
        header = ScanReadstat(str(path)).metadata
    except _POLARS_ERRORS:
        return False
    n_bytes = header["header_length"] + header["page_count"] * header["page_size"]
    return bool(header["row_count"] == n_live_rows and path.stat().st_size >= n_bytes)


def _live_rows(path: Path, names: list[str], n_rows: int) -> "_Stream":
    def batches() -> Iterator[pl.DataFrame]:
        for start in range(0, n_rows, BATCH_ROWS):
            rows, _ = pyreadstat.read_sas7bdat(
                path, usecols=names, row_offset=start, row_limit=BATCH_ROWS, output_format="polars"
            )
            yield rows

    # A column that is empty in the first batch has no type yet, and is read as text.
    first = next(batches(), pl.DataFrame(schema=names))
    schema = first.cast({pl.Null: pl.String}).schema
    return _Stream(schema, lambda: (rows.cast(schema) for rows in batches()), n_rows)


class _Stream:
    """An Arrow stream that starts afresh for each query."""

    def __init__(
        self, schema: pl.Schema, batches: Callable[[], Iterable[pl.DataFrame]], n_rows: int
    ) -> None:
        self.schema = pl.DataFrame(schema=schema).to_arrow().schema
        self.batches = batches
        self.n_rows = n_rows

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._read()).__arrow_c_stream__()

    def _read(self) -> Iterator[pa.RecordBatch]:
        n_read = 0
        for frame in self.batches():
            n_read += frame.height
            yield from frame.to_arrow().to_batches()
        if n_read < self.n_rows:
            raise EOFError("pages are damaged")
