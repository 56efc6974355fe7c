"""Fill the `knowledge` schema, which the evidence marts join the newest runs through."""

import polars as pl
from duckdb import CatalogException, DuckDBPyConnection

from reindicate.evidence.joint.diseases import link_run_diseases
from reindicate.evidence.joint.labels import indication_matches, label_drugs, label_groups
from reindicate.evidence.joint.study_knowledge import as_condition, study_diseases, study_facts
from reindicate.evidence.knowledge import link_knowledge
from reindicate.evidence.knowledge.conditions import match_indications
from reindicate.evidence.knowledge.linking import CLAIMS_VOCABULARY
from reindicate.sql import transaction
from reindicate.study import Study, StudyFolder
from reindicate.warehouse.results.history import open_history
from reindicate.warehouse.stored.tables import latest_run

DRUGS = f"""
    select distinct 'screen' as kind, drug_id, drug_name
    from {latest_run("effect_estimates")} where level = 'ingredient'
    union
    select 'screen', ingredient_id, ingredient_name from {latest_run("drug_members")}
    union
    select 'literature', drug_id, drug_name
    from {latest_run("literature_rankings")} where level = 'ingredient'
    union
    select 'offlabel', drug_id, drug_name from {latest_run("offlabel_pairs")}
    union
    select 'preclinical', drug_id, drug_name from {latest_run("preclinical_scores")}
    order by 1 desc, 2, 3
"""
MEMBERS = f"""
    select level || ':' || drug_id as group_key, ingredient_id as drug_id
    from {latest_run("drug_members")} where level != 'ingredient'
"""


def link_evidence(folder: StudyFolder, study: Study) -> None:
    """Link the stored runs to one another and to the study's files, ahead of publishing."""
    with open_history(folder) as connection, transaction(connection):
        _link(connection, folder, study)


def _link(connection: DuckDBPyConnection, folder: StudyFolder, study: Study) -> None:
    drugs = connection.sql(DRUGS).pl().unique(["kind", "drug_id"], maintain_order=True)
    drugs = drugs.with_columns(vocabulary=pl.col("kind").replace("screen", CLAIMS_VOCABULARY))
    drugs = drugs.join(
        rxcuis(connection), on=["kind", "drug_id"], how="left", maintain_order="left"
    )
    knowledge = link_knowledge(study_facts(folder, study), drugs)
    diseases, disease_links = link_run_diseases(connection, study_diseases(folder, study))

    labels, matches = [], []
    if knowledge.uses.height:
        screened = knowledge.links.filter(kind="screen")
        members = connection.sql(MEMBERS).pl().join(screened, on="drug_id")
        for disease in diseases:
            matched = match_indications(knowledge.uses, disease)
            has_outcomes = study.disease is not None and study.disease.name == disease.name
            outcome_uses = [
                match_indications(knowledge.uses, as_condition(outcome, folder))
                for outcome in (study.outcomes if has_outcomes else [])
                if not outcome.is_all
            ]
            own = label_drugs(knowledge.drugs, matched, pl.concat([matched.clear(), *outcome_uses]))
            name = pl.lit(disease.name).alias("disease")
            labels += [part.with_columns(name) for part in (own, label_groups(own, members))]
            matches.append(indication_matches(matched).with_columns(name))

    # Published tables give a file's name, but not where it is kept.
    files = knowledge.files.with_columns(pl.col("source").str.replace(r".*[/\\]", ""))
    _replace(connection, "drug_links", [knowledge.links.drop("vocabulary", "rxcui")])
    _replace(connection, "disease_links", disease_links)
    _replace(connection, "labels", labels)
    _replace(connection, "matches", matches)
    _replace(connection, "files", [files])
    _replace(connection, "cutoffs", [pl.DataFrame({"k": study.knowledge.precision_at}).unique()])


def rxcuis(connection: DuckDBPyConnection) -> pl.DataFrame:
    """RxNorm's codes for the ingredients of the claims, where the study has read any."""
    query = "select 'screen' as kind, ingredient_id as drug_id, rxcui from omop.ingredient"
    try:
        return connection.sql(query).pl()
    except CatalogException:
        return pl.DataFrame(schema=dict.fromkeys(("kind", "drug_id", "rxcui"), pl.String))


def _replace(connection: DuckDBPyConnection, table: str, parts: list[pl.DataFrame]) -> None:
    connection.execute(f"delete from knowledge.{table}")
    for part in parts:
        connection.register("linked", part.to_arrow())
        connection.execute(f"insert into knowledge.{table} by name from linked")
        connection.unregister("linked")
