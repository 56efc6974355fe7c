"""The result tables of a screen, before small counts are suppressed."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

Columns = dict[str, type[pl.DataType]]


def _typed(dtype: type[pl.DataType], names: str) -> Columns:
    return dict.fromkeys(names.split(), dtype)


def _text(names: str) -> Columns:
    return _typed(pl.String, names)


def _counts(names: str) -> Columns:
    return _typed(pl.Int64, names)


def _reals(names: str) -> Columns:
    return _typed(pl.Float64, names)


def _flags(names: str) -> Columns:
    return _typed(pl.Boolean, names)


DRUG = _text("level drug_id drug_name")
TRIAL = DRUG | _text("outcome comparator propensity_model")
ARM_COUNTS = _counts("n_users n_comparators events_users events_comparators")
EFFECT = _reals(
    "risk_users risk_comparators risk_difference standard_error ci_lower ci_upper p_value"
)

STATUSES = {
    "ok": "Passed every diagnostic.",
    "no_comparators": "One arm is empty.",
    "too_few_events": "Both arms together have too few events to estimate a risk.",
    "too_few_comparators": "Under liu2021, the pool is too small to redraw comparators at 1:3.",
    "too_few_people": "An arm's effective sample size is too small to judge balance.",
    "inseparable": "Another ingredient nearly always starts with this one.",
    "no_overlap": "Users and comparators are too different to compare.",
    "extreme_weights": "A few people carry too much of an arm's weight.",
    "unbalanced": "The arms still differ after weighting.",
    "short_follow_up": "Too few people are followed to the end of follow-up.",
    "competing_death": "Fewer outcomes may be due to more deaths.",
    "harmful_comparators": "It looks helpful only beside comparators that look harmful.",
    "failed": "The estimate could not be computed.",
}

TABLES: dict[str, Columns] = {
    # Challenges (candidates only): held, failed or not_challenged. `challenge` sums up the two.
    "effect_estimates": TRIAL
    | _text("protocol estimand status status_detail challenge class_challenge lag_challenge")
    | _flags("is_primary is_candidate is_calibrated has_unequal_loss")
    | ARM_COUNTS
    | EFFECT
    | _reals("crude_risk_difference iptw_risk_difference q_value")
    | _reals("risk_ratio rr_ci_lower rr_ci_upper hazard_ratio hr_ci_lower hr_ci_upper")
    | _reals("calibrated_p_value calibrated_risk_ratio calibrated_ci_lower calibrated_ci_upper")
    | _reals("e_value e_value_ci")
    | _counts("n_covariates n_unbalanced_before n_unbalanced_after"),
    "trial_exclusions": TRIAL
    | _counts("n_users_not_new n_users_prior_outcome n_comparators_prior_outcome"),
    "trial_diagnostics": TRIAL
    | _reals("equipoise effective_users effective_comparators")
    | _reals("max_weight_share_users max_weight_share_comparators max_abs_smd")
    | _reals("auc weighted_auc expected_auc minimum_detectable_risk_difference")
    | _reals("null_mean null_sd expected_absolute_systematic_error")
    | _counts("n_negative_controls n_eligible_comparators"),
    # Key covariates, and those most imbalanced before or after weighting. A mean of a binary
    # covariate is a share of an arm; n_with_* is the count behind it.
    "covariate_balance": TRIAL
    | _text("covariate domain")
    | _flags("is_key is_unbalanced")
    | _counts("n_with_users n_with_comparators")
    | _reals("mean_users mean_comparators weighted_mean_users weighted_mean_comparators")
    | _reals("smd_before smd_after"),
    # arm: users or comparators. n_events is cumulative.
    "risk_curves": TRIAL
    | _text("arm")
    | _counts("day n_at_risk n_events")
    | _reals("risk ci_lower ci_upper"),
    # Ten equal bins of the preference score; shares are of the arm.
    "propensity_distribution": TRIAL
    | _text("arm")
    | _counts("n")
    | _reals("bin_lower bin_upper share weighted_share"),
    # curve: propensity, weighted or expected, on a fixed grid of false positive rates.
    "roc_curves": TRIAL | _text("curve") | _reals("false_positive_rate true_positive_rate"),
    # analysis: death, outcome_or_death, loss_of_enrolment, per_protocol, lagged, same_class,
    # without_harmful_comparators.
    "secondary_estimates": TRIAL | _text("analysis status") | ARM_COUNTS | EFFECT,
    # dimension: sex or age. The subgroups of a dimension add up to the trial.
    "subgroup_estimates": TRIAL | _text("dimension subgroup status") | ARM_COUNTS | EFFECT,
    "negative_control_estimates": TRIAL
    | _text("negative_control")
    | _flags("is_estimable")
    | ARM_COUNTS
    | _reals("log_risk_ratio standard_error"),
    # What each pool of comparators is made of.
    "comparator_pools": TRIAL
    | _text("comparator_drug_id comparator_drug_name")
    | _counts("n")
    | _reals("weighted_share"),
    # interaction_ratio below 1: the pair lowers the hazard more than its parts multiplied.
    "synergy_estimates": DRUG
    | _text("outcome propensity_model status first_drug_name second_drug_name")
    | _reals("risk_combination risk_first_alone risk_second_alone risk_neither")
    | _reals("risk_difference_vs_first risk_difference_vs_second")
    | _reals("interaction_ratio ci_lower ci_upper p_value q_value")
    | _flags("is_synergistic"),
    # Under liu2021, each draw of a trial's comparators.
    "redraw_estimates": TRIAL
    | _counts("redraw")
    | ARM_COUNTS
    | _reals("risk_users risk_comparators crude_risk_difference risk_difference")
    | _counts("n_covariates n_unbalanced_before n_unbalanced_after"),
    # The ingredients of each class and combination.
    "drug_members": DRUG | _text("ingredient_id ingredient_name"),
    # Where the network looks for a drug's users. kind: code, or time (before the index date).
    "attention": DRUG
    | _text("propensity_model kind stream label")
    | _counts("position n_people")
    | _reals("attention_share"),
}

FEASIBILITY: Columns = (
    DRUG
    | _text("outcome comparator")
    | _counts("n_users n_comparators n_events n_censored")
    | _flags("has_short_follow_up")
    | _reals("minimum_detectable_risk_difference")
)


def frame(columns: Columns, rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    """Absent and non-finite values become null."""
    table = pl.DataFrame(list(rows), schema=columns, strict=False)
    return table.with_columns(
        pl.when(pl.col(name).is_finite()).then(name)
        for name, dtype in columns.items()
        if dtype is pl.Float64
    )
