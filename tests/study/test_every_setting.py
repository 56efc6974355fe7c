"""Every setting of the claims sections changes something. A new one fails until it has a case."""

import inspect
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import get_args

import duckdb
import pytest
import torch

from reindicate.errors import ReindicateError
from reindicate.propensity import fit_models
from reindicate.propensity.lstm.training import use_device
from reindicate.protocols import estimate_study
from reindicate.study import Study
from reindicate.study.publish import Postgres
from reindicate.study.section import Section
from reindicate.study.source import Source
from reindicate.warehouse.connection import limit_memory
from reindicate.warehouse.results.postgres import connect_target
from tests.cohorts.population import Person, build, random_people, rows, study_with
from tests.paper.conftest import changed

OTHER_SECTIONS = {"knowledge", "literature", "offlabel", "execution"}
PEOPLE = random_people(0, 120)
KIDNEY = {"name": "kidney disease", "icd9": ["585"]}
FAILURE = {"name": "heart failure", "icd9": ["428"]}
TWICE = FAILURE | {"min_claims": 2}
EARWAX = {"name": "earwax", "icd9": ["380.4"]}

# The studies that settings are changed from: some act only beside another.
STARTS = {
    "plain": {},
    "twice": {"outcomes": [TWICE]},
    "liu2021": {"design": {"protocol": "liu2021"}},
    "rich": {
        "candidates": {"levels": ["ingredient", "class", "combination"], "min_users": 2},
        "comparator": {"strategies": ["same_class", "named"], "drugs": ["alpha"]},
        "negative_controls": [EARWAX],
    },
}
# Setting: the study it starts from, the section's new value, and the rows that must change.
COHORT_CASES = {
    "Study.disease": ("plain", "disease", KIDNEY, "disease_cohort"),
    "Study.outcomes": ("plain", "outcomes", [KIDNEY], "outcomes"),
    "Study.covariates": ("plain", "covariates", [KIDNEY], "covariates"),
    "Study.negative_controls": ("plain", "negative_controls", [EARWAX], "outcomes"),
    "CodeSet.name": ("plain", "outcomes", [FAILURE | {"name": "x"}], "outcome_definitions"),
    "Criterion.icd9": ("plain", "disease", {"icd9": ["250"]}, "disease_cohort"),
    "Criterion.setting": ("plain", "outcomes", [FAILURE | {"setting": "inpatient"}], "outcomes"),
    "Criterion.min_claims": ("plain", "outcomes", [FAILURE | {"min_claims": 2}], "outcomes"),
    "Criterion.min_days_apart": ("twice", "outcomes", [TWICE | {"min_days_apart": 19}], "outcomes"),
    "Criterion.max_days_apart": ("twice", "outcomes", [TWICE | {"max_days_apart": 1}], "outcomes"),
    "Criterion.inpatient_suffices": (
        "twice",
        "outcomes",
        [TWICE | {"inpatient_suffices": True}],
        "outcomes",
    ),
    "Endpoint.lag_days": ("plain", "outcomes", [FAILURE | {"lag_days": 9}], "outcomes"),
    "NegativeControl.except_drugs": (
        "rich",
        "negative_controls",
        [EARWAX | {"except_drugs": ["alpha"]}],
        "control_exclusions",
    ),
}
for setting, start, value, table in [
    ("Eligibility.min_age", "plain", 65, "index_dates"),
    ("Eligibility.max_age", "plain", 65, "index_dates"),
    ("Eligibility.index_from", "plain", "2020-01-25", "index_dates"),
    ("Eligibility.index_to", "plain", "2020-01-25", "index_dates"),
    ("Eligibility.exclude_conditions", "plain", [KIDNEY], "index_dates"),
    ("Eligibility.exclude_drugs", "plain", ["omega"], "index_dates"),
    ("Candidates.levels", "plain", ["class"], "trials"),
    ("Candidates.only", "plain", ["alpha"], "trials"),
    ("Candidates.min_users", "plain", 500, "trials"),
    ("Candidates.max_combinations", "rich", 1, "trials"),
    ("Comparator.strategies", "plain", ["same_class"], "trial_members"),
    ("Comparator.drugs", "rich", ["delta"], "trial_members"),
    ("Comparator.exclude", "plain", ["beta"], "trial_members"),
    ("Comparator.atc_level", "rich", 1, "trial_members"),
    ("Design.protocol", "plain", "liu2021", "index_dates"),
    ("Design.baseline_days", "plain", 20, "index_dates"),
    ("Design.follow_up", "plain", "on_treatment", "covariate_events"),
    ("Design.follow_up_days", "plain", 5, "outcomes"),
    ("Design.challenge_lag_days", "plain", 3, "outcomes"),
    ("Design.gap_days", "plain", 1, "index_dates"),
    ("Design.persistence_days", "liu2021", 10, "index_dates"),
]:
    section, key = setting.lower().split(".")
    COHORT_CASES[setting] = (start, section, {key: value}, table)

# Setting: its new value, and the result table and column that must change.
ANALYSIS_CASES = {
    "Analysis.propensity": (["lstm"], "effect_estimates", "risk_difference"),
    "Analysis.estimand": ("ate", "effect_estimates", "risk_difference"),
    "Analysis.fdr": (1e-9, "effect_estimates", "direction"),
    "Analysis.seed": (1, "effect_estimates", "risk_difference"),
    "Analysis.age_bands": ([75], "subgroup_estimates", "n_users"),
}

# Settings that a test of their own shows.
SHOWN_BY = {
    "Study.name": "results.test_screen:test_awkward_names_stay_text",
    "Source.name": "results.test_screen:test_results_describe_themselves",
    "Source.format": "sources.test_other_formats:test_tuva_is_read_under_either_key",
    "Source.path": "sources.test_vocabularies:test_a_duckdb_database_gives_what_its_files_give",
    "Source.vocabulary": "sources.test_public_samples:test_a_public_sample_is_screened",
    **dict.fromkeys(
        ["Source.url_variable", "Source.cdm_schema", "Source.vocabulary_schema"],
        "sources.test_postgres_source:test_only_the_diseases_people_and_the_needed_columns_are_sent",
    ),
    "Criterion.atlas": "sources.test_ohdsi_cohorts:"
    "test_what_looks_ahead_decides_the_baseline_only_once_it_is_known",
    **dict.fromkeys(
        [f"CohortTable.{key}" for key in ("table", "file", "id", "known_after_days")],
        "sources.test_ohdsi_cohorts:test_a_cohort_table_may_be_the_sources_or_a_file",
    ),
    "Source.date_format": "sources.test_reading:test_date_spellings",
    "Source.max_gap_days": "sources.test_dirty_claims:test_the_gap_that_is_bridged_can_be_set",
    "Source.data_from": "sources.test_data_window:test_the_study_can_set_the_window",
    "Source.data_to": "sources.test_data_window:test_the_study_can_set_the_window",
    "Source.death_grace_days": "cohorts.test_study_choices:"
    "test_a_death_soon_after_enrolment_competes",
    "Source.require_mental_health_claims": "sources.test_marketscan_capture:"
    "test_a_study_of_mental_health_needs_its_claims_to_be_captured",
    **dict.fromkeys(
        ["Source.count_reported_drugs", "Source.count_preliminary_diagnoses"],
        "sources.test_omop_records:test_reports_and_preliminary_diagnoses_can_be_counted",
    ),
    **dict.fromkeys(
        [
            *(f"Criterion.{key}" for key in ("procedures", "drugs", "death", "position")),
            *["CodeSet.any_of", "Endpoint.prior", "EligibilityRule.window", "Eligibility.sex"],
            *["Eligibility.require", "Design.washout_days", "Candidates.groups"],
        ],
        "cohorts.test_protocols:test_follow_up_and_outcomes",
    ),
    **dict.fromkeys(
        [f"Measurement.{key}" for key in ("loinc", "concepts", "above", "below", "unit")],
        "sources.test_omop_records:test_position_and_a_results_unit_decide_what_counts",
    ),
    **dict.fromkeys(
        ["Analysis.exclude_covariates", "ExcludedCovariate.name"],
        "cohorts.test_study_choices:test_excluded_covariates_are_left_out",
    ),
    "Source.drug_classes": "sources.test_dirty_claims:"
    "test_the_primary_class_is_the_studys_else_the_products_else_the_systemic_one",
    "Source.memory_limit_gb": "study.test_every_setting:test_the_memory_limit_reaches_duckdb",
    "Criterion.icd10": "study.test_dementia:test_counts_and_crude_risks_are_those_of_a_plain_count",
    "Criterion.concepts": "cohorts.test_dbt_build:"
    "test_celecoxib_against_diclofenac_in_the_gibleed_sample",
    "Criterion.file": "cohorts.test_code_sets:test_a_table_of_codes",
    "Comparator.max_per_user": "study.test_every_setting:test_max_per_user_sizes_the_sample",
    "Outcome.acute": "trials.test_safeguards:"
    "test_an_effect_confined_to_the_first_weeks_is_doubtful_unless_acute",
    "Outcome.min_events": "all_outcomes.test_groups:"
    "test_groups_need_enough_events_and_the_disease_is_none_of_them",
    "Design.holdout": "results.test_holdout:test_held_out_people_cannot_change_the_screen",
    "Design.redraws": "paper.test_redraws:"
    "test_intervals_and_candidates_come_from_the_spread_of_the_redraws",
    "Analysis.device": "study.test_every_setting:test_the_device_can_be_kept_off_a_gpu",
    "Analysis.max_training_people": "trials.test_trials:"
    "test_nobody_is_scored_by_a_network_that_saw_them",
    "Publish.min_cell_count": "results.test_disclosure:test_a_run_meets_the_stricter_settings",
    "Combine.results": "results.test_combine:"
    "test_prefects_flow_pools_the_files_that_the_study_names",
    "Publish.round_to": "results.test_disclosure:test_a_run_meets_the_stricter_settings",
    "Postgres.schema_name": "results.test_postgres:"
    "test_the_tables_arrive_once_with_their_comments_and_names_as_text",
    "Postgres.url_variable": "study.test_every_setting:test_the_url_is_read_from_that_variable",
}


def sections_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def settings_of(model):
    """Each is named after the class that declares it. A mere group of settings is not one."""
    for name, field in model.model_fields.items():
        if name in OTHER_SECTIONS:
            continue
        inner = list(sections_in(field.annotation))
        if not inner or any("icd9" in section.model_fields for section in inner):
            owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
            yield f"{owner.__name__}.{name}"
        for section in inner:
            yield from settings_of(section)


def test_every_setting_has_a_case():
    assert set(settings_of(Study)) == {*COHORT_CASES, *ANALYSIS_CASES, *SHOWN_BY}


def test_the_tests_that_are_relied_on_exist():
    for reference in SHOWN_BY.values():
        module, name = reference.split(":")
        assert hasattr(import_module(f"tests.{module}"), name), reference


def cohort_rows(sections):
    tables = {table for *_, table in COHORT_CASES.values()}
    with build(PEOPLE, study_with(**sections)) as connection:
        return {table: rows(connection, f"from {table} order by all") for table in tables}


@cache
def rows_at(start):
    return cohort_rows(STARTS[start])


def test_an_unchanged_study_changes_nothing():
    assert cohort_rows(STARTS["rich"]) == rows_at("rich")


@pytest.mark.parametrize("setting", COHORT_CASES)
def test_a_setting_changes_the_cohorts(setting):
    start, section, value, table = COHORT_CASES[setting]
    sections = STARTS[start]
    if isinstance(value, dict):
        value = sections.get(section, {}) | value
    assert cohort_rows(sections | {section: value})[table] != rows_at(start)[table]


@pytest.fixture(scope="module")
def estimated(cohorts, study):
    """The helpful drug's tables, under the quickest model unless another is asked for."""
    helpful = replace(
        cohorts,
        trials=[
            trial if trial.exposure.drug_name == "losartan" else replace(trial, role="challenge")
            for trial in cohorts.trials
        ],
    )

    def tables(**analysis):
        settings = changed(study, analysis={"propensity": ["logistic"]} | analysis)
        return estimate_study(helpful, fit_models(helpful, settings), settings)

    usual = tables()
    assert tables()["effect_estimates"].equals(usual["effect_estimates"])
    return usual, tables


@pytest.mark.parametrize("setting", ANALYSIS_CASES)
def test_a_setting_changes_the_estimates(estimated, setting):
    (usual, tables), (value, table, column) = estimated, ANALYSIS_CASES[setting]
    found = tables(**{setting.partition(".")[2]: value})[table][column]
    assert found.null_count() == (len(found) if column == "direction" else 0)
    assert found.to_list() != usual[table][column].to_list()


def test_max_per_user_sizes_the_sample():
    people = [
        Person(n, periods=[(0, 50)], fills=[(20, "beta" if n >= 50 else "alpha", 5, True)])
        for n in range(14_050)
    ]
    sections = {"disease": "everyone", "comparator": {"max_per_user": 240}}
    with build(people, study_with(**sections)) as connection:
        [(n,)] = rows(
            connection, "select countif(not is_user) from trial_members where trial_id = 0"
        )
    assert n == pytest.approx(50 * 240, rel=0.03)


def test_the_memory_limit_reaches_duckdb():
    with duckdb.connect() as connection:
        limit_memory(connection, Source(memory_limit_gb=0.5))
        query = "select parse_formatted_bytes(current_setting('memory_limit'))"
        assert rows(connection, query) == [(pytest.approx(5e8, rel=0.01),)]


def test_the_device_can_be_kept_off_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [use_device(setting).type for setting in ("auto", "cpu")] == ["cuda", "cpu"]


def test_the_url_is_read_from_that_variable(monkeypatch):
    monkeypatch.delenv("DEMENTIA_URL", raising=False)
    with pytest.raises(ReindicateError, match="DEMENTIA_URL"):
        connect_target(Postgres(schema_name="dementia", url_variable="DEMENTIA_URL"))
