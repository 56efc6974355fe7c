"""A trial's effect over time, among the people of both arms who are still on their drug.

An outcome that is present before it is coded steers prescribing. Drugs then seem to cause or
prevent it for some months, and no longer. A true effect lasts for as long as the drug is taken.
"""

import math

import numpy as np
from scipy import sparse, special

from reindicate.estimators.arrays import Z_95
from reindicate.estimators.cox import hazard_ratio
from reindicate.estimators.rates import log_risk_ratios
from reindicate.estimators.survival import EVENT, FollowUp
from reindicate.protocols.new_user.trial_result import LogRatio, TrialResult
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.risks import arm_counts
from reindicate.protocols.trials.weighting import Population

# Where each period ends, as a share of the days on which the outcome counts.
PERIOD_ENDS = {"early": 0.25, "middle": 0.5, "late": 1.0}
# An effect fades if less than this share of it is left, and the fall is significant.
MIN_RETAINED_EFFECT = 0.5
Z_ONE_SIDED = float(special.ndtri(0.95))
# With fewer drugs, a screen could miss that its outcome is coded late.
MIN_DRUGS_TO_SEEM_STEADY = 20


def estimate_periods(
    population: Population, follow_up: FollowUp, lag_days: int
) -> tuple[dict[str, LogRatio], dict[str, Row]]:
    """Each period's log hazard ratio where it has one, and its row of `effects_over_time`."""
    context = population.context
    on_drug = follow_up.censored_at(population.days_on_treatment)
    log_ratios, rows, last_day = {}, {}, lag_days
    span = context.study.design.follow_up_days - lag_days
    for period, share in PERIOD_ENDS.items():
        first_day, last_day = last_day + 1, lag_days + math.ceil(share * span)
        if first_day > last_day:
            continue
        within = on_drug.between(first_day, last_day)
        ratio = hazard_ratio(within, population.weights, population.clusters)
        is_reached = on_drug.day >= first_day
        since_start = FollowUp(within.day - first_day + 1, within.ending)
        since_start = since_start.take(np.flatnonzero(is_reached))
        reached = population.where(is_reached)
        rows[period] = arm_counts(reached, since_start) | {
            "period": period,
            "first_day": first_day,
            "last_day": last_day,
            "hazard_ratio": ratio.value,
            "hr_ci_lower": ratio.ci_lower,
            "hr_ci_upper": ratio.ci_upper,
        }
        log_ratio = LogRatio(math.log(ratio.value), ratio.standard_error)
        if not log_ratio.is_known and reached.has_both_arms:
            log_ratio = _log_rate_ratio(reached, since_start)
        if log_ratio.is_known:
            log_ratios[period] = log_ratio
    return log_ratios, rows


def _log_rate_ratio(population: Population, follow_up: FollowUp) -> LogRatio:
    """An arm with no events has no hazard ratio, yet may be the clearest sign of late coding."""
    events = sparse.csr_array((follow_up.ending == EVENT)[:, None].astype(float))
    time = follow_up.day / follow_up.day.max()
    ratios = log_risk_ratios(events, time, events * 0, population.weights, population.clusters)
    # Half an event stands in for none, and is that uncertain.
    return LogRatio(float(ratios.log_ratio[0]), float(np.hypot(ratios.standard_error[0], 2**0.5)))


def mark_time_courses(results: list[TrialResult]) -> None:
    """Give a `time_course` to each finding among the trials of one outcome."""
    least_fall = _significant_fall(results)
    for result in results:
        if way := result.row.get("direction"):
            direction = -1 if way == "benefit" else 1
            result.row["time_course"] = time_course(result, direction, least_fall)


def _significant_fall(results: list[TrialResult]) -> float:
    """How many standard errors an effect must fall by to fade.

    Late coding is a trait of the outcome, and changes the effects of several drugs over time. So
    the test is two-sided where the drugs' falls together are like chance, and otherwise one-sided.
    """
    falls = np.array([fall(each) for each in results if each.has_a_say])
    falls = falls[np.isfinite(falls)]
    is_steady = (
        len(falls) >= MIN_DRUGS_TO_SEEM_STEADY and special.chdtrc(len(falls), falls @ falls) > 0.05
    )
    return Z_95 if is_steady else Z_ONE_SIDED


def time_course(result: TrialResult, direction: float, least_fall: float = Z_ONE_SIDED) -> str:
    """Whether an effect in this direction `fades`, `lasts`, or is `untested` for want of events."""
    early, late = (result.measured.get(period, LogRatio()) for period in ("early", "late"))
    early_effect, late_effect = direction * early.value, direction * late.value
    if late_effect >= MIN_RETAINED_EFFECT * early_effect:
        could_show_a_fall = max(early_effect, late_effect) > Z_ONE_SIDED * late.error
        return "lasts" if could_show_a_fall else "untested"
    return "fades" if early_effect > 0 and direction * fall(result) > least_fall else "untested"


def fall(result: TrialResult) -> float:
    """The early log hazard ratio less the late one, in standard errors, or NaN."""
    early, late = (result.measured.get(period, LogRatio()) for period in ("early", "late"))
    return (early.value - late.value) / math.hypot(early.error, late.error)
