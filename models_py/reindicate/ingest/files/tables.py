"""Read a table into polars: lower-case names, text columns, null for what is empty."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl

from reindicate.ingest.files.scans import Scan, ScanOptions, scan_file
from reindicate.sql import OFFLINE, identifier


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    keep_all: bool = False,
    strip: bool = True,
) -> pl.DataFrame:
    """The named columns, in the file's row order, without blank rows.

    An absent optional column is all null. With `keep_all`, the columns are the file's own.
    """
    names = [*required, *optional]
    with _opened(path, set(names).__contains__, ScanOptions(keep_all, not strip)) as (
        connection,
        scan,
    ):
        if keep_all:
            optional = [column.name for column in scan.columns if column.name]
        return _tidy(connection.sql(_query(scan, required, optional)).pl(), strip)


def read_table_batches(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    batch_rows: int = 20_000,
    max_characters: int | None = None,
) -> Iterator[pl.DataFrame]:
    """`read_table` in bounded memory. Text keeps its padding, so offsets into it hold.

    A longer text is cut one character past `max_characters`, for the caller to refuse.
    """
    with _opened(path, {*required, *optional}.__contains__, ScanOptions(exact_text=True)) as (
        connection,
        scan,
    ):
        cut = f"left(columns(*), {max_characters + 1}) as '\\0'" if max_characters else "*"
        rows = connection.sql(f"select {cut} from ({_query(scan, required, optional)})")
        try:
            for batch in rows.to_arrow_reader(batch_rows):
                yield _tidy(pl.DataFrame(batch), strip=False)
        except OSError as error:
            # Arrow passes DuckDB's errors on as its own.
            raise duckdb.Error(str(error)) from None


def column_names(path: Path, expected: Sequence[str] = ()) -> list[str]:
    """The file's lower-case column names. Naming some helps to find a header below a title."""
    with _opened(path, set(expected).__contains__, ScanOptions(True, True)) as (_, scan):
        return [column.name for column in scan.columns]


@contextmanager
def _opened(
    path: Path, is_wanted: Callable[[str], bool], options: ScanOptions
) -> Iterator[tuple[duckdb.DuckDBPyConnection, Scan]]:
    with (
        duckdb.connect(config={**OFFLINE, "temp_directory": ""}) as connection,
        scan_file(connection, path, is_wanted, options) as scan,
    ):
        yield connection, scan


def _query(scan: Scan, required: Sequence[str], optional: Sequence[str]) -> str:
    columns = {name: scan.find(name) for name in [*optional, *required]}
    if missing := [name for name in required if columns[name] is None]:
        raise scan.missing(missing)
    in_order = columns if set(required) <= set(optional) else [*required, *optional]
    texts = {name: column.text if (column := columns[name]) else "null" for name in in_order}
    selected = ", ".join(f"{text}::varchar as {identifier(name)}" for name, text in texts.items())
    return f"select {selected} from {scan.sql}"


def _tidy(table: pl.DataFrame, strip: bool) -> pl.DataFrame:
    text = pl.all().str.strip_chars() if strip else pl.all()
    return table.select(text.replace("", None)).filter(pl.any_horizontal(pl.all().is_not_null()))
