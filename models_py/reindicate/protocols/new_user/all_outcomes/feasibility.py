"""A dry run of all outcomes, from three groups that span them."""

import numpy as np
import polars as pl

from reindicate.propensity.cohorts import NO_EVENT, Cohorts
from reindicate.protocols.new_user.all_outcomes.contexts import (
    group_cohorts,
    groups_of,
    require_groups,
)
from reindicate.protocols.trials.feasibility import feasibility
from reindicate.study import Study


def group_feasibility(cohorts: Cohorts, study: Study) -> pl.DataFrame:
    """Each trial's size and power for the rarest group, the middle one and the commonest."""
    require_groups(cohorts, study)
    if not cohorts.trials:
        return feasibility(cohorts, study)
    by_events = np.argsort((groups_of(cohorts).event_day > NO_EVENT).sum(axis=0), kind="stable")
    spanning = dict.fromkeys(by_events[[0, len(by_events) // 2, -1]].tolist())
    return pl.concat(feasibility(group_cohorts(cohorts, group), study) for group in spanning)
