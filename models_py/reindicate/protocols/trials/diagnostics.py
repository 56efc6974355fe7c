"""Whether an estimate may be believed, decided without looking at the effect."""

from typing import NamedTuple

from reindicate.estimators.arrays import Array
from reindicate.estimators.overlap import equipoise
from reindicate.estimators.survival import EVENT, FollowUp
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.weighting import Population

MIN_EVENTS = 10
MIN_EQUIPOISE = 0.2
MIN_EFFECTIVE_SIZE = 50
MAX_WEIGHT_SHARE = 0.05
MIN_FOLLOWED_TO_END = 10


class Status(NamedTuple):
    name: str
    detail: str | None = None


OK = Status("ok")
NO_COMPARATORS = Status("no_comparators", "nobody is eligible for one of the arms")
NONE_AT_RISK = NO_COMPARATORS._replace(detail="all of an arm had the outcome before they started")
FEW_EFFECTIVE = Status("extreme_weights", f"an arm counts as under {MIN_EFFECTIVE_SIZE} people")


def diagnose(balance: Balance, follow_up: FollowUp) -> Status:
    """Give the first diagnostic that fails. Details are published, so none holds a count."""
    n_in_smaller_arm = min(len(arm) for arm in balance.population.weights.arms)
    return (
        why_inseparable(balance.population)
        or why_too_small(int((follow_up.ending == EVENT).sum()), n_in_smaller_arm)
        or diagnose_arms(balance, follow_up)
    )


def why_inseparable(population: Population) -> Status | None:
    if population.started_with and population.is_user.sum() >= MIN_EFFECTIVE_SIZE:
        return Status(
            "inseparable", f"nearly always started together with {population.started_with}"
        )
    return None


def why_too_small(n_events: int, n_in_smaller_arm: int) -> Status | None:
    if n_events < MIN_EVENTS:
        return Status("too_few_events", f"fewer than {MIN_EVENTS} events in both arms together")
    if n_in_smaller_arm < MIN_EFFECTIVE_SIZE:
        return Status("too_few_people", f"an arm has fewer than {MIN_EFFECTIVE_SIZE} people")
    return None


def diagnose_arms(balance: Balance, follow_up: FollowUp) -> Status:
    """The diagnostics of overlap, weights, balance and follow-up."""
    population = balance.population
    if equipoise_of(population) < MIN_EQUIPOISE:
        return Status("no_overlap", f"the arms differ most in: {balance.most_different}")
    if population.effective_sizes.min() < MIN_EFFECTIVE_SIZE:
        return FEW_EFFECTIVE
    if max(largest_weight_shares(population)) > MAX_WEIGHT_SHARE:
        return Status("extreme_weights", f"one person is over {MAX_WEIGHT_SHARE:.0%} of an arm")
    if balance.unbalanced_covariate:
        return Status(
            "unbalanced", f"the largest difference left is in: {balance.unbalanced_covariate}"
        )
    horizon = population.context.study.design.follow_up_days
    if has_short_follow_up(follow_up, population.is_user, horizon):
        return Status("short_follow_up", "few people reach the horizon; shorten follow_up_days")
    return OK


def has_short_follow_up(follow_up: FollowUp, is_user: Array, horizon: int) -> bool:
    return any(
        (follow_up.day[arm] >= horizon).sum() < MIN_FOLLOWED_TO_END
        and not follow_up.ending[arm].all()
        for arm in (is_user, ~is_user)
    )


def why_an_arm_is_empty(population: Population) -> Status:
    if not population.trial.comparator_exposures:
        return NO_COMPARATORS._replace(detail="no other drug fits this comparator strategy")
    is_user = population.context.cohorts.member_is_user[population.trial.members]
    if 0 < is_user.sum() < len(is_user):
        return NONE_AT_RISK
    return NO_COMPARATORS


def equipoise_of(population: Population) -> float:
    return equipoise(population.logit, population.is_user)


def largest_weight_shares(population: Population) -> list[float]:
    return [float(weights.max() / weights.sum()) for weights in population.person_weights]
