"""A study's runs, one to a line."""

import polars as pl


def runs_table(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.select(
        pl.col("run_id").alias("Run"),
        pl.col("kind").alias("Kind"),
        pl.col("finished_at").dt.strftime("%Y-%m-%d %H:%M").alias("Finished (UTC)"),
        pl.when(pl.col("min_cell_count") > 1)
        .then(pl.format("under {}", "min_cell_count"))
        .otherwise(pl.lit("nothing"))
        .alias("Hides"),
    )
