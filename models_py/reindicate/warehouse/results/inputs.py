"""What a screen read, for its row in `runs`."""

from typing import Any

from reindicate.warehouse import connect
from reindicate.warehouse.results.run import Run


def describe_inputs(run: Run) -> dict[str, Any]:
    with connect(run.folder) as connection:
        files = connection.sql(
            "select name, signature from raw.files where source_table is not null order by all"
        ).fetchall()
        # Months, since the first and last days are each some person's.
        [(first, last)] = connection.sql(
            """
            select strftime(min(start_date), '%B %Y'),
                strftime(max(end_date), '%B %Y')
            from omop.observation_period
            """
        ).fetchall()
    observed = first and {"from": first, "to": last}
    return {"cohort_build": run.cohort_build, "files": dict(files), "observed": observed}
