"""Pool independent estimates of one log ratio."""

import math
from dataclasses import dataclass

import numpy as np
from statsmodels.stats.meta_analysis import combine_effects

from reindicate.estimators.arrays import Array
from reindicate.estimators.contrasts import Estimate, wald_ratio


@dataclass(frozen=True)
class Pooled:
    common: Estimate
    """The ratio, if all estimates are of the same effect."""
    random: Estimate
    """The mean ratio, if effects vary."""
    tau: float
    """The standard deviation of the true log ratios, by Paule and Mandel's method."""
    i_squared: float
    """The share of the estimates' spread that is beyond chance, from Cochran's Q."""
    heterogeneity_p_value: float


def pool(log_ratios: Array, standard_errors: Array) -> Pooled:
    """Needs two estimates or more."""
    # Identical estimates have a Q of zero, by which statsmodels divides.
    with np.errstate(divide="ignore", invalid="ignore"):
        fit = combine_effects(log_ratios, np.square(standard_errors), method_re="pm")
        homogeneity = fit.test_homogeneity()
    return Pooled(
        wald_ratio(fit.mean_effect_fe, fit.sd_eff_w_fe),
        wald_ratio(fit.mean_effect_re, fit.sd_eff_w_re),
        math.sqrt(fit.tau2),
        1 - fit.df / max(fit.q, fit.df),
        float(homogeneity.pvalue),
    )
