"""The weighted Cox hazard ratio of users to comparators, with a clustered sandwich variance."""

import numpy as np
from scipy import optimize

from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.contrasts import NOT_ESTIMABLE, Estimate, wald_ratio
from reindicate.estimators.survival import EVENT, N_ENDINGS, FollowUp, RiskSets
from reindicate.estimators.weights import Weights

MAX_ABS_LOG_RATIO = 15.0


def hazard_ratio(follow_up: FollowUp, weights: Weights, clusters: Clusters) -> Estimate:
    """Cause-specific, with Breslow's ties. Not estimable when an arm has no events."""
    sets = RiskSets(follow_up, weights.arm, weights.is_user, int(follow_up.day.max()) + 1)
    # Rounding can leave a little less than nothing at risk, once everyone has left.
    events, at_risk = sets.ended[EVENT], np.maximum(sets.at_risk, 0)
    all_events = events.sum(axis=0)

    def risk_shares(log_ratio: float) -> tuple[Array, Array]:
        users = at_risk[1] * np.exp(log_ratio)
        total = np.maximum(users + at_risk[0], np.finfo(float).tiny)
        return users / total, total

    def score(log_ratio: float) -> float:
        return float(events[1].sum() - all_events @ risk_shares(log_ratio)[0])

    if not score(-MAX_ABS_LOG_RATIO) > 0 > score(MAX_ABS_LOG_RATIO):
        return NOT_ESTIMABLE
    log_ratio = optimize.brentq(score, -MAX_ABS_LOG_RATIO, MAX_ABS_LOG_RATIO)

    user_share, total = risk_shares(log_ratio)
    surprise = np.stack([-user_share, 1 - user_share])
    expected = surprise * (all_events / total) * np.exp([[0], [log_ratio]])
    jumps = (np.arange(N_ENDINGS) == EVENT)[:, None, None] * surprise
    information = all_events @ (user_share * (1 - user_share))
    influence = weights.arm * sets.residuals(jumps, expected) / information
    return wald_ratio(log_ratio, float(clusters.standard_error(influence)))
