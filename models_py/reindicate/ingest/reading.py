"""Read files into their raw table, each in a single pass."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import duckdb

from reindicate.errors import ReindicateError
from reindicate.ingest import values
from reindicate.ingest.dates import (
    AmbiguousDateError,
    could_be_day_first,
    date_sql,
    day_first_signs_sql,
)
from reindicate.ingest.delivery import Part, scan_part
from reindicate.ingest.files.scans import Column, Scan, explained
from reindicate.ingest.layouts import SQL_TYPES, RawColumn, RawTable
from reindicate.sql import identifier

SAMPLE_ROWS = 2000
# Unlike any name that a file might give a column.
FILE_ID = '"reindicate: file id"'
FEWEST_TO_JUDGE = 5
ANY_DIAGNOSIS = r"(ICD[\w-]*:)?[A-Z]{0,2}\d[\w.]*"
SINGLE_READERS = {
    "id": values.id_sql,
    "id_text": values.id_text_sql,
    "integer": values.integer_sql,
    "number": values.number_sql,
    "sign": values.sign_sql,
    "text": lambda column: column.text,
}
LIST_READERS = {"codes": values.codes_sql, "integers": values.integers_sql}


@dataclass(frozen=True)
class _Selection:
    """A part's rows, typed for its raw table."""

    part: Part
    file_id: int
    scan: Scan
    typed_columns: str
    dates: list[Column]
    may_be_day_first: list[RawColumn]


def read_part(
    connection: duckdb.DuckDBPyConnection,
    part: Part,
    table: RawTable,
    file_id: int,
    date_format: str | None,
) -> int:
    """Return the number of rows read."""
    return read_parts(connection, [part], table, file_id, date_format)[0]


def read_parts(
    connection: duckdb.DuckDBPyConnection,
    parts: Sequence[Part],
    table: RawTable,
    first_file_id: int,
    date_format: str | None,
) -> list[int]:
    """Read them in one statement, under consecutive ids. Return the number of rows of each."""
    name = f"raw.{identifier(table.name)}"
    with ExitStack() as resources:
        selections = []
        for file_id, part in enumerate(parts, first_file_id):
            scan = resources.enter_context(scan_part(connection, part, table.wants, table))
            selections.append(_select(connection, part, scan, table, file_id, date_format))
        if len(parts) > 1:
            resources.enter_context(_side_by_side(connection, selections, table))
        counts = connection.execute(f"insert into {name} {_rows(selections, table)}").fetchall()
    if len(parts) > 1:
        counts = [
            connection.sql(
                f"select count(*) from {name} where file_id = {each.file_id}"
            ).fetchall()[0]
            for each in selections
        ]
    for selection, (n_rows,) in zip(selections, counts, strict=True):
        _check_rows(connection, selection, table, n_rows)
    return [n_rows for (n_rows,) in counts]


def _select(
    connection: duckdb.DuckDBPyConnection,
    part: Part,
    scan: Scan,
    table: RawTable,
    file_id: int,
    date_format: str | None,
) -> _Selection:
    if missing := table.missing_from([column.name for column in scan.columns]):
        raise scan.missing(missing)
    found = {column: _found(scan, column) for column in table.columns}
    dates = {column: each[0] for column, each in found.items() if column.kind == "date" and each}
    samples = _date_samples(connection, scan, list(dates.values()))
    date_readers = _date_readers(scan, samples, date_format)
    selected = ", ".join(
        f"({_reader(column, each, date_readers)})::{SQL_TYPES[column.kind]} "
        f"as {identifier(column.name)}"
        for column, each in found.items()
    )
    return _Selection(
        part,
        file_id,
        scan,
        selected,
        list(dates.values()),
        [
            column
            for column, date in dates.items()
            if not date_format and could_be_day_first(samples[date])
        ],
    )


def _rows(selections: Sequence[_Selection], table: RawTable) -> str:
    """Files that are typed alike share that SQL, which takes longer to plan than a small file."""
    alike = defaultdict(list)
    for each in selections:
        rows = f"select {each.file_id} as {FILE_ID}, * from {each.scan.sql}"
        alike[each.typed_columns, *each.scan.columns].append(rows)
    return " union all ".join(
        f"select * from (select {FILE_ID}, {typed_columns} from ({' union all '.join(files)})) "
        f"where {table.keep}"
        for (typed_columns, *_), files in alike.items()
    )


@contextmanager
def _side_by_side(
    connection: duckdb.DuckDBPyConnection, selections: Sequence[_Selection], table: RawTable
) -> Iterator[None]:
    """Let DuckDB read the files at once. After an error, read each alone to name the culprit."""
    # An error ends the transaction, so this takes a connection of its own.
    with connection.cursor() as aside:
        aside.execute("set global preserve_insertion_order = false")
        try:
            yield
        except duckdb.Error:
            for each in selections:
                with explained(each.scan.origin):
                    aside.sql(f"select max(columns(*)) from ({_rows([each], table)})").fetchall()
            raise
        finally:
            aside.execute("reset global preserve_insertion_order")


def _check_rows(
    connection: duckdb.DuckDBPyConnection, selection: _Selection, table: RawTable, n_rows: int
) -> None:
    part, file_id = selection.part, selection.file_id
    if n_rows > 1 and selection.dates and not _has_dates(connection, table, file_id):
        raise ReindicateError(
            f"{selection.scan.origin}: column {selection.dates[0].name} holds no dates; "
            "check the export"
        )
    for column in selection.may_be_day_first:
        _refuse_day_first(connection, part, table, column, file_id)
    if any(column.name == "diagnosis_codes" for column in table.columns):
        _refuse_malformed_diagnoses(connection, part, table, file_id)


def _refuse_day_first(
    connection: duckdb.DuckDBPyConnection,
    part: Part,
    table: RawTable,
    column: RawColumn,
    file_id: int,
) -> None:
    [(has_signs,)] = connection.sql(
        f"select {day_first_signs_sql(identifier(column.name))} "
        f"from raw.{identifier(table.name)} where file_id = {file_id}"
    ).fetchall()
    if has_signs:
        raise ReindicateError(
            f"{part.file}: the dates in column {column.name} seem to have the day first; "
            'set source.date_format to "%d/%m/%Y", or to "%m/%d/%Y" if they do not'
        )


def _refuse_malformed_diagnoses(
    connection: duckdb.DuckDBPyConnection, part: Part, table: RawTable, file_id: int
) -> None:
    """Among sound files, one whose codes were mangled would only lower the share that map."""
    [(n_codes, n_malformed)] = connection.sql(
        f"""select count(*), count_if(not regexp_full_match(code, $shape))
        from (
            select upper(regexp_replace(unnest(diagnosis_codes), $padding, '', 'g')) as code
            from (from raw.{identifier(table.name)} where file_id = {file_id} limit {SAMPLE_ROWS})
        )
        where code not in {values.BLANKS}""",
        params={"shape": ANY_DIAGNOSIS, "padding": "[\\s\u00a0\"']"},
    ).fetchall()
    if n_codes >= FEWEST_TO_JUDGE and n_malformed > n_codes / 2:
        raise ReindicateError(
            f"{part.file}: most of its diagnoses are not written as codes, such as 428.0 or I509; "
            "check the header, and export the codes again as text"
        )


def _has_dates(connection: duckdb.DuckDBPyConnection, table: RawTable, file_id: int) -> bool:
    dates = ", ".join(identifier(column.name) for column in table.columns if column.kind == "date")
    dated = connection.sql(
        f"select 1 from raw.{identifier(table.name)} "
        f"where file_id = {file_id} and coalesce({dates}) is not null limit 1"
    )
    return bool(dated.fetchall())


def _found(scan: Scan, column: RawColumn) -> list[Column]:
    """In the order of the patterns, then DX1, DX2 and so on, so that a primary code comes first."""
    names = [
        match.name
        for pattern in column.patterns
        for match in sorted(scan.matching(pattern), key=lambda each: (len(each.name), each.name))
    ]
    return [match for name in dict.fromkeys(names) if (match := scan.find(name))]


def _reader(column: RawColumn, found: list[Column], date_readers: dict[Column, str]) -> str:
    if not found:
        return "null"
    if column.kind == "date":
        return date_readers[found[0]]
    if column.kind in LIST_READERS:
        return LIST_READERS[column.kind](found)
    return SINGLE_READERS[column.kind](found[0])


def _date_samples(
    connection: duckdb.DuckDBPyConnection, scan: Scan, dates: list[Column]
) -> dict[Column, list[str]]:
    if not dates:
        return {}
    texts = ", ".join(f"trim({column.text})" for column in dates)
    rows = connection.sql(f"select {texts} from {scan.sql} limit {SAMPLE_ROWS}").fetchall()
    return {
        column: [row[place] for row in rows if row[place] and row[place][-1].isdigit()]
        for place, column in enumerate(dates)
    }


def _date_readers(
    scan: Scan, samples: dict[Column, list[str]], date_format: str | None
) -> dict[Column, str]:
    try:
        return {
            column: date_sql(column, sample or max(samples.values(), key=len), date_format)
            for column, sample in samples.items()
        }
    except AmbiguousDateError as error:
        raise ReindicateError(f"{scan.origin}: {error}") from None
