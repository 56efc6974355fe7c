"""Read the events of the diagnosis groups that `outcomes: all` screens."""

import numpy as np
from duckdb import DuckDBPyConnection

from reindicate.estimators.arrays import Array
from reindicate.propensity.cohorts import NOT_AT_RISK
from reindicate.propensity.diagnosis_groups import DiagnosisGroups

# Most people have had dozens of groups, so the table is the largest of the study.
ROWS_PER_READ = 2_000_000


def load_groups(connection: DuckDBPyConnection, follow_up_days: Array) -> DiagnosisGroups:
    groups = connection.sql(
        "from cohorts.group_outcomes where left_out_because is null order by outcome_id"
    ).pl()
    shape = len(follow_up_days), groups.height
    event_day = np.zeros(shape, np.min_scalar_type(-1 - int(follow_up_days.max(initial=1))))
    is_within_lag = np.zeros(shape, bool)
    batches = connection.sql(
        """
        select index_id, position - 1,
            if(is_prior, $not_at_risk, event_day)::integer,
            is_prior or lagged_event_day = $not_at_risk
        from cohorts.outcomes
        inner join unnest($ids::integer[]) with ordinality as kept (outcome_id, position)
            using (outcome_id)
        """,
        params={"not_at_risk": NOT_AT_RISK, "ids": groups["outcome_id"].to_list()},
    ).to_arrow_reader(ROWS_PER_READ)
    for batch in batches:
        row, group, day, is_early = (each.to_numpy(zero_copy_only=False) for each in batch.columns)
        event_day[row, group], is_within_lag[row, group] = day, is_early
    return DiagnosisGroups(
        groups["outcome"].to_list(),
        groups["overlapping_controls"].to_list(),
        event_day,
        is_within_lag,
    )
