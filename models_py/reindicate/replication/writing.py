"""Store a combination of databases as a run in a results.duckdb of its own."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.atomic import make_folder
from reindicate.errors import ReindicateError
from reindicate.fingerprints import file_digest
from reindicate.replication.databases import Database, code_differences, strictest_fdr
from reindicate.sql import OFFLINE
from reindicate.study import StudyFolder
from reindicate.warehouse.results.reading import open_results
from reindicate.warehouse.results.results_file import write_results
from reindicate.warehouse.results.run import new_run_id, utc_now, versions
from reindicate.warehouse.stored.catalog import Table
from reindicate.warehouse.stored.schema import columns_of, published_models, unstored_tables
from reindicate.warehouse.stored.tables import COMBINE, extend_tables


def write_combined(
    folder: StudyFolder, databases: Sequence[Database], frames: Mapping[str, pl.DataFrame]
) -> None:
    """Earlier combinations in the folder are kept. A study's own results are never replaced."""
    not_ours = ReindicateError(f"{folder.root}: holds a study; give --out a folder of its own")
    if folder.study_file.exists() or folder.warehouse.exists():
        raise not_ours
    with duckdb.connect(config=dict(OFFLINE)) as connection:
        names = _create_tables(connection)
        if folder.results.exists():
            with open_results(folder) as earlier:
                if earlier.sql("from runs where kind <> ?", params=[COMBINE]).fetchall():
                    raise not_ours
                for name in names:
                    _insert(connection, name, earlier.table(name).pl())
        connection.execute("update runs set is_latest = false")
        run = _run(databases, connection.table("runs").pl().height + 1)
        for name, rows in {"runs": run, **frames}.items():
            _insert(connection, name, rows.with_columns(run_id=pl.lit(run["run_id"].item())))
        make_folder(folder.root)
        with TemporaryDirectory(dir=folder.root, prefix=".draft-") as scratch:
            write_results(connection, "main", folder.results, Path(scratch))


def _create_tables(connection: DuckDBPyConnection) -> list[str]:
    tables = {"runs": published_models()["runs"], **unstored_tables("combined")}
    extend_tables(connection, {("main", name): columns_of(each) for name, each in tables.items()})
    for name, table in tables.items():
        comments = {column: each["description"] for column, each in columns_of(table).items()}
        for statement in Table(table["description"], {}, comments).comment_statements(name):
            connection.execute(statement)
    return list(tables)


def _insert(connection: DuckDBPyConnection, table: str, rows: pl.DataFrame) -> None:
    connection.register("_rows", rows.to_arrow())
    connection.execute(f"insert into {table} by name from _rows")


def _run(databases: Sequence[Database], number: int) -> pl.DataFrame:
    now, first, runs = utc_now(), databases[0], [database.run for database in databases]
    trial = first.trials.row(0, named=True)
    inputs = {
        "databases": [
            {"name": each.name, "run_id": each.run["run_id"], "sha256": file_digest(each.path)}
            for each in databases
        ],
        "other_codes": code_differences(databases),
    }
    row = {
        "run_id": new_run_id(now),
        "kind": COMBINE,
        "is_latest": True,
        "run_number": number,
        "study_name": first.run["study_name"],
        "database": ", ".join(database.name for database in databases),
        "disease": trial["disease"],
        "follow_up_days": trial["follow_up_days"],
        "looks_ahead": first.run["looks_ahead"],
        "caveat": first.run["caveat"],
        "started_at": now,
        "finished_at": now,
        "is_simulated": any(run["is_simulated"] for run in runs),
        # Its rows are copies, and so are only as well hidden as the laxest file's.
        "min_cell_count": min(run["min_cell_count"] for run in runs),
        "round_to": min(run["round_to"] or 1 for run in runs),
        "study": json.dumps({"analysis": {"fdr": strictest_fdr(databases)}}),
        "inputs": json.dumps(inputs),
        "versions": json.dumps(versions()),
    }
    return pl.DataFrame([row])
