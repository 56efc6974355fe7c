"""Choose the people to bring from the server: all who may have the disease, and few others.

The choice errs towards too many. Who really has the disease is decided in the warehouse, by the
same models as for files.
"""

import duckdb
import pyarrow as pa

from reindicate.errors import ReindicateError
from reindicate.ingest.ohdsi.cohort_tables import cohort_parts, table_starts
from reindicate.ingest.ohdsi.definitions import Definition
from reindicate.ingest.ohdsi.descendants import DESCENDANTS
from reindicate.ingest.ohdsi.references import references
from reindicate.ingest.postgres.server import Server, Table
from reindicate.sql import identifier
from reindicate.study import StudyFolder

# Each table in which a code set is found, with the start of its columns' names.
CODED_TABLES = {
    "condition_occurrence": "condition",
    "procedure_occurrence": "procedure",
    "observation": "observation",
    "measurement": "measurement",
}
_IS_FOUND_BY_CODES = """
    select bool_and(not is_death and not is_measurement and not has_drugs)
    from (
        select *, criterion_id in (select criterion_id from study.drug_terms) is true as has_drugs
        from study.criteria
    )
    where code_set_id in (select code_set_id from study.code_sets where role = 'disease')
"""
_ITEMS = """
    select concept_id, vocabulary, first_code, last_code
    from study.code_set_items inner join study.code_sets using (code_set_id)
    where role = 'disease' and not is_excluded
"""
# These vocabularies are large, and no range is of their codes.
_BILLING_CODES = """
    select concept_id, replace(concept_code, '.', '') as code from raw.concept
    where not regexp_matches(vocabulary_id, '^(SNOMED|RxNorm|NDC|LOINC|SPL)')
"""
_NAMED_CONCEPTS = f"""
    with items as ({_ITEMS})
    select concept_id from items where concept_id is not null
    union
    select codes.concept_id from ({_BILLING_CODES}) as codes
    inner join items on codes.code between items.first_code and items.last_code || '~'
    union
    select concept.concept_id from raw.concept
    inner join items on vocabulary_id = items.vocabulary and concept_code = items.first_code
"""
_MAPPED = """
    select {1} from raw.concept_relationship
    where relationship_id = 'Maps to' and {0} in (select unnest($ids::bigint[]))
"""
# Every word of a source value is tried as a code: undotted, and with any zeros that it lost.
_MATCHING_VALUES = rf"""
    with ranges as (
        select first_code, last_code from ({_ITEMS}) where first_code is not null
        union
        select code, code from ({_BILLING_CODES})
        where concept_id in (select unnest($ids::bigint[]))
    ),
    words as (
        select *, unnest(regexp_extract_all(
            upper(value || ' ' || regexp_replace(value, '(\d)\.?\s(\d)', '\1\2')),
            '[A-Z\d][A-Z\d.]*'
        )) as word
        from recorded
    ),
    codes as (
        select *, replace(unnest([word, '0' || word, '00' || word]), '.', '') as code from words
        where not regexp_matches(word, '^\d{{8}}')
    )
    select distinct value, concept_id
    from codes inner join ranges on code between first_code and last_code || '~'
"""


def people_with_disease(
    warehouse: duckdb.DuckDBPyConnection, server: Server, folder: StudyFolder
) -> list[str] | None:
    """Their ids, or None if it takes everyone to find them. The vocabulary must be loaded."""
    if warehouse.sql(_IS_FOUND_BY_CODES).fetchall() != [(True,)]:
        return None
    found = server.tables()
    if "condition_occurrence" not in found:
        raise ReindicateError(
            f"PostgreSQL: schema {server.source.cdm_schema} has no table condition_occurrence; "
            "correct source.cdm_schema"
        )
    concepts = {concept for (concept,) in warehouse.sql(_NAMED_CONCEPTS).fetchall()}
    tables = dict(CODED_TABLES)
    people: set[str] = set()
    for cohort in (each.cohort for each in references(warehouse, folder) if each.role == "disease"):
        if not isinstance(cohort, Definition):
            # A cohort's ids are read as numbers, and so cannot choose among ids that are text.
            if found["condition_occurrence"].has_text_ids:
                return None
            parts = cohort_parts(cohort, folder, server)
            starts = table_starts(warehouse, cohort, parts, server.source.date_format)
            people |= set(map(str, starts["person_id"].to_pylist()))
        elif (entering := _entry_concepts(cohort)) is None:
            return None
        else:
            concepts |= entering
            tables["drug_exposure"] = "drug"
    if concepts or warehouse.sql(_ITEMS).fetchall():
        coded = [(found[name], prefix) for name, prefix in tables.items() if name in found]
        people |= _people_with(warehouse, server, coded, concepts)
    if not people:
        raise ReindicateError(
            "PostgreSQL: nobody has the disease's codes; check them, and source.vocabulary_schema"
        )
    return sorted(people)


def _entry_concepts(definition: Definition) -> set[int] | None:
    """None where a cohort can start with a record that has none of its concepts."""
    searched = {name.replace("_", "") for name in [*CODED_TABLES, "drug_exposure"]}
    concepts: set[int] = set()
    for domain, criterion in definition.entry_criteria():
        keys = [key for key in criterion if key == "CodesetId" or key.endswith("SourceConcept")]
        sets = [criterion[key] for key in keys if criterion[key] is not None]
        if domain.lower() not in searched or not sets:
            return None
        concepts = concepts.union(*map(definition.concept_ids, sets))
    return concepts


def _people_with(
    warehouse: duckdb.DuckDBPyConnection,
    server: Server,
    tables: list[tuple[Table, str]],
    named: set[int],
) -> set[str]:
    concepts = _widened(warehouse, named)
    recorded = [row for table, prefix in tables for row in _recorded(server, table, prefix)]
    schema = pa.schema({"value": pa.string(), "concept_id": pa.int64()})
    listed = [dict(zip(schema.names, row, strict=True)) for row in recorded]
    warehouse.register("recorded", pa.Table.from_pylist(listed, schema))
    matching = warehouse.sql(_MATCHING_VALUES, params={"ids": sorted(concepts)}).fetchall()
    warehouse.unregister("recorded")
    # A row with both a code and a concept shows a mapping that the vocabulary may lack.
    concepts |= _descendants(warehouse, {concept for _, concept in matching if concept})
    wanted = {
        "concept_id": sorted(concepts - {0}),
        "source_concept_id": sorted(concepts - {0}),
        "source_value": sorted({value for value, _ in matching}),
    }
    selects = []
    for table, prefix in tables:
        columns = {table.find(f"{prefix}_{end}"): values for end, values in wanted.items()}
        tests = [table.is_among(column, values) for column, values in columns.items() if column]
        if (person := table.find("person_id")) and tests:
            selects.append(
                f"select distinct {identifier(person)}::text from {table.sql} "
                f"where {identifier(person)} is not null and ({' or '.join(tests)})"
            )
    return {person for (person,) in server.rows(" union ".join(selects), tables[0][0].schema)}


def _recorded(server: Server, table: Table, prefix: str) -> list[tuple[str, int | None]]:
    """Each source value that could hold a code, with the concepts recorded beside it."""
    value, concept = table.find(f"{prefix}_source_value"), table.find(f"{prefix}_concept_id")
    if not value or not concept or prefix == "drug":
        return []
    return server.rows(
        f"select distinct {identifier(value)}::text, {identifier(concept)}::bigint "
        f"from {table.sql} where {identifier(value)}::text ~ '[0-9]'",
        f"{table.schema}.{table.name}",
    )


def _widened(warehouse: duckdb.DuckDBPyConnection, concepts: set[int]) -> set[int]:
    """Add their standard concepts, all descendants, and every code that maps to any of those."""

    def mapped(given: str, found: str, ids: set[int]) -> set[int]:
        links = warehouse.sql(_MAPPED.format(given, found), params={"ids": sorted(ids)})
        return {concept for (concept,) in links.fetchall()}

    standard = _descendants(warehouse, concepts | mapped("concept_id_1", "concept_id_2", concepts))
    return standard | mapped("concept_id_2", "concept_id_1", standard)


def _descendants(warehouse: duckdb.DuckDBPyConnection, concepts: set[int]) -> set[int]:
    found = warehouse.sql(DESCENDANTS, params={"ids": sorted(concepts)})
    return {descendant for _, descendant in found.fetchall()}
