"""The tables of a PostgreSQL server, all as they were at one moment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from reindicate.errors import ReindicateError
from reindicate.ingest.delivery import Part
from reindicate.ingest.layouts import RawTable
from reindicate.postgres import connect_postgres
from reindicate.sql import identifier, literal
from reindicate.study.source import Source

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Connection

ORIGIN = Path("PostgreSQL")
NATIVE_TYPES = ("smallint", "integer", "bigint", "real", "double precision", "text", "date")
PERSON_COLUMNS = ("person_id", "subject_id")
# By SQLSTATE. The server's own words may quote a value.
PROBLEMS = {
    "42501": "this user may not read it; ask for USAGE on the schema and SELECT on its tables",
    "57014": "the server cancelled the query; ask for a longer statement_timeout",
}
_CATALOG = """
    select tables.relname::text, columns.attname::text, format_type(columns.atttypid, null)
    from pg_namespace as schemas
    inner join pg_class as tables on schemas.oid = tables.relnamespace
    inner join pg_attribute as columns on tables.oid = columns.attrelid
    where schemas.nspname = {schema} and tables.relkind in ('r', 'p', 'v', 'm', 'f')
        and not tables.relispartition and columns.attnum > 0 and not columns.attisdropped
    order by tables.relname, columns.attnum
"""


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    types: dict[str, str]
    """Each column's type, by its name as the server spells it."""

    @property
    def sql(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.name)}"

    @property
    def has_text_ids(self) -> bool:
        return not re.search("int|numeric", self.types.get(self.find("person_id") or "", ""))

    def find(self, *names: str) -> str | None:
        return next((own for name in names for own in self.types if own.lower() == name), None)

    def is_among(self, column: str, values: Iterable[object]) -> str:
        """SQL with the values as one array, since a read-only session can make no table of them."""
        quoted = ('"' + re.sub(r'["\\]', r"\\\g<0>", str(value)) + '"' for value in values)
        array = literal("{" + ",".join(quoted) + "}")
        # Without a length, `character` would mean one character.
        own_type = re.sub("^character$", "bpchar", self.types[column])
        return f"{identifier(column)} in (select unnest({array}::{own_type}[]))"


class Server:
    def __init__(self, connection: "Connection", source: Source) -> None:
        self._connection = connection
        self.source = source
        self.people: list[str] | None = None
        """The ids of those whose rows are brought. None stands for everyone."""
        self.tables = cache(self._tables)

    def _tables(self, schema: str | None = None) -> dict[str, Table]:
        """By their names in lower case. The default schema is the CDM's."""
        typed = schema or self.source.cdm_schema
        schemas = [name for (name,) in self.rows("select nspname::text from pg_namespace", typed)]
        alike = [name for name in schemas if name.lower() == typed.lower()]
        if not alike:
            raise ReindicateError(f"PostgreSQL: has no schema {typed}; correct it in study.yml")
        own = typed if typed in alike else alike[0]
        tables: dict[str, Table] = {}
        for name, column, own_type in self.rows(_CATALOG.format(schema=literal(own)), own):
            tables.setdefault(name.lower(), Table(own, name, {})).types[column] = own_type
        return tables

    def parts(self, declared: RawTable, schema: str | None = None) -> list[Part]:
        return [
            Part(
                ORIGIN, ORIGIN, (table.schema, table.name), remote=self._selection(table, declared)
            )
            for name, table in self.tables(schema).items()
            if re.fullmatch(declared.files, name)
        ]

    def vocabulary_parts(self, declared: Sequence[RawTable]) -> list[Part]:
        schema = self.source.vocabulary_schema
        return [part for table in declared for part in self.parts(table, schema)]

    def left_behind(self) -> list[Part]:
        """A line for data_quality, where counts of all people would otherwise mislead."""
        reason = "people without the disease's codes were left on the server"
        return [] if self.people is None else [Part(ORIGIN, ORIGIN, passed_over=reason)]

    def rows(self, sql: str, origin: str) -> list[tuple[Any, ...]]:
        with self.stream(sql, origin) as batches:
            columns = batches.read_all().columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    @contextmanager
    def stream(self, sql: str, origin: str) -> Iterator[pa.RecordBatchReader]:
        try:
            with self._connection.cursor() as cursor:
                yield cursor.execute(sql).fetch_record_batch()
        except (self._connection.Error, pa.ArrowException, OSError) as error:
            state = getattr(error, "sqlstate", None)
            problem = PROBLEMS.get(
                state or "",
                f"reading it failed ({state or type(error).__name__}); see the server's log",
            )
            raise ReindicateError(f"PostgreSQL, {origin}: {problem}") from None

    def _selection(self, table: Table, declared: RawTable) -> "Selection":
        wanted = [name for name in table.types if declared.wants(name.lower())] or list(table.types)
        columns = ", ".join(
            f"{identifier(name)}::{_sent_as(table.types[name])} as {identifier(name.lower())}"
            for name in wanted
        )
        person = table.find(*PERSON_COLUMNS)
        chosen = (
            table.is_among(person, self.people) if person and self.people is not None else "true"
        )
        is_whole = all(
            table.find(column.name) or column.name in PERSON_COLUMNS for column in declared.columns
        )
        keep = declared.keep if declared.keeps_on_server and is_whole else "true"
        sql = (
            f"select * from (select {columns} from {table.sql} where {chosen}) as own where {keep}"
        )
        return Selection(self, sql, f"{table.schema}.{table.name}")


def _sent_as(own_type: str) -> str:
    """A zoned time is dated in the server's zone, as the database's other users see it."""
    if own_type.startswith("timestamp"):
        return "timestamp"
    return own_type if own_type in NATIVE_TYPES else "text"


@dataclass(frozen=True)
class Selection:
    server: Server
    sql: str
    origin: str

    def checksum(self) -> object:
        """Worked out on the server, so that rows which have not changed are not sent again."""
        hashes = "sum(hashtextextended(selected::text, 0))::text"
        return self.server.rows(
            f"select count(*), {hashes} from ({self.sql}) as selected", self.origin
        )

    def save(self, parquet_file: Path) -> None:
        with (
            self.server.stream(self.sql, self.origin) as batches,
            pq.ParquetWriter(parquet_file, batches.schema) as writer,
        ):
            for batch in batches:
                writer.write_batch(batch)


@contextmanager
def opened(source: Source) -> Iterator[Server]:
    with connect_postgres(str(source.url_variable), "source.url_variable") as connection:
        with connection.cursor() as cursor:
            cursor.execute("set transaction isolation level repeatable read, read only")
            cursor.execute("set local standard_conforming_strings to on")
        yield Server(connection, source)
