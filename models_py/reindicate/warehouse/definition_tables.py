"""The study's event definitions as tables: code sets, their criteria, and each one's codes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from reindicate.study import Study, StudyFolder
from reindicate.study.code_items import Item
from reindicate.study.code_lists import code_set_items, measurement_items
from reindicate.study.code_sets import BUILT_IN_CONTROLS, CodeSet, NegativeControl
from reindicate.study.criteria import Criterion

Row = dict[str, Any]

CODE_SETS = {
    "code_set_id": pl.Int32,
    "role": pl.String,
    "name": pl.String,
    "is_built_in": pl.Boolean,
    "is_all": pl.Boolean,
    "min_events": pl.Int32,
    "prior": pl.String,
    "lag_days": pl.Int32,
    "first_day": pl.Int32,
    "last_day": pl.Int32,
}
REPEATS = {
    "min_claims": pl.Int32,
    "min_days_apart": pl.Int32,
    "max_days_apart": pl.Int32,
    "inpatient_suffices": pl.Boolean,
}
CRITERIA = {
    "code_set_id": pl.Int32,
    "criterion_id": pl.Int32,
    "tally_id": pl.Int32,
    "is_death": pl.Boolean,
    "is_measurement": pl.Boolean,
    "is_inpatient_only": pl.Boolean,
    "is_primary_only": pl.Boolean,
    **REPEATS,
    "above": pl.Float64,
    "below": pl.Float64,
    "unit": pl.String,
    "atlas": pl.String,
    "cohort_table": pl.String,
}
CODE_SET_ITEMS = {
    "code_set_id": pl.Int32,
    "criterion_id": pl.Int32,
    "icd_version": pl.Int32,
    "first_code": pl.String,
    "last_code": pl.String,
    "concept_id": pl.Int64,
    "includes_descendants": pl.Boolean,
    "is_excluded": pl.Boolean,
    "vocabulary": pl.String,
}


def code_sets(study: Study) -> list[tuple[str, CodeSet]]:
    """Each with its role. Outcomes and controls come first, so their positions are outcome ids."""
    by_role: dict[str, Sequence[CodeSet]] = {
        "outcome": study.outcomes,
        "negative_control": study.negative_controls,
        "disease": [study.disease] if study.disease and not study.disease.is_everyone else [],
        "requirement": study.eligibility.require,
        "exclusion": study.eligibility.exclude_conditions,
        "covariate": study.covariates,
        "excluded_covariate": study.analysis.exclude_covariates,
    }
    return [(role, code_set) for role, listed in by_role.items() for code_set in listed]


def definition_tables(
    study: Study, folder: StudyFolder
) -> tuple[dict[str, pl.DataFrame], list[Row]]:
    """Return the tables, and the rows of `drug_terms` for the drugs that the definitions name."""
    definitions: list[Row] = []
    criteria: list[Row] = []
    items: list[Row] = []
    terms: list[Row] = []
    names: Counter[tuple[str, str]] = Counter()
    for number, (role, code_set) in enumerate(code_sets(study)):
        names[role, code_set.name] += 1
        repeat = names[role, code_set.name]
        first_day, last_day = getattr(code_set, "window", None) or (None, 0)
        definitions.append(
            dict(code_set)
            | {"code_set_id": number, "role": role, "is_built_in": code_set in BUILT_IN_CONTROLS}
            | {"first_day": first_day, "last_day": last_day}
            | {"is_all": getattr(code_set, "is_all", False)}
            | {"name": code_set.name + f" ({repeat})" * (repeat > 1)}
        )
        for rules, codes, drugs in _criteria(code_set, folder):
            ids = {"code_set_id": number, "criterion_id": len(criteria)}
            criteria.append(ids | rules)
            items += [ids | asdict(item) for item in codes]
            setting = f"{code_set.name}: drugs"
            terms += [
                {"setting": setting, "term": term, "criterion_id": ids["criterion_id"]}
                for term in study.candidates.drugs_in(drugs)
            ]
        if isinstance(code_set, NegativeControl):
            terms += [
                {"setting": "negative_controls.except_drugs", "term": term, "code_set_id": number}
                for term in study.candidates.drugs_in(code_set.except_drugs)
            ]
    tables = {
        "code_sets": pl.DataFrame(definitions, schema=CODE_SETS),
        "criteria": pl.DataFrame(criteria, schema=CRITERIA),
        "code_set_items": pl.DataFrame(items, schema=CODE_SET_ITEMS),
    }
    return tables, terms


def _criteria(
    code_set: CodeSet, folder: StudyFolder
) -> Iterator[tuple[Row, list[Item], list[str]]]:
    """Yield rules, codes and drugs. A measurement comes apart, since limits apply to it alone."""
    for position, criterion in enumerate(code_set.criteria, start=1):
        rules = _rules(code_set, criterion, position)
        yield (
            rules | {"is_death": criterion.death} | _cohort(criterion),
            code_set_items(criterion, folder),
            criterion.drugs,
        )
        if test := criterion.measurement:
            yield rules | dict(test) | {"is_measurement": True}, measurement_items(test), []


def _cohort(criterion: Criterion) -> Row:
    return {
        "atlas": criterion.atlas and str(criterion.atlas),
        "cohort_table": criterion.cohort and criterion.cohort.model_dump_json(),
    }


def _rules(code_set: CodeSet, criterion: Criterion, position: int) -> Row:
    """Criteria with one tally_id count their claims together towards min_claims."""
    has_own_tally = criterion is not code_set and criterion.min_claims > 1
    return (criterion if has_own_tally else code_set).model_dump(include=set(REPEATS)) | {
        "tally_id": position if has_own_tally else 0,
        "is_inpatient_only": "inpatient" in (code_set.setting, criterion.setting),
        "is_primary_only": "primary" in (code_set.position, criterion.position),
        "is_death": False,
        "is_measurement": False,
    }
