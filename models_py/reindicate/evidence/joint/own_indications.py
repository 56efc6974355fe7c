"""Mark the trials whose outcome is what their drug is given for.

Many people start a drug before its indication is coded, so the drug seems to cause it.
"""

from bisect import bisect_left
from collections.abc import Mapping

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.joint.linking import rxcuis
from reindicate.evidence.joint.study_knowledge import study_facts
from reindicate.evidence.knowledge import Facts, link_knowledge
from reindicate.evidence.knowledge.conditions import ICD_COLUMNS
from reindicate.study import Study, StudyFolder
from reindicate.terminology.diseases import DiseaseMatcher
from reindicate.terminology.icd import listed_ranges
from reindicate.warehouse import connect

PAIR = ["level", "drug_id", "outcome"]
RECORDED_CODES = """
    select distinct codes.icd_version, codes.code, definitions.outcome
    from cohorts.outcome_definitions as definitions
    inner join cohorts.code_set_members as members on definitions.outcome_id = members.code_set_id
    inner join omop.event_codes as codes using (domain, code_id)
    where definitions.role != 'negative_control' and codes.icd_version is not null
    order by all
"""


def with_own_indications(
    frames: Mapping[str, pl.DataFrame], folder: StudyFolder, study: Study
) -> dict[str, pl.DataFrame]:
    """Fill in `own_indication`. Whoever names an outcome may mean to test a known benefit."""
    trials = frames["effect_estimates"]
    is_judged = pl.lit(study.has_all_outcomes) | (pl.col("direction") == "harm")
    judged = trials.filter(is_judged)
    if judged.is_empty():
        return dict(frames)
    with connect(folder) as connection:
        apparent = connection.sql("from cohorts.apparent_indications").pl()
        found = [apparent.with_columns(found=pl.lit("apparent"))]
        if study.knowledge.indications:
            facts = study_facts(folder, study)
            listed = _listed(connection, facts, judged, frames["drug_members"])
            found.append(listed.with_columns(found=pl.lit("listed")))
    marked = (
        trials.join(pl.concat(found).unique(PAIR, keep="last"), PAIR, "left", maintain_order="left")
        .with_columns(own_indication=pl.when(is_judged).then("found"))
        .drop("found")
    )
    return {**frames, "effect_estimates": marked}


def _listed(
    connection: DuckDBPyConnection, facts: Facts, trials: pl.DataFrame, members: pl.DataFrame
) -> pl.DataFrame:
    """A class, group or combination has the indications of each of its ingredients."""
    alone = trials.filter(level="ingredient").select(
        "level", "drug_id", ingredient_id="drug_id", ingredient_name="drug_name"
    )
    parts = pl.concat([alone, members.select(alone.columns)]).unique()
    drugs = parts.select(drug_id="ingredient_id", drug_name="ingredient_name").unique()
    knowledge = link_knowledge(facts, drugs.join(rxcuis(connection), "drug_id", "left"))
    links = knowledge.links.select("drug_key", ingredient_id="drug_id")
    uses = knowledge.uses.filter("is_known_use").join(links, "drug_key")

    names = trials.select(concept_id="outcome", term="outcome").unique()
    by_name = DiseaseMatcher(names).link(uses, "narrower").rename({"concept_id": "outcome"})
    matched = [uses.join(by_name, "disease_key")]
    recorded = connection.sql(RECORDED_CODES).pl()
    for version, column in ICD_COLUMNS.items():
        codes, outcomes = map(list, recorded.filter(icd_version=version).drop("icd_version"))
        # `~` sorts after every character of a code, so a range takes in its last prefix.
        by_code = {
            (cell, outcome)
            for cell in uses[column].drop_nulls().unique()
            for each in listed_ranges(cell, version)
            for outcome in outcomes[
                bisect_left(codes, each.first) : bisect_left(codes, each.last + "~")
            ]
        }
        schema = {column: pl.String, "outcome": pl.String}
        matched.append(uses.join(pl.DataFrame(list(by_code), schema, orient="row"), column))
    pairs = pl.concat(each.select("ingredient_id", "outcome") for each in matched)
    return parts.join(pairs, "ingredient_id").select(PAIR)
