"""What a screen read, for its row in `runs`."""

from typing import Any

from reindicate.warehouse import connect
from reindicate.warehouse.results.run import Run


def describe_inputs(run: Run) -> dict[str, Any]:
    with connect(run.folder) as connection:
        files = connection.sql(
            "select name, signature from raw.files where source_table is not null order by all"
        ).fetchall()
    return {"cohort_build": run.cohort_build, "files": dict(files)}
