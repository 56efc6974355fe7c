"""What the indication tables say of each drug for a disease."""

import polars as pl

from reindicate.evidence.knowledge.facts import KNOWN_USE_STATUSES, STATUSES

# Published tables have over 1,500 drugs, and a drug that they lack has most likely failed to link.
# A shorter table is a list of treatments made for the study, and a drug that it lacks is not one.
MIN_DRUGS_OF_FULL_TABLE = 500
# A name is what a reader can check; a row without one is shown by its code.
INDICATION = pl.coalesce("disease_name", "disease_key")


def label_drugs(
    drugs: pl.DataFrame, matched: pl.DataFrame, outcome_uses: pl.DataFrame
) -> pl.DataFrame:
    """A row for each drug_key that the tables can speak of, from the output of `match_indications`.

    They speak of none if they do not know the disease: under another name, it would make every
    known treatment look like a discovery.
    """
    for_disease = _strongest_uses(matched)
    for_outcome = _strongest_uses(outcome_uses).filter(
        pl.col("label_status").is_in(["approved", "listed"])
    )
    drugs = drugs.select("drug_key")
    if for_disease.is_empty():
        drugs = drugs.clear()
    elif matched["drug_key"].n_unique() >= MIN_DRUGS_OF_FULL_TABLE:
        drugs = drugs.join(matched, on="drug_key", how="semi")
    return (
        drugs.join(for_disease, on="drug_key", how="left")
        .join(for_outcome.select("drug_key", outcome_indication="indication"), "drug_key", "left")
        .with_columns(pl.col("label_status").fill_null("not_listed"))
        .with_columns(is_known_use=pl.col("label_status").is_in(KNOWN_USE_STATUSES))
    )


def label_groups(labels: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """A class or combination (`group_key`) takes the strongest label of its members."""
    strength = pl.col("label_status").cast(pl.Enum([*STATUSES, "not_listed"]))
    return (
        members.join(labels, on="drug_key")
        .with_columns(pl.col("^.*indication$") + " (" + pl.col("drug_name") + ")")
        .with_columns(pl.col("outcome_indication").min().over("group_key"))
        .sort(strength, "indication")
        .unique("group_key", keep="first")
        .with_columns(drug_key="group_key")
        .select(labels.columns)
    )


def indication_matches(matched: pl.DataFrame) -> pl.DataFrame:
    """What was taken for the disease and what nearly was, so that a reader can correct it."""
    return (
        matched.filter(pl.col("matched_by").is_not_null() | pl.col("is_near_miss"))
        .group_by("matched_by", indication=INDICATION)
        .agg(n_drugs=pl.col("drug_key").n_unique())
    )


def _strongest_uses(matched: pl.DataFrame) -> pl.DataFrame:
    return (
        matched.drop_nulls("matched_by")
        .select("drug_key", label_status="status", indication=INDICATION)
        .sort(pl.col("label_status").cast(pl.Enum(STATUSES)), "indication")
        .unique("drug_key", keep="first")
    )
