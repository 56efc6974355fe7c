"""A large-scale propensity score as OHDSI's CohortMethod fits one: a lasso for each trial.

Each code is a covariate three times, as seen within 30, 180 and 365 days. Beside them are sex, age
in bands of five years, calendar year and the counts of visits. As there, covariates that under
0.1% of members have are dropped, and the penalty is cross-validated. To keep that affordable, it
is cross-validated on a few trials and then shared by all. The outcome model is `logistic`'s.
"""

from dataclasses import replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.preprocessing import OneHotEncoder, minmax_scale

from reindicate.estimators.arrays import Array
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.propensity.logistic import Logistic
from reindicate.runners import Progress, Runner
from reindicate.study import Study

WINDOWS = (30, 180, 365)
MIN_SHARE = 0.001
# scikit-learn's C, which is the scale of the Laplace prior on each coefficient.
SCALES = (0.01, 0.03, 0.1, 0.3)
N_TUNING_TRIALS, N_FOLDS = 3, 3


class Lasso(Logistic):
    is_refined_by_trial = False

    @classmethod
    def fit(cls, cohorts: Cohorts, study: Study, progress: Progress, runner: Runner) -> Self:
        shared = cohorts, _covariates(cohorts)
        trials = [trial for trial in cohorts.trials if trial.role == "reported"]
        tuning = [(trial, scale) for scale in SCALES for trial in trials[:N_TUNING_TRIALS]]
        likelihoods = np.reshape(list(runner(_cross_validate, shared, tuning)), (len(SCALES), -1))
        scale = SCALES[likelihoods.mean(axis=1).argmax()]
        print(f"The lasso's prior scale is {scale}, out of {SCALES}.")
        logits = np.zeros(len(cohorts.member_rows), np.float32)
        fits = runner(_logits, shared, [(trial, scale) for trial in trials])
        for trial, logit in zip(trials, fits, strict=True):
            logits[trial.members] = logit
        return replace(super().fit(cohorts, study, progress, runner), member_logits=logits)


def _covariates(cohorts: Cohorts) -> sparse.csr_array:
    baseline = cohorts.baseline
    numbers = dict(zip(baseline.number_names, baseline.numbers.T, strict=True))
    bands = np.column_stack([numbers.pop("Age") // 5, numbers.pop("Calendar year") // 1])
    blocks = [OneHotEncoder().fit_transform(bands), minmax_scale(np.transpose([*numbers.values()]))]
    for days in WINDOWS:
        seen = baseline.last_seen().astype(float)
        # `last_seen` holds one more than the days since.
        seen.data = 1.0 * (seen.data <= days + 1)
        seen.eliminate_zeros()
        blocks.append(seen)
    return sparse.csr_array(sparse.hstack([sparse.csr_array(block) for block in blocks]))


def _members(
    cohorts: Cohorts, covariates: sparse.csr_array, trial: Trial
) -> tuple[sparse.csr_array, Array, Array]:
    """Every member's covariates and arm, and whether they are at risk of any outcome."""
    rows = cohorts.member_rows[trial.members]
    design = covariates[rows]
    design = design[:, np.flatnonzero(design.count_nonzero(axis=0) >= MIN_SHARE * len(rows))]
    is_at_risk = (cohorts.event_day[rows, : len(cohorts.outcomes)] != NOT_AT_RISK).any(axis=1)
    return design, cohorts.member_is_user[trial.members], is_at_risk


def _lasso(scale: float) -> LogisticRegression:
    # A large intercept_scaling leaves the intercept almost free of the penalty.
    return LogisticRegression(
        C=scale, l1_ratio=1, solver="liblinear", intercept_scaling=10, tol=1e-3, random_state=0
    )


def _cross_validate(shared: tuple[Cohorts, sparse.csr_array], task: tuple[Trial, float]) -> float:
    (cohorts, covariates), (trial, scale) = shared, task
    design, is_user, is_at_risk = _members(cohorts, covariates, trial)
    return cross_val_score(
        _lasso(scale),
        design[is_at_risk],
        is_user[is_at_risk],
        groups=cohorts.person[cohorts.member_rows[trial.members]][is_at_risk],
        scoring="neg_log_loss",
        cv=GroupKFold(N_FOLDS),
    ).mean()


def _logits(shared: tuple[Cohorts, sparse.csr_array], task: tuple[Trial, float]) -> Array:
    design, is_user, is_at_risk = _members(*shared, task[0])
    return _lasso(task[1]).fit(design[is_at_risk], is_user[is_at_risk]).decision_function(design)
