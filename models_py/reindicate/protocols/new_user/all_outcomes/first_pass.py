"""One trial for every diagnosis group, with one set of weights."""

from dataclasses import dataclass, field, replace

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.censoring import censoring_strata, rank_scores
from reindicate.estimators.many_risks import ManyRisks, many_risks
from reindicate.estimators.survival import FollowUp
from reindicate.estimators.weights import Weights
from reindicate.propensity.cohorts import NOT_AT_RISK
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.new_user.all_outcomes.contexts import ALL, GroupContexts
from reindicate.protocols.new_user.negative_controls import Controls, estimate_controls
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.diagnostics import (
    Status,
    diagnose_arms,
    why_an_arm_is_empty,
    why_inseparable,
)
from reindicate.protocols.trials.rows import NUMERICAL_ERRORS, failure
from reindicate.protocols.trials.weighting import Contexts, TrialContext, trial_population


@dataclass(frozen=True)
class FirstPass:
    model: str
    trial_id: int
    status: Status
    """Of the arms as a whole, whatever the outcome."""
    weights: Weights | None = None
    """None, like all that follows, if nothing could be estimated."""
    risks: ManyRisks | None = None
    controls: Controls | None = None
    pool_shares: Array | None = field(default=None, repr=False)


def run_first_pass(shared: tuple[GroupContexts, Contexts], task: tuple[str, int]) -> FirstPass:
    """Against the whole pool. One failed trial never stops the others."""
    (contexts, for_weights), (model, trial_id) = shared, task
    context, cohorts = contexts.of_all()[model], contexts.cohorts
    try:
        weighted = trial_population(for_weights[model], cohorts.trials[trial_id]).refitted()
        population = replace(weighted, context=context)
        if not population.has_both_arms:
            return FirstPass(model, trial_id, why_an_arm_is_empty(population))
        weights = population.weights
        status = why_inseparable(population) or diagnose_arms(
            Balance(population, ALL), _follow_up(context, trial_id)
        )
        event_day = contexts.groups.event_day[population.rows]
        return FirstPass(
            model,
            trial_id,
            status,
            Weights(weights.is_user, weights.arm, weights.target),
            _risks(context, trial_id, weights, event_day, contexts.predicted[population.rows]),
            estimate_controls(population),
            np.bincount(
                cohorts.exposure[population.rows], weights.shares[1], len(cohorts.exposures)
            ),
        )
    except NUMERICAL_ERRORS as error:
        return FirstPass(model, trial_id, Status(*failure(error).values()))


def against_audited_pools(contexts: GroupContexts, task: tuple[FirstPass, Array]) -> FirstPass:
    """With the same weights. The array is exposures by groups: whether the audit left it out."""
    whole, is_left_out = task
    changed = np.flatnonzero(is_left_out.any(axis=0))
    if whole.weights is None or whole.risks is None or not len(changed):
        return whole
    cohorts = contexts.cohorts
    rows = cohorts.member_rows[cohorts.trials[whole.trial_id].members]
    event_day, predicted = (
        each[rows].take(changed, axis=1) for each in (contexts.groups.event_day, contexts.predicted)
    )
    is_dropped = is_left_out[:, changed][cohorts.exposure[rows]] & ~whole.weights.is_user[:, None]
    event_day[is_dropped] = NOT_AT_RISK
    context = contexts.of_all()[whole.model]
    audited = _risks(context, whole.trial_id, whole.weights, event_day, predicted)
    risks = ManyRisks(*(each.copy() for each in whole.risks))
    for values, new in zip(risks, audited, strict=True):
        values[changed] = new
    return replace(whole, risks=risks)


def _follow_up(context: TrialContext, trial_id: int) -> FollowUp:
    cohorts, members = context.cohorts, context.cohorts.trials[trial_id].members
    rows = cohorts.member_rows[members]
    whole = cohorts.follow_up(rows, cohorts.event_day[rows, ALL])
    if context.study.design.is_on_treatment:
        return whole.censored_at(cohorts.member_days_on_treatment[members].astype(np.int32))
    return whole


def _risks(
    context: TrialContext, trial_id: int, weights: Weights, event_day: Array, predicted: Array
) -> ManyRisks:
    cohorts, design = context.cohorts, context.study.design
    rows = cohorts.member_rows[cohorts.trials[trial_id].members]
    follow_up, horizon = _follow_up(context, trial_id), design.follow_up_days
    censored_by = Endpoint.STOPPING if design.is_on_treatment else Endpoint.DISENROLMENT
    ranks = (rank_scores(context.model.log_hazards[each, rows]) for each in (ALL, censored_by))
    strata = censoring_strata(weights.is_user, follow_up, horizon, *ranks)
    return many_risks(
        event_day, predicted, follow_up, horizon, weights, strata, cohorts.person[rows]
    )
