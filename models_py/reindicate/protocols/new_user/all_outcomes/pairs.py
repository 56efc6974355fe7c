"""Each pair of a drug and a diagnosis group as a trial's result, from its first pass."""

from collections.abc import Iterator

import numpy as np

from reindicate.estimators.contrasts import Contrast
from reindicate.estimators.many_risks import ManyRisks
from reindicate.protocols.new_user.all_outcomes.contexts import ALL, GroupContexts
from reindicate.protocols.new_user.all_outcomes.first_pass import FirstPass
from reindicate.protocols.new_user.negative_controls import Controls
from reindicate.protocols.new_user.trial_result import OVERALL, LogRatio, TrialResult
from reindicate.protocols.new_user.trial_tables import interval_columns
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.diagnostics import (
    FEW_EFFECTIVE,
    MIN_EFFECTIVE_SIZE,
    NONE_AT_RISK,
    OK,
    Status,
    why_too_small,
)
from reindicate.protocols.trials.risks import DAYS_PER_YEAR, risk_columns
from reindicate.protocols.trials.rows import estimate_defaults, trial_key


def pair_results(contexts: GroupContexts, first: FirstPass) -> Iterator[TrialResult]:
    """One for each group, with what calibration needs. `outcome` is the group's number."""
    context = contexts.of_all()[first.model]
    trial = contexts.cohorts.trials[first.trial_id]
    key = trial_key(context, trial, ALL)
    defaults = estimate_defaults(context, trial) | {"is_first_pass": True}
    for group, name in enumerate(contexts.groups.names):
        status = _status(first, group)
        row = defaults | {"status": status.name, "status_detail": status.detail}
        result = TrialResult(
            trial, group, key | {"outcome": name}, row, status == OK, is_among_all_outcomes=True
        )
        if (risks := first.risks) and status != NONE_AT_RISK:
            result.contrast = Contrast(
                risks.risk[group].tolist(),
                risks.covariance[group],
                risks.effective_size[group].tolist(),
            )
            result.measured[OVERALL] = LogRatio(*result.contrast.log_ratio_to_test())
            result.controls = _without(first.controls, contexts.groups.overlapping_controls[group])
            result.pool_shares = first.pool_shares
        yield result


def add_estimate_columns(result: TrialResult, risks: ManyRisks) -> None:
    result.row |= _counts(risks, result.outcome)
    if contrast := result.contrast:
        result.row |= risk_columns(contrast, contrast.risk_difference())
        result.row |= interval_columns(contrast.risk_ratio(), "risk_ratio", "rr")


def _status(first: FirstPass, group: int) -> Status:
    if first.risks is None:
        return first.status
    if not (n_in_smaller_arm := int(min(first.risks.n_rows[group]))):
        return NONE_AT_RISK
    if too_small := why_too_small(int(sum(first.risks.n_events[group])), n_in_smaller_arm):
        return too_small
    if first.status == OK and min(first.risks.effective_size[group]) < MIN_EFFECTIVE_SIZE:
        return FEW_EFFECTIVE
    return first.status


def _without(controls: Controls | None, outcome_ids: list[int]) -> Controls | None:
    if controls is None or not outcome_ids:
        return controls
    log_ratios = controls.log_ratios.copy()
    log_ratios[np.array(outcome_ids) - (ALL + 1)] = np.nan
    return Controls(log_ratios, controls.errors)


def _counts(risks: ManyRisks, group: int) -> Row:
    n_users, n_comparators = map(int, risks.n_rows[group])
    events_users, events_comparators = map(int, risks.n_events[group])
    years_users, years_comparators = (risks.days_at_risk[group] / DAYS_PER_YEAR).tolist()
    return {
        "n_users": n_users,
        "events_users": events_users,
        "person_years_users": years_users,
        "n_comparators": n_comparators,
        "n_comparators_people": int(risks.n_people[group, 1]),
        "events_comparators": events_comparators,
        "events_comparators_people": int(risks.n_people_with_event[group, 1]),
        "person_years_comparators": years_comparators,
    }
