"""Who is in the cohorts, and how large each trial would be."""

import polars as pl

from reindicate.study import Study

HIDDEN = "hidden"
MAX_WARNINGS = 10


def count(column: str) -> pl.Expr:
    """A published count, or a word for one that is hidden."""
    return pl.col(column).map_elements("{:,}".format, return_dtype=pl.String).fill_null(HIDDEN)


def in_words(column: str) -> pl.Expr:
    return pl.col(column).str.replace_all("_", " ")


def matches_table(matches: pl.DataFrame) -> pl.DataFrame:
    """Rows whose role is a key, such as `candidates.only`, hold a problem and no count."""
    code_sets = matches.filter(~pl.col("role").str.contains(".", literal=True))
    return code_sets.sort(
        pl.col("role") != "disease", pl.col("role") != "outcome", "role", "name"
    ).select(
        in_words("role").alias("Role"),
        pl.col("name").alias("Name"),
        count("n_people").alias("People"),
    )


def control_matches(controls: pl.DataFrame) -> str:
    """There are dozens, so they share a line."""
    counts = controls.sort("name").select(pl.format("{} ({})", "name", count("n_people")))
    return f"People matched by each negative control: {', '.join(counts.to_series())}."


def match_warnings(matches: pl.DataFrame) -> list[str]:
    """One line per problem, since dozens of negative controls can share it."""
    problems = matches.drop_nulls("problem").sort("role", "name")
    shared = problems.group_by(in_words("role"), "problem", maintain_order=True).agg(
        pl.format("'{}'", "name")
    )
    return [
        f"{role} {', '.join(names)}: {'each ' * (len(names) > 1)}{problem}"
        for role, problem, names in shared.rows()
    ]


def quality_warnings(quality: pl.DataFrame) -> list[str]:
    warnings = quality.filter(severity="warning").sort("n_rows", descending=True, nulls_last=True)
    lines = [
        f"{table}: {'' if n_rows is None else f'{n_rows:,} '}{measure}"
        + (f" ({detail})" if detail else "")
        for table, measure, detail, n_rows in warnings.select(
            "source_table", in_words("measure"), "detail", "n_rows"
        ).rows()
    ]
    if len(lines) > MAX_WARNINGS:
        lines[MAX_WARNINGS:] = [f"{len(lines) - MAX_WARNINGS} more are in the table data_quality"]
    return lines


def attrition_table(attrition: pl.DataFrame) -> pl.DataFrame:
    """Rules that lose nothing are left out."""
    is_first = pl.col("step") == pl.col("step").min().over("unit")
    return (
        attrition.filter(is_first | pl.col("n_lost").ne_missing(0))
        .sort(pl.col("unit") != "people", pl.col("unit") != "index_dates", "unit", "step")
        .select(
            in_words("unit").alias("Counting"),
            pl.col("rule").alias("Rule"),
            count("n_remaining").alias("Remaining"),
            count("n_lost").alias("Lost"),
        )
    )


def why_no_trials(attrition: pl.DataFrame, study: Study) -> str:
    emptied = attrition_table(attrition).filter(pl.col("Remaining") == "0")["Rule"]
    cause = f": nothing was left after the rule '{emptied[0]}'" if len(emptied) else ""
    return (
        f"No drug qualified{cause}. A drug needs {study.candidates.min_users:,} eligible new users "
        "(candidates.min_users)."
    )


def feasibility_table(trials: pl.DataFrame) -> pl.DataFrame:
    detectable = "minimum_detectable_risk_difference"
    return trials.sort("outcome", detectable, "drug_name", nulls_last=True).select(
        pl.col("outcome").alias("Outcome"),
        pl.when(level="class")
        .then(pl.col("drug_name") + " (class)")
        .otherwise("drug_name")
        .alias("Drug"),
        in_words("comparator").alias("Against"),
        count("n_users").alias("Users"),
        count("n_comparators").alias("Comparators"),
        count("n_events").alias("Events"),
        count("n_censored").alias("Lost early"),
        pl.when("has_short_follow_up")
        .then(pl.lit("follow-up too short"))
        .otherwise(pl.col(detectable).map_elements("{:.1%}".format, return_dtype=pl.String))
        .alias("Detectable difference"),
    )
