"""Whether a pair of drugs does more than its two parts."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from reindicate.estimators.arrays import Clusters
from reindicate.estimators.contrasts import wald_ratio
from reindicate.estimators.discovery import q_values
from reindicate.estimators.survival import FollowUp
from reindicate.protocols.new_user.emulation import Emulation, outcome_balance, without_comparators
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import OK
from reindicate.protocols.trials.rows import NUMERICAL_ERRORS, failure, trial_key
from reindicate.protocols.trials.weighting import (
    Contexts,
    Population,
    trial_population,
    weighted_population,
)
from reindicate.runners import Runner, unshared_property
from reindicate.study import Study

# The pair's users are compared with each of these, all weighted to resemble those users.
COMPARATORS = ("pooled", "alone_first", "alone_second")


class _UntilPaired(Emulation):
    """Starters of one drug often add the other, and would then share in the pair's effect."""

    @unshared_property
    def follow_up(self) -> FollowUp:
        population = self.population
        cohorts, rows = population.context.cohorts, population.rows
        never = np.iinfo(np.int32).max // 2
        paired_on = np.full(cohorts.person.max() + 1, never)
        pairs = cohorts.exposure == population.trial.exposure.exposure_id
        paired_on[cohorts.person[pairs]] = cohorts.histories.day[pairs]
        days = paired_on[cohorts.person[rows]] - cohorts.histories.day[rows]
        return self.as_designed(self.intention_to_treat).censored_at(
            np.where(days > 0, days, never)
        )


def estimate_synergies(
    contexts: Contexts, left_out: dict[str, dict[int, tuple[int, ...]]], runner: Runner
) -> list[Row]:
    """`left_out` has each model's and outcome's exposures that the audit took from the pool."""
    tasks = []
    for model, context in contexts.items():
        by_pair: dict[int, dict[str, int]] = defaultdict(dict)
        for trial in context.cohorts.trials:
            by_pair[trial.exposure.exposure_id][trial.comparator] = trial.trial_id
        tasks += [
            (model, [trials[comparator] for comparator in COMPARATORS], left_out[model])
            for trials in by_pair.values()
            if trials.keys() >= set(COMPARATORS)
        ]
    rows = [row for part in runner(_test_pair, contexts, tasks) for row in part]
    for model, context in contexts.items():
        _mark_synergies([row for row in rows if row["propensity_model"] == model], context.study)
    return rows


def _mark_synergies(rows: list[Row], study: Study) -> None:
    p_values = np.array([row.get("p_value", 1) for row in rows])
    directions = np.array([row["status"] == "ok" and row["interaction_ratio"] - 1 for row in rows])
    for row, direction, q in zip(rows, directions, q_values(p_values, directions), strict=True):
        row["q_value"] = q
        row["is_synergistic"] = bool(
            direction < 0
            and q < study.analysis.fdr
            and max(row["risk_difference_vs_first"], row["risk_difference_vs_second"]) < 0
        )


def _test_pair(
    contexts: Contexts, task: tuple[str, list[int], dict[int, tuple[int, ...]]]
) -> list[Row]:
    model, trial_ids, left_out = task
    context = contexts[model]
    # The three comparisons share a target only if it is the pair's own users.
    in_users = context.study.analysis.model_copy(update={"estimand": "att"})
    context = replace(context, study=context.study.model_copy(update={"analysis": in_users}))
    pooled, *alone = (trial_population(context, context.cohorts.trials[each]) for each in trial_ids)
    rows = []
    weighted_alone: list[Population] = []
    for outcome in range(len(context.cohorts.outcomes)):
        key = trial_key(context, pooled.trial, outcome)
        del key["comparator"]
        try:
            weighted_alone = weighted_alone or [weighted_population(each) for each in alone]
            neither = weighted_population(without_comparators(pooled, left_out.get(outcome, ())))
            row = _synergy_row(
                [outcome_balance(each, outcome) for each in (neither, *weighted_alone)]
            )
        except NUMERICAL_ERRORS as error:
            row = {"status": failure(error)["status"]}
        rows.append(key | row)
    return rows


def _synergy_row(balances: list[Balance]) -> Row:
    """The pair's hazard ratio over the product of its parts', from cumulative hazards.

    Two drugs that each help make a helpful pair without any synergy, so beating each drug alone
    is reported, but is not the test.
    """
    neither, first, second = map(_UntilPaired, balances)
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
