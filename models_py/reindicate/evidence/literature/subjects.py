"""Which drugs, classes and diseases get a profile, and what is known of them."""

from dataclasses import dataclass

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.joint.study_knowledge import study_facts
from reindicate.evidence.knowledge import (
    DrugKnowledge,
    Facts,
    link_knowledge,
    read_facts,
)
from reindicate.evidence.knowledge.conditions import Condition, match_indications
from reindicate.evidence.literature.abstracts import insert
from reindicate.evidence.literature.names import Vocabulary
from reindicate.study import Study, StudyFolder
from reindicate.study.literature import Literature

ATC_LEVEL_4 = 5
MEMBERS = {"id": pl.String, "name": pl.String, "concept_id": pl.String}


@dataclass(frozen=True)
class Subjects:
    profiles: pl.DataFrame
    """profile (from 0), kind (ingredient, class or disease), id, name, drug_key, atc_level_1,
    is_study_disease."""
    members: pl.DataFrame
    """profile, concept_id: the concepts whose abstracts make each profile."""
    uses: pl.DataFrame
    """drug, disease: the profiles of each known use."""
    has_uses: bool
    concepts: pl.DataFrame
    ancestors: pl.DataFrame
    n_unlisted: int
    """Chemicals in the abstracts that are not among the drugs."""


def literature_facts(folder: StudyFolder, study: Study, settings: Literature) -> Facts:
    """The tables of the `knowledge` section, and the section's own."""
    own = read_facts(map(folder.resolve, [*settings.indications, *settings.drug_tables]))
    return Facts.concat([study_facts(folder, study), own])


def choose_subjects(
    connection: DuckDBPyConnection,
    vocabulary: Vocabulary,
    facts: Facts,
    settings: Literature,
    diseases: list[Condition],
    has_drug_tables: bool,
) -> Subjects:
    lexicon, concept_of = vocabulary.lexicon, vocabulary.concept_of
    mentioned = connection.sql("select distinct concept_id from literature.mentions").pl()
    wanted = pl.Series([*mentioned["concept_id"], *concept_of.values()], dtype=pl.String)
    concepts = lexicon.concepts.filter(pl.col("concept_id").is_in(wanted.implode()))
    ancestors = lexicon.ancestors(concepts["concept_id"])
    is_chemical = pl.col("group") == "chemical"
    is_named = pl.col("concept_id").is_in([concept_of[name] for name in settings.drugs])

    substances = concepts.filter(is_chemical | is_named | (pl.col("group") == "gene"))
    knowledge = link_knowledge(
        facts,
        substances.select(drug_id="concept_id", drug_name="name", vocabulary=pl.lit("lexicon")),
    )
    substances = substances.join(knowledge.links, left_on="concept_id", right_on="drug_id")
    # A protein is a drug, as interferon is, if a table gives it a use.
    is_used = pl.col("drug_key").is_in(knowledge.uses["drug_key"].unique().implode())
    is_drug = is_used | (is_chemical & (pl.col("is_linked") | (not has_drug_tables)))
    drugs = substances.filter(is_named if settings.drugs else is_drug)

    # A study's disease goes by the study's own name for it, unless that is an id.
    study_name = {concept_of[disease.name]: disease.name for disease in reversed(diseases)}
    is_study_disease = pl.col("concept_id").is_in(list(study_name))
    renamed = {key: name for key, name in study_name.items() if key.lower() != name.lower()}
    disorders = concepts.filter(is_study_disease | (pl.col("group") == "disorder")).with_columns(
        name=pl.col("concept_id").replace_strict(renamed, default=pl.col("name")),
        is_study_disease=is_study_disease,
    )
    codes = knowledge.properties.filter(kind="atc").with_columns(pl.col("value").str.to_uppercase())
    members = pl.concat(
        [
            drugs.select(
                "concept_id", "name", "drug_key", id="concept_id", kind=pl.lit("ingredient")
            ),
            _classes(drugs, codes, vocabulary, ancestors, settings).with_columns(
                kind=pl.lit("class")
            ),
            disorders.drop("group").with_columns(id="concept_id", kind=pl.lit("disease")),
        ],
        how="diagonal",
    )
    level_1 = pl.col("value").str.head(1).mode().min()
    profiles = (
        members.drop("concept_id")
        .unique(["kind", "id"])
        .join(codes.group_by("drug_key").agg(atc_level_1=level_1), on="drug_key", how="left")
        .with_columns(pl.col("is_study_disease").fill_null(False))
        .sort("kind", "id")
        .with_row_index("profile")
    )
    members = members.join(profiles, on=["kind", "id"]).select("profile", "concept_id").unique()
    return Subjects(
        profiles,
        members,
        _known_uses(knowledge, profiles, members, vocabulary, diseases),
        has_uses=not knowledge.uses.is_empty(),
        concepts=concepts,
        ancestors=ancestors,
        n_unlisted=len(substances.filter(is_chemical)) - len(drugs.filter(is_chemical)),
    )


def store_subjects(
    connection: DuckDBPyConnection, subjects: Subjects, settings: Literature
) -> None:
    """Store the profiles' concepts and the limits, from which dbt counts abstracts and words."""
    members = subjects.members.join(subjects.profiles.select("profile", "kind"), on="profile")
    subtypes = (
        members.filter(kind="disease")
        .join(subjects.ancestors, left_on="concept_id", right_on="ancestor_id")
        .select("profile", pl.col("concept_id_right").alias("concept_id"), "kind")
    )
    limits = settings.model_dump(include={"max_modelled_abstracts", "map_min_abstracts"})
    tables = {
        "profile_concepts": pl.concat(
            [members.with_columns(is_subtype=False), subtypes.with_columns(is_subtype=True)]
        ),
        "settings": pl.DataFrame([limits]),
    }
    for table, rows in tables.items():
        connection.execute(f"delete from literature.{table}")
        insert(connection, table, rows)


def _classes(
    drugs: pl.DataFrame,
    codes: pl.DataFrame,
    vocabulary: Vocabulary,
    ancestors: pl.DataFrame,
    settings: Literature,
) -> pl.DataFrame:
    """Members of the study's classes, and of the ATC level 4 classes of two or more drugs."""
    rows = []
    for each in settings.classes:
        itself = vocabulary.concept_of[each.name]
        below = ancestors.filter(ancestor_id=itself)["concept_id"]
        listed = (vocabulary.concept_of[drug] for drug in each.drugs)
        rows += [(f"class:{each.name}", each.name, member) for member in (itself, *below, *listed)]
    names = pl.col("name").sort()
    examples = pl.concat_str(
        names.head(3).str.join(", "), pl.when(pl.len() > 3).then(pl.lit(", ...")), ignore_nulls=True
    )
    by_atc = (
        drugs.join(codes.filter(pl.col("value").str.len_chars() >= ATC_LEVEL_4), on="drug_key")
        .select("name", "concept_id", id=pl.col("value").str.head(ATC_LEVEL_4))
        .unique()
        .group_by("id")
        .agg("concept_id", examples=examples)
        .filter(pl.col("concept_id").list.len() > 1)
        .select("id", name=pl.format("{} ({})", "id", "examples"), concept_id="concept_id")
        .explode("concept_id")
    )
    return pl.concat([pl.DataFrame(rows, MEMBERS, orient="row"), by_atc])


def _known_uses(
    knowledge: DrugKnowledge,
    profiles: pl.DataFrame,
    members: pl.DataFrame,
    vocabulary: Vocabulary,
    sought: list[Condition],
) -> pl.DataFrame:
    """A class has the uses of its members."""
    diseases = profiles.filter(kind="disease").select(disease="profile", concept_id="id")
    uses = knowledge.uses.filter("is_known_use")
    links = [vocabulary.matcher.link(uses).drop("matched_by")]
    # The study's diseases are also matched loosely, so that "chronic heart failure" is flagged.
    for disease in sought if len(uses) else []:
        matched = match_indications(uses, disease).drop_nulls("matched_by")
        concept_id = pl.lit(vocabulary.concept_of[disease.name])
        links.append(matched.select("disease_key", concept_id=concept_id).unique())
    drug_members = members.join(
        profiles.filter(pl.col("kind") != "disease"), on="profile", how="semi"
    )
    return (
        uses.join(pl.concat(links), on="disease_key")
        .join(diseases, on="concept_id")
        .join(knowledge.links, on="drug_key")
        .join(drug_members, left_on="drug_id", right_on="concept_id")
        .select(drug="profile", disease="disease")
        .unique()
        .sort("drug", "disease")
    )
