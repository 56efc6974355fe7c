"""The study's settings and code lists as tables, so that no user text is spliced into SQL."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.study import Study, StudyFolder
from reindicate.study.protocol import combination_parts
from reindicate.study.protocol_registry import CohortRules
from reindicate.study.source import Source
from reindicate.terminology.drug_names import NO_DRUG_ALONE, SALT_OR_ESTER_SUFFIX
from reindicate.warehouse.definition_tables import definition_tables

ATC_CODE_LENGTHS = {1: 1, 2: 3, 3: 4, 4: 5}

SETTINGS = {
    **dict.fromkeys(CohortRules.model_fields, pl.Boolean),
    "is_everyone": pl.Boolean,
    "count_reported_drugs": pl.Boolean,
    "min_age": pl.Int32,
    "max_age": pl.Int32,
    "sex": pl.String,
    "index_from": pl.Date,
    "index_to": pl.Date,
    "baseline_days": pl.Int32,
    "washout_days": pl.Int32,
    "follow_up": pl.String,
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
DRUG_TERMS = {
    "setting": pl.String,
    "term": pl.String,
    "pair": pl.String,
    "code_set_id": pl.Int32,
    "criterion_id": pl.Int32,
    "group_name": pl.String,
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
    definitions, terms = definition_tables(study, folder)
    strategies = [
        {"position": position, "comparator": strategy}
        for position, strategy in enumerate(study.comparator.strategies)
    ]
    source = study.source or Source()
    return {
        "source_settings": pl.DataFrame([dict(source)], schema=SOURCE_SETTINGS),
        "drug_classes": pl.DataFrame(list(source.drug_classes.items()), DRUG_CLASSES, orient="row"),
        "holdout": pl.DataFrame(
            {"share": float(study.design.holdout), "is_opened": study.opens_holdout}
        ),
        "salts": pl.DataFrame({"suffix": SALT_OR_ESTER_SUFFIX, "no_drug_alone": NO_DRUG_ALONE}),
        "cohort_settings": pl.DataFrame([_settings(study)], schema=SETTINGS),
        "strategies": pl.DataFrame(strategies, schema=STRATEGIES),
        **definitions,
        "drug_terms": pl.DataFrame([*_drug_terms(study), *terms], schema=DRUG_TERMS),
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


def _drug_terms(study: Study) -> Iterator[dict[str, Any]]:
    candidates = study.candidates
    chosen_groups = {candidates.group_named(term) for term in candidates.only}
    for name, drugs in candidates.groups.items():
        is_tried = name in chosen_groups or not candidates.only
        group = {"setting": "candidates.groups", "group_name": name if is_tried else None}
        yield from (group | {"term": term} for term in dict.fromkeys(drugs))
    for typed in dict.fromkeys(candidates.only):
        if candidates.group_named(typed):
            continue
        parts = combination_parts(typed)
        pair = typed if len(parts) == 2 else None
        yield from ({"setting": "candidates.only", "term": term, "pair": pair} for term in parts)
    is_named = "named" in study.comparator.strategies
    for setting, terms in {
        "eligibility.exclude_drugs": study.eligibility.exclude_drugs,
        "comparator.drugs": study.comparator.drugs if is_named else [],
        "comparator.exclude": study.comparator.exclude,
    }.items():
        yield from ({"setting": setting, "term": term} for term in candidates.drugs_in(terms))
