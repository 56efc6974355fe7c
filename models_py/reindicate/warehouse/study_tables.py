"""The study's settings and code lists as tables, so that no user text is spliced into SQL."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.study import Study, StudyFolder
from reindicate.study.code_lists import code_set_items
from reindicate.study.code_sets import BUILT_IN_CONTROLS, CodeSet, NegativeControl, Outcome
from reindicate.study.protocol import combination_parts
from reindicate.study.protocol_registry import CohortRules
from reindicate.study.source import Source
from reindicate.terminology.drug_names import NO_DRUG_ALONE, SALT_OR_ESTER_SUFFIX

ATC_CODE_LENGTHS = {1: 1, 2: 3, 3: 4, 4: 5}

SETTINGS = {
    **dict.fromkeys(CohortRules.model_fields, pl.Boolean),
    "is_everyone": pl.Boolean,
    "count_reported_drugs": pl.Boolean,
    "min_age": pl.Int32,
    "max_age": pl.Int32,
    "index_from": pl.Date,
    "index_to": pl.Date,
    "baseline_days": pl.Int32,
    "follow_up_days": pl.Int32,
    "challenge_lag_days": pl.Int32,
    "gap_days": pl.Int32,
    "persistence_days": pl.Int32,
    "tries_ingredients": pl.Boolean,
    "tries_classes": pl.Boolean,
    "tries_combinations": pl.Boolean,
    "tries_every_drug": pl.Boolean,
    "min_users": pl.Int32,
    "max_combinations": pl.Int32,
    "same_class_length": pl.Int32,
    "max_per_user": pl.Int64,
    "seed": pl.Int64,
}
SOURCE_SETTINGS = {
    "max_gap_days": pl.Int32,
    "data_from": pl.Date,
    "data_to": pl.Date,
    "death_grace_days": pl.Int32,
    "require_mental_health_claims": pl.Boolean,
    "count_preliminary_diagnoses": pl.Boolean,
}
DRUG_CLASSES = {"drug": pl.String, "atc_code": pl.String}
STRATEGIES = {"position": pl.Int32, "comparator": pl.String}
CODE_SETS = {
    "code_set_id": pl.Int32,
    "role": pl.String,
    "name": pl.String,
    "is_built_in": pl.Boolean,
    "is_inpatient_only": pl.Boolean,
    "min_claims": pl.Int32,
    "min_days_apart": pl.Int32,
    "max_days_apart": pl.Int32,
    "inpatient_suffices": pl.Boolean,
    "lag_days": pl.Int32,
}
CODE_SET_ITEMS = {
    "code_set_id": pl.Int32,
    "icd_version": pl.Int32,
    "first_code": pl.String,
    "last_code": pl.String,
    "concept_id": pl.Int64,
    "includes_descendants": pl.Boolean,
    "is_excluded": pl.Boolean,
    "vocabulary": pl.String,
}
DRUG_TERMS = {
    "setting": pl.String,
    "term": pl.String,
    "pair": pl.String,
    "code_set_id": pl.Int32,
}


def load_study_tables(connection: DuckDBPyConnection, study: Study, folder: StudyFolder) -> None:
    tables = study_tables(study, folder)
    connection.execute("create schema if not exists study")
    for name, table in tables.items():
        connection.register("study_table", table.to_arrow())
        connection.execute(f"create or replace table study.{name} as from study_table")
        connection.unregister("study_table")


def study_tables(study: Study, folder: StudyFolder) -> dict[str, pl.DataFrame]:
    """All that the cohort models know of a study, the contents of code-set files included."""
    code_sets = list(enumerate(_code_sets(study)))
    strategies = [
        {"position": position, "comparator": strategy}
        for position, strategy in enumerate(study.comparator.strategies)
    ]
    definitions = [
        {"code_set_id": number, "role": role, "name": code_set.name}
        | {"is_built_in": code_set in BUILT_IN_CONTROLS}
        | _event_rules(code_set)
        for number, (role, code_set) in code_sets
    ]
    items = [
        {"code_set_id": number} | asdict(item)
        for number, (_, code_set) in code_sets
        for item in code_set_items(code_set, folder)
    ]
    exceptions = [
        {"setting": "negative_controls.except_drugs", "term": term, "code_set_id": number}
        for number, (_, code_set) in code_sets
        if isinstance(code_set, NegativeControl)
        for term in code_set.except_drugs
    ]
    source = study.source or Source()
    return {
        "source_settings": pl.DataFrame([dict(source)], schema=SOURCE_SETTINGS),
        "drug_classes": pl.DataFrame(list(source.drug_classes.items()), DRUG_CLASSES, orient="row"),
        "salts": pl.DataFrame({"suffix": SALT_OR_ESTER_SUFFIX, "no_drug_alone": NO_DRUG_ALONE}),
        "cohort_settings": pl.DataFrame([_settings(study)], schema=SETTINGS),
        "strategies": pl.DataFrame(strategies, schema=STRATEGIES),
        "code_sets": pl.DataFrame(definitions, schema=CODE_SETS),
        "code_set_items": pl.DataFrame(items, schema=CODE_SET_ITEMS),
        "drug_terms": pl.DataFrame([*_drug_terms(study), *exceptions], schema=DRUG_TERMS),
    }


def _settings(study: Study) -> dict[str, Any]:
    levels = study.candidates.levels
    sections = study.protocol.rules, study.eligibility, study.design, study.candidates
    typed = {name: value for section in sections for name, value in section}
    return {name: value for name, value in typed.items() if name in SETTINGS} | {
        "is_everyone": study.disease is not None and study.disease.is_everyone,
        "count_reported_drugs": bool(study.source and study.source.count_reported_drugs),
        "tries_ingredients": "ingredient" in levels,
        "tries_classes": "class" in levels,
        "tries_combinations": "combination" in levels,
        "tries_every_drug": not study.candidates.only,
        "same_class_length": ATC_CODE_LENGTHS[study.comparator.atc_level],
        "max_per_user": study.comparator.max_per_user,
        "seed": study.analysis.seed,
    }


def _code_sets(study: Study) -> Iterator[tuple[str, CodeSet]]:
    """Outcomes and controls come first, so that their code set ids are their outcome ids."""
    yield from (("outcome", code_set) for code_set in study.outcomes)
    yield from (("negative_control", code_set) for code_set in study.negative_controls)
    if study.disease and not study.disease.is_everyone:
        yield "disease", study.disease
    yield from (("exclusion", code_set) for code_set in study.eligibility.exclude_conditions)
    yield from (("covariate", code_set) for code_set in study.covariates)


def _event_rules(code_set: CodeSet) -> dict[str, Any]:
    if not isinstance(code_set, Outcome):
        return {"is_inpatient_only": False, "min_claims": 1, "lag_days": 0}
    rules = code_set.model_dump(include=set(CODE_SETS))
    return rules | {"is_inpatient_only": code_set.setting == "inpatient"}


def _drug_terms(study: Study) -> Iterator[dict[str, Any]]:
    for typed in dict.fromkeys(study.candidates.only):
        parts = combination_parts(typed)
        pair = typed if len(parts) == 2 else None
        yield from ({"setting": "candidates.only", "term": term, "pair": pair} for term in parts)
    is_named = "named" in study.comparator.strategies
    for setting, terms in {
        "eligibility.exclude_drugs": study.eligibility.exclude_drugs,
        "comparator.drugs": study.comparator.drugs if is_named else [],
        "comparator.exclude": study.comparator.exclude,
    }.items():
        yield from ({"setting": setting, "term": term} for term in dict.fromkeys(terms))
