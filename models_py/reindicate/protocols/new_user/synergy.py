"""Whether a pair of drugs does more than its two parts."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from reindicate.estimators.arrays import Clusters
from reindicate.estimators.contrasts import wald_ratio
from reindicate.estimators.survival import FollowUp
from reindicate.protocols.new_user.emulation import Emulation
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import OK

# The pair's users are compared with each of these, all weighted to resemble those users.
COMPARATORS = ("pooled", "alone_first", "alone_second")


class _UntilPaired(Emulation):
    """Starters of one drug often add the other, and would then share in the pair's effect."""

    @cached_property
    def follow_up(self) -> FollowUp:
        population = self.population
        cohorts, rows = population.context.cohorts, population.rows
        never = np.iinfo(np.int32).max // 2
        paired_on = np.full(cohorts.person.max() + 1, never)
        pairs = cohorts.exposure == population.trial.exposure.exposure_id
        paired_on[cohorts.person[pairs]] = cohorts.histories.day[pairs]
        days = paired_on[cohorts.person[rows]] - cohorts.histories.day[rows]
        return Emulation(self.balance).follow_up.censored_at(np.where(days > 0, days, never))


def synergy_row(balances: Mapping[str, Balance]) -> Row:
    """The pair's hazard ratio over the product of its parts', from cumulative hazards.

    Two drugs that each help make a helpful pair without any synergy, so beating each drug alone
    is reported, but is not the test.
    """
    neither, first, second = (_UntilPaired(balances[comparator]) for comparator in COMPARATORS)
    cohorts = neither.population.context.cohorts
    names = [
        cohorts.exposures[each.population.trial.comparator_exposures[0]].drug_name
        if each.population.trial.comparator_exposures
        else None
        for each in (first, second)
    ]
    failed = [each.status for each in (neither, first, second) if each.status != OK]
    row: Row = {
        "status": (failed or [OK])[0].name,
        "first_drug_name": names[0],
        "second_drug_name": names[1],
    }
    if not all(each.population.has_both_arms for each in (neither, first, second)):
        return row
    row |= {
        "risk_combination": neither.risks.contrast.users.value,
        "risk_neither": neither.risks.contrast.comparators.value,
        "risk_first_alone": first.risks.contrast.comparators.value,
        "risk_second_alone": second.risks.contrast.comparators.value,
        "risk_difference_vs_first": first.risks.difference.value,
        "risk_difference_vs_second": second.risks.difference.value,
    }

    # log(pair / first) + log(pair / second) - log(pair / neither)
    log_ratio, influences, people = 0.0, [], []
    for sign, emulation in ((1, first), (1, second), (-1, neither)):
        for arm_sign, mean in zip((sign, -sign), emulation.risks.means, strict=True):
            risk = float(mean.value[-1])
            if not 0 < risk < 1:
                return row | {"status": "too_few_events"}
            hazard = -np.log1p(-risk)
            log_ratio += arm_sign * np.log(hazard)
            influences.append(arm_sign * mean.influence[:, -1] / hazard / (1 - risk))
            people.append(cohorts.person[emulation.population.rows])
    error = Clusters(np.concatenate(people)).standard_error(np.concatenate(influences))
    ratio = wald_ratio(log_ratio, float(error))
    return row | {
        "interaction_ratio": ratio.value,
        "ci_lower": ratio.ci_lower,
        "ci_upper": ratio.ci_upper,
        "p_value": ratio.p_value,
    }
