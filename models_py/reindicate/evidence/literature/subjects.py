"""Which drugs, classes and diseases get a profile, and what is known of them."""

from dataclasses import dataclass

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.joint.study_knowledge import study_facts
from reindicate.evidence.knowledge import (
    Facts,
    link_knowledge,
)
from reindicate.evidence.knowledge.conditions import Condition, match_indications
from reindicate.evidence.literature.abstracts import insert
from reindicate.evidence.literature.medicines import PRODUCT_NAMES, reason_not_a_drug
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
    contraindications: pl.DataFrame
    """drug, disease."""
    has_uses: bool
    concepts: pl.DataFrame
    ancestors: pl.DataFrame
    not_drugs: pl.DataFrame
    """id, name, drug_key, reason: the chemicals in the abstracts that get no profile."""
    counts: dict[str, int]
    """What became of the rows of the lexicon and of the tables, for the run's summary."""


def literature_facts(folder: StudyFolder, study: Study, settings: Literature) -> Facts:
    """The tables of the `knowledge` section, and the section's own."""
    return study_facts(folder, study, [*settings.indications, *settings.drug_tables])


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
    knowledge = link_knowledge(facts, _as_in_tables(substances, facts))
    substances = substances.join(knowledge.links, left_on="concept_id", right_on="drug_id")
    # A protein is a drug, as interferon is, if a table gives it a use.
    is_used = pl.col("drug_key").is_in(knowledge.uses["drug_key"].unique().implode())
    substances = substances.filter(is_chemical | is_named | is_used)
    reason: pl.Expr
    if settings.drugs:
        reason = pl.when(~is_named).then(pl.lit("it is not in literature.drugs"))
    else:
        reason = reason_not_a_drug(knowledge, has_drug_tables, settings.medicines_only)
    substances = substances.with_columns(reason=reason)
    drugs = substances.filter(pl.col("reason").is_null())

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
    linked = link_uses(knowledge.uses, vocabulary, diseases)
    pairs = _profile_pairs(
        linked.join(knowledge.links, on="drug_key"), profiles, members, ancestors
    )
    uses = pairs.filter("is_known_use").select("drug", "disease").unique().sort(pl.all())
    # A table may give a drug as both, as for beta blockers in heart failure. The use stands.
    contraindications = (
        pairs.filter(status="contraindicated", is_exact=True, kind="ingredient")
        .select("drug", "disease")
        .join(uses, on=["drug", "disease"], how="anti")
        .unique()
    )
    is_unclassified = lexicon.left_out["is_unclassified"].to_list()
    return Subjects(
        profiles,
        members,
        uses,
        contraindications,
        has_uses=not knowledge.uses.is_empty(),
        concepts=concepts,
        ancestors=ancestors,
        not_drugs=substances.drop_nulls("reason").select(
            "name", "drug_key", "reason", id="concept_id"
        ),
        counts={
            "lexicon rows of other kinds": is_unclassified.count(False),
            "lexicon rows with no class and in no drug table": is_unclassified.count(True),
            "known uses": int(knowledge.uses["is_known_use"].sum()),
            "known uses linked to a disease": linked.filter("is_known_use")["use"].n_unique(),
        },
    )


def _as_in_tables(substances: pl.DataFrame, facts: Facts) -> pl.DataFrame:
    """The lexicon's drugs, under a product's name where the tables have only that."""
    listed = set(facts.statements.filter(kind="name")["value"].str.to_lowercase())
    products = {
        own: product
        for own, product in PRODUCT_NAMES.items()
        if product in listed and own.lower() not in listed
    }
    return substances.select(
        drug_id="concept_id",
        drug_name=pl.col("name").replace(products),
        vocabulary=pl.lit("lexicon"),
    )


def link_uses(uses: pl.DataFrame, vocabulary: Vocabulary, sought: list[Condition]) -> pl.DataFrame:
    """The rows of `uses` that link, numbered as `use`, with concept_id and is_exact.

    A row that is not exact, such as "plaque psoriasis", names a form of the concept.
    """
    uses = uses.with_row_index("use")
    # Tables give one concept id to names that differ widely, so each name is matched by itself.
    by_name = uses.with_columns(
        disease_key=pl.concat_str("disease_key", "disease_name", separator="|", ignore_nulls=True)
    )
    matches = vocabulary.matcher.link(by_name, "narrower").join(
        vocabulary.lexicon.concepts.filter(group="disorder"), on="concept_id", how="semi"
    )
    links = [
        by_name.join(matches, on="disease_key").select(
            "use", "concept_id", is_exact=pl.col("matched_by") != "narrower"
        )
    ]
    # The study's diseases have codes and other names too.
    for disease in sought if len(uses) else []:
        matched = match_indications(uses, disease).drop_nulls("matched_by")
        concept_id = pl.lit(vocabulary.concept_of[disease.name])
        links.append(matched.select("use", concept_id=concept_id, is_exact=True))
    return uses.join(pl.concat(links).unique(), on="use")


def subjects_table(profiles: pl.DataFrame, not_drugs: pl.DataFrame, least: int) -> pl.DataFrame:
    """The mart literature_subjects. `profiles` has n_abstracts."""
    n_abstracts = pl.col("n_abstracts")
    too_few = pl.format(f"literature.min_abstracts is {least}, and it has {{}}", n_abstracts)
    profiled = profiles.select("kind", "id", "name", "drug_key", n_abstracts).with_columns(
        left_out_because=pl.when(n_abstracts < least).then(too_few)
    )
    others = not_drugs.rename({"reason": "left_out_because"}).with_columns(kind=pl.lit("chemical"))
    return pl.concat([profiled, others], how="diagonal")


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


def _profile_pairs(
    linked: pl.DataFrame, profiles: pl.DataFrame, members: pl.DataFrame, ancestors: pl.DataFrame
) -> pl.DataFrame:
    """A class has the rows of its members, and a disease those of its subtypes."""
    of_broader = linked.join(ancestors, on="concept_id").with_columns(
        concept_id="ancestor_id", is_exact=False
    )
    diseases = profiles.filter(kind="disease").select(disease="profile", concept_id="id")
    drugs = members.join(profiles.remove(kind="disease"), on="profile").select(
        "kind", drug="profile", drug_id="concept_id"
    )
    return (
        pl.concat([linked, of_broader.drop("ancestor_id")])
        .join(diseases, on="concept_id")
        .join(drugs, on="drug_id")
    )
