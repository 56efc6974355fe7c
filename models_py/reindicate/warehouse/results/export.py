"""Write the published tables as Parquet or CSV files."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import polars as pl
import polars.selectors as cs

from reindicate.atomic import make_folder
from reindicate.errors import ReindicateError
from reindicate.sql import identifier
from reindicate.study import StudyFolder
from reindicate.warehouse.results.reading import open_results, result_tables

# Spreadsheets skip white space, and some take the full-width signs for the plain ones.
STARTS_FORMULA = r"^(?:[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"
LIST_SEPARATOR = "; "


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists become text, and text that a spreadsheet would run gains a leading apostrophe."""
    flat = frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join(LIST_SEPARATOR))
    return flat.with_columns(cs.string().str.replace(STARTS_FORMULA, "'$0"))


def export_files(
    folder: StudyFolder,
    out: Path,
    file_format: Literal["csv", "parquet"] = "csv",
    run: str = "latest",
) -> list[Path]:
    """`run` is a run's id, `all`, or `latest` for the newest of each kind."""
    with open_results(folder) as connection:
        chosen = connection.sql(
            "select run_id, is_latest from runs "
            "where $run in (run_id, 'all') or ($run = 'latest' and is_latest)",
            params={"run": run},
        ).pl()
        if chosen.is_empty():
            raise ReindicateError(
                f"{folder.results}: has no run {run!r}; take a run_id from its `runs` table"
            )
        make_folder(out)
        # Files are moved in only when all are written, so a failure leaves an earlier export whole.
        with TemporaryDirectory(dir=out, prefix=".") as scratch:
            for name, table in result_tables(connection).items():
                rows = connection.sql(f"from {identifier(name)}").pl()
                if table.has_runs:
                    rows = rows.filter(pl.col("run_id").is_in(chosen["run_id"].to_list()))
                elif not chosen["is_latest"].any():
                    rows = rows.clear()
                draft = Path(scratch) / f"{name}.{file_format}"
                if file_format == "csv":
                    # Without the mark, Excel misreads every accented name.
                    spreadsheet_safe(rows).write_csv(draft, include_bom=True)
                else:
                    rows.write_parquet(draft)
            return [draft.replace(out / draft.name) for draft in sorted(Path(scratch).iterdir())]
