"""One redraw of a trial: random comparator drugs, weights, and the yes/no outcome."""

from dataclasses import replace

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.balance import count_unbalanced
from reindicate.estimators.weights import Weights
from reindicate.propensity.paper_balance import COMPARATORS_PER_USER, paper_smd
from reindicate.protocols.new_user.cohorts import NO_EVENT, Trial
from reindicate.protocols.new_user.descriptions import Row
from reindicate.protocols.new_user.risks import arm_counts
from reindicate.protocols.new_user.weighting import Population, Setting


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


def redrawn(setting: Setting, trial: Trial, redraw: int) -> tuple[Setting, Trial]:
    """The trial with its users and one draw of comparators, in a setting of just those members."""
    cohorts, scores = setting.cohorts, setting.scores
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    users, pool = np.flatnonzero(is_user), np.flatnonzero(~is_user)
    # Not seeded by the model, so that every model sees the same draws.
    rng = np.random.default_rng(
        (setting.study.analysis.seed, redraw, *trial.exposure.drug_id.encode())
    )
    drawn = draw_comparators(
        cohorts.exposure[rows[pool]],
        cohorts.person[rows[pool]],
        COMPARATORS_PER_USER * len(users),
        rng,
    )
    kept = np.sort(np.append(users, pool[drawn]))
    trial_logits = scores.member_logits[trial.members]
    if len(trial_logits):
        scores = replace(scores, member_logits=trial_logits[kept])
    cohorts = replace(cohorts, member_rows=rows[kept], member_is_user=is_user[kept])
    trial = replace(trial, members=slice(0, len(kept)))
    if setting.model == "lstm_per_drug":
        # Importing torch takes seconds, which the other models' redraws need not pay.
        from reindicate.protocols.new_user.per_drug import fit_trial, with_fits

        fit = fit_trial(cohorts, setting.study, trial, redraw)
        scores = with_fits(cohorts, scores, [(trial, fit)])
    return replace(setting, cohorts=cohorts, scores=scores), trial


def redraw_row(population: Population, outcome: int) -> Row:
    cohorts, rows = population.setting.cohorts, population.rows
    is_event = cohorts.event_day[rows, outcome] > NO_EVENT
    counts = arm_counts(population.is_user, is_event)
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
