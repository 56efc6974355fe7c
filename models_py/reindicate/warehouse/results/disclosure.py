"""Apply the marts' disclosure control to rows that are shown before anything is stored."""

import duckdb
import polars as pl

from reindicate.sql import OFFLINE
from reindicate.study.publish import Publish
from reindicate.warehouse.stored import result_frame
from reindicate.warehouse.stored.frames import declared_columns
from reindicate.warehouse.stored.templates import DISCLOSURE_MACROS, rendered


def disclosed(table: str, exact: pl.DataFrame, settings: Publish) -> pl.DataFrame:
    """The rows as the table would publish them, for a table whose rules need no other table."""
    columns = {name: column for name, column in declared_columns(table).items() if "name" in column}
    rows = pl.concat([result_frame(table), exact], how="diagonal_relaxed").with_columns(
        run_id=pl.lit(""), **settings.limits
    )
    with duckdb.connect(config=dict(OFFLINE)) as connection:
        connection.register("exact", rows.to_arrow())
        return connection.sql(rendered(DISCLOSURE_MACROS).disclosed(columns, "exact")).pl()
