"""The estimators on any data frame, for notebooks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
import polars as pl
from scipy import special

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Array, Clusters
from reindicate.estimators.balance import Moments
from reindicate.estimators.contrasts import Contrast, Estimate
from reindicate.estimators.covariates import declared_categories, expand, require_overlap
from reindicate.estimators.cox import hazard_ratio
from reindicate.estimators.means import ArmMean, arm_means, regress_by_arm
from reindicate.estimators.overlap import equipoise
from reindicate.estimators.survival import FollowUp, pseudo_values
from reindicate.estimators.weights import (
    MAX_ABS_LOGIT,
    Estimand,
    Weights,
    effective_size,
    propensity_weights,
)


@dataclass(frozen=True)
class Effect:
    mean_users: float
    mean_comparators: float
    difference: Estimate
    """With a score interval for a risk, and a Wald interval for a continuous outcome."""
    wald_difference: Estimate
    crude_difference: float
    risk_ratio: Estimate | None
    hazard_ratio: Estimate | None
    propensity: Array
    equipoise: float
    weights: Array
    effective_users: float
    effective_comparators: float
    balance: pl.DataFrame


def estimate_effect(
    frame: Any,
    *,
    treatment: str,
    outcome: str,
    covariates: Sequence[str] = (),
    categorical: Sequence[str] = (),
    time: str | None = None,
    horizon: float | None = None,
    person: str | None = None,
    estimand: Estimand = "att",
    method: Literal["doubly_robust", "iptw"] = "doubly_robust",
    variance: Literal["estimated_weights", "known_weights"] = "estimated_weights",
) -> Effect:
    """Compare treated with untreated rows of a polars or pandas frame.

    The propensity is an unpenalised logistic regression on `covariates`. Text, whole numbers with
    at most ten values, and the columns named in `categorical` become indicators. With `time`,
    `outcome` is 0 (censored), 1 (event) or 2 (competing event), and risks are compared at
    `horizon`. Rows that share `person` are clustered. `variance` applies to `iptw`: `known_weights`
    gives the usual robust standard error, which ignores that weights were fitted.
    """
    for name, value in {"estimand": estimand, "method": method, "variance": variance}.items():
        if value not in (allowed := get_args(estimate_effect.__annotations__[name])):
            raise ReindicateError(f"{name} is {value!r}; use one of {', '.join(allowed)}")
    optional = [name for name in (time, person) if name]
    data = _complete_columns(frame, [treatment, outcome, *covariates, *categorical, *optional])
    is_user = _coded(data, treatment, {0, 1}).astype(bool)
    if is_user.all() or not is_user.any():
        raise ReindicateError(f"column {treatment!r} has one value only; both arms need rows")
    expanded = expand(
        data,
        list(dict.fromkeys([*covariates, *categorical])),
        [*categorical, *declared_categories(frame)],
    )
    design = expanded.design
    logit = design @ _fit_logistic(design, is_user)
    weights = propensity_weights(logit, is_user, estimand)
    clusters = Clusters(data[person].rank("dense").to_numpy() if person else np.arange(len(data)))

    follow_up = None
    if time:
        follow_up, last_day = _ranked_follow_up(data, time, outcome, horizon)
        observed, crude = (
            pseudo_values(follow_up, each, is_user.astype(np.intp), np.array([last_day]))
            for each in (weights.arm, np.ones(len(data)))
        )
    else:
        observed = crude = _coded(data, outcome).astype(np.float64)[:, None]
    is_binary = bool(np.isin(observed, (0, 1)).all()) and not time

    is_risk = is_binary or follow_up is not None
    require_overlap(expanded, logit, is_user, estimand, float(crude.std()) if is_risk else 0.5)

    if method == "doubly_robust":
        means = arm_means(observed, weights, _predict(observed, weights, design, is_binary))
    else:
        means = arm_means(observed, weights)
        if variance == "estimated_weights":
            means = _credit_propensity_model(means, design, logit, is_user, estimand)
    contrast = Contrast.of(means, clusters)
    return Effect(
        mean_users=contrast.means[0],
        mean_comparators=contrast.means[1],
        difference=contrast.risk_difference() if is_risk else contrast.mean_difference(),
        wald_difference=contrast.mean_difference(),
        crude_difference=float(crude[is_user].mean() - crude[~is_user].mean()),
        risk_ratio=contrast.risk_ratio() if is_risk else None,
        hazard_ratio=hazard_ratio(follow_up, weights, clusters) if follow_up else None,
        propensity=special.expit(logit),
        equipoise=equipoise(logit, is_user),
        weights=weights.arm,
        effective_users=effective_size(weights.arm[is_user]),
        effective_comparators=effective_size(weights.arm[~is_user]),
        balance=_balance(*expanded, weights),
    )


def _complete_columns(frame: Any, names: list[str]) -> pl.DataFrame:
    data = pl.DataFrame(frame)
    for name in names:
        if name not in data.columns:
            raise ReindicateError(f"the frame has no column {name!r}; check its spelling")
        column = data[name]
        n_missing = (column.fill_nan(None) if column.dtype.is_float() else column).null_count()
        if n_missing:
            raise ReindicateError(f"column {name!r} misses {n_missing} values; drop or fill them")
    return data


def _coded(data: pl.DataFrame, name: str, allowed: set[int] | None = None) -> Array:
    column = data[name]
    is_number = column.dtype.is_numeric() or column.dtype == pl.Boolean
    if not is_number or (allowed and not set(column.unique()) <= allowed):
        wanted = f"the values {sorted(allowed)}" if allowed else "numbers"
        raise ReindicateError(f"column {name!r} must hold only {wanted}; recode it")
    return column.cast(pl.Float64).to_numpy()


def _fit_logistic(design: Array, label: Array) -> Array:
    # Imported here because it takes seconds, and screens never need it.
    from sklearn.linear_model import LogisticRegression

    if label.min() == label.max():
        return np.eye(design.shape[1])[0] * (MAX_ABS_LOGIT if label[0] else -MAX_ABS_LOGIT)
    # The penalty is too slight to move a fit; it only settles indicators that sum to one.
    model = LogisticRegression(C=1e6, solver="newton-cholesky", fit_intercept=False, tol=1e-10)
    return model.fit(design, label).coef_[0]


def _ranked_follow_up(
    data: pl.DataFrame, time: str, outcome: str, horizon: float | None
) -> tuple[FollowUp, int]:
    if horizon is None:
        raise ReindicateError("`time` needs a `horizon` at which to compare risks")
    times = _coded(data, time)
    ending = np.where(times <= horizon, _coded(data, outcome, {0, 1, 2}), 0).astype(np.int8)
    distinct, rank = np.unique(np.minimum(times, horizon), return_inverse=True)
    return FollowUp(rank, ending), len(distinct) - 1


def _predict(
    observed: Array, weights: Weights, design: Array, is_binary: bool
) -> tuple[Array, Array]:
    if not is_binary:
        return regress_by_arm(observed, weights, design[:, 1:])
    predictions = []
    for rows in weights.arms:
        # A column that is constant in this arm would take a part of the intercept, and so give the
        # other arm's rows a made-up risk.
        varies = np.append(True, np.ptp(design[rows, 1:], axis=0) > 0)
        coefficients = _fit_logistic(design[rows][:, varies], observed[rows, 0])
        predictions.append(special.expit(design[:, varies] @ coefficients)[:, None])
    return predictions[0], predictions[1]


def _credit_propensity_model(
    means: tuple[ArmMean, ArmMean], design: Array, logit: Array, is_user: Array, estimand: Estimand
) -> tuple[ArmMean, ArmMean]:
    """Add each row's influence by way of the logistic coefficients (M-estimation)."""
    step = 1e-5
    up, down = (propensity_weights(logit + shift, is_user, estimand).arm for shift in (step, -step))
    log_weight_slope = np.log(up / down) / (2 * step)
    propensity = special.expit(logit)
    information = (design.T * (propensity * (1 - propensity))) @ design
    on_coefficients = (design * (is_user - propensity)[:, None]) @ np.linalg.pinv(
        information, rcond=1e-10, hermitian=True
    )
    users, comparators = (
        replace(
            mean,
            influence=mean.influence
            + on_coefficients @ ((design.T * log_weight_slope) @ mean.influence),
        )
        for mean in means
    )
    return users, comparators


def _balance(names: list[str], columns: Array, weights: Weights) -> pl.DataFrame:
    before = Moments.of_columns(columns, Weights.equal(weights.is_user))
    after = Moments.of_columns(columns, weights)
    return pl.DataFrame(
        {
            "covariate": pl.Series(names, dtype=pl.String),
            "mean_users": before.mean[0],
            "mean_comparators": before.mean[1],
            "weighted_mean_users": after.mean[0],
            "weighted_mean_comparators": after.mean[1],
            "smd_before": before.smd,
            "smd_after": after.smd,
        }
    )
