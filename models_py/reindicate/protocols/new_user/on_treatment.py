"""Weights that make the people who stay on treatment stand for those who stopped or switched."""

from collections.abc import Iterator

import numpy as np

from reindicate.estimators.arrays import Array
from reindicate.estimators.censoring import censoring_weights
from reindicate.estimators.survival import FollowUp
from reindicate.propensity.follow_up_risk import interval_days
from reindicate.propensity.training_data import Endpoint
from reindicate.protocols.trials.weighting import Population

# A log hazard ratio beyond which a change in risk may act on stopping more, or less, than before.
CLEAR_WORSENING = 0.3


def on_treatment_weights(population: Population, outcome: int, whole: FollowUp) -> Array:
    """Intervals by members. Each arm has its own model, since people stop for different reasons."""
    model = population.context.model
    step = interval_days(population.context.study.design.follow_up_days)
    on_treatment = whole.censored_at(population.days_on_treatment)
    has_stopped = on_treatment.day < whole.day

    def predictors(rows: Array) -> Iterator[Array]:
        at_baseline = np.stack(
            [model.log_hazards[each, rows] for each in (outcome, Endpoint.STOPPING)]
        )
        at_baseline -= at_baseline.mean(axis=1, keepdims=True)
        before = np.zeros(len(at_baseline.T), np.float32)
        for change in model.risk_changes[outcome][:, rows]:
            # Many stop as soon as they worsen, and those who do not are then no likelier to.
            worsening = np.maximum([change, change - before], CLEAR_WORSENING) - CLEAR_WORSENING
            yield np.column_stack([*at_baseline, change, *worsening])
            before = change

    weights = np.ones((model.risk_changes.shape[1], len(has_stopped)), np.float32)
    for arm in population.weights.arms:
        known = predictors(population.rows[arm])
        weights[:, arm] = censoring_weights(on_treatment.day[arm], has_stopped[arm], step, known)
    return weights
