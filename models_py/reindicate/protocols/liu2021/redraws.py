"""One redraw of a trial: random comparator drugs, weights, and the yes/no outcome."""

from dataclasses import replace

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.balance import count_unbalanced
from reindicate.estimators.survival import EVENT
from reindicate.estimators.weights import Weights
from reindicate.propensity.cohorts import Trial
from reindicate.propensity.paper_balance import COMPARATORS_PER_USER, paper_smd
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.risks import arm_counts
from reindicate.protocols.trials.weighting import Population, TrialContext


def draw_comparators(drug: Array, person: Array, wanted: int, rng: np.random.Generator) -> Array:
    """Positions of up to `wanted` people: all starters of one random drug after another.

    A person counts once, for the first of their drugs drawn. The last drug gives a random part.
    """
    drawn = np.empty(0, np.intp)
    for chosen in rng.permutation(np.flatnonzero(np.bincount(drug))):
        starters = np.flatnonzero(drug == chosen)
        new = starters[~np.isin(person[starters], person[drawn])]
        drawn = np.append(drawn, rng.permutation(new)[: wanted - len(drawn)])
        if len(drawn) == wanted:
            break
    return drawn


def redrawn(context: TrialContext, trial: Trial, redraw: int) -> tuple[TrialContext, Trial]:
    """The trial with its users and one draw of comparators, in a context of just those members."""
    cohorts = context.cohorts
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    users, pool = np.flatnonzero(is_user), np.flatnonzero(~is_user)
    # Not seeded by the model, so that every model sees the same draws.
    rng = np.random.default_rng(
        (context.study.analysis.seed, redraw, *trial.exposure.drug_id.encode())
    )
    drawn = draw_comparators(
        cohorts.exposure[rows[pool]],
        cohorts.person[rows[pool]],
        COMPARATORS_PER_USER * len(users),
        rng,
    )
    kept = np.sort(np.append(users, pool[drawn]))
    members, trial = trial.members.start + kept, replace(trial, members=slice(0, len(kept)))
    cohorts = cohorts.with_members(members)
    model = context.model.for_redraw(cohorts, context.study, trial, members, redraw)
    return replace(context, cohorts=cohorts, model=model), trial


def redraw_row(population: Population, outcome: int) -> Row:
    cohorts, rows = population.context.cohorts, population.rows
    follow_up = cohorts.follow_up(rows, cohorts.event_day[rows, outcome])
    is_event = follow_up.ending == EVENT
    counts = arm_counts(population, follow_up)
    if not population.has_both_arms:
        return counts
    own = population.trial.exposure.ingredient_covariates
    weightings = Weights.equal(population.is_user), population.weights
    crude, weighted = (weights.shares @ is_event for weights in weightings)
    before, after = paper_smd(cohorts.baseline, rows, own, *weightings)
    return counts | {
        "risk_users": weighted[0],
        "risk_comparators": weighted[1],
        "crude_risk_difference": crude[0] - crude[1],
        "risk_difference": weighted[0] - weighted[1],
        "n_covariates": len(before),
        "n_unbalanced_before": count_unbalanced(before),
        "n_unbalanced_after": count_unbalanced(after),
    }
