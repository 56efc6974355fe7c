"""Migrate from stored format 1. It describes that release, so it never changes with the product.

The tables already have the columns of today's format, and these functions fill them in.
"""

from duckdb import DuckDBPyConnection

from reindicate.sql import identifier
from reindicate.warehouse.stored.schema import (
    TRIAL_KEY,
    columns_of,
    published_models,
    source_tables,
    stored_results,
)
from reindicate.warehouse.stored.templates import verdict_model

DESCRIBE_RUNS = """
    update {schema}.runs set
        database = study_name,
        disease = study ->> '$.disease.name',
        follow_up_days = (study ->> '$.design.follow_up_days')::bigint,
        looks_ahead = (study ->> '$.design.protocol') = 'liu2021';

    update {schema}.runs set
        caveat = case when looks_ahead
            then 'liu2021 is a reproduction: its design looks into the future, which biases it.'
        end,
        cohort_rules = json_object(
            'starts_after_diagnosis_day', looks_ahead,
            'requires_persistence', looks_ahead,
            'bars_future_users', looks_ahead,
            'excludes_prior_outcome', not looks_ahead,
            'censors_at_disenrolment', not looks_ahead,
            'samples_comparators', not looks_ahead,
            'adds_challenge_trials', not looks_ahead
        );

    update {schema}.effect_estimates as trials
    set direction = if(risk_difference < 0, 'benefit', 'harm')
    from {schema}.runs as runs
    where trials.run_id = runs.run_id
        and status = 'ok'
        and q_value < (runs.study ->> '$.analysis.fdr')::double;
"""
# Small counts could hide a trial's q-value. If it was no candidate, it may have been a harm.
JUDGE_PUBLISHED_TRIALS = """
    update {schema}.effect_estimates set direction = 'benefit' where is_candidate;

    update {schema}.effect_estimates as trials set
        verdict = verdicts.verdict,
        verdict_reason = verdicts.verdict_reason,
        is_candidate = verdicts.is_candidate,
        database = runs.database,
        disease = runs.disease,
        follow_up_days = runs.follow_up_days
    from ({verdicts}) as verdicts inner join {schema}.runs as runs using (run_id)
    where {same_trial};

    update {schema}.effect_estimates set
        verdict = 'unreliable',
        verdict_reason = 'Its figures were withheld, and the exact ones are no longer stored.'
    where verdict = 'no_clear_effect' and risk_difference is null;
"""
MARK_PATIENT_COUNTS = """
    update {schema}.offlabel_summary
    set is_patient_level = regexp_matches(measure, '^(people|notes|mentions)');
"""
# In a warehouse these tables are views, which follow by themselves.
UPDATE_DERIVED_TABLES = """
    delete from candidates as trials using effect_estimates as verdicts
    where {same_trial} and not verdicts.is_candidate;

    update effect_summary as trials set verdict = verdicts.verdict
    from effect_estimates as verdicts where {same_trial};

    update candidate_evidence as lines set
        verdict = trials.verdict,
        is_candidate = trials.is_candidate,
        tier = replace(trials.verdict, 'unreliable', 'unreliable_trial')
    from effect_estimates as trials
    where trials.is_primary
        and (lines.screen_run_id, lines.level, lines.drug_id, lines.outcome)
            = (trials.run_id, trials.level, trials.drug_id, trials.outcome);
"""
SAME_TRIAL = " and ".join(f"trials.{key} = verdicts.{key}" for key in ("run_id", *TRIAL_KEY))


def migrate_warehouse(connection: DuckDBPyConnection) -> None:
    connection.execute("alter table estimates.effect_estimates drop if exists is_candidate")
    # Format 1 kept a second copy of restored runs among the exact ones.
    for table in stored_results():
        connection.execute(
            f"delete from estimates.{table} where run_id in (select run_id from restored.runs)"
        )
    connection.execute(DESCRIBE_RUNS.format(schema="estimates"))
    _migrate_published_rows(connection, "restored")


def migrate_results(connection: DuckDBPyConnection) -> None:
    """For a copy of results.duckdb."""
    _migrate_published_rows(connection, "main")
    connection.execute(UPDATE_DERIVED_TABLES.format(same_trial=SAME_TRIAL))


def _migrate_published_rows(connection: DuckDBPyConnection, schema: str) -> None:
    def as_stored(table: str) -> str:
        published = columns_of(published_models()[table])
        columns = (
            identifier(name) if name in published else f"null::{column['data_type']} as {name}"
            for name, column in source_tables()["estimates", table].items()
        )
        return f"(select {', '.join(columns)} from {schema}.{table})"

    connection.execute(
        (DESCRIBE_RUNS + JUDGE_PUBLISHED_TRIALS + MARK_PATIENT_COUNTS).format(
            schema=schema, verdicts=verdict_model(as_stored), same_trial=SAME_TRIAL
        )
    )
