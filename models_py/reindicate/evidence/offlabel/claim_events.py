"""Coded claims as events: fills stand for drug mentions, and diagnoses for conditions."""

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.offlabel.coded_events import CodedEvents
from reindicate.evidence.offlabel.known_uses import KnownUses

# Diagnoses and ingredients are numbered together.
_CODES = """
    create or replace temp table offlabel_claim_codes as
    select row_number() over (order by condition_code_id, ingredient_id)::uinteger as code, *
    from (
        select distinct condition_code_id from omop.condition_occurrence
        union all by name
        select distinct ingredient_id from omop.drug_exposure
    )
"""
_EVENTS = """
    select hash(person_id) as person_id, event_date, code, null::bigint as sentence_id
    from (
        select person_id, condition_date as event_date, code
        from omop.condition_occurrence inner join offlabel_claim_codes using (condition_code_id)
        union all
        select person_id, fill_date, code
        from omop.drug_exposure inner join offlabel_claim_codes using (ingredient_id)
    )
"""
_DRUGS = """
    select code, ingredient_id as drug_id, ingredient_name as drug_name, rxcui,
        'omop' as vocabulary
    from offlabel_claim_codes inner join omop.ingredient using (ingredient_id)
    order by code
"""
_MATCHES = """
    with conditions as (
        select numbered.code, coded.icd_version, coded.code as icd_code, coded.concept_id
        from offlabel_claim_codes as numbered
        inner join omop.condition_code as coded using (condition_code_id)
    ),
    disease_concepts as (
        select disease_key, try_cast(identifier[6:] as bigint) as concept_id
        from disease_ids where starts_with(identifier, 'omop:')
        union
        select disease_key, concept_id
        from disease_ids inner join raw.concept on identifier = 'snomed:' || concept_code
        where vocabulary_id = 'SNOMED'
    ),
    matches as (
        select conditions.code, ranges.disease_key
        from conditions inner join disease_ranges as ranges
            on conditions.icd_code between ranges.first_code and ranges.last_code || '~'
        where conditions.icd_version = ranges.icd_version
        union
        select conditions.code, diseases.disease_key
        from conditions
        inner join omop.concept_ancestor on conditions.concept_id = descendant_concept_id
        inner join disease_concepts as diseases on ancestor_concept_id = diseases.concept_id
    )
    select code, disease_key from conditions left join matches using (code)
"""


def claim_events(connection: DuckDBPyConnection, known: KnownUses) -> CodedEvents:
    """The OMOP layer must be built. The numbering stays in a temporary table of this connection."""
    connection.execute(_CODES)
    connection.register("disease_ranges", _icd_ranges(known.uses).to_arrow())
    ids = known.uses.select("disease_key", identifier="disease_ids").explode("identifier")
    connection.register("disease_ids", ids.unique().to_arrow())
    matches = connection.sql(_MATCHES).pl()
    indications = _indications(matches.drop_nulls(), known.uses)
    conditions = (
        matches.join(indications, on="disease_key", how="left")
        .select("code", "indication_id")
        .unique()
    )
    [(n_people,)] = connection.sql(f"select count(distinct person_id) from ({_EVENTS})").fetchall()
    return CodedEvents(
        source="claims",
        n_people=n_people,
        query=_EVENTS,
        drugs=connection.sql(_DRUGS).pl(),
        conditions=conditions,
        indications=indications,
        subtypes=_subtypes(conditions.drop_nulls()),
        counts=[],
    )


def _icd_ranges(uses: pl.DataFrame) -> pl.DataFrame:
    """A cell may list prefixes and ranges. Spreadsheets drop the zero of ICD-9's 042."""
    items = pl.col("codes").str.to_uppercase().str.extract_all(r"[\w.]+(\s*-\s*[\w.]+)?")
    ends = pl.col("codes").str.extract_all(r"[\w.]+")

    def plain(code: pl.Expr) -> pl.Expr:
        padded = code.str.replace(r"^(\d)(\.|$)", "0${1}${2}").str.replace(
            r"^(\d\d)(\.|$)", "0${1}${2}"
        )
        return padded.str.replace_all(".", "", literal=True)

    return (
        pl.concat(
            uses.select("disease_key", icd_version=version, codes=f"icd{version}")
            for version in (9, 10)
        )
        .unique()
        .with_columns(items)
        .explode("codes")
        .select(
            "disease_key",
            "icd_version",
            first_code=plain(ends.list.first()),
            last_code=plain(ends.list.last()),
        )
        .filter(pl.col("first_code") != "")
    )


def _indications(matches: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    """Diseases that cover the very same codes cannot be told apart, and become one indication."""
    names = uses.group_by("disease_key").agg(name=pl.col("disease_name").min(), n_uses=pl.len())
    return (
        matches.group_by("disease_key")
        .agg(pl.col("code").sort())
        .join(names, on="disease_key")
        .sort("n_uses", "disease_key", descending=[True, False])
        .select(
            "disease_key",
            indication_id=pl.col("disease_key").first().over("code"),
            indication_name=pl.coalesce("name", "disease_key").first().over("code"),
        )
    )


def _subtypes(conditions: pl.DataFrame) -> pl.DataFrame:
    """An indication lies below another that covers all its codes."""
    return (
        conditions.with_columns(n_codes=pl.len().over("indication_id"))
        .join(conditions.rename({"indication_id": "broader_id"}), on="code")
        .group_by("indication_id", "broader_id", "n_codes")
        .len()
        .filter(pl.col("len") == pl.col("n_codes"), pl.col("indication_id") != pl.col("broader_id"))
        .select("indication_id", "broader_id")
    )
