"""What a DuckDB schema holds."""

from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from reindicate.sql import identifier, literal


@dataclass
class Table:
    comment: str | None
    types: dict[str, str] = field(default_factory=dict)
    column_comments: dict[str, str] = field(default_factory=dict)

    @property
    def has_runs(self) -> bool:
        """Other tables are snapshots, which each publication replaces."""
        return "run_id" in self.types

    def comment_statements(self, relation: str, kind: str = "table") -> list[str]:
        on_table = [f"comment on {kind} {relation} is {literal(self.comment or '')}"]
        return on_table + [
            f"comment on column {relation}.{identifier(column)} is {literal(comment)}"
            for column, comment in self.column_comments.items()
        ]


def tables_in(connection: DuckDBPyConnection, schema: str) -> dict[str, Table]:
    """Tables and views by name. Names that start with an underscore are bookkeeping."""
    rows = connection.sql(
        """
        with relations as (
            select table_oid, comment from duckdb_tables()
            union all
            select view_oid, comment from duckdb_views()
        )
        select table_name, relations.comment, column_name, data_type, columns.comment
        from duckdb_columns() as columns
        inner join relations using (table_oid)
        where database_name = current_database()
            and schema_name = $schema
            and not internal
            and not starts_with(table_name, '_')
        order by table_name, column_index
        """,
        params={"schema": schema},
    ).fetchall()
    tables: dict[str, Table] = {}
    for name, comment, column, data_type, column_comment in rows:
        table = tables.setdefault(name, Table(comment))
        table.types[column] = data_type
        if column_comment:
            table.column_comments[column] = column_comment
    return tables
