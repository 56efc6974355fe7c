"""Test the candidates of a screen of all outcomes in the people held out, group by group."""

import polars as pl

from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.all_outcomes.contexts import GroupContexts, groups_of
from reindicate.protocols.new_user.confirmation import NOT_TRIED, estimate_candidates
from reindicate.protocols.trials.descriptions import Row
from reindicate.runners import Progress, Runner, ignore_progress
from reindicate.study import Study


def estimate_group_candidates(
    cohorts: Cohorts,
    fitted: FittedModels,
    study: Study,
    candidates: pl.DataFrame,
    pools: dict[str, set[str]],
    progress: Progress,
    runner: Runner,
) -> list[Row]:
    """Each is estimated in full, as in a screen of its group alone."""
    names = groups_of(cohorts).names if cohorts.trials else []
    contexts = GroupContexts.of(cohorts, fitted, study) if names else None
    rows: list[Row] = []
    for done, (outcome, pool) in enumerate(pools.items(), start=1):
        own = candidates.filter(outcome=outcome)
        if contexts and outcome in names:
            alone = contexts.of_group(names.index(outcome))
            rows += estimate_candidates(
                *alone, study, own, {outcome: pool}, ignore_progress, runner
            )
        else:
            rows += [candidate | NOT_TRIED for candidate in own.iter_rows(named=True)]
        progress(done / len(pools))
    return rows
