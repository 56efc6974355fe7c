"""What the indication tables say of a study's results, for the terminal."""

import polars as pl

from reindicate.report.terminal import Output
from reindicate.study import StudyFolder
from reindicate.warehouse.results import open_results

MAX_ROWS = 15


def show_labels(output: Output, folder: StudyFolder) -> None:
    with open_results(folder) as results:
        hits = results.sql(
            "select drug_name as drug, verdict, replace(finding, '_', ' ') as finding, "
            "indication "
            "from candidate_evidence where finding is not null order by disease, position"
        ).pl()
        unmatched = results.sql(
            "select disease from candidate_evidence except "
            "select disease from indication_matches where matched_by is not null order by 1"
        ).fetchall()
        near_misses = results.sql(
            "select indication from indication_matches where matched_by is null "
            "order by n_drugs desc, indication limit 5"
        ).fetchall()
        precision = results.sql("from precision_at_k order by disease, scope, method, k").pl()
        unlinked = results.sql("from drug_linkage where n_unlinked > 0 and source = 'screen'").pl()
        n_unused = results.sql("from knowledge_files").pl()["n_unused_rows"].sum()
    beside_screen = precision.filter(scope="screened drugs")
    cut = f" (first {MAX_ROWS} of {hits.height})" if hits.height > MAX_ROWS else ""
    show_rounded(output, f"Hits and their known indications{cut}", hits.head(MAX_ROWS))
    show_rounded(
        output,
        "Share of known treatments among the first K drugs",
        by_k(
            beside_screen if beside_screen.height else precision,
            ["disease", "scope", "method", "n_drugs", "chance"],
        ),
    )
    for (disease,) in unmatched:
        output.warn(f"No indication matches {disease!r}, so its drugs have no label status.")
    if near_misses:
        names = "; ".join(name for (name,) in near_misses)
        output.tell(
            f"Not taken for the disease (add any that are to knowledge.disease_names): {names}."
        )
    for row in unlinked.iter_rows(named=True):
        output.tell(
            f"{row['n_unlinked']:,} of {row['n_drugs']:,} screened drugs are in no other "
            "source (see drug_linkage)."
        )
    if n_unused:
        output.warn(f"Rows that lack a drug or a disease: {n_unused:,} (see knowledge_files).")


def by_k(table: pl.DataFrame, index: list[str]) -> pl.DataFrame:
    """A column of precision for each K."""
    return table.group_by(index, maintain_order=True).agg(
        pl.col("precision").filter(pl.col("k") == k).first().alias(f"at {k}")
        for k in table["k"].drop_nulls().unique().sort()
    )


def show_rounded(output: Output, title: str, table: pl.DataFrame) -> None:
    if table.height:
        rounded = table.with_columns(pl.col(pl.Float64).round(3))
        output.show(title, rounded.rename(lambda column: column.replace("_", " ")))
